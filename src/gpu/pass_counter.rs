//! Counts finished compute passes on the device. A driver may drop work and report it as done, as
//! Metal does with a command buffer that failed.

use std::sync::atomic::{AtomicU32, Ordering};

use super::Binding;
use super::shader::Shader;

#[derive(Debug)]
pub(super) struct PassCounter {
    /// One word, which wraps.
    pub finished: wgpu::Buffer,
    submitted: AtomicU32,
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
}

impl PassCounter {
    pub fn new(device: &wgpu::Device) -> Self {
        let label = Some("count_pass");
        let finished = device.create_buffer(&wgpu::BufferDescriptor {
            label,
            size: 4,
            usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
            mapped_at_creation: false,
        });
        // The site's worker hands out stand-ins for pipelines, which cannot be asked for a layout.
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label,
            entries: &[wgpu::BindGroupLayoutEntry {
                binding: 0,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty: Binding::Write.kind(),
                count: None,
            }],
        });
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        });
        let source = wgpu::ShaderSource::Wgsl(Shader::pass("count_pass", Vec::new()).text.into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&pipeline_layout),
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label,
            layout: &layout,
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: finished.as_entire_binding() }],
        });
        Self { finished, submitted: AtomicU32::new(0), pipeline, group }
    }

    /// It goes into the pass itself, since on Metal each pass is a command buffer of its own.
    pub fn record(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
    }

    pub fn count_submission(&self) {
        self.submitted.fetch_add(1, Ordering::SeqCst);
    }

    pub fn submitted(&self) -> u32 {
        self.submitted.load(Ordering::SeqCst)
    }
}

#[cfg(test)]
impl super::Gpu {
    /// Behaves as if the device had dropped a pass.
    pub(crate) fn drop_a_pass(&self) {
        self.pass_counter.count_submission();
    }

    pub(crate) fn submitted_passes(&self) -> u32 {
        self.pass_counter.submitted()
    }
}
