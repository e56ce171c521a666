//! Hiding, removing and overriding, and that an edited scene looks as if it were built afresh.

use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, DVec3, Vec2, Vec3};
use pollster::block_on;

use super::harness::*;
use super::large_scenes::device_with;
use super::oracle::vector;
use crate::pack::Effort;
use crate::*;

fn textured_ball(rings: u32) -> Part {
    let mut part = smooth_ball(rings);
    let along = |axes: fn(&Vec3) -> Vec2| part.positions.iter().map(axes).collect();
    part.uvs = [along(|p| p.truncate()), along(|p| Vec2::new(p.z, -p.x))];
    part
}

/// One of each kind that the tables, trees or lights treat differently.
fn palette(scene: &mut Scene) -> Vec<Material> {
    let bumps = scene.texture([1, 1], &[[200, 90, 230, 255]]);
    let bumpy = |uv_set| Material {
        textures: [(TextureSlot::Normal, Texture { uv_set, ..bumps })].into(),
        ..grey(0.7)
    };
    let lamp = Material::lamp(Vec3::splat(3.0));
    vec![
        grey(0.6),
        Material { anisotropy: 0.8, ..Material::metal(Vec3::ONE, 0.4) },
        bumpy(0),
        bumpy(1),
        Material { alpha: 0.5, alpha_mode: AlphaMode::Blend, ..grey(0.9) },
        Material { diffuse_transmission: 0.5, ..lamp.clone() },
        lamp,
        Material::fog(Vec3::splat(0.8), 1.0),
    ]
}

/// Every scene here has these materials, meshes and lights, so that few need new shaders.
fn stage() -> (Scene, Vec<Material>) {
    let mut scene = Scene::new().with_sky(0.4);
    let materials = palette(&mut scene);
    materials.iter().for_each(|material| _ = scene.add_material(material.clone()).unwrap());
    let scene = scene
        .with_part(textured_ball(2), materials[1].clone(), at(0.0, 0.0, -2.5))
        .with_part(ball(4), materials[6].clone(), at(0.0, 2.5, 0.0))
        .with_light(Light::point(DVec3::new(0.0, 1.0, 3.0), Vec3::ONE));
    (scene, materials)
}

fn setup() -> Setup {
    Setup::parallel([0.2, 0.3, 4.0], 3.0).size(12, 12).samples(2).bounces(3)
}

fn random_mesh(random: &mut Rng, materials: u32) -> Mesh {
    let mut part = |_| {
        let (part, shift) = (textured_ball(random.u32(2..12)), vector(random).as_vec3());
        let positions = part.positions.iter().map(|&position| 0.4 * (position + shift)).collect();
        Part { positions, material: MaterialId(random.u32(..materials)), ..part }
    };
    Mesh::new((0..2).map(&mut part).collect()).unwrap()
}

/// Leaves the stage alone. Fails if it draws an id that the scene lacks.
fn random_edit(random: &mut Rng, scene: &mut Scene, palette: &[Material]) -> Result<()> {
    let materials = scene.materials().len() as u32;
    let mesh = random.choice(scene.meshes().skip(2).collect::<Vec<_>>()).map(|(id, _)| id);
    let mesh = mesh.unwrap_or(MeshId(u32::MAX));
    let instance = InstanceId(2 + random.u32(..(scene.instance_numbers() as u32 - 2).max(1)));
    let material = palette[random.usize(..palette.len())].clone();
    let squash = DVec3::new(1.0, 1.0, if random.u8(..5) == 0 { 0.0 } else { 1.0 });
    let placing = DAffine3::from_translation(0.8 * vector(random)) * DAffine3::from_scale(squash);
    match random.u8(..15) {
        0..3 => {
            let mesh = scene.add_mesh(random_mesh(random, materials))?;
            scene.add_instance(Instance::new(Geometry::Mesh(mesh), placing)).map(drop)
        }
        3 => scene.add_instance(Instance::new(Geometry::Mesh(mesh), placing)).map(drop),
        4 => scene.set_mesh(mesh, random_mesh(random, materials)),
        5 => {
            let mut parts = scene.try_mesh(mesh)?.parts().to_vec();
            parts[0].positions.iter_mut().for_each(|position| position.x += 0.3 * position.y);
            scene.set_mesh(mesh, Mesh::new(parts)?)
        }
        6 => scene.add_material(material).map(drop),
        7 | 8 => {
            let used = scene.try_mesh(mesh)?.parts()[0].material;
            scene.set_material(used.max(MaterialId(10)), material)
        }
        9 | 10 => {
            let own = [0; 2].map(|_| (random.u8(..4) > 0).then(|| MaterialId(random.u32(..8))));
            scene.set_material_overrides(instance, &own)
        }
        11 => scene.set_instance_hidden(instance, !scene.is_instance_hidden(instance)),
        12 => scene.set_mesh_hidden(mesh, !scene.is_mesh_hidden(mesh)),
        13 if random.bool() => scene.remove_instance(instance),
        13 => scene.remove_mesh(mesh),
        _ => {
            let geometry = scene.try_instance(instance)?.geometry;
            scene.set_instance(instance, Instance::new(geometry, placing))
        }
    }
}

#[test]
fn random_edits_give_the_bits_of_a_fresh_build() {
    // The bindings are so small that the triangles grow into their overflow texture.
    let gpu = device_with(80_000, 8192);
    let new_renderer = || {
        let mut renderer = Renderer::new(&gpu).unwrap();
        // Compiling is most of this test's time, and these switches allow for every scene.
        renderer.adjust = |variant| {
            (variant.triangles_overflow, variant.attributes_overflow) = (true, true);
            (variant.has_top_level, variant.has_merged, variant.has_any_trees) = (true, true, true);
            variant.stack_size = 24;
        };
        renderer
    };
    let mut has_overflowed = false;
    for (seed, effort) in [(1, Effort::Quick), (2, Effort::Refined), (3, Effort::Merged)] {
        let (random, (mut scene, palette)) = (&mut Rng::with_seed(seed), stage());
        for material in &palette {
            scene.add_material(material.clone()).unwrap();
        }
        for _ in 0..3 {
            let mesh = Geometry::Mesh(scene.add_mesh(random_mesh(random, 18)).unwrap());
            scene.add_instance(Instance::new(mesh, DAffine3::IDENTITY)).unwrap();
        }
        let mut renderer = new_renderer();
        for step in 0..30 {
            renderer.gpu_scene.sync(&scene, effort, false).unwrap();
            // A camera that moves makes the renderer take the tables anew.
            let mut setup = setup().samples(1);
            setup.camera.position.z += 0.01 * f64::from(step);
            let pixels = |renderer: &mut Renderer| {
                renderer.sync(&scene, &setup.camera, &setup.settings).unwrap();
                while renderer.step(1).unwrap() {}
                block_on(renderer.read_image(Denoise::Off)).unwrap().pixels
            };
            assert!(pixels(&mut renderer) == pixels(&mut new_renderer()), "{effort:?}, {step}");
            has_overflowed |= renderer.gpu_scene.variant.triangles_overflow;
            for _ in 0..random.u8(1..4) {
                while random_edit(random, &mut scene, &palette).is_err() {}
            }
        }
    }
    assert!(has_overflowed);
}

#[test]
fn an_override_looks_like_a_mesh_with_that_material() {
    let (mut stage, palette) = stage();
    let with = |material| Mesh::new(vec![Part { material, ..textured_ball(4) }]).unwrap();
    // Its own tangents follow the first UV set.
    let mesh = stage.add_mesh(with(MaterialId(2))).unwrap();
    let id = stage.add_instance(Instance::new(Geometry::Mesh(mesh), at(0.0, 0.0, 0.0))).unwrap();
    // A camera inside the mesh starts in its medium.
    let camera = Camera::looking(DVec3::new(0.1, 0.2, 0.6), DVec3::ZERO).unwrap();
    let shots = [setup(), Setup { camera, ..setup() }];
    let pixels = |renderer: &mut Renderer, scene: &Scene| {
        shots.each_ref().map(|setup| setup.on(renderer, scene).unwrap().pixels)
    };
    let new_renderer = || Renderer::new(gpu()).unwrap();
    let mut renderer = new_renderer();
    let plain = pixels(&mut renderer, &stage);
    for material in (1..palette.len() as u32).filter(|&index| index != 2).map(MaterialId) {
        let (mut overridden, mut replaced) = (stage.clone(), stage.clone());
        overridden.set_material_overrides(id, &[Some(material)]).unwrap();
        assert_eq!(overridden.rendered_materials(id), [material]);
        // Without tangents a material is sampled in another frame, with other noise.
        let has_tangents = stage.material(material).tangent_uv_set().is_some();
        if !has_tangents {
            overridden.set_mesh(mesh, with(MaterialId(0))).unwrap();
        }
        replaced.set_mesh(mesh, with(material)).unwrap();
        let got = pixels(&mut renderer, &overridden);
        assert!(got == pixels(&mut new_renderer(), &replaced), "{material:?}");
        assert!(got != plain, "{material:?}");
    }
}

#[test]
fn an_override_leaves_the_meshs_other_instances_alone() {
    let mut scene = Scene::new().with_part(square(0.5), grey(0.0), at(-0.5, 0.0, 0.0));
    let lamp = scene.add_material(Material::lamp(Vec3::X)).unwrap();
    let placed = |x| Instance::new(Geometry::Mesh(MeshId(0)), at(x, 0.0, 0.0));
    let id = scene.add_instance(placed(0.0)).unwrap();
    scene.set_material_overrides(id, &[Some(lamp)]).unwrap();
    scene.set_instance(id, placed(0.5)).unwrap();
    let image = Setup::front().samples(1).bounces(0).of(&scene);
    assert_eq!([image.at(4, 8), image.at(12, 8)], [Vec3::ZERO, Vec3::X]);

    assert!(scene.set_material_overrides(id, &[None, None]).is_err());
    assert!(scene.set_material_overrides(id, &[Some(MaterialId(9))]).is_err());
    let shape = Geometry::Shape(sphere(1.0), MaterialId(0));
    scene.set_instance(id, Instance::new(shape, DAffine3::IDENTITY)).unwrap();
    assert_eq!(scene.material_overrides(id), []);
}

#[test]
fn hidden_and_removed_things_are_absent() {
    let (stage, palette) = stage();
    let full = stage
        .clone()
        .with_part(square(0.7), palette[6].clone(), at(0.0, 0.0, 1.0))
        .with_shape(sphere(30.0), palette[7].clone(), DAffine3::IDENTITY)
        .with_light(Light::directional(Vec3::NEG_Z, Vec3::ONE));
    let (mut hidden, mut removed) = (full.clone(), full.clone());
    let hide = |scene: &mut Scene, hidden| {
        scene.set_mesh_hidden(MeshId(2), hidden).unwrap();
        scene.set_instance_hidden(InstanceId(3), hidden).unwrap();
        scene.set_light_hidden(LightId(1), hidden).unwrap();
    };
    hide(&mut hidden, true);
    let mut shown = hidden.clone();
    hide(&mut shown, false);
    removed.remove_mesh(MeshId(2)).unwrap();
    removed.remove_instance(InstanceId(3)).unwrap();
    removed.remove_light(LightId(1)).unwrap();

    let (mut renderer, mut setup) = (Renderer::new(gpu()).unwrap(), setup());
    for primary in [Primary::Traced, Primary::Rasterised] {
        setup.settings.primary = primary;
        let (with, without) = (setup.on(&mut renderer, &full).unwrap(), setup.of(&stage));
        assert!(with.pixels != without.pixels);
        for (scene, want) in [(&hidden, &without), (&shown, &with), (&removed, &without)] {
            assert!(setup.on(&mut renderer, scene).unwrap().pixels == want.pixels, "{primary:?}");
        }
    }
    for scene in [&hidden, &removed] {
        assert_eq!(scene.bounds(), stage.bounds());
        assert_eq!(scene.visible_instances().count(), 2);
    }
}

#[test]
fn queries_keep_their_instance_numbers_and_a_removed_mesh_frees_its_memory() {
    let mut scene = Scene::new()
        .with_part(ball(20), grey(0.5), at(0.0, 0.0, 3.0))
        .with_shape(sphere(1.0), grey(0.5), at(0.0, 0.0, 6.0))
        .with_part(square(1.0), grey(0.5), at(0.0, 0.0, 9.0));
    let mut caster = RayCaster::new(gpu(), &scene).unwrap();
    let mut first_hit = |scene: &Scene| {
        caster.sync(scene).unwrap();
        let hits = block_on(caster.closest_hits(&[Ray::new(Vec3::X * 0.1, Vec3::Z)])).unwrap();
        (hits[0].instance, caster.scene_stats().triangle_bytes)
    };
    let (square_bytes, whole) = (2 * 48, first_hit(&scene));
    assert!(whole.0 == 0 && whole.1 > 100 * square_bytes);
    scene.set_mesh_hidden(MeshId(0), true).unwrap();
    assert_eq!(first_hit(&scene), (1, square_bytes));
    scene.set_mesh_hidden(MeshId(0), false).unwrap();
    assert_eq!(first_hit(&scene).0, 0);

    let ball = Arc::downgrade(scene.shared_meshes().next().unwrap().1);
    scene.remove_mesh(MeshId(0)).unwrap();
    scene.remove_instance(InstanceId(1)).unwrap();
    assert_eq!(first_hit(&scene), (2, square_bytes));
    assert_eq!(ball.strong_count(), 0);
}

#[test]
fn a_removed_id_is_an_error_and_is_never_used_again() {
    let (mut scene, _) = stage();
    let (mesh, instance, light) = (MeshId(0), InstanceId(0), LightId(0));
    let (old_mesh, old_instance) = (scene.mesh(mesh).clone(), scene.instance(instance).clone());
    let old_light = scene.light(light).clone();
    scene.remove_mesh(mesh).unwrap();
    scene.remove_light(light).unwrap();
    assert_eq!(scene.add_mesh(old_mesh.clone()).unwrap(), MeshId(2));
    assert_eq!(scene.add_light(old_light.clone()).unwrap(), LightId(1));
    assert_eq!(scene.instances().len(), 1);
    assert_eq!(scene.instances().map(|(id, _)| id).collect::<Vec<_>>(), [InstanceId(1)]);
    assert!(scene.bounds_of(&old_instance).unwrap().is_empty());
    assert_eq!(scene.materials_of(&old_instance), []);
    for outcome in [
        scene.try_mesh(mesh).map(drop),
        scene.try_instance(instance).map(drop),
        scene.try_light(light).map(drop),
        scene.set_mesh(mesh, old_mesh),
        scene.set_light(light, old_light),
        scene.set_instance(instance, scene.instance(InstanceId(1)).clone()),
        scene.add_instance(old_instance).map(drop),
        scene.set_material_overrides(instance, &[]),
        scene.set_mesh_hidden(mesh, true),
        scene.set_instance_hidden(instance, true),
        scene.set_light_hidden(light, true),
        scene.remove_mesh(mesh),
        scene.remove_instance(instance),
        scene.remove_light(light),
    ] {
        let error = outcome.unwrap_err().to_string();
        assert!(error.ends_with("0 was removed from this scene"), "{error}");
    }
}

#[cfg(feature = "import-core")]
#[test]
fn merging_and_animating_skip_what_was_removed() {
    let (mut model, _) = stage();
    model.remove_mesh(MeshId(0)).unwrap();
    model.remove_light(LightId(0)).unwrap();
    model.set_instance_hidden(InstanceId(1), true).unwrap();
    model.set_material_overrides(InstanceId(1), &[Some(MaterialId(3))]).unwrap();
    let mut scene = Scene::new().with_part(square(1.0), grey(0.5), DAffine3::IDENTITY);
    let mut prototype = scene.take_meshes(model, 1);
    let contents = scene.absorb(&mut prototype, None, &mut Default::default());
    scene.place(&contents, DAffine3::IDENTITY, true).unwrap();

    scene.reshape_mesh(1, Mesh::new(vec![ball(2)]).unwrap()).unwrap();
    scene.edit_light(0, |light| light.position = DVec3::ONE).unwrap();
    scene.move_instance(1, at(1.0, 0.0, 0.0)).unwrap();
    scene.move_instance(2, at(2.0, 0.0, 0.0)).unwrap();
    let placed: Vec<_> =
        scene.instances().map(|(id, at)| (id.0, at.transform.translation.x)).collect();
    assert_eq!(placed, [(0, 0.0), (2, 2.0)]);
    assert_eq!((scene.meshes().len(), scene.lights().len()), (2, 0));
    assert_eq!(scene.instance(InstanceId(2)).geometry, Geometry::Mesh(MeshId(2)));
    assert_eq!(scene.rendered_materials(InstanceId(2)), [MaterialId(4)]);
    assert!(scene.is_instance_hidden(InstanceId(2)));
}
