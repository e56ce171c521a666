//! Saves the scene, the image and the command.

use std::cell::Cell;
use std::io::Cursor;
use std::rc::Rc;

use rayfront::import::{Edited, RenderOptions};
use rayfront::{Checkpoint, Denoise, Goal, Image, Next};

use super::command::{self, Shown};
use super::dialogs::{Dialog, Leaving};
use super::{Severity, Viewer};
use crate::platform::{self, Source};

const SCENE_HEADER: &str = "# A rayfront scene.\n";

pub enum AfterSaving {
    Nothing,
    CopyCommand,
    Leave(Leaving),
}

pub struct ImageOrder {
    pub path: String,
    pub size: [u32; 2],
    pub samples: u32,
}

/// Shared between a still that is being rendered and its dialog.
#[derive(Default)]
pub struct Progress {
    pub done: Cell<f32>,
    pub stop: Cell<Option<Stop>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    AndSave,
    AndDiscard,
}

pub fn has_extension(path: &str, extension: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, found)| found.eq_ignore_ascii_case(extension))
}

pub fn encode(image: &Image, is_png: bool, options: &RenderOptions) -> std::io::Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    let (exposure, curve) = options.grade();
    match is_png {
        true => {
            image.write_png(&mut bytes, exposure.unwrap_or_else(|| image.auto_exposure()), curve)?
        }
        false => image.write_exr(&mut bytes)?,
    }
    Ok(bytes.into_inner())
}

impl Viewer {
    /// Only a file that this viewer wrote is replaced unasked, since comments are not kept.
    pub(super) fn save_scene(&mut self, context: &egui::Context, then: AfterSaving) {
        match self.document.as_ref().and_then(|document| document.saved_as.clone()) {
            Some(path) => self.write_scene(context, path, then),
            None => self.ask_where_to_save(then),
        }
    }

    pub(super) fn ask_where_to_save(&mut self, then: AfterSaving) {
        let Some(document) = &self.document else { return };
        let path = document.saved_as.clone().unwrap_or_else(|| document.source.beside("toml"));
        self.dialog = Some(Dialog::SaveScene { path, then });
    }

    pub(super) fn write_scene(&mut self, context: &egui::Context, path: String, then: AfterSaving) {
        let Some(document) = &mut self.document else { return };
        let relocate = |file: &str| document.source.relocate(file, &path);
        let text =
            document.imported.scene_file(&document.source.name(), document.edited(), &relocate);
        let written = text
            .map_err(|error| error.to_string())
            .and_then(|text| platform::write(&path, &[SCENE_HEADER, &text].concat().into_bytes()));
        let Ok(saved) = written else {
            self.report(written);
            self.dialog = Some(Dialog::SaveScene { path, then });
            return;
        };
        document.mark_saved(saved.clone());
        self.recent = platform::remember(&Source::saved(&saved));
        self.tell(Severity::News, format!("Saved {saved}"));
        match then {
            AfterSaving::Nothing => {}
            AfterSaving::CopyCommand => self.copy_line(context, Some(saved), Vec::new()),
            AfterSaving::Leave(leaving) => self.leave(leaving),
        }
    }

    pub(super) fn leave(&mut self, leaving: Leaving) {
        match leaving {
            Leaving::Open(sources) => self.open_regardless(sources),
            Leaving::Quit => self.wants_to_quit = true,
        }
    }

    /// What flags cannot say needs a scene file first.
    pub(super) fn copy_command(&mut self, context: &egui::Context) {
        let Some(document) = &self.document else { return };
        let is_as_opened = !document.has_new_contents() && document.saved_as.is_none();
        match command::flags(&document.imported, document.edited()).filter(|_| is_as_opened) {
            Some(flags) => self.copy_line(context, document.source.argument(), flags),
            None => self.save_scene(context, AfterSaving::CopyCommand),
        }
    }

    fn copy_line(
        &mut self,
        context: &egui::Context,
        scene: Option<String>,
        mut flags: Vec<String>,
    ) {
        flags.extend(self.weights_file.iter().flat_map(|file| ["--weights".into(), file.clone()]));
        let exposure = self.shown_options().exposure.unwrap_or_default();
        let line = command::line(
            scene,
            flags,
            &Shown { size: self.image_size(), samples: self.sample_goal(), exposure },
        );
        self.tell(Severity::News, format!("Copied: {line}"));
        context.copy_text(line);
    }

    pub fn image_size(&self) -> [u32; 2] {
        self.document
            .as_ref()
            .and_then(|document| document.edited().render.size)
            .unwrap_or(self.canvas_size)
    }

    /// The render options, with the exposure that is on the screen.
    pub fn shown_options(&self) -> RenderOptions {
        let mut options = self
            .document
            .as_ref()
            .map(|document| document.edited().render.clone())
            .unwrap_or_default();
        let viewport = self.screen.as_ref().and_then(|screen| screen.viewport.as_ref());
        options.exposure = options.exposure.or(viewport.map(rayfront::Viewport::auto_exposure));
        options
    }

    pub(super) fn ask_about_image(&mut self) {
        let Some(document) = &self.document else { return };
        let order = ImageOrder {
            path: document.source.beside("png"),
            size: self.image_size(),
            samples: self.sample_goal(),
        };
        self.dialog = Some(Dialog::SaveImage(order));
    }

    /// Renders a still with the viewport's renderer, which has the scene already.
    pub(super) fn save_image(
        &mut self,
        context: &egui::Context,
        ImageOrder { path, size, samples }: ImageOrder,
    ) {
        let mut options = self.shown_options();
        options.size = Some(size);
        let ready = options
            .validate()
            .map_err(|error| error.to_string())
            .and_then(|()| platform::check_writable(&path));
        if self.report(ready).is_none() {
            self.dialog = Some(Dialog::SaveImage(ImageOrder { path, size, samples }));
            return;
        }
        let Some(edited) = self.document.as_ref().map(|document| document.edited().clone()) else {
            return;
        };
        let Some(mut viewport) = self.screen.as_mut().and_then(|screen| screen.viewport.take())
        else {
            return;
        };
        let progress = Rc::new(Progress::default());
        self.dialog = Some(Dialog::Rendering(progress.clone()));

        viewport.renderer().set_weights(self.weights.clone());
        let denoise = match options.denoiser(self.weights.is_some()) {
            // As on the screen.
            Denoise::Neural if self.weights.is_none() => Denoise::Filter,
            denoise => denoise,
        };

        let rendering = async move {
            let (settings, mut goal) = (options.settings(&edited.scene), Goal::samples(samples));
            goal.denoise = denoise;
            let on_progress = |done| {
                progress.done.set(done as f32);
                progress.stop.get().map_or(Next::Continue, |_| Next::Stop)
            };
            let (Edited { scene, camera, .. }, mut gathered) = (&edited, Checkpoint::default());
            let rendering = viewport.renderer().resume(
                scene,
                camera,
                &settings,
                &goal,
                &mut gathered,
                on_progress,
            );
            let is_wanted = |_: &_| progress.stop.get() != Some(Stop::AndDiscard);
            let saved = match rendering.await.map(|()| gathered.into_still().filter(is_wanted)) {
                Ok(None) => Ok(None),
                Ok(Some(still)) => {
                    let is_png = has_extension(&path, "png");
                    let bytes =
                        platform::in_background(move || encode(&still.image, is_png, &options))
                            .await;
                    bytes
                        .map_err(|error| error.to_string())
                        .and_then(|bytes| platform::write(&path, &bytes))
                        .map(Some)
                }
                Err(error) => Err(error.to_string()),
            };
            (viewport, saved)
        };
        self.after(context, rendering, |viewer, _, (viewport, saved)| {
            if let Some(screen) = &mut viewer.screen {
                screen.viewport.get_or_insert(viewport);
            }
            viewer.dialog.take_if(|dialog| matches!(dialog, Dialog::Rendering(_)));
            if let Some(Some(path)) = viewer.report(saved) {
                viewer.tell(Severity::News, format!("Saved {path}"));
            }
        });
    }
}
