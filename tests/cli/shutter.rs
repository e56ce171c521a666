//! `--shutter`: the motion that it takes from animations and turntables.

use std::f64::consts::TAU;

use rayfront::glam::{DVec3, Quat};
use rayfront::*;
use serde_json::{Value, json};

use crate::animation::{add_floats, skinned_square};
use crate::samples::*;
use crate::support::*;

fn blurred(document: &Value, seconds: f64, shutter: f64) -> Scene {
    let imported = open("a.gltf", document.to_string()).unwrap();
    let mut scene = imported.scene.clone();
    imported.animation.unwrap().pose_blurred(&mut scene, seconds, shutter).unwrap();
    scene
}

/// A hub turns about Z eight times a second. The square is on it, and again 3 from its middle.
fn wheel() -> Value {
    let mut document = square();
    let times: Vec<_> = (0..=32).map(|key| key as f32 / 32.0).collect();
    let turn = |time: &f32| Quat::from_rotation_z(8.0 * TAU as f32 * time).to_array();
    let input = add_floats(&mut document, "SCALAR", 1, &times);
    let output = add_floats(&mut document, "VEC4", 4, &Vec::from_iter(times.iter().flat_map(turn)));
    document["nodes"] =
        json!([{"mesh": 0, "children": [1]}, {"mesh": 0, "translation": [3, 0, 0]}]);
    document["animations"] = json!([{
        "samplers": [{"input": input, "output": output}],
        "channels": [{"sampler": 0, "target": {"node": 0, "path": "rotation"}}],
    }]);
    document
}

#[test]
fn a_wheel_gets_as_many_steps_as_its_arc_needs() {
    // In a whole second it is back where it began at every eighth of the time.
    for (shutter, hub_steps, rim_steps) in [(1.0 / 32.0, 1, 16), (1.0, 32, 128)] {
        let scene = blurred(&wheel(), 0.0, shutter);
        let [hub, rim] = [0, 1].map(|nth| scene.instances().nth(nth).unwrap().1);
        assert_eq!(hub.motion.len(), hub_steps);
        assert!((rim_steps / 2..=rim_steps).contains(&rim.motion.len()), "{}", rim.motion.len());
        for (step, moved) in (1..).zip(&rim.motion) {
            let angle = 8.0 * TAU * shutter * f64::from(step) / rim.motion.len() as f64;
            let expected = 3.0 * DVec3::new(angle.cos(), angle.sin(), 0.0);
            assert!((rim.transform * *moved).translation.distance(expected) < 1e-3);
        }
    }
    let at_rest = blurred(&wheel(), 2.0, 1.0);
    assert!(at_rest.instances().all(|(_, instance)| instance.motion.is_empty()));
}

#[test]
fn a_deforming_mesh_keeps_the_shapes_that_it_needs_until_it_is_posed_again() {
    let shapes = |scene: &Scene| scene.meshes().next().unwrap().1.motion().to_vec();
    // Its top edge rises from 1 to 3 between one second and three.
    for (seconds, shutter, tops) in
        [(1.0, 1.0, &[2.0][..]), (2.0, 2.0, &[3.0, 3.0]), (3.0, 1.0, &[]), (2.0, 0.0, &[])]
    {
        let scene = blurred(&skinned_square(), seconds, shutter);
        let placed = scene.instances().next().unwrap().1.transform;
        let top = |shape: &Mesh| placed.transform_point3(shape.bounds().max).y;
        assert_eq!(Vec::from_iter(shapes(&scene).iter().map(top)), tops);
    }
    let mut scene = blurred(&skinned_square(), 1.0, 1.0);
    let animation = open("a.gltf", skinned_square().to_string()).unwrap().animation.unwrap();
    animation.pose(&mut scene, 1.0).unwrap();
    assert!(shapes(&scene).is_empty());
}

#[test]
fn a_turntable_blurs_as_the_model_would_if_it_turned_and_parts_merge_into_the_whole() {
    let folder = Folder::new();
    let mut turning = square();
    let input = add_floats(&mut turning, "SCALAR", 1, &[0.0, 1.0]);
    let keys = [0.0, -TAU as f32 / 4.0].map(|angle| Quat::from_rotation_y(angle).to_array());
    let output = add_floats(&mut turning, "VEC4", 4, keys.as_flattened());
    turning["animations"] = json!([{
        "samplers": [{"input": input, "output": output}],
        "channels": [{"sampler": 0, "target": {"node": 0, "path": "rotation"}}],
    }]);
    folder.write("turning.gltf", turning.to_string());
    folder.write("still.gltf", square().to_string());
    let flags = "--size 8x8 --spp 64 --max-bounces 0 --denoise off --env 1,1,1 --look-from 0,0,4 \
        --look-at 0,0,0";
    let turntable = format!("render still.gltf {flags} --turntable --frames 4 --fps 1 --frame 1");
    folder.succeeds(&format!("{turntable} --shutter 1 -o circled#.exr"));
    folder.succeeds(&format!("render turning.gltf {flags} --shutter 60/60 -o turned.exr"));
    let [circled, turned] = ["circled1.exr", "turned.exr"].map(|name| folder.radiance(name));
    assert!(circled.iter().zip(&turned).all(|(a, b)| a.abs_diff_eq(*b, 0.04)));
    assert!(turned[4 * 8 + 2].x > 0.2 && turned[4 * 8 + 2].x < 0.8, "{}", turned[4 * 8 + 2]);

    for (name, range) in [("a", "0..24"), ("b", "24..64")] {
        folder.succeeds(&format!(
            "render turning.gltf {flags} --shutter 1 --sample-range {range} -o {name}.exr"
        ));
    }
    folder.succeeds("merge b.exr a.exr -o whole.exr --denoise off");
    assert!(folder.radiance("whole.exr").iter().zip(&turned).all(|(a, b)| a.abs_diff_eq(*b, 1e-5)));
    folder.succeeds(&format!(
        "render turning.gltf {flags} --shutter 0.5 --sample-range 24..64 -o c.exr"
    ));
    folder.fails("merge a.exr c.exr -o mixed.exr", 1, &["shutter"]);
    for wrong in ["-1", "1/0", "soon"] {
        folder.fails(&format!("render still.gltf -o a.png --shutter={wrong}"), 2, &["--shutter"]);
    }
}
