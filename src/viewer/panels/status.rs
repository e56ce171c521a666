//! The status bar: what has just been done or else a hint about the controls, and the picture's progress.

use egui::{Label, ProgressBar, RichText, Sides, Ui};

use crate::Activity;
use crate::viewer::document::Document;
use crate::viewer::preview::Preview;
use crate::viewer::theme;
use crate::viewer::widgets::grouped;

pub fn bar(
    ui: &mut Ui,
    document: Option<&Document>,
    preview: &Preview,
    info: Option<&str>,
    is_narrow: bool,
) {
    let small = |text: String| Label::new(RichText::new(text).small().weak()).truncate();
    let progress = |ui: &mut Ui| {
        let Some((screen, document)) = preview.screen.as_ref().zip(document) else { return };
        let Some(viewport) = &screen.viewport else { return };
        let (samples, goal) = (viewport.samples(), preview.sample_goal(document));
        if screen.activity == Activity::Converged {
            ui.add(small(format!("Converged: {0} of {0} samples", grouped(samples as usize))));
            return;
        }
        let rate = format!("{:.1} Mrays/s", viewport.rays_per_second() / 1e6);
        if document.edited().render.time.is_some() {
            ui.add(small(format!("{rate}     {} samples", grouped(samples as usize))));
            return;
        }
        let done = (samples / f64::from(goal)) as f32;
        ui.add(ProgressBar::new(done).desired_width(90.0).desired_height(4.0).fill(theme::ACCENT));
        let [samples, goal] = [samples as usize, goal as usize].map(grouped);
        ui.add(small(format!("{rate}     {samples} of {goal} samples")));
    };
    let hint = "Drag to orbit, Shift+drag to pan, scroll to zoom, click to select. F1 lists every shortcut.";
    Sides::new().shrink_left().show(
        ui,
        |ui| match info {
            Some(info) => {
                ui.add(Label::new(RichText::new(info).small().color(theme::AXES[1])).truncate())
            }
            None => ui.add(small(if is_narrow { "" } else { hint }.into())),
        },
        progress,
    );
}
