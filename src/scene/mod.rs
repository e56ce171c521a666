//! What is to be rendered: validated data, typed ids and edits.
//!
//! Units are metres, axes are right-handed with +Y up, and colours are linear Rec.709.

mod background;
mod bitmap;
mod blur;
mod camera;
mod curves;
mod demo;
#[cfg(feature = "import-core")]
mod disjoint_sets;
mod environment;
mod extent;
mod glass;
mod grid;
mod hiding;
#[cfg(feature = "import-core")]
mod lamp_level;
mod light;
mod light_profile;
mod material;
mod measurements;
#[cfg(feature = "import-core")]
mod merge;
mod mesh;
#[cfg(feature = "import-core")]
mod nodes;
mod outline;
mod overrides;
mod points;
#[cfg(feature = "import-core")]
mod posing;
mod presets;
#[cfg(feature = "import-core")]
mod revisions;
#[cfg(feature = "import-core")]
mod section;
mod segment;
mod shape;
#[cfg(feature = "import-core")]
mod shells;
mod sky;
mod slots;
#[cfg(feature = "import-core")]
mod smoothing;
#[cfg(feature = "import-core")]
mod solid_glass;
mod studio;
mod studio_rigs;
mod subject;
#[cfg(feature = "import-core")]
mod topology;
mod transform_keys;
mod visibility;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::DAffine3;

pub use background::Background;
pub use bitmap::Bitmap;
pub use camera::{Camera, Projection};
#[cfg(feature = "import-core")]
pub(crate) use camera::{MAX_SHIFT, facing};
#[cfg(feature = "import-core")]
pub(crate) use disjoint_sets::DisjointSets;
pub use environment::{Environment, EnvironmentMap};
#[cfg(any(test, feature = "import-core"))]
pub(crate) use grid::GridBuilder;
pub use grid::{Grid, VolumeGrids};
pub(crate) use grid::{LEAF_SIDE, Leaf, voxel_number};
#[cfg(feature = "import-core")]
pub(crate) use grid::{LEAF_VOXELS, voxel_in_leaf};
pub use light::{Light, LightKind};
pub use light_profile::LightProfile;
#[cfg(feature = "import-core")]
pub(crate) use light_profile::{MAX_PROFILE_VALUES, check_angles, locate};
pub use material::{AlphaMode, GridMedium, Hair, Material, Texture, TextureSlot, Volume, Wrap};
#[cfg(feature = "import-core")]
pub(crate) use merge::{BitmapPool, Prototype};
pub use mesh::{Mesh, Part};
#[cfg(feature = "import-core")]
pub(crate) use nodes::{Node, Nodes};
#[cfg(feature = "import-core")]
pub(crate) use outline::Outline;
#[cfg(feature = "import-core")]
pub(crate) use presets::split_finish;
#[cfg(feature = "import-core")]
pub(crate) use section::tessellated;
#[cfg(feature = "import-core")]
pub use section::{Section, SectionPlane};
pub use segment::CurveBasis;
pub use shape::Shape;
use slots::Slots;
pub use studio_rigs::Studio;
#[cfg(feature = "import-core")]
pub(crate) use topology::{Side, Welded};
#[cfg(feature = "import-core")]
pub(crate) use transform_keys::{Decomposed, MAX_MOTION_STEPS};
pub use visibility::Visibility;

use crate::error::{Error, Result, require};
use crate::math::Bounds;

/// The most instances that may be added to a scene, counting those since removed.
pub(crate) const MAX_INSTANCES: usize = 1 << 24;

macro_rules! ids {
    ($($name:ident: $what:literal),+) => {$(
        #[doc = concat!("Names ", $what, " within its [`Scene`]. No edit makes it name another.")]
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
    /// A mesh of triangles, points, curves or grids, with the materials of its parts.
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
    /// Where it shows.
    pub visibility: Visibility,
    /// For motion blur: how it moves in its own space while the shutter is open. At even steps, the
    /// last as the shutter closes, it is placed by `transform * motion[step]`. Between two steps it
    /// turns the short way round, and its origin moves in a straight line.
    pub motion: Vec<DAffine3>,
}

impl Instance {
    /// An unnamed instance.
    pub fn new(geometry: Geometry, transform: DAffine3) -> Self {
        let (name, motion) = Default::default();
        Self { name, geometry, transform, visibility: Visibility::ALL, motion }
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

pub(crate) fn stamp() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Geometry, materials, lights and cameras. Clones share meshes and bitmaps, so they are cheap.
///
/// Instances, meshes and lights can be hidden or removed. Either way they are absent from images,
/// ray queries and [`Scene::bounds`]. All other ids keep their numbers, and a number is never used
/// again. An edit with a removed id, or one from a larger scene, fails. So do the `try_` lookups;
/// [`Scene::instance`], [`Scene::mesh`] and [`Scene::light`] panic, as indexing does.
#[derive(Clone, Debug)]
pub struct Scene {
    meshes: Slots<Arc<Mesh>>,
    bitmaps: Vec<Arc<Bitmap>>,
    materials: Vec<Material>,
    instances: Slots<Instance>,
    material_overrides: BTreeMap<InstanceId, Vec<Option<MaterialId>>>,
    lights: Slots<Light>,
    light_strength: f32,
    cameras: Vec<Camera>,
    environment: Environment,
    #[cfg(feature = "import-core")]
    section: section::SectionState,
    last_outline: outline::LastOutline,
    /// Whether its default view, lighting and ground are the first release's, for a stored checkpoint.
    pub(crate) has_first_defaults: bool,
    pub(crate) revisions: Revisions,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            meshes: Slots::new("mesh"),
            bitmaps: Vec::new(),
            materials: Vec::new(),
            instances: Slots::new("instance"),
            material_overrides: BTreeMap::new(),
            lights: Slots::new("light"),
            light_strength: 1.0,
            cameras: Vec::new(),
            environment: Environment::default(),
            #[cfg(feature = "import-core")]
            section: Default::default(),
            last_outline: Default::default(),
            has_first_defaults: false,
            revisions: Revisions::default(),
        }
    }
}

impl Scene {
    /// An empty scene under a black sky.
    pub fn new() -> Self {
        Self::default()
    }

    /// Counts each mesh that is not hidden once, however often it is placed. A point or a curve's segment
    /// counts as a triangle, whose place it takes on the device.
    pub(crate) fn unique_triangles(&self) -> usize {
        let shown = self.meshes().filter(|&(id, _)| !self.is_mesh_hidden(id));
        shown.map(|(_, mesh)| mesh.primitive_count() * mesh.shapes().count()).sum()
    }

    /// Adds a mesh for instances to place. Its materials must have been added.
    pub fn add_mesh(&mut self, mesh: Mesh) -> Result<MeshId> {
        for part in mesh.parts() {
            known("material", part.material.index(), &self.materials)?;
        }
        self.revisions.meshes = stamp();
        Ok(MeshId(self.meshes.push(Arc::new(mesh))))
    }

    /// Replaces a mesh wherever it is placed. If only its vertices have moved, a renderer refits
    /// its BVH and does not build it again. Material overrides stay with their parts' numbers.
    pub fn set_mesh(&mut self, id: MeshId, mesh: Mesh) -> Result<()> {
        for part in mesh.parts() {
            known("material", part.material.index(), &self.materials)?;
        }
        self.meshes.replace(id.0, Arc::new(mesh))?;
        self.revisions.meshes = stamp();
        Ok(())
    }

    /// Adds a bitmap for textures to show.
    pub fn add_bitmap(&mut self, bitmap: impl Into<Arc<Bitmap>>) -> BitmapId {
        self.revisions.bitmaps = stamp();
        BitmapId(push(&mut self.bitmaps, bitmap.into()))
    }

    /// Replaces a bitmap wherever it is shown.
    pub fn set_bitmap(&mut self, id: BitmapId, bitmap: impl Into<Arc<Bitmap>>) -> Result<()> {
        known("bitmap", id.index(), &self.bitmaps)?;
        self.bitmaps[id.index()] = bitmap.into();
        self.revisions.bitmaps = stamp();
        Ok(())
    }

    /// The bitmap of an id, which another scene can share, or an error if it is from a larger scene.
    pub fn try_bitmap(&self, id: BitmapId) -> Result<&Arc<Bitmap>> {
        known("bitmap", id.index(), &self.bitmaps).map(|()| &self.bitmaps[id.index()])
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
        self.check_room_for_instances(1)?;
        self.validate_instance(&instance)?;
        self.revisions.instances = stamp();
        Ok(InstanceId(self.instances.push(instance)))
    }

    /// Moves an instance, or changes what it places. It stays hidden if it was, and loses its
    /// material overrides if it gets another mesh, or as a shape another material.
    pub fn set_instance(&mut self, id: InstanceId, instance: Instance) -> Result<()> {
        let keeps_overrides = match (self.try_instance(id)?.geometry, instance.geometry) {
            (Geometry::Shape(_, before), Geometry::Shape(_, after)) => before == after,
            (before, after) => before == after,
        };
        self.validate_instance(&instance)?;
        self.instances.replace(id.0, instance)?;
        if !keeps_overrides {
            self.material_overrides.remove(&id);
        }
        self.revisions.instances = stamp();
        Ok(())
    }

    /// Adds a light.
    pub fn add_light(&mut self, light: Light) -> Result<LightId> {
        light.validate()?;
        self.revisions.lights = stamp();
        Ok(LightId(self.lights.push(light)))
    }

    /// Replaces a light.
    pub fn set_light(&mut self, id: LightId, light: Light) -> Result<()> {
        light.validate()?;
        self.lights.replace(id.0, light)?;
        self.revisions.lights = stamp();
        Ok(())
    }

    /// Multiplies every light, whatever edits and animations do to it.
    #[cfg(feature = "import-core")]
    pub(crate) fn set_light_strength(&mut self, strength: f32) {
        if std::mem::replace(&mut self.light_strength, strength) != strength {
            self.revisions.lights = stamp();
        }
    }

    #[cfg(feature = "import-core")]
    pub(crate) fn light_strength(&self) -> f32 {
        self.light_strength
    }

    /// Adds a viewpoint that users can choose.
    pub fn add_camera(&mut self, camera: Camera) -> Result<()> {
        camera.validate()?;
        self.cameras.push(camera);
        Ok(())
    }

    /// Replaces all the viewpoints.
    pub fn set_cameras(&mut self, cameras: Vec<Camera>) -> Result<()> {
        cameras.iter().try_for_each(Camera::validate)?;
        self.cameras = cameras;
        Ok(())
    }

    /// Replaces the light that arrives from infinitely far away.
    pub fn set_environment(&mut self, environment: Environment) -> Result<()> {
        environment.validate()?;
        self.environment = environment;
        self.revisions.environment = stamp();
        Ok(())
    }

    /// Every mesh that has not been removed, hidden or not, in the order added.
    pub fn meshes(&self) -> impl ExactSizeIterator<Item = (MeshId, &Mesh)> {
        self.meshes.iter().map(|(i, mesh)| (MeshId(i), &**mesh))
    }

    /// Every bitmap, in the order added.
    pub fn bitmaps(&self) -> impl ExactSizeIterator<Item = (BitmapId, &Bitmap)> {
        self.bitmaps.iter().enumerate().map(|(i, bitmap)| (BitmapId(i as u32), &**bitmap))
    }

    /// Every material, in the order added.
    pub fn materials(&self) -> impl ExactSizeIterator<Item = (MaterialId, &Material)> {
        self.materials.iter().enumerate().map(|(i, material)| (MaterialId(i as u32), material))
    }

    /// Every instance that has not been removed, hidden or not, in the order added.
    pub fn instances(&self) -> impl ExactSizeIterator<Item = (InstanceId, &Instance)> {
        self.instances.iter().map(|(i, instance)| (InstanceId(i), instance))
    }

    /// Every light that has not been removed, in the order added.
    pub fn lights(&self) -> impl ExactSizeIterator<Item = (LightId, &Light)> {
        self.lights.iter().map(|(i, light)| (LightId(i), light))
    }

    /// The viewpoints that come with the scene.
    pub fn cameras(&self) -> &[Camera] {
        &self.cameras
    }

    /// The light that arrives from infinitely far away.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// A box around every visible instance except infinite planes.
    pub fn bounds(&self) -> Bounds {
        let boxes = self.visible_instances().filter_map(|(_, instance)| self.bounds_of(instance));
        Bounds::union_of(boxes)
    }

    /// Whether the scene brings its own lighting: a sky, or lamps and a camera. Otherwise it is a
    /// model that needs lighting.
    #[cfg(feature = "import-core")]
    pub(crate) fn is_staged(&self) -> bool {
        self.environment.radiance != glam::Vec3::ZERO
            || (!self.cameras.is_empty() && self.has_lamps())
    }

    #[cfg(feature = "import-core")]
    pub(crate) fn has_lamps(&self) -> bool {
        let mut shown = self.visible_instances().flat_map(|(id, _)| self.rendered_materials(id));
        self.visible_lights().next().is_some() || shown.any(|id| self.material(id).is_lamp())
    }

    /// Whether it has fog, smoke, hair or subsurface scattering, whose paths take many bounces.
    #[cfg(feature = "import-core")]
    pub(crate) fn has_scattering_media(&self) -> bool {
        self.materials.iter().filter_map(Material::medium).any(Volume::scatters)
            || self.materials.iter().any(|material| material.hair.is_some())
            || self.meshes().any(|(_, mesh)| mesh.volume_count() > 0)
    }

    /// An instance's box in the world; none if it is infinite, and empty if its mesh was removed.
    pub fn bounds_of(&self, instance: &Instance) -> Option<Bounds> {
        let local = match instance.geometry {
            Geometry::Mesh(id) => match self.meshes.get(id.0) {
                Some(mesh) => mesh.bounds(),
                None => return Some(Bounds::EMPTY),
            },
            Geometry::Shape(shape, _) => shape.bounds()?,
        };
        Some(local.transformed(&instance.transform))
    }

    /// The instance of an id from this scene, which must not have been removed.
    #[track_caller]
    pub fn instance(&self, id: InstanceId) -> &Instance {
        found(self.try_instance(id))
    }

    /// The light of an id from this scene, which must not have been removed.
    #[track_caller]
    pub fn light(&self, id: LightId) -> &Light {
        found(self.try_light(id))
    }

    /// The mesh of an id from this scene, which must not have been removed.
    #[track_caller]
    pub fn mesh(&self, id: MeshId) -> &Mesh {
        found(self.try_mesh(id))
    }

    /// The instance of an id, or an error if it was removed or is from a larger scene.
    pub fn try_instance(&self, id: InstanceId) -> Result<&Instance> {
        self.instances.require(id.0)
    }

    /// The light of an id, or an error if it was removed or is from a larger scene.
    pub fn try_light(&self, id: LightId) -> Result<&Light> {
        self.lights.require(id.0)
    }

    /// The mesh of an id, or an error if it was removed or is from a larger scene.
    pub fn try_mesh(&self, id: MeshId) -> Result<&Mesh> {
        self.meshes.require(id.0).map(|mesh| &**mesh)
    }

    pub(crate) fn shared_meshes(&self) -> impl Iterator<Item = (MeshId, &Arc<Mesh>)> {
        self.meshes.iter().map(|(i, mesh)| (MeshId(i), mesh))
    }

    pub(crate) fn bitmap(&self, id: BitmapId) -> &Bitmap {
        &self.bitmaps[id.index()]
    }

    /// The material of an id from this scene.
    pub fn material(&self, id: MaterialId) -> &Material {
        &self.materials[id.index()]
    }

    fn check_room_for_instances(&self, count: usize) -> Result<()> {
        if self.instances.end() + count > MAX_INSTANCES {
            return Err(Error::Limit(format!("a scene holds at most {MAX_INSTANCES} instances")));
        }
        Ok(())
    }

    fn validate_instance(&self, instance: &Instance) -> Result<()> {
        match instance.geometry {
            Geometry::Mesh(id) => _ = self.try_mesh(id)?,
            Geometry::Shape(shape, material) => {
                shape.validate()?;
                let flat = instance.transform.matrix3.determinant() == 0.0;
                require!(!flat, "the transform of '{}' flattens an analytic shape", instance.name);
                known("material", material.index(), &self.materials)?;
            }
        }
        transform_keys::validate_motion(&instance.motion)?;
        let fits_f32 = |b: Bounds| b.is_empty() || b.size().as_vec3().is_finite();
        require!(
            instance.transform.as_affine3a().is_finite()
                && self.swept_bounds_of(instance).is_none_or(fits_f32),
            "the transform of instance '{}' is not finite",
            instance.name
        );
        Ok(())
    }
}

#[track_caller]
fn found<T>(lookup: Result<T>) -> T {
    match lookup {
        Ok(item) => item,
        Err(error) => panic!("{error}"),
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
