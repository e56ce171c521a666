//! The panels around the picture. Each edits the state that it is given, or returns an action.

mod camera;
mod drawing;
mod file;
mod inspector;
mod light;
mod material;
mod menus;
mod object;
mod options;
mod outliner;
mod pass_times;
mod render;
mod sky;
mod statistics;
mod status;
mod visibility;

use egui::Ui;

use super::actions::Action;
use super::document::Document;
use super::layout;
use super::notices::Notices;
use super::platform::Platform;
use super::preview::Preview;
use inspector::Inspector;

pub struct Panels {
    /// Whether the outliner and the inspector are hidden. The two bars always show.
    pub are_hidden: bool,
    pub inspector: Inspector,
    /// The text in the outliner's search field.
    search: String,
}

impl Panels {
    pub fn new() -> Self {
        Self { are_hidden: false, inspector: Inspector::new(), search: String::new() }
    }

    /// Returns the actions that the user asked for.
    pub fn show<P: Platform>(
        &mut self,
        ui: &mut Ui,
        mut document: Option<&mut Document>,
        preview: &mut Preview,
        recent: &[P::Source],
        picks_focus: &mut bool,
        notices: &mut Notices,
    ) -> Vec<Action> {
        let window = ui.max_rect().size();
        let is_narrow = layout::is_narrow(window);
        let mut actions = Vec::new();
        layout::menu_bar().show(ui, |ui| {
            let (document, channel) = (document.as_deref_mut(), &mut preview.channel);
            let clicked = menus::bar::<P>(ui, document, recent, channel, is_narrow);
            actions.extend(notices.report(clicked).flatten());
        });
        layout::status_bar()
            .show(ui, |ui| status::bar(ui, document.as_deref(), preview, is_narrow));
        if self.are_hidden {
            return actions;
        }
        if !is_narrow {
            layout::outliner().show(ui, |ui| {
                actions.extend(outliner::panel(ui, &mut self.search, document.as_deref_mut()));
            });
        }
        layout::inspector(window).show(ui, |ui| {
            let search = is_narrow.then_some(&mut self.search);
            let clicked = self.inspector.show(ui, search, document, preview, picks_focus);
            actions.extend(notices.report(clicked).flatten());
        });
        actions
    }
}
