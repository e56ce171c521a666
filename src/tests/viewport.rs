//! The interactive picture: temporal accumulation, its handover, the display pass and edits.

use std::time::Duration;

use glam::{DVec3, Vec3};
use pollster::block_on;

use super::harness::*;
use crate::*;

const SIZE: [u32; 2] = [128, 96];
const RED_BOX: InstanceId = InstanceId(1);

/// A viewport that works at its full resolution, unless it is given a budget.
struct Rig {
    viewport: Viewport,
    scene: Scene,
    camera: Camera,
    settings: Settings,
    look: DisplaySettings,
}

impl Rig {
    fn new(temporal: bool) -> Self {
        let scene = Scene::new()
            .with_shape(cuboid(8.0, 0.2, 8.0), grey(0.7), at(0.0, -0.1, 0.0))
            .with_shape(
                cuboid(0.8, 1.0, 0.8),
                Material::matte(Vec3::new(0.8, 0.05, 0.05)),
                at(-1.0, 0.5, 0.8),
            )
            .with_part(smooth_ball(12), grey(0.6), at(1.0, 1.0, -1.0))
            .with_shape(cuboid(8.0, 4.0, 0.2), grey(0.7), at(0.0, 2.0, -3.0))
            .with_shape(cuboid(6.0, 0.2, 6.0), grey(0.7), at(0.0, 3.0, 0.0))
            .with_sky(2.0);
        Self {
            viewport: Viewport::new(gpu()).unwrap(),
            scene,
            camera: orbit(0.0),
            settings: Settings { size: SIZE, max_bounces: 3, ..Settings::default() },
            look: DisplaySettings {
                samples: 1,
                temporal,
                budget: Some(Duration::MAX),
                ..DisplaySettings::default()
            },
        }
    }

    /// An update that finds the device busy does nothing, so this waits until it is free.
    fn update(&mut self) -> Activity {
        while !self.viewport.is_free(&self.look).unwrap() {
            std::thread::sleep(Duration::from_millis(1));
        }
        loop {
            match self
                .viewport
                .update(&self.scene, &self.camera, &self.settings, &self.look)
                .unwrap()
            {
                Activity::Compiling => block_on(gpu().compile()).unwrap(),
                activity => return activity,
            }
        }
    }

    fn frame(&mut self) -> Image {
        self.update();
        block_on(self.viewport.read_image()).unwrap()
    }

    fn converge(&mut self) -> Image {
        while self.update() != Activity::Converged {
            std::thread::sleep(Duration::from_millis(2));
        }
        block_on(self.viewport.read_image()).unwrap()
    }

    fn reference(&self) -> Image {
        let goal = StoppingCriteria { denoise: Denoise::Off, ..StoppingCriteria::samples(128) };
        Shot { camera: self.camera.clone(), settings: self.settings.clone(), goal }.of(&self.scene)
    }

    fn move_box(&mut self, x: f64) {
        let moved = Instance { transform: at(x, 0.5, 0.8), ..self.scene.instance(RED_BOX).clone() };
        self.scene.set_instance(RED_BOX, moved).unwrap();
    }

    fn bytes(&self) -> Vec<[u8; 4]> {
        let texture = self.viewport.output_view().unwrap().texture();
        let row = (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu().storage("bytes", u64::from(row * texture.height())).unwrap();
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
        let target = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        gpu().submit(|encoder| {
            encoder.copy_texture_to_buffer(texture.as_image_copy(), target, texture.size())
        });
        let padded = block_on(gpu().read(&buffer, 0..buffer.size())).unwrap();
        let rows = padded.chunks(row as usize / 4);
        rows.flat_map(|row| &row[..texture.width() as usize]).copied().collect()
    }

    #[track_caller]
    fn assert_shows(&self, image: &Image) {
        let (bytes, tone) = (self.bytes(), self.look.tone);
        assert_eq!(bytes.len(), image.pixels().len());
        for (got, want) in bytes.iter().zip(image.to_srgb(self.look.exposure.unwrap(), tone)) {
            assert!((0..3).all(|i| got[i].abs_diff(want[i]) <= 1), "{tone:?}: {got:?}, {want:?}");
        }
    }
}

fn orbit(angle: f64) -> Camera {
    Camera::looking(DVec3::new(0.0, 2.2, 5.5).rotate_y(angle), DVec3::new(0.0, 0.6, 0.0)).unwrap()
}

/// The root mean square.
fn error(image: &Image, reference: &Image) -> f32 {
    let squares =
        image.pixels().iter().zip(reference.pixels()).map(|(a, b)| a.distance_squared(*b));
    (squares.sum::<f32>() / image.pixels().len() as f32).sqrt()
}

#[test]
fn history_halves_the_error_of_a_moving_camera_and_hands_over_smoothly() {
    let [(_, spatial), (mut rig, temporal)] = [false, true].map(|temporal| {
        let mut rig = Rig::new(temporal);
        let frames = (0..24).map(|frame| {
            rig.camera = orbit(0.012 * f64::from(frame));
            rig.frame()
        });
        let last = frames.reduce(|_, later| later).unwrap();
        assert_eq!((rig.viewport.samples(), last.size()), (1.0, SIZE));
        (rig, last)
    });
    let reference = rig.reference();
    let errors = [&temporal, &spatial].map(|image| error(image, &reference));
    assert!(errors[0] <= 0.5 * errors[1], "{errors:?}");

    let mut shown = temporal;
    for samples in [2, 4, 8, 16, 32] {
        rig.look.samples = samples;
        let next = rig.converge();
        assert!(
            error(&next, &reference) < 1.05 * error(&shown, &reference),
            "at {samples} samples"
        );
        assert_near(next.mean(), shown.mean(), 0.015);
        shown = next;
    }
    let plain = Shot {
        camera: rig.camera.clone(),
        settings: Settings { seed: 23, ..rig.settings },
        goal: StoppingCriteria::samples(32),
    };
    assert!(error(&shown, &plain.of(&rig.scene)) < 1e-5, "no history is left");
}

#[test]
fn a_moved_object_keeps_its_history_and_leaves_no_ghost() {
    let [(_, spatial), (rig, temporal)] = [false, true].map(|temporal| {
        let mut rig = Rig::new(temporal);
        let frames = (0..20).map(|frame| {
            rig.move_box(-1.5 + 0.12 * f64::from(frame));
            rig.frame()
        });
        let last = frames.reduce(|_, later| later).unwrap();
        (rig, last)
    });
    let reference = rig.reference();
    let redness = |colour: Vec3| (colour.x - colour.y) / (colour.x + 1e-3);
    let is_clear =
        |x: u32, y: u32| (0..25).all(|i| redness(reference.at(x + i % 5 - 2, y + i / 5 - 2)) < 0.3);
    for (x, y) in (2..SIZE[1] - 2).flat_map(|y| (2..SIZE[0] - 2).map(move |x| (x, y))) {
        let excess = redness(temporal.at(x, y)) - redness(reference.at(x, y));
        assert!(!is_clear(x, y) || excess < 0.25, "a ghost at {x}, {y}: {excess}");
    }
    let errors = [&temporal, &spatial].map(|image| error(image, &reference));
    assert!(errors[0] <= 0.65 * errors[1], "{errors:?}");
}

#[test]
fn the_texture_is_what_a_png_would_hold_and_exposure_keeps_the_samples() {
    let mut rig = Rig::new(true);
    rig.look.samples = 2;
    let first = rig.converge();
    for (&tone, stops) in ToneCurve::ALL.iter().zip([1.5, 2.0, -0.5]) {
        (rig.look.tone, rig.look.exposure) = (tone, Some(stops));
        assert_eq!(rig.converge().pixels(), first.pixels());
        rig.assert_shows(&first);
    }
    rig.look.channel = Channel::Normal;
    rig.converge();
    let floor = rig.bytes()[(SIZE[0] * (SIZE[1] - 2) + SIZE[0] / 2) as usize];
    assert!(floor[1] == 255 && floor[0].abs_diff(128) < 3, "{floor:?}");
}

#[test]
fn the_resolution_drops_to_fit_a_budget_and_returns_at_rest() {
    let mut rig = Rig::new(true);
    rig.settings.size = [320, 240];
    rig.look.budget = Some(Duration::from_nanos(1));
    for frame in 0..6 {
        rig.camera = orbit(0.01 * f64::from(frame));
        rig.frame();
    }
    let [width, height] = rig.frame().size();
    assert!(width * height <= 2048 && (width as f32 / height as f32 - 4.0 / 3.0).abs() < 0.05);
    assert_eq!(rig.converge().size(), [320, 240]);
}

#[test]
fn the_image_read_is_the_picture_shown_after_every_update() {
    let mut rig = Rig::new(true);
    // So that tracing, filtering and showing each take several updates.
    (rig.settings.size, rig.look.budget) = ([320, 240], Some(Duration::from_nanos(1)));
    (rig.look.samples, rig.look.exposure) = (2, Some(0.0));
    for angle in [0.0, 0.3] {
        rig.camera = orbit(angle);
        while rig.update() != Activity::Converged {
            rig.assert_shows(&block_on(rig.viewport.read_image()).unwrap());
        }
    }
}

#[test]
fn a_click_finds_the_instance_under_it() {
    let mut rig = Rig::new(true);
    rig.frame();
    let hit = block_on(rig.viewport.closest_hit(Ray::new(Vec3::new(-1.0, 0.5, 5.0), Vec3::NEG_Z)))
        .unwrap();
    assert!(hit.instance == RED_BOX.0 && (hit.t - 3.8).abs() < 1e-5);
}

#[test]
fn an_edit_redoes_only_what_depends_on_it() {
    let redone = |edit: &dyn Fn(&mut Rig)| {
        let mut rig = Rig::new(true);
        let mut built = Prebuilt::new(&rig.scene, 8192).unwrap();
        built.fresh = Default::default();
        edit(&mut rig);
        let fresh = Prebuilt::updated(Some(built), &rig.scene, demand(crate::pack::Effort::Quick))
            .unwrap()
            .fresh;
        [fresh.meshes, fresh.top, fresh.atlases, fresh.tables]
    };
    let paint = |rig: &mut Rig| {
        rig.scene.set_material(MaterialId(2), Material::metal(Vec3::X, 0.3)).unwrap()
    };
    assert_eq!(redone(&paint), [false; 4]);
    assert_eq!(redone(&|rig| rig.move_box(1.0)), [false, true, false, true]);

    let mut edited = Rig::new(false);
    edited.frame();
    let mut fresh = Rig::new(false);
    [&mut edited, &mut fresh].into_iter().for_each(paint);
    fresh.viewport.offer(Prebuilt::new(&fresh.scene, 8192).unwrap());
    assert_eq!(edited.frame().pixels(), fresh.frame().pixels());
}

#[test]
fn the_filter_serves_while_moving_and_the_network_at_rest() {
    let mut rig = Rig::new(false);
    (rig.look.samples, rig.look.denoise) = (2, Denoise::Neural);
    let filtered = rig.converge();
    rig.look.weights = Some(super::neural::weights());
    let (at_rest, renderer) = (rig.converge(), rig.viewport.renderer());
    renderer.set_weights(rig.look.weights.clone());
    let want = block_on(renderer.read_image(Denoise::Neural)).unwrap();
    // The viewport takes the network's gain from its meter, which is coarser.
    assert_near(at_rest.mean(), want.mean(), 0.05);
    assert!(filtered.mean().distance(want.mean()) > 0.2 * want.mean().length());
    assert_near(rig.frame().mean(), filtered.mean(), 0.1);
}
