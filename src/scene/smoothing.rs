//! Shading normals for meshes that have none, with sharp edges kept.
//!
//! The corners around a vertex that smooth edges join form a fan, and share a normal. Each counts by
//! its angle (Thürmer and Wüthrich 1998), so that it does not matter how faces are cut into triangles.
//! A face that is much narrower than another of its fan does not count: it is a strip of a fillet,
//! which meets the wide face at a tangent. So flat faces stay flat.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use rayon::prelude::*;

use super::disjoint_sets::{DisjointSets, Labels};
use super::topology::Welded;
use super::{Mesh, Part, Scene, stamp};
use crate::math::smoothstep;

/// Triangles whose normals differ by less, in degrees, belong to one flat face.
const COPLANAR: f32 = 0.1;
/// An edge of just the given angle, such as a 30 degree chamfer's, stays sharp whatever its rounding.
const MARGIN: f32 = 0.05;
/// Normals that are closer than this differ only by rounding.
const ROUNDING: f32 = 1e-4;
/// As a share of the widest face in its fan, the widths at which a face counts nothing, and fully.
const NARROW: [f32; 2] = [0.25, 0.5];

impl Scene {
    /// Gives normals to the parts that have none, smooth across edges that are flatter than this.
    pub(crate) fn smooth(&mut self, degrees: f32) {
        let meshes: Vec<_> = self.meshes.values_mut().collect();
        meshes.into_par_iter().for_each(|mesh| {
            if let Some(smoothed) = mesh.smoothed(degrees) {
                *mesh = Arc::new(smoothed);
            }
        });
        self.revisions.meshes = stamp();
    }

    /// Makes the smoothed meshes flat again, with three vertices to a triangle as an STL file has.
    pub(crate) fn undo_smoothing(&mut self) {
        for mesh in self.meshes.values_mut().filter(|mesh| mesh.smoothing.is_some()) {
            let mesh = Arc::make_mut(mesh);
            mesh.smoothing = None;
            for part in mesh.parts_mut().iter_mut().filter(|part| part.is_triangles()) {
                let corners = part.triangles.as_flattened();
                let triangles = (0..corners.len() as u32).step_by(3).map(|i| [i, i + 1, i + 2]);
                let unshared = part.with_vertices(corners, triangles.collect());
                *part = Part { normals: Vec::new(), ..unshared };
            }
        }
        self.revisions.meshes = stamp();
    }

    /// The angles that meshes were smoothed by, such as `30` or `30 in 2 meshes`. None if none was.
    pub(crate) fn smoothing(&self) -> Option<String> {
        let mut counts = BTreeMap::<_, usize>::new();
        for degrees in self.meshes().filter_map(|(_, mesh)| mesh.smoothing) {
            *counts.entry(degrees.to_string()).or_default() += 1;
        }
        let describe = |(degrees, count)| match count {
            1 => degrees,
            _ => format!("{degrees} in {count} meshes"),
        };
        let angles: Vec<_> = counts.into_iter().map(describe).collect();
        (!angles.is_empty()).then(|| angles.join(", "))
    }
}

impl Mesh {
    /// None if that would change nothing. The triangles and their corners keep their order.
    pub(super) fn smoothed(&self, degrees: f32) -> Option<Self> {
        let is_bare = |part: &Part| part.normals.is_empty() && part.is_triangles();
        if degrees <= COPLANAR + MARGIN {
            return None;
        }
        let fans = Fans::new(&Welded::new(self.parts().iter().filter(|p| is_bare(p))), degrees)?;
        let (mut first_corner, mut vertices) = (0, vec![u32::MAX; fans.labels.count]);
        let smooth = |part: &Part| {
            if !is_bare(part) {
                return part.clone();
            }
            let smoothed = fans.applied_to(part, first_corner, &mut vertices);
            first_corner += 3 * part.triangles.len();
            smoothed
        };
        let mut mesh = self.with_parts(self.parts().iter().map(smooth).collect());
        mesh.smoothing = Some(degrees);
        Some(mesh)
    }
}

struct Fans {
    /// Of the corners.
    labels: Labels,
    normals: Vec<Vec3>,
    triangle_normals: Vec<Vec3>,
    /// The least cosine between a corner's normal and its triangle's.
    least_cosine: f32,
}

impl Fans {
    /// None if every edge is flat or sharp.
    fn new(surface: &Welded, degrees: f32) -> Option<Self> {
        let count = surface.triangles.len();
        let normal_of = |triangle| surface.area(triangle).normalize_or_zero().as_vec3();
        let triangle_normals: Vec<_> = (0..count).into_par_iter().map(normal_of).collect();
        // The distance between unit normals is precise for small angles, which a cosine is not.
        let [flat, smooth] =
            [COPLANAR, degrees - MARGIN].map(|angle| 2.0 * (angle.to_radians() / 2.0).sin());

        let (mut faces, mut fans) = (DisjointSets::new(count), DisjointSets::new(3 * count));
        let (mut borders, mut is_curved) = (vec![0.0; count], false);
        for sides in surface.edges().iter() {
            let mut bend = f32::INFINITY;
            if let &[one, other] = sides {
                let disagree = surface.disagree(one, other);
                let [own, beyond] = [one, other].map(|side| triangle_normals[side.triangle()]);
                if own != Vec3::ZERO && beyond != Vec3::ZERO {
                    bend = own.distance(flipped(beyond, disagree));
                }
                if bend < smooth {
                    let ([start, end], beyond) = (one.corners(), other.corners());
                    fans.join(start, beyond[usize::from(!disagree)], disagree);
                    fans.join(end, beyond[usize::from(disagree)], disagree);
                    is_curved |= bend > ROUNDING;
                }
                if bend < flat {
                    faces.join(one.triangle(), other.triangle(), disagree);
                }
            }
            for &side in sides.iter().filter(|_| bend >= flat) {
                borders[side.triangle()] += surface.length(side) as f32;
            }
        }
        if !is_curved {
            return None;
        }
        let (labels, widths) = (fans.labels(), face_widths(surface, &faces.labels(), borders));
        let normals = fan_normals(surface, &labels, &triangle_normals, &widths);
        let least_cosine = (1.5 * degrees).min(80.0).to_radians().cos();
        Some(Self { labels, normals, triangle_normals, least_cosine })
    }

    /// At the tip of a cone the fan's normal suits no triangle, so each keeps its own.
    fn normal_at(&self, corner: usize) -> Vec3 {
        let shared = self.normals[self.labels.groups[corner] as usize];
        let shared = flipped(shared, self.labels.is_flipped[corner]);
        let own = self.triangle_normals[corner / 3];
        if shared.dot(own) >= self.least_cosine { shared } else { own }
    }

    /// Corners of a fan that are alike in everything share a vertex. `vertices` holds the last one that
    /// each fan made, in whichever part.
    fn applied_to(&self, part: &Part, first_corner: usize, vertices: &mut [u32]) -> Part {
        let (mut sources, mut normals, mut triangles) =
            (Vec::new(), Vec::new(), part.triangles.clone());
        for (corner, index) in (first_corner..).zip(triangles.as_flattened_mut()) {
            let (normal, last) =
                (self.normal_at(corner), &mut vertices[self.labels.groups[corner] as usize]);
            let fits = normals.get(*last as usize) == Some(&normal)
                && part.are_alike(sources[*last as usize], *index);
            if !fits {
                *last = sources.len() as u32;
                sources.push(*index);
                normals.push(normal);
            }
            *index = *last;
        }
        Part { normals, ..part.with_vertices(&sources, triangles) }
    }
}

fn flipped(normal: Vec3, is_flipped: bool) -> Vec3 {
    if is_flipped { -normal } else { normal }
}

/// For each triangle, twice the area of its flat face over that face's perimeter: a strip's width.
/// `borders` holds each triangle's share of the perimeter.
fn face_widths(surface: &Welded, faces: &Labels, borders: Vec<f32>) -> Vec<f32> {
    let mut sizes = vec![(0.0, 0.0); faces.count];
    for (triangle, (&face, border)) in faces.groups.iter().zip(borders).enumerate() {
        let (area, perimeter) = &mut sizes[face as usize];
        *area += surface.area(triangle).length();
        *perimeter += f64::from(border);
    }
    let width = |&face: &u32| {
        let (area, perimeter): (f64, f64) = sizes[face as usize];
        // A very finely divided ball is one face with no perimeter.
        if area > 0.0 { (2.0 * area / perimeter.max(area.sqrt())) as f32 } else { 0.0 }
    };
    faces.groups.iter().map(width).collect()
}

fn fan_normals(surface: &Welded, fans: &Labels, normals: &[Vec3], widths: &[f32]) -> Vec<Vec3> {
    let mut widest = vec![f32::MIN_POSITIVE; fans.count];
    for (corner, &fan) in fans.groups.iter().enumerate() {
        widest[fan as usize] = widest[fan as usize].max(widths[corner / 3]);
    }
    let mut sums = vec![Vec3::ZERO; fans.count];
    for (corner, &fan) in fans.groups.iter().enumerate() {
        let (triangle, points) = (corner / 3, surface.corners(corner / 3));
        let [a, b] = [1, 2].map(|step| points[(corner + step) % 3] - points[corner % 3]);
        let angle = a.cross(b).length().atan2(a.dot(b)) as f32;
        let share = smoothstep(NARROW[0], NARROW[1], widths[triangle] / widest[fan as usize]);
        sums[fan as usize] += flipped(normals[triangle], fans.is_flipped[corner]) * angle * share;
    }
    sums.into_iter().map(Vec3::normalize_or_zero).collect()
}
