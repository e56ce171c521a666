//! Messages for the user, shown at the bottom of the picture.

use std::time::Duration;

use egui::{Align2, Area, Label, Rect, RichText, Ui, vec2};
use web_time::Instant;

use super::theme;

const INFO_DURATION: Duration = Duration::from_secs(6);

#[derive(Clone, Copy, PartialEq)]
pub enum Severity {
    /// Disappears after a few seconds, or at the next notice. The others stay until dismissed.
    Info,
    Warning,
    Error,
}

struct Notice {
    severity: Severity,
    text: String,
    since: Instant,
}

#[derive(Default)]
pub struct Notices(Vec<Notice>, Vec<(Severity, String)>);

impl Notices {
    pub fn push(&mut self, severity: Severity, text: impl ToString) {
        let text = text.to_string();
        self.0.retain(|notice| notice.text != text && notice.severity != Severity::Info);
        self.1.push((severity, text.clone()));
        self.0.push(Notice { severity, text, since: Instant::now() });
    }

    pub fn take_new(&mut self) -> Vec<(Severity, String)> {
        std::mem::take(&mut self.1)
    }

    /// Shows the error, if there is one.
    pub fn report<T>(&mut self, outcome: Result<T, impl ToString>) -> Option<T> {
        outcome.map_err(|error| self.push(Severity::Error, error)).ok()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[cfg(test)]
    pub fn has_error(&self, words: &str) -> bool {
        self.0
            .iter()
            .any(|notice| notice.severity == Severity::Error && notice.text.contains(words))
    }

    pub fn show(&mut self, ui: &Ui, picture: Rect) {
        self.0.retain(|notice| {
            notice.severity != Severity::Info || notice.since.elapsed() < INFO_DURATION
        });
        if self.0.is_empty() {
            return;
        }
        let area = Area::new(egui::Id::unique("notices"))
            .order(egui::Order::Tooltip)
            .pivot(Align2::CENTER_BOTTOM);
        area.fixed_pos(picture.center_bottom() - vec2(0.0, 16.0)).show(ui.ctx(), |ui| {
            ui.set_width(520f32.min(picture.width() - 24.0).max(120.0));
            self.0.retain(|notice| {
                let (title, colour) = match notice.severity {
                    Severity::Info => ("Done", theme::AXES[1]),
                    Severity::Warning => ("Warning", ui.visuals().warn_fg_color),
                    Severity::Error => ("Error", ui.visuals().error_fg_color),
                };
                if notice.severity == Severity::Info {
                    ui.ctx().request_repaint_after(INFO_DURATION);
                }
                let popup = theme::popup(ui.ctx()).show(ui, |ui| {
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
                popup.inner
            });
        });
    }
}
