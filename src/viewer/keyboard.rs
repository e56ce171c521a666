//! Which keys are the viewer's to act on: its shortcuts, and the keys that move the view.

use egui::{Context, Event, Key};

use super::actions::{Action, SHORTCUTS};

#[derive(Default)]
pub struct Keyboard {
    /// Whether a text field, a menu or a dialog had the keys at the end of the last frame. During a frame,
    /// egui knows only the menus that it has drawn so far, and Escape has already left the field.
    was_taken: bool,
    /// The keys that were pressed by themselves, and are still down.
    held: Vec<Key>,
}

impl Keyboard {
    /// Consumes this frame's shortcuts.
    pub fn take_shortcuts(&self, context: &Context) -> Vec<Action> {
        if context.text_edit_focused() {
            return Vec::new();
        }
        let has_focus = context.memory(|memory| memory.focused().is_some());
        let is_free = |key| match key {
            Key::Escape => !self.was_taken,
            // It also presses a button that has the focus.
            Key::Space => !has_focus,
            _ => true,
        };
        // Backwards, since egui lets a shortcut without Shift match the one with it.
        let shortcuts = SHORTCUTS.iter().rev().filter(|shortcut| is_free(shortcut.2));
        let pressed = shortcuts.filter(|&&(_, modifiers, key)| {
            context.input_mut(|input| input.consume_key(modifiers, key))
        });
        pressed.map(|&(action, ..)| action).collect()
    }

    /// Follows this frame's presses. A key that went down as part of a shortcut never counts as held,
    /// even if it outlasts Ctrl.
    pub fn begin_frame(&mut self, context: &Context) {
        context.input_mut(|input| {
            for event in &input.events {
                match *event {
                    Event::Key { key, pressed: true, repeat: false, modifiers, .. }
                        if !modifiers.command =>
                    {
                        self.held.push(key)
                    }
                    Event::Key { key, pressed: false, .. } => {
                        self.held.retain(|&other| other != key)
                    }
                    _ => {}
                }
            }
            // While Command is down, macOS browsers report no release of any other key.
            if input.modifiers.mac_cmd {
                input.keys_down.clear();
            }
            let is_free = !self.was_taken && !input.modifiers.command;
            self.held.retain(|&key| is_free && input.key_down(key));
        });
    }

    pub fn end_frame(&mut self, context: &Context, has_dialog: bool) {
        self.was_taken = has_dialog || context.text_edit_focused() || context.any_popup_open();
    }

    pub fn is_held(&self, key: Key) -> bool {
        self.held.contains(&key)
    }

    /// How often a key has been pressed or has repeated in this frame, unless a control has the focus.
    pub fn presses(&self, context: &Context, key: Key) -> usize {
        let is_free = !self.was_taken && context.memory(|memory| memory.focused().is_none());
        context.input(
            |input| if is_free && !input.modifiers.command { input.num_presses(key) } else { 0 },
        )
    }
}
