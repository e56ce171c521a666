//! Volumes.

use rayfront::GridMedium;

use super::*;
use crate::damage::{opens, survives};
use crate::samples::*;
use crate::volumes::written;

/// In each of its grids, the voxel (1, 2, 3) is set: `Density` to 1, `heat` to 9 and `temperature` to 1500.
const FIRE: &str = r#"def Volume "V" {
    double3 xformOp:translate = (100, 0, 0); uniform token[] xformOpOrder = ["xformOp:translate"]
    color3f[] primvars:displayColor = [(0.5, 0.25, 1)]
    rel field:density = </V/Fields/D>; rel field:temperature = </V/Fields/T>; rel field:vel = </V/Fields/U>
    def Xform "Fields" {
        float3 xformOp:scale = (100, 100, 100); uniform token[] xformOpOrder = ["xformOp:scale"]
        def OpenVDBAsset "D" { asset filePath = @./fire.vdb@; token fieldName = "heat"; }
        def OpenVDBAsset "T" { asset filePath = @./fire.vdb@; }
        def OpenVDBAsset "U" { asset filePath = @./absent.vdb@; }
    }
}"#;

fn files() -> [(&'static str, Vec<u8>); 1] {
    [("fire.vdb", written("fire.vdb"))]
}

#[test]
fn a_volume_has_the_grids_that_its_fields_name() {
    let text =
        layer_with(r#"upAxis = "Z""#, &format!(r#"{FIRE}; def "Copy" (references = </V>) {{ }}"#));
    let packed = package(&[("a.usda", text.clone().into()), files()[0].clone()]);
    for imported in [open_with("a.usda", text, &files()).unwrap(), open("a.usdz", packed).unwrap()]
    {
        let (scene, grids) = (&imported.scene, part(&imported).grids().unwrap());
        assert_eq!((scene.meshes().len(), scene.instances().len()), (1, 2));
        let to_world = scene.instances().next().unwrap().1.transform;
        let voxel = to_world.inverse().transform_point3(DVec3::new(2.0, 3.0, -2.0));
        let values =
            [&grids.density, &grids.temperature].map(|own| own.as_ref().unwrap().value_at(voxel));
        assert_eq!(values, [9.0, 1500.0]);
        // The stage is in centimetres.
        let GridMedium { density, albedo, temperature, emission, .. } =
            material(&imported).grid_medium.unwrap();
        assert_eq!(
            (density, albedo, temperature),
            (Vec3::splat(100.0), Vec3::new(0.5, 0.25, 1.0), 1.0)
        );
        assert!(emission.min_element() > 0.0);
        assert_warns(&imported, &[]);
    }
}

#[test]
fn a_sequence_of_files_shows_the_first_from_beside_its_layer() {
    let sequence = layer(
        r#"def Volume "V" {
            rel field:heat = </V/F>
            def OpenVDBAsset "F" {
                asset filePath.timeSamples = { 1: @..\vdb\0001.vdb@, 2:@../vdb/0002.vdb@, }
            }
        }"#,
    );
    let text = layer("def \"Fire\" (references = [ # No time sample:\n @fx/fire.usda@</V>]) { }");
    let files = [("fx/fire.usda", sequence.into_bytes()), ("vdb/0001.vdb", written("fire.vdb"))];
    let packed = package(&[("a.usda", text.clone().into()), files[0].clone(), files[1].clone()]);
    for imported in [open_with("a.usda", text, &files).unwrap(), open("a.usdz", packed).unwrap()] {
        assert_eq!(part(&imported).grids().unwrap().emission.as_ref().unwrap().max_value(), 9.0);
        assert_warns(&imported, &["the animation of filePath was left out"]);
    }
}

#[test]
fn a_broken_volume_is_left_out() {
    let with_cube = |volume: &str| layer(&format!(r#"def Cube "C" {{ }}; {volume}"#));
    for (volume, cause) in [
        (FIRE.replace("heat", "soot"), "has no grid of numbers named 'soot'"),
        (FIRE.replace("fire.vdb", "lost.vdb"), "lost.vdb"),
        (r#"def Volume "V" { }"#.into(), "/V was left out: it has no OpenVDBAsset field"),
    ] {
        assert_warns(&open_with("a.usda", with_cube(&volume), &files()).unwrap(), &[cause]);
    }
    let cut_off = [("fire.vdb", written("fire.vdb")[..80].into())];
    assert_warns(&open_with("a.usda", with_cube(FIRE), &cut_off).unwrap(), &["/V was left out"]);
    let files = files();
    survives(layer(FIRE).as_bytes(), |bytes| opens("a.usda", bytes, &files));
}
