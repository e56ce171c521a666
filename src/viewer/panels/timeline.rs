//! The bar that scrubs and plays an animation.

use egui::{Button, Role, Ui, WidgetInfo, vec2};
use web_time::Instant;

use crate::viewer::document::Document;
use crate::viewer::widgets::seconds_slider;
use crate::viewer::{icons, layout};

#[derive(Default)]
pub struct Timeline {
    /// While it plays: when it last posed the scene, and the document's version after that.
    playing: Option<(Instant, u64)>,
    /// Whether the pointer has moved the time, and is still held.
    is_scrubbing: bool,
}

impl Timeline {
    pub fn toggle(&mut self, document: &Document) {
        self.playing = self.playing.xor(Some((Instant::now(), document.history.version())));
    }

    pub fn stop(&mut self) {
        self.playing = None;
    }

    /// The bar is there only if something moves.
    pub fn show(&mut self, ui: &mut Ui, document: &mut Document) -> crate::Result<()> {
        let duration = document.edited().duration().filter(|&seconds| seconds > 0.0);
        // Any other edit stops it, so that each can be undone in one step.
        self.playing
            .take_if(|(_, version)| *version != document.history.version() || duration.is_none());
        let Some(duration) = duration else { return Ok(()) };
        let mut seconds = document.edited().render.moment().unwrap_or_default();
        let bar = layout::timeline().show(ui, |ui| {
            let row = ui.horizontal(|ui| {
                if self.button(ui) {
                    self.toggle(document);
                }
                seconds_slider(ui, "Time", &mut seconds, duration)
            });
            row.inner
        });
        self.is_scrubbing =
            (self.is_scrubbing || bar.inner) && ui.input(|input| input.pointer.any_down());
        match self.playing.take() {
            _ if bar.inner => document.seek(seconds)?,
            // It keeps to real time, and leaves out the frames that the device has no time for.
            Some((last, _)) => {
                let now = Instant::now();
                document.seek((seconds + (now - last).as_secs_f64()) % duration)?;
                self.playing = Some((now, document.history.version()));
                ui.ctx().request_repaint();
            }
            None => {}
        }
        // Blur takes many poses, so it waits until the time is at rest.
        if self.playing.is_none() && !self.is_scrubbing { document.add_blur() } else { Ok(()) }
    }

    /// Returns whether it was clicked.
    fn button(&self, ui: &mut Ui) -> bool {
        let button = ui.add(Button::new("").min_size(vec2(36.0, 24.0)));
        let (centre, colour) = (button.rect.center(), ui.style().interact(&button).text_color());
        match self.playing {
            Some(_) => icons::pause(ui.painter(), centre, colour),
            None => icons::triangle(ui.painter(), centre, 6.5, false, colour),
        }
        button.widget_info(|| {
            WidgetInfo::labeled(Role::Button, true, self.playing.map_or("Play", |_| "Pause"))
        });
        button.clicked()
    }
}
