//! Reads the files of the `[[model]]` entries.
//!
//! Entries that read a file with the same options share a [`Source`], and with it meshes and
//! bitmaps. Those that also ask for the same materials share an [`Appearance`].

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use glam::Vec3;
use toml::Spanned;

use super::names::{Names, matching};
use super::{Builder, Built};
use crate::animation::Animation;
use crate::import::{self, Imported, Options, files, limits};
use crate::options::{Overrides, RenderOptions};
use crate::scene::*;
use crate::scene_file::entries::ModelEntry;
use crate::scene_file::volume::GridNames;
use crate::scene_file::{DEMO, Diagnostic, ModelContents, WithSpan};

/// A file's path, or none for the demo.
type SourcePath = Option<String>;
/// A path, the grids that are chosen in it, and the value of each option.
type SourceKey = (SourcePath, GridNames, Vec<Option<String>>);
/// A path, the grids and the scene that are chosen in it, and if it moves, the clip.
type MeshesKey = (SourcePath, GridNames, Option<String>, Option<Option<String>>);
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
    /// The appearance of each entry that has been read.
    of_entries: Vec<usize>,
}

/// A file, as read with one set of options.
struct Source {
    prototype: Prototype,
    animation: Option<Animation>,
    digest: u32,
    hollow_glass: BTreeSet<MaterialId>,
    is_used: bool,
    nodes: Arc<Nodes>,
    has_environment: bool,
    names: Rc<ModelNames>,
}

/// These are made when an entry first names an item, since there may be millions.
#[derive(Default)]
struct ModelNames {
    materials: OnceCell<Names>,
    nodes: OnceCell<Names>,
    objects: OnceCell<Names>,
    lights: OnceCell<Names>,
}

/// A source with one set of materials, which are in the scene.
#[derive(Clone)]
pub(super) struct Appearance {
    pub entry: Arc<ModelEntry>,
    pub contents: Arc<ModelContents>,
    names: Rc<ModelNames>,
}

impl Appearance {
    pub fn node_names(&self) -> &Names {
        self.names
            .nodes
            .get_or_init(|| Names::new("node", self.contents.nodes.iter().map(|node| &node.name)))
    }

    pub fn object_names(&self) -> &Names {
        let names = self.contents.unplaced.instances().map(|(_, instance)| &instance.name);
        self.names.objects.get_or_init(|| Names::new("object", names))
    }

    pub fn light_names(&self) -> &Names {
        let names = self.contents.unplaced.lights().map(|(_, light)| &light.name);
        self.names.lights.get_or_init(|| Names::new("light", names))
    }

    /// The materials that a name or an index stands for.
    pub fn materials(&self, key: &str, span: Range<usize>) -> Built<Vec<MaterialId>> {
        let ModelContents { materials, material_names, .. } = &*self.contents;
        if materials.is_empty() {
            return Err(Diagnostic::new(
                span,
                "this model's `material` has replaced its own".to_owned(),
            ));
        }
        let names =
            self.names.materials.get_or_init(|| Names::new("material", material_names.iter()));
        let id = |index: usize| MaterialId((materials.start + index) as u32);
        Ok(names.named_by(key, span)?.into_iter().map(id).collect())
    }
}

impl Models<'_> {
    /// That of the entry with this index.
    pub fn appearance(&self, entry: usize) -> &Appearance {
        &self.appearances[self.of_entries[entry]]
    }

    /// None unless the name is such as `#0/Paint`: a model's index, and one of its materials.
    pub fn material(&self, name: &Spanned<String>) -> Option<Built<MaterialId>> {
        let (entry, key) = name.get_ref().strip_prefix('#')?.split_once('/')?;
        let entry = entry.parse().ok().filter(|&entry| entry < self.of_entries.len())?;
        Some(self.appearance(entry).materials(key, name.span()).map(|found| found[0]))
    }
}

impl<'a> Builder<'a> {
    /// All are read before any is placed, so that too many instances are refused before they take memory.
    pub(super) fn read_models(&mut self) -> Built<()> {
        let mut instances = self.file.shape.len() as u64;
        for entry in &self.file.model {
            let index = self.appearance_of(entry)?;
            let count = self.models.appearances[index].contents.unplaced.instances().len();
            limits::INSTANCES.spend(&mut instances, count).span_of(entry)?;
            self.models.of_entries.push(index);
        }
        Ok(())
    }

    /// The index of the entry's appearance, which is added if it is new.
    fn appearance_of(&mut self, entry: &'a Spanned<ModelEntry>) -> Built<usize> {
        let model = entry.get_ref();
        let file = model.file.as_ref().ok_or("a model needs a `file`").span_of(entry)?;
        let paint =
            model.material.as_ref().map(|name| self.material_names.material(name)).transpose()?;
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
        let unplaced = scene.absorb(&mut source.prototype, paint, &mut self.models.bitmaps);
        let materials = first..scene.materials().len();
        let hollow = source.hollow_glass.iter().filter(|_| paint.is_none());
        self.imported.hollow_glass.extend(hollow.map(|id| MaterialId(first as u32 + id.0)));
        let own = ModelContents::materials_in(scene, materials.clone());
        let material_names: Vec<_> = own.into_iter().map(|material| material.name).collect();
        let names = source.names.clone();
        let known =
            || names.materials.get_or_init(|| Names::new("material", material_names.iter()));
        for (index, change) in matching(&model.materials, known)? {
            let id = MaterialId((first + index) as u32);
            let changed = self.material(change, &self.imported.scene.material(id).clone());
            self.imported.scene.set_material(id, changed).span_of(change)?;
        }
        let Models { sources, appearances, appearance_indices, .. } = &mut self.models;
        let Source { prototype, nodes, animation, has_environment, .. } = &sources[index];
        let contents = ModelContents {
            unplaced,
            nodes: nodes.clone(),
            animation: animation.clone(),
            first_mesh: prototype.first_mesh(),
            given_materials: ModelContents::materials_in(&self.imported.scene, materials.clone()),
            materials,
            material_names,
            has_environment: *has_environment,
        };
        appearance_indices.insert(key, appearances.len());
        appearances.push(Appearance {
            entry: model.unplaced().into(),
            contents: contents.into(),
            names,
        });
        Ok(appearances.len() - 1)
    }

    /// The index of the entry's source, which is read if it is new.
    fn source_of(&mut self, entry: &Spanned<ModelEntry>, file: &Spanned<String>) -> Built<usize> {
        let own = entry.get_ref().options();
        let path = (file.get_ref() != DEMO).then(|| files::local_path(file.get_ref()));
        let path = path.transpose().span_of(file)?;
        let grids = entry.get_ref().volume.names.clone();
        let key = (
            path.clone(),
            grids.clone(),
            RenderOptions::ALL.iter().map(|option| option.get(&own)).collect(),
        );
        if let Some(&known) = self.models.source_indices.get(&key) {
            return Ok(known);
        }
        let Imported { scene, animation, digest, hollow_glass, nodes, .. } = match path {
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
        let meshes_key = (path, grids, own.scene, animation.is_some().then_some(own.animation));
        let next_mesh = self.imported.scene.meshes().len();
        let first_mesh = *first_meshes.entry(meshes_key).or_insert(next_mesh);
        source_indices.insert(key, sources.len());
        sources.push(Source {
            has_environment: scene.environment().radiance != Vec3::ZERO,
            prototype: self.imported.scene.take_meshes(scene, first_mesh),
            animation,
            digest,
            hollow_glass,
            is_used: false,
            nodes,
            names: Rc::default(),
        });
        Ok(sources.len() - 1)
    }

    fn read_model(
        &mut self,
        entry: &Spanned<ModelEntry>,
        file: &Spanned<String>,
    ) -> Built<Imported> {
        if import::is_scene_file(file.get_ref()) {
            return Err("a scene file cannot place another scene file").span_of(file);
        }
        let (path, bytes) = self.read(file)?;
        let resources = self.resources;
        let beside = |relative: &str| resources(&files::beside(&path, relative));
        let own = entry.get_ref().options();
        own.validate().span_of(entry)?;
        let options = Options {
            volume: entry.get_ref().volume.clone(),
            ..Options::reading(&Overrides::from(own.clone()).over(&self.options))
        };
        let mut imported = import::read(&path, &bytes, &beside, &options).span_of(file)?;
        imported.pose(&own).span_of(entry)?;
        // A model with a time of its own is held in that pose.
        imported.animation.take_if(|_| own.at.is_some());
        self.imported.has_solidified |= imported.has_solidified;
        for warning in &imported.warnings {
            self.imported.warn(format!("{path}: {warning}"));
        }
        Ok(imported)
    }
}
