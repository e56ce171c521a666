//! What differs between devices: tunings, short memory, dropped work and missing features.

use glam::{DAffine3, DVec3, Vec3};
use pollster::block_on;

use super::harness::*;
use super::large_scenes::crowd;
use crate::*;

const _: fn() = || {
    fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(Gpu, Renderer, RayCaster)>();
};

#[test]
fn the_bits_do_not_depend_on_the_tuning() {
    let (scene, setup) = (crowd(), Setup::front().size(40, 40).samples(5).bounces(3).denoised());
    let mut random = fastrand::Rng::with_seed(1);
    let mut ray = || Ray::new(Vec3::Z, Vec3::new(random.f32() - 0.5, random.f32() - 0.5, -0.7));
    let rays: Vec<_> = (0..5000).map(|_| ray()).collect();
    let work = |tuning: Tuning| {
        let gpu = gpu().with_tuning(tuning).unwrap();
        let hits = block_on(RayCaster::new(&gpu, &scene).unwrap().closest_hits(&rays)).unwrap();
        (setup.on(&mut Renderer::new(&gpu).unwrap(), &scene).unwrap().pixels, hits)
    };
    let plain = work(Tuning { shared_stack: 0, rays_per_lane: 1, ..Tuning::CPU });
    // Lanes take several rays, and the stack goes on past its shared entries.
    let busy = Tuning { shared_stack: 2, rays_per_lane: 3, filling_lanes: 64, ..Tuning::GPU };
    for tuning in [Tuning::CPU, Tuning::GPU, Tuning { workgroup_size: 256, ..busy }] {
        assert!(work(tuning) == plain, "{tuning:?}");
    }
    let error = gpu().with_tuning(Tuning { workgroup_size: 48, ..Tuning::GPU }).unwrap_err();
    assert!(error.to_string().contains("workgroup_size"), "{error}");
}

#[test]
fn the_pool_fits_the_job_and_shrinks_when_memory_is_short() {
    let scene = Scene::new().with_part(ball(4), grey(0.5), DAffine3::IDENTITY).with_sky(1.0);
    let (setup, mut gpu) = (Setup::front().bounces(2), gpu().with_tuning(Tuning::GPU).unwrap());
    let mut renderer = Renderer::new(&gpu).unwrap();
    setup.clone().samples(1).on(&mut renderer, &scene).unwrap();
    assert!(renderer.working_bytes() < 100_000, "{}", renderer.working_bytes());
    let roomy = setup.on(&mut renderer, &scene).unwrap();

    gpu.spare_bytes = 80_000;
    let mut renderer = Renderer::new(&gpu).unwrap();
    assert_eq!(setup.on(&mut renderer, &scene).unwrap().pixels, roomy.pixels);
    assert!(renderer.pool.paths.size() <= gpu.spare_bytes);
    gpu.spare_bytes = 1000;
    let error = setup.on(&mut Renderer::new(&gpu).unwrap(), &scene).unwrap_err();
    assert!(error.to_string().contains("no memory left for paths"), "{error}");
}

#[test]
fn textures_shrink_with_a_warning_when_memory_is_short() {
    let mut scene = Scene::new().with_sky(1.0);
    let texture = scene.texture([512, 512], &[[255, 0, 255, 255]].repeat(512 * 512));
    let painted = Material { textures: [(TextureSlot::BaseColour, texture)].into(), ..grey(1.0) };
    let scene = scene.with_part(square(1.0), painted, DAffine3::IDENTITY);
    let mut gpu = gpu().clone();
    gpu.spare_bytes = 1 << 20;
    let mut renderer = Renderer::new(&gpu).unwrap();
    let image = Setup::front().bounces(1).on(&mut renderer, &scene).unwrap();
    assert_near(image.mean(), [1.0, 0.0, 1.0], 0.01);
    let warning = &renderer.scene_stats().warnings[0];
    assert!(warning.contains("scaled down from 512x512 to"), "{warning}");
}

#[test]
fn work_that_the_driver_drops_is_an_error() {
    let (gpu, scene) = (gpu_with(wgpu::Limits::default()), Scene::new().with_sky(1.0));
    let (mut renderer, setup) = (Renderer::new(&gpu).unwrap(), Setup::front().samples(1));
    let caster = RayCaster::new(&gpu, &scene).unwrap();
    setup.on(&mut renderer, &scene).unwrap();
    gpu.drop_a_pass();
    let error = setup.on(&mut renderer, &scene).unwrap_err();
    assert!(matches!(&error, Error::Device(text) if text.contains("dropped work")), "{error}");
    assert!(gpu.check().is_err());
    assert!(block_on(caster.any_hits(&[Ray::new(Vec3::ZERO, Vec3::X)])).is_err());
}

#[test]
fn rounds_without_paths_are_not_submitted_and_no_path_is_cut_short() {
    let gpu = gpu_with(wgpu::Limits::default());
    let (mut renderer, setup) = (Renderer::new(&gpu).unwrap(), Setup::front().bounces(1000));
    let open = Scene::new().with_part(square(1.0), grey(0.5), DAffine3::IDENTITY).with_sky(1.0);
    setup.clone().samples(4).on(&mut renderer, &open).unwrap();
    // All the rounds of a single batch would be over a hundred.
    assert!(gpu.submitted_passes() < 20, "{}", gpu.submitted_passes());

    // Here every path takes all its bounces, though the batches before needed only two rounds.
    let walls = Material { emission: Vec3::ONE, ..grey(1.0) };
    let room = Scene::new().with_part(ball(4), walls, DAffine3::from_scale(DVec3::splat(9.0)));
    let setup = Setup::front().bounces(40).samples(1);
    let whole = setup.on(&mut renderer, &room).unwrap();
    assert_near(whole.mean(), [41.0; 3], 0.02);

    let mut renderer = Renderer::new(&gpu).unwrap();
    renderer.sync(&room, &setup.camera, &setup.settings).unwrap();
    assert!(renderer.step(1).unwrap(), "the batch is still open");
    assert_eq!(block_on(renderer.read_image(Denoise::Off)).unwrap().pixels, whole.pixels);
    assert!(!renderer.step(1).unwrap());
}

#[test]
fn a_device_without_timestamps_still_counts_rays() {
    let adapter = block_on(Gpu::choose_adapter(None)).unwrap();
    let gpu = block_on(Gpu::on_adapter(&adapter, &Default::default())).unwrap();
    let scene = Scene::new().with_part(square(2.0), grey(0.5), DAffine3::IDENTITY).with_sky(1.0);
    let Setup { camera, settings, .. } = Setup::front();
    let mut renderer = Renderer::new(&gpu).unwrap();
    let profile = block_on(renderer.profile(&scene, &camera, &settings, 2)).unwrap();
    assert_eq!((profile.primary.count, profile.bounce.count), (512, 512));
    assert!(profile.passes.is_empty() && profile.primary.nodes_per_ray >= 1.0);
}
