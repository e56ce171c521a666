//! The pbrt importer. Expected values follow from the source of pbrt-v4 and pbrt-v3.

mod camera;
mod curves;
mod lights;
mod materials;
mod media;
mod motion;
mod shapes;
mod textures;

use std::f32::consts::PI;
use std::io::Write;

use rayfront::glam::{DVec3, Vec3};
use rayfront::import::Imported;
use rayfront::*;

use crate::samples::*;

const TRIANGLE: &str = r#"Shape "trianglemesh" "point3 P" [0 0 0  1 0 0  0 1 0]"#;
/// Makes a file one of version 3.
const V3: &str = r#"Film "image""#;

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

#[track_caller]
fn assert_near(found: impl Into<Vec3>, expected: impl Into<Vec3>, tolerance: f32) {
    let (found, expected) = (found.into(), expected.into());
    assert!(found.abs_diff_eq(expected, tolerance), "{found} is not {expected}");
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
        assert_warns(&imported, &["rough conductors", "'disk'"]);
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
fn names_may_be_used_before_they_are_defined() {
    let decomposed = "cafe\u{301}";
    let imported = read(&format!(
        r#"Material "mix" "string materials" ["café" "b"] "float amount" 0.25
        {TRIANGLE} "texture alpha" "half"
        MediumInterface "ink" "" NamedMaterial "c" Shape "sphere"
        MakeNamedMaterial "{decomposed}" "string type" "diffuse" "texture reflectance" "dim"
        MakeNamedMaterial "b" "string type" "diffuse" "rgb reflectance" [0 0 1]
        MakeNamedMaterial "c" "string type" "dielectric"
        Texture "dim" "spectrum" "scale" "texture tex" "red" "float scale" 0.5
        Texture "red" "spectrum" "constant" "rgb value" [1 0 0]
        Texture "half" "float" "constant" "float value" 0.5
        MakeNamedMedium "ink" "string type" "homogeneous""#
    ));
    assert_near(material(&imported).base_colour, [0.375, 0.0, 0.25], 1e-6);
    assert_eq!(material(&imported).alpha, 0.5);
    let (_, glass) = imported.scene.materials().nth(1).unwrap();
    assert_eq!((&*glass.name, glass.volume.unwrap().attenuation_distance), ("c", 0.5));
    assert_warns(&imported, &[]);
}

#[test]
fn parameters_and_blocks_have_their_scopes() {
    let grey = |directives: &str| dressed(directives).base_colour.x;
    let [dark, light] = [0.1, 0.9].map(|value| format!(r#""rgb reflectance" [{value} 0 0]"#));
    let default = format!(r#"Attribute "material" {dark}"#);
    assert_eq!(grey(&format!(r#"Material "diffuse" {dark} {light}"#)), 0.9);
    assert_eq!(grey(&format!(r#"{default} Material "diffuse""#)), 0.1);
    assert_eq!(grey(&format!(r#"{default} Material "diffuse" {light}"#)), 0.9);
    assert_eq!(grey(&format!(r#"AttributeBegin {default} AttributeEnd Material "diffuse""#)), 0.5);

    let block = format!(r#"TransformBegin Material "matte" {dark} TransformEnd"#);
    assert_eq!([grey(&block), grey(&format!("{V3} {block}"))], [0.5, 0.1]);
    let [first, second] = [&dark, &light]
        .map(|colour| format!(r#"MakeNamedMaterial "a \"b\"" "string type" "matte" {colour}"#));
    let chosen = r#"NamedMaterial "a \"b\"""#;
    assert_eq!(grey(&format!("{V3} {first} AttributeBegin {second} AttributeEnd {chosen}")), 0.1);
    assert_eq!(grey(&format!("{V3} {first} {second} {chosen}")), 0.9);

    for (directive, height) in [("Include", 3.0), ("Import", 0.0)] {
        let files = [("b", b"Translate 0 0 3".to_vec())];
        let scene =
            open_with("a.pbrt", format!(r#"{directive} "b" {TRIANGLE}"#), &files).unwrap().scene;
        assert_eq!(scene.bounds().max.z, height);
    }
    let halved = read(&format!("Transform [1 0 0 0  0 1 0 0  0 0 1 0  0 0 0 2] {TRIANGLE}"));
    assert_eq!(halved.scene.bounds().max.x, 0.5);
}

#[test]
fn what_pbrt_forgives_earns_a_warning() {
    let imported = read(&format!(
        r#"Option "seed" 3 Option "bool forcediffuse" true Option "disable-pixel-jitter" false
        ColorSpace "cmyk" AttributeEnd CoordSysTransform "moon" Attribute "shape" "float radius" 2
        {TRIANGLE} "normal N" [0 0 1] "integer indices" [0 1 2 0] Shape "sphere" "string zmin" "0""#
    ));
    let phrases =
        ["'forcediffuse'", "'cmyk'", "has not begun", "'moon'", "'N'", "no whole face", "'zmin'"];
    assert_warns(&imported, &phrases);
    assert_eq!(imported.scene.bounds().max, DVec3::splat(2.0));
}

#[test]
fn each_approximation_is_reported_once() {
    let twice =
        r#"Material "hair" "float beta_m" 1 Shape "sphere" "float wobble" 1 Shape "teapot" "#
            .repeat(2);
    assert_warns(&read(&twice), &["'wobble'", "'teapot'", "'hair'"]);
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
        (tour("ObjectBegin \"pair\"", ""), "line 17: 'ObjectEnd': no object has begun"),
        (
            tour("reflectance\" \"dim", "reflectance\" \"dun"),
            "the material 'diffuse': there is no texture 'dun'",
        ),
        (tour("Interface \"mist", "Interface \"haze"), "there is no medium 'haze'"),
        (
            tour("lensradius", "shutteropen\" 2 \"float lensradius"),
            "the camera's shutter does not open",
        ),
        (
            tour("[20]", "[20] \"float cropwindow\" [0 0 0 1]"),
            "line 3: 'Film': its crop holds no pixels",
        ),
        (
            tour("WorldBegin", "Attribute \"film\""),
            "line 5: 'Attribute': its target must be one of",
        ),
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
