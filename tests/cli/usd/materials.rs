//! UsdPreviewSurface, its textures, and bindings.

use rayfront::glam::Vec2;
use rayfront::{AlphaMode, TextureSlot, Wrap};

use super::*;
use crate::samples::*;

/// A square whose surface has these inputs. The material holds `others`.
pub fn shaded(inputs: &str, others: &str) -> String {
    layer(&format!(
        r#"def Mesh "Square" {{ $SQUARE; rel material:binding = </M>; color3f[] primvars:tint = [(0, 1, 0)]; }}
        def Material "M" {{ token outputs:surface.connect = </M/S.outputs:surface>
            def Shader "S" {{ uniform token info:id = "UsdPreviewSurface"; {inputs}; }}; {others}; }}"#
    ))
}

pub fn image(name: &str, file: &str, inputs: &str) -> String {
    format!(
        r#"def Shader "{name}" {{ uniform token info:id = "UsdUVTexture"; asset inputs:file = @{file}@; {inputs}; }}"#
    )
}

fn textured(inputs: &str, others: &str) -> Imported {
    open_with("a.usda", shaded(inputs, others), &[("p.png", png(1, &[[51, 102, 204, 153]]))])
        .unwrap()
}

#[test]
fn constant_inputs_and_their_defaults() {
    let plain = textured("", "");
    assert_eq!(
        (material(&plain).base_colour, material(&plain).roughness),
        (Vec3::splat(0.18), 0.5)
    );
    let imported = textured(
        "color3f inputs:diffuseColor.connect = </M.inputs:paint>; float inputs:metallic = 0.25; float inputs:ior = 1.25
         color3f inputs:emissiveColor = (4, 2, 1); float inputs:clearcoat = 0.5; float inputs:clearcoatRoughness = 0.125",
        "color3f inputs:paint = (1, 0.5, 0)",
    );
    let own = material(&imported);
    assert_eq!(
        (own.base_colour, own.emission),
        (Vec3::new(1.0, 0.5, 0.0), Vec3::new(4.0, 2.0, 1.0))
    );
    assert_eq!(
        [own.metallic, own.ior, own.clearcoat, own.clearcoat_roughness],
        [0.25, 1.25, 0.5, 0.125]
    );
    let specular = textured(
        "int inputs:useSpecularWorkflow = 1; color3f inputs:specularColor = (0.08, 0.04, 0)",
        "",
    );
    assert_eq!(material(&specular).specular_colour, Vec3::new(2.0, 1.0, 0.0));
}

#[test]
fn opacity_is_a_cut_out_a_blend_or_glass() {
    for (inputs, expected) in [
        ("float inputs:opacityThreshold = 0.5", (AlphaMode::Mask(0.5), 0.25, 0.0)),
        ("", (AlphaMode::Blend, 0.25, 0.0)),
        ("float inputs:roughness = 0", (AlphaMode::Opaque, 1.0, 0.75)),
        (
            r#"float inputs:roughness = 0; token inputs:opacityMode = "presence""#,
            (AlphaMode::Blend, 0.25, 0.0),
        ),
    ] {
        let imported = textured(&format!("float inputs:opacity = 0.25; {inputs}"), "");
        let own = material(&imported);
        assert_eq!((own.alpha_mode, own.alpha, own.transmission), expected, "{inputs}");
    }
}

#[test]
fn textures_keep_their_channels_scales_and_colour_spaces() {
    let imported = textured(
        "color3f inputs:diffuseColor.connect = </M/T.outputs:rgb>; float inputs:opacity.connect = </M/T.outputs:a>
         float inputs:roughness.connect = </M/Gloss.outputs:r>; float inputs:metallic.connect = </M/T.outputs:b>
         normal3f inputs:normal.connect = </M/Down.outputs:rgb>; color3f inputs:emissiveColor.connect = </M/Raw.outputs:g>",
        &[
            image("T", "p.png", "float4 inputs:scale = (0.5, 1, 1, 1)"),
            image("Gloss", "p.png", "float4 inputs:scale = (-1, -1, -1, 1); float4 inputs:bias = (1, 1, 1, 0)"),
            image("Down", "p.png", "float4 inputs:scale = (1, -1, 2, 1); float4 inputs:bias = (-0.5, 0.5, -1, 0)"),
            image("Raw", "p.png", r#"token inputs:sourceColorSpace = "raw""#),
        ]
        .join(";"),
    );
    assert_warns(&imported, &[]);
    let own = material(&imported);
    assert_eq!(
        (own.base_colour, own.alpha_mode, own.normal_scale),
        (Vec3::new(0.5, 1.0, 1.0), AlphaMode::Blend, 0.5)
    );
    assert_eq!(texels(&imported, TextureSlot::BaseColour), [[51, 102, 204, 153]]);
    assert_eq!(texels(&imported, TextureSlot::MetallicRoughness)[0][1..3], [204, 204]);
    assert_eq!(texels(&imported, TextureSlot::Normal)[0][..3], [51, 153, 204]);
    assert_eq!(texels(&imported, TextureSlot::Emission)[0][..3], [170; 3]);
}

#[test]
fn a_texture_is_moved_as_its_coordinates_are() {
    let imported = textured(
        "color3f inputs:diffuseColor.connect = </M/T.outputs:rgb>",
        &(image(
            "T",
            "p.png",
            r#"float2 inputs:st.connect = </M/Move.outputs:result>; token inputs:wrapT = "mirror""#,
        ) + r#"; def Shader "Move" { uniform token info:id = "UsdTransform2d"
                float inputs:rotation = 90; float2 inputs:scale = (2, 3); float2 inputs:translation = (0.5, 0); }"#),
    );
    let texture = material(&imported).textures[&TextureSlot::BaseColour];
    // With v up, (1, 1) goes to (-2.5, 2).
    assert!(texture.transform.transform_point2(Vec2::X).abs_diff_eq(Vec2::new(-2.5, -1.0), 1e-5));
    assert_eq!(texture.wrap, [Wrap::Repeat, Wrap::Mirror]);
}

#[test]
fn a_udim_texture_gives_each_face_its_tile() {
    let text = shaded(
        "color3f inputs:diffuseColor.connect = </M/T.outputs:rgb>",
        &image("T", "./p.<UDIM>.png", ""),
    );
    let text = text.replace("(0, 0), (1, 0), (1, 1), (0, 1)", "(1, 0), (2, 0), (2, 1), (1, 1)");
    let imported = open_with("a.usda", text, &[("p.1002.png", png(1, &[[9; 4]]))]).unwrap();
    assert_warns(&imported, &[]);
    assert_eq!(texels(&imported, TextureSlot::BaseColour), [[9; 4]]);
    let transform = material(&imported).textures[&TextureSlot::BaseColour].transform;
    assert_eq!(transform.transform_point2(Vec2::new(1.5, 0.25)), Vec2::new(0.5, 0.25));
}

#[test]
fn what_cannot_be_read_has_a_fallback_and_a_warning() {
    let connected = "color3f inputs:diffuseColor = (1, 0, 0); color3f inputs:diffuseColor.connect = </M/T.outputs:rgb>";
    for (shader, colour, warnings) in [
        (image("T", "gone.png", "float4 inputs:fallback = (0, 0, 1, 1)"), Vec3::Z, &["the texture 'gone.png' was left out"][..]),
        (r#"def Shader "T" { uniform token info:id = "Noise"; }"#.into(), Vec3::X, &["shaders of the kind 'Noise'"]),
        (r#"def Shader "T" { uniform token info:id = "UsdPrimvarReader_float3"; string inputs:varname = "tint"; }"#.into(), Vec3::Y, &[]),
    ] {
        let imported = textured(connected, &shader);
        assert_warns(&imported, warnings);
        assert_eq!(colours(&imported.scene), [colour]);
    }
}

#[test]
fn the_strongest_binding_wins() {
    let imported = stage(&format!(
        r#"{}; {}; {}
        def Xform "Weak" {{ rel material:binding = </Red>
            rel collection:odd:includes = </Weak>; rel collection:odd:excludes = </Weak/A>
            rel material:binding:collection:odd = [</Weak.collection:odd>, </Green>]
            def Cube "A" {{}}; def Cube "B" {{}}; def Cube "C" {{ rel material:binding = </Blue>; }}
            def Cube "D" {{ rel material:binding:full = </Red>; rel material:binding:preview = </Blue>; }}
        }}
        def Xform "Strong" {{ rel material:binding = </Green> (bindMaterialAs = "strongerThanDescendants")
            def Cube "A" {{ rel material:binding = </Blue>; }}
        }}
        def Xform "Painted" {{ color3f[] primvars:displayColor = [(1, 1, 0)]; def Cube "A" {{}} }}"#,
        paint("Red", "", "1, 0, 0"),
        paint("Green", "", "0, 1, 0"),
        paint("Blue", "", "0, 0, 1"),
    ));
    assert_eq!(
        colours(&imported.scene),
        [Vec3::X, Vec3::Y, Vec3::Z, Vec3::X, Vec3::Y, Vec3::new(1.0, 1.0, 0.0)]
    );
}
