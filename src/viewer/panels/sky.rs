//! Edits the environment.

use egui::Ui;
use rayfront::glam::Vec3;
use rayfront::import::{Sky, SkySource};

use super::widgets::*;
use crate::viewer::Viewer;
use crate::viewer::actions::Action;
use crate::viewer::document::Change;

impl Viewer {
    pub(super) fn sky_panel(&mut self, ui: &mut Ui) -> rayfront::Result<()> {
        let Some(document) = &mut self.document else { return Ok(()) };
        let before = &document.edited().sky;
        let (mut source, mut strength, mut rotation) =
            (before.source().clone(), before.strength, before.rotation);
        let mut sources = vec![
            (SkySource::Studio, "Studio"),
            (SkySource::Daylight(Sky::MORNING_SUN), "Sun and sky"),
            (SkySource::Constant(Vec3::ONE), "One colour"),
            (SkySource::Model, "The model's own"),
        ];
        let is_alike =
            |other: &SkySource| std::mem::discriminant(other) == std::mem::discriminant(&source);
        match (sources.iter_mut().find(|(other, _)| is_alike(other)), before.source()) {
            (Some((alike, _)), _) => alike.clone_from(&source),
            (None, SkySource::Map(path)) => {
                sources.push((source.clone(), path.rsplit(['/', '\\']).next().unwrap_or(path)))
            }
            _ => {}
        }

        title(ui, "Environment");
        if choice(ui, "Kind", &mut source, &sources) {
            (strength, rotation) = (1.0, 0.0);
        }
        match &mut source {
            SkySource::Daylight([elevation, azimuth]) => {
                angle(ui, "Sun elevation", elevation, 0.0..=90.0)
                    | angle(ui, "Sun azimuth", azimuth, -180.0..=180.0)
            }
            SkySource::Constant(radiance) => colour(ui, "Colour", radiance),
            _ => angle(ui, "Rotation", &mut rotation, -180.0..=180.0),
        };
        amount(ui, "Strength", &mut strength, 0.0..=100.0);
        let wants_map = row(ui, "", |ui| ui.button("Open a map…")).clicked();
        ui.add_space(6.0);
        ui.weak("Dropping an .hdr or .exr file on the window relights the scene too.");

        if (&source, strength, rotation) != (before.source(), before.strength, before.rotation) {
            let mut sky = match source {
                _ if source == *before.source() => before.clone(),
                SkySource::Studio => Sky::studio(&document.edited().camera),
                SkySource::Daylight(sun) => Sky::daylight(sun)?,
                SkySource::Constant(radiance) => Sky::constant(radiance),
                _ => document.imported.own_sky(),
            };
            (sky.strength, sky.rotation) = (strength, rotation);
            document.change(Change::Sky, |edited| {
                edited.sky = sky;
                Ok(())
            })?;
        }
        if wants_map {
            self.perform(&ui.ctx().clone(), Action::OpenEnvironment);
        }
        Ok(())
    }
}
