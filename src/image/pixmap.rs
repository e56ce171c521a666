//! Display pixels in the layout that encoders take.

use std::io;

use rayon::prelude::*;

use super::{Grade, Image};
use crate::memory;

/// Interleaved sRGB and any alpha, not premultiplied, row by row.
pub(crate) struct Pixmap {
    pub size: [u32; 2],
    pub has_alpha: bool,
    /// Whether a channel takes two bytes, the high one first.
    pub is_wide: bool,
    pub bytes: Vec<u8>,
}

impl Image {
    pub(crate) fn pixmap(&self, grade: &Grade, is_wide: bool) -> io::Result<Pixmap> {
        let mut pixmap = Pixmap::zeroed(self.size(), self.displays_alpha(grade), is_wide)?;
        let length = pixmap.pixel_length();
        let pixels = pixmap.bytes.par_chunks_mut(length);
        if is_wide {
            pixels.zip(self.display_pixels(grade)).for_each(|(pixel, shown)| {
                let words = shown.to_array().map(|value| (value * 65535.0).round() as u16);
                pixel.copy_from_slice(&words.map(u16::to_be_bytes).as_flattened()[..length]);
            });
        } else {
            let pixels = pixels.zip(self.display_bytes(grade));
            pixels.for_each(|(pixel, shown)| pixel.copy_from_slice(&shown[..length]));
        }
        Ok(pixmap)
    }
}

impl Pixmap {
    pub fn zeroed(size: [u32; 2], has_alpha: bool, is_wide: bool) -> io::Result<Self> {
        let empty = Self { size, has_alpha, is_wide, bytes: Vec::new() };
        let length = (size[0] as usize * size[1] as usize).saturating_mul(empty.pixel_length());
        let bytes = memory::zeroed("the file's pixels", length).map_err(io::Error::other)?;
        Ok(Self { bytes, ..empty })
    }

    /// In bytes.
    pub fn pixel_length(&self) -> usize {
        (3 + usize::from(self.has_alpha)) << usize::from(self.is_wide)
    }
}

#[cfg(feature = "import-core")]
impl Pixmap {
    /// For 8 bits. It blends sRGB values, as a browser does that shows the image on a white page.
    pub fn over_white(mut self) -> Self {
        if std::mem::take(&mut self.has_alpha) {
            let count = self.bytes.len() / 4;
            for index in 0..count {
                let alpha = u32::from(self.bytes[4 * index + 3]);
                for channel in 0..3 {
                    let shade = 255 - u32::from(self.bytes[4 * index + channel]);
                    self.bytes[3 * index + channel] = 255 - ((shade * alpha + 127) / 255) as u8;
                }
            }
            self.bytes.truncate(3 * count);
        }
        self
    }

    /// Repeats the last column and row until both sides are multiples of `block`.
    pub fn padded(&self, block: u32) -> io::Result<Self> {
        let size = self.size.map(|side| side.next_multiple_of(block));
        let mut padded = Self::zeroed(size, self.has_alpha, self.is_wide)?;
        let (length, last_row) = (self.pixel_length(), self.size[1] as usize - 1);
        let row_length = self.size[0] as usize * length;
        for (y, row) in padded.bytes.chunks_mut(size[0] as usize * length).enumerate() {
            let own = &self.bytes[y.min(last_row) * row_length..][..row_length];
            let (inside, beyond) = row.split_at_mut(row_length);
            inside.copy_from_slice(own);
            for pixel in beyond.chunks_mut(length) {
                pixel.copy_from_slice(&own[row_length - length..]);
            }
        }
        Ok(padded)
    }
}
