//! The triangles that are baked, as they lie in the world.

use glam::{DMat3, DVec3, Vec2};

use crate::error::{Error, Result, require};
use crate::scene::{Geometry, InstanceId, Material, Mesh, Part, Scene};
use crate::unwrap::label;

/// The instances to bake. Each is visible, and has triangles.
pub(crate) struct Surfaces<'a> {
    pub scene: &'a Scene,
    pub instances: Vec<InstanceId>,
}

pub(super) struct PlacedTriangle {
    pub corners: [DVec3; 3],
    /// Of unit length and on the front, or zero if it has no area.
    pub normal: DVec3,
    /// The shading normals, on the front too.
    pub normals: [DVec3; 3],
}

impl PlacedTriangle {
    /// The step in the world for a step in barycentrics.
    pub fn step(&self, step: Vec2) -> DVec3 {
        let [a, b, c] = self.corners;
        (b - a) * f64::from(step.x) + (c - a) * f64::from(step.y)
    }

    pub fn area(&self) -> f64 {
        self.step(Vec2::X).cross(self.step(Vec2::Y)).length() / 2.0
    }
}

impl<'a> Surfaces<'a> {
    /// The chosen instances or else all that suit, and a warning if that leaves any out.
    pub fn choose(scene: &'a Scene, chosen: &[InstanceId]) -> Result<(Self, Option<String>)> {
        let has_triangles = |id| mesh_of(scene, id).is_some_and(|mesh| mesh.triangle_count() > 0);
        let mut instances = chosen.to_vec();
        instances.sort();
        instances.dedup();
        for &id in &instances {
            scene.try_instance(id)?;
            let name = label(scene, id);
            require!(scene.visible_instance(id).is_some(), "{name} is hidden, so it has no light");
            require!(has_triangles(id), "{name} has no triangles, and only those can be baked");
        }
        let mut left_out = Vec::new();
        if instances.is_empty() {
            let is_unseen = |own: &Material| own.shadow_catcher || own.is_fog_boundary();
            let shown = scene.visible_instances().map(|(id, _)| id).filter(|&id| {
                !scene.rendered_materials(id).into_iter().all(|own| is_unseen(scene.material(own)))
            });
            (instances, left_out) = shown.partition(|&id| has_triangles(id));
        }
        if instances.is_empty() {
            return Err(Error::Invalid("there is no mesh of triangles to bake".into()));
        }
        let warning = left_out.first().map(|&id| {
            let (name, more) = (label(scene, id), left_out.len() - 1);
            let others = if more == 0 { "is".into() } else { format!("and {more} more are") };
            format!(
                "{name} {others} not baked: shapes, points, curves and volumes have no triangles"
            )
        });
        Ok((Self { scene, instances }, warning))
    }

    pub(super) fn parts(&self, id: InstanceId) -> &'a [Part] {
        mesh_of(self.scene, id).map_or(&[], Mesh::parts)
    }

    /// Each triangle of an instance: its primitive's number, its part, and its place in that.
    pub(super) fn triangles(
        &self,
        id: InstanceId,
    ) -> impl Iterator<Item = (u32, &'a Part, usize)> + use<'a> {
        let mut end = 0;
        self.parts(id).iter().flat_map(move |part| {
            let first = end;
            end += part.primitive_count();
            (0..part.triangles.len()).map(move |nth| ((first + nth) as u32, part, nth))
        })
    }

    pub(super) fn place(&self, id: InstanceId, part: &Part, nth: usize) -> PlacedTriangle {
        let transform = self.scene.instance(id).transform;
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3;
        // The inverse transpose but for its size, which a transform that flattens has too.
        let turning = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y))
            * if transform.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
        let [a, b, c] = part.corners(nth).map(DVec3::from);
        let normal = (turning * (b - a).cross(c - a)).normalize_or_zero();
        let normals = part.triangles[nth].map(|index| {
            let own = part.normals.get(index as usize);
            let own = own.and_then(|own| (turning * own.as_dvec3()).try_normalize());
            own.map_or(normal, |own| own * own.dot(normal).signum())
        });
        let corners = [a, b, c].map(|corner| transform.transform_point3(corner));
        PlacedTriangle { corners, normal, normals }
    }
}

fn mesh_of(scene: &Scene, id: InstanceId) -> Option<&Mesh> {
    let Geometry::Mesh(mesh) = scene.instance(id).geometry else { return None };
    Some(scene.mesh(mesh))
}
