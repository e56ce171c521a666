//! Projections, the thin lens and pixel filters.

use glam::{DAffine3, Vec3};

use super::harness::*;
use crate::*;

fn lamp(half: f32, transform: DAffine3) -> Scene {
    Scene::new().with_part(square(half), Material::lamp(Vec3::ONE), transform)
}

fn perspective(aperture_radius: f32, focus_distance: f32) -> Setup {
    let setup = Setup::front();
    let projection = Projection::Perspective { fov: 2.0 * 0.25f32.atan() };
    Setup {
        camera: Camera { projection, aperture_radius, focus_distance, ..setup.camera.clone() },
        ..setup
    }
}

#[test]
fn the_field_of_view_is_vertical_and_only_perspective_shrinks_things() {
    let (near, far) = (lamp(0.5, DAffine3::IDENTITY), lamp(0.5, at(0.0, 0.0, -4.0)));
    assert_near(perspective(0.0, 1.0).of(&near).mean(), [0.25; 3], 1e-3);
    assert_near(perspective(0.0, 1.0).size(32, 16).of(&near).mean(), [0.125; 3], 1e-3);
    assert_near(perspective(0.0, 1.0).of(&far).mean(), [0.0625; 3], 1e-3);
    assert_near(Setup::front().of(&far).mean(), [0.25; 3], 1e-3);
    let top_right = perspective(0.0, 1.0).size(2, 2).of(&lamp(0.5, at(0.5, 0.5, 0.0)));
    assert_eq!(
        top_right.pixels().iter().map(|pixel| pixel.x.round()).collect::<Vec<_>>(),
        [0.0, 1.0, 0.0, 0.0]
    );
}

#[test]
fn oblong_pixels_narrow_the_picture_and_a_skew_leans_it() {
    let mut setup = perspective(0.0, 1.0);
    setup.camera.pixel_aspect = 2.0;
    assert_near(setup.of(&lamp(0.5, DAffine3::IDENTITY)).mean(), [0.125; 3], 1e-3);
    // Four pixels below the axis, the edge at x = 0 has moved four pixels right.
    setup.camera.skew = 1.0;
    let left_half = setup.of(&lamp(8.0, at(-8.0, 0.0, 0.0)));
    let lit = [(10, 12), (13, 12), (2, 4), (5, 4)].map(|(x, y)| left_half.at(x, y).x.round());
    assert_eq!(lit, [1.0, 0.0, 1.0, 0.0]);
}

#[test]
fn a_thin_lens_is_sharp_at_its_focus_and_spreads_a_point_over_its_circle_elsewhere() {
    let spot = lamp(0.125, DAffine3::IDENTITY);
    assert_near(perspective(0.5, 4.0).of(&spot).at(8, 8), [1.0; 3], 1e-3);
    // Focused half way, the blur on the lamp's plane is as wide as the lens.
    let blurred = perspective(0.5, 2.0).samples(2048).of(&spot);
    assert_near(blurred.at(8, 8), [0.0625 / (std::f32::consts::PI * 0.25); 3], 0.05);
    assert_eq!(blurred.at(14, 8), Vec3::ZERO);
}

#[test]
fn pixel_filters_spread_an_edge_by_their_own_shapes() {
    let left_half = lamp(2.0, at(-2.0, 0.0, 0.0));
    for (filter, beyond) in
        [(PixelFilter::Box, 0.0), (PixelFilter::Tent, 0.125), (PixelFilter::Gaussian, 0.1026)]
    {
        let mut setup = Setup::front().samples(1024);
        setup.settings.filter = filter;
        let image = setup.of(&left_half);
        assert_near(image.at(8, 8), [beyond; 3], 0.04);
        assert_near(image.at(7, 8), [1.0 - beyond; 3], 0.01);
    }
}

#[test]
fn a_framing_camera_shows_the_whole_scene_and_fills_the_picture() {
    let scene = Scene::new().with_shape(
        cuboid(5.0, 1.0, 2.0),
        Material::lamp(Vec3::ONE),
        at(100.0, -7.0, 3.0),
    );
    for [width, height] in [[48, 24], [24, 48]] {
        let camera = Camera::framing(&scene, width as f32 / height as f32, 0.6);
        let image = Setup { camera, ..Setup::front().size(width, height).samples(4) }.of(&scene);
        let lit = |x: u32| (0..height).any(|y| image.at(x, y).x > 0.0);
        assert!(
            !lit(0) && !lit(width - 1) && (0..width).filter(|&x| lit(x)).count() as u32 > width / 2
        );
    }
}
