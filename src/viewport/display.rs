//! Turns the film into the viewport's picture, a few rows at a time: it blends the film with its
//! history, post-processes that, and writes the result to the textures.

use std::collections::VecDeque;

use super::background::GpuBackground;
use super::picture::{Picture, PictureLayout};
use crate::error::Result;
use crate::film::{Film, FilmPass, FilmStep, FilmView, History};
use crate::gpu::{Binding, Gpu, Stopwatch};
use crate::layout::FilmParameters;
use crate::postprocess::{EdgeDrawing, EdgeLayer, PostProcess, PostProcessor, ProcessedFrame};
use crate::scene::Background;
use crate::settings::Denoise;

/// What the display pass reads. It is kept, so that a new exposure needs only that pass again.
struct DisplaySource {
    film: FilmView,
    frame: ProcessedFrame,
    layout: PictureLayout,
    denoise: Denoise,
    /// What it was last written to the textures with.
    shown_with: Option<FilmParameters>,
}

enum Task {
    Blend(FilmStep),
    PostProcess(FilmStep),
    Show(FilmStep, Box<(Picture, ProcessedFrame)>),
}

pub(super) struct DisplayPipeline {
    gpu: Gpu,
    pub history: History,
    pub processor: PostProcessor,
    /// It must be finished before the film is shown.
    pub edges: Option<EdgeDrawing>,
    no_edges: wgpu::TextureView,
    pass: FilmPass,
    background: Option<GpuBackground>,
    tasks: VecDeque<Task>,
    source: Option<DisplaySource>,
    /// The last to be finished, which outlives its source.
    pub picture: Option<Picture>,
}

impl DisplayPipeline {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        use Binding::*;
        Ok(Self {
            gpu: gpu.clone(),
            history: History::new(gpu)?,
            processor: PostProcessor::new(gpu, true)?,
            edges: None,
            no_edges: EdgeLayer::blank_overlay(gpu),
            pass: FilmPass::new(
                gpu,
                "display",
                &[Read, Read, Read, Canvas, HalfFloatCanvas, Unfiltered],
            ),
            background: None,
            tasks: VecDeque::new(),
            source: None,
            picture: None,
        })
    }

    pub fn bytes(&self) -> u64 {
        self.history.bytes()
            + self.processor.bytes()
            + self.background.as_ref().map_or(0, |background| background.pixels.size())
            + self.picture.as_ref().map_or(0, Picture::bytes)
    }

    pub fn set_background(&mut self, wanted: Option<&Background>) -> Result<()> {
        match (&self.background, wanted) {
            (None, None) => return Ok(()),
            (Some(own), Some(wanted)) if own.shows(wanted) => return Ok(()),
            _ => {}
        }
        self.background = wanted.map(|wanted| GpuBackground::new(&self.gpu, wanted)).transpose()?;
        self.source.iter_mut().for_each(|source| source.shown_with = None);
        Ok(())
    }

    pub fn abandon(&mut self) {
        self.tasks.clear();
        self.source = None;
    }

    /// The denoiser that the film last went through.
    pub fn denoiser(&self) -> Option<Denoise> {
        self.source.as_ref().map(|source| source.denoise)
    }

    /// Whether there is work left before the textures show the film with these parameters.
    pub fn has_work(&self, parameters: FilmParameters) -> bool {
        !self.tasks.is_empty()
            || self.source.as_ref().is_some_and(|source| source.shown_with != Some(parameters))
    }

    /// Starts on the film as it is now.
    pub fn start(
        &mut self,
        film: &Film,
        layout: PictureLayout,
        process: PostProcess,
    ) -> Result<()> {
        let (blend, blended) = self.history.blend(&film.view);
        let (steps, frame) = self.processor.steps(film, &blended, process)?;
        self.tasks = [Task::Blend(blend)].into();
        self.tasks.extend(steps.into_iter().map(Task::PostProcess));
        let denoise = process.denoise;
        self.source =
            Some(DisplaySource { film: blended, frame, layout, denoise, shown_with: None });
        Ok(())
    }

    /// Submits about this many pixels of work, and returns how many it was.
    pub fn advance(
        &mut self,
        pixels: u32,
        parameters: FilmParameters,
        stopwatch: &mut Stopwatch,
    ) -> u32 {
        let mut done = 0u32;
        while done < pixels {
            let Some(mut task) = self.tasks.pop_front().or_else(|| self.showing(parameters)) else {
                break;
            };
            let (Task::Blend(step) | Task::PostProcess(step) | Task::Show(step, _)) = &mut task;
            let first_row = step.next_row();
            done = done.saturating_add(step.advance(pixels - done, stopwatch));
            let (rows, is_done) = (first_row..step.next_row(), step.is_done());
            if let Task::Show(_, target) = &task {
                target.0.copy_rows(&self.gpu, &target.1, rows);
            }
            match (is_done, task) {
                (false, task) => self.tasks.push_front(task),
                (true, Task::Blend(_)) => self.history.is_blended = true,
                (true, Task::Show(_, target)) => self.picture = Some(target.0),
                (true, Task::PostProcess(_)) => {}
            }
        }
        done
    }

    fn showing(&mut self, parameters: FilmParameters) -> Option<Task> {
        let source = self.source.as_mut().filter(|source| source.shown_with != Some(parameters))?;
        source.shown_with = Some(parameters);
        let DisplaySource { film, frame, layout, .. } = &*source;
        let has_alpha = frame.transparency.is_some();
        let reused = self.picture.clone().filter(|picture| picture.fits(*layout, frame));
        let mut picture = reused.unwrap_or_else(|| Picture::new(&self.gpu, *layout, frame));
        picture.edges = self.edges.as_ref().map(|edges| edges.layer.clone());
        let background = self.background.as_ref().map(|background| &background.pixels);
        let planes = [None, frame.transparency.as_ref(), background]
            .map(|plane| plane.unwrap_or(&frame.colours));
        let own = planes.map(wgpu::Buffer::as_entire_binding).into_iter().chain(picture.bindings());
        let overlay = picture.edges.as_ref().map_or(&self.no_edges, |layer| &layer.overlay);
        let own = own.chain([wgpu::BindingResource::TextureView(overlay)]);
        let [left, top] = layout.window.origin();
        let mut parameters =
            FilmParameters { left, top, has_alpha: has_alpha.into(), ..parameters };
        self.background
            .iter()
            .for_each(|background| background.place(layout.frame, &mut parameters));
        let step = self.pass.over(film, own, parameters);
        Some(Task::Show(step, Box::new((picture, frame.clone()))))
    }
}
