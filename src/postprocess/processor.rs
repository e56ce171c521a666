//! The passes from a film to denoised colours and alpha. A still runs them all at once, and a
//! viewport a few rows at a time.

use glam::Vec4;

use crate::error::{Error, Result, require};
use crate::film::{Denoiser, Film, FilmPass, FilmStep, FilmView, Network, Plane, Weights};
use crate::gpu::{Binding, Gpu, GrowingBuffer};
use crate::image::Image;
use crate::layout::{self, FilmParameters};
use crate::region::Region;
use crate::settings::Denoise;

/// The shadows' film has values from 0 to 1, which suit the network as they are.
const SHADOW_GAIN: f32 = 1.0;

/// What to make of a film.
#[derive(Clone, Copy)]
pub(crate) struct PostProcess {
    pub denoise: Denoise,
    /// For [`Denoise::Neural`]; see `film::network_gain`.
    pub network_gain: f32,
    /// Whether shadow catchers have left noise in the alpha.
    pub has_catchers: bool,
}

/// Where the steps of a post-process leave their result.
#[derive(Clone)]
pub(crate) struct ProcessedFrame {
    /// Premultiplied radiance, in the first three of each pixel's four values.
    pub colours: wgpu::Buffer,
    /// As `wgsl/passes/transparency.wgsl` writes it. None if the picture is opaque.
    pub transparency: Option<wgpu::Buffer>,
    /// Whether that says more than an alpha would.
    pub has_glass: bool,
}

struct AlphaPasses {
    isolate_shadows: FilmPass,
    transparency: FilmPass,
    /// The radiance, seen light and albedo of the shadows' film.
    shadow_planes: [GrowingBuffer; 3],
    output: GrowingBuffer,
}

/// Has only the passes that it was asked for, since each must be compiled.
pub(crate) struct PostProcessor {
    gpu: Gpu,
    filter: Option<Denoiser>,
    network: Option<Network>,
    alpha: Option<AlphaPasses>,
}

impl PostProcessor {
    pub fn new(gpu: &Gpu, has_filter: bool) -> Result<Self> {
        let filter = has_filter.then(|| Denoiser::new(gpu)).transpose()?;
        Ok(Self { gpu: gpu.clone(), filter, network: None, alpha: None })
    }

    pub fn bytes(&self) -> u64 {
        let buffers =
            self.alpha.iter().flat_map(|alpha| alpha.shadow_planes.iter().chain([&alpha.output]));
        self.filter.as_ref().map_or(0, Denoiser::bytes)
            + buffers.map(|plane| plane.buffer.size()).sum::<u64>()
    }

    pub fn has_network(&self) -> bool {
        self.network.is_some()
    }

    /// Returns whether they are new.
    pub fn set_weights(&mut self, weights: Option<&Weights>) -> Result<bool> {
        let are_new = self.network.as_ref().map(|network| &network.weights) != weights;
        if are_new {
            self.network = weights.map(|weights| Network::new(&self.gpu, weights)).transpose()?;
        }
        Ok(are_new)
    }

    /// With alpha, the films must have a matte.
    pub fn set_alpha(&mut self, has_alpha: bool) -> Result<()> {
        use Binding::{Read, Write};
        self.alpha.take_if(|_| !has_alpha);
        if has_alpha && self.alpha.is_none() {
            let plane = || GrowingBuffer::new(&self.gpu, "the image's alpha");
            self.alpha = Some(AlphaPasses {
                isolate_shadows: FilmPass::new(&self.gpu, "isolate_shadows", &[Read, Read, Write]),
                transparency: FilmPass::new(&self.gpu, "transparency", &[Read, Read, Read, Write]),
                shadow_planes: [plane()?, plane()?, plane()?],
                output: plane()?,
            });
        }
        Ok(())
    }

    /// The steps, to be run in order. The alpha comes from `film`, and the colours from `colours`:
    /// that film, or its blend with earlier ones.
    pub fn steps(
        &mut self,
        film: &Film,
        colours: &FilmView,
        process: PostProcess,
    ) -> Result<(Vec<FilmStep>, ProcessedFrame)> {
        let Self { gpu, filter, network, alpha } = self;
        let is_denoised = process.denoise != Denoise::Off;
        require!(film.aovs.guides || !is_denoised, "denoising needs `Settings::guides`");
        let network = match network.as_ref().filter(|_| process.denoise == Denoise::Neural) {
            Some(network) => Some((network, network.tensors(film.size)?)),
            None => None,
        };
        let mut denoise = |film: &FilmView, gain| match (process.denoise, &network, &mut *filter) {
            (Denoise::Off, ..) => Ok((Vec::new(), film.radiance.clone())),
            (_, Some((network, tensors)), _) => network.steps(film, gain, tensors),
            (Denoise::Filter, _, Some(filter)) => filter.steps(film),
            _ => Err(missing_weights()),
        };

        // The alpha comes first, because the colours stay in the denoiser's own buffers.
        let (mut steps, mut transparency) = (Vec::new(), None);
        if let Some(alpha) = alpha {
            let mut shadows = None;
            if is_denoised && (process.has_catchers || film.aovs.glass) {
                let (isolating, view) = alpha.isolate_shadows(gpu, film)?;
                let (denoising, denoised) = denoise(&view, SHADOW_GAIN)?;
                steps.extend(isolating.into_iter().chain(denoising));
                shadows = Some(denoised);
            }
            steps.push(alpha.transparency(gpu, film, shadows.as_ref())?);
            transparency = Some(alpha.output.buffer.clone());
        }
        let (denoising, colours) = denoise(colours, process.network_gain)?;
        steps.extend(denoising);
        Ok((steps, ProcessedFrame { colours, transparency, has_glass: film.aovs.glass }))
    }
}

impl AlphaPasses {
    /// The steps that fill a film with the catchers' shadows, and that film.
    fn isolate_shadows(&mut self, gpu: &Gpu, film: &Film) -> Result<([FilmStep; 3], FilmView)> {
        for plane in &mut self.shadow_planes {
            plane.reserve(gpu, film.pixels() * size_of::<Vec4>())?;
        }
        let [radiance, seen, albedo] = self.shadow_planes.each_ref().map(|plane| &plane.buffer);
        let fill = |(plane, channel)| {
            let own = [film.plane(Plane::Matte), film.plane(Plane::Glass), plane]
                .map(wgpu::Buffer::as_entire_binding);
            let parameters = FilmParameters {
                channel,
                has_glass: film.aovs.glass.into(),
                ..FilmParameters::default()
            };
            self.isolate_shadows.over(&film.view, own, parameters)
        };
        let contents = [
            (radiance, layout::CHANNEL_COLOUR),
            (seen, layout::CHANNEL_VARIANCE),
            (albedo, layout::CHANNEL_ALBEDO),
        ];
        let planes = [radiance, seen, albedo, film.plane(Plane::NormalDepth)];
        let view =
            FilmView::new(gpu, film.size, planes.map(wgpu::Buffer::as_entire_buffer_binding));
        Ok((contents.map(fill), view))
    }

    fn transparency(
        &mut self,
        gpu: &Gpu,
        film: &Film,
        shadows: Option<&wgpu::Buffer>,
    ) -> Result<FilmStep> {
        self.output.reserve(gpu, film.pixels() * size_of::<Vec4>())?;
        let matte = film.plane(Plane::Matte);
        let own = [matte, film.plane(Plane::Glass), shadows.unwrap_or(matte), &self.output.buffer];
        let parameters = FilmParameters {
            has_shadows: shadows.is_some().into(),
            has_glass: film.aovs.glass.into(),
            ..FilmParameters::default()
        };
        Ok(self.transparency.over(&film.view, own.map(wgpu::Buffer::as_entire_binding), parameters))
    }
}

impl ProcessedFrame {
    /// Reads it as it is once all that has been submitted has run. It covers `window` of a picture
    /// whose size is `frame`.
    pub fn read(
        &self,
        gpu: &Gpu,
        frame: [u32; 2],
        window: Region,
    ) -> impl Future<Output = Result<Image>> + use<> {
        let read = |plane| gpu.read::<Vec4>(plane, 0..(window.area() * size_of::<Vec4>()) as u64);
        let (colours, transparency) = (read(&self.colours), self.transparency.as_ref().map(read));
        let has_glass = self.has_glass;
        async move {
            // A shadow catcher's estimate can dip below zero.
            let pixels = colours.await?.into_iter().map(|colour| colour.max(Vec4::ZERO).truncate());
            let mut image = Image::new(frame, window, pixels.collect());
            if let Some(transparency) = transparency {
                image.add_matte(&transparency.await?, has_glass);
            }
            Ok(image)
        }
    }
}

pub(super) fn missing_weights() -> Error {
    Error::Invalid("the neural denoiser has not been given its weights".into())
}
