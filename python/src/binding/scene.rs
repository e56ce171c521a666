//! A scene that Python edits, and the renderer that keeps it on the device.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use pyo3::prelude::*;
use rayfront::glam::{Vec2, Vec3};
use rayfront::{Camera, Geometry, JobBuilder, Renderer, Shape};

use super::arrays::{Array, Rows, radians, rows_of, transform_of, values};
use super::camera::CameraFields;
use super::contents::{Contents, placed};
use super::errors::{Result, invalid};
use super::light::{LightFields, VisibilityFields};
use super::material::MaterialFields;
use super::mesh::{self, MeshArrays};
use super::options::{Keywords, overrides};
use super::process::{OnDevice, compute, lock};
use super::sky::SkyFields;

type Names = Vec<(usize, String)>;

#[derive(IntoPyObject)]
struct ObjectFields {
    name: String,
    transform: Rows,
    /// In its own space.
    motion: Vec<Rows>,
    visible: bool,
    visibility: VisibilityFields,
    materials: Vec<usize>,
    /// The index of its mesh. None for a shape.
    mesh: Option<usize>,
    /// None if it is infinite or empty.
    bounds: Option<[[f64; 3]; 2]>,
}

#[pyclass(frozen, module = "rayfront._native")]
pub struct Scene {
    pub contents: Arc<Mutex<Contents>>,
    /// With the serial number of its device.
    pub renderer: Arc<OnDevice<(u64, Renderer)>>,
}

impl Scene {
    pub fn of(contents: Contents) -> Self {
        Self { contents: Arc::new(contents.into()), renderer: Arc::default() }
    }

    pub fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut Contents) -> Result<T> + Send,
    ) -> Result<T> {
        py.detach(|| work(&mut lock(&self.contents)))
    }
}

fn corners(bounds: rayfront::Bounds) -> Option<[[f64; 3]; 2]> {
    (!bounds.is_empty()).then(|| [bounds.min.into(), bounds.max.into()])
}

#[pymethods]
impl Scene {
    #[new]
    fn new() -> Self {
        Self::of(Contents::new(JobBuilder::default()))
    }

    #[staticmethod]
    fn demo(py: Python) -> Result<Self> {
        compute(py, || Ok(Self::of(Contents::new(JobBuilder::demo()))))
    }

    #[staticmethod]
    fn load(py: Python, paths: Vec<PathBuf>, options: Keywords) -> Result<Self> {
        compute(py, || {
            Ok(Self::of(Contents::new(JobBuilder::open(&paths, &overrides(&options)?)?)))
        })
    }

    fn copy(&self, py: Python) -> Result<Self> {
        self.with(py, |contents| Ok(Self::of(contents.clone())))
    }

    /// What the importer left out, and the options that it had no use for.
    fn warnings(&self, py: Python) -> Result<Vec<String>> {
        self.with(py, |contents| {
            let imported = contents.builder.imported();
            let all = [imported.warnings.clone(), imported.options_without_effect(None)].concat();
            Ok(all.iter().map(|warning| super::errors::with_keywords(warning)).collect())
        })
    }

    fn release(&self, py: Python) -> Result<()> {
        py.detach(|| self.renderer.lock().map(|mut renderer| *renderer = None))
    }

    fn bounds(&self, py: Python) -> Result<Option<[[f64; 3]; 2]>> {
        self.with(py, |contents| Ok(corners(contents.scene().bounds())))
    }

    fn duration(&self, py: Python) -> Result<Option<f64>> {
        self.with(py, |own| Ok(own.builder.imported().animation.as_ref().map(|all| all.duration())))
    }

    /// Without a shutter, it has the one that it was read with.
    fn pose(&self, py: Python, seconds: f64, shutter: Option<f64>) -> Result<()> {
        compute(py, || {
            let mut contents = lock(&self.contents);
            let animation = contents.builder.imported().animation.clone();
            let animation = animation.ok_or_else(|| invalid("nothing in the scene is animated"))?;
            let shutter = shutter.or(contents.builder.imported().render.shutter);
            Ok(animation.pose_blurred(contents.scene_mut(), seconds, shutter.unwrap_or(0.0))?)
        })
    }

    fn object_names(&self, py: Python) -> Result<Names> {
        self.with(py, |contents| {
            Ok(contents
                .scene()
                .instances()
                .map(|(id, own)| (id.index(), own.name.clone()))
                .collect())
        })
    }

    fn has_object(&self, py: Python, index: usize) -> Result<bool> {
        self.with(py, |contents| Ok(contents.instance_id(index).is_ok()))
    }

    fn object(&self, py: Python, index: usize) -> Result<ObjectFields> {
        self.with(py, |contents| {
            let (id, instance) = (contents.instance_id(index)?, contents.instance(index)?);
            let scene = contents.scene();
            Ok(ObjectFields {
                name: instance.name.clone(),
                transform: rows_of(instance.transform),
                motion: instance.motion.iter().copied().map(rows_of).collect(),
                visible: !scene.is_instance_hidden(id),
                visibility: instance.visibility.into(),
                materials: scene.rendered_materials(id).iter().map(|id| id.index()).collect(),
                mesh: if let Geometry::Mesh(id) = instance.geometry {
                    Some(id.index())
                } else {
                    None
                },
                bounds: scene.bounds_of(instance).and_then(corners),
            })
        })
    }

    fn add_mesh(
        &self,
        py: Python,
        arrays: MeshArrays,
        is_smoothed: bool,
        material: usize,
        transform: Rows,
        name: String,
    ) -> Result<usize> {
        self.with(py, |contents| {
            let mesh = arrays.mesh(contents.material_id(material)?)?;
            let mesh = if is_smoothed { mesh::smoothed(&mesh)? } else { mesh };
            contents.add_mesh(mesh, transform, name)
        })
    }

    /// A plane has no lengths, a sphere one and a box three.
    fn add_shape(
        &self,
        py: Python,
        lengths: Vec<f32>,
        material: usize,
        transform: Rows,
        name: String,
    ) -> Result<usize> {
        let shape = match lengths[..] {
            [radius] => Shape::Sphere { radius },
            [x, y, z] => Shape::Box { size: Vec3::new(x, y, z) },
            _ => Shape::Plane,
        };
        self.with(py, |contents| {
            let geometry = Geometry::Shape(shape, contents.material_id(material)?);
            Ok(contents.add_instance(placed(geometry, transform, name))?.index())
        })
    }

    fn add_instance(&self, py: Python, of: usize, transform: Rows, name: String) -> Result<usize> {
        self.with(py, |contents| {
            let original = contents.instance(of)?;
            let mut instance = placed(original.geometry, transform, name);
            instance.visibility = original.visibility;
            let materials = contents.scene().material_overrides(contents.instance_id(of)?).to_vec();
            let id = contents.add_instance(instance)?;
            contents.scene_mut().set_material_overrides(id, &materials)?;
            Ok(id.index())
        })
    }

    fn remove_object(&self, py: Python, index: usize) -> Result<()> {
        self.with(py, |contents| contents.remove_instance(index))
    }

    fn set_name(&self, py: Python, index: usize, name: String) -> Result<()> {
        self.with(py, |contents| contents.edit_instance(index, |own| own.name = name))
    }

    fn set_transform(&self, py: Python, index: usize, rows: Rows) -> Result<()> {
        self.with(py, |all| all.edit_instance(index, |own| own.transform = transform_of(rows)))
    }

    fn set_visibility(&self, py: Python, index: usize, visibility: VisibilityFields) -> Result<()> {
        self.with(py, |all| all.edit_instance(index, |own| own.visibility = visibility.into()))
    }

    fn set_visible(&self, py: Python, index: usize, is_visible: bool) -> Result<()> {
        self.with(py, |contents| {
            let id = contents.instance_id(index)?;
            Ok(contents.scene_mut().set_instance_hidden(id, !is_visible)?)
        })
    }

    /// For all of its parts.
    fn set_object_material(&self, py: Python, index: usize, material: usize) -> Result<()> {
        self.with(py, |contents| {
            let (id, material) = (contents.instance_id(index)?, contents.material_id(material)?);
            let materials = vec![Some(material); contents.scene().rendered_materials(id).len()];
            Ok(contents.scene_mut().set_material_overrides(id, &materials)?)
        })
    }

    fn vertices(&self, py: Python, index: usize) -> Result<Array<Vec3>> {
        self.with(py, |all| Ok(all.mesh(index)?.map_or(Array(Vec::new()), mesh::positions)))
    }

    fn faces(&self, py: Python, index: usize) -> Result<Array<[u32; 3]>> {
        self.with(py, |all| Ok(all.mesh(index)?.map_or(Array(Vec::new()), mesh::triangles)))
    }

    fn segments(&self, py: Python, index: usize) -> Result<Array<[u32; 2]>> {
        self.with(py, |all| Ok(all.mesh(index)?.map_or(Array(Vec::new()), mesh::segments)))
    }

    fn uvs(&self, py: Python, index: usize) -> Result<Array<Vec2>> {
        self.with(py, |all| Ok(all.mesh(index)?.map_or(Array(Vec::new()), mesh::uvs)))
    }

    fn set_vertices(
        &self,
        py: Python,
        index: usize,
        positions: &[u8],
        normals: &[u8],
    ) -> Result<()> {
        self.with(py, |contents| {
            contents.edit_mesh(index, |own| mesh::moved(own, &values(positions), &values(normals)))
        })
    }

    /// Equal for two objects that share a mesh, also in copies of a scene. 0 for a shape.
    fn mesh_address(&self, py: Python, index: usize) -> Result<usize> {
        self.with(py, |all| Ok(all.mesh(index)?.map_or(0, |own| std::ptr::from_ref(own).addr())))
    }

    fn material_names(&self, py: Python) -> Result<Names> {
        self.with(py, |contents| {
            Ok(contents
                .scene()
                .materials()
                .map(|(id, own)| (id.index(), own.name.clone()))
                .collect())
        })
    }

    fn material(&self, py: Python, index: usize) -> Result<MaterialFields> {
        self.with(py, |contents| {
            let scene = contents.scene();
            MaterialFields::of(scene.material(contents.material_id(index)?), scene)
        })
    }

    /// Adds it if there is no index. Returns the index.
    fn set_material(
        &self,
        py: Python,
        index: Option<usize>,
        fields: MaterialFields,
    ) -> Result<usize> {
        self.with(py, |contents| {
            let id = index.map(|index| contents.material_id(index)).transpose()?;
            let material = contents.material_for(&fields)?;
            Ok(match id {
                Some(id) => contents.scene_mut().set_material(id, material).map(|()| id.index())?,
                None => contents.scene_mut().add_material(material)?.index(),
            })
        })
    }

    fn light_names(&self, py: Python) -> Result<Names> {
        self.with(py, |contents| {
            Ok(contents.scene().lights().map(|(id, own)| (id.index(), own.name.clone())).collect())
        })
    }

    fn light(&self, py: Python, index: usize) -> Result<LightFields> {
        self.with(py, |contents| Ok(contents.scene().light(contents.light_id(index)?).into()))
    }

    /// Adds it if there is no index. Returns the index.
    fn set_light(&self, py: Python, index: Option<usize>, fields: LightFields) -> Result<usize> {
        self.with(py, |contents| {
            let light = fields.try_into()?;
            Ok(match index.map(|index| contents.light_id(index)).transpose()? {
                Some(id) => contents.scene_mut().set_light(id, light).map(|()| id.index())?,
                None => contents.scene_mut().add_light(light)?.index(),
            })
        })
    }

    fn remove_light(&self, py: Python, index: usize) -> Result<()> {
        self.with(py, |contents| {
            let id = contents.light_id(index)?;
            Ok(contents.scene_mut().remove_light(id)?)
        })
    }

    fn cameras(&self, py: Python) -> Result<Vec<CameraFields>> {
        self.with(py, |contents| Ok(contents.scene().cameras().iter().map(Into::into).collect()))
    }

    fn set_cameras(&self, py: Python, cameras: Vec<CameraFields>) -> Result<()> {
        let cameras = cameras.into_iter().map(Camera::try_from).collect::<Result<_>>()?;
        self.with(py, |contents| Ok(contents.scene_mut().set_cameras(cameras)?))
    }

    /// None returns to the file's own, or to the default.
    fn set_sky(
        &self,
        py: Python,
        source: Option<SkyFields>,
        strength: f32,
        rotation: f64,
    ) -> Result<()> {
        compute(py, || {
            let mut sky = source.map(SkyFields::sky).transpose()?;
            sky.iter_mut()
                .for_each(|sky| (sky.strength, sky.rotation) = (strength, radians(rotation)));
            lock(&self.contents).builder.set_sky(sky);
            Ok(())
        })
    }
}
