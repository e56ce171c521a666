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
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        materials: Vec<Value>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        cameras: Vec<Value>,
        skins: Vec<Skin>,
        animations: Vec<Clip>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer>,
        extensions: Value,
    }
    Asset {
        version: String,
    }
    Scene {
        name: String,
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
        skin: Option<usize>,
        weights: Option<Vec<f32>>,
        extensions: Value,
    }
    Mesh {
        name: Option<String>,
        primitives: Vec<Primitive>,
        weights: Vec<f32>,
    }
    Primitive {
        attributes: BTreeMap<String, usize>,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<BTreeMap<String, usize>>,
        extensions: Value,
    }
    Skin {
        joints: Vec<usize>,
        inverse_bind_matrices: Option<usize>,
    }
    Clip {
        name: String,
        channels: Vec<AnimationChannel>,
        samplers: Vec<AnimationSampler>,
    }
    AnimationChannel {
        sampler: usize,
        target: ChannelTarget,
    }
    ChannelTarget {
        node: Option<usize>,
        path: String,
        extensions: Value,
    }
    AnimationSampler {
        input: usize,
        output: usize,
        interpolation: String,
    }
    Texture {
        source: Option<usize>,
        sampler: Option<usize>,
        extensions: Value,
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
        extensions: Value,
    }
    Buffer {
        uri: Option<String>,
    }
}

impl Document {
    pub fn parse(text: &str) -> Result<Self> {
        const NOT_JSON: &str = "this is not glTF's JSON";
        match serde_json::from_str(text) {
            // A tree of values takes many times the memory, so only a file that needs one gets it.
            Err(error) if error.is_data() => {
                let tree = with_integers(serde_json::from_str(text).at(NOT_JSON)?);
                serde_path_to_error::deserialize(tree).map_err(invalid)
            }
            parsed => parsed.at(NOT_JSON),
        }
    }
}

/// glTF lets an integer be written as 3.0 or 3e0, which serde refuses.
fn with_integers(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(with_integers).collect(),
        Value::Object(fields) => fields.into_iter().map(|(k, v)| (k, with_integers(v))).collect(),
        _ => match value.as_f64() {
            Some(number) if value.is_f64() && number as u64 as f64 == number => {
                (number as u64).into()
            }
            _ => value,
        },
    }
}

/// The item that an index in the file names.
pub(super) fn item<'a, T>(items: &'a [T], what: &str, index: usize) -> Result<&'a T> {
    items
        .get(index)
        .ok_or_else(|| invalid(format!("there is no {what} {index}: the file has {}", items.len())))
}

/// Finds what a user chose by its name or its index.
pub(in crate::import) fn choose<'a>(
    what: &str,
    wanted: &str,
    names: impl ExactSizeIterator<Item = &'a String> + Clone,
) -> Result<usize> {
    let by_name =
        names.clone().position(|name| name.to_lowercase() == wanted.trim().to_lowercase());
    by_name.or(wanted.parse().ok().filter(|&index| index < names.len())).ok_or_else(|| {
        let label = |(index, name): (usize, &String)| match name.is_empty() {
            true => index.to_string(),
            false => format!("'{name}'"),
        };
        let known: Vec<_> = names.enumerate().map(label).collect();
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        invalid(format!("there is no {what} '{wanted}': it has {known}"))
    })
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
        let value = &self[name];
        let retry = |error| Option::deserialize(with_integers(value.clone())).map_err(|_| error);
        Option::deserialize(value).or_else(retry).at(name)
    }
}
