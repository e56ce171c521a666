//! What menus, panels and shortcuts can ask the viewer to do.

use egui::{Key, KeyboardShortcut, Modifiers};

use super::additions::Addition;
use super::document::Document;
use crate::document::Item;
use crate::{MaterialId, TextureSlot};

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    New,
    Open,
    AddModel,
    OpenTexture(MaterialId, TextureSlot),
    OpenEnvironment,
    OpenBackground,
    OpenLightProfile,
    OpenDemo,
    /// An index into the recent files.
    OpenRecent(usize),
    SaveScene,
    SaveSceneAs,
    PackScene,
    SaveImage,
    CopyCommand,
    Quit,
    Undo,
    Redo,
    Edit(Edit),
    Rename,
    Deselect,
    Add(Addition),
    UseTool(Tool),
    Play,
    FrameAll,
    FrameSelection,
    TogglePanels,
    Shortcuts,
    ResetDevice,
}

/// What can be done to the selection.
#[derive(Clone, Copy, PartialEq)]
pub enum Edit {
    Duplicate,
    Delete,
    Hide,
    Drop,
    SelectAll,
    SelectModel,
}

/// What the selection's handles do.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tool {
    #[default]
    Move,
    Rotate,
    Scale,
}

const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

pub const SHORTCUTS: &[(Action, Modifiers, Key)] = &[
    (Action::Open, Modifiers::COMMAND, Key::O),
    (Action::SaveScene, Modifiers::COMMAND, Key::S),
    (Action::SaveSceneAs, COMMAND_SHIFT, Key::S),
    (Action::SaveImage, Modifiers::COMMAND, Key::E),
    (Action::CopyCommand, Modifiers::COMMAND, Key::K),
    (Action::Undo, Modifiers::COMMAND, Key::Z),
    (Action::Redo, COMMAND_SHIFT, Key::Z),
    (Action::Redo, Modifiers::COMMAND, Key::Y),
    (Action::Edit(Edit::Duplicate), Modifiers::COMMAND, Key::D),
    (Action::Edit(Edit::Delete), Modifiers::NONE, Key::Delete),
    // The key that a Mac's keyboard calls Delete.
    (Action::Edit(Edit::Delete), Modifiers::NONE, Key::Backspace),
    (Action::Edit(Edit::Hide), Modifiers::NONE, Key::V),
    (Action::Edit(Edit::Drop), Modifiers::NONE, Key::End),
    (Action::Rename, Modifiers::NONE, Key::F2),
    (Action::Edit(Edit::SelectAll), Modifiers::COMMAND, Key::A),
    (Action::Edit(Edit::SelectModel), Modifiers::NONE, Key::M),
    (Action::UseTool(Tool::Move), Modifiers::NONE, Key::Num1),
    (Action::UseTool(Tool::Rotate), Modifiers::NONE, Key::Num2),
    (Action::UseTool(Tool::Scale), Modifiers::NONE, Key::Num3),
    (Action::Play, Modifiers::NONE, Key::Space),
    (Action::FrameAll, Modifiers::NONE, Key::Home),
    (Action::FrameSelection, Modifiers::NONE, Key::F),
    (Action::Deselect, Modifiers::NONE, Key::Escape),
    (Action::TogglePanels, Modifiers::NONE, Key::H),
    (Action::Shortcuts, Modifiers::NONE, Key::F1),
];

impl Action {
    pub fn label(self) -> &'static str {
        match self {
            Self::New => "New",
            Self::Open => "Open…",
            Self::AddModel => "Model…",
            Self::OpenTexture(..) => "Open texture…",
            Self::OpenEnvironment => "Open environment map…",
            Self::OpenBackground => "Open background picture…",
            Self::OpenLightProfile => "Open IES profile…",
            Self::OpenDemo => "Open the demo",
            Self::OpenRecent(_) => "Open recent",
            Self::SaveScene => "Save scene",
            Self::SaveSceneAs => "Save scene as…",
            Self::PackScene => "Save scene with its files…",
            Self::SaveImage => "Save image…",
            Self::CopyCommand => "Copy render command",
            Self::Quit => "Quit",
            Self::Undo => "Undo",
            Self::Redo => "Redo",
            Self::Edit(Edit::Duplicate) => "Duplicate",
            Self::Edit(Edit::Delete) => "Delete",
            Self::Edit(Edit::Hide) => "Hide or show",
            Self::Edit(Edit::Drop) => "Drop onto what is below",
            Self::Edit(Edit::SelectAll) => "Select all",
            Self::Edit(Edit::SelectModel) => "Select the whole model",
            Self::Rename => "Rename",
            Self::UseTool(Tool::Move) => "Move",
            Self::UseTool(Tool::Rotate) => "Rotate",
            Self::UseTool(Tool::Scale) => "Scale",
            Self::Play => "Play or pause",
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
        let Some(document) = document else {
            return matches!(
                self,
                New | Open | OpenEnvironment | OpenBackground | OpenDemo | OpenRecent(_)
            ) || matches!(self, Quit | TogglePanels | Shortcuts | ResetDevice);
        };
        let (edited, selection) = (document.edited(), &document.selection);
        let any = |test: &dyn Fn(Item) -> bool| selection.items().iter().any(|&item| test(item));
        match self {
            Undo => document.history.can_undo(),
            Redo => document.history.can_redo(),
            FrameSelection | Deselect | Edit(self::Edit::Duplicate) => any(&|_| true),
            Edit(self::Edit::Delete) => any(&|item| edited.can_delete(item)),
            Edit(self::Edit::Hide) => any(&|item| edited.is_hidden(item).is_some()),
            Edit(self::Edit::Drop) => any(&|item| edited.objects_in(item).next().is_some()),
            Edit(self::Edit::SelectModel) => any(&|item| edited.ancestors(item).next().is_some()),
            Rename => selection.only().is_some_and(|item| edited.can_rename(item)),
            Play => edited.duration().is_some(),
            _ => true,
        }
    }
}
