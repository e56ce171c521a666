//! A scene's load: what the viewer asks a platform for, and what it gets back.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use glam::Vec3;

use super::file_kinds::has_extension;
use super::history;
use crate::import::{self, Imported, Resources};
use crate::{Overrides, PreparedScene, SceneDocument};

pub struct LoadedScene {
    pub imported: Imported,
    pub edited: SceneDocument,
    pub(super) prepared: PreparedScene,
}

/// Whether the file says itself how it is lit, as a scene file does and a plain model does not.
pub fn brings_sky(imported: &Imported) -> bool {
    import::is_scene_file(&imported.name)
        || imported.archive.is_some()
        || imported.model_names().into_iter().any(|name| has_extension(name, "pbrt"))
        || imported.scene.environment().radiance != Vec3::ZERO
}

/// What the background work needs to know. Clones share its progress.
#[derive(Clone)]
pub struct LoadRequest {
    /// The picture's width over its height, for framing a scene that has no camera.
    aspect: f32,
    texture_limit: u32,
    overrides: Overrides,
    is_reopening: bool,
    is_building: Arc<AtomicBool>,
}

impl LoadRequest {
    pub(super) fn new(
        aspect: f32,
        texture_limit: u32,
        overrides: Overrides,
        is_reopening: bool,
    ) -> Self {
        Self { aspect, texture_limit, overrides, is_reopening, is_building: Arc::default() }
    }

    /// What to read a scene's file with.
    pub fn import_options(&self) -> import::Options {
        self.overrides.clone().into()
    }

    /// The demo, as if it had been read with those.
    pub fn demo(&self) -> Imported {
        Imported::demo_with(&self.overrides)
    }

    pub fn empty(&self) -> Imported {
        Imported::empty_with(&self.overrides)
    }

    /// Reads several models as one scene, without a file system.
    pub fn assembly(&self, paths: &[String], resources: &Resources) -> crate::Result<Imported> {
        import::assembly_from(paths, resources, &self.import_options())
    }

    /// Whether it is the open scene that is being read again.
    pub fn is_reopening(&self) -> bool {
        self.is_reopening
    }

    /// Reports that the file has been read, and that its trees are being built.
    pub fn mark_building(&self) {
        self.is_building.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_building(&self) -> bool {
        self.is_building.load(Ordering::Relaxed)
    }

    /// Prepares an imported scene for the device.
    pub fn build(&self, imported: Imported) -> crate::Result<LoadedScene> {
        self.mark_building();
        let aspect = imported
            .render
            .fixed_size()
            .map_or(self.aspect, |[width, height]| width as f32 / height as f32);
        let edited = imported.edit(aspect)?;
        history::validate(&edited)?;
        let prepared = PreparedScene::new(&edited.scene, self.texture_limit)?;
        Ok(LoadedScene { imported, edited, prepared })
    }
}
