//! The page's events as egui's.

use egui::os::OperatingSystem;
use egui::{CursorIcon, Event, Key, Modifiers, PointerButton, RawInput, TouchPhase, vec2};
use serde::Deserialize;
use web_time::Instant;

/// `Input` in `web/src/messages.ts`.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum PageEvent {
    Resize { width: u32, height: u32, scale: f32 },
    Modifiers { alt: bool, ctrl: bool, shift: bool, meta: bool },
    Move { x: f32, y: f32 },
    Button { x: f32, y: f32, button: usize, pressed: bool },
    Leave,
    Touch { x: f32, y: f32, id: u64, phase: Phase },
    Wheel { x: f32, y: f32, lines: bool },
    Key { key: String, pressed: bool },
    Text { text: String },
    Paste { text: String },
    Copy,
    Cut,
    Focus { focused: bool },
    Hover { files: bool },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    Start,
    Move,
    End,
}

/// In the order in which the DOM numbers them.
const BUTTONS: [PointerButton; 3] =
    [PointerButton::Primary, PointerButton::Middle, PointerButton::Secondary];

pub struct Input {
    pub system: OperatingSystem,
    pub pixels: [u32; 2],
    scale: f32,
    modifiers: Modifiers,
    is_focused: bool,
    hovers_files: bool,
    start: Instant,
}

impl Input {
    pub fn new(user_agent: &str) -> Self {
        Self {
            system: OperatingSystem::from_user_agent(user_agent),
            pixels: [1280, 720],
            scale: 1.0,
            modifiers: Modifiers::NONE,
            is_focused: false,
            hovers_files: false,
            start: Instant::now(),
        }
    }

    pub fn take(&mut self, events: Vec<PageEvent>) -> RawInput {
        let events = events.into_iter().filter_map(|event| self.translate(event)).collect();
        let size = vec2(self.pixels[0] as f32, self.pixels[1] as f32) / self.scale;
        let mut input = RawInput {
            screen_rect: Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size)),
            time: Some(self.start.elapsed().as_secs_f64()),
            focused: self.is_focused,
            hovered_files: self.hovers_files.then(Default::default).into_iter().collect(),
            events,
            ..RawInput::default()
        };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point =
            Some(self.scale);
        input
    }

    fn translate(&mut self, event: PageEvent) -> Option<Event> {
        let modifiers = self.modifiers;
        Some(match event {
            PageEvent::Resize { width, height, scale } => {
                (self.pixels, self.scale) = ([width, height], scale);
                return None;
            }
            PageEvent::Hover { files } => {
                self.hovers_files = files;
                return None;
            }
            PageEvent::Modifiers { alt, ctrl, shift, meta } => {
                let mac_cmd = meta && self.system.is_mac();
                self.modifiers = Modifiers { alt, ctrl, shift, mac_cmd, command: ctrl || meta };
                Event::ModifiersChanged(self.modifiers)
            }
            PageEvent::Focus { focused } => {
                self.is_focused = focused;
                Event::WindowFocused(focused)
            }
            PageEvent::Move { x, y } => Event::PointerMoved([x, y].into()),
            PageEvent::Button { x, y, button, pressed } => Event::PointerButton {
                pos: [x, y].into(),
                button: *BUTTONS.get(button)?,
                pressed,
                modifiers,
            },
            PageEvent::Leave => Event::PointerGone,
            PageEvent::Touch { x, y, id, phase } => Event::Touch {
                device_id: egui::TouchDeviceId(0),
                id: id.into(),
                phase: [TouchPhase::Start, TouchPhase::Move, TouchPhase::End][phase as usize],
                pos: [x, y].into(),
                force: None,
            },
            PageEvent::Wheel { x, y, lines } => Event::MouseWheel {
                unit: if lines { egui::MouseWheelUnit::Line } else { egui::MouseWheelUnit::Point },
                delta: -vec2(x, y),
                phase: TouchPhase::Move,
                source: egui::MouseWheelSource::Unknown,
                modifiers,
            },
            PageEvent::Key { key, pressed } => Event::Key {
                key: Key::from_name(&key)?,
                physical_key: None,
                pressed,
                repeat: false,
                modifiers,
            },
            PageEvent::Text { text } => Event::Text(text),
            PageEvent::Paste { text } => Event::Paste(text),
            PageEvent::Copy => Event::Copy,
            PageEvent::Cut => Event::Cut,
        })
    }
}

pub fn css_cursor(icon: CursorIcon) -> &'static str {
    use CursorIcon::*;
    match icon {
        Default => "default",
        None => "none",
        ContextMenu => "context-menu",
        Help => "help",
        PointingHand => "pointer",
        Progress => "progress",
        Wait => "wait",
        Cell => "cell",
        Crosshair => "crosshair",
        Text => "text",
        VerticalText => "vertical-text",
        Alias => "alias",
        Copy => "copy",
        Move => "move",
        NoDrop => "no-drop",
        NotAllowed => "not-allowed",
        Grab => "grab",
        Grabbing => "grabbing",
        AllScroll => "all-scroll",
        ResizeEast | ResizeWest | ResizeHorizontal => "ew-resize",
        ResizeNorth | ResizeSouth | ResizeVertical => "ns-resize",
        ResizeNorthEast | ResizeSouthWest | ResizeNeSw => "nesw-resize",
        ResizeNorthWest | ResizeSouthEast | ResizeNwSe => "nwse-resize",
        ResizeColumn => "col-resize",
        ResizeRow => "row-resize",
        ZoomIn => "zoom-in",
        ZoomOut => "zoom-out",
    }
}
