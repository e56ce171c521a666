//! Shapes, in their own space.

use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3};

use super::syntax::Parameters;
use super::{SceneBuilder, subdivision, tessellation};
use crate::error::{Result, require};
use crate::import::text::quoted;
use crate::import::{At, files, invalid, limits, ply, polygons};
use crate::scene::{MaterialId, Part};

/// Rotates rayfront's sphere so that its texture coordinates match pbrt's.
const SPHERE_AXES: DMat3 = DMat3::from_cols(DVec3::NEG_Y, DVec3::Z, DVec3::NEG_X);

pub(super) enum ShapeGeometry {
    /// Its material is not set.
    Triangles(Box<Part>),
    Sphere(f32),
}

impl SceneBuilder<'_> {
    /// The geometry, and a transform to apply before the file's. None for an unsupported kind.
    pub fn shape(
        &mut self,
        kind: &str,
        given: &Parameters,
        is_reversed: bool,
    ) -> Result<Option<(ShapeGeometry, DAffine3)>> {
        let (mut part, origin) = match kind {
            "sphere" if !is_reversed && given.get("zmin|zmax|phimax").is_none() => {
                let sphere = ShapeGeometry::Sphere(given.number_or("radius", 1.0));
                return Ok(Some((sphere, DAffine3::from_mat3(SPHERE_AXES))));
            }
            "trianglemesh" => mesh::<3>(given, |[a, b, c]| [[a, b, c]].to_vec())?,
            "bilinearmesh" => {
                self.warn("each bilinear patch is replaced by two triangles".into());
                mesh::<4>(given, |[a, b, c, d]| [[a, b, d], [a, d, c]].to_vec())?
            }
            "loopsubdiv" => {
                let (mut part, origin) = mesh::<3>(given, |[a, b, c]| [[a, b, c]].to_vec())?;
                let levels = given.number_or("levels|nlevels", 3.0).min(31.0) as u32;
                let count = (part.triangles.len() as u64).saturating_mul(1 << (2 * levels));
                limits::TESSELLATED.spend(&mut self.tessellated, count)?;
                part.uvs = Default::default();
                subdivision::subdivide(&mut part, levels);
                (part, origin)
            }
            "plymesh" => {
                let path = given.word("filename").ok_or_else(|| invalid("it has no filename"))?;
                let bytes = files::fetch_unpacked(self.resources, path)?;
                let mesh = ply::read(&bytes, &mut self.imported).at(quoted(path))?;
                (Part { colours: Vec::new(), ..mesh.part }, mesh.origin)
            }
            _ => {
                let Some((part, origin)) = self.tessellate(kind, given)? else { return Ok(None) };
                limits::TESSELLATED.spend(&mut self.tessellated, part.triangles.len())?;
                (part, origin)
            }
        };
        limits::TRIANGLES.spend(&mut self.triangles, part.triangles.len())?;
        orient(&mut part, is_reversed);
        Ok(Some((ShapeGeometry::Triangles(part.into()), DAffine3::from_translation(origin))))
    }

    fn tessellate(&mut self, kind: &str, given: &Parameters) -> Result<Option<(Part, DVec3)>> {
        let part = match kind {
            "curve" => {
                self.warn("curves are replaced by thin tubes of triangles".into());
                tessellation::curve(&vectors(given, "P")?, given)?
            }
            "heightfield" => height_field(given)?,
            _ => {
                let Some(part) = tessellation::quadric(kind, given) else {
                    self.warn(format!("{} shapes were left out", quoted(kind)));
                    given.unused().for_each(|name| given.mark_used(name));
                    return Ok(None);
                };
                self.warn(format!("{} shapes are replaced by triangles", quoted(kind)));
                part
            }
        };
        Ok(Some((part, DVec3::ZERO)))
    }
}

fn tuples<'a, const N: usize>(given: &'a Parameters, names: &str) -> Result<&'a [[f64; N]]> {
    let numbers = given.numbers(names);
    let (tuples, odd) = numbers.as_chunks();
    require!(
        odd.is_empty(),
        "'{names}' has {} numbers, which is no multiple of {N}",
        numbers.len()
    );
    Ok(tuples)
}

fn vectors(given: &Parameters, name: &str) -> Result<Vec<Vec3>> {
    Ok(tuples(given, name)?.iter().map(|&vector| DVec3::from(vector).as_vec3()).collect())
}

/// Faces of `N` corners, and the origin of their positions.
fn mesh<const N: usize>(
    given: &Parameters,
    cut: impl Fn([u32; N]) -> Vec<[u32; 3]>,
) -> Result<(Part, DVec3)> {
    given.mark_used("S|faceIndices|discarddegenerateUVs");
    let points = tuples(given, "P")?.iter().map(|&point| point.into()).collect();
    let (positions, origin) = polygons::recentre(points);
    let (count, only_face) = (positions.len(), [std::array::from_fn(|corner| corner as f64)]);
    let faces = if given.get("indices").is_none() && count == N {
        &only_face
    } else {
        tuples::<N>(given, "indices")?
    };
    require!(!faces.is_empty(), "it has no indices");
    for &index in faces.as_flattened() {
        require!(
            (0.0..count as f64).contains(&index),
            "index {index} is past the {count} vertices"
        );
    }
    let triangles = faces.iter().flat_map(|face| cut(face.map(|index| index as u32))).collect();
    let mut part = Part::new(positions, triangles, MaterialId(0));
    part.normals = vectors(given, "N")?;
    let flip_v = |&[u, v]: &[f64; 2]| Vec2::new(u as f32, 1.0 - v as f32);
    part.uvs[0] = tuples(given, "uv|st")?.iter().map(flip_v).collect();
    for (name, length) in [("N", part.normals.len()), ("uv", part.uvs[0].len())] {
        require!(
            length == 0 || length == count,
            "'{name}' has {length} values for {count} vertices"
        );
    }
    if N == 4 && count == 4 && part.uvs[0].is_empty() {
        part.uvs[0] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].iter().map(flip_v).collect();
    }
    Ok((part, origin))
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
fn orient(part: &mut Part, is_reversed: bool) {
    for triangle in 0..part.triangles.len() {
        let [a, b, c] = part.corners(triangle).map(Vec3::as_dvec3);
        let normals = part.triangles[triangle].map(|index| part.normals.get(index as usize));
        let normal: Vec3 = normals.into_iter().flatten().sum();
        if ((b - a).cross(c - a).dot(normal.as_dvec3()) < 0.0) != is_reversed {
            part.triangles[triangle].swap(1, 2);
        }
    }
}

/// pbrt's default UVs: each triangle shows half of the texture.
pub(super) fn add_default_uvs(part: &mut Part) {
    let corners = part.triangles.as_flattened();
    let per_corner =
        |all: &[Vec3]| corners.iter().filter_map(|&i| all.get(i as usize).copied()).collect();
    (part.positions, part.normals) = (per_corner(&part.positions), per_corner(&part.normals));
    part.uvs[0] = [Vec2::Y, Vec2::ONE, Vec2::X].repeat(part.triangles.len());
    (0..).zip(part.triangles.as_flattened_mut()).for_each(|(number, corner)| *corner = number);
}

impl ShapeGeometry {
    pub fn area(&self, transform: &DAffine3) -> f64 {
        match self {
            Self::Sphere(radius) => {
                let radius = f64::from(*radius) * transform.matrix3.determinant().abs().cbrt();
                4.0 * std::f64::consts::PI * radius * radius
            }
            Self::Triangles(part) => {
                let area = |triangle| {
                    let [a, b, c] =
                        part.corners(triangle).map(|p| transform.matrix3 * p.as_dvec3());
                    (b - a).cross(c - a).length() / 2.0
                };
                (0..part.triangles.len()).map(area).sum()
            }
        }
    }
}
