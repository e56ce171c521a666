//! Messages for the user. Warnings and errors are listed in one panel, which covers nothing.

use std::time::Duration;

use egui::{Label, RichText, ScrollArea, Sides, Ui};
use web_time::Instant;

use super::layout;

const INFO_DURATION: Duration = Duration::from_secs(6);
const MOST_KEPT: usize = 100;
/// The list scrolls past this share of the window's height.
const TALLEST_LIST: f32 = 0.14;

#[derive(Clone, Copy, PartialEq)]
pub enum Severity {
    /// Shows in the status bar for a few seconds. The others stay until dismissed.
    Info,
    Warning,
    Error,
}

struct Notice {
    severity: Severity,
    text: String,
    since: Instant,
    /// Whether the program has yet to hear of it.
    is_new: bool,
}

/// The latest comes last.
#[derive(Default)]
pub struct Notices(Vec<Notice>);

impl Notices {
    pub fn push(&mut self, severity: Severity, text: impl ToString) {
        let text = text.to_string();
        self.0.retain(|notice| notice.text != text && notice.severity != Severity::Info);
        self.0.drain(..self.0.len().saturating_sub(MOST_KEPT));
        self.0.push(Notice { severity, text, since: Instant::now(), is_new: true });
    }

    /// Shows the error, if there is one.
    pub fn report<T>(&mut self, outcome: Result<T, impl ToString>) -> Option<T> {
        outcome.map_err(|error| self.push(Severity::Error, error)).ok()
    }

    pub fn take_new(&mut self) -> Vec<(Severity, String)> {
        let take = |notice: &mut Notice| {
            std::mem::take(&mut notice.is_new).then(|| (notice.severity, notice.text.clone()))
        };
        self.0.iter_mut().filter_map(take).collect()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// What has just been done.
    pub fn info(&self, ui: &Ui) -> Option<&str> {
        let notice = self.0.last().filter(|notice| notice.severity == Severity::Info)?;
        ui.ctx().request_repaint_after(INFO_DURATION.checked_sub(notice.since.elapsed())?);
        Some(&notice.text)
    }

    /// The panel is there only while there is a warning or an error.
    pub fn show(&mut self, ui: &mut Ui) {
        let problems =
            Vec::from_iter(self.0.iter().rev().filter(|notice| notice.severity != Severity::Info));
        if problems.is_empty() {
            return;
        }
        let tallest = (TALLEST_LIST * ui.ctx().content_rect().height()).max(40.0);
        let list = |ui: &mut Ui| {
            for notice in &problems {
                let (title, colour) = match notice.severity {
                    Severity::Error => ("Error", ui.visuals().error_fg_color),
                    _ => ("Warning", ui.visuals().warn_fg_color),
                };
                ui.horizontal_top(|ui| {
                    ui.colored_label(colour, title);
                    ui.add(Label::new(RichText::new(&notice.text)).selectable(true).wrap());
                });
            }
        };
        let panel = layout::messages().show(ui, |ui| {
            let count = if let [_] = problems[..] {
                "1 message".into()
            } else {
                format!("{} messages", problems.len())
            };
            let (_, dismiss) =
                Sides::new().show(ui, |ui| ui.weak(count), |ui| ui.button("Dismiss"));
            // A new message is at the top, so the list starts there again.
            let area = ScrollArea::vertical().id_salt(problems[0].since).auto_shrink([false, true]);
            area.max_height(tallest).min_scrolled_height(tallest).show(ui, list);
            dismiss.clicked()
        });
        if panel.inner {
            self.clear();
        }
    }
}
