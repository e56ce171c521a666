//! The lights that the pixels of a moving picture chose, in this frame and in the one before.

use crate::error::Result;
use crate::gpu::{Binding, Gpu, GrowingBuffer};
use crate::layout::{LaunchParameters, Reservoir};
use crate::scene::Revisions;

pub(crate) struct Reservoirs {
    /// The earlier frame's, and then this one's.
    buffers: [GrowingBuffer; 2],
    previous_view: wgpu::Buffer,
    /// What the second buffer was last filled for.
    filled: Option<(Revisions, LaunchParameters)>,
    frames: u32,
    pub(super) group: wgpu::BindGroup,
}

impl Reservoirs {
    pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout(&[Binding::Uniform, Binding::Read, Binding::Write])
    }

    pub fn new(gpu: &Gpu) -> Result<Self> {
        let buffer = || GrowingBuffer::new(gpu, "the pixels' lights");
        let (mut buffers, previous_view) =
            ([buffer()?, buffer()?], gpu.uniform::<LaunchParameters>());
        for own in &mut buffers {
            own.reserve(gpu, size_of::<Reservoir>())?;
        }
        Ok(Self {
            group: bind(gpu, &previous_view, &buffers),
            buffers,
            previous_view,
            filled: None,
            frames: 0,
        })
    }

    /// Makes this frame's choices the earlier ones. Returns the new frame's number, or 0 if it is too
    /// large to have any.
    pub fn begin_frame(
        &mut self,
        gpu: &Gpu,
        scene: Revisions,
        view: &LaunchParameters,
    ) -> Result<u32> {
        let bytes = (view.film_width * view.film_height) as usize * size_of::<Reservoir>();
        if bytes as u64 > gpu.storage_limit() {
            return Ok(0);
        }
        // Another scene has another light tree. An empty view has no pixel to reuse.
        let previous = self.filled.replace((scene, *view)).filter(|filled| filled.0 == scene);
        gpu.write(&self.previous_view, 0, &[previous.unwrap_or_default().1]);
        self.buffers.reverse();
        self.buffers[1].reserve(gpu, bytes)?;
        // The frame may be given up before it has been traced.
        gpu.submit(|encoder| encoder.clear_buffer(&self.buffers[1].buffer, 0, Some(bytes as u64)));
        self.group = bind(gpu, &self.previous_view, &self.buffers);
        self.frames = self.frames % (1 << 16) + 1;
        Ok(self.frames)
    }

    pub fn bytes(&self) -> u64 {
        self.buffers.iter().map(|own| own.buffer.size()).sum()
    }
}

fn bind(gpu: &Gpu, view: &wgpu::Buffer, [earlier, own]: &[GrowingBuffer; 2]) -> wgpu::BindGroup {
    gpu.bind_buffers(&Reservoirs::layout(gpu), &[view, &earlier.buffer, &own.buffer])
}
