//! The whole application without a window, driven through its accessibility tree.

mod blur;
mod camera;
mod drawing;
mod editing;
mod export;
mod files;
mod input;
mod lights;
mod platform;
mod presets;
mod volumes;

use std::time::{Duration, Instant};

use egui::accesskit::Role;
use egui::{Key, Modifiers, Pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use glam::{DVec2, DVec3, Vec3};

use super::navigation::{Navigator, project};
use super::{Document, Platform, Viewer};
use crate::InstanceId;
use crate::document::Item;
use crate::{Activity, Camera, Gpu, Material, Projection, Scene, SceneDocument, SkySource, wgpu};
use platform::TestPlatform;

const SCENE: &str = r#"
version = 1
render = { spp = 2, max_bounces = 1, exposure = 0, size = [48, 32] }
environment = { colour = 1 }
camera = [{ name = "Front", position = [0, 0, 5], look_at = [0, 0, 0] }, { name = "Side", position = [5, 0, 0], look_at = [0, 0, 0] }]
material.Clay = { like = "matte", base_colour = 0.5 }
shape = [{ name = "Ball", kind = "sphere", material = "Clay" }]
light = [{ name = "Bulb", position = [0, 4, 0] }]
"#;

struct App {
    harness: Harness<'static, Viewer<TestPlatform>>,
}

impl App {
    fn new() -> Self {
        let path = TestPlatform::write("it's a ball.toml", SCENE.as_bytes()).unwrap();
        let mut viewer = Viewer::<TestPlatform>::new(false);
        // Reused frames depend on timing, and these tests compare pictures exactly.
        viewer.preview.temporal = false;
        viewer.open(vec![TestPlatform::source_at(&path)]);
        let builder = Harness::builder().with_size([880.0, 700.0]).with_step_dt(0.05);
        let mut app = Self { harness: builder.build_ui_state(|ui, viewer| viewer.ui(ui), viewer) };
        app.attach();
        app
    }

    fn attach(&mut self) {
        let (instance, configuration) =
            (wgpu::Instance::new(Gpu::instance_descriptor()), Default::default());
        let opening =
            egui_wgpu::RenderState::create(&configuration, &instance, None, Default::default());
        let context = self.harness.ctx.clone();
        self.harness
            .state_mut()
            .attach(&context, &pollster::block_on(opening).expect("an adapter"));
        self.settle();
    }

    /// Runs frames until nothing is left to do.
    fn settle(&mut self) {
        let start = Instant::now();
        loop {
            self.harness.run_steps(3);
            let viewer = self.viewer();
            let activity = viewer.progress().map(|progress| progress.activity);
            if activity == Some(Activity::Converged) && !viewer.is_busy() {
                return self.harness.step();
            }
            assert!(start.elapsed() < Duration::from_secs(300), "the viewer hangs");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    fn viewer(&self) -> &Viewer<TestPlatform> {
        self.harness.state()
    }

    fn document(&self) -> &Document {
        self.viewer().document.as_ref().unwrap()
    }

    fn edited(&self) -> &SceneDocument {
        self.document().edited()
    }

    fn clay(&self) -> &Material {
        self.edited().scene.materials().next().unwrap().1
    }

    /// The control with just this label, or else the first whose label contains it.
    fn control<'a>(&'a self, label: &'a str) -> egui_kittest::Node<'a> {
        let mut all = self
            .harness
            .query_all_by_label(label)
            .chain(self.harness.query_all_by_label_contains(label));
        let is_control =
            |node: &_| egui_kittest::kittest::NodeT::accesskit_node(node).role() != Role::Label;
        all.find(is_control).unwrap_or_else(|| panic!("no {label}"))
    }

    fn click(&mut self, label: &str) {
        self.control(label).click();
        // Long enough that the next click makes no double click.
        self.harness.run_steps(7);
    }

    /// Clicks an item of the menu that was opened last. A panel may have a control of the same name.
    fn choose(&mut self, item: &str) {
        let menu = self.harness.query_all_by_role(Role::Menu).last().expect("a menu is open");
        menu.query_all_by_label_contains(item)
            .next()
            .unwrap_or_else(|| panic!("no {item}"))
            .click();
        self.settle();
    }

    fn menu(&mut self, menu: &str, item: &str) {
        self.click(menu);
        self.choose(item);
    }

    fn press(&mut self, key: Key) {
        self.harness.key_press(key);
        self.harness.run_steps(3);
    }

    fn drag(&mut self, from: Pos2, by: &[egui::Vec2]) {
        self.harness.hover_at(from);
        self.harness.drag_at(from);
        by.iter().for_each(|&travel| self.harness.hover_at(from + travel));
        self.harness.drop_at(from + by[by.len() - 1]);
        self.settle();
    }

    fn shows(&self, label: &str) -> bool {
        self.harness.query_all_by_label_contains(label).next().is_some()
    }

    fn selection(&self) -> Vec<String> {
        self.document().selection.items().iter().map(|&item| self.edited().name_of(item)).collect()
    }

    fn command(&mut self, key: Key) {
        self.harness.key_press_modifiers(Modifiers::COMMAND, key);
        self.harness.step();
    }

    fn fill(&mut self, role: Role, label: &str, text: &str) {
        self.harness.get_by_role_and_label(role, label).focus();
        self.harness.run_steps(2);
        self.command(Key::A);
        self.harness.event(egui::Event::Text(text.into()));
        self.harness.key_press(Key::Enter);
        self.settle();
    }

    fn set(&mut self, label: &str, number: f64) {
        self.fill(Role::SpinButton, label, &number.to_string());
    }

    fn save_scene(&mut self, path: &str) {
        self.command(Key::S);
        self.harness.run_steps(3);
        self.fill(Role::TextInput, "File", path);
    }

    fn open(&mut self, path: &str) {
        self.harness.state_mut().open(vec![TestPlatform::source_at(path)]);
        self.settle();
    }

    fn picture_centre(&self) -> Pos2 {
        self.harness.get_by_label("Picture").rect().center()
    }

    /// The radiance in the middle of the picture.
    fn shown(&self) -> Vec3 {
        let viewport = self.viewer().viewport().unwrap();
        let image = pollster::block_on(viewport.read_image()).unwrap();
        let [width, height] = image.size();
        image.pixels()[(height / 2 * width + width / 2) as usize]
    }
}

#[test]
fn panels_edit_the_scene_and_undo_takes_it_back() {
    let mut app = App::new();
    let grey = app.shown();
    app.click("Ball");
    app.set("Roughness", 0.25);
    app.set("Position X", 3.0);
    assert_eq!(app.clay().roughness, 0.25);
    assert!(
        grey.x < 0.8 && app.shown().abs_diff_eq(Vec3::ONE, 1e-3),
        "the sky shows where the ball was: {grey}, then {}",
        app.shown()
    );
    assert_eq!(app.viewer().title(), "it's a ball.toml * - rayfront");

    app.click("Bulb");
    app.set("Strength", 7.0);
    assert_eq!(app.edited().scene.lights().next().unwrap().1.intensity, Vec3::splat(7.0));
    app.click("Sky");
    app.set("Strength", 2.0);
    assert!(app.shown().abs_diff_eq(Vec3::splat(2.0), 1e-3));
    app.click("Render");
    app.set("Samples", 3.0);
    app.harness.get_by_label("Converged: 3 of 3 samples");

    for _ in 0..5 {
        app.command(Key::Z);
    }
    app.settle();
    assert_eq!((app.viewer().title().as_str(), app.shown()), ("it's a ball.toml - rayfront", grey));
    app.command(Key::Y);
    assert_eq!(app.clay().roughness, 0.25);
}

#[test]
fn the_sky_panel_goes_from_one_studio_to_another() {
    let mut app = App::new();
    app.click("Sky");
    for (name, studio) in [("Metal", crate::Studio::Metal), ("Product", crate::Studio::Product)] {
        app.harness.get_by_role_and_label(Role::ComboBox, "Kind").click();
        app.harness.run_steps(3);
        app.click(&format!("{name} studio"));
        assert_eq!(*app.edited().sky.source(), SkySource::StudioFor(studio));
    }
}

#[test]
fn merely_looking_at_the_panels_changes_nothing() {
    let mut app = App::new();
    for label in ["Ball", "Clay", "Bulb", "Sky", "Render", "Model", "Stats"] {
        app.click(label);
    }
    app.harness.get_by_label("Time a pass, each frame");
    app.harness.set_size(vec2(390.0, 800.0)).run_steps(3);
    app.click("Scene");
    app.click("Side");
    app.click("Camera");
    assert_eq!(app.edited().camera.position, DVec3::new(5.0, 0.0, 0.0));
    assert!(!app.document().history.can_undo());
}

#[test]
fn the_pointer_selects_focuses_and_orbits() {
    let mut app = App::new();
    app.harness.get_by_label("Picture").click();
    app.settle();
    assert_eq!(app.selection(), ["Ball"]);
    app.harness.key_press(Key::Escape);
    app.harness.run_steps(20);
    app.harness.get_by_label("Picture").click_modifiers(Modifiers::COMMAND);
    app.settle();
    assert!((app.edited().camera.focus_distance - 4.0).abs() < 1e-3);

    let from = app.picture_centre();
    app.harness.drag_at(from);
    app.harness.hover_at(from + vec2(50.0, 0.0));
    app.harness.hover_at(from + vec2(100.0, 0.0));
    app.harness.drop_at(from + vec2(100.0, 0.0));
    app.settle();
    let position = app.edited().camera.position;
    assert!(position.x < -1.0 && (position.length() - 5.0).abs() < 1e-6, "{position}");
}

#[test]
fn edits_outlast_bad_files_a_lost_device_and_reopening() {
    let mut app = App::new();
    let broken = TestPlatform::write("broken.glb", b"glTF").unwrap();
    app.open(&broken);
    assert!(app.shows("broken.glb"));
    app.click("Dismiss");
    app.click("Clay");
    app.set("Metallic", 1.0);

    let before = app.shown();
    app.viewer().preview.screen.as_ref().unwrap().reset();
    app.harness.run_steps(2);
    app.attach();
    assert_eq!(app.shown(), before);

    app.open(&broken);
    app.harness.get_by_label("Save your edits?");
    app.click("Cancel");
    app.save_scene("missing/saved.toml");
    assert!(app.shows("no such folder"));
    app.click("Cancel");
    app.save_scene("saved");
    assert_eq!(app.viewer().title(), "saved.toml - rayfront");
    app.open("saved.toml");
    assert_eq!(app.clay().metallic, 1.0);
    assert_eq!(*app.edited().sky.source(), SkySource::Constant(Vec3::ONE));
}

#[test]
fn compositing_options_reach_the_picture_and_the_saved_scene() {
    let mut app = App::new();
    app.harness.set_size(vec2(880.0, 1200.0));
    for label in ["Sky", "Behind", "Transparent", "Ground shadow", "Render", "Region"] {
        app.click(label);
    }
    app.settle();
    let image = pollster::block_on(app.viewer().viewport().unwrap().read_image()).unwrap();
    let (alpha, [width, height]) = (image.channel("A").unwrap(), image.size());
    assert!(width.abs_diff(app.viewer().preview.size[0] / 2) <= 2);
    let shadow: f32 =
        alpha[(width * (height - 8)) as usize..].iter().sum::<f32>() / (8 * width) as f32;
    assert!(
        alpha[0] == 0.0 && alpha[(height / 2 * width + width / 2) as usize] == 1.0 && shadow > 0.1,
        "{shadow}"
    );

    app.save_scene("saved");
    app.open("saved.toml");
    let options = &app.edited().render;
    assert_eq!((options.transparent, options.ground), (Some(true), Some(true)));
    assert_eq!(options.region, Some(crate::Region::new([12, 8], [24, 16])));
    assert_eq!(app.edited().scene.instances().len(), 1, "the ground is an option, not an object");
}

/// A triangle that rises by 2 in as many seconds.
const RISING: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "animations": [{"samplers": [{"input": 1, "output": 2}], "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
        {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 2, "type": "SCALAR"},
        {"bufferView": 0, "byteOffset": 44, "componentType": 5126, "count": 2, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 68}], "buffers": [{"byteLength": 68, "uri": "rising.bin"}]}"#;

fn write_rising(model: &str) {
    let floats = [0f32, 0., 0., 1., 0., 0., 0., 1., 0., 0., 2., 0., 5., 0., 0., 7., 0.];
    TestPlatform::write("rising.bin", bytemuck::cast_slice(&floats)).unwrap();
    TestPlatform::write("rising.gltf", model.as_bytes()).unwrap();
}

#[test]
fn the_model_tab_poses_and_reads_the_file_again_and_keeps_the_edits() {
    write_rising(RISING);
    TestPlatform::write("tall.obj", b"v 0 0 0\nv 1 0 0\nv 0 0 -3\nf 1 2 3").unwrap();
    let text = "version = 1\nrender = { spp = 1, size = [16, 16] }\nmodel = [{ file = 'rising.gltf' }, { file = 'tall.obj' }]";
    let mut app = App::new();
    app.open(&TestPlatform::write("two.toml", text.as_bytes()).unwrap());
    let span = |app: &App| [app.edited().scene.bounds().min.y, app.edited().scene.bounds().max.y];
    app.click("Sky");
    app.set("Strength", 2.0);
    app.click("Model");
    app.set("Time", 1.0);
    assert_eq!(span(&app), [0.0, 7.0]);
    app.command(Key::Z);
    assert_eq!(span(&app), [0.0, 1.0]);
    app.command(Key::Y);

    let mut changes = crate::Overrides::default();
    changes.set(crate::RenderOptions::option("up").unwrap(), "z").unwrap();
    assert!(app.harness.state_mut().set_options(&changes).unwrap());
    app.settle();
    assert_eq!((span(&app), app.edited().sky.strength), ([-3.0, 7.0], 2.0));

    app.click("Add");
    app.click("Spot light");
    app.click("Model");
    app.click("Rest pose");
    app.settle();
    assert_eq!((span(&app), app.edited().scene.lights().len()), ([-3.0, 1.0], 1));
    assert_eq!(
        (&*app.viewer().title(), app.edited().scene.cameras().len()),
        ("two.toml * - rayfront", 0)
    );
}

#[test]
fn undoing_an_addition_deselects_it() {
    let mut app = App::new();
    app.click("Add");
    app.click("Spot light");
    assert_eq!(app.selection(), ["Spot light"]);
    app.command(Key::Z);
    assert_eq!((app.selection().len(), app.edited().scene.lights().len()), (0, 1));
}

#[test]
fn framing_fits_the_scene_from_any_side() {
    let (scene, mut random) = (Scene::demo(), fastrand::Rng::with_seed(1));
    for round in 0..50 {
        let mut camera = Camera::default();
        if round % 2 == 0 {
            camera.projection = Projection::Orthographic { height: 1.0 };
        }
        let (mut navigator, aspect) =
            (Navigator::new(&scene, &mut camera), 0.3 + 3.0 * random.f64());
        navigator.orbit(&mut camera, DVec2::new(random.f64(), random.f64()) * 6.0 - 3.0);
        navigator.frame(&mut camera, scene.bounds(), aspect);
        let extents = scene.bounds().corners().map(|corner| {
            let (place, _) = project(&camera, corner).unwrap();
            (place / DVec2::new(aspect, 1.0)).abs().max_element()
        });
        let farthest = extents.into_iter().fold(0.0, f64::max);
        assert!((0.3..=0.5).contains(&farthest), "{farthest}");
    }
}
