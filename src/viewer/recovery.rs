//! Takes a device, and takes another when that one is lost.

use std::time::Duration;

use rayfront::Prebuilt;
use web_time::Instant;

use super::dialogs::Dialog;
use super::screen::Screen;
use super::{Severity, Viewer, theme};
use crate::platform;

/// A device that fails again this soon is failing because of the scene.
const RELAPSE: Duration = Duration::from_secs(10);
const MAX_RELAPSES: u32 = 2;

#[derive(Default)]
pub struct Losses {
    last: Option<Instant>,
    relapses: u32,
}

impl Viewer {
    /// Gives it a device to draw with: at the start, and again after one is lost.
    pub fn attach(&mut self, context: &egui::Context, state: &egui_wgpu::RenderState) {
        theme::apply(context);
        self.screen = Some(Screen::new(state));
        if self.losses.relapses < MAX_RELAPSES {
            self.rebuild(context);
        }
    }

    /// Lets go of a failed device. Returns the fault if another is not worth trying.
    pub fn lose_device(&mut self, fault: rayfront::Error) -> rayfront::Result<()> {
        let Losses { last, relapses } = &mut self.losses;
        let is_relapse = last.replace(Instant::now()).is_some_and(|last| last.elapsed() < RELAPSE);
        *relapses = if is_relapse { *relapses + 1 } else { 0 };
        self.screen = None;
        self.tasks.clear();
        self.dialog.take_if(|dialog| matches!(dialog, Dialog::Rendering(_)));
        match self.losses.relapses {
            ..MAX_RELAPSES => self.tell(
                Severity::Warning,
                "The graphics device was lost, and has been opened again.",
            ),
            MAX_RELAPSES => self.tell(
                Severity::Error,
                format!("{fault}\nRendering has stopped. You can still save the scene."),
            ),
            _ => return Err(fault),
        }
        Ok(())
    }

    /// Puts the open scene on a new device.
    fn rebuild(&mut self, context: &egui::Context) {
        let Some((document, screen)) = self.document.as_ref().zip(self.screen.as_ref()) else {
            return;
        };
        let (scene, limit) = (document.edited().scene.clone(), screen.texture_limit());
        let building = platform::in_background(move || Prebuilt::new(&scene, limit));
        self.after(context, building, |viewer, _, built| {
            let Some((document, screen)) = viewer.document.as_ref().zip(viewer.screen.as_mut())
            else {
                return;
            };
            let viewport =
                built.and_then(|built| screen.viewport_for(&document.edited().scene, built));
            let shown = viewport.map(|viewport| screen.show(viewport));
            viewer.report(shown);
        });
    }
}
