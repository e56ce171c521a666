//! Gets files from the user, and loads them one at a time in the background.

use std::collections::VecDeque;

use egui::Context;

use super::file_kinds::FileKind;
use super::load::{LoadRequest, Loaded};
use super::platform::{Platform, Source};
use super::task::{Task, Tasks};

pub struct Loader<P: Platform> {
    file_dialogs: Tasks<Result<Vec<P::Source>, String>>,
    queue: VecDeque<P::Source>,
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
        }
        self.queue.extend(sources);
    }

    /// Loads the demo next, and then this file again.
    pub fn retry_after_demo(&mut self, source: P::Source) {
        self.queue.push_front(source);
        self.queue.push_front(P::DEMO);
    }

    /// Starts the next load if none is active, and returns the active one once it is done.
    pub fn poll(
        &mut self,
        context: &Context,
        request: impl FnOnce() -> LoadRequest,
    ) -> Option<(P::Source, Result<Loaded, String>)> {
        if self.active.is_none() {
            let (source, request) = (self.queue.pop_front()?, request());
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
