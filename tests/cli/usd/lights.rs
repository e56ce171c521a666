//! Lights and cameras.

use std::f32::consts::{FRAC_PI_2, PI};

use rayfront::glam::Vec2;
use rayfront::{LightKind, Projection};

use super::*;
use crate::samples::*;

/// In centimetres, with Z up.
fn lit(prim: &str, files: &[(&str, Vec<u8>)]) -> Imported {
    open_with(
        "a.usda",
        layer_with(r#"upAxis = "Z""#, &format!(r#"def Cube "C" {{}}; def {prim}; }}"#)),
        files,
    )
    .unwrap()
}

#[test]
fn intensity_is_radiance_unless_it_is_normalised() {
    let normalised = "bool inputs:normalize = 1; float inputs:intensity = 40000";
    let rectangle = LightKind::Rectangle { size: Vec2::new(2.0, 1.0) };
    let spot = LightKind::Spot { inner_angle: PI / 8.0, outer_angle: PI / 4.0 };
    for (kind, inputs, expected, intensity) in [
        (
            "SphereLight",
            "float inputs:radius = 200; float inputs:exposure = 1",
            LightKind::Point,
            8.0 * PI,
        ),
        ("SphereLight", "float radius = 100; float intensity = 3", LightKind::Point, 3.0 * PI),
        ("SphereLight", normalised, LightKind::Point, 1.0),
        (
            "SphereLight",
            "float inputs:radius = 100; float inputs:shaping:cone:angle = 45; float inputs:shaping:cone:softness = 0.5",
            spot,
            PI,
        ),
        ("RectLight", "float inputs:width = 200; float inputs:height = 100", rectangle, 1.0),
        (
            "RectLight",
            &format!("float inputs:width = 200; float inputs:height = 100; {normalised}"),
            rectangle,
            2.0,
        ),
        (
            "DiskLight",
            &format!("float inputs:radius = 100; {normalised}"),
            LightKind::Disc { size: Vec2::splat(2.0) },
            4.0 / PI,
        ),
        (
            "DistantLight",
            "float inputs:angle = 60; float inputs:intensity = 4",
            LightKind::Directional,
            PI,
        ),
        ("DistantLight", normalised, LightKind::Directional, 40000.0),
    ] {
        let imported = lit(&format!(r#"{kind} "L" {{ {inputs}"#), &[]);
        let light = imported.scene.lights().next().unwrap().1;
        assert!((light.intensity.y / intensity - 1.0).abs() < 1e-4, "{kind} {inputs}: {light:?}");
        assert!(light.kind == expected && light.direction == Vec3::NEG_Y, "{inputs}: {light:?}");
    }
}

#[test]
fn a_warm_tube_and_a_turned_softbox() {
    let tube = lit(
        r#"CylinderLight "L" { bool inputs:enableColorTemperature = 1; float inputs:colorTemperature = 2700"#,
        &[],
    );
    let glow = tube.scene.materials().last().unwrap().1.emission;
    assert!(glow.x > 1.5 && glow.z < 0.3 && tube.scene.instances().len() == 2, "{glow}");
    let softbox = lit(
        r#"RectLight "L" { float xformOp:rotateZ = 30; uniform token[] xformOpOrder = ["xformOp:rotateZ"]"#,
        &[],
    );
    assert!((softbox.scene.lights().next().unwrap().1.roll - PI / 6.0).abs() < 1e-5);
}

#[test]
fn a_dome_light_is_the_sky() {
    let rows = [
        [255; 4],
        [255; 4],
        [255; 4],
        [255; 4],
        [0, 0, 0, 255],
        [0, 0, 0, 255],
        [0, 0, 0, 255],
        [0, 0, 0, 255],
    ];
    let files = [("sky.png", png(4, &rows))];
    let dome = |kind: &str, turn: &str| {
        let inputs = r#"float inputs:intensity = 2; asset inputs:texture:file = @sky.png@; uniform token[] xformOpOrder = ["xformOp:rotateXYZ"]"#;
        lit(&format!(r#"{kind} "L" {{ {inputs}; float3 xformOp:rotateXYZ = ({turn})"#), &files)
            .scene
            .environment()
            .clone()
    };
    for (kind, turn, rotation) in [
        ("DomeLight_1", "0, 0, 0", -FRAC_PI_2),
        ("DomeLight", "90, 0, 90", 0.0),
        ("DomeLight", "0, 0, 90", 0.0),
    ] {
        let sky = dome(kind, turn);
        assert!(
            (sky.rotation - rotation).abs() < 1e-5 && sky.radiance == Vec3::splat(2.0),
            "{kind} {turn}: {}",
            sky.rotation
        );
        assert_eq!(sky.map.unwrap().pixels()[0], Vec3::ONE);
    }
    assert_eq!(dome("DomeLight_1", "180, 0, 0").map.unwrap().pixels()[0], Vec3::ZERO);
    assert_eq!(lit(r#"DomeLight "L" {"#, &[]).scene.environment().radiance, Vec3::ONE);
    assert_warns(
        &lit(r#"DomeLight "L" { asset inputs:texture:file = @gone.exr@"#, &[]),
        &["'gone.exr' was left out"],
    );
}

#[test]
fn cameras_have_their_lenses() {
    let lens = "float focalLength = 10; float verticalAperture = 20; float horizontalApertureOffset = 5; float fStop = 2; float focusDistance = 300";
    let imported = lit(&format!(r#"Camera "Eye" {{ {lens}"#), &[]);
    let camera = &imported.scene.cameras()[0];
    assert_eq!(
        (camera.projection, camera.shift),
        (Projection::Perspective { fov: FRAC_PI_2 }, Vec2::new(0.25, 0.0))
    );
    assert!(
        (camera.aperture_radius - 0.0025).abs() < 1e-8
            && (camera.focus_distance - 3.0).abs() < 1e-6
    );
    assert_near(&[camera.orientation * DVec3::NEG_Z], &[[0.0, -1.0, 0.0]]);
    assert_eq!(imported.render.size, None);
    let wide =
        lit(r#"Camera "Eye" { float horizontalAperture = 50; float verticalAperture = 20"#, &[]);
    assert_eq!(wide.render.size, Some([1800, 720]));
    let flat = lit(
        r#"Camera "Eye" { token projection = "orthographic"; float verticalAperture = 2000"#,
        &[],
    );
    assert_eq!(flat.scene.cameras()[0].projection, Projection::Orthographic { height: 2.0 });
}
