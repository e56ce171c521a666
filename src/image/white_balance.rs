//! Makes a coloured light look white, as the eye does.

use glam::{DMat3, DVec2, DVec3, Mat3, Vec3, Vec4};

use crate::math::{BRADFORD, luminance, percentile, smoothstep};
use crate::settings::WhiteBalance;

const REC709_TO_XYZ: DMat3 = DMat3::from_cols_array(&[
    0.412_391, 0.212_639, 0.019_331, 0.357_584, 0.715_169, 0.119_195, 0.180_481, 0.072_192,
    0.950_532,
]);
/// Light above the level that this share of the picture stays under gets no more say, since a patch
/// of sun burns out whatever its colour.
const ORDINARY: f32 = 0.9;
/// A metered light is taken to have at least this much of each primary, beside its strongest. Light of a
/// purer colour is meant to be seen as coloured.
const LEAST_PRIMARY: f32 = 0.125;

/// The colour of the light that falls on a picture's paler surfaces, from the meter's cells.
pub(crate) fn illuminant_for(incident: &[Vec4]) -> Vec3 {
    let cells = incident.iter().filter(|cell| cell.w > 0.0 && cell.truncate().max_element() > 0.0);
    let lights = cells.map(|cell| (cell.truncate() / cell.w, cell.w));
    let ordinary = percentile(lights.clone().map(|(light, _)| luminance(light)), ORDINARY);
    let limited = |light| light * (ordinary.unwrap_or(0.0) / luminance(light)).min(1.0);
    let sum: Vec3 = lights.map(|(light, weight)| limited(light) * weight).sum();
    let colour = sum / sum.max_element();
    if colour.is_finite() { colour.max(Vec3::splat(LEAST_PRIMARY)) } else { Vec3::ONE }
}

/// The Bradford transform that takes the chosen light to a white of the same luminance.
pub(crate) fn balance_for(choice: Option<WhiteBalance>, metered: Vec3) -> Mat3 {
    let light = match choice {
        None => return Mat3::IDENTITY,
        Some(WhiteBalance::Auto) => REC709_TO_XYZ * metered.as_dvec3(),
        Some(WhiteBalance::Kelvin(kelvin)) => {
            let xy = chromaticity(kelvin.clamp(2000.0, 25000.0));
            xy.extend(1.0 - xy.x - xy.y)
        }
    };
    let to_cones = BRADFORD * REC709_TO_XYZ;
    let gains = (to_cones * DVec3::ONE) / (BRADFORD * light / light.y);
    (to_cones.inverse() * DMat3::from_diagonal(gains) * to_cones).as_mat3()
}

/// As in cameras: a black body for lamps (Kim et al. 2002), and from 5,000 K on the CIE's daylight.
fn chromaticity(kelvin: f32) -> DVec2 {
    let polynomial = |terms: &[f64], x: f64| terms.iter().fold(0.0, |sum, term| sum * x + term);
    let inverse = 1e3 / f64::from(kelvin);
    let x = polynomial(&[-0.266_123_9, -0.234_358_9, 0.877_695_6, 0.179_910], inverse);
    let lamp = match kelvin {
        ..2222.0 => [-1.106_381_4, -1.348_110_2, 2.185_558_32, -0.202_196_83],
        _ => [-0.954_947_6, -1.374_185_93, 2.091_370_15, -0.167_488_67],
    };
    let lamp = DVec2::new(x, polynomial(&lamp, x));
    let x = match kelvin {
        ..7000.0 => polynomial(&[-4.607, 2.9678, 0.099_11, 0.244_063], inverse),
        _ => polynomial(&[-2.0064, 1.9018, 0.247_48, 0.237_04], inverse),
    };
    let daylight = DVec2::new(x, polynomial(&[-3.0, 2.87, -0.275], x));
    lamp.lerp(daylight, smoothstep(4000.0, 5000.0, kelvin).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_standard_illuminants_become_white() {
        // A, D50, D65 and D75.
        for (kelvin, x, y) in [
            (2856.0, 0.44757, 0.40745),
            (5003.0, 0.34567, 0.3585),
            (6504.0, 0.31271, 0.32902),
            (7504.0, 0.29902, 0.31485),
        ] {
            let light = (REC709_TO_XYZ.inverse() * DVec3::new(x, y, 1.0 - x - y) / y).as_vec3();
            for choice in [WhiteBalance::Kelvin(kelvin), WhiteBalance::Auto] {
                let shown = balance_for(Some(choice), light) * light;
                assert!(shown.abs_diff_eq(Vec3::ONE, 0.01), "{choice:?}: {shown}");
            }
        }
    }

    #[test]
    fn the_meter_follows_the_room_and_not_a_patch_of_sun() {
        let warm = Vec3::new(1.0, 0.7, 0.4);
        let cells = [vec![warm.extend(1.0) * 0.5; 97], vec![Vec4::new(50.0, 50.0, 50.0, 0.5); 3]];
        assert!(illuminant_for(&cells.concat()).abs_diff_eq(warm, 0.02));
        assert_eq!(illuminant_for(&[Vec4::ZERO]), Vec3::ONE);
        assert_eq!(illuminant_for(&[Vec4::new(1.0, 0.0, 0.0, 1.0)]).z, LEAST_PRIMARY);
    }
}
