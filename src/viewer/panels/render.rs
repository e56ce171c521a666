//! Edits sampling, denoising, exposure and the frame.

use egui::{DragValue, Ui};
use rayfront::{Denoise, Mode, PixelFilter, Primary, ToneCurve};

use super::widgets::*;
use crate::viewer::Viewer;
use crate::viewer::document::Change;

pub const MODES: [(Mode, &str); 4] = [
    (Mode::Path, "Path tracing"),
    (Mode::Direct, "Direct light"),
    (Mode::AmbientOcclusion, "Ambient occlusion"),
    (Mode::TraversalCost, "Traversal cost"),
];

/// Shows an option or its default, and sets it only when it is changed.
fn option<T: Copy>(option: &mut Option<T>, default: T, edit: impl FnOnce(&mut T) -> bool) {
    let mut value = option.unwrap_or(default);
    if edit(&mut value) {
        *option = Some(value);
    }
}

fn pick<T: Copy + Default + PartialEq>(
    ui: &mut Ui,
    label: &str,
    chosen: &mut Option<T>,
    options: &[(T, &str)],
) {
    option(chosen, T::default(), |value| choice(ui, label, value, options));
}

/// A switch for an option that is off or has a value.
fn optional<T>(ui: &mut Ui, label: &str, option: &mut Option<T>, first: T) {
    let mut is_on = option.is_some();
    if switch(ui, label, &mut is_on) {
        *option = is_on.then_some(first);
    }
}

impl Viewer {
    pub(super) fn render_panel(&mut self, ui: &mut Ui) -> rayfront::Result<()> {
        let (samples, exposure) =
            (self.sample_goal(), self.shown_options().exposure.unwrap_or_default());
        let Some(document) = &mut self.document else { return Ok(()) };
        let (mut options, size) =
            (document.edited().render.clone(), document.navigator.scene_size() as f32);
        let bounces = options.settings(&document.edited().scene).max_bounces;

        title(ui, "Sampling");
        pick(ui, "Mode", &mut options.mode, &MODES);
        option(&mut options.spp, samples, |value| amount(ui, "Samples", value, 1..=16384));
        if options.mode == Some(Mode::AmbientOcclusion) {
            option(&mut options.ao_distance, 0.1 * size, |value| {
                amount(ui, "Distance", value, 1e-3 * size..=size)
            });
        } else {
            option(&mut options.max_bounces, bounces, |value| {
                slider(ui, "Bounces", value, 0..=bounces.max(32))
            });
        }
        pick(
            ui,
            "Camera rays",
            &mut options.primary,
            &[(Primary::Traced, "Traced"), (Primary::Rasterised, "Rasterised")],
        );
        let filters = [
            (PixelFilter::Gaussian, "Gaussian"),
            (PixelFilter::Tent, "Tent"),
            (PixelFilter::Box, "Box"),
        ];
        pick(ui, "Pixel filter", &mut options.filter, &filters);

        title(ui, "Noise");
        let denoisers = [
            (Denoise::Neural, "Neural"),
            (Denoise::Filter, "Wavelet filter"),
            (Denoise::Off, "Off"),
        ];
        let usual = options.denoiser(self.weights.is_some());
        option(&mut options.denoise, usual, |value| choice(ui, "Denoiser", value, &denoisers));
        if options.denoise == Some(Denoise::Neural) && self.weights.is_none() {
            let name = rayfront::Weights::FILE_NAME;
            ui.weak(format!("The filter stands in until you open Intel's {name}."));
        }
        switch(ui, "Reuse frames", &mut self.temporal);
        optional(ui, "Clamp fireflies", &mut options.clamp, 10.0);
        if let Some(clamp) = &mut options.clamp {
            amount(ui, "Brightest", clamp, 0.1..=1000.0);
        }

        title(ui, "Display");
        let mut is_metered = options.exposure.is_none();
        if switch(ui, "Auto exposure", &mut is_metered) {
            options.exposure = (!is_metered).then_some(exposure);
        }
        let reach = 8f32.max(exposure.abs().ceil());
        option(&mut options.exposure, exposure, |value| {
            slider(ui, "Exposure", value, -reach..=reach)
        });
        let curves = [
            (ToneCurve::Neutral, "Khronos Neutral"),
            (ToneCurve::Agx, "AgX"),
            (ToneCurve::Linear, "Linear"),
        ];
        pick(ui, "Tone curve", &mut options.tone, &curves);
        optional(ui, "Fixed frame", &mut options.size, [1920, 1080]);
        if let Some([width, height]) = &mut options.size {
            row(ui, "Size", |ui| {
                let response =
                    ui.add(DragValue::new(width).range(1..=16384).clamp_existing_to_range(false));
                ui.label("×");
                ui.add(DragValue::new(height).range(1..=16384).clamp_existing_to_range(false));
                response
            });
        }

        if options == document.edited().render {
            return Ok(());
        }
        document.change(Change::Render, |edited| {
            edited.render = options;
            Ok(())
        })
    }
}
