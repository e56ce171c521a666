//! Texture look-ups: orientation, encoding, sampler modes, transforms and mip levels.

use glam::{Affine2, DAffine3, Vec2, Vec3, Vec4, vec2};

use super::harness::*;
use crate::*;

/// A square that shows its base colour texture as it is.
fn poster(
    size: [u32; 2],
    pixels: &[[u8; 4]],
    part: Part,
    adjust: impl FnOnce(Texture) -> Texture,
) -> Scene {
    let mut scene = Scene::new();
    let textures = [(TextureSlot::BaseColour, adjust(scene.texture(size, pixels)))].into();
    scene.with_part(part, Material { unlit: true, textures, ..grey(1.0) }, DAffine3::IDENTITY)
}

const QUARTERS: [[u8; 4]; 4] =
    [[255, 0, 0, 255], [0, 128, 0, 255], [0, 0, 64, 255], [188, 188, 188, 255]];
const DECODED: [[f32; 3]; 4] =
    [[1.0, 0.0, 0.0], [0.0, 0.2159, 0.0], [0.0, 0.0, 0.0513], [0.5029; 3]];

#[test]
fn the_first_texel_is_at_the_top_left_and_colours_are_srgb() {
    let scene =
        poster([2, 2], &QUARTERS, square(1.0), |texture| Texture { nearest: true, ..texture });
    let image = Setup::front().samples(1).of(&scene);
    for (want, [x, y]) in DECODED.into_iter().zip([[7, 7], [8, 7], [7, 8], [8, 8]]) {
        assert_near(image.at(x, y), want, 0.01);
    }
}

#[test]
fn wrap_modes_and_transforms() {
    let stripes = [[0, 0, 0, 255], [255; 4]];
    for (wrap, want) in [
        (Wrap::Repeat, [0, 1, 0, 1, 0, 1]),
        (Wrap::Clamp, [0, 0, 0, 1, 1, 1]),
        (Wrap::Mirror, [1, 0, 0, 1, 1, 0]),
    ] {
        let transform = Affine2::from_scale_angle_translation(vec2(3.0, 1.0), 0.0, vec2(-1.0, 0.0));
        let scene = poster([2, 1], &stripes, square(1.0), |texture| Texture {
            wrap: [wrap; 2],
            transform,
            nearest: true,
            ..texture
        });
        let image = Setup::front().size(24, 24).samples(1).of(&scene);
        assert_eq!(
            [2, 6, 10, 14, 18, 22].map(|x| image.at(x, 12).x.round() as u8),
            want,
            "{wrap:?}"
        );
    }
    // Filtering crosses a tiling texture's edge, and stops at a clamped one's.
    let edge = |wrap| {
        Setup::front()
            .of(&poster([2, 1], &stripes, square(1.0), |t| Texture { wrap: [wrap; 2], ..t }))
            .at(0, 8)
    };
    assert_near(edge(Wrap::Repeat), [0.4375; 3], 0.02);
    assert_near(edge(Wrap::Clamp), [0.0; 3], 0.01);
}

#[test]
fn the_second_uv_set_and_vertex_colours_apply() {
    let mut part = square(1.0);
    part.uvs[1] = vec![Vec2::splat(0.75); 4];
    part.colours = vec![Vec4::new(1.0, 0.5, 0.25, 1.0); 4];
    let scene = poster([2, 2], &QUARTERS, part, |texture| Texture { uv_set: 1, ..texture });
    assert_near(
        Setup::front().samples(1).of(&scene).mean(),
        Vec3::new(1.0, 0.5, 0.25) * 0.5029,
        0.01,
    );
}

#[test]
fn a_fine_pattern_is_read_from_a_coarse_level_at_its_true_brightness() {
    let checks: Vec<_> = (0..200 * 120)
        .map(|i| if (i % 200 + i / 200) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] })
        .collect();
    let scene = poster([200, 120], &checks, square(1.0), |texture| texture);
    for side in [1, 4, 16] {
        let image = Setup::front().size(side, side).samples(1).of(&scene);
        image.pixels().iter().for_each(|&pixel| assert_near(pixel, [0.5; 3], 0.02));
    }
}
