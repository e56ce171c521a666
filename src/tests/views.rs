//! Lens shift, two-point perspective, and views that are fitted to the model.

use glam::{DAffine3, DQuat, DVec2, DVec3, Vec2, Vec3};

use super::harness::*;
use crate::*;

fn options(keys: &str) -> RenderOptions {
    toml::from_str(keys).unwrap()
}

/// Where a point appears, from -1 to 1 across and up the frame.
fn place(camera: &Camera, aspect: f64, point: DVec3) -> DVec2 {
    let lens = camera.as_rendered();
    let seen = lens.orientation.inverse() * (point - lens.position);
    assert!(seen.z < 0.0);
    let depth =
        if matches!(lens.projection, Projection::Orthographic { .. }) { 1.0 } else { -seen.z };
    let in_heights = seen.truncate() / (depth * f64::from(lens.view_height()));
    (in_heights - lens.shift.as_dvec2()) * 2.0 / DVec2::new(aspect, 1.0)
}

/// A tilted egg that fills little of its box, over a wide floor, and the egg's points.
fn egg() -> (Scene, Vec<DVec3>) {
    let turn = DQuat::from_rotation_z(0.7);
    let pose =
        DAffine3::from_scale_rotation_translation([3.0, 1.0, 0.5].into(), turn, DVec3::splat(9.0));
    let floor = at(0.0, 5.0, 0.0) * DAffine3::from_rotation_x(-std::f64::consts::FRAC_PI_2);
    let scene = Scene::new().with_part(ball(12), grey(0.5), pose);
    let points = ball(12).positions.into_iter().map(|point| pose.transform_point3(point.into()));
    (scene.with_part(square(200.0), grey(0.5), floor), points.collect())
}

#[test]
fn a_shift_slides_the_picture_whether_it_is_traced_or_rasterised() {
    let lamp = Scene::new().with_part(square(0.25), Material::lamp(Vec3::ONE), DAffine3::IDENTITY);
    let perspective = Projection::Perspective { fov: 2.0 * 0.25f32.atan() };
    for (projection, primary) in
        [(Setup::front().camera.projection, Primary::Traced), (perspective, Primary::Rasterised)]
    {
        let mut setup = Setup::front().size(32, 16).samples(4);
        (setup.camera.projection, setup.settings.primary) = (projection, primary);
        setup.camera.shift = Vec2::new(0.5, -0.25);
        let image = setup.of(&lamp);
        for (x, y) in (0..32).flat_map(|x| (0..16).map(move |y| (x, y))) {
            let is_lit = (6..10).contains(&x) && (2..6).contains(&y);
            assert_eq!(image.at(x, y).x, f32::from(is_lit), "{primary:?} at {x},{y}");
        }
    }
}

#[test]
fn two_point_perspective_keeps_the_target_in_the_middle_and_verticals_vertical() {
    let keys = "look_from = [3, 1, 4]\nlook_at = [0, 4, 0]\ntwo_point = true";
    let camera = options(keys).camera_for(&Scene::new(), 1.5).unwrap();
    let at = |x, y| place(&camera, 1.5, DVec3::new(x, y, 0.0));
    assert!(at(0.0, 4.0).length() < 1e-6);
    assert!((at(2.0, 0.0).x - at(2.0, 9.0).x).abs() < 1e-9);
    assert!((camera.as_rendered().focus_distance - 5.0).abs() < 1e-5);

    let error = options("view = 'top'\ntwo_point = true").camera_for(&egg().0, 1.0).unwrap_err();
    assert!(error.to_string().contains("--two-point cannot level"), "{error}");
}

#[test]
fn every_view_centres_the_model_and_leaves_just_the_padding() {
    let (scene, points) = egg();
    let lenses = ["", "fov = 75", "projection = 'orthographic'", "two_point = true"];
    for (view, lens) in View::ALL.iter().flat_map(|view| lenses.map(|lens| (view.name(), lens))) {
        if lens.starts_with("two") && ["top", "bottom"].contains(&view) {
            continue;
        }
        let keys = format!("view = '{view}'\npadding = '10%'\n{lens}");
        let camera = options(&keys).camera_for(&scene, 1.5).unwrap();
        let seen = Bounds::around(points.iter().map(|&at| place(&camera, 1.5, at).extend(0.0)));
        assert!(seen.centre().length() < 1e-4, "{keys}: {seen:?}");
        assert!((seen.max.max_element() - 0.8).abs() < 1e-4, "{keys}: {seen:?}");
    }
}

#[test]
fn views_and_angles_look_from_their_sides() {
    let scene = Scene::new().with_shape(sphere(2.0), grey(0.5), DAffine3::IDENTITY);
    for (keys, back, up) in [
        ("view = 'front'", DVec3::Z, DVec3::Y),
        ("view = ['left', 'top']", DVec3::NEG_X, DVec3::Y),
        ("view = 'top'", DVec3::Y, DVec3::NEG_Z),
        ("view = 'bottom'", DVec3::NEG_Y, DVec3::Z),
        ("view = 'iso'", DVec3::ONE, DVec3::new(-1.0, 2.0, -1.0)),
        ("azimuth = 90\nelevation = 45", DVec3::new(1.0, 1.0, 0.0), DVec3::new(-1.0, 1.0, 0.0)),
    ] {
        let keys = format!("{keys}\nprojection = 'orthographic'\npadding = 0");
        let camera = options(&keys).camera_for(&scene, 2.0).unwrap();
        assert!(camera.forward().distance(-back.normalize()) < 1e-5, "{keys}");
        assert!((camera.orientation * DVec3::Y).distance(up.normalize()) < 1e-5, "{keys}");
        assert!((camera.view_height() - 4.0).abs() < 0.01, "{keys}");
    }
    let given = options("view = 'top'\northographic = 7").camera_for(&scene, 2.0).unwrap();
    assert_eq!((given.view_height(), given.heading()), (7.0, 0.0));
}

#[test]
fn a_turntable_keeps_the_model_inside_the_padding_in_every_frame() {
    let (scene, points) = egg();
    let keys = "elevation = 20\nturntable = true\nframes = 12\nsize = [30, 20]\npadding = 0.1";
    let mut job = RenderJob::new(scene, Camera::default(), options(keys)).unwrap();
    let reaches = (1..=12).map(|frame| {
        job.show(frame).unwrap();
        let places = points.iter().map(|&point| place(job.camera(), 1.5, point));
        places.map(|place| place.abs().max_element()).fold(0.0, f64::max)
    });
    let farthest = reaches.fold(0.0, f64::max);
    assert!((farthest - 0.8).abs() < 5e-3, "{farthest}");
}

#[test]
fn auto_frames_the_scene_unless_a_camera_has_that_name() {
    let (mut scene, _) = egg();
    let framed = options("").camera_for(&scene, 1.5).unwrap();
    scene.add_camera(Camera::default()).unwrap();
    assert_eq!(options("camera = 'auto'").camera_for(&scene, 1.5).unwrap(), framed);
    assert!(options("camera = 'all'").has_several_views(&scene));
    for name in ["Auto", "All"] {
        scene.add_camera(Camera { name: name.into(), ..Camera::default() }).unwrap();
        let chosen = options(&format!("camera = '{}'", name.to_lowercase()));
        assert_eq!(chosen.camera_for(&scene, 1.5).unwrap().name, name);
        assert!(!chosen.has_several_views(&scene));
    }
}
