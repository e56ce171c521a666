//! The film, and the other directives that say how the picture is taken.

use glam::{Mat3, Vec3};

use super::parameters::{Parameter, Parameters};
use super::{SceneBuilder, Version, colour, spectrum};
use crate::error::{Result, require};
use crate::import::invalid;
use crate::import::text::quoted;
use crate::region::Region;
use crate::settings::Mode;

pub(super) const DEFAULT_DEPTH: u32 = 5;
/// Files give huge depths to mean no limit.
const MAX_DEPTH: u32 = 1024;

pub(super) struct Film {
    pub size: [u32; 2],
    /// The sensitivity and the white balance.
    response: Mat3,
    /// When the shutter opens and closes.
    shutter: [f64; 2],
    /// The left, right, top and bottom of the pixels that are rendered.
    crop: Option<[u32; 4]>,
}

impl Default for Film {
    fn default() -> Self {
        Self { size: [1280, 720], response: Mat3::IDENTITY, shutter: [0.0, 1.0], crop: None }
    }
}

impl Film {
    pub fn read_shutter(&mut self, camera: &Parameters) {
        let time = |name, default| camera.numbers(name).first().copied().unwrap_or(default);
        self.shutter = [time("shutteropen", 0.0), time("shutterclose", 1.0)];
    }

    /// The earlier time first: version 3 takes them in either order.
    pub fn shutter_interval(&self) -> [f64; 2] {
        let [open, close] = self.shutter;
        [open.min(close), open.max(close)]
    }

    fn exposure_time(&self) -> f32 {
        self.shutter[1] as f32 - self.shutter[0] as f32
    }

    fn read_crop(&mut self, given: &Parameters) -> Result<()> {
        let [width, height] = self.size.map(|side| side as f32);
        let sides = [width, width, height, height];
        let (window, bounds) = (given.numbers("cropwindow"), given.numbers("pixelbounds"));
        let edges: [f32; 4] = match (window, bounds) {
            ([], []) => return Ok(()),
            ([_, _, _, _], _) => std::array::from_fn(|i| (window[i] as f32 * sides[i]).ceil()),
            ([], [_, _, _, _]) => std::array::from_fn(|i| bounds[i] as f32),
            _ => return Err(invalid("a crop needs 4 numbers")),
        };
        let [x0, x1, y0, y1] = std::array::from_fn(|i| edges[i].min(sides[i]) as u32);
        require!(x0 != x1 && y0 != y1, "its crop holds no pixels");
        let crop = [x0.min(x1), x0.max(x1), y0.min(y1), y0.max(y1)];
        self.crop = Some(crop).filter(|&crop| crop != [0, self.size[0], 0, self.size[1]]);
        Ok(())
    }

    /// The pixels that the crop touches in a picture of this size.
    fn region(&self, size: [u32; 2]) -> Option<Region> {
        let crop = self.crop?;
        let [(left, width), (top, height)] = [0, 1].map(|axis| {
            let [start, end] =
                [0, 1].map(|i| u64::from(crop[2 * axis + i]) * u64::from(size[axis]));
            let own = u64::from(self.size[axis]);
            ((start / own) as u32, (end.div_ceil(own) - start / own) as u32)
        });
        Some(Region::new([left, top], [width, height]))
    }
}

impl SceneBuilder<'_> {
    pub fn read_film(&mut self, kind: &str, given: &Parameters) -> Result<()> {
        self.version = if kind == "image" { Version::V3 } else { Version::V4 };
        if matches!(kind, "gbuffer" | "spectral") {
            self.warn(format!("the '{kind}' film is replaced by 'rgb'"));
            given.mark_used("coordinatesystem|nbuckets|lambdamin|lambdamax");
        }
        given.mark_used("filename|savefp16|diagonal");
        self.film = Film { shutter: self.film.shutter, ..Film::default() };
        let side = |name, default: u32| given.number_or(name, default as f32) as u32;
        let [width, height] = self.film.size;
        self.film.size = [side("xresolution", width), side("yresolution", height)];
        require!(!self.film.size.contains(&0), "its resolution must be at least 1");
        self.film.read_crop(given)?;

        let sensor = given.word("sensor").filter(|&sensor| sensor != "cie1931");
        if let Some(sensor) = sensor {
            self.warn(format!("the sensor {} is replaced by 'cie1931'", quoted(sensor)));
        }
        if let Some(kelvin) = given.positive("whitebalance") {
            self.warn("the white balance is applied to the lights, not to the picture");
            self.film.response = colour::white_balance(spectrum::white_of(kelvin));
        }
        let scale = given.number_or("scale", 1.0).max(0.0);
        self.film.response *= scale * given.number_or("iso", 100.0).max(0.0) / 100.0;

        if let Some(most) = given.positive("maxcomponentvalue|maxsampleluminance") {
            self.warn("the film's limit on a sample clamps only indirect light");
            self.imported.render.clamp = Some(most * scale).filter(|&most| most > 0.0);
        }
        self.imported.render.size = Some(self.film.size);
        self.imported.render.validate()
    }

    /// `size` takes the place of the film's resolution, if it is given.
    pub fn finish_film(&mut self, size: Option<[u32; 2]>) -> Result<()> {
        require!(
            self.is_v3() || self.film.exposure_time() > 0.0,
            "the camera's shutter does not open: 'shutterclose' must be after 'shutteropen'"
        );
        self.imported.render.region = self.film.region(size.unwrap_or(self.film.size));
        Ok(())
    }

    /// From radiance to a pixel's value. It is applied to every light.
    pub fn film_response(&self) -> Mat3 {
        self.film.response * if self.is_v3() { 1.0 } else { self.film.exposure_time().max(0.0) }
    }

    pub fn exposed(&self, radiance: Vec3) -> Vec3 {
        (self.film_response() * radiance).max(Vec3::ZERO)
    }

    pub fn read_integrator(&mut self, kind: &str, given: &Parameters) {
        let render = &mut self.imported.render;
        let depth = given.number_or("maxdepth", DEFAULT_DEPTH as f32) as u32;
        render.max_bounces = Some(depth.min(MAX_DEPTH));
        render.mode = match kind {
            "ambientocclusion" => Some(Mode::AmbientOcclusion),
            "directlighting" | "whitted" => Some(Mode::Direct),
            _ => None,
        };
        render.ao_distance = (kind == "ambientocclusion")
            .then(|| given.positive("maxdistance").unwrap_or(f32::INFINITY));
        if given.flag_or("regularize", false) {
            self.warn("the integrator's 'regularize' was ignored");
        }
        self.integrator = Some(kind.into());
    }

    pub fn read_option(&mut self, option: &Parameter) {
        match &*option.name {
            "displacementedgescale" => {
                self.edge_scale = option.numbers.first().map_or(1.0, |&scale| scale as f32)
            }
            // These do not change the converged picture.
            "seed" | "pixelstats" | "wavefront" | "rendercoordsys" | "msereferenceimage"
            | "msereferenceout" => {}
            _ if option.words == ["false"] => {}
            name => self.warn(format!("the option {} was ignored", quoted(name))),
        }
    }
}
