//! Renders the view as a still, and saves it as an image file.

use std::cell::Cell;
use std::io::Cursor;
use std::rc::Rc;

use futures_channel::oneshot;

use super::document::Document;
use super::platform::Platform;
use super::preview::Preview;
use super::saving::check_destination;
use super::task::{LocalBoxFuture, Tasks};
use crate::{
    ControlFlow, Denoise, Error, Gpu, Image, ImageFormat, JobObserver, RenderJob, RenderOptions,
    SceneDocument, Settings, StoppingCriteria, Viewport,
};

/// A copy of the largest film, and what a tile's image takes while it is finished.
const TILE_BYTES: u64 = 1 << 30;

/// What the user chooses in the dialog.
#[derive(Clone)]
pub struct ExportRequest {
    pub path: String,
    pub size: [u32; 2],
    pub samples: u32,
    /// For the formats that have one. None is the default.
    pub quality: Option<u32>,
    pub bit_depth: Option<u32>,
    pub is_transparent: bool,
    /// The floats that each pixel of the image takes.
    channels: u64,
}

impl ExportRequest {
    /// The defaults, which match the picture on the screen.
    fn new(document: &Document, preview: &Preview) -> Self {
        let SceneDocument { render: options, scene, .. } = document.edited();
        let criteria = StoppingCriteria {
            layers: options.layers == Some(true),
            ..StoppingCriteria::samples(1)
        };
        let one_pixel = Settings { size: [1, 1], region: None, ..options.settings(scene) };
        Self {
            path: preview.image_path.clone().unwrap_or_else(|| document.source.sibling_path("png")),
            size: preview.image_size(document),
            samples: preview.sample_goal(document),
            quality: options.quality,
            bit_depth: options.bit_depth,
            is_transparent: options.transparent == Some(true),
            channels: criteria.image_bytes(&one_pixel) / size_of::<f32>() as u64,
        }
    }

    /// Refuses an image that would take more memory than is left, which would end the viewer.
    pub fn check_size<P: Platform>(&self) -> Result<(), String> {
        let Some(free) = P::free_memory() else { return Ok(()) };
        let [width, height] = self.size.map(u64::from);
        // The image, and its file, which at worst is as large and is copied into twice the room as it grows.
        let per_pixel = 4 * self.channels * size_of::<f32>() as u64;
        let most = (free - TILE_BYTES.min(free / 2)) / per_pixel;
        if width * height <= most {
            return Ok(());
        }
        let [fitting_width, fitting_height] = [width, height]
            .map(|side| (side as f64 * (most as f64 / (width * height) as f64).sqrt()) as u64);
        Err(format!(
            "{width}×{height} is too large for this page's memory, which has room for {fitting_width}×{fitting_height}. \
             For more, save the scene and use the rayfront desktop program."
        ))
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

impl JobObserver for Rc<ExportProgress> {
    fn progress(&mut self, done: f64) -> ControlFlow {
        self.done.set(done as f32);
        match self.stop.get() {
            None => ControlFlow::Continue,
            Some(Stop::AndSave) => ControlFlow::Stop,
            Some(Stop::AndDiscard) => ControlFlow::Pause,
        }
    }

    /// The window replaces its own device, which the viewport must stay on.
    async fn replace_device(&mut self, _: &Gpu) -> crate::Result<Gpu> {
        Err(Error::Device("the device was lost before the image was finished".into()))
    }
}

/// The saved file's path, or none if the user cancelled.
type ExportOutcome = Result<Option<String>, String>;

/// An image file's bytes, or none if the user cancelled.
type Encoded = Result<Option<Vec<u8>>, String>;

/// Borrows the preview's viewport for each export, because its renderer already has the scene.
#[derive(Default)]
pub struct Exporter {
    tasks: Tasks<(Viewport, ExportOutcome)>,
    /// The defaults that the dialog last opened with, and what the user made of them.
    last: Option<[ExportRequest; 2]>,
}

impl Exporter {
    /// What the dialog opens with: the defaults, except where the user chose otherwise before.
    pub fn propose(&mut self, document: &Document, preview: &Preview) -> ExportRequest {
        fn keep<T: Clone + PartialEq>(now: &mut T, was: &T, chosen: &T) {
            if chosen != was {
                now.clone_from(chosen);
            }
        }
        let defaults = ExportRequest::new(document, preview);
        let mut request = defaults.clone();
        if let Some([was, chosen]) = &self.last {
            keep(&mut request.path, &was.path, &chosen.path);
            keep(&mut request.samples, &was.samples, &chosen.samples);
            keep(&mut request.quality, &was.quality, &chosen.quality);
            keep(&mut request.bit_depth, &was.bit_depth, &chosen.bit_depth);
            // A frame that has been fixed since is the later choice.
            if document.edited().fixed_size().is_none_or(|fixed| fixed == was.size) {
                keep(&mut request.size, &was.size, &chosen.size);
            }
        }
        self.last = Some([defaults, request.clone()]);
        request
    }

    pub fn remember(&mut self, request: ExportRequest) {
        self.last.iter_mut().for_each(|[_, chosen]| *chosen = request.clone());
    }

    /// Another scene's image must not be proposed in this one's place.
    pub fn forget_path(&mut self) {
        self.last.iter_mut().for_each(|[was, chosen]| chosen.path.clone_from(&was.path));
    }

    /// Fails at once for bad options or a path that cannot or must not be written. Gives none if there is no
    /// viewport to render with.
    pub fn start<P: Platform>(
        &mut self,
        context: &egui::Context,
        request: &ExportRequest,
        document: &Document,
        preview: &mut Preview,
    ) -> Result<Option<Rc<ExportProgress>>, String> {
        let format = ImageFormat::of(&request.path).map_err(|error| error.to_string())?;
        P::check_writable(&request.path)?;
        let weights = preview.weights_argument.as_deref();
        let inputs = &document.imported.files;
        check_destination::<P>(&request.path, "the image", inputs, document, weights)?;
        let path = request.path.clone();
        let save = move |bytes: Encoded| bytes?.map(|bytes| P::write(&path, &bytes)).transpose();
        self.render::<P>(context, request, format, document, preview, save)
    }

    /// See [`Viewer::encode`](super::Viewer::encode).
    pub fn encode<P: Platform>(
        &mut self,
        context: &egui::Context,
        format: ImageFormat,
        document: &Document,
        preview: &mut Preview,
    ) -> Result<LocalBoxFuture<Result<Vec<u8>, String>>, String> {
        const NO_PICTURE: &str = "there is no picture yet";
        let options = preview.shown_options(document);
        if format != ImageFormat::Exr || options.layers != Some(true) {
            let reading = preview.viewport().ok_or(NO_PICTURE)?.read_image();
            return Ok(Box::pin(async move {
                encode(reading.await.map_err(|error| error.to_string())?, format, &options)
            }));
        }
        let (sender, receiver) = oneshot::channel();
        let request = ExportRequest { size: preview.size, ..ExportRequest::new(document, preview) };
        let reply = |bytes: Encoded| {
            let _ = sender.send(bytes);
            Ok(None)
        };
        self.render::<P>(context, &request, format, document, preview, reply)?.ok_or(NO_PICTURE)?;
        Ok(Box::pin(async {
            receiver.await.unwrap_or(Ok(None))?.ok_or("the render was cancelled".into())
        }))
    }

    fn render<P: Platform>(
        &mut self,
        context: &egui::Context,
        request: &ExportRequest,
        format: ImageFormat,
        document: &Document,
        preview: &mut Preview,
        deliver: impl FnOnce(Encoded) -> ExportOutcome + 'static,
    ) -> Result<Option<Rc<ExportProgress>>, String> {
        request.check_size::<P>()?;
        let (edited, mut options) = (document.edited(), preview.shown_options(document));
        options.resize(request.size);
        options.spp = Some(request.samples);
        (options.quality, options.bit_depth) = (request.quality, request.bit_depth);
        // The picture on the screen falls back to the filter in the same way.
        options.denoise.take_if(|denoise| *denoise == Denoise::Neural && preview.weights.is_none());
        let (SceneDocument { sky, scene, .. }, camera) =
            (edited.clone(), edited.camera_to_render());
        let job = RenderJob::under(sky.source().clone(), scene, camera, options.clone());
        let mut job = job.map_err(|error| error.to_string())?;
        let size = options.settings(job.scene()).window().size();
        format.check_size(size).map_err(|error| error.to_string())?;
        let Some(mut viewport) = preview.screen.as_mut().and_then(|screen| screen.viewport.take())
        else {
            return Ok(None);
        };
        viewport.renderer().set_weights(preview.weights.clone());

        let progress = Rc::new(ExportProgress::default());
        let mut observer = progress.clone();
        self.tasks.spawn(context, async move {
            let rendering = async {
                job.request_shaders(viewport.renderer())?;
                P::compile(viewport.renderer().gpu().clone()).await?;
                job.render(viewport.renderer(), 1, &mut observer).await
            };
            let bytes = match rendering.await {
                Ok(Some(result)) => {
                    P::in_background(move || encode(result.image, format, &options)).await.map(Some)
                }
                Ok(None) => Ok(None),
                Err(error) => Err(error.to_string()),
            };
            // The user may have cancelled after the last sample.
            let bytes =
                if observer.stop.get() == Some(Stop::AndDiscard) { Ok(None) } else { bytes };
            (viewport, deliver(bytes))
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
        self.tasks.poll(context).into_iter().map(finish).collect()
    }

    pub fn cancel(&mut self) {
        self.tasks.cancel();
    }

    pub fn is_busy(&self) -> bool {
        self.tasks.is_busy()
    }
}

fn encode(
    mut image: Image,
    format: ImageFormat,
    options: &RenderOptions,
) -> Result<Vec<u8>, String> {
    let mut bytes = Cursor::new(Vec::new());
    options.write_image(&mut image, format, &mut bytes).map_err(|error| error.to_string())?;
    Ok(bytes.into_inner())
}
