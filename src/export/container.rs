//! A GLB file's JSON and its one buffer.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::error::{Error, Result};

/// The file's header, and that of each chunk.
const HEADERS: usize = 12 + 2 * 8;

#[derive(Default)]
pub(super) struct Container {
    pub json: Value,
    buffer: Vec<u8>,
}

impl Container {
    /// Appends to one of the top-level arrays, and returns the index.
    pub fn push(&mut self, array: &str, item: Value) -> usize {
        if let Some(items) = self.json[array].as_array_mut() {
            items.push(item);
            return items.len() - 1;
        }
        self.json[array] = Value::Array(vec![item]);
        0
    }

    /// Adds a buffer view. `target` says whether it holds vertices or indices.
    pub fn view(&mut self, bytes: &[u8], target: Option<u32>) -> Result<usize> {
        let offset = self.buffer.len();
        file_length([offset, bytes.len()])?;
        self.buffer.try_reserve(bytes.len() + 3).map_err(|_| no_room())?;
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        let mut view = json!({ "buffer": 0, "byteOffset": offset, "byteLength": bytes.len() });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        Ok(self.push("bufferViews", view))
    }

    /// The file, with one scene of these nodes.
    pub fn finish(mut self, roots: Vec<usize>) -> Result<Vec<u8>> {
        // glTF forbids empty arrays.
        let scene = if roots.is_empty() { json!({}) } else { json!({ "nodes": roots }) };
        self.json["scene"] = self.push("scenes", scene).into();
        let generator = concat!("rayfront ", env!("CARGO_PKG_VERSION"));
        self.json["asset"] = json!({ "version": "2.0", "generator": generator });
        if !self.buffer.is_empty() {
            self.push("buffers", json!({ "byteLength": self.buffer.len() }));
        }
        let mut used = BTreeSet::new();
        find_extensions(&self.json, &mut used);
        for name in used {
            self.push("extensionsUsed", name.into());
        }

        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let unused_header = if self.buffer.is_empty() { 8 } else { 0 };
        let length = file_length([text.len(), self.buffer.len()])? - unused_header;
        let mut file = Vec::new();
        file.try_reserve_exact(length as usize).map_err(|_| no_room())?;
        file.extend([*b"glTF", 2u32.to_le_bytes(), length.to_le_bytes()].as_flattened());
        for (kind, chunk) in [(*b"JSON", text), (*b"BIN\0", self.buffer)] {
            if !chunk.is_empty() {
                file.extend([(chunk.len() as u32).to_le_bytes(), kind].as_flattened());
                file.extend(chunk);
            }
        }
        Ok(file)
    }
}

/// With a `name`, unless that is empty.
pub(super) fn named(name: &str, mut object: Value) -> Value {
    if !name.is_empty() {
        object["name"] = name.into();
    }
    object
}

fn find_extensions(value: &Value, used: &mut BTreeSet<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| find_extensions(item, used)),
        Value::Object(fields) => {
            used.extend(
                value["extensions"].as_object().into_iter().flat_map(|own| own.keys().cloned()),
            );
            fields.values().for_each(|field| find_extensions(field, used));
        }
        _ => {}
    }
}

fn file_length(contents: [usize; 2]) -> Result<u32> {
    let length = HEADERS as u64 + contents[0] as u64 + contents[1] as u64;
    length.try_into().map_err(|_| {
        Error::Limit(
            "a GLB file holds at most 4 GiB, and these meshes and textures take more".into(),
        )
    })
}

fn no_room() -> Error {
    Error::OutOfMemory("there is no room for the GLB file".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_past_4_gib_is_an_error() {
        let most = u32::MAX as usize - HEADERS;
        assert_eq!(file_length([most - 8, 8]).unwrap(), u32::MAX);
        assert!(file_length([most - 8, 9]).unwrap_err().to_string().contains("at most 4 GiB"));
    }
}
