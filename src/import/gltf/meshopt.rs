//! Buffer views that are compressed with meshoptimizer.

use serde_json::Value;

use super::document::{BufferView, Document, Fields};
use crate::error::Result;
use crate::import::{decoders, limits};

/// The object that describes a view's compressed data, if it has any.
pub(super) fn stream_of(view: &BufferView) -> Option<&Value> {
    decoders::MESHOPT.find_in(&view.extensions)
}

pub(super) fn check_unpacked_size(document: &Document) -> Result<()> {
    let mut total = 0;
    document.buffer_views.iter().filter_map(stream_of).try_for_each(|stream| {
        let count: u64 = stream.field_or("count", 0)?;
        limits::UNPACKED_BYTES
            .spend(&mut total, count.saturating_mul(stream.field_or("byteStride", 0)?))
    })
}

#[cfg(not(feature = "meshopt"))]
pub(super) fn decode(_stream: &Value, _packed: &[u8]) -> Result<Vec<u8>> {
    Err(decoders::MESHOPT.missing())
}

#[cfg(feature = "meshopt")]
pub(super) fn decode(stream: &Value, packed: &[u8]) -> Result<Vec<u8>> {
    use meshoptimizer_rs::codec::{self, Filter, Mode};
    use meshoptimizer_rs::{Limits, Workspace};

    use crate::import::invalid;

    let number = |name| stream.field_or(name, 0usize);
    let (count, stride) = (number("count")?, number("byteStride")?);
    let (mode, filter) = (stream.field_or("mode", "")?, stream.field_or("filter", "NONE")?);
    let workspace = &mut Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX });
    let mut decode = || {
        let mut bytes = match Mode::parse(mode)? {
            Mode::Attributes => codec::decode_vertex_buffer(count, stride, packed, workspace),
            Mode::Triangles => codec::decode_index_buffer(count, stride, packed, workspace),
            Mode::Indices => codec::decode_index_sequence(count, stride, packed, workspace),
        }?;
        let undo = match (filter != "COLOR").then(|| Filter::parse(filter)).transpose()? {
            Some(Filter::None) => return Ok(bytes),
            Some(Filter::Octahedral) => codec::decode_filter_oct,
            Some(Filter::Quaternion) => codec::decode_filter_quat,
            Some(Filter::Exponential) => codec::decode_filter_exp,
            None => codec::decode_filter_color,
        };
        undo(&mut bytes, count, stride, workspace).map(|()| bytes)
    };
    decode().map_err(|error| invalid(format!("its meshopt data cannot be decoded: {error}")))
}
