//! From the entries of a scene file to a scene.

mod lights;
mod models;
mod names;
mod placing;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};

use glam::{DVec3, Vec3};
use toml::Spanned;

use super::{Imported, Options, Resources, files, images, invalid, text};
use crate::import;
use crate::lighting::{Sky, SkySource};
use crate::options::{BackgroundChoice, EnvironmentChoice, RenderOptions};
use crate::scene::*;
use crate::scene_file::entries::{EnvironmentEntry, EnvironmentKind, Posed, SceneFile};
use crate::scene_file::light::LightEntry;
use crate::scene_file::material::MaterialEntry;
use crate::scene_file::visibility::Hideable;
use crate::scene_file::{Diagnostic, FileContents, Origin, PlacedModel, WithSpan, parse};
use lights::Profiles;
use models::Models;
use names::Names;

const MAX_BYTES: usize = 64 << 20;

type Built<T> = Result<T, Diagnostic>;

pub(super) fn import(
    bytes: &[u8],
    resources: &Resources,
    options: &Options,
) -> crate::Result<Imported> {
    if bytes.len() > MAX_BYTES {
        return Err(invalid(format!("scene files are limited to {} MiB", MAX_BYTES >> 20)));
    }
    let text = text::decode(bytes);
    let built = parse(&text).and_then(|file| build(file, resources, options));
    built.map_err(|diagnostic| invalid(diagnostic.describe(&text)))
}

/// The paths that the file names and that cannot be read, with those that its models name.
pub(super) fn missing_files(
    bytes: &[u8],
    resources: &Resources,
    in_model: fn(&str, &[u8], &Resources) -> Vec<String>,
) -> Vec<String> {
    let Ok(mut file) = parse(&text::decode(bytes)) else { return Vec::new() };
    let render = file.render.take().map(Spanned::into_inner).unwrap_or_default();
    let map =
        if let Some(EnvironmentChoice::Map(path)) = &render.env { Some(&**path) } else { None };
    let options = map.into_iter().chain(render.background.as_ref().and_then(|own| own.path()));
    let options = options.map(|path| path.to_string_lossy().into());
    let paths: BTreeSet<String> = file.paths_mut().map(std::mem::take).chain(options).collect();
    let missing = |path: String| match files::fetch(resources, &path) {
        Err(_) => vec![path],
        Ok(bytes) => {
            let beside = |relative: &str| resources(&files::beside(&path, relative));
            in_model(&path, &bytes, &beside).iter().map(|name| files::beside(&path, name)).collect()
        }
    };
    paths.into_iter().flat_map(missing).collect()
}

pub(super) fn build(
    mut file: SceneFile,
    resources: &Resources,
    options: &Options,
) -> Built<Imported> {
    define_presets(&mut file);
    let render = file.render.as_ref().map(|render| render.get_ref().clone()).unwrap_or_default();
    let mut builder = Builder {
        file: &file,
        resources,
        options: options.for_models(&render),
        imported: Imported { render, ..Imported::default() },
        own_environment: Environment::default(),
        bitmaps: HashMap::new(),
        profiles: Profiles::default(),
        material_names: Names::new("material", file.material.keys()),
        models: Models::default(),
    };
    if let Some(render) = &file.render {
        render.get_ref().validate().span_of(render)?;
        builder.read_background().span_of(render)?;
    }
    for entry in &file.camera {
        let camera = entry.get_ref().camera();
        camera.and_then(|camera| builder.imported.scene.add_camera(camera)).span_of(entry)?;
    }
    let plain_materials = builder.add_own_materials()?;
    // Shapes may have the models' materials, and come before the models' objects.
    builder.read_models()?;
    builder.add_shapes(plain_materials)?;
    builder.add_lights()?;
    let models = builder.place_models()?;
    builder.imported.animation = PlacedModel::animation(&models);
    let mut sky = file.environment.as_ref().map(|entry| builder.light_with(entry)).transpose()?;
    if let Some((keys, table)) = builder.imported.render.take_sky().zip(file.render.as_ref()) {
        sky = Some(builder.light_with_keys(&keys, sky).span_of(table)?);
    }

    let Builder { mut imported, own_environment, bitmaps, .. } = builder;
    let bitmap_files = bitmaps.into_iter().filter_map(|(path, id)| Some((id?, path))).collect();
    let contents = FileContents { file, models, bitmap_files, sky, own_environment };
    imported.origin = Origin::SceneFile(Box::new(contents));
    Ok(imported)
}

/// Adds a `[material.NAME]` for each preset that the file names and does not define itself.
fn define_presets(file: &mut SceneFile) {
    let models = file.model.iter().map(Spanned::get_ref);
    let objects = models.clone().flat_map(|model| model.objects.values());
    let names = (file.shape.iter().map(|shape| &shape.get_ref().material))
        .chain(models.map(|model| &model.material))
        .chain(objects.clone().map(|object| &object.get_ref().material));
    for name in
        names.flatten().chain(objects.flat_map(|object| object.get_ref().materials.values()))
    {
        if !file.material.contains_key(name.get_ref()) {
            // Any other name is reported where it is used.
            let Some(entry) = MaterialEntry::like(name.get_ref()) else { continue };
            file.material.insert(name.get_ref().clone(), Spanned::new(name.span(), entry));
        }
    }
}

struct Builder<'a> {
    file: &'a SceneFile,
    resources: &'a Resources<'a>,
    /// For the models.
    options: RenderOptions,
    imported: Imported,
    own_environment: Environment,
    bitmaps: HashMap<String, Option<BitmapId>>,
    profiles: Profiles,
    /// Those of the file's own, which come first in the scene.
    material_names: Names,
    models: Models<'a>,
}

impl Builder<'_> {
    /// Returns a plain material for each shape that names none.
    fn add_own_materials(&mut self) -> Built<Vec<MaterialId>> {
        for (name, entry) in &self.file.material {
            let material =
                self.material(entry, &Material { name: name.clone(), ..Material::default() });
            self.imported.scene.add_material(material).span_of(entry)?;
        }
        let plain = self.file.shape.iter().filter(|shape| shape.get_ref().material.is_none());
        plain
            .map(|entry| self.imported.scene.add_material(Material::default()).span_of(entry))
            .collect()
    }

    fn add_shapes(&mut self, plain_materials: Vec<MaterialId>) -> Built<()> {
        let mut plain_materials = plain_materials.into_iter();
        for entry in &self.file.shape {
            let shape = entry.get_ref();
            let material = match &shape.material {
                Some(name) => self.material_named(name)?,
                None => plain_materials.next().expect("one was added for each"),
            };
            let geometry = Geometry::Shape(shape.shape().span_of(entry)?, material);
            let instance = Instance::new(geometry, shape.transform().span_of(entry)?);
            let name = shape.name.clone().unwrap_or_default();
            let visibility = shape.visibility(Visibility::ALL);
            let scene = &mut self.imported.scene;
            let id =
                scene.add_instance(Instance { name, visibility, ..instance }).span_of(entry)?;
            scene.set_instance_hidden(id, shape.visible == Some(false)).span_of(entry)?;
        }
        Ok(())
    }

    fn add_lights(&mut self) -> Built<()> {
        for entry in &self.file.light {
            let base = Light::point(DVec3::ZERO, Vec3::ONE);
            let id = self.imported.scene.add_light(base).span_of(entry)?;
            self.change_light(id, entry)?;
        }
        Ok(())
    }

    fn change_light(&mut self, id: LightId, entry: &Spanned<LightEntry>) -> Built<()> {
        let (scene, LightEntry { visible, removed, .. }) =
            (&mut self.imported.scene, entry.get_ref());
        let Ok(base) = scene.try_light(id) else { return Ok(()) };
        let light = self.profiles.light(entry, base, self.resources)?;
        scene.set_light(id, light).span_of(entry)?;
        if let Some(is_visible) = visible {
            scene.set_light_hidden(id, !is_visible).span_of(entry)?;
        }
        if *removed == Some(true) { scene.remove_light(id).span_of(entry) } else { Ok(()) }
    }

    /// Its path is relative to the scene file, so it cannot be left until it is needed.
    fn read_background(&mut self) -> crate::Result<()> {
        let background = &mut self.imported.render.background;
        // An override takes its place.
        let is_used = self.options.background == *background;
        let Some(path) = background.as_ref().and_then(|own| own.path()).filter(|_| is_used) else {
            return Ok(());
        };
        let name = path.to_string_lossy();
        *background =
            Some(BackgroundChoice::from_bytes(&name, &files::fetch(self.resources, &name)?)?);
        Ok(())
    }

    /// One of the file's own materials, or else of its models'.
    fn material_named(&self, name: &Spanned<String>) -> Built<MaterialId> {
        self.material_names
            .material(name)
            .or_else(|unknown| self.models.material(name).unwrap_or(Err(unknown)))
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
        let path = files::local_path(file.get_ref()).span_of(file)?;
        let bytes = (self.resources)(&path).map_err(|error| format!("cannot read {path}: {error}"));
        Ok((path, bytes.span_of(file)?))
    }

    /// The keys of `[render]` change the sky as the flags would. They are applied here, where a
    /// map's path can be followed from the scene file.
    fn light_with_keys(&mut self, keys: &RenderOptions, sky: Option<Sky>) -> crate::Result<Sky> {
        let camera = self.imported.render.camera_for(&self.imported.scene, 1.0)?;
        let own = || match sky {
            Some(sky) => sky,
            None if self.imported.scene.is_staged() => {
                Sky::new(SkySource::Model, self.own_environment.clone())
            }
            None => Sky::default_for(&self.imported.scene, &camera),
        };
        let sky = keys.sky_over(own, &self.imported.scene, &camera, |path| {
            let path = files::local_path(&path.to_string_lossy())?;
            let bytes = (self.resources)(&path)
                .map_err(|error| invalid(format!("cannot read {path}: {error}")))?;
            import::environment_from_bytes(&path, &bytes).map(Into::into)
        })?;
        self.imported.scene.set_environment(sky.environment())?;
        Ok(sky)
    }

    fn light_with(&mut self, entry: &Spanned<EnvironmentEntry>) -> Built<Sky> {
        use EnvironmentKind as Kind;
        let EnvironmentEntry { kind, file, colour, sun, strength, rotation } = entry.get_ref();
        let mut sky = match (kind, file, colour, sun) {
            (None | Some(Kind::Map), Some(file), None, None) => {
                let (path, bytes) = self.read(file)?;
                Sky::map(&path, import::environment_from_bytes(&path, &bytes).span_of(file)?)
            }
            (None | Some(Kind::Constant), None, Some(colour), None) => {
                Sky::constant((*colour).into())
            }
            (None | Some(Kind::Sky), None, None, Some(sun)) => {
                Sky::daylight(sun.map(f32::to_radians)).span_of(entry)?
            }
            (Some(Kind::Sky), None, None, None) => {
                Sky::daylight(Sky::MORNING_SUN).span_of(entry)?
            }
            (Some(Kind::Model), None, None, None) => {
                Sky::new(SkySource::Model, self.own_environment.clone())
            }
            (None | Some(Kind::Studio | Kind::Default), None, None, None)
            | (Some(Kind::Product | Kind::Jewellery | Kind::Metal), None, None, None) => {
                let scene = &self.imported.scene;
                let framing = || Camera::framing(scene, 1.0, Camera::FRAMING_FOV);
                let camera = scene.cameras().first().cloned().unwrap_or_else(framing);
                match kind {
                    Some(Kind::Default) => Sky::default_for(scene, &camera),
                    Some(Kind::Product) => Sky::studio_for(Studio::Product, &camera),
                    Some(Kind::Jewellery) => Sky::studio_for(Studio::Jewellery, &camera),
                    Some(Kind::Metal) => Sky::studio_for(Studio::Metal, &camera),
                    _ => Sky::studio(&camera),
                }
            }
            _ => {
                let rule = "give one of `file` (kind \"map\"), `colour` (\"constant\") and `sun` (\"sky\")";
                return Err(rule).span_of(entry);
            }
        };
        sky.strength = strength.unwrap_or(sky.strength);
        sky.rotation = rotation.unwrap_or_default().to_radians();
        self.imported.scene.set_environment(sky.environment()).span_of(entry)?;
        Ok(sky)
    }
}
