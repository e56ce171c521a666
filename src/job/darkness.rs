//! Says why a picture is likely to have come out dark.

use crate::image::Image;
use crate::options::RenderOptions;
use crate::scene::Scene;

/// The default tone curve shows a luminance under this as less than 5 of 255.
const BLACK: f32 = 0.015;
/// Even black plastic has twice this albedo, in its highlights.
const BLACK_ALBEDO: f32 = 0.02;
/// Lamps at this level are in candela and lux, or were meant to be blinding.
const PHOTOMETRIC_LAMPS: f32 = 16.0;
/// An environment looks like night beside lamps that are this many times as bright.
const NIGHT_RATIO: f32 = 64.0;

pub(super) fn is_black(image: &Image) -> bool {
    image.pixels().iter().all(|pixel| pixel.max_element() <= 0.0)
}

/// A warning if most of the model is black. `stops` is the exposure that was asked for, if any.
pub(super) fn black_model(
    image: &Image,
    stops: Option<f32>,
    scene: &Scene,
    options: &RenderOptions,
) -> Option<String> {
    let has_sky = scene.environment().level() > 0.0;
    let is_dark = |stops: f32| match image.surfaces {
        Some(surfaces) => surfaces.radiance * stops.exp2() < BLACK,
        // Without guides, a pixel is known to show the model only if it is darker than any sky.
        None if has_sky && image.channel("A").is_none() => {
            let black = image.pixels().iter().filter(|pixel| pixel.max_element() <= 0.0);
            black.count() > image.pixels().len() / 2
        }
        None => false,
    };
    let shows_light = options.mode.unwrap_or_default().shows_light();
    let what = if is_black(image) {
        "the image is black"
    } else if shows_light && is_dark(stops.unwrap_or(image.auto_exposure())) {
        "most of the model is black"
    } else {
        return None;
    };
    let has_lamps =
        scene.shining_lights().next().is_some() || scene.materials().any(|(_, m)| m.emits());
    let cause = if !is_black(image) && !is_dark(image.auto_exposure()) {
        &format!("the exposure is too low, and `auto` would be {:+.1}", image.auto_exposure())
    } else if options.max_bounces == Some(0) {
        "with no bounces, only lamps and the environment show"
    } else if !has_sky && !has_lamps {
        "nothing lights it; try --env studio"
    } else if image.surfaces.is_some_and(|surfaces| surfaces.albedo < BLACK_ALBEDO) {
        "its materials, textures or vertex colours are black"
    } else if !has_sky {
        "the file's lamps do not reach what the camera sees; try --env studio"
    } else if !scene.environment().passes_backs && scene.is_enclosed() {
        "its one-sided walls keep the environment out; the default lighting, without --env, shines \
         through them"
    } else {
        "the camera may be inside an object, or in a room that light cannot enter; try another view"
    };
    Some(format!("{what}: {cause}"))
}

/// A warning if the lamps will leave an environment that was chosen for them looking like night.
pub(super) fn outshone_sky(scene: &Scene) -> Option<String> {
    let (lamps, sky) = (scene.lamp_level().total() * scene.light_strength(), scene.environment());
    let ratio = (lamps >= PHOTOMETRIC_LAMPS).then(|| lamps / sky.level())?;
    (ratio.is_finite() && ratio >= NIGHT_RATIO).then(|| {
        format!(
            "its lamps are about {ratio:.0} times as bright as the environment, which will look \
             dark; raise --env-strength or lower --light-strength"
        )
    })
}

#[cfg(test)]
mod tests {
    use glam::{DAffine3, Vec3};

    use super::*;
    use crate::image::SurfaceLevels;
    use crate::region::Region;
    use crate::scene::{Environment, Geometry, Instance, Light, Material, Shape};

    fn ball(sky: f32, sun: Option<f32>) -> Scene {
        let mut scene = Scene::new();
        let material = scene.add_material(Material::default()).unwrap();
        let ball = Geometry::Shape(Shape::Sphere { radius: 1.0 }, material);
        scene.add_instance(Instance::new(ball, DAffine3::IDENTITY)).unwrap();
        scene.set_environment(Environment::constant(Vec3::splat(sky))).unwrap();
        sun.map(|sun| scene.add_light(Light::directional(Vec3::X, Vec3::splat(sun))).unwrap());
        scene
    }

    #[test]
    fn each_cause_is_named() {
        let say = |radiance, albedo, stops, scene: &Scene, max_bounces| {
            let image = Image {
                surfaces: Some(SurfaceLevels { radiance, albedo }),
                ..Image::new([1, 1], Region::whole([1, 1]), vec![Vec3::ONE])
            };
            black_model(&image, stops, scene, &RenderOptions { max_bounces, ..Default::default() })
        };
        let lit = ball(1.0, None);
        assert_eq!(say(0.03, 0.04, None, &lit, None), None);
        for (warning, cause) in [
            (say(0.5, 0.5, Some(-9.0), &lit, None), "exposure is too low"),
            (say(0.0, 0.5, None, &lit, Some(0)), "no bounces"),
            (say(0.0, 0.5, None, &ball(0.0, None), None), "nothing lights it"),
            (say(0.0, 0.0, None, &lit, None), "vertex colours are black"),
            (say(0.0, 0.5, None, &ball(0.0, Some(1.0)), None), "lamps do not reach"),
            (say(0.0, 0.5, None, &lit, None), "inside an object"),
            (outshone_sky(&ball(1.0, Some(3415.0))), "1087 times as bright"),
        ] {
            assert!(warning.as_ref().is_some_and(|text| text.contains(cause)), "{warning:?}");
        }
        assert_eq!(outshone_sky(&ball(0.0, Some(3415.0))), None);
        assert_eq!(outshone_sky(&ball(0.001, Some(3.0))), None);
    }
}
