//! Small jobs with known answers. Each returns what it measured, as an error if that is wrong.

use std::f32::consts::{PI, TAU};

use anyhow::{Context, Result, ensure};
use pollster::block_on;
use rayfront::glam::{DAffine3, DVec3, Vec2, Vec3, dvec3, vec3};
use rayfront::{
    Bitmap, Camera, Checkpoint, ControlFlow, Denoise, Environment, Geometry, Gpu, Image, Instance,
    Light, Material, Mesh, Part, Projection, Ray, RayCaster, Renderer, Scene, Settings, Shape,
    StoppingCriteria, Texture, TextureSlot,
};

type Trial = fn(&Gpu) -> Result<String>;

pub const TRIALS: [(&str, Trial); 5] = [
    ("watertight", |gpu| watertight(gpu, 0)),
    ("long loops", long_loops),
    ("furnace", |gpu| furnace(gpu, 1.0)),
    ("lighting", lighting),
    ("determinism", determinism),
];

/// The relative error allowed in a mean. Its noise is well below this.
const TOLERANCE: f32 = 0.02;

fn verdict(is_right: bool, measured: String) -> Result<String> {
    ensure!(is_right, measured);
    Ok(measured)
}

fn with_mesh(
    material: Material,
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    mut scene: Scene,
) -> Result<Scene> {
    let mut part = Part::new(positions, triangles, scene.add_material(material)?);
    part.uvs[0] = part.positions.iter().map(|position| position.truncate()).collect();
    let mesh = scene.add_mesh(Mesh::new(vec![part])?)?;
    scene.add_instance(Instance::new(Geometry::Mesh(mesh), DAffine3::IDENTITY))?;
    Ok(scene)
}

/// Around the origin in the plane z = 0.
fn wide_triangle() -> Vec<Vec3> {
    vec![vec3(-2.0, -1.0, 0.0), vec3(2.0, -1.0, 0.0), vec3(0.0, 2.0, 0.0)]
}

/// Aims at the edges and corners of a torus from inside it. Only a test has triangles `missing`.
fn watertight(gpu: &Gpu, missing: usize) -> Result<String> {
    const RINGS: u32 = 96;
    const SIDES: u32 = 24;
    let (mut escaped, mut total) = (0, 0);
    for (scale, offset) in [(1.0, 0.0), (1e-6, 0.0), (1e6, 0.0), (1.0, 100.0)] {
        let point = |vertex: u32, radius: f32| {
            let tube = Vec2::from_angle(TAU * (vertex % SIDES) as f32 / SIDES as f32) * radius;
            let turn = TAU * (vertex / SIDES) as f32 / RINGS as f32;
            vec3(1.0 + tube.x, tube.y, 0.0).rotate_y(turn).rotate_x(0.7) * scale + offset
        };
        let positions: Vec<_> = (0..RINGS * SIDES).map(|vertex| point(vertex, 0.3)).collect();
        let triangles = (0..RINGS * SIDES).flat_map(|first| {
            let next = |ring, side| (first / SIDES + ring) % RINGS * SIDES + (first + side) % SIDES;
            [[first, next(0, 1), next(1, 1)], [first, next(1, 1), next(1, 0)]]
        });
        let mut triangles: Vec<_> = triangles.collect();
        let mut rays = Vec::new();
        for &[a, b, c] in &triangles {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                let [from, to] = [from, to].map(|vertex| positions[vertex as usize].as_dvec3());
                let origin = point(a + 7, 0.1);
                let towards = |share| (from.lerp(to, share) - origin.as_dvec3()).as_vec3();
                // It ends just past its target, so that the far side cannot hide a leak.
                rays.extend(
                    [0.0, 0.37].map(|share| Ray::new(origin, towards(share)).within(0.0, 1.05)),
                );
            }
        }
        triangles.drain(..missing);
        let caster = RayCaster::new(
            gpu,
            &with_mesh(Material::default(), positions, triangles, Scene::new())?,
        )?;
        escaped += block_on(caster.closest_hits(&rays))?.iter().filter(|hit| hit.is_miss()).count();
        total += rays.len();
    }
    verdict(escaped == 0, format!("{escaped} of {total} rays aimed at edges left a closed mesh"))
}

/// No tree can tell coincident triangles apart, so one ray must test them all.
fn long_loops(gpu: &Gpu) -> Result<String> {
    const COUNT: usize = 80_000;
    let scene =
        with_mesh(Material::default(), wide_triangle(), vec![[0, 1, 2]; COUNT], Scene::new())?;
    let hit =
        block_on(RayCaster::new(gpu, &scene)?.closest_hits(&[Ray::new(Vec3::Z, Vec3::NEG_Z)]))?[0];
    verdict(
        (hit.t - 1.0).abs() < 1e-5 && hit.primitive == 0,
        format!(
            "one ray met {COUNT} triangles, and chose number {} at t = {}",
            hit.primitive, hit.t
        ),
    )
}

/// Parallel rays along -Z, over a square this wide.
fn view(height: f32, side: u32) -> Result<(Camera, Settings)> {
    let (mut camera, mut settings) =
        (Camera::looking(4.0 * DVec3::Z, DVec3::ZERO)?, Settings::default());
    camera.projection = Projection::Orthographic { height };
    (settings.size, settings.max_bounces) = ([side; 2], 32);
    Ok((camera, settings))
}

fn undenoised(samples: u32) -> StoppingCriteria {
    let mut goal = StoppingCriteria::samples(samples);
    goal.denoise = Denoise::Off;
    goal
}

/// The mean's channel that is furthest from `expected`, and whether it is near enough.
fn judge(image: &Image, expected: f32) -> (f32, bool) {
    let mean = image.pixels().iter().sum::<Vec3>() / image.pixels().len() as f32;
    let worst = mean[(mean - expected).abs().max_position()];
    (worst, mean.abs_diff_eq(Vec3::splat(expected), TOLERANCE * expected))
}

/// Materials under an even sky, and a ball of each with the radiance that it should show.
fn balls(sky: f32) -> Result<(Scene, Vec<(Geometry, f32)>)> {
    let mut scene = Scene::new();
    scene.set_environment(Environment::constant(Vec3::splat(sky)))?;
    let mut lacquer = Material::default();
    (lacquer.base_colour, lacquer.clearcoat) = (Vec3::ONE, 1.0);
    let mut balls = Vec::new();
    // A white ball vanishes, as one that no ray hit would. The grey one tells the two apart.
    for (name, mut material, radiance) in [
        ("grey", Material::matte(Vec3::splat(0.5)), 0.5),
        ("metal", Material::metal(Vec3::ONE, 0.6), 1.0),
        ("glass", Material::glass(1.5, 0.2), 1.0),
        ("lacquer", lacquer, 1.0),
    ] {
        material.name = name.into();
        balls.push((
            Geometry::Shape(Shape::Sphere { radius: 1.0 }, scene.add_material(material)?),
            radiance,
        ));
    }
    Ok((scene, balls))
}

/// White materials neither lose nor gain light. Only a test has a `sky` other than 1.
fn furnace(gpu: &Gpu, sky: f32) -> Result<String> {
    let ((empty, balls), (camera, settings)) = (balls(sky)?, view(1.3, 16)?);
    let (mut renderer, mut measured, mut is_right) = (Renderer::new(gpu)?, Vec::new(), true);
    for ((ball, expected), (_, material)) in balls.into_iter().zip(empty.materials()) {
        let mut scene = empty.clone();
        scene.add_instance(Instance::new(ball, DAffine3::IDENTITY))?;
        let still = block_on(renderer.render(&scene, &camera, &settings, &undenoised(64)))?;
        let (radiance, is_near) = judge(&still.image, expected);
        measured.push(format!("{} {radiance:.3} of {expected}", material.name));
        is_right &= is_near;
    }
    verdict(is_right, measured.join(", "))
}

/// A textured triangle under a lamp, through the denoiser.
fn lighting(gpu: &Gpu) -> Result<String> {
    /// An sRGB byte, and the albedo that it stands for.
    const GREY: (u8, f32) = (188, 0.503);
    let (mut scene, mut paint) = (Scene::new(), Material::matte(Vec3::ONE));
    let bitmap = scene.add_bitmap(Bitmap::new([2, 2], vec![[GREY.0; 4]; 4])?);
    paint.textures.insert(TextureSlot::BaseColour, Texture::new(bitmap));
    scene.add_light(Light::point(2.0 * DVec3::Z, Vec3::splat(4.0 * PI)))?;
    let (scene, (camera, settings)) =
        (with_mesh(paint, wide_triangle(), vec![[0, 1, 2]], scene)?, view(0.1, 16)?);
    let still = block_on(Renderer::new(gpu)?.render(
        &scene,
        &camera,
        &settings,
        &StoppingCriteria::samples(4),
    ))?;
    let (radiance, is_near) = judge(&still.image, GREY.1);
    verdict(
        is_near,
        format!("a lit, textured and denoised surface shows {radiance:.3} of {}", GREY.1),
    )
}

/// The second render is paused after every batch, and so cut into other batches.
fn determinism(gpu: &Gpu) -> Result<String> {
    let ((mut scene, balls), (camera, settings), goal) =
        (balls(1.0)?, view(4.0, 64)?, undenoised(8));
    for ((ball, _), [x, y]) in
        balls.into_iter().zip([[-1.0, 1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]])
    {
        scene.add_instance(Instance::new(ball, DAffine3::from_translation(dvec3(x, y, 0.0))))?;
    }
    let first = block_on(Renderer::new(gpu)?.render(&scene, &camera, &settings, &goal))?.image;
    let (mut renderer, mut gathered) = (Renderer::new(gpu)?, Checkpoint::default());
    while !gathered.is_finished() {
        block_on(
            renderer
                .resume(&scene, &camera, &settings, &goal, &mut gathered, |_| ControlFlow::Pause),
        )?;
    }
    let second = gathered.into_result().context("the second render made no image")?.image;
    let (pixels, again) = (first.pixels(), second.pixels());
    ensure!(pixels.iter().any(|pixel| *pixel != pixels[0]), "the whole image is {}", pixels[0]);
    let different = pixels.iter().zip(again).filter(|(a, b)| a != b).count();
    verdict(
        different == 0,
        format!("{different} of {} pixels differ between two renders", pixels.len()),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_leak_and_a_black_or_dim_image_are_failures() {
        let gpu = block_on(Gpu::open(None)).unwrap();
        let leak = watertight(&gpu, 2).unwrap_err().to_string();
        assert!(leak.contains("left a closed mesh") && !leak.starts_with("0 "), "{leak}");
        let dim = furnace(&gpu, 0.95).unwrap_err().to_string();
        assert!(dim.starts_with("grey 0.47"), "{dim}");
        let black = furnace(&gpu, 1e-9).unwrap_err().to_string();
        assert!(black.contains("metal 0.000 of 1"), "{black}");
    }
}
