//! The open scene, and its edits with undo and redo.

use std::time::Duration;

use rayfront::import::{Edited, Imported};
use rayfront::{Camera, InstanceId, LightId, MaterialId};
use web_time::Instant;

use super::navigation::Navigator;
use crate::platform::Source;

/// Changes of one kind that follow each other this closely are undone together.
const GESTURE_GAP: Duration = Duration::from_millis(600);
const MAX_UNDO_STEPS: usize = 200;
/// Each step holds a copy of the instances, so huge scenes keep fewer.
const MAX_UNDO_INSTANCES: usize = 8 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Selection {
    /// With the material of the part that was picked.
    Instance(InstanceId, Option<MaterialId>),
    Material(MaterialId),
    Light(LightId),
}

/// What a change touches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// What only a scene file can hold.
    Contents(Selection),
    Addition,
    Camera,
    Sky,
    Render,
}

#[derive(Clone)]
struct Version {
    edited: Edited,
    /// Tells the states that edits have led to apart; 0 is the file as opened.
    number: u64,
    has_new_contents: bool,
}

pub struct Document {
    pub source: Source,
    pub imported: Imported,
    pub navigator: Navigator,
    /// The scene file that it was last saved as.
    pub saved_as: Option<String>,
    now: Version,
    saved_number: u64,
    versions: u64,
    undo: Vec<(Change, Version)>,
    redo: Vec<(Change, Version)>,
    /// When the last change was made, while more may join it.
    gesture: Option<Instant>,
}

impl Document {
    pub fn new(source: Source, imported: Imported, mut edited: Edited) -> Self {
        Self {
            source,
            imported,
            navigator: Navigator::new(&edited.scene, &mut edited.camera),
            saved_as: None,
            now: Version { edited, number: 0, has_new_contents: false },
            saved_number: 0,
            versions: 0,
            undo: Vec::new(),
            redo: Vec::new(),
            gesture: None,
        }
    }

    pub fn name(&self) -> String {
        match &self.saved_as {
            Some(path) => path.rsplit(['/', '\\']).next().unwrap_or_default().into(),
            None => self.source.name(),
        }
    }

    pub fn edited(&self) -> &Edited {
        &self.now.edited
    }

    /// Moving the view is no edit: it is not undone, and asks for no saving.
    pub fn navigate(&mut self, step: impl FnOnce(&mut Navigator, &mut Camera)) {
        step(&mut self.navigator, &mut self.now.edited.camera);
    }

    /// Nor is what the page around the viewer asks for.
    #[cfg(target_family = "wasm")]
    pub fn impose(&mut self, options: rayfront::import::RenderOptions) -> rayfront::Result<()> {
        options.validate().map(|()| self.now.edited.render = options)
    }

    pub fn look_through(&mut self, camera: Camera) {
        let edited = &mut self.now.edited;
        edited.camera = camera;
        self.navigator = Navigator::new(&edited.scene, &mut edited.camera);
    }

    /// Makes an edit that can be undone. One that fails changes nothing.
    pub fn change<T>(
        &mut self,
        change: Change,
        edit: impl FnOnce(&mut Edited) -> rayfront::Result<T>,
    ) -> rayfront::Result<T> {
        let mut edited = self.now.edited.clone();
        let outcome = edit(&mut edited)?;
        edited.render.validate()?;
        if change == Change::Sky {
            edited.scene.set_environment(edited.sky.environment())?;
        }
        self.versions += 1;
        let has_new_contents =
            self.now.has_new_contents || matches!(change, Change::Contents(_) | Change::Addition);
        let before = std::mem::replace(
            &mut self.now,
            Version { edited, number: self.versions, has_new_contents },
        );

        let goes_on =
            self.gesture.is_some() && self.undo.last().is_some_and(|last| last.0 == change);
        if !goes_on || change == Change::Addition {
            let most = MAX_UNDO_STEPS
                .min(MAX_UNDO_INSTANCES / before.edited.scene.instances().len().max(1));
            self.undo.drain(..self.undo.len().saturating_sub(most));
            self.undo.push((change, before));
        }
        self.redo.clear();
        self.gesture = Some(Instant::now());
        Ok(outcome)
    }

    /// Ends the current gesture at a new press, or at a pause while nothing is held.
    pub fn watch_pointer(&mut self, pointer: &egui::PointerState) {
        let has_paused = |last: &mut Instant| !pointer.any_down() && last.elapsed() > GESTURE_GAP;
        self.gesture.take_if(|last| pointer.any_pressed() || has_paused(last));
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub fn undo(&mut self) {
        let undone = self.undo.pop().map(|step| self.restore(step));
        self.redo.extend(undone);
    }

    pub fn redo(&mut self) {
        let redone = self.redo.pop().map(|step| self.restore(step));
        self.undo.extend(redone);
    }

    fn restore(&mut self, (change, mut version): (Change, Version)) -> (Change, Version) {
        if change != Change::Camera {
            version.edited.camera = self.now.edited.camera.clone();
        }
        self.gesture = None;
        (change, std::mem::replace(&mut self.now, version))
    }

    pub fn holds(&self, selection: Selection) -> bool {
        let scene = &self.edited().scene;
        match selection {
            Selection::Instance(id, _) => id.index() < scene.instances().len(),
            Selection::Material(id) => id.index() < scene.materials().len(),
            Selection::Light(id) => id.index() < scene.lights().len(),
        }
    }

    /// Whether materials, objects or lights differ from the file that was opened.
    pub fn has_new_contents(&self) -> bool {
        self.now.has_new_contents
    }

    pub fn is_unsaved(&self) -> bool {
        self.now.number != self.saved_number
    }

    pub fn mark_saved(&mut self, path: String) {
        (self.saved_as, self.saved_number, self.gesture) = (Some(path), self.now.number, None);
    }
}
