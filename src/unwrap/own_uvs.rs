//! Whether the UVs that meshes bring will do for one lightmap.

use std::collections::BTreeMap;

use glam::{DVec2, Vec2};

use super::{label, mask, mesh_of, outline};
use crate::scene::{InstanceId, Mesh, Scene};

/// How far past 0 or 1 an exporter's rounding may have put a UV.
const SLACK: f32 = 2e-3;
/// The share of an object that may overlap or be collapsed.
const TOLERATED: f64 = 0.01;
/// A face is collapsed below this share of its object's mean density of texels.
const COLLAPSED: f64 = 1e-4;
/// Overlaps are looked for on a grid of this many points a side.
const SAMPLES: usize = 1024;
/// Keeps those points off the edges and diagonals of regular layouts.
const SAMPLE_OFFSET: DVec2 = DVec2::new(0.414_213_6, 0.732_050_8);

/// For each instance, the UVs of its triangles' corners from each part's last set, or why those
/// cannot be used.
pub(crate) fn own_uvs(
    scene: &Scene,
    instances: &[InstanceId],
) -> Result<Vec<Vec<[Vec2; 3]>>, String> {
    let overlap = |[one, other]: [usize; 2]| {
        let [name, other_name] = [one, other].map(|index| label(scene, instances[index]));
        let whose = if one == other { String::new() } else { format!(" those of {other_name}") };
        format!("the UVs of {name} overlap{whose}")
    };
    let (mut all, mut users) = (Vec::new(), BTreeMap::new());
    for (index, &id) in instances.iter().enumerate() {
        let (mesh_id, mesh) = mesh_of(scene, id).map_err(|error| error.to_string())?;
        if let Some(first) = users.insert(mesh_id, index).filter(|_| mesh.triangle_count() > 0) {
            return Err(overlap([index, first]));
        }
        all.push(uvs_of(mesh, &label(scene, id))?);
    }
    find_overlap(&all).map_or(Ok(all), |pair| Err(overlap(pair)))
}

fn uvs_of(mesh: &Mesh, name: &str) -> Result<Vec<[Vec2; 3]>, String> {
    let (mut uvs, mut areas) = (Vec::new(), Vec::new());
    for part in mesh.parts().iter().filter(|part| !part.triangles.is_empty()) {
        let set = part.uvs.iter().rfind(|set| !set.is_empty());
        let set = set.ok_or_else(|| format!("{name} has no UVs"))?;
        for (index, triangle) in part.triangles.iter().enumerate() {
            let corners = triangle.map(|vertex| set[vertex as usize]);
            if !corners.iter().all(|uv| uv.is_finite()) {
                return Err(format!("the UVs of {name} are not finite"));
            }
            let inside = corners.map(|uv| uv.clamp(Vec2::ZERO, Vec2::ONE));
            if corners.iter().zip(inside).any(|(uv, inside)| !uv.abs_diff_eq(inside, SLACK)) {
                return Err(format!("the UVs of {name} reach outside 0 to 1"));
            }
            let [a, b, c] = part.corners(index).map(|corner| corner.as_dvec3());
            let [u, v, w] = inside.map(|uv| uv.as_dvec2());
            areas.push(DVec2::new((b - a).cross(c - a).length(), (v - u).perp_dot(w - u).abs()));
            uvs.push(inside);
        }
    }
    // On the surface in x, and in the map in y.
    let total: DVec2 = areas.iter().sum();
    let collapsed = areas.iter().filter(|own| own.y * total.x <= COLLAPSED * total.y * own.x);
    match collapsed.map(|own| own.x).sum::<f64>() / total.x {
        share if share > 0.99 => Err(format!("the UVs of {name} have no area")),
        share if share > TOLERATED => {
            Err(format!("the UVs of {name} have no area on {:.0}% of it", 100.0 * share))
        }
        _ => Ok(uvs),
    }
}

/// An object with too many samples that are covered twice, and one that it shares some with.
fn find_overlap(all: &[Vec<[Vec2; 3]>]) -> Option<[usize; 2]> {
    let [low, high] = outline::bounds(all.iter().flatten().flatten().map(|uv| uv.as_dvec2()));
    let scale = (SAMPLES - 1) as f64 / (high - low).max(DVec2::splat(1e-30));
    let mut owners = vec![None::<u32>; SAMPLES * SAMPLES];
    let (mut covered, mut shared) = (vec![0usize; all.len()], vec![0usize; all.len()]);
    let (mut pairs, mut repeats) = (BTreeMap::<[usize; 2], usize>::new(), 0);
    'objects: for (object, triangles) in all.iter().enumerate() {
        for triangle in triangles {
            let corners = triangle.map(|uv| (uv.as_dvec2() - low) * scale + SAMPLE_OFFSET);
            let [bottom, top] = outline::bounds(corners.into_iter()).map(|p| p.y.ceil() as usize);
            for row in bottom..top {
                let [left, right] = mask::span(corners, [row as f64; 2]).map(|x| x.ceil() as usize);
                for owner in owners[row * SAMPLES..].get_mut(left..right).into_iter().flatten() {
                    covered[object] += 1;
                    let Some(other) = owner.replace(object as u32) else { continue };
                    for pair @ [one, _] in [[object, other as usize], [other as usize, object]] {
                        shared[one] += 1;
                        *pairs.entry(pair).or_default() += 1;
                    }
                    repeats += 1;
                }
            }
            // This is far past what is tolerated, and a pile of large triangles would take long.
            if repeats > SAMPLES * SAMPLES / 8 {
                break 'objects;
            }
        }
    }
    // A few samples say little of an object that has few.
    let is_bad = |&index: &usize| shared[index] as f64 > 2.0 + TOLERATED * covered[index] as f64;
    let object = (0..all.len()).rfind(is_bad)?;
    let own = pairs.range([object, 0]..[object + 1, 0]);
    own.max_by_key(|(_, count)| **count).map(|(pair, _)| *pair)
}
