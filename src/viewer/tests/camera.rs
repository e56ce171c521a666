//! The Camera tab, and picking through each kind of lens.

use super::*;
use crate::viewer::navigation::unproject;

#[test]
fn the_tab_fits_a_view_and_its_lens_is_saved() {
    let mut app = App::new();
    app.harness.get_by_role_and_label(Role::Button, "Camera").click();
    app.harness.run_steps(3);
    app.set("Azimuth", 90.0);
    app.set("Elevation", 45.0);
    app.click("Two-point");
    app.set("Shift right", 0.25);
    let before = app.edited().camera.clone();
    assert!(before.forward().distance(-DVec3::new(1.0, 1.0, 0.0).normalize()) < 1e-6);
    app.save_scene("lens");
    app.open("lens.toml");
    let after = &app.edited().camera;
    assert!(after.position.distance(before.position) < 1e-9 && after.two_point);
    assert_eq!(after.shift.to_array(), [0.25, 0.0]);
}

#[test]
fn a_click_finds_the_point_that_is_drawn_there() {
    let (target, shift) = (DVec3::new(1.0, 2.0, 0.0), glam::Vec2::new(0.25, 0.5));
    let plain = Camera { shift, ..Camera::looking(DVec3::Z * 4.0, target).unwrap() };
    let with = |projection| Camera { projection, ..plain.clone() };
    let panorama = with(Projection::Equirectangular);
    let (right, _) = project(&panorama, plain.position + plain.orientation * DVec3::X).unwrap();
    assert!(right.distance(DVec2::new(0.5, 0.0)) < 1e-9);
    let two_point = Camera { two_point: true, ..plain.clone() };
    for camera in [two_point, with(Projection::Orthographic { height: 3.0 }), panorama] {
        let (place, depth) = project(&camera, DVec3::ONE).unwrap();
        assert!(unproject(&camera, place, depth).distance(DVec3::ONE) < 1e-6);
        let (middle, _) = project(&camera, target).unwrap();
        assert!(camera.is_panorama() || middle.distance(DVec2::new(-0.25, 0.5)) < 1e-6);
    }
}
