//! Edits a material.

use egui::Ui;
use glam::Vec3;

use super::material_uses::Uses;
use super::{hair, medium, textures};
use crate::document::Item;
use crate::scene::split_finish;
use crate::viewer::actions::Action;
use crate::viewer::document::Document;
use crate::viewer::history::Change;
use crate::viewer::widgets::*;
use crate::{AlphaMode, Material, MaterialId, SceneDocument, Volume};

pub fn fields(
    ui: &mut Ui,
    document: &mut Document,
    id: MaterialId,
) -> crate::Result<Option<Action>> {
    let (edited, size) = (document.edited(), document.navigator.scene_size() as f32);
    let mut material = edited.scene.material(id).clone();
    let uses = Uses::of(ui, &edited.scene, id);
    let wanted = ui.push_id(id.index(), |ui| {
        if let Some(grids) = uses.grids {
            medium::rows(ui, &mut material, grids, size);
        }
        if uses.is_only_volumes() {
            return None;
        }
        if uses.curves {
            hair::switch(ui, &mut material);
            ui.push_id("hair", |ui| hair::rows(ui, &mut material));
        }
        if !uses.surfaces && material.hair.is_some() {
            return textures::rows(ui, &mut material, edited);
        }
        base_rows(ui, &mut material);
        let wanted = textures::rows(ui, &mut material, edited);
        layer_rows(ui, &mut material, size);
        wanted
    });
    if material != *edited.scene.material(id) {
        document.change(Change::Contents(Item::Material(id)), |edited| {
            edited.scene.set_material(id, material)
        })?;
    }
    Ok(wanted.inner.map(|slot| Action::OpenTexture(id, slot)))
}

/// What can be put on an object.
pub enum Assigned {
    Preset(Box<Material>),
    Existing(MaterialId),
    /// A copy of the one that it has, to be edited apart from other objects.
    Copy,
}

impl Assigned {
    /// `current` is the material that it takes the place of.
    pub fn add_to(
        self,
        edited: &mut SceneDocument,
        current: MaterialId,
    ) -> crate::Result<MaterialId> {
        match self {
            Self::Existing(id) => Ok(id),
            Self::Copy => edited.copy_material(current),
            Self::Preset(preset) => {
                let name = edited.unused_material_name(&preset.name);
                edited.scene.add_material(Material { name, ..*preset })
            }
        }
    }
}

/// A menu of the scene's materials, and perhaps the presets.
pub fn assign_menu(
    ui: &mut Ui,
    label: &str,
    shown: &str,
    edited: &SceneDocument,
    has_presets: bool,
) -> Option<Assigned> {
    let mut clicked = None;
    let contents = |ui: &mut Ui| {
        if ui.button("A copy of its own").clicked() {
            clicked = Some(Assigned::Copy);
        }
        ui.menu_button("From the scene", |ui| {
            let (materials, height) =
                (Vec::from_iter(edited.listed_materials()), ui.spacing().interact_size.y);
            menu_area(ui).show_rows(ui, height, materials.len(), |ui, rows| {
                for &id in &materials[rows] {
                    if ui
                        .add(egui::Button::new(edited.name_of(Item::Material(id))).truncate())
                        .clicked()
                    {
                        clicked = Some(Assigned::Existing(id));
                    }
                }
            })
        });
        if !has_presets {
            return;
        }
        ui.separator();
        if let Some(preset) = preset_list(ui) {
            clicked = Some(Assigned::Preset(preset.into()));
        }
    };
    row(ui, label, |ui| ui.menu_button(shown, |ui| menu_area(ui).show(ui, contents)).response);
    clicked
}

fn menu_area(ui: &mut Ui) -> egui::ScrollArea {
    ui.set_min_width(170.0);
    egui::ScrollArea::vertical().max_height(360f32.min(0.7 * ui.ctx().content_rect().height()))
}

/// The option that replaces all of a model's materials.
pub fn preset_option(ui: &mut Ui, chosen: &mut Option<String>) {
    if let Some(preset) = preset_menu(ui, "Material", chosen.as_deref().unwrap_or("Its own")) {
        *chosen = Some(preset.name);
    }
    chosen.take_if(|_| row(ui, "", |ui| ui.button("Use its own")).clicked());
}

/// Returns the preset that is clicked.
fn preset_menu(ui: &mut Ui, label: &str, shown: &str) -> Option<Material> {
    let mut clicked = None;
    row(ui, label, |ui| {
        ui.menu_button(shown, |ui| clicked = menu_area(ui).show(ui, preset_list).inner).response
    });
    clicked
}

/// Each metal has its finishes under it.
fn preset_list(ui: &mut Ui) -> Option<Material> {
    let (presets, mut clicked) = (Vec::from_iter(Material::presets()), None);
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
            all => _ = ui.menu_button(&preset.name, |ui| all.iter().for_each(|one| item(ui, one))),
        }
    }
    clicked
}

fn base_rows(ui: &mut Ui, m: &mut Material) {
    if let Some(preset) = preset_menu(ui, "Preset", "Choose") {
        // Its volumes keep their medium, which no preset has.
        *m = Material { grid_medium: m.grid_medium, ..preset.in_place_of(m) };
    }
    colour(ui, "Colour", &mut m.base_colour);
    fraction(ui, "Metallic", &mut m.metallic);
    fraction(ui, "Roughness", &mut m.roughness);
}

/// A layer that the material uses starts unfolded.
fn layer_rows(ui: &mut Ui, m: &mut Material, scene_size: f32) {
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
