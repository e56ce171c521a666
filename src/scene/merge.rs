//! Puts one scene inside another.

use std::sync::Arc;

use glam::DAffine3;

use super::{BitmapId, Camera, Geometry, InstanceId, LightKind, MaterialId, MeshId, Scene, stamp};
use crate::error::Result;

impl Scene {
    /// Takes over the other scene's meshes, bitmaps and materials. What is left of it refers to
    /// them here, and is only good for [`Scene::place`]. `paint` replaces every material in it.
    pub(crate) fn absorb(&mut self, other: &mut Scene, paint: Option<MaterialId>) {
        let [meshes, bitmaps, materials] =
            [self.meshes.end(), self.bitmaps.len(), self.materials.len()].map(|count| count as u32);
        let renumber = |id: &mut MaterialId| *id = paint.unwrap_or(MaterialId(id.0 + materials));
        for mesh in other.meshes.values_mut() {
            Arc::make_mut(mesh).materials_mut().for_each(renumber);
        }
        for instance in other.instances.values_mut() {
            match &mut instance.geometry {
                Geometry::Mesh(id) => *id = MeshId(id.0 + meshes),
                Geometry::Shape(_, material) => renumber(material),
            }
        }
        other.material_overrides.values_mut().flatten().flatten().for_each(renumber);
        self.meshes.append(other.meshes.take());
        if paint.is_none() {
            for texture in other.materials.iter_mut().flat_map(|m| m.textures.values_mut()) {
                texture.bitmap = BitmapId(texture.bitmap.0 + bitmaps);
            }
            self.bitmaps.append(&mut other.bitmaps);
            self.materials.append(&mut other.materials);
        }
        let revisions = &mut self.revisions;
        [revisions.meshes, revisions.bitmaps, revisions.materials] = [stamp(); 3];
    }

    /// Adds a copy of the instances, lights and cameras of a scene that has been absorbed. Their
    /// numbers all shift by the same amount, even past removed ones, as an animation expects.
    pub(crate) fn place(&mut self, other: &Scene, transform: DAffine3) -> Result<()> {
        let scale = transform.matrix3.determinant().abs().cbrt() as f32;
        self.check_room_for_instances(other.instances.end())?;
        let (mut instances, mut lights) = (other.instances.clone(), other.lights.clone());
        for instance in instances.values_mut() {
            instance.transform = transform * instance.transform;
            self.validate_instance(instance)?;
        }
        for light in lights.values_mut() {
            // A model that is scaled with its lamps stays as brightly lit.
            let scale = if light.kind == LightKind::Directional { 1.0 } else { scale };
            light.position = transform.transform_point3(light.position);
            light.direction = transform.transform_vector3(light.direction.as_dvec3()).as_vec3();
            light.intensity = light.intensity * scale * scale;
            light.radius *= scale;
            light.validate()?;
        }
        let first = self.instances.end() as u32;
        for (id, materials) in &other.material_overrides {
            self.material_overrides.insert(InstanceId(first + id.0), materials.clone());
        }
        self.instances.append(instances);
        self.lights.append(lights);
        [self.revisions.instances, self.revisions.lights] = [stamp(); 2];
        for camera in &other.cameras {
            let pose = DAffine3::from_rotation_translation(camera.orientation, camera.position);
            let Camera { position, orientation, .. } =
                Camera::posed(&(transform * pose)).unwrap_or_default();
            self.add_camera(Camera {
                position,
                orientation,
                aperture_radius: camera.aperture_radius * scale,
                focus_distance: camera.focus_distance * scale,
                ..camera.clone()
            })?;
        }
        Ok(())
    }

    /// Puts cameras ahead of those that the scene has, so that the first is the default.
    pub(crate) fn prefer_cameras(&mut self, cameras: Vec<Camera>) {
        self.cameras.splice(..0, cameras);
    }
}
