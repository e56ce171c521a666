//! The open scene: where it came from, its edits, the view of it and the selection.

use super::history::{Change, History};
use super::navigation::Navigator;
use super::platform::Source;
use super::selection::Selection;
use crate::Camera;
use crate::import::{Edited, Imported, RenderOptions};

pub struct Document {
    pub(super) source: Box<dyn Source>,
    /// The file's contents before any edit.
    pub(super) imported: Imported,
    pub(super) history: History,
    pub(super) selection: Option<Selection>,
    /// The scene file that it was last saved as.
    pub(super) saved_as: Option<String>,
    pub navigator: Navigator,
}

impl Document {
    pub(super) fn new(source: impl Source, imported: Imported, mut edited: Edited) -> Self {
        Self {
            source: Box::new(source),
            imported,
            navigator: Navigator::new(&edited.scene, &mut edited.camera),
            history: History::new(edited),
            selection: None,
            saved_as: None,
        }
    }

    pub(super) fn name(&self) -> String {
        match &self.saved_as {
            Some(path) => path.rsplit(['/', '\\']).next().unwrap_or_default().into(),
            None => self.source.name(),
        }
    }

    pub fn edited(&self) -> &Edited {
        self.history.current()
    }

    pub fn is_unsaved(&self) -> bool {
        self.history.is_unsaved()
    }

    /// Moves the view. This is not an edit: it cannot be undone, and needs no saving.
    pub fn navigate(&mut self, step: impl FnOnce(&mut Navigator, &mut Camera)) {
        step(&mut self.navigator, &mut self.history.current_mut().camera);
    }

    /// Replaces the options on behalf of the host program. This is not an edit either.
    pub fn set_options(&mut self, options: RenderOptions) -> crate::Result<()> {
        options.validate().map(|()| self.history.current_mut().render = options)
    }

    pub(super) fn look_through(&mut self, camera: Camera) {
        let edited = self.history.current_mut();
        edited.camera = camera;
        self.navigator = Navigator::new(&edited.scene, &mut edited.camera);
    }

    /// Makes an edit that can be undone. One that fails changes nothing.
    pub(super) fn change<T>(
        &mut self,
        change: Change,
        edit: impl FnOnce(&mut Edited) -> crate::Result<T>,
    ) -> crate::Result<T> {
        self.history.change(change, edit)
    }

    pub(super) fn undo(&mut self) {
        self.history.undo();
        self.drop_stale_selection();
    }

    pub(super) fn redo(&mut self) {
        self.history.redo();
        self.drop_stale_selection();
    }

    fn drop_stale_selection(&mut self) {
        self.selection.take_if(|selection| !selection.exists_in(&self.history.current().scene));
    }
}
