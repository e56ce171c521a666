//! Reads the open file again, because an option has changed what it shows.

use std::sync::Arc;

use super::document::{Document, SceneFiles};
use super::framing;
use super::history::Change;
use super::load::{LoadRequest, LoadedScene};
use crate::import::{self, Imported};
use crate::{Camera, OptionGroup, OptionInfo, Overrides, RenderOptions, Sky};

/// What is carried over to the scene that is read anew.
#[derive(Clone)]
pub struct Reopening {
    options: RenderOptions,
    camera: Camera,
    sky: Sky,
    /// None if the file itself will do.
    edits: Option<Arc<Edits>>,
    /// Whether the model will be somewhere else, so that the view must find it again.
    reframes: bool,
    /// Whether the result has changes that are in no file.
    is_edit: bool,
}

/// The edited scene as the text of a scene file, whose paths are the document's.
pub struct Edits {
    text: String,
    files: SceneFiles,
    /// What was known of the opened file, without its scene.
    opened: Imported,
}

impl Edits {
    pub fn load(&self, request: &LoadRequest) -> Result<LoadedScene, String> {
        let options = request.import_options();
        let read = import::from_bytes(
            "scene.toml",
            self.text.as_bytes(),
            &|path| self.files.read(path),
            &options,
        );
        let Imported { name, files, archive, variants, scenes, clips, .. } = self.opened.clone();
        let loaded = read.and_then(|read| {
            request.build(Imported { name, files, archive, variants, scenes, clips, ..read })
        });
        loaded.map_err(|error| format!("Your edits do not fit that choice: {error}"))
    }
}

impl Reopening {
    pub fn new(document: &Document, options: RenderOptions, is_edit: bool) -> crate::Result<Self> {
        let edited = document.edited();
        // The lights keep the sizes that options gave them. The sky is carried over as it is.
        let is_lighting = |option: &OptionInfo| option.group() == OptionGroup::Lighting;
        let mut carried = document.imported.render.only(is_lighting);
        carried.take_sky();
        carried.light_strength = Some(edited.scene.light_strength()).filter(|&times| times != 1.0);
        Overrides::from(options).edit(&mut carried);
        let mut edits = None;
        if document.history.has_new_contents() {
            let text =
                document.imported.scene_file(&document.source.name(), edited, &str::to_owned)?;
            let opened = Imported {
                scene: Default::default(),
                origin: Default::default(),
                ..document.imported.clone()
            };
            edits = Some(Arc::new(Edits { text, files: document.files(), opened }));
            // The text has each light's size.
            (carried.light_radius, carried.light_angle) = (None, None);
        }
        Ok(Self {
            reframes: (carried.up, &carried.scene) != (edited.render.up, &edited.render.scene),
            options: carried,
            camera: edited.camera.clone(),
            sky: edited.sky.clone(),
            edits,
            is_edit: is_edit || document.is_unsaved(),
        })
    }

    pub fn edits(&self) -> Option<Arc<Edits>> {
        self.edits.clone()
    }

    /// Every option, so that none of the file's own comes back.
    pub fn overrides(&self) -> Overrides {
        let mut overrides = Overrides::from(self.options.clone());
        let unset = RenderOptions::ALL.iter().filter(|option| option.get(&self.options).is_none());
        unset.for_each(|option| overrides.unset(option));
        overrides
    }

    /// `size` is the picture's.
    pub fn restore(self, document: &mut Document, size: [u32; 2]) -> crate::Result<()> {
        document.change(Change::Sky, |edited| {
            edited.sky = self.sky;
            Ok(())
        })?;
        document.history.restart(self.is_edit, self.edits.is_some());
        document.look_through(self.camera);
        if self.reframes {
            framing::frame_all(document, size);
        }
        Ok(())
    }
}
