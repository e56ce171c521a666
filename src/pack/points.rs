//! The points of clouds, which are stored among the triangles as `wgsl/scene/points.wgsl` reads them.

use glam::{Vec3, Vec4};

use super::vertex::usable;
use crate::bvh::Aabb;
use crate::layout::{POINT_MARK, Triangle};
use crate::math::Space;
use crate::scene::Part;

/// Its `primitive` and `part` are not set.
pub(super) fn record(part: &Part, point: usize, space: &Space) -> Triangle {
    let (centre, radius) = stored_sphere(part, point, space);
    let uv = part.uvs[0].get(point).copied().map(usable).unwrap_or_default();
    // Unlike a clamp, this turns NaN into 0.
    let colour = part.colours.get(point).unwrap_or(&Vec4::ONE).map(|v| v.max(0.0)).min(Vec4::ONE);
    Triangle {
        a: centre,
        b: Vec3::new(radius, uv.x, uv.y),
        c: colour.truncate(),
        vertices: POINT_MARK | (colour.w * 65535.0).round() as u32,
        ..Triangle::default()
    }
}

/// None for a point that has no size.
pub(super) fn box_of(part: &Part, point: usize, space: &Space) -> Option<Aabb> {
    let (centre, radius) = stored_sphere(part, point, space);
    radius.is_normal().then(|| box_around(centre, radius))
}

pub(super) fn box_of_record(record: &Triangle) -> Aabb {
    box_around(record.a, record.b.x)
}

fn stored_sphere(part: &Part, point: usize, space: &Space) -> (Vec3, f32) {
    let centre = space.point(part.positions[point].as_dvec3());
    (centre.as_vec3(), (f64::from(part.radii[point]) * space.scale) as f32)
}

/// With room for the rounding of its corners.
fn box_around(centre: Vec3, radius: f32) -> Aabb {
    let rounding = f32::EPSILON * (centre.abs().max_element() + radius);
    Aabb::around([centre.into()]).grown(radius + rounding)
}
