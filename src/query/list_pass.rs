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
    pub fn submit<'a, I: Pod, D: Pod>(
        &'a self,
        scene: &'a BindGroup,
        items: &[I],
        details: usize,
    ) -> Result<impl Future<Output = Result<Answers<D>>> + use<'a, I, D>> {
        let (gpu, count) = (&self.gpu, items.len() as u32);
        // New buffers hold zeros, so an item that the driver did not reach lacks `ANSWERED`.
        let buffers = [
            gpu.storage("the queries", size_of_val(items) as u64)?,
            gpu.storage("the answers", 4 * u64::from(count))?,
            gpu.storage("the answers' details", (details.max(1) * size_of::<D>()) as u64)?,
        ];
        gpu.write(&buffers[0], 0, items);
        let dispatch = move |groups: u32| {
            gpu.compute(&mut Stopwatch::default(), "query", |pass| {
                pass.set_pipeline(&self.kernel);
                pass.set_bind_group(0, scene, &[]);
                pass.set_bind_group(1, &gpu.bind_buffers(&self.layout, &buffers.each_ref()), &[]);
                pass.dispatch_workgroups(groups, 1, 1);
            });
            read_answers(gpu, [&buffers[1], &buffers[2]], count, details)
        };
        let reading = dispatch(self.variant.tracing_groups(count));
        Ok(async move {
            if let Some(answers) = reading.await? {
                return Ok(answers);
            }
            // A driver's limit on loops is for a whole invocation, so each now takes only one item.
            let again = dispatch(count.div_ceil(self.variant.workgroup_size));
            again.await?.ok_or_else(Counters::cut_short)
        })
    }
}

/// Starts to read at once. It gives None if the driver cut any item short.
fn read_answers<D: Pod>(
    gpu: &Gpu,
    [words, details]: [&wgpu::Buffer; 2],
    word_count: u32,
    detail_count: usize,
) -> impl Future<Output = Result<Option<Answers<D>>>> + use<D> {
    let words = gpu.read::<u32>(words, 0..4 * u64::from(word_count));
    let detail_bytes = (detail_count * size_of::<D>()) as u64;
    let details = (detail_count > 0).then(|| gpu.read::<D>(details, 0..detail_bytes));
    async move {
        let mut words = words.await?;
        let details = match details {
            Some(reading) => reading.await?,
            None => Vec::new(),
        };
        let is_complete = words.iter().all(|word| word & ANSWERED != 0);
        words.iter_mut().for_each(|word| *word &= !ANSWERED);
        Ok(is_complete.then_some(Answers { words, details }))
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
