//! Chooses an exposure as an incident-light meter would. Dividing what surfaces reflect by their
//! albedo measures the light on them, so a black object stays black and a white one white.

use glam::Vec4;

/// The level at which a white surface in the brightest parts of the picture is shown.
const TARGET: f32 = 1.1;
/// The share of the picture that counts as less bright than those parts.
const PERCENTILE: f32 = 0.95;
/// Within this many stops of the target, a scene is shown as it was lit.
const TOLERANCE: f32 = 0.75;

/// Each cell holds the luminance of scattered light, of albedo, and of all light.
pub(crate) fn stops_for(cells: &[Vec4]) -> f32 {
    let lit =
        cells.iter().filter(|cell| cell.y > 0.004 && cell.x > 0.0).map(|cell| cell.x / cell.y);
    let glowing = cells.iter().map(|cell| cell.z).filter(|&level| level > 0.0);
    // With only lamps or sky in view, dim what would burn out and leave the rest.
    let Some(level) = percentile(lit).or(percentile(glowing).map(|level| level.max(TARGET))) else {
        return 0.0;
    };
    let stops = (TARGET / level).log2();
    // The correction sets in gradually, so that similar views get similar exposures.
    stops * (stops.abs() / TOLERANCE - 1.0).clamp(0.0, 1.0)
}

fn percentile(levels: impl Iterator<Item = f32>) -> Option<f32> {
    let mut levels: Vec<f32> = levels.collect();
    levels.sort_by(f32::total_cmp);
    levels.get((levels.len() as f32 * PERCENTILE) as usize).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lit(albedo: f32, light: f32) -> f32 {
        stops_for(&[Vec4::new(albedo * light, albedo, albedo * light, 0.0); 16])
    }

    #[test]
    fn it_meters_the_light_and_not_the_paint() {
        assert_eq!(lit(0.02, 1.0), 0.0);
        assert_eq!(lit(0.95, 1.0), 0.0);
        assert!((lit(0.5, TARGET * 1024.0) + 10.0).abs() < 1e-3);
        assert!((lit(0.1, TARGET / 32.0) - 5.0).abs() < 1e-3);
        assert_eq!(lit(0.5, 0.0), 0.0);
    }
}
