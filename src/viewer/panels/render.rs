//! Edits sampling, denoising, exposure and the frame.

use egui::{DragValue, Ui};

use crate::viewer::document::Document;
use crate::viewer::history::Change;
use crate::viewer::preview::Preview;
use crate::viewer::widgets::*;
use crate::{Denoise, Mode, PixelFilter, Primary, ToneCurve};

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

fn option_choice<T: Copy + Default + PartialEq>(
    ui: &mut Ui,
    label: &str,
    chosen: &mut Option<T>,
    options: &[(T, &str)],
) {
    option(chosen, T::default(), |value| choice(ui, label, value, options));
}

/// A checkbox that turns an option off, or on with the value `initial`.
fn optional<T>(ui: &mut Ui, label: &str, option: &mut Option<T>, initial: T) {
    let mut is_on = option.is_some();
    if checkbox(ui, label, &mut is_on) {
        *option = is_on.then_some(initial);
    }
}

pub fn panel(ui: &mut Ui, document: &mut Document, preview: &mut Preview) -> crate::Result<()> {
    let samples = preview.sample_goal(document);
    let exposure = preview.shown_options(document).exposure.unwrap_or_default();
    let (mut options, size) =
        (document.edited().render.clone(), document.navigator.scene_size() as f32);
    let bounces = options.settings(&document.edited().scene).max_bounces;

    title(ui, "Sampling");
    option_choice(ui, "Mode", &mut options.mode, &MODES);
    option(&mut options.spp, samples, |value| log_slider(ui, "Samples", value, 1..=16384));
    if options.mode == Some(Mode::AmbientOcclusion) {
        option(&mut options.ao_distance, 0.1 * size, |value| {
            log_slider(ui, "Distance", value, 1e-3 * size..=size)
        });
    } else {
        option(&mut options.max_bounces, bounces, |value| {
            slider(ui, "Bounces", value, 0..=bounces.max(32))
        });
    }
    option_choice(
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
    option_choice(ui, "Pixel filter", &mut options.filter, &filters);

    title(ui, "Noise");
    let denoisers =
        [(Denoise::Neural, "Neural"), (Denoise::Filter, "Wavelet filter"), (Denoise::Off, "Off")];
    let default = options.denoiser(preview.weights.is_some());
    option(&mut options.denoise, default, |value| choice(ui, "Denoiser", value, &denoisers));
    if options.denoise == Some(Denoise::Neural) && preview.weights.is_none() {
        let name = crate::Weights::FILE_NAME;
        ui.weak(format!("The filter stands in until you open Intel's {name}."));
    }
    checkbox(ui, "Reuse frames", &mut preview.temporal);
    optional(ui, "Clamp fireflies", &mut options.clamp, 10.0);
    if let Some(clamp) = &mut options.clamp {
        log_slider(ui, "Brightest", clamp, 0.1..=1000.0);
    }

    title(ui, "Display");
    let mut is_metered = options.exposure.is_none();
    if checkbox(ui, "Auto exposure", &mut is_metered) {
        options.exposure = (!is_metered).then_some(exposure);
    }
    let limit = 8f32.max(exposure.abs().ceil());
    option(&mut options.exposure, exposure, |value| slider(ui, "Exposure", value, -limit..=limit));
    let curves = [
        (ToneCurve::Neutral, "Khronos Neutral"),
        (ToneCurve::Agx, "AgX"),
        (ToneCurve::Linear, "Linear"),
    ];
    option_choice(ui, "Tone curve", &mut options.tone, &curves);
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
