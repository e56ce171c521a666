//! The studios for products, jewellery and metal, and the models in `assets/models`.

use std::f32::consts::PI;
use std::path::Path;

use glam::{DAffine3, DVec3, Vec3, dvec3};
use pollster::block_on;

use super::harness::*;
use crate::import::{self, Imported};
use crate::*;

const STUDIOS: [(&str, Studio); 3] =
    [("product", Studio::Product), ("jewellery", Studio::Jewellery), ("metal", Studio::Metal)];

/// What a white matte surface shows under the light that comes from directions up to this height.
fn white_under(environment: &Environment, normal: Vec3, highest: f32) -> Vec3 {
    let map = environment.map.as_ref().unwrap();
    let directions = EnvironmentMap::from_fn(map.size(), |direction| direction);
    let texel = 2.0 * PI * PI / map.pixels().len() as f32;
    let texels = map.pixels().iter().zip(directions.pixels());
    let irradiance = texels.filter(|(_, from)| from.y <= highest).map(|(radiance, from)| {
        radiance * from.dot(normal).max(0.0) * from.with_y(0.0).length() * texel
    });
    irradiance.sum::<Vec3>() / PI
}

#[test]
fn a_white_object_is_near_1_and_neutral_and_its_shadow_is_short() {
    for (name, studio) in STUDIOS {
        let environment = Environment::studio_for(studio, &Setup::front().camera);
        let top = white_under(&environment, Vec3::Y, 1.0);
        let front = white_under(&environment, Vec3::Z, 1.0);
        assert!(
            (0.9..1.3).contains(&top.x) && (0.6..1.1).contains(&front.x),
            "{name}: {top} {front}"
        );
        assert_eq!(top, Vec3::splat(top.x), "{name}");
        // An even sky sends a quarter of the ground's light from below 30 degrees.
        assert!(white_under(&environment, Vec3::Y, 0.5).x < 0.2 * top.x, "{name}");
    }
}

#[test]
fn upright_metal_mirrors_the_studio_and_not_the_ground() {
    let mirror = Material::metal(Vec3::ONE, 0.0);
    let scene = Scene::new().with_part(square(4.0), mirror, DAffine3::IDENTITY);
    let mut renderer = Renderer::new(gpu()).unwrap();
    let mut mirrored = |env: &str, ground: bool| {
        let keys = format!("size = [4, 4]\nspp = 16\nenv = '{env}'\nground = {ground}");
        let camera = Setup::parallel([1.0, 1.0, 4.0], 0.1).camera;
        let mut job =
            RenderJob::new(scene.clone(), camera, toml::from_str(&keys).unwrap()).unwrap();
        let result = block_on(job.render(&mut renderer, 1, &mut |_| ControlFlow::Continue));
        result.unwrap().unwrap().image.mean()
    };
    assert_near(mirrored("metal", true), mirrored("metal", false), 1e-3);
    assert!(mirrored("1,1,1", true).x < 0.5);
}

#[test]
fn a_studio_turns_with_the_camera_and_the_turntable() {
    let mirror = Material::metal(Vec3::ONE, 0.0);
    let scene = Scene::new().with_shape(sphere(1.0), mirror, DAffine3::IDENTITY);
    let mut renderer = Renderer::new(gpu()).unwrap();
    let mut picture = |from: [f64; 3], keys: &str, frame| {
        let keys = format!("size = [12, 12]\nspp = 4\ndenoise = 'off'\nenv = 'metal'\n{keys}");
        let camera = Setup::parallel(from, 2.0).camera;
        let mut job =
            RenderJob::new(scene.clone(), camera, toml::from_str(&keys).unwrap()).unwrap();
        let result = block_on(job.render(&mut renderer, frame, &mut |_| ControlFlow::Continue));
        result.unwrap().unwrap().image
    };
    let front = picture([0.0, 0.0, 4.0], "", 1);
    let mut difference = |from, keys, frame| {
        let other = picture(from, keys, frame);
        let pairs = front.pixels().iter().zip(other.pixels());
        pairs.map(|(one, other)| (one.x - other.x).abs()).sum::<f32>() / 144.0
    };
    assert!(difference([4.0, 0.0, 0.0], "", 1) < 0.01);
    assert!(difference([0.0, 0.0, 4.0], "turntable = true\nframes = 3", 2) < 0.01);
    assert!(difference([0.0, 0.0, 4.0], "env_rotation = 90", 1) > 0.1);
}

#[test]
fn a_studio_is_saved_by_name_and_opens_as_it_was() {
    let read = |text: &str| -> Imported {
        let nothing = |_: &str| Err(std::io::ErrorKind::NotFound.into());
        import::from_bytes("scene.toml", text.as_bytes(), &nothing, &Default::default()).unwrap()
    };
    for (name, studio) in STUDIOS.into_iter().chain([("jewelry", Studio::Jewellery)]) {
        for table in ["[environment]\nkind", "[render]\nenv"] {
            let imported =
                read(&format!("version = 1\n{table} = '{name}'\n[[shape]]\nkind = 'box'"));
            let mut document = imported.edit(1.0).unwrap();
            assert_eq!(*document.sky.source(), SkySource::StudioFor(studio));
            document.camera = Camera::looking(dvec3(-3.0, 1.0, 0.5), DVec3::ZERO).unwrap();
            let text = imported.scene_file("scene.toml", &document, &str::to_owned).unwrap();
            let again = read(&text).edit(1.0).unwrap().sky;
            assert_eq!(again.source(), document.sky.source());
            let turn = again.environment().rotation - document.sky.environment().rotation;
            assert!(turn.abs() < 1e-5, "{text}");
        }
    }
}

#[test]
fn the_projects_models_open_without_warnings_at_their_real_size() {
    for (name, size, cameras) in [
        ("bottle.glb", Some(dvec3(0.062, 0.1094, 0.0341)), 0),
        ("room.glb", None, 3),
        ("housing.stl", Some(dvec3(120.0, 120.0, 66.0)), 0),
        ("cover.stl", Some(dvec3(94.0, 94.0, 23.0)), 0),
        ("shaft.stl", Some(dvec3(50.0, 49.5, 114.0)), 0),
        ("bearings.stl", Some(dvec3(61.9, 61.9, 53.9)), 0),
    ] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/models").join(name);
        let imported = import::load(&path, &Default::default()).unwrap();
        assert_eq!(imported.warnings, [""; 0], "{name}");
        assert_eq!(imported.scene.cameras().len(), cameras, "{name}");
        let got = imported.scene.bounds().size();
        assert!(size.is_none_or(|want| got.abs_diff_eq(want, 0.01 * want.x)), "{name}: {got}");
    }
}
