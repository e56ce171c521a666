//! `BasisCurves` and `NurbsCurves`, as round curves.

use glam::{Vec2, Vec3};

use super::material::Usage;
use super::nurbs::BezierFit;
use super::prim::Prim;
use super::strands::{Blend, Strands};
use super::subset::{Subset, tiled_image};
use super::{Reader, values};
use crate::animation::DeformablePart;
use crate::error::Result;
use crate::import::limits;
use crate::import::polygon_mesh::{Attribute, PolygonMesh};
use crate::import::udim::Tiles;
use crate::scene::{CurveBasis, Part};

/// Curves with no widths are this many times as long as wide, on average. A share of the length suits
/// hair and wires alike, in any unit.
const DEFAULT_SLENDERNESS: f32 = 500.0;

impl Reader<'_> {
    /// `mesh` has the prim's points and primvars, and no faces.
    pub fn curve_parts(
        &mut self,
        prim: &Prim,
        mesh: PolygonMesh,
        subset: &Subset,
    ) -> Result<Vec<DeformablePart>> {
        let PolygonMesh { positions, normals, uvs, colours, targets, influences, .. } = mesh;
        limits::POINTS.spend(&mut self.curve_points, positions.len())?;
        let strands = Strands::read(prim, positions.len())?;
        if !normals.values.is_empty() {
            self.imported.warn("curves with normals are round, and not ribbons".into());
        }
        let radii = self.radii(prim, &strands, &positions)?;
        let mut uvs = uvs.map(|set| self.per_point("texture coordinates", &strands, set));
        let tiles = tiled_image(subset).map_or(Tiles::default(), |(set, transform)| {
            Tiles::under(uvs[set].iter().map(|&uv| transform.transform_point2(uv)))
        });
        uvs.iter_mut().flatten().for_each(|uv| *uv = Vec2::new(uv.x, 1.0 - uv.y));
        let usage = Usage { tiles, ..subset.usage.clone() };
        let material = self.materials.get(&subset.bound, &usage, &mut self.imported)?;
        let rest = Part {
            uvs,
            colours: self.per_point("colours", &strands, colours),
            ..Part::of_segments(positions, radii, Vec::new(), strands.basis, material)
        };
        let targets = targets.into_iter().map(|own| [own.positions, Vec::new(), Vec::new()]);
        let mut part = DeformablePart { rest, targets: targets.collect(), influences };
        if prim.kind == "NurbsCurves" {
            refit(&mut part, BezierFit::new(prim, &strands.ranges, &mut self.curve_points)?);
        } else {
            part.rest.segments = strands.segments();
            if strands.has_short_strands() {
                self.imported.warn("curves with too few points for a segment were left out".into());
            }
        }
        // Blending can overshoot.
        part.rest.radii.iter_mut().for_each(|radius| *radius = radius.max(0.0));
        Ok(if part.rest.segments.is_empty() { Vec::new() } else { vec![part] })
    }

    fn per_point<T: Blend>(
        &mut self,
        what: &str,
        strands: &Strands,
        primvar: Attribute<T>,
    ) -> Vec<T> {
        strands.per_point(primvar).unwrap_or_else(|| {
            self.imported.warn(format!("{what} that do not match their curves were left out"));
            Vec::new()
        })
    }

    fn radii(&mut self, prim: &Prim, strands: &Strands, positions: &[Vec3]) -> Result<Vec<f32>> {
        let name = if prim.has("primvars:widths") { "primvars:widths" } else { "widths" };
        let halves =
            |value| values::floats(&value).into_iter().map(|own| own.abs() / 2.0).collect();
        let radii = self.per_point("widths", strands, prim.primvar(name, halves)?);
        if !radii.is_empty() {
            return Ok(radii);
        }
        self.imported.warn(format!(
            "curves with no widths are 1/{DEFAULT_SLENDERNESS} as wide as they are long"
        ));
        let steps = strands.ranges.iter().flat_map(|strand| positions[strand.clone()].windows(2));
        let length: f64 = steps.map(|pair| f64::from(pair[0].distance(pair[1]))).sum();
        let width = (length / strands.ranges.len() as f64) as f32 / DEFAULT_SLENDERNESS;
        Ok(vec![width / 2.0; positions.len()])
    }
}

/// Moves all that is given at the control points of NURBS to the points of their Bézier segments.
fn refit(DeformablePart { rest, targets, influences }: &mut DeformablePart, fit: BezierFit) {
    rest.positions = fit.blended(&rest.positions);
    rest.radii = fit.blended(&rest.radii);
    rest.colours = fit.blended(&rest.colours);
    rest.uvs.iter_mut().for_each(|set| *set = fit.blended(set));
    targets.iter_mut().for_each(|[offsets, ..]| *offsets = fit.blended(offsets));
    influences.iter_mut().flatten().for_each(|values| *values = fit.nearest(values));
    (rest.segments, rest.basis) = (fit.segments, Some(CurveBasis::Bezier));
}
