//! Carries out what the user asks for in menus, panels, shortcuts and dialogs.

use egui::Context;

use super::Viewer;
use crate::viewer::actions::Action;
use crate::viewer::dialogs::{Decision, Dialog};
use crate::viewer::export::ExportRequest;
use crate::viewer::file_kinds::*;
use crate::viewer::notices::Severity;
use crate::viewer::platform::Platform;
use crate::viewer::purpose::Purpose;
use crate::viewer::saving::{self, AfterSaving, SceneBytes};
use crate::viewer::screen::Screen;
use crate::viewer::{additions, command, editing, framing};

impl<P: Platform> Viewer<P> {
    pub(super) fn perform(&mut self, context: &Context, action: Action) {
        if !action.is_enabled(self.document.as_ref()) {
            return;
        }
        let mut choose =
            |extensions: &[_], purpose| self.loader.choose_files(context, extensions, purpose);
        match (action, &mut self.document) {
            (Action::Open, _) => choose(&EXTENSIONS.concat(), Purpose::OfItsKind),
            (Action::OpenBackground, _) => choose(BACKGROUND_EXTENSIONS, Purpose::OfItsKind),
            (Action::OpenEnvironment, _) => choose(ENVIRONMENT_EXTENSIONS, Purpose::OfItsKind),
            (Action::OpenLightProfile, _) => choose(PROFILE_EXTENSIONS, Purpose::OfItsKind),
            (Action::OpenTexture(id, slot), _) => {
                choose(TEXTURE_EXTENSIONS, Purpose::Texture(id, slot))
            }
            (Action::AddModel, Some(document)) => choose(
                EXTENSIONS[0],
                Purpose::Model(document.edited().options_for_added_model().into()),
            ),
            (Action::New, _) => self.open(vec![P::EMPTY]),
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
            (Action::SaveSceneAs | Action::PackScene, Some(document)) => {
                let path = saving::default_path::<P>(document, action == Action::PackScene);
                self.dialogs.open(Dialog::SaveScene { path, then: AfterSaving::Nothing });
            }
            (Action::SaveImage, Some(document)) => {
                self.dialogs.open(Dialog::SaveImage(self.exporter.propose(document, &self.preview)))
            }
            (Action::CopyCommand, Some(document)) => {
                match command::for_opened_file(document, &self.preview) {
                    Some(line) => self.copy(context, line),
                    None => self.save_scene(context, AfterSaving::CopyCommand),
                }
            }
            (Action::Undo, Some(document)) => document.undo(),
            (Action::Redo, Some(document)) => document.redo(),
            (Action::Edit(edit), Some(document)) => {
                _ = self.notices.report(editing::apply(document, edit))
            }
            (Action::Rename, _) => {
                self.panels.are_hidden = false;
                self.panels.inspector.rename_selection();
            }
            (Action::Deselect, Some(document)) => document.selection.set([]),
            (Action::Add(addition), Some(document)) => {
                let added = self.notices.report(additions::add(document, addition));
                document.selection.set(added);
                self.panels.inspector.show_selection(false);
            }
            (Action::UseTool(tool), _) => self.canvas.gizmo.tool = tool,
            (Action::Play, Some(document)) => self.panels.timeline.toggle(document),
            (Action::FrameAll, Some(document)) => framing::frame_all(document, self.preview.size),
            (Action::FrameSelection, Some(document)) => {
                framing::frame_selection(document, self.preview.size)
            }
        }
        context.request_repaint();
    }

    pub(super) fn carry_out(&mut self, context: &Context, decision: Decision<P::Source>) {
        match decision {
            Decision::SaveEdits(then) => self.save_scene(context, then),
            Decision::DiscardEdits(then) => self.proceed(context, then),
            Decision::WriteScene { path, then } => self.start_saving(context, path, then),
            Decision::Export(request) => self.start_export(context, request),
            Decision::CancelExport(request) => self.exporter.remember(request),
        }
    }

    fn start_export(&mut self, context: &Context, request: ExportRequest) {
        let Some(document) = &self.document else { return };
        self.exporter.remember(request.clone());
        match self.exporter.start::<P>(context, &request, document, &mut self.preview) {
            Ok(Some(progress)) => self.dialogs.open(Dialog::Rendering(progress)),
            Ok(None) => self
                .notices
                .push(Severity::Error, "No image was saved, since nothing is being rendered."),
            Err(problem) => self.dialogs.open_again(Dialog::SaveImage(request), problem),
        }
    }

    /// Saving drops a file's comments, so only one that this viewer wrote is replaced unasked.
    fn save_scene(&mut self, context: &Context, then: AfterSaving<P::Source>) {
        let Some(document) = &self.document else { return };
        let path = saving::default_path::<P>(document, false);
        match document.saved_as {
            Some(_) => self.start_saving(context, path, then),
            None => self.dialogs.open(Dialog::SaveScene { path, then }),
        }
    }

    fn start_saving(&mut self, context: &Context, path: String, then: AfterSaving<P::Source>) {
        let Some(document) = &self.document else { return };
        match saving::encode::<P>(document, &path) {
            Ok(making) => {
                self.dialogs.open(Dialog::Saving);
                self.saving.spawn(context, async { (making.await, path, then) });
            }
            Err(problem) => self.dialogs.open_again(Dialog::SaveScene { path, then }, problem),
        }
    }

    pub(super) fn finish_saving(
        &mut self,
        context: &Context,
        made: Result<SceneBytes, String>,
        path: String,
        then: AfterSaving<P::Source>,
    ) {
        self.dialogs.close_saving();
        let (saved, warning) =
            match made.and_then(|made| Ok((P::write(&path, &made.bytes)?, made.warning))) {
                Ok(written) => written,
                Err(problem) => {
                    return self.dialogs.open_again(Dialog::SaveScene { path, then }, problem);
                }
            };
        if let Some(document) = &mut self.document {
            document.history.mark_saved();
            document.saved_as = Some(saved.clone());
        }
        self.loader.add_recent_file(&P::source_at(&saved));
        warning.into_iter().for_each(|warning| self.notices.push(Severity::Warning, warning));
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
            (AfterSaving::CopyCommand, None) | (AfterSaving::Nothing, _) => {}
        }
    }

    fn copy(&mut self, context: &Context, line: String) {
        self.notices.push(Severity::Info, format!("Copied: {line}"));
        context.copy_text(line);
    }
}
