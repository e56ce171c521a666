//! What any atlas must be like, on plain and hostile meshes, and when a mesh's own UVs will do.

use std::f32::consts::{PI, TAU};

use foldhash::{HashMap, HashSet};
use glam::{DAffine3, DMat3, DVec2, DVec3, IVec2, Vec2, Vec3};

use super::{mesh_of, own_uvs, unwrap};
use crate::scene::{
    DisjointSets, Geometry, Instance, InstanceId, Material, MaterialId, Mesh, Part, Scene, Shape,
    tessellated,
};

const MATERIAL: MaterialId = MaterialId(0);
const IN_PLACE: &[DAffine3] = &[DAffine3::IDENTITY];

/// A mesh of each part, at each of the transforms. The instances are named A, B and so on.
fn scene_of(parts: impl IntoIterator<Item = Part>, transforms: &[DAffine3]) -> Scene {
    let mut scene = Scene::new();
    scene.add_material(Material::default()).unwrap();
    for part in parts {
        let geometry = Geometry::Mesh(scene.add_mesh(Mesh::new(vec![part]).unwrap()).unwrap());
        for &transform in transforms {
            let name = char::from(b'A' + (scene.instances().len() % 26) as u8).into();
            scene.add_instance(Instance { name, ..Instance::new(geometry, transform) }).unwrap();
        }
    }
    scene
}

fn ids(scene: &Scene) -> Vec<InstanceId> {
    scene.instances().map(|(id, _)| id).collect()
}

/// A parametric surface, with its parameters as UVs.
fn grid([columns, rows]: [u32; 2], mut position: impl FnMut(Vec2) -> Vec3) -> Part {
    let uv = |i: u32| {
        Vec2::new(
            (i % (columns + 1)) as f32 / columns as f32,
            (i / (columns + 1)) as f32 / rows as f32,
        )
    };
    let uvs: Vec<_> = (0..(columns + 1) * (rows + 1)).map(uv).collect();
    let cells = (0..columns * rows).map(|i| i + i / columns).map(|i| [i, i + columns + 1]);
    let triangles = cells.flat_map(|[a, b]| [[a, a + 1, b + 1], [a, b + 1, b]]).collect();
    let positions = uvs.iter().map(|&uv| position(uv)).collect();
    Part { uvs: [uvs, Vec::new()], ..Part::new(positions, triangles, MATERIAL) }
}

fn square(cells: u32) -> Part {
    grid([cells; 2], |uv| uv.extend(0.0))
}

fn cube() -> Part {
    tessellated(Shape::Box { size: Vec3::ONE }, MATERIAL).unwrap()
}

fn around(turns: f32, radius: f32, height: f32) -> Vec3 {
    (Vec2::from_angle(turns.fract() * TAU) * radius).extend(height)
}

fn ball(rings: u32) -> Part {
    grid([2 * rings, rings], |uv| around(uv.x, (uv.y.fract() * PI).sin(), -(uv.y * PI).cos()))
}

fn soup(part: &Part) -> Part {
    let triangles = (0..part.triangles.len() as u32).map(|i| [0, 1, 2].map(|k| 3 * i + k));
    part.with_vertices(part.triangles.as_flattened(), triangles.collect())
}

#[derive(Debug)]
struct Measures {
    charts: usize,
    /// The share of the atlas that is covered.
    filled: f64,
    /// By area, of the greatest factor by which a length is off the mean density.
    mean_stretch: f64,
}

/// Unwraps the scene, and asserts that no face is lost, flipped, overlapped or near another chart.
fn measured(scene: &Scene, size: [u32; 2], margin: u32) -> Measures {
    let all = unwrap(scene, &ids(scene), size, margin, &mut || true).unwrap().unwrap();
    let (texels, mut faces) = (DVec2::from(size.map(f64::from)), Vec::new());
    for ((id, instance), uvs) in scene.instances().zip(&all) {
        let part = &mesh_of(scene, id).unwrap().1.parts()[0];
        assert_eq!(uvs.len(), part.triangles.len());
        for (index, uvs) in uvs.iter().enumerate() {
            assert!(uvs.iter().all(|&uv| uv == uv.clamp(Vec2::ZERO, Vec2::ONE)), "{uvs:?}");
            let corners = part.corners(index).map(|p| instance.transform.matrix3 * p.as_dvec3());
            let [a, b, c] = corners;
            if (b - a).cross(c - a).length()
                > 1e-5 * (a.distance_squared(b) + a.distance_squared(c))
            {
                faces.push((corners, uvs.map(|uv| uv.as_dvec2() * texels)));
            }
        }
    }

    let (mut sets, mut users) = (DisjointSets::new(faces.len()), HashMap::default());
    for (index, (_, uvs)) in faces.iter().enumerate() {
        for uv in uvs {
            sets.join(index, *users.entry(uv.to_array().map(f64::to_bits)).or_insert(index), false);
        }
    }
    let charts = sets.labels();
    // Corners, and two samples along each side of a texel.
    let (mut samples, mut owners) = (HashSet::default(), HashMap::default());
    for ((_, uvs @ [a, b, c]), &chart) in faces.iter().zip(&charts.groups) {
        assert!((b - a).perp_dot(c - a) < 0.0, "{uvs:?} is flipped");
        let mut touch =
            |uv: DVec2| assert_eq!(*owners.entry(uv.as_ivec2()).or_insert(chart), chart);
        uvs.iter().for_each(|&uv| touch(uv));
        let [low, high] = [a.min(*b).min(*c), a.max(*b).max(*c)].map(|uv| (uv * 2.0).as_ivec2());
        for sample in (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| [x, y])) {
            let at = (IVec2::from(sample).as_dvec2() + DVec2::new(0.37, 0.61)) / 2.0;
            if [[a, b], [b, c], [c, a]].iter().all(|&[p, q]| (q - p).perp_dot(at - p) < 0.0) {
                assert!(samples.insert(sample), "{at} is covered twice");
                touch(at);
            }
        }
    }
    let reach = margin.max(2) as i32;
    for (texel, own) in &owners {
        for step in (0..=reach).flat_map(|x| (-reach..=reach).map(move |y| IVec2::new(x, y))) {
            let is_clear = owners.get(&(texel + step)).is_none_or(|other| other == own);
            assert!(is_clear, "two charts are near {texel}");
        }
    }

    let area = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a).length() / 2.0;
    let world: f64 = faces.iter().map(|face| area(face.0)).sum();
    let covered: f64 = faces.iter().map(|face| area(face.1.map(|uv| uv.extend(0.0)))).sum();
    let stretch = |(corners, uvs): &([DVec3; 3], [DVec2; 3])| {
        let ratio = |[i, j]: [usize; 2]| uvs[i].distance(uvs[j]) / corners[i].distance(corners[j]);
        let ratios = [[0, 1], [1, 2], [2, 0]].map(|side| ratio(side) * (world / covered).sqrt());
        area(*corners) * ratios.iter().map(|r| r.max(r.recip())).fold(1.0, f64::max)
    };
    let mean_stretch = faces.iter().map(stretch).sum::<f64>() / world;
    Measures { charts: charts.count, filled: covered / texels.element_product(), mean_stretch }
}

#[test]
fn surfaces_get_few_charts_with_little_stretch() {
    let mut random = fastrand::Rng::with_seed(1);
    let tube = grid([24, 1], |uv| around(uv.x, 1.0, 3.0 * uv.y));
    let ring = |uv: Vec2| around(uv.y, 0.4, 0.0);
    let torus = grid([32, 16], |uv| around(uv.x, 1.0 + ring(uv).x, ring(uv).y));
    let rough = grid([24; 2], |uv| uv.extend(0.02 * random.f32()));
    for (part, most_charts, least_filled, most_stretch) in [
        (square(8), 1, 0.95, 1.001),
        (cube(), 6, 0.55, 1.001),
        (soup(&cube()), 6, 0.55, 1.001),
        (tube, 3, 0.5, 1.02),
        (soup(&ball(16)), 12, 0.5, 1.12),
        (torus, 16, 0.45, 1.12),
        (rough, 4, 0.7, 1.12),
    ] {
        let found = measured(&scene_of([part], IN_PLACE), [96; 2], 2);
        assert!(found.charts <= most_charts, "{found:?}");
        assert!(found.filled > least_filled && found.mean_stretch < most_stretch, "{found:?}");
    }
}

#[test]
fn texels_are_square_and_alike_however_instances_are_scaled() {
    let scales = [[1.0; 3], [2.0; 3], [-1.0, 1.0, 1.0], [3.0, 1.0, 0.8]].map(DVec3::from);
    let mut transforms = scales.map(DAffine3::from_scale).to_vec();
    transforms.push(DAffine3::from_mat3(DMat3::from_cols(DVec3::X, DVec3::ONE, DVec3::Z)));
    transforms.push(DAffine3::from_rotation_x(1.0) * DAffine3::from_translation(DVec3::splat(1e7)));
    for (size, margin) in [([256, 96], 0), ([80, 240], 5)] {
        let found = measured(&scene_of([cube()], &transforms), size, margin);
        assert!(
            found.charts == 36 && found.mean_stretch < 1.04 && found.filled > 0.45,
            "{found:?}"
        );
    }
}

#[test]
fn a_ramp_that_winds_over_itself_is_cut() {
    let ramp = grid([96, 2], |uv| around(3.0 * uv.x, 1.0 + uv.y, 0.01 * uv.x));
    assert!(measured(&scene_of([ramp], IN_PLACE), [96; 2], 2).charts >= 3);
}

#[test]
fn an_outline_may_have_holes_and_cracks_but_no_place_twice() {
    let ring = |low: f64, high: f64, is_hole: bool| {
        let mut corners = [[low, low], [high, low], [high, high], [low, high]].map(DVec2::from);
        if is_hole {
            corners.reverse();
        }
        (0..4).map(move |index| [corners[index], corners[(index + 1) % 4]])
    };
    let overlaps = |edges: Vec<_>| {
        super::outline::overlaps_itself(ring(0.0, 3.0, false).chain(edges).collect(), 1e-6)
    };
    let crack = [DVec2::ONE, DVec2::splat(2.0)];
    assert!(
        !overlaps(ring(1.0, 2.0, true).collect()) && !overlaps(vec![crack, [crack[1], crack[0]]])
    );
    for [low, high] in [[1.0, 2.0], [0.0, 3.0], [2.9, 9.0]] {
        assert!(overlaps(ring(low, high, false).collect()));
    }
}

#[test]
fn a_long_strip_is_cut_to_fill_the_atlas() {
    let strip = grid([100, 1], |uv| (uv * Vec2::new(100.0, 1.0)).extend(0.0));
    let found = measured(&scene_of([strip], IN_PLACE), [96; 2], 2);
    assert!(found.filled > 0.4, "{found:?}");
}

#[test]
fn a_tiny_chart_gets_a_whole_texel_on_any_grid() {
    let speck = grid([1; 2], |uv| (uv * Vec2::new(1e-4, 1e-5)).extend(0.0));
    let scene = scene_of([square(1), speck], IN_PLACE);
    for side in [32, 8192] {
        let uvs = unwrap(&scene, &ids(&scene), [side; 2], 3, &mut || true).unwrap().unwrap();
        let [large, small] = [0, 1].map(|index| {
            let texels = uvs[index].iter().flatten().map(|uv| uv.as_dvec2() * f64::from(side));
            super::outline::bounds(texels)
        });
        assert!((small[1] - small[0]).abs_diff_eq(DVec2::ONE, 0.01), "{small:?}");
        assert!(large.iter().chain(&small).all(|uv| uv.abs_diff_eq(uv.round(), 0.01)));
        assert!((small[0] - large[1]).max(large[0] - small[1]).max_element() > 3.0);
    }
}

#[test]
fn hostile_meshes_unwrap() {
    let mut random = fastrand::Rng::with_seed(2);
    let reversed = |&[a, b, c]: &[u32; 3]| [a, c, b];
    let [mut doubled, mut two_sided, mut scrambled] = [ball(6), ball(6), ball(6)];
    doubled.triangles.extend(doubled.triangles.clone());
    two_sided.triangles.extend(ball(6).triangles.iter().map(reversed));
    scrambled.triangles.iter_mut().filter(|_| random.bool()).for_each(|own| *own = reversed(own));
    let mut shuffled = doubled.clone();
    random.shuffle(&mut shuffled.triangles);
    let pile = Part { triangles: vec![[0, 1, 3]; 100], ..square(1) };
    let mut parts = vec![doubled, two_sided, scrambled, shuffled, pile];
    // On a small lattice, many faces are collapsed, collinear, coplanar or on one edge.
    for side in [2, 3, 3, 4] {
        let positions = (0..20).map(|_| Vec3::from([(); 3].map(|()| random.u8(..side).into())));
        let positions = positions.collect();
        let triangles = (0..150).map(|_| [(); 3].map(|()| random.u32(..20))).collect();
        parts.push(Part::new(positions, triangles, MATERIAL));
    }
    for part in parts {
        let found = measured(&scene_of([part], IN_PLACE), [112; 2], 2);
        assert!(found.mean_stretch < 1.2, "{found:?}");
    }
    let scales =
        [[1.0, 0.0, 1.0], [0.0, 0.0, 1.0], [0.0; 3]].map(|s| DAffine3::from_scale(s.into()));
    let cloud = Part::points(vec![Vec3::ZERO], 1.0, MATERIAL);
    assert_eq!(measured(&scene_of([cube(), cloud], &scales), [32; 2], 2).charts, 2);
    for scale in [1e-20, 1e20] {
        let scene = scene_of([cube()], &[DAffine3::from_scale(DVec3::splat(scale))]);
        assert!(measured(&scene, [32; 2], 2).filled > 0.3);
    }
}

#[test]
fn too_many_charts_give_their_number_and_a_size_that_does() {
    let scene = scene_of([cube()], &[DAffine3::IDENTITY; 20]);
    let error = |size, margin| {
        unwrap(&scene, &ids(&scene), size, margin, &mut || true).unwrap_err().to_string()
    };
    let text = error([32, 16], 2);
    assert!(text.contains("120 charts") && text.ends_with("64x64 would do"), "{text}");
    assert_eq!(measured(&scene, [64; 2], 2).charts, 120);
    assert!(error([1, 1], 0).ends_with("64x64 would do") && error([0, 9], 0).contains("no texels"));
    assert!(error([64; 2], u32::MAX).contains("at most"));
}

#[test]
fn it_repeats_itself_and_stops_when_asked() {
    let scene = scene_of([ball(12), cube()], IN_PLACE);
    let run = || unwrap(&scene, &ids(&scene), [64; 2], 2, &mut || true).unwrap().unwrap();
    assert_eq!(run(), run());
    // The second answer comes while the work runs.
    let (scene, mut answers) = (scene_of([ball(250)], IN_PLACE), [true, false].into_iter());
    let stopped = unwrap(&scene, &ids(&scene), [1024; 2], 2, &mut || answers.next().unwrap());
    assert!(stopped.unwrap().is_none());
}

/// A square with these changes to its UVs, as a second set.
fn remapped(change: impl Fn(Vec2) -> Vec2) -> Part {
    let mut part = soup(&square(16));
    part.uvs[1] = part.uvs[0].iter().map(|&uv| change(uv)).collect();
    part
}

#[test]
fn own_uvs_may_have_small_faults() {
    let mut left = remapped(|uv| uv * Vec2::new(0.5, 1.001));
    left.uvs[1].copy_within(0..3, 3);
    left.uvs[1][6..9].fill(Vec2::ZERO);
    let mirrored = remapped(|uv| Vec2::new(1.0 - uv.x / 2.0, uv.y));
    let expected = mirrored.uvs[1].clone();
    let scene = scene_of([left, mirrored, Part::points(vec![Vec3::ZERO], 1.0, MATERIAL)], IN_PLACE);
    let uvs = own_uvs(&scene, &ids(&scene)).unwrap();
    assert!(uvs[0].as_flattened().iter().all(|uv| uv.max_element() <= 1.0));
    assert_eq!((uvs[1].as_flattened(), uvs[2].len()), (&expected[..], 0));
}

#[test]
fn each_fault_of_own_uvs_is_named() {
    let reason = |parts: Vec<Part>, transforms| {
        let scene = scene_of(parts, transforms);
        own_uvs(&scene, &ids(&scene)).unwrap_err()
    };
    let half_collapsed = remapped(|uv| uv.min(Vec2::new(0.5, 1.0)));
    for (parts, expected) in [
        (vec![Part { uvs: Default::default(), ..square(1) }], "'A' has no UVs"),
        (vec![remapped(|uv| uv * 1.1)], "the UVs of 'A' reach outside 0 to 1"),
        (vec![remapped(|uv| uv / uv.x)], "the UVs of 'A' are not finite"),
        (vec![remapped(|_| Vec2::ONE)], "the UVs of 'A' have no area"),
        (vec![half_collapsed], "the UVs of 'A' have no area on 50% of it"),
        (vec![cube()], "the UVs of 'A' overlap"),
        (vec![remapped(|uv| (uv - 0.1).abs())], "the UVs of 'A' overlap"),
        (vec![square(1), square(2)], "the UVs of 'B' overlap those of 'A'"),
        (vec![remapped(|uv| uv / 50.0), square(1)], "the UVs of 'A' overlap those of 'B'"),
    ] {
        assert_eq!(reason(parts, IN_PLACE), expected);
    }
    let twice = reason(vec![square(1)], &[DAffine3::IDENTITY; 2]);
    assert_eq!(twice, "the UVs of 'B' overlap those of 'A'");
}
