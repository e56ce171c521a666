//! The egui application. It is part of both programs, the desktop's and the browser's, each of
//! which supplies a `platform` module. It uses only the library's public API, and never blocks.

mod actions;
mod canvas;
mod command;
mod dialogs;
pub mod document;
pub mod files;
mod layout;
pub mod loading;
mod navigation;
mod overlay;
mod panels;
mod recovery;
mod screen;
mod task;
#[cfg(test)]
mod tests;
mod theme;

use dialogs::Dialog;
use document::{Document, Selection};
use loading::Loading;
use panels::{Statistics, Tab};
use rayfront::{Channel, Weights};
use screen::Screen;
use task::Task;

use crate::platform::{self, Source};

/// Continues on the interface's thread once a task is done.
type Then = Box<dyn FnOnce(&mut Viewer, &egui::Context)>;

pub struct Viewer {
    pub document: Option<Document>,
    /// None while there is no device.
    pub screen: Option<Screen>,
    pub weights: Option<Weights>,
    /// What the command line calls them, unless they are the ones that it finds by itself.
    pub weights_file: Option<String>,
    /// Whether it is only the picture, as in someone else's page.
    is_bare: bool,
    shows_panels: bool,
    channel: Channel,
    temporal: bool,
    tab: Tab,
    filter: String,
    selection: Option<Selection>,
    /// Whether the next click sets the focus.
    picks_focus: bool,
    /// The picture's size in pixels.
    canvas_size: [u32; 2],
    statistics: Statistics,
    queued: Vec<Source>,
    loading: Option<Loading>,
    tasks: Vec<Task<Then>>,
    dialog: Option<Dialog>,
    notices: Vec<Notice>,
    recent: Vec<Source>,
    losses: recovery::Losses,
    pub wants_to_quit: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Severity {
    /// Goes away by itself.
    News,
    Warning,
    Error,
}

pub struct Notice {
    pub severity: Severity,
    pub text: String,
    since: web_time::Instant,
}

impl Viewer {
    pub fn new(is_bare: bool) -> Self {
        Self {
            document: None,
            screen: None,
            weights: None,
            weights_file: None,
            is_bare,
            shows_panels: true,
            channel: Channel::Colour,
            temporal: true,
            tab: Tab::Selection,
            filter: String::new(),
            selection: None,
            picks_focus: false,
            canvas_size: [1280, 720],
            statistics: Statistics::default(),
            queued: Vec::new(),
            loading: None,
            tasks: Vec::new(),
            dialog: None,
            notices: Vec::new(),
            recent: platform::recent_files(),
            losses: Default::default(),
            wants_to_quit: false,
        }
    }

    pub fn ui(&mut self, ui: &mut egui::Ui) {
        let context = &ui.ctx().clone();
        for mut task in std::mem::take(&mut self.tasks) {
            match task.poll(context) {
                Some(then) => then(self, context),
                None => self.tasks.push(task),
            }
        }
        self.follow_loading(context);
        if !self.is_bare {
            self.take_dropped_files(context);
            self.take_shortcuts(context);
        }
        self.lay_out(ui);
        if !self.queued.is_empty() && self.dialog.is_none() && self.loading.is_none() {
            context.request_repaint();
        }
    }

    /// Runs `then` when the work is done, without waiting for it.
    fn after<T: 'static>(
        &mut self,
        context: &egui::Context,
        work: impl Future<Output = T> + 'static,
        then: impl FnOnce(&mut Self, &egui::Context, T) + 'static,
    ) {
        self.tasks.push(Task::new(async move {
            let outcome = work.await;
            Box::new(move |viewer: &mut Self, context: &egui::Context| {
                then(viewer, context, outcome)
            }) as Then
        }));
        context.request_repaint();
    }

    pub fn tell(&mut self, severity: Severity, text: impl ToString) {
        let text = text.to_string();
        self.notices.retain(|notice| notice.text != text && notice.severity != Severity::News);
        self.notices.push(Notice { severity, text, since: web_time::Instant::now() });
    }

    /// Shows the error, if there is one.
    fn report<T>(&mut self, outcome: Result<T, impl ToString>) -> Option<T> {
        outcome.map_err(|error| self.tell(Severity::Error, error)).ok()
    }

    /// Whether anything is being loaded, built or saved.
    #[cfg(any(test, target_family = "wasm"))]
    pub fn is_busy(&self) -> bool {
        !self.tasks.is_empty() || !self.queued.is_empty() || self.loading.is_some()
    }

    pub fn title(&self) -> String {
        self.document.as_ref().map_or("rayfront".into(), |document| {
            format!(
                "{}{} - rayfront",
                document.name(),
                if document.is_unsaved() { " *" } else { "" }
            )
        })
    }
}
