//! The message in the middle of the picture: a progress bar, or an invitation to drop a file.

use egui::{Align2, Area, ProgressBar, Rect, Ui};

use super::theme;

/// `progress` describes what the picture is waiting for, with the fraction that is done.
pub fn show(ui: &Ui, picture: Rect, progress: Option<(String, f32)>, is_empty: bool) {
    let is_dropping = ui.input(|input| !input.raw.hovered_files.is_empty());
    let (text, done) = match progress {
        _ if is_dropping => {
            ("Drop a model to open it, or an environment map to relight".into(), None)
        }
        Some((text, done)) => (text, Some(done)),
        None if is_empty => ("Drop a model here, or choose File, Open or Add, Model".into(), None),
        None => return,
    };
    let area = Area::new(egui::Id::unique("progress"))
        .order(egui::Order::Middle)
        .pivot(Align2::CENTER_CENTER)
        .fixed_pos(picture.center());
    area.interactable(false).show(ui.ctx(), |ui| {
        theme::popup(ui.ctx()).show(ui, |ui| {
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
