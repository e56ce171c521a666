//! Shapes, in their own space.

use std::ops::{Add, Mul};

use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3};

use super::parameters::Parameters;
use super::{GraphicsState, SceneBuilder, subdivision, tessellation};
use crate::error::{Result, require};
use crate::import::text::quoted;
use crate::import::{At, files, invalid, limits, ply, polygons};
use crate::scene::{MaterialId, Part, Shape};

/// Rotates rayfront's sphere so that its texture coordinates match pbrt's.
const SPHERE_AXES: DMat3 = DMat3::from_cols(DVec3::NEG_Y, DVec3::Z, DVec3::NEG_X);
/// A mesh's curved patches share about this many cells.
const BILINEAR_CELLS: usize = 1 << 16;

pub(super) enum ShapeGeometry {
    /// Triangles or curves. Its material is not set.
    Part(Box<Part>),
    Sphere(f32),
}

pub(super) struct LocalShape {
    pub geometry: ShapeGeometry,
    /// To apply before the file's transform.
    pub transform: DAffine3,
    /// The number of shapes that pbrt makes of it: one for each triangle or patch.
    pub faces: usize,
}

impl SceneBuilder<'_> {
    /// None for an unsupported kind.
    pub fn shape(
        &mut self,
        kind: &str,
        given: &Parameters,
        state: &GraphicsState,
    ) -> Result<Option<LocalShape>> {
        let mut faces = None;
        let (part, origin) = match kind {
            "sphere" if !state.is_reversed && is_whole_sphere(given) => {
                let radius = given.number_or("radius", 1.0);
                Shape::Sphere { radius }.validate()?;
                let transform = DAffine3::from_mat3(SPHERE_AXES);
                let geometry = ShapeGeometry::Sphere(radius);
                return Ok(Some(LocalShape { geometry, transform, faces: 1 }));
            }
            "trianglemesh" => self.triangle_mesh(given)?,
            "bilinearmesh" => {
                // It only guides pbrt's sampling.
                given.mark_used("emissionfilename");
                let (vertices, origin) = self.vertices(given)?;
                let patches = self.faces(given, vertices.positions.len())?;
                faces = Some(patches.len());
                (self.bilinear_mesh(vertices, &patches)?, origin)
            }
            "loopsubdiv" => {
                given.mark_used("scheme");
                let (mesh, origin) = self.triangle_mesh(given)?;
                let mut part = Part::new(mesh.positions, mesh.triangles, MaterialId(0));
                let levels = given.number_or("levels|nlevels", 3.0).min(31.0) as u32;
                let count = (part.triangles.len() as u64).saturating_mul(1 << (2 * levels));
                limits::TESSELLATED.spend(&mut self.tessellated, count)?;
                subdivision::subdivide(&mut part, levels);
                (part, origin)
            }
            "curve" => {
                faces = Some(1);
                (self.curve(given)?, DVec3::ZERO)
            }
            "plymesh" => {
                let path = given.word("filename").ok_or_else(|| invalid("it has no filename"))?;
                let bytes = files::fetch_unpacked(self.resources, path)?;
                let mesh = ply::read(&bytes, &mut self.imported).at(quoted(path))?;
                let mut part = Part { colours: Vec::new(), ..mesh.part };
                self.displace(&mut part, given, &state.transform).at(quoted(path))?;
                (part, mesh.origin)
            }
            _ => {
                let Some(part) = self.tessellate(kind, given)? else { return Ok(None) };
                limits::TESSELLATED.spend(&mut self.tessellated, part.triangles.len())?;
                faces = Some(1);
                (part, DVec3::ZERO)
            }
        };
        limits::TRIANGLES.spend(&mut self.triangles, part.triangles.len())?;
        Ok(Some(LocalShape {
            faces: faces.unwrap_or(part.triangles.len()),
            geometry: ShapeGeometry::Part(part.into()),
            transform: DAffine3::from_translation(origin),
        }))
    }

    fn tessellate(&mut self, kind: &str, given: &Parameters) -> Result<Option<Part>> {
        Ok(match kind {
            "heightfield" => Some(height_field(given)?),
            "nurbs" => Some(tessellation::nurbs(given)?),
            _ => {
                let part = tessellation::quadric(kind, given);
                if part.is_some() {
                    self.warn(format!("{} shapes are replaced by triangles", quoted(kind)));
                } else {
                    self.warn(format!("{} shapes were left out", quoted(kind)));
                    given.mark_all_used();
                }
                part
            }
        })
    }

    fn triangle_mesh(&mut self, given: &Parameters) -> Result<(Part, DVec3)> {
        let (mut part, origin) = self.vertices(given)?;
        part.triangles = self.faces(given, part.positions.len())?;
        if !part.normals.is_empty() {
            let tangents = given.vectors("S")?.into_iter().map(|tangent| tangent.extend(1.0));
            part.tangents = self.per_vertex("S", tangents.collect(), part.positions.len());
        }
        Ok((part, origin))
    }

    /// A part with no triangles, and the origin of its positions.
    fn vertices(&mut self, given: &Parameters) -> Result<(Part, DVec3)> {
        given.mark_used("faceIndices|discarddegenerateUVs");
        let points = given.tuples("P")?.iter().map(|&point| point.into()).collect();
        let (positions, origin) = polygons::recentre(points);
        let count = positions.len();
        let mut part = Part::new(positions, Vec::new(), MaterialId(0));
        part.normals = self.per_vertex("N", given.vectors("N")?, count);
        let flip_v = |&[u, v]: &[f64; 2]| Vec2::new(u as f32, 1.0 - v as f32);
        let mut uvs: Vec<_> = given.tuples("uv|st")?.iter().map(flip_v).collect();
        if self.is_v3() {
            uvs.truncate(count);
        }
        part.uvs[0] = self.per_vertex("uv", uvs, count);
        Ok((part, origin))
    }

    /// Drops an attribute of the wrong length, as pbrt does.
    fn per_vertex<T>(&mut self, name: &str, values: Vec<T>, vertices: usize) -> Vec<T> {
        if values.is_empty() || values.len() == vertices {
            return values;
        }
        self.warn(format!(
            "a mesh's '{name}' was ignored, as it has not one value for each vertex"
        ));
        Vec::new()
    }

    fn faces<const N: usize>(
        &mut self,
        given: &Parameters,
        vertices: usize,
    ) -> Result<Vec<[u32; N]>> {
        let indices = given.numbers("indices");
        if indices.is_empty() && vertices == N {
            return Ok(vec![std::array::from_fn(|corner| corner as u32)]);
        }
        let (faces, excess) = indices.as_chunks::<N>();
        require!(!faces.is_empty(), "it has no indices");
        if !excess.is_empty() {
            self.warn("a mesh's last indices were ignored, as they make no whole face");
        }
        for &index in faces.as_flattened() {
            require!(
                (0.0..vertices as f64).contains(&index),
                "index {index} is past the {vertices} vertices"
            );
        }
        Ok(faces.iter().map(|face| face.map(|index| index as u32)).collect())
    }

    /// A patch's corners are at (0, 0), (1, 0), (0, 1) and (1, 1).
    fn bilinear_mesh(&mut self, vertices: Part, patches: &[[u32; 4]]) -> Result<Part> {
        let finest = (BILINEAR_CELLS / patches.len()).isqrt().clamp(1, 16) as u32;
        // Neighbours that were cut differently would leave cracks.
        let is_parallelogram = |patch: &[u32; 4]| {
            let [a, b, c, d] = patch.map(|index| vertices.positions[index as usize]);
            ((d - c) - (b - a)).length() <= 1e-4 * a.distance(d)
        };
        let is_exact = patches.iter().all(is_parallelogram);
        if !is_exact {
            self.warn("bilinear patches that are not parallelograms are replaced by triangles");
        }
        let cells = if is_exact { 1 } else { finest };
        let triangles = 2 * u64::from(cells * cells) * patches.len() as u64;
        limits::TESSELLATED.spend(&mut self.tessellated, triangles)?;

        let mut mesh = Part::new(Vec::new(), Vec::new(), MaterialId(0));
        for &patch in patches {
            let mut part = tessellation::grid(cells, cells, |u, v| {
                let point = |u, v| bilinear(&vertices.positions, patch, u, v);
                let normal = match vertices.normals.is_empty() {
                    true => (point(1.0, v) - point(0.0, v)).cross(point(u, 1.0) - point(u, 0.0)),
                    false => bilinear(&vertices.normals, patch, u, v),
                };
                (point(u, v), normal.normalize_or_zero())
            });
            if !vertices.uvs[0].is_empty() {
                for uv in &mut part.uvs[0] {
                    *uv = bilinear(&vertices.uvs[0], patch, uv.x, 1.0 - uv.y);
                }
            }
            tessellation::append(&mut mesh, part);
        }
        Ok(mesh)
    }
}

fn bilinear<T>(values: &[T], patch: [u32; 4], u: f32, v: f32) -> T
where
    T: Copy + Add<Output = T> + Mul<f32, Output = T>,
{
    let [a, b, c, d] = patch.map(|index| values[index as usize]);
    (a * (1.0 - u) + b * u) * (1.0 - v) + (c * (1.0 - u) + d * u) * v
}

fn is_whole_sphere(given: &Parameters) -> bool {
    let radius = given.number_or("radius", 1.0);
    given.number_or("zmin", -radius) <= -radius
        && given.number_or("zmax", radius) >= radius
        && given.number_or("phimax", 360.0) >= 360.0
}

fn height_field(given: &Parameters) -> Result<Part> {
    let [columns, rows] = ["nu", "nv"].map(|name| given.number_or(name, 0.0) as u32);
    let heights = given.numbers("Pz");
    require!(
        columns > 1 && rows > 1 && u64::from(columns) * u64::from(rows) == heights.len() as u64,
        "{} heights do not make a field of {columns}x{rows}",
        heights.len()
    );
    let mut part =
        tessellation::grid(columns - 1, rows - 1, |u, v| (Vec3::new(u, v, 0.0), Vec3::Z));
    part.positions.iter_mut().zip(heights).for_each(|(position, &z)| position.z = z as f32);
    Ok(Part { normals: Vec::new(), ..part })
}

/// In pbrt a triangle's normals decide which side is its front; here its winding does.
pub(super) fn orient(part: &mut Part, is_reversed: bool) {
    for triangle in 0..part.triangles.len() {
        let [a, b, c] = part.corners(triangle).map(Vec3::as_dvec3);
        let normals = part.triangles[triangle].map(|index| part.normals.get(index as usize));
        let normal: Vec3 = normals.into_iter().flatten().sum();
        if ((b - a).cross(c - a).dot(normal.as_dvec3()) < 0.0) != is_reversed {
            part.triangles[triangle].swap(1, 2);
        }
    }
    if is_reversed {
        part.normals.iter_mut().for_each(|normal| *normal = -*normal);
    }
}

/// pbrt's default UVs: each triangle shows half of the texture.
pub(super) fn add_default_uvs(part: &mut Part) {
    fn per_corner<T: Copy>(values: &mut Vec<T>, corners: &[u32]) {
        *values = corners.iter().filter_map(|&index| values.get(index as usize).copied()).collect();
    }
    let corners = part.triangles.as_flattened();
    per_corner(&mut part.positions, corners);
    per_corner(&mut part.normals, corners);
    per_corner(&mut part.tangents, corners);
    part.uvs[0] = [Vec2::Y, Vec2::ONE, Vec2::X].repeat(part.triangles.len());
    (0..).zip(part.triangles.as_flattened_mut()).for_each(|(number, corner)| *corner = number);
}

pub(super) fn sphere_area(radius: f32, transform: &DAffine3) -> f64 {
    let radius = f64::from(radius) * transform.matrix3.determinant().abs().cbrt();
    4.0 * std::f64::consts::PI * radius * radius
}

pub(super) fn triangle_areas(part: &Part, transform: &DAffine3) -> impl Iterator<Item = f64> {
    (0..part.triangles.len()).map(|triangle| {
        let [a, b, c] = part.corners(triangle).map(|p| transform.matrix3 * p.as_dvec3());
        (b - a).cross(c - a).length() / 2.0
    })
}

/// In texture coordinates, which are pbrt's default ones if the part has none.
pub(super) fn uv_area(part: &Part) -> f64 {
    let area = |triangle: &[u32; 3]| match triangle.map(|i| part.uvs[0].get(i as usize)) {
        [Some(a), Some(b), Some(c)] => f64::from((b - a).perp_dot(c - a).abs()) / 2.0,
        _ => 0.5,
    };
    part.triangles.iter().map(area).sum()
}
