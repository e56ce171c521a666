//! glTF's compression, instancing, image formats and scenes.

use base64::Engine;
use meshoptimizer_rs::Workspace;
use meshoptimizer_rs::codec::{self, IndexEncoding, VertexEncoding};
use rayfront::glam::{DVec3, Vec2, Vec3};
use rayfront::import::{self, Options};
use rayfront::*;
use serde_json::{Value, json};

use crate::samples::*;
use crate::support::*;

/// The square, through Draco's own encoder: attribute 0 is its UVs and 1 its positions.
const DRACO_SQUARE: &str = "RFJBQ08CAgEBAAAABAIBAgAAAR//ARH/ARECAAAA/wAAAQMJAgEAAAEACQMAAQIAAAAAAACAPwAAgD8AAAAAAAAAAAAAAAAAAIA/AACAPwEBAQADAwEwARADACiCmAAAAAAA/wcAAAAAgL8AAIC/AAAAAAAAAEAL";

/// A document whose one buffer is the file `data`, and that file.
pub type Packed = (Value, Vec<u8>);

pub fn draco_square() -> Packed {
    let (mut document, bytes) =
        (square(), base64::engine::general_purpose::STANDARD.decode(DRACO_SQUARE).unwrap());
    document["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    document["buffers"] = json!([{"uri": "data"}]);
    document["bufferViews"][0]["byteLength"] = json!(bytes.len());
    for accessor in document["accessors"].as_array_mut().unwrap() {
        accessor["bufferView"] = Value::Null;
    }
    let stream = json!({"bufferView": 0, "attributes": {"TEXCOORD_0": 0, "POSITION": 1}});
    document["meshes"][0]["primitives"][0]["extensions"] =
        json!({"KHR_draco_mesh_compression": stream});
    (document, bytes)
}

/// Positions have the exponential filter: a 24-bit mantissa, here times two to the minus one.
pub fn meshopt_square() -> Packed {
    let halves = [-2, -2, 0, 2, -2, 0, 2, 2, 0, -2, 2, 0].map(|mantissa: i32| mantissa | -1 << 24);
    let workspace = &mut Workspace::default();
    let mut vertices = |bytes: &[u8], stride| {
        codec::encode_vertex_buffer(bytes, 4, stride, VertexEncoding::DEFAULT, workspace).unwrap()
    };
    let (positions, uvs) =
        (vertices(bytemuck::cast_slice(&halves), 12), vertices(&square_bytes()[48..80], 8));
    let indices =
        codec::encode_index_buffer(&[0u32, 1, 2, 0, 2, 3], IndexEncoding::DEFAULT, workspace)
            .unwrap();
    let (mut document, mut bytes) = (square(), Vec::new());
    document["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
    document["buffers"] = json!([{"uri": "data"}, {"byteLength": 99}]);
    document["bufferViews"] = json!([0, 0, 0]);
    document["accessors"][2]["componentType"] = json!(5123);
    for (index, (stream, mode, filter, count, stride)) in [
        (positions, "ATTRIBUTES", "EXPONENTIAL", 4, 12),
        (uvs, "ATTRIBUTES", "NONE", 4, 8),
        (indices, "TRIANGLES", "NONE", 6, 2),
    ]
    .into_iter()
    .enumerate()
    {
        document["bufferViews"][index] = json!({"buffer": 1, "extensions": {"EXT_meshopt_compression": {
            "byteOffset": bytes.len(), "byteLength": stream.len(),
            "mode": mode, "filter": filter, "count": count, "byteStride": stride,
        }}});
        document["accessors"][index]["bufferView"] = json!(index);
        document["accessors"][index]["byteOffset"] = json!(0);
        bytes.extend(stream);
    }
    (document, bytes)
}

/// One UASTC block of the colour 10, 20, 30.
pub fn ktx2_square() -> Packed {
    let header = [0, 1, 4, 4, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0, 0, 0, 160, 0, 16, 0, 16, 0u32];
    let format = [
        44,
        0,
        2 | 40 << 16,
        166 | 1 << 8 | 2 << 16,
        3 | 3 << 8,
        16,
        0,
        127 << 16,
        0,
        0,
        !0,
        0,
        0,
        0u32,
    ];
    let solid_block = 0x17 | u128::from(u32::from_le_bytes([10, 20, 30, 255])) << 5;
    let signature = b"\xabKTX 20\xbb\r\n\x1a\n";
    let parts = [
        signature,
        bytemuck::cast_slice(&header),
        bytemuck::cast_slice(&format),
        &solid_block.to_le_bytes()[..],
    ];
    (textured("KHR_texture_basisu"), parts.concat())
}

fn textured(extension: &str) -> Value {
    let mut document = square();
    document["extensionsRequired"] = json!([extension]);
    document["images"] = json!([{"uri": "data"}]);
    document["textures"] = json!([{"extensions": {extension: {"source": 0}}}]);
    document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
    document
}

fn unpack((document, bytes): Packed) -> Result<import::Imported> {
    open_with("a.gltf", document.to_string(), &[("data", bytes)])
}

#[test]
fn compressed_meshes_are_the_plain_one() {
    for packed in [draco_square(), meshopt_square()] {
        let imported = unpack(packed).unwrap();
        assert_eq!(area_normals(&imported), [Vec3::new(0.0, 0.0, 2.0); 2]);
        for (position, uv) in part(&imported).positions.iter().zip(&part(&imported).uvs[0]) {
            assert_eq!(*uv, Vec2::new(1.0 + position.x, 1.0 - position.y) / 2.0);
        }
    }
}

#[test]
fn basis_and_webp_textures() {
    assert_eq!(
        texels(&unpack(ktx2_square()).unwrap(), TextureSlot::BaseColour),
        [[10, 20, 30, 255]; 16]
    );
    let mut webp = std::io::Cursor::new(Vec::new());
    let picture = image::RgbaImage::from_pixel(1, 1, [1, 2, 3, 4].into());
    picture.write_to(&mut webp, image::ImageFormat::WebP).unwrap();
    let imported = unpack((textured("EXT_texture_webp"), webp.into_inner())).unwrap();
    assert_eq!(texels(&imported, TextureSlot::BaseColour), [[1, 2, 3, 4]]);
}

#[test]
fn gpu_instancing_places_copies_within_the_node() {
    let mut document = square();
    let copies = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}});
    document["nodes"][0] = json!({"mesh": 0, "scale": [3, 3, 3], "extensions": copies});
    let scene = open("a.gltf", document.to_string()).unwrap().scene;
    assert_eq!((scene.meshes().len(), scene.instances().len()), (1, 4));
    assert_eq!(
        scene.instances().nth(1).unwrap().1.transform.translation,
        DVec3::new(3.0, -3.0, 0.0)
    );
}

#[test]
fn any_scene_can_be_chosen() {
    let mut document = square();
    document["nodes"] = json!([{"mesh": 0, "name": "near"}, {"mesh": 0, "name": "far"}]);
    document["scenes"] = json!([{"name": "Day", "nodes": [0]}, {"nodes": [1]}]);
    document["scene"] = json!(1);
    let shown = |wanted: Option<&str>| {
        let mut options = Options::default();
        options.scene = wanted.map(Into::into);
        let imported = import::from_bytes(
            "a.gltf",
            document.to_string().as_bytes(),
            &|_| unreachable!(),
            &options,
        );
        imported.map(|imported| imported.scene.instances().next().unwrap().1.name.clone())
    };
    assert_eq!(
        [None, Some("day"), Some("1")].map(|wanted| shown(wanted).unwrap()),
        ["far", "near", "far"]
    );
    assert!(shown(Some("Night")).unwrap_err().to_string().contains("it has 'Day', 1"));
}

#[test]
fn small_files_cannot_ask_for_huge_scenes() {
    let changed = |(mut document, bytes): Packed, change: fn(&mut Value)| {
        change(&mut document);
        unpack((document, bytes))
    };
    let plain = |change| changed((square(), Vec::new()), change);
    fn zeros(document: &mut Value) {
        document["accessors"][1] =
            json!({"componentType": 5126, "count": 30_000_000, "type": "VEC3"});
    }
    assert_refused([
        (
            plain(|d| {
                zeros(d);
                d["nodes"][0]["extensions"] =
                    json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 1}}});
            }),
            "30000000 instances are past the limit",
        ),
        (
            plain(|d| {
                zeros(d);
                d["meshes"][0]["primitives"] =
                    json!(vec![json!({"attributes": {"POSITION": 1}}); 100]);
            }),
            "3000000000 vertices are past the limit",
        ),
        (
            changed(meshopt_square(), |d| {
                d["bufferViews"][0]["extensions"]["EXT_meshopt_compression"]["count"] =
                    json!(1u64 << 40)
            }),
            "decompressed data are past the limit",
        ),
        (
            changed(draco_square(), |d| d["bufferViews"][0]["byteLength"] = json!(40)),
            "its Draco data",
        ),
    ]);
    let (document, mut huge) = ktx2_square();
    huge[20..24].copy_from_slice(&100_000u32.to_le_bytes());
    assert_warns(&unpack((document, huge)).unwrap(), &["100000 pixels along an image's side"]);
}
