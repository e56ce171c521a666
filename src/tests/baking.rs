//! Lightmaps, vertex colours and radiance along rays, against closed forms.

use std::f32::consts::PI;

use glam::{DAffine3, DVec3, Vec2, Vec3, dvec3, vec2, vec3};
use pollster::block_on;

use super::harness::*;
use crate::*;

const FLOOR: InstanceId = InstanceId(0);

fn options(size: [u32; 2], spp: u32) -> RenderOptions {
    let denoise = Some(Denoise::Off);
    RenderOptions { size: Some(size), spp: Some(spp), denoise, ..Default::default() }
}

fn only(object: InstanceId) -> BakeOptions {
    BakeOptions { objects: vec![object], ..Default::default() }
}

fn try_bake(gpu: &Gpu, scene: &Scene, options: RenderOptions, what: &BakeOptions) -> Result<Baked> {
    let mut job = RenderJob::new(scene.clone(), Camera::default(), options)?;
    Ok(block_on(job.bake(&mut Renderer::new(gpu)?, what, &mut ()))?.unwrap())
}

fn bake(scene: &Scene, options: RenderOptions, what: &BakeOptions) -> Baked {
    try_bake(gpu(), scene, options, what).unwrap()
}

/// As a GPU would filter it.
fn sample(map: &Image, uv: Vec2) -> Vec3 {
    let size = glam::UVec2::from(map.size()).as_vec2();
    let place = (uv * size - 0.5).clamp(Vec2::ZERO, size - 1.001);
    let ([x, y], within) = (place.as_uvec2().to_array(), place.fract());
    let row = |y| map.at(x, y).lerp(map.at(x + 1, y), within.x);
    row(y).lerp(row(y + 1), within.y)
}

/// Where a texel's centre lies on `square(2.0)`.
fn on_floor(map: &Image, index: usize) -> Vec2 {
    let [width, height] = map.size().map(|side| side as usize);
    let texel = vec2((index % width) as f32, (index / width) as f32) + 0.5;
    (texel / vec2(width as f32, height as f32) - 0.5) * vec2(4.0, -4.0)
}

/// A closed box whose faces point outwards.
fn block(low: Vec3, high: Vec3) -> Part {
    let corner = |bits: u32| {
        Vec3::select(glam::BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), high, low)
    };
    let quads =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let triangles = quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    Part::new((0..8).map(corner).collect(), triangles, MaterialId(0))
}

fn lamp(position: DVec3) -> Light {
    Light::point(position, Vec3::splat(PI))
}

/// What `lamp` gives a floor from a metre above it, at this offset.
fn lamp_light(offset: Vec2) -> [f32; 3] {
    [(1.0 + offset.length_squared()).powf(-1.5); 3]
}

#[test]
fn a_map_holds_irradiance_over_pi_along_the_last_uv_set() {
    let mut floor = square(2.0);
    floor.uvs = [vec![Vec2::ZERO; 4], floor.uvs[0].clone()];
    // Neither the material, a mirroring transform nor map coordinates may matter.
    let far = dvec3(5e5, 0.0, -4e6);
    let placing = DAffine3::from_translation(far) * DAffine3::from_scale(dvec3(-1.0, 1.0, 1.0));
    let scene = Scene::new().with_part(floor, Material::matte(vec3(0.3, 0.2, 0.1)), placing);
    let scene = scene.with_light(lamp(far + dvec3(1.0, 0.5, 1.0)));
    let check = |baked: Baked| {
        let map = baked.image.unwrap();
        assert!(!baked.is_unwrapped && baked.stops == 0.0 && baked.samples == 16.0);
        for (index, &light) in map.pixels().iter().enumerate() {
            assert_near(light, lamp_light(on_floor(&map, index) - vec2(-1.0, 0.5)), 0.02);
        }
    };
    check(bake(&scene, options([53, 37], 16), &Default::default()));
    // With this little room, the texels take two frames.
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 1 << 20, ..Default::default() };
    check(
        try_bake(&gpu_with(limits), &scene, options([101, 90], 16), &Default::default()).unwrap(),
    );
}

#[test]
fn vertices_and_dense_meshes_get_the_light_around_them() {
    const SIDE: u32 = 65;
    let uvs: Vec<_> =
        (0..SIDE * SIDE).map(|n| vec2((n % SIDE) as f32, (n / SIDE) as f32) / 64.0).collect();
    let cells = (0..SIDE * (SIDE - 1)).filter(|n| n % SIDE < SIDE - 1);
    let triangles = cells.flat_map(|n| [[n, n + SIDE + 1, n + 1], [n, n + SIDE, n + SIDE + 1]]);
    let positions = uvs.iter().map(|uv| vec3(uv.x - 0.5, 0.5 - uv.y, 0.0) * 4.0).collect();
    let mut grid = Part::new(positions, triangles.collect(), MaterialId(0));
    grid.uvs[0] = uvs;
    let scene = Scene::new().with_part(grid.clone(), grey(0.5), DAffine3::IDENTITY);
    let scene = scene.with_light(lamp(dvec3(-1.0, 0.5, 1.0)));

    let target = BakeOptions { target: BakeTarget::Vertices, ..Default::default() };
    let baked = bake(&scene, options([1; 2], 16), &target);
    assert!(baked.image.is_none() && baked.objects[0].colours.len() == grid.positions.len());
    for (&light, at) in baked.objects[0].colours.iter().zip(&grid.positions) {
        assert_near(light, lamp_light(at.truncate() - vec2(-1.0, 0.5)), 0.02);
    }
    // Each texel has more triangles than are kept. The mean is the floor's solid angle over its area.
    let corner = |x: f32, y: f32| (x * y / (1.0 + x * x + y * y).sqrt()).atan();
    let angle = corner(1.0, 1.5) + corner(3.0, 1.5) + corner(1.0, 2.5) + corner(3.0, 2.5);
    let map = bake(&scene, options([3, 2], 4096), &Default::default()).image.unwrap();
    assert_near(map.mean(), [angle / 16.0; 3], 0.01);
}

#[test]
fn no_light_or_shadow_leaks_under_a_wall() {
    let mut random = fastrand::Rng::with_seed(2);
    for nth in 0..12 {
        // From a texel's diagonal thick to several texels, and some with the top open to a lamp of their own.
        let (start, thickness) = (0.3 * random.f32(), 0.18 + 0.4 * random.f32().powi(3));
        let mut wall =
            block(vec3(start, -9.0, -0.1 * (nth % 2) as f32), vec3(start + thickness, 9.0, 3.0));
        let turn = DAffine3::from_rotation_z(if nth < 4 { 0.0 } else { random.f64() * 6.0 });
        let mut scene = Scene::new().with_part(square(2.0), grey(0.0), DAffine3::IDENTITY);
        if nth % 3 == 0 {
            wall.triangles.truncate(10);
            scene = scene.with_light(lamp(turn.transform_point3(dvec3(
                f64::from(start + thickness / 2.0),
                0.0,
                1.0,
            ))));
        }
        let lit_from = turn.transform_point3(dvec3(-1.0, 0.0, 1.0));
        let scene = scene.with_part(wall, grey(0.0), turn).with_light(lamp(lit_from));
        let denoise = Some(if nth % 4 == 1 { Denoise::Filter } else { Denoise::Off });
        let baked = bake(&scene, RenderOptions { denoise, ..options([32; 2], 256) }, &only(FLOOR));
        let map = baked.image.unwrap();
        for step in -20..=20 {
            let beside = |x: f32| {
                turn.transform_point3(vec3(x, step as f32 / 15.0, 0.0).into()).as_vec3().truncate()
            };
            let light = |at: Vec2| sample(&map, at * vec2(0.25, -0.25) + 0.5).x;
            let (lit, dark) = (beside(start), beside(start + thickness));
            assert!(light(dark) < 1e-4, "{} at {dark} behind wall {nth}", light(dark));
            // The light is that of up to two texels away. A thinner wall has texels that both sides read.
            let share = light(lit) / lamp_light(lit - lit_from.as_vec3().truncate())[0];
            assert!(thickness < 0.36 || (0.9..1.5).contains(&share), "{share} before wall {nth}");
        }
    }
}

#[test]
fn a_room_whose_faces_point_outwards_keeps_its_own_light() {
    let room = block(vec3(-1.03, -1.03, -0.5), vec3(1.03, 1.03, 2.0));
    let scene = Scene::new().with_part(square(2.0), grey(0.0), DAffine3::IDENTITY);
    let scene = scene.with_part(room, grey(0.0), DAffine3::IDENTITY).with_light(lamp(DVec3::Z));
    let map = bake(&scene, options([32; 2], 16), &only(FLOOR)).image.unwrap();
    for (index, &light) in map.pixels().iter().enumerate() {
        let at = on_floor(&map, index);
        assert_near(
            light,
            if at.abs().max_element() < 1.03 { lamp_light(at) } else { [0.0; 3] },
            0.02,
        );
    }
}

#[test]
fn occlusion_is_a_half_at_the_foot_of_a_wall() {
    let wall = block(vec3(1.0, -99.0, 0.0), vec3(3.0, 99.0, 99.0));
    let scene = Scene::new().with_part(square(2.0), grey(0.5), DAffine3::IDENTITY);
    let scene = scene.with_part(wall, grey(0.5), DAffine3::IDENTITY);
    let mode = Some(Mode::AmbientOcclusion);
    let options = RenderOptions { mode, ao_distance: Some(1.0), ..options([64, 4], 1024) };
    let map = bake(&scene, options, &only(FLOOR)).image.unwrap();
    for x in 0..50 {
        // The wall hides a segment of the projected hemisphere. Two texels under it repeat the last.
        let gap = (1.0 - on_floor(&map, x.min(47) as usize).x).min(1.0);
        let hidden = (gap.acos() - gap * (1.0 - gap * gap).sqrt()) / PI;
        assert_near(map.at(x, 1), [1.0 - hidden; 3], 0.02);
    }
}

#[test]
fn an_unwrapped_ball_is_denoised_without_seams() {
    // A shiny, black ball shows that the first vertex takes nothing from the material.
    let part = smooth_ball(12);
    let scene =
        Scene::new().with_part(part.clone(), Material::metal(Vec3::ZERO, 0.3), DAffine3::IDENTITY);
    let sun = Light { radius: 0.6, ..Light::directional(Vec3::NEG_Y, Vec3::splat(PI)) };
    let scene = scene.with_sky(0.5).with_light(sun);
    let measure = |denoise, spp| {
        let options = RenderOptions { denoise: Some(denoise), ..options([96; 2], spp) };
        let baked = bake(&scene, options, &Default::default());
        assert!(baked.is_unwrapped);
        let (map, mut ranges) =
            (baked.image.unwrap(), vec![(f32::MAX, 0f32); part.positions.len()]);
        let corners = part.triangles.as_flattened().iter().zip(baked.objects[0].uvs.as_flattened());
        for (&vertex, &uv) in corners {
            let (light, (low, high)) = (sample(&map, uv).x, &mut ranges[vertex as usize]);
            (*low, *high) = (low.min(light), high.max(light));
        }
        // Where all of the sun or none of it is above the horizon.
        let clear = part.positions.iter().zip(&ranges).filter(|(at, _)| at.y.abs() > 0.6);
        let errors: Vec<_> =
            clear.map(|(at, range)| (range.0 / (0.5 + at.y.max(0.0)) - 1.0).powi(2)).collect();
        let jumps = ranges.iter().map(|(low, high)| high / low - 1.0).fold(0.0, f32::max);
        ((errors.iter().sum::<f32>() / errors.len() as f32).sqrt(), jumps)
    };
    let ((noise, jump), (left, seam)) = (measure(Denoise::Off, 8), measure(Denoise::Filter, 8));
    assert!(left < 0.03 && left < noise / 2.0, "{noise} became {left}");
    assert!(seam < 0.02 && jump > 0.05, "{jump} became {seam}");
}

#[test]
fn small_charts_side_by_side_are_denoised_together() {
    // A gap keeps each tile a chart of about three texels square, with no edge to stitch.
    let (tile, mut floor) = (square(0.49), Part::new(Vec::new(), Vec::new(), MaterialId(0)));
    for nth in 0..144 {
        let place = vec3((nth % 12) as f32, (nth / 12) as f32, 0.0);
        floor.positions.extend(tile.positions.iter().map(|corner| corner + place));
        floor.triangles.extend(tile.triangles.iter().map(|own| own.map(|index| index + 4 * nth)));
    }
    floor.normals = vec![Vec3::Z; floor.positions.len()];
    let scene = Scene::new().with_part(floor, Material::metal(Vec3::ZERO, 0.3), DAffine3::IDENTITY);
    let sun = Light { radius: 0.6, ..Light::directional(Vec3::NEG_Z, Vec3::splat(PI)) };
    let scene = scene.with_sky(0.5).with_light(sun);
    let error = |denoise| {
        let options = RenderOptions { denoise: Some(denoise), ..options([96; 2], 4) };
        let baked = bake(&scene, options, &Default::default());
        let middle =
            |uvs: &[Vec2; 3]| sample(baked.image.as_ref().unwrap(), uvs.iter().sum::<Vec2>() / 3.0);
        (baked.objects[0].uvs.iter().map(|uvs| (middle(uvs).x - 1.5).powi(2)).sum::<f32>() / 288.0)
            .sqrt()
    };
    let (noise, left) = (error(Denoise::Off), error(Denoise::Filter));
    assert!(left < noise / 3.0, "{noise} became {left}");
}

#[test]
fn rays_and_texels_start_in_the_media_around_them() {
    let fog = Material::fog(Vec3::ZERO, 1.0);
    let scene = Scene::new().with_part(square(2.0), grey(0.0), DAffine3::IDENTITY).with_sky(1.0);
    let scene = scene.with_part(
        block(vec3(0.0, -99.0, -1.0), vec3(99.0, 99.0, 1.0)),
        fog,
        DAffine3::IDENTITY,
    );
    let mut job = RenderJob::new(scene.clone(), Camera::default(), options([1; 2], 4096)).unwrap();
    let mut renderer = Renderer::new(gpu()).unwrap();
    let origins =
        [dvec3(1.0, 0.0, 0.5), dvec3(-1.0, 0.0, 0.5), dvec3(5.0, 0.0, 3.0), dvec3(1.0, 0.0, 3.0)];
    let directions = [Vec3::Z * 1e-30, Vec3::Z, Vec3::NEG_Z * 7.0, Vec3::NEG_Z];
    let light =
        block_on(job.radiance(&mut renderer, &origins, &directions, &mut ())).unwrap().unwrap();
    for (light, wanted) in light.into_iter().zip([(-0.5f32).exp(), 1.0, (-2f32).exp(), 0.0]) {
        assert_near(light, [wanted; 3], 0.02);
    }
    let mut radiance = |origins: &[_], directions: &[_]| {
        block_on(job.radiance(&mut renderer, origins, directions, &mut ()))
    };
    assert_eq!(radiance(&[], &[]).unwrap(), Some(Vec::new()));
    let refusal = radiance(&origins[..2], &[Vec3::X, Vec3::ZERO]).unwrap_err().to_string();
    assert!(refusal.contains("ray 1 has the direction"), "{refusal}");

    // Twice the exponential integral E3(1), under a metre of fog.
    let deep = scene.clone().with_part(square(0.5), grey(0.0), at(50.0, 0.0, 0.0));
    let map = bake(&deep, options([4; 2], 1024), &only(InstanceId(2))).image.unwrap();
    assert_near(map.mean(), [0.219_384; 3], 0.02);
}

#[test]
fn what_cannot_be_baked_is_named_and_a_bake_can_be_cancelled() {
    let scene = Scene::new().with_part(ball(3), grey(0.5), DAffine3::IDENTITY);
    let scene = scene.with_shape(sphere(1.0), grey(0.5), at(3.0, 0.0, 0.0));
    let refusal = |scene: &Scene, size, what: BakeOptions| {
        try_bake(gpu(), scene, options(size, 1), &what).unwrap_err().to_string()
    };
    let never = BakeOptions { unwrap: Unwrap::Never, ..Default::default() };
    for (message, phrase) in [
        (refusal(&Scene::new(), [8; 2], Default::default()), "no mesh of triangles"),
        (refusal(&scene, [8; 2], only(InstanceId(1))), "has no triangles"),
        (refusal(&scene, [8; 2], only(InstanceId(7))), "instance 7"),
        (refusal(&scene, [8; 2], never), "no UVs"),
        (refusal(&scene, [9000, 8], Default::default()), "8192 texels a side"),
        (refusal(&scene, [2; 2], Default::default()), "charts"),
    ] {
        assert!(message.contains(phrase), "{message}");
    }
    let mut job = RenderJob::new(scene, Camera::default(), options([64; 2], 1)).unwrap();
    let (mut renderer, cancel) = (Renderer::new(gpu()).unwrap(), &mut |_| ControlFlow::Pause);
    assert!(block_on(job.bake(&mut renderer, &Default::default(), cancel)).unwrap().is_none());
}
