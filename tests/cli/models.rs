//! The OBJ, PLY and STL importers.

mod exporters;
mod scans;
mod udim;

use rayfront::glam::{DVec3, Vec2, Vec3, Vec4};
use rayfront::import::{self, Imported, Options, Up};
use rayfront::*;

use crate::samples::*;
use crate::support::Folder;

fn with_library(statements: &str) -> Imported {
    with_headers("", "", statements)
}

/// A square with one material, and these comments at the top of the model and of its library.
fn with_headers(model: &str, library: &str, statements: &str) -> Imported {
    let files = [
        ("a.mtl", format!("{library}newmtl m\n{statements}").into_bytes()),
        ("maps/red wood.png", png(1, &[[200, 0, 0, 255]])),
        ("ramp.png", png(4, &[0, 60, 120, 180].map(|grey| [grey, grey, grey, 255]))),
        ("blue.png", png(1, &[[128, 128, 255, 255]])),
        ("leaf.png", png(1, &[[0, 200, 0, 50]])),
    ];
    open_with("a.obj", format!("{model}mtllib a.mtl\nusemtl m\n{SQUARE_OBJ}"), &files).unwrap()
}

fn parts_and_materials(imported: &Imported) -> impl Iterator<Item = (&Part, &Material)> {
    let parts = imported.scene.meshes().next().unwrap().1.parts().iter();
    parts.map(|part| (part, imported.scene.materials().nth(part.material.index()).unwrap().1))
}

fn colour_bitmap<'a>(imported: &'a Imported, material: &Material) -> Option<&'a Bitmap> {
    let index = material.textures.get(&TextureSlot::BaseColour)?.bitmap.index();
    imported.scene.bitmaps().nth(index).map(|(_, bitmap)| bitmap)
}

#[test]
fn obj_is_the_same_however_it_is_saved() {
    let model = "mtllib Würfel.mtl\no Würfel\nusemtl Crème #2\nv -1 -1 0\nv 1 -1 0\nv 1 1.5 0\nv -1 1 0\nvt 0 0\nvt 1 0.25\nf 1/1 2/2 3/2 4/1\n";
    let library = "newmtl other\nKd 0 0 1\nnewmtl Crème #2\nKd 0.5 0.25 0\n";
    let ways: [fn(&str) -> Vec<u8>; 11] = [
        |text| text.into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.replace("Würfel.mtl", "plain.mtl").chars().map(|latin| latin as u8).collect(),
        |text| text.replace(' ', " \t\u{a0}").replace('\n', "  \n\n  ").trim_end().into(),
        |text| text.replace("0\n", "0 # a note\n# another \\\n").into(),
        |text| text.replace("usemtl Crè", "usemtl Cre\u{300}").into(),
        |text| text.replace(".5", ",5").replace(".25", ",25").into(),
        |text| text.replace("f 1/1 2/2 3/2 4/1", "f -4/-2 -3/-1 \\\n -2/-1/ -1/-2").into(),
    ];
    for (way, save) in ways.iter().enumerate() {
        let files = [("Würfel.mtl", save(library)), ("plain.mtl", save(library))];
        let imported = open_with("A.OBJ", save(model), &files).unwrap();
        assert_eq!(imported.warnings, [""; 0], "way {way}");
        assert_eq!(part(&imported).triangles, [[0, 1, 2], [0, 2, 3]], "way {way}");
        assert_eq!(part(&imported).positions[2], Vec3::new(1.0, 1.5, 0.0), "way {way}");
        assert_eq!(part(&imported).uvs[0][1], Vec2::new(1.0, 0.75), "way {way}");
        assert_eq!(material(&imported).base_colour, Vec3::new(0.5, 0.25, 0.0), "way {way}");
    }
}

#[test]
fn concave_polygons_keep_their_area_and_winding() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let count = random.usize(4..20);
        let turn = glam::Quat::from_rotation_y(6.0 * random.f32());
        let spoke = |i| Vec2::from_angle(i as f32 / count as f32 * std::f32::consts::TAU);
        let star: Vec<_> = (0..count).map(|i| spoke(i) * (0.1 + random.f32())).collect();
        let area: f32 = (0..count).map(|i| star[i].perp_dot(star[(i + 1) % count]) / 2.0).sum();
        let vertex = |p: Vec3| format!("v {} {} {}\n", p.x, p.y, p.z);
        let vertices: String = star.iter().map(|point| vertex(turn * point.extend(0.0))).collect();
        let face: String = (1..=count).map(|index| format!(" {index}")).collect();
        let normals = area_normals(&open("a.obj", format!("{vertices}f{face}")).unwrap());
        assert!(normals.iter().all(|normal| normal.dot(turn * Vec3::Z) > -1e-6));
        assert!((normals.iter().map(|normal| normal.length()).sum::<f32>() - area).abs() < 1e-4);
    }
}

#[test]
fn smoothing_groups_share_normals_only_within_themselves() {
    let roof = |first, second| {
        let vertices = "v 0 1 0\nv 0 1 1\nv 1 0 0\nv -1 0 0\n";
        let text = format!("{vertices}s {first}\nf 1 2 3\ns {second}\nf 2 1 4");
        part(&open("a.obj", text).unwrap()).normals.clone()
    };
    assert!(roof("1", "1")[0].abs_diff_eq(Vec3::Y, 1e-6));
    assert!(roof("1", "2")[0].abs_diff_eq(Vec3::new(1.0, 1.0, 0.0).normalize(), 1e-6));
    assert_eq!(roof("off", "0"), []);
}

#[test]
fn vertex_colours_are_srgb_at_either_scale() {
    for colour in ["1 0.5019608 0", "255 128 0"] {
        let imported =
            open("a.obj", SQUARE_OBJ.replace(" 0\n", &format!(" 0 {colour}\n"))).unwrap();
        assert!(part(&imported).colours[3].abs_diff_eq(Vec4::new(1.0, 0.2159, 0.0, 1.0), 1e-4));
        assert_eq!(material(&imported).base_colour, Vec3::ONE);
    }
}

#[test]
fn survey_coordinates_keep_their_millimetres_and_z_can_be_up() {
    let text = "v 4000000.001 0 7\nv 4000001 0 7\nv 4000001 1 7\nf 1 2 3";
    let mut options = Options::default();
    options.up = Up::Z;
    let nothing = |_: &str| Err(std::io::ErrorKind::NotFound.into());
    let bounds =
        import::from_bytes("a.obj", text.as_bytes(), &nothing, &options).unwrap().scene.bounds();
    assert!(bounds.min.abs_diff_eq(DVec3::new(4_000_000.001, 7.0, -1.0), 1e-6), "{bounds:?}");
}

#[test]
fn mtl_gives_lamps_mirrors_glass_and_pbr() {
    let of = |library| material(&with_library(library)).clone();
    assert_eq!(of("Kd 1 1 1\nKs 0 0 0\nKe 17 12 4").emission, Vec3::new(17.0, 12.0, 4.0));
    assert_eq!(of("Kd 1 1 1\nKs 0 0 0\nillum 2").specular, 0.0);
    assert_eq!(of("Ks 0.5\nNs 30").roughness, 0.5);
    let mirror = of("Kd 0 0 0\nKs 0.9 0.8 0.7\nillum 5");
    assert_eq!((mirror.metallic, mirror.roughness, mirror.base_colour.z), (1.0, 0.0, 0.7));
    let glass = of("Kd 0 0 0\nTf 0.1 0.2 0.1\nNi 1.33\nillum 7");
    assert_eq!((glass.transmission, glass.ior, glass.base_colour.x), (1.0, 1.33, 0.5));
    assert!(glass.volume.is_some());
    assert_eq!(of("Kd 1 0 0\nTf 1 1 1\nNi 1\nillum 4").transmission, 0.0);
    assert_eq!([of("d 0.25").alpha, of("Tr 0.25").alpha, of("Tr 1").alpha], [0.25, 0.75, 1.0]);
    let pbr = of("Pr 0.2\nPm 0.3\nPs 0.4\nPc 0.5\nPcr 0.6\naniso 0.7\nKs 0 0 0");
    assert_eq!(
        [pbr.roughness, pbr.metallic, pbr.sheen_colour.x, pbr.clearcoat, pbr.clearcoat_roughness],
        [0.2, 0.3, 0.4, 0.5, 0.6]
    );
    assert_eq!((pbr.anisotropy, pbr.specular), (0.7, 1.0));
}

#[test]
fn mtl_maps_are_packed_for_their_slots() {
    let maps = "Kd 0 0 0\nmap_Kd -s 2 4 -clamp on C:\\art\\maps\\red wood.png\nmap_d ramp.png\nmap_Pm ramp.png\nbump -bm 2 ramp.png";
    let imported = with_library(maps);
    assert_eq!(imported.warnings, [""; 0]);
    assert_eq!(material(&imported).base_colour, Vec3::ONE);
    assert_eq!(texels(&imported, TextureSlot::BaseColour)[2], [200, 0, 0, 120]);
    assert_eq!(texels(&imported, TextureSlot::MetallicRoughness)[1][1..3], [255, 60]);
    let [x, y, ..] = texels(&imported, TextureSlot::Normal)[1];
    assert!(x < 128 && y == 128, "a rising ramp leans back, not by {x} {y}");
    let texture = material(&imported).textures[&TextureSlot::BaseColour];
    assert_eq!(texture.transform.transform_point2(Vec2::new(0.5, 0.75)), Vec2::new(1.0, 0.0));
    assert_eq!(texture.wrap, [Wrap::Clamp; 2]);
    assert_eq!(
        texels(&with_library("map_Bump blue.png"), TextureSlot::Normal),
        [[128, 128, 255, 255]]
    );
}

#[test]
fn textures_are_found_in_any_letter_case_and_format() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("Maps")).unwrap();
    folder.write("a.obj", format!("mtllib my paint.MTL\nusemtl m\n{SQUARE_OBJ}"));
    for ending in ["png", "tga", "bmp", "webp"] {
        folder.write("My Paint.mtl", format!("newmtl m\nmap_Kd .\\MAPS\\été.{ending}"));
        let picture = image::RgbaImage::from_pixel(1, 1, [1, 2, 3, 255].into());
        picture.save(folder.path(&format!("Maps/E\u{301}té.{ending}"))).unwrap();
        let imported = import::load(folder.path("a.obj"), &Options::default()).unwrap();
        assert_eq!(texels(&imported, TextureSlot::BaseColour), [[1, 2, 3, 255]]);
    }
}

#[test]
fn no_name_leads_to_another_machine() {
    let asked = std::sync::Mutex::new(Vec::new());
    let note = |path: &str| {
        asked.lock().unwrap().push(path.to_owned());
        Err(std::io::ErrorKind::NotFound.into())
    };
    for name in [r"\\server\a.mtl", "//server/a.mtl", "https://example.com/a.mtl"] {
        let model = format!("mtllib {name}\n{SQUARE_OBJ}");
        let scene = format!("version = 1\n[[model]]\nfile = '{name}'");
        let read = |name, text: &str| {
            import::from_bytes(name, text.as_bytes(), &note, &Options::default())
        };
        assert_warns(&read("a.obj", &model).unwrap(), &["/a.mtl"]);
        assert_refused([(read("a.toml", &scene), "/a.mtl")]);
    }
    // For the library, for the model, and for the list of all that the scene file lacks.
    let tried = ["/server/a.mtl", "server/a.mtl", "a.mtl"];
    assert_eq!(*asked.lock().unwrap(), [&tried[..], &tried[..1], &tried[..]].concat().repeat(2));
}

#[test]
fn a_scene_file_does_without_a_texture_and_counts_instances_first() {
    let text = "version = 1\n[material.wood]\ntextures.normal = 'gone.png'\n";
    assert_warns(&open("a.toml", text).unwrap(), &["gone.png"]);
    let spheres = "Shape \"sphere\" ".repeat(10_000).into_bytes();
    let text = text.to_owned() + &"[[model]]\nfile = 'a.pbrt'\n".repeat(2000);
    let crowd = open_with("a.toml", text, &[("a.pbrt", spheres)]);
    assert_refused([(crowd, "16780000 instances are past the limit")]);
}

#[test]
fn what_an_obj_can_do_without_is_a_warning() {
    let lost = open("a.obj", format!("mtllib gone.mtl\nusemtl m\nl 1 2\n{SQUARE_OBJ}")).unwrap();
    assert_warns(&lost, &["lines", "gone.mtl"]);
    let damaged = with_library("Kd red\nmap_Kd gone.png\nKe 1 1 1");
    assert_warns(&damaged, &["'a.mtl': line 2", "gone.png"]);
    assert_eq!(material(&damaged).emission, Vec3::ONE);
}

#[test]
fn ply_is_the_same_in_every_encoding() {
    let from_windows =
        format!("\u{feff}{}", SQUARE_PLY.replace(' ', "  ").replace('\n', " \r\n\r\n"));
    let texts = [SQUARE_PLY.into(), from_windows, SQUARE_PLY.replace('\n', "\r")];
    for bytes in texts.map(Vec::from).into_iter().chain([false, true].map(binary_ply)) {
        let imported = open("a.ply", bytes).unwrap();
        let part = part(&imported);
        assert_eq!(part.triangles, [[0, 1, 2], [0, 2, 3]]);
        assert_eq!((part.positions[1], part.uvs[0][1]), (Vec3::new(1.0, -1.0, 0.0), Vec2::ONE));
        assert!(part.colours[1].abs_diff_eq(Vec4::new(1.0, 0.2159, 0.0, 1.0), 1e-4));
    }
}

#[test]
fn ply_strips_and_attributes_of_faces() {
    let with_faces = |declaration: &str, record: &str| {
        let text =
            SQUARE_PLY.replace("face 1\nproperty list uchar int vertex_indices", declaration);
        let text = text
            .replace("4 0 1 2 3", record)
            .replace("comment", "comment TextureFile t.png\ncomment");
        open_with("a.ply", text, &[("t.png", png(1, &[[9; 4]]))]).unwrap()
    };
    let strips =
        with_faces("tristrips 1\nproperty list int int vertex_indices", "8 0 1 3 2 -1 0 1 2");
    assert_eq!(part(&strips).triangles, [[0, 1, 3], [1, 2, 3], [0, 1, 2]]);
    let lists = "face 1\nproperty list uchar int vertex_index\nproperty list uchar float texcoord";
    let wedges = with_faces(lists, "3 2 3 0 6 0.5 0.25 0 0 0 0");
    assert_eq!(
        (part(&wedges).positions[0].y, part(&wedges).uvs[0][0]),
        (1.0, Vec2::new(0.5, 0.75))
    );
    assert_eq!(texels(&wedges, TextureSlot::BaseColour), [[9; 4]]);
}

#[test]
fn stl_is_the_same_as_text_or_binary() {
    let shouting = TWO_SOLIDS_STL.to_uppercase().replace('\n', "\r\n");
    let padded = [binary_stl(), vec![0; 7]].concat();
    for bytes in [TWO_SOLIDS_STL.into(), format!("\u{feff}{shouting}").into(), binary_stl(), padded]
    {
        let imported = open("a.stl", bytes).unwrap();
        assert_eq!(area_normals(&imported), [Vec3::new(0.0, 0.0, 2.0); 2]);
        assert_eq!(imported.warnings, [""; 0]);
    }
}

#[test]
fn broken_models_name_the_place_and_the_cause() {
    let obj = |from, to| open("a.obj", SQUARE_OBJ.replace(from, to));
    let ply = |from, to| open("a.ply", SQUARE_PLY.replace(from, to));
    let cut = |name, bytes: &[u8], lost| open(name, &bytes[..bytes.len() - lost]);
    assert_refused([
        (obj("3 4", "3 99"), "a.obj: line 5: there is no vertex 99: the file has 4"),
        (obj("3 4", "3 -5"), "line 5: there is no vertex -5"),
        (obj("f 1", "f 0"), "line 5: there is no vertex 0"),
        (obj("f 1", "vn 0 0 1\nf 1//2"), "line 6: there is no normal 2"),
        (obj(" 3 4\n", ""), "line 5: the file is cut off"),
        (obj("v 1 1 0", "v 1 nan 0"), "line 3: the position [1.0, NaN, 0.0] is not finite"),
        (obj("v 1 1 0", "v 1 1 -1.#IND"), "not finite"),
        (obj("v 1 1 0", "v 1 1 1e39"), "not finite"),
        (obj("v 1 1 0", "v 1 one 0"), "line 3: 'one' is not a number"),
        (obj("f 1 2 3 4", "f 1 2\ns 1"), "no face with three corners"),
        (ply("0 1 2 3", "0 1 2 4"), "a.ply: face 0: index 4 is not one of the 4 vertices"),
        (ply("vertex 4", "vertex 4000000000"), "counts 4000000000 of 'vertex'"),
        (ply("-1 1 0", "-1 inf 0"), "vertex 3: the position"),
        (ply("float x", "real x"), "line 5: 'real' is not a type"),
        (ply("end_header", ""), "cut off before end_header"),
        (cut("a.ply", &binary_ply(false), 2), "face 0: the file is cut off"),
        (cut("a.stl", &binary_stl(), 2), "a.stl: the header counts 2 facets"),
        (cut("a.stl", TWO_SOLIDS_STL.as_bytes(), 28), "cut off"),
        (open("a.stl", TWO_SOLIDS_STL.replace("1 1 0", "1 nan 0")), "line 6: the position"),
        (open("a.stl", "version https://git-lfs.github.com/spec/v1\n"), "Git LFS"),
        (open("a.docx", "x"), ".obj"),
    ]);
}
