//! Media whose density varies: `uniformgrid`, `heterogeneous`, `rgbgrid`, `nanovdb` and `cloud`.

use std::sync::Arc;

use glam::{DAffine3, DVec3, IVec3, Vec3};

use super::cloud::Cloud;
use super::parameters::Parameters;
use super::{SceneBuilder, spectrum};
use crate::error::{Result, require};
use crate::import::text::quoted;
use crate::import::{files, invalid, limits, volume};
use crate::math::Bounds;
use crate::scene::{Grid, GridBuilder, GridMedium, LEAF_VOXELS, VolumeGrids};

/// The luminance that pbrt-v4 gives a spectrum of 1. It divides this out of lights and of a
/// `uniformgrid`'s `Le`, but not out of the other glows.
const CIE_Y_INTEGRAL: f32 = 106.857;
/// An `rgbgrid` earns a warning if its mean colours miss this share of its values.
const NOTICED_ERROR: f64 = 0.1;
/// A line of text makes millions of voxels of noise.
const MAX_CLOUDS: u32 = 16;

/// A medium as a volume of the scene.
#[derive(Clone)]
pub(super) struct GridVolume {
    pub grids: VolumeGrids,
    pub medium: GridMedium,
    /// From the grids' space to the file's world.
    pub transform: DAffine3,
}

/// The cells of a box, each with a value at its centre.
struct Lattice {
    size: IVec3,
    corners: [DVec3; 2],
}

impl Lattice {
    fn new(given: &Parameters, corners: [DVec3; 2]) -> Result<Self> {
        let size = DVec3::from(["nx", "ny", "nz"].map(|name| given.number_or(name, 1.0).into()));
        require!(size.min_element() >= 1.0, "'nx', 'ny' and 'nz' must be at least 1");
        GridBuilder::check_box(size)?;
        Ok(Self { size: size.as_ivec3(), corners })
    }

    /// A parameter that has `N` numbers for each voxel. Empty if it is not given.
    fn values<'a, const N: usize>(
        &self,
        given: &'a Parameters,
        name: &str,
    ) -> Result<&'a [[f64; N]]> {
        let (values, IVec3 { x, y, z }) = (given.tuples(name)?, self.size);
        let count = values.len() as u64;
        require!(
            count == 0 || count == self.size.as_u64vec3().element_product(),
            "'{name}' has {count} values for {x}x{y}x{z} voxels"
        );
        Ok(values)
    }

    /// `value_of` takes a voxel's number in the file, where x runs fastest, and its place from 0 to 1.
    fn grid(&self, value_of: impl Fn(usize, DVec3) -> f64) -> Result<Grid> {
        let ([from, to], size) = (self.corners, self.size.as_dvec3());
        let builder = GridBuilder::sampled(self.size, |voxel| {
            let ([x, y, z], sides) = (voxel.as_usizevec3().to_array(), self.size.as_usizevec3());
            value_of((z * sides.y + y) * sides.x + x, (voxel.as_dvec3() + 0.5) / size) as f32
        })?;
        let step = (to - from) / size;
        let transform = DAffine3::from_translation(from + step / 2.0) * DAffine3::from_scale(step);
        Ok(builder.finish(transform)?.cropped(DVec3::splat(-0.5), size - 0.5))
    }
}

/// Colours as one number for each, and the colour that those numbers multiply.
struct Factored {
    amounts: Vec<f64>,
    colour: DVec3,
}

impl Factored {
    fn new(colours: impl Iterator<Item = DVec3> + Clone) -> Self {
        let amounts = colours.clone().map(|colour| colour.element_sum() / 3.0).collect();
        let sum: DVec3 = colours.sum();
        Self { amounts, colour: 3.0 * sum / sum.element_sum().max(f64::MIN_POSITIVE) }
    }

    /// Whether the amounts times `mean` are far from these colours.
    fn misses(&self, mean: DVec3, colours: impl Iterator<Item = DVec3>) -> bool {
        let errors = colours.zip(&self.amounts).map(|(own, amount)| (own - mean * amount).abs());
        let total = 3.0 * self.amounts.iter().sum::<f64>();
        errors.sum::<DVec3>().element_sum() > NOTICED_ERROR * total
    }
}

/// For coefficients of absorption and scattering where the density is 1.
fn medium_of(coefficients: [Vec3; 2], given: &Parameters) -> GridMedium {
    let [absorption, scattering] = coefficients.map(|own| own.clamp(Vec3::ZERO, Vec3::splat(1e12)));
    let density = absorption + scattering;
    GridMedium {
        density,
        albedo: scattering / density.max(Vec3::splat(f32::MIN_POSITIVE)),
        anisotropy: given.number_or("g", 0.0),
        emission: Vec3::ZERO,
        ..GridMedium::default()
    }
}

/// From the values of a temperature grid.
fn to_kelvins(given: &Parameters) -> impl Fn(f32) -> f32 + use<> {
    let offset = given.number_or("temperatureoffset|temperaturecutoff", 0.0);
    let scale = given.number_or("temperaturescale", 1.0);
    move |value| (value - offset) * scale
}

impl SceneBuilder<'_> {
    /// None for another kind of medium.
    pub fn grid_medium(
        &mut self,
        kind: &str,
        given: &Parameters,
        transform: DAffine3,
    ) -> Result<Option<GridVolume>> {
        let (grids, medium) = match kind {
            "uniformgrid" | "heterogeneous" => self.uniform_grid(given)?,
            "rgbgrid" => self.rgb_grid(given)?,
            "nanovdb" => self.nanovdb(given)?,
            "cloud" => self.cloud(given)?,
            _ => return Ok(None),
        };
        require!(transform.inverse().is_finite(), "its transform has no inverse");
        let leaves = grids.each().into_iter().flatten().map(|grid| grid.leaves().count() as u64);
        limits::VOXELS.spend(&mut self.voxels, leaves.sum::<u64>() * LEAF_VOXELS as u64)?;
        Ok(Some(GridVolume { grids, medium, transform }))
    }

    fn corners(&self, given: &Parameters) -> Result<[DVec3; 2]> {
        let (from, to) = (given.point_or("p0", DVec3::ZERO), given.point_or("p1", DVec3::ONE));
        require!(from.cmpne(to).all(), "the box from 'p0' to 'p1' is flat");
        // Version 3 mirrors a grid whose corners are the other way round.
        Ok(if self.is_v3() { [from, to] } else { [from.min(to), from.max(to)] })
    }

    /// Makes it glow with a radiance of `colour` times `amounts`. In pbrt, a medium emits as much as
    /// it absorbs, so `amounts` must have the density as a factor.
    fn add_glow(
        &self,
        (grids, medium): &mut (VolumeGrids, GridMedium),
        amounts: Grid,
        colour: Vec3,
        kelvins: Option<Grid>,
    ) {
        let emission = self.exposed(colour).min(Vec3::splat(1e18));
        if amounts.max_value() > 0.0 && emission.max_element() > 0.0 {
            (grids.emission, grids.temperature) = (Some(amounts.into()), kelvins.map(Arc::new));
            medium.emission = emission;
        }
    }

    fn uniform_grid(&mut self, given: &Parameters) -> Result<(VolumeGrids, GridMedium)> {
        let lattice = Lattice::new(given, self.corners(given)?)?;
        let densities = lattice.values::<1>(given, "density")?.as_flattened();
        require!(!densities.is_empty(), "it has no 'density'");
        let coefficients @ [absorption, _] = self.medium_coefficients(given)?;
        let grids = VolumeGrids::of_density(lattice.grid(|voxel, _| densities[voxel])?);
        let mut volume = (grids, medium_of(coefficients, given));

        let temperatures = lattice.values::<1>(given, "temperature")?.as_flattened();
        let (colour, to_kelvins) = (self.light_colour(given, "Le")?, to_kelvins(given));
        let scales = match given.numbers("Lescale") {
            one @ [_] => one,
            _ => lattice.values::<1>(given, "Lescale")?.as_flattened(),
        };
        let amount = |voxel: usize, place: DVec3| {
            // Without any, pbrt takes a grid of one voxel, which fades towards the box's faces.
            let fade = || (1.0 - (place - 0.5).abs()).element_product();
            let scale = scales.get(voxel).or(scales.first()).copied().unwrap_or_else(fade);
            densities[voxel].max(0.0) * scale
        };
        if let Some(colour) = colour {
            require!(temperatures.is_empty(), "it has both 'Le' and 'temperature'");
            self.add_glow(&mut volume, lattice.grid(amount)?, absorption * colour, None);
        } else if !temperatures.is_empty() {
            let kelvins = |voxel: usize| to_kelvins(temperatures[voxel] as f32);
            let amounts = lattice.grid(|voxel, place| {
                amount(voxel, place) * f64::from(spectrum::black_body_luminance(kelvins(voxel)))
            })?;
            let kelvins = lattice.grid(|voxel, _| kelvins(voxel).into())?;
            self.add_glow(&mut volume, amounts, absorption * CIE_Y_INTEGRAL, Some(kelvins));
        }
        Ok(volume)
    }

    fn rgb_grid(&mut self, given: &Parameters) -> Result<(VolumeGrids, GridMedium)> {
        let lattice = Lattice::new(given, self.corners(given)?)?;
        let values = |name| lattice.values::<3>(given, name);
        let [absorptions, scatterings, glows] =
            [values("sigma_a")?, values("sigma_s")?, values("Le")?];
        let voxels = 0..absorptions.len().max(scatterings.len());
        require!(!voxels.is_empty(), "it has neither 'sigma_a' nor 'sigma_s'");
        // A coefficient that is not given is 1 throughout.
        let at = |values: &[[f64; 3]], voxel: usize| {
            values.get(voxel).map_or(DVec3::ONE, |&colour| DVec3::from(colour).max(DVec3::ZERO))
        };
        let extinction = |voxel| at(absorptions, voxel) + at(scatterings, voxel);
        let density = Factored::new(voxels.clone().map(extinction));
        let total = density.amounts.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let (scale, space) = (given.number_or("scale", 1.0), given.colour_space);
        let mut is_lossy = false;
        let coefficients = [absorptions, scatterings].map(|values| {
            let colours = voxels.clone().map(|voxel| at(values, voxel));
            let mean = colours.clone().sum::<DVec3>() / total;
            is_lossy |= density.misses(mean, colours);
            space.reflectance(mean.as_vec3()) * scale
        });
        let grids = VolumeGrids::of_density(lattice.grid(|voxel, _| density.amounts[voxel])?);
        let mut volume = (grids, medium_of(coefficients, given));

        let strength = given.number_or("Lescale", 1.0) * scale * CIE_Y_INTEGRAL;
        if !glows.is_empty() {
            let emitted = voxels.map(|voxel| at(absorptions, voxel) * at(glows, voxel));
            let glow = Factored::new(emitted.clone());
            is_lossy |= glow.misses(glow.colour, emitted);
            let colour = space.emission(glow.colour.as_vec3()) * strength;
            self.add_glow(&mut volume, lattice.grid(|voxel, _| glow.amounts[voxel])?, colour, None);
        }
        if is_lossy {
            self.warn("the colours of an 'rgbgrid' are replaced by their mean");
        }
        Ok(volume)
    }

    fn nanovdb(&mut self, given: &Parameters) -> Result<(VolumeGrids, GridMedium)> {
        let path = given.word("filename").ok_or_else(|| invalid("it has no filename"))?;
        let density_name = given.word("gridname").unwrap_or("density");
        let temperature_name = given.word("temperaturename").unwrap_or("temperature");
        let (strength, to_kelvins) = (given.number_or("Lescale", 1.0), to_kelvins(given));
        let bytes = files::fetch_unpacked(self.resources, path)?;
        let is_wanted =
            |name: &str| name == density_name || (name == temperature_name && strength > 0.0);
        let found = volume::read_grids(path, &bytes, &is_wanted)?;
        drop(bytes);
        let found = Vec::from_iter(found.into_iter().map(|(name, grid)| (name, Arc::new(grid))));
        let named = |wanted: &str| found.iter().find(|own| own.0 == wanted).map(|own| &own.1);
        let density = named(density_name).ok_or_else(|| {
            invalid(format!("{} has no grid {}", quoted(path), quoted(density_name)))
        })?;
        let coefficients @ [absorption, _] = self.medium_coefficients(given)?;
        let mut volume = (VolumeGrids::of_density(density.clone()), medium_of(coefficients, given));
        if let Some(temperature) = named(temperature_name) {
            let amounts = density.mapped(|centre, density| {
                density * spectrum::black_body_luminance(to_kelvins(temperature.value_at(centre)))
            })?;
            let kelvins = temperature.mapped(|_, value| to_kelvins(value))?;
            let colour = absorption * strength * CIE_Y_INTEGRAL;
            self.add_glow(&mut volume, amounts, colour, Some(kelvins));
        }
        Ok(volume)
    }

    fn cloud(&mut self, given: &Parameters) -> Result<(VolumeGrids, GridMedium)> {
        self.clouds += 1;
        require!(self.clouds <= MAX_CLOUDS, "a file may have at most {MAX_CLOUDS} 'cloud' media");
        self.warn("a 'cloud' is replaced by a grid of other noise, without its wisps");
        given.mark_used("wispiness");
        let cloud = Cloud {
            density: given.number_or("density", 1.0).into(),
            frequency: given.number_or("frequency", 5.0).into(),
        };
        let bounds = Bounds::around(self.corners(given)?);
        let size = cloud.resolution(bounds.size());
        // The outer voxels lie on the box's faces, where the cloud does not fade.
        let last = (size - 1).as_dvec3();
        let transform =
            DAffine3::from_translation(bounds.min) * DAffine3::from_scale(bounds.size() / last);
        let density = |voxel: IVec3| cloud.density_at(transform.transform_point3(voxel.into()));
        let grid =
            GridBuilder::sampled(size, density)?.finish(transform)?.cropped(DVec3::ZERO, last);
        Ok((VolumeGrids::of_density(grid), medium_of(self.medium_coefficients(given)?, given)))
    }
}
