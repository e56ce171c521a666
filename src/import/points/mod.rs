//! What the formats with point clouds share: from positions and colours to spheres.

mod spacing;

use glam::{DMat3, DVec3, Vec3, Vec4};
use rayon::prelude::*;

pub(super) use spacing::closing_radius;

use super::{Imported, limits, polygons};
use crate::error::{Result, require};
use crate::math::{Bounds, Space, percentile, srgb_to_linear};
use crate::scene::{Material, MaterialId, Part};

/// Beside triangles, an automatic radius is at most this share of the cloud's size.
const LARGEST_MARKER: f64 = 0.01;
/// In metres.
const EARTH_RADIUS: f64 = 6_371_000.0;

/// A cloud as its file has it.
#[derive(Default)]
pub(super) struct Points {
    /// One that is not finite marks a point that is left out, and keeps its number.
    pub positions: Vec<Vec3>,
    /// Linear. None, or one for each point.
    pub colours: Vec<Vec4>,
    /// None for the automatic radius, one for all points, or one for each.
    pub radii: Vec<f32>,
}

impl Points {
    /// A part for any mesh. `--point-radius` is applied later, to the whole model.
    pub fn into_part(self, material: MaterialId, imported: &mut Imported) -> Result<Part> {
        let Self { mut positions, colours, radii } = self;
        limits::POINTS.check(positions.len())?;
        let mut radii = match radii[..] {
            [] => vec![closing_radius(&positions); positions.len()],
            [radius] => vec![radius; positions.len()],
            _ => radii,
        };
        let count = positions.len();
        require!(radii.len() == count, "{} radii for {count} points", radii.len());
        let mut has_gaps = false;
        for (position, radius) in positions.iter_mut().zip(&mut radii) {
            if !position.is_finite() {
                (*position, *radius, has_gaps) = (Vec3::ZERO, 0.0, true);
            }
        }
        if has_gaps {
            imported.warn("points whose positions are not finite are left out".into());
        }
        Ok(Part { colours, radii, ..Part::new(positions, Vec::new(), material) })
    }

    /// Adds a file's one cloud, whose positions are relative to `origin`.
    pub fn place(self, origin: DVec3, turn: DMat3, imported: &mut Imported) -> Result<()> {
        require!(!self.positions.is_empty(), "it has no points");
        let material = imported.scene.add_material(material(!self.colours.is_empty()))?;
        let part = self.into_part(material, imported)?;
        require!(part.spheres().next().is_some(), "none of its points can be shown");
        polygons::place_turned(vec![part], origin, turn, imported)
    }
}

/// For points that have no material. It is matte, since a highlight on every sphere would veil the colours.
pub(super) fn material(is_coloured: bool) -> Material {
    Material { specular: 0.0, ..polygons::plain_material(is_coloured) }
}

/// As [`polygons::recentre`], for positions that may not be finite, or may all be the same.
pub(super) fn recentre(positions: Vec<DVec3>) -> (Vec<Vec3>, DVec3) {
    let bounds = Bounds::around(positions.iter().copied().filter(|p| p.as_vec3().is_finite()));
    let origin = if bounds.min == bounds.max { bounds.min } else { Space::fitting(bounds).origin };
    (positions.iter().map(|&position| (position - origin).as_vec3()).collect(), origin)
}

/// The automatic radius in a model that also has triangles. A few points there mark places, and
/// would hide the model if they closed up.
pub(super) fn marker_radius(positions: &[Vec3]) -> f32 {
    let size = Bounds::around(positions.iter().map(|position| position.as_dvec3())).size().length();
    let largest = (LARGEST_MARKER * size) as f32;
    closing_radius(positions).min(if largest.is_normal() { largest } else { f32::MAX })
}

/// From sRGB that runs to 1, 255 or 65535, whichever is the least that holds it all.
pub(super) fn colours(srgb: impl IndexedParallelIterator<Item = Vec3> + Clone) -> Vec<Vec4> {
    let finite = srgb.clone().filter(|colour| colour.is_finite());
    let most = finite.map(Vec3::max_element).reduce(|| 0.0, f32::max);
    let white = if most > 255.0 {
        65535.0
    } else if most > 1.5 {
        255.0
    } else {
        1.0
    };
    srgb.map(|colour| (colour / white).saturate().map(srgb_to_linear).extend(1.0)).collect()
}

/// Intensities have no common scale, so most of them are spread from dark to light grey. None if
/// they are all alike.
pub(super) fn greys(intensities: &[f32]) -> Vec<Vec4> {
    let sampled = intensities.iter().copied().step_by((intensities.len() >> 14) | 1);
    let at = |share| percentile(sampled.clone().filter(|value| value.is_finite()), share);
    let Some((low, high)) = at(0.02).zip(at(0.98)).filter(|(low, high)| low < high) else {
        return Vec::new();
    };
    let grey = |value: &f32| {
        let share = ((value - low) / (high - low)).clamp(0.0, 1.0);
        Vec3::splat(srgb_to_linear(0.35 + 0.55 * share)).extend(1.0)
    };
    intensities.par_iter().map(grey).collect()
}

/// From longitude and latitude to metres, by the equirectangular projection about the cloud's middle.
pub(super) fn project_degrees(positions: &mut [DVec3], imported: &mut Imported) {
    let bounds = Bounds::around(positions.iter().copied().filter(|position| position.is_finite()));
    // Some files name a system in degrees, and hold metres.
    if bounds.min.abs().max(bounds.max.abs()).truncate().max_element() > 360.0 {
        return;
    }
    let (middle, per_degree) = (bounds.centre().with_z(0.0), EARTH_RADIUS.to_radians());
    let scale = DVec3::new(per_degree * middle.y.to_radians().cos(), per_degree, 1.0);
    positions.iter_mut().for_each(|position| *position = (*position - middle) * scale);
    imported.warn("its longitudes and latitudes are turned into metres from its middle".into());
}
