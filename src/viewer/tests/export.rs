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
