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
    Viewport,
};

/// What the user chooses in the dialog.
pub struct ExportRequest {
    pub path: String,
    pub size: [u32; 2],
    pub samples: u32,
    /// For the formats that have one. None is the default.
    pub quality: Option<u32>,
    pub bit_depth: Option<u32>,
    pub is_transparent: bool,
}

impl ExportRequest {
    /// The defaults, which match the picture on the screen.
    pub fn new(document: &Document, preview: &Preview) -> Self {
        let options = &document.edited().render;
        Self {
            path: preview.image_path.clone().unwrap_or_else(|| document.source.sibling_path("png")),
            size: preview.image_size(document),
            samples: preview.sample_goal(document),
            quality: options.quality,
            bit_depth: options.bit_depth,
            is_transparent: options.transparent == Some(true),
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
pub struct Exporter(Tasks<(Viewport, ExportOutcome)>);

impl Exporter {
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
        let (edited, mut options) = (document.edited(), preview.shown_options(document));
        options.resize(request.size);
        options.spp = Some(request.samples);
        (options.quality, options.bit_depth) = (request.quality, request.bit_depth);
        // The picture on the screen falls back to the filter in the same way.
        options.denoise.take_if(|denoise| *denoise == Denoise::Neural && preview.weights.is_none());
        let job = RenderJob::new(edited.scene.clone(), edited.camera.clone(), options.clone());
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
        self.0.spawn(context, async move {
            let bytes = match job.render(viewport.renderer(), 1, &mut observer).await {
                Ok(Some(result)) => {
                    P::in_background(move || encode(result.image, format, &options)).await.map(Some)
                }
                Ok(None) => Ok(None),
                Err(error) => Err(error.to_string()),
            };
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
        self.0.poll(context).into_iter().map(finish).collect()
    }

    pub fn cancel(&mut self) {
        self.0.cancel();
    }

    pub fn is_busy(&self) -> bool {
        self.0.is_busy()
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
