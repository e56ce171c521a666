//! Makes one job after another of a scene that may be edited between them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::{RenderJob, read_map};
use crate::error::{Result, require};
use crate::import::{self, APPEARANCE_OPTIONS, Imported};
use crate::lighting::Sky;
use crate::options::{BackgroundChoice, OptionGroup, OptionInfo, Overrides, RenderOptions};
use crate::scene::{Camera, EnvironmentMap, Scene};
use crate::scene_file::Origin;

/// A file's path, length and time, which tell whether it must be read again.
type FileStamp = (PathBuf, Option<(u64, SystemTime)>);

fn stamp_of(path: &Path) -> FileStamp {
    let about = path.metadata().ok();
    (path.into(), about.and_then(|about| Some((about.len(), about.modified().ok()?))))
}

/// The last value that was made, and what it was made for.
#[derive(Clone, Debug)]
struct Last<K, V>(Option<(K, V)>);

impl<K, V> Default for Last<K, V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: PartialEq, V> Last<K, V> {
    fn get_or_make(&mut self, key: K, make: impl FnOnce() -> Result<V>) -> Result<&V> {
        let kept = self.0.take().filter(|(own, _)| *own == key);
        Ok(&self.0.insert(kept.map_or_else(|| make().map(|value| (key, value)), Ok)?).1)
    }
}

/// A scene that is rendered many times, with other options and with edits. Each [`RenderJob`] that
/// it makes is framed and lit as the command line would do it. Given to the same
/// [`Renderer`](crate::Renderer), a job costs only the uploads of what differs from the last.
///
/// ```no_run
/// use rayfront::{Gpu, JobBuilder, RenderOptions, Renderer};
///
/// # pollster::block_on(async {
/// let mut builder = JobBuilder::open(&["model.glb"], &Default::default())?;
/// let mut renderer = Renderer::new(&Gpu::open(None).await?)?;
/// for degrees in [0.0, 30.0, 60.0] {
///     let mut options = RenderOptions::default();
///     options.azimuth = Some(degrees);
///     let mut job = builder.job(None, &options.into())?;
///     job.run(&mut renderer, format!("{degrees}.png"), &mut ()).await?;
/// }
/// # rayfront::Result::<()>::Ok(()) }).unwrap();
/// ```
#[derive(Clone, Debug, Default)]
pub struct JobBuilder {
    imported: Imported,
    /// The files, while the scene is still just what they hold.
    paths: Vec<PathBuf>,
    /// What they were read with.
    overrides: Overrides,
    sky: Option<Sky>,
    /// The scene with other options of [`OptionGroup::File`], and then posed.
    variant: Last<RenderOptions, Imported>,
    posed: Last<(RenderOptions, (Option<f64>, f64)), Imported>,
    map: Last<FileStamp, Arc<EnvironmentMap>>,
    background: Last<FileStamp, BackgroundChoice>,
    last_scene: Option<Scene>,
}

impl JobBuilder {
    /// For a scene that is built in code. The studio lights it unless it has lamps or an environment.
    pub fn new(scene: Scene) -> Self {
        Self { imported: Imported { scene, ..Imported::default() }, ..Self::default() }
    }

    /// Loads a file, or several as [`import::load_assembly`] does. The overrides apply to every job.
    pub fn open(paths: &[impl AsRef<Path>], overrides: &Overrides) -> Result<Self> {
        overrides.values().validate()?;
        let imported = import::load_assembly(paths, &overrides.clone().into())?;
        let paths =
            paths.iter().map(|path| std::path::absolute(path).unwrap_or(path.as_ref().into()));
        Ok(Self {
            imported,
            paths: paths.collect(),
            overrides: overrides.clone(),
            ..Self::default()
        })
    }

    /// For [`Scene::demo`].
    pub fn demo() -> Self {
        Self { imported: Imported::demo(), ..Self::default() }
    }

    /// The scene with its edits, and what was read with it. Jobs do not repeat its warnings.
    pub fn imported(&self) -> &Imported {
        &self.imported
    }

    /// For edits. After one, parts and checkpoints know the scene by its contents, and a job's options
    /// can no longer have the files read another way.
    pub fn scene_mut(&mut self) -> &mut Scene {
        (self.paths, self.variant, self.posed) = Default::default();
        &mut self.imported.scene
    }

    /// Replaces the file's sky or the default lighting. A job's own lighting options still apply.
    pub fn set_sky(&mut self, sky: Option<Sky>) {
        self.sky = sky;
    }

    /// A job with these options in place of the scene's own. A camera takes the place of the scene's
    /// cameras and camera options, and the overrides may then adjust it.
    pub fn job(&mut self, camera: Option<&Camera>, overrides: &Overrides) -> Result<RenderJob> {
        overrides.values().validate()?;
        let is_replaced = |option: &OptionInfo| match option.name() {
            "env" | "sun" => self.sky.is_some(),
            _ => camera.is_some() && option.group() == OptionGroup::Camera,
        };
        let own = |options: &RenderOptions| options.only(|option| !is_replaced(option));
        let (usual, file_options) = (own(&self.imported.render), own(&self.imported.file_options));
        let mut render = overrides.over(&usual);
        if let Some(choice) = &mut render.background
            && let Some(path) = choice.path().filter(|_| choice.loaded.get().is_none())
        {
            *choice = self.background.get_or_make(stamp_of(path), || Ok(choice.clone()))?.clone();
        }

        let mut imported = self.read_with(&render, overrides)?.clone();
        if self.sizes_its_cameras() && overrides.values().region.is_none() {
            render.region = imported.render.region;
        }
        (imported.render, imported.file_options) = (render, file_options);
        imported.warnings.retain(|warning| !self.imported.warnings.contains(warning));
        // The cameras decide the default lighting, so one that is given must not count.
        let is_staged =
            imported.scene.is_staged() || (imported.is_from_code() && imported.scene.has_lamps());
        if let Some(camera) = camera {
            let options = &imported.render;
            require!(
                options.camera.is_none() && !options.names_view() && !options.aims_camera(),
                "a camera is given, so --view, --azimuth, --elevation, --look-from, --look-at and \
                 --camera cannot choose another"
            );
            imported.scene.set_cameras(vec![camera.clone()])?;
        }
        let own_sky = |camera: &Camera| match self.sky.as_ref().or(imported.origin.sky()) {
            Some(sky) => sky.clone(),
            None if is_staged => imported.own_sky(),
            None => Sky::default_for(&imported.scene, camera),
        };
        let map = |path: &Path| self.map.get_or_make(stamp_of(path), || read_map(path)).cloned();
        let name = if imported.name.is_empty() { "the scene" } else { &imported.name };
        let mut job = RenderJob::lit(name, &imported, own_sky, map)?;
        job.source.take_if(|_| self.paths.is_empty() || self.sky.is_some());
        self.last_scene.iter().for_each(|last| job.state.scene.share_revisions(last));
        self.last_scene = Some(job.state.scene.clone());
        Ok(job)
    }

    /// A pbrt file's view and crop depend on the picture's size.
    fn sizes_its_cameras(&self) -> bool {
        let is_pbrt = |name: &&str| name.to_lowercase().ends_with(".pbrt");
        !self.paths.is_empty()
            && matches!(self.imported.origin, Origin::Model)
            && self.imported.model_names().iter().any(is_pbrt)
    }

    /// The scene as it would have been read with these options, which the overrides are part of.
    fn read_with(&mut self, options: &RenderOptions, overrides: &Overrides) -> Result<&Imported> {
        let has_size = self.sizes_its_cameras();
        let is_read = |option: &OptionInfo| match option.name() {
            "at" => false,
            "size" => has_size,
            _ => option.group() == OptionGroup::File,
        };
        let Self { imported, paths, .. } = self;
        let differs = |option: &OptionInfo| option.get(options) != option.get(&imported.render);
        let changed: Vec<_> =
            RenderOptions::ALL.iter().filter(|option| is_read(option) && differs(option)).collect();
        let key = options.only(is_read);
        let variant = || {
            if !paths.is_empty() {
                let overrides = overrides.after(&self.overrides);
                let reread = import::load_assembly(paths, &overrides.into())?;
                return Ok(Imported { name: imported.name.clone(), ..reread });
            }
            for option in &changed {
                require!(
                    APPEARANCE_OPTIONS.contains(&option.name()) && option.get(options).is_some(),
                    "--{} applies as a file is read, and this scene has been built or edited since",
                    option.flag()
                );
            }
            let mut variant = imported.clone();
            // As on the command line, they leave the demo alone.
            if !matches!(imported.origin, Origin::Demo) {
                variant.set_appearance("", &options.only(differs))?;
            }
            Ok(variant)
        };
        let unposed = match changed.is_empty() {
            true => &*imported,
            false => self.variant.get_or_make(key.clone(), variant)?,
        };
        let interval = |options: &RenderOptions| (options.moment(), options.shutter_time());
        if interval(options) == interval(&unposed.render) {
            return Ok(unposed);
        }
        self.posed.get_or_make((key, interval(options)), || {
            require!(
                options.moment().is_some() || !unposed.render.names_moment(),
                "a scene that was read with --at has no rest pose"
            );
            let mut posed = unposed.clone();
            if let (Some(animation), None) = (&posed.animation, options.moment()) {
                // It was read with a shutter, which this job does not have.
                animation.pose(&mut posed.scene, 0.0)?;
            }
            posed.pose(options).map(|()| posed)
        })
    }
}
