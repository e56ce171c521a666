//! Reads typed arrays, checking every length against the bytes that are really there.

use super::container::Container;
use super::document::{Accessor, item};
use crate::error::{Result, require};
use crate::import::{At, invalid};

/// An accessor without a bufferView is all zeros, so no file size bounds its count.
const MAX_IMPLICIT_COUNT: usize = 1 << 25;

#[derive(Clone, Copy)]
struct Component {
    size: usize,
    read: fn(&[u8]) -> f64,
    /// What a normalised value is divided by.
    full_scale: f64,
}

impl Component {
    fn of(code: u32) -> Result<Self> {
        macro_rules! component {
            ($kind:ty, $full_scale:expr) => {
                Self {
                    size: size_of::<$kind>(),
                    read: |bytes| <$kind>::from_le_bytes(std::array::from_fn(|i| bytes[i])).into(),
                    full_scale: $full_scale,
                }
            };
        }
        Ok(match code {
            5120 => component!(i8, 127.0),
            5121 => component!(u8, 255.0),
            5122 => component!(i16, 32767.0),
            5123 => component!(u16, 65535.0),
            5125 => component!(u32, 4_294_967_295.0),
            5126 => component!(f32, 1.0),
            _ => return Err(invalid(format!("{code} is not a componentType"))),
        })
    }
}

/// What the values of an accessor are divided by.
#[cfg(feature = "draco")]
pub(super) fn full_scale(accessor: &Accessor) -> Result<f32> {
    Ok(if accessor.normalized {
        Component::of(accessor.component_type)?.full_scale as f32
    } else {
        1.0
    })
}

impl Container<'_> {
    /// How many elements an accessor has, once it is known that the file holds them.
    pub fn count(&self, index: usize) -> Result<usize> {
        let Accessor { buffer_view, byte_offset, count, .. } =
            *item(&self.document.accessors, "accessor", index)?;
        if let Some(view) = buffer_view {
            self.records(view, byte_offset, count, 1)
                .map(drop)
                .at(format_args!("accessors[{index}]"))?;
        }
        Ok(count)
    }

    pub fn scalars(&self, index: usize) -> Result<Vec<f32>> {
        self.elements(index, |[value]| value as f32)
    }

    /// Each element as `N` floats. Where the accessor has three and `N` is four, the last is 1.
    pub fn vectors<const N: usize, T: From<[f32; N]>>(&self, index: usize) -> Result<Vec<T>> {
        self.elements(index, |values: [f64; N]| values.map(|value| value as f32).into())
    }

    pub fn indices(&self, index: usize) -> Result<Vec<u32>> {
        self.elements(index, |[value]| if value < 0.0 { u32::MAX } else { value as u32 })
    }

    fn elements<const N: usize, T>(
        &self,
        index: usize,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>> {
        let accessor = item(&self.document.accessors, "accessor", index)?;
        self.decode(accessor, convert).at(format_args!("accessors[{index}]"))
    }

    fn decode<const N: usize, T>(
        &self,
        accessor: &Accessor,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>> {
        let Accessor { count, kind, .. } = accessor;
        let width = match kind.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            _ => 0,
        };
        require!(
            width == N || (width, N) == (3, 4),
            "its type is '{kind}', where {N} numbers are needed"
        );
        let component = Component::of(accessor.component_type)?;
        let element = |bytes: &[u8]| {
            convert(std::array::from_fn(|i| {
                let value = if i < width {
                    (component.read)(&bytes[i * component.size..])
                } else {
                    return 1.0;
                };
                if accessor.normalized { (value / component.full_scale).max(-1.0) } else { value }
            }))
        };
        let size = width * component.size;

        let mut values: Vec<T> = match accessor.buffer_view {
            Some(view) => {
                self.records(view, accessor.byte_offset, *count, size)?.map(element).collect()
            }
            None => {
                require!(*count <= MAX_IMPLICIT_COUNT, "it has {count} elements but no data");
                (0..*count).map(|_| element(&[0; 64])).collect()
            }
        };
        if let Some(sparse) = &accessor.sparse {
            let index = Component::of(sparse.indices.component_type)?;
            let places = self.records(
                sparse.indices.buffer_view,
                sparse.indices.byte_offset,
                sparse.count,
                index.size,
            )?;
            let changes = self.records(
                sparse.values.buffer_view,
                sparse.values.byte_offset,
                sparse.count,
                size,
            )?;
            for (place, change) in places.map(|bytes| (index.read)(bytes) as usize).zip(changes) {
                require!(place < *count, "sparse index {place} is past its {count} elements");
                values[place] = element(change);
            }
        }
        Ok(values)
    }

    /// `count` runs of `size` bytes, a view's stride apart.
    fn records(
        &self,
        view: usize,
        offset: usize,
        count: usize,
        size: usize,
    ) -> Result<impl Iterator<Item = &[u8]>> {
        let bytes = self.view(view)?;
        let stride = self.document.buffer_views[view]
            .byte_stride
            .filter(|&stride| stride > 0)
            .unwrap_or(size);
        require!(
            stride >= size,
            "bufferViews[{view}] has a stride of {stride} for elements of {size} bytes"
        );
        let end = count
            .saturating_sub(1)
            .saturating_mul(stride)
            .saturating_add(offset)
            .saturating_add(size);
        require!(
            count == 0 || end <= bytes.len(),
            "its {count} elements do not fit in the {} bytes of bufferViews[{view}]",
            bytes.len()
        );
        Ok((0..count).map(move |index| &bytes[offset + index * stride..][..size]))
    }
}
