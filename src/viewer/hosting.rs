//! What only the browser's element asks of the viewer. None of it is an edit.

use super::app::Viewer;
use super::notices::Severity;
use super::platform::Platform;
use crate::{Error, Sky};

impl<P: Platform> Viewer<P> {
    /// A paused viewer still loads files, but compiles no shaders and takes no samples.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.preview.is_paused = is_paused;
    }

    pub fn set_sky(&mut self, sky: Sky) -> crate::Result<()> {
        let document = self.document.as_mut().ok_or(Error::Invalid("no scene is open".into()))?;
        let edited = document.history.current_mut();
        edited.scene.set_environment(sky.environment())?;
        edited.sky = sky;
        Ok(())
    }

    pub fn clear_weights(&mut self) {
        (self.preview.weights, self.preview.weights_argument) = (None, None);
    }

    /// Declares that the scene as it stands needs no saving.
    pub fn mark_saved(&mut self) {
        self.document
            .iter_mut()
            .for_each(|document| document.history.mark_saved(document.history.version()));
    }

    /// Shows a message among the viewer's own.
    pub fn notify(&mut self, severity: Severity, text: &str) {
        self.notices.push(severity, text);
    }
}
