//! Edits the environment, and the strength of the lights against it.

use egui::Ui;
use glam::Vec3;

use crate::viewer::actions::Action;
use crate::viewer::document::Document;
use crate::viewer::history::Change;
use crate::viewer::widgets::*;
use crate::{Sky, SkySource, Studio};

/// Enough to match lamps in candela and lux.
const MAX_STRENGTH: f32 = 1e5;

pub fn panel(ui: &mut Ui, document: &mut Document) -> crate::Result<Option<Action>> {
    let before = &document.edited().sky;
    let (mut source, mut strength, mut rotation) =
        (before.source().clone(), before.strength, before.rotation);
    let mut sources = vec![
        (SkySource::Studio, "Studio"),
        (SkySource::StudioFor(Studio::Product), "Product studio"),
        (SkySource::StudioFor(Studio::Jewellery), "Jewellery studio"),
        (SkySource::StudioFor(Studio::Metal), "Metal studio"),
        (SkySource::Daylight(Sky::MORNING_SUN), "Sun and sky"),
        (SkySource::Constant(Vec3::ONE), "One colour"),
        (SkySource::Model, "The model's own"),
    ];
    let is_same_kind = |other: &SkySource| match other {
        SkySource::StudioFor(_) => *other == source,
        _ => std::mem::discriminant(other) == std::mem::discriminant(&source),
    };
    match (sources.iter_mut().find(|(other, _)| is_same_kind(other)), before.source()) {
        (Some((same, _)), _) => same.clone_from(&source),
        (None, SkySource::Map(path)) => {
            sources.push((source.clone(), path.rsplit(['/', '\\']).next().unwrap_or(path)))
        }
        _ => {}
    }

    title(ui, "Environment");
    let is_new_kind = choice(ui, "Kind", &mut source, &sources);
    match &mut source {
        SkySource::Daylight([elevation, azimuth]) => {
            angle(ui, "Sun elevation", elevation, crate::Environment::LOWEST_SUN..=90.0)
                | angle(ui, "Sun azimuth", azimuth, -180.0..=180.0)
        }
        SkySource::Constant(radiance) => colour(ui, "Colour", radiance),
        _ => angle(ui, "Rotation", &mut rotation, -180.0..=180.0),
    };
    log_slider(ui, "Strength", &mut strength, 0.0..=MAX_STRENGTH);
    let wants_map = row(ui, "", |ui| ui.button("Open a map…")).clicked();
    ui.add_space(6.0);
    ui.weak("Dropping an .hdr or .exr file on the window relights the scene too.");
    let mut light_strength = document.edited().scene.light_strength();
    let is_relit = document.edited().scene.lights().len() > 0 && {
        title(ui, "Lights");
        log_slider(ui, "Light strength", &mut light_strength, 0.0..=1e3)
    };

    if (&source, strength, rotation) != (before.source(), before.strength, before.rotation) {
        let mut sky = match source {
            _ if source == *before.source() => before.clone(),
            SkySource::Studio => {
                Sky::default_for(&document.edited().scene, &document.edited().camera)
            }
            SkySource::StudioFor(studio) => Sky::studio_for(studio, &document.edited().camera),
            SkySource::Daylight(sun) => Sky::daylight(sun)?,
            SkySource::Constant(radiance) => Sky::constant(radiance),
            _ => document.imported.own_sky(),
        };
        if is_new_kind {
            sky = sky.matched_to(&document.edited().scene);
            // With no meter to make up for it, a sky that outshines the lamps would burn the picture out.
            if let Some(stops) = document.edited().render.exposure {
                sky.strength = sky.strength.min((-stops).floor().exp2().max(1.0));
            }
        } else {
            (sky.strength, sky.rotation) = (strength, rotation);
        }
        document.change(Change::Sky, |edited| {
            edited.sky = sky;
            Ok(())
        })?;
    }
    if is_relit {
        document.change(Change::Sky, |edited| {
            edited.scene.set_light_strength(light_strength);
            Ok(())
        })?;
    }
    Ok(wants_map.then_some(Action::OpenEnvironment))
}
