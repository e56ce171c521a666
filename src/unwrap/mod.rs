//! Lightmap UVs: cuts meshes into charts that lie flat, and packs those into one atlas.

mod atlas;
mod cancel;
mod chart;
mod charting;
mod flatten;
mod mask;
mod merging;
mod outline;
mod own_uvs;
mod packing;
mod regions;
mod surface;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use glam::{DMat3, DVec2, Vec2};
use rayon::prelude::*;

use cancel::Cancel;
use chart::Chart;
pub(crate) use own_uvs::own_uvs;
use packing::{Grid, MAX_SIDE, Piece};
use surface::Surface;

use crate::error::{Error, Result, require};
use crate::scene::{Geometry, InstanceId, Mesh, MeshId, Scene};

/// A chart that is longer than this many sides of a full atlas would leave most of it empty.
const MAX_CHART_LENGTH: f64 = 1.5;
/// With fewer empty texels, bilinear filtering would mix two charts.
const MIN_MARGIN: u32 = 2;

/// For each instance, the UVs of its triangles' corners, in an atlas of this size whose charts are
/// `margin` texels apart, and at least 2. Triangles with no area may lie at (0, 0), outside any chart.
/// None if `keep_going` returned false.
pub(crate) fn unwrap(
    scene: &Scene,
    instances: &[InstanceId],
    size: [u32; 2],
    margin: u32,
    keep_going: &mut dyn FnMut() -> bool,
) -> Result<Option<Vec<Vec<[Vec2; 3]>>>> {
    require!(size[0] > 0 && size[1] > 0, "a lightmap of {}x{} has no texels", size[0], size[1]);
    require!(
        size[0].max(size[1]).max(margin) <= MAX_SIDE,
        "a lightmap's sides and margin are at most {MAX_SIDE} texels"
    );
    let margin = margin.max(MIN_MARGIN);
    let (forms, copies) = forms_of(scene, instances)?;
    cancel::watched(keep_going, |cancel| {
        let (charts, unmerged): (Vec<_>, Vec<_>) =
            charts_of(&forms, &copies, size, cancel)?.into_iter().unzip();
        let count = copies.iter().map(|copy| charts[copy.form].len()).sum();
        let Some(grid) = Grid::new(size, margin, count) else {
            let most = copies.iter().map(|copy| unmerged[copy.form]).sum();
            return Some(Err(crowded(size, margin, count, most)));
        };
        let pieces = copies.iter().flat_map(|copy| {
            charts[copy.form].iter().map(|chart| Piece { chart, scale: copy.scale })
        });
        let mut placements = packing::pack(&pieces.collect::<Vec<_>>(), &grid, cancel)?.into_iter();
        let size = DVec2::from(size.map(f64::from));
        let uvs_of = |copy: &Placed| {
            let mut uvs = vec![[Vec2::ZERO; 3]; forms[copy.form].mesh.triangle_count()];
            for (chart, placement) in charts[copy.form].iter().zip(&mut placements) {
                for (index, &face) in chart.faces.iter().enumerate() {
                    let placed =
                        chart.corners(index).map(|uv| placement.transform_point2(uv) / size);
                    // As v runs down, this shows the front of each face in the image.
                    uvs[face as usize] = placed.map(|uv| DVec2::new(uv.x, 1.0 - uv.y).as_vec2());
                }
            }
            uvs
        };
        Some(Ok(copies.iter().map(uvs_of).collect()))
    })
    .transpose()
}

/// A mesh in the proportions that some instances give it. They share its charts.
struct Form<'a> {
    mesh: &'a Mesh,
    /// The transform of the first of them, without its scale.
    matrix: DMat3,
    largest_scale: f64,
}

/// An instance, as a form and how many times larger it is than that.
struct Placed {
    form: usize,
    scale: f64,
}

fn forms_of<'a>(
    scene: &'a Scene,
    instances: &[InstanceId],
) -> Result<(Vec<Form<'a>>, Vec<Placed>)> {
    let (mut forms, mut copies, mut known) = (Vec::new(), Vec::new(), BTreeMap::new());
    for &id in instances {
        let (mesh_id, mesh) = mesh_of(scene, id)?;
        let matrix = scene.instance(id).transform.matrix3;
        let scale = (matrix.to_cols_array().iter().map(|x| x * x).sum::<f64>() / 3.0).sqrt();
        let matrix = if scale.is_normal() { matrix / scale } else { DMat3::ZERO };
        let form = *known.entry((mesh_id, proportions(matrix))).or_insert_with(|| {
            forms.push(Form { mesh, matrix, largest_scale: 0.0 });
            forms.len() - 1
        });
        forms[form].largest_scale = forms[form].largest_scale.max(scale);
        copies.push(Placed { form, scale });
    }
    Ok((forms, copies))
}

/// The lengths of the axes and the angles between them, to about a percent.
fn proportions(matrix: DMat3) -> [[i32; 2]; 3] {
    [0, 1, 2].map(|axis| {
        let [one, next] = [axis, (axis + 1) % 3].map(|axis| matrix.col(axis));
        let cosine = one.normalize_or_zero().dot(next.normalize_or_zero());
        [one.length().ln(), cosine].map(|value| (value * 100.0).round() as i32)
    })
}

/// Each form's charts, and how many it had before they were merged.
fn charts_of(
    forms: &[Form],
    copies: &[Placed],
    size: [u32; 2],
    cancel: &Cancel,
) -> Option<Vec<(Vec<Chart>, usize)>> {
    let surfaces = forms.par_iter().map(|form| Surface::new(form.mesh, form.matrix, cancel));
    let surfaces: Vec<_> = surfaces.collect::<Option<_>>()?;
    let areas: Vec<f64> = surfaces.iter().map(|s| s.faces.iter().map(|f| f.area).sum()).collect();
    let area: f64 = copies.iter().map(|copy| areas[copy.form] * copy.scale * copy.scale).sum();
    let [width, height] = size.map(f64::from);
    let texel = (area / (width * height)).sqrt();
    let charts = |(surface, form): (Surface, &Form)| {
        let texel = texel / form.largest_scale;
        let max_length = MAX_CHART_LENGTH * texel * width.max(height);
        let regions = regions::grow(&surface, texel, cancel)?;
        let charts = charting::charts(&surface, regions, max_length, cancel)?;
        let unmerged = charts.len();
        Some((merging::merge(&surface, charts, texel, max_length, cancel)?, unmerged))
    };
    surfaces.into_par_iter().zip(forms).map(charts).collect()
}

/// Fewer charts are merged in a larger atlas, so the advice leaves room for the `most` there may be.
fn crowded([width, height]: [u32; 2], margin: u32, charts: usize, most: usize) -> Error {
    let side = (((3 * most as u64).isqrt() + 1) * u64::from(margin + 1)).next_power_of_two();
    let advice = match side <= MAX_SIDE.into() {
        true => format!("{side}x{side} would do"),
        false => "use a smaller margin or fewer objects".into(),
    };
    Error::Limit(format!(
        "the unwrapped meshes have {charts} charts, which do not fit in {width}x{height} texels \
         with a margin of {margin}; {advice}"
    ))
}

fn mesh_of(scene: &Scene, id: InstanceId) -> Result<(MeshId, &Mesh)> {
    match scene.try_instance(id)?.geometry {
        Geometry::Mesh(mesh) => Ok((mesh, scene.try_mesh(mesh)?)),
        Geometry::Shape(..) => Err(Error::Invalid(format!("{} is not a mesh", label(scene, id)))),
    }
}

/// What a message calls an instance of this scene.
pub(crate) fn label(scene: &Scene, id: InstanceId) -> String {
    match scene.instance(id).name.as_str() {
        "" => format!("object {}", id.index()),
        name => format!("'{name}'"),
    }
}
