//! The table of path starts that `wgsl/state/starts.wgsl` reads.

use super::{PreparedScene, append};
use crate::layout::{self, FRAGMENT_IS_PARALLELOGRAM, NONE, Row};
use crate::scene::{InstanceId, Scene};
use crate::source::{Fragment, PathStarts};

impl PreparedScene {
    /// A record for each pixel, and then the fragments. It is stale once a tree has been built again.
    pub(crate) fn start_rows(&self, scene: &Scene, starts: &PathStarts) -> Vec<Row> {
        let (mut pixels, mut fragments) = (Vec::new(), Vec::new());
        for start in &starts.pixels {
            let own = &starts.fragments[start.fragments.clone()];
            pixels.push(layout::PathStart {
                origin: self.top.space.point(start.origin).as_vec3(),
                direction: start.direction,
                first_fragment: fragments.len() as u32,
                fragment_count: own.len() as u32,
                ..Default::default()
            });
            let (total, mut below) = (own.iter().map(|own| own.weight).sum::<f32>(), 0.0);
            fragments.extend(own.iter().map(|fragment| {
                let chances = [below, below + fragment.weight].map(|sum| sum / total);
                below += fragment.weight;
                layout::Fragment { chances: chances.into(), ..self.record_of(scene, fragment) }
            }));
        }
        let mut rows = Vec::new();
        append(&mut rows, &pixels);
        append(&mut rows, &fragments);
        rows
    }

    fn record_of(&self, scene: &Scene, fragment: &Fragment) -> layout::Fragment {
        let (id, [corner, first, second]) = (InstanceId(fragment.instance), fragment.corners);
        let is_shown = self.top.transforms[id.index()].is_some();
        let mesh = is_shown.then(|| self.meshes.of(id, scene.instance(id))).flatten();
        let slot = mesh.and_then(|mesh| mesh.slot_of(fragment.primitive));
        layout::Fragment {
            corner,
            first_side: first - corner,
            second_side: second - corner,
            instance: slot.map_or(NONE, |_| id.0),
            slot: slot.unwrap_or_default(),
            flags: if fragment.is_parallelogram { FRAGMENT_IS_PARALLELOGRAM } else { 0 },
            ..Default::default()
        }
    }
}
