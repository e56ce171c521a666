//! The parts of glTF's JSON that rayfront reads.
//!
//! The `gltf` crate would round transforms to f32, and refuses or omits most material extensions.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::error::Result;
use crate::import::{At, invalid};

macro_rules! objects {
    ($($(#[$doc:meta])* $name:ident { $($(#[$attribute:meta])* $field:ident: $kind:ty,)+ })+) => {$(
        $(#[$doc])*
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name { $($(#[$attribute])* pub $field: $kind,)+ }
    )+};
}

objects! {
    Document {
        asset: Asset,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        scene: Option<usize>,
        scenes: Vec<Roots>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        materials: Vec<Value>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        cameras: Vec<Value>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer>,
        extensions: Value,
    }
    Asset {
        version: String,
    }
    Roots {
        nodes: Vec<usize>,
    }
    Node {
        name: Option<String>,
        children: Vec<usize>,
        matrix: Option<[f64; 16]>,
        translation: [f64; 3],
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        mesh: Option<usize>,
        camera: Option<usize>,
        extensions: Value,
    }
    Mesh {
        name: Option<String>,
        primitives: Vec<Primitive>,
    }
    Primitive {
        attributes: BTreeMap<String, usize>,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        extensions: Value,
    }
    Texture {
        source: Option<usize>,
        sampler: Option<usize>,
    }
    Sampler {
        mag_filter: u32,
        wrap_s: u32,
        wrap_t: u32,
    }
    Image {
        uri: Option<String>,
        buffer_view: Option<usize>,
    }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        #[serde(rename = "type")]
        kind: String,
        sparse: Option<Sparse>,
    }
    Sparse {
        count: usize,
        indices: SparseArray,
        values: SparseArray,
    }
    SparseArray {
        buffer_view: usize,
        byte_offset: usize,
        component_type: u32,
    }
    BufferView {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: Option<usize>,
    }
    Buffer {
        uri: Option<String>,
    }
}

/// The item that an index in the file names.
pub(super) fn item<'a, T>(items: &'a [T], what: &str, index: usize) -> Result<&'a T> {
    items
        .get(index)
        .ok_or_else(|| invalid(format!("there is no {what} {index}: the file has {}", items.len())))
}

/// Reads loosely structured objects, such as extensions. A missing object has no fields.
pub(super) trait Fields {
    fn field<'a, T: Deserialize<'a>>(&'a self, name: &str) -> Result<Option<T>>;

    fn field_or<'a, T: Deserialize<'a>>(&'a self, name: &str, default: T) -> Result<T> {
        Ok(self.field(name)?.unwrap_or(default))
    }
}

impl Fields for Value {
    fn field<'a, T: Deserialize<'a>>(&'a self, name: &str) -> Result<Option<T>> {
        Option::deserialize(&self[name]).at(name)
    }
}
