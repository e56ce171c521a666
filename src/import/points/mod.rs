//! What the formats with point clouds share: from positions and colours to spheres.

mod spacing;

use glam::{DVec3, Vec3, Vec4};

use super::{Imported, Options, limits, polygons};
use crate::error::{Result, require};
use crate::math::{Bounds, Space};
use crate::scene::{Material, MaterialId, Part};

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
            [] => vec![spacing::closing_radius(&positions); positions.len()],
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
    pub fn place(self, origin: DVec3, options: &Options, imported: &mut Imported) -> Result<()> {
        require!(!self.positions.is_empty(), "it has no points");
        let material = imported.scene.add_material(material(!self.colours.is_empty()))?;
        let part = self.into_part(material, imported)?;
        require!(part.spheres().next().is_some(), "none of its points can be shown");
        polygons::place(vec![part], origin, options, imported)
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
