//! The menu bar, with the mode and the channel at its right.

use egui::{Align, Button, Layout, MenuBar, Ui};

use super::render::MODES;
use crate::Channel;
use crate::viewer::actions::Action;
use crate::viewer::additions::Addition;
use crate::viewer::document::Document;
use crate::viewer::history::Change;
use crate::viewer::platform::{Platform, Source};
use crate::viewer::widgets::combo_box;

const CHANNELS: [(Channel, &str); 5] = [
    (Channel::Colour, "Colour"),
    (Channel::Albedo, "Albedo"),
    (Channel::Normal, "Normal"),
    (Channel::Depth, "Depth"),
    (Channel::Variance, "Variance"),
];

/// Returns the item that was clicked.
pub fn bar<P: Platform>(
    ui: &mut Ui,
    document: Option<&mut Document>,
    recent: &[P::Source],
    channel: &mut Channel,
    is_narrow: bool,
) -> crate::Result<Option<Action>> {
    let style = ui.style().clone();
    let bar = MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 8.0;
        ui.spacing_mut().item_spacing.x = 0.0;
        let mut menus = Menus { document: document.as_deref(), clicked: None };
        menus.show::<P>(ui, recent);
        let clicked = menus.clicked;
        let lists = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.set_style(style);
            combo_box(ui, "channel", channel, &CHANNELS, 96.0).accessible_name("Channel");
            document.filter(|_| !is_narrow).map_or(Ok(()), |document| mode(ui, document))
        });
        lists.inner.map(|()| clicked)
    });
    bar.inner
}

struct Menus<'a> {
    document: Option<&'a Document>,
    clicked: Option<Action>,
}

impl Menus<'_> {
    fn show<P: Platform>(&mut self, ui: &mut Ui, recent: &[P::Source]) {
        use Action::*;
        ui.menu_button("File", |ui| {
            self.items(ui, &[Open, OpenEnvironment, OpenBackground, OpenDemo]);
            self.recent_files(ui, recent);
            ui.separator();
            self.items(ui, &[SaveScene, SaveSceneAs, SaveImage, CopyCommand]);
            if P::HAS_FILE_SYSTEM {
                ui.separator();
                self.items(ui, &[Quit]);
            }
        });
        ui.menu_button("Edit", |ui| self.items(ui, &[Undo, Redo, Deselect]));
        ui.menu_button("Add", |ui| {
            self.items(ui, &[Addition::Sphere, Addition::Box, Addition::Floor].map(Add));
            ui.separator();
            self.items(ui, &[Addition::PointLight, Addition::SpotLight, Addition::Sun].map(Add));
            self.items(ui, &[Addition::Softbox, Addition::RoundSoftbox].map(Add));
        });
        ui.menu_button("View", |ui| self.items(ui, &[FrameAll, FrameSelection, TogglePanels]));
        ui.menu_button("Help", |ui| {
            self.items(ui, &[Shortcuts, ResetDevice][..1 + usize::from(P::HAS_FILE_SYSTEM)]);
            ui.separator();
            ui.weak(concat!("rayfront ", env!("CARGO_PKG_VERSION")));
        });
    }

    fn items(&mut self, ui: &mut Ui, actions: &[Action]) {
        ui.set_min_width(224.0);
        for &action in actions {
            let shortcut =
                action.shortcut().map(|keys| ui.ctx().format_shortcut(&keys)).unwrap_or_default();
            if ui
                .add_enabled(
                    action.is_enabled(self.document),
                    Button::new(action.label()).shortcut_text(shortcut),
                )
                .clicked()
            {
                self.clicked = Some(action);
            }
        }
    }

    fn recent_files(&mut self, ui: &mut Ui, recent: &[impl Source]) {
        if recent.is_empty() {
            return;
        }
        ui.menu_button(Action::OpenRecent(0).label(), |ui| {
            for (index, source) in recent.iter().enumerate() {
                let path = source.cli_argument().unwrap_or_default();
                if ui.button(source.name()).on_hover_text(path).clicked() {
                    self.clicked = Some(Action::OpenRecent(index));
                }
            }
        });
    }
}

fn mode(ui: &mut Ui, document: &mut Document) -> crate::Result<()> {
    let before = document.edited().render.mode.unwrap_or_default();
    let mut mode = before;
    combo_box(ui, "quick mode", &mut mode, &MODES, 150.0).accessible_name("Quick mode");
    if mode == before {
        return Ok(());
    }
    document.change(Change::Render, |edited| {
        edited.render.mode = Some(mode);
        Ok(())
    })
}
