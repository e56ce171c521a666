//! Point clouds in each format, and the radius that they get.

use rayfront::glam::{DVec3, Vec3, Vec4, dvec3, vec3};
use rayfront::import::{self, Imported};
use rayfront::{Overrides, Part, Section, SectionPlane};
use serde_json::{Value, json};

use crate::animation::{add_floats, clip};
use crate::damage::{opens, survives};
use crate::samples::*;
use crate::support::*;

const RUST: Vec4 = Vec4::new(0.57758, 0.12744, 0.0319, 1.0);
const PLY: &str = "ply
format ascii 1.0
element vertex 3
property double x
property double y
property double z
property uchar red
property uchar green
property uchar blue
element face 0
property list uchar int vertex_indices
end_header
500000.25 5000000.5 10 200 100 50
500001.25 5000000.5 10 200 100 50
500001.25 5000001.501 10 200 100 50
";
const PTS: &str = "2\n1.5 2 3 -800 200 100 50\n4 5 6.5 90 200 100 50\n";

fn read(name: &str, bytes: impl AsRef<[u8]>, options: Value, beside: &str) -> Imported {
    let overrides: Overrides = serde_json::from_value(options).unwrap();
    import::from_bytes(name, bytes.as_ref(), &|_| Ok(beside.into()), &overrides.into()).unwrap()
}

fn parts(imported: &Imported) -> &[Part] {
    imported.scene.meshes().next().unwrap().1.parts()
}

/// In the world.
fn centres(imported: &Imported) -> Vec<DVec3> {
    let transform = imported.scene.instances().next().unwrap().1.transform;
    part(imported).positions.iter().map(|own| transform.transform_point3(own.as_dvec3())).collect()
}

fn radius_of(points: impl IntoIterator<Item = Vec3>) -> f32 {
    let rows: String = points.into_iter().map(|p| format!("{} {} {}\n", p.x, p.y, p.z)).collect();
    part(&open("a.xyz", rows).unwrap()).radii[0]
}

fn grid(columns: u32, rows: u32, step: [f32; 2]) -> impl Iterator<Item = Vec3> + Clone {
    let place =
        move |nth| vec3((nth % columns) as f32 * step[0], 0.0, (nth / columns) as f32 * step[1]);
    (0..columns * rows).map(place)
}

#[test]
fn the_automatic_radius_just_closes_up() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut scattered = |count, size: Vec3| -> Vec<_> {
        (0..count).map(|_| vec3(random.f32(), random.f32(), random.f32()) * size).collect()
    };
    let square = grid(70, 70, [1.0; 2]);
    let repeated = square.clone().chain(square.clone()).flat_map(|point| [point, Vec3::ZERO]);
    let with_strays = square.clone().chain(scattered(200, Vec3::splat(1e4)));
    for (what, radius, closing) in [
        ("a grid", radius_of(square.clone()), 0.707),
        ("a small grid", radius_of(grid(4, 4, [1.0; 2])), 0.707),
        ("duplicates", radius_of(repeated), 0.707),
        ("strays", radius_of(with_strays), 0.707),
        ("scan lines", radius_of(grid(600, 15, [0.05, 2.0])), 1.0),
        // With one point to a unit of area, this radius leaves 1% open.
        ("random points", radius_of(scattered(4900, vec3(70.0, 0.0, 70.0))), 1.2),
        ("a line", radius_of(grid(50, 1, [2.0; 2])), 1.0),
        ("two points", radius_of(grid(2, 1, [2.0; 2])), 1.0),
        ("one place", radius_of([Vec3::ONE; 3]), 0.01),
    ] {
        assert!((closing..1.2 * closing).contains(&radius), "{what}: {radius}");
    }
}

#[test]
fn a_ply_file_without_faces_is_a_cloud() {
    let imported = open("a.ply", PLY).unwrap();
    assert_warns(&imported, &[]);
    assert!(centres(&imported)[2].abs_diff_eq(dvec3(500001.25, 5000001.501, 10.0), 1e-6));
    assert!(part(&imported).colours[0].abs_diff_eq(RUST, 1e-4));

    let gapped = open("a.ply", PLY.replace("500000.25", "nan")).unwrap();
    assert_warns(&gapped, &["not finite are left out"]);
    assert!(part(&gapped).radii[0] == 0.0 && part(&gapped).radii[1] > 0.5);
    let sized = open("a.ply", PLY.replace("uchar red", "float radius")).unwrap();
    assert_eq!(part(&sized).radii, [200.0; 3]);
}

#[test]
fn text_is_read_as_people_save_it() {
    let utf16: Vec<u8> = "\u{feff}1.5\t2\t3\t200\t100\t50\r\n4\t5\t6.5\t200\t100\t50"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let texts = [
        "1.5 2 3 200 100 50\n4 5 6.5 200 100 50",
        "\u{feff}1.5,2,3,200,100,50\r\n\r\n4, 5, 6.5, 200, 100, 50,\r\n,,,,,\r\n",
        "Scan of the yard\nX;Y;Z;Red;Green;Blue\n1,5;2;3;200;100;50\n4;5;6,5;200;100;50\n",
        "# made by hand\r1,5 2 3 200 100 50 # first\r// next\r4  5  6,5  200  100  50\r",
        "//X,Y,Z,Intensity,B,G,R\n2\n1.5,2,3,9,50,100,200\n4,5,6.5,8,50,100,200\n",
        "\"id\",\"y (m)\",\"x (m)\",\"z (m)\",r,g,b,note\nP1,\"2\",1.5,3,200,100,50,oak tree\nP2,5,4,6.5,200,100,50,\n",
        "1.5 2 3 200.0 100.0 50.0 255.0\n4 5 6.5 200.0 100.0 50.0 255.0\n",
        "1.5 2 3 0 -1 0 0.78431 0.39216 0.19608\n4 5 6.5 0.6 0.8 0 0.78431 0.39216 0.19608\n",
        "1.5 2 3 51400 25700 12850 0 0 1\n4 5 6.5 51400 25700 12850 0 0 1\n",
        "1\n1.5 2 3 7 200 100 50\n1\n4 5 6.5 9 200 100 50\n",
        PTS,
    ];
    for bytes in texts.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        let imported = open("a.xyz", bytes).unwrap();
        let text = String::from_utf8_lossy(bytes);
        assert_eq!(centres(&imported), [dvec3(1.5, 2.0, 3.0), dvec3(4.0, 5.0, 6.5)], "{text}");
        assert!(part(&imported).colours[1].abs_diff_eq(RUST, 1e-4), "{text}");
        assert_warns(&imported, &[]);
    }
}

#[test]
fn columns_without_names_are_guessed_aloud() {
    let colours = |text: &str, warnings| {
        let imported = open("a.xyz", text).unwrap();
        assert_warns(&imported, warnings);
        part(&imported).colours.clone()
    };
    let greys = colours("0 0 0 -900\n1 0 0 1200\n", &[]);
    assert!(greys[0].x < 0.2 && greys[1].x > 0.7 && greys[1].x == greys[1].z);
    assert!(colours("0 0 0 0 -1 0\n1 0 0 1 0 0\n", &[]).is_empty());
    assert!(colours("0 0 0 0 0 1\n1 0 0 1 0 0\n", &["4 to 6 are taken as normals"]).is_empty());
    let unclear =
        colours("0 0 0 3 200 190 180\n1 0 0 250 90 80 70\n", &["5 to 7 are taken as the colour"]);
    assert!((unclear[0].x - RUST.x).abs() < 1e-4);
}

#[test]
fn broken_clouds_name_the_place_and_the_cause() {
    let numbered: String = (1..9).map(|nth| format!("{nth},5.5,7.5,{nth}.25\n")).collect();
    assert_refused([
        (open("a.xyz", "0 0 0\n1 one 0\n"), "a.xyz: line 2: 'one' is not a number"),
        (open("a.xyz", "0,0,0\n#N/A,1,0\n"), "line 2: '#N/A' is not a number"),
        (open("a.xyz", "0 zero 0\n1 1 0\n"), "line 1: 'zero' is not a number"),
        (open("a.xyz", "0 0 0 1 2 3\n1 1 0 1"), "line 2: line 1 has 6 values, but this one has 4"),
        (open("a.xyz", "0 0\n1 1\n"), "line 1: '0 0' is not x, y and z"),
        (open("a.xyz", "# nothing\n"), "no line with the x, y and z"),
        (open("a.xyz", "nan nan nan\n"), "none of its points"),
        (open("a.xyz", "1,234 0.5 0\n"), "line 1: '1,234' has a comma"),
        (open("a.xyz", "\"1,5\",\"2,5\",\"3,5\"\n"), "line 1: a comma is both"),
        (open("a.xyz", numbered), "each point's number or its x"),
        (open("a.xyz", "1\nmethane, in part\nC 0.0 0.0 0.0\n"), "molecule"),
        (open("a.pts", PTS.replacen('2', "9", 1)), "counts 9 points, but is cut off after 2"),
        (open("a.ply", PLY.replace("uchar red", "float f_dc_0")), "Gaussian splats"),
        (open("a.ply", PLY.replace("vertex 3", "vertex 4")), "vertex 3: the file is cut off"),
        (open("a.obj", "v 0 0 0\np 2\n"), "line 2: there is no vertex 2"),
    ]);
}

#[test]
fn obj_points_keep_their_order_and_materials() {
    let bare = open("a.obj", "v 0 0 0 200 100 50\nv 2 0 0 200 100 50\n").unwrap();
    assert!(part(&bare).radii == [1.1; 2] && part(&bare).colours[1].abs_diff_eq(RUST, 1e-4));

    let text = format!("mtllib a.mtl\n{SQUARE_OBJ}usemtl red\np 3 1\np -1\nf 1 2 3\n");
    let mixed = read("a.obj", text, json!({"smooth": 30}), "newmtl red\nKd 1 0 0\n");
    assert_warns(&mixed, &[]);
    let [_, points, triangle] = parts(&mixed) else { panic!() };
    assert_eq!(
        points.positions,
        [vec3(1.0, 1.0, 0.0), vec3(-1.0, -1.0, 0.0), vec3(-1.0, 1.0, 0.0)]
    );
    assert_eq!(mixed.scene.material(points.material).base_colour, Vec3::X);
    assert!(points.material == triangle.material && points.radii[0] < 0.03);
}

/// Six points on four vertices, which a node doubles in size and a morph target lifts.
fn morphing_points() -> Value {
    let mut document = square();
    let lift = add_floats(&mut document, "VEC3", 3, &[0.0, 0.0, 1.0].repeat(4));
    document["meshes"][0]["primitives"] = json!([{"mode": 0, "attributes": {"POSITION": 0}, "indices": 2, "targets": [{"POSITION": lift}]}]);
    document["nodes"][0]["scale"] = json!([2, 2, 2]);
    document["animations"] = json!([clip(&mut document, 0, "weights", "LINEAR", &[0.0, 1.0])]);
    document
}

#[test]
fn gltf_points_follow_their_indices_and_their_animation() {
    let options = json!({"point_radius": 0.5, "at": 2});
    let imported = read("a.gltf", morphing_points().to_string(), options, "");
    assert_warns(&imported, &[]);
    assert_eq!(centres(&imported)[3..5], [dvec3(-2.0, -2.0, 1.0), dvec3(2.0, 2.0, 1.0)]);
    assert_eq!(imported.scene.bounds().max, dvec3(2.5, 2.5, 1.5));
    assert_eq!(material(&imported).metallic, 0.0);
}

#[test]
fn each_model_of_a_scene_file_may_have_its_own_radius() {
    let text =
        "version = 1\n[[model]]\nfile = 'a.pts'\npoint_radius = 0.25\n[[model]]\nfile = 'a.pts'\n";
    let imported = read("a.toml", text, json!({"point_radius": 2}), PTS);
    let radii: Vec<_> = imported.scene.meshes().map(|(_, mesh)| mesh.parts()[0].radii[0]).collect();
    assert_eq!(radii, [0.25, 2.0]);
    let unused =
        read("a.obj", SQUARE_OBJ, json!({"point_radius": 2}), "").options_without_effect(None);
    assert!(unused[0].starts_with("--point-radius has no effect"), "{unused:?}");
}

#[test]
fn a_section_takes_the_points_that_reach_past_it() {
    let rows = "0 0 0\n2 0 0\n4 0 0\n";
    let mut scene = read("a.xyz", rows, json!({"point_radius": 0.5}), "").scene;
    let mut section = Section::default();
    section.planes.push(SectionPlane::new(DVec3::X, 2.25));
    scene.cut(&section).unwrap();
    assert_eq!(scene.bounds().max.x, 0.5);
    scene.cut(&Section::default()).unwrap();
    assert_eq!(scene.bounds().max.x, 4.5);
}

#[test]
fn info_counts_points() {
    let folder = Folder::new();
    folder.write("a.pts", PTS);
    let text = folder.succeeds("info a.pts --point-radius 0.25");
    assert!(text.contains("points     2 (2 placed) of radius 0.25\n"), "{text}");
    folder.fails("info a.pts --point-radius 0", 2, &["--point-radius", "above 0"]);
}

#[test]
fn damaged_clouds() {
    let named = "//X;Y;Z;Intensity\n1,5;2;3;7\n4;5;6;8\n0;0;1;9\n";
    let obj = "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\np 1 2\nf 1 2 3\np -1\n";
    let gltf = morphing_points().to_string();
    for (name, whole) in
        [("a.ply", PLY), ("a.pts", PTS), ("a.xyz", named), ("a.obj", obj), ("a.gltf", &gltf)]
    {
        survives(whole.as_bytes(), |bytes| opens(name, bytes, &[]));
    }
}

#[cfg(feature = "las")]
mod lidar {
    use las::{Builder, Color, Point, Vlr, Writer};

    use super::*;

    /// Four points at map coordinates.
    fn survey(
        format: u8,
        is_compressed: bool,
        system: Option<Vlr>,
        edit: impl Fn(&mut Point),
    ) -> Vec<u8> {
        let mut builder = Builder::from((1, 4));
        builder.point_format = las::point::Format::new(format).unwrap();
        builder.point_format.is_compressed = is_compressed;
        (builder.transforms.x.offset, builder.transforms.y.offset) = (5e5, 5e6);
        builder.vlrs.extend(system);
        let (has_color, has_time) =
            (builder.point_format.has_color, builder.point_format.has_gps_time);
        let file = std::io::Cursor::new(Vec::new());
        let mut writer = Writer::new(file, builder.into_header().unwrap()).unwrap();
        for nth in 0..4u16 {
            let mut point = Point {
                x: 5e5 + f64::from(nth % 2),
                y: 5e6 + 1.001 * f64::from(nth / 2),
                z: 100.0,
                intensity: 100 * nth,
                color: has_color.then_some(Color::new(51400, 25700, 12850)),
                gps_time: has_time.then_some(0.0),
                ..Point::default()
            };
            edit(&mut point);
            writer.write_point(point).unwrap();
        }
        writer.into_inner().unwrap().into_inner()
    }

    #[test]
    fn surveys_stand_upright_in_their_colours() {
        let in_bytes = |point: &mut Point| point.color = Some(Color::new(200, 100, 50));
        for bytes in [
            survey(2, false, None, |_| ()),
            survey(3, true, None, in_bytes),
            survey(7, true, None, |_| ()),
        ] {
            let imported = open("a.laz", bytes).unwrap();
            assert_warns(&imported, &[]);
            assert!(centres(&imported)[3].abs_diff_eq(dvec3(500001.0, 100.0, -5000001.001), 1e-6));
            assert!(part(&imported).colours[3].abs_diff_eq(RUST, 1e-4));
        }
        let black = survey(2, false, None, |point| {
            (point.color, point.is_withheld) = (Some(Color::default()), point.intensity == 100)
        });
        let imported = open("a.las", black).unwrap();
        assert_warns(&imported, &["withheld"]);
        let Part { colours, radii, .. } = part(&imported);
        assert!(colours[0].x < colours[3].x && radii[1] == 0.0 && radii[2] > 0.0);
    }

    #[test]
    fn stated_units_become_metres() {
        let system = |record_id, data| Vlr {
            user_id: "LASF_Projection".into(),
            record_id,
            data,
            ..Vlr::default()
        };
        let keys = [1u16, 1, 0, 1, 3076, 0, 1, 9002].map(u16::to_le_bytes).concat();
        let text = r#"COMPD_CS["a",PROJCS["b",GEOGCS["c",UNIT["degree",0.0174]],UNIT["foot",0.3048]],VERT_CS["d",UNIT["metre",1]]]"#;
        for (system, height) in [(system(34735, keys), 30.48), (system(2112, text.into()), 100.0)] {
            let imported = open("a.las", survey(0, false, Some(system), |_| ())).unwrap();
            assert!(centres(&imported)[0].abs_diff_eq(dvec3(152400.0, height, -1524000.0), 1e-6));
        }
    }

    #[test]
    fn false_counts_are_refused() {
        let counting = |count: u32, format, is_compressed| {
            let mut bytes = survey(format, is_compressed, None, |_| ());
            bytes[107..111].copy_from_slice(&count.to_le_bytes());
            open("a.las", bytes)
        };
        assert_refused([
            (counting(5, 0, false), "counts 5 points, but the file is cut off after 4"),
            (counting(u32::MAX, 0, true), "past the limit"),
            (counting(100_000_000, 0, true), "cut off or damaged"),
            (counting(100_000_000, 6, true), "cut off or damaged"),
            (open("a.las", "x y z"), "LASF"),
        ]);
    }

    #[test]
    fn damaged_surveys() {
        for (format, is_compressed) in [(2, false), (0, true), (6, true)] {
            survives(&survey(format, is_compressed, None, |_| ()), |bytes| {
                opens("a.las", bytes, &[])
            });
        }
    }
}
