//! Lists the scene's cameras, lights, objects and materials, with each model as its file's tree. Only
//! the rows in view are laid out.

use std::collections::{HashMap, HashSet};

use egui::{
    Button, Color32, Rect, RichText, Role, ScrollArea, Sense, TextEdit, Ui, WidgetInfo, vec2,
};
use glam::Vec3;

use super::menus;
use crate::SceneDocument;
use crate::document::Item;
use crate::viewer::actions::Action;
use crate::viewer::document::Document;
use crate::viewer::{editing, icons};

const ROW_HEIGHT: f32 = 22.0;
const INDENT: f32 = 11.0;
/// At most this many rows are listed under each heading. The rest can be found by searching.
const MAX_LISTED: usize = 5000;
/// A tree starts unfolded if it has no more nodes than this, and the scene no more models.
const SMALL_TREE: usize = 40;
const FEW_MODELS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Row {
    Heading(&'static str),
    /// With its depth in the tree.
    Item(Item, usize),
    More,
}

#[derive(Default)]
pub struct Outliner {
    search: String,
    folded_headings: HashSet<&'static str>,
    /// What the user has folded or unfolded.
    is_open: HashMap<Item, bool>,
    /// The last item of the selection as the list last saw it.
    revealed: Option<Item>,
}

impl Outliner {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        document: Option<&mut Document>,
    ) -> crate::Result<Option<Action>> {
        let Some(document) = document else { return Ok(None) };
        egui::Sides::new().shrink_left().show(
            ui,
            |ui| {
                ui.add(
                    TextEdit::singleline(&mut self.search)
                        .hint_text("Search")
                        .margin(vec2(8.0, 4.0))
                        .desired_width(f32::INFINITY),
                )
            },
            |ui| {
                let is_additive = &mut document.selection.is_additive;
                *is_additive ^= ui
                    .add(Button::new("Several").selected(*is_additive))
                    .on_hover_text("Each click adds to the selection")
                    .clicked();
            },
        );
        let (edited, last) = (document.edited(), document.selection.items().last().copied());
        let is_new = std::mem::replace(&mut self.revealed, last) != last;
        let revealed = last.filter(|_| is_new);
        self.is_open.extend(
            revealed.into_iter().flat_map(|item| edited.ancestors(item)).map(|above| (above, true)),
        );
        let rows = self.rows(edited);

        let mut clicked = Ok(None);
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut area = ScrollArea::vertical().auto_shrink(false);
        let (offset_id, height) =
            (ui.scope_id().with("offset"), ui.available_height() - ROW_HEIGHT);
        if let Some(index) =
            rows.iter().position(|row| matches!(row, Row::Item(item, _) if Some(*item) == revealed))
        {
            let (top, offset) = (
                index as f32 * ROW_HEIGHT,
                ui.data(|data| data.get_temp(offset_id)).unwrap_or(0f32),
            );
            area = area.vertical_scroll_offset(offset.max(top - height).min(top));
        }
        let shown = area.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, range| {
            for index in range {
                let asked = ui.push_id(index, |ui| self.show_row(ui, &rows, index, document)).inner;
                if !matches!(asked, Ok(None)) {
                    clicked = asked;
                }
            }
        });
        ui.data_mut(|data| data.insert_temp(offset_id, shown.state.clamped_offset().y));
        clicked
    }

    fn is_open(&self, edited: &SceneDocument, item: Item) -> bool {
        let (Item::Model(model) | Item::Node(model, _)) = item else { return false };
        let is_small = edited.models[model].contents.nodes.len() <= SMALL_TREE;
        let by_default =
            if item == Item::Model(model) { edited.models.len() <= FEW_MODELS } else { is_small };
        self.is_open.get(&item).copied().unwrap_or(by_default)
    }

    fn rows(&self, edited: &SceneDocument) -> Vec<Row> {
        let (filter, mut rows) = (self.search.trim().to_lowercase(), Vec::new());
        let mut group = |heading, top: Box<dyn Iterator<Item = Item> + '_>| {
            let (start, mut open) = (rows.len(), vec![top]);
            while let Some(siblings) = open.last_mut() {
                let Some(item) = siblings.next() else {
                    open.pop();
                    continue;
                };
                if filter.is_empty() {
                    rows.push(Row::Item(item, open.len() - 1));
                } else if edited.name_of(item).to_lowercase().contains(&filter) {
                    rows.push(Row::Item(item, 0));
                }
                if rows.len() - start > MAX_LISTED {
                    rows[start + MAX_LISTED] = Row::More;
                    break;
                }
                if !filter.is_empty() || self.is_open(edited, item) {
                    open.push(Box::new(edited.children(item)));
                }
            }
            if rows.len() > start {
                rows.insert(start, Row::Heading(heading));
                rows.truncate(if self.folded_headings.contains(heading) {
                    start + 1
                } else {
                    usize::MAX
                });
            }
        };
        group("Cameras", Box::new((0..edited.scene.cameras().len()).map(Item::Camera)));
        group("Lights", Box::new(edited.top_lights()));
        group("Objects", Box::new(edited.top_objects()));
        group("Section planes", Box::new((0..edited.section_planes().len()).map(Item::Section)));
        group("Materials", Box::new(edited.listed_materials().map(Item::Material)));
        rows
    }

    fn show_row(
        &mut self,
        ui: &mut Ui,
        rows: &[Row],
        index: usize,
        document: &mut Document,
    ) -> crate::Result<Option<Action>> {
        let edited = document.edited();
        let size = vec2(ui.available_width(), ROW_HEIGHT);
        let (item, depth) = match rows[index] {
            Row::Item(item, depth) => (item, depth),
            Row::Heading(name) => {
                let button =
                    Button::selectable(false, RichText::new(name).small().weak()).right_text("");
                if ui.add(button.min_size(size)).clicked() && !self.folded_headings.remove(name) {
                    self.folded_headings.insert(name);
                }
                return Ok(None);
            }
            Row::More => {
                ui.add_sized(
                    size,
                    egui::Label::new(RichText::new("Search to find the rest").weak()),
                );
                return Ok(None);
            }
        };
        let (name, is_hidden, is_selected) =
            (edited.name_of(item), edited.is_hidden(item), document.selection.contains(item));
        let (rect, row) = ui.allocate_exact_size(size, Sense::click());
        row.widget_info(|| WidgetInfo::selected(Role::Button, true, is_selected, &name));
        let look = ui.style().interact_selectable(&row, is_selected);
        if is_selected || row.hovered() || row.has_focus() {
            ui.painter().rect_filled(rect, look.corner_radius, look.weak_bg_fill);
        }
        let square = |left: f32| {
            Rect::from_min_size(egui::pos2(left, rect.top()), vec2(ROW_HEIGHT, ROW_HEIGHT))
        };
        let (fold, eye) = (
            square(rect.left() + (depth as f32 * INDENT).min(size.x / 2.0)),
            square(rect.right() - ROW_HEIGHT),
        );
        let weak = ui.visuals().weak_text_color();
        let colour =
            if is_hidden == Some(true) { weak.gamma_multiply(0.7) } else { look.text_color() };
        let text = egui::WidgetText::from(&name).into_galley(
            ui,
            Some(egui::TextWrapMode::Truncate),
            eye.left() - fold.right(),
            egui::TextStyle::Button,
        );
        ui.painter().galley(
            egui::pos2(fold.right() - 2.0, rect.center().y - text.size().y / 2.0),
            text,
            colour,
        );

        let small_button = |rect, label: String| {
            let button = ui.interact(rect, ui.scope_id().with(&label), Sense::click());
            button.widget_info(|| WidgetInfo::labeled(Role::Button, true, &label));
            (button.clicked(), if button.hovered() { Color32::WHITE } else { weak })
        };
        if self.search.trim().is_empty() && edited.children(item).next().is_some() {
            let is_open = self.is_open(edited, item);
            let (is_clicked, colour) =
                small_button(fold, format!("{} {name}", if is_open { "Fold" } else { "Unfold" }));
            icons::triangle(ui.painter(), fold.center(), 4.5, is_open, colour);
            self.is_open.extend(is_clicked.then_some((item, !is_open)));
        } else if let Some(colour) = swatch(edited, item) {
            ui.painter().circle_filled(fold.center(), 4.0, colour);
        }
        if let Some(is_hidden) = is_hidden {
            let (is_clicked, colour) =
                small_button(eye, format!("{} {name}", if is_hidden { "Show" } else { "Hide" }));
            icons::eye(ui.painter(), eye.center(), !is_hidden, colour);
            if is_clicked {
                return editing::toggle_hidden(document, &[item]).map(|()| None);
            }
        }

        if row.clicked() || (row.secondary_clicked() && !is_selected) {
            select(document, rows, item, ui.input(|input| input.modifiers));
        }
        let mut asked = row.double_clicked().then_some(Action::Rename);
        row.context_menu(|ui| asked = menus::for_selection(ui, document));
        Ok(asked)
    }
}

/// With Shift, all from the item that was selected first. A click on a camera also looks through it.
fn select(document: &mut Document, rows: &[Row], item: Item, modifiers: egui::Modifiers) {
    let listed = Vec::from_iter(
        rows.iter().filter_map(|row| if let Row::Item(item, _) = row { Some(*item) } else { None }),
    );
    let position = |wanted: &Item| listed.iter().position(|other| other == wanted);
    match document
        .selection
        .items()
        .first()
        .and_then(position)
        .zip(position(&item))
        .filter(|_| modifiers.shift)
    {
        Some((from, to)) if from <= to => document.selection.set(listed[from..=to].iter().copied()),
        Some((from, to)) => document.selection.set(listed[to..=from].iter().rev().copied()),
        None => document.selection.click(Some(item), modifiers.command),
    }
    if let Some(Item::Camera(index)) = document.selection.only() {
        document.look_through(document.edited().scene.cameras()[index].clone());
    }
}

fn swatch(edited: &SceneDocument, item: Item) -> Option<Color32> {
    let colour: Vec3 = match edited.meaning(item) {
        Item::Light(id) => edited.scene.light(id).intensity,
        Item::Material(id) => {
            edited.scene.material(id).base_colour.max(edited.scene.material(id).emission)
        }
        _ => return None,
    };
    let [red, green, blue] = (colour / colour.max_element().max(1.0)).to_array();
    Some(egui::Rgba::from_rgb(red, green, blue).into())
}
