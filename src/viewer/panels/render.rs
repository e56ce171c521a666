//! Edits sampling, denoising, exposure, the frame and compositing.

use std::ops::RangeInclusive;

use egui::{DragValue, Ui};

use super::options::{option, option_choice, optional, remaining_rows};
use crate::viewer::document::Document;
use crate::viewer::preview::Preview;
use crate::viewer::touch::is_edited;
use crate::viewer::widgets::*;
use crate::{Denoise, Mode, OptionGroup, PixelFilter, Primary, Region, RenderOptions, ToneCurve};

pub const MODES: [(Mode, &str); 4] = [
    (Mode::Path, "Path tracing"),
    (Mode::Direct, "Direct light"),
    (Mode::AmbientOcclusion, "Ambient occlusion"),
    (Mode::TraversalCost, "Traversal cost"),
];

/// The options that have controls of their own here.
const LAID_OUT: &[&str] = &[
    "denoise",
    "tone",
    "exposure",
    "size",
    "spp",
    "time",
    "noise",
    "mode",
    "ao_distance",
    "primary",
    "max_bounces",
    "filter",
    "shutter",
    "clamp",
    "region",
    "background",
    "transparent",
    "ground",
    "shadow",
];

pub fn panel(ui: &mut Ui, document: &mut Document, preview: &mut Preview) -> crate::Result<()> {
    let samples = preview.sample_goal(document);
    let exposure = preview.shown_options(document).exposure.unwrap_or_default();
    let (mut options, size) =
        (document.edited().render.clone(), document.navigator.scene_size() as f32);
    let bounces = options.settings(&document.edited().scene).max_bounces;

    title(ui, "Sampling");
    option_choice(ui, "Mode", &mut options.mode, &MODES);
    option(&mut options.spp, samples, |value| log_slider(ui, "Samples", value, 1..=16384));
    optional(ui, "Stop at noise", &mut options.noise, 0.02);
    if let Some(noise) = &mut options.noise {
        slider(ui, "Threshold", noise, 0.002..=0.2);
    }
    optional(ui, "Time limit", &mut options.time, 30.0);
    if let Some(seconds) = &mut options.time {
        log_slider(ui, "Seconds", seconds, 0.1..=3600.0);
    }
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
    shutter_rows(ui, &mut options, document.edited().duration().is_some());
    remaining_rows(ui, &mut options, OptionGroup::Sampling, LAID_OUT)?;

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
    remaining_rows(ui, &mut options, OptionGroup::Output, LAID_OUT)?;
    frame_rows(ui, &mut options);

    title(ui, "Compositing");
    remaining_rows(ui, &mut options, OptionGroup::Compositing, LAID_OUT)?;
    region_rows(ui, &mut options, preview.image_size(document));
    document.edit_options(options)
}

/// A scene file may have a shutter for its turntable, though nothing in it is animated.
fn shutter_rows(ui: &mut Ui, options: &mut RenderOptions, is_animated: bool) {
    let mut shutter = options.shutter;
    ui.add_enabled_ui(is_animated || shutter.is_some(), |ui| {
        // Half of a film's frame.
        optional(ui, "Motion blur", &mut shutter, 1.0 / 48.0)
    })
    .response
    .on_disabled_hover_text("Nothing in this scene is animated");
    if let Some(seconds) = &mut shutter {
        log_seconds(ui, "Shutter", seconds, 1e-3..=2.0);
    }
    if shutter != options.shutter {
        // The scene stays posed without the shutter, so it need not be read again.
        options.at = options.at.or(is_animated.then_some(0.0));
        options.shutter = shutter;
    }
}

fn frame_rows(ui: &mut Ui, options: &mut RenderOptions) {
    let mut size = options.fixed_size();
    optional(ui, "Fixed frame", &mut size, [1920, 1080]);
    if let Some(sides) = &mut size {
        pixels(ui, "Size", sides, [1..=16384, 1..=16384]);
    }
    match size {
        _ if size == options.fixed_size() => {}
        Some(size) => options.resize(size),
        None => (options.size, options.region) = (None, None),
    }
}

/// A region counts the pixels of a frame, so it fixes the frame's size.
fn region_rows(ui: &mut Ui, options: &mut RenderOptions, frame: [u32; 2]) {
    let [width, height] = options.fixed_size().unwrap_or(frame);
    let middle = Region::new([width / 4, height / 4], [width.div_ceil(2), height.div_ceil(2)]);
    let mut region = options.region;
    optional(ui, "Region", &mut region, middle);
    if let Some(region) = &mut region {
        let (mut corner, mut size) = (region.origin(), region.size());
        pixels(ui, "Corner", &mut corner, [0..=width - 1, 0..=height - 1]);
        pixels(ui, "Extent", &mut size, [1..=width, 1..=height]);
        *region = Region::new(corner, size).overlap(Region::whole([width, height]));
    }
    if region != options.region {
        (options.size, options.region) = (Some([width, height]), region);
    }
}

fn pixels(
    ui: &mut Ui,
    label: &str,
    [x, y]: &mut [u32; 2],
    [across, down]: [RangeInclusive<u32>; 2],
) {
    row(ui, label, |ui| {
        let number = |ui: &mut Ui, value: &mut u32, range| {
            let mut copy = *value;
            let field =
                ui.add(DragValue::new(&mut copy).range(range).clamp_existing_to_range(false));
            *value = if is_edited(ui, &field) { copy } else { *value };
            field
        };
        let response = number(ui, x, across);
        ui.label("×");
        number(ui, y, down).accessible_name(format!("{label} down"));
        response
    });
}
