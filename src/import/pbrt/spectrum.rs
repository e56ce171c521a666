//! Colours from pbrt's spectra.

use glam::{Mat3, Vec3};

use super::SceneBuilder;
use super::syntax::{Parameter, Parameters};
use crate::error::{Result, require};
use crate::import::text::{self, quoted};
use crate::import::{At, files};
use crate::math::luminance;

const XYZ_TO_RGB: Mat3 = Mat3::from_cols_array(&[
    3.2406, -0.9689, 0.0557, -1.5372, 1.8758, -0.2040, -0.4986, 0.0415, 1.0570,
]);

/// Each conductor's index of refraction and its extinction.
const METALS: &[(&str, [f32; 3], [f32; 3])] = &[
    ("Ag", [0.155, 0.117, 0.138], [4.83, 3.12, 2.15]),
    ("Al", [1.657, 0.880, 0.521], [9.22, 6.27, 4.84]),
    ("Au", [0.143, 0.375, 1.442], [3.98, 2.39, 1.60]),
    ("Cu", [0.200, 0.924, 1.102], [3.91, 2.45, 2.14]),
    ("CuZn", [0.444, 0.527, 1.094], [3.70, 2.77, 1.83]),
    ("MgO", [1.735, 1.742, 1.751], [0.0; 3]),
    ("TiO2", [2.58, 2.66, 2.81], [0.0; 3]),
];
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
    let wavelengths = (360..=830).step_by(5).map(|nanometres| nanometres as f32);
    let whole: f32 = wavelengths.clone().map(|at| luminance(response(at))).sum();
    wavelengths.map(|at| response(at) * spectrum(at)).sum::<Vec3>() / whole
}

/// Planck's law, with a peak of 1.
fn black_body(kelvin: f64) -> Vec3 {
    let kelvin = kelvin.clamp(300.0, 1e6);
    let planck =
        |nanometres: f64| nanometres.powi(-5) / (1.4388e7 / (nanometres * kelvin)).exp_m1();
    integrate(|at| (planck(at.into()) / planck(2.8978e6 / kelvin)) as f32)
}

fn tabulated(numbers: &[f64]) -> Result<Vec3> {
    let (pairs, odd) = numbers.as_chunks::<2>();
    require!(!pairs.is_empty() && odd.is_empty(), "a spectrum is pairs of wavelength and value");
    Ok(integrate(|at| {
        let next = pairs.partition_point(|pair| pair[0] < at.into());
        let [[from, low], [to, high]] =
            [next.saturating_sub(1), next.min(pairs.len() - 1)].map(|index| pairs[index]);
        let share = if to > from { (f64::from(at) - from) / (to - from) } else { 0.0 };
        (low + (high - low) * share) as f32
    }))
}

pub(super) fn built_in(name: &str) -> Option<Vec3> {
    match name.split('-').collect::<Vec<_>>()[..] {
        ["metal", metal, part] => {
            let &(_, eta, k) = METALS.iter().find(|known| known.0 == metal)?;
            Some(if part == "k" { k } else { eta }.into())
        }
        ["glass", glass] => {
            let &(_, ior, abbe) = GLASSES.iter().find(|known| known.0 == glass)?;
            Some(ior + Vec3::new(-0.3, 0.0, 0.7) * (ior - 1.0) / abbe)
        }
        ["stdillum", "A"] => Some(unit_luminance(black_body(2856.0))),
        ["stdillum", "D50"] => Some(Vec3::new(1.176, 0.976, 0.722)),
        ["stdillum", "D65"] => Some(Vec3::ONE),
        _ => None,
    }
}

fn unit_luminance(colour: Vec3) -> Vec3 {
    (colour / luminance(colour).max(1e-30)).max(Vec3::ZERO)
}

impl SceneBuilder<'_> {
    /// A reflectance or a coefficient, for which a constant spectrum is grey.
    pub fn colour(&mut self, parameter: &Parameter) -> Result<Vec3> {
        self.evaluate(parameter, |spectrum| spectrum / integrate(|_| 1.0))
            .at(quoted(parameter.name))
    }

    pub fn colour_or(&mut self, given: &Parameters, names: &str, default: Vec3) -> Result<Vec3> {
        given.get(names).map_or(Ok(default), |parameter| self.colour(parameter))
    }

    /// A light's colour times its scale. Version 4 gives every spectrum a luminance of 1.
    pub fn emission(&mut self, given: &Parameters, name: &str) -> Result<Vec3> {
        let colour = match given.get(name) {
            Some(parameter) => self.evaluate(parameter, unit_luminance).at(quoted(name))?,
            None => Vec3::ONE,
        };
        Ok((colour * self.colour_or(given, "scale", Vec3::ONE)?).max(Vec3::ZERO) * self.sensitivity)
    }

    fn evaluate(&mut self, parameter: &Parameter, balance: impl Fn(Vec3) -> Vec3) -> Result<Vec3> {
        let vector = |x: f64, y: f64, z: f64| glam::DVec3::new(x, y, z).as_vec3();
        let colour = match (parameter.kind, &parameter.numbers[..], &parameter.words[..]) {
            ("blackbody", &[kelvin], _) => unit_luminance(black_body(kelvin)),
            ("blackbody", &[kelvin, scale], _) => black_body(kelvin) * scale as f32,
            ("spectrum", _, &[name]) => match built_in(name) {
                Some(colour) => colour,
                None if name.starts_with("stdillum-") || name.starts_with("illum-") => {
                    self.warn(format!("the illuminant {} is taken as white", quoted(name)));
                    Vec3::ONE
                }
                None => balance(self.spectrum_file(name)?),
            },
            ("spectrum", numbers, _) => balance(tabulated(numbers)?),
            ("xyz", &[x, y, z], _) => XYZ_TO_RGB * vector(x, y, z),
            (_, &[red, green, blue], _) => vector(red, green, blue),
            (_, &[grey], _) => Vec3::splat(grey as f32),
            _ => return Err(crate::import::invalid("it is not a number or a colour")),
        };
        require!(colour.is_finite(), "it is not finite");
        Ok(colour)
    }

    fn spectrum_file(&mut self, name: &str) -> Result<Vec3> {
        let bytes = files::fetch(self.resources, name)?;
        let text = text::decode(&bytes);
        let uncommented = text.lines().map(|line| line.split('#').next().unwrap_or(line));
        let numbers = uncommented.flat_map(str::split_whitespace).map(text::number);
        numbers.collect::<Result<Vec<_>>>().and_then(|numbers| tabulated(&numbers)).at(quoted(name))
    }
}
