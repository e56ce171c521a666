//! Writes a scene file: the entries that a scene came from, with the edits made to it since.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use glam::DAffine3;
use toml::Spanned;

use super::SceneDocument;
use crate::error::{Error, Result};
use crate::import::Imported;
use crate::lighting::{Sky, SkySource};
use crate::options::{BackgroundChoice, RenderOptions};
use crate::scene::{
    Camera, Geometry, Instance, InstanceId, Material, MaterialId, Scene, Studio, Visibility,
};
use crate::scene_file::entries::*;
use crate::scene_file::{DEMO, FileContents, ModelContents, Origin, VERSION};

/// The camera that a saved file opens on.
const SAVED_VIEW: &str = "Saved view";

impl Imported {
    /// The text of a scene file that opens as `document`. `name` is that of the file which was
    /// imported, and `relocate` turns a path from that file's folder into one from the new file's.
    pub fn scene_file(
        &self,
        name: &str,
        document: &SceneDocument,
        relocate: &dyn Fn(&str) -> String,
    ) -> Result<String> {
        let FileContents { mut file, models, .. } = match &self.origin {
            Origin::SceneFile(contents) => (**contents).clone(),
            Origin::Demo => around(DEMO, &self.scene),
            Origin::Model => around(name, &self.scene),
        };
        // A pose is no edit: the file says its time.
        let mut before = self.scene.clone();
        if let Some((animation, seconds)) = self.animation.as_ref().zip(document.render.moment()) {
            animation.pose(&mut before, seconds)?;
        }
        check_savable(&before, &document.scene)?;
        let mut writer =
            Writer { file: &mut file, models, before: &before, after: &document.scene };
        let material_names = writer.record_materials();
        writer.record_instances(&material_names)?;
        writer.record_lights()?;

        file.version = VERSION;
        let picture = document.render.background.as_ref().and_then(BackgroundChoice::path);
        let picture = picture.map(|path| relocate(&path.to_string_lossy().replace('\\', "/")));
        let render = RenderOptions {
            background: picture
                .map(BackgroundChoice::picture)
                .or(document.render.background.clone()),
            light_strength: Some(document.scene.light_strength()).filter(|&times| times != 1.0),
            ..document.render.clone()
        };
        file.render = (render != RenderOptions::default()).then(|| new(render));
        file.environment = Some(new(environment_entry(&document.sky, &document.camera)));
        file.camera.retain(|camera| camera.get_ref().name.as_deref() != Some(SAVED_VIEW));
        file.camera.insert(
            0,
            new(CameraEntry::of(&Camera { name: SAVED_VIEW.into(), ..document.camera.clone() })),
        );
        for path in paths(&mut file).filter(|path| *path != DEMO) {
            *path = relocate(&path.replace('\\', "/"));
        }
        toml::to_string(&file).map_err(|error| Error::Invalid(error.to_string()))
    }
}

/// A file that left these edits out would open as another scene.
fn check_savable(before: &Scene, after: &Scene) -> Result<()> {
    let lost = |what: &str| Err(Error::Invalid(format!("a scene file cannot hold {what}")));
    if before.instances().any(|(id, _)| after.try_instance(id).is_err())
        || before.lights().any(|(id, _)| after.try_light(id).is_err())
    {
        return lost("the removal of an object or a light");
    }
    // What a model hides itself is hidden again when it is read.
    if after.meshes().any(|(id, _)| after.is_mesh_hidden(id) != before.is_mesh_hidden(id))
        || after.lights().any(|(id, _)| after.is_light_hidden(id) != before.is_light_hidden(id))
    {
        return lost("the hiding or showing of a mesh or a light");
    }
    Ok(())
}

fn new<T>(value: T) -> Spanned<T> {
    Spanned::new(0..0, value)
}

/// The scene file that places just this model.
fn around(name: &str, scene: &Scene) -> FileContents {
    let model = ModelEntry { file: Some(new(name.into())), ..ModelEntry::default() };
    let placed = ModelContents {
        transform: DAffine3::IDENTITY,
        materials: 0..scene.materials().len(),
        instances: 0..scene.instances().len(),
        lights: 0..scene.lights().len(),
    };
    let file = SceneFile { model: vec![new(model)], ..SceneFile::default() };
    FileContents { file, models: vec![placed], ..FileContents::default() }
}

struct Writer<'a> {
    file: &'a mut SceneFile,
    models: Vec<ModelContents>,
    before: &'a Scene,
    after: &'a Scene,
}

impl Writer<'_> {
    /// Returns the name of each material that has an entry of its own.
    fn record_materials(&mut self) -> Vec<Option<String>> {
        let own: Vec<_> = self.file.material.keys().cloned().collect();
        let mut names = Names::new(self.before.materials().map(|(_, material)| &*material.name));
        let mut in_model = vec![false; self.after.materials().len()];
        for placed in &self.models {
            // Equal entries have the same range.
            if in_model.get(placed.materials.start) == Some(&false) {
                in_model[placed.materials.clone()].fill(true);
            }
        }
        let (mut own_names, mut changed) = (Vec::new(), BTreeSet::new());
        let mut numbers = HashMap::new();
        for (id, after) in self.after.materials() {
            let (index, plain) = (id.index(), Material::default());
            let before = if index < names.len() { self.before.material(id) } else { &plain };
            let needs_entry = !in_model[index] && (before != after || index >= names.len());
            let unused = || needs_entry.then(|| self.unused_name(after, &mut numbers));
            let name = own.get(index).cloned().or_else(unused);
            if let Some(name) = &name {
                let entry =
                    self.file.material.entry(name.clone()).or_insert(new(Default::default()));
                entry.get_mut().record(before, after);
            }
            changed.extend((before != after).then_some(index));
            own_names.push(name);
        }
        for (model, placed) in self.file.model.iter_mut().zip(&self.models) {
            for &index in changed.range(placed.materials.clone()) {
                let id = MaterialId(index as u32);
                names
                    .change_to(&mut model.get_mut().materials, &placed.materials, index)
                    .record(self.before.material(id), self.after.material(id));
            }
        }
        own_names
    }

    /// `numbers` holds the last number that each name was given.
    fn unused_name(&self, material: &Material, numbers: &mut HashMap<String, u32>) -> String {
        let stem = if material.name.is_empty() { "Material" } else { &material.name };
        let (mut name, number) = (stem.to_owned(), numbers.entry(stem.into()).or_insert(1));
        while self.file.material.contains_key(&name) {
            *number += 1;
            name = format!("{stem} {number}");
        }
        name
    }

    /// The model that has this instance or light. The models' ranges follow each other.
    fn model_with(
        &self,
        index: usize,
        range: fn(&ModelContents) -> &Range<usize>,
    ) -> Option<usize> {
        let model = self.models.partition_point(|placed| range(placed).end <= index);
        self.models.get(model).filter(|placed| range(placed).contains(&index)).map(|_| model)
    }

    fn record_instances(&mut self, material_names: &[Option<String>]) -> Result<()> {
        let mut names = Names::new(self.before.instances().map(|(_, instance)| &*instance.name));
        let name_of = |material: MaterialId| material_names[material.index()].clone().map(new);
        for (id, after) in self.after.instances() {
            let index = id.index();
            let moved =
                index >= names.len() || self.before.instance(id).transform != after.transform;
            let is_hidden = self.after.is_instance_hidden(id);
            let assigned = self.assigned_material(id, material_names)?;
            let shown = self.before.try_instance(id).map_or(Visibility::ALL, |was| was.visibility);
            if let Some(model) = self.model_with(index, |placed| &placed.instances) {
                let (changes, placed) =
                    (&mut self.file.model[model].get_mut().objects, &self.models[model]);
                if moved {
                    names
                        .change_to(changes, &placed.instances, index)
                        .set_transform(placed.transform.inverse() * after.transform);
                }
                if is_hidden != self.before.is_instance_hidden(id) {
                    names.change_to(changes, &placed.instances, index).visible = Some(!is_hidden);
                }
                if assigned.is_some() {
                    names.change_to(changes, &placed.instances, index).material = assigned;
                }
                if shown != after.visibility {
                    let change = names.change_to(changes, &placed.instances, index);
                    change.record_visibility(shown, after.visibility);
                }
                continue;
            }
            let Instance { geometry: Geometry::Shape(shape, material), name, transform, .. } =
                after
            else {
                return Err(Error::Invalid("a mesh that is from no file cannot be saved".into()));
            };
            if index >= names.len() {
                let name = Some(name.clone());
                self.file.shape.push(new(ShapeEntry { name, ..ShapeEntry::default() }));
            }
            let position = if index < names.len() { index } else { self.file.shape.len() - 1 };
            let entry = self.file.shape[position].get_mut();
            entry.set_shape(*shape);
            entry.record_visibility(shown, after.visibility);
            entry.material = assigned.or(name_of(*material));
            entry.visible = is_hidden.then_some(false);
            if moved {
                entry.set_transform(*transform);
            }
        }
        Ok(())
    }

    /// The name of the material that an instance has been given since it was read, if any. Overrides that
    /// were read come from the entries' `material` and `materials`, which are kept.
    fn assigned_material(
        &self,
        id: InstanceId,
        material_names: &[Option<String>],
    ) -> Result<Option<Spanned<String>>> {
        if self.after.material_overrides(id) == self.before.material_overrides(id) {
            return Ok(None);
        }
        let materials = self.after.rendered_materials(id);
        let only = materials.first().filter(|&first| materials.iter().all(|other| other == first));
        let name = only.and_then(|material| material_names[material.index()].clone());
        let lost =
            "a scene file cannot hold an object's own materials, unless they are one of its own";
        name.map(|name| Some(new(name))).ok_or_else(|| Error::Invalid(lost.into()))
    }

    fn record_lights(&mut self) -> Result<()> {
        let mut names = Names::new(self.before.lights().map(|(_, light)| &*light.name));
        for (id, after) in self.after.lights() {
            let (index, entry) = (id.index(), LightEntry::of(after)?);
            match self.model_with(index, |placed| &placed.lights) {
                _ if index >= names.len() => self.file.light.push(new(entry)),
                _ if self.before.light(id) == after => {}
                None => self.file.light[index] = new(entry),
                Some(model) => {
                    let changes = &mut self.file.model[model].get_mut().lights;
                    *names.change_to(changes, &self.models[model].lights, index) = entry;
                }
            }
        }
        Ok(())
    }
}

/// The names of the materials, instances or lights that were read.
struct Names<'a> {
    listed: Vec<&'a str>,
    /// How often each name occurs in a model, by the model's first item.
    counts: HashMap<usize, HashMap<&'a str, usize>>,
}

impl<'a> Names<'a> {
    fn new(names: impl Iterator<Item = &'a str>) -> Self {
        Self { listed: names.collect(), counts: HashMap::new() }
    }

    fn len(&self) -> usize {
        self.listed.len()
    }

    /// The table of changes to one item of a model: under its name if that is its alone.
    fn change_to<'c, T: Default>(
        &mut self,
        changes: &'c mut Named<T>,
        model: &Range<usize>,
        index: usize,
    ) -> &'c mut T {
        let counts = self.counts.entry(model.start).or_insert_with(|| {
            let mut counts = HashMap::new();
            self.listed[model.clone()]
                .iter()
                .for_each(|&name| *counts.entry(name).or_default() += 1);
            counts
        });
        let (name, number) = (self.listed[index], format!("#{}", index - model.start));
        let is_plain = !name.is_empty() && !name.starts_with('#');
        let by_name = counts[name] == 1 && is_plain && !changes.contains_key(&number);
        let key = if by_name { name.into() } else { number };
        changes.entry(key).or_insert(new(T::default())).get_mut()
    }
}

fn environment_entry(sky: &Sky, camera: &Camera) -> EnvironmentEntry {
    let mut entry = EnvironmentEntry {
        strength: Some(sky.strength).filter(|&strength| strength != 1.0 || sky.passes_backs()),
        rotation: Some(sky.rotation_for(camera).to_degrees()).filter(|&degrees| degrees != 0.0),
        ..EnvironmentEntry::default()
    };
    match sky.source() {
        SkySource::Model => entry.kind = Some(EnvironmentKind::Model),
        SkySource::Studio if sky.passes_backs() => entry.kind = Some(EnvironmentKind::Default),
        SkySource::Studio => entry.kind = Some(EnvironmentKind::Studio),
        SkySource::StudioFor(Studio::Product) => entry.kind = Some(EnvironmentKind::Product),
        SkySource::StudioFor(Studio::Jewellery) => entry.kind = Some(EnvironmentKind::Jewellery),
        SkySource::StudioFor(Studio::Metal) => entry.kind = Some(EnvironmentKind::Metal),
        SkySource::Daylight(sun) => entry.sun = Some(sun.map(f32::to_degrees)),
        SkySource::Constant(radiance) => entry.colour = Some((*radiance).into()),
        SkySource::Map(file) => entry.file = Some(new(file.clone())),
    }
    entry
}

/// Every path in the file.
fn paths(file: &mut SceneFile) -> impl Iterator<Item = &mut String> {
    let (mut files, mut materials) = (Vec::new(), Vec::from_iter(file.material.values_mut()));
    let mut lights = Vec::from_iter(&mut file.light);
    for model in file.model.iter_mut().map(Spanned::get_mut) {
        lights.extend(model.lights.values_mut());
        files.extend(&mut model.file);
        materials.extend(model.materials.values_mut());
    }
    files.extend(lights.into_iter().flat_map(|light| &mut light.get_mut().profile));
    files.extend(file.environment.iter_mut().flat_map(|sky| &mut sky.get_mut().file));
    files.extend(
        materials.into_iter().flat_map(|material| material.get_mut().textures.values_mut()),
    );
    files.into_iter().map(Spanned::get_mut)
}
