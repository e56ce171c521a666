//! Motion blur: when the scene and the view have it, and when they must not.

use super::*;
use crate::viewer::command;

/// How far the triangle and the view move while the shutter is open.
fn ways(app: &App) -> [f64; 2] {
    let (triangle, view) =
        (app.edited().scene.instance(InstanceId(0)), app.edited().camera_to_render());
    let way =
        |motion: &[glam::DAffine3]| motion.last().map_or(0.0, |last| last.translation.length());
    [way(&triangle.motion), way(&view.motion)].map(|way| (way * 1e3).round() / 1e3)
}

#[test]
fn the_blur_follows_the_shutter_the_time_and_the_view() {
    // A camera rises with the triangle.
    let model = RISING
        .replace(r#""nodes": [{"mesh": 0}]"#, r#""nodes": [{"mesh": 0, "children": [1]}, {"name": "Rider", "camera": 0, "translation": [0, 0, 4]}],
            "cameras": [{"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.1}}]"#);
    write_rising(&model);
    let text =
        "version = 1\nrender = { spp = 1, size = [16, 16] }\nmodel = [{ file = 'rising.gltf' }]";
    let mut app = App::new();
    app.open(&TestPlatform::write("ride.toml", text.as_bytes()).unwrap());
    // The desktop's tests compare the pictures, whose shaders take long to compile.
    app.harness.state_mut().preview.is_paused = true;
    app.click("Render");
    app.click("Motion blur");
    app.set("Shutter", 0.5);
    assert_eq!(ways(&app), [0.5; 2]);
    app.set("Time", 1.75);
    assert_eq!(ways(&app), [0.25; 2]);

    // An edit stops the playing, and its undoing returns to a pose that had no blur.
    app.set("Time", 0.0);
    app.set("Shutter", 0.125);
    app.click("Play");
    assert_eq!(ways(&app), [0.0; 2]);
    app.click("Motion blur");
    assert_eq!((ways(&app), app.edited().render.shutter), ([0.0; 2], None));
    app.command(Key::Z);
    app.harness.step();
    assert!(!app.edited().scene.instance(InstanceId(0)).motion.is_empty());
    app.set("Time", 1.0);
    app.click("Motion blur");
    assert_eq!(ways(&app), [0.0; 2]);
    app.command(Key::Z);

    app.menu("Add", "Camera");
    assert!(app.edited().scene.cameras()[1].motion.is_empty());
    app.save_scene("saved");
    let line = command::for_saved_file(app.document(), &app.viewer().preview);
    assert!(line.contains(" --camera 2 "), "{line}");
    assert_eq!(ways(&app), [0.125; 2]);
    app.harness
        .state_mut()
        .document_mut()
        .unwrap()
        .navigate(|own, camera| own.pan(camera, DVec2::X));
    assert_eq!(ways(&app), [0.125, 0.0]);
    let (text, files) = (TestPlatform::read("saved.toml"), app.document().files());
    let saved = crate::import::from_bytes(
        "saved.toml",
        &text,
        &|path| files.read(path),
        &Default::default(),
    );
    assert!(!saved.unwrap().scene.cameras()[2].motion.is_empty());
}
