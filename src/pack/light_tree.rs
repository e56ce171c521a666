//! Builds the light tree by the surface area orientation heuristic (Conty Estevez and Kulla 2018).

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Quat, Vec2, Vec3};

use super::vertex::{pack_direction, pack_snorm};
use crate::layout::{Emitter, LIGHT_NODE_LEAF, LIGHT_NODE_TWO_SIDED, LightNode};

const BINS: usize = 8;
/// A trail has a bit for each level, and all ones means none.
const MAX_DEPTH: u32 = 31;

/// Bounds on where some lights are and which way they shine.
#[derive(Clone, Copy)]
pub(super) struct Cluster {
    pub min: Vec3,
    pub max: Vec3,
    /// A sphere around them; for a single light it is tighter than the box's.
    pub centre: Vec3,
    pub radius: f32,
    pub axis: Vec3,
    /// The angle about the axis within which they shine fully.
    pub spread: f32,
    /// Whether light fades over a further right angle, as a surface's does, or stops there.
    pub is_surface: bool,
    pub two_sided: bool,
    /// Intensity: radiance times area.
    pub power: f64,
}

impl Cluster {
    /// A ball that shines every way.
    pub fn ball(centre: Vec3, radius: f32, power: f64) -> Self {
        let (min, max) = (centre - radius, centre + radius);
        Self {
            min,
            max,
            centre,
            radius,
            axis: Vec3::Z,
            spread: PI,
            is_surface: false,
            two_sided: false,
            power,
        }
    }

    /// The hull of the points, shining every way.
    pub fn around(points: &[Vec3], power: f64) -> Self {
        let centre = points.iter().sum::<Vec3>() / points.len() as f32;
        let radius = points.iter().map(|point| point.distance(centre)).fold(0.0, f32::max);
        let min = points.iter().copied().fold(centre, Vec3::min);
        let max = points.iter().copied().fold(centre, Vec3::max);
        Self { min, max, ..Self::ball(centre, radius, power) }
    }

    fn union(self, other: Self) -> Self {
        let (min, max) = (self.min.min(other.min), self.max.max(other.max));
        let two_sided = self.two_sided || other.two_sided;
        let flip = if two_sided && self.axis.dot(other.axis) < 0.0 { -1.0 } else { 1.0 };
        let (axis, spread) =
            cone_around((self.axis, self.spread), (other.axis * flip, other.spread));
        Self {
            min,
            max,
            centre: (min + max) / 2.0,
            radius: min.distance(max) / 2.0,
            axis,
            spread,
            is_surface: self.is_surface || other.is_surface,
            two_sided,
            power: self.power + other.power,
        }
    }

    /// Power times size times the solid angle lit. The size is the sphere's, as in the shader.
    fn cost(&self) -> f64 {
        let reach = (self.spread + if self.is_surface { FRAC_PI_2 * 0.7 } else { 0.0 }).min(PI);
        self.power * f64::from(self.radius).powi(2) * f64::from(1.0 - reach.cos())
    }

    fn node(&self, link: u32, total_power: f64) -> LightNode {
        // One step down, so that neither this rounding nor the axis's narrows the cones.
        let cosines =
            Vec2::new(self.spread.cos(), if self.is_surface { 0.0 } else { 1.0 }) - 1.5 / 32767.0;
        LightNode {
            centre: self.centre,
            radius: self.radius,
            axis: pack_direction(self.axis),
            cones: pack_snorm(cosines),
            power: (self.power / total_power).max(1e-12) as f32,
            link: link | if self.two_sided { LIGHT_NODE_TWO_SIDED } else { 0 },
        }
    }
}

/// The least cone around two cones, each an axis and a half angle.
fn cone_around(a: (Vec3, f32), b: (Vec3, f32)) -> (Vec3, f32) {
    let (wide, narrow) = if a.1 >= b.1 { (a, b) } else { (b, a) };
    if wide.1 >= PI {
        return wide;
    }
    let normal = wide.0.cross(narrow.0);
    let apart = normal.length().atan2(wide.0.dot(narrow.0));
    let spread = (wide.1 + apart + narrow.1) / 2.0;
    if spread <= wide.1 {
        return wide;
    }
    let pivot = normal.try_normalize().unwrap_or(wide.0.any_orthonormal_vector());
    ((Quat::from_axis_angle(pivot, spread - wide.1) * wide.0).normalize(), spread.min(PI))
}

/// Builds over `(emitter, cluster)` pairs, and writes each of those emitters' trails.
pub(super) fn build(mut lights: Vec<(u32, Cluster)>, emitters: &mut [Emitter]) -> Vec<LightNode> {
    if lights.is_empty() {
        return Vec::new();
    }
    let total_power = lights.iter().map(|(_, cluster)| cluster.power).sum();
    let mut builder = Builder { nodes: vec![LightNode::default()], emitters, total_power };
    builder.fill(0, &mut lights, 0, 0);
    builder.nodes
}

struct Builder<'a> {
    nodes: Vec<LightNode>,
    emitters: &'a mut [Emitter],
    total_power: f64,
}

impl Builder<'_> {
    fn fill(
        &mut self,
        node: usize,
        lights: &mut [(u32, Cluster)],
        depth: u32,
        trail: u32,
    ) -> Cluster {
        if let [(emitter, cluster)] = *lights {
            self.emitters[emitter as usize].trail = trail;
            self.nodes[node] = cluster.node(LIGHT_NODE_LEAF | emitter, self.total_power);
            return cluster;
        }
        let must_halve = depth + lights.len().next_power_of_two().ilog2() >= MAX_DEPTH;
        let split = if must_halve || lights.len() == 2 { None } else { partition(lights) };
        let (first, second) = lights.split_at_mut(split.unwrap_or(lights.len() / 2));
        let child = self.nodes.len();
        self.nodes.resize(child + 2, LightNode::default());
        let first = self.fill(child, first, depth + 1, trail);
        let second = self.fill(child + 1, second, depth + 1, trail | 1 << depth);
        let cluster = first.union(second);
        self.nodes[node] = cluster.node(child as u32, self.total_power);
        cluster
    }
}

/// Sorts the first side of the cheapest split to the front and returns its length. A split is
/// along a coordinate of the centres or of the axes.
fn partition(lights: &mut [(u32, Cluster)]) -> Option<usize> {
    let key = |cluster: &Cluster, by: usize| {
        if by < 3 { cluster.centre[by] } else { cluster.axis[by - 3] }
    };
    let bin_of = |cluster: &Cluster, (by, low, high): (usize, f32, f32)| {
        (((key(cluster, by) - low) / (high - low) * BINS as f32) as usize).min(BINS - 1)
    };
    let (mut least_cost, mut best) = (f64::INFINITY, None);
    for by in 0..6 {
        let keys = lights.iter().map(|(_, cluster)| key(cluster, by));
        let range = (by, keys.clone().fold(f32::MAX, f32::min), keys.fold(f32::MIN, f32::max));
        let mut bins = [None::<Cluster>; BINS];
        for (_, cluster) in lights.iter() {
            let bin = &mut bins[bin_of(cluster, range)];
            *bin = Some(bin.map_or(*cluster, |others| others.union(*cluster)));
        }
        let cost = |bins: &[Option<Cluster>]| {
            bins.iter().flatten().copied().reduce(Cluster::union).map(|c| c.cost())
        };
        for boundary in (1..BINS).filter(|&boundary| bins[boundary].is_some()) {
            if let (Some(first), Some(second)) = (cost(&bins[..boundary]), cost(&bins[boundary..]))
                && first + second < least_cost
            {
                (least_cost, best) = (first + second, Some((range, boundary)));
            }
        }
    }
    let (range, boundary) = best?;
    lights.sort_by_key(|(_, cluster)| bin_of(cluster, range) >= boundary);
    Some(lights.partition_point(|(_, cluster)| bin_of(cluster, range) < boundary))
}
