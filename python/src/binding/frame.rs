//! A finished image, with the camera and the scene that it shows.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::PathBuf;

use pyo3::prelude::*;
use rayfront::glam::Vec3;
use rayfront::{
    Camera, ImageFormat, JobBuilder, OutputFile, RenderJob, RenderOptions, RenderResult,
};

use super::arrays::Array;
use super::camera::CameraFields;
use super::contents::Contents;
use super::errors::{Result, invalid};
use super::options::{Keywords, overrides};
use super::process::compute;
use super::scene::Scene;
use super::task::Task;

#[derive(IntoPyObject)]
struct Facts {
    size: [u32; 2],
    /// The size of the whole picture, and where a region's first pixel lies in that.
    frame: [u32; 2],
    origin: [u32; 2],
    camera: CameraFields,
    samples: f64,
    rays: u64,
    seconds: f64,
    exposure: f32,
    /// The number of the object that the option `ground` added.
    ground: Option<usize>,
}

#[pyclass(frozen, module = "rayfront._native")]
pub struct Frame {
    result: RenderResult,
    options: RenderOptions,
    camera: Camera,
    frame: [u32; 2],
    /// Kept for the ids' names and for optical flow, so only with layers.
    scene: Option<rayfront::Scene>,
}

impl Frame {
    pub fn new(result: RenderResult, job: &RenderJob) -> Self {
        let (options, camera) = (job.options().clone(), job.camera().clone());
        let scene = (options.layers == Some(true)).then(|| job.scene().clone());
        Self { result, frame: options.settings(job.scene()).size, options, camera, scene }
    }

    fn options_with(&self, keywords: &Keywords) -> Result<RenderOptions> {
        Ok(overrides(keywords)?.over(&self.options))
    }
}

#[pymethods]
impl Frame {
    fn facts(&self) -> Facts {
        let RenderResult { image, samples, rays, render_time, .. } = &self.result;
        let grounded = self.scene.as_ref().filter(|_| self.options.ground == Some(true));
        Facts {
            size: image.size(),
            frame: self.frame,
            origin: self.options.region.map_or([0; 2], |region| region.origin()),
            camera: (&self.camera).into(),
            samples: *samples,
            rays: *rays,
            seconds: render_time.as_secs_f64(),
            exposure: self.options.grade().0.unwrap_or(image.auto_exposure()),
            ground: grounded.and_then(|scene| Some(scene.instances().last()?.0.index())),
        }
    }

    /// With any background, as an EXR has them.
    fn colours(&self, py: Python) -> Result<(Array<Vec3>, Option<Array<f32>>)> {
        compute(py, || {
            let mut image = std::borrow::Cow::Borrowed(&self.result.image);
            if self.options.background.is_some() {
                self.options.add_background(image.to_mut())?;
            }
            Ok((Array(image.pixels().into()), image.channel("A").map(|alpha| Array(alpha.into()))))
        })
    }

    fn channel(&self, name: &str) -> Option<Array<f32>> {
        self.result.image.channel(name).map(|values| Array(values.into()))
    }

    fn names(&self) -> BTreeMap<usize, String> {
        let instances = self.scene.iter().flat_map(rayfront::Scene::instances);
        instances.map(|(id, instance)| (id.index(), instance.name.clone())).collect()
    }

    fn scene(&self) -> Option<Scene> {
        self.scene.clone().map(|scene| Scene::of(Contents::new(JobBuilder::new(scene))))
    }

    fn display_pixels(&self, py: Python, options: Keywords) -> Result<Array<[u8; 4]>> {
        compute(py, || {
            Ok(Array(self.options_with(&options)?.display_pixels(&mut self.result.image.clone())?))
        })
    }

    fn png(&self, py: Python) -> Result<Array<u8>> {
        compute(py, || {
            let (mut image, mut file) = (self.result.image.clone(), Cursor::new(Vec::new()));
            self.options.write_image(&mut image, ImageFormat::Png, &mut file).map_err(invalid)?;
            Ok(Array(file.into_inner()))
        })
    }

    fn save(&self, py: Python, path: PathBuf, options: Keywords, task: &Task) -> Result<()> {
        compute(py, || {
            let (format, options) = (ImageFormat::of(&path)?, self.options_with(&options)?);
            if options.sample_range.is_some() && format != ImageFormat::Exr {
                return Err(invalid(format!(
                    "{}: a sample range needs an .exr file",
                    path.display()
                )));
            }
            let mut image = self.result.image.clone();
            options.lost_alpha(&mut image, format).inspect(|warning| task.warn(warning));
            Ok(OutputFile::claim(&path)?
                .write(|file| options.write_image(&mut image, format, file))?)
        })
    }
}
