//! What shows of the background: through glass, and under a shadow that fades.

use std::io::Cursor;

use glam::{DAffine3, DVec3, Vec3, vec3};
use pollster::block_on;

use super::harness::*;
use crate::*;

const TINT: Vec3 = vec3(1.0, 0.6, 0.2);

fn sheet() -> Material {
    Material { base_colour: TINT, volume: None, ..Material::glass(1.5, 0.0) }
}

fn transparent(mut setup: Setup) -> Setup {
    setup.settings.transparent = true;
    setup
}

fn mean_of(image: &Image, channel: &str) -> f32 {
    image.channel(channel).unwrap().iter().sum::<f32>() / image.pixels().len() as f32
}

fn mean_background(image: &Image) -> Vec3 {
    ["R", "G", "B"].map(|colour| mean_of(image, &format!("background.{colour}"))).into()
}

/// A black ball on the ground, and a tinted sheet far above it.
fn under_a_sheet() -> Scene {
    let mut scene =
        Scene::new().with_shape(sphere(1.0), grey(0.0), at(0.0, 1.0, 0.0)).with_sky(2.0);
    scene.add_ground().unwrap();
    let level = DAffine3::from_rotation_x(-std::f64::consts::FRAC_PI_2);
    scene.with_part(square(0.1), sheet(), at(1.1, 4.0, 0.0) * level)
}

/// Looks down through the sheet.
fn beside_the_ball() -> Setup {
    let mut setup = Setup::parallel([0.0, 5.0, 1e-3], 0.01).samples(128);
    setup.camera.position += DVec3::X * 1.1;
    setup
}

#[test]
fn glass_passes_the_background_and_keeps_its_reflection() {
    let scene = Scene::new().with_part(square(2.0), sheet(), DAffine3::IDENTITY).with_sky(3.0);
    let (mut setup, reflected) = (transparent(Setup::front()), fresnel(1.0, 1.5));
    let image = setup.of(&scene);
    assert_near(image.mean(), [3.0 * reflected; 3], 0.05);
    assert_near(mean_background(&image), TINT * (1.0 - reflected), 0.01);
    assert!(
        (mean_of(&image, "A") - (1.0 - math::luminance(TINT) * (1.0 - reflected))).abs() < 0.01
    );

    setup.settings.opaque_glass = true;
    let image = setup.of(&scene);
    assert_near(image.mean(), 3.0 * (reflected + TINT * (1.0 - reflected)), 0.01);
    assert_eq!((mean_of(&image, "A"), image.channel("background.R")), (1.0, None));
}

#[test]
fn clear_and_frosted_glass_vanish_where_the_background_is_like_the_sky() {
    for roughness in [0.0, 0.4] {
        let ball = Material::glass(1.5, roughness);
        let scene = Scene::new().with_shape(sphere(1.0), ball, DAffine3::IDENTITY).with_sky(1.0);
        let image = transparent(Setup::front()).of(&scene);
        assert_near(image.mean() + mean_background(&image), [1.0; 3], 0.015);
        // The rim turns rays so far that they miss the backdrop.
        let alpha = image.channel("A").unwrap();
        assert!(alpha[8 * 16 + 8] < 0.2 && alpha[8 * 16] > 0.35, "{:?}", &alpha[128..144]);
    }
}

/// A black ball of radius 1 hides 1/d³ of an even sky from a point of the ground at distance d.
#[test]
fn the_ground_shows_only_its_shadow_through_glass_too() {
    let (scene, reflected) = (under_a_sheet(), fresnel(1.0, 1.5));
    let (shadow, passing) = ((1.1f32 * 1.1 + 1.0).powf(-1.5), TINT * (1.0 - reflected));
    let want = 2.0 * (reflected + passing * (1.0 - shadow));
    assert_near(beside_the_ball().of(&scene).mean(), want, 0.015);
    for strength in [0.0, 0.5, 1.0] {
        let mut setup = transparent(beside_the_ball());
        setup.settings.shadow_strength = strength;
        assert_near(mean_background(&setup.of(&scene)), passing * (1.0 - strength * shadow), 0.015);
    }
}

/// A white ground under an even sky looks like that sky in the glass's own reflection.
#[test]
fn a_ground_that_is_hidden_from_reflections_still_shows_through_glass() {
    let mut scene = Scene::new().with_shape(sphere(1.0), grey(0.0), at(0.0, 1.0, 0.0));
    let white = Material { shadow_catcher: true, ..grey(1.0) };
    scene = scene.with_shape(Shape::Plane, white, DAffine3::IDENTITY).with_sky(1.0);
    let (id, ground) = scene.instances().last().map(|(id, own)| (id, own.clone())).unwrap();
    let mut scene = scene.with_shape(sphere(0.1), Material::glass(1.2, 0.4), at(1.1, 1.9, 0.0));
    let setup = beside_the_ball();
    let want = setup.of(&scene).mean();
    let visibility = Visibility { reflections: false, ..Visibility::ALL };
    scene.set_instance(id, Instance { visibility, ..ground }).unwrap();
    assert!(want.x < 0.85, "{want}");
    assert_near(setup.of(&scene).mean(), want, 0.02);
}

#[test]
fn a_mirror_keeps_its_shadow_on_a_ground_that_is_hidden_from_reflections() {
    let mirror = Material::metal(Vec3::ONE, 0.2);
    let mut scene = Scene::new().with_shape(sphere(1.0), mirror, at(0.0, 1.0, 0.0)).with_sky(1.0);
    let (id, setup) = (scene.add_ground().unwrap(), transparent(beside_the_ball()));
    let want = mean_of(&setup.of(&scene), "A");
    let visibility = Visibility { reflections: false, ..Visibility::ALL };
    scene.set_instance(id, Instance { visibility, ..scene.instance(id).clone() }).unwrap();
    let got = mean_of(&setup.of(&scene), "A");
    assert!(want > 0.1 && (got - want).abs() < 0.01, "{got} {want}");
}

#[test]
fn a_fading_shadow_leaves_the_border_clear_and_the_middle_alone() {
    let (scene, mut setup) =
        (under_a_sheet(), transparent(beside_the_ball()).size(40, 30).samples(4).denoised());
    setup.camera.position += DVec3::Z * 0.5;
    let mut renderer = Renderer::new(gpu()).unwrap();
    renderer.set_weights(Some(super::neural::weights()));
    let mut alpha = |denoise, fade| {
        (setup.criteria.denoise, setup.settings.shadow_fade) = (denoise, fade);
        setup.on(&mut renderer, &scene).unwrap().channel("A").unwrap().to_vec()
    };
    for &denoise in Denoise::ALL {
        let faded = alpha(denoise, 0.2);
        let mut border =
            (0..1200).filter(|at| [0, 39].contains(&(at % 40)) || [0, 29].contains(&(at / 40)));
        assert!(border.all(|at| faded[at] == 0.0), "{denoise:?}");
    }
    let [whole, faded] = [0.0, 0.2].map(|fade| alpha(Denoise::Off, fade));
    assert!(whole[..40].iter().sum::<f32>() > 5.0);
    assert_eq!(whole[15 * 40..][10..30], faded[15 * 40..][10..30]);
}

/// Its first samples were taken with these settings, and it has been through its file.
#[cfg(feature = "import-core")]
fn begun(scene: &Scene, setup: &Setup, folder: &std::path::Path) -> Checkpoint {
    let (Setup { camera, settings, criteria }, mut checkpoint) = (setup, Checkpoint::default());
    let mut renderer = Renderer::with_pool(gpu(), 1 << 8).unwrap();
    block_on(
        renderer.resume(scene, camera, settings, criteria, &mut checkpoint, |_| ControlFlow::Pause),
    )
    .unwrap();
    assert!(!checkpoint.is_finished());
    let mut file = Cursor::new(Vec::new());
    checkpoint.write(&mut file).unwrap();
    std::fs::write(folder.join("saved"), file.into_inner()).unwrap();
    Checkpoint::open(folder.join("saved")).unwrap()
}

#[test]
#[cfg(feature = "import-core")]
fn checkpoints_go_on_as_they_began_and_parts_add_up() {
    let (scene, folder) = (under_a_sheet(), tempfile::tempdir().unwrap());
    let mut today = transparent(beside_the_ball()).samples(8).denoised();
    today.settings.shadow_fade = 0.2;
    // The first release had neither of these.
    let mut first = today.clone();
    (first.settings.opaque_glass, first.settings.shadow_fade) = (true, 0.0);
    for setup in [&today, &first] {
        let (Setup { camera, settings, criteria }, mut checkpoint) =
            (&today, begun(&scene, setup, folder.path()));
        let mut renderer = Renderer::new(gpu()).unwrap();
        block_on(renderer.resume(&scene, camera, settings, criteria, &mut checkpoint, |_| {
            ControlFlow::Continue
        }))
        .unwrap();
        let (got, want) = (checkpoint.into_result().unwrap().image, setup.of(&scene));
        assert!(
            (got.pixels, got.channels, got.illuminant)
                == (want.pixels, want.channels, want.illuminant)
        );
    }

    let part = |setup: &Setup, samples: std::ops::Range<u32>| {
        let (mut setup, path) = (setup.clone(), folder.path().join(format!("{samples:?}.exr")));
        setup.criteria.part = Some(samples);
        setup.of(&scene).write_exr(std::fs::File::create(&path).unwrap()).unwrap();
        path
    };
    let parts = PartialRenders::open(&[part(&today, 0..3), part(&today, 3..8)]).unwrap();
    let merged = block_on(parts.merge(gpu(), Denoise::Filter, None)).unwrap();
    assert_near(mean_background(&merged), mean_background(&today.of(&scene)), 0.02);
    let refusal = PartialRenders::open(&[part(&today, 0..3), part(&first, 3..8)]).unwrap_err();
    assert!(refusal.to_string().contains("see-through-glass"), "{refusal}");
}

#[test]
fn white_balance_measures_the_light_and_not_the_paint() {
    let mut scene = Scene::new().with_part(
        square(2.0),
        Material::matte(vec3(0.2, 0.4, 0.8)),
        DAffine3::IDENTITY,
    );
    scene.set_environment(Environment::constant(TINT * 5.0)).unwrap();
    assert_near(Setup::front().denoised().samples(16).of(&scene).illuminant, TINT, 0.02);
}

#[test]
fn a_picture_fills_the_frame_and_is_exact_at_its_own_size() {
    let pixels: Vec<_> = (0..8).map(|n| [n * 30, 255 - n * 7, 9, 255]).collect();
    let picture = Background::Picture(Bitmap::new([4, 2], pixels.clone()).unwrap().into());
    let linear = |index: usize| {
        Vec3::from_slice(&pixels[index].map(|byte| math::srgb_to_linear(f32::from(byte) / 255.0)))
    };
    assert_near(picture.at([3, 1], [4, 2]), linear(7), 1e-5);
    // A square frame shows the middle two columns.
    assert_near(picture.at([0, 1], [2, 2]), linear(5), 1e-5);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let frame = [random.u32(1..50), random.u32(1..50)];
        let colour = picture.at(frame.map(|side| random.u32(..side)), frame);
        assert!((colour.z - linear(0).z).abs() < 1e-6, "{colour} in {frame:?}");
    }
}
