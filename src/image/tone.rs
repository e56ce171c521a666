//! Tone curves: from radiance to what a display can show. `wgsl/core/tone.wgsl` has the same
//! for the viewport, and a test holds the two together.

use glam::{Mat3, Vec3};

use crate::settings::ToneCurve;

impl ToneCurve {
    /// Linear in, linear out.
    pub(super) fn apply(self, colour: Vec3) -> Vec3 {
        match self {
            Self::Neutral => neutral(colour),
            Self::Agx => agx(colour),
            Self::Linear => colour,
        }
    }
}

fn neutral(colour: Vec3) -> Vec3 {
    const FRESNEL: f32 = 0.04;
    const KNEE: f32 = 0.8 - FRESNEL;
    const DESATURATION: f32 = 0.15;
    let least = colour.min_element().min(2.0 * FRESNEL);
    let colour = colour - (least - least * least / (4.0 * FRESNEL));
    let peak = colour.max_element();
    if peak <= KNEE {
        return colour;
    }
    let new_peak = 1.0 - (1.0 - KNEE).powi(2) / (peak + 1.0 - 2.0 * KNEE);
    let kept = 1.0 / (DESATURATION * (peak - new_peak) + 1.0);
    Vec3::splat(new_peak).lerp(colour * (new_peak / peak), kept)
}

/// Sobotka's original, with Wrensch's polynomial for the sigmoid. Blender's later AgX is darker.
fn agx(colour: Vec3) -> Vec3 {
    const INSET: Mat3 = Mat3::from_cols_array(&[
        0.842_479, 0.042_328, 0.042_376, 0.078_434, 0.878_469, 0.078_434, 0.079_224, 0.079_166,
        0.879_143,
    ]);
    const STOPS: [f32; 2] = [-12.473_93, 4.026_069];
    const SIGMOID: [f32; 7] = [15.5, -40.14, 31.96, -6.868, 0.4298, 0.1191, -0.002_32];
    let curved = (INSET * colour).map(|value| {
        let x = ((value.max(1e-10).log2() - STOPS[0]) / (STOPS[1] - STOPS[0])).clamp(0.0, 1.0);
        SIGMOID.iter().fold(0.0, |sum, coefficient| sum * x + coefficient)
    });
    (INSET.inverse() * curved).max(Vec3::ZERO).powf(2.2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neutral_returns_a_base_colour_under_its_fresnel_reflection() {
        let base = Vec3::new(0.7, 0.3, 0.1);
        assert!(neutral(base + 0.04).abs_diff_eq(base, 1e-6));
    }

    #[test]
    fn agx_shows_mid_grey_as_128() {
        let shown = crate::math::linear_to_srgb(agx(Vec3::splat(0.18)).y);
        assert_eq!(crate::math::to_byte(shown), 128);
    }

    #[test]
    fn curves_rise_from_black_to_white() {
        for curve in [ToneCurve::Neutral, ToneCurve::Agx] {
            let grey = |stop: i32| curve.apply(Vec3::splat((stop as f32 / 4.0).exp2())).y;
            assert!((-40..15).all(|stop| grey(stop + 1) > grey(stop)), "{curve:?}");
            assert!(curve.apply(Vec3::ZERO).max_element() < 1e-4);
            assert!((0.98..=1.001).contains(&grey(60)), "{curve:?}");
        }
    }
}
