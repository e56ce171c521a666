//! What a scene has that a GLB file cannot hold.

use std::collections::BTreeSet;
use std::f32::consts::FRAC_PI_2;

use glam::{Affine2, Vec2, Vec3};

use super::textures::scale_and_angle;
use crate::scene::{Geometry, LightKind, Scene, Shape, Texture, Visibility};

/// A warning for each kind of thing that [`glb`](super::glb) drops or changes.
pub(crate) fn left_out(scene: &Scene) -> Vec<String> {
    let mut lost = Vec::new();
    let mut note = |is_lost: bool, what: &'static str| {
        if is_lost && !lost.contains(&what) {
            lost.push(what);
        }
    };
    const VISIBILITY: &str =
        "hiding from the camera, reflections or shadows, so those objects show everywhere";
    let mut materials = BTreeSet::new();
    for (id, instance) in scene.visible_instances() {
        match instance.geometry {
            Geometry::Shape(shape, _) => {
                note(shape == Shape::Plane, "infinite planes, which were left out")
            }
            Geometry::Mesh(id) => {
                let mesh = scene.mesh(id);
                note(mesh.point_count() > 0, "the radii of points");
                note(mesh.segment_count() > 0, "curves, which were left out");
                note(mesh.volume_count() > 0, "volumes from grids, which were left out");
            }
        }
        note(instance.visibility != Visibility::ALL, VISIBILITY);
        materials.extend(scene.rendered_materials(id));
    }
    for material in materials.into_iter().map(|id| scene.material(id)) {
        note(material.shadow_catcher, "shadow catchers, which became plain surfaces");
        let is_one_sided = material.emits() && material.double_sided && !material.back_emits();
        note(is_one_sided, "emission from one side of a two-sided surface");
        for texture in material.textures.values() {
            let is_clipped = scene.bitmap(texture.bitmap).range() != [0.0, 1.0];
            note(is_clipped, "texture values outside 0 to 1, which were clipped");
            note(is_sheared(texture), "the shear of a texture");
        }
    }
    for light in scene.visible_lights() {
        note(light.is_softbox(), "softboxes, which were left out");
        note(light.profile.is_some(), "IES profiles, so those lights shine evenly");
        let is_wide =
            matches!(light.kind, LightKind::Spot { outer_angle, .. } if outer_angle > FRAC_PI_2);
        note(is_wide, "spot lights wider than a hemisphere, which were narrowed");
        note(!light.is_softbox() && !light.visibility.is_all_lighting(), VISIBILITY);
    }
    for camera in scene.cameras() {
        note(camera.is_panorama(), "panoramic cameras, which were left out");
        note(
            camera.shift != Vec2::ZERO || camera.is_two_point(),
            "a camera's shift or two-point perspective",
        );
        note(camera.aperture_radius > 0.0, "depth of field");
    }
    let environment = scene.environment();
    note(
        environment.radiance != Vec3::ZERO || environment.sun.is_some(),
        "the environment's light",
    );
    lost.into_iter().map(|what| format!("a GLB file cannot hold {what}")).collect()
}

fn is_sheared(Texture { transform, .. }: &Texture) -> bool {
    let (scale, angle) = scale_and_angle(*transform);
    let written = Affine2::from_scale_angle_translation(scale, angle, transform.translation);
    !written.abs_diff_eq(*transform, 1e-4 * scale.abs().max_element())
}
