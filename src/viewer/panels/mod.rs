//! The panels around the picture. Each edits the state that it is given, or returns an action.

mod backdrop;
mod camera;
mod drawing;
mod file;
mod hair;
mod inspector;
mod light;
mod material;
mod material_uses;
mod medium;
mod menus;
mod object;
mod options;
mod outliner;
mod pass_times;
mod render;
mod selection;
mod sky;
mod statistics;
mod status;
mod textures;
mod timeline;
mod visibility;

use egui::Ui;

use super::actions::Action;
use super::document::Document;
use super::layout::{self, Layout};
use super::notices::Notices;
use super::platform::Platform;
use super::preview::Preview;
use inspector::Inspector;
use outliner::Outliner;
use timeline::Timeline;

pub struct Panels {
    /// Whether the outliner and the inspector are hidden. The bars always show.
    pub are_hidden: bool,
    pub inspector: Inspector,
    pub timeline: Timeline,
    outliner: Outliner,
}

impl Panels {
    pub fn new() -> Self {
        Self {
            are_hidden: false,
            inspector: Inspector::new(),
            timeline: Timeline::default(),
            outliner: Outliner::default(),
        }
    }

    /// Forgets what it knew of the scene before.
    pub fn start_scene(&mut self) {
        (self.timeline, self.outliner) = Default::default();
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
        let is_narrow = Layout::of(window) != Layout::Wide;
        let mut actions = Vec::new();
        layout::menu_bar().show(ui, |ui| {
            let (document, channel) = (document.as_deref_mut(), &mut preview.channel);
            let clicked = menus::bar::<P>(ui, document, recent, channel, is_narrow);
            actions.extend(notices.report(clicked).flatten());
        });
        layout::status_bar().show(ui, |ui| {
            let info = notices.info(ui);
            status::bar(ui, document.as_deref(), preview, info, is_narrow)
        });
        if !self.are_hidden {
            // It comes first, so that what is being typed is taken before a click in the list selects another thing.
            layout::inspector(window).show(ui, |ui| {
                let outliner = is_narrow.then_some(&mut self.outliner);
                let clicked = self.inspector.show(
                    ui,
                    outliner,
                    document.as_deref_mut(),
                    preview,
                    picks_focus,
                );
                actions.extend(notices.report(clicked).flatten());
            });
            if !is_narrow {
                let clicked = layout::outliner()
                    .show(ui, |ui| self.outliner.show(ui, document.as_deref_mut()));
                actions.extend(notices.report(clicked.inner).flatten());
            }
        }
        notices.show(ui);
        notices.report(document.map_or(Ok(()), |document| self.timeline.show(ui, document)));
        actions
    }
}
