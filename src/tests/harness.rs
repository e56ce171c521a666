//! A device, small scenes, and ways to run shaders on them.

use std::sync::LazyLock;

use glam::Vec4;
use pollster::block_on;

use crate::gpu::Binding;
use crate::gpu::shader::Shader;
use crate::layout::Variant;
use crate::pack::slot_declarations;
use crate::upload::{Detail, Resident};
use crate::*;

/// A device of its own, for tests that break it or lower its limits.
pub fn gpu_with(limits: wgpu::Limits) -> Gpu {
    let adapters = block_on(Gpu::adapters());
    let adapter = adapters.first().expect("GPU tests need an adapter: run scripts/test");
    block_on(Gpu::on_adapter(adapter, limits)).unwrap()
}

pub fn gpu() -> &'static Gpu {
    static SHARED: LazyLock<Gpu> = LazyLock::new(|| gpu_with(wgpu::Limits::default()));
    &SHARED
}

/// Runs a WGSL `fn compute(index: u32) -> vec4f` with a scene bound. The function may read `given`,
/// an array of vec4f.
pub struct Probe {
    resident: Resident,
    layout: wgpu::BindGroupLayout,
    kernel: crate::gpu::Kernel,
}

impl Probe {
    pub fn new(scene: &Scene, source: &str, adjust: impl FnOnce(Variant) -> Variant) -> Self {
        let mut resident = Resident::new(gpu(), Detail::Everything).unwrap();
        resident.sync(scene).unwrap();
        let source = format!(
            "{source}
            @group(1) @binding(0) var<storage, read> given: array<vec4f>;
            @group(1) @binding(1) var<storage, read_write> results: array<vec4f>;
            @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
                if id.x < arrayLength(&results) {{ results[id.x] = compute(id.x); }}
            }}"
        );
        let constants =
            adjust(resident.variant).declarations().into_iter().chain(slot_declarations());
        let layout = gpu().layout(&[Binding::Read, Binding::Write]);
        let shader = Shader::new("probe", &source, constants.collect());
        let kernel = gpu().kernel(shader, &[Some(&resident.layout), Some(&layout)]).unwrap();
        Self { resident, layout, kernel }
    }

    pub fn run(&self, count: u32, given: &[Vec4]) -> Vec<Vec4> {
        let inputs = gpu().storage("inputs", size_of_val(given) as u64).unwrap();
        let results = gpu().storage("results", u64::from(count) * 16).unwrap();
        gpu().write(&inputs, 0, given);
        gpu().submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.kernel);
            pass.set_bind_group(0, &self.resident.bind_group(), &[]);
            pass.set_bind_group(1, &gpu().bind_buffers(&self.layout, &[&inputs, &results]), &[]);
            pass.dispatch_workgroups(count.div_ceil(64), 1, 1);
        });
        block_on(gpu().read(&results, 0..results.size())).unwrap()
    }
}
