//! Colours from pbrt's spectra.

use std::sync::LazyLock;

use glam::{DVec3, Vec3};

use super::SceneBuilder;
use super::colour::{self, XYZ_TO_RGB};
use super::parameters::{Parameter, Parameters};
use crate::error::{Result, require};
use crate::import::text::{self, quoted};
use crate::import::{At, files, invalid};
use crate::math::luminance;

/// Each conductor's index of refraction and its extinction. They are fitted so that, head on, they
/// give the colour that the measured spectra give in daylight.
const METALS: &[(&str, [f32; 3], [f32; 3])] = &[
    ("Ag", [0.155, 0.117, 0.138], [4.56, 3.23, 2.28]),
    ("Al", [1.657, 0.880, 0.521], [8.31, 6.45, 5.01]),
    ("Au", [0.020, 0.375, 1.442], [3.98, 2.234, 1.678]),
    ("Cu", [0.200, 0.924, 1.102], [4.04, 2.551, 2.263]),
    ("CuZn", [0.444, 0.527, 1.094], [4.20, 2.677, 1.789]),
    ("MgO", [1.735, 1.742, 1.751], [0.0; 3]),
    ("TiO2", [2.858, 2.960, 3.188], [0.0; 3]),
];
/// The chromaticities of the CIE's fluorescent illuminants, F1 to F12.
const FLUORESCENT: [[f32; 2]; 12] = [
    [0.3131, 0.3373],
    [0.3721, 0.3753],
    [0.4091, 0.3943],
    [0.4402, 0.4033],
    [0.3138, 0.3453],
    [0.3779, 0.3883],
    [0.3129, 0.3293],
    [0.3459, 0.3587],
    [0.3742, 0.3728],
    [0.3461, 0.3590],
    [0.3805, 0.3771],
    [0.4369, 0.4044],
];
/// The Fraunhofer lines C, d and F, in nanometres, which define the Abbe number.
const FRAUNHOFER_LINES: Vec3 = Vec3::new(656.3, 587.6, 486.1);
/// Each glass's index of refraction and its Abbe number.
const GLASSES: &[(&str, f32, f32)] = &[
    ("BK7", 1.517, 64.2),
    ("BAF10", 1.670, 47.1),
    ("FK51A", 1.487, 84.5),
    ("LASF9", 1.850, 32.2),
    ("F5", 1.673, 32.3),
    ("F10", 1.728, 28.5),
    ("F11", 1.785, 25.8),
];

/// The colour matching functions, as fitted by Wyman, Sloan and Shirley (2013).
fn response(nanometres: f32) -> Vec3 {
    let bell = |peak: f32, below: f32, above: f32| {
        let width = if nanometres < peak { below } else { above };
        (-0.5 * ((nanometres - peak) / width).powi(2)).exp()
    };
    XYZ_TO_RGB
        * Vec3::new(
            1.056 * bell(599.8, 37.9, 31.0) + 0.362 * bell(442.0, 16.0, 26.7)
                - 0.065 * bell(501.1, 20.4, 26.2),
            0.821 * bell(568.8, 46.9, 40.5) + 0.286 * bell(530.9, 16.3, 31.1),
            1.217 * bell(437.0, 11.8, 36.0) + 0.681 * bell(459.0, 26.0, 13.8),
        )
}

/// A constant spectrum of 1 has a luminance of 1.
fn integrate(spectrum: impl Fn(f32) -> f32) -> Vec3 {
    // The middles of bands, so that a table which ends on a round wavelength gets its true width.
    let wavelengths = (361..830).step_by(2).map(|nanometres| nanometres as f32);
    let (mut sum, mut whole) = (Vec3::ZERO, 0.0);
    for at in wavelengths {
        let response = response(at);
        sum += response * spectrum(at);
        whole += luminance(response);
    }
    sum / whole
}

/// A reflectance's colour in daylight. A constant spectrum is grey.
pub(super) fn in_daylight(reflectance: impl Fn(f32) -> f32) -> Vec3 {
    let daylight = planck(6500.0);
    integrate(|at| reflectance(at) * daylight(at)) / integrate(&daylight)
}

/// Planck's law, with a peak of 1.
fn planck(kelvin: f64) -> impl Fn(f32) -> f32 {
    let kelvin = kelvin.clamp(300.0, 1e6);
    let law =
        move |nanometres: f64| nanometres.powi(-5) / (1.4388e7 / (nanometres * kelvin)).exp_m1();
    let peak = law(2.8978e6 / kelvin);
    move |at| (law(at.into()) / peak) as f32
}

/// The luminance of [`planck`]. It is tabulated, since every voxel of a fire needs it.
pub(super) fn black_body_luminance(kelvin: f32) -> f32 {
    const COLDEST: f32 = 400.0;
    /// In the logarithm of the temperature, up to nearly a million kelvins.
    const STEP: f32 = 1.0 / 64.0;
    const STEPS: usize = 500;
    static LOGARITHMS: LazyLock<[f32; STEPS + 1]> = LazyLock::new(|| {
        let kelvin = |step: usize| COLDEST * (step as f32 * STEP).exp();
        std::array::from_fn(|step| luminance(integrate(planck(kelvin(step).into()))).ln())
    });
    if kelvin < COLDEST {
        return 0.0;
    }
    let place = ((kelvin / COLDEST).ln() / STEP).min(STEPS as f32);
    let below = (place as usize).min(STEPS - 1);
    let [low, high] = [LOGARITHMS[below], LOGARITHMS[below + 1]];
    (low + (high - low) * (place - below as f32)).exp()
}

/// The colour, of luminance 1, that pbrt's white balance takes for a temperature: the CIE's
/// daylight, or a black body where that is not defined.
pub(in crate::import) fn white_of(kelvin: f32) -> Vec3 {
    let kelvin = kelvin * 1.4388 / 1.4380;
    let t = 1e3 / kelvin;
    let x = match kelvin {
        ..4000.0 => return unit_luminance(integrate(planck(kelvin.into()))),
        4000.0..=7000.0 => 0.244_063 + t * (0.099_11 + t * (2.9678 - 4.607 * t)),
        _ => 0.237_04 + t * (0.247_48 + t * (1.9018 - 2.0064 * t)),
    };
    colour::of_chromaticity([x, x * (2.87 - 3.0 * x) - 0.275])
}

/// A spectrum that is given as pairs of wavelength and value.
pub(super) struct Tabulated {
    pairs: Vec<[f64; 2]>,
    /// Whether the first and last values go on, as in version 3. In version 4 the rest is 0.
    is_extended: bool,
}

impl Tabulated {
    pub fn at(&self, nanometres: f32) -> f32 {
        let range = self.pairs[0][0]..=self.pairs[self.pairs.len() - 1][0];
        let is_defined = self.is_extended || range.contains(&nanometres.into());
        if is_defined { self.nearest(nanometres) } else { 0.0 }
    }

    fn nearest(&self, nanometres: f32) -> f32 {
        let (pairs, at) = (&self.pairs, f64::from(nanometres));
        let next = pairs.partition_point(|pair| pair[0] < at);
        let [[from, low], [to, high]] =
            [next.saturating_sub(1), next.min(pairs.len() - 1)].map(|index| pairs[index]);
        let share = if to > from { (at - from) / (to - from) } else { 0.0 };
        (low + (high - low) * share) as f32
    }
}

pub(super) fn built_in(name: &str) -> Option<Vec3> {
    match name.split('-').collect::<Vec<_>>()[..] {
        ["metal", metal, part @ ("eta" | "k")] => {
            let &(_, eta, k) = METALS.iter().find(|known| known.0 == metal)?;
            Some(if part == "k" { k } else { eta }.into())
        }
        ["glass", glass] => {
            let &(_, ior, abbe) = GLASSES.iter().find(|known| known.0 == glass)?;
            Some(ior + Vec3::new(-0.3, 0.0, 0.7) * (ior - 1.0) / abbe)
        }
        ["illum", "acesD60"] => Some(colour::of_chromaticity(colour::ACES_WHITE)),
        ["stdillum", "A"] => Some(colour::of_chromaticity([0.4476, 0.4074])),
        // pbrt's table is greener than the CIE's D50.
        ["stdillum", "D50"] => Some(colour::of_chromaticity([0.3368, 0.3580])),
        ["stdillum", "D65"] => Some(Vec3::ONE),
        ["stdillum", lamp] => {
            let number: usize = lamp.strip_prefix('F')?.parse().ok()?;
            FLUORESCENT.get(number.checked_sub(1)?).copied().map(colour::of_chromaticity)
        }
        _ => None,
    }
}

fn unit_luminance(colour: Vec3) -> Vec3 {
    (colour / luminance(colour).max(1e-30)).max(Vec3::ZERO)
}

/// What a spectrum describes.
#[derive(Clone, Copy, PartialEq)]
enum Quantity {
    /// Or a coefficient.
    Reflectance,
    Emission,
}

impl SceneBuilder<'_> {
    /// A reflectance or a coefficient.
    pub fn colour(&mut self, parameter: &Parameter) -> Result<Vec3> {
        self.evaluate(parameter, Quantity::Reflectance).at(quoted(&parameter.name))
    }

    /// None if it is not given.
    pub fn light_colour(&mut self, given: &Parameters, name: &str) -> Result<Option<Vec3>> {
        let colour = given.get(name).map(|parameter| self.evaluate(parameter, Quantity::Emission));
        colour.transpose().at(quoted(name))
    }

    /// A light's colour times its scale. If it has an image, that supplies the default colour.
    pub fn emission(&mut self, given: &Parameters, name: &str, has_image: bool) -> Result<Vec3> {
        let colour = match self.light_colour(given, name)? {
            Some(colour) => colour,
            None if has_image => Vec3::ONE,
            None => given.colour_space.emission(Vec3::ONE),
        };
        let scale = given.get("scale").map_or(Ok(Vec3::ONE), |scale| self.colour(scale))?;
        Ok((colour * scale).max(Vec3::ZERO))
    }

    /// An index of refraction for red, yellow and blue light.
    pub fn ior(&mut self, given: &Parameters, names: &str, default: f32) -> Result<Vec3> {
        let ior = match self.tabulated_parameter(given, names)? {
            Some(spectrum) => FRAUNHOFER_LINES.map(|at| spectrum.nearest(at)),
            None => self.mean_or(given, names, Vec3::splat(default))?,
        };
        Ok(if ior.y > 0.0 { ior } else { Vec3::ONE })
    }

    /// None unless the parameter is a table, in the file or in one that it names.
    pub fn tabulated_parameter(
        &self,
        given: &Parameters,
        names: &str,
    ) -> Result<Option<Tabulated>> {
        given.get(names).map_or(Ok(None), |found| self.tabulated(found).at(quoted(&found.name)))
    }

    fn tabulated(&self, parameter: &Parameter) -> Result<Option<Tabulated>> {
        let numbers = match parameter.words.first() {
            _ if parameter.kind != "spectrum" => return Ok(None),
            Some(name) if built_in(name).is_some() => return Ok(None),
            Some(name) => self.spectrum_file(name)?,
            None => parameter.numbers.clone(),
        };
        let (pairs, odd) = numbers.as_chunks::<2>();
        require!(
            !pairs.is_empty() && odd.is_empty(),
            "a spectrum is pairs of wavelength and value"
        );
        let mut pairs = pairs.to_vec();
        pairs.sort_by(|a, b| a[0].total_cmp(&b[0]));
        Ok(Some(Tabulated { pairs, is_extended: self.is_v3() }))
    }

    fn evaluate(&mut self, parameter: &Parameter, quantity: Quantity) -> Result<Vec3> {
        let vector = |x: f64, y: f64, z: f64| DVec3::new(x, y, z).as_vec3();
        let is_v3 = self.is_v3();
        let of_spectrum = |spectrum: &dyn Fn(f32) -> f32| match quantity {
            _ if is_v3 => integrate(spectrum),
            Quantity::Reflectance => in_daylight(spectrum),
            Quantity::Emission => unit_luminance(integrate(spectrum)),
        };
        let colour = match (self.tabulated(parameter)?, &*parameter.kind, &parameter.numbers[..]) {
            (Some(table), ..) => of_spectrum(&|at| table.at(at)),
            (_, "spectrum", _) => built_in(&parameter.words[0]).unwrap_or_default(),
            (_, "blackbody", &[kelvin]) => of_spectrum(&planck(kelvin)),
            (_, "blackbody", &[kelvin, scale]) => integrate(planck(kelvin)) * scale as f32,
            (_, "xyz", &[x, y, z]) => XYZ_TO_RGB * vector(x, y, z),
            (_, _, &[red, green, blue]) => {
                let (space, given) = (parameter.colour_space, vector(red, green, blue));
                let converted = match quantity {
                    Quantity::Reflectance => space.reflectance(given),
                    Quantity::Emission => space.emission(given),
                };
                if converted.min_element() < -0.01 * converted.max_element() {
                    self.warn("colours outside of sRGB are clipped to it");
                }
                converted
            }
            (_, _, &[grey]) => Vec3::splat(grey as f32),
            _ => return Err(invalid("it is not a number or a colour")),
        };
        require!(colour.is_finite(), "it is not finite");
        Ok(colour)
    }

    fn spectrum_file(&self, name: &str) -> Result<Vec<f64>> {
        let bytes = files::fetch(self.resources, name)?;
        let text = text::decode(&bytes);
        let uncommented = text.lines().map(|line| line.split('#').next().unwrap_or(line));
        let numbers = uncommented.flat_map(str::split_whitespace).map(text::number);
        numbers.collect::<Result<_>>().at(quoted(name))
    }
}
