//! Modal dialogs. They only ask: the viewer acts on the [`Decision`] that comes back.

use std::rc::Rc;

use egui::{
    Align, Button, Context, DragValue, Grid, Key, Layout, Modal, ProgressBar, RichText, TextEdit,
    Ui,
};

use super::actions::SHORTCUTS;
use super::export::{ExportProgress, ExportRequest, Stop};
use super::file_kinds::has_extension;
use super::platform::Platform;
use super::saving::AfterSaving;
use super::task::Tasks;
use super::theme;
use super::widgets::{checkbox, row, slider};
use crate::ImageFormat;
use crate::image::lossy::USUAL_QUALITY;

pub enum Dialog<S> {
    Unsaved(AfterSaving<S>),
    SaveScene {
        path: String,
        then: AfterSaving<S>,
    },
    SaveImage(ExportRequest),
    Rendering(Rc<ExportProgress>),
    /// It stays until the scene's file is written, so that no edit comes in between.
    Saving,
    Shortcuts,
}

/// What the user confirmed in a dialog.
pub enum Decision<S> {
    SaveEdits(AfterSaving<S>),
    DiscardEdits(AfterSaving<S>),
    WriteScene { path: String, then: AfterSaving<S> },
    Export(ExportRequest),
    CancelExport(ExportRequest),
}

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Yes,
    No,
    Cancel,
    Browse,
}

const GESTURES: &[(&str, &str)] = &[
    ("Orbit", "Drag, or the arrow keys"),
    ("Pan", "Shift+drag, middle drag or two fingers"),
    ("Zoom", "Scroll, pinch, or + and -"),
    ("Look around", "Right drag"),
    ("Fly", "W A S D, Q down, E up; Shift is faster"),
    ("Select", "Click; Shift+click for several"),
    ("Rotate or scale in steps", "Ctrl+drag a handle"),
    ("Focus", "Ctrl+click"),
    ("Orbit around a point", "Double-click"),
];

/// At most one dialog is open at a time.
pub struct Dialogs<P: Platform> {
    current: Option<Dialog<P::Source>>,
    /// Why what the dialog last asked for has failed.
    problem: Option<String>,
    /// The platform's own file dialog, opened by the Browse button.
    browsing: Tasks<Option<String>>,
}

impl<P: Platform> Dialogs<P> {
    pub fn new() -> Self {
        Self { current: None, problem: None, browsing: Tasks::default() }
    }

    pub fn open(&mut self, dialog: Dialog<P::Source>) {
        (self.current, self.problem) = (Some(dialog), None);
    }

    /// The problem shows in the dialog, which would cover it anywhere else.
    pub fn open_again(&mut self, dialog: Dialog<P::Source>, problem: String) {
        (self.current, self.problem) = (Some(dialog), Some(problem));
    }

    pub fn close_rendering(&mut self) {
        self.current.take_if(|dialog| matches!(dialog, Dialog::Rendering(_)));
    }

    pub fn close_saving(&mut self) {
        self.current.take_if(|dialog| matches!(dialog, Dialog::Saving));
    }

    pub fn is_open(&self) -> bool {
        self.current.is_some()
    }

    pub fn is_busy(&self) -> bool {
        self.browsing.is_busy()
    }

    /// `name` is that of the open document.
    pub fn show(&mut self, context: &Context, name: &str) -> Option<Decision<P::Source>> {
        for chosen in self.browsing.poll(context).into_iter().flatten() {
            if let Some(path) = self.current.as_mut().and_then(Dialog::path) {
                *path = chosen;
            }
        }
        let dialog = self.current.as_mut()?;
        let modal = Modal::new(egui::Id::unique("dialog"))
            .frame(theme::popup(context).inner_margin(20))
            .show(context, |ui| {
                ui.set_width(420f32.min(context.content_rect().width() - 64.0));
                ui.spacing_mut().item_spacing.y = 8.0;
                // On a phone on its side, the buttons would be out of reach.
                let tallest = context.content_rect().height() - 56.0;
                let area =
                    egui::ScrollArea::vertical().max_height(tallest).min_scrolled_height(tallest);
                area.show(ui, |ui| dialog.contents::<P>(ui, name, self.problem.as_deref())).inner
            });
        let is_dismissed =
            modal.should_close() && !matches!(dialog, Dialog::Rendering(_) | Dialog::Saving);
        let answer = modal.inner.or(is_dismissed.then_some(Answer::Cancel))?;
        // It stays open until the export has stopped.
        if let Dialog::Rendering(progress) = dialog {
            let stop = if answer == Answer::No { Stop::AndSave } else { Stop::AndDiscard };
            progress.stop.set(Some(stop));
            return None;
        }
        if answer == Answer::Browse {
            let path = dialog.path().cloned().unwrap_or_default();
            self.browsing.spawn(context, P::choose_destination(path));
            return None;
        }
        match (self.current.take()?, answer) {
            (Dialog::Unsaved(then), Answer::Yes) => Some(Decision::SaveEdits(then)),
            (Dialog::Unsaved(then), Answer::No) => Some(Decision::DiscardEdits(then)),
            (Dialog::SaveScene { path, then }, Answer::Yes) => {
                Some(Decision::WriteScene { path, then })
            }
            (Dialog::SaveImage(request), Answer::Yes) => Some(Decision::Export(request)),
            (Dialog::SaveImage(request), _) => Some(Decision::CancelExport(request)),
            _ => None,
        }
    }
}

impl<S> Dialog<S> {
    fn path(&mut self) -> Option<&mut String> {
        match self {
            Self::SaveScene { path, .. } | Self::SaveImage(ExportRequest { path, .. }) => {
                Some(path)
            }
            _ => None,
        }
    }

    fn contents<P: Platform>(
        &mut self,
        ui: &mut Ui,
        name: &str,
        problem: Option<&str>,
    ) -> Option<Answer> {
        match self {
            Self::Unsaved(_) => {
                ui.heading("Save your edits?");
                ui.label(format!("{name} has changes that are in no scene file yet."));
                buttons(
                    ui,
                    &[("Save", Answer::Yes), ("Discard", Answer::No), ("Cancel", Answer::Cancel)],
                )
            }
            Self::SaveScene { path, then } => {
                ui.heading("Save scene");
                if matches!(then, AfterSaving::CopyCommand) {
                    ui.label("The command needs a scene file to hold your edits.");
                }
                let mut is_packed = has_extension(path.trim(), "zip");
                ui.weak(match is_packed {
                    true => "A .zip holds the scene with its models, textures and maps, and opens by itself.",
                    false => "A .toml holds the view and your edits, and refers to the models, textures and maps.",
                });
                if checkbox(ui, "Pack its files", &mut is_packed) {
                    let stem =
                        [".toml", ".zip"].iter().find_map(|end| path.trim().strip_suffix(end));
                    *path = format!(
                        "{}.{}",
                        stem.unwrap_or(path.trim()),
                        if is_packed { "zip" } else { "toml" }
                    );
                }
                destination::<P>(ui, path, &["toml", "zip"], problem, true)
            }
            Self::SaveImage(request) => {
                let ExportRequest { size, samples, .. } = request;
                ui.heading("Save image");
                ui.weak("A .png, .jpg or .webp looks as the picture does. An .exr holds radiance.");
                row(ui, "Size", |ui| {
                    let aspect = f64::from(size[0]) / f64::from(size[1]);
                    let width = ui.add(
                        DragValue::new(&mut size[0]).range(1..=32768).update_while_editing(false),
                    );
                    if width.changed() {
                        size[1] = (f64::from(size[0]) / aspect).round().max(1.0) as u32;
                    }
                    ui.label("×");
                    ui.add(DragValue::new(&mut size[1]).range(1..=32768)).accessible_name("Height");
                    width
                });
                row(ui, "Samples", |ui| ui.add(DragValue::new(samples).range(1..=1 << 24)));
                encoding_rows(ui, request);
                let too_large = request.check_size::<P>().err();
                let (problem, extensions) =
                    (too_large.as_deref().or(problem), ["png", "jpg", "jpeg", "webp", "exr"]);
                destination::<P>(ui, &mut request.path, &extensions, problem, too_large.is_none())
            }
            Self::Rendering(progress) => {
                ui.heading("Rendering");
                ui.add(
                    ProgressBar::new(progress.done.get()).desired_height(6.0).fill(theme::ACCENT),
                );
                ui.weak(match progress.stop.get() {
                    Some(Stop::AndDiscard) => "Stopping".into(),
                    _ if progress.done.get() == 0.0 => "Preparing".into(),
                    _ => format!("{:.0}% of the samples", (100.0 * progress.done.get()).floor()),
                });
                ui.ctx().request_repaint();
                buttons(ui, &[("Save it now", Answer::No), ("Cancel", Answer::Cancel)])
            }
            Self::Saving => {
                ui.heading("Saving");
                None
            }
            Self::Shortcuts => {
                ui.heading("Shortcuts");
                let available = ui.ctx().content_rect().height() - 180.0;
                egui::ScrollArea::vertical()
                    .max_height(available)
                    .min_scrolled_height(available)
                    .show(ui, shortcuts);
                buttons(ui, &[("Close", Answer::Yes)])
            }
        }
    }
}

/// What can be chosen for the format that the file's name asks for.
fn encoding_rows(ui: &mut Ui, request: &mut ExportRequest) {
    let format = ImageFormat::of(request.path.trim()).unwrap_or(ImageFormat::Png);
    // In a scope, so that the file's field keeps its id, and so the focus, as these rows change.
    ui.scope(|ui| {
        if format == ImageFormat::Png {
            let mut is_wide = request.bit_depth == Some(16);
            if checkbox(ui, "16 bits", &mut is_wide) {
                request.bit_depth = is_wide.then_some(16);
            }
        } else if format != ImageFormat::Exr {
            let mut quality = request.quality.unwrap_or(USUAL_QUALITY);
            if slider(ui, "Quality", &mut quality, 1..=100) {
                request.quality = Some(quality);
            }
        }
        if format == ImageFormat::Jpeg && request.is_transparent {
            let warning = "A JPEG is opaque, so the picture is laid over white.";
            ui.colored_label(ui.visuals().warn_fg_color, warning);
        }
    });
}

fn shortcuts(ui: &mut Ui) {
    let keys = SHORTCUTS.iter().filter_map(|&(action, _, key)| {
        let first = action.shortcut().filter(|first| first.logical_key == key)?;
        Some((action.label().trim_end_matches('…'), ui.ctx().format_shortcut(&first)))
    });
    let rows: Vec<_> =
        GESTURES.iter().map(|&(what, how)| (what, how.to_owned())).chain(keys).collect();
    Grid::new("shortcuts").num_columns(2).spacing([20.0, 2.0]).show(ui, |ui| {
        for (what, how) in rows {
            ui.label(what);
            ui.add(egui::Label::new(RichText::new(how).weak()).wrap());
            ui.end_row();
        }
    });
}

/// A field for the file's path, any problem, and the buttons that save to it if that `is_possible`.
fn destination<P: Platform>(
    ui: &mut Ui,
    path: &mut String,
    extensions: &[&str],
    problem: Option<&str>,
    is_possible: bool,
) -> Option<Answer> {
    let mut answer = None;
    row(ui, "File", |ui| {
        let available = ui.available_width() - if P::HAS_FILE_SYSTEM { 88.0 } else { 8.0 };
        let field = ui.add(TextEdit::singleline(path).desired_width(available));
        // On a touch screen, the keyboard would cover the dialog.
        let is_free = ui.memory(|memory| memory.focused().is_none()) && !field.lost_focus();
        if is_free && !ui.input(|input| input.has_touch_screen()) {
            field.request_focus();
        }
        if P::HAS_FILE_SYSTEM && ui.button("Browse…").clicked() {
            answer = Some(Answer::Browse);
        }
        if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            answer = Some(Answer::Yes);
        }
        field
    });
    let completed = match extensions.iter().any(|extension| has_extension(path.trim(), extension)) {
        true => path.trim().to_owned(),
        false => format!("{}.{}", path.trim(), extensions[0]),
    };
    if let Some(problem) = problem {
        ui.colored_label(ui.visuals().error_fg_color, problem);
    }
    if !is_possible {
        return buttons(ui, &[("Cancel", Answer::Cancel)]);
    }
    let replaces = P::exists(&completed);
    if replaces {
        ui.colored_label(
            ui.visuals().warn_fg_color,
            "A file of this name exists, and will be replaced.",
        );
    }
    let verb = if !P::HAS_FILE_SYSTEM {
        "Download"
    } else if replaces {
        "Replace"
    } else {
        "Save"
    };
    let answer = buttons(ui, &[(verb, Answer::Yes), ("Cancel", Answer::Cancel)]).or(answer);
    if answer == Some(Answer::Yes) {
        *path = completed;
    }
    answer
}

/// A right-aligned row of buttons, with the first one highlighted.
fn buttons(ui: &mut Ui, choices: &[(&str, Answer)]) -> Option<Answer> {
    ui.add_space(8.0);
    let size = egui::vec2(ui.available_width(), 28.0);
    let row = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        choices.iter().enumerate().fold(None, |answer, (index, &(label, meaning))| {
            let button = match index {
                0 => Button::new(RichText::new(label).color(theme::BACKDROP)).fill(theme::ACCENT),
                _ => Button::new(label),
            };
            ui.add(button.min_size(egui::vec2(80.0, 28.0))).clicked().then_some(meaning).or(answer)
        })
    });
    row.inner
}
