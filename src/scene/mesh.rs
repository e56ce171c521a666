//! Meshes of triangles, points, curves and grids.

use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::measurements::Measurements;
use super::{CurveBasis, MaterialId, VolumeGrids};
use crate::error::{Result, require};
use crate::math::Bounds;

/// Triangles, points or curves that share a material, or a volume. Each attribute is empty or has one
/// entry a position.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// The vertices.
    pub positions: Vec<Vec3>,
    /// Indices into `positions`, counter-clockwise seen from the front.
    pub triangles: Vec<[u32; 3]>,
    /// The material of every triangle.
    pub material: MaterialId,
    /// Shading normals. Without them the triangles are flat.
    pub normals: Vec<Vec3>,
    /// Tangents, with the bitangent's sign in `w`. MikkTSpace supplies them when needed.
    pub tangents: Vec<Vec4>,
    /// Two sets of texture coordinates; (0, 0) is a bitmap's top left corner.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear RGBA, multiplied into the base colour and alpha.
    pub colours: Vec<Vec4>,
    /// With these it is a point cloud, and has no triangles: each position is the centre of a sphere.
    /// A point of radius 0 keeps its number, and is never hit. [Curves](Part::curves) have them too.
    pub radii: Vec<f32>,
    /// Only curves have these two. See `of_segments`.
    pub(crate) segments: Vec<[u32; 4]>,
    pub(crate) basis: Option<CurveBasis>,
    pub(crate) grids: Option<VolumeGrids>,
}

impl Part {
    /// Flat, untextured triangles.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>, material: MaterialId) -> Self {
        Self {
            positions,
            triangles,
            material,
            normals: Vec::new(),
            tangents: Vec::new(),
            uvs: Default::default(),
            colours: Vec::new(),
            radii: Vec::new(),
            segments: Vec::new(),
            basis: None,
            grids: None,
        }
    }

    /// A point cloud: a sphere of this radius around each position.
    pub fn points(positions: Vec<Vec3>, radius: f32, material: MaterialId) -> Self {
        Self { radii: vec![radius; positions.len()], ..Self::new(positions, Vec::new(), material) }
    }

    /// Smoke, a cloud or fire, with no surface. Ray queries do not see it.
    pub fn volume(grids: VolumeGrids, material: MaterialId) -> Self {
        Self { grids: Some(grids), ..Self::new(Vec::new(), Vec::new(), material) }
    }

    /// None unless it is a volume.
    pub fn grids(&self) -> Option<&VolumeGrids> {
        self.grids.as_ref()
    }

    pub(crate) fn is_cloud(&self) -> bool {
        self.point_count() > 0
    }

    /// Whether it is made of triangles, though it may have none.
    pub(crate) fn is_triangles(&self) -> bool {
        self.radii.is_empty() && !self.is_curves() && self.grids.is_none()
    }

    pub(crate) fn point_count(&self) -> usize {
        if self.is_curves() { 0 } else { self.radii.len() }
    }

    /// Its triangles, its points or its curves' segments.
    pub(crate) fn primitive_count(&self) -> usize {
        self.triangles.len() + self.point_count() + self.segments.len()
    }

    /// The centre and the radius of each point that has a size.
    pub(crate) fn spheres(&self) -> impl Iterator<Item = (DVec3, f64)> {
        let all = self.positions.iter().zip(&self.radii[..self.point_count()]);
        all.filter(|(_, radius)| **radius > 0.0).map(|(at, &radius)| (at.as_dvec3(), radius.into()))
    }

    pub(crate) fn bounds(&self) -> Bounds {
        let corners = (0..self.triangles.len()).flat_map(|triangle| self.corners(triangle));
        let points =
            self.spheres().map(|(at, radius)| Bounds { min: at - radius, max: at + radius });
        let others = self
            .shown_segments()
            .map(|own| own.bounds())
            .chain(self.grids.iter().map(VolumeGrids::bounds));
        points.chain(others).fold(Bounds::around(corners.map(Vec3::as_dvec3)), Bounds::union)
    }

    pub(crate) fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|index| self.positions[index as usize])
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let count = self.positions.len();
        for (what, length) in [
            ("normals", self.normals.len()),
            ("tangents", self.tangents.len()),
            ("texture coordinates", self.uvs[0].len()),
            ("texture coordinates", self.uvs[1].len()),
            ("colours", self.colours.len()),
            ("radii", self.radii.len()),
        ] {
            require!(length == 0 || length == count, "{length} {what} for {count} positions");
        }
        require!(
            !self.is_curves() || self.radii.len() == count,
            "curves need a radius for each of their {count} positions"
        );
        require!(
            self.grids.is_none() || count == 0,
            "a part has both grids and positions; make a part for each"
        );
        for &index in self.triangles.as_flattened().iter().chain(self.segments.as_flattened()) {
            require!((index as usize) < count, "index {index} is past the {count} vertices");
        }
        for (index, position) in self.positions.iter().enumerate() {
            require!(position.is_finite(), "vertex {index} is at {position}, which is not finite");
        }
        require!(
            self.radii.is_empty() || self.triangles.is_empty(),
            "a part has both triangles and radii; make a part for each"
        );
        for (index, radius) in self.radii.iter().enumerate() {
            require!((0.0..=f32::MAX).contains(radius), "point {index} has the radius {radius}");
        }
        Ok(())
    }
}

#[cfg(feature = "import-core")]
impl Part {
    /// A part with these of its vertices, and triangles that count through them.
    pub(crate) fn with_vertices(&self, used: &[u32], triangles: Vec<[u32; 3]>) -> Self {
        fn gather<T: Copy>(used: &[u32], values: &[T]) -> Vec<T> {
            let used = if values.is_empty() { &[] } else { used };
            used.iter().map(|&index| values[index as usize]).collect()
        }
        Self {
            normals: gather(used, &self.normals),
            tangents: gather(used, &self.tangents),
            uvs: self.uvs.each_ref().map(|set| gather(used, set)),
            colours: gather(used, &self.colours),
            ..Self::new(gather(used, &self.positions), triangles, self.material)
        }
    }

    /// Some of its triangles, with only the vertices that they use.
    pub(crate) fn extract(&self, triangles: std::ops::Range<usize>) -> Self {
        let (mut numbers, mut used) = (foldhash::HashMap::default(), Vec::new());
        let mut renumber = |index: u32| {
            *numbers.entry(index).or_insert_with(|| {
                used.push(index);
                used.len() as u32 - 1
            })
        };
        let triangles = self.triangles[triangles].iter().map(|t| t.map(&mut renumber)).collect();
        self.with_vertices(&used, triangles)
    }

    /// Whether two vertices are equal in every attribute.
    pub(super) fn are_alike(&self, one: u32, other: u32) -> bool {
        let attributes = |index: u32| {
            let i = index as usize;
            let uvs = self.uvs.each_ref().map(|set| set.get(i));
            (self.positions[i], self.normals.get(i), self.tangents.get(i), uvs, self.colours.get(i))
        };
        attributes(one) == attributes(other)
    }
}

/// One or more [`Part`]s that are placed together and share a BVH.
#[derive(Clone, Debug)]
pub struct Mesh {
    pub(super) parts: Vec<Part>,
    pub(super) bounds: Bounds,
    pub(super) motion: Arc<[Mesh]>,
    /// The angle in degrees by which it was given its normals, if it was.
    #[cfg_attr(not(feature = "import-core"), expect(dead_code))]
    pub(super) smoothing: Option<f32>,
    pub(super) measurements: Measurements,
}

impl Mesh {
    /// Checks the parts' indices, lengths and positions.
    pub fn new(parts: Vec<Part>) -> Result<Self> {
        parts.iter().try_for_each(Part::validate)?;
        let bounds = Bounds::union_of(parts.iter().map(Part::bounds));
        let (motion, measurements) = Default::default();
        Ok(Self { parts, bounds, motion, smoothing: None, measurements })
    }

    /// The parts. Ray queries number triangles, points and segments through them in this order.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// For changing materials, which leaves the mesh valid.
    #[cfg(feature = "import-core")]
    pub(super) fn materials_mut(&mut self) -> impl Iterator<Item = &mut MaterialId> {
        self.parts.iter_mut().map(|part| &mut part.material)
    }

    /// For changes that keep the parts valid and their triangles in place.
    #[cfg(feature = "import-core")]
    pub(super) fn parts_mut(&mut self) -> &mut [Part] {
        self.measurements = Measurements::default();
        &mut self.parts
    }

    /// For valid parts that have the same triangles.
    #[cfg(feature = "import-core")]
    pub(super) fn with_parts(&self, parts: Vec<Part>) -> Self {
        Self { parts, motion: self.motion.clone(), measurements: Measurements::default(), ..*self }
    }

    /// A box around all its parts.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The number of triangles in all parts.
    pub fn triangle_count(&self) -> usize {
        self.parts.iter().map(|part| part.triangles.len()).sum()
    }

    /// The number of points in all parts that are point clouds.
    pub fn point_count(&self) -> usize {
        self.parts.iter().map(Part::point_count).sum()
    }

    /// The number of segments in all parts that are curves.
    pub fn segment_count(&self) -> usize {
        self.parts.iter().map(|part| part.segments.len()).sum()
    }

    /// The number of parts that are volumes.
    pub fn volume_count(&self) -> usize {
        self.parts.iter().filter(|part| part.grids.is_some()).count()
    }

    /// Whether it is all triangles, which keep their places while the shutter is open.
    pub(crate) fn is_plain(&self) -> bool {
        self.motion.is_empty() && self.parts.iter().all(Part::is_triangles)
    }

    pub(crate) fn primitive_count(&self) -> usize {
        self.parts.iter().map(Part::primitive_count).sum()
    }
}

#[cfg(feature = "import-core")]
impl super::Scene {
    /// They would multiply whatever colour a material is given.
    pub(crate) fn remove_vertex_colours(&mut self) {
        for mesh in self.meshes.values_mut() {
            let parts = Arc::make_mut(mesh).parts_mut();
            parts.iter_mut().for_each(|part| part.colours = Vec::new());
        }
        self.revisions.meshes = super::stamp();
    }
}
