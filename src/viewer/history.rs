//! The edited scene, with the versions that undo and redo return to.

use std::time::Duration;

use web_time::Instant;

use crate::SceneDocument;
use crate::document::Item;

/// Changes of one kind that follow each other this closely are undone together.
const GESTURE_GAP: Duration = Duration::from_millis(600);
const MAX_UNDO_STEPS: usize = 200;
/// Each step holds a copy of the instances, so huge scenes keep fewer.
const MAX_UNDO_INSTANCES: usize = 8 << 20;

/// What a change touches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// An item, or a selection that begins with it. No flag can express this, so it needs a scene file.
    Contents(Item),
    /// As `Contents`, by a command such as Add or Delete, which is always a step of its own.
    Command,
    Camera,
    Sky,
    Render,
    /// The animation's. However long it is played or scrubbed, that is one step.
    Time,
}

#[derive(Clone)]
struct Version {
    edited: SceneDocument,
    /// Unique to each edit; 0 is the file as opened.
    number: u64,
    has_new_contents: bool,
    /// Whether it was posed in haste, without the motion blur that its options ask for.
    lacks_blur: bool,
}

pub struct History {
    now: Version,
    saved_number: u64,
    versions: u64,
    undo: Vec<(Change, Version)>,
    redo: Vec<(Change, Version)>,
    /// The time of the last change, as long as further changes may join its undo step.
    gesture: Option<Instant>,
}

impl History {
    pub fn new(edited: SceneDocument) -> Self {
        Self {
            now: Version { edited, number: 0, has_new_contents: false, lacks_blur: false },
            saved_number: 0,
            versions: 0,
            undo: Vec::new(),
            redo: Vec::new(),
            gesture: None,
        }
    }

    pub fn current(&self) -> &SceneDocument {
        &self.now.edited
    }

    /// For changes that are not recorded: they make no undo step, and need no saving.
    pub fn current_mut(&mut self) -> &mut SceneDocument {
        &mut self.now.edited
    }

    /// Makes an edit that can be undone. One that fails changes nothing.
    pub fn change<T>(
        &mut self,
        change: Change,
        edit: impl FnOnce(&mut SceneDocument) -> crate::Result<T>,
    ) -> crate::Result<T> {
        let mut edited = self.now.edited.clone();
        let outcome = edit(&mut edited)?;
        validate(&edited)?;
        if change == Change::Sky {
            edited.scene.set_environment(edited.sky.environment())?;
        }
        self.versions += 1;
        let has_new_contents =
            self.now.has_new_contents || matches!(change, Change::Contents(_) | Change::Command);
        let lacks_blur = self.now.lacks_blur;
        let before = std::mem::replace(
            &mut self.now,
            Version { edited, number: self.versions, has_new_contents, lacks_blur },
        );

        let continues_gesture = (self.gesture.is_some() || change == Change::Time)
            && self.undo.last().is_some_and(|last| last.0 == change);
        if !continues_gesture || change == Change::Command {
            let max_steps = MAX_UNDO_STEPS
                .min(MAX_UNDO_INSTANCES / before.edited.scene.instances().len().max(1));
            self.undo.drain(..self.undo.len().saturating_sub(max_steps));
            self.undo.push((change, before));
        }
        self.redo.clear();
        self.gesture = Some(Instant::now());
        Ok(outcome)
    }

    /// Ends the current gesture at a new press, or at a pause while nothing is held.
    pub fn track_gesture(&mut self, pointer: &egui::PointerState) {
        let has_paused = |last: &mut Instant| !pointer.any_down() && last.elapsed() > GESTURE_GAP;
        self.gesture.take_if(|last| pointer.any_pressed() || has_paused(last));
    }

    /// It differs after every edit, undo and redo.
    pub fn version(&self) -> u64 {
        self.now.number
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

    /// The view stays where it is, unless the step was an edit of the camera.
    fn restore(&mut self, (change, mut version): (Change, Version)) -> (Change, Version) {
        if change != Change::Camera {
            version.edited.camera = self.now.edited.camera.clone();
        }
        self.gesture = None;
        (change, std::mem::replace(&mut self.now, version))
    }

    /// Whether materials, objects or lights differ from the file that was opened.
    pub fn has_new_contents(&self) -> bool {
        self.now.has_new_contents
    }

    /// It belongs to the present version, so that undo and redo bring it back.
    pub fn lacks_blur(&mut self) -> &mut bool {
        &mut self.now.lacks_blur
    }

    pub fn is_unsaved(&self) -> bool {
        self.now.number != self.saved_number
    }

    /// Forgets the steps so far.
    pub fn restart(&mut self, is_unsaved: bool, has_new_contents: bool) {
        self.now.has_new_contents = has_new_contents;
        (self.undo, self.redo, self.gesture) = Default::default();
        if !is_unsaved {
            self.mark_saved(self.now.number);
        }
    }

    pub fn mark_saved(&mut self, version: u64) {
        (self.saved_number, self.gesture) = (version, None);
    }
}

pub fn validate(edited: &SceneDocument) -> crate::Result<()> {
    edited.render.validate()?;
    edited.render.settings(&edited.scene).validate()
}
