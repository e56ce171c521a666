use std::collections::HashMap;
use std::io;

use glam::{DAffine3, DQuat, DVec3, Vec2, Vec3, dvec3};

use super::Item;
use crate::document::SceneDocument;
use crate::document::test_files;
use crate::import::{self, Archive, Imported};
use crate::scene::*;

type Files = HashMap<String, Vec<u8>>;

const SCENE: &str = r#"version = 1
render = { at = 0.5 }
camera = [{ name = "Front", position = [0, 1, 9], look_at = [0, 1, 0] }]
material.Clay = { like = "matte", textures.base_colour = "wood.png" }
shape = [{ name = "Ball", kind = "sphere", material = "Clay" }, { kind = "plane" }]
light = [{ name = "Key", kind = "rectangle", position = [0, 4, 1], look_at = [0, 0, 0] }]
model = [{ file = "models/cart.gltf", objects.Sign.position = [4, 0, 0] }, { file = "demo", scale = 0.5 }]
"#;

fn reader(files: &Files) -> impl Fn(&str) -> io::Result<Vec<u8>> + Sync {
    |path| files.get(&Archive::path_for(path)).cloned().ok_or(io::ErrorKind::NotFound.into())
}

fn open(name: &str, bytes: &[u8], files: &Files) -> crate::Result<Imported> {
    import::from_bytes(name, bytes, &reader(files), &Default::default())
}

fn cart() -> (Imported, SceneDocument) {
    let text = "version = 1\nmodel = [{ file = 'models/cart.gltf' }]";
    let imported = open("scene.toml", text.as_bytes(), &test_files::files()).unwrap();
    let document = imported.edit(1.0).unwrap();
    (imported, document)
}

/// Every row of the list with its depth, but for the materials.
fn tree(document: &SceneDocument) -> Vec<(usize, Item)> {
    let cameras = (0..document.scene.cameras().len()).map(Item::Camera);
    let top = document.top_objects().chain(document.top_lights()).chain(cameras);
    let (mut waiting, mut rows) = (Vec::from_iter(top.map(|item| (0, item))), Vec::new());
    waiting.reverse();
    while let Some((depth, item)) = waiting.pop() {
        rows.push((depth, item));
        waiting.extend(
            Vec::from_iter(document.children(item))
                .into_iter()
                .rev()
                .map(|child| (depth + 1, child)),
        );
    }
    rows
}

fn named(document: &SceneDocument, name: &str) -> Item {
    tree(document)
        .into_iter()
        .map(|row| row.1)
        .find(|&item| document.name_of(item) == name)
        .unwrap()
}

/// All that decides the picture and the list: a text for each thing, and numbers that may round otherwise.
fn described(document: &SceneDocument) -> Vec<(String, Vec<f64>)> {
    let scene = &document.scene;
    let look = |id: MaterialId| {
        let mut material = scene.material(id).clone();
        let textures = std::mem::take(&mut material.textures).into_iter();
        let textures = textures.map(|(slot, texture)| {
            (slot, scene.bitmap(texture.bitmap).pixels()[0], texture.transform)
        });
        format!("{:?} {:?}", Material { name: String::new(), ..material }, Vec::from_iter(textures))
    };
    let mut all = Vec::new();
    for (id, instance) in scene.instances() {
        let looks = Vec::from_iter(scene.rendered_materials(id).into_iter().map(look));
        let text = format!(
            "{} {:?} {} {looks:?}",
            instance.name,
            instance.visibility,
            scene.is_instance_hidden(id)
        );
        all.push((text, instance.transform.to_cols_array().into()));
    }
    for (id, light) in scene.lights() {
        let [right, _, ahead] = light.axes();
        let size = light.kind.size().map_or(Vec3::ZERO, |size| size.extend(0.0));
        let numbers =
            [light.position.as_vec3(), ahead, right * size.length(), size, light.intensity];
        let text = format!("{} {}", light.name, scene.is_light_hidden(id));
        all.push((
            text,
            numbers.into_iter().flat_map(|vector| vector.as_dvec3().to_array()).collect(),
        ));
    }
    for camera in scene.cameras().iter().filter(|camera| camera.name != "Saved view") {
        all.push((
            camera.name.clone(),
            [camera.position.to_array(), camera.forward().to_array()].concat(),
        ));
    }
    let named =
        tree(document).into_iter().filter(|row| matches!(row.1, Item::Model(_) | Item::Node(..)));
    all.extend(
        named.map(|(depth, item)| (format!("{depth} {}", document.name_of(item)), Vec::new())),
    );
    all
}

fn assert_same(got: &SceneDocument, want: &SceneDocument, context: &str) {
    let mut left = described(got);
    for (text, numbers) in described(want) {
        let size = numbers.iter().fold(1f64, |most, value| most.max(value.abs()));
        let is_it = |other: &(String, Vec<f64>)| {
            other.0 == text
                && other.1.iter().zip(&numbers).all(|(a, b)| (a - b).abs() < 1e-4 * size)
        };
        let found = left
            .iter()
            .position(is_it)
            .unwrap_or_else(|| panic!("{text} {numbers:?} is missing from\n{context}"));
        left.swap_remove(found);
    }
    assert!(left.is_empty(), "{left:?} are left over in\n{context}");
}

fn posed_at(document: &SceneDocument, seconds: f64) -> SceneDocument {
    let mut posed = document.clone();
    posed.render.at = Some(seconds);
    posed.pose().map(|()| posed).unwrap()
}

fn edit_at_random(
    document: &mut SceneDocument,
    random: &mut fastrand::Rng,
    files: &Files,
) -> crate::Result<()> {
    let rows = tree(document);
    let items = Vec::from_iter(
        (0..random.usize(1..3)).filter_map(|_| random.choice(&rows)).map(|row| row.1),
    );
    let mut material = || MaterialId(random.u32(..document.scene.materials().len() as u32));
    let (material, other) = (material(), material());
    let mut point = || dvec3(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0;
    let step = DAffine3::from_scale_rotation_translation(
        point() * 0.4 + 1.0,
        DQuat::from_scaled_axis(point()),
        point(),
    );
    let name = *random.choice(&["Wheel", "#1", "#0/Paint", "gold", "É \"x\""]).unwrap();
    let (slot, mut changed) = (
        *random.choice(&TextureSlot::ALL[..5]).unwrap(),
        document.scene.material(material).clone(),
    );
    match random.u32(..15) {
        0 => document.delete(&items),
        1 => document.set_hidden(&items, random.bool()),
        2 | 3 => document.duplicate(&items).map(drop),
        4..=6 => document.transform(&items, step),
        7 => items
            .iter()
            .find(|&&item| document.can_rename(item))
            .map_or(Ok(()), |&item| document.rename(item, name)),
        8 => document.rename(Item::Material(material), name),
        9 => document.assign(&document.surfaces_of(&items), None, material),
        10 => {
            let objects = document.surfaces_of(&items);
            let replaced = objects.first().map(|&id| document.scene.rendered_materials(id)[0]);
            document.assign(&objects, replaced, other)
        }
        11 => document.set_texture(
            material,
            slot,
            "wood.png",
            import::bitmap_from_bytes("wood.png", &files["wood.png"])?,
        ),
        12 => {
            changed.textures.pop_first();
            let from_files = changed
                .textures
                .values_mut()
                .filter(|texture| document.bitmap_files.contains_key(&texture.bitmap));
            from_files.for_each(|texture| {
                texture.transform = glam::Affine2::from_scale(Vec2::splat(3.0))
            });
            document.scene.set_material(material, Material { roughness: random.f32(), ..changed })
        }
        13 => {
            let (path, read) = ("models/cart.gltf", reader(files));
            let options = document.options_for_added_model();
            let model = import::model_from_bytes(
                path,
                &files[path],
                &|name| read(&import::beside(path, name)),
                &options,
            )?;
            document.add_model(path, model).map(drop)
        }
        _ => document.copy_material(material).map(drop),
    }
}

#[test]
fn any_edits_are_saved_and_packed_and_play_as_they_did() {
    let files = test_files::files();
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut imported = open("scene.toml", SCENE.as_bytes(), &files).unwrap();
        // Each round saves what the last one opened.
        for _ in 0..3 {
            let mut document = imported.edit(1.0).unwrap();
            for _ in 0..8 {
                let mut edited = document.clone();
                if edit_at_random(&mut edited, &mut random, &files).is_ok() {
                    document = edited;
                }
            }
            let text = imported.scene_file("scene.toml", &document, &str::to_owned).unwrap();
            let (archive, unread) =
                imported.packed("scene.toml", &document, &reader(&files)).unwrap();
            assert_eq!(unread, [""; 0]);
            let context = format!("seed {seed}:\n{text}");
            imported = open("scene.toml", text.as_bytes(), &files)
                .unwrap_or_else(|error| panic!("{error}\n{context}"));
            for again in [&imported, &open("scene.zip", &archive, &Files::new()).unwrap()] {
                assert_eq!(again.warnings, [""; 0]);
                let mut again_edited = again.edit(1.0).unwrap();
                assert_same(&again_edited, &document, &context);
                // As the command line poses it.
                again
                    .animation
                    .iter()
                    .for_each(|animation| animation.pose(&mut again_edited.scene, 1.5).unwrap());
                assert_same(&again_edited, &posed_at(&document, 1.5), &context);
            }
        }
    }
}

#[test]
fn the_list_is_the_files_tree_and_children_follow_their_parent() {
    let (imported, mut document) = cart();
    let rows = Vec::from_iter(
        tree(&document)
            .into_iter()
            .map(|(depth, item)| format!("{depth}{}", document.name_of(item))),
    );
    assert_eq!(rows.join(" "), "0cart 1Body 2Axle 3Wheel 3Wheel 2Lamp 1Sign 0Driver");
    assert_eq!(document.listed_as(Item::Object(InstanceId(0))), named(&document, "Body"));

    let (body, wheel) = (named(&document, "Body"), named(&document, "Wheel"));
    // The wheel is selected too, and must not move twice.
    document.transform(&[body, wheel], DAffine3::from_translation(DVec3::Z * 5.0)).unwrap();
    for document in [&document, &posed_at(&document, 2.0)] {
        let depths = Vec::from_iter(
            document.scene.instances().map(|(_, instance)| instance.transform.translation.z),
        );
        assert_eq!(
            (depths, document.scene.light(LightId(0)).position.z),
            (vec![5.0, 5.0, 5.0, 0.0], 5.0)
        );
    }
    let turned = posed_at(&document, 2.0).scene.instance(InstanceId(1)).transform;
    assert!(turned.matrix3.x_axis.abs_diff_eq(DVec3::Y, 1e-6), "it still turns");
    let text = imported.scene_file("scene.toml", &document, &str::to_owned).unwrap();
    assert!(
        text.contains("[model.nodes.Body]\noffset = [0.0, 0.0, 5.0]\n")
            && !text.contains("objects"),
        "{text}"
    );
}

#[test]
fn a_deleted_model_leaves_the_file_unless_its_material_is_in_use() {
    let (imported, mut document) = cart();
    let ball = Instance::new(
        Geometry::Shape(Shape::Sphere { radius: 1.0 }, MaterialId(0)),
        DAffine3::IDENTITY,
    );
    let ball = document.scene.add_instance(ball).unwrap();
    document.delete(&[Item::Model(0)]).unwrap();
    let text = imported.scene_file("scene.toml", &document, &str::to_owned).unwrap();
    assert!(text.contains("only = []") && text.contains("material = \"#0/Paint\""), "{text}");
    document.delete(&[Item::Object(ball)]).unwrap();
    let text = imported.scene_file("scene.toml", &document, &str::to_owned).unwrap();
    assert!(!text.contains("cart") && !text.contains("Driver"), "{text}");
}

#[test]
fn a_scene_names_all_the_files_that_it_lacks() {
    let mut files = test_files::files();
    files.retain(|path, _| path.ends_with(".gltf"));
    let text = format!("{SCENE}environment.file = 'sky.hdr'").replace("\"demo\"", "'chair.glb'");
    let error = open("scene.toml", text.as_bytes(), &files).unwrap_err().to_string();
    let all = "5 files are missing: 'chair.glb', 'models/../maps/paint.png', 'models/cart.bin', 'sky.hdr', 'wood.png'";
    assert!(error.starts_with("scene.toml: line 7") && error.ends_with(all), "{error}");
    let error = open("cart.gltf", &files["models/cart.gltf"], &files).unwrap_err().to_string();
    assert!(error.ends_with("2 files are missing: '../maps/paint.png', 'cart.bin'"), "{error}");
}

#[test]
fn a_mistake_in_a_new_key_gets_its_line_and_its_cause() {
    for (keys, cause) in [
        ("nodes.Axel.offset = [0, 1, 0]", "unknown node `Axel`; did you mean `Axle`?"),
        ("only = ['Wheels']", "unknown object `Wheels`"),
        ("objects.Body.materials.Pain = 'gold'", "unknown material `Pain`; did you mean `Paint`?"),
        ("objects.Body.material = '#0/Rubbr'", "unknown material `Rubbr`; did you mean `Rubber`?"),
        ("objects.Body.material = '#1/Rubber'", "unknown material `#1/Rubber`"),
        ("material = 'gold', objects.Body.materials.Paint = 'glass'", "has replaced its own"),
    ] {
        let text = format!("version = 1\nmodel = [{{ file = 'models/cart.gltf', {keys} }}]");
        let error =
            open("scene.toml", text.as_bytes(), &test_files::files()).unwrap_err().to_string();
        assert!(error.contains("line 2") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_damaged_archive_gets_a_message() {
    let (imported, document) = cart();
    let (archive, _) =
        imported.packed("scene.toml", &document, &reader(&test_files::files())).unwrap();
    let mut random = fastrand::Rng::with_seed(3);
    let error = open("scene.zip", &archive[..archive.len() / 2], &Files::new()).unwrap_err();
    assert!(error.to_string().starts_with("scene.zip: this is not a whole ZIP archive"), "{error}");
    let damaged = (0..300).map(|_| {
        let mut bytes = archive.clone();
        bytes[random.usize(..archive.len())] = random.u8(..);
        open("scene.zip", &bytes, &Files::new())
    });
    let errors = Vec::from_iter(damaged.filter_map(Result::err));
    assert!(
        errors.len() > 100
            && errors.iter().all(|error| error.to_string().starts_with("scene.zip: "))
    );
}
