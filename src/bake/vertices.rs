//! The surface around each vertex. A vertex itself often lies in a crease, where a ray has no side.

use foldhash::HashMap;
use glam::{DVec3, Vec2, Vec3};

use super::footprints::{Anchor, Footprints};
use super::surfaces::Surfaces;
use super::walls::{Cover, covers};
use crate::error::{Result, require};
use crate::gpu::Gpu;
use crate::scene::InstanceId;
use crate::source::Fragment;

/// How far along its edges a vertex gathers light.
const REACH: f32 = 0.2;
/// Normals that round to the same multiples of one over this are alike.
const NORMAL_STEPS: f64 = 32.0;
const CORNERS: [Vec2; 3] = [Vec2::ZERO, Vec2::X, Vec2::Y];

pub(crate) struct Vertices {
    pub footprints: Footprints,
    /// For each vertex of each instance, its footprint. None if no triangle with an area has it.
    places: Vec<Vec<Option<u32>>>,
}

/// The whole triangles around a vertex, each with that as its first corner.
struct Fan {
    triangles: Vec<Fragment>,
    /// In the largest, whose area comes with it.
    anchor: (f64, Anchor),
}

impl Vertices {
    /// None if `keep_going` said no.
    pub async fn new(
        gpu: &Gpu,
        surfaces: &Surfaces<'_>,
        keep_going: &mut dyn FnMut() -> bool,
    ) -> Result<Option<Self>> {
        let mut fans = Vec::new();
        let places =
            surfaces.instances.iter().map(|&id| add_fans(surfaces, id, &mut fans)).collect();
        require!(!fans.is_empty(), "no triangle has an area");
        let anchors: Vec<_> = fans.iter().map(|fan| fan.anchor.1).collect();
        let Some(covers) = covers(gpu, surfaces.scene, &anchors, keep_going).await? else {
            return Ok(None);
        };
        let area: f64 = fans.iter().map(|fan| fan.anchor.0).sum();
        let mut footprints = Footprints::new(f64::from(REACH) * (area / fans.len() as f64).sqrt());
        for (fan, cover) in fans.into_iter().zip(covers) {
            // The black of a vertex in a wall would spread over all its triangles.
            let reach = if matches!(cover, Cover::Buried | Cover::Enclosed) { 1.0 } else { REACH };
            let near = fan.triangles.into_iter().map(|whole| Fragment {
                corners: whole.corners.map(|corner| whole.corners[0].lerp(corner, reach)),
                ..whole
            });
            footprints.push(&fan.anchor.1, near);
        }
        Ok(Some(Self { footprints, places }))
    }

    /// For each vertex of each instance, given each footprint's light. One with no surface is white.
    pub fn colours(&self, light: impl Fn(usize) -> Vec3) -> Vec<Vec<Vec3>> {
        let colour = |place: &Option<u32>| place.map_or(Vec3::ONE, |place| light(place as usize));
        self.places.iter().map(|places| places.iter().map(colour).collect()).collect()
    }
}

/// Vertices at one place with one normal share a fan, so that no seam shows between them.
fn add_fans(surfaces: &Surfaces, id: InstanceId, fans: &mut Vec<Fan>) -> Vec<Option<u32>> {
    let (mut places, mut known) = (Vec::new(), HashMap::default());
    let mut primitives = surfaces.triangles(id).map(|(primitive, ..)| primitive);
    for part in surfaces.parts(id) {
        let placed = || (0..part.triangles.len()).map(|nth| (nth, surfaces.place(id, part, nth)));
        let mut normals = vec![DVec3::ZERO; part.positions.len()];
        for (nth, triangle) in placed() {
            for (&vertex, normal) in part.triangles[nth].iter().zip(triangle.normals) {
                normals[vertex as usize] += normal * triangle.area();
            }
        }
        let first_vertex = places.len();
        places.resize(first_vertex + part.positions.len(), None);
        for ((nth, triangle), primitive) in placed().zip(&mut primitives) {
            let (area, vertices) = (triangle.area(), part.triangles[nth].map(|own| own as usize));
            for corner in (0..3).filter(|_| (area as f32).is_normal()) {
                let (vertex, corners) =
                    (vertices[corner], [0, 1, 2].map(|k| CORNERS[(corner + k) % 3]));
                let along = triangle.step(corners[1] - corners[0]).normalize_or_zero();
                let axes = [along, triangle.normal.cross(along)]
                    .map(|axis| axis * area.sqrt() * f64::from(REACH));
                let at = corners[0].lerp(Vec2::splat(1.0 / 3.0), REACH);
                let anchor = (area, Anchor::new(&triangle, at, axes));

                // Adding zero turns -0 into 0.
                let position = (part.positions[vertex] + 0.0).to_array().map(f32::to_bits);
                let normal =
                    (normals[vertex].normalize_or_zero() * NORMAL_STEPS).round().as_ivec3();
                let place = *known.entry((position, normal)).or_insert_with(|| {
                    fans.push(Fan { triangles: Vec::new(), anchor });
                    fans.len() - 1
                });
                places[first_vertex + vertex] = Some(place as u32);
                let (fan, instance, weight) = (&mut fans[place], id.0, area as f32);
                fan.triangles.push(Fragment {
                    instance,
                    primitive,
                    corners,
                    is_parallelogram: false,
                    weight,
                });
                if area > fan.anchor.0 {
                    fan.anchor = anchor;
                }
            }
        }
    }
    places
}
