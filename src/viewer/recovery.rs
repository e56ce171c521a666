//! Puts the scene on a new device after one is lost, and gives up if that keeps happening.

use std::time::Duration;

use web_time::Instant;

use super::notices::{Notices, Severity};
use super::platform::Platform;
use super::screen::Screen;
use super::task::Tasks;
use crate::{PreparedScene, Scene};

/// A device that fails again this soon is probably failing because of the scene.
const REPEAT_INTERVAL: Duration = Duration::from_secs(10);
const MAX_REPEATS: u32 = 2;

#[derive(Default)]
pub struct Recovery {
    last_loss: Option<Instant>,
    /// How many losses in a row came soon after the one before.
    repeats: u32,
    rebuilds: Tasks<crate::Result<PreparedScene>>,
}

impl Recovery {
    /// Counts a loss and tells the user. Returns the fault if another device is not worth trying.
    pub fn record_loss(&mut self, fault: crate::Error, notices: &mut Notices) -> crate::Result<()> {
        let previous = self.last_loss.replace(Instant::now());
        let is_repeat = previous.is_some_and(|loss| loss.elapsed() < REPEAT_INTERVAL);
        self.repeats = if is_repeat { self.repeats + 1 } else { 0 };
        self.rebuilds.cancel();
        match self.repeats {
            ..MAX_REPEATS => notices.push(
                Severity::Warning,
                "The graphics device was lost, and has been opened again.",
            ),
            MAX_REPEATS => notices.push(
                Severity::Error,
                format!("{fault}\nRendering has stopped. You can still save the scene."),
            ),
            _ => return Err(fault),
        }
        Ok(())
    }

    /// Starts to prepare the scene for a new device, unless it seems to cause the losses.
    pub fn rebuild<P: Platform>(
        &mut self,
        context: &egui::Context,
        scene: &Scene,
        screen: &Screen,
    ) {
        if self.repeats < MAX_REPEATS {
            let (scene, limit) = (scene.clone(), screen.texture_limit());
            self.rebuilds
                .spawn(context, P::in_background(move || PreparedScene::new(&scene, limit)));
        }
    }

    /// Shows the scene once it has been prepared.
    pub fn poll(
        &mut self,
        context: &egui::Context,
        scene: &Scene,
        screen: &mut Screen,
    ) -> crate::Result<()> {
        for built in self.rebuilds.poll(context) {
            screen.show(screen.viewport_for(scene, built?)?);
        }
        Ok(())
    }

    pub fn is_busy(&self) -> bool {
        self.rebuilds.is_busy()
    }
}
