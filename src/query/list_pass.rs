//! Drives the passes that answer a list of rays or points with a word each, and perhaps with details.

use bytemuck::Pod;
use wgpu::BindGroup;

use crate::error::Result;
use crate::gpu::{Binding, Gpu, Kernel, Stopwatch};
use crate::layout::{ANSWERED, ShaderVariant};
use crate::trace::{Counters, specialised};
use crate::upload::GpuScene;

/// The most bytes of an item, or of a record of details.
const RECORD_BYTES: u64 = 48;
/// Each item costs several times what a closest hit does, and a dispatch must not wake a watchdog.
const MOST_ITEMS: u32 = 1 << 18;

pub(super) struct ListPass {
    gpu: Gpu,
    layout: wgpu::BindGroupLayout,
    kernel: Kernel,
    variant: ShaderVariant,
}

/// What one dispatch gives back.
pub(super) struct Answers<D> {
    /// One for each item, of 31 bits.
    pub words: Vec<u32>,
    pub details: Vec<D>,
}

impl ListPass {
    /// The pass in `wgsl/passes/` of this name.
    pub fn new(gpu: &Gpu, variant: ShaderVariant, name: &str) -> Self {
        let layout = gpu.layout(&[Binding::Read, Binding::Write, Binding::Write]);
        let groups = [Some(&GpuScene::query_layout(gpu)), Some(&layout)];
        let kernel = gpu.kernel(specialised(name, &variant), &groups);
        Self { gpu: gpu.clone(), layout, kernel, variant }
    }

    /// The most items of one dispatch.
    pub fn chunk(&self) -> usize {
        self.most_details().min(self.gpu.tuning().query_step.min(MOST_ITEMS) as usize)
    }

    /// The most records of details that one dispatch writes.
    pub fn most_details(&self) -> usize {
        let wanted = 4 * u64::from(self.gpu.tuning().query_step.min(MOST_ITEMS));
        (self.gpu.storage_limit() / RECORD_BYTES).min(wanted) as usize
    }

    /// Starts a dispatch at once, with room for this many records of details.
    pub fn submit<I: Pod, D: Pod>(
        &self,
        scene: &BindGroup,
        items: &[I],
        details: usize,
    ) -> Result<impl Future<Output = Result<Answers<D>>> + use<I, D>> {
        let gpu = &self.gpu;
        let (word_bytes, detail_bytes) =
            (4 * items.len() as u64, (details * size_of::<D>()) as u64);
        // New buffers hold zeros, so an item that the driver did not reach lacks `ANSWERED`.
        let buffers = [
            &gpu.storage("the queries", size_of_val(items) as u64)?,
            &gpu.storage("the answers", word_bytes)?,
            &gpu.storage("the details of the answers", detail_bytes.max(size_of::<D>() as u64))?,
        ];
        gpu.write(buffers[0], 0, items);
        gpu.compute(&mut Stopwatch::default(), "query", |pass| {
            pass.set_pipeline(&self.kernel);
            pass.set_bind_group(0, scene, &[]);
            pass.set_bind_group(1, &gpu.bind_buffers(&self.layout, &buffers), &[]);
            pass.dispatch_workgroups(self.variant.tracing_groups(items.len() as u32), 1, 1);
        });
        let words = gpu.read::<u32>(buffers[1], 0..word_bytes);
        let details = (details > 0).then(|| gpu.read::<D>(buffers[2], 0..detail_bytes));
        Ok(async move {
            let mut words = words.await?;
            if words.iter().any(|word| word & ANSWERED == 0) {
                return Err(Counters::cut_short());
            }
            words.iter_mut().for_each(|word| *word &= !ANSWERED);
            let details = match details {
                Some(reading) => reading.await?,
                None => Vec::new(),
            };
            Ok(Answers { words, details })
        })
    }
}

/// Hands over the result of each dispatch in turn, while the next one runs.
pub(super) async fn in_turn<T>(
    dispatches: impl Iterator<Item = Result<impl Future<Output = Result<T>>>>,
    mut take: impl FnMut(T),
) -> Result<()> {
    let mut pending = dispatches.peekable();
    while let Some(dispatch) = pending.next() {
        pending.peek();
        take(dispatch?.await?);
    }
    Ok(())
}
