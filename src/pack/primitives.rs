//! The three things that a triangle's record can hold, in each shape of a mesh that deforms.

use glam::Vec3;

use super::curves::Curve;
use super::trees::{box_around, stored_corners};
use super::{motion, points};
use crate::bvh::Aabb;
use crate::layout::Triangle;
use crate::math::Space;
use crate::scene::Mesh;

pub(super) enum Primitive {
    Triangle([Vec3; 3]),
    Point(Triangle),
    Curve(Curve),
}

impl Primitive {
    /// Its `primitive` is not set, and its `vertices` only for a point.
    pub fn record(&self, part: u32) -> Triangle {
        match self {
            &Self::Triangle([a, b, c]) => Triangle { a, b, c, part, ..Triangle::default() },
            &Self::Point(record) => Triangle { part, ..record },
            Self::Curve(curve) => curve.record(part),
        }
    }

    pub fn bounds(&self) -> Aabb {
        match self {
            Self::Triangle(corners) => box_around(*corners),
            Self::Point(record) => points::box_of_record(record),
            Self::Curve(curve) => curve.bounds(),
        }
    }
}

/// Gives `take` each shape's number, and the primitive as it is in that shape.
pub(super) fn through_time(
    mesh: &Mesh,
    part: usize,
    index: usize,
    space: &Space,
    mut take: impl FnMut(usize, Primitive),
) {
    if mesh.parts()[part].is_curves() {
        let curves = Curve::through_time(mesh, part, index, space).enumerate();
        return curves.for_each(|(shape, curve)| take(shape, Primitive::Curve(curve)));
    }
    for (shape, part) in mesh.shapes().map(|shape| &shape.parts()[part]).enumerate() {
        take(
            shape,
            match part.is_cloud() {
                true => Primitive::Point(points::record(part, index, space)),
                false => Primitive::Triangle(stored_corners(part, index, space)),
            },
        );
    }
}

/// How many copies a mesh needs of its tree, which has this many nodes.
pub(super) fn slices_for(mesh: &Mesh, nodes: usize) -> u32 {
    if mesh.motion().is_empty() {
        return 1;
    }
    let (space, mut boxes) = (mesh.stored_space(), Vec::new());
    let parts = mesh.parts().iter().enumerate();
    let all =
        parts.flat_map(|(part, own)| (0..own.primitive_count()).map(move |index| (part, index)));
    for (part, index) in all.step_by(mesh.primitive_count() / motion::SAMPLED_ITEMS + 1) {
        through_time(mesh, part, index, &space, |_, primitive| boxes.push(primitive.bounds()));
    }
    motion::slice_count(nodes, boxes.chunks(mesh.shapes().count()))
}
