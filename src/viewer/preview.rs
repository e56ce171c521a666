//! The progressive picture of the open scene, and the display choices that no scene file holds.

use super::document::Document;
use super::platform::Platform;
use super::screen::Screen;
use crate::scene::Revisions;
use crate::{
    Activity, Channel, DisplaySettings, Error, RenderOptions, Scene, StoppingCriteria, Viewport,
    Weights,
};

/// By default the viewer gathers this many times the samples of a still.
const SAMPLES_FACTOR: u32 = 4;

/// A scene's revisions, whether it has a ground, and its section.
type Staging = (Revisions, bool, Option<crate::Section>);

pub struct Preview {
    /// None while there is no device.
    pub screen: Option<Screen>,
    /// The picture's size in pixels.
    pub size: [u32; 2],
    pub channel: Channel,
    /// Whether earlier frames are reused while the camera moves.
    pub temporal: bool,
    pub times_passes: bool,
    /// Whether nobody can see the picture, so that it is not rendered.
    pub is_paused: bool,
    pub weights: Option<Weights>,
    /// The value of `--weights`, unless the command line finds them by itself.
    pub weights_argument: Option<String>,
    /// Where the user has said that an image should go.
    pub image_path: Option<String>,
    /// The edited scene with its section and its ground, and what that was made from.
    staged: Option<(Staging, Scene)>,
}

/// How far the picture has got.
pub struct RenderProgress {
    /// `Compiling` until there is something to show.
    pub activity: Activity,
    pub samples: u32,
    /// The samples at which the picture is finished.
    pub goal: u32,
}

impl Preview {
    pub fn new() -> Self {
        Self {
            screen: None,
            size: [1280, 720],
            channel: Channel::Colour,
            temporal: true,
            times_passes: false,
            is_paused: false,
            weights: None,
            weights_argument: None,
            image_path: None,
            staged: None,
        }
    }

    pub fn viewport(&self) -> Option<&Viewport> {
        self.screen.as_ref()?.viewport.as_ref()
    }

    /// The samples at which the picture is finished.
    pub fn sample_goal(&self, document: &Document) -> u32 {
        let default = self
            .screen
            .as_ref()
            .map(|screen| SAMPLES_FACTOR * StoppingCriteria::suiting(&screen.gpu).samples);
        document.edited().render.sample_limit(default.unwrap_or(1))
    }

    /// The size of a still that matches the picture.
    pub fn image_size(&self, document: &Document) -> [u32; 2] {
        document.edited().fixed_size().unwrap_or(self.size)
    }

    /// The render options, with the exposure that is on the screen.
    pub fn shown_options(&self, document: &Document) -> RenderOptions {
        let mut options = document.edited().render.only(|option| option.is_interactive());
        options.exposure = options.exposure.or(document.shown_exposure());
        // The option waits for something to put a ground under.
        options.ground.take_if(|_| !has_subject(&document.edited().scene));
        options
    }

    pub fn progress(&self, document: &Document) -> Option<RenderProgress> {
        let screen = self.screen.as_ref()?;
        Some(RenderProgress {
            activity: screen.texture().map_or(Activity::Compiling, |_| screen.activity),
            samples: screen.viewport.as_ref()?.samples() as u32,
            goal: self.sample_goal(document),
        })
    }

    /// Renders one frame. If that fails, it undoes the last edit, or else stops rendering.
    pub fn render<P: Platform>(
        &mut self,
        context: &egui::Context,
        document: &mut Document,
    ) -> crate::Result<()> {
        if self.is_paused {
            return Ok(());
        }
        let outcome = self.update::<P>(context, document);
        if let Some(viewport) = self.viewport() {
            document.metered_exposure = viewport.metered_exposure().or(document.metered_exposure);
        }
        let Some(screen) = &mut self.screen else { return Ok(()) };
        match outcome {
            Ok(()) => {}
            // The program sees the lost device too, and opens another.
            Err(Error::Device(_)) if screen.gpu.check().is_err() => context.request_repaint(),
            Err(error) => {
                if document.history.can_undo() && !matches!(error, Error::Device(_)) {
                    document.undo();
                } else {
                    screen.viewport = None;
                }
                return Err(error);
            }
        }
        Ok(())
    }

    fn update<P: Platform>(
        &mut self,
        context: &egui::Context,
        document: &Document,
    ) -> crate::Result<()> {
        let (edited, display) = (document.edited(), self.display_settings(document));
        // Making it anew in every frame would restart the picture.
        let (has_ground, section) = (
            edited.render.ground == Some(true) && has_subject(&edited.scene),
            edited.render.section(),
        );
        let is_staged = has_ground || section.is_some();
        let inputs = (edited.scene.revisions, has_ground, section);
        self.staged.take_if(|(known, _)| *known != inputs);
        if is_staged && self.staged.is_none() {
            let mut edited = edited.clone();
            edited.render.ground = Some(has_ground);
            self.staged = Some((inputs, edited.scene_to_render()?));
        }
        let scene = self.staged.as_ref().map_or(&edited.scene, |(_, scene)| scene);
        let mut options = edited.render.only(|option| option.is_interactive());
        options.resize(self.size);
        let settings = options.settings(scene);
        let Some(screen) = &mut self.screen else { return Ok(()) };
        screen.update::<P>(context, scene, &edited.camera_to_render(), &settings, &display)
    }

    fn display_settings(&self, document: &Document) -> DisplaySettings {
        let options = &document.edited().render;
        let (exposure, tone) = options.grade();
        DisplaySettings {
            exposure,
            tone,
            white_balance: options.white_balance(),
            background: options.loaded_background(),
            samples: self.sample_goal(document),
            time: options.time_limit(),
            noise: options.noise,
            denoise: options.denoiser(self.weights.is_some()),
            weights: self.weights.clone(),
            channel: self.channel,
            temporal: self.temporal,
            times_passes: self.times_passes,
            ..DisplaySettings::default()
        }
    }
}

fn has_subject(scene: &Scene) -> bool {
    scene
        .visible_instances()
        .any(|(_, instance)| scene.bounds_of(instance).is_some_and(|own| !own.is_empty()))
}
