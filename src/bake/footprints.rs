//! The pieces of surface whose mean light a texel or a vertex gets.

use glam::{DVec3, Vec2, Vec3};

use super::surfaces::PlacedTriangle;
use crate::source::{Fragment, PathStart, PathStarts};

/// With more, an even choice among them stands for all.
const MOST_FRAGMENTS: usize = 256;
/// An anchor's height above its surface, over its footprint's width.
const LIFT: f64 = 0.01;

/// One point of a footprint, from which its surroundings are probed.
#[derive(Clone, Copy)]
pub(super) struct Anchor {
    /// Just in front of the surface.
    pub position: DVec3,
    /// Along the surface, and as long as the footprint is wide.
    pub axes: [Vec3; 2],
}

impl Anchor {
    pub fn new(triangle: &PlacedTriangle, at: Vec2, axes: [DVec3; 2]) -> Self {
        let lift = LIFT * axes[0].length().min(axes[1].length());
        let position = triangle.corners[0] + triangle.step(at) + triangle.normal * lift;
        Self { position, axes: axes.map(|axis| axis.as_vec3()) }
    }
}

pub(crate) struct Footprints {
    /// With their fragments in order.
    pub starts: PathStarts,
    /// Their typical width, in metres.
    pub width: f64,
}

impl Footprints {
    pub(super) fn new(width: f64) -> Self {
        Self { starts: PathStarts { pixels: Vec::new(), fragments: Vec::new() }, width }
    }

    /// The fragments' weights must be above 0.
    pub(super) fn push(&mut self, anchor: &Anchor, own: impl IntoIterator<Item = Fragment>) {
        let PathStarts { pixels, fragments } = &mut self.starts;
        let first = fragments.len();
        fragments.extend(own);
        if fragments.len() - first > MOST_FRAGMENTS {
            let all = fragments.split_off(first);
            fragments.extend(resampled(&all));
        }
        let fragments = first..fragments.len();
        pixels.push(PathStart { origin: anchor.position, direction: Vec3::ZERO, fragments });
    }
}

/// Systematic resampling: the fragments at even steps along the sum of their weights.
fn resampled(all: &[Fragment]) -> impl Iterator<Item = Fragment> {
    let step = all.iter().map(|own| f64::from(own.weight)).sum::<f64>() / MOST_FRAGMENTS as f64;
    let mut steps = 0.0f64;
    all.iter().filter_map(move |&fragment| {
        let before = steps.round();
        steps += f64::from(fragment.weight) / step;
        let weight = (steps.round() - before) as f32;
        (weight > 0.0).then_some(Fragment { weight, ..fragment })
    })
}
