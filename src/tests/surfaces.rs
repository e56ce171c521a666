//! The normals, texture coordinates and materials at hits.

use fastrand::Rng;
use glam::{DAffine3, Vec2, Vec3, Vec4, dvec3, vec3};
use pollster::block_on;

use super::crossings::{mixed_scene, random_rays};
use super::distances::normal_at;
use super::harness::*;
use crate::*;

#[test]
fn normals_agree_with_brute_force() {
    let random = &mut Rng::with_seed(1);
    let (scene, rays) = (mixed_scene(random), random_rays(random, 3000));
    let caster = RayCaster::new(gpu(), &scene).unwrap();
    let (surfaces, hits) = (caster.surfaces(&rays), caster.closest_hits(&rays));
    let (surfaces, hits) = (block_on(surfaces).unwrap(), block_on(hits).unwrap());
    assert!(surfaces.iter().map(|surface| surface.hit).eq(hits));
    let mut met = std::collections::BTreeSet::new();
    for (ray, SurfaceHit { hit, normal, shading_normal, uv, material }) in rays.iter().zip(surfaces)
    {
        assert_eq!(normal, shading_normal);
        met.insert(hit.instance);
        let Some(id) = hit.instance_id() else {
            assert_eq!((normal, uv, material), (Vec3::ZERO, Vec2::ZERO, None));
            continue;
        };
        let point = ray.origin.as_dvec3() + f64::from(hit.t) * ray.direction.as_dvec3();
        let want = normal_at(&scene, id, hit.primitive, point);
        assert!(normal.abs_diff_eq(want.as_vec3(), 2e-3), "{hit:?}: {normal}, not {want}");
        assert_eq!(material, Some(scene.rendered_materials(id)[0]));
        if let Geometry::Mesh(mesh) = scene.instance(id).geometry {
            let part = &scene.mesh(mesh).parts()[0];
            assert!(!part.is_cloud() || uv == part.uvs[0][hit.primitive as usize]);
        }
    }
    assert_eq!(met.len(), scene.instances().len() + 1);
}

#[test]
fn attributes_and_overrides_follow_edits_with_no_texture_in_the_scene() {
    let mut scene = Scene::new();
    let [first, second, own] = [0.1, 0.2, 0.3].map(|v| scene.add_material(grey(v)).unwrap());
    let mut sheet = Part { material: second, ..square(1.0) };
    // They oppose the winding.
    sheet.normals = sheet.positions.iter().map(|p| vec3(-p.x, 0.0, -1.0)).collect();
    let mesh = Mesh::new(vec![Part { material: first, ..square(0.1) }, sheet]).unwrap();
    let mesh = Geometry::Mesh(scene.add_mesh(mesh).unwrap());
    let placed =
        |x, z| Instance::new(mesh, at(5e6, 0.0, 0.0) * DAffine3::from_scale(dvec3(x, 1.0, z)));
    let id = scene.add_instance(placed(2.0, -1.0)).unwrap();
    let mut caster = RayCaster::new(gpu(), &scene).unwrap();
    let origin = (dvec3(5e6 + 1.0, 0.5, 1.0) - caster.recentre()).as_vec3();
    let mut surface = |scene: &Scene| {
        caster.sync(scene).unwrap();
        block_on(caster.surfaces(&[Ray::new(origin, Vec3::NEG_Z)])).unwrap()[0]
    };
    let mirrored = surface(&scene);
    assert_eq!((mirrored.normal, mirrored.material), (Vec3::NEG_Z, Some(second)));
    assert!(mirrored.uv.abs_diff_eq(Vec2::new(0.75, 0.25), 1e-6), "{mirrored:?}");
    assert!(mirrored.shading_normal.abs_diff_eq(vec3(0.25, 0.0, -1.0).normalize(), 1e-6));

    scene.set_material_overrides(id, &[None, Some(own)]).unwrap();
    assert_eq!(surface(&scene), SurfaceHit { material: Some(own), ..mirrored });
    scene.set_instance(id, placed(2.0, 0.0)).unwrap();
    let flat = surface(&scene);
    assert_eq!((flat.normal, flat.shading_normal), (Vec3::Z, Vec3::Z));
    assert!(flat.uv.abs_diff_eq(mirrored.uv, 1e-6), "{flat:?}");
}

#[test]
fn shapes_have_the_texture_coordinates_that_they_are_rendered_with() {
    let random = &mut Rng::with_seed(1);
    let (scene, rays) = (mixed_scene(random), random_rays(random, 2000));
    let surfaces = block_on(RayCaster::new(gpu(), &scene).unwrap().surfaces(&rays)).unwrap();
    let (mut given, mut uvs) = (Vec::new(), Vec::new());
    for (ray, surface) in rays.iter().zip(surfaces) {
        let Some(instance) = surface.hit.instance_id().map(|id| scene.instance(id)) else {
            continue;
        };
        let Geometry::Shape(shape, _) = instance.geometry else { continue };
        let point = ray.origin.as_dvec3() + f64::from(surface.hit.t) * ray.direction.as_dvec3();
        let (point, (case, size)) =
            (instance.transform.inverse().transform_point3(point).as_vec3(), shape.encoded());
        let axis = (point / size).abs().max_position();
        let face = axis + 4 * usize::from(point[axis] < 0.0);
        given.extend([point.extend(face as f32), size.extend(case as f32)]);
        uvs.push(surface.uv);
    }
    let source = "//import scene/shapes
        fn compute(index: u32) -> vec4f {
            let near = given[2u * index];
            let shape = given[2u * index + 1u];
            return shape_point(u32(shape.w), shape.xyz, near.xyz, u32(near.w), vec3f(0.0)).uv.xyxy;
        }";
    assert!([1.0, 2.0, 3.0].iter().all(|&case| given.chunks(2).any(|pair| pair[1].w == case)));
    let rendered = Probe::new(&Scene::new(), source, |v| v).run(uvs.len() as u32, &given);
    for (uv, want) in uvs.into_iter().zip(rendered.into_iter().map(Vec4::truncate)) {
        assert!(uv.abs_diff_eq(want.truncate(), 2e-3), "{uv}, not {want}");
    }
}

#[test]
fn a_sphere_smaller_than_the_rounding_of_t_shows_its_near_side() {
    let centres = (0..50).map(|i| vec3(i as f32, 0.0, -1e4 - 0.37 * i as f32)).collect();
    let scene = Scene::new().with_part(
        Part::points(centres, 1e-4, MaterialId(0)),
        grey(0.5),
        DAffine3::IDENTITY,
    );
    let rays: Vec<_> = (0..50).map(|i| Ray::new(vec3(i as f32, 0.0, 0.1), Vec3::NEG_Z)).collect();
    let surfaces = block_on(RayCaster::new(gpu(), &scene).unwrap().surfaces(&rays)).unwrap();
    assert!(surfaces.iter().all(|surface| surface.normal == Vec3::Z), "{surfaces:?}");
}
