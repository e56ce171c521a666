//! The menu bar, with the mode and the channel at its right.

use egui::{Align, Button, Layout, MenuBar, Ui};
use rayfront::Channel;

use super::render::MODES;
use super::widgets::list;
use crate::platform;
use crate::viewer::Viewer;
use crate::viewer::actions::{Action, Addition};
use crate::viewer::document::Change;

const CHANNELS: [(Channel, &str); 5] = [
    (Channel::Colour, "Colour"),
    (Channel::Albedo, "Albedo"),
    (Channel::Normal, "Normal"),
    (Channel::Depth, "Depth"),
    (Channel::Variance, "Variance"),
];

impl Viewer {
    pub(in crate::viewer) fn menus(&mut self, ui: &mut Ui, is_narrow: bool) {
        use Action::*;
        let style = ui.style().clone();
        MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().button_padding.x = 8.0;
            ui.spacing_mut().item_spacing.x = 0.0;
            ui.menu_button("File", |ui| {
                self.items(ui, &[Open, OpenEnvironment, OpenDemo]);
                self.recent_files(ui);
                ui.separator();
                self.items(ui, &[SaveScene, SaveSceneAs, SaveImage, CopyCommand]);
                if platform::HAS_FILE_SYSTEM {
                    ui.separator();
                    self.items(ui, &[Quit]);
                }
            });
            ui.menu_button("Edit", |ui| self.items(ui, &[Undo, Redo, Deselect]));
            ui.menu_button("Add", |ui| {
                self.items(ui, &[Addition::Sphere, Addition::Box, Addition::Floor].map(Add));
                ui.separator();
                self.items(
                    ui,
                    &[Addition::PointLight, Addition::SpotLight, Addition::Sun].map(Add),
                );
            });
            ui.menu_button("View", |ui| self.items(ui, &[FrameAll, FrameSelection, TogglePanels]));
            ui.menu_button("Help", |ui| {
                self.items(
                    ui,
                    &[Shortcuts, ResetDevice][..1 + usize::from(platform::HAS_FILE_SYSTEM)],
                );
                ui.separator();
                ui.weak(concat!("rayfront ", env!("CARGO_PKG_VERSION")));
            });
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.set_style(style);
                list(ui, "channel", &mut self.channel, &CHANNELS, 96.0).accessible_name("Channel");
                if !is_narrow {
                    self.mode(ui);
                }
            });
        });
    }

    fn items(&mut self, ui: &mut Ui, actions: &[Action]) {
        ui.set_min_width(224.0);
        for &action in actions {
            let shortcut =
                action.shortcut().map(|keys| ui.ctx().format_shortcut(&keys)).unwrap_or_default();
            if ui
                .add_enabled(self.can(action), Button::new(action.label()).shortcut_text(shortcut))
                .clicked()
            {
                self.perform(&ui.ctx().clone(), action);
            }
        }
    }

    fn recent_files(&mut self, ui: &mut Ui) {
        if self.recent.is_empty() {
            return;
        }
        ui.menu_button("Open recent", |ui| {
            for source in self.recent.clone() {
                if ui
                    .button(source.name())
                    .on_hover_text(source.argument().unwrap_or_default())
                    .clicked()
                {
                    self.open(vec![source]);
                }
            }
        });
    }

    fn mode(&mut self, ui: &mut Ui) {
        let Some(document) = &mut self.document else { return };
        let before = document.edited().render.mode.unwrap_or_default();
        let mut mode = before;
        list(ui, "quick mode", &mut mode, &MODES, 150.0).accessible_name("Quick mode");
        if mode != before {
            let changed = document.change(Change::Render, |edited| {
                edited.render.mode = Some(mode);
                Ok(())
            });
            self.report(changed);
        }
    }
}
