//! Puts one scene inside another.

use std::sync::Arc;

use glam::DAffine3;

use super::{
    BitmapId, Camera, Geometry, Instance, Light, LightKind, MaterialId, MeshId, Scene, stamp,
};
use crate::error::Result;

impl Scene {
    /// Takes over the other scene's meshes, bitmaps and materials. What is left of it refers to
    /// them here, and is only good for [`Scene::place`]. `paint` replaces every material in it.
    pub(crate) fn absorb(&mut self, other: &mut Scene, paint: Option<MaterialId>) {
        let [meshes, bitmaps, materials] =
            [self.meshes.len(), self.bitmaps.len(), self.materials.len()].map(|count| count as u32);
        let renumber = |id: &mut MaterialId| *id = paint.unwrap_or(MaterialId(id.0 + materials));
        for mesh in &mut other.meshes {
            Arc::make_mut(mesh).materials_mut().for_each(renumber);
        }
        for instance in &mut other.instances {
            match &mut instance.geometry {
                Geometry::Mesh(id) => *id = MeshId(id.0 + meshes),
                Geometry::Shape(_, material) => renumber(material),
            }
        }
        self.meshes.append(&mut other.meshes);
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

    /// Adds a copy of the instances, lights and cameras of a scene that has been absorbed.
    pub(crate) fn place(&mut self, other: &Scene, transform: DAffine3) -> Result<()> {
        let scale = transform.matrix3.determinant().abs().cbrt() as f32;
        for instance in &other.instances {
            let transform = transform * instance.transform;
            self.add_instance(Instance { transform, ..instance.clone() })?;
        }
        for light in &other.lights {
            // A model that is scaled with its lamps stays as brightly lit.
            let scale = if light.kind == LightKind::Directional { 1.0 } else { scale };
            self.add_light(Light {
                position: transform.transform_point3(light.position),
                direction: transform.transform_vector3(light.direction.as_dvec3()).as_vec3(),
                intensity: light.intensity * scale * scale,
                radius: light.radius * scale,
                ..light.clone()
            })?;
        }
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
