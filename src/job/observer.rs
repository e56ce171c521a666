//! How a caller follows and steers a job.

use std::path::Path;

use crate::error::Result;
use crate::gpu::Gpu;
use crate::renderer::{ControlFlow, RenderResult, Renderer};
use crate::settings::Traversal;

/// Hears what a [`RenderJob`](super::RenderJob) does, and can end it. Every method has a default.
/// `()` is an observer that ignores everything, and a closure is one that gets the progress.
#[allow(unused_variables)]
pub trait JobObserver {
    /// Gets the share of the current frame that is done, after each batch of samples.
    ///
    /// [`ControlFlow::Stop`] finishes the frame with the samples gathered, and [`ControlFlow::Pause`]
    /// cancels it. Both save the checkpoint, if there is one, and start no further frame.
    fn progress(&mut self, done: f64) -> ControlFlow {
        ControlFlow::Continue
    }

    /// Something has gone wrong, but the job goes on.
    fn warning(&mut self, message: &str) {}

    /// A frame goes on from this checkpoint.
    fn resumed(&mut self, checkpoint: &Path) {}

    /// A frame of a sequence is not rendered, because this file already holds it.
    fn skipped(&mut self, file: &Path) {}

    /// A frame has been written. An error ends the job.
    fn wrote(&mut self, file: &Path, result: &RenderResult, renderer: &Renderer) -> Result<()> {
        Ok(())
    }

    /// All the frames have been joined in this video or animated image, and their own files deleted.
    /// [`JobObserver::progress`] is asked while that goes on.
    fn wrote_video(&mut self, file: &Path, frames: u32) {}

    /// Opens a device in place of one that is lost; an error ends the job. By default it is on an
    /// adapter of the same name, and has the same tuning.
    fn replace_device(&mut self, lost: &Gpu) -> impl Future<Output = Result<Gpu>> {
        async {
            let info = lost.adapter_info();
            let name = format!("{} ({})", info.name, info.backend);
            let traversal =
                if lost.has_ray_queries() { Traversal::Hardware } else { Traversal::Software };
            Gpu::open_for(Some(&name), traversal).await?.with_tuning(*lost.tuning())
        }
    }
}

impl JobObserver for () {}

impl<F: FnMut(f64) -> ControlFlow> JobObserver for F {
    fn progress(&mut self, done: f64) -> ControlFlow {
        self(done)
    }
}
