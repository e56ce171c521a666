//! Where the panels and the picture go, in a wide window and in a narrow one.

use egui::{CentralPanel, Color32, Frame, Panel, Vec2, vec2};

use super::theme;

/// Below this width, the side panels are replaced by one sheet under the picture.
const NARROW_WIDTH: f32 = 860.0;
const OUTLINER_WIDTH: f32 = 210.0;
const INSPECTOR_WIDTH: f32 = 320.0;
/// The sheet's height, as a fraction of the window's.
const SHEET_FRACTION: f32 = 0.42;
const BARS_HEIGHT: f32 = 60.0;

pub fn is_narrow(window: Vec2) -> bool {
    window.x < NARROW_WIDTH
}

pub fn menu_bar() -> Panel {
    Panel::top("menus").frame(theme::panel(8, 5))
}

pub fn status_bar() -> Panel {
    Panel::bottom("status").frame(theme::panel(12, 2))
}

pub fn outliner() -> Panel {
    let panel = Panel::left("outliner").default_size(OUTLINER_WIDTH).size_range(150.0..=400.0);
    panel.frame(theme::panel(8, 10))
}

pub fn inspector(window: Vec2) -> Panel {
    let panel = match is_narrow(window) {
        true => Panel::bottom("sheet").exact_size(SHEET_FRACTION * window.y),
        false => Panel::right("inspector").default_size(INSPECTOR_WIDTH).size_range(300.0..=520.0),
    };
    panel.frame(theme::panel(12, 10))
}

pub fn picture(is_see_through: bool) -> CentralPanel {
    let backdrop = if is_see_through { Color32::TRANSPARENT } else { theme::BACKDROP };
    CentralPanel::no_frame().frame(Frame::new().fill(backdrop))
}

/// Estimates the picture's size before the panels have been laid out.
pub fn estimate_picture_size(window: Vec2, has_panels: bool) -> Vec2 {
    let panels = match (has_panels, is_narrow(window)) {
        (false, _) => Vec2::ZERO,
        (true, true) => vec2(0.0, BARS_HEIGHT + SHEET_FRACTION * window.y),
        (true, false) => vec2(OUTLINER_WIDTH + INSPECTOR_WIDTH, BARS_HEIGHT),
    };
    (window - panels).max(Vec2::ONE)
}
