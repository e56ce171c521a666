//! Keys and fingers that must do one thing and no other, and small windows.

use egui::{Event, PointerButton, TouchPhase};

use super::*;

fn key(app: &mut App, key: Key, pressed: bool, modifiers: Modifiers) {
    app.harness.event(Event::ModifiersChanged(modifiers));
    app.harness.event(Event::Key { key, physical_key: None, pressed, repeat: false, modifiers });
    app.harness.run_steps(4);
}

#[test]
fn a_key_that_outlasts_its_shortcut_does_not_fly() {
    let mut app = App::new();
    app.save_scene("saved");
    let before = app.edited().camera.position;
    let on_a_mac = Modifiers::COMMAND | Modifiers::MAC_CMD;
    for modifiers in [Modifiers::COMMAND | Modifiers::CTRL, on_a_mac] {
        key(&mut app, Key::S, true, modifiers);
        app.harness.event(Event::ModifiersChanged(Modifiers::NONE));
        app.settle();
        if !modifiers.mac_cmd {
            // It repeats, and then comes up.
            key(&mut app, Key::S, true, Modifiers::NONE);
            key(&mut app, Key::S, false, Modifiers::NONE);
        }
        assert_eq!(app.edited().camera.position, before);
    }
    key(&mut app, Key::S, true, Modifiers::NONE);
    assert!(app.edited().camera.position.z > before.z, "by itself it flies");
}

#[test]
fn escape_closes_what_is_open_and_nothing_else() {
    let mut app = App::new();
    app.click("Ball");
    for (opener, contents) in [("Add", "Round softbox"), ("Assign", "From the scene")] {
        app.click(opener);
        assert!(app.shows(contents));
        app.press(Key::Escape);
        assert!(!app.shows(contents) && app.selection() == ["Ball"], "{opener}");
    }
    // A glyph that no font has would fail the test here.
    app.harness.ctx.set_missing_glyph_policy(egui::epaint::text::MissingGlyphPolicy::Panic);
    app.harness.get_by_role_and_label(Role::ColorWell, "Colour").click();
    app.harness.run_steps(3);
    assert!(app.shows("📋"));
    app.press(Key::Escape);
    app.press(Key::F2);
    app.harness.event(Event::Text("Half a na".into()));
    app.press(Key::Escape);
    assert!(!app.shows("📋") && app.selection() == ["Ball"]);
    app.press(Key::Escape);
    assert!(app.selection().is_empty());
}

fn swipe(app: &mut App, from: Pos2, by: egui::Vec2) {
    for step in 0..=6 {
        let phase = match step {
            0 => TouchPhase::Start,
            6 => TouchPhase::End,
            _ => TouchPhase::Move,
        };
        let (pos, events) =
            (from + by * step.min(5) as f32 / 5.0, &mut app.harness.input_mut().events);
        events.push(Event::Touch {
            device_id: egui::TouchDeviceId(0),
            id: egui::TouchId(0),
            phase,
            pos,
            force: None,
        });
        events.push(Event::PointerMoved(pos));
        if phase != TouchPhase::Move {
            events.push(Event::PointerButton {
                pos,
                button: PointerButton::Primary,
                pressed: step == 0,
                modifiers: Modifiers::NONE,
            });
        }
        app.harness.step();
    }
    app.settle();
}

#[test]
fn on_a_phone_a_swipe_from_a_slider_scrolls_and_the_picture_has_room() {
    let mut app = App::new();
    app.click("Clay");
    app.harness.set_size(vec2(390.0, 700.0)).run_steps(3);
    let number =
        |app: &App| app.harness.get_by_role_and_label(Role::SpinButton, "Metallic").rect().center();
    let rail = number(&app) - vec2(120.0, 0.0);
    swipe(&mut app, rail, vec2(4.0, -50.0));
    assert!(
        number(&app).y < rail.y - 30.0 && !app.document().history.can_undo(),
        "{} from {rail}",
        number(&app)
    );
    let field = number(&app);
    swipe(&mut app, field, vec2(4.0, 20.0));
    assert!(!app.document().history.can_undo());
    let rail = number(&app) - vec2(120.0, 0.0);
    swipe(&mut app, rail, egui::Vec2::ZERO);
    let tapped = app.clay().metallic;
    swipe(&mut app, rail, vec2(40.0, 4.0));
    assert!(tapped > 0.2 && app.clay().metallic > tapped + 0.1, "{tapped}");

    for window in [vec2(844.0, 390.0), vec2(932.0, 430.0), vec2(667.0, 375.0)] {
        app.harness.set_size(window).run_steps(3);
        let [picture, first_tab, last_tab] =
            ["Picture", "Scene", "Stats"].map(|label| app.control(label).rect());
        assert!(first_tab.left() > picture.right() && last_tab.right() < window.x);
        let picture = picture.size();
        assert!(picture.y > 0.75 * window.y && picture.x > 0.4 * window.x, "{picture} of {window}");
    }
}
