//! An image's feature edges. They are a layer beside the radiance, and are drawn after the tone curve,
//! so that their colour and width do not depend on the light behind them.

use glam::{Vec3, Vec4};

use super::Image;
use crate::math::linear_to_srgb;

/// Linear, and premultiplied by the last.
const CHANNELS: [&str; 4] = ["edges.R", "edges.G", "edges.B", "edges.A"];

impl Image {
    pub(crate) fn add_edges(&mut self, coverage: &[f32], colour: Vec3) {
        for (name, value) in CHANNELS.into_iter().zip(colour.extend(1.0).to_array()) {
            self.add_channel(name, coverage.iter().map(|share| share * value));
        }
    }

    /// Draws any edges over the pixel with this index: sRGB and alpha, not premultiplied.
    pub(super) fn edge_painter(&self) -> impl Fn((usize, Vec4)) -> Vec4 {
        let channels = CHANNELS.map(|name| self.channel(name));
        move |(index, pixel)| {
            let line = Vec4::from(channels.map(|values| values.map_or(0.0, |all| all[index])));
            if line.w <= 0.0 {
                return pixel;
            }
            let colour = (line.truncate() / line.w).saturate().map(linear_to_srgb);
            let alpha = line.w + pixel.w * (1.0 - line.w);
            pixel.truncate().lerp(colour, line.w / alpha).extend(alpha)
        }
    }
}
