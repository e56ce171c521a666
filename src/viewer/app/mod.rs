//! Owns the viewer's components, and routes actions and results between them.

mod commands;
mod loading;

use egui::{Context, Ui};

use super::canvas::Canvas;
use super::dialogs::{Dialog, Dialogs};
use super::document::Document;
use super::export::Exporter;
use super::keyboard::Keyboard;
use super::loader::{Loader, has_scene};
use super::notices::{Notices, Severity};
use super::panels::Panels;
use super::platform::Platform;
use super::preview::{Preview, RenderProgress};
use super::recovery::Recovery;
use super::saving::{AfterSaving, SceneBytes};
use super::screen::Screen;
use super::task::{LocalBoxFuture, Tasks};
use super::{banner, layout, theme, touch};
use crate::document::Item;
use crate::{Activity, Error, ImageFormat, Overrides, Viewport, Weights};

/// A scene's file once it is made, with its path and what follows its writing.
type MadeFile<S> = (Result<SceneBytes, String>, String, AfterSaving<S>);

pub struct Viewer<P: Platform> {
    pub(super) document: Option<Document>,
    pub(super) preview: Preview,
    pub(super) notices: Notices,
    canvas: Canvas,
    panels: Panels,
    dialogs: Dialogs<P>,
    loader: Loader<P>,
    exporter: Exporter,
    saving: Tasks<MadeFile<P::Source>>,
    recovery: Recovery,
    keyboard: Keyboard,
    /// The selection that the inspector has last been turned to.
    inspected: Vec<Item>,
    is_embedded: bool,
    wants_to_quit: bool,
}

/// What the programs call.
impl<P: Platform> Viewer<P> {
    /// An embedded viewer is only the picture, with no panels, shortcuts or selection.
    pub fn new(is_embedded: bool) -> Self {
        Self {
            document: None,
            preview: Preview::new(),
            notices: Notices::default(),
            canvas: Canvas::new(!is_embedded),
            panels: Panels::new(),
            dialogs: Dialogs::new(),
            loader: Loader::new(),
            exporter: Exporter::default(),
            saving: Tasks::default(),
            recovery: Recovery::default(),
            keyboard: Keyboard::default(),
            inspected: Vec::new(),
            is_embedded,
            wants_to_quit: false,
        }
    }

    /// Takes the panels away, or brings them back.
    pub fn set_embedded(&mut self, is_embedded: bool) {
        (self.is_embedded, self.canvas) = (is_embedded, Canvas::new(!is_embedded));
        self.dialogs = Dialogs::new();
        self.panels.timeline.stop();
        if let Some(document) = &mut self.document {
            document.selection.set([]);
            self.notices.report(document.add_blur());
        }
    }

    /// Runs one frame. It shows nothing until [`Self::attach`] has given it a device, and egui its font.
    pub fn ui(&mut self, ui: &mut Ui) {
        if self.preview.screen.is_none() {
            return;
        }
        let context = &ui.ctx().clone();
        self.keyboard.begin_frame(context);
        touch::begin_frame(context);
        self.poll_tasks(context);
        // The file that is being saved is of the scene that is open.
        if !self.saving.is_busy() {
            self.poll_loader(context);
        }
        if !self.is_embedded {
            self.show_controls(ui);
        }
        self.start_reopening();
        self.show_picture(ui);
        let name = self.document.as_ref().map(Document::name).unwrap_or_default();
        if let Some(decision) = self.dialogs.show(context, &name) {
            self.carry_out(context, decision);
        }
        if self.loader.can_start() && !self.dialogs.is_open() {
            context.request_repaint();
        }
        self.keyboard.end_frame(context, self.dialogs.is_open());
    }

    /// Opens the scene, map and weights among files that came together, first asking about any edits that would be lost.
    pub fn open(&mut self, sources: Vec<P::Source>) {
        if has_scene(&sources) && !self.is_embedded && self.is_unsaved() {
            self.dialogs.open(Dialog::Unsaved(AfterSaving::Open(sources)));
        } else {
            self.loader.enqueue(sources);
        }
    }

    /// Opens files without asking. The overrides take the place of the scene's own options.
    pub fn open_with(&mut self, sources: Vec<P::Source>, overrides: Overrides) {
        self.loader.enqueue_with(sources, overrides);
    }

    /// Changes the open scene's options, which is no edit. Returns whether its file is now being read
    /// again; [`Platform::on_loaded`] then tells how that went.
    pub fn set_options(&mut self, changes: &Overrides) -> crate::Result<bool> {
        let document = self.document.as_mut().ok_or(Error::Invalid("no scene is open".into()))?;
        document.apply(changes, self.preview.size)?;
        let Some(options) = document.needs_reopening.take() else { return Ok(false) };
        self.loader.reopen(document, options, false).map(|()| true)
    }

    /// The messages since the last call, for a program that passes them on. A failed load is among them.
    /// An embedded viewer shows none itself.
    pub fn take_notices(&mut self) -> Vec<(Severity, String)> {
        self.notices.take_new()
    }

    /// The path that the dialog for saving an image proposes.
    pub fn set_image_path(&mut self, path: String) {
        self.preview.image_path = Some(path);
    }

    /// The bytes of an image file of the picture as it stands. An OpenEXR file with layers is rendered
    /// anew, since the picture has none.
    pub fn encode(
        &mut self,
        context: &Context,
        format: ImageFormat,
    ) -> Result<LocalBoxFuture<Result<Vec<u8>, String>>, String> {
        let document = self.document.as_ref().ok_or("no scene is open")?;
        self.exporter.encode::<P>(context, format, document, &mut self.preview)
    }

    /// Whether what is behind an embedded viewer shows through its picture.
    pub fn is_see_through(&self) -> bool {
        self.is_embedded && self.document.as_ref().is_some_and(Document::is_transparent)
    }

    /// `argument` is the value of `--weights` in a copied command, if it needs one.
    pub fn set_weights(&mut self, weights: Weights, argument: Option<String>) {
        (self.preview.weights, self.preview.weights_argument) = (Some(weights), argument);
    }

    /// Sets [`Self::wants_to_quit`], after asking about any unsaved edits.
    pub fn request_quit(&mut self) {
        match self.is_unsaved() {
            true => self.dialogs.open(Dialog::Unsaved(AfterSaving::Quit)),
            false => self.wants_to_quit = true,
        }
    }

    pub fn wants_to_quit(&self) -> bool {
        self.wants_to_quit && !self.saving.is_busy()
    }

    /// Gives it a device to draw with: at the start, and again after one is lost.
    pub fn attach(&mut self, context: &Context, state: &egui_wgpu::RenderState) {
        theme::apply(context);
        let screen = self.preview.screen.insert(Screen::new::<P>(state));
        if let Some(document) = &self.document {
            self.recovery.rebuild::<P>(context, &document.edited().scene, screen);
        }
    }

    /// Drops the device, and the work that is running on it.
    pub fn detach(&mut self) {
        self.preview.screen = None;
        self.canvas.picks.cancel();
        self.exporter.cancel();
        self.dialogs.close_rendering();
    }

    /// Why the device has failed, if it has.
    pub fn device_fault(&self) -> Option<crate::Error> {
        self.preview.screen.as_ref()?.gpu.check().err()
    }

    /// Drops a failed device. Returns the fault if another is not worth trying.
    pub fn lose_device(&mut self, fault: crate::Error) -> crate::Result<()> {
        self.detach();
        self.recovery.record_loss(fault, &mut self.notices)
    }

    pub fn document_mut(&mut self) -> Option<&mut Document> {
        self.document.as_mut()
    }

    pub fn viewport(&self) -> Option<&Viewport> {
        self.preview.viewport()
    }

    /// None while no picture is being rendered or shown.
    pub fn progress(&self) -> Option<RenderProgress> {
        self.preview.progress(self.document.as_ref()?)
    }

    /// Whether anything is being chosen, loaded, built, picked or saved.
    pub fn is_busy(&self) -> bool {
        self.loader.is_busy()
            || self.dialogs.is_busy()
            || self.canvas.picks.is_busy()
            || self.exporter.is_busy()
            || self.saving.is_busy()
            || self.recovery.is_busy()
            || self.preview.screen.as_ref().is_some_and(Screen::is_preparing)
    }

    pub fn is_unsaved(&self) -> bool {
        self.document.as_ref().is_some_and(Document::is_unsaved)
    }

    pub fn title(&self) -> String {
        let Some(document) = &self.document else { return "rayfront".into() };
        format!("{}{} - rayfront", document.name(), if document.is_unsaved() { " *" } else { "" })
    }
}

/// The steps of a frame.
impl<P: Platform> Viewer<P> {
    fn poll_tasks(&mut self, context: &Context) {
        self.poll_file_dialogs(context);
        for pick in self.canvas.picks.poll(context).into_iter().flatten() {
            self.notices
                .report(self.document.as_mut().map_or(Ok(()), |document| pick.apply(document)));
        }
        for (made, path, then) in self.saving.poll(context) {
            self.finish_saving(context, made, path, then);
        }
        for outcome in self.exporter.poll(context, &mut self.preview) {
            self.dialogs.close_rendering();
            if let Some(Some(path)) = self.notices.report(outcome) {
                self.notices.push(Severity::Info, format!("Saved {path}"));
            }
        }
        if let (Some(document), Some(screen)) = (&self.document, &mut self.preview.screen) {
            self.notices.report(self.recovery.poll(context, &document.edited().scene, screen));
        }
    }

    /// Dropped files, shortcuts and panels.
    fn show_controls(&mut self, ui: &mut Ui) {
        let context = &ui.ctx().clone();
        self.open(context.input(|input| P::dropped(&input.raw.dropped_files)));
        if self.dialogs.is_open() {
            self.panels.timeline.stop();
        } else {
            for action in self.keyboard.take_shortcuts(context) {
                self.perform(context, action);
            }
        }
        self.inspect_new_selection(context);
        let clicked = self.panels.show::<P>(
            ui,
            self.document.as_mut(),
            &mut self.preview,
            self.loader.recent_files(),
            &mut self.canvas.picks_focus,
            &mut self.notices,
        );
        for action in clicked {
            self.perform(context, action);
        }
        self.inspect_new_selection(context);
        self.panels.inspector.sync_pass_times(&mut self.preview);
    }

    fn inspect_new_selection(&mut self, context: &Context) {
        let selection = self.document.as_ref().map(|document| &document.selection);
        let Some(selection) = selection.filter(|selection| selection.items() != self.inspected)
        else {
            return;
        };
        self.inspected = selection.items().to_vec();
        // A camera is clicked to look through it, whatever is being edited.
        if !matches!(selection.items(), [] | [Item::Camera(_)]) {
            self.panels.inspector.show_selection(selection.is_additive);
        }
        context.request_repaint();
    }

    fn show_picture(&mut self, ui: &mut Ui) {
        let keyboard = Some(&self.keyboard).filter(|_| !self.dialogs.is_open());
        let picture = layout::picture(self.is_see_through()).show(ui, |ui| {
            let document = self.document.as_mut();
            self.canvas.show::<P>(ui, document, &mut self.preview, &mut self.notices, keyboard);
        });
        if self.is_embedded {
            return;
        }
        let compiling = self.progress().filter(|progress| progress.activity == Activity::Compiling);
        let preparing = self.preview.screen.as_ref().filter(|screen| screen.is_preparing());
        let progress = (self.loader.progress())
            .or(preparing.map(|_| ("Building the scene".into(), 0.5)))
            .or(compiling.map(|_| ("Compiling shaders".into(), 0.85)));
        let is_empty = |document: &Document| document.edited().scene.instances().len() == 0;
        banner::show(
            ui,
            picture.response.rect,
            progress,
            self.document.as_ref().is_none_or(is_empty),
        );
    }
}
