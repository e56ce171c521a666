//! What is to be rendered: validated data, typed ids and edits.
//!
//! Units are metres, axes are right-handed with +Y up, and colours are linear Rec.709.

mod bitmap;
mod camera;
mod demo;
mod environment;
mod light;
mod material;
#[cfg(feature = "import-core")]
mod merge;
mod mesh;
#[cfg(feature = "import-core")]
mod motion;
mod shape;
mod sky;
mod studio;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::DAffine3;

pub use bitmap::Bitmap;
#[cfg(feature = "import-core")]
pub(crate) use camera::facing;
pub use camera::{Camera, Projection};
pub use environment::{Environment, EnvironmentMap};
pub use light::{Light, LightKind};
pub use material::{AlphaMode, Material, Texture, TextureSlot, Volume, Wrap};
pub use mesh::{Mesh, Part};
pub use shape::Shape;

use crate::error::{Error, Result, require};
use crate::math::Bounds;

/// The most instances that a scene may hold.
pub(crate) const MAX_INSTANCES: usize = 1 << 24;

macro_rules! ids {
    ($($name:ident: $what:literal),+) => {$(
        #[doc = concat!("Names ", $what, " within its [`Scene`]. It stays valid through edits.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// How many of its kind were added before it.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )+};
}
ids!(MeshId: "a mesh", MaterialId: "a material", BitmapId: "a bitmap");
ids!(InstanceId: "an instance", LightId: "a light");

/// What an [`Instance`] places.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Geometry {
    /// A triangle mesh, with the materials of its parts.
    Mesh(MeshId),
    /// An analytic shape and its material.
    Shape(Shape, MaterialId),
}

/// A mesh or shape placed in the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// A label for people.
    pub name: String,
    /// What is placed.
    pub geometry: Geometry,
    /// From the geometry's own space to the world. It may mirror, shear or flatten.
    pub transform: DAffine3,
}

impl Instance {
    /// An unnamed instance.
    pub fn new(geometry: Geometry, transform: DAffine3) -> Self {
        Self { name: String::new(), geometry, transform }
    }
}

/// When each kind of content last changed. Stamps are unique across scenes, so equal stamps mean
/// equal content, and whatever is derived from a scene can tell what it must redo.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Revisions {
    pub meshes: u64,
    pub bitmaps: u64,
    pub materials: u64,
    pub instances: u64,
    pub lights: u64,
    pub environment: u64,
}

fn stamp() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Geometry, materials, lights and cameras. Clones share meshes and bitmaps, so they are cheap.
///
/// Nothing is ever removed, so ids stay valid: hide a mesh's instance by scaling it to zero. An edit
/// with an id from a larger scene fails; a lookup with one panics, as indexing does.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    meshes: Vec<Arc<Mesh>>,
    bitmaps: Vec<Arc<Bitmap>>,
    materials: Vec<Material>,
    instances: Vec<Instance>,
    lights: Vec<Light>,
    cameras: Vec<Camera>,
    environment: Environment,
    pub(crate) revisions: Revisions,
}

impl Scene {
    /// An empty scene under a black sky.
    pub fn new() -> Self {
        Self::default()
    }

    /// Counts each mesh once, however often it is placed.
    pub(crate) fn unique_triangles(&self) -> usize {
        self.meshes.iter().map(|mesh| mesh.triangle_count()).sum()
    }

    /// Adds a mesh for instances to place. Its materials must have been added.
    pub fn add_mesh(&mut self, mesh: Mesh) -> Result<MeshId> {
        for part in mesh.parts() {
            known("material", part.material.index(), &self.materials)?;
        }
        self.revisions.meshes = stamp();
        Ok(MeshId(push(&mut self.meshes, Arc::new(mesh))))
    }

    /// Replaces a mesh wherever it is placed. If only its vertices have moved, a renderer refits
    /// its BVH and does not build it again.
    pub fn set_mesh(&mut self, id: MeshId, mesh: Mesh) -> Result<()> {
        known("mesh", id.index(), &self.meshes)?;
        for part in mesh.parts() {
            known("material", part.material.index(), &self.materials)?;
        }
        self.meshes[id.index()] = Arc::new(mesh);
        self.revisions.meshes = stamp();
        Ok(())
    }

    /// Adds a bitmap for textures to show.
    pub fn add_bitmap(&mut self, bitmap: impl Into<Arc<Bitmap>>) -> BitmapId {
        self.revisions.bitmaps = stamp();
        BitmapId(push(&mut self.bitmaps, bitmap.into()))
    }

    /// Adds a material. The bitmaps of its textures must have been added.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId> {
        material.validate(self.bitmaps.len())?;
        self.revisions.materials = stamp();
        Ok(MaterialId(push(&mut self.materials, material)))
    }

    /// Replaces a material wherever it is used.
    pub fn set_material(&mut self, id: MaterialId, material: Material) -> Result<()> {
        known("material", id.index(), &self.materials)?;
        material.validate(self.bitmaps.len())?;
        self.materials[id.index()] = material;
        self.revisions.materials = stamp();
        Ok(())
    }

    /// Places a mesh or a shape.
    pub fn add_instance(&mut self, instance: Instance) -> Result<InstanceId> {
        if self.instances.len() >= MAX_INSTANCES {
            return Err(Error::Limit(format!("a scene holds at most {MAX_INSTANCES} instances")));
        }
        self.validate_instance(&instance)?;
        self.revisions.instances = stamp();
        Ok(InstanceId(push(&mut self.instances, instance)))
    }

    /// Moves an instance, or changes what it places.
    pub fn set_instance(&mut self, id: InstanceId, instance: Instance) -> Result<()> {
        known("instance", id.index(), &self.instances)?;
        self.validate_instance(&instance)?;
        self.instances[id.index()] = instance;
        self.revisions.instances = stamp();
        Ok(())
    }

    /// Adds a point, spot or directional light.
    pub fn add_light(&mut self, light: Light) -> Result<LightId> {
        light.validate()?;
        self.revisions.lights = stamp();
        Ok(LightId(push(&mut self.lights, light)))
    }

    /// Replaces a light.
    pub fn set_light(&mut self, id: LightId, light: Light) -> Result<()> {
        known("light", id.index(), &self.lights)?;
        light.validate()?;
        self.lights[id.index()] = light;
        self.revisions.lights = stamp();
        Ok(())
    }

    /// Adds a viewpoint that users can choose.
    pub fn add_camera(&mut self, camera: Camera) -> Result<()> {
        camera.validate()?;
        self.cameras.push(camera);
        Ok(())
    }

    /// Replaces the light that arrives from infinitely far away.
    pub fn set_environment(&mut self, environment: Environment) -> Result<()> {
        environment.validate()?;
        self.environment = environment;
        self.revisions.environment = stamp();
        Ok(())
    }

    /// Every mesh, in the order added.
    pub fn meshes(&self) -> impl ExactSizeIterator<Item = (MeshId, &Mesh)> {
        self.meshes.iter().enumerate().map(|(i, mesh)| (MeshId(i as u32), &**mesh))
    }

    /// Every bitmap, in the order added.
    pub fn bitmaps(&self) -> impl ExactSizeIterator<Item = (BitmapId, &Bitmap)> {
        self.bitmaps.iter().enumerate().map(|(i, bitmap)| (BitmapId(i as u32), &**bitmap))
    }

    /// Every material, in the order added.
    pub fn materials(&self) -> impl ExactSizeIterator<Item = (MaterialId, &Material)> {
        self.materials.iter().enumerate().map(|(i, material)| (MaterialId(i as u32), material))
    }

    /// Every instance, in the order added.
    pub fn instances(&self) -> impl ExactSizeIterator<Item = (InstanceId, &Instance)> {
        self.instances.iter().enumerate().map(|(i, instance)| (InstanceId(i as u32), instance))
    }

    /// Every point, spot and directional light, in the order added.
    pub fn lights(&self) -> impl ExactSizeIterator<Item = (LightId, &Light)> {
        self.lights.iter().enumerate().map(|(i, light)| (LightId(i as u32), light))
    }

    /// The viewpoints that come with the scene.
    pub fn cameras(&self) -> &[Camera] {
        &self.cameras
    }

    /// The light that arrives from infinitely far away.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// A box around every instance except infinite planes.
    pub fn bounds(&self) -> Bounds {
        self.instances.iter().filter_map(|i| self.bounds_of(i)).fold(Bounds::EMPTY, Bounds::union)
    }

    /// Whether the scene is a finished set, with a sky, or a camera and lamps, of its own, rather
    /// than a model that needs lighting. A textured glow, such as a screen's, is no lamp.
    #[cfg(feature = "import-core")]
    pub(crate) fn is_staged(&self) -> bool {
        let is_lamp = |m: &Material| m.emits() && m.texture(TextureSlot::Emission).is_none();
        let has_lamps = !self.lights.is_empty() || self.materials.iter().any(is_lamp);
        self.environment.radiance != glam::Vec3::ZERO || (has_lamps && !self.cameras.is_empty())
    }

    /// Whether any material has fog or subsurface scattering, whose paths take many bounces.
    #[cfg(feature = "import-core")]
    pub(crate) fn has_scattering_media(&self) -> bool {
        self.materials.iter().filter_map(Material::medium).any(Volume::scatters)
    }

    /// An instance's box in the world; none if it is infinite.
    pub fn bounds_of(&self, instance: &Instance) -> Option<Bounds> {
        let local = match instance.geometry {
            Geometry::Mesh(id) => self.mesh(id).bounds(),
            Geometry::Shape(shape, _) => shape.bounds()?,
        };
        Some(local.transformed(&instance.transform))
    }

    /// The material of each part of an instance. A shape has one part.
    pub fn materials_of(&self, instance: &Instance) -> Vec<MaterialId> {
        match instance.geometry {
            Geometry::Mesh(id) => self.mesh(id).parts().iter().map(|part| part.material).collect(),
            Geometry::Shape(_, material) => vec![material],
        }
    }

    /// The instance of an id from this scene.
    pub fn instance(&self, id: InstanceId) -> &Instance {
        &self.instances[id.index()]
    }

    /// The light of an id from this scene.
    pub fn light(&self, id: LightId) -> &Light {
        &self.lights[id.index()]
    }

    /// The mesh of an id from this scene.
    pub fn mesh(&self, id: MeshId) -> &Mesh {
        &self.meshes[id.index()]
    }

    pub(crate) fn shared_meshes(&self) -> &[Arc<Mesh>] {
        &self.meshes
    }

    pub(crate) fn bitmap(&self, id: BitmapId) -> &Bitmap {
        &self.bitmaps[id.index()]
    }

    /// The material of an id from this scene.
    pub fn material(&self, id: MaterialId) -> &Material {
        &self.materials[id.index()]
    }

    fn validate_instance(&self, instance: &Instance) -> Result<()> {
        match instance.geometry {
            Geometry::Mesh(id) => known("mesh", id.index(), &self.meshes)?,
            Geometry::Shape(shape, material) => {
                shape.validate()?;
                let flat = instance.transform.matrix3.determinant() == 0.0;
                require!(!flat, "the transform of '{}' flattens an analytic shape", instance.name);
                known("material", material.index(), &self.materials)?;
            }
        }
        let fits_f32 = |b: Bounds| b.is_empty() || b.size().as_vec3().is_finite();
        require!(
            instance.transform.as_affine3a().is_finite()
                && self.bounds_of(instance).is_none_or(fits_f32),
            "the transform of instance '{}' is not finite",
            instance.name
        );
        Ok(())
    }
}

fn push<T>(items: &mut Vec<T>, item: T) -> u32 {
    items.push(item);
    items.len() as u32 - 1
}

fn known<T>(what: &str, index: usize, items: &[T]) -> Result<()> {
    require!(index < items.len(), "{what} {index} is not in this scene");
    Ok(())
}
