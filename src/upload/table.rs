//! A table on the device. What outgrows a storage binding goes on in a texture, which costs no
//! storage binding and holds several times as much.

use bytemuck::Pod;
use wgpu::{TextureDimension, TextureFormat};

use super::Uploader;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::layout::{OVERFLOW_WIDTH, Row};

const ROW_BYTES: usize = size_of::<Row>();
const WIDTH: u64 = OVERFLOW_WIDTH as u64;
const MAX_OVERFLOW_HEIGHT: u32 = 16384;

pub(super) struct Table {
    what: &'static str,
    pub buffer: wgpu::Buffer,
    pub overflow: wgpu::Texture,
    rows: u64,
}

impl Table {
    pub fn new(gpu: &Gpu, what: &'static str, rows: u64) -> Result<Self> {
        let bound = rows.min(gpu.storage_limit() / ROW_BYTES as u64);
        let lines = (rows - bound).div_ceil(WIDTH) as u32;
        let size = [if lines > 0 { OVERFLOW_WIDTH } else { 1 }, lines, 1];
        Ok(Self {
            what,
            buffer: gpu.storage(what, bound * ROW_BYTES as u64)?,
            overflow: gpu.texture(what, size, TextureDimension::D2, TextureFormat::Rgba32Uint),
            rows,
        })
    }

    /// The bytes that a storage binding holds, and that a whole table does.
    pub fn limits(gpu: &Gpu) -> [u64; 2] {
        [gpu.storage_limit(), Self::most_rows(gpu) * ROW_BYTES as u64]
    }

    fn most_rows(gpu: &Gpu) -> u64 {
        let side = gpu.device.limits().max_texture_dimension_2d;
        let lines = if side < OVERFLOW_WIDTH { 0 } else { side.min(MAX_OVERFLOW_HEIGHT) };
        gpu.storage_limit() / ROW_BYTES as u64 + WIDTH * u64::from(lines)
    }

    /// Fails if the device cannot hold this many records in one table.
    pub fn check<T>(&self, gpu: &Gpu, count: usize) -> Result<()> {
        let (bytes, most) =
            (count as u64 * size_of::<T>() as u64, Self::most_rows(gpu) * ROW_BYTES as u64);
        if bytes <= most {
            return Ok(());
        }
        Err(Error::Limit(format!(
            "{count} {} need {} MiB, but this device has room for {} MiB: its \
             max_storage_buffer_binding_size of {} MiB, and one texture",
            self.what,
            bytes.div_ceil(1 << 20),
            most >> 20,
            gpu.storage_limit() >> 20
        )))
    }

    /// Makes room for `count` records and, if that takes a new table, for `spare` more where they
    /// fit. A table that is much too large shrinks. Returns the old table if there is a new one.
    pub fn reserve<T>(&mut self, gpu: &Gpu, count: usize, spare: usize) -> Result<Option<Self>> {
        self.check::<T>(gpu, count)?;
        let rows = |count: usize| (count as u64 * size_of::<T>() as u64).div_ceil(ROW_BYTES as u64);
        // Spare room is no reason to overflow, which slows every read.
        let bound = gpu.storage_limit() / ROW_BYTES as u64;
        let most = if rows(count) <= bound { bound } else { Self::most_rows(gpu) };
        let wanted = rows(count + spare).min(most);
        if (rows(count)..=(wanted + wanted / 4).min(most)).contains(&self.rows) {
            return Ok(None);
        }
        Ok(Some(std::mem::replace(self, Self::new(gpu, self.what, wanted)?)))
    }

    /// As `reserve`. If `keeps`, the contents stay, and a new table has room for further edits.
    pub fn resize<T>(&mut self, gpu: &Gpu, count: usize, spare: usize, keeps: bool) -> Result<()> {
        let old = self.reserve::<T>(gpu, count, spare + if keeps { count / 8 } else { 0 })?;
        let Some(old) = old.filter(|_| keeps) else { return Ok(()) };
        gpu.submit(|encoder| {
            let bytes = old.buffer.size().min(self.buffer.size());
            encoder.copy_buffer_to_buffer(&old.buffer, 0, &self.buffer, 0, bytes);
            if old.overflows() && self.overflows() {
                let height = old.overflow.height().min(self.overflow.height());
                let [from, to] = [&old, &*self].map(|table| table.overflow.as_image_copy());
                let size = wgpu::Extent3d { height, ..old.overflow.size() };
                encoder.copy_texture_to_texture(from, to, size);
            }
        });
        Ok(())
    }

    pub fn overflows(&self) -> bool {
        self.bytes() > self.buffer.size()
    }

    pub fn bytes(&self) -> u64 {
        self.rows * ROW_BYTES as u64
    }

    /// The records must begin and end on rows.
    pub fn write<T: Pod>(
        &self,
        uploader: &mut Uploader,
        first: usize,
        records: &[T],
    ) -> Result<()> {
        let mut at = first as u64 * size_of::<T>() as u64 / ROW_BYTES as u64;
        let mut rest: &[u8] = bytemuck::cast_slice(records);
        let bound = self.buffer.size() / ROW_BYTES as u64;
        while !rest.is_empty() {
            let most = (rest.len().min(Uploader::BATCH_BYTES) / ROW_BYTES) as u64;
            let bytes = |rows: u64| &rest[..rows as usize * ROW_BYTES];
            let rows = match at.checked_sub(bound) {
                None => {
                    let rows = most.min(bound - at);
                    let (gpu, offset) = (uploader.gpu, at * ROW_BYTES as u64);
                    gpu.capture_errors(|| {
                        gpu.queue.write_buffer(&self.buffer, offset, bytes(rows))
                    });
                    rows
                }
                Some(past) => {
                    let (x, y) = (past % WIDTH, past / WIDTH);
                    let width = most.min(WIDTH - x);
                    let height = if width == WIDTH { most / WIDTH } else { 1 };
                    let [corner, size] =
                        [[x, y, 0], [width, height, 1]].map(|v| v.map(|n| n as u32));
                    uploader.gpu.write_texture(&self.overflow, corner, size, bytes(width * height));
                    width * height
                }
            };
            (at, rest) = (at + rows, &rest[rows as usize * ROW_BYTES..]);
            uploader.wrote(rows as usize * ROW_BYTES)?;
        }
        Ok(())
    }
}
