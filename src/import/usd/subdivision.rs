//! Subdivision surfaces, refined evenly and then moved onto their limit.

use glam::{Vec2, Vec3, Vec4};
use opensubdiv_rs::far::{
    FVarChannelDescriptor, Primvar, PrimvarRefiner, TopologyDescriptor, TopologyRefiner,
    TopologyRefinerFactory, UniformOptions,
};
use opensubdiv_rs::sdc::{self, FVarLinearInterpolation, SchemeType, VtxBoundaryInterpolation};

use super::normals::{fan_normals, fans};
use super::prim::Prim;
use crate::error::{Result, require};
use crate::import::polygon_mesh::{Attribute, Corner, MorphTarget, PolygonMesh, Rate};
use crate::import::{At, limits};

const MOST_LEVELS: usize = 4;
/// A mesh with so many faces is refined only once more.
const FINE_MESH: u64 = 5000;
/// How many faces a whole stage is refined to, and up to how many it is refined at least once.
const FINE_STAGE: u64 = 1 << 20;
/// The crate's searches around a vertex and within a face take quadratic time.
const MOST_NEIGHBOURS: u32 = 1 << 12;

/// None for a mesh of plain polygons.
pub(super) fn scheme_of(mesh: &Prim) -> Result<Option<SchemeType>> {
    Ok(match mesh.text("subdivisionScheme")?.as_deref() {
        Some("catmullClark") => Some(SchemeType::Catmark),
        Some("loop") => Some(SchemeType::Loop),
        // The default is to subdivide, but a mesh with normals comes from a tool that did not know that.
        None if !mesh.has("normals") && !mesh.has("primvars:normals") => Some(SchemeType::Catmark),
        _ => None,
    })
}

/// How often to refine a mesh, in a stage whose subdivision surfaces have `stage_faces` in all.
pub(super) fn level_for(mesh: &PolygonMesh, stage_faces: u64) -> usize {
    let faces = mesh.face_sizes.len() as u64;
    // Each morph target is refined too.
    let stage_faces = stage_faces.max(faces * (1 + mesh.targets.len() as u64 / 4));
    let is_wanted = |level: &usize| match level {
        1 => stage_faces <= FINE_STAGE,
        _ => stage_faces << (2 * level) <= FINE_STAGE && faces << (2 * level - 2) < FINE_MESH,
    };
    (1..=MOST_LEVELS).take_while(is_wanted).count()
}

/// Returns the refined mesh, and for each of its faces the face that it came from. The mesh's
/// faces and attributes must have been checked.
pub(super) fn subdivide(
    prim: &Prim,
    mesh: &PolygonMesh,
    scheme: SchemeType,
    level: usize,
) -> Result<(PolygonMesh, Vec<u32>)> {
    let (refiner, mut origins) = refine(prim, mesh, scheme, level)?;
    let finest = refiner.level(level);
    let faces = (0..finest.num_faces()).map(|face| finest.face_vertices(face));
    for coarser in 0..level {
        let children = |face| match scheme {
            SchemeType::Loop => 4,
            _ => refiner.level(coarser).face_vertices(face).len(),
        };
        let repeated = origins.iter().enumerate();
        origins =
            repeated.flat_map(|(face, &of)| std::iter::repeat_n(of, children(face))).collect();
    }

    let refining = Refining { refiner: &refiner, coarse: mesh, origins: &origins };
    let mut fine = PolygonMesh {
        positions: refining.by_point(&mesh.positions),
        face_sizes: faces.clone().map(|face| face.len() as u32).collect(),
        corners: faces.flatten().copied().collect(),
        is_clockwise: mesh.is_clockwise,
        uvs: [0, 1].map(|set| refining.attribute::<2, Vec2>(&mesh.uvs[set], set)),
        colours: refining.attribute::<4, Vec4>(&mesh.colours, 2),
        influences: refining.influences(),
        ..PolygonMesh::default()
    };
    let fans = fans(&finest, &fine);
    let normals = fan_normals(&fine, &fine.positions, &fans);
    let target = |target: &MorphTarget| {
        let positions = refining.by_point(&target.positions);
        let moved = Vec::from_iter(fine.positions.iter().zip(&positions).map(|(a, b)| a + b));
        let mut values = fan_normals(&fine, &moved, &fans);
        values.iter_mut().zip(&normals).for_each(|(normal, rest)| *normal -= rest);
        MorphTarget {
            positions,
            normals: Attribute { rate: Rate::Corner, values, indices: fans.clone() },
        }
    };
    fine.targets = mesh.targets.iter().map(target).collect();
    fine.normals = Attribute { rate: Rate::Corner, values: normals, indices: fans };
    Ok((fine, origins))
}

/// Also returns the numbers of the faces that take part: those with three corners or more.
fn refine(
    prim: &Prim,
    mesh: &PolygonMesh,
    scheme: SchemeType,
    level: usize,
) -> Result<(TopologyRefiner, Vec<u32>)> {
    limits::TRIANGLES.check((mesh.corners.len() as u64) << (2 * level) >> 1)?;
    let mut valences = vec![0; mesh.positions.len()];
    mesh.corners.iter().for_each(|&point| valences[point as usize] += 1);
    require!(
        valences.iter().chain(&mesh.face_sizes).all(|&count| count <= MOST_NEIGHBOURS),
        "it has a face or a point with more than {MOST_NEIGHBOURS} edges"
    );
    let kept = Vec::from_iter(kept_corners(mesh));
    let faces = Vec::from_iter((0..).zip(&mesh.face_sizes).filter(|(_, size)| **size >= 3));
    let sizes = Vec::from_iter(faces.iter().map(|&(_, &size)| size as usize));
    let points = Vec::from_iter(kept.iter().map(|corner| corner.point));

    // Each attribute has a channel, so that its number is fixed. One that varies otherwise follows the points.
    fn channel<T>(attribute: &Attribute<T>, kept: &[Corner], points: usize) -> (usize, Vec<u32>) {
        let index = |corner: &Corner| attribute.indices.get(corner.index as usize).copied();
        match attribute.rate == Rate::Corner && !attribute.values.is_empty() {
            true => {
                (attribute.values.len(), kept.iter().map(|c| index(c).unwrap_or(c.index)).collect())
            }
            false => (points, kept.iter().map(|corner| corner.point).collect()),
        }
    }
    let count = mesh.positions.len();
    let channels = [
        channel(&mesh.uvs[0], &kept, count),
        channel(&mesh.uvs[1], &kept, count),
        channel(&mesh.colours, &kept, count),
    ];
    let rates = [mesh.uvs[0].rate, mesh.uvs[1].rate, mesh.colours.rate];
    let needed = rates.iter().rposition(|&rate| rate == Rate::Corner).map_or(0, |last| last + 1);
    let channels = channels[..needed].iter();
    let channels =
        Vec::from_iter(channels.map(|(n, indices)| FVarChannelDescriptor::new(*n, indices)));

    let (edges, edge_sharpness) = creases(prim)?;
    let corners = prim.indices("cornerIndices")?;
    let sharpness = Vec::from_iter(prim.doubles("cornerSharpnesses")?.iter().map(|&s| s as f32));
    require!(
        corners.len() == sharpness.len(),
        "its corners and their sharpnesses differ in number"
    );
    let descriptor = TopologyDescriptor::new(count, &sizes, &points)
        .with_creases(&edges, &edge_sharpness)
        .with_corners(&corners, &sharpness)
        .with_fvar_channels(&channels);
    let mut refiner =
        TopologyRefinerFactory::create(descriptor, scheme, options(prim)?).at("its topology")?;
    refiner.refine_uniform(UniformOptions::new(level));
    Ok((refiner, faces.iter().map(|&(face, _)| face).collect()))
}

fn kept_corners(mesh: &PolygonMesh) -> impl Iterator<Item = Corner> {
    mesh.faces().filter(|corners| corners.len() >= 3).flatten()
}

/// Each creased edge, and its sharpness. A file has one for each edge, or for each chain of them.
fn creases(prim: &Prim) -> Result<(Vec<[u32; 2]>, Vec<f32>)> {
    let (points, lengths) = (prim.indices("creaseIndices")?, prim.indices("creaseLengths")?);
    let given = prim.doubles("creaseSharpnesses")?;
    let (mut rest, mut edges, mut sharpness) = (&points[..], Vec::new(), Vec::new());
    for (chain, &length) in lengths.iter().enumerate() {
        let points = rest.split_off(..length as usize);
        require!(points.is_some(), "its creases have more points than it lists");
        for pair in points.unwrap_or_default().windows(2) {
            let value = given.get(if given.len() == lengths.len() { chain } else { edges.len() });
            require!(value.is_some(), "its creases and their sharpnesses differ in number");
            edges.push([pair[0], pair[1]]);
            sharpness.extend(value.map(|&value| value as f32));
        }
    }
    Ok((edges, sharpness))
}

fn options(prim: &Prim) -> Result<sdc::Options> {
    let boundary = match prim.text("interpolateBoundary")?.as_deref() {
        Some("none" | "edgeOnly") => VtxBoundaryInterpolation::EdgeOnly,
        _ => VtxBoundaryInterpolation::EdgeAndCorner,
    };
    let face_varying = match prim.text("faceVaryingLinearInterpolation")?.as_deref() {
        Some("none") => FVarLinearInterpolation::None,
        Some("cornersOnly") => FVarLinearInterpolation::CornersOnly,
        Some("cornersPlus2") => FVarLinearInterpolation::CornersPlus2,
        Some("boundaries") => FVarLinearInterpolation::Boundaries,
        Some("all") => FVarLinearInterpolation::All,
        _ => FVarLinearInterpolation::CornersPlus1,
    };
    let triangles = match prim.text("triangleSubdivisionRule")?.as_deref() {
        Some("smooth") => sdc::TriangleSubdivision::Smooth,
        _ => sdc::TriangleSubdivision::Catmark,
    };
    Ok(sdc::Options::new()
        .with_vtx_boundary_interpolation(boundary)
        .with_fvar_linear_interpolation(face_varying)
        .with_triangle_subdivision(triangles))
}

/// Carries a mesh's attributes to its finest level.
struct Refining<'a> {
    refiner: &'a TopologyRefiner,
    coarse: &'a PolygonMesh,
    origins: &'a [u32],
}

impl Refining<'_> {
    /// Values by point, or with a channel by that channel's indices.
    fn interpolate<T: Primvar>(
        &self,
        mut values: Vec<T>,
        zero: T,
        channel: Option<usize>,
    ) -> Vec<T> {
        let primvars = PrimvarRefiner::new(self.refiner);
        for level in 1..=self.refiner.max_level() {
            let finer = self.refiner.level(level);
            let count = channel.map_or(finer.num_vertices(), |c| finer.num_fvar_values(c));
            let mut refined = vec![zero.clone(); count];
            match channel {
                Some(channel) => {
                    primvars.interpolate_face_varying(level, channel, &values, &mut refined)
                }
                None => primvars.interpolate(level, &values, &mut refined),
            }
            values = refined;
        }
        let mut limits = values.clone();
        match channel {
            _ if self.refiner.max_level() == 0 => {}
            Some(channel) => primvars.limit_face_varying(channel, &values, &mut limits),
            None => primvars.limit(&values, &mut limits),
        }
        limits
    }

    fn vectors<const N: usize, T>(&self, values: &[T], channel: Option<usize>) -> Vec<T>
    where
        T: Copy + From<[f32; N]> + Into<[f32; N]>,
    {
        let values = values.iter().map(|&value| value.into()).collect();
        self.interpolate(values, [0.0; N], channel).into_iter().map(T::from).collect()
    }

    fn by_point(&self, values: &[Vec3]) -> Vec<Vec3> {
        self.vectors::<3, _>(values, None)
    }

    fn attribute<const N: usize, T>(&self, attribute: &Attribute<T>, channel: usize) -> Attribute<T>
    where
        T: Copy + From<[f32; N]> + Into<[f32; N]>,
    {
        let at =
            |element| attribute.at(Corner { face: element, point: element, index: 0 }).copied();
        match attribute.rate {
            _ if attribute.values.is_empty() => Attribute::default(),
            Rate::Mesh => attribute.clone(),
            Rate::Face => {
                Attribute::new(Rate::Face, self.origins.iter().filter_map(|&f| at(f)).collect())
            }
            Rate::Point => {
                let values = Vec::from_iter((0..self.coarse.positions.len() as u32).filter_map(at));
                Attribute::new(Rate::Point, self.vectors(&values, None))
            }
            Rate::Corner => {
                let finest = self.refiner.level(self.refiner.max_level());
                let faces =
                    (0..finest.num_faces()).map(|face| finest.face_fvar_values(face, channel));
                let values = self.vectors(&attribute.values, Some(channel));
                Attribute {
                    rate: Rate::Corner,
                    values,
                    indices: faces.flatten().copied().collect(),
                }
            }
        }
    }

    /// Each point keeps its strongest joints, as many as before and at least eight.
    fn influences(&self) -> Vec<[Vec<Vec4>; 2]> {
        let sets = &self.coarse.influences;
        if sets.is_empty() {
            return Vec::new();
        }
        let of_point = |point: usize| {
            let pairs = sets.iter().flat_map(|[joints, weights]| {
                joints[point].to_array().into_iter().zip(weights[point].to_array())
            });
            JointWeights(pairs.filter(|&(_, weight)| weight > 0.0).collect())
        };
        let coarse = (0..self.coarse.positions.len()).map(of_point).collect();
        let mut fine = self.interpolate(coarse, JointWeights(Vec::new()), None);
        fine.iter_mut().for_each(|point| point.0.sort_by(|a, b| b.1.total_cmp(&a.1)));
        let set = |set: usize| {
            let four = |point: &JointWeights, half: usize| {
                let pair = |index| point.0.get(4 * set + index).copied().unwrap_or_default();
                Vec4::from([0, 1, 2, 3].map(|index| <[f32; 2]>::from(pair(index))[half]))
            };
            [0, 1].map(|half| fine.iter().map(|point| four(point, half)).collect())
        };
        (0..sets.len().max(2)).map(set).collect()
    }
}

/// Pairs of a joint's number and its weight.
#[derive(Clone)]
struct JointWeights(Vec<(f32, f32)>);

impl Primvar for JointWeights {
    fn clear(&mut self) {
        self.0.clear();
    }

    fn add_with_weight(&mut self, other: &Self, share: f32) {
        for &(joint, weight) in &other.0 {
            match self.0.iter_mut().find(|own| own.0 == joint) {
                Some(own) => own.1 += weight * share,
                None => self.0.push((joint, weight * share)),
            }
        }
    }
}
