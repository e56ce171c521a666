//! Puts one scene inside another.

use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::cast_slice;
use glam::DAffine3;

use super::{
    Bitmap, BitmapId, Camera, Geometry, InstanceId, Light, LightKind, MaterialId, Mesh, MeshId,
    Part, Scene, stamp,
};
use crate::error::Result;

/// A scene whose meshes are in a larger one, where it can be placed with any materials.
pub(crate) struct Prototype {
    /// It still has its own ids.
    rest: Scene,
    /// The material that each part of each mesh had.
    part_materials: HashMap<MeshId, Vec<MaterialId>>,
    first_mesh: usize,
    /// Whether its meshes' parts still have to get materials of the larger scene.
    has_unassigned_meshes: bool,
    /// What its bitmaps are in the larger scene, once a material has needed them.
    bitmaps: Vec<BitmapId>,
}

impl Prototype {
    /// The number of its first mesh in the larger scene.
    pub fn first_mesh(&self) -> usize {
        self.first_mesh
    }
}

/// The bitmaps that a scene has absorbed, by a checksum, so that it holds equal ones once.
#[derive(Default)]
pub(crate) struct BitmapPool(HashMap<u32, Vec<BitmapId>>);

impl BitmapPool {
    fn add(&mut self, bitmap: Arc<Bitmap>, scene: &mut Scene) -> BitmapId {
        let alike = self.0.entry(crc32fast::hash(cast_slice(bitmap.pixels()))).or_default();
        alike.iter().copied().find(|&id| *scene.bitmap(id) == *bitmap).unwrap_or_else(|| {
            let id = scene.add_bitmap(bitmap);
            alike.push(id);
            id
        })
    }
}

impl Scene {
    /// Takes over the other scene's meshes, unless those from number `alike` on are the same but
    /// for their materials. The result must be given to [`Scene::absorb`] at least once.
    pub(crate) fn take_meshes(&mut self, mut other: Scene, alike: usize) -> Prototype {
        let materials = |mesh: &Mesh| mesh.parts().iter().map(|part| part.material).collect();
        let part_materials = other.meshes().map(|(id, mesh)| (id, materials(mesh))).collect();
        let is_shared = other.meshes().all(|(id, mesh)| {
            self.meshes.get(alike as u32 + id.0).is_some_and(|own| has_same_geometry(own, mesh))
        });
        let first_mesh = if is_shared { alike } else { self.meshes.end() };
        let meshes = other.meshes.take();
        if !is_shared {
            self.meshes.append(meshes);
        }
        Prototype {
            rest: other,
            part_materials,
            first_mesh,
            has_unassigned_meshes: !is_shared,
            bitmaps: Vec::new(),
        }
    }

    /// Adds a copy of the prototype's materials, unless `paint` replaces them all. Returns its
    /// instances, lights and cameras, which refer to this scene's meshes and materials, and are only
    /// good for [`Scene::place`]. The meshes get the first copy's materials, and the instances of
    /// later copies get overrides.
    pub(crate) fn absorb(
        &mut self,
        prototype: &mut Prototype,
        paint: Option<MaterialId>,
        pool: &mut BitmapPool,
    ) -> Scene {
        let first_material = self.materials.len() as u32;
        if paint.is_none() {
            self.copy_materials(prototype, pool);
        }
        let renumbered = |id: MaterialId| paint.unwrap_or(MaterialId(first_material + id.0));
        let first_mesh = prototype.first_mesh as u32;
        if std::mem::take(&mut prototype.has_unassigned_meshes) {
            let count = prototype.part_materials.len();
            for mesh in self.meshes.values_from_mut(prototype.first_mesh).take(count) {
                Arc::make_mut(mesh).materials_mut().for_each(|id| *id = renumbered(*id));
            }
        }
        [self.revisions.meshes, self.revisions.materials] = [stamp(); 2];

        let mut overrides_by_mesh = HashMap::new();
        for (&id, materials) in &prototype.part_materials {
            let parts = self.mesh(MeshId(first_mesh + id.0)).parts().iter().zip(materials);
            let overrides: Vec<_> = parts
                .map(|(part, &wanted)| Some(renumbered(wanted)).filter(|&id| id != part.material))
                .collect();
            if overrides.iter().any(Option::is_some) {
                overrides_by_mesh.insert(id, overrides);
            }
        }
        let Scene { instances, lights, cameras, .. } = &prototype.rest;
        let (instances, lights, cameras) = (instances.clone(), lights.clone(), cameras.clone());
        let mut contents = Scene { instances, lights, cameras, ..Scene::new() };
        for (id, instance) in prototype.rest.instances() {
            let mut overrides = match instance.geometry {
                Geometry::Mesh(mesh) => overrides_by_mesh.get(&mesh).cloned().unwrap_or_default(),
                Geometry::Shape(..) => Vec::new(),
            };
            let own = prototype.rest.material_overrides(id);
            overrides.resize(overrides.len().max(own.len()), None);
            for (material, own) in overrides.iter_mut().zip(own) {
                *material = own.map(renumbered).or(*material);
            }
            if !overrides.is_empty() {
                contents.material_overrides.insert(id, overrides);
            }
        }
        for instance in contents.instances.values_mut() {
            match &mut instance.geometry {
                Geometry::Mesh(id) => *id = MeshId(first_mesh + id.0),
                Geometry::Shape(_, material) => *material = renumbered(*material),
            }
        }
        contents
    }

    fn copy_materials(&mut self, prototype: &mut Prototype, pool: &mut BitmapPool) {
        let Prototype { rest, bitmaps, .. } = prototype;
        bitmaps.extend(rest.bitmaps.drain(..).map(|bitmap| pool.add(bitmap, self)));
        for mut material in rest.materials.iter().cloned() {
            for texture in material.textures.values_mut() {
                texture.bitmap = bitmaps[texture.bitmap.index()];
            }
            self.materials.push(material);
        }
    }

    /// Adds a copy of the instances, lights and cameras of a scene that has been absorbed. Their
    /// numbers all shift by the same amount, even past removed ones, as an animation expects.
    pub(crate) fn place(
        &mut self,
        other: &Scene,
        transform: DAffine3,
        has_cameras: bool,
    ) -> Result<()> {
        self.check_room_for_instances(other.instances.end())?;
        let (mut instances, mut lights) = (other.instances.clone(), other.lights.clone());
        for instance in instances.values_mut() {
            instance.transform = transform * instance.transform;
            self.validate_instance(instance)?;
        }
        for light in lights.values_mut() {
            *light = light.placed(&transform);
            light.validate()?;
        }
        let first = self.instances.end() as u32;
        for (id, materials) in &other.material_overrides {
            self.material_overrides.insert(InstanceId(first + id.0), materials.clone());
        }
        self.instances.append(instances);
        self.lights.append(lights);
        [self.revisions.instances, self.revisions.lights] = [stamp(); 2];
        for camera in other.cameras.iter().filter(|_| has_cameras) {
            self.add_camera(camera.placed(&transform))?;
        }
        Ok(())
    }

    /// One more than the highest number that a light has had.
    pub(crate) fn light_numbers(&self) -> usize {
        self.lights.end()
    }

    /// The cameras that are put here must be valid.
    #[cfg(feature = "viewer")]
    pub(crate) fn cameras_mut(&mut self) -> &mut Vec<Camera> {
        &mut self.cameras
    }
}

fn mean_scale(transform: &DAffine3) -> f32 {
    transform.matrix3.determinant().abs().cbrt() as f32
}

impl Light {
    /// As part of a model that is moved. A model that is scaled with its lamps stays as brightly lit.
    pub(crate) fn placed(&self, transform: &DAffine3) -> Self {
        let mut light = self.clone();
        let scale = if light.kind == LightKind::Directional { 1.0 } else { mean_scale(transform) };
        light.position = transform.transform_point3(light.position);
        light.direction = transform.transform_vector3(light.direction.as_dvec3()).as_vec3();
        match light.kind.size_mut() {
            Some(size) => *size *= scale,
            None => light.intensity = light.intensity * scale * scale,
        }
        light.radius *= scale;
        light
    }
}

impl Camera {
    /// As part of a model that is moved.
    pub(crate) fn placed(&self, transform: &DAffine3) -> Self {
        let moved = |pose: DAffine3| Self::posed(&(*transform * pose)).unwrap_or_default();
        let first = moved(self.pose());
        let step = |step: &DAffine3| first.pose().inverse() * moved(self.pose() * *step).pose();
        Self {
            position: first.position,
            orientation: first.orientation,
            motion: self.motion.iter().map(step).collect(),
            aperture_radius: self.aperture_radius * mean_scale(transform),
            focus_distance: self.focus_distance * mean_scale(transform),
            ..self.clone()
        }
    }
}

fn has_same_geometry(one: &Mesh, other: &Mesh) -> bool {
    fn bytes(part: &Part) -> [&[u8]; 9] {
        let Part { positions, triangles, normals, tangents, uvs, colours, radii, segments, .. } =
            part;
        [
            cast_slice(positions),
            cast_slice(triangles),
            cast_slice(normals),
            cast_slice(tangents),
            cast_slice(&uvs[0]),
            cast_slice(&uvs[1]),
            cast_slice(colours),
            cast_slice(radii),
            cast_slice(segments),
        ]
    }
    let is_same =
        |(a, b): (&Part, &Part)| (bytes(a), a.basis, &a.grids) == (bytes(b), b.basis, &b.grids);
    one.parts().len() == other.parts().len() && one.parts().iter().zip(other.parts()).all(is_same)
}
