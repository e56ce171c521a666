//! What a scene's instances and materials require of each packed mesh.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DMat3;

use super::trees::opaque_materials;
use crate::error::{Error, Result};
use crate::scene::{Geometry, InstanceId, MaterialId, Mesh, MeshId, Part, Scene};

/// A small file can ask for any number of copies, so they are limited.
const MAX_COPIED_TRIANGLES: usize = 1 << 26;

/// Names a packed mesh from one edit to the next.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MeshKey {
    Original(MeshId),
    /// A transformed copy, for an instance whose transform has no usable inverse.
    Flattened(InstanceId),
    /// A copy for instances whose own materials need tangents along other UV sets: these, by part.
    OtherTangents(MeshId, Vec<Option<u32>>),
}

#[derive(Clone, Copy)]
pub(super) struct PartRequirement {
    /// The UV set that tangents follow, if any material needs them.
    pub tangent_set: Option<u32>,
    /// Whether spatial splits are allowed, as they are if all its materials are opaque.
    pub may_cut: bool,
}

#[derive(Clone)]
pub(super) struct Requirement {
    pub mesh: Arc<Mesh>,
    /// What to apply to the vertices.
    pub flattening: Option<DMat3>,
    pub parts: Vec<PartRequirement>,
    pub has_attributes: bool,
    pub is_hidden: bool,
}

impl Requirement {
    /// The mesh as it is to be stored.
    pub fn source(&self) -> Result<Arc<Mesh>> {
        let Some(matrix) = self.flattening else { return Ok(self.mesh.clone()) };
        let stretch = (0..3).map(|axis| matrix.col(axis).length() as f32).fold(0.0, f32::max);
        let parts = self.mesh.parts().iter().map(|part| Part {
            radii: part.radii.iter().map(|radius| radius * stretch).collect(),
            positions: part.positions.iter().map(|p| (matrix * p.as_dvec3()).as_vec3()).collect(),
            normals: Vec::new(),
            tangents: Vec::new(),
            ..part.clone()
        });
        Mesh::new(parts.collect()).map(Arc::new)
    }

    pub fn tangent_sets(&self) -> impl Iterator<Item = Option<u32>> {
        self.parts.iter().map(|part| part.tangent_set)
    }
}

pub(super) struct Requirements {
    pub meshes: BTreeMap<MeshKey, Requirement>,
    /// The instances that place a copy of their mesh.
    pub copies: BTreeMap<InstanceId, MeshKey>,
}

impl Requirements {
    /// Without attributes there is bare geometry, which has no tangents and no alpha.
    pub fn of(scene: &Scene, has_attributes: bool) -> Result<Self> {
        let opaque = opaque_materials(scene);
        let of_material = |id: MaterialId| PartRequirement {
            tangent_set: scene.material(id).tangent_uv_set().filter(|_| has_attributes),
            may_cut: opaque[id.index()] || !has_attributes,
        };
        let originals = scene.shared_meshes().map(|(id, mesh)| {
            let parts = mesh.parts().iter().map(|part| of_material(part.material)).collect();
            let (mesh, is_hidden) = (mesh.clone(), scene.is_mesh_hidden(id));
            let original = Requirement { mesh, flattening: None, parts, has_attributes, is_hidden };
            (MeshKey::Original(id), original)
        });
        let mut all = Self { meshes: originals.collect(), copies: BTreeMap::new() };
        for (id, instance) in scene.visible_instances() {
            let Geometry::Mesh(mesh) = instance.geometry else { continue };
            let flattening = Some(instance.transform.matrix3).filter(flattens);
            if flattening.is_some() || !scene.material_overrides(id).is_empty() {
                let parts = scene.rendered_materials(id).into_iter().map(of_material).collect();
                all.add_instance(id, mesh, flattening, parts);
            }
        }
        let copies = all.meshes.iter().filter(|(key, _)| !matches!(key, MeshKey::Original(_)));
        if copies.map(|(_, copy)| copy.mesh.primitive_count()).sum::<usize>() > MAX_COPIED_TRIANGLES
        {
            return Err(Error::Limit(format!(
                "instances that are scaled flat, or whose own materials need other tangents, \
                 have more than {MAX_COPIED_TRIANGLES} triangles"
            )));
        }
        Ok(all)
    }

    /// An instance shares the original unless it is flattened, or their tangents would conflict.
    fn add_instance(
        &mut self,
        id: InstanceId,
        mesh: MeshId,
        flattening: Option<DMat3>,
        parts: Vec<PartRequirement>,
    ) {
        let mut key = MeshKey::Original(mesh);
        let original = &self.meshes[&key];
        let own_sets = || parts.iter().map(|part| part.tangent_set);
        let conflict = |sets| matches!(sets, (Some(one), Some(other)) if one != other);
        if flattening.is_some() || original.tangent_sets().zip(own_sets()).any(conflict) {
            key = match flattening {
                Some(_) => MeshKey::Flattened(id),
                None => MeshKey::OtherTangents(mesh, own_sets().collect()),
            };
            let copy = Requirement { flattening, parts: parts.clone(), ..original.clone() };
            self.meshes.entry(key.clone()).or_insert(copy);
            self.copies.insert(id, key.clone());
        }
        self.meshes.entry(key).and_modify(|shared| {
            for (shared, own) in shared.parts.iter_mut().zip(parts) {
                shared.tangent_set = shared.tangent_set.or(own.tangent_set);
                shared.may_cut &= own.may_cut;
            }
        });
    }
}

/// Whether the matrix keeps areas, but squashes volumes too far for f32 to undo.
fn flattens(m: &DMat3) -> bool {
    let axes = [m.x_axis, m.y_axis, m.z_axis];
    let longest = axes.iter().map(|axis| axis.length()).fold(0.0, f64::max);
    let widest = (0..3).map(|i| axes[i].cross(axes[(i + 1) % 3]).length()).fold(0.0, f64::max);
    m.determinant().abs() < 1e-6 * longest * widest
}
