//! The light that arrives along a caller's rays.

use glam::{DVec3, Vec3};

use super::RenderJob;
use super::observer::JobObserver;
use super::starts::Sampling;
use crate::error::{Result, require};
use crate::renderer::Renderer;
use crate::source::{PathStart, PathStarts};

/// Rays have no width, so caustics are resolved as in a picture of the scene that is this wide.
const PIXELS_ACROSS: f64 = 1024.0;

impl RenderJob {
    /// The radiance that a camera at each origin would see in its direction, which may have any length.
    /// None if the observer cancelled it.
    ///
    /// The options for sampling and lighting apply, and each ray counts as a pixel. Nothing is denoised.
    ///
    /// ```
    /// use rayfront::glam::{DVec3, Vec3};
    /// use rayfront::{Camera, Environment, Gpu, RenderJob, Renderer, Scene};
    ///
    /// # pollster::block_on(async {
    /// let mut scene = Scene::new();
    /// scene.set_environment(Environment::constant(Vec3::splat(2.0)))?;
    /// let mut job = RenderJob::new(scene, Camera::default(), Default::default())?;
    /// let mut renderer = Renderer::new(&Gpu::open(None).await?)?;
    /// let light = job.radiance(&mut renderer, &[DVec3::ZERO], &[Vec3::Y], &mut ()).await?;
    /// assert_eq!(light, Some(vec![Vec3::splat(2.0)]));
    /// # rayfront::Result::<()>::Ok(()) }).unwrap();
    /// ```
    pub async fn radiance(
        &mut self,
        renderer: &mut Renderer,
        origins: &[DVec3],
        directions: &[Vec3],
        observer: &mut impl JobObserver,
    ) -> Result<Option<Vec<Vec3>>> {
        let (count, others) = (origins.len(), directions.len());
        require!(count == others, "there are {count} origins, but {others} directions");
        let start = |(index, (&origin, given)): (usize, (&DVec3, &Vec3))| {
            require!(origin.as_vec3().is_finite(), "ray {index} has the origin {origin}");
            let direction = given.as_dvec3().normalize_or_zero().as_vec3();
            require!(direction != Vec3::ZERO, "ray {index} has the direction {given}");
            Ok(PathStart { origin, direction, fragments: 0..0 })
        };
        let pixels =
            origins.iter().zip(directions).enumerate().map(start).collect::<Result<_>>()?;
        let starts = &PathStarts { pixels, fragments: Vec::new() };
        let width = self.scene().subject_bounds().size().max_element();
        let detail = if width > 0.0 { width } else { 1.0 } / PIXELS_ACROSS;
        let sampling = Sampling { starts, detail, sample_factor: 1, keeps_guides: false };
        let sampled = self.sample_starts(renderer, &sampling, observer).await;
        let sampled = sampled.map_err(|error| self.named(error))?;
        Ok(sampled.map(|own| own.film.planes[0].iter().map(|pixel| pixel.truncate()).collect()))
    }
}
