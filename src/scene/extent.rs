//! Measures what can be seen of each placed part: its box, its area and which way it faces.

use std::collections::HashMap;
use std::f64::consts::PI;

use glam::{DVec3, Vec3, Vec4};
use rayon::prelude::*;

use super::measurements::{Cutout, Extent};
use super::segment::Segment;
use super::{AlphaMode, Geometry, Material, Part, Scene, Shape, TextureSlot, Wrap};
use crate::math::Bounds;

/// A blended surface with less alpha than this does not count as seen.
const LEAST_ALPHA: f32 = 0.1;
/// Alpha is sampled this many times across a mesh.
const ALPHA_SAMPLES: f64 = 48.0;
/// Sums are made in fixed chunks, so that they do not depend on the number of threads.
const CHUNK: usize = 1 << 14;

impl Extent {
    fn empty(apex: DVec3) -> Self {
        let (floor, body, facing) = (Bounds::EMPTY, Bounds::EMPTY, DVec3::ZERO);
        Self { floor, body, triangles: 0, area: 0.0, facing, volume: 0.0, apex }
    }

    pub fn bounds(&self) -> Bounds {
        self.floor.union(self.body)
    }

    /// The volume between the triangles and a point, which is negative where they face it.
    pub fn volume_about(&self, point: DVec3) -> f64 {
        self.volume + self.facing.dot(self.apex - point) / 3.0
    }

    fn joined(self, other: Self) -> Self {
        Self {
            floor: self.floor.union(other.floor),
            body: self.body.union(other.body),
            triangles: self.triangles + other.triangles,
            area: self.area + other.area,
            facing: self.facing + other.facing,
            volume: self.volume + other.volume,
            apex: self.apex,
        }
    }

    /// The area is exact only if the transform scales evenly.
    fn transformed(self, transform: &glam::DAffine3) -> Self {
        let (m, determinant) = (transform.matrix3, transform.matrix3.determinant());
        let cofactors =
            [m.y_axis.cross(m.z_axis), m.z_axis.cross(m.x_axis), m.x_axis.cross(m.y_axis)];
        let facing: DVec3 = (0..3).map(|axis| cofactors[axis] * self.facing[axis]).sum();
        Self {
            floor: self.floor.transformed(transform),
            body: self.body.transformed(transform),
            triangles: self.triangles,
            area: self.area * determinant.abs().powf(2.0 / 3.0),
            // A mirrored instance keeps its outside out.
            facing: facing * determinant.signum(),
            volume: self.volume * determinant.abs(),
            apex: transform.transform_point3(self.apex),
        }
    }

    fn of_shape(shape: Shape) -> Option<Self> {
        let body = shape.bounds()?;
        let size = body.size();
        let share = shape.share_of_bounds_area();
        // A ball has the same share of its box's volume as of its area.
        let (area, volume) =
            (2.0 * size.dot(DVec3::new(size.y, size.z, size.x)), size.element_product());
        Some(Self { body, area: area * share, volume: volume * share, ..Self::empty(DVec3::ZERO) })
    }
}

/// One part of one instance, in the world.
pub(super) struct PlacedPart<'a> {
    pub extent: Extent,
    pub material: &'a Material,
}

impl Scene {
    /// Every part of which something can be seen, except infinite planes.
    pub(super) fn placed_parts(&self) -> Vec<PlacedPart<'_>> {
        self.parts_of(self.seen_instances())
    }

    pub(super) fn parts_of<'a>(
        &self,
        instances: impl Iterator<Item = (super::InstanceId, &'a super::Instance)>,
    ) -> Vec<PlacedPart<'_>> {
        let (mut measured, mut placed) = (HashMap::new(), Vec::new());
        for (id, instance) in instances {
            // Only a mesh that stands on one of its own axes is searched for a floor.
            let up = instance.transform.matrix3.row(1).normalize_or_zero();
            let up = if up.abs().max_element() > 0.999_999 { up.round() } else { DVec3::ZERO };
            for (index, material_id) in self.rendered_materials(id).into_iter().enumerate() {
                let material = self.material(material_id);
                let extent = match instance.geometry {
                    _ if material.shadow_catcher || !is_seen(material, 1.0) => None,
                    Geometry::Shape(shape, _) => Extent::of_shape(shape),
                    Geometry::Mesh(mesh_id) => {
                        let with_alpha =
                            (material.alpha_mode != AlphaMode::Opaque).then_some(material_id);
                        let key = (mesh_id, index, with_alpha, up.as_ivec3());
                        Some(*measured.entry(key).or_insert_with(|| {
                            let mesh = self.mesh(mesh_id);
                            let cutout = Cutout::of(material, &self.bitmaps);
                            mesh.measurements.get_or_measure((index, up.as_ivec3()), cutout, || {
                                self.measure(&mesh.parts()[index], material, mesh.bounds(), up)
                            })
                        }))
                    }
                };
                let extent = extent.map(|extent| extent.transformed(&instance.transform));
                // Animations put things away by scaling them to nothing.
                let extent = extent.filter(|extent| extent.bounds().size() != DVec3::ZERO);
                placed.extend(extent.map(|extent| PlacedPart { extent, material }));
            }
        }
        placed
    }

    /// `up` is zero if no floor is to be found.
    fn measure(&self, part: &Part, material: &Material, mesh: Bounds, up: DVec3) -> Extent {
        let (empty, spacing) = (Extent::empty(mesh.centre()), mesh.size().length() / ALPHA_SAMPLES);
        if part.is_cloud() {
            let area = part.spheres().map(|(_, radius)| PI * radius * radius).sum();
            return Extent {
                body: part.bounds_without_strays(),
                triangles: part.radii.len(),
                area,
                ..empty
            };
        }
        if !part.is_triangles() {
            let seen = |own: Segment| {
                own.points[0].distance(own.points[3]) * (own.radii[0] + own.radii[1])
            };
            let area = part.shown_segments().map(seen).sum();
            // However flat it is, it is no ground.
            return Extent { body: part.bounds(), triangles: u32::MAX as usize, area, ..empty };
        }
        let add = |mut sum: Extent, &indices: &[u32; 3]| {
            let corners @ [a, b, c] = indices.map(|i| part.positions[i as usize].as_dvec3());
            let normal = (b - a).cross(c - a);
            let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
            let area = normal.length() / 2.0;
            if area <= 1e-7 * longest * longest {
                return sum;
            }
            let is_level = normal.dot(up).abs() > 1.9999 * area;
            let is_floor = is_level && (a - sum.apex).dot(up) <= 1e-3 * longest;
            let bounds = if is_floor { &mut sum.floor } else { &mut sum.body };
            let whole = Bounds::around(corners);
            if material.alpha_mode == AlphaMode::Opaque {
                *bounds = bounds.union(whole);
            } else if bounds.union(whole) != *bounds {
                let seen = barycentric_grid((longest / spacing).ceil() as u32)
                    .filter(|&at| is_seen(material, self.alpha_at(part, material, indices, at)))
                    .map(|at| a * f64::from(at.x) + b * f64::from(at.y) + c * f64::from(at.z));
                *bounds = bounds.union(Bounds::around(seen));
            }
            sum.triangles += 1;
            sum.area += area;
            sum.facing += normal / 2.0;
            sum.volume += (a - sum.apex).dot(normal) / 6.0;
            sum
        };
        let chunks = part.triangles.par_chunks(CHUNK).map(|chunk| chunk.iter().fold(empty, add));
        chunks.collect::<Vec<_>>().into_iter().fold(empty, Extent::joined)
    }

    /// The vertices' alpha times that of the nearest texel.
    fn alpha_at(&self, part: &Part, material: &Material, indices: [u32; 3], at: Vec3) -> f32 {
        let corners = || indices.map(|index| index as usize).into_iter().zip(at.to_array());
        let colour = |index| part.colours.get(index).copied().unwrap_or(Vec4::ONE);
        let alpha: f32 = corners().map(|(index, weight)| colour(index).w * weight).sum();
        let Some(texture) = material.texture(TextureSlot::BaseColour) else { return alpha };
        let uvs = &part.uvs[texture.uv_set as usize];
        let uv = corners().filter_map(|(index, weight)| Some(*uvs.get(index)? * weight)).sum();
        let (uv, bitmap) = (texture.transform.transform_point2(uv), self.bitmap(texture.bitmap));
        let [x, y] = [0, 1].map(|axis| {
            let share = match texture.wrap[axis] {
                Wrap::Repeat => uv[axis].rem_euclid(1.0),
                Wrap::Clamp => uv[axis],
                Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
            };
            let side = bitmap.size()[axis] as usize;
            ((share * side as f32) as usize).min(side - 1)
        });
        alpha * f32::from(bitmap.pixels()[y * bitmap.size()[0] as usize + x][3]) / 255.0
    }
}

/// `alpha` is that of the vertices and the texture.
fn is_seen(material: &Material, alpha: f32) -> bool {
    match material.alpha_mode {
        AlphaMode::Opaque => true,
        AlphaMode::Mask(cutoff) => material.alpha * alpha >= cutoff,
        AlphaMode::Blend => material.alpha * alpha >= LEAST_ALPHA,
    }
}

/// Points of a triangle that divide its edges into this many steps, and its centre.
fn barycentric_grid(steps: u32) -> impl Iterator<Item = Vec3> {
    let row = move |i| (0..=steps - i).map(move |j| glam::uvec3(i, j, steps - i - j).as_vec3());
    (0..=steps).flat_map(row).map(move |at| at / steps as f32).chain([Vec3::splat(1.0 / 3.0)])
}
