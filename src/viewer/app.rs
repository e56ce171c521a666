//! Owns the viewer's components, and routes actions and results between them.

use egui::{Context, Ui};

use super::actions::{self, Action};
use super::canvas::Canvas;
use super::dialogs::{Decision, Dialog, Dialogs};
use super::document::Document;
use super::export::{ExportRequest, Exporter};
use super::file_kinds::{
    BACKGROUND_EXTENSIONS, ENVIRONMENT_EXTENSIONS, EXTENSIONS, PROFILE_EXTENSIONS,
};
use super::history::Change;
use super::load::{LoadRequest, Loaded};
use super::loader::{Loader, is_scene};
use super::notices::{Notices, Severity};
use super::panels::Panels;
use super::platform::{Platform, Source};
use super::preview::{Preview, RenderProgress};
use super::recovery::Recovery;
use super::saving::{self, AfterSaving};
use super::screen::Screen;
use super::task::LocalBoxFuture;
use super::{additions, banner, command, framing, layout, theme};
use crate::{Activity, Error, ImageFormat, Overrides, Viewport, Weights};

pub struct Viewer<P: Platform> {
    pub(super) document: Option<Document>,
    pub(super) preview: Preview,
    pub(super) notices: Notices,
    canvas: Canvas,
    panels: Panels,
    dialogs: Dialogs<P>,
    loader: Loader<P>,
    exporter: Exporter,
    recovery: Recovery,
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
            recovery: Recovery::default(),
            is_embedded,
            wants_to_quit: false,
        }
    }

    /// Takes the panels away, or brings them back.
    pub fn set_embedded(&mut self, is_embedded: bool) {
        (self.is_embedded, self.canvas) = (is_embedded, Canvas::new(!is_embedded));
        self.dialogs = Dialogs::new();
        self.document.iter_mut().for_each(|document| document.selection = None);
    }

    /// Runs one frame.
    pub fn ui(&mut self, ui: &mut Ui) {
        let context = &ui.ctx().clone();
        self.poll_tasks(context);
        self.poll_loader(context);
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
    }

    /// Opens a scene, a map or weights, first asking about any edits that would be lost.
    pub fn open(&mut self, sources: Vec<P::Source>) {
        if sources.iter().any(is_scene) && !self.is_embedded && self.is_unsaved() {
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
        self.loader.reopen(document, options, false);
        Ok(true)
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
        self.wants_to_quit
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
            || self.recovery.is_busy()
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
        for chosen in self.loader.poll_file_dialogs(context) {
            match chosen {
                Ok(sources) => self.open(sources),
                Err(problem) => self.notices.push(Severity::Warning, problem),
            }
        }
        for pick in self.canvas.picks.poll(context).into_iter().flatten() {
            let applied = self.document.as_mut().map_or(Ok(None), |document| pick.apply(document));
            if let Some(Some(action)) = self.notices.report(applied) {
                self.perform(context, action);
            }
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

    fn poll_loader(&mut self, context: &Context) {
        let Some(screen) = &self.preview.screen else { return };
        let request = |overrides, is_reopening| {
            let window = context.content_rect().size();
            let [width, height] = match self.document {
                Some(_) => self.preview.size.map(|side| side as f32),
                None => layout::estimate_picture_size(window, !self.is_embedded).into(),
            };
            LoadRequest::new(width / height, screen.texture_limit(), overrides, is_reopening)
        };
        let Some((source, loaded)) = self.loader.poll(context, request) else { return };
        let outcome = loaded.and_then(|loaded| {
            self.use_loaded(&source, loaded).map_err(|error| format!("{}: {error}", source.name()))
        });
        P::on_loaded(&source, &outcome);
        self.notices.report(outcome);
    }

    /// A new scene replaces the open one only once it is known to fit the device.
    fn use_loaded(&mut self, source: &P::Source, loaded: Loaded) -> crate::Result<()> {
        match (loaded, &mut self.document) {
            (Loaded::Weights(weights), _) => {
                self.set_weights(weights, source.cli_argument());
                self.notices.push(Severity::Info, "The neural denoiser is ready");
            }
            (Loaded::Sky(sky), Some(document)) => document.change(Change::Sky, |edited| {
                edited.sky = sky;
                Ok(())
            })?,
            (Loaded::Background(picture), Some(document)) => document.set_background(picture)?,
            (Loaded::LightProfile(profile), Some(document)) => {
                document.selection = Some(additions::add_profile(document, profile)?)
            }
            // What is opened without a scene goes with the demo.
            (Loaded::Sky(_) | Loaded::Background(_) | Loaded::LightProfile(_), None) => {
                self.loader.retry_after_demo(source.clone())
            }
            (Loaded::Scene(scene), document) => {
                let (imported, edited, built) = *scene;
                let Some(screen) = &mut self.preview.screen else { return Ok(()) };
                let viewport = screen.viewport_for(&edited.scene, built)?;
                let warnings = [&imported.warnings[..], &viewport.scene_stats().warnings].concat();
                screen.show(viewport);
                let saved_as = document.take().and_then(|before| before.saved_as);
                let document = document.insert(Document::new(source.clone(), imported, edited));
                self.notices.clear();
                if !warnings.is_empty() {
                    let text = format!("{}: {}", source.name(), warnings.join("\n"));
                    self.notices.push(Severity::Warning, text);
                }
                if let Some(reopening) = self.loader.opened(source) {
                    document.saved_as = saved_as.filter(|_| P::HAS_FILE_SYSTEM);
                    reopening.restore(document, self.preview.size)?;
                }
            }
        }
        Ok(())
    }

    /// Reading a file again drops the edits that only a scene file can hold, so it may have to ask first.
    fn start_reopening(&mut self) {
        let Some(document) = &mut self.document else { return };
        let Some(options) = document.needs_reopening.take() else { return };
        let needs_file = document.history.has_new_contents() || document.saved_as.is_some();
        match needs_file && document.is_unsaved() {
            true => self.dialogs.open(Dialog::Unsaved(AfterSaving::Reopen(options.into()))),
            false => self.loader.reopen(document, options, true),
        }
    }

    /// Dropped files, shortcuts and panels.
    fn show_controls(&mut self, ui: &mut Ui) {
        let context = &ui.ctx().clone();
        self.open(context.input(|input| P::dropped(&input.raw.dropped_files)));
        if !self.dialogs.is_open() {
            for action in actions::take_shortcuts(context) {
                self.perform(context, action);
            }
        }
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
        self.panels.inspector.sync_pass_times(&mut self.preview);
    }

    fn show_picture(&mut self, ui: &mut Ui) {
        let takes_input = !self.dialogs.is_open();
        let picture = layout::picture(self.is_see_through()).show(ui, |ui| {
            let document = self.document.as_mut();
            self.canvas.show::<P>(ui, document, &mut self.preview, &mut self.notices, takes_input);
        });
        if self.is_embedded {
            return;
        }
        let compiling = self.progress().filter(|progress| progress.activity == Activity::Compiling);
        let progress =
            self.loader.progress().or(compiling.map(|_| ("Compiling shaders".into(), 0.85)));
        let rect = picture.response.rect;
        banner::show(ui, rect, progress, !self.is_embedded, self.document.is_some());
        self.notices.show(ui, rect);
    }
}

/// Routing of what the user asks for.
impl<P: Platform> Viewer<P> {
    fn perform(&mut self, context: &Context, action: Action) {
        if !action.is_enabled(self.document.as_ref()) {
            return;
        }
        match (action, &mut self.document) {
            (Action::Open, _) => self.loader.choose_files(context, &EXTENSIONS.concat()),
            (Action::OpenBackground, _) => self.loader.choose_files(context, BACKGROUND_EXTENSIONS),
            (Action::OpenEnvironment, _) => {
                self.loader.choose_files(context, ENVIRONMENT_EXTENSIONS)
            }
            (Action::OpenLightProfile, _) => self.loader.choose_files(context, PROFILE_EXTENSIONS),
            (Action::OpenDemo, _) => self.open(vec![P::DEMO]),
            (Action::OpenRecent(index), _) => {
                self.open(self.loader.recent_files().get(index).cloned().into_iter().collect())
            }
            (Action::Quit, _) => self.request_quit(),
            (Action::TogglePanels, _) => self.panels.are_hidden ^= true,
            (Action::Shortcuts, _) => self.dialogs.open(Dialog::Shortcuts),
            (Action::ResetDevice, _) => self.preview.screen.iter().for_each(Screen::reset),
            (_, None) => {}
            (Action::SaveScene, _) => self.save_scene(context, AfterSaving::Nothing),
            (Action::SaveSceneAs, Some(document)) => {
                let path = saving::default_path(document);
                self.dialogs.open(Dialog::SaveScene { path, then: AfterSaving::Nothing });
            }
            (Action::SaveImage, Some(document)) => {
                self.dialogs.open(Dialog::SaveImage(ExportRequest::new(document, &self.preview)))
            }
            (Action::CopyCommand, Some(document)) => {
                match command::for_opened_file(document, &self.preview) {
                    Some(line) => self.copy(context, line),
                    None => self.save_scene(context, AfterSaving::CopyCommand),
                }
            }
            (Action::Undo, Some(document)) => document.undo(),
            (Action::Redo, Some(document)) => document.redo(),
            (Action::Select(selection), Some(document)) => {
                document.selection = Some(selection);
                self.panels.inspector.open_selection_tab();
            }
            (Action::Deselect, Some(document)) => document.selection = None,
            (Action::Add(addition), Some(document)) => {
                let added = self.notices.report(additions::add(document, addition));
                self.perform(context, added.map_or(Action::Deselect, Action::Select));
            }
            (Action::FrameAll, Some(document)) => framing::frame(document, None, self.preview.size),
            (Action::FrameSelection, Some(document)) => {
                framing::frame(document, document.selection, self.preview.size)
            }
        }
    }

    fn carry_out(&mut self, context: &Context, decision: Decision<P::Source>) {
        match decision {
            Decision::SaveEdits(then) => self.save_scene(context, then),
            Decision::DiscardEdits(then) => self.proceed(context, then),
            Decision::WriteScene { path, then } => self.write_scene(context, path, then),
            Decision::Export(request) => {
                let Some(document) = &self.document else { return };
                let started =
                    self.exporter.start::<P>(context, &request, document, &mut self.preview);
                match self.notices.report(started) {
                    Some(Some(progress)) => self.dialogs.open(Dialog::Rendering(progress)),
                    Some(None) => {}
                    None => self.dialogs.open(Dialog::SaveImage(request)),
                }
            }
        }
    }

    /// Saving drops a file's comments, so only one that this viewer wrote is replaced unasked.
    fn save_scene(&mut self, context: &Context, then: AfterSaving<P::Source>) {
        let Some(document) = &self.document else { return };
        let path = saving::default_path(document);
        match document.saved_as {
            Some(_) => self.write_scene(context, path, then),
            None => self.dialogs.open(Dialog::SaveScene { path, then }),
        }
    }

    fn write_scene(&mut self, context: &Context, path: String, then: AfterSaving<P::Source>) {
        let Some(document) = &mut self.document else { return };
        let Some(saved) = self.notices.report(saving::write::<P>(document, &path)) else {
            return self.dialogs.open(Dialog::SaveScene { path, then });
        };
        self.loader.add_recent_file(&P::source_at(&saved));
        self.notices.push(Severity::Info, format!("Saved {saved}"));
        self.proceed(context, then);
    }

    fn proceed(&mut self, context: &Context, then: AfterSaving<P::Source>) {
        match (then, &self.document) {
            (AfterSaving::Open(sources), _) => self.loader.enqueue(sources),
            (AfterSaving::Quit, _) => self.wants_to_quit = true,
            (AfterSaving::CopyCommand, Some(document)) => {
                self.copy(context, command::for_saved_file(document, &self.preview))
            }
            (AfterSaving::Reopen(options), Some(document)) => {
                self.loader.reopen(document, *options, true)
            }
            (AfterSaving::CopyCommand | AfterSaving::Reopen(_), None)
            | (AfterSaving::Nothing, _) => {}
        }
    }

    fn copy(&mut self, context: &Context, line: String) {
        self.notices.push(Severity::Info, format!("Copied: {line}"));
        context.copy_text(line);
    }
}
