//! The "Save image" dialog.

use super::*;

#[test]
fn the_dialog_follows_the_format_while_its_name_is_typed() {
    let mut app = App::new();
    app.command(Key::E);
    app.harness.run_steps(3);
    app.harness.get_by_role_and_label(Role::TextInput, "File").focus();
    app.harness.run_steps(2);
    app.command(Key::A);
    let mut type_in = |text: &str| {
        app.harness.event(egui::Event::Text(text.into()));
        app.harness.run_steps(3);
        ["16 bits", "Quality"].map(|row| app.harness.query_all_by_label(row).next().is_some())
    };
    assert_eq!(type_in("shot.jpg"), [false, true]);
    assert_eq!(type_in(".exr"), [false, false]);
    assert_eq!(type_in(".png"), [true, false]);
    assert_eq!(type_in(".webp"), [false, true]);
    app.set("Quality", 100.0);
    app.harness.get_by_role_and_label(Role::TextInput, "File").focus();
    app.harness.run_steps(2);
    app.harness.key_press(Key::Enter);
    app.settle();

    let file = TestPlatform::read("shot.jpg.exr.png.webp");
    let mut decoder = image_webp::WebPDecoder::new(std::io::Cursor::new(file)).unwrap();
    assert_eq!((decoder.dimensions(), decoder.is_lossy()), ((48, 32), false));
}

#[test]
fn an_export_shows_progress_and_can_be_cancelled_and_keeps_its_size() {
    let mut app = App::new();
    app.command(Key::E);
    app.harness.run_steps(3);
    app.set("Size", 96.0);
    app.set("Samples", 1e7);
    app.harness.get_by_role_and_label(Role::Button, "Save").click();
    // Frames keep coming while it renders, and it would take hours.
    let start = Instant::now();
    while !app.shows("% of the samples") {
        app.harness.step();
        assert!(start.elapsed() < Duration::from_secs(300), "there is no progress");
    }
    app.click("Cancel");
    app.settle();
    assert!(!TestPlatform::exists("it's a ball.toml.png") && !app.shows("Rendering"));

    app.command(Key::E);
    app.harness.run_steps(3);
    app.set("Samples", 1.0);
    app.fill(Role::TextInput, "File", "x.JPG");
    assert_eq!(
        image::load_from_memory(&TestPlatform::read("x.JPG")).unwrap().into_rgb8().dimensions(),
        (96, 64)
    );
}

#[test]
fn an_image_that_has_no_room_is_refused_in_the_dialog() {
    let mut app = App::new();
    platform::FREE_MEMORY.set(Some(3 << 30));
    app.command(Key::E);
    app.harness.run_steps(3);
    app.set("Size", 30000.0);
    app.fill(Role::TextInput, "File", "huge.png");
    assert!(app.shows("30000×20000 is too large") && !app.viewer().is_busy());
    app.set("Size", 8000.0);
    assert!(!app.shows("too large"));
}
