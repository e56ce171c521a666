//! Runs a render from its options to its files: a still or a sequence, whole or as a part.

mod bake;
mod baked;
mod builder;
mod darkness;
mod ffmpeg;
mod file_set;
mod format;
mod frame;
mod metadata;
mod migration;
mod no_effect;
mod observer;
mod output;
mod radiance;
mod run;
mod sequence;
mod starts;
mod video;
mod views;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use baked::{Baked, BakedObject};
pub use builder::JobBuilder;
pub use file_set::FileSet;
pub use format::{ImageFormat, VideoFormat};
pub use observer::JobObserver;
pub use output::OutputFile;
use sequence::Sequence;
use views::Views;

use crate::animation::Animation;
use crate::error::{Result, require};
use crate::image::Metadata;
use crate::import::{self, Imported};
use crate::lighting::{Sky, SkySource};
use crate::options::{EnvironmentChoice, OptionGroup, Overrides, RenderOptions};
use crate::scene::{Camera, EnvironmentMap, Outline, Scene};

/// How often the samples are copied off the device, unless a checkpoint asks for another time.
const SNAPSHOT_PERIOD: Duration = Duration::from_secs(60);

/// A render, described by a scene and its [`RenderOptions`]. It does what `rayfront render` does:
/// stills, sequences and parts, with checkpoints, and it goes on with a new device if one is lost.
///
/// ```no_run
/// use rayfront::{Gpu, RenderJob, RenderOptions, Renderer};
///
/// # pollster::block_on(async {
/// let mut options = RenderOptions::default();
/// (options.ground, options.transparent) = (Some(true), Some(true));
/// let mut job = RenderJob::open("model.glb", options)?;
/// let mut renderer = Renderer::new(&Gpu::open(None).await?)?;
/// job.run(&mut renderer, "out.png", &mut ()).await?;
/// # rayfront::Result::<()>::Ok(()) }).unwrap();
/// ```
#[derive(Clone, Debug)]
pub struct RenderJob {
    state: FrameState,
    /// For messages.
    name: Option<String>,
    /// What tells the scene from others. None if only its contents can.
    source: Option<Metadata>,
    /// Kept until the first render, in case its checkpoint needs other defaults.
    imported: Option<Box<Imported>>,
    /// The files that the scene was read from.
    scene_files: Vec<PathBuf>,
    /// The options that the caller chose, and not a scene file.
    overrides: RenderOptions,
    sequence: Option<Sequence>,
    warnings: Vec<String>,
    checkpoint: Option<PathBuf>,
    snapshot_period: Duration,
    /// The stops and the illuminant for a whole sequence, since metering each frame would make it flicker.
    sequence_exposure: Option<(f32, glam::Vec3)>,
    /// Whether the scene has proved to be past the limits of hardware traversal.
    needs_software: bool,
    has_warned_of_darkness: bool,
    shown_scene_warnings: Vec<String>,
}

/// What is rendered, as it stands in the current frame.
#[derive(Clone, Debug)]
struct FrameState {
    scene: Scene,
    camera: Camera,
    options: RenderOptions,
    animation: Option<Animation>,
}

impl FrameState {
    fn aspect(&self) -> f32 {
        let [width, height] = self.options.settings(&self.scene).size;
        width as f32 / height as f32
    }
}

fn read_map(path: &Path) -> Result<Arc<EnvironmentMap>> {
    import::load_environment(path).map(Arc::new)
}

impl RenderJob {
    /// Loads a model or a scene file. The overrides take the place of the file's own options.
    pub fn open(path: impl AsRef<Path>, overrides: impl Into<Overrides>) -> Result<Self> {
        let (path, overrides) = (path.as_ref(), overrides.into());
        overrides.values().validate()?;
        let imported = import::load(path, &overrides.into())?;
        Self::from_imported(&path.display().to_string(), imported)
    }

    /// For what [`import`] has read, with the options in its `render`. `name` is for messages.
    ///
    /// Parts and checkpoints know the scene by the files that it was read from. For a scene that has
    /// been edited since, use [`RenderJob::new`].
    pub fn from_imported(name: &str, imported: Imported) -> Result<Self> {
        let job = Self::lit(name, &imported, |camera| imported.sky(camera), read_map)?;
        Ok(Self { imported: Some(Box::new(imported)), ..job })
    }

    /// As [`RenderJob::from_imported`], with the arguments of [`Imported::document_for`].
    fn lit(
        name: &str,
        imported: &Imported,
        own_sky: impl FnOnce(&Camera) -> Sky,
        read_map: impl FnOnce(&Path) -> Result<Arc<EnvironmentMap>>,
    ) -> Result<Self> {
        let (options, animation) = (imported.render.clone(), imported.animation.clone());
        let warnings = imported.warnings.clone();
        let state = FrameState {
            scene: imported.scene.clone(),
            camera: Camera::default(),
            options,
            animation,
        };
        let mut source = Metadata::default();
        source.note("scene", format_args!("{:08x}", imported.digest));
        let build = || {
            state.options.validate()?;
            let remains = state.options.remains_of(&state.scene)?;
            let camera = state.options.camera_for(&remains, state.aspect())?;
            let document = imported.document_for(camera, own_sky, read_map)?;
            let scene = document.scene_to_render()?;
            let is_in_studio = document.sky.source().is_studio();
            imported.note_lighting(&document.sky, &mut source);
            let is_own = *document.sky.source() == SkySource::Model;
            let warning = (!is_own).then(|| darkness::outshone_sky(&scene)).flatten();
            let state = FrameState { scene, camera: document.camera, ..state };
            // A scene file's own studio stays where it is for the file's cameras.
            let is_placed = imported.origin.sky().is_some()
                && state.options.env.is_none()
                && state.options.camera.is_some();
            let views = Views::plan(&state, is_in_studio && !is_placed)?;
            let mut job = Self::of(state, views, is_in_studio, false)?;
            job.warnings.extend(warning);
            Result::<_>::Ok(job)
        };
        let mut job = build().map_err(|error| error.about(name))?;
        (job.scene_files, job.overrides) = (imported.files.clone(), imported.overridden());
        let unused = job.overrides.without_effect_on(job.scene(), job.camera(), job.options());
        job.warnings
            .splice(..0, [warnings, imported.options_without_effect(None), unused].concat());
        job.warnings.iter_mut().for_each(|warning| *warning = format!("{name}: {warning}"));
        Ok(Self { name: Some(name.into()), source: Some(source), ..job })
    }

    /// For a scene that was built or edited in code. Camera and lighting options change the camera
    /// and the scene; those about reading a file do nothing.
    ///
    /// Parts and checkpoints know the scene by a checksum of its contents.
    pub fn new(scene: Scene, camera: Camera, options: RenderOptions) -> Result<Self> {
        Self::under(SkySource::Model, scene, camera, options)
    }

    /// As [`RenderJob::new`], where the scene's environment came from `source`. The ground depends on that.
    pub(crate) fn under(
        mut source: SkySource,
        mut scene: Scene,
        camera: Camera,
        options: RenderOptions,
    ) -> Result<Self> {
        options.validate()?;
        require!(options.camera.is_none(), "a job that is given its camera cannot choose another");
        let is_fitted =
            options.names_view() || (options.padding.is_some() && options.frames_subject(&scene));
        let camera = if is_fitted {
            let [width, height] = options.settings(&scene).size;
            options.refit(camera, &Outline::of(&scene), width as f32 / height as f32)?
        } else {
            options.adjust_camera(camera, || scene.subject_bounds().centre())?
        };
        if options.given().any(|option| option.group() == OptionGroup::Lighting) {
            let own = || Sky::new(SkySource::Model, scene.environment().clone());
            let sky = options.sky_over(own, &scene, &camera, read_map)?;
            source = sky.source().clone();
            scene.set_environment(sky.environment())?;
            options.adjust_lights(&mut scene)?;
        }
        options.load_background()?;
        options.cut(&mut scene)?;
        options.add_ground(&mut scene, &source)?;
        let unused = options.without_effect_on_built(&scene, &camera);
        let state = FrameState { scene, camera, options, animation: None };
        let views = Views::plan(&state, source.is_studio())?;
        let mut job = Self::of(state, views, source.is_studio(), !is_fitted)?;
        job.warnings.extend(unused);
        Ok(job)
    }

    fn of(
        mut state: FrameState,
        views: Option<Views>,
        is_in_studio: bool,
        has_fixed_camera: bool,
    ) -> Result<Self> {
        state.options.size = state.options.size.or(state.camera.usual_size());
        state.options.settings(&state.scene).validate()?;
        let section_warning = state.scene.section_warning().map(String::from);
        let sequence = match views {
            Some(views) => Some(Sequence::of_views(views, &state)?),
            None => Sequence::plan(&mut state, is_in_studio, has_fixed_camera)?,
        };
        let is_static = state.options.frames.is_some()
            && sequence.as_ref().is_some_and(|sequence| !sequence.is_turntable())
            && state.animation.is_none();
        let warning = is_static.then(|| "nothing moves in these frames; try --turntable".into());
        Ok(Self {
            scene_files: Vec::new(),
            overrides: state.options.clone(),
            state,
            name: None,
            source: None,
            imported: None,
            sequence,
            warnings: warning.into_iter().chain(section_warning).collect(),
            checkpoint: None,
            snapshot_period: SNAPSHOT_PERIOD,
            sequence_exposure: None,
            needs_software: false,
            has_warned_of_darkness: false,
            shown_scene_warnings: Vec::new(),
        })
    }

    /// Saves the samples to this file so often, and goes on from it if it is there. In a sequence
    /// each frame has its own, which is deleted once the frame is written.
    pub fn set_checkpoint(&mut self, path: impl Into<PathBuf>, period: Duration) {
        (self.checkpoint, self.snapshot_period) = (Some(path.into()), period);
    }

    /// The file's options with the overrides.
    pub fn options(&self) -> &RenderOptions {
        &self.state.options
    }

    /// The scene, lit and posed.
    pub fn scene(&self) -> &Scene {
        &self.state.scene
    }

    /// The view.
    pub fn camera(&self) -> &Camera {
        &self.state.camera
    }

    /// What was left out or approximated when the scene was read, and the options that have no effect.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The numbers of the frames to render, counted from 1. Several views count as frames. None for a
    /// single still.
    pub fn frames(&self) -> Option<RangeInclusive<u32>> {
        self.sequence.as_ref().map(Sequence::chosen)
    }

    /// If the frames are several views or all of the cameras, the name that each one's file gets.
    pub fn view_names(&self) -> Option<Vec<&str>> {
        self.sequence.as_ref()?.views().map(Views::names)
    }

    /// The files that it reads, for a caller to add its own outputs to.
    pub fn input_files(&self) -> Result<FileSet> {
        let mut files = FileSet::default();
        files.add_scene(&self.scene_files)?;
        if let Some(EnvironmentChoice::Map(path)) = &self.options().env {
            files.add_input(path, "the environment map")?;
        }
        // One that a scene file names is among that file's own.
        if let Some(path) = self.overrides.background.as_ref().and_then(|own| own.path()) {
            files.add_input(path, "the background")?;
        }
        Ok(files)
    }

    /// The files that [`RenderJob::run`] reads and writes for this output, for a caller to add its own
    /// to. Like `run`, it fails if one of them would be written over another.
    pub fn files(&self, output: impl AsRef<Path>) -> Result<FileSet> {
        let (mut files, mut output) = (self.input_files()?, output.as_ref().to_owned());
        if self.video_format(&output).is_some() {
            files.add_output(&output, "the video")?;
            output = video::frame_name(&output);
        }
        for frame in self.frames().unwrap_or(1..=1) {
            files.add_output(self.frame_path(output.as_ref(), frame), "the image")?;
            if let Some(checkpoint) = &self.checkpoint {
                files.add_output(self.frame_path(checkpoint, frame), "the checkpoint")?;
            }
        }
        Ok(files)
    }

    /// Where a frame goes. A still keeps the name that it was given.
    fn frame_path(&self, path: &Path, frame: u32) -> PathBuf {
        self.sequence.as_ref().map_or(path.into(), |sequence| sequence.path(path, frame))
    }
}
