//! One chi-square harness holds every lobe's and light's sampling to its density, on the device.

use std::f32::consts::TAU;

use glam::{DAffine3, DVec3, Vec3, Vec4, vec3};

use super::harness::*;
use crate::*;

const SAMPLES: u32 = 60_000;
const ROWS: u32 = 12;
const COLUMNS: u32 = 24;
/// Points along each side of a cell at which its density is integrated.
const POINTS: u32 = 32;

/// A subject defines `draw(u: vec4f) -> Drawn` and `density(direction: vec3f, transmitted: bool)`,
/// and may read `given[1]`. A pdf of 0 marks a sample that failed or was a delta.
fn probe(scene: &Scene, subject: &str) -> Probe {
    let source = format!(
        "{subject}
        //import core/sampler
        struct Drawn {{ direction: vec3f, transmitted: bool, pdf: f32 }}
        fn uniforms(seed: u32) -> vec4f {{
            return vec4f(unit_float(hash(4u * seed)), unit_float(hash(4u * seed + 1u)), unit_float(hash(4u * seed + 2u)), unit_float(hash(4u * seed + 3u)));
        }}
        fn compute(index: u32) -> vec4f {{
            let u = uniforms(index + 1u);
            let per_side = {ROWS}u * {COLUMNS}u * {POINTS}u * {POINTS}u;
            var drawn: Drawn;
            if given[0].x == 0.0 {{
                drawn = draw(u);
            }} else {{
                let cell = index % per_side / ({POINTS}u * {POINTS}u);
                let within = (vec2f(vec2u(index, index / {POINTS}u) % {POINTS}u) + u.xy) / {POINTS}.0;
                let z = (f32(cell / {COLUMNS}u) + within.y) / {ROWS}.0 * 2.0 - 1.0;
                let around = on_circle((f32(cell % {COLUMNS}u) + within.x) / {COLUMNS}.0);
                drawn = Drawn(vec3f(around * sine_from_cosine(z), z), index >= per_side, 1.0);
            }}
            // A drawn sample's length is its density over the pdf that it was drawn with.
            let ratio = density(drawn.direction, drawn.transmitted) / max(drawn.pdf, 1e-20);
            return select(vec4f(0.0), vec4f(drawn.direction * select(ratio, 1.0, given[0].x != 0.0), select(f32(drawn.transmitted), ratio, given[0].x != 0.0)), drawn.pdf > 0.0);
        }}"
    );
    Probe::new(scene, &source, |variant| variant)
}

fn fits(probe: &Probe, case: Vec4) -> Result<(), String> {
    let cells = (2 * ROWS * COLUMNS) as usize;
    let mut observed = vec![0.0; cells];
    let mut mismatched = 0;
    for sample in
        probe.run(SAMPLES, &[Vec4::ZERO, case]).iter().filter(|sample| **sample != Vec4::ZERO)
    {
        let (direction, ratio) = sample.truncate().normalize_and_length();
        mismatched += u32::from((ratio - 1.0).abs() > 0.02);
        let row = (((direction.z + 1.0) / 2.0 * ROWS as f32) as u32).min(ROWS - 1);
        let column = (((direction.y.atan2(direction.x) / TAU + 0.5) * COLUMNS as f32) as u32)
            .min(COLUMNS - 1);
        observed[((sample.w as u32 * ROWS + row) * COLUMNS + column) as usize] += 1.0;
    }
    let densities = probe.run(cells as u32 * POINTS * POINTS, &[Vec4::ONE, case]);
    let point_solid_angle = f64::from(2.0 * TAU) / f64::from(ROWS * COLUMNS * POINTS * POINTS);
    let integral = |cell: &[Vec4]| {
        cell.iter().map(|point| f64::from(point.w)).sum::<f64>() * point_solid_angle
    };
    let expected = densities
        .chunks((POINTS * POINTS) as usize)
        .map(|cell| integral(cell) * f64::from(SAMPLES));

    // Thin cells are pooled, as the test requires.
    let (full, thin): (Vec<(f64, f64)>, Vec<_>) =
        observed.into_iter().zip(expected).partition(|cell| cell.1 >= 10.0);
    let pooled = thin.iter().fold((10.0, 10.0), |sum, cell| (sum.0 + cell.0, sum.1 + cell.1));
    let statistic: f64 =
        full.iter().chain([&pooled]).map(|(seen, due)| (seen - due).powi(2) / due).sum();
    let freedom = full.len() as f64 + 1.0;
    if full.len() < 4
        || statistic > freedom + 5.0 * (2.0 * freedom).sqrt()
        || mismatched > SAMPLES / 500
    {
        return Err(format!(
            "chi-square {statistic:.0} in {freedom} cells, {mismatched} samples off their pdf"
        ));
    }
    Ok(())
}

#[test]
fn the_harness_rejects_a_slightly_wrong_density() {
    let subject = "//import core/warp
        fn density(d: vec3f, transmitted: bool) -> f32 { return f32(!transmitted && d.z > 0.0) * mix(d.z, 0.5, given[1].x) / PI; }
        fn draw(u: vec4f) -> Drawn { let d = cosine_direction(u.xy); return Drawn(d, false, density(d, false)); }";
    let probe = probe(&Scene::new(), subject);
    assert_eq!(fits(&probe, Vec4::ZERO), Ok(()));
    assert!(fits(&probe, Vec4::splat(0.1)).is_err());
}

#[test]
fn lobes_sample_their_densities() {
    let rough = Material { roughness: 0.6, ..Material::default() };
    let black = Material { base_colour: Vec3::ZERO, specular: 0.0, ..rough.clone() };
    let materials = [
        ("lambert", grey(0.5)),
        ("diffuse transmission", Material { diffuse_transmission: 0.4, ..grey(0.5) }),
        ("metal", Material::metal(vec3(0.9, 0.6, 0.3), 0.5)),
        (
            "anisotropic",
            Material {
                anisotropy: 0.7,
                anisotropy_rotation: 0.5,
                ..Material::metal(Vec3::ONE, 0.5)
            },
        ),
        ("plastic", rough.clone()),
        ("smooth plastic", Material { roughness: 0.0, ..rough.clone() }),
        ("thin glass", Material { transmission: 1.0, ..rough.clone() }),
        ("solid glass", Material::glass(1.5, 0.7)),
        ("coat", Material { clearcoat: 1.0, clearcoat_roughness: 0.5, ..black.clone() }),
        ("sheen", Material { sheen_colour: Vec3::ONE, sheen_roughness: 0.5, ..black }),
        ("film", Material { iridescence: 1.0, metallic: 0.5, ..rough.clone() }),
        (
            "everything",
            Material {
                metallic: 0.3,
                transmission: 0.5,
                diffuse_transmission: 0.3,
                clearcoat: 0.7,
                clearcoat_roughness: 0.5,
                sheen_colour: Vec3::splat(0.4),
                sheen_roughness: 0.6,
                volume: Some(Volume::default()),
                ..rough
            },
        ),
    ];
    let scene = materials.iter().fold(Scene::new(), |scene, (_, m)| {
        scene.with_shape(sphere(1.0), m.clone(), DAffine3::IDENTITY)
    });
    let subject = "//import scene/vertex
        fn subject() -> Bsdf {
            var surface: Surface;
            surface.normal = vec3f(0.0, 0.0, 1.0);
            surface.shading_normal = normalize(vec3f(0.1, 0.2, 1.0));
            surface.coordinates.colour = vec4f(1.0);
            return bsdf_at(surface_vertex(surface, material_at(u32(given[1].w)), sharp_lookup(surface), given[1].xyz, vec4u(0u), vec2u(0u), 0.0));
        }
        fn draw(u: vec4f) -> Drawn { let s = bsdf_sample(subject(), u.xyz); return Drawn(s.wi, s.transmitted, s.pdf); }
        fn density(d: vec3f, transmitted: bool) -> f32 { return bsdf_evaluate(subject(), d, transmitted).pdf; }";
    let probe = probe(&scene, subject);
    for (index, (name, _)) in materials.iter().enumerate() {
        for view in [vec3(0.8, 0.3, 0.5), vec3(-0.5, 0.3, -0.8)] {
            assert_eq!(
                fits(&probe, view.normalize().extend(index as f32)),
                Ok(()),
                "{name} from {view}"
            );
        }
    }
}

#[test]
fn the_phase_function_samples_its_density() {
    let subject = "//import bsdf/phase
        fn subject() -> Phase { return Phase(vec3f(0.6, 0.0, 0.8), given[1].x); }
        fn density(d: vec3f, transmitted: bool) -> f32 { return f32(!transmitted) * phase_evaluate(subject(), d).pdf; }
        fn draw(u: vec4f) -> Drawn { let d = phase_sample(subject(), u.xy).wi; return Drawn(d, false, density(d, false)); }";
    let probe = probe(&Scene::new(), subject);
    for g in [-0.6, 0.0, 0.8] {
        assert_eq!(fits(&probe, Vec4::splat(g)), Ok(()), "g = {g}");
    }
}

#[test]
fn hair_samples_its_density() {
    // A case is the two roughnesses, where across the fibre it is met, and the viewer's slope along it.
    let subject = "//import bsdf/hair
        fn subject() -> Hair {
            let frame = basis_about(normalize(vec3f(0.3, 0.2, 0.9)));
            let normal = frame * vec3f(sine_from_cosine(given[1].z), given[1].z, 0.0);
            let wo = frame * normalize(vec3f(1.0, 0.0, given[1].w));
            return hair_for(frame[2], normal, wo, vec3f(0.9, 0.5, 0.2), 5.9, given[1].xy, 0.05, 1.55);
        }
        fn density(d: vec3f, transmitted: bool) -> f32 { return f32(!transmitted) * hair_evaluate(subject(), d).pdf; }
        fn draw(u: vec4f) -> Drawn { let d = hair_sample(subject(), u.xyz).wi; return Drawn(d, false, density(d, false)); }";
    let probe = probe(&Scene::new(), subject);
    for case in [
        [0.3, 0.3, 0.2, 0.3],
        [0.15, 0.6, -0.95, -2.0],
        [0.7, 0.2, 0.6, 9.0],
        [1.0, 1.0, 0.99, 0.0],
    ] {
        assert_eq!(fits(&probe, case.into()), Ok(()), "{case:?}");
    }
}

/// `sample` and `pdf` are WGSL expressions in `receiver`, `u` and `d`. The receiver is at the origin.
fn assert_light_fits(scene: &Scene, sample: &str, pdf: &str, name: &str) {
    let subject = format!(
        "//import lights/direct traversal/traverse traversal/private_stack
        fn stops_ray(candidate: Hit, kind: u32, back: bool, flags: u32) -> bool {{ return true; }}
        fn sorting_t(hit: Hit, part: Part, back: bool, step: f32) -> f32 {{ return hit.t; }}
        fn emitter_pdf(receiver: Receiver, d: vec3f) -> f32 {{
            let ray = Ray(receiver.position, 0.0, d, FAR);
            let hit = traverse(ray, false);
            if hit.instance == NONE {{ return 0.0; }}
            return local_light_pdf(receiver, surface_of(ray, hit, ON_ANY)) / f32(TREE_DRAWS);
        }}
        fn per_draw(sample: LightSample) -> LightSample {{
            return light_sample(sample.direction, sample.end, sample.weight, sample.pdf / f32(TREE_DRAWS));
        }}
        fn draw(u: vec4f) -> Drawn {{ let receiver = Receiver(vec3f(0.0), given[1].xyz); let s = {sample}; return Drawn(s.direction, false, s.pdf); }}
        fn density(d: vec3f, transmitted: bool) -> f32 {{
            let receiver = Receiver(vec3f(0.0), given[1].xyz);
            if transmitted {{ return 0.0; }}
            return {pdf};
        }}"
    );
    let probe = probe(scene, &subject);
    for normal in [Vec3::ZERO, vec3(0.6, 0.0, 0.8)] {
        assert_eq!(fits(&probe, normal.extend(0.0)), Ok(()), "{name} with the normal {normal}");
    }
}

#[test]
fn skies_and_suns_sample_their_densities() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut map = |width: u32, height: u32, hot: usize| {
        let mut pixels: Vec<_> =
            (0..width * height).map(|_| Vec3::splat(random.f32().powi(4))).collect();
        pixels[hot] = Vec3::splat(30.0);
        Environment {
            rotation: 1.0,
            ..Environment::from_map(EnvironmentMap::new([width, height], pixels).unwrap())
        }
    };
    let skies = [
        ("constant", Environment::constant(Vec3::ONE)),
        ("1x1", map(1, 1, 0)),
        ("odd size", map(7, 5, 20)),
        ("hot north pole", map(16, 8, 3)),
        ("hot south pole", map(16, 8, 127)),
    ];
    for (name, sky) in skies {
        let mut scene = Scene::new();
        scene.set_environment(sky).unwrap();
        assert_light_fits(&scene, "sample_sky(receiver, u.xy)", "sky_towards(receiver, d).a", name);
    }
    let sun = Light { radius: 0.7, ..Light::directional(vec3(1.0, 2.0, -1.0), Vec3::ONE) };
    assert_light_fits(
        &Scene::new().with_light(sun),
        "sample_sun(light_at(0u), u.xy)",
        "sun_towards(light_at(0u), d).a",
        "sun",
    );
}

#[test]
fn area_lights_and_their_tree_sample_their_densities() {
    let lamp = |radiance: f32| Material::lamp(Vec3::splat(radiance));
    let skewed = DAffine3::from_rotation_z(0.5) * DAffine3::from_scale(DVec3::new(-1.0, 1.6, 0.7));
    let shapes = Scene::new()
        .with_shape(sphere(0.8), lamp(1.0), at(2.0, 0.0, 1.0) * skewed)
        .with_shape(cuboid(1.0, 1.0, 1.5), lamp(3.0), at(-1.2, 0.8, 1.5) * skewed)
        .with_part(square(0.8), lamp(2.0), at(0.3, 0.0, -1.0) * skewed);
    // From inside a ball, each direction meets one triangle: large ones, and ones sampled by area.
    let dome = |rings| Scene::new().with_part(ball(rings), lamp(1.0), at(0.3, 0.2, 0.1) * skewed);
    for (name, scene) in
        [("shapes", shapes), ("large triangles", dome(3)), ("small triangles", dome(48))]
    {
        assert_light_fits(
            &scene,
            "per_draw(sample_local_light(receiver, Resampled(), u.xyz))",
            "emitter_pdf(receiver, d)",
            name,
        );
    }
}

#[test]
fn photons_are_aimed_with_their_density() {
    // Two targets overlap, and the light is inside the third.
    let subject = "//import photons/aim
        var<private> batch: LaunchParameters;
        var<private> targets = array(
            PhotonTarget(vec3f(2.0, 0.0, 0.5), 1.2, vec3f(), 1.0),
            PhotonTarget(vec3f(2.0, 1.5, 0.0), 1.4, vec3f(), 0.3),
            PhotonTarget(vec3f(0.0, 0.1, 0.0), 0.5, vec3f(), 0.02));
        fn draw(u: vec4f) -> Drawn {
            batch.photon_targets = u32(given[1].x);
            let aim = aim_photon(false, vec3f(0.0), given[1].y, u.xy);
            return Drawn(aim.direction, false, aim.pdf);
        }
        fn density(d: vec3f, transmitted: bool) -> f32 {
            var sums = vec2f(0.0);
            for (var i = 0u; i < u32(given[1].x); i++) {
                let distance = length(targets[i].centre);
                let sine = (targets[i].radius + given[1].y) / distance;
                let cosine = select(-1.0, sine_from_cosine(sine), sine < 1.0);
                sums += targets[i].importance * vec2f(f32(dot(d, targets[i].centre) >= cosine * distance), TAU * (1.0 - cosine));
            }
            return f32(!transmitted) * sums.x / sums.y;
        }";
    let probe = probe(&Scene::new(), subject);
    for (targets, margin) in [(1.0, 0.0), (2.0, 0.2), (3.0, 0.0)] {
        assert_eq!(fits(&probe, Vec4::new(targets, margin, 0.0, 0.0)), Ok(()), "{targets} targets");
    }
}

#[test]
fn guided_vertices_sample_their_density() {
    // The probe has no room for the bindings.
    let sampling = include_str!("../../wgsl/guiding/sampling.wgsl")
        .replace("@group(2) @binding(1) var<uniform>", "var<private>")
        .replace("batch.focus_count", "6u")
        .replace("IS_GUIDED", "true");
    let subject = "
        fn bsdf() -> Bsdf {
            var layers: Layers;
            layers.geometric_normal = vec3f(0.0, 0.0, 1.0);
            layers.normal = layers.geometric_normal;
            layers.base_colour = vec3f(0.5);
            layers.diffuse_transmission = 0.3;
            layers.diffuse_transmission_colour = vec3f(1.0);
            return bsdf_for(layers, vec3f(0.6, 0.0, 0.8));
        }
        fn guide() -> Guide {
            for (var i = 0u; i < 6u; i++) {
                foci[i] = Focus(vec3f(1.0, -1.0, 1.5), 27.0, vec3f(0.0, 0.0, 3.0), 3.0, vec2f(0.0, 3.0), vec2f());
            }
            foci[5] = Focus(vec3f(-1.0, 0.5, 0.4), 8.0, vec3f(1.0, -0.5, 1.0), 4.0, vec2f(1.5, 2.0), vec2f());
            return guide_from(given[1].xyz, vec4u(60u, 90u << 8u, 0u, 0u), given[1].w);
        }
        fn draw(u: vec4f) -> Drawn { let s = guided_sample(guide(), bsdf(), u.xyz); return Drawn(s.wi, s.transmitted, s.pdf); }
        fn density(d: vec3f, transmitted: bool) -> f32 {
            return guided_pdf(guide(), bsdf_evaluate(bsdf(), d, transmitted).pdf, d, transmitted);
        }
        //import scene/materials";
    let translucent = Material { diffuse_transmission: 0.3, ..grey(0.5) };
    let scene = Scene::new().with_shape(sphere(1.0), translucent, DAffine3::IDENTITY);
    let probe = probe(&scene, &(sampling + subject));
    // The second is inside a focus.
    for case in [Vec4::new(0.0, 0.0, 0.0, 1.0), Vec4::new(-1.0, 0.4, 0.4, 0.6)] {
        assert_eq!(fits(&probe, case), Ok(()), "{case}");
    }
}

#[test]
fn sobol_sets_are_stratified() {
    let source = "//import core/sampler
        fn compute(index: u32) -> vec4f { return sample_set(sampler_for(7u, vec2u(3u, 4u), index), SET_LIGHT, 2u); }";
    let points = Probe::new(&Scene::new(), source, |variant| variant).run(1024, &[]);
    let cells = |cuts: [u32; 4]| {
        let cell = |point: &Vec4| [0, 1, 2, 3].map(|axis| (point[axis] * cuts[axis] as f32) as u32);
        points.iter().map(cell).collect::<std::collections::HashSet<_>>().len() as u32
    };
    assert!((0..=10).all(|bits| cells([1 << bits, 1024 >> bits, 1, 1]) == 1024));
    assert_eq!(
        [[1, 1, 1024, 1], [1, 1, 1, 1024], [8, 8, 8, 1], [1, 1, 16, 16]].map(cells),
        [1024, 1024, 512, 256]
    );
}
