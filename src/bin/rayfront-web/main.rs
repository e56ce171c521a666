//! The viewer in a browser. All of it runs in a worker, which `web/src/worker/main.ts` drives.

mod calls;
mod host;
mod input;
mod painter;
mod platform;
mod source;

use rayfront::viewer::{RenderProgress, Severity, Viewer, set_decoder_loader};
use rayfront::{Activity, OptionGroup, Overrides, RenderOptions, Sky};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use painter::Painter;
use platform::Browser;

fn main() {
    std::panic::set_hook(Box::new(|panic| host::panicked(&panic.to_string())));
    set_decoder_loader(|name| host::load_decoder(name).map_err(|cause| cause.message().into()));
}

#[wasm_bindgen]
pub struct App {
    viewer: Viewer<Browser>,
    input: input::Input,
    /// None while there is no device.
    painter: Option<Painter>,
    /// The sky that this worker's scene was opened with.
    own_sky: Option<Sky>,
    /// Whether the page has changed something since the last frame that rendered.
    is_picture_stale: bool,
}

/// What the page does and shows after a frame: `FrameOutput` in `web/src/messages.ts`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FrameOutput {
    cursor: &'static str,
    wants_text: bool,
    copied: Option<String>,
    title: String,
    is_unsaved: bool,
    /// Whether the page is to show through the picture.
    is_see_through: bool,
    is_device_lost: bool,
    /// Whether anything is being chosen, loaded or saved.
    is_busy: bool,
    notices: Vec<Notice>,
}

#[derive(Serialize)]
struct Notice {
    severity: &'static str,
    text: String,
}

impl From<(Severity, String)> for Notice {
    fn from((severity, text): (Severity, String)) -> Self {
        let severity = match severity {
            Severity::Info => "info",
            Severity::Warning => "warning",
            Severity::Error => "error",
        };
        Self { severity, text }
    }
}

#[derive(Serialize)]
struct Progress {
    phase: &'static str,
    samples: u32,
    goal: u32,
}

#[wasm_bindgen]
impl App {
    #[wasm_bindgen(constructor)]
    pub fn new(is_embedded: bool, user_agent: &str) -> Self {
        Self {
            viewer: Viewer::new(is_embedded),
            input: input::Input::new(user_agent),
            painter: None,
            own_sky: None,
            is_picture_stale: false,
        }
    }

    /// Gives it a device: at the start, and again after one is lost.
    pub fn attach(&mut self, painter: Painter) {
        painter.context.set_os(self.input.system);
        self.viewer.attach(&painter.context, &painter.state);
        self.painter = Some(painter);
    }

    /// Opens the scene and the map among the files of a file set, or the demo if it has none.
    /// `settings` are the page's, as JSON.
    pub fn open(&mut self, file_set: u32, paths: Vec<String>, asks_first: bool, settings: &str) {
        let sources = source::sources(file_set, paths);
        self.is_picture_stale = true;
        if asks_first {
            return self.viewer.open(sources);
        }
        // Only those about reading are needed now. The page sets all once the scene is open, and hears
        // of any mistake then.
        let mut overrides: Overrides = serde_json::from_str(settings).unwrap_or_default();
        let others = RenderOptions::ALL.iter().filter(|option| option.group() != OptionGroup::File);
        others.for_each(|option| overrides.forget(option));
        self.viewer.open_with(sources, overrides);
    }

    /// Takes the events since the last frame, as JSON, and draws. A paused frame only moves loads on.
    pub fn frame(&mut self, events: &str, is_paused: bool) -> Result<String, JsError> {
        let painter = self.painter.as_mut().ok_or(JsError::new("there is no device"))?;
        let input = self.input.take(serde_json::from_str(events)?);
        self.viewer.set_paused(is_paused);
        let mut output = painter.context.run_ui(input, |ui| self.viewer.ui(ui));
        let platform = std::mem::take(&mut output.platform_output);
        if is_paused {
            painter.skip(output);
        } else {
            painter.paint(output, self.input.pixels);
            self.is_picture_stale = false;
        }
        if self.own_sky.is_none() {
            self.own_sky = self.viewer.document_mut().map(|document| document.edited().sky.clone());
        }

        let fault = self.viewer.device_fault();
        let is_device_lost = fault.is_some();
        if let Some(fault) = fault {
            host::warn(&fault.to_string());
            self.painter = None;
            self.viewer.lose_device(fault)?;
        }
        let copied = platform.commands.into_iter().find_map(|command| match command {
            egui::OutputCommand::CopyText(text) => Some(text),
            _ => None,
        });
        Ok(serde_json::to_string(&FrameOutput {
            cursor: input::css_cursor(platform.cursor_icon),
            wants_text: platform.ime.is_some(),
            copied,
            title: self.viewer.title(),
            is_unsaved: self.viewer.is_unsaved(),
            is_see_through: self.viewer.is_see_through(),
            is_device_lost,
            is_busy: self.viewer.is_busy(),
            notices: self.viewer.take_notices().into_iter().map(Notice::from).collect(),
        })?)
    }

    /// As JSON, which is null while no picture is being rendered or shown.
    pub fn progress(&self) -> Result<String, JsError> {
        let progress = self.viewer.progress().map(|RenderProgress { activity, samples, goal }| {
            let (phase, samples) = match activity {
                Activity::Compiling => ("compiling", samples),
                _ if self.is_picture_stale => ("rendering", 0),
                Activity::Converged => ("converged", samples),
                _ => ("rendering", samples),
            };
            Progress { phase, samples, goal }
        });
        Ok(serde_json::to_string(&progress)?)
    }
}
