//! Files that come together, and files that fail.

use super::*;

const TRIANGLE: &[u8] = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3";
const MAP: &[u8] = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x80\x80\x82";

fn choose(app: &mut App, files: &[(&'static str, &[u8])]) {
    TestPlatform::add_files(files.iter().map(|&(path, bytes)| (path.into(), bytes.into())));
    platform::CHOSEN.set(files.iter().map(|file| file.0).collect());
    app.command(Key::O);
    app.settle();
}

#[test]
fn a_broken_model_takes_its_map_with_it_and_two_models_both_open() {
    let mut app = App::new();
    choose(&mut app, &[("sky.hdr", MAP), ("broken.glb", b"glTF")]);
    assert!(app.shows("broken.glb") && !app.viewer().is_unsaved());
    assert_eq!(*app.edited().sky.source(), SkySource::Constant(Vec3::ONE));

    choose(
        &mut app,
        &[
            ("lid.obj", TRIANGLE),
            ("jar.obj", TRIANGLE),
            ("other/cap.obj", TRIANGLE),
            ("sky.hdr", MAP),
        ],
    );
    let edited = app.edited();
    assert_eq!(
        Vec::from_iter(edited.top_objects().map(|item| edited.name_of(item))),
        ["lid", "jar"]
    );
    assert!(
        matches!(edited.sky.source(), SkySource::Map(_))
            && app.shows("Not opened: '/other/cap.obj'")
    );
}

#[test]
fn errors_are_listed_in_one_place_that_covers_nothing() {
    let mut app = App::new();
    for name in ["a.glb", "b.glb", "c.glb", "d.glb", "e.glb"] {
        choose(&mut app, &[(name, b"glTF")]);
    }
    let picture = app.harness.get_by_label("Picture").rect();
    assert!(
        app.harness.get_by_label("5 messages").rect().top() >= picture.bottom()
            && picture.height() > 450.0,
        "{picture}"
    );
    assert!(
        app.harness
            .query_all_by_label_contains(".glb: ")
            .all(|error| error.rect().top() >= picture.bottom())
    );
    app.click("Dismiss");
    assert!(!app.shows(".glb"));
}

#[test]
fn a_new_scene_is_empty_and_keeps_its_ground_while_it_has_nothing_on_it() {
    let mut app = App::new();
    let mut few_samples = crate::Overrides::default();
    few_samples.set(crate::RenderOptions::option("spp").unwrap(), "1").unwrap();
    app.harness.state_mut().open_with(vec![TestPlatform::EMPTY], few_samples);
    app.settle();
    assert!(app.shows("Drop a model here"));
    app.click("Sky");
    app.click("Ground shadow");
    app.menu("Add", "Sphere");
    app.press(Key::Delete);
    app.settle();
    assert_eq!((app.edited().scene.instances().len(), app.edited().render.ground), (0, Some(true)));
    assert!(!app.shows("Error"));
}

#[test]
fn a_zipped_model_is_opened_added_saved_and_packed_as_any_other() {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file("parts/lid.obj", zip::write::SimpleFileOptions::default()).unwrap();
    std::io::Write::write_all(&mut zip, TRIANGLE).unwrap();
    let mut app = App::new();
    let mut few_samples = crate::Overrides::default();
    few_samples.set(crate::RenderOptions::option("spp").unwrap(), "1").unwrap();
    TestPlatform::add_files([("lid.zip".into(), zip.finish().unwrap().into_inner())]);
    app.harness.state_mut().open_with(vec![TestPlatform::source_at("lid.zip")], few_samples);
    app.settle();
    platform::CHOSEN.set(vec!["lid.zip"]);
    app.menu("Add", "Model…");
    for name in ["loose.toml", "packed.zip"] {
        app.save_scene(name);
        app.open(name);
        assert_eq!((app.document().name(), app.edited().scene.instances().len()), (name.into(), 2));
    }
    platform::CHOSEN.set(vec!["packed.zip"]);
    app.menu("Add", "Model…");
    assert!(app.shows("a scene file cannot be added"));
}
