//! Turns the film into the viewport's texture, a slice at a time: history, denoiser, display.

use std::collections::VecDeque;

use crate::error::Result;
use crate::film::{Denoiser, FilmPass, FilmStep, FilmView, History};
use crate::gpu::{Binding, Gpu, Stopwatch};
use crate::layout::FilmJob;
use crate::settings::Denoise;

/// A film with its history, and its radiance with or without denoising.
pub(super) struct Print {
    pub film: FilmView,
    pub radiance: wgpu::Buffer,
    pub denoise: Denoise,
    /// What it was last sent to the texture with.
    shown: Option<FilmJob>,
}

enum Task {
    Blend(FilmStep),
    Filter(FilmStep),
    Show(FilmStep, wgpu::TextureView),
}

pub(super) struct Darkroom {
    gpu: Gpu,
    pub history: History,
    denoiser: Denoiser,
    display: FilmPass,
    tasks: VecDeque<Task>,
    pub print: Option<Print>,
    /// The last texture to be finished, which outlives its print.
    pub texture: Option<wgpu::TextureView>,
}

impl Darkroom {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            history: History::new(gpu)?,
            denoiser: Denoiser::new(gpu)?,
            display: FilmPass::new(gpu, "display", &[Binding::Read, Binding::Canvas]),
            tasks: VecDeque::new(),
            print: None,
            texture: None,
        })
    }

    pub fn bytes(&self) -> u64 {
        self.history.bytes() + self.denoiser.bytes()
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

    pub fn develop(&mut self, film: &FilmView, denoise: Denoise) -> Result<()> {
        let (blend, film, mut radiance) = self.history.blend(film);
        self.tasks = [Task::Blend(blend)].into();
        if denoise != Denoise::Off {
            let steps;
            (steps, radiance) = self.denoiser.steps(&film)?;
            self.tasks.extend(steps.into_iter().map(Task::Filter));
        }
        self.print = Some(Print { film, radiance, denoise, shown: None });
        Ok(())
    }

    /// Submits about this many pixels of work, and returns how many it was.
    pub fn advance(&mut self, pixels: u32, display: FilmJob, stopwatch: &mut Stopwatch) -> u32 {
        let mut done = 0;
        while done < pixels {
            let Some(mut task) = self.tasks.pop_front().or_else(|| self.showing(display)) else {
                break;
            };
            let (Task::Blend(step) | Task::Filter(step) | Task::Show(step, _)) = &mut task;
            done += step.advance(pixels - done, stopwatch);
            match (step.is_done(), task) {
                (false, task) => self.tasks.push_front(task),
                (true, Task::Blend(_)) => self.history.is_blended = true,
                (true, Task::Show(_, texture)) => self.texture = Some(texture),
                (true, Task::Filter(_)) => {}
            }
        }
        done
    }

    fn showing(&mut self, display: FilmJob) -> Option<Task> {
        let print = self.print.as_mut().filter(|print| print.shown != Some(display))?;
        print.shown = Some(display);
        let size = print.film.size;
        let fits =
            |view: &wgpu::TextureView| [view.texture().width(), view.texture().height()] == size;
        let texture = self.texture.clone().filter(fits).unwrap_or_else(|| {
            let usage = wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::COPY_SRC;
            self.gpu.target("viewport", size, wgpu::TextureFormat::Rgba8Unorm, usage)
        });
        let own =
            [print.radiance.as_entire_binding(), wgpu::BindingResource::TextureView(&texture)];
        Some(Task::Show(self.display.over(&print.film, own, display), texture))
    }
}
