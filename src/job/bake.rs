//! Bakes a job's scene: finds what each texel or vertex covers, samples that, and finishes the map.

use glam::{UVec2, Vec3};

use super::RenderJob;
use super::baked::{Baked, BakedObject};
use super::observer::JobObserver;
use super::starts::{Sampled, Sampling};
use crate::bake::{
    BakeOptions, BakeTarget, Footprints, Layout, Lightmap, Surfaces, Texels, Vertices, denoise,
    dilate, stitch,
};
use crate::error::{Result, require};
use crate::image::Image;
use crate::math::percentile;
use crate::postprocess::ImageRequest;
use crate::renderer::{ControlFlow, Renderer};
use crate::settings::{Choice, Denoise, Mode, Settings, ToneCurve};

const WIDEST_MARGIN: u32 = 64;
/// Vertices are not denoised, so they get this many times the usual samples.
const VERTEX_SAMPLE_FACTOR: u32 = 16;

impl RenderJob {
    /// Bakes the light on the fronts of meshes, or with [`Mode::AmbientOcclusion`] their occlusion.
    /// None if the observer cancelled it.
    ///
    /// It follows the options for which [`OptionInfo::applies_to_baking`](crate::OptionInfo::applies_to_baking)
    /// holds. Without a `size`, a map is 1024 texels square, or as much more as a new unwrap needs.
    /// [`Overrides::for_baking`](crate::Overrides::for_baking) keeps out what a scene file asks of its pictures.
    ///
    /// ```no_run
    /// use rayfront::{BakeOptions, Gpu, Overrides, RenderJob, Renderer};
    ///
    /// # pollster::block_on(async {
    /// let mut job = RenderJob::open("room.glb", Overrides::default().for_baking())?;
    /// let mut renderer = Renderer::new(&Gpu::open(None).await?)?;
    /// if let Some(baked) = job.bake(&mut renderer, &BakeOptions::default(), &mut ()).await? {
    ///     baked.save("light.exr")?;
    ///     baked.save("room.baked.glb")?;
    /// }
    /// # rayfront::Result::<()>::Ok(()) }).unwrap();
    /// ```
    pub async fn bake(
        &mut self,
        renderer: &mut Renderer,
        options: &BakeOptions,
        observer: &mut impl JobObserver,
    ) -> Result<Option<Baked>> {
        let scene = self.scene().clone();
        let outcome = async {
            self.check_baking(options, observer)?;
            let (surfaces, warning) = Surfaces::choose(&scene, &options.objects)?;
            warning.inspect(|warning| observer.warning(warning));
            match options.target {
                BakeTarget::Texture => self.bake_map(renderer, &surfaces, options, observer).await,
                BakeTarget::Vertices => self.bake_vertices(renderer, &surfaces, observer).await,
            }
        };
        outcome.await.map_err(|error| self.named(error))
    }

    fn check_baking(&self, options: &BakeOptions, observer: &mut impl JobObserver) -> Result<()> {
        require!(self.options().mode != Some(Mode::TraversalCost), "--mode cost cannot be baked");
        require!(
            options.margin <= WIDEST_MARGIN,
            "the margin must be at most {WIDEST_MARGIN} texels"
        );
        let unused = self.overrides.without_effect_on_baking(options.target);
        unused.iter().for_each(|warning| observer.warning(warning));
        Ok(())
    }

    async fn bake_map(
        &mut self,
        renderer: &mut Renderer,
        surfaces: &Surfaces<'_>,
        options: &BakeOptions,
        observer: &mut impl JobObserver,
    ) -> Result<Option<Baked>> {
        let denoiser = self.options().denoiser(renderer.has_weights());
        renderer.image_request(&Settings::default(), denoiser).weights()?;
        let keep_going = &mut || observer.progress(0.0) == ControlFlow::Continue;
        let layout = Layout::choose(surfaces, options, self.options().size, keep_going)?;
        let Some(Layout { size, uvs, is_unwrapped }) = layout else { return Ok(None) };
        let texels = Texels::new(renderer.gpu(), surfaces, &uvs, UVec2::from(size), keep_going);
        let Some(texels) = texels.await? else { return Ok(None) };
        let keeps_guides = denoiser != Denoise::Off;
        let sampling = Sampling { keeps_guides, ..self.sampling_of(&texels.footprints) };
        let Some(sampled) = self.sample_starts(renderer, &sampling, observer).await? else {
            return Ok(None);
        };

        let is_occlusion = self.options().mode == Some(Mode::AmbientOcclusion);
        let mut map = Lightmap::new(&texels, &sampled.film, is_occlusion)?;
        let frame = Settings { size, ..Settings::default() };
        let request =
            ImageRequest { has_catchers: false, ..renderer.image_request(&frame, denoiser) };
        let keep_going = &mut || observer.progress(1.0) != ControlFlow::Pause;
        if keeps_guides
            && !denoise(
                renderer.gpu(),
                &mut map,
                &texels.footprints,
                &sampled.film,
                request,
                keep_going,
            )
            .await?
        {
            return Ok(None);
        }
        dilate(&mut map);
        // Without a denoiser, every texel is an unbiased mean.
        if keeps_guides {
            stitch(&mut map, surfaces, &uvs);
        }
        let baked = self.baked(&sampled, map.baked_light(), observer);
        let mut image = Image { stops: baked.stops, ..map.into_image() };
        baked.options.note(self.scene(), &mut image.recipe);
        image.recipe.note("baked", if is_occlusion { "occlusion" } else { "irradiance over pi" });
        image.recipe.note("denoise", denoiser.name());
        if sampled.is_cut_short {
            image.recipe.note("interrupted", "yes");
        }
        let object = |(&instance, uvs)| BakedObject { instance, uvs, colours: Vec::new() };
        let objects = surfaces.instances.iter().zip(uvs).map(object).collect();
        Ok(Some(Baked { image: Some(image), objects, is_unwrapped, ..baked }))
    }

    async fn bake_vertices(
        &mut self,
        renderer: &mut Renderer,
        surfaces: &Surfaces<'_>,
        observer: &mut impl JobObserver,
    ) -> Result<Option<Baked>> {
        let keep_going = &mut || observer.progress(0.0) == ControlFlow::Continue;
        let Some(vertices) = Vertices::new(renderer.gpu(), surfaces, keep_going).await? else {
            return Ok(None);
        };
        let sample_factor = VERTEX_SAMPLE_FACTOR;
        let sampling = Sampling { sample_factor, ..self.sampling_of(&vertices.footprints) };
        let Some(sampled) = self.sample_starts(renderer, &sampling, observer).await? else {
            return Ok(None);
        };
        let light = &sampled.film.planes[0];
        let colours = vertices.colours(|index| light[index].truncate());
        let object = |(&instance, colours)| BakedObject { instance, uvs: Vec::new(), colours };
        let objects = surfaces.instances.iter().zip(colours).map(object).collect();
        let baked = self.baked(&sampled, light.iter().map(|pixel| pixel.truncate()), observer);
        Ok(Some(Baked { objects, ..baked }))
    }

    fn sampling_of<'a>(&self, Footprints { starts, width }: &'a Footprints) -> Sampling<'a> {
        // Photons as wide as a few huge footprints would reach round corners.
        let detail = width.min(self.scene().subject_bounds().size().max_element() / 128.0);
        let detail = if detail > 0.0 { detail } else { *width };
        Sampling { starts, detail, sample_factor: 1, keeps_guides: false }
    }

    /// All but the light itself.
    fn baked(
        &self,
        sampled: &Sampled,
        light: impl Iterator<Item = Vec3>,
        observer: &mut impl JobObserver,
    ) -> Baked {
        let levels: Vec<_> = light.map(Vec3::max_element).filter(|&level| level > 0.0).collect();
        if levels.is_empty() {
            observer.warning(
                "the bake is black: no light reaches the fronts of these faces. Try --env 1,1,1, \
                 and check that they are not inside out",
            );
        }
        let mut options = self.options().only(|option| option.applies_to_baking());
        // An engine must be able to undo the encoding.
        options.tone = options.tone.or(Some(ToneCurve::Linear));
        Baked {
            image: None,
            objects: Vec::new(),
            is_unwrapped: false,
            stops: options.grade().0.unwrap_or_else(|| fitting_stops(levels)),
            samples: sampled.paths / sampled.film.planes[0].len() as f64,
            paths: sampled.paths.round() as u64,
            rays: sampled.rays,
            compile_time: sampled.compile_time,
            render_time: sampled.render_time,
            scene: self.scene().clone(),
            options,
        }
    }
}

/// Whole stops that bring all but the brightest hundredth to about 1 or less. 0 where that would do.
fn fitting_stops(levels: Vec<f32>) -> f32 {
    // Noise lifts a surface under a white sky a little above 1.
    let needed = percentile(levels.into_iter(), 0.99).map_or(0.0, |top| (1.1 / top).log2().floor());
    if (0.0..4.0).contains(&needed) { 0.0 } else { needed.clamp(-64.0, 64.0) }
}
