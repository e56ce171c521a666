//! Draco's compressed primitives and meshopt's compressed buffer views.

use std::collections::BTreeMap;

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use meshoptimizer_rs::codec::{self, Filter, Mode};
use meshoptimizer_rs::{Limits, Workspace};
use serde_json::Value;

use super::accessor::full_scale;
use super::container::Container;
use super::document::{Accessor, BufferView, Document, Fields, Primitive};
use crate::error::{Result, require};
use crate::import::{invalid, limits};

pub(super) fn meshopt_of(view: &BufferView) -> Option<&Value> {
    ["EXT_meshopt_compression", "KHR_meshopt_compression"]
        .into_iter()
        .find_map(|name| view.extensions.get(name))
}

pub(super) fn check_unpacked_size(document: &Document) -> Result<()> {
    let mut total = 0;
    document.buffer_views.iter().filter_map(meshopt_of).try_for_each(|stream| {
        let count: u64 = stream.field_or("count", 0)?;
        limits::UNPACKED_BYTES
            .spend(&mut total, count.saturating_mul(stream.field_or("byteStride", 0)?))
    })
}

pub(super) fn meshopt(file: &Container, stream: &Value) -> Result<Vec<u8>> {
    let number = |name| stream.field_or(name, 0usize);
    let packed = file.slice(number("buffer")?, number("byteOffset")?, number("byteLength")?)?;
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

pub(super) struct Draco {
    mesh: draco_core::Mesh,
    ids: BTreeMap<String, u32>,
}

impl Draco {
    /// None if the primitive is not compressed.
    pub fn of(file: &Container, primitive: &Primitive) -> Result<Option<Self>> {
        let Some(stream) = primitive.extensions.get("KHR_draco_mesh_compression") else {
            return Ok(None);
        };
        // The accessors' counts have been weighed against the limits, so the stream is held to them.
        let count = |accessor: Option<&usize>| accessor.map_or(Ok(0), |&index| file.count(index));
        let declared =
            count(primitive.indices.as_ref())?.max(count(primitive.attributes.get("POSITION"))?);
        let most = declared as u64 + 16;
        let limits = DecodeLimits::default()
            .with_max_faces(most)
            .with_max_points(3 * most)
            .with_max_decoded_bytes(256 * most);
        let packed = file.view(stream.field_or("bufferView", 0)?)?;
        let mut mesh = draco_core::Mesh::new();
        let mut buffer = DecoderBuffer::new(packed).with_limits(limits);
        MeshDecoder::new().decode(&mut buffer, &mut mesh).map_err(invalid)?;
        require!(mesh.num_points() as u64 <= 3 * most, "it has more vertices than its accessors");
        Ok(Some(Self { mesh, ids: stream.field_or("attributes", BTreeMap::new())? }))
    }

    pub fn triangles(&self) -> Vec<[u32; 3]> {
        self.mesh.faces().iter().map(|face| face.map(|point| point.0)).collect()
    }

    /// As [`Container::vectors`]. None if this attribute is not in the stream.
    pub fn attribute<const N: usize, T: From<[f32; N]>>(
        &self,
        name: &str,
        accessor: &Accessor,
    ) -> Option<Result<Vec<T>>> {
        let id = *self.ids.get(name)?;
        let read = || {
            let attribute = self.mesh.attribute_by_unique_id(id);
            let attribute =
                attribute.ok_or_else(|| invalid(format!("Draco has no attribute {id}")))?;
            let (width, scale) = (usize::from(attribute.num_components()), full_scale(accessor)?);
            require!(
                width == N || (width, N) == (3, 4),
                "it has {width} numbers, where {N} are needed"
            );
            let values = attribute.read_f32s(self.mesh.num_points(), width);
            let vector =
                |given: &[f32]| std::array::from_fn(|i| given.get(i).map_or(1.0, |v| v / scale));
            Ok(values.chunks(width).map(|given| vector(given).into()).collect())
        };
        Some(read())
    }
}
