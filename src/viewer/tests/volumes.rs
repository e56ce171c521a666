//! Volumes and curves: picking them, and their materials' rows.

use super::*;
use crate::viewer::history::Change;
use crate::{CurveBasis, Geometry, Instance, Mesh, Part};

/// A NumPy file of 2 × 2 × 2 ones.
fn cube() -> Vec<u8> {
    let header =
        format!("{:117}\n", "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 2, 2)}");
    [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), bytemuck::cast_slice(&[1f32; 8])].concat()
}

#[test]
fn a_volume_is_added_picked_edited_and_saved() {
    let mut app = App::new();
    TestPlatform::write("puff.npy", &cube()).unwrap();
    platform::CHOSEN.set(vec!["puff.npy"]);
    app.menu("Add", "Model");
    assert!(app.shows("Albedo") && !app.shows("Metallic") && !app.shows("Glow"));
    app.set("Position Z", 2.0);
    app.set("Density", 4.0);

    // The first click finds the volume, and the next the ball behind it.
    app.press(Key::Escape);
    for name in ["puff", "Ball"] {
        app.harness.run_steps(20);
        let beside_the_handles = app.picture_centre() + vec2(-20.0, 20.0);
        app.harness.hover_at(beside_the_handles);
        app.harness.drag_at(beside_the_handles);
        app.harness.drop_at(beside_the_handles);
        app.settle();
        assert_eq!(app.selection(), [name]);
    }

    app.click("puff");
    app.command(Key::D);
    app.click("Hide puff");
    app.save_scene("smoky");
    app.open("smoky.toml");
    let scene = &app.edited().scene;
    let volumes = scene.instances().filter_map(|(id, _)| {
        let medium = scene.material(scene.rendered_materials(id)[0]).grid_medium?;
        Some((scene.is_instance_hidden(id), medium.density.x))
    });
    assert_eq!(Vec::from_iter(volumes), [(true, 4.0), (false, 4.0)]);
}

#[test]
fn curves_can_be_made_hair_of_a_pigment() {
    let mut app = App::new();
    // The rows need no picture, whose shaders would take long to compile.
    app.harness.state_mut().preview.is_paused = true;
    let add = |edited: &mut SceneDocument| {
        let material = edited.scene.add_material(Material::default())?;
        let points = vec![Vec3::ZERO, Vec3::Y, Vec3::ONE];
        let part = Part::curves(points, vec![0.1; 3], &[3], CurveBasis::Linear, material)?;
        let mesh = Geometry::Mesh(edited.scene.add_mesh(Mesh::new(vec![part])?)?);
        let instance = Instance::new(mesh, Default::default());
        edited.scene.add_instance(Instance { name: "Tuft".into(), ..instance }).map(|_| material)
    };
    let id = app.harness.state_mut().document_mut().unwrap().change(Change::Command, add).unwrap();
    app.harness.step();
    app.click("Ball");
    assert!(!app.shows("Hair"));
    app.click("Tuft");
    app.click("Hair");
    assert!(!app.shows("Metallic"));
    app.set("Pheomelanin", 0.0);
    app.set("Eumelanin", 1.25);
    app.set("Pheomelanin", 0.5);
    app.set("Tilt", 4.0);
    let material = app.edited().scene.material(id);
    let hair = material.hair.unwrap();
    assert!(
        (material.base_colour / hair.colour_of_melanin(1.25, 0.5)).abs_diff_eq(Vec3::ONE, 1e-3)
    );
    assert_eq!(hair.tilt, 4f32.to_radians());
    app.click("Stats");
    assert!(app.shows("Curve segments"));
}
