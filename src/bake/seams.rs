//! Makes the two sides of each seam agree under bilinear filtering.
//!
//! Each point along a seam is a linear equation in the gains of the texels that its two sides read.
//! Kaczmarz's method solves those, in turn with a blur that spreads the gains into the charts.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use glam::{I64Vec3, IVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::lightmap::{Lightmap, SIDES, Texel};
use super::surfaces::Surfaces;
use crate::math::{Bounds, luminance};

/// Corners are joined on a grid with this many steps across the objects.
const WELDING_STEPS: f64 = (1 << 20) as f64;
/// Of the angle between the normals. Across a crease the light does jump.
const LEAST_COSINE: f32 = 0.99;
/// Sides that differ by more than this factor lie at a shadow's edge or a wall.
const MOST_CONTRAST: f32 = 2.0;
const POINTS_PER_TEXEL: f32 = 2.0;
/// How many texels from a seam a gain may reach.
const REACH: u32 = 3;
const BLURRED_ROUNDS: u32 = 12;
const ROUNDS: u32 = 24;

/// One triangle's edge, from the lower of its ends.
struct Edge {
    ends: [I64Vec3; 2],
    normals: [Vec3; 2],
    /// In texels.
    places: [Vec2; 2],
}

/// The texels that one point reads, and their weights.
type Lookup = [(usize, f32); 4];

/// The map must have been dilated. `uvs` has those of each triangle of each instance.
pub(crate) fn stitch(map: &mut Lightmap, surfaces: &Surfaces, uvs: &[Vec<[Vec2; 3]>]) {
    let mut edges = edges(surfaces, uvs, map.size.as_vec2());
    edges.par_sort_by_key(|edge| edge.ends.map(|end| end.to_array()));
    let mut gains = Gains::default();
    let mut equations = Vec::new();
    for sharing in edges.chunk_by(|a, b| a.ends == b.ends) {
        let [one, other] = sharing else { continue };
        for [first, second] in lookups(map, one, other) {
            let terms = first.into_iter().chain(second.map(|(index, weight)| (index, -weight)));
            let mut terms =
                terms.map(|(index, weight)| (gains.number(index), map.light[index] * weight));
            equations.push(std::array::from_fn::<_, 8, _>(|_| terms.next().unwrap_or_default()));
        }
    }
    let neighbours = gains.widen(map);
    let mut values = vec![Vec3::ONE; gains.texels.len()];
    for round in 0..ROUNDS {
        for terms in &equations {
            let gap: Vec3 =
                terms.iter().map(|&(number, term)| values[number as usize] * term).sum();
            let norm: Vec3 = terms.iter().map(|&(_, term)| term * term).sum();
            let step = gap / norm.max(Vec3::splat(f32::MIN_POSITIVE));
            for &(number, term) in terms.iter().filter(|_| step.is_finite()) {
                values[number as usize] -= step * term;
            }
        }
        if round < BLURRED_ROUNDS {
            let value = |number: &Option<u32>| number.map_or(Vec3::ONE, |own| values[own as usize]);
            let blurred = neighbours
                .par_iter()
                .zip(&values)
                .map(|(around, own)| own.lerp(around.iter().map(value).sum::<Vec3>() / 4.0, 0.8));
            values = blurred.collect();
        }
    }
    let limits = [MOST_CONTRAST.recip(), MOST_CONTRAST].map(Vec3::splat);
    for (&index, gain) in gains.texels.iter().zip(values) {
        map.light[index] *= gain.clamp(limits[0], limits[1]);
    }
}

fn edges(surfaces: &Surfaces, uvs: &[Vec<[Vec2; 3]>], size: Vec2) -> Vec<Edge> {
    let (scene, instances) = (surfaces.scene, surfaces.instances.iter());
    let bounds =
        Bounds::union_of(instances.clone().filter_map(|&id| scene.bounds_of(scene.instance(id))));
    let (scale, mut edges) = (WELDING_STEPS / bounds.size().max_element(), Vec::new());
    for (&id, uvs) in instances.zip(uvs) {
        for ((_, part, nth), uvs) in surfaces.triangles(id).zip(uvs) {
            let placed = surfaces.place(id, part, nth);
            let corners = placed.corners.map(|at| ((at - bounds.min) * scale).round().as_i64vec3());
            edges.extend([[0, 1], [1, 2], [2, 0]].map(|mut pair| {
                pair.sort_by_key(|&corner| corners[corner].to_array());
                Edge {
                    ends: pair.map(|corner| corners[corner]),
                    normals: pair.map(|corner| placed.normals[corner].as_vec3()),
                    places: pair.map(|corner| uvs[corner] * size),
                }
            }));
        }
    }
    edges
}

/// What both sides read at points along an edge. There are none unless it is a seam in smooth light.
fn lookups(map: &Lightmap, one: &Edge, other: &Edge) -> impl Iterator<Item = [Lookup; 2]> {
    let is_smooth = (0..2).all(|end| one.normals[end].dot(other.normals[end]) > LEAST_COSINE);
    let is_apart = (0..2).any(|end| one.places[end].distance(other.places[end]) > 0.01);
    let sides = [one.places, other.places];
    let length = sides.iter().map(|[from, to]| from.distance(*to)).fold(0.0, f32::max);
    let count = if is_smooth && is_apart { (length * POINTS_PER_TEXEL).ceil() } else { 0.0 };
    let both =
        move |nth| sides.map(|[from, to]| bilinear(map, from.lerp(to, (nth as f32 + 0.5) / count)));
    (0..count as u32).map(both).filter(|both| {
        let is_at_wall = |&(index, _): &(usize, f32)| {
            matches!(map.texels[index], Texel::Buried | Texel::Baked { is_cut: true, .. })
        };
        let level = |&(index, weight): &(usize, f32)| luminance(map.light[index]) * weight;
        let [first, second] = both.map(|lookup| lookup.iter().map(level).sum::<f32>());
        first.max(second) < MOST_CONTRAST * first.min(second)
            && !(both.as_flattened().iter().any(is_at_wall)
                && first.max(second) > 1.25 * first.min(second))
    })
}

fn bilinear(map: &Lightmap, place: Vec2) -> Lookup {
    let (corner, within) = ((place - 0.5).floor().as_ivec2(), (place - 0.5).fract_gl());
    [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| {
        let texel = (corner + step).clamp(IVec2::ZERO, map.size.as_ivec2() - 1);
        let weights = 1.0 - (within - step.as_vec2()).abs();
        (map.index(texel).unwrap_or_default(), weights.element_product())
    })
}

/// Numbers the texels whose light may change.
#[derive(Default)]
struct Gains {
    texels: Vec<usize>,
    numbers: HashMap<usize, u32>,
}

impl Gains {
    fn number(&mut self, index: usize) -> u32 {
        match self.numbers.entry(index) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => {
                self.texels.push(index);
                *place.insert(self.texels.len() as u32 - 1)
            }
        }
    }

    /// Takes in the baked texels within reach. Returns each one's neighbours: None for one that keeps
    /// its light, and itself in place of one outside its chart.
    fn widen(&mut self, map: &Lightmap) -> Vec<[Option<u32>; 4]> {
        let mut first = 0;
        for _ in 0..REACH {
            for number in std::mem::replace(&mut first, self.texels.len())..self.texels.len() {
                let around = SIDES.map(|step| map.beside(self.texels[number], step));
                let baked = around.into_iter().flatten().filter(|&own| map.texels[own].is_baked());
                baked.for_each(|index| _ = self.number(index));
            }
        }
        let around = |(number, &index): (u32, &usize)| {
            SIDES.map(|step| {
                match map.beside(index, step).filter(|&own| map.texels[own].is_baked()) {
                    Some(other) => self.numbers.get(&other).copied(),
                    None => Some(number),
                }
            })
        };
        (0..).zip(&self.texels).map(around).collect()
    }
}
