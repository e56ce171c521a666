//! A small model with a tree, an animation, a lamp, a camera and a texture, and the files around it.

use std::collections::HashMap;

/// The body carries two wheels and a lamp, and one wheel turns by a quarter in 2 seconds. The body has
/// two materials. A sign stands by itself.
const CART: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 5, 6]}],
    "nodes": [{"name": "Body", "mesh": 0, "translation": [0, 1, 0], "children": [1, 4]},
        {"name": "Axle", "translation": [0, -0.5, 0], "children": [2, 3]},
        {"name": "Wheel", "mesh": 1, "translation": [-1, 0, 0]},
        {"name": "Wheel", "mesh": 1, "translation": [1, 0, 0], "scale": [1, 2, 1]},
        {"name": "Lamp", "translation": [0, 2, 0], "extensions": {"KHR_lights_punctual": {"light": 0}}},
        {"name": "Sign", "mesh": 1, "translation": [3, 0, 0]},
        {"name": "Driver", "camera": 0, "translation": [0, 1, 8]}],
    "cameras": [{"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.1}}],
    "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "spot": {}}]}},
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}, {"attributes": {"POSITION": 0}, "material": 1}]},
        {"primitives": [{"attributes": {"POSITION": 0}, "material": 1}]}],
    "materials": [{"name": "Paint", "doubleSided": true, "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}},
        {"name": "Rubber", "doubleSided": true}],
    "textures": [{"source": 0}], "images": [{"uri": "../maps/paint.png"}],
    "animations": [{"samplers": [{"input": 1, "output": 2}], "channels": [{"sampler": 0, "target": {"node": 2, "path": "rotation"}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
        {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 2, "type": "SCALAR"},
        {"bufferView": 0, "byteOffset": 44, "componentType": 5126, "count": 2, "type": "VEC4"}],
    "bufferViews": [{"buffer": 0, "byteLength": 76}], "buffers": [{"byteLength": 76, "uri": "cart.bin"}]}"#;

/// A PNG of one pixel.
fn swatch(colour: [u8; 3]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(1, 1, image::Rgb(colour))
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

/// By their paths. The model is `models/cart.gltf`.
pub fn files() -> HashMap<String, Vec<u8>> {
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let floats =
        [-1., -1., 0., 1., -1., 0., 0., 1., 0., 0., 2., 0., 0., 0., 1., 0., 0., half, half];
    let files = [
        ("models/cart.gltf", CART.into()),
        ("models/cart.bin", bytemuck::cast_slice::<f32, u8>(&floats).into()),
        ("maps/paint.png", swatch([200, 0, 0])),
        ("wood.png", swatch([0, 200, 0])),
    ];
    files.into_iter().map(|(path, bytes)| (path.into(), bytes)).collect()
}
