//! Edits what fills a volume.

use egui::Ui;

use super::material_uses::Grids;
use crate::Material;
use crate::viewer::widgets::*;

/// Only the rows that these grids give an effect.
pub fn rows(ui: &mut Ui, material: &mut Material, grids: Grids, scene_size: f32) {
    let before = material.grid_medium.unwrap_or_default();
    let (mut medium, most) = (before, 1000.0 / scene_size);
    if grids.density {
        tinted(ui, ["Extinction", "Density"], &mut medium.density, most);
        colour(ui, "Albedo", &mut medium.albedo);
        slider(ui, "Forward scatter", &mut medium.anisotropy, -0.95..=0.95);
    }
    if grids.emission || grids.temperature {
        tinted(ui, ["Glow tint", "Glow"], &mut medium.emission, most);
    }
    if grids.temperature {
        log_slider(ui, "Kelvins per unit", &mut medium.temperature, 0.0..=10_000.0);
    }
    if medium != before {
        material.grid_medium = Some(medium);
    }
}
