//! Edits to volumes and hair are saved, packed and read back.

use std::io;

use glam::{DAffine3, DVec3, Vec3};

use super::SceneDocument;
use crate::import::{self, Imported};
use crate::scene::*;

const SCENE: &str = r#"version = 1
material.Fur = { eumelanin = 0.5 }
material.Plain = {}
model = [{ file = "smoke.npy" }, { file = "demo" }]
volume = [{ file = "smoke.npy", density_grid = "", emission_grid = "density", emission_strength = 2 }]
"#;

fn resources(path: &str) -> io::Result<Vec<u8>> {
    let header = b"{'descr': '|u1', 'fortran_order': False, 'shape': (1, 1, 2)}";
    let array = [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header, &[1, 2]].concat();
    path.ends_with("smoke.npy").then_some(array).ok_or(io::ErrorKind::NotFound.into())
}

fn open(name: &str, bytes: &[u8]) -> Imported {
    import::from_bytes(name, bytes, &resources, &Default::default()).unwrap()
}

fn edit_material(scene: &mut Scene, id: MaterialId, change: impl FnOnce(&mut Material)) {
    let mut material = scene.material(id).clone();
    change(&mut material);
    scene.set_material(id, material).unwrap();
}

/// The text, and the scenes that it and the archive open as.
fn saved(imported: &Imported, name: &str, document: &SceneDocument) -> (String, [Scene; 2]) {
    let text = imported.scene_file(name, document, &str::to_owned).unwrap();
    let (archive, _) = imported.packed(name, document, &resources).unwrap();
    let scenes = [open("a.toml", text.as_bytes()).scene, open("a.zip", &archive).scene];
    (text, scenes)
}

fn volumes(scene: &Scene) -> Vec<(InstanceId, &VolumeGrids)> {
    let grids = |(id, instance): (_, &Instance)| match instance.geometry {
        Geometry::Mesh(mesh) => Some((id, scene.mesh(mesh).parts()[0].grids()?)),
        _ => None,
    };
    scene.instances().filter_map(grids).collect()
}

fn assert_same_volumes(got: &Scene, want: &Scene) {
    let describe = |scene: &Scene| {
        Vec::from_iter(volumes(scene).into_iter().map(|(id, grids)| {
            let medium = scene.material(scene.rendered_materials(id)[0]).grid_medium;
            (grids.clone(), medium, scene.instance(id).transform, scene.is_instance_hidden(id))
        }))
    };
    assert_eq!(describe(got), describe(want));
}

#[test]
fn a_bare_volume_is_saved_as_a_volume() {
    let imported = open("smoke.npy", &resources("smoke.npy").unwrap());
    let mut document = imported.edit(1.0).unwrap();
    edit_material(&mut document.scene, MaterialId(0), |own| {
        own.grid_medium.as_mut().unwrap().anisotropy = 0.5
    });
    document.scene.set_instance_hidden(InstanceId(0), true).unwrap();
    let (text, scenes) = saved(&imported, "smoke.npy", &document);
    let entry = "[[volume]]\nfile = \"smoke.npy\"\nanisotropy = 0.5\nvisible = false\n";
    assert!(text.ends_with(entry), "{text}");
    scenes.iter().for_each(|scene| assert_same_volumes(scene, &document.scene));
}

#[test]
fn edits_to_volumes_and_hair_are_saved() {
    let imported = open("a.toml", SCENE.as_bytes());
    let mut document = imported.edit(1.0).unwrap();
    let scene = &mut document.scene;
    let (smoke, fire) = (volumes(scene)[0].0, volumes(scene)[1].0);
    let transform = DAffine3::from_translation(DVec3::Y);
    scene.set_instance(smoke, Instance { transform, ..scene.instance(smoke).clone() }).unwrap();
    let flames = scene.rendered_materials(fire)[0];
    edit_material(scene, flames, |own| {
        let medium = own.grid_medium.as_mut().unwrap();
        (medium.emission, medium.density) = (Vec3::new(1.0, 2.0, 3.0), Vec3::splat(7.0));
    });
    // The first volume is saved after the demo, so its material's name has another number.
    let (shared, demo) = (scene.rendered_materials(smoke)[0], InstanceId(1));
    let overrides = vec![Some(shared); scene.rendered_materials(demo).len()];
    scene.set_material_overrides(demo, &overrides).unwrap();
    let hair = Some(Hair { radial_roughness: 0.7, tilt: 0.0 });
    edit_material(scene, MaterialId(0), |own| own.hair = hair);
    edit_material(scene, MaterialId(1), |own| own.hair = hair);

    let (text, scenes) = saved(&imported, "a.toml", &document);
    assert_eq!(text.matches("[[volume]]").count(), 2, "{text}");
    for again in &scenes {
        assert_same_volumes(again, &document.scene);
        assert!(again.materials().take(2).eq(document.scene.materials().take(2)), "{text}");
        assert_eq!(again.material(again.rendered_materials(InstanceId(0))[0]).name, "smoke");
    }
}
