//! The panels around the picture.

mod camera;
mod light;
mod material;
mod menus;
mod object;
mod outliner;
mod render;
mod sky;
mod statistics;
mod widgets;

use egui::{Button, ScrollArea, Ui};

pub use statistics::Statistics;
pub use widgets::row;

use super::Viewer;
use super::document::Selection;

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    /// The outliner, where it has no panel of its own.
    Scene,
    Selection,
    Camera,
    Sky,
    Render,
    Statistics,
}

const TABS: [(Tab, &str); 6] = [
    (Tab::Scene, "Scene"),
    (Tab::Selection, "Selection"),
    (Tab::Camera, "Camera"),
    (Tab::Sky, "Sky"),
    (Tab::Render, "Render"),
    (Tab::Statistics, "Stats"),
];

impl Viewer {
    pub(super) fn inspector(&mut self, ui: &mut Ui, has_outliner: bool) {
        if self.tab == Tab::Scene && !has_outliner {
            self.tab = Tab::Selection;
        }
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            for &(tab, label) in &TABS[usize::from(!has_outliner)..] {
                if ui.add(Button::selectable(self.tab == tab, label)).clicked() {
                    self.tab = tab;
                }
            }
        });
        ui.separator();
        if self.tab == Tab::Scene {
            return self.outliner(ui);
        }
        let shown = ScrollArea::vertical()
            .id_salt(self.tab as u8)
            .auto_shrink(false)
            .show(ui, |ui| self.tab_contents(ui));
        self.report(shown.inner);
    }

    fn tab_contents(&mut self, ui: &mut Ui) -> rayfront::Result<()> {
        match self.tab {
            Tab::Render => return self.render_panel(ui),
            Tab::Sky => return self.sky_panel(ui),
            Tab::Statistics => self.statistics_panel(ui),
            _ => {}
        }
        let Some(document) = &mut self.document else { return Ok(()) };
        match (self.tab, &mut self.selection) {
            (Tab::Camera, _) => camera::panel(ui, document, &mut self.picks_focus),
            (Tab::Selection, Some(Selection::Instance(id, part))) => {
                object::panel(ui, document, *id, part)
            }
            (Tab::Selection, Some(Selection::Material(id))) => material::panel(ui, document, *id),
            (Tab::Selection, Some(Selection::Light(id))) => light::panel(ui, document, *id),
            (Tab::Selection, None) => {
                ui.add_space(8.0);
                ui.weak("Click something in the picture or in the scene's list to edit it.");
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
