//! Reads and places the `[[model]]` entries.
//!
//! Entries that read a file with the same options share a [`Source`], and with it meshes and
//! bitmaps. Those that also ask for the same materials share an [`Appearance`].

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use glam::Vec3;
use toml::Spanned;

use super::names::Names;
use super::{Builder, Built};
use crate::animation::{Animation, IndexOffsets};
use crate::import::{self, Imported, Options, files, limits};
use crate::options::{Overrides, RenderOptions};
use crate::scene::*;
use crate::scene_file::entries::{Hideable, ModelEntry, Named, Posed};
use crate::scene_file::{DEMO, ModelContents, WithSpan};

/// A file's path, or none for the demo.
type SourcePath = Option<String>;
/// A path, and the value of each option.
type SourceKey = (SourcePath, Vec<Option<String>>);
/// A path, the scene that is chosen in it, and if it moves, the clip.
type MeshesKey = (SourcePath, Option<String>, Option<Option<String>>);
/// A source's index, and the entry's `file`, `material` and `materials` as text.
type AppearanceKey<'a> = (usize, &'a str, Option<&'a String>, String);

/// What has been read so far.
#[derive(Default)]
pub(super) struct Models<'a> {
    sources: Vec<Source>,
    source_indices: HashMap<SourceKey, usize>,
    /// Where the meshes begin that another reading of the same file may also have.
    first_meshes: HashMap<MeshesKey, usize>,
    bitmaps: BitmapPool,
    appearances: Vec<Appearance>,
    appearance_indices: HashMap<AppearanceKey<'a>, usize>,
}

/// A file, as read with one set of options.
struct Source {
    prototype: Prototype,
    animation: Option<Animation>,
    digest: u32,
    hollow_glass: BTreeSet<MaterialId>,
    is_used: bool,
    /// These are made when an entry first names an item, since there may be millions.
    material_names: OnceCell<Names>,
    object_names: OnceCell<Names>,
    light_names: OnceCell<Names>,
}

/// A source with one set of materials, which are in the scene.
struct Appearance {
    source: usize,
    contents: Scene,
    materials: Range<usize>,
}

impl<'a> Builder<'a> {
    pub(super) fn add_models(&mut self) -> Built<Vec<ModelContents>> {
        // All are loaded first, so that too many instances are refused before they take memory.
        let (file, mut instances) = (self.file, self.file.shape.len() as u64);
        let load = |entry| {
            let index = self.appearance_of(entry)?;
            let count = self.models.appearances[index].contents.instances().len();
            limits::INSTANCES.spend(&mut instances, count).span_of(entry).map(|()| (entry, index))
        };
        let loaded = file.model.iter().map(load).collect::<Built<Vec<_>>>()?;
        loaded.into_iter().map(|(entry, index)| self.place(entry, index)).collect()
    }

    fn place(&mut self, entry: &Spanned<ModelEntry>, appearance: usize) -> Built<ModelContents> {
        let (model, scene) = (entry.get_ref(), &mut self.imported.scene);
        let Appearance { source, contents, materials } = &self.models.appearances[appearance];
        let source = &self.models.sources[*source];
        let (first_instance, first_light) = (scene.instances().len(), scene.lights().len());
        let transform = model.transform().span_of(entry)?;
        if let Some(animation) = &source.animation {
            // The file's own cameras will go ahead of all others.
            let cameras = self.file.camera.len() + scene.cameras().len();
            let meshes = source.prototype.first_mesh();
            let (instances, lights) = (first_instance, first_light);
            let materials = model.material.is_none().then_some(materials.start);
            let offsets = IndexOffsets { meshes, instances, lights, cameras, materials };
            animation.add_to(&mut self.imported.animation, offsets, transform);
        }
        scene.place(contents, transform).span_of(entry)?;
        let (visibility, end) = (model.visibility(Visibility::ALL), scene.instances().len());
        if visibility != Visibility::ALL {
            for id in (first_instance..end).map(|id| InstanceId(id as u32)) {
                let instance = Instance { visibility, ..scene.instance(id).clone() };
                scene.set_instance(id, instance).span_of(entry)?;
            }
        }

        let names = || Names::new("object", contents.instances().map(|(_, found)| &found.name));
        for (index, change) in matching(&model.objects, &source.object_names, names)? {
            let id = InstanceId((first_instance + index) as u32);
            let object = change.get_ref();
            let mut instance = scene.instance(id).clone();
            if object.has_pose() {
                instance.transform = transform * object.transform().span_of(change)?;
            }
            instance.visibility = object.visibility(instance.visibility);
            scene.set_instance(id, instance).span_of(change)?;
            if let Some(is_visible) = object.visible {
                scene.set_instance_hidden(id, !is_visible).span_of(change)?;
            }
            if let Some(name) = &object.material {
                let material = self.material_names.material(name)?;
                scene.set_instance_material(id, material).span_of(change)?;
            }
        }
        let names = || Names::new("light", contents.lights().map(|(_, light)| &light.name));
        for (index, change) in matching(&model.lights, &source.light_names, names)? {
            let id = LightId((first_light + index) as u32);
            let light = self.profiles.light(change, scene.light(id), self.resources)?;
            scene.set_light(id, light).span_of(change)?;
        }
        Ok(ModelContents {
            transform,
            materials: materials.clone(),
            instances: first_instance..scene.instances().len(),
            lights: first_light..scene.lights().len(),
        })
    }

    /// The index of the entry's appearance, which is added if it is new.
    fn appearance_of(&mut self, entry: &'a Spanned<ModelEntry>) -> Built<usize> {
        let model = entry.get_ref();
        let file = model.file.as_ref().ok_or("a model needs a `file`").span_of(entry)?;
        let paint = model.material.as_ref().map(|name| self.material_named(name)).transpose()?;
        if paint.is_some() && !model.materials.is_empty() {
            return Err("give either `material` or `materials`").span_of(entry);
        }
        let index = self.source_of(entry, file)?;
        let changes = toml::to_string(&model.materials).span_of(entry)?;
        let key =
            (index, &**file.get_ref(), model.material.as_ref().map(Spanned::get_ref), changes);
        if let Some(&known) = self.models.appearance_indices.get(&key) {
            return Ok(known);
        }

        let (source, scene) = (&mut self.models.sources[index], &mut self.imported.scene);
        // Stored parts and checkpoints hold a checksum that counts a file once for each appearance.
        if std::mem::replace(&mut source.is_used, true) {
            self.imported.digest = self.imported.digest.wrapping_add(source.digest);
        }
        let first = scene.materials().len();
        let contents = scene.absorb(&mut source.prototype, paint, &mut self.models.bitmaps);
        let materials = first..scene.materials().len();
        let hollow = source.hollow_glass.iter().filter(|_| paint.is_none());
        self.imported.hollow_glass.extend(hollow.map(|id| MaterialId(first as u32 + id.0)));
        let name = |index| &scene.material(MaterialId(index as u32)).name;
        let names = || Names::new("material", materials.clone().map(name));
        for (index, change) in matching(&model.materials, &source.material_names, names)? {
            let id = MaterialId((first + index) as u32);
            let changed = self.material(change, &self.imported.scene.material(id).clone());
            self.imported.scene.set_material(id, changed).span_of(change)?;
        }
        let Models { appearances, appearance_indices, .. } = &mut self.models;
        appearance_indices.insert(key, appearances.len());
        appearances.push(Appearance { source: index, contents, materials });
        Ok(appearances.len() - 1)
    }

    /// The index of the entry's source, which is read if it is new.
    fn source_of(&mut self, entry: &Spanned<ModelEntry>, file: &Spanned<String>) -> Built<usize> {
        let own = entry.get_ref().options();
        let path = (file.get_ref() != DEMO).then(|| files::local_path(file.get_ref()));
        let path = path.transpose().span_of(file)?;
        let key =
            (path.clone(), RenderOptions::ALL.iter().map(|option| option.get(&own)).collect());
        if let Some(&known) = self.models.source_indices.get(&key) {
            return Ok(known);
        }
        let Imported { scene, animation, digest, hollow_glass, .. } = match path {
            Some(_) => self.read_model(entry, file)?,
            None => Imported::demo(),
        };
        if self.own_environment.radiance == Vec3::ZERO {
            self.own_environment = scene.environment().clone();
            self.imported.scene.set_environment(self.own_environment.clone()).span_of(entry)?;
        }

        // Another variant has the same meshes, and so has another pose unless it bends them. Meshes
        // that are still to be posed can be shared only with the same clip.
        let Models { sources, source_indices, first_meshes, .. } = &mut self.models;
        let meshes_key = (path, own.scene, animation.is_some().then_some(own.animation));
        let next_mesh = self.imported.scene.meshes().len();
        let first_mesh = *first_meshes.entry(meshes_key).or_insert(next_mesh);
        source_indices.insert(key, sources.len());
        sources.push(Source {
            prototype: self.imported.scene.take_meshes(scene, first_mesh),
            animation,
            digest,
            hollow_glass,
            is_used: false,
            material_names: OnceCell::new(),
            object_names: OnceCell::new(),
            light_names: OnceCell::new(),
        });
        Ok(sources.len() - 1)
    }

    fn read_model(
        &mut self,
        entry: &Spanned<ModelEntry>,
        file: &Spanned<String>,
    ) -> Built<Imported> {
        if file.get_ref().to_lowercase().ends_with(".toml") {
            return Err("a scene file cannot place another scene file").span_of(file);
        }
        let (path, bytes) = self.read(file)?;
        let resources = self.resources;
        let beside = |relative: &str| resources(&files::beside(&path, relative));
        let own = entry.get_ref().options();
        own.validate().span_of(entry)?;
        let options = Options::reading(&Overrides::from(own.clone()).over(&self.options));
        let mut imported = import::read(&path, &bytes, &beside, &options).span_of(file)?;
        imported.pose(own.moment()).span_of(entry)?;
        // A model with a time of its own is held in that pose.
        imported.animation.take_if(|_| own.at.is_some());
        self.imported.has_solidified |= imported.has_solidified;
        for warning in &imported.warnings {
            self.imported.warn(format!("{path}: {warning}"));
        }
        Ok(imported)
    }
}

/// [`Names::matching`], which makes the names only if there are changes.
fn matching<'a, T>(
    changes: &'a Named<T>,
    names: &OnceCell<Names>,
    make: impl FnOnce() -> Names,
) -> Built<Vec<(usize, &'a Spanned<T>)>> {
    if changes.is_empty() { Ok(Vec::new()) } else { names.get_or_init(make).matching(changes) }
}
