//! The words of light profiles, as `wgsl/lights/profile.wgsl` reads them.

use std::collections::HashMap;
use std::f32::consts::TAU;
use std::sync::Arc;

use crate::layout::Row;
use crate::scene::LightProfile;

#[derive(Clone, Copy)]
pub(super) struct PackedProfile {
    pub first_word: u32,
    /// The angle from the axis within which it has light, and its mean value there.
    pub spread: f32,
    pub mean: f32,
}

/// Each profile once, however many lights have it.
#[derive(Default)]
pub(super) struct LightProfiles {
    words: Vec<u32>,
    /// By address.
    packed: HashMap<usize, PackedProfile>,
}

impl LightProfiles {
    pub fn add(&mut self, profile: &Arc<LightProfile>) -> PackedProfile {
        *self.packed.entry(Arc::as_ptr(profile).addr()).or_insert_with(|| {
            let (first_word, [polar_angles, azimuths, values]) =
                (self.words.len() as u32, profile.tables());
            self.words.extend([polar_angles.len() as u32, azimuths.len() as u32]);
            let angles = polar_angles.iter().chain(azimuths).map(|angle| angle.to_radians());
            self.words.extend(angles.chain(values.iter().copied()).map(f32::to_bits));
            let spread = profile.spread().to_radians();
            let solid_angle = 2.0 * TAU * (spread / 2.0).sin().powi(2);
            PackedProfile { first_word, spread, mean: profile.flux() / solid_angle.max(1e-12) }
        })
    }

    pub fn rows(&self) -> Vec<Row> {
        let row = |words: &[u32]| std::array::from_fn(|i| words.get(i).copied().unwrap_or(0));
        self.words.chunks(4).map(row).collect()
    }
}
