//! The open scene: where it came from, its edits, the view of it and the selection.

use std::io;
use std::sync::Arc;

use super::history::{self, Change, History};
use super::navigation::Navigator;
use super::platform::Source;
use super::selection::Selection;
use crate::import::{Imported, Unpacked};
use crate::scene::Outline;
use crate::{
    BackgroundChoice, Camera, Error, OptionGroup, OptionInfo, Overrides, RenderOptions,
    SceneDocument,
};

pub struct Document {
    pub(super) source: Arc<dyn Source>,
    /// The file's contents before any edit.
    pub(super) imported: Imported,
    pub(super) history: History,
    pub(super) selection: Selection,
    /// The exposure that the meter has chosen for the picture, once there is one.
    pub(super) metered_exposure: Option<f32>,
    /// The scene file that it was last saved as.
    pub(super) saved_as: Option<String>,
    /// Options that can take effect only once the file has been read again.
    pub(super) needs_reopening: Option<RenderOptions>,
    pub navigator: Navigator,
}

/// Reads the files that a document names, also on another thread.
pub(super) struct SceneFiles {
    source: Arc<dyn Source>,
    archive: Option<Arc<Unpacked>>,
}

impl SceneFiles {
    /// What is added to a packed scene lies outside its archive, and has an absolute path.
    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let Some(archive) = &self.archive else { return self.source.read(path) };
        let is_absolute = path.starts_with('/') || std::path::Path::new(path).is_absolute();
        archive
            .read(path)
            .or_else(|error| if is_absolute { self.source.read(path) } else { Err(error) })
    }
}

impl Document {
    pub(super) fn new(source: impl Source, imported: Imported, mut edited: SceneDocument) -> Self {
        Self {
            source: Arc::new(source),
            imported,
            navigator: Navigator::new(&edited.scene, &mut edited.camera),
            history: History::new(edited),
            selection: Selection::default(),
            metered_exposure: None,
            saved_as: None,
            needs_reopening: None,
        }
    }

    pub(super) fn name(&self) -> String {
        match &self.saved_as {
            Some(path) => path.rsplit(['/', '\\']).next().unwrap_or_default().into(),
            None => self.source.name(),
        }
    }

    pub(super) fn files(&self) -> SceneFiles {
        SceneFiles { source: self.source.clone(), archive: self.imported.archive.clone() }
    }

    /// The exposure on the screen, to the hundredth of a stop that a user would type.
    pub(super) fn shown_exposure(&self) -> Option<f32> {
        let render = &self.edited().render;
        let metered = self.metered_exposure.filter(|_| render.grade().0.is_none());
        render.exposure.or(metered.map(|stops| (stops * 100.0).round() / 100.0 + 0.0))
    }

    pub fn edited(&self) -> &SceneDocument {
        self.history.current()
    }

    pub fn is_unsaved(&self) -> bool {
        self.history.is_unsaved()
    }

    pub(super) fn is_transparent(&self) -> bool {
        self.edited().render.transparent == Some(true)
    }

    /// Moves the view. This is not an edit: it cannot be undone, and needs no saving.
    pub fn navigate(&mut self, step: impl FnOnce(&mut Navigator, &mut Camera)) {
        step(&mut self.navigator, &mut self.history.current_mut().camera);
    }

    /// Changes the options as an edit that can be undone.
    pub(super) fn edit_options(&mut self, options: RenderOptions) -> crate::Result<()> {
        let shutter = options.shutter_time();
        self.edit_options_with_shutter(options, shutter)
    }

    /// Poses the animation quickly, for playing and scrubbing: its blur waits for [`Self::add_blur`].
    pub(super) fn seek(&mut self, seconds: f64) -> crate::Result<()> {
        let options = RenderOptions { at: Some(seconds), ..self.edited().render.clone() };
        let has_shutter = options.shutter_time() > 0.0;
        self.edit_options_with_shutter(options, 0.0)?;
        *self.history.lacks_blur() = has_shutter;
        Ok(())
    }

    /// Completes the pose that [`Self::seek`] left. This is not an edit.
    pub(super) fn add_blur(&mut self) -> crate::Result<()> {
        if std::mem::take(self.history.lacks_blur()) {
            let mut edited = self.edited().clone();
            edited.pose()?;
            *self.history.current_mut() = edited;
        }
        Ok(())
    }

    fn edit_options_with_shutter(
        &mut self,
        options: RenderOptions,
        shutter: f64,
    ) -> crate::Result<()> {
        if options == self.edited().render {
            return Ok(());
        }
        if self.must_reopen_for(&options) {
            self.needs_reopening = Some(options);
            return Ok(());
        }
        let (camera, before) = (self.edited().camera.clone(), &self.edited().render);
        let is_time = RenderOptions { at: before.at, ..options.clone() } == *before;
        self.change(if is_time { Change::Time } else { Change::Render }, |edited| {
            set_options(edited, options, shutter)
        })?;
        self.follow_camera(&camera);
        Ok(())
    }

    /// The background takes the place of transparency.
    pub(super) fn set_background(&mut self, background: BackgroundChoice) -> crate::Result<()> {
        let options = self.edited().render.clone();
        self.change(Change::Render, |edited| {
            edited.render =
                RenderOptions { background: Some(background), transparent: None, ..options };
            Ok(())
        })
    }

    /// Changes options on behalf of the host program, which is no edit. One that fails changes nothing.
    pub(super) fn apply(&mut self, changes: &Overrides, window: [u32; 2]) -> crate::Result<()> {
        let (given, mut edited) = (changes.values(), self.edited().clone());
        check_options(changes)?;
        let mut options = edited.render.clone();
        changes.edit(&mut options);
        let options = options.only(|option| !option.group().is_applied_once());
        let reopening = self.must_reopen_for(&options).then(|| options.clone());
        match reopening {
            Some(_) => history::validate(&SceneDocument { render: options, ..edited.clone() })?,
            None => {
                let shutter = options.shutter_time();
                set_options(&mut edited, options, shutter)?
            }
        }
        if given.given().any(|option| option.group() == OptionGroup::Lighting) {
            let no_map = |_: &_| Err(Error::Invalid("a map must be opened as a file".into()));
            edited.sky =
                given.sky_over(|| edited.sky.clone(), &edited.scene, &edited.camera, no_map)?;
            edited.scene.set_environment(edited.sky.environment())?;
            given.adjust_lights(&mut edited.scene)?;
        }
        let (before, pivot) =
            (self.edited().camera.clone(), self.navigator.pivot(&self.edited().camera));
        let [width, height] = edited.render.fixed_size().unwrap_or(window).map(|side| side.max(1));
        let aspect = width as f32 / height as f32;
        edited.camera = match given.camera {
            Some(_) => given.camera_for(&edited.scene, aspect)?,
            None if given.names_view() || (given.padding.is_some() && !given.aims_camera()) => {
                given.refit(edited.camera, &Outline::of(&edited.scene), aspect)?
            }
            None => given.adjust_camera(edited.camera, || pivot)?,
        };
        history::validate(&edited)?;

        let mut camera = edited.camera.clone();
        *self.history.current_mut() = edited;
        match given.aims_camera() {
            true => self.navigator.centre_on(&mut camera, given.look_at.map_or(pivot, Into::into)),
            false => self.follow_camera(&before),
        }
        // The copied command takes the lights' sizes from here.
        let is_lighting = |option: &OptionInfo| option.group() == OptionGroup::Lighting;
        Overrides::from(given.only(is_lighting)).edit(&mut self.imported.render);
        self.needs_reopening = reopening;
        self.drop_stale_selection();
        Ok(())
    }

    /// Posing needs no new reading, except to return to the rest pose.
    fn must_reopen_for(&self, options: &RenderOptions) -> bool {
        let is_read =
            |option: &OptionInfo| option.group() == OptionGroup::File && option.name() != "at";
        let before = &self.edited().render;
        let is_posed = self.edited().duration().is_some() && before.moment().is_some();
        options.only(is_read) != before.only(is_read) || (is_posed && options.moment().is_none())
    }

    /// Finds a new pivot if the camera has been moved from where it was.
    fn follow_camera(&mut self, before: &Camera) {
        let edited = self.history.current_mut();
        if (edited.camera.position, edited.camera.orientation)
            != (before.position, before.orientation)
        {
            self.navigator = Navigator::new(&edited.scene, &mut edited.camera.clone());
        }
    }

    pub(super) fn look_through(&mut self, camera: Camera) {
        let edited = self.history.current_mut();
        edited.camera = camera;
        self.navigator = Navigator::new(&edited.scene, &mut edited.camera);
    }

    /// Makes an edit that can be undone. One that fails changes nothing. An edit of the lights also
    /// fixes the exposure, since the meter would cancel out what it does.
    pub(super) fn change<T>(
        &mut self,
        change: Change,
        edit: impl FnOnce(&mut SceneDocument) -> crate::Result<T>,
    ) -> crate::Result<T> {
        let exposure =
            self.shown_exposure().filter(|_| !matches!(change, Change::Render | Change::Time));
        let outcome = self.history.change(change, |edited| {
            let (lights, models) = (edited.scene.revisions.lights, edited.models.len());
            let outcome = edit(edited)?;
            if edited.scene.revisions.lights != lights && edited.models.len() == models {
                edited.render.exposure = edited.render.exposure.or(exposure);
            }
            Ok(outcome)
        });
        self.drop_stale_selection();
        outcome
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
        self.selection.keep_existing(self.history.current());
    }
}

/// Refuses the options that would be wrong for any scene.
pub fn check_options(changes: &Overrides) -> crate::Result<()> {
    let given = changes.values();
    given.validate()?;
    match given.given().find(|option| !option.is_interactive()) {
        Some(option) => {
            Err(Error::Invalid(format!("`{}` is only for `rayfront render`", option.name())))
        }
        None => Ok(()),
    }
}

/// A path that was typed becomes absolute, so that a scene file that is saved elsewhere still finds it.
fn read_background(choice: BackgroundChoice) -> crate::Result<BackgroundChoice> {
    let unread = choice.path().filter(|_| choice.loaded.get().is_none());
    let choice = match unread.map(std::path::absolute) {
        None => choice,
        Some(Ok(path)) if cfg!(not(target_family = "wasm")) => BackgroundChoice::picture(path),
        Some(_) => {
            return Err(Error::Invalid("a background picture must be opened as a file".into()));
        }
    };
    choice.load().map(|_| choice)
}

/// Poses the scene, blurred for `shutter` seconds, if the options' time or shutter has changed. A view
/// through one of its cameras moves with that camera.
fn set_options(
    edited: &mut SceneDocument,
    mut options: RenderOptions,
    shutter: f64,
) -> crate::Result<()> {
    options.background = match options.background {
        // The picture that has been read serves again.
        same if same == edited.render.background => edited.render.background.clone(),
        other => other.map(read_background).transpose()?,
    };
    let before = std::mem::replace(&mut edited.render, options);
    if (before.moment(), before.shutter) == (edited.render.moment(), edited.render.shutter) {
        return Ok(());
    }
    let SceneDocument { scene, camera, .. } = &*edited;
    let followed = edited.followed_camera();
    let has_its_lens = followed.is_some_and(|i| scene.cameras()[i].projection == camera.projection);
    edited.pose_blurred(shutter)?;
    let SceneDocument { scene, camera, .. } = edited;
    if let Some(own) = followed.map(|index| &scene.cameras()[index]) {
        (camera.position, camera.orientation) = (own.position, own.orientation);
        camera.projection = if has_its_lens { own.projection } else { camera.projection };
    }
    Ok(())
}
