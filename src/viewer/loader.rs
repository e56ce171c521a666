//! Gets files from the user, and loads them one at a time in the background.

use std::collections::VecDeque;

use egui::Context;

use super::document::Document;
use super::file_kinds::{SortedFiles, sort_files};
use super::load::LoadRequest;
use super::platform::{Platform, Source};
use super::purpose::{Loaded, Purpose};
use super::reopening::Reopening;
use super::task::{Task, Tasks};
use crate::{Overrides, RenderOptions, import};

/// A file dialog's answer, and what the files are for.
type Chosen<S> = (Purpose, Result<Vec<S>, String>);

type Outcome = Result<Loaded, String>;

pub struct Loader<P: Platform> {
    file_dialogs: Tasks<Chosen<P::Source>>,
    /// Those for a model or a texture, which are meant for the scene that is open.
    scene_dialogs: Tasks<Chosen<P::Source>>,
    queue: VecDeque<Job<P::Source>>,
    /// For the scene that is queued or being loaded.
    overrides: Overrides,
    reopening: Option<Reopening>,
    /// The scene that is open.
    scene: Option<P::Source>,
    active: Option<ActiveLoad<P::Source>>,
    recent: Vec<P::Source>,
}

pub struct Job<S> {
    pub source: S,
    /// None for a scene.
    purpose: Option<Purpose>,
    /// Whether it came with the scene before it, and so is dropped if that fails.
    needs_scene: bool,
    /// A warning of the models that came with it and are not opened.
    pub left_out: Option<String>,
}

struct ActiveLoad<S> {
    job: Job<S>,
    request: LoadRequest,
    task: Task<Outcome>,
}

pub fn has_scene(sources: &[impl Source]) -> bool {
    !sort_files(&Vec::from_iter(sources.iter().map(Source::path)), &|_| None).scene.is_empty()
}

fn sorted(sources: &[impl Source]) -> SortedFiles {
    let paths = Vec::from_iter(sources.iter().map(Source::path));
    sort_files(&paths, &|index| sources[index].read(&paths[index]).ok())
}

fn warning_of(left_out: &[usize], sources: &[impl Source]) -> Option<String> {
    let paths = Vec::from_iter(
        left_out.iter().map(|&index| sources[index].for_user(&sources[index].path())),
    );
    (!paths.is_empty()).then(|| {
        format!("Not opened: {}. Open each by itself, or use Add, Model.", import::listed(&paths))
    })
}

impl<S> Job<S> {
    fn new(source: S, purpose: Option<Purpose>) -> Self {
        Self { source, purpose, needs_scene: false, left_out: None }
    }
}

impl<P: Platform> Loader<P> {
    pub fn new() -> Self {
        Self {
            file_dialogs: Tasks::default(),
            scene_dialogs: Tasks::default(),
            queue: VecDeque::new(),
            overrides: Overrides::default(),
            reopening: None,
            scene: None,
            active: None,
            recent: P::recent_files(),
        }
    }

    /// Opens a file dialog, whose answer comes from [`Self::poll_file_dialogs`].
    pub fn choose_files(
        &mut self,
        context: &Context,
        extensions: &[&'static str],
        purpose: Purpose,
    ) {
        let choosing = P::choose_files(extensions.to_vec());
        let is_for_any_scene = matches!(purpose, Purpose::OfItsKind);
        let dialogs =
            if is_for_any_scene { &mut self.file_dialogs } else { &mut self.scene_dialogs };
        dialogs.spawn(context, async { (purpose, choosing.await) });
    }

    pub fn poll_file_dialogs(&mut self, context: &Context) -> Vec<Chosen<P::Source>> {
        [&mut self.file_dialogs, &mut self.scene_dialogs]
            .into_iter()
            .flat_map(|dialogs| dialogs.poll(context))
            .collect()
    }

    /// A scene cancels all earlier loads, and is loaded before the files that come with it.
    pub fn enqueue(&mut self, sources: Vec<P::Source>) {
        let SortedFiles { scene, extras, left_out } = sorted(&sources);
        let scene = match &Vec::from_iter(scene.iter().map(|&index| sources[index].clone()))[..] {
            [] => None,
            [only] => Some(only.clone()),
            models => Some(P::assembly(models)),
        };
        let needs_scene = scene.is_some();
        if let Some(source) = scene {
            self.active = None;
            self.queue =
                [Job { left_out: warning_of(&left_out, &sources), ..Job::new(source, None) }]
                    .into();
            (self.overrides, self.reopening) = Default::default();
        }
        let extra = |index: usize| Job {
            needs_scene,
            ..Job::new(sources[index].clone(), Some(Purpose::OfItsKind))
        };
        self.queue.extend(extras.into_iter().map(extra));
    }

    /// The overrides are for the scene among the sources.
    pub fn enqueue_with(&mut self, sources: Vec<P::Source>, overrides: Overrides) {
        self.enqueue(sources);
        self.overrides = overrides;
    }

    /// Queues the models or the texture among files that were chosen for the open scene.
    pub fn enqueue_for(&mut self, purpose: Purpose, sources: Vec<P::Source>) {
        let SortedFiles { scene, left_out, .. } = match purpose {
            Purpose::Model(_) => sorted(&sources),
            _ => SortedFiles::default(),
        };
        // With no model among them, the first file's error lists the formats.
        let chosen = if scene.is_empty() { Vec::from_iter(0..sources.len().min(1)) } else { scene };
        let mut warning = warning_of(&left_out, &sources);
        let job = |index: usize| Job {
            left_out: warning.take(),
            ..Job::new(sources[index].clone(), Some(purpose.clone()))
        };
        self.queue.extend(chosen.into_iter().map(job));
    }

    /// Reads the open scene again, with its edits.
    pub fn reopen(
        &mut self,
        document: &Document,
        options: RenderOptions,
        is_edit: bool,
    ) -> crate::Result<()> {
        let reopening = Reopening::new(document, options, is_edit)?;
        self.enqueue_with(Vec::from_iter(self.scene.clone()), reopening.overrides());
        self.reopening = Some(reopening);
        Ok(())
    }

    /// Notes that a scene is now open. Returns what it is to take over from the one before.
    pub fn opened(&mut self, source: &P::Source) -> Option<Reopening> {
        self.add_recent_file(source);
        self.scene_dialogs.cancel();
        self.queue.retain(|job| matches!(job.purpose, None | Some(Purpose::OfItsKind)));
        self.queue.iter_mut().for_each(|job| job.needs_scene = false);
        (self.scene, self.overrides) = (Some(source.clone()), Overrides::default());
        self.reopening.take()
    }

    /// Drops the files that came with a scene that could not be opened.
    pub fn failed(&mut self, job: &Job<P::Source>) {
        if job.purpose.is_none() {
            self.queue.retain(|job| !job.needs_scene);
        }
    }

    /// Loads the demo next, and then this file again.
    pub fn retry_after_demo(&mut self, source: P::Source) {
        self.queue
            .push_front(Job { needs_scene: true, ..Job::new(source, Some(Purpose::OfItsKind)) });
        self.queue.push_front(Job::new(P::DEMO, None));
        (self.overrides, self.reopening) = Default::default();
    }

    /// Starts the next load if none is active, and returns the active one once it is done.
    pub fn poll(
        &mut self,
        context: &Context,
        request: impl FnOnce(Overrides, bool) -> LoadRequest,
    ) -> Option<(Job<P::Source>, Outcome)> {
        if self.active.is_none() {
            let job = self.queue.pop_front()?;
            let request = request(self.overrides.clone(), self.reopening.is_some());
            self.active =
                Some(ActiveLoad { task: self.start(&job, request.clone()), job, request });
        }
        let outcome = self.active.as_mut()?.task.poll(context)?;
        Some((self.active.take()?.job, outcome))
    }

    fn start(&self, job: &Job<P::Source>, request: LoadRequest) -> Task<Outcome> {
        let (source, as_scene) = (job.source.clone(), |scene| Loaded::Scene(Box::new(scene)));
        match (job.purpose.clone(), self.reopening.as_ref().and_then(Reopening::edits)) {
            (Some(purpose), _) => Task::new(P::in_background(move || purpose.load(&source))),
            (None, Some(edits)) => {
                Task::new(P::in_background(move || edits.load(&request).map(as_scene)))
            }
            (None, None) => {
                let loading = P::load(source, request);
                Task::new(async move { loading.await.map(as_scene) })
            }
        }
    }

    /// A description of the active load, and roughly what fraction of it is done.
    pub fn progress(&self) -> Option<(String, f32)> {
        let ActiveLoad { job, request, .. } = self.active.as_ref()?;
        Some(match request.is_building() {
            false => (format!("Reading {}", job.source.name()), 0.15),
            true => (format!("Building {}", job.source.name()), 0.5),
        })
    }

    /// Whether the next poll would start a load.
    pub fn can_start(&self) -> bool {
        self.active.is_none() && !self.queue.is_empty()
    }

    pub fn is_busy(&self) -> bool {
        self.file_dialogs.is_busy()
            || self.scene_dialogs.is_busy()
            || self.active.is_some()
            || !self.queue.is_empty()
    }

    pub fn recent_files(&self) -> &[P::Source] {
        &self.recent
    }

    pub fn add_recent_file(&mut self, source: &P::Source) {
        P::add_recent_file(source);
        self.recent = P::recent_files();
    }
}
