//! The planes that cut one mesh, and cutting a triangle with them.

use glam::{DAffine3, DVec3, Vec3};

use crate::math::Bounds;

/// A vertex within this share of its mesh's reach from the origin counts as lying in a plane.
const SNAP: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Plane {
    /// Of unit length, or zero in the space of an instance that is flat along it.
    pub normal: DVec3,
    pub distance: f64,
    pub tolerance: f64,
}

impl Plane {
    /// The same plane for geometry with these bounds, which `transform` places.
    pub fn within(self, transform: &DAffine3, bounds: Bounds) -> Self {
        let normal = transform.matrix3.transpose() * self.normal;
        let scale = normal.try_normalize().map_or(1.0, |_| normal.length());
        let (normal, reach) = (normal / scale, bounds.min.abs().max(bounds.max.abs()));
        let distance = (self.distance - self.normal.dot(transform.translation)) / scale;
        Self { normal, distance, tolerance: SNAP * normal.abs().dot(reach) }
    }

    pub fn height(&self, point: DVec3) -> f64 {
        let height = self.normal.dot(point) - self.distance;
        if height.abs() <= self.tolerance { 0.0 } else { height }
    }

    /// What lies in the plane goes too, and the cap takes its place. Otherwise a part that only
    /// stands on the plane would leave its sole behind.
    pub fn cuts(&self, corner: Corner) -> bool {
        self.height(corner.position.as_dvec3()) >= 0.0
    }

    /// Where the edge between two corners passes through it, if it does. Both triangles at an edge
    /// get the same bits.
    pub fn crossing(&self, a: Corner, b: Corner) -> Option<Corner> {
        let (kept, lost) = match (self.cuts(a), self.cuts(b)) {
            (false, true) => (a, b),
            (true, false) => (b, a),
            _ => return None,
        };
        let [from, to] = [kept, lost].map(|corner| corner.position.as_dvec3());
        let (below, above) = (self.height(from), self.height(to));
        let share = below / (below - above);
        Some(match above == 0.0 {
            true => lost,
            false => Corner {
                position: from.lerp(to, share).as_vec3(),
                weights: kept.weights.lerp(lost.weights, share as f32),
            },
        })
    }

    /// One step of Sutherland and Hodgman's clipping, which gives both sides.
    fn split(&self, polygon: &[Corner], [before, beyond]: [&mut Vec<Corner>; 2]) {
        before.clear();
        beyond.clear();
        for (index, &corner) in polygon.iter().enumerate() {
            if self.cuts(corner) { &mut *beyond } else { &mut *before }.push(corner);
            let crossing = self.crossing(corner, polygon[(index + 1) % polygon.len()]);
            before.extend(crossing);
            beyond.extend(crossing);
        }
    }
}

/// A point of a triangle.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub position: Vec3,
    /// Barycentric.
    pub weights: Vec3,
}

impl Corner {
    pub fn of(triangle: [Vec3; 3]) -> [Self; 3] {
        std::array::from_fn(|nth| Self { position: triangle[nth], weights: Vec3::AXES[nth] })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Cutter {
    pub planes: Vec<Plane>,
    pub cuts_at_each: bool,
}

/// What a cutter leaves of some geometry.
pub(super) enum Remains {
    All,
    Nothing,
    /// With the numbers of the planes that pass through it.
    Some(Vec<usize>),
}

/// Polygons that are reused from one triangle to the next.
#[derive(Default)]
pub(super) struct Scratch([Vec<Corner>; 3]);

impl Cutter {
    /// With every plane moved this far into what is kept.
    pub fn sunk(&self, depth: f64) -> Self {
        let sunk = |plane: &Plane| Plane { distance: plane.distance - depth, ..*plane };
        Self { planes: self.planes.iter().map(sunk).collect(), ..*self }
    }

    /// For geometry that these points span.
    pub fn remains_of(&self, points: impl Iterator<Item = DVec3> + Clone) -> Remains {
        let mut crossing = Vec::new();
        for (index, plane) in self.planes.iter().enumerate() {
            let heights = || points.clone().map(|point| plane.height(point));
            let is_spared = heights().all(|height| height <= 0.0);
            let is_lost = !is_spared && heights().all(|height| height >= 0.0);
            match (is_spared, is_lost, self.cuts_at_each) {
                (true, _, false) => return Remains::All,
                (_, true, true) => return Remains::Nothing,
                (false, false, _) => crossing.push(index),
                _ => {}
            }
        }
        match (crossing.is_empty(), self.cuts_at_each) {
            (false, _) => Remains::Some(crossing),
            (true, true) => Remains::All,
            (true, false) => Remains::Nothing,
        }
    }

    pub fn cuts_sphere(&self, centre: DVec3, radius: f64) -> bool {
        let mut are_reached = self.planes.iter().map(|plane| plane.height(centre) + radius > 0.0);
        if self.cuts_at_each { are_reached.any(|is| is) } else { are_reached.all(|is| is) }
    }

    /// Calls `keep` with each triangle that is left of one of the mesh, or of the cap on the plane
    /// with this number.
    pub fn trim(
        &self,
        triangle: [Vec3; 3],
        cap_of: Option<usize>,
        Scratch([rest, before, beyond]): &mut Scratch,
        mut keep: impl FnMut([Corner; 3]),
    ) {
        let mut keep_polygon = |polygon: &[Corner]| {
            let fan = (2..polygon.len()).map(|last| [0, last - 1, last].map(|nth| polygon[nth]));
            let has_area = |corners: &[Corner; 3]| {
                (0..3).all(|nth| corners[nth].position != corners[(nth + 1) % 3].position)
            };
            fan.filter(has_area).for_each(&mut keep);
        };
        // Around a corner that is taken out, the mesh stays outside it and the caps inside it.
        let keeps_outside = !self.cuts_at_each && cap_of.is_none();
        rest.clear();
        rest.extend(Corner::of(triangle));
        for (_, plane) in self.planes.iter().enumerate().filter(|(nth, _)| Some(*nth) != cap_of) {
            plane.split(rest, [before, beyond]);
            if keeps_outside {
                keep_polygon(before);
            }
            std::mem::swap(rest, if self.cuts_at_each { before } else { beyond });
        }
        if !keeps_outside {
            keep_polygon(rest);
        }
    }
}
