//! Beam lattices, as a cone with caps for each beam.

use std::collections::BTreeSet;
use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Vec2, Vec3};

use super::xml::{Element, Value, Xml};
use crate::error::Result;
use crate::import::{Imported, limits};
use crate::scene::{MaterialId, Part};

const SIDES: usize = 10;
/// From the rim of a cap to its pole.
const CAP_RINGS: usize = 3;
const BEAM_TRIANGLES: usize = 2 * SIDES * (2 * CAP_RINGS + 1);

pub(super) struct Lattice {
    /// A ball is a beam of no length.
    beams: Vec<[End; 2]>,
    is_clipped: bool,
}

#[derive(Clone, Copy)]
struct End {
    vertex: u32,
    radius: f32,
    is_round: bool,
}

impl Lattice {
    /// `index` reads the number of one of the mesh's vertices.
    pub fn read(
        xml: &mut Xml,
        element: &Element,
        index: impl Fn(&Value) -> Result<u32>,
    ) -> Result<Self> {
        let [radius, cap, clipping, ball_mode, ball_radius] =
            element.attributes(["radius", "cap", "clippingmode", "ballmode", "ballradius"])?;
        let (radius, ball_radius) = (radius.number()? as f32, ball_radius.number_or(0.0)?);
        let ball = |vertex, radius| [End { vertex, radius, is_round: true }; 2];
        let (mut beams, mut balls) = (Vec::new(), Vec::new());
        while let Some(list) = xml.child(element)? {
            match list.name() {
                "beams" => beams.extend(xml.list(&list, "beam", |beam| {
                    let [v1, v2, r1, r2, cap1, cap2] =
                        beam.attributes(["v1", "v2", "r1", "r2", "cap1", "cap2"])?;
                    let [first, second] = [&cap1, &cap2]
                        .map(|own| if own.text().is_empty() { &cap } else { own }.text() != "butt");
                    let radius = r1.number_or(radius)?;
                    let start = End { vertex: index(&v1)?, radius, is_round: first };
                    let radius = r2.number_or(radius)?;
                    Ok([start, End { vertex: index(&v2)?, radius, is_round: second }])
                })?),
                "balls" => balls.extend(xml.list(&list, "ball", |entry| {
                    let [vertex, radius] = entry.attributes(["vindex", "r"])?;
                    Ok(ball(index(&vertex)?, radius.number_or(ball_radius)?))
                })?),
                _ => {}
            }
        }
        if ball_mode.text() == "all" {
            let [ends, listed] = [&beams, &balls]
                .map(|list| BTreeSet::from_iter(list.as_flattened().iter().map(|end| end.vertex)));
            balls.extend(ends.difference(&listed).map(|&vertex| ball(vertex, ball_radius)));
        }
        beams.append(&mut balls);
        let lattice = Self { beams, is_clipped: !matches!(clipping.text(), "" | "none") };
        limits::TESSELLATED.check(lattice.triangle_count()).map(|()| lattice)
    }

    pub fn triangle_count(&self) -> usize {
        self.beams.len().saturating_mul(BEAM_TRIANGLES)
    }

    pub fn part(&self, positions: &[Vec3], material: MaterialId, imported: &mut Imported) -> Part {
        if self.is_clipped {
            imported.warn("beam lattices are not clipped to their meshes".into());
        }
        let mut part = Part::new(Vec::new(), Vec::new(), material);
        self.beams.iter().for_each(|beam| add_beam(&mut part, beam, positions));
        part
    }
}

/// A surface of revolution, from the pole of one cap to that of the other.
fn add_beam(part: &mut Part, ends: &[End; 2], positions: &[Vec3]) {
    let centres = ends.map(|end| positions[end.vertex as usize]);
    let axis = (centres[1] - centres[0]).normalize_or(Vec3::Z);
    let (across, up) = axis.any_orthonormal_pair();
    let rings = (0..=CAP_RINGS).rev().map(|ring| (0, ring)).chain((0..=CAP_RINGS).map(|r| (1, r)));
    let first = part.positions.len();
    for (end, ring) in rings {
        let (End { radius, is_round, .. }, outwards) = (ends[end], axis * [-1.0, 1.0][end]);
        let on_sphere = Vec2::from_angle(ring as f32 / CAP_RINGS as f32 * FRAC_PI_2);
        // Away from the axis, and along it. A flat cap repeats its rim, to keep that edge sharp.
        let (place, normal) = match is_round || ring == 0 {
            true => (on_sphere, on_sphere),
            false => (Vec2::X * (CAP_RINGS - ring) as f32 / (CAP_RINGS - 1) as f32, Vec2::Y),
        };
        for side in 0..SIDES {
            let turn = Vec2::from_angle(side as f32 / SIDES as f32 * TAU);
            let turned = |flat: Vec2| (across * turn.x + up * turn.y) * flat.x + outwards * flat.y;
            part.positions.push(centres[end] + turned(place) * radius);
            part.normals.push(turned(normal));
        }
    }
    for corner in 0..BEAM_TRIANGLES / 2 {
        let next = corner - corner % SIDES + (corner + 1) % SIDES;
        let [a, b, c, d] = [corner, next, next + SIDES, corner + SIDES].map(|i| (first + i) as u32);
        part.triangles.extend([[a, b, c], [a, c, d]]);
    }
}
