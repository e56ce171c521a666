//! From the entries of a scene file to a scene.

use std::collections::HashMap;
use std::ops::Range;

use glam::{DVec3, Vec3};
use toml::Spanned;

use super::diagnosis::{Blame, Mistake};
use super::entries::{EnvironmentEntry, EnvironmentKind, ModelEntry, Named, Posed, SceneFile};
use super::material::MaterialEntry;
use super::{Assembly, DEMO, Origin, Placed};
use crate::animation::{Animation, IndexOffsets};
use crate::import::text::composed;
use crate::import::{self, Imported, Options, Resources, Sky, SkySource, files, images, limits};
use crate::scene::*;

type Built<T> = Result<T, Mistake>;

pub(super) fn build(file: SceneFile, resources: &Resources, options: &Options) -> Built<Imported> {
    let mut builder = Builder {
        file: &file,
        resources,
        options,
        imported: Imported::default(),
        own_environment: Environment::default(),
        bitmaps: HashMap::new(),
        loaded: Vec::new(),
    };
    if let Some(render) = &file.render {
        render.get_ref().validate().blame(render)?;
        builder.imported.render = render.get_ref().clone();
    }
    let cameras = file.camera.iter().map(|entry| entry.get_ref().camera().blame(entry));
    let cameras = cameras.collect::<Built<_>>()?;
    builder.add_own_contents()?;
    builder.load_models()?;
    let models = file.model.iter().map(|entry| builder.place(entry)).collect::<Built<_>>()?;
    builder.imported.scene.prefer_cameras(cameras);
    let sky = file.environment.as_ref().map(|entry| builder.light_with(entry)).transpose()?;

    let Builder { mut imported, own_environment, .. } = builder;
    imported.origin = Origin::SceneFile(Box::new(Assembly { file, models, sky, own_environment }));
    Ok(imported)
}

struct Builder<'a> {
    file: &'a SceneFile,
    resources: &'a Resources<'a>,
    options: &'a Options,
    imported: Imported,
    own_environment: Environment,
    bitmaps: HashMap<String, Option<BitmapId>>,
    loaded: Vec<Loaded<'a>>,
}

/// A model whose meshes and materials are in the scene.
struct Loaded<'a> {
    entry: &'a ModelEntry,
    contents: Scene,
    animation: Option<Animation>,
    first_mesh: usize,
    materials: Range<usize>,
}

impl<'a> Builder<'a> {
    fn add_own_contents(&mut self) -> Built<()> {
        for (name, entry) in &self.file.material {
            let material =
                self.material(entry, &Material { name: name.clone(), ..Material::default() });
            self.imported.scene.add_material(material).blame(entry)?;
        }
        for entry in &self.file.shape {
            let shape = entry.get_ref();
            let material = match &shape.material {
                Some(name) => self.material_named(name)?,
                None => self.imported.scene.add_material(Material::default()).blame(entry)?,
            };
            let geometry = Geometry::Shape(shape.shape().blame(entry)?, material);
            let instance = Instance::new(geometry, shape.transform().blame(entry)?);
            let name = shape.name.clone().unwrap_or_default();
            self.imported.scene.add_instance(Instance { name, ..instance }).blame(entry)?;
        }
        for entry in &self.file.light {
            let light = entry.get_ref().over(&Light::point(DVec3::ZERO, Vec3::ONE));
            light.and_then(|light| self.imported.scene.add_light(light)).blame(entry)?;
        }
        Ok(())
    }

    fn material_named(&self, name: &Spanned<String>) -> Built<MaterialId> {
        let known = || self.file.material.keys().map(String::as_str);
        let index = known().position(|known| composed(known) == composed(name.get_ref()));
        let unknown = || Mistake::unknown(name.span(), "material", name.get_ref(), known());
        index.map(|index| MaterialId(index as u32)).ok_or_else(unknown)
    }

    fn material(&mut self, entry: &Spanned<MaterialEntry>, base: &Material) -> Material {
        entry.get_ref().over(base, |name| {
            *self.bitmaps.entry(name.into()).or_insert_with(|| {
                let read = files::fetch(self.resources, name);
                let bitmap = read.and_then(|bytes| images::bitmap(&bytes)).map_err(|error| {
                    self.imported.warn(format!("the texture '{name}' was left out: {error}"))
                });
                Some(self.imported.scene.add_bitmap(bitmap.ok()?))
            })
        })
    }

    /// The path, as any system reads it, and the bytes.
    fn read(&self, file: &Spanned<String>) -> Built<(String, Vec<u8>)> {
        let path = files::local_path(file.get_ref()).blame(file)?;
        let bytes = (self.resources)(&path).map_err(|error| format!("cannot read {path}: {error}"));
        Ok((path, bytes.blame(file)?))
    }

    /// Ahead of placing any, so that too many instances are refused before they take memory.
    fn load_models(&mut self) -> Built<()> {
        let mut instances = self.file.shape.len() as u64;
        self.file.model.iter().try_for_each(|entry| {
            let index = self.load(entry)?;
            let count = self.loaded[index].contents.instances().len();
            limits::INSTANCES.spend(&mut instances, count).blame(entry)
        })
    }

    fn place(&mut self, entry: &'a Spanned<ModelEntry>) -> Built<Placed> {
        let model = entry.get_ref();
        let index = self.load(entry)?;
        let (scene, loaded) = (&mut self.imported.scene, &self.loaded[index]);
        let (first_instance, first_light) = (scene.instances().len(), scene.lights().len());
        let transform = model.transform().blame(entry)?;
        if let Some(animation) = &loaded.animation {
            // The file's own cameras will go ahead of all others.
            let cameras = self.file.camera.len() + scene.cameras().len();
            let (meshes, instances, lights) = (loaded.first_mesh, first_instance, first_light);
            let offsets = IndexOffsets { meshes, instances, lights, cameras };
            animation.add_to(&mut self.imported.animation, offsets, transform);
        }
        scene.place(&loaded.contents, transform).blame(entry)?;

        let names: Vec<_> = loaded.contents.instances().map(|(_, found)| &*found.name).collect();
        for (index, change) in matching("object", &model.objects, &names)? {
            let id = InstanceId((first_instance + index) as u32);
            let transform = transform * change.get_ref().transform().blame(change)?;
            scene
                .set_instance(id, Instance { transform, ..scene.instance(id).clone() })
                .blame(change)?;
        }
        let names: Vec<_> = loaded.contents.lights().map(|(_, light)| &*light.name).collect();
        for (index, change) in matching("light", &model.lights, &names)? {
            let id = LightId((first_light + index) as u32);
            let light = change.get_ref().over(scene.light(id));
            light.and_then(|light| scene.set_light(id, light)).blame(change)?;
        }
        Ok(Placed {
            transform,
            materials: loaded.materials.clone(),
            instances: first_instance..scene.instances().len(),
            lights: first_light..scene.lights().len(),
        })
    }

    /// The model's place in `loaded`. One that is placed again with the same materials is shared.
    fn load(&mut self, entry: &'a Spanned<ModelEntry>) -> Built<usize> {
        let model = entry.get_ref();
        let look = |model: &'a ModelEntry| {
            (&model.file, &model.variant, &model.material, &model.materials)
        };
        if let Some(index) = self.loaded.iter().position(|loaded| look(loaded.entry) == look(model))
        {
            return Ok(index);
        }
        let paint = model.material.as_ref().map(|name| self.material_named(name)).transpose()?;
        let Imported { scene: mut contents, animation, .. } = self.read_model(entry)?;
        if self.own_environment.radiance == Vec3::ZERO {
            self.own_environment = contents.environment().clone();
            self.imported.scene.set_environment(self.own_environment.clone()).blame(entry)?;
        }
        let first = self.imported.scene.materials().len();
        let first_mesh = self.imported.scene.meshes().len();
        self.imported.scene.absorb(&mut contents, paint);

        let added = self.imported.scene.materials().skip(first);
        let names: Vec<_> = added.map(|(_, material)| &*material.name).collect();
        let materials = first..first + names.len();
        for (index, change) in matching("material", &model.materials, &names)? {
            let id = MaterialId((first + index) as u32);
            let changed = self.material(change, &self.imported.scene.material(id).clone());
            self.imported.scene.set_material(id, changed).blame(change)?;
        }
        self.loaded.push(Loaded { entry: model, contents, animation, first_mesh, materials });
        Ok(self.loaded.len() - 1)
    }

    fn read_model(&mut self, entry: &Spanned<ModelEntry>) -> Built<Imported> {
        let model = entry.get_ref();
        let file = model.file.as_ref().ok_or("a model needs a `file`").blame(entry)?;
        if file.get_ref() == DEMO {
            return Ok(Imported::demo());
        }
        if file.get_ref().to_lowercase().ends_with(".toml") {
            return Err("a scene file cannot place another scene file").blame(file);
        }
        let (path, bytes) = self.read(file)?;
        let resources = self.resources;
        let beside = |relative: &str| resources(&files::beside(&path, relative));
        let variant = model.variant.clone().or_else(|| self.options.variant.clone());
        let options = Options { variant, ..self.options.clone() };
        let imported = import::from_bytes(&path, &bytes, &beside, &options).blame(file)?;
        for warning in &imported.warnings {
            self.imported.warn(format!("{path}: {warning}"));
        }
        Ok(imported)
    }

    fn light_with(&mut self, entry: &Spanned<EnvironmentEntry>) -> Built<Sky> {
        use EnvironmentKind as Kind;
        let EnvironmentEntry { kind, file, colour, sun, strength, rotation } = entry.get_ref();
        let scene = &self.imported.scene;
        let mut sky = match (kind, file, colour, sun) {
            (None | Some(Kind::Map), Some(file), None, None) => {
                let (path, bytes) = self.read(file)?;
                Sky::map(&path, import::environment_from_bytes(&path, &bytes).blame(file)?)
            }
            (None | Some(Kind::Constant), None, Some(colour), None) => {
                Sky::constant((*colour).into())
            }
            (None | Some(Kind::Sky), None, None, Some(sun)) => {
                Sky::daylight(sun.map(f32::to_radians)).blame(entry)?
            }
            (Some(Kind::Sky), None, None, None) => Sky::daylight(Sky::MORNING_SUN).blame(entry)?,
            (Some(Kind::Model), None, None, None) => {
                Sky::new(SkySource::Model, self.own_environment.clone())
            }
            (None | Some(Kind::Studio), None, None, None) => {
                let framing = || Camera::framing(scene, 1.0, Camera::FRAMING_FOV);
                Sky::studio(&scene.cameras().first().cloned().unwrap_or_else(framing))
            }
            _ => {
                let rule = "give one of `file` (kind \"map\"), `colour` (\"constant\") and `sun` (\"sky\")";
                return Err(rule).blame(entry);
            }
        };
        sky.strength = strength.unwrap_or(1.0);
        sky.rotation = rotation.unwrap_or_default().to_radians();
        self.imported.scene.set_environment(sky.environment()).blame(entry)?;
        Ok(sky)
    }
}

/// Pairs each change with every item that its key names. A key of `#3` is the fourth item, and
/// comes last so that it wins.
fn matching<'a, T>(
    what: &str,
    changes: &'a Named<T>,
    names: &[&str],
) -> Built<Vec<(usize, &'a Spanned<T>)>> {
    let (mut by_name, mut by_index) = (Vec::new(), Vec::new());
    for (key, change) in changes {
        let is_named = |&index: &usize| composed(names[index]) == composed(key);
        let named = (0..names.len()).filter(is_named);
        match key.strip_prefix('#').and_then(|number| number.parse().ok()) {
            Some(index) if index < names.len() => by_index.push((index, change)),
            _ if named.clone().next().is_some() => by_name.extend(named.map(|i| (i, change))),
            _ => return Err(Mistake::unknown(change.span(), what, key, names.iter().copied())),
        }
    }
    Ok([by_name, by_index].concat())
}
