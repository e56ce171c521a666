//! Opens files in the background, and shows a scene only once all of it has worked.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rayfront::import::{Edited, Imported, Sky};
use rayfront::{Prebuilt, Weights};

use super::dialogs::{Dialog, Leaving};
use super::document::{Change, Document};
use super::files::has_extension;
use super::task::Task;
use super::{Severity, Viewer};
use crate::platform::{self, Source};

pub const ENVIRONMENT_EXTENSIONS: &[&str] = &["hdr", "exr"];
pub const WEIGHTS_EXTENSIONS: &[&str] = &["tza"];

pub fn is_environment(name: &str) -> bool {
    ENVIRONMENT_EXTENSIONS.iter().any(|extension| has_extension(name, extension))
}

pub fn is_weights(name: &str) -> bool {
    WEIGHTS_EXTENSIONS.iter().any(|extension| has_extension(name, extension))
}

/// Whether opening it replaces the scene.
pub fn is_scene(name: &str) -> bool {
    !is_environment(name) && !is_weights(name)
}

/// Of files that come together, the scene, map and weights to open. The rest are what those refer to.
pub fn openable(names: &[String]) -> Vec<usize> {
    let of_kind = |extension: &&str| names.iter().position(|name| has_extension(name, extension));
    // A scene file comes with its models and its map.
    if let Some(scene_file) = of_kind(&"toml") {
        return vec![scene_file];
    }
    let kinds = [rayfront::import::EXTENSIONS, ENVIRONMENT_EXTENSIONS, WEIGHTS_EXTENSIONS];
    let found: Vec<_> = kinds.iter().filter_map(|kind| kind.iter().find_map(of_kind)).collect();
    // Opening a file of no known kind says what the kinds are.
    if found.is_empty() { (0..names.len()).take(1).collect() } else { found }
}

pub enum Loaded {
    Scene(Box<(Imported, Edited, Prebuilt)>),
    Sky(Sky),
    Weights(Weights),
}

/// What the background work needs to know, and how it says where it is.
#[derive(Clone)]
pub struct Order {
    pub aspect: f32,
    pub texture_limit: u32,
    pub is_building: Arc<AtomicBool>,
}

impl Order {
    /// The part of loading that follows reading.
    pub fn build(&self, imported: Imported) -> rayfront::Result<Loaded> {
        self.is_building.store(true, Ordering::Relaxed);
        let aspect = imported
            .render
            .size
            .map_or(self.aspect, |[width, height]| width as f32 / height as f32);
        let edited = imported.edit(aspect)?;
        let built = Prebuilt::new(&edited.scene, self.texture_limit)?;
        Ok(Loaded::Scene(Box::new((imported, edited, built))))
    }
}

pub struct Loading {
    source: Source,
    order: Order,
    task: Task<Result<Loaded, String>>,
}

impl Loading {
    /// What is being done, and about how much of the whole is.
    pub fn progress(&self) -> (String, f32) {
        match self.order.is_building.load(Ordering::Relaxed) {
            false => (format!("Reading {}", self.source.name()), 0.15),
            true => (format!("Building {}", self.source.name()), 0.5),
        }
    }
}

impl Viewer {
    /// Opens a scene and any environment map, first asking about unsaved edits.
    pub fn open(&mut self, mut sources: Vec<Source>) {
        sources.sort_by_key(|source| !is_scene(&source.name()));
        let replaces = sources.first().is_some_and(|first| is_scene(&first.name()));
        if replaces && !self.is_bare && self.document.as_ref().is_some_and(Document::is_unsaved) {
            self.dialog = Some(Dialog::Unsaved(Leaving::Open(sources)));
        } else {
            self.open_regardless(sources);
        }
    }

    pub fn open_regardless(&mut self, sources: Vec<Source>) {
        if sources.first().is_some_and(|first| is_scene(&first.name())) {
            self.loading = None;
            self.queued.clear();
        }
        self.queued.extend(sources);
    }

    pub(super) fn take_dropped_files(&mut self, context: &egui::Context) {
        let dropped = context.input(|input| input.raw.dropped_files.clone());
        if !dropped.is_empty() {
            self.after(context, platform::dropped(dropped), |viewer, _, sources| {
                viewer.open(sources)
            });
        }
    }

    pub(super) fn follow_loading(&mut self, context: &egui::Context) {
        let Some(screen) = &self.screen else { return };
        if self.loading.is_none() && !self.queued.is_empty() {
            let (source, [width, height]) =
                (self.queued.remove(0), self.canvas_size_or_guess(context));
            let order = Order {
                aspect: width / height,
                texture_limit: screen.texture_limit(),
                is_building: Arc::default(),
            };
            let task = Task::new(platform::load(source.clone(), order.clone()));
            self.loading = Some(Loading { source, order, task });
        }
        let Some(outcome) = self.loading.as_mut().and_then(|loading| loading.task.poll(context))
        else {
            return;
        };
        let Some(Loading { source, .. }) = self.loading.take() else { return };
        let shown = outcome.and_then(|loaded| {
            self.show(&source, loaded).map_err(|error| format!("{}: {error}", source.name()))
        });
        platform::announce_loaded(&source, &shown);
        self.report(shown);
    }

    fn canvas_size_or_guess(&self, context: &egui::Context) -> [f32; 2] {
        match self.document {
            Some(_) => self.canvas_size.map(|side| side as f32),
            None => self.picture_area(context.content_rect().size()).max(egui::Vec2::ONE).into(),
        }
    }

    fn show(&mut self, source: &Source, loaded: Loaded) -> rayfront::Result<()> {
        let (imported, edited, built) = match loaded {
            Loaded::Scene(scene) => *scene,
            Loaded::Weights(weights) => {
                (self.weights, self.weights_file) = (Some(weights), source.argument());
                self.tell(Severity::News, "The neural denoiser is ready");
                return Ok(());
            }
            Loaded::Sky(sky) => {
                let Some(document) = &mut self.document else {
                    // A map alone lights the demo.
                    self.queued.splice(..0, [Source::Demo, source.clone()]);
                    return Ok(());
                };
                return document.change(Change::Sky, |edited| {
                    edited.sky = sky;
                    Ok(())
                });
            }
        };
        let Some(screen) = &mut self.screen else { return Ok(()) };
        let viewport = screen.viewport_for(&edited.scene, built)?;
        let warnings = [&imported.warnings[..], &viewport.scene_stats().warnings].concat();
        screen.show(viewport);
        self.document = Some(Document::new(source.clone(), imported, edited));
        self.selection = None;
        self.notices.clear();
        if !warnings.is_empty() {
            self.tell(Severity::Warning, format!("{}: {}", source.name(), warnings.join("\n")));
        }
        self.recent = platform::remember(source);
        Ok(())
    }
}
