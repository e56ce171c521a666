//! Edits a material that makes curves into hair.

use egui::Ui;
use glam::{Mat2, Vec2, Vec3, Vec3Swizzles};

use crate::viewer::widgets::*;
use crate::{Hair, Material};

const MOST_MELANIN: f32 = 10.0;

pub fn switch(ui: &mut Ui, material: &mut Material) {
    let mut is_on = material.hair.is_some();
    if checkbox(ui, "Hair", &mut is_on) {
        material.hair = is_on.then(Hair::default);
    }
}

/// All that hair reads of its material.
pub fn rows(ui: &mut Ui, material: &mut Material) {
    let Material { hair: Some(hair), base_colour, roughness, ior, .. } = material else { return };
    colour(ui, "Colour", base_colour);
    let Vec2 { x: mut eumelanin, y: mut pheomelanin } = melanin_of(hair, *base_colour);
    if log_slider(ui, "Eumelanin", &mut eumelanin, 0.0..=MOST_MELANIN)
        | log_slider(ui, "Pheomelanin", &mut pheomelanin, 0.0..=MOST_MELANIN)
    {
        *base_colour = hair.colour_of_melanin(eumelanin, pheomelanin);
    }
    fraction(ui, "Roughness", roughness);
    fraction(ui, "Radial rough", &mut hair.radial_roughness);
    angle(ui, "Tilt", &mut hair.tilt, -10.0..=10.0);
    slider(ui, "Refraction", ior, 1.0..=3.0);
}

/// The two pigments that give a colour's red and blue, as nearly as any can. A material keeps only
/// the colour.
fn melanin_of(hair: &Hair, colour: Vec3) -> Vec2 {
    // In proportion to the absorption, in which pigments add up.
    let absorption = |own: Vec3| own.xz().map(|own| own.clamp(f32::MIN_POSITIVE, 1.0).ln().powi(2));
    let [brown, red] = Vec2::AXES.map(|unit| absorption(hair.colour_of_melanin(unit.x, unit.y)));
    let wanted = absorption(colour);
    let alone = |pigment: Vec2| wanted.dot(pigment) / pigment.length_squared();
    match Mat2::from_cols(brown, red).inverse() * wanted {
        // Less than this is rounding.
        both if both.y < 1e-4 => Vec2::X * alone(brown),
        both if both.x < 1e-4 => Vec2::Y * alone(red),
        both => both,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_colour_gives_its_pigments_back() {
        let hair = Hair { radial_roughness: 0.7, ..Hair::default() };
        for pigments in [[0.0, 0.0], [0.3, 0.0], [0.0, 2.0], [8.0, 1.5]].map(Vec2::from) {
            let found = melanin_of(&hair, hair.colour_of_melanin(pigments.x, pigments.y));
            assert!(found.abs_diff_eq(pigments, 1e-3), "{found} for {pigments}");
        }
        for colour in [Vec3::ZERO, Vec3::X, Vec3::Z] {
            let found = melanin_of(&hair, colour);
            assert!(found.is_finite() && found.min_element() >= 0.0, "{found} for {colour}");
        }
    }
}
