//! Renders the view as a still, and saves it as an image file.

use std::cell::Cell;
use std::io::Cursor;
use std::rc::Rc;

use super::document::Document;
use super::file_kinds::has_extension;
use super::platform::Platform;
use super::preview::Preview;
use super::task::Tasks;
use crate::import::{Edited, RenderOptions};
use crate::{Checkpoint, Denoise, Goal, Image, Next, Renderer, Viewport};

/// What the user chooses in the dialog.
pub struct ExportRequest {
    pub path: String,
    pub size: [u32; 2],
    pub samples: u32,
}

impl ExportRequest {
    /// The defaults, which match the picture on the screen.
    pub fn new(document: &Document, preview: &Preview) -> Self {
        Self {
            path: document.source.sibling_path("png"),
            size: preview.image_size(document),
            samples: preview.sample_goal(document),
        }
    }
}

/// Shared between a still that is being rendered and its dialog.
#[derive(Default)]
pub struct ExportProgress {
    /// From 0 to 1.
    pub done: Cell<f32>,
    pub stop: Cell<Option<Stop>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    AndSave,
    AndDiscard,
}

/// The saved file's path, or none if the user cancelled.
type ExportOutcome = Result<Option<String>, String>;

/// Borrows the preview's viewport for each export, because its renderer already has the scene.
#[derive(Default)]
pub struct Exporter(Tasks<(Viewport, ExportOutcome)>);

impl Exporter {
    /// Fails at once for bad options or a path that cannot be written. Gives none if there is no
    /// viewport to render with.
    pub fn start<P: Platform>(
        &mut self,
        context: &egui::Context,
        request: &ExportRequest,
        document: &Document,
        preview: &mut Preview,
    ) -> Result<Option<Rc<ExportProgress>>, String> {
        let mut options = preview.shown_options(document);
        options.size = Some(request.size);
        options.validate().map_err(|error| error.to_string())?;
        P::check_writable(&request.path)?;
        let Some(mut viewport) = preview.screen.as_mut().and_then(|screen| screen.viewport.take())
        else {
            return Ok(None);
        };
        viewport.renderer().set_weights(preview.weights.clone());
        let mut goal = Goal::samples(request.samples);
        goal.denoise = match options.denoiser(preview.weights.is_some()) {
            // The picture on the screen falls back in the same way.
            Denoise::Neural if preview.weights.is_none() => Denoise::Filter,
            denoise => denoise,
        };

        let progress = Rc::new(ExportProgress::default());
        let (edited, path, shared) =
            (document.edited().clone(), request.path.clone(), progress.clone());
        self.0.spawn(context, async move {
            let outcome =
                render_to_file::<P>(viewport.renderer(), &edited, options, &goal, &path, &shared)
                    .await;
            (viewport, outcome)
        });
        Ok(Some(progress))
    }

    /// Gives the viewport back after an export, unless a new scene has brought its own.
    pub fn poll(&mut self, context: &egui::Context, preview: &mut Preview) -> Vec<ExportOutcome> {
        let finish = |(viewport, outcome)| {
            if let Some(screen) = &mut preview.screen {
                screen.viewport.get_or_insert(viewport);
            }
            outcome
        };
        self.0.poll(context).into_iter().map(finish).collect()
    }

    pub fn cancel(&mut self) {
        self.0.cancel();
    }

    pub fn is_busy(&self) -> bool {
        self.0.is_busy()
    }
}

async fn render_to_file<P: Platform>(
    renderer: &mut Renderer,
    Edited { scene, camera, .. }: &Edited,
    options: RenderOptions,
    goal: &Goal,
    path: &str,
    progress: &ExportProgress,
) -> ExportOutcome {
    let on_progress = |done| {
        progress.done.set(done as f32);
        progress.stop.get().map_or(Next::Continue, |_| Next::Stop)
    };
    let (settings, mut checkpoint) = (options.settings(scene), Checkpoint::default());
    let rendering = renderer.resume(scene, camera, &settings, goal, &mut checkpoint, on_progress);
    rendering.await.map_err(|error| error.to_string())?;
    let is_wanted = progress.stop.get() != Some(Stop::AndDiscard);
    let Some(still) = checkpoint.into_still().filter(|_| is_wanted) else { return Ok(None) };
    let is_png = has_extension(path, "png");
    let bytes = P::in_background(move || encode(&still.image, is_png, &options)).await;
    P::write(path, &bytes.map_err(|error| error.to_string())?).map(Some)
}

/// The bytes of a PNG file with the options' exposure and tone curve, or of an OpenEXR file.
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
