//! Tells a finger that scrolls a panel from one that drags the control that it came down on.

use egui::style::ScrollAnimation;
use egui::{Context, Event, Id, Pos2, Response, Ui, vec2};

/// How far a finger moves, in points, before its direction counts.
const SLOP: f32 = 8.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Gesture {
    /// A mouse, or a finger that went sideways or only tapped.
    #[default]
    Editing,
    Undecided(Pos2),
    Scrolling,
}

fn id() -> Id {
    Id::unique("touch")
}

/// To be called at the start of each frame.
pub fn begin_frame(context: &Context) {
    let mut gesture = context.data(|data| data.get_temp(id())).unwrap_or_default();
    context.input(|input| {
        let is_touch = input.events.iter().any(|event| matches!(event, Event::Touch { .. }));
        for event in &input.events {
            gesture = match (event, gesture) {
                (Event::PointerButton { pos, pressed: true, .. }, _) if is_touch => {
                    Gesture::Undecided(*pos)
                }
                (Event::PointerButton { pressed: true, .. }, _) => Gesture::Editing,
                (Event::PointerButton { .. }, Gesture::Undecided(_)) => Gesture::Editing,
                (Event::PointerMoved(now), Gesture::Undecided(start))
                    if now.distance(start) > SLOP =>
                {
                    let travel = (*now - start).abs();
                    if travel.y > travel.x { Gesture::Scrolling } else { Gesture::Editing }
                }
                _ => gesture,
            };
        }
    });
    context.data_mut(|data| data.insert_temp(id(), gesture));
}

/// Whether the user has changed a control that can be dragged. A swipe that began on it scrolls the
/// panel instead, which egui leaves to whatever is dragged.
pub fn is_edited(ui: &Ui, control: &Response) -> bool {
    let gesture: Gesture = ui.data(|data| data.get_temp(id())).unwrap_or_default();
    if gesture == Gesture::Scrolling && control.dragged() {
        ui.scroll_with_delta_animation(vec2(0.0, control.drag_delta().y), ScrollAnimation::none());
    }
    let is_touched = control.interact_pointer_pos().is_some();
    control.changed() && (gesture == Gesture::Editing || !is_touched)
}
