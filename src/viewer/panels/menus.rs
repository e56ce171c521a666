//! The menu bar, with the mode and the channel at its right.

use egui::{Align, Button, Layout, MenuBar, Ui};

use super::render::MODES;
use crate::Channel;
use crate::viewer::actions::{Action, Edit, Tool};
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

const FOR_SELECTION: [Action; 6] = [
    Action::Edit(Edit::Duplicate),
    Action::Edit(Edit::Delete),
    Action::Edit(Edit::Hide),
    Action::Edit(Edit::Drop),
    Action::Rename,
    Action::Edit(Edit::SelectModel),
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

/// The menu of a right click on something. Returns the item that was clicked.
pub fn for_selection(ui: &mut Ui, document: &Document) -> Option<Action> {
    let mut menus = Menus { document: Some(document), clicked: None };
    menus.items(ui, &FOR_SELECTION);
    menus.items(ui, &[Action::FrameSelection]);
    menus.clicked
}

/// It scrolls in a window that is too low for it.
fn menu(ui: &mut Ui, title: &str, items: impl FnOnce(&mut Ui)) {
    let tallest = ui.ctx().content_rect().height() - 56.0;
    ui.menu_button(title, |ui| {
        egui::ScrollArea::vertical()
            .max_height(tallest)
            .min_scrolled_height(tallest)
            .show(ui, items)
    });
}

struct Menus<'a> {
    document: Option<&'a Document>,
    clicked: Option<Action>,
}

impl Menus<'_> {
    fn show<P: Platform>(&mut self, ui: &mut Ui, recent: &[P::Source]) {
        use Action::*;
        menu(ui, "File", |ui| {
            self.items(ui, &[New, Open, OpenEnvironment, OpenBackground, OpenDemo]);
            self.recent_files(ui, recent);
            ui.separator();
            self.items(ui, &[SaveScene, SaveSceneAs, PackScene, SaveImage, CopyCommand]);
            if P::HAS_FILE_SYSTEM {
                ui.separator();
                self.items(ui, &[Quit]);
            }
        });
        menu(ui, "Edit", |ui| {
            self.items(ui, &[Undo, Redo]);
            ui.separator();
            self.items(ui, &FOR_SELECTION);
            self.items(ui, &[Edit(self::Edit::SelectAll), Deselect]);
            ui.separator();
            self.items(ui, &[Tool::Move, Tool::Rotate, Tool::Scale].map(UseTool));
        });
        menu(ui, "Add", |ui| {
            self.items(ui, &[AddModel]);
            self.items(ui, &[Addition::Sphere, Addition::Box, Addition::Floor].map(Add));
            ui.separator();
            self.items(ui, &[Addition::PointLight, Addition::SpotLight, Addition::Sun].map(Add));
            self.items(ui, &[Addition::Softbox, Addition::RoundSoftbox].map(Add));
            ui.separator();
            self.items(ui, &[Addition::Camera, Addition::SectionPlane].map(Add));
        });
        menu(ui, "View", |ui| self.items(ui, &[FrameAll, FrameSelection, Play, TogglePanels]));
        menu(ui, "Help", |ui| {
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
