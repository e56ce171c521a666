//! Curves and hair: queries against brute force, furnaces, colours, and their size on the device.

use glam::{DAffine3, DVec3, Vec3, vec3, vec4};
use pollster::block_on;

use super::harness::*;
use crate::*;

fn strands(count: usize, points: usize, radius: f32, basis: CurveBasis, seed: u64) -> Part {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut signed = || 2.0 * random.f32() - 1.0;
    let (mut positions, mut radii) = (Vec::new(), Vec::new());
    for _ in 0..count {
        let root = vec3(signed(), -1.0, signed());
        for step in 0..points {
            let height = 2.0 * step as f32 / (points - 1) as f32;
            positions.push(root + vec3(0.15 * signed(), height, 0.15 * signed()));
            radii.push(radius * (1.0 + 0.6 * signed()));
        }
    }
    Part::curves(positions, radii, &vec![points; count], basis, MaterialId(0)).unwrap()
}

/// How far a point is above the true curves, and the direction from the nearest of their spheres.
fn height_above(part: &Part, point: DVec3) -> (f64, DVec3) {
    let spheres = part.shown_segments().flat_map(|segment| {
        let [first, last] = segment.radii;
        (0..=200)
            .map(|step| f64::from(step) / 200.0)
            .map(move |u| (segment.point_at(u), first + (last - first) * u))
    });
    let heights = spheres.map(|(centre, radius)| (point.distance(centre) - radius, point - centre));
    heights.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
}

#[test]
fn each_basis_follows_its_points() {
    let points = vec![Vec3::ZERO, vec3(1.0, 2.0, 0.0), vec3(2.0, 2.0, 0.0), vec3(3.0, 0.0, 0.0)];
    let curve = |basis, counts: &[usize]| {
        Part::curves(points.clone(), vec![0.1; 4], counts, basis, MaterialId(0))
    };
    for (basis, segments, top) in [
        (CurveBasis::Linear, 3, 2.0),
        (CurveBasis::CatmullRom, 3, 2.25),
        (CurveBasis::BSpline, 3, 23.0 / 12.0),
        (CurveBasis::Bezier, 1, 1.5),
    ] {
        let part = curve(basis, &[4]).unwrap();
        assert_eq!(part.primitive_count(), segments);
        let found = [(0, 0.0), (segments / 2, 0.5), (segments - 1, 1.0)]
            .map(|(index, u)| part.segment(index).point_at(u));
        let expected = [DVec3::ZERO, DVec3::new(1.5, top, 0.0), 3.0 * DVec3::X];
        assert!(
            found.iter().zip(expected).all(|(got, want)| got.distance(want) < 1e-9),
            "{basis:?}: {found:?}"
        );
    }
    for (counts, cause) in
        [(&[3][..], "need 3 points"), (&[1, 3], "fewer than 2"), (&[2, 2], "not 3n + 1")]
    {
        assert!(curve(CurveBasis::Bezier, counts).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn queries_find_the_true_curves() {
    const TOLERANCE: f64 = 2e-3;
    let mut random = fastrand::Rng::with_seed(1);
    let mut place = || vec3(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0;
    let transform = at(0.1, 0.0, 0.2) * DAffine3::from_rotation_z(0.4);
    let mut scene = Scene::new().with_part(square(1.0), grey(0.5), transform);
    let mut caster = RayCaster::new(gpu(), &scene).unwrap();
    // The third is a refit of the second.
    for (basis, seed) in
        [(CurveBasis::Linear, 1), (CurveBasis::CatmullRom, 2), (CurveBasis::CatmullRom, 3)]
    {
        let part = strands(4, 4, 0.08, basis, seed);
        scene.set_mesh(MeshId(0), Mesh::new(vec![part.clone()]).unwrap()).unwrap();
        caster.sync(&scene).unwrap();
        let height =
            |point: Vec3| height_above(&part, transform.inverse().transform_point3(point.into()));
        let mut rays: Vec<_> = (0..150)
            .map(|_| place().normalize() * 3.0)
            .collect::<Vec<_>>()
            .into_iter()
            .map(|from| Ray::new(from, place() - from))
            .collect();
        // These run along a segment's own chord, from both sides.
        for [a, .., b] in part
            .shown_segments()
            .map(|own| own.points.map(|p| transform.transform_point3(p).as_vec3()))
        {
            rays.extend([(a, b), (b, a)].map(|(a, b)| Ray::new(a + (a - b) * 9.0, b - a)));
        }
        let mut hits = 0;
        for (ray, found) in rays.iter().zip(block_on(caster.surfaces(&rays)).unwrap()) {
            // Sphere tracing finds the first point that is clearly inside.
            let (speed, mut t) = (ray.direction.length(), 0.0);
            while t < found.hit.t.min(20.0) {
                let clearance = height(ray.origin + t * ray.direction).0;
                assert!(clearance > -TOLERANCE, "{ray:?} passed through at {t}");
                t += (clearance.max(0.0) + 2.0 * TOLERANCE) as f32 / speed;
            }
            if !found.hit.is_miss() {
                let (above, outward) = height(ray.origin + found.hit.t * ray.direction);
                assert!(above.abs() < TOLERANCE, "{ray:?} stopped {above} above");
                assert!(
                    transform.transform_vector3(outward).normalize().dot(found.normal.into())
                        > 0.98
                );
                hits += 1;
            }
        }
        assert!(hits > 40, "{hits}");

        let near = part.positions.iter().map(|&at| transform.transform_point3(at.into()).as_vec3());
        let points: Vec<_> = near.flat_map(|at| [at + 0.01, at + 0.3 * place()]).collect();
        for (&point, got) in points.iter().zip(block_on(caster.signed_distances(&points)).unwrap())
        {
            let want = height(point).0 as f32;
            // Inside, the nearest surface may be the buried end of another segment.
            assert!(
                if want < -0.002 { got <= 0.0 } else { (got - want).abs() < 0.004 },
                "{got} is not {want}"
            );
        }
    }
}

#[test]
fn a_thin_distant_curve_keeps_its_width() {
    let ends = vec![vec3(-1.0, -1.0, 0.0), vec3(1.0, 1.0, 0.0)];
    let wire = Part::curves(ends, vec![1e-4; 2], &[2], CurveBasis::Linear, MaterialId(0)).unwrap();
    let scene = Scene::new().with_part(wire, grey(0.5), at(0.0, 0.0, 0.0));
    let rays = [0.98e-4, 1.02e-4]
        .map(|off| Ray::new(vec3(0.1 + off * 2f32.sqrt(), 0.1, 100.0), Vec3::NEG_Z));
    let hits = block_on(RayCaster::new(gpu(), &scene).unwrap().closest_hits(&rays)).unwrap();
    assert!((hits[0].u - 0.55).abs() < 1e-3 && hits[0].v == 0.0 && hits[1].is_miss(), "{hits:?}");
}

#[test]
fn white_hair_vanishes_in_a_furnace_and_coloured_curves_show_their_colours() {
    let mut renderer = Renderer::new(gpu()).unwrap();
    let mut render = |mut part: Part, material, setup: Setup| {
        part.colours.resize(part.positions.len(), glam::Vec4::ONE);
        let mut scene = Scene::new().with_part(part, material, DAffine3::IDENTITY).with_sky(1.0);
        // With this, every case has the same shaders.
        scene.add_material(Material::hair(Vec3::ONE)).unwrap();
        setup.on(&mut renderer, &scene).unwrap()
    };
    let (tuft, setup) =
        (strands(150, 5, 0.02, CurveBasis::BSpline, 1), Setup::front().samples(32).bounces(256));
    for (roughness, radial_roughness, tilt) in
        [(0.3, 0.3, 0.035), (0.0, 0.0, 0.0), (1.0, 1.0, 0.2), (0.1, 0.8, -0.1)]
    {
        let hair = Material {
            roughness,
            hair: Some(Hair { radial_roughness, tilt }),
            ..Material::hair(Vec3::ONE)
        };
        assert_near(render(tuft.clone(), hair, setup.clone()).mean(), [1.0; 3], 0.012);
    }
    assert_near(render(tuft, grey(1.0), setup).mean(), [1.0; 3], 0.012);

    // A convex body under a uniform sky shows its albedo, which here changes along it.
    let ends = vec![Vec3::NEG_X * 4.0, Vec3::X * 4.0];
    let mut rod =
        Part::curves(ends, vec![1.0; 2], &[2], CurveBasis::Linear, MaterialId(0)).unwrap();
    let across = Setup::front().size(2, 2).samples(4096);
    // Through its middle, a fibre is a slab of glass. By the fit, this colour absorbs 0.2 in a radius.
    let colour = Hair::default().colour_of_absorption(vec3(0.2, 1.0, 50.0));
    let (reflectance, crossing) = (fresnel(1.0, 1.55), (-2.0 * vec3(0.2, 1.0, 50.0)).exp());
    let expected =
        reflectance + (1.0 - reflectance).powi(2) * crossing / (1.0 - reflectance * crossing);
    let middle = Setup::parallel([0.0, 0.0, 4.0], 0.01).size(2, 2).samples(4096);
    assert_near(render(rod.clone(), Material::hair(colour), middle).mean(), expected, 0.02);
    rod.colours = vec![vec4(0.0, 0.8, 0.5, 1.0), vec4(0.8, 0.0, 0.5, 1.0)];
    assert_near(render(rod, grey(1.0), across).at(1, 0), [0.45, 0.35, 0.5], 0.01);
}

#[test]
fn the_scales_turn_the_reflection_towards_the_root() {
    // Black hair only reflects. It lies along x, and is seen from +Z.
    let source = "//import bsdf/hair
        fn compute(index: u32) -> vec4f {
            let towards = vec3f(0.0, 0.0, 1.0);
            let hair = hair_for(vec3f(1.0, 0.0, 0.0), towards, towards, vec3f(0.0), 5.9, vec2f(0.1), 0.05, 1.55);
            let angle = 0.01 * (f32(index) - 20.0);
            return vec4f(hair_evaluate(hair, vec3f(sin(angle), 0.0, cos(angle))).value, angle);
        }";
    let values = Probe::new(&Scene::new(), source, |variant| variant).run(41, &[glam::Vec4::ZERO]);
    let brightest = values.iter().max_by(|a, b| a.x.total_cmp(&b.x)).unwrap();
    assert!((brightest.w + 0.1).abs() < 0.005, "{brightest}");
}

#[test]
fn a_segment_takes_under_80_bytes() {
    let mut part = strands(2000, 9, 1e-3, CurveBasis::CatmullRom, 1);
    part.colours = vec![glam::Vec4::ONE; part.positions.len()];
    let scene = Scene::new().with_part(part, Material::hair(Vec3::ONE), DAffine3::IDENTITY);
    let bytes: u64 = PreparedScene::new(&scene, 8192).unwrap().meshes.end.bytes().iter().sum();
    assert!(bytes < 80 * 16_000, "{bytes}");
}
