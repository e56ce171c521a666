//! Polygons whose attributes vary by face, point or corner, as USD and FBX store them, cut into parts.

use glam::{Vec2, Vec3, Vec4};

use super::polygons::triangulate;
use crate::animation::DeformablePart;
use crate::error::{Result, require};
use crate::scene::{MaterialId, Part};

/// How many of a point's latest vertices a corner is compared with. The pole of a fan can have millions.
const MOST_COMPARED: usize = 8;
const NONE: u32 = u32::MAX;

/// What an attribute has one value for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Rate {
    #[default]
    Mesh,
    Face,
    Point,
    Corner,
}

/// Absent if it has no values.
#[derive(Clone, Debug)]
pub(super) struct Attribute<T> {
    pub rate: Rate,
    pub values: Vec<T>,
    /// For each element, the number of its value. If empty, the values are in the elements' order.
    pub indices: Vec<u32>,
}

impl<T> Default for Attribute<T> {
    fn default() -> Self {
        Self::new(Rate::Mesh, Vec::new())
    }
}

/// A corner of a polygon: the numbers of its face, of its point, and of itself.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub face: u32,
    pub point: u32,
    pub index: u32,
}

impl<T> Attribute<T> {
    pub fn new(rate: Rate, values: Vec<T>) -> Self {
        Self { rate, values, indices: Vec::new() }
    }

    /// Whether it has a value for every element of this mesh.
    pub fn fits(&self, mesh: &PolygonMesh) -> bool {
        let needed = match self.rate {
            Rate::Mesh => 1,
            Rate::Face => mesh.face_sizes.len(),
            Rate::Point => mesh.positions.len(),
            Rate::Corner => mesh.corners.len(),
        };
        match self.indices.is_empty() {
            true => self.values.is_empty() || self.values.len() >= needed,
            false => {
                self.indices.len() >= needed
                    && self.indices.iter().all(|&index| (index as usize) < self.values.len())
            }
        }
    }

    /// None if the attribute is absent.
    pub fn at(&self, corner: Corner) -> Option<&T> {
        let element = match self.rate {
            Rate::Mesh => 0,
            Rate::Face => corner.face,
            Rate::Point => corner.point,
            Rate::Corner => corner.index,
        };
        self.values.get(self.indices.get(element as usize).copied().unwrap_or(element) as usize)
    }

    fn gather(&self, corners: &[Corner]) -> Vec<T>
    where
        T: Copy,
    {
        let mut values = Vec::with_capacity(if self.values.is_empty() { 0 } else { corners.len() });
        values.extend(corners.iter().map_while(|&corner| self.at(corner)));
        values
    }
}

/// What a morph target adds at its full weight.
#[derive(Clone, Debug, Default)]
pub(super) struct MorphTarget {
    /// By point.
    pub positions: Vec<Vec3>,
    pub normals: Attribute<Vec3>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct PolygonMesh {
    pub positions: Vec<Vec3>,
    /// How many corners each face has.
    pub face_sizes: Vec<u32>,
    /// The point of each corner, face after face.
    pub corners: Vec<u32>,
    /// Whether corners run clockwise as seen from the front.
    pub is_clockwise: bool,
    pub normals: Attribute<Vec3>,
    /// With v running up.
    pub uvs: [Attribute<Vec2>; 2],
    /// Linear RGBA.
    pub colours: Attribute<Vec4>,
    pub targets: Vec<MorphTarget>,
    /// By point, as in [`DeformablePart::influences`].
    pub influences: Vec<[Vec<Vec4>; 2]>,
}

impl PolygonMesh {
    pub fn check_faces(&self) -> Result<()> {
        let (count, points) = (self.corners.len(), self.positions.len());
        let needed: u64 = self.face_sizes.iter().map(|&size| u64::from(size)).sum();
        require!(needed == count as u64, "its faces have {needed} corners, but it lists {count}");
        for &point in &self.corners {
            require!((point as usize) < points, "index {point} is past its {points} points");
        }
        Ok(())
    }

    /// The corners of each face. The faces must have been checked.
    pub fn faces(&self) -> impl Iterator<Item = impl ExactSizeIterator<Item = Corner> + Clone> {
        (0..).zip(&self.face_sizes).scan(0, move |end: &mut u32, (face, size)| {
            let start = std::mem::replace(end, *end + size);
            let corner = move |index| Corner { face, point: self.corners[index as usize], index };
            Some((start..*end).map(corner))
        })
    }

    /// A part for each run of faces with one material, since ray queries number triangles as the
    /// file does. `material` takes a face's number, and gives none to leave the face out.
    pub fn parts(
        &self,
        material: impl Fn(usize) -> Option<MaterialId>,
    ) -> Result<Vec<DeformablePart>> {
        self.check_faces()?;
        self.check_attributes()?;
        let mut welder = Welder::new(self);
        let (mut parts, mut triangles, mut current) = (Vec::new(), Vec::new(), None);
        let mut vertices = Vec::new();
        for (face, corners) in self.faces().enumerate() {
            let Some(material) = material(face).filter(|_| corners.len() >= 3) else { continue };
            if let Some(before) = current.replace(material).filter(|&before| before != material) {
                parts.push(self.part(&welder.restart(), std::mem::take(&mut triangles), before));
            }
            vertices.clear();
            vertices.extend(corners.map(|corner| (welder.vertex(corner), corner.point)));
            let position = |corner: usize| self.positions[vertices[corner].1 as usize];
            triangulate(vertices.len(), position, |[a, b, c]| {
                let corners = if self.is_clockwise { [a, c, b] } else { [a, b, c] };
                triangles.push(corners.map(|corner| vertices[corner].0));
            })?;
        }
        parts.extend(current.map(|material| self.part(&welder.restart(), triangles, material)));
        Ok(parts)
    }

    fn check_attributes(&self) -> Result<()> {
        let by_point = |length: usize| length == self.positions.len();
        let target_fits =
            |target: &MorphTarget| by_point(target.positions.len()) && target.normals.fits(self);
        for (what, fit) in [
            ("normals", self.normals.fits(self)),
            ("texture coordinates", self.uvs.iter().all(|set| set.fits(self))),
            ("colours", self.colours.fits(self)),
            ("blend shapes", self.targets.iter().all(target_fits)),
            ("joint weights", self.influences.as_flattened().iter().all(|v| by_point(v.len()))),
        ] {
            require!(fit, "its {what} do not match its points and faces");
        }
        Ok(())
    }

    fn part(
        &self,
        vertices: &[Corner],
        triangles: Vec<[u32; 3]>,
        material: MaterialId,
    ) -> DeformablePart {
        fn by_point<T: Copy>(values: &[T], vertices: &[Corner]) -> Vec<T> {
            vertices.iter().map(|corner| values[corner.point as usize]).collect()
        }
        let mut rest = Part {
            normals: self.normals.gather(vertices),
            uvs: self.uvs.each_ref().map(|set| set.gather(vertices)),
            colours: self.colours.gather(vertices),
            ..Part::new(by_point(&self.positions, vertices), triangles, material)
        };
        rest.uvs.iter_mut().flatten().for_each(|uv| uv.y = 1.0 - uv.y);
        let target = |target: &MorphTarget| {
            [by_point(&target.positions, vertices), target.normals.gather(vertices), Vec::new()]
        };
        let influence = |set: &[Vec<Vec4>; 2]| set.each_ref().map(|v| by_point(v, vertices));
        DeformablePart {
            rest,
            targets: self.targets.iter().map(target).collect(),
            influences: self.influences.iter().map(influence).collect(),
        }
    }
}

/// Gives one vertex to the corners of a point that agree in every attribute.
struct Welder<'a> {
    mesh: &'a PolygonMesh,
    /// By point, its latest vertex.
    latest: Vec<u32>,
    /// By vertex, the one before it at the same point, and the corner that it was made for.
    earlier: Vec<u32>,
    vertices: Vec<Corner>,
}

impl<'a> Welder<'a> {
    fn new(mesh: &'a PolygonMesh) -> Self {
        let latest = vec![NONE; mesh.positions.len()];
        Self { mesh, latest, earlier: Vec::new(), vertices: Vec::new() }
    }

    fn vertex(&mut self, corner: Corner) -> u32 {
        let (mesh, latest) = (self.mesh, self.latest[corner.point as usize]);
        let mut candidate = latest;
        for _ in 0..MOST_COMPARED {
            let Some(&other) = self.vertices.get(candidate as usize) else { break };
            if mesh.normals.at(corner) == mesh.normals.at(other)
                && mesh.uvs.iter().all(|set| set.at(corner) == set.at(other))
                && mesh.colours.at(corner) == mesh.colours.at(other)
                && mesh.targets.iter().all(|t| t.normals.at(corner) == t.normals.at(other))
            {
                return candidate;
            }
            candidate = self.earlier[candidate as usize];
        }
        let vertex = self.vertices.len() as u32;
        self.vertices.push(corner);
        self.earlier.push(latest);
        self.latest[corner.point as usize] = vertex;
        vertex
    }

    /// Returns the vertices so far, and forgets them.
    fn restart(&mut self) -> Vec<Corner> {
        self.vertices.iter().for_each(|corner| self.latest[corner.point as usize] = NONE);
        self.earlier = Vec::new();
        std::mem::take(&mut self.vertices)
    }
}
