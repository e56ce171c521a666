//! A scratch folder to run the program in, and a small glTF file to vary.

use std::path::PathBuf;
use std::process::{Command, Output};

use base64::Engine;
use serde_json::{Value, json};

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rayfront"));
        command.current_dir(self.0.path()).args(words.split_whitespace());
        // Neither the user's weights nor their proxy may change what a test sees.
        command.env("RAYFRONT_CACHE", self.path("cache")).env("NO_PROXY", "*");
        command.env("XDG_CONFIG_HOME", self.path("config"));
        command
    }

    /// Returns standard output.
    #[track_caller]
    pub fn succeeds(&self, words: &str) -> String {
        let Output { status, stdout, stderr } = self.command(words).output().unwrap();
        assert!(status.success(), "{words}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    #[track_caller]
    pub fn fails(&self, words: &str, code: i32, phrases: &[&str]) {
        let output = self.command(words).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(code), "{words}: {message}");
        assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{words}: {message}");
    }

    pub fn radiance(&self, name: &str) -> Vec<rayfront::glam::Vec3> {
        rayfront::import::load_environment(self.path(name)).unwrap().pixels().to_vec()
    }
}

pub fn with_square() -> Folder {
    let folder = Folder::new();
    folder.write("square.glb", square_glb());
    folder
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!(
        "data:application/octet-stream;base64,{}",
        base64::engine::general_purpose::STANDARD.encode(bytes)
    )
}

/// Four corners, their texture coordinates, and six indices.
pub fn square_bytes() -> Vec<u8> {
    let floats =
        [-1f32, -1., 0., 1., -1., 0., 1., 1., 0., -1., 1., 0., 0., 1., 1., 1., 1., 0., 0., 0.];
    floats.iter().flat_map(|value| value.to_le_bytes()).chain([0, 1, 2, 0, 2, 3, 0, 0]).collect()
}

/// A matte square from -1 to 1 that faces +Z.
pub fn square() -> Value {
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0}]}],
        "materials": [{
            "pbrMetallicRoughness": {"baseColorFactor": [0.8, 0.4, 0.2, 1], "metallicFactor": 0},
            "extensions": {"KHR_materials_specular": {"specularFactor": 0}},
        }],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
            {"bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 4, "type": "VEC2"},
            {"bufferView": 0, "byteOffset": 80, "componentType": 5121, "count": 6, "type": "SCALAR"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 88}],
        "buffers": [{"byteLength": 88, "uri": data_uri(&square_bytes())}],
    })
}

pub fn square_glb() -> Vec<u8> {
    let mut document = square();
    document["buffers"][0] = json!({"byteLength": 88});
    let (mut text, binary) = (document.to_string().into_bytes(), square_bytes());
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let total = 28 + text.len() + binary.len();
    [
        b"glTF",
        &word(2)[..],
        &word(total),
        &word(text.len()),
        b"JSON",
        &text,
        &word(binary.len()),
        b"BIN\0",
        &binary,
    ]
    .concat()
}
