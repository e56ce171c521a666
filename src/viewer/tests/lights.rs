//! Adding softboxes and profiles, and hiding an object.

use super::*;
use crate::LightKind;

#[test]
fn softboxes_profiles_and_hidden_objects_are_edited_and_saved() {
    let mut app = App::new();
    app.click("Bulb");
    let profile = b"TILT=NONE\n1 -1 1 2 1 1 2 0 0 0\n1 1 10\n0 90\n0\n100 0\n";
    app.open(&TestPlatform::write("down.ies", profile).unwrap());
    app.click("Add");
    app.click("Softbox");
    app.set("Width", 0.5);
    app.click("Ball");
    app.click("Seen directly");
    app.harness.key_press(Key::Escape);
    app.settle();
    assert!(app.shown().abs_diff_eq(Vec3::ONE, 1e-3), "the sky shows through the ball");
    app.harness.get_by_label("Picture").click();
    app.settle();
    assert_eq!(app.selection(), [""; 0], "a click goes through it too");

    app.save_scene("lit");
    app.open("lit.toml");
    let scene = &app.edited().scene;
    let [bulb, softbox] = [0, 1].map(|index| scene.lights().nth(index).unwrap().1);
    assert_eq!(bulb.intensity * bulb.profile.as_ref().unwrap().peak(), Vec3::ONE);
    assert!(matches!(softbox.kind, LightKind::Rectangle { size } if size.x == 0.5));
    assert!(!scene.instances().next().unwrap().1.visibility.camera);
}

#[test]
fn an_added_light_brightens_the_picture_and_its_handles_are_in_view() {
    let mut app = App::new();
    // So bright that a lamp of the usual strength would not show.
    let text = SCENE.replace("exposure = 0, ", "").replace("colour = 1 }", "colour = 1000 }");
    app.open(&TestPlatform::write("metered.toml", text.as_bytes()).unwrap());
    // The mean over the middle of the ball, since one pixel has too few samples.
    let on_screen = |app: &App| {
        let viewport = app.viewer().viewport().unwrap();
        let image = pollster::block_on(viewport.read_image()).unwrap();
        let [width, height] = image.size().map(|side| side as usize);
        let rows = image.pixels().chunks(width).skip(height / 2 - 20).take(40);
        let sum: Vec3 = rows.flat_map(|row| &row[width / 2 - 20..][..40]).sum();
        sum.x / 1600.0 * viewport.exposure().exp2()
    };
    let before = on_screen(&app);
    for light in ["Point light", "Spot light", "Sun", "Softbox", "Round softbox"] {
        app.menu("Add", light);
        assert!(on_screen(&app) > 1.05 * before, "{light}: {} after {before}", on_screen(&app));
        let picture = app.harness.get_by_label("Picture").rect();
        let handles = Vec::from_iter(
            app.harness.query_all_by_label_contains(" handle").map(|handle| handle.rect()),
        );
        assert!(
            handles.len() >= 3
                && handles.iter().all(|&grip| picture.contains_rect(grip) && grip.area() > 400.0),
            "{light}"
        );
        app.command(Key::Z);
        app.settle();
        assert_eq!(app.edited().render.exposure, None, "the meter is back");
    }
}
