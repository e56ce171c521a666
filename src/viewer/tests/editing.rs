//! The tree, the handles, the Edit menu, cameras and the timeline.

use super::*;
use crate::document::test_files;
use crate::{Light, LightId, TextureSlot};

fn with_cart() -> App {
    let mut app = App::new();
    app.harness.set_size(vec2(1100.0, 900.0));
    TestPlatform::add_files(test_files::files());
    platform::CHOSEN.set(vec!["models/cart.bin", "models/cart.gltf"]);
    app.menu("Add", "Model…");
    app
}

fn places(app: &App) -> Vec<DVec3> {
    app.edited().scene.instances().map(|(_, instance)| instance.transform.translation).collect()
}

#[test]
fn things_are_renamed_duplicated_hidden_and_deleted_and_all_is_undone() {
    let mut app = with_cart();
    let opened = places(&app);
    assert_eq!((app.selection(), opened.len()), (vec!["cart".into()], 5));
    app.click("Body");
    app.press(Key::F2);
    app.harness.event(egui::Event::Text("Cab".into()));
    app.press(Key::Enter);
    app.command(Key::D);
    assert_eq!((app.selection(), places(&app).len()), (vec!["Cab 2".into()], 8));
    app.click("Hide Axle");
    assert_eq!(app.edited().scene.visible_instances().count(), 6);

    app.click("Bulb");
    app.control("Sign").click_modifiers(Modifiers::COMMAND);
    app.harness.run_steps(3);
    assert_eq!(app.selection(), ["Bulb", "Sign"]);
    app.press(Key::Delete);
    assert_eq!((places(&app).len(), app.edited().scene.lights().len()), (7, 2));
    app.click("Wheel");
    app.press(Key::M);
    assert_eq!(app.selection(), ["cart"]);

    for _ in 0..4 {
        app.command(Key::Z);
    }
    assert_eq!((places(&app), app.edited().scene.visible_instances().count()), (opened, 5));
    assert!(app.shows("Body") && app.shows("Bulb"));
    app.command(Key::Z);
    app.settle();
    assert_eq!((places(&app).len(), app.viewer().is_unsaved()), (1, false));
}

#[test]
fn handles_move_rotate_and_scale_and_each_drag_is_one_step() {
    let mut app = with_cart();
    let before = places(&app);
    app.click("Body");
    app.drag(app.control("Move X handle").rect().center(), &[vec2(10.0, 5.0), vec2(40.0, 9.0)]);
    let moves =
        Vec::from_iter(places(&app).iter().zip(&before).map(|(now, before)| *now - *before));
    assert!(
        moves[1].x > 0.1 && moves[1].with_x(0.0) == DVec3::ZERO && moves[4] == DVec3::ZERO,
        "{moves:?}"
    );
    assert!(moves[2..4].iter().all(|wheel| wheel.abs_diff_eq(moves[1], 1e-9)), "the wheels follow");
    app.command(Key::Z);
    assert_eq!(places(&app), before);

    app.menu("Add", "Box");
    let transform = |app: &App| app.edited().scene.instances().last().unwrap().1.transform;
    let (centre, place) =
        (app.control("Move all handle").rect().center(), transform(&app).translation);
    app.press(Key::Num2);
    let grip = app.control("Rotate Z handle").rect().center() - centre;
    let turned = [0.3, 0.6, 1.0].map(|share| {
        egui::emath::Rot2::from_angle(-share * std::f32::consts::FRAC_PI_2) * grip - grip
    });
    app.drag(centre + grip, &turned);
    assert!(
        transform(&app).matrix3.x_axis.abs_diff_eq(DVec3::Y, 1e-3),
        "anticlockwise: {}",
        transform(&app)
    );
    app.click("Scale");
    let grip = app.control("Scale X handle").rect().center();
    app.drag(grip, &[(grip - centre) / 2.0, grip - centre]);
    let (scale, _, position) = transform(&app).to_scale_rotation_translation();
    assert!(
        scale.abs_diff_eq(DVec3::new(2.0, 1.0, 1.0), 1e-3) && position.abs_diff_eq(place, 1e-9),
        "{scale}"
    );

    // It comes to rest on the ball.
    app.set("Position X", 0.0);
    app.set("Position Y", 9.0);
    app.click("Hide cart");
    app.press(Key::End);
    assert!((app.edited().bounds_of(app.document().selection.items()).min.y - 1.0).abs() < 1e-3);
}

#[test]
fn a_softbox_turns_about_its_own_axis_and_stretches() {
    let mut document = App::new().edited().clone();
    let softbox = Light::rectangle(DVec3::Z, DVec3::ZERO, glam::Vec2::new(2.0, 1.0), Vec3::ONE);
    let item = Item::Light(document.scene.add_light(softbox).unwrap());
    document
        .transform(
            &[item],
            glam::DAffine3::from_rotation_z(0.5)
                * glam::DAffine3::from_scale(DVec3::new(3.0, 1.0, 1.0)),
        )
        .unwrap();
    let light = document.scene.light(LightId(1));
    assert!(
        light.axes()[0].abs_diff_eq(Vec3::X.rotate_z(0.5), 1e-6) && light.intensity == Vec3::ONE
    );
    assert!(light.kind.size().unwrap().abs_diff_eq(glam::Vec2::new(6.0, 1.0), 1e-5));
}

#[test]
fn any_material_goes_on_an_object_and_takes_a_texture() {
    let mut app = with_cart();
    app.click("Hide cart");
    for label in ["Ball", "Assign", "From the scene"] {
        app.click(label);
    }
    app.harness.query_all_by_label("Paint").last().unwrap().click();
    app.settle();
    assert!(app.shown().x > 2.0 * app.shown().y, "the cart's red texture: {}", app.shown());

    platform::CHOSEN.set(vec!["wood.png"]);
    app.click("Colour map");
    app.settle();
    assert!(app.shown().y > 2.0 * app.shown().x, "{}", app.shown());
    app.set("Repeats", 4.0);
    let shown = app.shown();
    app.save_scene("green.zip");
    TestPlatform::add_files(test_files::files().into_keys().map(|path| (path, Vec::new())));
    app.open("green.zip");
    assert_eq!(app.shown(), shown);

    app.click("Ball");
    app.click("Remove Colour map");
    app.save_scene("loose.toml");
    assert!(app.shows("can only be saved as a .zip"));
    app.fill(Role::TextInput, "File", "green.zip");
    app.open("green.zip");
    let scene = &app.edited().scene;
    assert!(
        !scene
            .material(scene.rendered_materials(InstanceId(0))[0])
            .textures
            .contains_key(&TextureSlot::BaseColour)
    );
}

#[test]
fn named_cameras_are_kept_and_saved() {
    let mut app = App::new();
    app.press(Key::ArrowLeft);
    let turned = app.edited().camera.position;
    assert!(turned.x < -0.4, "{turned}");
    app.menu("Add", "Camera");
    app.fill(Role::TextInput, "Name", "front");
    assert!(app.shows("another camera is called 'front'"));
    app.fill(Role::TextInput, "Name", "Hero");
    app.click("Side");
    app.press(Key::Delete);
    app.click("Front");
    app.press(Key::Plus);
    app.click("Give it this view");
    app.save_scene("cameras");
    app.open("cameras.toml");
    let cameras = app.edited().scene.cameras();
    assert_eq!(
        Vec::from_iter(cameras.iter().map(|camera| &*camera.name)),
        ["Saved view", "Front", "Hero"]
    );
    assert!(
        (cameras[1].position.z - 5.0 / 1.1).abs() < 1e-6
            && cameras[2].position.distance(turned) < 1e-6
    );
}

#[test]
fn an_animation_plays_until_it_is_paused_and_is_undone_in_one_step() {
    let mut app = with_cart();
    let wheel = |app: &App| app.edited().scene.instance(InstanceId(2)).transform;
    let at_rest = wheel(&app);
    app.click("Play");
    let playing = wheel(&app);
    app.harness.run_steps(2);
    assert!(playing != at_rest && playing != wheel(&app));
    app.click("Pause");
    let paused = wheel(&app);
    app.settle();
    assert_eq!(wheel(&app), paused);
    app.set("Time", 2.0);
    assert!(wheel(&app).matrix3.x_axis.abs_diff_eq(DVec3::Y, 1e-6));
    app.command(Key::Z);
    assert_eq!((wheel(&app), app.edited().render.at), (at_rest, None));
}
