//! Edits a material.

use egui::Ui;
use glam::Vec3;

use crate::scene::split_finish;
use crate::viewer::document::Document;
use crate::viewer::history::Change;
use crate::viewer::selection::Selection;
use crate::viewer::widgets::*;
use crate::{AlphaMode, InstanceId, Material, MaterialId, Volume};

pub fn panel(ui: &mut Ui, document: &mut Document, id: MaterialId) -> crate::Result<()> {
    title(ui, &name_or(&document.edited().scene.material(id).name, "Material", id.index()));
    fields(ui, document, id)
}

pub fn fields(ui: &mut Ui, document: &mut Document, id: MaterialId) -> crate::Result<()> {
    let before = document.edited().scene.material(id);
    let mut material = before.clone();
    ui.push_id(id.index(), |ui| edit(ui, &mut material, document.navigator.scene_size() as f32));
    if material == *before {
        return Ok(());
    }
    document.change(Change::Contents(Selection::Material(id)), |edited| {
        edited.scene.set_material(id, material)
    })
}

/// Gives one object alone a new material.
pub fn own_material(ui: &mut Ui, document: &mut Document, id: InstanceId) -> crate::Result<()> {
    let change = Change::Contents(Selection::Instance(id, None));
    if let Some(preset) = preset_menu(ui, "Own material", "Choose") {
        document.change(change, |edited| {
            let material = edited.scene.add_material(preset)?;
            edited.scene.set_instance_material(id, material)
        })?;
        document.selection = Some(Selection::Instance(id, None));
    }
    Ok(())
}

/// The option that replaces all of a model's materials.
pub fn preset_option(ui: &mut Ui, chosen: &mut Option<String>) {
    if let Some(preset) = preset_menu(ui, "Material", chosen.as_deref().unwrap_or("Its own")) {
        *chosen = Some(preset.name);
    }
    chosen.take_if(|_| row(ui, "", |ui| ui.button("Use its own")).clicked());
}

/// A menu of the presets, with each metal's finishes under it. Returns the one that is clicked.
fn preset_menu(ui: &mut Ui, label: &str, shown: &str) -> Option<Material> {
    let mut clicked = None;
    let mut list = |ui: &mut Ui| {
        let presets: Vec<_> = Material::presets().collect();
        let mut item = |ui: &mut Ui, preset: &Material| {
            if ui.button(&preset.name).clicked() {
                clicked = Some(preset.clone());
            }
        };
        for preset in presets.iter().filter(|preset| split_finish(&preset.name).is_none()) {
            let is_finish =
                |other: &&Material| split_finish(&other.name).is_some_and(|s| s.1 == preset.name);
            match &presets.iter().filter(is_finish).collect::<Vec<_>>()[..] {
                [] => item(ui, preset),
                all => {
                    _ = ui.menu_button(&preset.name, |ui| all.iter().for_each(|one| item(ui, one)))
                }
            }
        }
    };
    let scrolled = |ui: &mut Ui| egui::ScrollArea::vertical().max_height(360.0).show(ui, &mut list);
    row(ui, label, |ui| ui.menu_button(shown, scrolled).response);
    clicked
}

/// A layer that the material uses starts unfolded.
fn edit(ui: &mut Ui, m: &mut Material, scene_size: f32) {
    if let Some(preset) = preset_menu(ui, "Preset", "Choose") {
        *m = preset.in_place_of(m);
    }
    colour(ui, "Colour", &mut m.base_colour);
    fraction(ui, "Metallic", &mut m.metallic);
    fraction(ui, "Roughness", &mut m.roughness);
    if !m.textures.is_empty() {
        let count = m.textures.len();
        ui.small(
            egui::RichText::new(format!(
                "Values multiply the material's {count} texture{}.",
                if count == 1 { "" } else { "s" }
            ))
            .weak(),
        );
    }
    section(ui, "Reflection", m.anisotropy > 0.0, |ui| {
        slider(ui, "Refraction", &mut m.ior, 1.0..=3.0);
        fraction(ui, "Specular", &mut m.specular);
        colour(ui, "Tint", &mut m.specular_colour);
        fraction(ui, "Anisotropy", &mut m.anisotropy);
        angle(ui, "Direction", &mut m.anisotropy_rotation, -180.0..=180.0);
        slider(ui, "Normal map", &mut m.normal_scale, 0.0..=4.0);
    });
    section(ui, "Transmission", m.transmission + m.diffuse_transmission > 0.0, |ui| {
        fraction(ui, "Glass", &mut m.transmission);
        fraction(ui, "Translucency", &mut m.diffuse_transmission);
        let mut is_solid = m.volume.is_some();
        if checkbox(ui, "Solid", &mut is_solid) {
            m.volume = is_solid.then(Volume::default);
        }
        if let Some(volume) = &mut m.volume {
            slider(ui, "Dispersion", &mut m.dispersion, 0.0..=5.0);
            medium(ui, volume, scene_size);
        }
    });
    section(ui, "Clear coat", m.clearcoat > 0.0, |ui| {
        fraction(ui, "Coat", &mut m.clearcoat);
        fraction(ui, "Coat roughness", &mut m.clearcoat_roughness);
    });
    section(ui, "Sheen", m.sheen_colour != Vec3::ZERO, |ui| {
        colour(ui, "Fibres", &mut m.sheen_colour);
        fraction(ui, "Spread", &mut m.sheen_roughness);
    });
    section(ui, "Iridescence", m.iridescence > 0.0, |ui| {
        fraction(ui, "Film", &mut m.iridescence);
        slider(ui, "Film refraction", &mut m.iridescence_ior, 1.0..=3.0);
        slider(ui, "Nanometres", &mut m.iridescence_thickness[1], 0.0..=1200.0);
    });
    section(ui, "Emission", m.emission != Vec3::ZERO, |ui| {
        radiance(ui, "Light", &mut m.emission, 1000.0);
        checkbox(ui, "Unlit", &mut m.unlit);
        checkbox(ui, "Shadow catcher", &mut m.shadow_catcher);
    });
    section(ui, "Visibility", m.alpha_mode != AlphaMode::Opaque, |ui| {
        let mask = Some(m.alpha_mode)
            .filter(|mode| matches!(mode, AlphaMode::Mask(_)))
            .unwrap_or(AlphaMode::Mask(0.5));
        choice(
            ui,
            "Coverage",
            &mut m.alpha_mode,
            &[(AlphaMode::Opaque, "Opaque"), (mask, "Cut out"), (AlphaMode::Blend, "Blended")],
        );
        ui.add_enabled_ui(m.alpha_mode != AlphaMode::Opaque, |ui| {
            fraction(ui, "Alpha", &mut m.alpha)
        });
        checkbox(ui, "Two-sided", &mut m.double_sided);
        checkbox(ui, "Only the front emits", &mut m.one_sided_emission);
    });
}

fn medium(ui: &mut Ui, volume: &mut Volume, scene_size: f32) {
    // A clear medium's attenuation distance is infinite, at which no tint would show.
    let mut depth = Some(volume.attenuation_distance)
        .filter(|depth| depth.is_finite())
        .unwrap_or(0.05 * scene_size);
    if colour(ui, "Inside", &mut volume.attenuation_colour)
        | log_slider(ui, "At depth", &mut depth, 1e-4 * scene_size..=10.0 * scene_size)
    {
        volume.attenuation_distance = depth;
    }
    colour(ui, "Scattering", &mut volume.scattering_albedo);
}
