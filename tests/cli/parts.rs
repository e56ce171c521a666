//! Smoothing, solid glass, material presets, assemblies, and the objects of a model.

use std::f32::consts::{FRAC_PI_2, TAU};

use rayfront::glam::{Vec2, Vec3};
use rayfront::import::{self, Imported};
use rayfront::*;
use serde_json::{Value, json};

use crate::samples::{SQUARE_OBJ, SQUARE_PLY, assert_warns, material, part};
use crate::support::*;

type Triangles = Vec<[Vec3; 3]>;

/// Turns a profile of radii and heights about +Y. One that runs upwards faces out.
fn lathe(profile: &[Vec2], sides: u32) -> Triangles {
    // The last column is at a full turn, and so differs from the first by rounding.
    let at = |point: Vec2, side: u32| {
        let (sine, cosine) = (TAU * side as f32 / sides as f32).sin_cos();
        Vec3::new(point.x * sine, point.y, point.x * cosine)
    };
    let quad = |pair: &[Vec2], side| {
        let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(i, j)| at(pair[i], side + j));
        [[a, b, c], [a, c, d]]
    };
    profile.windows(2).flat_map(|pair| (0..sides).flat_map(move |side| quad(pair, side))).collect()
}

fn cylinder(radius: f32, height: f32, sides: u32) -> Triangles {
    let profile = [(0.0, 0.0), (radius, 0.0), (radius, height), (0.0, height)];
    lathe(&profile.map(Vec2::from), sides)
}

fn moved(triangles: Triangles, by: Vec3) -> Triangles {
    triangles.into_iter().map(|corners| corners.map(|corner| corner + by)).collect()
}

fn inside_out(triangles: Triangles) -> Triangles {
    triangles.into_iter().map(|[a, b, c]| [a, c, b]).collect()
}

fn stl(triangles: &Triangles) -> Vec<u8> {
    let facet = |corners: &[Vec3; 3]| [&[0; 12], bytemuck::bytes_of(corners), &[0; 2]].concat();
    let header = [0; 80].into_iter().chain((triangles.len() as u32).to_le_bytes());
    header.chain(triangles.iter().flat_map(facet)).collect()
}

/// One mesh of thin, tinted "Crystal", which these nodes place.
fn gltf(triangles: &Triangles, nodes: Value) -> Vec<u8> {
    let bytes: &[u8] = bytemuck::cast_slice(triangles);
    let document = json!({
        "asset": {"version": "2.0"},
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{
            "name": "Crystal",
            "pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0.5, 1], "metallicFactor": 0},
            "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}},
        }],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3 * triangles.len(), "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
        "buffers": [{"byteLength": bytes.len(), "uri": data_uri(bytes)}],
    });
    document.to_string().into()
}

fn read(name: &str, bytes: impl AsRef<[u8]>, options: Value) -> Imported {
    let overrides: Overrides = serde_json::from_value(options).unwrap();
    let nothing = |_: &str| Err(std::io::ErrorKind::NotFound.into());
    import::from_bytes(name, bytes.as_ref(), &nothing, &overrides.into()).unwrap()
}

fn triangles_of(part: &Part) -> Triangles {
    part.triangles.iter().map(|own| own.map(|index| part.positions[index as usize])).collect()
}

/// Each corner's position and normal, with its triangle's own normal. Slivers are left out.
fn corners(part: &Part) -> Vec<[Vec3; 3]> {
    let of_triangle = |(indices, [a, b, c]): (&[u32; 3], [Vec3; 3])| {
        let flat = Some((b - a).cross(c - a)).filter(|area| area.length() > 1e-5)?.normalize();
        Some(indices.map(|i| [part.positions[i as usize], part.normals[i as usize], flat]))
    };
    part.triangles.iter().zip(triangles_of(part)).filter_map(of_triangle).flatten().collect()
}

fn outwards(position: Vec3) -> Vec3 {
    position.with_y(0.0).normalize()
}

#[test]
fn a_cylinder_gets_round_sides_and_flat_ends_however_it_is_wound() {
    let mut triangles = cylinder(1.0, 40.0, 24);
    triangles.iter_mut().step_by(5).for_each(|corners| corners.swap(1, 2));
    let imported = read("a.stl", stl(&triangles), json!({}));
    assert_eq!(triangles_of(part(&imported)), triangles);
    for [position, normal, flat] in corners(part(&imported)) {
        let side = || outwards(position) * outwards(position).dot(flat).signum();
        let want = if flat.y.abs() > 0.5 { flat } else { side() };
        assert!(normal.abs_diff_eq(want, 1e-4), "{normal} at {position}");
    }

    let is_smooth = |sides, options| {
        !part(&read("a.stl", stl(&cylinder(1.0, 1.0, sides)), options)).normals.is_empty()
    };
    assert!(is_smooth(13, json!({})) && is_smooth(8, json!({"smooth": 46})));
    assert!(!is_smooth(12, json!({})) && !is_smooth(24, json!({"smooth": "off"})));
}

#[test]
fn faces_beside_a_fillet_keep_their_shape() {
    let arc = (0..=4).map(|step| Vec2::from_angle(FRAC_PI_2 * step as f32 / 4.0) * 0.5 + 9.5);
    let profile: Vec<_> =
        [Vec2::new(10.0, 0.0)].into_iter().chain(arc).chain([Vec2::new(0.0, 10.0)]).collect();
    let imported = read("a.stl", stl(&lathe(&profile, 48)), json!({}));
    for [position, normal, _] in corners(part(&imported)) {
        let (want, tolerance) = match position.y {
            ..9.501 => (outwards(position), 1e-4),
            9.999.. => (Vec3::Y, 1e-4),
            _ => ((position - (outwards(position) + Vec3::Y) * 9.5).normalize(), 0.01),
        };
        assert!(normal.abs_diff_eq(want, tolerance), "{normal} at {position}");
    }
}

#[test]
fn other_formats_are_smoothed_only_when_asked() {
    let model = gltf(&cylinder(1.0, 1.0, 24), json!([{"mesh": 0}]));
    assert!(part(&read("a.gltf", &model, json!({}))).normals.is_empty());
    assert!(!part(&read("a.gltf", &model, json!({"smooth": 30}))).normals.is_empty());
    let unused = read("a.obj", SQUARE_OBJ, json!({"smooth": 30})).options_without_effect(None);
    assert!(unused[0].starts_with("--smooth has no effect"), "{unused:?}");
}

#[test]
fn smoothed_and_flat_samples_are_never_mixed() {
    let folder = Folder::new();
    folder.write("a.stl", stl(&cylinder(1.0, 1.0, 24)));
    let job = "render a.stl --size 8x6 --spp 2 --max-bounces 1 --denoise off";
    folder.fails(&format!("{job} --sample-range 0..1 -o smooth.exr"), 0, &["add --up z"]);
    folder.succeeds(&format!("{job} --smooth off --sample-range 1..2 -o part.exr"));
    folder.fails("merge smooth.exr part.exr -o out.exr", 1, &["smooth is unset, not 30"]);

    // The first release made no note of smoothing either.
    folder.succeeds(&format!("{job} --smooth off --checkpoint saved -o flat.exr"));
    assert_eq!(Metadata::of_file(folder.path("flat.exr")).unwrap().get("smooth"), None);
    folder.fails(
        &format!("{job} --checkpoint saved -o on.exr"),
        0,
        &["resuming", "earlier release"],
    );
    assert_eq!(folder.radiance("on.exr"), folder.radiance("flat.exr"));
    folder.fails(
        &format!("{job} --smooth 30 --checkpoint saved -o on.exr"),
        1,
        &["another render"],
    );
}

fn volume(triangles: &[[Vec3; 3]]) -> f32 {
    triangles.iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum()
}

#[test]
fn only_thin_glass_around_a_body_gets_a_warning() {
    let (block, open) = (cylinder(1.0, 1.0, 4), lathe(&[Vec2::X, Vec2::ONE], 8));
    let with = |triangles: &Triangles, scale: [f32; 3], options| {
        read("a.gltf", gltf(triangles, json!([{"mesh": 0, "scale": scale}])), options)
    };
    assert_warns(&with(&block, [1.0; 3], json!({})), &["'Crystal' is thin glass"]);
    let two_sided = [open.clone(), inside_out(open.clone())].concat();
    for (triangles, scale) in
        [(&block, [1.0, 0.01, 1.0]), (&open, [1.0; 3]), (&two_sided, [1.0; 3])]
    {
        assert_eq!(with(triangles, scale, json!({})).warnings, [""; 0]);
        let asked = with(triangles, scale, json!({"solid_glass": true}));
        assert!(material(&asked).volume.is_none());
        assert!(asked.options_without_effect(None)[0].starts_with("--solid-glass has no effect"));
    }
    for is_on in [true, false] {
        assert_eq!(with(&block, [1.0; 3], json!({"solid_glass": is_on})).warnings, [""; 0]);
    }
}

#[test]
fn solid_glass_faces_outwards_and_keeps_its_cavities_and_sheets() {
    // Square prisms, whose volume is twice the squared radius times the height.
    let cavity = inside_out(moved(cylinder(1.0, 1.0, 4), Vec3::Y));
    let hollow = [cylinder(2.0, 3.0, 4), cavity].concat();
    let mut patchy = hollow.clone();
    patchy.iter_mut().step_by(7).for_each(|corners| corners.swap(1, 2));
    let sheet = moved(lathe(&[Vec2::X, Vec2::ONE], 8), 9.0 * Vec3::X);
    for body in [hollow.clone(), inside_out(hollow), patchy] {
        let model = gltf(&[body, sheet.clone()].concat(), json!([{"mesh": 0}]));
        let scene = read("a.gltf", model, json!({"solid_glass": true})).scene;
        let [solid, thin] = scene.meshes().next().unwrap().1.parts() else { panic!() };
        assert!((volume(&triangles_of(solid)) - 22.0).abs() < 1e-3);
        assert_eq!(triangles_of(thin), sheet);
        let [solid, thin] = [solid, thin].map(|part| scene.material(part.material));
        assert!(solid.volume.is_some() && thin.volume.is_none());
        assert_eq!(solid.base_colour, thin.base_colour);
    }
}

#[test]
fn presets_are_found_by_any_spelling_and_have_their_physical_values() {
    for preset in Material::presets() {
        assert_eq!(Material::preset(&preset.name.to_uppercase()), Some(preset.clone()));
        Scene::new().add_material(preset).unwrap();
    }
    let name = |text| Material::preset(text).unwrap().name;
    assert_eq!(name("Aluminum, brushed"), "brushed-aluminium");
    assert_eq!(name("polished_stainless_steel"), "polished-stainless");
    // Rakić gives aluminium n = 0.96 and k = 6.69 at 550 nm.
    let reflectance = (0.04f32.powi(2) + 6.69 * 6.69) / (1.96 * 1.96 + 6.69 * 6.69);
    assert!((Material::preset("aluminium").unwrap().base_colour.y - reflectance).abs() < 0.01);
    // Diamond's index is 2.4354 at 486 nm and 2.4099 at 656 nm.
    let diamond = Material::preset("diamond").unwrap();
    assert!(((diamond.ior - 1.0) * diamond.dispersion / 20.0 - 0.0255).abs() < 5e-4);
}

#[test]
fn a_material_and_a_colour_replace_those_of_the_model() {
    let painted = read("a.ply", SQUARE_PLY, json!({"material": "car paint", "color": "#00ff00"}));
    assert!(part(&painted).colours.is_empty());
    assert_eq!((material(&painted).base_colour, material(&painted).clearcoat), (Vec3::Y, 1.0));
    let tinted = read("a.obj", SQUARE_OBJ, json!({"material": "glass", "colour": "1,0.25,0"}));
    assert_eq!(material(&tinted).base_colour, Vec3::new(1.0, 0.5, 0.0), "it tints twice");

    let folder = with_square();
    let job = "render square.glb -o a.png --dry-run";
    folder.succeeds(&format!("{job} --material rubber --color 102030"));
    folder.fails(&format!("{job} --material stell"), 2, &["--material", "did you mean `steel`?"]);
    folder.fails(&format!("{job} --material wood"), 2, &["powder-coat", "brushed-"]);
    folder.fails(&format!("{job} --smooth 181"), 2, &["--smooth", "at most 180"]);
}

/// Opens a scene file that places three glass objects, "Left", "Middle" and "Right".
fn with_objects(keys: &str) -> (Folder, Result<Imported>) {
    let folder = Folder::new();
    let node = |name, x| json!({"mesh": 0, "name": name, "translation": [x, 0, 0]});
    let nodes = json!([node("Left", -3), node("Middle", 0), node("Right", 3)]);
    folder.write("a.gltf", gltf(&cylinder(1.0, 1.0, 4), nodes));
    folder.write("a.toml", format!("version = 1\n[[model]]\nfile = 'a.gltf'\n{keys}"));
    let imported = import::load(folder.path("a.toml"), &Default::default());
    (folder, imported)
}

/// Each visible object's x, and its material's metallic and roughness.
fn looks(scene: &Scene) -> Vec<(f64, f32, f32)> {
    let look = |(id, instance): (_, &Instance)| {
        let material = scene.material(scene.rendered_materials(id)[0]);
        (instance.transform.translation.x, material.metallic, material.roughness)
    };
    scene.visible_instances().map(look).collect()
}

#[test]
fn objects_are_hidden_and_given_materials_where_they_stand() {
    let keys = "objects.Left.material = 'steel'\nobjects.Middle.visible = false\n\
                objects.Right.material = 'gold'\n[material.gold]\nlike = 'gold'\nroughness = 0.75";
    let imported = with_objects(keys).1.unwrap();
    assert_eq!(looks(&imported.scene), [(-3.0, 1.0, 0.3), (3.0, 1.0, 0.75)]);
    assert_eq!(imported.warnings, [""; 0], "no thin glass is left");
    assert_warns(&with_objects("objects.Left.visible = false").1.unwrap(), &["--solid-glass"]);
    assert_eq!(with_objects("solid_glass = true").1.unwrap().warnings, [""; 0]);

    for (keys, advice) in [
        ("objects.Midle.visible = false", "unknown object `Midle`; did you mean `Middle`?"),
        ("objects.Left.material = 'diamnd'", "unknown material `diamnd`; did you mean `diamond`?"),
        ("objects.Left.visibel = false", "did you mean `visible`?"),
        ("materials.Crystal.like = 'rubyy'", "unknown preset `rubyy`; did you mean `ruby`?"),
    ] {
        let error = with_objects(keys).1.unwrap_err().to_string();
        assert!(error.contains("line 4") && error.contains(advice), "{error}");
    }
}

#[test]
fn hiding_and_materials_are_saved() {
    let (folder, imported) =
        with_objects("objects.Left.visible = false\nobjects.Middle.material = 'steel'");
    let imported = imported.unwrap();
    let mut document = imported.edit(1.0).unwrap();
    let scene = &mut document.scene;
    let ids: Vec<_> = scene.instances().map(|(id, _)| id).collect();
    let rubber = scene.add_material(Material::preset("rubber").unwrap()).unwrap();
    scene.set_instance_hidden(ids[0], false).unwrap();
    scene.set_material_overrides(ids[0], &[Some(rubber)]).unwrap();
    scene.set_instance_hidden(ids[2], true).unwrap();
    folder.write("b.toml", imported.scene_file("a.toml", &document, &str::to_owned).unwrap());
    let saved = import::load(folder.path("b.toml"), &Default::default()).unwrap();
    assert_eq!(looks(&saved.scene), [(-3.0, 0.0, 0.7), (0.0, 1.0, 0.3)]);
}

#[test]
fn several_files_make_an_assembly() {
    let folder = Folder::new();
    let pin = |height| stl(&moved(cylinder(1.0, height, 4), 5.0 * Vec3::X));
    folder.write("base.obj", format!("mtllib base.mtl\n{SQUARE_OBJ}"));
    folder.write("base.mtl", "newmtl plain\n");
    folder.write("pin.stl", pin(7.0));
    let info: Value =
        serde_json::from_str(&folder.succeeds("info base.obj pin.stl --json")).unwrap();
    assert_eq!(info["object_names"], json!(["base", "pin"]));
    assert_eq!(info["bounds"][1], json!([6.0, 7.0, 1.0]));

    let load = |names: [&str; 2]| {
        import::load_assembly(&names.map(|name| folder.path(name)), &Default::default()).unwrap()
    };
    let imported = load(["base.obj", "pin.stl"]);
    assert_ne!(imported.digest, load(["pin.stl", "base.obj"]).digest);
    let document = imported.edit(1.0).unwrap();
    folder.write("a.toml", imported.scene_file("assembly", &document, &str::to_owned).unwrap());
    let saved = import::load(folder.path("a.toml"), &Default::default()).unwrap();
    assert_eq!(saved.scene.bounds(), imported.scene.bounds());
    folder.write("pin.stl", pin(6.0));
    assert_ne!(imported.digest, load(["base.obj", "pin.stl"]).digest);

    let job = "render -o a.png --dry-run base.obj";
    for input in ["base.obj", "base.mtl", "pin.stl"] {
        folder.fails(&format!("{job} pin.stl --stats {input}"), 1, &["one of the scene's files"]);
    }
    folder.fails(&format!("{job} gone.stl"), 1, &["cannot read gone.stl"]);
    folder.fails(&format!("{job} a.toml"), 1, &["a.toml: a scene file cannot be part"]);
}

#[test]
fn info_lists_names_and_shortens_long_lists() {
    let folder = Folder::new();
    let nodes = (0..40).map(|index| json!({"mesh": 0, "name": format!("Bead\u{1b}\n{index}")}));
    folder.write("a.gltf", gltf(&cylinder(1.0, 1.0, 4), nodes.collect()));
    let text = folder.succeeds("info a.gltf");
    for line in [r"object     29 Bead\u{1b}\n29", "object     and 10 more", "material   0 Crystal"]
    {
        assert!(text.contains(line), "{text}");
    }
    let info: Value = serde_json::from_str(&folder.succeeds("info a.gltf --json")).unwrap();
    assert_eq!(info["object_names"][39], "Bead\u{1b}\n39");
}
