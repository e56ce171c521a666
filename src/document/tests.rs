use std::io;

use glam::{DAffine3, DQuat, DVec3, Vec3, dvec3, vec3};

use super::SceneDocument;
use crate::import::{self, Imported, Sky};
use crate::scene::*;
use crate::scene_file::light::LightEntry;
use crate::scene_file::material::MaterialEntry;
use crate::settings::Mode;

const SCENE: &str = r##"version = 1
[render]
size = [320, 200]
mode = "direct"

[material."Émail"]
base_color = "#ff0000"
clearcoat = 1

[[shape]]
name = "Boîte"
kind = "box"
size = [1, 2, 3]
position = [0, 1, 0]
rotation = [0, 90, 0]
material = "Émail"

[[shape]]
kind = "plane"

[[model]]
file = "demo"
position = [10, 0, 0]
scale = 2
materials.Gold.roughness = 0.75

[[model]]
file = "demo"
position = [-10, 0, 0]
materials.Gold.roughness = 0.75

[[light]]
kind = "spot"
position = [0, 4, 0]
look_at = [0, 0, 0]
intensity = 50
"##;

const TINTED_COPIES: &str = r#"
[[model]]
file = "demo"
position = [0, 0, 10]
materials.Gold.base_colour = [0, 1, 0]

[[model]]
file = "demo"
position = [0, 0, 20]
material = "Émail"
"#;

fn read(bytes: impl AsRef<[u8]>) -> crate::Result<Imported> {
    let nothing = |_: &str| Err(io::ErrorKind::NotFound.into());
    import::from_bytes("scene.toml", bytes.as_ref(), &nothing, &Default::default())
}

fn assert_same(got: &Scene, want: &Scene) {
    assert_eq!(got.instances().len(), want.instances().len());
    for (id, instance) in want.instances() {
        let is_it = |(_, other): &(_, &Instance)| {
            other.name == instance.name && other.transform.abs_diff_eq(instance.transform, 1e-8)
        };
        let found = got.instances().find(is_it);
        let (found, _) = found.unwrap_or_else(|| panic!("{instance:?} is missing"));
        let look = |scene: &Scene, id| Material {
            name: String::new(),
            ..scene.material(scene.rendered_materials(id)[0]).clone()
        };
        assert_eq!(look(got, found), look(want, id));
    }
    assert_eq!(got.lights().len(), want.lights().len());
    for ((_, got), (_, want)) in got.lights().zip(want.lights()) {
        assert!(got.intensity.abs_diff_eq(want.intensity, 1e-4) && got.position == want.position);
    }
}

#[test]
fn entries_become_the_scene() {
    let Imported { scene, render, .. } = read(SCENE).unwrap();
    assert_eq!((render.size, render.mode), (Some([320, 200]), Some(Mode::Direct)));
    let block = scene.instance(InstanceId(0));
    assert_eq!(block.name, "Boîte");
    assert!(scene.bounds_of(block).unwrap().size().abs_diff_eq(dvec3(3.0, 2.0, 1.0), 1e-9));
    assert_eq!(scene.material(scene.materials_of(block)[0]).base_colour, Vec3::X);
    assert_eq!(scene.light(LightId(0)).direction.normalize(), Vec3::NEG_Y);

    let demo = Scene::demo();
    assert_eq!(scene.instances().len(), 2 + 2 * demo.instances().len());
    assert_eq!(scene.meshes().len(), 1, "equal models share their meshes");
    let (_, knot) = scene.instances().find(|(_, instance)| instance.name == "Knot").unwrap();
    assert_eq!(knot.transform.translation, dvec3(10.0, 2.4, -1.0));
    assert_eq!(scene.material(scene.materials_of(knot)[0]).roughness, 0.75);
}

#[test]
fn a_texture_shows_as_painted_unless_its_key_is_given() {
    let textured = |slot: &str, keys: &str| {
        let entry: MaterialEntry =
            toml::from_str(&format!("textures.{slot} = 'a.png'\n{keys}")).unwrap();
        entry.over(&Material::default(), |_| Some(BitmapId(0)))
    };
    for (slot, keys) in [
        ("base_colour", "base_colour = 1"),
        ("metallic_roughness", "metallic = 1\nroughness = 1"),
        ("emission", "emission = 1"),
        ("transmission", "transmission = 1"),
        ("diffuse_transmission", "diffuse_transmission = 1"),
        ("clearcoat", "clearcoat = 1"),
        ("clearcoat_roughness", "clearcoat_roughness = 1"),
        ("sheen_colour", "sheen_colour = 1"),
        ("sheen_roughness", "sheen_roughness = 1"),
        ("anisotropy", "anisotropy = 1"),
        ("iridescence", "iridescence = 1"),
    ] {
        assert_eq!(textured(slot, ""), textured(slot, keys), "{slot}");
        assert_ne!(textured(slot, ""), textured(slot, &keys.replace('1', "0")), "{slot}");
    }
    assert_eq!(textured("emission", "like = 'lamp'").emission, Vec3::splat(10.0));
}

#[test]
fn a_change_to_a_light_keeps_what_still_applies() {
    let over =
        |keys, base: &Light| toml::from_str::<LightEntry>(keys).unwrap().over(base, None).unwrap();
    let spot = over("cone = [5, 10]\nradius = 0.5", &Light::point(DVec3::ZERO, Vec3::ONE));
    assert_eq!(over("kind = 'spot'", &spot), spot);
    assert_eq!(over("kind = 'point'", &spot).radius, 0.5);
    assert_eq!(over("kind = 'directional'", &spot).radius, 0.0);
}

#[test]
fn it_reads_the_same_however_it_was_saved() {
    let clean = read(SCENE).unwrap().scene;
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spaced = SCENE.replace(" = ", "\t=  ").replace('\n', " \t\n  ").replace(", ", " ,");
    let crlf = SCENE.replace('\n', "\r\n");
    let marked = format!("\u{feff}{crlf}");
    let decomposed = SCENE.replacen('É', "E\u{301}", 1);
    let wide: Vec<u8> = utf16(&marked);
    for bytes in [spaced, crlf, marked, decomposed].map(Vec::from).into_iter().chain([wide]) {
        assert_same(&read(bytes).unwrap().scene, &clean);
    }
}

#[test]
fn a_mistake_gets_its_place_and_a_suggestion() {
    for (right, wrong, message) in [
        (
            "clearcoat",
            "clearcot",
            "line 8, column 1: unknown key `clearcot`; did you mean `clearcoat`?",
        ),
        ("\"box\"", "\"Box\"", "line 12, column 8: unknown name `Box`; did you mean `box`?"),
        (
            "l = \"Émail\"",
            "l = \"Email\"",
            "line 16, column 12: unknown material `Email`; did you mean `Émail`?",
        ),
        ("[[light]]", "[[lights]]", "did you mean `light`?"),
        ("materials.Gold", "materials.gold", "unknown material `gold`; did you mean `Gold`?"),
        ("\"plane\"", "“plane”", "use straight quotes"),
        ("\"demo\"", "\"C:\\models\\a.glb\"", "write paths with /"),
        ("\"demo\"", "\"chair.glb\"", "line 22, column 8: cannot read chair.glb"),
        ("\"demo\"", "\"scene.toml\"", "cannot place another scene file"),
        ("[1, 2, 3]", "[1, 2]", "line 13, column 8: expected a number, or three"),
        ("[1, 2, 3]", "0", "line 10, column 1: "),
        ("[0, 1, 0]", "[0, 1,5, 0]", "line 14, column 12: expected 3 values, found 4"),
        ("#ff0000", "red", "not a colour such as"),
        ("320", "0", "has no pixels"),
        (
            "mode =",
            "transparant =",
            "line 4, column 1: unknown key `transparant`; did you mean `transparent`?",
        ),
        (
            "\"direct\"",
            "\"dirct\"",
            "line 4, column 8: unknown name `dirct`; did you mean `direct`?",
        ),
        ("mode = \"direct\"", "noise = 2", "line 4, column 9: noise: it must be below 1"),
        ("mode = \"direct\"", "env = \"gone.hdr\"", "cannot read gone.hdr"),
        ("version = 1", "version = 2\nlater = true", "needs a newer one"),
        ("version = 1", "", "must begin with `version = 1`"),
    ] {
        let error = read(SCENE.replacen(right, wrong, 1)).map(drop).expect_err(wrong).to_string();
        assert!(error.starts_with("scene.toml: line ") && error.contains(message), "{error}");
    }
}

#[test]
fn damage_never_panics() {
    let mut random = fastrand::Rng::with_seed(4);
    let words = ["nan", "inf", "-1", "0", "1e300", "\"\"", "[]", "[0,0,0]", "\n", "é"];
    let tokens: Vec<_> = SCENE.split_inclusive([' ', '\n', '[', ',']).collect();
    let mut refused = 0;
    for _ in 0..300 {
        let mut tokens = tokens.clone();
        let at = random.usize(..tokens.len());
        let damaged =
            format!("{}{}", random.choice(words).unwrap(), tokens[at].chars().last().unwrap());
        tokens[at] = &damaged;
        refused += u32::from(read(tokens.concat()).is_err());
    }
    assert!((100..300).contains(&refused), "{refused}");
}

/// Changes a little of everything that can be saved.
fn edit(document: &mut SceneDocument, random: &mut fastrand::Rng) {
    let scene = &mut document.scene;
    let mut point = || dvec3(random.f64(), random.f64(), random.f64()) * 4.0 - 2.0;
    let turn = DAffine3::from_scale_rotation_translation(
        point(),
        DQuat::from_scaled_axis(point()),
        point(),
    );
    document.camera = Camera::looking(point() * 5.0, point()).unwrap();
    for _ in 0..4 {
        let id = InstanceId(random.u32(..scene.instances().len() as u32));
        let instance = scene.instance(id).clone();
        scene
            .set_instance(id, Instance { transform: turn * instance.transform, ..instance })
            .unwrap();
        let id = MaterialId(random.u32(..scene.materials().len() as u32));
        let volume = random
            .bool()
            .then_some(Volume { attenuation_colour: Vec3::splat(0.5), ..Volume::default() });
        let changed =
            Material { roughness: random.f32(), alpha: 0.5, volume, ..scene.material(id).clone() };
        let changed = Material { one_sided_emission: !changed.one_sided_emission, ..changed };
        scene.set_material(id, changed).unwrap();
    }
    let material =
        scene.add_material(Material { name: "Gold".into(), ..Material::glass(1.3, 0.1) }).unwrap();
    let ball = Instance::new(Geometry::Shape(Shape::Sphere { radius: 0.3 }, material), turn);
    scene.add_instance(Instance { name: "Added".into(), ..ball }).unwrap();
    scene.add_light(Light::point(DVec3::ONE, vec3(3.0, 2.0, 1.0))).unwrap();
    document.render.spp = Some(random.u32(1..100));
}

#[test]
fn a_saved_scene_opens_as_it_was_edited() {
    let mut random = fastrand::Rng::with_seed(2);
    let tinted = format!("{SCENE}{TINTED_COPIES}");
    for mut imported in [Imported::demo(), read(SCENE).unwrap(), read(tinted).unwrap()] {
        // Each round saves what the last one opened.
        for round in 0..5 {
            let mut document = imported.edit(1.5).unwrap();
            if round % 2 == 1 {
                document.sky = Sky::studio(&document.camera);
                document.sky.rotation = 0.5;
            }
            edit(&mut document, &mut random);
            let text = imported.scene_file("scene.toml", &document, &str::to_owned).unwrap();
            imported = read(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
            let again = imported.edit(1.5).unwrap();
            assert_same(&again.scene, &document.scene);
            assert_eq!(again.render, document.render);
            assert!(again.camera.position.abs_diff_eq(document.camera.position, 1e-9));
            assert!(again.camera.forward().abs_diff_eq(document.camera.forward(), 1e-9));
            let (got, want) = (again.sky.environment(), document.sky.environment());
            assert!(got.radiance == want.radiance && (got.rotation - want.rotation).abs() < 1e-5);
        }
    }
}

#[test]
fn an_edit_to_a_tinted_copy_is_saved_for_that_copy_alone() {
    let knots = |scene: &Scene| -> Vec<_> {
        let knots = scene.instances().filter(|(_, instance)| instance.name == "Knot");
        knots.map(|(id, _)| (id, scene.rendered_materials(id)[0])).collect()
    };
    let imported = read(format!("{SCENE}{TINTED_COPIES}")).unwrap();
    let mut document = imported.edit(1.0).unwrap();
    let (knot, green) = knots(&document.scene)[2];
    let coated = Material { clearcoat: 0.25, ..document.scene.material(green).clone() };
    document.scene.set_material(green, coated).unwrap();
    let saved = read(imported.scene_file("scene.toml", &document, &str::to_owned).unwrap());
    let scene = saved.unwrap().scene;
    let coats: Vec<_> = knots(&scene).iter().map(|knot| scene.material(knot.1).clearcoat).collect();
    assert_eq!(coats, [0.0, 0.0, 0.25, 1.0]);
    assert_eq!(scene.meshes().len(), 1);

    // Without its tint it has the first copy's material.
    document.scene.set_material_overrides(knot, &[]).unwrap();
    let saved = read(imported.scene_file("scene.toml", &document, &str::to_owned).unwrap());
    assert_same(&saved.unwrap().scene, &document.scene);
}

#[test]
fn the_examples_open() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/scenes");
    let files: Vec<_> =
        std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    assert!(files.len() >= 3);
    for path in files {
        let imported = import::load(&path, &Default::default()).unwrap();
        assert!(imported.warnings.is_empty() && imported.scene.is_staged(), "{}", path.display());
    }
}

#[test]
fn edits_that_a_scene_file_cannot_hold_are_refused() {
    let imported = read(SCENE).unwrap();
    let edits: [fn(&mut Scene) -> crate::Result<()>; 2] = [
        |scene| scene.set_mesh_hidden(MeshId(0), true),
        |scene| {
            let mut material = Material::default();
            let bitmap = scene.add_bitmap(Bitmap::new([1, 1], vec![[0; 4]])?);
            material.textures.insert(TextureSlot::Normal, Texture::new(bitmap));
            scene.set_material(MaterialId(0), material)
        },
    ];
    for edit in edits {
        let mut document = imported.edit(1.0).unwrap();
        edit(&mut document.scene).unwrap();
        let refusal = imported.scene_file("scene.toml", &document, &str::to_owned).unwrap_err();
        assert!(refusal.to_string().starts_with("a scene file cannot hold"), "{refusal}");
    }
}

#[test]
fn camera_and_lighting_keys_become_part_of_the_document_and_are_saved_once() {
    let keys = "[render]\nlook_from = [0, 2, 9]\nfov = 20\nenv = [1, 2, 3]\nenv_strength = 2\nlight_radius = 0.5\nground = true";
    let mut imported = read(SCENE.replace("[render]", keys)).unwrap();
    for _ in 0..2 {
        let document = imported.edit(1.0).unwrap();
        assert!(document.camera.position.abs_diff_eq(dvec3(0.0, 2.0, 9.0), 1e-9));
        assert!((document.camera.view_height() - 2.0 * 10f32.to_radians().tan()).abs() < 1e-6);
        assert_eq!(document.scene.environment().radiance, vec3(2.0, 4.0, 6.0));
        assert_eq!(document.scene.light(LightId(0)).radius, 0.5);
        let left: Vec<_> = document.render.given().map(|option| option.name()).collect();
        assert_eq!(left, ["size", "mode", "ground"]);
        imported =
            read(imported.scene_file("scene.toml", &document, &str::to_owned).unwrap()).unwrap();
    }
}
