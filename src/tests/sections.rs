//! Section planes: the volumes and caps that are left against closed forms, and what rays see.

use std::f64::consts::PI;

use glam::{DAffine3, DVec3, Vec2, Vec3, vec3};
use pollster::block_on;

use super::harness::*;
use crate::*;

fn options(keys: &str) -> RenderOptions {
    toml::from_str(keys).unwrap()
}

fn cut(scene: &Scene, keys: &str) -> Scene {
    options(keys).remains_of(scene).unwrap().into_owned()
}

/// A profile of radii and heights, turned about Z in four steps, so that a radius of r gives a square
/// with an area of 2r². No two triangles share a vertex, and the seam is off by rounding.
fn turned(profile: &[[f32; 2]]) -> Part {
    let point = |nth: usize, step: usize| {
        let [radius, z] = profile[nth];
        (Vec2::from_angle(step as f32 * std::f32::consts::FRAC_PI_2) * radius).extend(z)
    };
    let quads = (1..profile.len()).flat_map(|nth| (0..4).map(move |step| (nth, step)));
    let corners = |(n, s)| [(n - 1, s), (n - 1, s + 1), (n, s + 1), (n - 1, s), (n, s + 1), (n, s)];
    let positions: Vec<_> = quads.flat_map(corners).map(|(nth, step)| point(nth, step)).collect();
    let triangles =
        (0..positions.len() as u32 / 3).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect();
    Part::new(positions, triangles, MaterialId(0))
}

/// From z = -1 to 1.
fn tube(inner: f32, outer: f32) -> Part {
    turned(&[[inner, -1.0], [outer, -1.0], [outer, 1.0], [inner, 1.0], [inner, -1.0]])
}

fn rod(radius: f32, reach: f32) -> Part {
    turned(&[[0.0, -reach], [radius, -reach], [radius, reach], [0.0, reach]])
}

fn joined(mut part: Part, other: Part) -> Part {
    let first = part.positions.len() as u32;
    part.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|n| first + n)));
    part.positions.extend(other.positions);
    part
}

fn alone(part: Part) -> Scene {
    Scene::new().with_part(part, grey(0.5), DAffine3::IDENTITY)
}

/// The signed volume of what is shown, and how far its surface is from closed.
fn measure(scene: &Scene) -> (f64, f64) {
    let (mut volume, mut opening) = (0.0, DVec3::ZERO);
    for (_, Instance { geometry, transform, .. }) in scene.visible_instances() {
        let Geometry::Mesh(mesh) = *geometry else { continue };
        for part in scene.mesh(mesh).parts() {
            for nth in 0..part.triangles.len() {
                let [a, b, c] = part.corners(nth).map(|p| transform.transform_point3(p.as_dvec3()));
                let area = (b - a).cross(c - a) / 2.0 * transform.matrix3.determinant().signum();
                // About a point that lies in no cap.
                volume += area.dot(a - DVec3::new(0.3, 0.7, 1.9)) / 3.0;
                opening += area;
            }
        }
    }
    (volume, opening.length())
}

#[track_caller]
fn assert_solid(scene: &Scene, keys: &str, want: f64) {
    let (volume, opening) = measure(&cut(scene, keys));
    let is_right = (volume - want).abs() <= 2e-3 * want.abs() && opening < 1e-4;
    assert!(is_right, "{keys}: a volume of {volume} for {want}, and an opening of {opening}");
}

#[test]
fn what_is_left_is_a_closed_solid_of_the_right_volume() {
    let pipe = alone(tube(0.5, 1.0));
    for (keys, share) in [
        ("clip = 'z'", 0.5),
        // Through vertices and along edges.
        ("clip = '-x'", 0.5),
        ("clip = [1, 2, 3, 0]", 0.5),
        ("clip = [0, 0, 4, 2]", 0.75),
        ("clip = 'x,z'", 0.75),
        ("clip = 'x,x'", 0.5),
        ("clip = 'x,y,z'", 0.875),
        ("clip = 'x,z=-5'", 0.5),
        ("clip = 'x,z'\nclip_each = true", 0.25),
        ("clip = 'z=0.1,-z=-0.1'\nclip_each = true", 0.1),
        // In the plane of a face.
        ("clip = 'z=1'", 1.0),
        ("clip = 'z=-1'", 0.0),
    ] {
        assert_solid(&pipe, keys, 3.0 * share);
    }
    assert_solid(&alone(inside_out(tube(0.5, 1.0))), "clip = 'z'", -1.5);
    let hollow = joined(rod(1.0, 1.0), inside_out(rod(0.5, 0.5)));
    assert_solid(&alone(hollow.clone()), "clip = 'z'", 1.75);
    assert_solid(&alone(inside_out(hollow.clone())), "clip = 'x,z'", -3.5 * 0.75);
    assert_solid(&alone(joined(hollow, rod(0.25, 0.25))), "clip = 'z'", 1.75 + 0.03125);
    // A pin that fills its hole, and a solid inside another.
    assert_solid(&alone(joined(tube(0.5, 1.0), rod(0.5, 2.0))), "clip = 'z'", 2.5);
    assert_solid(&alone(joined(rod(1.0, 1.0), rod(0.5, 0.5))), "clip = 'z'", 2.25);
}

#[test]
fn the_two_sides_of_any_plane_make_up_the_whole() {
    // Many holes in a row, whose corners line up, and some walls that are only just there.
    let cavity = |nth: u32| {
        let (mut part, place) =
            (inside_out(ball(4)), vec3((nth % 4) as f32, (nth / 4) as f32, 1.5));
        part.positions.iter_mut().for_each(|p| *p = *p * 0.124 + (place - 1.5) / 4.0);
        part
    };
    let (scene, mut random) =
        (alone((0..16).map(cavity).fold(ball(12), joined)), fastrand::Rng::with_seed(1));
    let whole = measure(&scene).0;
    for trial in 0..40 {
        let normal = DVec3::from([0; 3].map(|_| f64::from(random.i32(-2..3)))) / 4.0 + DVec3::Z;
        let distance = if trial % 2 == 0 { 0.0 } else { random.f64() * 0.2 };
        let sides = [1.0, -1.0].map(|sign| {
            let mut side = scene.clone();
            side.cut(&Section::new([SectionPlane::new(normal * sign, distance * sign)])).unwrap();
            measure(&side)
        });
        let errors = [sides[0].0 + sides[1].0 - whole, sides[0].1, sides[1].1];
        assert!(errors.iter().all(|error| error.abs() < 1e-4), "{normal} {distance}: {errors:?}");
    }
}

#[test]
fn instances_and_shapes_are_cut_where_they_stand() {
    let mut scene = alone(rod(1.0, 1.0));
    let mirrored = at(5.0, 0.0, 1.0) * DAffine3::from_scale(DVec3::new(1.0, 1.0, -2.0));
    for place in [mirrored, at(10.0, 0.0, -3.0), at(15.0, 0.0, 3.0)] {
        scene.add_instance(Instance::new(Geometry::Mesh(MeshId(0)), place)).unwrap();
    }
    assert_solid(&scene, "clip = 'z=0'", 2.0 + 2.0 + 4.0);
    let shape = |shape| Scene::new().with_shape(shape, grey(0.5), at(1.0, 2.0, 3.0));
    assert_solid(&shape(cuboid(1.0, 2.0, 3.0)), "clip = 'y,-z'", 4.5);
    assert_solid(&shape(sphere(1.0)), "clip = 'y=2.5'", PI * 1.5 * 1.5 * (3.0 - 1.5) / 3.0);
}

#[test]
fn only_closed_surfaces_get_caps() {
    let sleeve = turned(&[[1.0, -1.0], [1.0, 1.0]]);
    let mut slit = sleeve.clone();
    slit.positions.iter_mut().skip(18).filter(|p| p.x > 0.5).for_each(|p| p.y = -1e-3);
    let room = Scene::new().with_part(inside_out(rod(1.0, 1.0)), one_sided(0.5), at(0.0, 0.0, 0.0));
    for scene in [alone(sleeve.clone()), alone(slit), room] {
        let left = cut(&scene, "clip = 'z'");
        assert_eq!(left.bounds().max.z, 0.0);
        assert!(left.section_warning().unwrap().contains("no caps"));
    }

    // Parts may close each other, and one triangle may be wound the wrong way.
    let mut scene = alone(sleeve.clone());
    let ends = [[[0.0, -1.0], [1.0, -1.0]], [[1.0, 1.0], [0.0, 1.0]]].map(|end| turned(&end));
    scene.set_mesh(MeshId(0), Mesh::new([&[sleeve][..], &ends].concat()).unwrap()).unwrap();
    assert_solid(&scene, "clip = 'x'", 2.0);
    let mut flawed = rod(1.0, 1.0);
    flawed.triangles[9].reverse();
    let left = cut(&alone(flawed), "clip = 'z'");
    let cap = left.meshes().last().unwrap().1.parts()[1].clone();
    assert!((measure(&alone(Part { material: MaterialId(0), ..cap })).1 - 2.0).abs() < 1e-5);
}

#[test]
fn a_cut_can_be_moved_and_undone_and_stays_put_while_things_move() {
    let mut scene = alone(rod(1.0, 1.0)).with_shape(sphere(1.0), grey(0.5), at(0.0, 0.0, 9.0));
    let own = scene.add_material(grey(0.1)).unwrap();
    scene.set_material_overrides(InstanceId(0), &[Some(own)]).unwrap();
    let whole = scene.clone();
    let at_z = |z| Section::new([SectionPlane::new(DVec3::Z, z)]);
    scene.cut(&at_z(-0.5)).unwrap();
    assert_eq!(scene.rendered_materials(InstanceId(0)), [own, own]);
    scene.cut(&at_z(0.5)).unwrap();
    assert!((measure(&scene).0 - 3.0).abs() < 1e-5 && scene.meshes().len() == 2);
    scene.edit_whole(|scene| scene.move_instance(0, at(0.0, 0.0, 1.0))).unwrap();
    assert!((measure(&scene).0 - 1.0).abs() < 1e-5);
    scene.edit_whole(|scene| scene.move_instance(0, DAffine3::IDENTITY)).unwrap();
    scene.cut(&Section::default()).unwrap();
    assert!(scene.visible_instances().eq(whole.visible_instances()));
    assert_eq!(scene.material_overrides(InstanceId(0)), [Some(own)]);
}

#[test]
fn planes_are_read_and_written() {
    let planes = |text: &str| {
        let (mut options, clip) =
            (RenderOptions::default(), RenderOptions::option("clip").unwrap());
        clip.set(&mut options, text).map(|()| clip.get(&options).unwrap_or_default())
    };
    for (typed, written) in [
        ("0, 0, 1, 0", "z=0"),
        ("0,-1,0,2", "-y=-2"),
        ("+X; -z = 0.5", "x,-z=0.5"),
        ("[1,1,0,2], (0,1,1,mid)", "1,1,0,2,0,1,1,mid"),
        ("off", ""),
    ] {
        assert_eq!(planes(typed).unwrap(), written);
    }
    for bad in ["", "w", "0,0,1", "0,0,0,1", "0,0,1,0,5", "z=", "0,0,1,nan", "x,x,x,x,x,x,x"] {
        assert!(planes(bad).is_err(), "{bad}");
    }
}

#[test]
fn rays_see_the_caps_and_nothing_that_is_cut_away() {
    let keys = "size = [16, 16]\nspp = 8\nfilter = 'box'\ndenoise = 'off'\nclip = 'z=0'";
    let image = |scene: Scene| {
        let mut job = RenderJob::new(scene, Setup::front().camera, options(keys)).unwrap();
        block_on(job.render(&mut Renderer::new(gpu()).unwrap(), 1, &mut ())).unwrap().unwrap().image
    };
    // The lamp would add light and hide the sky, and the small block lies wholly in the large one.
    let blocks = Scene::new()
        .with_shape(cuboid(0.5, 0.5, 0.5), grey(0.2), at(0.0, 0.0, 0.0))
        .with_shape(cuboid(1.5, 1.5, 1.5), grey(0.6), at(0.0, 0.0, 0.0))
        .with_shape(sphere(0.5), Material::lamp(Vec3::splat(50.0)), at(0.0, 0.0, 2.0))
        .with_sky(1.0);
    let seen = image(blocks);
    for (x, albedo) in [(0, 1.0), (3, 0.6), (7, 0.2), (8, 0.2), (12, 0.6)] {
        assert_near(seen.at(x, 8), [albedo; 3], 0.01);
    }

    // Light crosses one metre of the glass, which it must leave through the cap.
    let volume = Volume {
        attenuation_colour: vec3(0.8, 0.5, 0.2),
        attenuation_distance: 1.0,
        ..Volume::default()
    };
    let glass = Material { volume: Some(volume), ..Material::glass(1.0, 0.0) };
    let slab = Scene::new().with_part(rod(3.0, 1.0), glass, at(0.0, 0.0, 0.0)).with_sky(1.0);
    assert_near(image(slab).mean(), [0.8, 0.5, 0.2], 0.01);
}

#[test]
fn the_ground_is_whole_and_under_what_is_left() {
    let scene = Scene::new().with_shape(cuboid(2.0, 2.0, 2.0), grey(0.5), at(0.0, 0.0, 0.0));
    let job = |keys| RenderJob::new(scene.clone(), Camera::default(), options(keys)).unwrap();
    let grounded = job("clip = '-y'\nground = true");
    let (_, ground) = grounded.scene().visible_instances().last().unwrap();
    assert!(matches!(ground.geometry, Geometry::Shape(Shape::Plane, _)));
    assert!(ground.transform.translation.y.abs() < 1e-3 && grounded.warnings().is_empty());
    assert!(job("clip = 'y=1'").warnings()[0].starts_with("--clip has no effect"));
    assert!(job("clip = 'y=-1'").warnings()[0].contains("the whole model"));
}
