//! Where the panels, the picture and the messages go, in a wide window and in a narrow one.

use std::time::Duration;

use egui::{
    Align2, Area, CentralPanel, Frame, Label, Panel, ProgressBar, Rect, RichText, Ui, Vec2, vec2,
};
use rayfront::Activity;

use super::{Severity, Viewer, theme};

/// Below this, the panels share a sheet under the picture.
const NARROW: f32 = 860.0;
const OUTLINER_WIDTH: f32 = 210.0;
const INSPECTOR_WIDTH: f32 = 320.0;
const SHEET_SHARE: f32 = 0.42;
const BARS_HEIGHT: f32 = 60.0;
const NEWS_TIME: Duration = Duration::from_secs(6);

impl Viewer {
    pub(super) fn lay_out(&mut self, ui: &mut Ui) {
        let window = ui.max_rect().size();
        let is_narrow = window.x < NARROW;
        if !self.is_bare {
            Panel::top("menus").frame(theme::panel(8, 5)).show(ui, |ui| self.menus(ui, is_narrow));
            Panel::bottom("status")
                .frame(theme::panel(12, 2))
                .show(ui, |ui| self.status(ui, is_narrow));
        }
        if self.shows_panels && !self.is_bare {
            let inspector = if is_narrow {
                Panel::bottom("sheet").exact_size(SHEET_SHARE * window.y)
            } else {
                let outliner =
                    Panel::left("outliner").default_size(OUTLINER_WIDTH).size_range(150.0..=400.0);
                outliner.frame(theme::panel(8, 10)).show(ui, |ui| self.outliner(ui));
                Panel::right("inspector").default_size(INSPECTOR_WIDTH).size_range(300.0..=520.0)
            };
            inspector.frame(theme::panel(12, 10)).show(ui, |ui| self.inspector(ui, is_narrow));
        }
        let picture = CentralPanel::no_frame()
            .frame(Frame::new().fill(theme::BACKDROP))
            .show(ui, |ui| self.canvas(ui));
        self.progress(ui, picture.response.rect);
        self.show_notices(ui, picture.response.rect);
        self.show_dialog(ui.ctx());
    }

    /// About what the panels leave of a window.
    pub(super) fn picture_area(&self, window: Vec2) -> Vec2 {
        match (self.is_bare, window.x < NARROW) {
            (true, _) => window,
            (false, true) => window - vec2(0.0, BARS_HEIGHT + SHEET_SHARE * window.y),
            (false, false) => window - vec2(OUTLINER_WIDTH + INSPECTOR_WIDTH, BARS_HEIGHT),
        }
    }

    /// What keeps the picture from showing, and about how much of it is done.
    pub fn waiting_for(&self) -> Option<(String, f32)> {
        let screen = self.screen.as_ref()?;
        let is_preparing = screen.activity == Activity::Compiling || screen.texture().is_none();
        let preparing =
            (is_preparing && screen.viewport.is_some()).then(|| ("Compiling shaders".into(), 0.85));
        self.loading.as_ref().map(|loading| loading.progress()).or(preparing)
    }

    fn progress(&self, ui: &Ui, picture: Rect) {
        let is_dropping = !self.is_bare && ui.input(|input| !input.raw.hovered_files.is_empty());
        let (text, done) = match self.waiting_for() {
            _ if is_dropping => {
                ("Drop a model to open it, or an environment map to relight".into(), None)
            }
            Some((text, done)) => (text, Some(done)),
            None if self.document.is_none() && !self.is_bare => {
                ("Drop a model here, or choose File, Open".into(), None)
            }
            None => return,
        };
        let area = Area::new(egui::Id::unique("progress"))
            .pivot(Align2::CENTER_CENTER)
            .fixed_pos(picture.center());
        area.interactable(false).show(ui.ctx(), |ui| {
            theme::card(ui.ctx()).show(ui, |ui| {
                ui.set_width(260f32.min(picture.width() - 40.0).max(40.0));
                ui.vertical_centered(|ui| ui.label(text));
                if let Some(done) = done {
                    let done = ui.ctx().animate_value_with_time(ui.scope_id(), done, 0.4);
                    ui.add(ProgressBar::new(done).desired_height(4.0).fill(theme::ACCENT));
                    ui.ctx().request_repaint_after_secs(0.1);
                }
            });
        });
    }

    fn show_notices(&mut self, ui: &Ui, picture: Rect) {
        self.notices.retain(|notice| {
            notice.severity != Severity::News || notice.since.elapsed() < NEWS_TIME
        });
        if self.notices.is_empty() {
            return;
        }
        let area = Area::new(egui::Id::unique("notices"))
            .order(egui::Order::Tooltip)
            .pivot(Align2::CENTER_BOTTOM);
        area.fixed_pos(picture.center_bottom() - vec2(0.0, 16.0)).show(ui.ctx(), |ui| {
            ui.set_width(520f32.min(picture.width() - 24.0).max(120.0));
            self.notices.retain(|notice| {
                let (title, colour) = match notice.severity {
                    Severity::News => ("Done", theme::AXES[1]),
                    Severity::Warning => ("Warning", ui.visuals().warn_fg_color),
                    Severity::Error => ("Error", ui.visuals().error_fg_color),
                };
                if notice.severity == Severity::News {
                    ui.ctx().request_repaint_after(NEWS_TIME);
                }
                let card = theme::card(ui.ctx()).show(ui, |ui| {
                    let (_, dismiss) = egui::Sides::new().show(
                        ui,
                        |ui| ui.colored_label(colour, title),
                        |ui| ui.button("Dismiss"),
                    );
                    let text = Label::new(RichText::new(&notice.text)).selectable(true).wrap();
                    egui::ScrollArea::vertical()
                        .id_salt(&notice.text)
                        .max_height(140.0)
                        .show(ui, |ui| ui.add(text));
                    !dismiss.clicked()
                });
                card.inner
            });
        });
    }
}
