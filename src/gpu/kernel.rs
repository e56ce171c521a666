//! Compute pipelines. Asking for one is quick; it is compiled by `Gpu::compile`, or when first used.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use super::shader::Shader;
use super::{Faults, Gpu, PipelineCache, lock};
use crate::error::Result;

#[derive(Clone, Debug)]
pub(crate) struct Kernel(Arc<LazyPipeline>);

#[derive(Debug)]
struct LazyPipeline {
    device: wgpu::Device,
    faults: Arc<Faults>,
    cache: Arc<OnceLock<PipelineCache>>,
    shader: Shader,
    layout: wgpu::PipelineLayout,
    pipeline: OnceLock<wgpu::ComputePipeline>,
}

impl Deref for Kernel {
    type Target = wgpu::ComputePipeline;

    fn deref(&self) -> &Self::Target {
        self.0.pipeline.get_or_init(|| self.0.compile())
    }
}

impl LazyPipeline {
    fn compile(&self) -> wgpu::ComputePipeline {
        let label = Some(self.shader.name.as_str());
        let source = wgpu::ShaderSource::Wgsl(self.shader.text.as_str().into());
        let checks = wgpu::ShaderRuntimeChecks {
            force_loop_bounding: false,
            ..wgpu::ShaderRuntimeChecks::checked()
        };
        // SAFETY: only the guard against endless loops is dropped, which would add a 64-bit counter
        // to each loop and keep drivers from unrolling. Every loop runs over a fixed count, or
        // down a tree or sorted table that this crate built.
        #[expect(unsafe_code)]
        let module = self.faults.capture(|| unsafe {
            self.device.create_shader_module_trusted(
                wgpu::ShaderModuleDescriptor { label, source },
                checks,
            )
        });
        if let Some(message) = lock(&self.faults.first).as_mut() {
            locate(message, &self.shader);
        }
        self.faults.capture(|| {
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&self.layout),
                module: &module,
                entry_point: Some("main"),
                compilation_options: wgpu::PipelineCompilationOptions {
                    // No kernel reads workgroup memory that it has not written.
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: self.cache.get().map(|cache| &cache.pipelines),
            })
        })
    }
}

/// Adds the source file to a compiler's message, which names a line of the assembled text.
fn locate(message: &mut String, shader: &Shader) {
    let marked = message.split_once("┌─ ").and_then(|(_, place)| place.split(':').nth(1));
    let is_about_it = message.contains(&format!("'{}'", shader.name));
    if let Some(line) = marked.and_then(|line| line.parse().ok()).filter(|_| is_about_it) {
        *message = format!("{}: {message}", shader.origin_of(line));
    }
}

impl Gpu {
    pub(crate) fn pipeline_layout(
        &self,
        groups: &[Option<&wgpu::BindGroupLayout>],
    ) -> wgpu::PipelineLayout {
        self.capture_errors(|| {
            self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: groups,
                immediate_size: 0,
            })
        })
    }

    /// A shader's `main`. The same text is compiled only once.
    #[cfg_attr(target_family = "wasm", expect(clippy::arc_with_non_send_sync))]
    pub(crate) fn kernel(
        &self,
        shader: Shader,
        groups: &[Option<&wgpu::BindGroupLayout>],
    ) -> Kernel {
        let mut kernels = lock(&self.kernels);
        let kernel = kernels.entry(shader.text.clone()).or_insert_with(|| {
            Kernel(Arc::new(LazyPipeline {
                device: self.device.clone(),
                faults: self.faults.clone(),
                cache: self.pipeline_cache.clone(),
                shader,
                layout: self.pipeline_layout(groups),
                pipeline: OnceLock::new(),
            }))
        });
        kernel.clone()
    }

    /// The kernels that something holds and that are not compiled yet.
    pub(crate) fn uncompiled(&self) -> Vec<Kernel> {
        let is_due =
            |Kernel(lazy): &&Kernel| Arc::strong_count(lazy) > 1 && lazy.pipeline.get().is_none();
        lock(&self.kernels).values().filter(is_due).cloned().collect()
    }

    /// Compiles every shader that has been asked for and not yet used. Natively this keeps its
    /// thread busy, so an interactive program runs it on another.
    pub async fn compile(&self) -> Result<()> {
        #[cfg(not(target_family = "wasm"))]
        use rayon::prelude::*;
        let kernels = self.uncompiled();
        cfg_select! {
            target_family = "wasm" => kernels.iter().for_each(|kernel| _ = kernel.deref()),
            _ => kernels.par_iter().for_each(|kernel| _ = kernel.deref()),
        };
        self.check()?;
        if let Some(cache) = self.pipeline_cache.get().filter(|_| !kernels.is_empty()) {
            cache.save();
        }
        Ok(())
    }
}
