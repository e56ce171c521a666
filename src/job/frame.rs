//! Renders one frame, saving its checkpoint as it goes, and outlasts the loss of a device.

use std::path::PathBuf;
use std::time::Duration;

use web_time::Instant;

use super::observer::JobObserver;
use super::output::OutputFile;
use crate::error::{Error, Result, require};
use crate::image::Metadata;
use crate::memory;
use crate::renderer::{
    Checkpoint, ControlFlow, RenderResult, Renderer, StoppingCriteria, note_glass,
};
use crate::scene::{Camera, Scene};
use crate::settings::Settings;

/// In a row, with nothing gained between them.
const MAX_LOSSES: u32 = 3;

pub(super) struct FrameRender<'a> {
    /// The scene's, for messages.
    pub name: Option<&'a str>,
    pub scene: &'a Scene,
    pub camera: &'a Camera,
    pub settings: Settings,
    pub criteria: StoppingCriteria,
    /// What tells the scene from others.
    pub metadata: Metadata,
    pub checkpoint: Option<PathBuf>,
    /// How often the samples are copied off the device, and to the checkpoint if there is one.
    pub snapshot_period: Duration,
    pub reports_progress: bool,
}

impl FrameRender<'_> {
    /// All that decides its pixels, if it goes on from this checkpoint.
    pub fn full_metadata(&self, checkpoint: &Checkpoint) -> Metadata {
        let settings = checkpoint.adapted(&self.settings);
        let mut metadata = self.criteria.metadata(self.metadata.clone(), self.camera, &settings);
        note_glass(self.scene, &settings, &mut metadata);
        metadata
    }

    fn starting_point(&self, observer: &mut impl JobObserver) -> Result<Checkpoint> {
        let Some(path) = self.checkpoint.as_ref().filter(|path| path.exists()) else {
            // The image is allocated only after its first tile, which may take hours.
            let [width, height] = self.settings.window().size();
            let bytes = self.criteria.image_bytes(&self.settings);
            memory::require_room(&format!("an image of {width}x{height}"), bytes)?;
            return Ok(Checkpoint::new(self.metadata.clone()));
        };
        let (checkpoint, name) = (Checkpoint::open(path)?, path.display());
        if let Some(difference) = checkpoint.metadata().difference(&self.full_metadata(&checkpoint))
        {
            return Err(Error::Invalid(format!(
                "{name} is a checkpoint of another render: {difference}. Delete it to start anew"
            )));
        }
        observer.resumed(path);
        let lacking = checkpoint.lacks(&self.full_metadata(&Checkpoint::default())).join(" or ");
        if !lacking.is_empty() {
            observer.warning(&format!(
                "{name} was begun without {lacking}, and goes on that way; delete it to start anew"
            ));
        }
        Ok(checkpoint)
    }

    /// None if the observer cancelled it.
    pub async fn render(
        &self,
        renderer: &mut Renderer,
        observer: &mut impl JobObserver,
    ) -> Result<Option<RenderResult>> {
        let Self { scene, camera, settings, criteria, .. } = self;
        let file = self.checkpoint.as_deref().map(OutputFile::claim).transpose()?;
        let mut checkpoint = self.starting_point(observer)?;
        // A request to end first pauses, so that the checkpoint is saved with samples that can go on.
        let (mut losses, mut request, mut is_cut_short) = (0, ControlFlow::Continue, false);
        while !checkpoint.is_finished() {
            let start = Instant::now();
            let next = |done| {
                if self.reports_progress && request == ControlFlow::Continue {
                    request = observer.progress(done);
                }
                match (is_cut_short, request) {
                    (true, _) => ControlFlow::Stop,
                    (_, ControlFlow::Continue) if start.elapsed() < self.snapshot_period => request,
                    _ => ControlFlow::Pause,
                }
            };
            match renderer.resume(scene, camera, settings, criteria, &mut checkpoint, next).await {
                Ok(()) => losses = 0,
                Err(Error::Device(cause))
                    if renderer.gpu().check().is_err() && losses < MAX_LOSSES =>
                {
                    let gpu = observer.replace_device(renderer.gpu()).await?;
                    observer.warning(&format!("{cause}; going on with a new device"));
                    renderer.move_to(&gpu)?;
                    losses += 1;
                    continue;
                }
                Err(error) => {
                    return Err(self.name.iter().fold(error, |error, name| error.about(name)));
                }
            }
            // A frame that was cut short must not replace the samples that could finish it.
            if let Some(file) = file.as_ref().filter(|_| !is_cut_short)
                && let Err(error) = file.write(|writer| checkpoint.write(writer))
            {
                if request == ControlFlow::Pause {
                    return Err(error);
                }
                observer.warning(&format!("{error}; the render goes on"));
            }
            if request == ControlFlow::Pause {
                return Ok(None);
            }
            is_cut_short |= request == ControlFlow::Stop && !checkpoint.is_finished();
            require!(
                !is_cut_short || criteria.part.is_none(),
                "a part must have all its samples, so none was written"
            );
        }
        let no_image = || Error::Invalid("the checkpoint holds no image".into());
        let mut result = checkpoint.into_result().ok_or_else(no_image)?;
        if is_cut_short {
            result.image.recipe.note("interrupted", "yes");
        }
        Ok(Some(result))
    }
}
