//! The keys of a volume's medium.

use serde::{Deserialize, Serialize};

use super::values::{Amount, Colour};
use crate::scene::GridMedium;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct GridMediumEntry {
    pub density: Option<Colour>,
    pub albedo: Option<Colour>,
    pub anisotropy: Option<f32>,
    pub emission: Option<Colour>,
    pub emission_strength: Option<Amount>,
    pub temperature: Option<Amount>,
}

impl GridMediumEntry {
    pub fn over(&self, base: GridMedium) -> GridMedium {
        GridMedium {
            density: self.density.map_or(base.density, Into::into),
            albedo: self.albedo.map_or(base.albedo, Into::into),
            anisotropy: self.anisotropy.unwrap_or(base.anisotropy),
            emission: self.emission.map_or(base.emission, Into::into)
                * self.emission_strength.map_or(1.0, f32::from),
            temperature: self.temperature.map_or(base.temperature, Into::into),
        }
    }

    /// Adds the keys that turn `before` into `after`, or all of them if there was no medium before.
    pub fn record(&mut self, before: Option<GridMedium>, after: GridMedium) {
        macro_rules! record {
            ($($field:ident)*) => {$(
                if before.is_none_or(|before| before.$field != after.$field) {
                    self.$field = Some(after.$field.into());
                }
            )*};
        }
        record!(density albedo anisotropy emission temperature);
        self.emission_strength.take_if(|_| before.is_none_or(|was| was.emission != after.emission));
    }
}
