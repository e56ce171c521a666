//! Lists the scene's cameras, objects, lights and materials. Only the rows in view are laid out.

use egui::{Button, Color32, RichText, ScrollArea, TextEdit, Ui, vec2};
use glam::Vec3;

use crate::viewer::actions::Action;
use crate::viewer::document::Document;
use crate::viewer::selection::Selection;
use crate::viewer::widgets::name_or;
use crate::{InstanceId, LightId, MaterialId, Scene};

const ROW_HEIGHT: f32 = 22.0;
/// At most this many of each kind are listed. The rest can be found by searching.
const MAX_LISTED: usize = 5000;

#[derive(Clone, Copy)]
enum Row {
    Heading(&'static str, usize),
    Camera(usize),
    Instance(InstanceId),
    Light(LightId),
    Material(MaterialId),
    More,
}

/// Returns the change of selection that a click asks for.
pub fn panel(ui: &mut Ui, search: &mut String, document: Option<&mut Document>) -> Option<Action> {
    ui.add(
        TextEdit::singleline(search)
            .hint_text("Search the scene")
            .margin(vec2(8.0, 4.0))
            .desired_width(f32::INFINITY),
    );
    let document = document?;
    let (scene, view) = (&document.edited().scene, &document.edited().camera);
    let folded_id = ui.scope_id().with("folded");
    let mut folded: Vec<&str> = ui.data(|data| data.get_temp(folded_id)).unwrap_or_default();
    let rows = rows(scene, &search.to_lowercase(), &folded);

    let mut clicked = None;
    ui.spacing_mut().item_spacing.y = 0.0;
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, rows.len(), |ui, range| {
        for &row in &rows[range] {
            let is_current = match (row, document.selection) {
                (Row::Camera(index), _) => scene.cameras()[index].position == view.position,
                (Row::Instance(id), Some(Selection::Instance(selected, _))) => id == selected,
                _ => document.selection.is_some() && row.selection() == document.selection,
            };
            if row.show(ui, scene, is_current) {
                clicked = Some(row);
            }
        }
    });
    match clicked {
        Some(Row::Heading(name, _)) if folded.contains(&name) => {
            folded.retain(|other| *other != name)
        }
        Some(Row::Heading(name, _)) => folded.push(name),
        Some(Row::Camera(index)) => document.look_through(scene.cameras()[index].clone()),
        Some(row) => return Some(row.selection().map_or(Action::Deselect, Action::Select)),
        None => {}
    }
    ui.data_mut(|data| data.insert_temp(folded_id, folded));
    None
}

fn rows(scene: &Scene, filter: &str, folded: &[&str]) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut group = |name, all: &mut dyn ExactSizeIterator<Item = Row>| {
        let count = all.len();
        let matching =
            all.filter(|row| filter.is_empty() || row.name(scene).to_lowercase().contains(filter));
        let mut found: Vec<_> = matching.take(MAX_LISTED + 1).collect();
        found.get_mut(MAX_LISTED).into_iter().for_each(|last| *last = Row::More);
        rows.extend((!found.is_empty()).then_some(Row::Heading(name, count)));
        rows.extend(found.into_iter().filter(|_| !folded.contains(&name)));
    };
    group("Cameras", &mut (0..scene.cameras().len()).map(Row::Camera));
    group("Lights", &mut scene.lights().map(|(id, _)| Row::Light(id)));
    group("Objects", &mut scene.instances().map(|(id, _)| Row::Instance(id)));
    group("Materials", &mut scene.materials().map(|(id, _)| Row::Material(id)));
    rows
}

impl Row {
    fn selection(self) -> Option<Selection> {
        match self {
            Self::Instance(id) => Some(Selection::Instance(id, None)),
            Self::Light(id) => Some(Selection::Light(id)),
            Self::Material(id) => Some(Selection::Material(id)),
            _ => None,
        }
    }

    fn name(self, scene: &Scene) -> String {
        match self {
            Self::Heading(name, _) => name.into(),
            Self::Camera(index) => name_or(&scene.cameras()[index].name, "Camera", index),
            Self::Instance(id) => name_or(&scene.instance(id).name, "Object", id.index()),
            Self::Light(id) => name_or(&scene.light(id).name, "Light", id.index()),
            Self::Material(id) => name_or(&scene.material(id).name, "Material", id.index()),
            Self::More => "Search to find the rest".into(),
        }
    }

    fn swatch(self, scene: &Scene) -> Option<Color32> {
        let colour: Vec3 = match self {
            Self::Light(id) => scene.light(id).intensity,
            Self::Material(id) => scene.material(id).base_colour.max(scene.material(id).emission),
            _ => return None,
        };
        let [red, green, blue] = (colour / colour.max_element().max(1.0)).to_array();
        Some(egui::Rgba::from_rgb(red, green, blue).into())
    }

    /// Returns whether it was clicked.
    fn show(self, ui: &mut Ui, scene: &Scene, is_current: bool) -> bool {
        let name = RichText::new(self.name(scene));
        let (button, indent) = match self {
            Self::Heading(_, count) => (
                Button::selectable(false, name.small().weak())
                    .right_text(RichText::new(count.to_string()).small().weak()),
                6.0,
            ),
            _ => (Button::selectable(is_current, name).right_text(""), 14.0),
        };
        ui.spacing_mut().button_padding.x = indent;
        let response = ui.add(button.truncate().min_size(vec2(ui.available_width(), ROW_HEIGHT)));
        if let Some(colour) = self.swatch(scene) {
            ui.painter().circle_filled(response.rect.right_center() - vec2(10.0, 0.0), 4.0, colour);
        }
        response.clicked()
    }
}
