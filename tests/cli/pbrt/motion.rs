//! Animated transforms.

use rayfront::glam::DAffine3;
use rayfront::import::Options;

use super::*;
use crate::damage::{opens, survives};

/// Changes only where a motion ends.
fn ending(transforms: &str) -> String {
    format!("ActiveTransform EndTime {transforms} ActiveTransform All")
}

fn transforms_at(imported: &Imported, seconds: f64) -> Vec<DAffine3> {
    let mut scene = imported.scene.clone();
    imported.animation.as_ref().unwrap().pose(&mut scene, seconds).unwrap();
    scene.instances().map(|(_, instance)| instance.transform).collect()
}

#[track_caller]
fn assert_takes(transform: DAffine3, from: [f64; 3], to: [f32; 3]) {
    assert_near(transform.transform_point3(from.into()).as_vec3(), to, 1e-5);
}

#[test]
fn translation_rotation_and_stretch_are_blended_apart() {
    let moving =
        |transforms| read(&format!("TransformTimes 1 3 {} {TRIANGLE}", ending(transforms)));
    let turning = moving("Translate 0 0 4 Rotate 120 0 0 1 Scale 3 3 3");
    for (seconds, x, y, z) in [(0.5, 1.0, 0.0, 0.0), (2.0, 1.0, 1.0, 2.0), (9.0, -1.5, 1.5, 4.0)] {
        assert_takes(transforms_at(&turning, seconds)[0], [1.0, 0.0, 0.0], [x, y * 3f32.sqrt(), z]);
    }
    // Half of a stretch by 5 along the diagonal is one by 3.
    let sheared = moving("Rotate 45 0 0 1 Scale 5 1 1 Rotate -45 0 0 1");
    assert_takes(transforms_at(&sheared, 2.0)[0], [1.0, 0.0, 0.0], [2.0, 1.0, 0.0]);
    let mirrored =
        read(&format!("Scale -1 1 1 {} {TRIANGLE}", ending("Rotate 180 0 0 1 Rotate -60 0 0 1")));
    assert_takes(transforms_at(&mirrored, 0.75)[0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]);
}

#[test]
fn shapes_move_within_objects_that_move() {
    let imported = read(&format!(
        r#"ObjectBegin "o" {TRIANGLE} {} Shape "sphere" ObjectEnd
        ObjectInstance "o" {} CoordinateSystem "turning" Identity Shape "sphere"
        CoordSysTransform "turning" ObjectInstance "o""#,
        ending("Translate 2 0 0"),
        ending("Rotate 90 0 0 1"),
    ));
    let moves = Vec::from_iter(imported.scene.instances().map(|(_, own)| !own.motion.is_empty()));
    assert_eq!(moves, [false, false, true, true, true]);
    let (halfway, side) = (transforms_at(&imported, 0.5), 0.5f32.sqrt());
    assert_takes(halfway[2], [0.0; 3], [1.0, 0.0, 0.0]);
    assert_takes(halfway[3], [1.0, 0.0, 0.0], [side, side, 0.0]);
    assert_takes(halfway[4], [0.0; 3], [side, side, 0.0]);
    // A sphere keeps the turn that gives it pbrt's texture coordinates.
    assert!(halfway[2].matrix3.abs_diff_eq(halfway[0].matrix3, 1e-9));
    assert_warns(&imported, &[]);
}

#[test]
fn the_shutter_of_the_file_blurs_it_unless_it_is_overridden() {
    let text = |open: f64| {
        format!(
            r#"Camera "perspective" "float shutteropen" {open} "float shutterclose" 0.75
            WorldBegin {} {TRIANGLE}"#,
            ending("Translate 8 0 0")
        )
    };
    let path = |imported: &Imported| {
        let Instance { transform, motion, .. } = imported.scene.instances().next().unwrap().1;
        let end = motion.last().map(|step| (*transform * *step).translation.x);
        (transform.translation.x, end)
    };
    let own = read(&text(0.25));
    assert_eq!(
        (own.render.at, own.render.shutter, path(&own)),
        (Some(0.25), Some(0.5), (2.0, Some(6.0)))
    );
    let early = read(&text(-0.25));
    assert_eq!((early.render.shutter, path(&early)), (Some(1.0), (0.0, Some(6.0))));

    let with = |name: &str, value: &str| {
        let mut options = Options::default();
        let option = RenderOptions::ALL.iter().find(|option| option.name() == name).unwrap();
        options.overrides.set(option, value).unwrap();
        path(
            &import::from_bytes("a.pbrt", text(0.25).as_bytes(), &|_| unreachable!(), &options)
                .unwrap(),
        )
    };
    assert_eq!([with("shutter", "off"), with("at", "0.5")], [(2.0, None), (4.0, Some(8.0))]);
    let placed = open_with(
        "a.toml",
        "version = 1\n[[model]]\nfile = 'b.pbrt'",
        &[("b.pbrt", text(0.25).into())],
    );
    assert_eq!(path(&placed.unwrap()), (0.0, None));
}

#[test]
fn the_camera_ends_where_a_still_one_would_stand() {
    let [start, end] = ["LookAt 0 -5 1  0 0 1  0 0 1", "LookAt 4 -3 2  0 0 1  0 0 1"];
    let camera = |transforms: &str| {
        read(&format!(r#"{transforms} Camera "perspective" WorldBegin {TRIANGLE}"#)).scene.cameras()
            [0]
        .clone()
    };
    let pose =
        |camera: &Camera| DAffine3::from_rotation_translation(camera.orientation, camera.position);
    let moving = camera(&format!("ActiveTransform StartTime {start} {}", ending(end)));
    assert!(pose(&moving).abs_diff_eq(pose(&camera(start)), 1e-5));
    assert!((pose(&moving) * *moving.motion.last().unwrap()).abs_diff_eq(pose(&camera(end)), 1e-5));
}

#[test]
fn a_file_in_which_nothing_moves_has_no_animation() {
    let same = format!("ActiveTransform StartTime Translate 1 0 0 {}", ending("Translate 1 0 0"));
    let lamp =
        format!(r#"AttributeBegin {} LightSource "point" AttributeEnd"#, ending("Scale 2 2 2"));
    let imported = read(&format!("{same} {lamp} {TRIANGLE}"));
    assert!(imported.animation.is_none());
    assert_eq!((imported.render.at, imported.render.shutter), (None, None));
    assert_warns(&imported, &["lights and media stay where their motion starts"]);
}

#[test]
fn damaged_motions() {
    let whole = format!(
        r#"TransformTimes 1 2 {} Camera "perspective" "float shutterclose" 3 WorldBegin
        ObjectBegin "o" {} Shape "sphere" ObjectEnd Scale 1 2 3 {} ObjectInstance "o""#,
        ending("Translate 0 0 5"),
        ending("Scale 2 1 1"),
        ending("Rotate 30 0 1 1"),
    );
    survives(whole.as_bytes(), |bytes| opens("a.pbrt", bytes, &[]));
}
