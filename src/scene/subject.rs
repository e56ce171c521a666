//! Finds what a scene is a picture of, apart from its ground and its backdrop.

use glam::{DVec3, Vec3Swizzles};

use super::Scene;
use super::extent::PlacedPart;
use crate::math::Bounds;

/// A ground or dome is left out if the scene is this many times as large with it.
const BACKDROP_RATIO: f64 = 4.0;
/// Unless the subject is smaller than this share of the scene, the whole scene is framed.
const WORTH_CROPPING: f64 = 0.8;
/// A slab is a ground if it is this thin for its width, and as plain. A terrain is a subject.
const SLAB_THICKNESS: f64 = 0.02;
const SLAB_TRIANGLES: usize = 512;
/// One-sided surfaces enclose a box if they face this share of its volume. A floor with one wall
/// faces a sixth, with two walls a third, and a dome about a half.
const ENCLOSED_SHARE: f64 = 0.2;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Model,
    /// It is a backdrop if it is wide, and lies under the rest.
    Ground,
    /// It is a backdrop if it is wide, and lies around the rest.
    Dome,
}

impl Scene {
    /// Boxes around the subject. It excludes what cannot be seen, and a ground or dome that is far
    /// larger than the rest.
    pub(crate) fn subject_boxes(&self) -> Vec<Bounds> {
        let subject: Vec<_> = without_backdrops(&self.placed_parts()).collect();
        let size = Bounds::union_of(subject.iter().copied()).size().length();
        let is_smaller = size > 0.0 && size < WORTH_CROPPING * self.bounds().size().length();
        if is_smaller && !self.has_first_defaults {
            return subject;
        }
        let boxes = self.seen_instances().filter_map(|(_, instance)| self.bounds_of(instance));
        boxes.filter(|bounds| !bounds.is_empty()).collect()
    }

    /// One box around [`Scene::subject_boxes`].
    #[cfg(feature = "import-core")]
    pub(crate) fn subject_bounds(&self) -> Bounds {
        Bounds::union_of(self.subject_boxes())
    }

    /// As [`Scene::bounds`], without what cannot be seen, unless that is everything.
    pub(super) fn seen_bounds(&self) -> Bounds {
        let seen = Bounds::union_of(self.placed_parts().iter().map(|part| part.extent.bounds()));
        if seen.is_empty() || self.has_first_defaults { self.bounds() } else { seen }
    }

    /// Whether one-sided surfaces face in on it, as those of a cut-away room or a dome do. The camera
    /// sees in through their backs, but light from outside is kept out.
    #[cfg(feature = "import-core")]
    pub(crate) fn is_enclosed(&self) -> bool {
        if self.materials.iter().all(|material| material.double_sided) {
            return false;
        }
        let parts = self.placed_parts();
        let is_enclosure = |part: &PlacedPart| role_of(part) == Role::Dome;
        let bounds = Bounds::union_of(without_backdrops(&parts));
        // About this point a ground adds no volume, however wide it is.
        let point = bounds.centre().with_y(bounds.min.y);
        let walls = parts.iter().filter(|part| is_wall(part));
        let volume: f64 = walls.map(|part| part.extent.volume_about(point)).sum();
        let holds_subject = |part: &PlacedPart| part.extent.bounds().contains(bounds.centre());
        encloses(volume, bounds)
            || parts.iter().any(|part| is_wall(part) && is_enclosure(part) && holds_subject(part))
    }
}

fn is_wall(part: &PlacedPart) -> bool {
    !part.material.double_sided && !part.material.transmits()
}

/// The margin keeps rounding in a flat model from deciding.
fn encloses(volume: f64, bounds: Bounds) -> bool {
    let size = bounds.size().max(DVec3::splat(0.05 * bounds.size().max_element()));
    -volume > ENCLOSED_SHARE * size.element_product()
}

fn role_of(part @ PlacedPart { extent, material }: &PlacedPart) -> Role {
    let bounds = extent.bounds();
    let body = extent.body.size();
    if body.y <= SLAB_THICKNESS * body.xz().min_element() && extent.triangles <= SLAB_TRIANGLES {
        Role::Ground
    } else if material.is_fog_boundary()
        || (is_wall(part) && encloses(extent.volume_about(bounds.centre()), bounds))
    {
        Role::Dome
    } else {
        Role::Model
    }
}

fn without_backdrops(parts: &[PlacedPart]) -> impl Iterator<Item = Bounds> {
    let pieces = || {
        let pieces = parts.iter().flat_map(|part| match (role_of(part), &part.extent) {
            (Role::Model, extent) => [(Role::Model, extent.body), (Role::Ground, extent.floor)],
            (role, extent) => [(role, extent.bounds()), (role, Bounds::EMPTY)],
        });
        pieces.filter(|(_, bounds)| !bounds.is_empty())
    };
    let around = |keeps: &dyn Fn(Role, Bounds) -> bool| {
        Bounds::union_of(pieces().filter(|piece| keeps(piece.0, piece.1)).map(|piece| piece.1))
    };
    let most = around(&|_, _| true).size().length() / BACKDROP_RATIO;
    let mut core = around(&|role, _| role == Role::Model);
    if core.is_empty() {
        // A card on a ground, or a room under a dome.
        core = around(&|_, bounds| bounds.size().length() < most);
    }
    // A plinth, a rug or a room that fits in here belongs to the subject.
    let reach = DVec3::splat(core.size().length());
    let near = Bounds { min: core.min - reach, max: core.max + reach };
    let is_backdrop = move |role, bounds: Bounds| {
        let is_under = bounds.max.y <= core.centre().y + 1e-3 * reach.y;
        near.union(bounds) != near && (role == Role::Dome || (role == Role::Ground && is_under))
    };
    let has_backdrop = !core.is_empty() && core.size().length() < most && {
        let backdrop = around(&is_backdrop);
        backdrop.contains(core.centre().with_y(backdrop.min.y))
    };
    pieces()
        .filter(move |piece| !(has_backdrop && is_backdrop(piece.0, piece.1)))
        .map(|piece| piece.1)
}
