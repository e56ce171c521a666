//! Trees over triangles, points and curves, and how much time goes into them.

use std::time::Duration;

use glam::{Vec3, Vec3A};

use super::curves::Curve;
use super::points;
use crate::bvh::{Aabb, Divisible, Tree};
use crate::math::Space;
use crate::scene::{AlphaMode, Material, Mesh, Part, Scene};

pub(super) const TRIANGLES_PER_LEAF: u32 = 3;
/// A better tree pays for its build once a render lasts this long for each triangle.
const REPAID_AFTER: Duration = Duration::from_micros(10);
/// Refining takes several times the memory of a quick build.
const MAX_REFINED_TRIANGLES: usize = 1 << 22;

/// A better tree makes rays quicker. It never changes what they hit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effort {
    /// Object splits alone.
    #[default]
    Quick,
    /// Spatial splits and reinsertion too.
    Refined,
    /// As well as that, one tree for the meshes that stand still. Moving one then builds it again.
    Merged,
}

impl Effort {
    /// For work of unknown length: the most effort that takes about a second or less.
    pub fn for_session(scene: &Scene) -> Self {
        // A browser builds on one thread.
        let most = if cfg!(target_family = "wasm") { 50_000 } else { 300_000 };
        if scene.unique_triangles() <= most { Self::Refined } else { Self::Quick }
    }

    /// The effort that pays off in a render of about this length.
    pub fn for_render(scene: &Scene, time: Duration) -> Self {
        let triangles = scene.unique_triangles();
        let is_repaid = triangles as f64 * REPAID_AFTER.as_secs_f64() <= time.as_secs_f64();
        if is_repaid && triangles <= MAX_REFINED_TRIANGLES { Self::Merged } else { Self::Quick }
    }
}

/// For each material, whether a ray may meet its triangles twice. One that lets light through
/// would dim a shadow twice.
pub(crate) fn opaque_materials(scene: &Scene) -> Vec<bool> {
    let materials = scene.materials().map(|(_, material)| material);
    let lets_shadow_rays_pass = |m: &Material| m.is_fog_boundary() || m.suits_a_pane();
    materials.map(|m| m.alpha_mode == AlphaMode::Opaque && !lets_shadow_rays_pass(m)).collect()
}

/// Its items are primitives.
pub(super) fn quick_tree(mesh: &Mesh) -> Tree {
    let boxes = (0..).zip(boxes_of(mesh)).filter_map(|(primitive, own)| Some((primitive, own?)));
    // Testing a curve costs far more than testing a box.
    let is_mostly_curves = 2 * mesh.segment_count() > mesh.primitive_count();
    Tree::build(boxes, if is_mostly_curves { 1 } else { TRIANGLES_PER_LEAF })
}

/// In primitive order, as [`box_of`]. A mesh that deforms gives them in its middle shape where it can.
pub(super) fn boxes_of(mesh: &Mesh) -> impl Iterator<Item = Option<Aabb>> {
    let (space, count) = (mesh.stored_space(), mesh.motion().len() + 1);
    mesh.parts().iter().enumerate().flat_map(move |(number, part)| {
        (0..part.primitive_count()).map(move |index| {
            let mut shapes = mesh.shapes().cycle().skip(count / 2).take(count);
            shapes.find_map(|shape| box_of(&shape.parts()[number], index, &space))
        })
    })
}

/// None for a triangle without an area, or a point or a segment without a width.
pub(super) fn box_of(part: &Part, index: usize, space: &Space) -> Option<Aabb> {
    if part.is_curves() {
        Some(Curve::new(part, index, space)).filter(Curve::has_width).map(|curve| curve.bounds())
    } else if part.is_cloud() {
        points::box_of(part, index, space)
    } else {
        Some(stored_corners(part, index, space)).filter(|&c| has_area(c)).map(box_around)
    }
}

/// For a plain mesh. `may_cut` is by part.
pub(super) fn refined_tree(mesh: &Mesh, may_cut: impl Fn(usize) -> bool) -> Tree {
    let triangles: Vec<_> =
        triangles_of(mesh).map(|(part, corners)| (corners, may_cut(part))).collect();
    let solid = (0..).zip(&triangles).filter(|(_, (corners, _))| has_area(*corners));
    let boxes = solid.map(|(primitive, (corners, _))| (primitive, box_around(*corners)));
    Tree::refined(boxes, TRIANGLES_PER_LEAF, |primitive| {
        let (corners, may_cut) = triangles[primitive as usize];
        may_cut.then(|| divisible(corners, 0.0))
    })
}

/// `margin` is what the triangle needs beyond the rounding of a cut and of the triangle test, which
/// grows with its size and so is not covered by the slack of a small piece's box.
pub(super) fn divisible(corners: [Vec3; 3], margin: f32) -> Divisible {
    let corners = corners.map(Vec3A::from);
    let reach = corners[0].abs().max(corners[1].abs()).max(corners[2].abs()).max_element();
    Divisible { corners, margin: margin + 32.0 * f32::EPSILON * reach }
}

pub(super) fn stored_corners(part: &Part, triangle: usize, space: &Space) -> [Vec3; 3] {
    part.corners(triangle).map(|corner| space.point(corner.as_dvec3()).as_vec3())
}

/// Each triangle's part, and its corners as they are stored. In a plain mesh, that is primitive order.
pub(super) fn triangles_of(mesh: &Mesh) -> impl Iterator<Item = (usize, [Vec3; 3])> {
    let space = mesh.stored_space();
    mesh.parts().iter().enumerate().flat_map(move |(index, part)| {
        (0..part.triangles.len())
            .map(move |triangle| (index, stored_corners(part, triangle, &space)))
    })
}

pub(super) fn box_around(corners: [Vec3; 3]) -> Aabb {
    Aabb::around(corners.map(Into::into))
}

pub(super) fn has_area(corners: [Vec3; 3]) -> bool {
    let [a, b, c] = corners.map(Vec3::as_dvec3);
    (b - a).cross(c - a).length_squared() > 0.0
}
