//! What a library user brings: their own buffers, shaders and textures.

use fastrand::Rng;
use glam::{DAffine3, Vec3};
use pollster::block_on;
use wgpu::TextureFormat::{Bgra8UnormSrgb, Depth32Float, R32Uint, Rgba8Unorm, Rgba16Float};
use wgpu::{BufferUsages, TextureUsages};

use super::harness::*;
use super::large_scenes::{crowd, device_with};
use super::oracle::{pose, random_scene, vector};
use crate::gpu::Binding;
use crate::*;

fn random_rays(random: &mut Rng, reach: f64) -> Vec<Ray> {
    let mut ray = |index: u32| {
        let ray = Ray::new((vector(random) * reach).as_vec3(), vector(random).as_vec3());
        ray.within(0.0, if index.is_multiple_of(2) { 3e38 } else { 4.0 * random.f32() })
    };
    (0..3001).map(&mut ray).collect()
}

/// A buffer that may be larger than a binding.
fn storage(gpu: &Gpu, bytes: usize) -> wgpu::Buffer {
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC;
    gpu.buffer("a user's", bytes as u64, usage)
}

fn through_buffers(gpu: &Gpu, caster: &RayCaster, query: Query, rays: &[Ray]) -> Vec<Hit> {
    let (asked, answered) =
        (storage(gpu, 256 + size_of_val(rays)), storage(gpu, 600 + 20 * rays.len()));
    gpu.write(&asked, 8, rays);
    gpu.submit(|encoder| {
        caster.record(encoder, query, asked.slice(256..), answered.slice(512..)).unwrap()
    });
    let words = block_on(gpu.read::<u32>(&answered, 0..answered.size())).unwrap();
    let (hits, after) = words[128..].split_at(5 * rays.len());
    assert!(words[..128].iter().chain(after).all(|&word| word == 0));
    bytemuck::cast_slice(hits).into()
}

#[test]
fn buffers_of_any_size_get_the_answers_that_slices_do() {
    let random = &mut Rng::with_seed(11);
    let (gpu, scene, rays) =
        (device_with(60_000, 8192), random_scene(random, 20), random_rays(random, 5.0));
    let caster = RayCaster::new(&gpu, &scene).unwrap();
    let want = block_on(caster.closest_hits(&rays)).unwrap();
    assert!(
        want.iter().any(Hit::is_miss)
            && want.iter().any(|hit| hit.instance_id() == Some(InstanceId(3)))
    );
    assert_eq!(through_buffers(&gpu, &caster, Query::Closest, &rays), want);
    for (any, closest) in through_buffers(&gpu, &caster, Query::Any, &rays).iter().zip(want) {
        assert!(any.is_miss() == closest.is_miss() && any.t >= closest.t);
    }
}

#[test]
fn a_bad_ray_in_a_buffer_misses_and_a_bad_buffer_is_refused() {
    let scene = Scene::new().with_shape(sphere(1.0), grey(0.5), DAffine3::IDENTITY);
    let (caster, good) = (RayCaster::new(gpu(), &scene).unwrap(), Ray::new(Vec3::ZERO, Vec3::X));
    let rays = [
        good,
        Ray::new(Vec3::ZERO, Vec3::ZERO),
        Ray::new(Vec3::ZERO, Vec3::X.with_y(f32::INFINITY)),
        Ray::new(Vec3::ZERO.with_z(f32::NAN), Vec3::X),
        good.within(-f32::NAN, 2.0),
        good.within(0.0, f32::NAN),
    ];
    let found: Vec<_> = through_buffers(gpu(), &caster, Query::Closest, &rays)
        .iter()
        .map(Hit::instance_id)
        .collect();
    assert_eq!(found, [Some(InstanceId(0)), None, None, None, None, None]);

    let ([a, b], uniform) = ([0; 2].map(|_| storage(gpu(), 1024)), gpu().uniform::<[Ray; 2]>());
    let encoder = &mut gpu().device.create_command_encoder(&Default::default());
    for (rays, hits, cause) in [
        (uniform.slice(..), b.slice(..), "rays lacks the STORAGE"),
        (a.slice(..), b.slice(20..), "hits start at byte 20"),
        (a.slice(..64), a.slice(256..), "a buffer each"),
        (a.slice(..40), b.slice(..), "40 bytes"),
        (a.slice(..), b.slice(..639), "32 rays, but room for only 31"),
    ] {
        let refusal = caster.record(encoder, Query::Closest, rays, hits);
        assert!(
            matches!(&refusal, Err(Error::Invalid(text)) if text.contains(cause)),
            "{refusal:?}"
        );
    }
}

/// It declares names that the traversal uses too.
const USERS_SHADER: &str = "
    struct Ray { wrapped: RayfrontRay }
    const PI = 3u;
    @group(0) @binding(0) var<storage, read> nodes: array<Ray>;
    @group(0) @binding(1) var<storage, read_write> scene: array<RayfrontHit>;
    fn traverse(ray: Ray) -> RayfrontHit {
        var hit = rayfront_closest_hit(ray.wrapped);
        if rayfront_any_hit(ray.wrapped) == (hit.instance == RAYFRONT_MISS) { hit.t = -f32(PI); }
        return hit;
    }
    @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
        scene[id.x] = traverse(nodes[id.x]);
    }";

#[test]
fn one_pipeline_of_a_users_serves_every_scene_and_edit() {
    let (gpu, random) = (&device_with(100_000, 8192), &mut Rng::with_seed(12));
    let own = gpu.layout(&[Binding::Read, Binding::Write]);
    let source = wgpu::ShaderSource::Wgsl((RayCaster::wgsl(1) + USERS_SHADER).into());
    let pipeline = gpu.device().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&gpu.pipeline_layout(&[Some(&own), Some(&RayCaster::bind_group_layout(gpu))])),
        module: &gpu
            .device()
            .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let before = random_scene(random, 30);
    let mut after = before.clone();
    after.add_instance(Instance::new(Geometry::Mesh(MeshId(1)), pose(random))).unwrap();
    let mut caster = RayCaster::new(gpu, &Scene::new()).unwrap();
    for (scene, reach) in [(before, 5.0), (after, 5.0), (crowd(), 2.0)] {
        caster.sync(&scene).unwrap();
        let rays = random_rays(random, reach);
        let (asked, answered) = (storage(gpu, 32 * rays.len()), storage(gpu, 20 * rays.len()));
        gpu.write(&asked, 0, &rays);
        gpu.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &gpu.bind_buffers(&own, &[&asked, &answered]), &[]);
            pass.set_bind_group(1, caster.bind_group().unwrap(), &[]);
            pass.dispatch_workgroups(rays.len() as u32, 1, 1);
        });
        let got = block_on(gpu.read::<Hit>(&answered, 0..answered.size())).unwrap();
        let want = block_on(caster.closest_hits(&rays)).unwrap();
        assert!(want.iter().filter(|hit| !hit.is_miss()).count() > 100);
        for ((got, want), ray) in got.iter().zip(want).zip(rays) {
            assert_eq!((got.instance, got.primitive), (want.instance, want.primitive));
            let place = Vec3::new(want.t.min(ray.t_max), want.u, want.v);
            assert_near(Vec3::new(got.t, got.u, got.v), place, 1e-3);
        }
    }
    assert!(caster.gpu_scene.variant.triangles_overflow);

    caster.gpu_scene.variant.stack_size = 44;
    assert!(matches!(caster.bind_group(), Err(Error::Limit(_))));
}

#[test]
fn queries_leave_most_of_a_stages_bindings_to_the_user() {
    let gpu = gpu_with(wgpu::Limits::default());
    let own = [(Binding::Read, 5), (Binding::Unfiltered, 13), (Binding::Sampler, 16)];
    let own = gpu.layout(&own.map(|(binding, count)| vec![binding; count]).concat());
    gpu.pipeline_layout(&[Some(&own), Some(&RayCaster::bind_group_layout(&gpu))]);
    gpu.check().unwrap();
    assert_eq!(RayCaster::wgsl(0).matches("@binding").count(), 7);
}

#[test]
fn the_picture_is_stretched_over_a_texture_in_its_own_encoding() {
    let scene = Scene::new().with_part(
        square(1.0),
        Material::lamp(Vec3::new(0.2, 0.0, 1.0)),
        at(0.0, 1.0, 0.0),
    );
    let (setup, mut viewport) = (Setup::front(), Viewport::new(gpu()).unwrap());
    let display = DisplaySettings {
        samples: 1,
        exposure: Some(0.0),
        tone: ToneCurve::Linear,
        ..DisplaySettings::default()
    };
    while viewport.update(&scene, &setup.camera, &setup.settings, &display).unwrap()
        != Activity::Converged
    {
        block_on(gpu().compile()).unwrap();
    }
    let drawable = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
    let target =
        |format, usage| gpu().target("a user's", [64, 40], format, usage).texture().clone();
    // 0.2 is 124 in sRGB.
    for (format, want) in [
        (Rgba8Unorm, [124.0, 0.0, 255.0]),
        (Bgra8UnormSrgb, [255.0, 0.0, 124.0]),
        (Rgba16Float, [0.2, 0.0, 1.0]),
    ] {
        let (texture, copy) = (target(format, drawable), storage(gpu(), 512 * 40));
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(512), ..Default::default() };
        gpu().submit(|encoder| {
            viewport.draw(encoder, &texture).unwrap();
            let to = wgpu::TexelCopyBufferInfo { buffer: &copy, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
        });
        let bytes = block_on(gpu().read::<u8>(&copy, 0..copy.size())).unwrap();
        let last_of_row = |row: usize| {
            let bytes = &bytes[512 * row..];
            Vec3::from_array(std::array::from_fn(|channel| match format {
                Rgba16Float => {
                    half::f16::from_le_bytes(bytes.as_chunks().0[4 * 63 + channel]).into()
                }
                _ => bytes[4 * 63 + channel].into(),
            }))
        };
        assert_near(last_of_row(5), want, 0.02);
        assert_eq!(last_of_row(35), Vec3::ZERO);
    }
    let encoder = &mut gpu().device.create_command_encoder(&Default::default());
    for (format, usage) in
        [(Rgba8Unorm, TextureUsages::COPY_SRC), (R32Uint, drawable), (Depth32Float, drawable)]
    {
        assert!(matches!(viewport.draw(encoder, &target(format, usage)), Err(Error::Invalid(_))));
    }
}

/// Programs may rely on these for good.
const _: () = {
    const fn shared_between_threads<T: Send + Sync>() {}
    shared_between_threads::<(
        Scene,
        Gpu,
        Renderer,
        RayCaster,
        PreparedScene,
        Checkpoint,
        Image,
        Error,
    )>();
};
