//! What a file gets from a build with, and without, each optional decoder.
//!
//! The compressed data here is garbage, so a decoder that is used says so. `tests/cli` decodes real data.

use rayfront::Result;
use rayfront::glam::Vec3;
use rayfront::import::{self, Imported, Options};
use serde_json::{Value, json};

const POSITIONS: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];
const COLOUR: [u8; 4] = [10, 20, 30, 255];

/// One triangle with a PNG texture. Buffer view 1 and image 1 are garbage.
fn triangle(extension: &str) -> Value {
    json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": [extension],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "plain.png"}, {"uri": "garbage"}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}, {"buffer": 1, "byteLength": 28}],
        "buffers": [{"uri": "positions"}, {"uri": "garbage"}],
    })
}

fn open(document: &Value) -> Result<Imported> {
    let mut png = std::io::Cursor::new(Vec::new());
    let image = image::RgbaImage::from_pixel(1, 1, COLOUR.into());
    image.write_to(&mut png, image::ImageFormat::Png).unwrap();
    let resources = |path: &str| {
        Ok(match path {
            "positions" => bytemuck::cast_slice(&POSITIONS).to_vec(),
            "plain.png" => png.get_ref().clone(),
            // The start of a KTX2 file of 4x4 pixels.
            _ => [&b"\xabKTX 20"[..], &[0; 13], &[4, 0, 0, 0, 4, 0, 0, 0]].concat(),
        })
    };
    import::from_bytes("a.gltf", document.to_string().as_bytes(), &resources, &Options::default())
}

/// The error, or else the warnings.
fn messages(document: &Value) -> String {
    open(document).map_or_else(|error| error.to_string(), |imported| imported.warnings.join("\n"))
}

/// `document` has garbage under the extension, beside a good fallback.
#[track_caller]
fn check(
    mut document: Value,
    (feature, is_enabled): (&str, bool),
    decoding_error: &str,
    remove_fallback: fn(&mut Value),
) {
    if is_enabled {
        let said = messages(&document);
        assert!(said.contains(decoding_error) && !said.contains("Cargo"), "{said}");
        return;
    }
    let extension = document["extensionsUsed"][0].as_str().unwrap().to_owned();
    let assert_names_both = |said: String| {
        let feature = format!("Cargo feature '{feature}'");
        assert!(said.contains(&extension) && said.contains(&feature), "{said}");
    };

    let imported = open(&document).unwrap();
    assert_eq!(imported.scene.meshes().next().unwrap().1.parts()[0].positions, POSITIONS);
    assert_eq!(imported.scene.bitmaps().next().unwrap().1.pixels(), [COLOUR]);
    assert_names_both(imported.warnings.concat());

    let mut required = document.clone();
    required["extensionsRequired"] = json!([extension]);
    assert_names_both(open(&required).unwrap_err().to_string());

    // A file may need an extension without declaring it.
    document["extensionsUsed"] = json!([]);
    remove_fallback(&mut document);
    assert_names_both(messages(&document));
}

#[test]
fn basis_is_decoded_or_falls_back_or_is_named() {
    let mut document = triangle("KHR_texture_basisu");
    document["textures"][0]["extensions"] = json!({"KHR_texture_basisu": {"source": 1}});
    check(document, ("basis", cfg!(feature = "basis")), "the file is cut off", |document| {
        document["textures"][0]["source"] = Value::Null
    });
}

#[test]
fn draco_is_decoded_or_falls_back_or_is_named() {
    let mut document = triangle("KHR_draco_mesh_compression");
    document["meshes"][0]["primitives"][0]["extensions"] =
        json!({"KHR_draco_mesh_compression": {"bufferView": 1, "attributes": {"POSITION": 0}}});
    check(document, ("draco", cfg!(feature = "draco")), "its Draco data", |document| {
        document["accessors"][0]["bufferView"] = Value::Null
    });
}

#[test]
fn meshopt_is_decoded_or_falls_back_or_is_named() {
    for extension in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
        let mut document = triangle(extension);
        document["bufferViews"][0]["extensions"] = json!({extension: {
            "buffer": 1, "byteLength": 28, "mode": "ATTRIBUTES", "count": 3, "byteStride": 12,
        }});
        check(document, ("meshopt", cfg!(feature = "meshopt")), "its meshopt data", |document| {
            document["buffers"][0]["uri"] = Value::Null
        });
    }
}

#[test]
fn a_format_is_read_or_its_feature_is_named() {
    for (name, feature, is_enabled) in [
        ("a.3mf", "3mf", cfg!(feature = "3mf")),
        ("a.fbx", "fbx", cfg!(feature = "fbx")),
        ("a.laz", "las", cfg!(feature = "las")),
        ("a.usdz", "usd", cfg!(feature = "usd")),
    ] {
        let absent = |_: &str| Err(std::io::ErrorKind::NotFound.into());
        let error = import::from_bytes(name, b"garbage", &absent, &Options::default()).unwrap_err();
        let names_it = error.to_string().contains(&format!("Cargo feature '{feature}'"));
        assert_eq!(names_it, !is_enabled, "{error}");
    }
}
