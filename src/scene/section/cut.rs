//! Makes the mesh that is left of another, with its caps.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::Mul;

use glam::Vec3;

use super::caps::{Cap, caps};
use super::cutter::{Corner, Cutter, Scratch};
use super::loops::{Source, loops};
use super::shells::Shells;
use super::stagger::shell_cutters;
use crate::error::Result;
use crate::scene::{Material, MaterialId, Mesh, Part, VolumeGrids};

/// The caps of different solids go into different parts, so that edges are drawn between them. A mesh
/// of very many solids uses this many parts in turn.
const CAP_PARTS: u32 = 61;

/// The materials of one part of a cut mesh and of its caps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Finish {
    surface: MaterialId,
    cap: MaterialId,
    /// Glass is known by the shape of its part, so that must stay closed.
    holds_caps: bool,
    /// If such a surface faces inwards, it is a room that is seen from outside, and no solid.
    may_be_room: bool,
}

impl Finish {
    pub fn new(id: MaterialId, material: &Material, paint: Option<MaterialId>) -> Self {
        let cap = paint.filter(|_| !material.is_fog_boundary()).unwrap_or(id);
        let (holds_caps, is_opaque) = (cap == id && material.transmits(), !material.transmits());
        Self { surface: id, cap, holds_caps, may_be_room: is_opaque && !material.double_sided }
    }
}

pub(super) struct CutMesh {
    pub mesh: Mesh,
    pub has_caps: bool,
}

/// `finishes` has an entry for each part.
pub(super) fn cut_mesh(
    mesh: &Mesh,
    shells: &Shells,
    cutter: &Cutter,
    finishes: &[Finish],
) -> Result<CutMesh> {
    let cutters = shell_cutters(&shells.all, cutter);
    let surface = |(index, part): (usize, &Part)| {
        if !part.is_triangles() {
            return thinned(part, cutter, finishes[index].surface);
        }
        let shells = shells.numbers[index].iter();
        let own = shells.map(|shell| shell.map_or(cutter, |shell| &cutters[shell as usize]));
        Ok(trimmed(part, own, finishes[index].surface))
    };
    let mut parts: Vec<_> = mesh.parts().iter().enumerate().map(surface).collect::<Result<_>>()?;
    let (mut cap_parts, mut has_caps) = (BTreeMap::new(), false);
    for (number, plane) in cutter.planes.iter().enumerate() {
        for cap in caps(&loops(mesh, shells, &cutters, number), plane.normal) {
            let (index, finish) = (cap.source.part, finishes[cap.source.part]);
            if cap.is_inside_out && finish.may_be_room {
                continue;
            }
            let part = match finish.holds_caps {
                true => &mut parts[index],
                false => cap_parts
                    .entry((index, cap.shell % CAP_PARTS))
                    .or_insert_with(|| Part::new(Vec::new(), Vec::new(), finish.cap)),
            };
            add_cap(part, &cap, &mesh.parts()[index], finish, &cutters[cap.shell as usize], number);
            has_caps = true;
        }
    }
    parts.extend(cap_parts.into_values());
    parts.retain(|part| !part.bounds().is_empty());
    Ok(CutMesh { mesh: Mesh::new(parts)?, has_caps })
}

/// Without the points, the curves' segments or the voxels that reach into what is cut away.
fn thinned(whole: &Part, cutter: &Cutter, material: MaterialId) -> Result<Part> {
    let mut part = Part { material, ..whole.clone() };
    for (centre, radius) in part.positions.iter().zip(&mut part.radii[..whole.point_count()]) {
        if cutter.cuts_sphere(centre.as_dvec3(), f64::from(*radius)) {
            *radius = 0.0;
        }
    }
    let is_left = |&index: &usize| {
        let segment = whole.segment(index);
        !segment.points.iter().any(|&point| cutter.cuts_sphere(point, segment.widest_radius()))
    };
    part.segments =
        (0..whole.segments.len()).filter(is_left).map(|index| whole.segments[index]).collect();
    if let Some(VolumeGrids { density, emission, temperature }) = &mut part.grids {
        for grid in [density, emission, temperature].into_iter().flatten() {
            *grid = grid
                .mapped(|centre, value| if cutter.cuts_sphere(centre, 0.0) { 0.0 } else { value })?
                .into();
        }
    }
    Ok(part)
}

/// There is a cutter for each triangle.
fn trimmed<'a>(
    whole: &Part,
    cutters: impl Iterator<Item = &'a Cutter>,
    material: MaterialId,
) -> Part {
    let mut part = Part::new(Vec::new(), Vec::new(), material);
    let (mut copies, scratch) = (vec![None; whole.positions.len()], &mut Scratch::default());
    for (number, (&indices, cutter)) in whole.triangles.iter().zip(cutters).enumerate() {
        cutter.trim(whole.corners(number), None, scratch, |corners| {
            let triangle = corners.map(|Corner { position, weights }| {
                let mut add = || {
                    let at = Blend { indices, weights };
                    part.normals.extend(at.of(&whole.normals));
                    // The last component is a sign.
                    part.tangents.extend(at.of(&whole.tangents).map(|t| t.with_w(t.w.signum())));
                    add_colouring(&mut part, whole, at);
                    part.positions.push(position);
                    part.positions.len() as u32 - 1
                };
                match (0..3).find(|&nth| position == whole.positions[indices[nth] as usize]) {
                    Some(nth) => *copies[indices[nth] as usize].get_or_insert_with(add),
                    None => add(),
                }
            });
            part.triangles.push(triangle);
        });
    }
    part
}

/// A texture says nothing of a solid's inside, so all of a cap is like one point of its rim.
fn add_cap(
    part: &mut Part,
    cap: &Cap,
    whole: &Part,
    finish: Finish,
    cutter: &Cutter,
    plane: usize,
) {
    let Source { triangle, weights, .. } = cap.source;
    let rim = Blend { indices: whole.triangles[triangle], weights };
    let outwards = cutter.planes[plane].normal.as_vec3();
    let normal = if cap.is_inside_out { -outwards } else { outwards };
    let has = |count: usize| count > 0 || !finish.holds_caps;
    let (has_normals, has_tangents) = (has(whole.normals.len()), !whole.tangents.is_empty());
    let scratch = &mut Scratch::default();
    for &triangle in &cap.triangles {
        cutter.trim(triangle, Some(plane), scratch, |corners| {
            let first = part.positions.len() as u32;
            part.triangles.push([first, first + 1, first + 2]);
            for corner in corners {
                part.positions.push(corner.position);
                part.normals.extend(has_normals.then_some(normal));
                part.tangents
                    .extend(has_tangents.then(|| normal.any_orthonormal_vector().extend(1.0)));
                if finish.cap == finish.surface {
                    add_colouring(part, whole, rim);
                }
            }
        });
    }
}

fn add_colouring(part: &mut Part, whole: &Part, at: Blend) {
    part.colours.extend(at.of(&whole.colours));
    part.uvs.iter_mut().zip(&whole.uvs).for_each(|(uvs, whole)| uvs.extend(at.of(whole)));
}

/// A point of a triangle, by its three vertices.
#[derive(Clone, Copy)]
struct Blend {
    indices: [u32; 3],
    weights: Vec3,
}

impl Blend {
    /// None if the part lacks the attribute.
    fn of<T: Copy + Mul<f32, Output = T> + Sum>(self, values: &[T]) -> Option<T> {
        let term = |nth: usize| Some(*values.get(self.indices[nth] as usize)? * self.weights[nth]);
        (0..3).filter(|&nth| self.weights[nth] != 0.0).map(term).sum()
    }
}
