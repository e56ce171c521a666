//! Sets and removes a material's textures.

use egui::{Button, Ui};
use glam::{Affine2, Vec2};

use crate::viewer::widgets::*;
use crate::{Material, SceneDocument, Texture, TextureSlot};

fn label(slot: TextureSlot) -> &'static str {
    use TextureSlot::*;
    match slot {
        BaseColour => "Colour map",
        MetallicRoughness => "Rough, metal",
        Normal => "Normals",
        Occlusion => "Occlusion",
        Emission => "Emission map",
        Specular => "Specular map",
        SpecularColour => "Specular tint",
        SpecularGlossiness => "Glossiness",
        Transmission => "Glass map",
        DiffuseTransmission => "Translucent",
        DiffuseTransmissionColour => "Translucent tint",
        Clearcoat => "Coat map",
        ClearcoatRoughness => "Coat rough",
        ClearcoatNormal => "Coat normals",
        SheenColour => "Sheen colour",
        SheenRoughness => "Sheen rough",
        Anisotropy => "Anisotropy map",
        Iridescence => "Film map",
        IridescenceThickness => "Film depth",
    }
}

/// These have a row even while they are empty. The others are in a menu until they are set.
const USUAL: [TextureSlot; 3] =
    [TextureSlot::BaseColour, TextureSlot::MetallicRoughness, TextureSlot::Normal];

/// Returns the slot for which the user asks to open a file.
pub fn rows(ui: &mut Ui, material: &mut Material, edited: &SceneDocument) -> Option<TextureSlot> {
    let mut wanted = None;
    section(ui, "Textures", !material.textures.is_empty(), |ui| {
        let is_listed =
            |slot: &TextureSlot| USUAL.contains(slot) || material.textures.contains_key(slot);
        let (listed, others): (Vec<_>, Vec<_>) =
            TextureSlot::ALL.iter().copied().partition(is_listed);
        for slot in listed {
            if slot_row(ui, material, slot, edited) {
                wanted = Some(slot);
            }
        }
        let menu = |ui: &mut Ui| {
            for slot in others {
                wanted = ui.button(label(slot)).clicked().then_some(slot).or(wanted);
            }
        };
        row(ui, "", |ui| {
            ui.menu_button("Another map", |ui| egui::ScrollArea::vertical().show(ui, menu)).response
        });

        // A model's own textures keep the layout that it gives them.
        let is_from_file =
            |texture: &&mut Texture| edited.bitmap_files.contains_key(&texture.bitmap);
        let from_files = Vec::from_iter(material.textures.values_mut().filter(is_from_file));
        if let Some(mut repeats) =
            from_files.first().map(|texture| texture.transform.matrix2.x_axis.x)
            && log_slider(ui, "Repeats", &mut repeats, 0.01..=100.0)
        {
            from_files
                .into_iter()
                .for_each(|texture| texture.transform = Affine2::from_scale(Vec2::splat(repeats)));
        }
        if !material.textures.is_empty() {
            ui.small(egui::RichText::new("Each value multiplies its texture.").weak());
        }
    });
    wanted
}

/// Returns whether the user asks to open a file.
fn slot_row(
    ui: &mut Ui,
    material: &mut Material,
    slot: TextureSlot,
    edited: &SceneDocument,
) -> bool {
    let file = material.textures.get(&slot).map(|texture| edited.bitmap_files.get(&texture.bitmap));
    let name = file.map_or("Open…", |path| {
        path.and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or("The model's")
    });
    let button = row(ui, label(slot), |ui| {
        let ends = egui::Sides::new().shrink_left().truncate().show(
            ui,
            |ui| ui.add(Button::new(name).truncate()),
            |ui| {
                file.map(|_| ui.button("Remove").accessible_name(format!("Remove {}", label(slot))))
            },
        );
        if ends.1.is_some_and(|remove| remove.clicked()) {
            material.textures.remove(&slot);
        }
        ends.0
    });
    button.clicked()
}
