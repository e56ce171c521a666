//! The pbrt importer.

use std::f32::consts::PI;
use std::io::Write;

use rayfront::glam::{DVec3, Vec3};
use rayfront::import::Imported;
use rayfront::*;

use crate::samples::*;

const TRIANGLE: &str = r#"Shape "trianglemesh" "point3 P" [0 0 0  1 0 0  0 1 0]"#;

/// Most of what the importer reads, for the mutation tests too.
pub const TOUR: &str = r#"LookAt 0 -5 1  0 0 1  0 0 1  # Z is up
Camera "perspective" "float fov" 45 "float lensradius" 0.1
Film "rgb" "integer xresolution" [40] "integer yresolution" [20]
Integrator "volpath" "integer maxdepth" 7
WorldBegin
LightSource "infinite" "blackbody L" 6500
LightSource "spot" "point3 from" [0 0 4] "point3 to" [0 0 0] "rgb I" [1 2 3]
Texture "grid" "spectrum" "checkerboard" "rgb tex1" [1 0 0] "float uscale" 4
Texture "dim" "spectrum" "scale" "texture tex" "grid" "float scale" 0.5
MakeNamedMedium "mist" "string type" "homogeneous" "spectrum sigma_s" [400 1 700 2]
MakeNamedMaterial "gold" "string type" "conductor" "spectrum eta" "metal-Au-eta" "float roughness" 0.1
Material "diffuse" "texture reflectance" "dim"
ObjectBegin "pair"
  Shape "loopsubdiv" "integer levels" 1 "point3 P" [0 0 0 1 0 0 0 1 0 0 0 1] "integer indices" [0 2 1 0 1 3 1 2 3 0 3 2]
  NamedMaterial "gold"
  Shape "disk" "float innerradius" 0.5
ObjectEnd
AttributeBegin
  Translate 1 2 3 Rotate 30 0 0 1 Scale 2 2 2
  ObjectInstance "pair"
  AreaLightSource "diffuse" "rgb L" [4 4 4] "bool twosided" true
  Shape "bilinearmesh" "point3 P" [0 0 0 1 0 0 0 1 0 1 1 0]
  Shape "curve" "point3 P" [0 0 0 0 0 1 0 1 1 0 1 2] "float width" 0.1
AttributeEnd
MediumInterface "mist" "" Material "interface" Shape "sphere" "float radius" 2
"#;

fn read(text: &str) -> Imported {
    open("a.pbrt", text).unwrap()
}

fn dressed(directives: &str) -> Material {
    material(&read(&format!("{directives} {TRIANGLE}"))).clone()
}

#[test]
fn the_tour_has_its_film_depth_camera_and_contents() {
    let from_windows = format!("\u{feff}{}", TOUR.replace("\n", "\t\r\n").replace('[', " [ "));
    for imported in [read(TOUR), read(&from_windows)] {
        let (scene, render) = (&imported.scene, &imported.render);
        assert_eq!((render.size, render.max_bounces), (Some([40, 20]), Some(7)));
        let camera = &scene.cameras()[0];
        assert!((camera.orientation * DVec3::Y).abs_diff_eq(DVec3::Y, 1e-9));
        assert_eq!((camera.position.y, camera.aperture_radius), (1.0, 0.1));
        assert_eq!((scene.instances().len(), scene.materials().len()), (4, 4));
        assert!(scene.lights().next().unwrap().1.direction.abs_diff_eq(Vec3::NEG_Y, 1e-6));
        assert!(scene.environment().radiance.abs_diff_eq(Vec3::ONE, 0.06));
        assert_eq!(rayfront::import::RenderOptions::default().settings(scene).max_bounces, 256);
        assert_warns(&imported, &["'disk'", "bilinear", "curves"]);
    }
}

#[test]
fn the_picture_is_not_mirrored() {
    // pbrt is left-handed: looking along +Z with +Y up, +X is on the right.
    for (mirror, side) in [("", 1.0), ("Scale -1 1 1", -1.0)] {
        for (display, above) in [("0 0 -5 0 0 0 0 1 0", "2 0"), ("0 5 0 0 0 0 0 0 1", "0 2")] {
            let view = format!("{mirror} LookAt {display} Camera \"perspective\" WorldBegin");
            let scene = read(&format!("{view} Translate 1 {above} Shape \"sphere\"")).scene;
            let camera = &scene.cameras()[0];
            let seen = camera.orientation.inverse() * (scene.bounds().centre() - camera.position);
            assert!(seen.abs_diff_eq(DVec3::new(side, 2.0, -5.0), 1e-9), "{view}: {seen}");
        }
    }
}

#[test]
fn the_field_of_view_spans_the_shorter_side() {
    for (height, rise) in [(50, 1.0), (200, 2.0f32)] {
        let film =
            format!(r#"Film "image" "integer xresolution" 100 "integer yresolution" {height}"#);
        let scene = read(&format!(r#"Camera "perspective" {film} WorldBegin {TRIANGLE}"#)).scene;
        let Projection::Perspective { fov } = scene.cameras()[0].projection else { panic!() };
        assert!((fov - 2.0 * rise.atan()).abs() < 1e-6);
    }
}

#[test]
fn lamps_face_their_normals_unless_reversed() {
    let facing = |before, after| area_normals(&read(&format!("{before} {TRIANGLE} {after}")))[0].z;
    let down = r#""normal N" [0 0 -1 0 0 -1 0 0 -1]"#;
    let reverse = "ReverseOrientation";
    let all = [facing("", ""), facing("", down), facing(reverse, ""), facing(reverse, down)];
    assert_eq!(all, [0.5, -0.5, -0.5, 0.5]);
    let lamp = dressed(r#"Film "rgb" "float iso" 200 AreaLightSource "diffuse" "float power" 3"#);
    assert!(!lamp.double_sided && lamp.emission.abs_diff_eq(Vec3::splat(12.0 / PI), 1e-5));
}

#[test]
fn materials_of_both_versions() {
    assert_eq!(dressed(r#"Material "matte" "color Kd" [.1 .2 .3]"#).base_colour.z, 0.3);
    let flat = dressed(r#"Material "diffuse" "spectrum reflectance" [300 .25 800 .25]"#);
    assert!(flat.base_colour.abs_diff_eq(Vec3::splat(0.25), 1e-5) && flat.specular == 0.0);
    let metal = dressed(
        r#"Material "conductor" "rgb eta" [1 1 1] "rgb k" [2 2 0] "float roughness" .0625"#,
    );
    assert_eq!((metal.base_colour, metal.roughness), (Vec3::new(0.5, 0.5, 0.0), 0.5));
    let glass = dressed(r#"Material "dielectric" "spectrum eta" "glass-BK7""#);
    assert!(glass.ior == 1.517 && (glass.dispersion - 20.0 / 64.2).abs() < 1e-3);
    assert_eq!(dressed(r#"Material "glass" "float index" 1.25"#).ior, 1.25);
    assert!(dressed(r#"Material "thindielectric""#).volume.is_none());
    let leaf = dressed(
        r#"Material "diffusetransmission" "float reflectance" .1 "float transmittance" .3"#,
    );
    assert!((leaf.base_colour.x * (1.0 - leaf.diffuse_transmission) - 0.1).abs() < 1e-6);
    assert!((leaf.diffuse_transmission_colour.x * leaf.diffuse_transmission - 0.3).abs() < 1e-6);
}

#[test]
fn texture_graphs_are_baked() {
    let text = format!(
        r#"Texture "t" "spectrum" "imagemap" "string filename" "t.png"
        Texture "a" "float" "imagemap" "string filename" "t.png"
        Texture "m" "spectrum" "mix" "texture tex1" "t" "rgb tex2" [0 0 1] "float amount" 0.5
        Material "diffuse" "texture reflectance" "m" {TRIANGLE} "texture alpha" "a""#
    );
    let imported =
        open_with("a.pbrt", text, &[("t.png", png(2, &[[255, 0, 0, 64], [0; 4]]))]).unwrap();
    assert_eq!(material(&imported).base_colour, Vec3::new(0.5, 0.5, 1.0));
    assert_eq!(texels(&imported, TextureSlot::BaseColour), [[255, 0, 188, 64], [0, 0, 188, 0]]);
    assert_eq!(part(&imported).uvs[0].len(), 3);
}

#[test]
fn skies_of_both_versions_point_the_right_way() {
    // Red around +Z and green around +X: the middle and the sides of an octahedral map.
    let tint = |z: bool, x: bool| [255 * u8::from(z), 255 * u8::from(x), 0, 255];
    let square =
        (0..64).map(|i| tint((2..6).contains(&(i / 8)) && (2..6).contains(&(i % 8)), i % 8 > 5));
    let wide = (0..32).map(|i| tint(i < 8, i >= 8 && matches!(i % 8, 0 | 7)));
    for pixels in [square.collect::<Vec<_>>(), wide.collect()] {
        let text = format!(
            r#"Rotate -90 1 0 0 LightSource "infinite" "string filename" "s.png" {TRIANGLE}"#
        );
        let scene = open_with("a.pbrt", text, &[("s.png", png(8, &pixels))]).unwrap().scene;
        let map = scene.environment().map.as_ref().unwrap();
        let [width, height] = map.size().map(|side| side as usize);
        let level = height / 2 * width;
        let seen = [0, level + width / 2, level].map(|index| map.pixels()[index].round());
        assert_eq!(seen, [Vec3::X, Vec3::Y, Vec3::ZERO]);
    }
}

#[test]
fn curved_shapes_have_their_areas() {
    for (shape, area) in [
        (r#""disk" "float radius" 2 "float innerradius" 1"#, 3.0 * PI),
        (r#""cylinder" "float phimax" 180"#, 2.0 * PI),
        (r#""sphere" "float zmin" 0"#, 2.0 * PI),
        (r#""cone""#, PI * 2f32.sqrt()),
        (
            r#""curve" "string basis" "bspline" "point3 P" [0 0 0 0 0 1 0 0 2 0 0 3] "float width" 2"#,
            27f32.sqrt(),
        ),
    ] {
        let normals = area_normals(&read(&format!("Shape {shape}")));
        let found: f32 = normals.iter().map(|normal| normal.length()).sum();
        assert!((found / area - 1.0).abs() < 2e-3, "{shape}: {found}");
    }
}

#[test]
fn subdivision_reaches_the_same_limit_from_any_level() {
    for levels in 0..3 {
        let tetrahedron = r#""point P" [1 1 1 1 -1 -1 -1 1 -1 -1 -1 1] "integer indices" [0 1 2 0 3 1 0 2 3 1 3 2]"#;
        let imported =
            read(&format!(r#"Shape "loopsubdiv" "integer nlevels" {levels} {tetrahedron}"#));
        assert_eq!(part(&imported).triangles.len(), 4 << (2 * levels));
        assert!(part(&imported).positions[0].abs_diff_eq(Vec3::splat(0.2), 1e-6));
    }
}

#[test]
fn includes_and_compressed_meshes() {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(&binary_ply(false)).unwrap();
    let inner = br#"Shape "plymesh" "string filename" "geometry/square.ply.gz""#.to_vec();
    let files = [("geometry/b.pbrt", inner), ("geometry/square.ply.gz", packed.finish().unwrap())];
    let text = r#"Include "geometry/b.pbrt" Translate 0 0 3 Import "geometry/b.pbrt""#;
    let scene = open_with("a.pbrt", text, &files).unwrap().scene;
    assert_eq!(scene.bounds().size(), DVec3::new(2.0, 2.0, 3.0));
}

#[test]
fn each_approximation_is_reported_once() {
    let twice =
        r#"Material "hair" "float beta_m" 1 Shape "sphere" "float wobble" 1 Shape "nurbs" "#
            .repeat(2);
    assert_warns(&read(&twice), &["'hair'", "'wobble'", "'nurbs'"]);
}

#[test]
fn broken_scenes_name_the_place_and_the_cause() {
    let tour = |from, to| open("a.pbrt", TOUR.replace(from, to));
    let including = |text: &str| open_with("a.pbrt", r#"Include "b""#, &[("b", text.into())]);
    let doubling: Vec<_> = (0..30)
        .map(|level| (level.to_string(), format!("Include \"{}\" ", level + 1).repeat(2)))
        .collect();
    let mut doubling: Vec<_> =
        doubling.iter().map(|(name, text)| (name.as_str(), text.clone().into_bytes())).collect();
    doubling.push(("30", b"Identity".into()));
    let spheres = r#"Shape "sphere" "#.repeat(5000);
    let swarm =
        format!(r#"ObjectBegin "o" {spheres} ObjectEnd {}"#, r#"ObjectInstance "o" "#.repeat(5000));
    assert_refused([
        (tour("WorldBegin", "WorldBgin"), "a.pbrt: line 5: 'WorldBgin': this is not a directive"),
        (tour("0 3 2]", "0 3 4]"), "line 14: 'Shape': index 4 is past the 4 vertices"),
        (
            tour("1 2 3 Rot", "1 nan 3 Rot"),
            "line 19: 'Translate': 3 numbers are needed: 'nan' is not finite",
        ),
        (tour("NamedMaterial \"gold\"\n", "NamedMaterial \"tin\"\n"), "there is no material 'tin'"),
        (tour("Instance \"pair\"", "Instance \"trio\""), "there is no object 'trio'"),
        (tour("AttributeBegin", ""), "line 24: 'AttributeEnd': no block has begun"),
        (tour("levels\" 1", "levels\" 30"), "past the limit"),
        (tour("0 0 1  0 0 1", "0 -5 2  0 0 1"), "looks along its up vector"),
        (open("a.pbrt", &TRIANGLE[..TRIANGLE.len() - 3]), "'point3 P': the file is cut off"),
        (open("a.pbrt", "AttributeBegin ".repeat(2000)), "nested blocks"),
        (open("a.pbrt", "WorldBegin"), "no shapes"),
        (open("a.pbrt", swarm), "25000000 instances are past the limit"),
        (including("\nInclude \"b\""), "b: line 2: 'Include': 'b' includes itself"),
        (including("Include \"c\""), "cannot read 'c'"),
        (open_with("a.pbrt", r#"Include "0""#, &doubling), "includes are past the limit"),
    ]);
}
