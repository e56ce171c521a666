//! Puts the files that have been chosen and loaded to use.

use egui::Context;

use super::Viewer;
use crate::viewer::document::Document;
use crate::viewer::history::Change;
use crate::viewer::load::{LoadRequest, LoadedScene};
use crate::viewer::notices::Severity;
use crate::viewer::platform::{Platform, Source};
use crate::viewer::purpose::{Loaded, Purpose};
use crate::viewer::{additions, layout};

impl<P: Platform> Viewer<P> {
    pub(super) fn poll_file_dialogs(&mut self, context: &Context) {
        for chosen in self.loader.poll_file_dialogs(context) {
            match chosen {
                (Purpose::OfItsKind, Ok(sources)) => self.open(sources),
                (purpose, Ok(sources)) => self.loader.enqueue_for(purpose, sources),
                (_, Err(problem)) => self.notices.push(Severity::Warning, problem),
            }
        }
    }

    pub(super) fn poll_loader(&mut self, context: &Context) {
        let Some(screen) = &self.preview.screen else { return };
        let request = |overrides, is_reopening| {
            let window = context.content_rect().size();
            let [width, height] = match self.document {
                Some(_) => self.preview.size.map(|side| side as f32),
                None => layout::estimate_picture_size(window, !self.is_embedded).into(),
            };
            LoadRequest::new(width / height, screen.texture_limit(), overrides, is_reopening)
        };
        let Some((job, loaded)) = self.loader.poll(context, request) else { return };
        let outcome = loaded.and_then(|loaded| {
            self.use_loaded(&job.source, loaded)
                .map_err(|error| format!("{}: {error}", job.source.name()))
        });
        P::on_loaded(&job.source, &outcome);
        match self.notices.report(outcome) {
            Some(()) => {
                job.left_out.into_iter().for_each(|text| self.notices.push(Severity::Warning, text))
            }
            None => self.loader.failed(&job),
        }
    }

    fn use_loaded(&mut self, source: &P::Source, loaded: Loaded) -> crate::Result<()> {
        match (loaded, &mut self.document) {
            (Loaded::Scene(scene), _) => self.use_scene(source, *scene)?,
            (Loaded::Weights(weights), _) => {
                self.set_weights(weights, source.cli_argument());
                self.notices.push(Severity::Info, "The neural denoiser is ready");
            }
            // What is opened without a scene goes with the demo.
            (_, None) => self.loader.retry_after_demo(source.clone()),
            (Loaded::Sky(sky), Some(document)) => document.change(Change::Sky, |edited| {
                edited.sky = sky;
                Ok(())
            })?,
            (Loaded::Background(picture), Some(document)) => document.set_background(picture)?,
            (Loaded::LightProfile(profile), Some(document)) => {
                let light = additions::add_profile(document, profile)?;
                document.selection.set([light]);
            }
            // The material's addition may have been undone while its texture was being chosen.
            (Loaded::Texture(id, slot, bitmap), Some(document))
                if id.index() < document.edited().scene.materials().len() =>
            {
                document.change(Change::Command, |edited| {
                    edited.set_texture(id, slot, &source.path(), bitmap)
                })?
            }
            (Loaded::Texture(..), _) => {}
            (Loaded::Model(mut model), Some(document)) => {
                let warnings = std::mem::take(&mut model.warnings);
                let added =
                    additions::add_model(document, &source.path(), *model, self.preview.size)?;
                document.selection.set([added]);
                self.preview
                    .screen
                    .iter_mut()
                    .for_each(|screen| screen.prepare::<P>(&document.edited().scene));
                self.warn_of(source, &warnings);
            }
        }
        Ok(())
    }

    /// A new scene replaces the open one only once it is known to fit the device.
    fn use_scene(&mut self, source: &P::Source, scene: LoadedScene) -> crate::Result<()> {
        let LoadedScene { imported, edited, prepared } = scene;
        let Some(screen) = &mut self.preview.screen else { return Ok(()) };
        let viewport = screen.viewport_for(&edited.scene, prepared)?;
        let warnings = [&imported.warnings[..], &viewport.scene_stats().warnings].concat();
        screen.show(viewport);
        self.notices.clear();
        self.warn_of(source, &warnings);
        self.panels.start_scene();
        let saved_as = self.document.take().and_then(|before| before.saved_as);
        let document = self.document.insert(Document::new(source.clone(), imported, edited));
        let Some(reopening) = self.loader.opened(source) else {
            self.exporter.forget_path();
            return Ok(());
        };
        document.saved_as = saved_as;
        reopening.restore(document, self.preview.size)
    }

    fn warn_of(&mut self, source: &P::Source, warnings: &[String]) {
        if !warnings.is_empty() {
            self.notices
                .push(Severity::Warning, format!("{}: {}", source.name(), warnings.join("\n")));
        }
    }

    pub(super) fn start_reopening(&mut self) {
        let Some(document) = &mut self.document else { return };
        let Some(options) = document.needs_reopening.take() else { return };
        self.notices.report(self.loader.reopen(document, options, true));
    }
}
