//! Media with grids.

use super::*;
use crate::damage::{opens, survives};
use crate::volumes::written;

const HOLDER: &str =
    r#"MediumInterface "m" "" Material "interface" Shape "sphere" "float radius" 50"#;
/// The voxel (x, y, z) has the density 1 + x + 2y + 4z.
const RAMP: &str =
    r#""integer nx" 2 "integer ny" 2 "integer nz" 2 "float density" [1 2 3 4 5 6 7 8]"#;

fn medium(kind: &str, parameters: &str) -> String {
    format!(r#"MakeNamedMedium "m" "string type" "{kind}" {parameters}"#)
}

fn held(kind: &str, parameters: &str) -> Imported {
    read(&format!("{} {HOLDER}", medium(kind, parameters)))
}

fn volume(imported: &Imported) -> (&VolumeGrids, GridMedium) {
    let part = part(imported);
    (part.grids().unwrap(), imported.scene.material(part.material).grid_medium.unwrap())
}

fn density_at(imported: &Imported, point: [f64; 3]) -> f32 {
    let to_world = imported.scene.instances().last().unwrap().1.transform;
    let local = to_world.inverse().transform_point3(point.into());
    volume(imported).0.density.as_ref().unwrap().value_at(local)
}

/// The radiance that a metre adds at a point.
fn glow_at(imported: &Imported, point: [f64; 3]) -> Vec3 {
    let (grids, medium) = volume(imported);
    medium.emission * grids.emission.as_ref().unwrap().value_at(point.into())
}

#[test]
fn a_grid_fills_its_box_where_it_was_defined() {
    let parameters = format!(
        r#"{RAMP} "point3 p0" [0 0 0] "point3 p1" [2 4 8] "rgb sigma_a" [1 2 3] "rgb sigma_s" [3 2 1]
        "float scale" 2 "float g" 0.5"#
    );
    for (version, kind) in [("", "uniformgrid"), (V3, "heterogeneous")] {
        let imported = read(&format!(
            r#"{version} Integrator "volpath" Camera "perspective" WorldBegin
            AttributeBegin Translate 10 0 0 Scale 2 2 2 {} AttributeEnd {HOLDER}"#,
            medium(kind, &parameters)
        ));
        // The camera mirrors z. At the box's face, a grid is half way to 0.
        let points = [
            [11.0, 2.0, -4.0],
            [13.0, 2.0, -12.0],
            [12.0, 4.0, -8.0],
            [10.0, 6.0, -4.0],
            [9.9, 6.0, -4.0],
        ];
        assert_eq!(points.map(|point| density_at(&imported, point)), [1.0, 6.0, 4.5, 1.5, 0.0]);
        let (grids, GridMedium { density, albedo, anisotropy, .. }) = volume(&imported);
        assert_eq!(
            (density, albedo, anisotropy),
            (Vec3::splat(8.0), Vec3::new(0.75, 0.5, 0.25), 0.5)
        );
        assert!(grids.emission.is_none() && grids.temperature.is_none());
        assert_eq!(Vec::from_iter(imported.scene.instances().map(|(_, own)| &*own.name)), ["m"]);
        assert_warns(&imported, &[]);
    }
    let skin = held("uniformgrid", &format!(r#"{RAMP} "string preset" "Skin1""#));
    assert_near(volume(&skin).1.density, [0.772, 1.05, 1.49], 1e-6);
}

#[test]
fn a_grid_is_placed_once_and_only_if_it_is_used() {
    let smoke = medium("uniformgrid", RAMP);
    let object = format!(r#"ObjectBegin "o" {HOLDER} ObjectEnd"#);
    let small = HOLDER.replace("50", "1");
    for (uses, volumes, warnings) in [
        (String::new(), 0, &[][..]),
        (object.clone(), 0, &[]),
        (format!(r#"Integrator "path" {HOLDER}"#), 0, &["'path' ignores them"]),
        (format!("{HOLDER} {HOLDER}"), 1, &[]),
        (r#"MediumInterface "m" Camera "perspective""#.into(), 1, &[]),
        (format!(r#"{object} ObjectInstance "o" ObjectInstance "o""#), 1, &["'m' is not copied"]),
        (small.clone(), 1, &["'m' is shown whole"]),
        (format!("Translate 0.5 0.5 0.5 {small}"), 1, &[]),
        (format!(r#"{object} Translate 90 0 0 ObjectInstance "o""#), 1, &["'m' is shown whole"]),
    ] {
        let imported = read(&format!("{TRIANGLE} {smoke} {uses}"));
        let found: usize = imported.scene.meshes().map(|(_, mesh)| mesh.volume_count()).sum();
        assert_eq!((found, imported.scene.instances().len()), (volumes, volumes + 1), "{uses}");
        assert_warns(&imported, warnings);
    }
}

#[test]
fn a_grid_emits_as_much_as_it_absorbs() {
    let glowing = |parameters: &str| {
        held("uniformgrid", &format!(r#"{RAMP} "rgb sigma_a" [2 2 2] {parameters}"#))
    };
    let (colour, last) = (r#""rgb Le" [1 2 3]"#, [0.75; 3]);
    let scaled = glowing(&format!(r#"{colour} "float Lescale" [0 0 0 0 0 0 0 0.5]"#));
    assert_eq!(
        [last, [0.25; 3]].map(|at| glow_at(&scaled, at)),
        [Vec3::new(8.0, 16.0, 24.0), Vec3::ZERO]
    );
    assert_eq!(glow_at(&glowing(colour), last).x, 16.0 * 0.75f32.powi(3));

    let fire = glowing(
        r#""float temperature" [0 0 0 0 0 0 0 4] "float temperaturecutoff" 1 "float temperaturescale" 1000
        "float Lescale" [1 1 1 1 1 1 1 1]"#,
    );
    assert_eq!(volume(&fire).0.temperature.as_ref().unwrap().value_at(last.into()), 3000.0);
    // Version 3 does not normalise a black body either.
    let lamp = read(&format!(r#"{V3} LightSource "infinite" "blackbody L" [3000 1] {TRIANGLE}"#));
    let luminance = lamp.scene.environment().radiance.dot(Vec3::new(0.2126, 0.7152, 0.0722));
    assert_near(glow_at(&fire, last) / (16.0 * 106.857 * luminance), Vec3::ONE, 2e-3);
}

#[test]
fn nanovdb_reads_the_grids_that_it_names() {
    let files = ["level-set.nvdb", "fire.vdb"].map(|name| (name, written(name)));
    let from = |name: &str, parameters: &str| {
        let medium = medium("nanovdb", &format!(r#""string filename" "{name}" {parameters}"#));
        open_with("a.pbrt", format!("{medium} {HOLDER}"), &files)
    };
    let smoke = from(files[0].0, r#""string gridname" "surface" "float scale" 3"#).unwrap();
    assert_eq!(
        (density_at(&smoke, [11.0, 3.0, 3.0]), volume(&smoke).1.density),
        (1.0, Vec3::splat(6.0))
    );
    assert_refused([(from(files[0].0, ""), "'level-set.nvdb' has no grid 'density'")]);

    // Its one voxel has a `heat` of 9 and a `temperature` of 1500.
    let heat = r#""float Lescale" 2 "float temperatureoffset" 500 "float temperaturescale" 3"#;
    let fire = from("fire.vdb", &format!(r#""string gridname" "heat" {heat}"#)).unwrap();
    let same =
        held("uniformgrid", &format!(r#""float density" 9 "float temperature" 1500 {heat}"#));
    assert_near(glow_at(&fire, [1.0, 2.0, 3.0]) / glow_at(&same, [0.5; 3]), Vec3::ONE, 1e-5);
    assert_eq!(volume(&fire).0.temperature.as_ref().unwrap().max_value(), 3000.0);
}

#[test]
fn an_rgb_grid_has_its_mean_colours() {
    let grid = |parameters: &str| {
        held("rgbgrid", &format!(r#""integer nx" 2 "float scale" 2 {parameters}"#))
    };
    let tinted = grid(
        r#""rgb sigma_a" [1 0 0  2 0 0] "rgb sigma_s" [1 1 3  2 2 6] "rgb Le" [0 0 0  1 1 1]"#,
    );
    let (medium, right) = (volume(&tinted).1, [0.75, 0.5, 0.5]);
    assert_near(medium.density * density_at(&tinted, right), [8.0, 4.0, 12.0], 1e-5);
    assert_near(medium.albedo, [0.5, 1.0, 1.0], 1e-6);
    assert_near(glow_at(&tinted, right), [4.0 * 106.857, 0.0, 0.0], 1e-3);
    assert_warns(&tinted, &[]);
    let motley = grid(r#""rgb sigma_s" [9 0 0  0 0 9]"#);
    assert_near(volume(&motley).1.density * density_at(&motley, right), [11.0, 2.0, 11.0], 1e-5);
    assert_warns(&motley, &["replaced by their mean"]);
}

#[test]
fn a_cloud_thins_out_with_height() {
    let cloud = held("cloud", r#""float frequency" 2"#);
    let row = |y| {
        Vec::from_iter((0..=50).map(|step| density_at(&cloud, [f64::from(step) / 50.0, y, 0.3])))
    };
    assert!(
        row(0.0).iter().all(|&value| value > 0.999) && row(1.0).iter().all(|&value| value < 1e-3)
    );
    assert!(row(0.6).contains(&0.0) && row(0.6).iter().any(|&value| value > 0.05));
    assert_warns(&cloud, &["'cloud' is replaced"]);
}

#[test]
fn broken_grids_are_refused() {
    let grid =
        |kind, parameters: &str| open("a.pbrt", format!("\n{} {HOLDER}", medium(kind, parameters)));
    let ramp = |parameters: &str| grid("uniformgrid", &format!("{RAMP} {parameters}"));
    let clouds = medium("cloud", r#""float frequency" 0 "#);
    assert_refused([
        (ramp(r#""integer nz" 3"#), "line 2: 'MakeNamedMedium': 'density' has 8 values for 2x2x3"),
        (ramp(r#""integer nx" -2"#), "must be at least 1"),
        (ramp(r#""integer nx" 1e9"#), "past the limit"),
        (ramp(r#""float Lescale" [1 2]"#), "'Lescale' has 2 values"),
        (ramp(r#""point3 p1" [1 0 1]"#), "is flat"),
        (ramp(r#""rgb Le" [1 1 1] "float temperature" [1 2 3 4 5 6 7 8]"#), "both 'Le' and"),
        (
            grid("uniformgrid", r#""integer nx" 4000 "integer ny" 4000 "integer nz" 4000"#),
            "no 'density'",
        ),
        (grid("rgbgrid", ""), "neither 'sigma_a' nor 'sigma_s'"),
        (grid("nanovdb", r#""string filename" "b.nvdb""#), "cannot read 'b.nvdb'"),
        (open("a.pbrt", clouds.repeat(17)), "at most 16 'cloud' media"),
    ]);
    for (kind, parameters) in [
        (
            "uniformgrid",
            format!(r#"{RAMP} "point3 p1" [1 2 3] "float temperature" [1 2 3 4 5 6 7 900]"#),
        ),
        (
            "rgbgrid",
            r#""integer ny" 2 "rgb sigma_a" [1 2 3 4 5 6] "rgb Le" [1 1 1 2 2 2] "float scale" 2"#
                .into(),
        ),
    ] {
        let whole = format!(
            r#"Scale 1 2 3 {} MediumInterface "m" Camera "perspective""#,
            medium(kind, &parameters)
        );
        survives(whole.as_bytes(), |bytes| opens("a.pbrt", bytes, &[]));
    }
}
