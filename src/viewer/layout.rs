//! Where the panels and the picture go, in a window of each shape.

use egui::{CentralPanel, Color32, Frame, Panel, Vec2, vec2};

use super::theme;

const NARROW_WIDTH: f32 = 860.0;
/// A window that is smaller than this both ways is a phone on its side.
const PHONE_ON_ITS_SIDE: Vec2 = vec2(1000.0, 480.0);
const OUTLINER_WIDTH: f32 = 230.0;
const INSPECTOR_WIDTH: f32 = 320.0;
/// The sheet's height, as a fraction of the window's.
const SHEET_FRACTION: f32 = 0.42;
const BARS_HEIGHT: f32 = 60.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// The outliner is left of the picture, and the inspector right of it.
    Wide,
    /// The outliner is a tab of the inspector, which is right of the picture.
    Compact,
    /// As `Compact`, with the inspector as a sheet under the picture.
    Upright,
}

impl Layout {
    pub fn of(window: Vec2) -> Self {
        let is_phone = window.x < PHONE_ON_ITS_SIDE.x && window.y < PHONE_ON_ITS_SIDE.y;
        match window.x {
            NARROW_WIDTH.. if !is_phone => Self::Wide,
            width if width > window.y.max(1.7 * INSPECTOR_WIDTH) => Self::Compact,
            _ => Self::Upright,
        }
    }
}

pub fn menu_bar() -> Panel {
    Panel::top("menus").frame(theme::panel(8, 5))
}

pub fn status_bar() -> Panel {
    Panel::bottom("status").frame(theme::panel(12, 2))
}

pub fn messages() -> Panel {
    Panel::bottom("messages").resizable(false).frame(theme::panel(12, 6))
}

pub fn timeline() -> Panel {
    Panel::bottom("timeline").resizable(false).frame(theme::panel(8, 4))
}

pub fn outliner() -> Panel {
    let panel = Panel::left("outliner").default_size(OUTLINER_WIDTH).size_range(150.0..=400.0);
    panel.frame(theme::panel(8, 10))
}

pub fn inspector(window: Vec2) -> Panel {
    let panel = match Layout::of(window) {
        Layout::Upright => Panel::bottom("sheet").exact_size(SHEET_FRACTION * window.y),
        Layout::Compact => Panel::right("side").resizable(false).exact_size(INSPECTOR_WIDTH),
        Layout::Wide => {
            Panel::right("inspector").default_size(INSPECTOR_WIDTH).size_range(300.0..=520.0)
        }
    };
    panel.frame(theme::panel(12, 10))
}

pub fn picture(is_see_through: bool) -> CentralPanel {
    let backdrop = if is_see_through { Color32::TRANSPARENT } else { theme::BACKDROP };
    CentralPanel::no_frame().frame(Frame::new().fill(backdrop))
}

/// Estimates the picture's size before the panels have been laid out.
pub fn estimate_picture_size(window: Vec2, has_panels: bool) -> Vec2 {
    let panels = match Layout::of(window) {
        _ if !has_panels => Vec2::ZERO,
        Layout::Upright => vec2(0.0, BARS_HEIGHT + SHEET_FRACTION * window.y),
        Layout::Compact => vec2(INSPECTOR_WIDTH, BARS_HEIGHT),
        Layout::Wide => vec2(OUTLINER_WIDTH + INSPECTOR_WIDTH, BARS_HEIGHT),
    };
    (window - panels).max(Vec2::ONE)
}
