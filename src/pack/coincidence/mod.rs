//! Faces that lie in one plane: which of them a ray meets first, and whether a scene has any.
//! A scene that has none keeps the plain traversal.

mod faces;

use std::collections::BTreeSet;

use faces::Face;

use super::{Meshes, TopLevel};
use crate::layout::{self, HugeTriangle};
use crate::scene::{AlphaMode, Geometry, InstanceId, Material, MaterialId, MeshId, Scene};

/// What a material's faces are to those that they coincide with.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Lamp {
        is_two_sided: bool,
    },
    /// It has alpha, so a ray that passes it still finds what it lies on.
    Decal,
    Opaque,
    Solid,
    /// It transmits, but has no inside.
    Sheet,
    Fog,
}

impl Kind {
    fn of(material: &Material) -> Self {
        match material {
            _ if material.is_fog_boundary() => Self::Fog,
            _ if material.medium().is_some() => Self::Solid,
            _ if material.emits() => Self::Lamp { is_two_sided: material.back_emits() },
            _ if material.transmits() => Self::Sheet,
            _ if material.alpha_mode != AlphaMode::Opaque => Self::Decal,
            _ => Self::Opaque,
        }
    }

    /// Of the front and of the back; the lower wins. Whatever stops light comes before what lets it
    /// through, since the ray that goes on starts beyond both.
    fn ranks(self) -> [u32; 2] {
        match self {
            Self::Lamp { is_two_sided: true } => [0, 0],
            Self::Lamp { .. } | Self::Decal => [0, 2],
            Self::Opaque => [1, 2],
            Self::Solid => [layout::RANK_ENTERING_SOLID, 4],
            Self::Sheet => [5, 6],
            Self::Fog => [layout::LAST_RANK; 2],
        }
    }

    fn has_inside(self) -> bool {
        matches!(self, Self::Solid | Self::Fog)
    }
}

#[derive(Default)]
pub(crate) struct Coincidence {
    /// How far apart coincident faces may seem in render space. None if the scene has none.
    pub distance: Option<f32>,
    /// By material.
    kinds: Vec<Kind>,
    /// The parts whose every face has a twin, which shows its other side. The twins are either in
    /// the same mesh or in other instances.
    twinned_in_mesh: BTreeSet<(MeshId, usize)>,
    twinned_by_others: BTreeSet<(InstanceId, usize)>,
}

/// What lies against the back of one face.
#[derive(Clone, Copy, Default)]
struct Backing {
    by_own_mesh: bool,
    by_any: bool,
    shares_a_corner: bool,
    distance: f64,
}

impl Coincidence {
    pub(super) fn new(
        scene: &Scene,
        meshes: &Meshes,
        top: &TopLevel,
        huge: &[HugeTriangle],
    ) -> Self {
        let mut found = Self { kinds: kinds_of(scene), ..Self::default() };
        let faces = faces::gather(scene, meshes, top, huge, &found.kinds);
        let mut backings = vec![Backing::default(); faces.len()];
        faces::for_each_overlap(&faces, |index, other, distance| {
            let face = &faces[index];
            let is_opposed = face.normal.dot(other.normal) < 0.0;
            let shares_a_corner = is_opposed && face.shares_a_corner_with(other);
            let matters = match (face.kind, other.kind) {
                // Most buildings have blocks that touch, and these hide the faces between them.
                (Kind::Opaque, Kind::Opaque) => {
                    let are_blocks = face.is_closed && other.is_closed;
                    shares_a_corner && !are_blocks && face.material != other.material
                }
                (one, _) if one.has_inside() => is_opposed || face.material != other.material,
                (one, two) => is_opposed || one != two,
            };
            if matters {
                found.allow_for(distance);
            }
            if is_opposed && may_be_twins(face, other) {
                let backing = &mut backings[index];
                backing.by_any = true;
                backing.by_own_mesh |= face.instance == other.instance;
                backing.shares_a_corner |= shares_a_corner;
                backing.distance = backing.distance.max(distance);
            }
        });
        found.note_twins(scene, &faces, &backings);
        found
    }

    fn allow_for(&mut self, distance: f64) {
        self.distance = Some(self.distance.unwrap_or(0.0).max(distance as f32));
    }

    /// The faces of a part follow each other.
    fn note_twins(&mut self, scene: &Scene, faces: &[Face], backings: &[Backing]) {
        let pairs: Vec<_> = faces.iter().zip(backings).collect();
        for part in pairs.chunk_by(|(a, _), (b, _)| (a.instance, a.part) == (b.instance, b.part)) {
            let (face, backings) = (part[0].0, || part.iter().map(|pair| pair.1));
            // Even in one material, the two sides may differ in their texture coordinates or colours.
            if 2 * backings().filter(|b| b.shares_a_corner).count() > part.len() {
                backings().for_each(|backing| self.allow_for(backing.distance));
            }
            if !backings().all(|b| b.by_any) || !backings().any(|b| b.shares_a_corner) {
                continue;
            }
            match scene.instance(face.instance).geometry {
                Geometry::Mesh(mesh) if backings().all(|b| b.by_own_mesh) => {
                    self.twinned_in_mesh.insert((mesh, face.part))
                }
                _ => self.twinned_by_others.insert((face.instance, face.part)),
            };
        }
    }

    /// Whether it still holds after edits to materials alone.
    pub(super) fn suits_materials_of(&self, scene: &Scene) -> bool {
        self.kinds == kinds_of(scene)
    }

    /// Whether the instance's parts differ from those of its mesh's other instances.
    pub(super) fn singles_out(&self, id: InstanceId) -> bool {
        self.twinned_by_others.range((id, 0)..(id, usize::MAX)).next().is_some()
    }

    /// A part's record, with its ranks. It must have its material and its medium.
    pub(super) fn ranked(
        &self,
        record: layout::Part,
        id: InstanceId,
        geometry: Geometry,
        part: usize,
    ) -> layout::Part {
        let is_twinned = self.twinned_by_others.contains(&(id, part))
            || matches!(geometry, Geometry::Mesh(mesh) if self.twinned_in_mesh.contains(&(mesh, part)));
        let kind = match self.kinds.get(record.material as usize) {
            Some(Kind::Lamp { .. }) if is_twinned => Kind::Lamp { is_two_sided: false },
            Some(Kind::Solid) if is_twinned => Kind::Sheet,
            Some(&kind) => kind,
            None => return record,
        };
        let [front_rank, back_rank] = kind.ranks();
        let medium = if kind.has_inside() { record.medium } else { 0 };
        let twinned = if is_twinned && kind != Kind::Fog { layout::PART_TWINNED } else { 0 };
        layout::Part { front_rank, back_rank, medium, flags: record.flags | twinned, ..record }
    }
}

fn kinds_of(scene: &Scene) -> Vec<Kind> {
    scene.materials().map(|(_, material)| Kind::of(material)).collect()
}

/// Two different media that touch are not the two sides of one sheet, and nor are two solids.
fn may_be_twins(face: &Face, other: &Face) -> bool {
    let body = |face: &Face| -> Option<(InstanceId, MaterialId)> {
        face.kind.has_inside().then_some((face.instance, face.material))
    };
    body(face) == body(other)
}
