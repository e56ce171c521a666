//! One call's work: a job, with the device and the renderer that it runs on.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use pollster::block_on;
use pyo3::prelude::*;
use rayfront::glam::Vec3;
use rayfront::{
    Camera, Denoise, Overrides, Primary, RenderJob, RenderOptions, Renderer, Traversal, Weights,
};

use super::arrays::{Array, values};
use super::baking::{BakeFields, Baked};
use super::camera::CameraFields;
use super::device::{Device, Request};
use super::driver::drive;
use super::errors::{Result, invalid};
use super::frame::Frame;
use super::options::{Keywords, overrides};
use super::process::{OnDevice, claim_driver, compute, lock};
use super::scene::Scene;
use super::task::{Observer, Task};
use crate::weights::WeightsChoice;

const TOO_WIDE: &str = "is ignored, because software Vulkan has been started in a mode that lacks \
    it; ask for it in the first render, or set LP_NATIVE_VECTOR_WIDTH=256 before that";

#[pyclass(frozen, module = "rayfront._native")]
pub struct Job {
    job: Mutex<RenderJob>,
    request: Request,
    renderer: Arc<OnDevice<(u64, Renderer)>>,
    weights: Option<Weights>,
    /// The first and the last. None for a still.
    #[pyo3(get)]
    frames: Option<(u32, u32)>,
}

/// The command line's lookup. What it finds is kept, since reading it takes longer than a small view.
fn weights_for(options: &RenderOptions, path: Option<PathBuf>) -> Result<Option<Weights>> {
    static LAST: Mutex<Option<(Option<PathBuf>, Weights)>> = Mutex::new(None);
    if options.sample_range.is_some() || options.denoiser(true) != Denoise::Neural {
        return Ok(None);
    }
    let mut last = lock(&LAST);
    if last.as_ref().is_none_or(|(own, _)| *own != path) {
        let found = WeightsChoice { weights: path.clone() }.for_image(options);
        *last =
            found.map_err(|error| invalid(format!("weights: {error:#}")))?.map(|own| (path, own));
    }
    Ok(last.as_ref().map(|(_, weights)| weights.clone()))
}

impl Job {
    fn run<T: Send>(
        &self,
        py: Python,
        task: &Task,
        work: impl AsyncFnOnce(&mut RenderJob, &mut Renderer, &mut Observer) -> Result<T> + Send,
    ) -> Result<T> {
        drive(py, true, || {
            let mut kept = self.renderer.lock()?;
            let Device { gpu, serial } = Device::get(&self.request)?;
            let renderer = match kept.take().filter(|(own, _)| *own == serial) {
                Some((_, renderer)) => renderer,
                None => Renderer::new(&gpu)?,
            };
            let (_, renderer) = kept.insert((serial, renderer));
            renderer.set_weights(self.weights.clone());
            let observer = &mut Observer { task, request: &self.request };
            block_on(work(&mut lock(&self.job), renderer, observer))
        })
    }
}

#[pymethods]
impl Job {
    /// `machine` is the adapter and the denoiser's weights.
    #[new]
    fn new(
        py: Python,
        scene: &Scene,
        camera: Option<CameraFields>,
        options: Keywords,
        machine: (Option<String>, Option<PathBuf>),
        is_for_baking: bool,
        task: &Task,
    ) -> Result<Self> {
        let (adapter, weights) = machine;
        let (camera, mut overrides) =
            (camera.map(Camera::try_from).transpose()?, overrides(&options)?);
        if is_for_baking {
            overrides = overrides.for_baking();
        }
        claim_driver()?;
        let build = |overrides: &Overrides| {
            compute(py, || Ok(lock(&scene.contents).builder.job(camera.as_ref(), overrides)?))
        };
        let mut job = build(&overrides)?;
        let weights = compute(py, || weights_for(job.options(), weights))?;

        let rasterises = job.options().primary == Some(Primary::Rasterised);
        let is_hardware = job.options().traversal == Some(Traversal::Hardware);
        let mut request = Request { adapter, needs_ray_queries: false };
        if (rasterises || is_hardware) && drive(py, false, || Ok(Device::get(&request)?.is_wide()))?
        {
            let asked = [("primary", rasterises), ("traversal", is_hardware)];
            for (name, _) in asked.into_iter().filter(|(_, is_asked)| *is_asked) {
                task.warn(&format!("`{name}` {TOO_WIDE}"));
                RenderOptions::option(name).inspect(|option| overrides.unset(option));
            }
            job = build(&overrides)?;
        } else {
            request.needs_ray_queries = is_hardware;
        }
        job.warnings().iter().for_each(|warning| task.warn(warning));
        let frames = job.frames().map(|all| (*all.start(), *all.end()));
        Ok(Self { job: job.into(), request, renderer: scene.renderer.clone(), weights, frames })
    }

    /// None if it was cancelled, as for the methods below.
    fn render(&self, py: Python, number: u32, task: &Task) -> Result<Option<Frame>> {
        self.run(py, task, async |job, renderer, observer| {
            let result = job.render(renderer, number, observer).await?;
            Ok(result.map(|result| Frame::new(result, job)))
        })
    }

    fn write(
        &self,
        py: Python,
        output: PathBuf,
        checkpoint: Option<(PathBuf, f64)>,
        task: &Task,
    ) -> Result<()> {
        self.run(py, task, async |job, renderer, observer| {
            if let Some((path, seconds)) = checkpoint {
                job.set_checkpoint(
                    path,
                    Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX),
                );
            }
            Ok(job.run(renderer, output, observer).await?)
        })
    }

    fn radiance(
        &self,
        py: Python,
        origins: &[u8],
        directions: &[u8],
        task: &Task,
    ) -> Result<Option<Array<Vec3>>> {
        self.run(py, task, async |job, renderer, observer| {
            let (origins, directions) = (values(origins), values(directions));
            Ok(job.radiance(renderer, &origins, &directions, observer).await?.map(Array))
        })
    }

    fn bake(&self, py: Python, fields: BakeFields, task: &Task) -> Result<Option<Baked>> {
        self.run(py, task, async |job, renderer, observer| {
            let options = fields.options(job.scene())?;
            Ok(job.bake(renderer, &options, observer).await?.map(Baked))
        })
    }
}
