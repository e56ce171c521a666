//! Writes a scene file: the entries that a scene came from, with the edits made to it since.

mod keys;
mod materials;
mod models;

use super::SceneDocument;
use crate::error::{Error, Result};
use crate::import::Imported;
use crate::lighting::{Sky, SkySource};
use crate::options::{BackgroundChoice, RenderOptions};
use crate::scene::{Camera, Geometry, MaterialId, Scene, Studio, Visibility};
use crate::scene_file::entries::*;
use crate::scene_file::light::LightEntry;
use crate::scene_file::values::unspanned;
use crate::scene_file::visibility::Hideable;
use crate::scene_file::volume::is_volume_file;
use crate::scene_file::{Origin, PlacedModel, VERSION};
use materials::MaterialNames;

/// The camera that a saved file opens on.
pub(super) const SAVED_VIEW: &str = "Saved view";

impl Imported {
    /// The text of a scene file that opens as `document`. `name` is that of the file which was
    /// imported, and `relocate` turns a path from that file's folder into one from the new file's.
    pub fn scene_file(
        &self,
        name: &str,
        document: &SceneDocument,
        relocate: &dyn Fn(&str) -> String,
    ) -> Result<String> {
        let mut file =
            self.origin.contents().map(|contents| contents.file.clone()).unwrap_or_default();
        let before = self.unedited(document)?;
        let mut models = models::worth_saving(document);
        // That is where a reader numbers them.
        models.sort_by_key(|model| is_volume_file(model.file()));
        let names =
            materials::record(&mut file, &before, self.scene.materials().len(), document, &models)?;
        let entries = models.iter().map(|model| models::entry(model, &before, document, &names));
        file.model = entries.map(|entry| entry.map(unspanned)).collect::<Result<_>>()?;
        if let (Origin::Model, Some(opened)) = (&self.origin, document.models.first()) {
            let paths = file.model.iter_mut().filter_map(|model| model.get_mut().file.as_mut());
            paths
                .filter(|path| path.get_ref() == opened.file())
                .for_each(|path| *path.get_mut() = name.into());
        }
        record_shapes(&mut file, &self.scene, document, &names)?;
        record_lights(&mut file, &self.scene, document)?;
        record_cameras(&mut file, document);

        file.version = VERSION;
        let relocate = |path: &str| relocate(&path.replace('\\', "/"));
        let picture = document.render.background.as_ref().and_then(BackgroundChoice::path);
        let picture = picture.map(|path| relocate(&path.to_string_lossy()));
        let render = RenderOptions {
            background: picture
                .map(BackgroundChoice::picture)
                .or(document.render.background.clone()),
            light_strength: Some(document.scene.light_strength()).filter(|&times| times != 1.0),
            ..document.render.clone()
        };
        file.render = (render != RenderOptions::default()).then(|| unspanned(render));
        file.environment =
            Some(unspanned(environment_entry(&saved_sky(document), &document.camera)));
        file.paths_mut().for_each(|path| *path = relocate(path));
        file.write_models_as_volumes();
        toml::to_string(&file).map_err(|error| Error::Invalid(error.to_string()))
    }

    /// The document's scene as it would open if the file recorded no changes to materials, objects or
    /// lights. A pose is no such change: the file says its time.
    fn unedited(&self, document: &SceneDocument) -> Result<Scene> {
        let mut scene = document.scene.clone();
        if self
            .scene
            .meshes()
            .any(|(id, _)| scene.is_mesh_hidden(id) != self.scene.is_mesh_hidden(id))
        {
            return Err(Error::Invalid(
                "a scene file cannot hold the hiding or showing of a mesh".into(),
            ));
        }
        for (id, material) in self.scene.materials() {
            scene.set_material(id, material.clone())?;
        }
        for model in &document.models {
            let is_added = model.contents.materials.start >= self.scene.materials().len();
            let given = model.contents.materials.clone().zip(&model.contents.given_materials);
            for (index, material) in given.filter(|_| is_added) {
                scene.set_material(MaterialId(index as u32), material.clone())?;
            }
            model.reset(&mut scene)?;
            if let (Some(animation), Some(seconds)) =
                (PlacedModel::animation(std::slice::from_ref(model)), document.render.moment())
            {
                animation.pose(&mut scene, seconds)?;
            }
        }
        Ok(scene)
    }
}

/// The shapes that were `read` from the file come first in the scene, and keep their entries.
fn record_shapes(
    file: &mut SceneFile,
    read: &Scene,
    document: &SceneDocument,
    names: &MaterialNames,
) -> Result<()> {
    let (entries, scene) = (std::mem::take(&mut file.shape), &document.scene);
    let is_own = |index| document.model_with(index, PlacedModel::instances).is_none();
    for (id, instance) in scene.instances().filter(|(id, _)| is_own(id.index())) {
        let Geometry::Shape(shape, _) = instance.geometry else {
            return Err(Error::Invalid("a mesh that is from no file cannot be saved".into()));
        };
        let known = entries.get(id.index()).zip(read.try_instance(id).ok());
        let mut entry = known.map(|(entry, _)| entry.get_ref().clone()).unwrap_or_default();
        entry.name = Some(instance.name.clone()).filter(|name| !name.is_empty());
        entry.set_shape(shape);
        entry.record_visibility(
            known.map_or(Visibility::ALL, |(_, was)| was.visibility),
            instance.visibility,
        );
        entry.material = names.of(scene.rendered_materials(id)[0]);
        entry.visible = scene.is_instance_hidden(id).then_some(false);
        if known.is_none_or(|(_, was)| was.transform != instance.transform) {
            entry.set_transform(instance.transform);
        }
        file.shape.push(unspanned(entry));
    }
    Ok(())
}

fn record_lights(file: &mut SceneFile, read: &Scene, document: &SceneDocument) -> Result<()> {
    let (entries, scene) = (std::mem::take(&mut file.light), &document.scene);
    let is_own = |index| document.model_with(index, PlacedModel::lights).is_none();
    for (id, light) in scene.lights().filter(|(id, _)| is_own(id.index())) {
        let unchanged =
            entries.get(id.index()).filter(|_| read.try_light(id).is_ok_and(|was| was == light));
        let mut entry =
            unchanged.map_or_else(|| LightEntry::of(light), |entry| Ok(entry.get_ref().clone()))?;
        entry.visible = scene.is_light_hidden(id).then_some(false);
        file.light.push(unspanned(entry));
    }
    Ok(())
}

fn record_cameras(file: &mut SceneFile, document: &SceneDocument) {
    let entries = std::mem::take(&mut file.camera);
    let view = Camera { name: SAVED_VIEW.into(), ..document.camera.clone() };
    let own = document.scene.cameras().iter().enumerate();
    let own =
        own.filter(|(index, camera)| document.is_own_camera(*index) && camera.name != SAVED_VIEW);
    for camera in [&view].into_iter().chain(own.map(|(_, camera)| camera)) {
        // Motion comes from the shutter, and is no edit.
        let camera = &Camera { motion: Vec::new(), ..camera.clone() };
        let unchanged =
            entries.iter().find(|entry| entry.get_ref().camera().is_ok_and(|was| was == *camera));
        file.camera.push(unchanged.cloned().unwrap_or_else(|| unspanned(CameraEntry::of(camera))));
    }
}

/// "The model's own" sky is black until a model has one, and must stay so when such a model is added.
fn saved_sky(document: &SceneDocument) -> Sky {
    let SceneDocument { sky, models, .. } = document;
    let is_black =
        *sky.source() == SkySource::Model && sky.environment().radiance == glam::Vec3::ZERO;
    match is_black && models.iter().any(|model| model.contents.has_environment) {
        true => Sky::constant(glam::Vec3::ZERO),
        false => sky.clone(),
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
        SkySource::Map(file) => entry.file = Some(unspanned(file.clone())),
    }
    entry
}
