//! Finds the triangles that dwarf the scene's subject, such as a floor that reaches the horizon.
//! In f32 their corners cannot locate a point near the subject, so shaders get their planes.

use glam::DVec3;

use super::{Meshes, TopLevel};
use crate::layout::HugeTriangle;
use crate::math::Bounds;
use crate::scene::{LightKind, Scene};

/// A triangle is huge if it is this many times larger than the coordinates of its nearest point and
/// of the subject. Below that, its errors are under a hundredth of the subject's size.
const RATIO: f64 = 1024.0;
/// The subject is judged by this many instances, and this many triangles of each.
const SAMPLED_INSTANCES: usize = 64;
const SAMPLED_TRIANGLES: usize = 32;

/// In the order of their instances and primitives.
pub(super) fn huge_triangles(scene: &Scene, meshes: &Meshes, top: &TopLevel) -> Vec<HugeTriangle> {
    let Some(reach) = subject_reach(scene, meshes, top) else { return Vec::new() };
    let mut found = Vec::new();
    for (id, instance) in scene.visible_instances().filter(|_| RATIO * reach < top.diameter.into())
    {
        let Some((mesh, transform)) = meshes.of(id, instance).zip(top.transforms[id.index()])
        else {
            continue;
        };
        let size = scene.bounds_of(instance).map_or(0.0, |bounds| bounds.size().max_element());
        if size * top.space.scale <= RATIO * reach || scene.moves(instance) {
            continue;
        }
        for (primitive, corners) in mesh.triangles() {
            let [a, b, c] = corners.map(|corner| transform.transform_point3(corner.as_dvec3()));
            let bounds = Bounds::around([a, b, c]);
            let nearest = DVec3::ZERO.clamp(bounds.min, bounds.max).length();
            if bounds.size().max_element() > RATIO * (reach + nearest)
                && let Some(normal) = (b - a).cross(c - a).try_normalize()
            {
                found.push(HugeTriangle {
                    normal: normal.as_vec3(),
                    distance: normal.dot(a) as f32,
                    instance: id.0,
                    primitive,
                    ..Default::default()
                });
            }
        }
    }
    found
}

/// The median distance from render space's origin of what is small: primitives, shapes and lamps.
fn subject_reach(scene: &Scene, meshes: &Meshes, top: &TopLevel) -> Option<f64> {
    let lamps = scene.visible_lights().filter(|light| light.kind != LightKind::Directional);
    let mut boxes: Vec<_> =
        lamps.map(|lamp| Bounds::around([top.space.point(lamp.position)])).collect();
    let stride = scene.instances().len() / SAMPLED_INSTANCES + 1;
    for (id, instance) in scene.visible_instances().step_by(stride) {
        let Some(transform) = top.transforms[id.index()] else { continue };
        let Some(mesh) = meshes.of(id, instance) else {
            let bounds = scene.bounds_of(instance);
            boxes.extend(bounds.map(|bounds| bounds.transformed(&top.space.entering())));
            continue;
        };
        let parts = mesh.source.parts().iter().enumerate();
        let stride = mesh.source.primitive_count() / SAMPLED_TRIANGLES + 1;
        for (index, part) in parts.take(SAMPLED_TRIANGLES) {
            boxes.extend((0..part.triangles.len()).step_by(stride).map(|triangle| {
                let corners = mesh.corners(index, triangle);
                Bounds::around(corners.map(|corner| transform.transform_point3(corner.as_dvec3())))
            }));
            let others = (part.triangles.len()..part.primitive_count()).step_by(stride);
            boxes.extend(others.filter_map(|within| mesh.box_of(index, within)).map(|own| {
                Bounds { min: own.min.as_dvec3(), max: own.max.as_dvec3() }.transformed(&transform)
            }));
        }
    }
    let small = boxes.iter().filter(|bounds| RATIO * bounds.size().length() < top.diameter.into());
    let mut reaches: Vec<_> = small.map(|b| b.min.abs().max(b.max.abs()).length()).collect();
    reaches.sort_by(f64::total_cmp);
    reaches.get(reaches.len() / 2).copied()
}
