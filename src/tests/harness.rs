//! A device, small scenes, and ways to run shaders on them.

use std::sync::LazyLock;

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4, vec3};
use pollster::block_on;

use crate::gpu::Binding;
use crate::gpu::shader::Shader;
use crate::layout::ShaderVariant;
use crate::pack::{Demand, Detail, Effort, slot_declarations};
use crate::upload::GpuScene;
use crate::*;

/// A device of its own, for tests that break it or lower its limits.
pub fn gpu_with(limits: wgpu::Limits) -> Gpu {
    let adapters = block_on(Gpu::adapters());
    let adapter = adapters.first().expect("GPU tests need an adapter: run scripts/test");
    let descriptor =
        wgpu::DeviceDescriptor { required_limits: limits, ..Gpu::device_descriptor(adapter) };
    block_on(Gpu::on_adapter(adapter, &descriptor)).unwrap()
}

pub fn gpu() -> &'static Gpu {
    static SHARED: LazyLock<Gpu> = LazyLock::new(|| gpu_with(wgpu::Limits::default()));
    &SHARED
}

impl Renderer {
    pub(super) fn with_pool(gpu: &Gpu, pool_paths: u32) -> Result<Self> {
        Self::new(&gpu.with_tuning(Tuning { pool_paths, ..*gpu.tuning() })?)
    }
}

pub fn demand(effort: Effort) -> Demand {
    Demand::new(Detail::Everything, effort, 8192)
}

pub fn at(x: f64, y: f64, z: f64) -> DAffine3 {
    DAffine3::from_translation(DVec3::new(x, y, z))
}

pub fn sphere(radius: f32) -> Shape {
    Shape::Sphere { radius }
}

pub fn cuboid(x: f32, y: f32, z: f32) -> Shape {
    Shape::Box { size: vec3(x, y, z) }
}

pub fn grey(albedo: f32) -> Material {
    Material::matte(Vec3::splat(albedo))
}

pub fn one_sided(albedo: f32) -> Material {
    Material { double_sided: false, ..grey(albedo) }
}

pub fn inside_out(mut part: Part) -> Part {
    part.triangles.iter_mut().for_each(|triangle| triangle.reverse());
    part
}

/// A square in the plane z = 0 that faces +Z and shows a whole texture upright.
pub fn square(half: f32) -> Part {
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
    let positions = corners.map(|(x, y)| vec3(x, y, 0.0) * half).into();
    let mut part = Part::new(positions, vec![[0, 1, 2], [0, 2, 3]], MaterialId(0));
    part.uvs[0] = corners.map(|(x, y)| Vec2::new(1.0 + x, 1.0 - y) / 2.0).into();
    part
}

/// A closed ball of radius 1 with `rings` bands of latitude, and no normals.
pub fn ball(rings: u32) -> Part {
    let sides = 2 * rings;
    let mut positions = vec![Vec3::Y, Vec3::NEG_Y];
    for index in sides..rings * sides {
        let [polar, azimuth] =
            [index / sides, index % sides].map(|i| i as f32 / rings as f32 * std::f32::consts::PI);
        positions.push(vec3(polar.sin() * azimuth.cos(), polar.cos(), polar.sin() * azimuth.sin()));
    }
    let vertex = |ring: u32, side: u32| {
        if ring.is_multiple_of(rings) {
            ring / rings
        } else {
            2 + (ring - 1) * sides + side % sides
        }
    };
    let quads = (0..rings * sides).map(|index| (index / sides, index % sides));
    let triangles = quads.flat_map(|(r, s)| {
        [
            [vertex(r, s), vertex(r, s + 1), vertex(r + 1, s + 1)],
            [vertex(r, s), vertex(r + 1, s + 1), vertex(r + 1, s)],
        ]
    });
    let triangles = triangles.filter(|[a, b, c]| a != b && b != c).collect();
    Part::new(positions, triangles, MaterialId(0))
}

pub fn smooth_ball(rings: u32) -> Part {
    let part = ball(rings);
    Part { normals: part.positions.clone(), ..part }
}

/// Shorthand for building scenes that are known to be valid.
impl Scene {
    pub(super) fn with_shape(
        mut self,
        shape: Shape,
        material: Material,
        transform: DAffine3,
    ) -> Self {
        let material = self.add_material(material).unwrap();
        self.add_instance(Instance::new(Geometry::Shape(shape, material), transform)).unwrap();
        self
    }

    pub(super) fn with_part(mut self, part: Part, material: Material, transform: DAffine3) -> Self {
        let material = self.add_material(material).unwrap();
        let mesh = self.add_mesh(Mesh::new(vec![Part { material, ..part }]).unwrap()).unwrap();
        self.add_instance(Instance::new(Geometry::Mesh(mesh), transform)).unwrap();
        self
    }

    pub(super) fn with_light(mut self, light: Light) -> Self {
        self.add_light(light).unwrap();
        self
    }

    pub(super) fn with_sky(mut self, radiance: f32) -> Self {
        self.set_environment(Environment::constant(Vec3::splat(radiance))).unwrap();
        self
    }

    pub(super) fn texture(&mut self, size: [u32; 2], pixels: &[[u8; 4]]) -> Texture {
        Texture::new(self.add_bitmap(Bitmap::new(size, pixels.into()).unwrap()))
    }
}

/// How to take an unbiased picture.
#[derive(Clone)]
pub struct Setup {
    pub camera: Camera,
    pub settings: Settings,
    pub criteria: StoppingCriteria,
}

impl Setup {
    /// Parallel rays towards the origin, over a square this wide.
    pub fn parallel(from: [f64; 3], height: f32) -> Self {
        let camera = Camera::looking(from.into(), DVec3::ZERO).unwrap();
        Self {
            camera: Camera { projection: Projection::Orthographic { height }, ..camera },
            settings: Settings {
                size: [16, 16],
                max_bounces: 32,
                filter: PixelFilter::Box,
                guides: false,
                ..Settings::default()
            },
            criteria: StoppingCriteria { denoise: Denoise::Off, ..StoppingCriteria::samples(64) },
        }
    }

    /// The square from -1 to 1, seen from +Z.
    pub fn front() -> Self {
        Self::parallel([0.0, 0.0, 4.0], 2.0)
    }

    pub fn size(mut self, width: u32, height: u32) -> Self {
        self.settings.size = [width, height];
        self
    }

    pub fn samples(mut self, samples: u32) -> Self {
        self.criteria.samples = samples;
        self
    }

    pub fn bounces(mut self, bounces: u32) -> Self {
        self.settings.max_bounces = bounces;
        self
    }

    pub fn caustics(mut self, caustics: Caustics) -> Self {
        self.settings.caustics = caustics;
        self
    }

    pub fn guiding(mut self, guiding: Guiding) -> Self {
        self.settings.guiding = guiding;
        self
    }

    pub fn denoised(mut self) -> Self {
        (self.settings.guides, self.criteria.denoise) = (true, Denoise::Filter);
        self
    }

    pub fn on(&self, renderer: &mut Renderer, scene: &Scene) -> Result<Image> {
        let rendering = renderer.render(scene, &self.camera, &self.settings, &self.criteria);
        let image = block_on(rendering)?.image;
        assert!(image.pixels().iter().all(|pixel| pixel.is_finite() && pixel.min_element() >= 0.0));
        Ok(image)
    }

    pub fn of(&self, scene: &Scene) -> Image {
        self.on(&mut Renderer::new(gpu()).unwrap(), scene).unwrap()
    }
}

impl Image {
    pub(super) fn mean(&self) -> Vec3 {
        (self.pixels.iter().map(|pixel| pixel.as_dvec3()).sum::<DVec3>() / self.pixels.len() as f64)
            .as_vec3()
    }

    pub(super) fn at(&self, x: u32, y: u32) -> Vec3 {
        self.pixels[(y * self.size()[0] + x) as usize]
    }
}

/// Within a relative tolerance, which stops shrinking at values of 0.05.
#[track_caller]
pub fn assert_near(got: Vec3, want: impl Into<[f32; 3]>, tolerance: f32) {
    let want = Vec3::from(want.into());
    assert!(
        (got - want).abs().cmple(want.max(Vec3::splat(0.05)) * tolerance).all(),
        "got {got}, want {want}"
    );
}

/// Unpolarised reflectance; `eta` is the far side's index over the near side's.
pub fn fresnel(cosine: f32, eta: f32) -> f32 {
    let inside = (1.0 - (1.0 - cosine * cosine) / (eta * eta)).max(0.0).sqrt();
    let amplitudes =
        [(cosine, eta * inside), (eta * cosine, inside)].map(|(a, b)| (a - b) / (a + b));
    amplitudes.iter().map(|amplitude| amplitude * amplitude).sum::<f32>() / 2.0
}

/// Runs a WGSL `fn compute(index: u32) -> vec4f` with a scene bound. The function may read `given`,
/// an array of vec4f.
pub struct Probe {
    gpu_scene: GpuScene,
    layout: wgpu::BindGroupLayout,
    kernel: crate::gpu::Kernel,
}

impl Probe {
    pub fn new(
        scene: &Scene,
        source: &str,
        adjust: impl FnOnce(ShaderVariant) -> ShaderVariant,
    ) -> Self {
        let mut gpu_scene = GpuScene::new(gpu(), Detail::Everything).unwrap();
        gpu_scene.sync(scene, Effort::Merged, false).unwrap();
        let source = format!(
            "{source}
            @group(1) @binding(0) var<storage, read> given: array<vec4f>;
            @group(1) @binding(1) var<storage, read_write> results: array<vec4f>;
            @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
                if id.x < arrayLength(&results) {{ results[id.x] = compute(id.x); }}
            }}"
        );
        let constants =
            adjust(gpu_scene.variant).declarations().into_iter().chain(slot_declarations());
        let layout = gpu().layout(&[Binding::Read, Binding::Write]);
        let shader = Shader::new("probe", &source, constants.collect());
        let kernel = gpu().kernel(shader, &[Some(&GpuScene::layout(gpu())), Some(&layout)]);
        Self { gpu_scene, layout, kernel }
    }

    pub fn run(&self, count: u32, given: &[Vec4]) -> Vec<Vec4> {
        let inputs = gpu().storage("inputs", size_of_val(given) as u64).unwrap();
        let results = gpu().storage("results", u64::from(count) * 16).unwrap();
        gpu().write(&inputs, 0, given);
        gpu().submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.kernel);
            pass.set_bind_group(0, &self.gpu_scene.bind_group(), &[]);
            pass.set_bind_group(1, &gpu().bind_buffers(&self.layout, &[&inputs, &results]), &[]);
            pass.dispatch_workgroups(count.div_ceil(64), 1, 1);
        });
        block_on(gpu().read(&results, 0..results.size())).unwrap()
    }
}

/// Light sampling and BSDF sampling must each find the picture that they find together.
pub fn assert_strategies_agree(setup: &Setup, scene: &Scene) {
    let render = |adjust: fn(&mut ShaderVariant)| {
        let mut renderer = Renderer::new(gpu()).unwrap();
        renderer.adjust = adjust;
        setup.on(&mut renderer, scene).unwrap()
    };
    let both = render(|_| {});
    for alone in [render(|v| v.samples_bsdfs = false), render(|v| v.samples_lights = false)] {
        assert_ne!(alone.pixels(), both.pixels());
        assert_near(alone.mean(), both.mean(), 0.01);
        alone
            .pixels()
            .iter()
            .zip(both.pixels())
            .for_each(|(&got, &want)| assert_near(got, want, 0.04));
    }
}
