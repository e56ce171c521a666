//! Finds the media that a point, such as the camera, is inside.

use glam::{DVec3, UVec4, Vec3};

use super::Materials;
use crate::scene::{Geometry, Part, Scene};

/// What a path's stack holds.
pub(crate) const MAX_NESTED_MEDIA: usize = 8;

/// The first of these medium ids, as `wgsl/scene/medium_stack.wgsl` packs them.
pub(crate) fn medium_stack(media: &[u32]) -> UVec4 {
    let id = |index: usize| media.get(index).copied().unwrap_or(0);
    UVec4::from_array(std::array::from_fn(|word| id(2 * word) | id(2 * word + 1) << 16))
}

/// Medium ids, innermost first.
pub(crate) fn media_around(scene: &Scene, materials: &Materials, point: DVec3) -> Vec<u32> {
    let mut found = Vec::new();
    for (id, instance) in scene.visible_instances().filter(|_| materials.media.len() > 1) {
        let bounds = scene.bounds_of(instance);
        if bounds.is_some_and(|bounds| !bounds.contains(point)) {
            continue;
        }
        let local = instance.transform.inverse().transform_point3(point);
        let rendered = scene.rendered_materials(id);
        let medium_of = |part: usize| materials.records[rendered[part].index()].medium;
        let size = bounds.map_or(f64::INFINITY, |bounds| bounds.size().length());
        match instance.geometry {
            Geometry::Shape(shape, _) if shape.contains(local) => found.push((size, medium_of(0))),
            Geometry::Shape(..) => {}
            Geometry::Mesh(mesh) => {
                let parts = scene.mesh(mesh).parts().iter().enumerate();
                let around =
                    parts.filter(|&(index, part)| medium_of(index) != 0 && encloses(part, local));
                found.extend(around.map(|(index, _)| (size, medium_of(index))));
            }
        }
    }
    found.retain(|&(_, medium)| medium != 0);
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    found.into_iter().map(|(_, medium)| medium).collect()
}

/// By the winding number, which forgives holes (Jacobson et al. 2013).
fn encloses(part: &Part, point: DVec3) -> bool {
    let half_angles = (0..part.triangles.len()).map(|triangle| {
        let [a, b, c] =
            part.corners(triangle).map(|p| (Vec3::as_dvec3(p) - point).normalize_or_zero());
        a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    });
    half_angles.sum::<f64>() > std::f64::consts::PI
        || part.spheres().any(|(centre, radius)| centre.distance(point) < radius)
}
