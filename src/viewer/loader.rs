//! Gets files from the user, and loads them one at a time in the background.

use std::collections::VecDeque;

use egui::Context;

use super::document::Document;
use super::file_kinds::FileKind;
use super::load::{LoadRequest, Loaded};
use super::platform::{Platform, Source};
use super::reopening::Reopening;
use super::task::{Task, Tasks};
use crate::{Overrides, RenderOptions};

pub struct Loader<P: Platform> {
    file_dialogs: Tasks<Result<Vec<P::Source>, String>>,
    queue: VecDeque<P::Source>,
    /// For the scene that is queued or being loaded.
    overrides: Overrides,
    reopening: Option<Reopening>,
    /// The scene that is open.
    scene: Option<P::Source>,
    active: Option<ActiveLoad<P::Source>>,
    recent: Vec<P::Source>,
}

struct ActiveLoad<S> {
    source: S,
    request: LoadRequest,
    task: Task<Result<Loaded, String>>,
}

pub fn is_scene(source: &impl Source) -> bool {
    FileKind::of(&source.name()) == FileKind::Scene
}

impl<P: Platform> Loader<P> {
    pub fn new() -> Self {
        Self {
            file_dialogs: Tasks::default(),
            queue: VecDeque::new(),
            overrides: Overrides::default(),
            reopening: None,
            scene: None,
            active: None,
            recent: P::recent_files(),
        }
    }

    /// Opens a file dialog, whose answer comes from [`Self::poll_file_dialogs`].
    pub fn choose_files(&mut self, context: &Context, extensions: &[&'static str]) {
        self.file_dialogs.spawn(context, P::choose_files(extensions.to_vec()));
    }

    pub fn poll_file_dialogs(&mut self, context: &Context) -> Vec<Result<Vec<P::Source>, String>> {
        self.file_dialogs.poll(context)
    }

    /// A scene cancels all earlier loads, and is loaded before the files that come with it.
    pub fn enqueue(&mut self, mut sources: Vec<P::Source>) {
        sources.sort_by_key(|source| !is_scene(source));
        if sources.first().is_some_and(is_scene) {
            self.active = None;
            self.queue.clear();
            (self.overrides, self.reopening) = Default::default();
        }
        self.queue.extend(sources);
    }

    /// The overrides are for the scene among the sources.
    pub fn enqueue_with(&mut self, sources: Vec<P::Source>, overrides: Overrides) {
        self.enqueue(sources);
        self.overrides = overrides;
    }

    /// Reads the open scene again, or else the scene file that it was saved as.
    pub fn reopen(&mut self, document: &Document, options: RenderOptions, is_edit: bool) {
        let saved = document.saved_as.as_deref().filter(|_| P::HAS_FILE_SYSTEM).map(P::source_at);
        let reopening = Reopening::new(document, options, is_edit, saved.is_none());
        let source = saved.or(self.scene.clone());
        self.enqueue_with(Vec::from_iter(source), reopening.overrides());
        self.reopening = Some(reopening);
    }

    /// Notes that a scene is now open. Returns what it is to take over from the one before.
    pub fn opened(&mut self, source: &P::Source) -> Option<Reopening> {
        self.add_recent_file(source);
        (self.scene, self.overrides) = (Some(source.clone()), Overrides::default());
        self.reopening.take()
    }

    /// Loads the demo next, and then this file again.
    pub fn retry_after_demo(&mut self, source: P::Source) {
        self.queue.push_front(source);
        self.queue.push_front(P::DEMO);
        (self.overrides, self.reopening) = Default::default();
    }

    /// Starts the next load if none is active, and returns the active one once it is done.
    pub fn poll(
        &mut self,
        context: &Context,
        request: impl FnOnce(Overrides, bool) -> LoadRequest,
    ) -> Option<(P::Source, Result<Loaded, String>)> {
        if self.active.is_none() {
            let source = self.queue.pop_front()?;
            let request = request(self.overrides.clone(), self.reopening.is_some());
            let task = Task::new(P::load(source.clone(), request.clone()));
            self.active = Some(ActiveLoad { source, request, task });
        }
        let outcome = self.active.as_mut()?.task.poll(context)?;
        Some((self.active.take()?.source, outcome))
    }

    /// A description of the active load, and roughly what fraction of it is done.
    pub fn progress(&self) -> Option<(String, f32)> {
        let ActiveLoad { source, request, .. } = self.active.as_ref()?;
        Some(match request.is_building() {
            false => (format!("Reading {}", source.name()), 0.15),
            true => (format!("Building {}", source.name()), 0.5),
        })
    }

    /// Whether the next poll would start a load.
    pub fn can_start(&self) -> bool {
        self.active.is_none() && !self.queue.is_empty()
    }

    pub fn is_busy(&self) -> bool {
        self.file_dialogs.is_busy() || self.active.is_some() || !self.queue.is_empty()
    }

    pub fn recent_files(&self) -> &[P::Source] {
        &self.recent
    }

    pub fn add_recent_file(&mut self, source: &P::Source) {
        P::add_recent_file(source);
        self.recent = P::recent_files();
    }
}
