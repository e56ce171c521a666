//! Lets a checkpoint from the first release go on. That release framed the whole scene, and did not
//! fit the default lighting to it, so the same command gave some scenes another picture.

use super::RenderJob;
use super::observer::JobObserver;
use crate::error::Result;
use crate::renderer::{Checkpoint, Renderer};

impl RenderJob {
    /// Changes to the first release's view and lighting if the checkpoint fits those alone.
    pub(super) fn follow_checkpoint(
        &mut self,
        renderer: &mut Renderer,
        observer: &mut impl JobObserver,
    ) -> Result<()> {
        let (Some(mut imported), Some(pattern)) = (self.imported.take(), self.checkpoint.clone())
        else {
            return Ok(());
        };
        let frames = self.frames().unwrap_or(1..=1);
        let mut paths = frames.map(|frame| (frame, self.frame_path(&pattern, frame)));
        let Some((frame, path)) = paths.find(|(_, path)| path.exists()) else { return Ok(()) };
        // A damaged one is reported when its frame is rendered.
        let Ok(checkpoint) = Checkpoint::open(&path) else { return Ok(()) };
        let mut fits = |job: &mut Self| -> Result<bool> {
            job.show(frame)?;
            let wanted = job.frame(renderer, frame, true).full_metadata(&checkpoint);
            Ok(checkpoint.metadata().difference(&wanted).is_none())
        };
        if fits(self)? {
            return Ok(());
        }
        imported.scene.has_first_defaults = true;
        imported.undo_default_smoothing();
        let mut earlier = Self::from_imported(self.name.as_deref().unwrap_or_default(), *imported)?;
        if fits(&mut earlier)? {
            observer.warning(&format!(
                "{} has an earlier release's default view and lighting, which are kept; delete it \
                 to get the present ones",
                path.display()
            ));
            (self.state, self.source, self.sequence) =
                (earlier.state, earlier.source, earlier.sequence);
        }
        Ok(())
    }
}
