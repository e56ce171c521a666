//! The viewer with real files, and its copied command against the real command line.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::accesskit::Role;
use egui::{Key, Modifiers};
use egui_kittest::Harness;
use egui_kittest::kittest::{By, Queryable};
use rayfront::viewer::{Document, Viewer};
use rayfront::{Activity, Gpu, wgpu};
use tempfile::TempDir;

use super::platform::Desktop;
use super::source::DesktopSource;
use crate::arguments::parse;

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
    harness: Harness<'static, Viewer<Desktop>>,
    folder: TempDir,
}

impl App {
    /// As `rayfront view` opens the scene with these flags.
    fn new(flags: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("it's a ball.toml");
        std::fs::write(&path, SCENE).unwrap();
        let words = ["rayfront", "view", path.to_str().unwrap()]
            .into_iter()
            .chain(flags.split_whitespace());
        let crate::Command::View(view) = parse::<crate::Cli>(words).unwrap().command else {
            panic!()
        };
        let builder = Harness::builder().with_size([880.0, 700.0]).with_step_dt(0.05);
        let viewer = view.viewer().unwrap();
        let mut harness = builder.build_ui_state(|ui, viewer| viewer.ui(ui), viewer);
        let (instance, configuration) =
            (wgpu::Instance::new(Gpu::instance_descriptor()), Default::default());
        let opening =
            egui_wgpu::RenderState::create(&configuration, &instance, None, Default::default());
        let context = harness.ctx.clone();
        harness.state_mut().attach(&context, &pollster::block_on(opening).expect("an adapter"));

        let mut app = Self { harness, folder };
        app.settle();
        app
    }

    /// Runs frames until nothing is left to do.
    fn settle(&mut self) {
        let start = Instant::now();
        loop {
            self.harness.run_steps(3);
            let viewer = self.harness.state();
            let activity = viewer.progress().map(|progress| progress.activity);
            if activity == Some(Activity::Converged) && !viewer.is_busy() {
                return self.harness.step();
            }
            assert!(start.elapsed() < Duration::from_secs(300), "the viewer hangs");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    fn document(&mut self) -> &mut Document {
        self.harness.state_mut().document_mut().unwrap()
    }

    fn click(&mut self, label: &str) {
        self.harness.get(By::new().role(Role::Button).label_contains(label)).click();
        self.harness.run_steps(3);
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

    fn save_to(&mut self, key: Key, name: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        self.command(key);
        self.harness.run_steps(3);
        self.fill(Role::TextInput, "File", path.to_str().unwrap());
        path
    }

    fn open(&mut self, path: &Path) {
        self.harness.state_mut().open(vec![DesktopSource::file(path)]);
        self.settle();
    }
}

#[test]
fn edits_are_saved_to_disk_and_bad_paths_are_reported() {
    let mut app = App::new("");
    let broken = app.folder.path().join("broken.glb");
    std::fs::write(&broken, "glTF").unwrap();
    app.open(&broken);
    app.harness.get_by_label_contains("broken.glb");
    app.click("Dismiss");
    app.click("Clay");
    app.set("Metallic", 1.0);

    let missing = app.save_to(Key::S, "missing/saved.toml");
    app.harness.get_by_label_contains("cannot write");
    assert!(!missing.exists() && app.document().is_unsaved());
    app.click("Cancel");
    let saved = app.save_to(Key::S, "saved").with_extension("toml");
    assert_eq!(app.harness.state().title(), "saved.toml - rayfront");
    assert!(saved.is_file());
    app.open(&saved);
    assert!(app.harness.query_by_label("Error").is_none(), "a new scene clears the notices");
    assert_eq!(app.document().edited().scene.materials().next().unwrap().1.metallic, 1.0);
}

#[test]
fn an_image_is_not_saved_over_the_environment_map() {
    let mut app = App::new("");
    let map = app.save_to(Key::E, "map.exr");
    let before = std::fs::read(&map).unwrap();
    app.open(&map);
    app.save_to(Key::E, "map.exr");
    app.harness.get_by_label_contains("is the environment map");
    assert_eq!(std::fs::read(&map).unwrap(), before);
}

/// The image that the viewer saves, and the one that its copied command renders.
#[cfg(unix)]
fn saved_and_rendered(mut app: App) -> [image::RgbaImage; 2] {
    let saved = app.save_to(Key::E, "saved.png");
    app.harness.input_mut().events.push(egui::Event::Key {
        key: Key::K,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: Modifiers::COMMAND,
    });
    app.harness.step();
    let [egui::OutputCommand::CopyText(line)] = &app.harness.output().platform_output.commands[..]
    else {
        panic!("no copy")
    };
    let rendered = app.folder.path().join("render.png");
    let words = shlex::split(line).unwrap().into_iter().map(|word| match &*word {
        "render.png" => rendered.to_str().unwrap().into(),
        _ => word,
    });
    let crate::Command::Render(render) = parse::<crate::Cli>(words).unwrap().command else {
        panic!("{line}")
    };
    pollster::block_on(render.run()).unwrap();
    [saved, rendered].map(|path| image::open(path).unwrap().into_rgba8())
}

#[cfg(unix)]
#[test]
fn the_copied_command_renders_the_saved_image() {
    let (mut app, step) = (App::new(""), rayfront::glam::DVec2::new(0.25, 0.125));
    app.document().navigate(|navigator, camera| navigator.pan(camera, step));
    app.click("Sky");
    app.set("Strength", 0.5);
    let [saved, rendered] = saved_and_rendered(app);
    assert_eq!(saved.dimensions(), (48, 32));
    // The command has the camera's place to a hundredth of a pixel.
    let difference: u32 =
        saved.iter().zip(rendered.iter()).map(|(a, b)| u32::from(a.abs_diff(*b))).sum();
    assert!(difference < 48 * 32 / 4, "{difference}");
}

#[cfg(unix)]
#[test]
fn the_flags_of_view_reach_the_saved_image_and_the_copied_command() {
    let flags = "--transparent --ground --region 4,2,40,28 --noise 0.5 --spp 20 --light-radius 0.5 --camera Side --fov 50 --seed 3 --turntable";
    let [saved, rendered] = saved_and_rendered(App::new(flags));
    assert_eq!(saved.dimensions(), (40, 28));
    assert!([0, 255].iter().all(|&alpha| saved.pixels().any(|pixel| pixel[3] == alpha)));
    assert!(saved == rendered);
}

#[cfg(unix)]
#[test]
fn the_copied_command_has_the_blur_of_the_saved_image() {
    // The camera and the ball slide apart.
    const STAGE: &str = r#"#usda 1.0
(timeCodesPerSecond = 1; startTimeCode = 0; endTimeCode = 2; metersPerUnit = 1)
def Sphere "Ball" {
    double3 xformOp:translate.timeSamples = {0: (0, 0, 0), 2: (0, 1, 0)}
    uniform token[] xformOpOrder = ["xformOp:translate"]
}
def Camera "Dolly" {
    double3 xformOp:translate.timeSamples = {0: (-1, 0, 12), 2: (1, 0, 12)}
    uniform token[] xformOpOrder = ["xformOp:translate"]
}"#;
    let mut app = App::new("");
    let folder = app.folder.path().to_owned();
    std::fs::write(folder.join("slide.usda"), STAGE).unwrap();
    let text = "version = 1\nmodel = [{ file = 'slide.usda' }]\nenvironment = { colour = 1 }\n\
                render = { spp = 2, max_bounces = 1, exposure = 0, size = [48, 32], shutter = 0.25 }";
    std::fs::write(folder.join("slide.toml"), text).unwrap();
    app.open(&folder.join("slide.toml"));
    app.click("Render");
    app.set("Shutter", 1.0);
    app.set("Time", 0.5);
    assert!(!app.document().edited().scene.cameras()[0].motion.is_empty());
    let [saved, rendered] = saved_and_rendered(app);
    assert!(saved == rendered);
}

#[test]
fn the_saved_scene_renders_as_the_saved_image_with_its_exposure_and_its_studio() {
    for name in ["saved.toml", "saved.zip"] {
        let mut app = App::new("--env product --ground --background #ffffff --exposure auto");
        let folder = app.folder.path().to_owned();
        std::fs::write(
            folder.join("sky.hdr"),
            b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x60\x40\x84",
        )
        .unwrap();
        if name.ends_with("zip") {
            app.open(&folder.join("sky.hdr"));
        }
        app.click("Clay");
        app.set("Metallic", 1.0);
        let [saved, scene] =
            [(Key::E, "saved.png"), (Key::S, name)].map(|(key, name)| app.save_to(key, name));
        std::fs::remove_file(folder.join("sky.hdr")).unwrap();

        let rendered = folder.join("render.png");
        let words =
            ["rayfront", "render", scene.to_str().unwrap(), "-o", rendered.to_str().unwrap()];
        let crate::Command::Render(render) = parse::<crate::Cli>(words).unwrap().command else {
            panic!()
        };
        pollster::block_on(render.run()).unwrap();
        let [saved, rendered] =
            [saved, rendered].map(|path| image::open(path).unwrap().into_rgba8());
        assert!(saved == rendered, "{name}");
    }
}

#[test]
fn a_dropped_folder_gives_its_files_with_the_topmost_first() {
    let folder = TempDir::new().unwrap();
    let path = |name| folder.path().join(name);
    std::fs::create_dir_all(path("assets/empty")).unwrap();
    for name in ["assets/chair.usda", "room.usda", "._room.usda"] {
        std::fs::write(path(name), "").unwrap();
    }
    for (dropped, files) in [
        ("", &["room.usda", "assets/chair.usda"][..]),
        ("room.usda", &["room.usda"]),
        ("assets/empty", &["assets/empty"]),
    ] {
        let expected = Vec::from_iter(files.iter().map(|name| DesktopSource::file(path(name))));
        assert!(DesktopSource::dropped(&path(dropped)) == expected, "{dropped}");
    }
}
