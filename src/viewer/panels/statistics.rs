//! Figures about the rendering: the status bar, and a panel with a plot of the passes.

use std::collections::VecDeque;
use std::time::Duration;

use egui::{Color32, Label, ProgressBar, Rect, RichText, Sense, Sides, Ui, vec2};
use rayfront::{Activity, Viewport};

use super::widgets::{row, title};
use crate::viewer::screen::Screen;
use crate::viewer::{Viewer, theme};

const PLOTTED_FRAMES: usize = 72;
/// Each group's name, passes and colour. The last takes any other pass.
const GROUPS: [(&str, &[&str], u32); 7] = [
    ("Camera rays", &["generate", "primary"], 0x5b9cf5),
    ("Bounce rays", &["extend", "advance"], 0x4cc3c0),
    ("Shading", &["shade", "occlude"], 0xf2b14b),
    ("Shadow rays", &["shadow"], 0xb48cf2),
    ("History", &["temporal"], 0x7dcb5a),
    ("Denoiser", &["demodulate", "denoise"], 0xf0605d),
    ("Film and display", &[], 0x9a9a9a),
];

/// The milliseconds of each group of passes, in the last frames that were timed.
#[derive(Default)]
pub struct Statistics(VecDeque<[f32; GROUPS.len()]>);

impl Statistics {
    pub fn record(&mut self, screen: &mut Screen) {
        if let Some(times) = screen.viewport.as_mut().and_then(Viewport::take_pass_times) {
            self.add(&times);
        }
    }

    pub fn add(&mut self, times: &[(&str, Duration)]) {
        let mut frame = [0.0; GROUPS.len()];
        for (pass, time) in times {
            let group = GROUPS.iter().position(|group| group.1.contains(pass));
            frame[group.unwrap_or(GROUPS.len() - 1)] += time.as_secs_f32() * 1e3;
        }
        self.0.push_front(frame);
        self.0.truncate(PLOTTED_FRAMES);
    }

    fn plot(&self, ui: &mut Ui) {
        let colour = |group: usize| {
            let [_, red, green, blue] = GROUPS[group].2.to_be_bytes();
            Color32::from_rgb(red, green, blue)
        };
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 96.0), Sense::hover());
        ui.painter().rect_filled(rect, 4, theme::BACKDROP);
        let tallest = self.0.iter().map(|frame| frame.iter().sum()).fold(0.1, f32::max);
        let (inner, small) = (rect.shrink(4.0), egui::TextStyle::Small.resolve(ui.style()));
        let width = inner.width() / PLOTTED_FRAMES as f32;
        for (age, frame) in self.0.iter().enumerate() {
            let mut corner = inner.right_bottom() - vec2((age + 1) as f32 * width, 0.0);
            for (group, time) in frame.iter().enumerate() {
                let size = vec2(width - 0.75, time / tallest * (inner.height() - 16.0));
                corner.y -= size.y;
                ui.painter().rect_filled(Rect::from_min_size(corner, size), 0, colour(group));
            }
        }
        let scale =
            if self.0.is_empty() { "Nothing timed yet".into() } else { format!("{tallest:.1} ms") };
        ui.painter().text(
            inner.left_top(),
            egui::Align2::LEFT_TOP,
            scale,
            small,
            ui.visuals().weak_text_color(),
        );

        ui.spacing_mut().interact_size.y = 16.0;
        for (group, (name, ..)) in GROUPS.iter().enumerate() {
            let mean =
                self.0.iter().map(|frame| frame[group]).sum::<f32>() / self.0.len().max(1) as f32;
            let legend = |ui: &mut Ui| {
                let (key, _) = ui.allocate_exact_size(vec2(9.0, 9.0), Sense::hover());
                ui.painter().rect_filled(key, 2, colour(group));
                ui.weak(*name);
            };
            Sides::new().show(ui, legend, |ui| ui.label(format!("{:.2} ms", mean + 0.0)));
        }
    }
}

fn grouped(number: usize) -> String {
    let digits = number.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

impl Viewer {
    pub(super) fn statistics_panel(&self, ui: &mut Ui) {
        let figure = |ui: &mut Ui, label, text: String| {
            row(ui, label, |ui| ui.add(Label::new(text).truncate()))
        };
        let mebibytes = |bytes: u64| format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20));
        title(ui, "Time a pass, each frame");
        self.statistics.plot(ui);
        let Some((screen, document)) = self.screen.as_ref().zip(self.document.as_ref()) else {
            return;
        };
        let Some(viewport) = &screen.viewport else { return };

        title(ui, "Rendering");
        figure(ui, "Adapter", screen.gpu.adapter_info().name);
        figure(ui, "Samples", format!("{:.1} of {}", viewport.samples(), self.sample_goal()));
        figure(ui, "Rays", format!("{:.2} Mrays/s", viewport.rays_per_second() / 1e6));
        if let Some(texture) = viewport.output_view().map(|view| view.texture()) {
            figure(ui, "Resolution", format!("{} × {}", texture.width(), texture.height()));
        }
        let (stats, scene) = (viewport.scene_stats(), &document.edited().scene);
        figure(
            ui,
            "Triangles",
            grouped(scene.meshes().map(|(_, mesh)| mesh.triangle_count()).sum()),
        );
        figure(ui, "Objects", grouped(scene.instances().len()));

        title(ui, "Device memory");
        figure(
            ui,
            "Geometry",
            mebibytes(stats.node_bytes + stats.triangle_bytes + stats.table_bytes),
        );
        figure(ui, "Textures", mebibytes(stats.texture_bytes));
        figure(ui, "Paths and film", mebibytes(viewport.working_bytes()));
    }

    pub(in crate::viewer) fn status(&self, ui: &mut Ui, is_narrow: bool) {
        let small = |text: String| Label::new(RichText::new(text).small().weak()).truncate();
        let progress = |ui: &mut Ui| {
            let Some(screen) = &self.screen else { return };
            let Some(viewport) = &screen.viewport else { return };
            let (samples, goal) = (viewport.samples(), self.sample_goal());
            if screen.activity == Activity::Converged {
                ui.add(small(format!("Converged: {0} of {0} samples", grouped(samples as usize))));
                return;
            }
            let done = (samples / f64::from(goal)) as f32;
            ui.add(
                ProgressBar::new(done).desired_width(90.0).desired_height(4.0).fill(theme::ACCENT),
            );
            let rate = viewport.rays_per_second() / 1e6;
            ui.add(small(format!(
                "{rate:.1} Mrays/s     {} of {} samples",
                grouped(samples as usize),
                grouped(goal as usize)
            )));
        };
        let hint = "Drag to orbit, Shift+drag to pan, scroll to zoom, click to select. F1 lists every shortcut.";
        Sides::new().shrink_left().show(
            ui,
            |ui| ui.add(small(if is_narrow { "" } else { hint }.into())),
            progress,
        );
    }
}
