//! The tabs beside or below the picture.

use egui::{Button, ScrollArea, Ui};

use super::outliner::Outliner;
use super::pass_times::PassTimes;
use super::{backdrop, camera, drawing, file, render, selection, sky, statistics};
use crate::viewer::actions::Action;
use crate::viewer::document::Document;
use crate::viewer::preview::Preview;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    /// The outliner, in a window too narrow to give it a panel of its own.
    Scene,
    Selection,
    Camera,
    Sky,
    Render,
    File,
    Statistics,
}

const TABS: [(Tab, &str); 7] = [
    (Tab::Scene, "Scene"),
    (Tab::Selection, "Selection"),
    (Tab::Camera, "Camera"),
    (Tab::Sky, "Sky"),
    (Tab::Render, "Render"),
    (Tab::File, "Model"),
    (Tab::Statistics, "Stats"),
];

pub struct Inspector {
    tab: Tab,
    pass_times: PassTimes,
    /// Whether the selection's name is about to take the focus.
    renames: bool,
}

impl Inspector {
    pub fn new() -> Self {
        Self { tab: Tab::Selection, pass_times: PassTimes::default(), renames: false }
    }

    /// The list stays open while several things are being selected in it.
    pub fn show_selection(&mut self, is_additive: bool) {
        if self.tab != Tab::Scene || !is_additive {
            self.tab = Tab::Selection;
        }
    }

    pub fn rename_selection(&mut self) {
        (self.tab, self.renames) = (Tab::Selection, true);
    }

    /// Takes the last frame's pass times, and has passes timed only while their tab is open.
    pub fn sync_pass_times(&mut self, preview: &mut Preview) {
        preview.times_passes = self.tab == Tab::Statistics;
        let viewport = preview.screen.as_mut().and_then(|screen| screen.viewport.as_mut());
        if let Some(times) = viewport.and_then(|viewport| viewport.take_pass_times()) {
            self.pass_times.add(&times);
        }
    }

    /// Given the outliner, it shows that as one more tab.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        outliner: Option<&mut Outliner>,
        document: Option<&mut Document>,
        preview: &mut Preview,
        picks_focus: &mut bool,
    ) -> crate::Result<Option<Action>> {
        let has_outliner = outliner.is_some();
        if self.tab == Tab::Scene && !has_outliner {
            self.tab = Tab::Selection;
        }
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            ui.spacing_mut().button_padding.x = 4.0;
            for &(tab, label) in &TABS[usize::from(!has_outliner)..] {
                if ui.add(Button::selectable(self.tab == tab, label)).clicked() {
                    self.tab = tab;
                }
            }
        });
        ui.separator();
        if let (Tab::Scene, Some(outliner)) = (self.tab, outliner) {
            return outliner.show(ui, document);
        }
        let area = ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink(false);
        let contents = area.show(ui, |ui| {
            match (self.tab, document) {
                (Tab::Statistics, document) => {
                    statistics::panel(ui, &self.pass_times, document.as_deref(), preview)
                }
                (Tab::Selection, Some(document)) => {
                    return selection::panel(ui, document, std::mem::take(&mut self.renames));
                }
                (Tab::Camera, Some(document)) => {
                    camera::panel(ui, document, preview.image_size(document), picks_focus)?
                }
                (Tab::Sky, Some(document)) => {
                    return Ok(sky::panel(ui, document)?.or(backdrop::panel(ui, document)?));
                }
                (Tab::Render, Some(document)) => render::panel(ui, document, preview)?,
                (Tab::File, Some(document)) => {
                    file::panel(ui, document)?;
                    drawing::panel(ui, document)?
                }
                (Tab::Scene, _) | (_, None) => {}
            }
            Ok(None)
        });
        contents.inner
    }
}
