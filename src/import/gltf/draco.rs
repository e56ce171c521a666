//! Primitives that are compressed with Draco.

use std::collections::BTreeMap;

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};

use super::accessor::full_scale;
use super::container::Container;
use super::document::{Accessor, Fields, Primitive};
use crate::error::{Result, require};
use crate::import::{decoders, invalid, on_demand};

pub(super) struct Draco {
    mesh: draco_core::Mesh,
    ids: BTreeMap<String, u32>,
}

impl Draco {
    /// None if the primitive is not compressed.
    pub fn of(file: &Container, primitive: &Primitive) -> Result<Option<Self>> {
        let Some(stream) = decoders::DRACO.find_in(&primitive.extensions) else {
            return Ok(None);
        };
        // Only the accessors' counts were checked against the limits, so the stream must fit them.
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
        on_demand::draco(|| MeshDecoder::new().decode(&mut buffer, &mut mesh).map_err(invalid))?;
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
