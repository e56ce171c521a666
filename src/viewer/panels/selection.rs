//! The Selection tab: the name of what is selected, what can be done to it, and its own rows.

use egui::{Button, Ui};

use super::{drawing, light, material, object};
use crate::Camera;
use crate::document::Item;
use crate::viewer::actions::{Action, Edit};
use crate::viewer::document::Document;
use crate::viewer::history::Change;
use crate::viewer::widgets::*;

/// With `renames`, the name's field takes the focus.
pub fn panel(ui: &mut Ui, document: &mut Document, renames: bool) -> crate::Result<Option<Action>> {
    let items = document.selection.items().to_vec();
    match items[..] {
        [] => {
            ui.add_space(8.0);
            ui.weak("Click something in the picture or in the scene's list to edit it, or use the Add menu.");
            return Ok(None);
        }
        // With an id of its own, so that a half-typed name does not pass to the next item.
        [item] if document.edited().can_rename(item) => {
            ui.push_id(item, |ui| name_row(ui, document, item, renames)).inner?
        }
        [item] => title(ui, &document.edited().name_of(item)),
        _ => title(ui, &format!("{} things", grouped(items.len()))),
    }
    let clicked = buttons(ui, document);
    let asked = match document.selection.only().map(|item| (item, document.edited().meaning(item)))
    {
        None => object::surface_rows(ui, document, &items)?,
        Some((_, Item::Material(id))) => material::fields(ui, document, id)?,
        Some((_, Item::Light(id))) => light::panel(ui, document, id)?,
        Some((_, Item::Camera(index))) => camera_rows(ui, document, index).map(|()| None)?,
        Some((_, Item::Section(index))) => {
            drawing::plane_panel(ui, document, index).map(|()| None)?
        }
        Some((item, _)) => {
            object::transform_rows(ui, document, item)?;
            object::surface_rows(ui, document, &items)?
        }
    };
    Ok(clicked.or(asked))
}

fn name_row(
    ui: &mut Ui,
    document: &mut Document,
    item: Item,
    takes_focus: bool,
) -> crate::Result<()> {
    let mut name = document.edited().name_of(item);
    match text_field(ui, "Name", &mut name, "", takes_focus) {
        true => document.change(Change::Command, |edited| edited.rename(item, &name)),
        false => Ok(()),
    }
}

fn buttons(ui: &mut Ui, document: &Document) -> Option<Action> {
    let mut states = document
        .selection
        .items()
        .iter()
        .filter_map(|&item| document.edited().is_hidden(item))
        .peekable();
    let hide =
        if states.peek().is_some() && states.all(|is_hidden| is_hidden) { "Show" } else { "Hide" };
    let choices = [
        (Edit::Duplicate, "Duplicate"),
        (Edit::Hide, hide),
        (Edit::Drop, "Drop"),
        (Edit::Delete, "Delete"),
    ];
    let mut clicked = None;
    ui.columns(choices.len(), |columns| {
        for (ui, (edit, label)) in columns.iter_mut().zip(choices) {
            let action = Action::Edit(edit);
            ui.spacing_mut().button_padding.x = 2.0;
            let button = ui.add_enabled_ui(action.is_enabled(Some(document)), |ui| {
                ui.vertical_centered_justified(|ui| ui.add(Button::new(label))).inner
            });
            clicked =
                button.inner.on_hover_text(action.label()).clicked().then_some(action).or(clicked);
        }
    });
    ui.add_space(4.0);
    clicked
}

fn camera_rows(ui: &mut Ui, document: &mut Document, index: usize) -> crate::Result<()> {
    let own = document.edited().scene.cameras()[index].clone();
    if row(ui, "", |ui| ui.button("Look through it")).clicked() {
        document.look_through(own.clone());
    }
    if !document.edited().is_own_camera(index) {
        ui.weak("It belongs to a model. A duplicate can be changed.");
        return Ok(());
    }
    if !row(ui, "", |ui| ui.button("Give it this view")).clicked() {
        return Ok(());
    }
    document.change(Change::Command, |edited| {
        edited.scene.cameras_mut()[index] =
            Camera { name: own.name, motion: Vec::new(), ..edited.camera.clone() };
        Ok(())
    })
}
