//! The interactive picture: temporal accumulation, its handover, the display pass and edits.

use std::time::{Duration, Instant};

use glam::{DVec3, Vec3};
use pollster::block_on;

use super::harness::*;
use crate::*;

const SIZE: [u32; 2] = [128, 96];
const RED_BOX: InstanceId = InstanceId(1);

/// Calls `is_done` until it says so. The deadline turns a hang into a failure, and times nothing.
#[track_caller]
fn repeat_until(mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < Duration::from_secs(600), "the viewport hangs");
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// A viewport that works at its full resolution, unless it is given a budget.
struct Fixture {
    viewport: Viewport,
    scene: Scene,
    camera: Camera,
    settings: Settings,
    display: DisplaySettings,
}

impl Fixture {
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
            display: DisplaySettings {
                samples: 1,
                temporal,
                budget: Some(Duration::MAX),
                ..DisplaySettings::default()
            },
        }
    }

    /// An update that finds the device busy does nothing, so this waits until it is free.
    fn update(&mut self) -> Activity {
        repeat_until(|| self.viewport.is_free(&self.display).unwrap());
        let mut activity = Activity::Compiling;
        repeat_until(|| {
            let Self { viewport, scene, camera, settings, display } = self;
            activity = viewport.update(scene, camera, settings, display).unwrap();
            if activity == Activity::Compiling {
                block_on(gpu().compile()).unwrap();
            }
            activity != Activity::Compiling
        });
        activity
    }

    fn frame(&mut self) -> Image {
        self.update();
        block_on(self.viewport.read_image()).unwrap()
    }

    fn converge(&mut self) -> Image {
        repeat_until(|| self.update() == Activity::Converged);
        block_on(self.viewport.read_image()).unwrap()
    }

    fn reference(&self) -> Image {
        let criteria = StoppingCriteria { denoise: Denoise::Off, ..StoppingCriteria::samples(128) };
        Setup { camera: self.camera.clone(), settings: self.settings.clone(), criteria }
            .of(&self.scene)
    }

    fn move_box(&mut self, x: f64) {
        let moved = Instance { transform: at(x, 0.5, 0.8), ..self.scene.instance(RED_BOX).clone() };
        self.scene.set_instance(RED_BOX, moved).unwrap();
    }

    fn bytes(&self) -> Vec<[u8; 4]> {
        Self::texels(self.viewport.output_view().unwrap())
    }

    fn texels<T: bytemuck::Pod>(view: &wgpu::TextureView) -> Vec<T> {
        let texture = view.texture();
        let row = (size_of::<T>() as u32 * texture.width())
            .next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu().storage("bytes", u64::from(row * texture.height())).unwrap();
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
        let target = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        gpu().submit(|encoder| {
            encoder.copy_texture_to_buffer(texture.as_image_copy(), target, texture.size())
        });
        let padded = block_on(gpu().read(&buffer, 0..buffer.size())).unwrap();
        let rows = padded.chunks(row as usize / size_of::<T>());
        rows.flat_map(|row| &row[..texture.width() as usize]).copied().collect()
    }

    #[track_caller]
    fn assert_shows(&self, image: &Image) {
        let (bytes, tone) = (self.bytes(), self.display.tone);
        assert_eq!(bytes.len(), image.pixels().len());
        for (got, want) in bytes.iter().zip(image.to_srgb(self.display.exposure.unwrap(), tone)) {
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
    let [(_, spatial), (mut fixture, temporal)] = [false, true].map(|temporal| {
        let mut fixture = Fixture::new(temporal);
        let frames = (0..24).map(|frame| {
            fixture.camera = orbit(0.012 * f64::from(frame));
            fixture.frame()
        });
        let last = frames.reduce(|_, later| later).unwrap();
        assert_eq!((fixture.viewport.samples(), last.size()), (1.0, SIZE));
        (fixture, last)
    });
    let reference = fixture.reference();
    let errors = [&temporal, &spatial].map(|image| error(image, &reference));
    assert!(errors[0] <= 0.5 * errors[1], "{errors:?}");

    let mut shown = temporal;
    for samples in [2, 4, 8, 16, 32] {
        fixture.display.samples = samples;
        let next = fixture.converge();
        assert!(
            error(&next, &reference) < 1.05 * error(&shown, &reference),
            "at {samples} samples"
        );
        assert_near(next.mean(), shown.mean(), 0.015);
        shown = next;
    }
    let plain = Setup {
        camera: fixture.camera.clone(),
        settings: Settings { seed: 23, ..fixture.settings },
        criteria: StoppingCriteria::samples(32),
    };
    assert!(error(&shown, &plain.of(&fixture.scene)) < 1e-5, "no history is left");
}

#[test]
fn history_follows_a_panorama_and_a_shifted_frame() {
    let panorama = Camera { projection: Projection::Equirectangular, ..Camera::default() };
    let shifted = Camera { shift: [0.1, -0.1].into(), two_point: true, ..Camera::default() };
    for lens in [panorama, shifted] {
        let [(_, plain), (fixture, temporal)] = [false, true].map(|temporal| {
            let mut fixture = Fixture::new(temporal);
            (fixture.settings.size, fixture.display.denoise) = ([64, 48], Denoise::Off);
            let frames = (0..8).map(|frame| {
                let Camera { position, orientation, .. } = orbit(0.1 * f64::from(frame));
                fixture.camera = Camera { position: position * 0.5, orientation, ..lens.clone() };
                fixture.frame()
            });
            let last = frames.reduce(|_, later| later).unwrap();
            (fixture, last)
        });
        let reference = fixture.reference();
        let errors = [&temporal, &plain].map(|image| error(image, &reference));
        assert!(errors[0] <= 0.7 * errors[1], "{errors:?} with {lens:?}");
    }
}

#[test]
fn moving_frames_reuse_many_lights_with_less_noise_and_no_bias() {
    let mut fixture = Fixture::new(false);
    fixture.scene.set_environment(Environment::default()).unwrap();
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..200 {
        let place = DVec3::new(
            random.f64() * 6.0 - 3.0,
            2.0 + random.f64() * 0.8,
            random.f64() * 5.0 - 2.5,
        );
        let (kind, direction) = (
            LightKind::Spot { inner_angle: 0.2, outer_angle: 0.5 },
            Vec3::new(random.f32() - 0.5, -1.0, random.f32() - 0.5),
        );
        let light = Light::point(place, Vec3::splat(10f32.powf(random.f32() * 2.0 - 1.5)));
        fixture.scene.add_light(Light { kind, direction, ..light }).unwrap();
    }
    (fixture.settings.max_bounces, fixture.display.denoise) = (1, Denoise::Off);
    let mut mean = Vec3::ZERO;
    for step in 1..=24 {
        (fixture.camera, fixture.settings.seed) = (orbit(1e-4 * f64::from(step)), step);
        mean += fixture.frame().mean() / 24.0;
    }
    let (frame, reference) = (fixture.viewport.read_image(), fixture.reference());
    let frame = block_on(frame).unwrap();
    let (camera, settings) = (fixture.camera.clone(), fixture.settings.clone());
    let plain = Setup { camera, settings, ..Setup::front().samples(1) }.of(&fixture.scene);
    assert_near(mean, reference.mean(), 0.01);
    let errors = [&frame, &plain].map(|image| error(image, &reference));
    assert!(errors[0] < 0.8 * errors[1], "{errors:?}");
    fixture.display.samples = 64;
    assert_near(fixture.converge().mean(), reference.mean(), 0.005);
}

#[test]
fn a_moved_object_keeps_its_history_and_leaves_no_ghost() {
    let [(_, spatial), (fixture, temporal)] = [false, true].map(|temporal| {
        let mut fixture = Fixture::new(temporal);
        let frames = (0..20).map(|frame| {
            fixture.move_box(-1.5 + 0.12 * f64::from(frame));
            fixture.frame()
        });
        let last = frames.reduce(|_, later| later).unwrap();
        (fixture, last)
    });
    let reference = fixture.reference();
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
fn the_exposure_catches_up_with_a_picture_that_is_finished_at_once() {
    let mut fixture = Fixture::new(false);
    fixture.settings.size = [16, 12];
    let exposures = [1e3, 64e3].map(|sky| {
        fixture.scene = fixture.scene.clone().with_sky(sky);
        repeat_until(|| fixture.update() == Activity::Converged);
        fixture.viewport.exposure()
    });
    assert!((exposures[0] - exposures[1] - 6.0).abs() < 0.1, "{exposures:?}");
}

#[test]
fn the_texture_is_what_a_png_would_hold_and_exposure_keeps_the_samples() {
    let mut fixture = Fixture::new(true);
    fixture.display.samples = 2;
    let first = fixture.converge();
    for (&tone, stops) in ToneCurve::ALL.iter().zip([1.5, 2.0, -0.5]) {
        (fixture.display.tone, fixture.display.exposure) = (tone, Some(stops));
        assert_eq!(fixture.converge().pixels(), first.pixels());
        fixture.assert_shows(&first);
    }
    fixture.display.channel = Channel::Normal;
    fixture.converge();
    let floor = fixture.bytes()[(SIZE[0] * (SIZE[1] - 2) + SIZE[0] / 2) as usize];
    assert!(floor[1] == 255 && floor[0].abs_diff(128) < 3, "{floor:?}");
}

#[test]
fn the_resolution_drops_to_fit_a_budget_and_returns_at_rest() {
    let mut fixture = Fixture::new(true);
    fixture.settings.size = [320, 240];
    fixture.display.budget = Some(Duration::from_nanos(1));
    for frame in 0..6 {
        fixture.camera = orbit(0.01 * f64::from(frame));
        fixture.frame();
    }
    let [width, height] = fixture.frame().size();
    assert!(width * height <= 2048 && (width as f32 / height as f32 - 4.0 / 3.0).abs() < 0.05);
    assert_eq!(fixture.converge().size(), [320, 240]);
}

#[test]
fn the_image_read_is_the_picture_shown_after_every_update() {
    let mut fixture = Fixture::new(true);
    // So that tracing, filtering and showing each take several updates.
    (fixture.settings.size, fixture.display.budget) = ([320, 240], Some(Duration::from_nanos(1)));
    (fixture.display.samples, fixture.display.exposure) = (2, Some(0.0));
    for angle in [0.0, 0.3] {
        fixture.camera = orbit(angle);
        repeat_until(|| {
            let activity = fixture.update();
            fixture.assert_shows(&block_on(fixture.viewport.read_image()).unwrap());
            activity == Activity::Converged
        });
    }
}

#[test]
fn a_click_finds_the_instance_under_it() {
    let mut fixture = Fixture::new(true);
    fixture.frame();
    let hit =
        block_on(fixture.viewport.closest_hit(Ray::new(Vec3::new(-1.0, 0.5, 5.0), Vec3::NEG_Z)))
            .unwrap();
    assert!(hit.instance == RED_BOX.0 && (hit.t - 3.8).abs() < 1e-5);
}

#[test]
fn an_edit_redoes_only_what_depends_on_it() {
    let redone = |edit: &dyn Fn(&mut Fixture)| {
        let mut fixture = Fixture::new(true);
        let mut built = PreparedScene::new(&fixture.scene, 8192).unwrap();
        built.fresh = Default::default();
        edit(&mut fixture);
        let fresh =
            PreparedScene::updated(Some(built), &fixture.scene, demand(crate::pack::Effort::Quick))
                .unwrap()
                .fresh;
        [fresh.meshes, fresh.top, fresh.atlases, fresh.tables]
    };
    let paint = |fixture: &mut Fixture| {
        fixture.scene.set_material(MaterialId(2), Material::metal(Vec3::X, 0.3)).unwrap()
    };
    assert_eq!(redone(&paint), [false; 4]);
    assert_eq!(redone(&|fixture| fixture.move_box(1.0)), [false, true, false, true]);

    let mut edited = Fixture::new(false);
    edited.frame();
    let mut fresh = Fixture::new(false);
    [&mut edited, &mut fresh].into_iter().for_each(paint);
    fresh.viewport.set_prepared_scene(PreparedScene::new(&fresh.scene, 8192).unwrap());
    assert_eq!(edited.frame().pixels(), fresh.frame().pixels());
}

#[test]
fn the_filter_serves_while_moving_and_the_network_at_rest() {
    let mut fixture = Fixture::new(false);
    (fixture.display.samples, fixture.display.denoise) = (2, Denoise::Neural);
    let filtered = fixture.converge();
    fixture.display.weights = Some(super::neural::weights());
    let (at_rest, renderer) = (fixture.converge(), fixture.viewport.renderer());
    renderer.set_weights(fixture.display.weights.clone());
    let want = block_on(renderer.read_image(Denoise::Neural)).unwrap();
    // The viewport takes the network's gain from its meter, which is coarser.
    assert_near(at_rest.mean(), want.mean(), 0.05);
    assert!(filtered.mean().distance(want.mean()) > 0.2 * want.mean().length());
    assert_near(fixture.frame().mean(), filtered.mean(), 0.1);
}

#[test]
fn glass_a_background_and_white_balance_show_as_in_a_file() {
    let mut fixture = Fixture::new(false);
    let amber = Material { base_colour: Vec3::new(1.0, 0.7, 0.3), ..Material::glass(1.5, 0.0) };
    fixture.scene = Scene::new().with_shape(sphere(1.0), amber, at(0.0, 1.0, 0.0)).with_sky(1.0);
    fixture.scene.add_ground().unwrap();
    (fixture.display.samples, fixture.settings.transparent) = (2, true);
    fixture.display.white_balance = Some(WhiteBalance::Kelvin(4000.0));
    let picture = Bitmap::new([2, 1], vec![[255, 0, 40, 255], [0, 200, 90, 128]]).unwrap();
    for background in
        [None, Some(Background::Colour(Vec3::X)), Some(Background::Picture(picture.into()))]
    {
        fixture.display.background = background.clone();
        let image = fixture.converge();
        let balance = crate::image::balance_for(fixture.display.white_balance, Vec3::ONE);
        let grade = crate::image::Grade::new(fixture.viewport.exposure(), fixture.display.tone);
        let grade = crate::image::Grade { balance, background, ..grade };
        let want: Vec<_> = rayon::iter::ParallelIterator::collect(image.display_pixels(&grade));
        for (shown, want) in fixture.bytes().into_iter().zip(want) {
            let shown = glam::Vec4::from(shown.map(f32::from));
            assert!(
                shown.abs_diff_eq(want.with_w(1.0) * want.w * 255.0, 1.6),
                "{shown}, not {want}"
            );
        }
    }
}

/// With no history, a viewport at rest has just a still's samples.
#[test]
fn alpha_and_a_region_are_those_of_a_still_in_every_output() {
    let mut fixture = Fixture::new(false);
    fixture.scene =
        Scene::new().with_part(smooth_ball(8), grey(0.6), at(0.0, 0.6, 0.0)).with_sky(40.0);
    fixture.scene.add_ground().unwrap();
    (fixture.display.samples, fixture.settings.transparent) = (4, true);
    let setup = Setup {
        camera: fixture.camera.clone(),
        settings: fixture.settings.clone(),
        criteria: StoppingCriteria::samples(4),
    };
    let (want, got) = (setup.of(&fixture.scene), fixture.converge());
    assert!(got.pixels == want.pixels && got.channels == want.channels);
    let alpha = got.channel("A").unwrap();
    assert!(
        alpha[0] == 0.0
            && alpha.contains(&1.0)
            && alpha.iter().filter(|&&a| a > 0.1 && a < 0.9).count() > 200
    );
    let stops = fixture.viewport.exposure();
    assert!(
        stops < -4.0 && stops == got.auto_exposure() && (stops - want.auto_exposure()).abs() < 0.05,
        "{stops}"
    );

    let (bytes, straight) = (fixture.bytes(), got.to_srgb(stops, fixture.display.tone));
    let linear = Fixture::texels::<[u16; 4]>(fixture.viewport.linear_view().unwrap());
    for (at, &alpha) in alpha.iter().enumerate() {
        let [r, g, b] = straight[at].map(f32::from);
        let shown = glam::Vec4::from(bytes[at].map(f32::from));
        assert!(shown.abs_diff_eq(glam::vec4(r, g, b, 255.0) * alpha, 1.6), "{shown} at {at}");
        let linear = glam::Vec4::from(linear[at].map(|bits| half::f16::from_bits(bits).to_f32()));
        assert_near(linear.truncate(), got.pixels[at], 1e-3);
        assert!((linear.w - alpha).abs() < 1e-3);
    }

    let region = Region::new([50, 30], [40, 50]);
    (fixture.settings.region, fixture.display.denoise, fixture.display.exposure) =
        (Some(region), Denoise::Off, Some(1.5));
    let whole = Setup {
        criteria: StoppingCriteria { denoise: Denoise::Off, ..setup.criteria.clone() },
        ..setup
    }
    .of(&fixture.scene);
    let mut want = Image::black(SIZE, region).unwrap();
    want.paste(&whole, region).unwrap();
    let got = fixture.converge();
    assert!(got.window == region && got.pixels == want.pixels && got.channels == want.channels);
    assert_eq!(fixture.viewport.exposure(), 1.5);
    for (at, texel) in fixture.bytes().into_iter().enumerate() {
        let is_inside =
            region.holds(Region::new([at as u32 % SIZE[0], at as u32 / SIZE[0]], [1, 1]));
        let alpha = if is_inside { 255.0 * whole.channel("A").unwrap()[at] } else { 0.0 };
        assert!((f32::from(texel[3]) - alpha).abs() < 0.6, "{texel:?} at {at}");
    }
}

#[test]
fn a_regions_history_follows_the_camera() {
    let [(_, spatial), (fixture, temporal)] = [false, true].map(|temporal| {
        let mut fixture = Fixture::new(temporal);
        fixture.settings.region = Some(Region::new([10, 40], [60, 50]));
        let frames = (0..16).map(|frame| {
            fixture.camera = orbit(0.012 * f64::from(frame));
            fixture.camera.position += fixture.camera.forward() * 0.03 * f64::from(frame);
            fixture.frame()
        });
        let last = frames.reduce(|_, later| later).unwrap();
        (fixture, last)
    });
    let reference = fixture.reference();
    let errors = [&temporal, &spatial].map(|image| error(image, &reference));
    assert!(errors[0] <= 0.6 * errors[1], "{errors:?}");
}

#[test]
fn noise_and_time_end_the_sampling_on_any_thread() {
    let mut fixture = Fixture::new(false);
    fixture.settings.size = [32, 24];
    (fixture.display.samples, fixture.display.noise, fixture.display.denoise) =
        (4096, Some(0.1), Denoise::Off);
    let criteria = StoppingCriteria {
        noise: Some(0.1),
        denoise: Denoise::Off,
        ..StoppingCriteria::samples(4096)
    };
    let mut renderer = Renderer::new(gpu()).unwrap();
    let want =
        block_on(renderer.render(&fixture.scene, &fixture.camera, &fixture.settings, &criteria))
            .unwrap();
    let sampling = std::thread::spawn(move || {
        let adaptive = (fixture.converge(), fixture.viewport.samples());
        (fixture.display.samples, fixture.display.noise) = (1 << 24, None);
        fixture.display.time = Some(Duration::from_millis(200));
        fixture.converge();
        (adaptive, fixture.viewport.samples())
    });
    let ((image, samples), timed) = sampling.join().unwrap();
    assert!(
        (17.0..1000.0).contains(&samples) && (samples / want.samples - 1.0).abs() < 0.1,
        "{samples}"
    );
    assert_near(image.mean(), want.image.mean(), 0.01);
    assert!((1.0..1e6).contains(&timed), "{timed}");
}

#[test]
fn a_start_at_a_lower_resolution_leaves_the_finished_picture_its_seed() {
    let mut fixture = Fixture::new(true);
    fixture.settings = Settings { size: [384, 256], max_bounces: 1, seed: 7, ..fixture.settings };
    fixture.display.budget = None;
    assert!(fixture.frame().size()[0] < 384);
    assert_eq!(fixture.converge().size(), [384, 256]);
    assert_eq!(fixture.viewport.renderer().accumulation().unwrap().settings.seed, 7);
}
