//! Round trips through the glTF importer.

use glam::{Affine2, DAffine3, DMat3, DVec3, Vec2, Vec3, Vec4};
use serde_json::Value;

use super::{BakedMesh, Baking, Map, glb, left_out};
use crate::import::{Options, from_bytes};
use crate::scene::{
    AlphaMode, Bitmap, Camera, Environment, Geometry, Instance, InstanceId, Light, LightKind,
    Material, Mesh, Part, Projection, Scene, Shape, Texture, TextureSlot, Volume, Wrap,
    tessellated,
};
use crate::unwrap::{own_uvs, unwrap};

const UNBAKED: Baking = Baking { objects: Vec::new(), map: None, is_occlusion: false };
const FIRST: InstanceId = InstanceId(0);

/// The file as the importer reads it, and its JSON.
fn written(scene: &Scene, baking: &Baking) -> (Scene, Value) {
    let bytes = glb(scene, baking).unwrap();
    let options = Options { occlusion_maps: true, ..Options::default() };
    let imported = from_bytes("baked.glb", &bytes, &|_| unreachable!(), &options).unwrap();
    // The importer reads two UV sets, and a lightmap may have had to take a third.
    assert!(imported.warnings.iter().all(|text| text.contains("UV sets past the first two")));
    let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
    assert_eq!(word(8), bytes.len());
    (imported.scene, serde_json::from_slice(&bytes[20..20 + word(12)]).unwrap())
}

/// Instances of one cube with eight vertices, one for each transform.
fn cubes(material: Material, transforms: &[DAffine3]) -> Scene {
    let mut scene = Scene::new();
    scene.add_bitmap(Bitmap::new([2, 1], vec![[1, 2, 3, 4], [5, 6, 7, 255]]).unwrap());
    let material = scene.add_material(material).unwrap();
    let corners = (0..8).map(|i| Vec3::from([1, 2, 4].map(|bit| f32::from(i & bit != 0))));
    let quads =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let triangles = quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    let mesh = Mesh::new(vec![Part::new(corners.collect(), triangles, material)]).unwrap();
    let geometry = Geometry::Mesh(scene.add_mesh(mesh).unwrap());
    for (index, &transform) in transforms.iter().enumerate() {
        let name = format!("Cube {index}");
        scene.add_instance(Instance { name, ..Instance::new(geometry, transform) }).unwrap();
    }
    scene
}

fn part_of(scene: &Scene, instance: u32) -> &Part {
    let Geometry::Mesh(mesh) = scene.instance(InstanceId(instance)).geometry else { panic!() };
    &scene.mesh(mesh).parts()[0]
}

fn material_of(scene: &Scene, instance: u32) -> &Material {
    scene.material(part_of(scene, instance).material)
}

fn texture() -> Texture {
    Texture::new(crate::scene::BitmapId(0))
}

fn grey_png() -> Vec<u8> {
    let mut bytes = Vec::new();
    png::Encoder::new(&mut bytes, 1, 1).write_header().unwrap().write_image_data(&[77]).unwrap();
    bytes
}

#[test]
fn any_transform_survives_and_the_mesh_stays_shared() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut matrices = vec![DMat3::IDENTITY, DMat3::ZERO, DMat3::from_rotation_y(2.0)];
    for scale in [[-1.0, 2.0, 3.0], [1.0, 0.0, 1.0], [0.0, 0.0, -4.0], [1e-3, 1.0, 1e3]] {
        let scale = DMat3::from_diagonal(scale.into());
        let any = DMat3::from_cols_array(&[(); 9].map(|()| 2.0 * random.f64() - 1.0));
        matrices.extend([scale, DMat3::from_rotation_x(1.0) * scale, scale * any, any * scale]);
    }
    let far = DVec3::new(6.4e6 + 0.001, -2.0, 0.0);
    let transforms: Vec<_> =
        matrices.iter().map(|&m| DAffine3::from_mat3_translation(m, far)).collect();
    let scene = cubes(Material::default(), &transforms);
    let (read, _) = written(&scene, &UNBAKED);
    assert_eq!((read.meshes().len(), read.instances().len()), (1, transforms.len()));
    for ((_, before), (_, after)) in scene.instances().zip(read.instances()) {
        let size = before.transform.matrix3.abs().to_cols_array().into_iter().fold(1.0, f64::max);
        let [expected, found] = [before, after].map(|own| own.transform.matrix3);
        assert!(found.abs_diff_eq(expected, 1e-5 * size), "{found} is not {expected}");
        assert!(before.transform.translation.abs_diff_eq(after.transform.translation, 1e-8));
        assert_eq!(before.name, after.name);
    }
}

#[test]
fn every_factor_and_texture_of_a_material_survives() {
    let fancy = Texture {
        uv_set: 1,
        transform: Affine2::from_scale_angle_translation(Vec2::new(2.0, -3.0), 0.5, Vec2::X),
        wrap: [Wrap::Mirror, Wrap::Clamp],
        nearest: true,
        ..texture()
    };
    let slots = TextureSlot::ALL.iter().filter(|&&slot| slot != TextureSlot::SpecularGlossiness);
    let volume = Volume {
        attenuation_colour: Vec3::new(0.1, 0.2, 0.3),
        attenuation_distance: 2.0,
        scattering_albedo: Vec3::new(0.2, 0.7, 0.99),
        scattering_anisotropy: -0.4,
    };
    let layered = Material {
        name: "Layers".into(),
        alpha: 0.9,
        alpha_mode: AlphaMode::Mask(0.3),
        metallic: 0.1,
        emission: Vec3::new(8.0, 2.0, 0.5),
        normal_scale: 0.7,
        occlusion_strength: 0.6,
        specular: 0.8,
        specular_colour: Vec3::new(2.0, 1.0, 0.5),
        transmission: 0.4,
        diffuse_transmission: 0.3,
        diffuse_transmission_colour: Vec3::splat(0.2),
        volume: Some(volume),
        dispersion: 0.35,
        clearcoat: 0.45,
        clearcoat_roughness: 0.15,
        clearcoat_normal_scale: 0.25,
        sheen_colour: Vec3::splat(0.55),
        sheen_roughness: 0.65,
        anisotropy: 0.75,
        anisotropy_rotation: 1.25,
        iridescence: 0.85,
        iridescence_ior: 1.4,
        iridescence_thickness: [50.0, 700.0],
        textures: slots.map(|&slot| (slot, fancy)).collect(),
        ..Material::glass(1.7, 0.2)
    };
    let glossy = Material {
        specular_colour: Vec3::splat(12.5),
        textures: [TextureSlot::BaseColour, TextureSlot::SpecularGlossiness]
            .map(|s| (s, fancy))
            .into(),
        ..Material::default()
    };
    let blended =
        Material { alpha_mode: AlphaMode::Blend, double_sided: false, ..Material::default() };
    for material in [layered, glossy, Material { unlit: true, ..blended }] {
        let scene = cubes(material.clone(), &[DAffine3::IDENTITY]);
        let (read, _) = written(&scene, &UNBAKED);
        let mut found = material_of(&read, 0).clone();
        for texture in found.textures.values_mut() {
            assert_eq!(read.bitmap(texture.bitmap), scene.bitmap(fancy.bitmap));
            assert!(texture.transform.abs_diff_eq(fancy.transform, 1e-5));
            texture.transform = fancy.transform;
        }
        if let Some(Volume { scattering_albedo, .. }) = &mut found.volume {
            assert!(scattering_albedo.abs_diff_eq(volume.scattering_albedo, 1e-3));
            *scattering_albedo = volume.scattering_albedo;
        }
        assert_eq!(found, material);
    }
}

#[test]
fn floats_are_encoded_only_as_colours() {
    let mut scene = cubes(Material::default(), &[DAffine3::IDENTITY]);
    let half = Texture::new(scene.add_bitmap(Bitmap::from_f32([1, 1], vec![[0.5; 4]]).unwrap()));
    let textures = [(TextureSlot::BaseColour, half), (TextureSlot::Normal, half)].into();
    let material = scene.add_material(Material { textures, ..Material::default() }).unwrap();
    scene.set_material_overrides(FIRST, &[Some(material)]).unwrap();
    let (read, _) = written(&scene, &UNBAKED);
    let bitmap = |slot| read.bitmap(material_of(&read, 0).textures[&slot].bitmap);
    assert!(bitmap(TextureSlot::BaseColour).colour(0).abs_diff_eq(Vec3::splat(0.5), 4e-3));
    assert!(bitmap(TextureSlot::Normal).data(0).abs_diff_eq(Vec4::splat(0.5), 1e-4));
}

#[test]
fn attributes_shapes_and_points_survive_and_what_is_hidden_does_not() {
    let mut scene = cubes(Material::default(), &[DAffine3::IDENTITY]);
    let material = part_of(&scene, 0).material;
    scene.set_instance_hidden(FIRST, true).unwrap();
    let shape = Shape::Box { size: Vec3::new(1.0, 2.0, 3.0) };
    let mut part = tessellated(shape, material).unwrap();
    part.colours = part.uvs[0].iter().map(|uv| Vec4::new(uv.x, uv.y, 0.25, 0.5)).collect();
    part.uvs[1].reverse();
    let mut damaged = part.clone();
    (damaged.normals[0], damaged.uvs[0][0]) = (Vec3::ZERO, Vec2::NAN);
    let cloud =
        Part { radii: vec![1.0, 0.0, 1.0], ..Part::points(Vec3::AXES.into(), 1.0, material) };
    let [damaged, cloud] =
        [damaged, cloud].map(|part| scene.add_mesh(Mesh::new(vec![part]).unwrap()).unwrap());
    let shapes = [shape, Shape::Plane].map(|shape| Geometry::Shape(shape, material));
    for geometry in [Geometry::Mesh(damaged), Geometry::Mesh(cloud), shapes[0], shapes[1]] {
        scene.add_instance(Instance::new(geometry, DAffine3::IDENTITY)).unwrap();
    }
    let (read, _) = written(&scene, &UNBAKED);
    assert_eq!(read.instances().len(), 3);
    assert_eq!(format!("{:?}", part_of(&read, 0)), format!("{part:?}"));
    assert_eq!(part_of(&read, 1).positions, [Vec3::X, Vec3::Z]);
    assert_eq!(part_of(&read, 2).positions, part.positions);
}

#[test]
fn lights_and_cameras_survive() {
    let mut scene = cubes(Material::default(), &[DAffine3::IDENTITY]);
    let point = Light {
        name: "Bulb".into(),
        radius: 0.1,
        ..Light::point(DVec3::Y, Vec3::new(4.0, 2.0, 1.0))
    };
    let kind = LightKind::Spot { inner_angle: 0.2, outer_angle: 0.6 };
    let spot = Light { kind, direction: Vec3::new(0.6, 0.0, 0.8), ..point.clone() };
    let sun = Light { radius: 0.01, ..Light::directional(Vec3::NEG_Y, Vec3::ONE) };
    for light in [point, spot, sun] {
        scene.add_light(light).unwrap();
    }
    let camera =
        Camera { name: "Eye".into(), ..Camera::looking(DVec3::splat(3.0), DVec3::X).unwrap() };
    scene.add_camera(camera.clone()).unwrap();
    scene
        .add_camera(Camera { projection: Projection::Orthographic { height: 3.0 }, ..camera })
        .unwrap();
    assert_eq!(left_out(&scene), [""; 0]);
    let (read, _) = written(&scene, &UNBAKED);
    assert_eq!((read.lights().len(), read.cameras().len()), (3, 2));
    for ((_, before), (_, after)) in scene.lights().zip(read.lights()) {
        assert!(before.direction.abs_diff_eq(after.direction, 1e-6));
        assert_eq!(*before, Light { direction: before.direction, ..after.clone() });
    }
    for (before, after) in scene.cameras().iter().zip(read.cameras()) {
        assert_eq!((&before.name, before.projection), (&after.name, after.projection));
        assert_eq!(before.position, after.position);
        assert!(before.orientation.angle_between(after.orientation) < 1e-6);
    }
}

#[test]
fn lightmap_uvs_are_found_again_and_only_baked_objects_get_the_map() {
    let scene = cubes(Material::default(), &[DAffine3::IDENTITY; 3]);
    let (ids, png) = ([FIRST, InstanceId(1)], grey_png());
    let uvs = unwrap(&scene, &ids, [64; 2], 2, &mut || true).unwrap().unwrap();
    for is_occlusion in [false, true] {
        let objects =
            ids.iter().zip(&uvs).map(|(&instance, uvs)| BakedMesh { instance, uvs, colours: &[] });
        let map = Some(Map { png: &png, intensity: 2.5 });
        let (read, json) =
            written(&scene, &Baking { objects: objects.collect(), map, is_occlusion });
        assert_eq!(own_uvs(&read, &ids).unwrap(), uvs);
        let (before, after) = (part_of(&scene, 0), part_of(&read, 0));
        assert!((0..12).all(|triangle| before.corners(triangle) == after.corners(triangle)));
        assert_eq!((after.positions.len(), &after.uvs[0]), (24, &after.uvs[1]));
        assert_eq!((part_of(&read, 2).positions.len(), read.materials().len()), (8, 2));
        assert_eq!(material_of(&read, 2), &Material::default());
        let lightmap = &json["materials"][0]["extensions"]["MOZ_lightmap"];
        if is_occlusion {
            let texture = material_of(&read, 1).textures[&TextureSlot::Occlusion];
            assert_eq!((texture.uv_set, read.bitmap(texture.bitmap).pixels()[0][0]), (1, 77));
            assert!(lightmap.is_null());
        } else {
            assert_eq!(
                *lightmap,
                serde_json::json!({ "index": 0, "texCoord": 1, "intensity": 2.5 })
            );
            assert_eq!(json["extensionsUsed"][0], "MOZ_lightmap");
        }
    }
}

#[test]
fn a_lightmap_leaves_the_uvs_that_textures_need() {
    let (uvs, png) = ([[Vec2::X, Vec2::Y, Vec2::ONE]; 12], grey_png());
    for (slot, uv_set, expected) in [
        (TextureSlot::BaseColour, 0, 1),
        (TextureSlot::BaseColour, 1, 2),
        (TextureSlot::Occlusion, 1, 1),
    ] {
        let textures = [(slot, Texture { uv_set, ..texture() })].into();
        let scene = cubes(Material { textures, ..Material::default() }, &[DAffine3::IDENTITY]);
        let objects = vec![BakedMesh { instance: FIRST, uvs: &uvs, colours: &[] }];
        let map = Some(Map { png: &png, intensity: 1.0 });
        let (read, json) = written(&scene, &Baking { objects, map, is_occlusion: true });
        assert_eq!(json["materials"][0]["occlusionTexture"]["texCoord"], expected);
        let is_kept = part_of(&read, 0).uvs[uv_set as usize].iter().all(|&uv| uv == Vec2::ZERO);
        assert_eq!(is_kept, slot == TextureSlot::BaseColour);
    }
}

#[test]
fn baked_light_in_vertex_colours_is_shown_unlit_except_on_lamps() {
    let colours = [Vec3::new(0.5, 3.0, f32::NAN); 8];
    let baked = |material, colours, is_occlusion| {
        let objects = vec![BakedMesh { instance: FIRST, uvs: &[], colours }];
        (cubes(material, &[DAffine3::IDENTITY; 2]), Baking { objects, map: None, is_occlusion })
    };
    for is_occlusion in [false, true] {
        let (scene, baking) = baked(Material::default(), &colours[..], is_occlusion);
        let (read, _) = written(&scene, &baking);
        assert_eq!(part_of(&read, 0).colours, [Vec4::new(0.5, 1.0, 0.0, 1.0); 8]);
        assert_eq!([0, 1].map(|index| material_of(&read, index).unlit), [!is_occlusion, false]);
    }
    let (scene, baking) = baked(Material::lamp(Vec3::ONE), &colours, false);
    assert!(material_of(&written(&scene, &baking).0, 0).emits());
    let (scene, baking) = baked(Material::default(), &colours[1..], false);
    assert!(glb(&scene, &baking).unwrap_err().to_string().contains("'Cube 0' does not match"));
}

#[test]
fn what_is_lost_is_named_once() {
    let transform = Affine2::from_cols(Vec2::X, Vec2::ONE, Vec2::ZERO);
    let textures = [(TextureSlot::BaseColour, Texture { transform, ..texture() })].into();
    let mut scene = cubes(Material { textures, ..Material::default() }, &[DAffine3::IDENTITY]);
    let plane = Geometry::Shape(Shape::Plane, part_of(&scene, 0).material);
    for _ in 0..2 {
        scene.add_instance(Instance::new(plane, DAffine3::IDENTITY)).unwrap();
        scene.add_light(Light::disc(DVec3::Y, DVec3::ZERO, 1.0, Vec3::ONE)).unwrap();
    }
    scene
        .add_camera(Camera { projection: Projection::Equirectangular, ..Camera::default() })
        .unwrap();
    scene.set_environment(Environment::constant(Vec3::ONE)).unwrap();
    let (warnings, expected) =
        (left_out(&scene), ["planes", "shear", "softboxes", "panoramic", "environment"]);
    assert_eq!(warnings.len(), expected.len());
    assert!(warnings.iter().zip(expected).all(|(warning, word)| warning.contains(word)));
    let (read, _) = written(&scene, &UNBAKED);
    assert_eq!((read.instances().len(), read.lights().len(), read.cameras().len()), (1, 0, 0));
}
