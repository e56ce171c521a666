//! Hides an object or a light from some rays.

use egui::Ui;

use crate::Visibility;
use crate::viewer::widgets::checkbox;

/// The camera's row is left out for what it never sees.
pub fn fields(ui: &mut Ui, visibility: &mut Visibility, can_be_seen: bool) -> bool {
    (can_be_seen && checkbox(ui, "Seen directly", &mut visibility.camera))
        | checkbox(ui, "In reflections", &mut visibility.reflections)
        | checkbox(ui, "Casts shadows", &mut visibility.shadows)
}
