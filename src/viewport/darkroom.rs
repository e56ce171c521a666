//! Turns the film into the viewport's picture, a slice at a time: history, denoiser, display.

use std::collections::VecDeque;

use super::picture::Picture;
use crate::error::Result;
use crate::film::{Denoiser, FilmPass, FilmStep, FilmView, History, Network, Weights};
use crate::gpu::{Binding, Gpu, Stopwatch};
use crate::layout::FilmJob;
use crate::settings::Denoise;

/// A film with its history, and its radiance with or without denoising.
pub(super) struct Print {
    film: FilmView,
    radiance: wgpu::Buffer,
    pub denoise: Denoise,
    /// What it was last sent to the texture with.
    shown: Option<FilmJob>,
}

enum Task {
    Blend(FilmStep),
    Filter(FilmStep),
    Show(FilmStep, Picture),
}

pub(super) struct Darkroom {
    gpu: Gpu,
    pub history: History,
    denoiser: Denoiser,
    pub network: Option<Network>,
    display: FilmPass,
    tasks: VecDeque<Task>,
    pub print: Option<Print>,
    /// The last to be finished, which outlives its print.
    pub picture: Option<Picture>,
}

impl Darkroom {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            history: History::new(gpu)?,
            denoiser: Denoiser::new(gpu)?,
            network: None,
            display: FilmPass::new(
                gpu,
                "display",
                &[Binding::Read, Binding::Canvas, Binding::Write],
            ),
            tasks: VecDeque::new(),
            print: None,
            picture: None,
        })
    }

    pub fn bytes(&self) -> u64 {
        self.history.bytes()
            + self.denoiser.bytes()
            + self.picture.as_ref().map_or(0, Picture::bytes)
    }

    pub fn abandon(&mut self) {
        self.tasks.clear();
        self.print = None;
    }

    /// Whether there is work left before the texture shows the print in this way.
    pub fn has_work(&self, display: FilmJob) -> bool {
        !self.tasks.is_empty()
            || self.print.as_ref().is_some_and(|print| print.shown != Some(display))
    }

    /// Returns whether they are new.
    pub fn use_weights(&mut self, weights: Option<&Weights>) -> Result<bool> {
        let are_new = self.network.as_ref().map(|network| &network.weights) != weights;
        if are_new {
            self.network = weights.map(|weights| Network::new(&self.gpu, weights)).transpose()?;
        }
        Ok(are_new)
    }

    /// `gain` is the network's.
    pub fn develop(&mut self, film: &FilmView, denoise: Denoise, gain: f32) -> Result<()> {
        let (blend, film, mut radiance) = self.history.blend(film);
        self.tasks = [Task::Blend(blend)].into();
        if denoise != Denoise::Off {
            let steps;
            (steps, radiance) = match self.network.as_ref().filter(|_| denoise == Denoise::Neural) {
                Some(network) => network.steps(&film, gain)?,
                None => self.denoiser.steps(&film)?,
            };
            self.tasks.extend(steps.into_iter().map(Task::Filter));
        }
        self.print = Some(Print { film, radiance, denoise, shown: None });
        Ok(())
    }

    /// Submits about this many pixels of work, and returns how many it was.
    pub fn advance(&mut self, pixels: u32, display: FilmJob, stopwatch: &mut Stopwatch) -> u32 {
        let mut done = 0u32;
        while done < pixels {
            let Some(mut task) = self.tasks.pop_front().or_else(|| self.showing(display)) else {
                break;
            };
            let (Task::Blend(step) | Task::Filter(step) | Task::Show(step, _)) = &mut task;
            done = done.saturating_add(step.advance(pixels - done, stopwatch));
            match (step.is_done(), task) {
                (false, task) => self.tasks.push_front(task),
                (true, Task::Blend(_)) => self.history.is_blended = true,
                (true, Task::Show(_, picture)) => self.picture = Some(picture),
                (true, Task::Filter(_)) => {}
            }
        }
        done
    }

    fn showing(&mut self, display: FilmJob) -> Option<Task> {
        let print = self.print.as_mut().filter(|print| print.shown != Some(display))?;
        print.shown = Some(display);
        let size = print.film.size;
        let same_size = self.picture.clone().filter(|picture| picture.size() == size);
        let picture = same_size.unwrap_or_else(|| Picture::new(&self.gpu, size));
        let own = [print.radiance.as_entire_binding()].into_iter().chain(picture.bindings());
        Some(Task::Show(self.display.over(&print.film, own, display), picture))
    }
}
