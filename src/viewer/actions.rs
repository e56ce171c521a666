//! What menus, panels and shortcuts can ask the viewer to do.

use egui::{Key, KeyboardShortcut, Modifiers};

use super::additions::Addition;
use super::document::Document;
use super::selection::Selection;

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Open,
    OpenEnvironment,
    OpenBackground,
    OpenLightProfile,
    OpenDemo,
    /// An index into the recent files.
    OpenRecent(usize),
    SaveScene,
    SaveSceneAs,
    SaveImage,
    CopyCommand,
    Quit,
    Undo,
    Redo,
    Select(Selection),
    Deselect,
    Add(Addition),
    FrameAll,
    FrameSelection,
    TogglePanels,
    Shortcuts,
    ResetDevice,
}

const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

pub const SHORTCUTS: [(Action, Modifiers, Key); 13] = [
    (Action::Open, Modifiers::COMMAND, Key::O),
    (Action::SaveScene, Modifiers::COMMAND, Key::S),
    (Action::SaveSceneAs, COMMAND_SHIFT, Key::S),
    (Action::SaveImage, Modifiers::COMMAND, Key::E),
    (Action::CopyCommand, Modifiers::COMMAND, Key::K),
    (Action::Undo, Modifiers::COMMAND, Key::Z),
    (Action::Redo, COMMAND_SHIFT, Key::Z),
    (Action::Redo, Modifiers::COMMAND, Key::Y),
    (Action::FrameAll, Modifiers::NONE, Key::Home),
    (Action::FrameSelection, Modifiers::NONE, Key::F),
    (Action::Deselect, Modifiers::NONE, Key::Escape),
    (Action::TogglePanels, Modifiers::NONE, Key::H),
    (Action::Shortcuts, Modifiers::NONE, Key::F1),
];

impl Action {
    pub fn label(self) -> &'static str {
        match self {
            Self::Open => "Open…",
            Self::OpenEnvironment => "Open environment map…",
            Self::OpenBackground => "Open background picture…",
            Self::OpenLightProfile => "Open IES profile…",
            Self::OpenDemo => "Open the demo",
            Self::OpenRecent(_) => "Open recent",
            Self::SaveScene => "Save scene",
            Self::SaveSceneAs => "Save scene as…",
            Self::SaveImage => "Save image…",
            Self::CopyCommand => "Copy render command",
            Self::Quit => "Quit",
            Self::Undo => "Undo",
            Self::Redo => "Redo",
            Self::Select(_) => "Select",
            Self::Deselect => "Deselect",
            Self::Add(addition) => addition.name(),
            Self::FrameAll => "Frame all",
            Self::FrameSelection => "Frame selection",
            Self::TogglePanels => "Show or hide panels",
            Self::Shortcuts => "Shortcuts",
            Self::ResetDevice => "Reset the graphics device",
        }
    }

    pub fn shortcut(self) -> Option<KeyboardShortcut> {
        SHORTCUTS
            .iter()
            .find(|found| found.0 == self)
            .map(|&(_, modifiers, key)| KeyboardShortcut::new(modifiers, key))
    }

    pub fn is_enabled(self, document: Option<&Document>) -> bool {
        use Action::*;
        match self {
            Open | OpenEnvironment | OpenBackground | OpenDemo | OpenRecent(_) => true,
            Quit | TogglePanels | Shortcuts | ResetDevice => true,
            OpenLightProfile => document.is_some(),
            Undo => document.is_some_and(|document| document.history.can_undo()),
            Redo => document.is_some_and(|document| document.history.can_redo()),
            FrameSelection | Deselect => {
                document.is_some_and(|document| document.selection.is_some())
            }
            SaveScene | SaveSceneAs | SaveImage | CopyCommand | Select(_) | Add(_) | FrameAll => {
                document.is_some()
            }
        }
    }
}

/// Consumes this frame's shortcuts, unless a text field or a menu has the keyboard.
pub fn take_shortcuts(context: &egui::Context) -> Vec<Action> {
    if context.text_edit_focused() || context.any_popup_open() {
        return Vec::new();
    }
    // Backwards, since egui lets a shortcut without Shift match the one with it.
    let pressed = SHORTCUTS.into_iter().rev().filter(|&(_, modifiers, key)| {
        context.input_mut(|input| input.consume_key(modifiers, key))
    });
    pressed.map(|(action, ..)| action).collect()
}
