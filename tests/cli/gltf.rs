//! The glTF importer.

use rayfront::glam::{DVec3, Vec2, Vec3};
use rayfront::import::{self, Imported, Options};
use rayfront::*;
use serde_json::{Value, json};

use crate::samples::{material, part};
use crate::support::*;

fn open(name: &str, bytes: &[u8], options: &Options) -> Result<Imported> {
    let beside = |path: &str| match path {
        "my data/ü.bin" => Ok(square_bytes()),
        _ => Err(std::io::ErrorKind::NotFound.into()),
    };
    import::from_bytes(name, bytes, &beside, options)
}

fn changed(change: impl FnOnce(&mut Value)) -> Result<Imported> {
    let mut document = square();
    change(&mut document);
    open("a.gltf", document.to_string().as_bytes(), &Options::default())
}

#[test]
fn every_way_of_saving_gives_the_same_mesh() {
    let pretty = serde_json::to_string_pretty(&square()).unwrap();
    let from_windows = format!("\u{feff}{}", pretty.replace('\n', "\r\n"));
    let options = Options::default();
    for imported in [
        open("A.GLB", &square_glb(), &options),
        open("misnamed.gltf", &square_glb(), &options),
        open("a.gltf", from_windows.as_bytes(), &options),
        changed(|d| d["buffers"][0]["uri"] = json!("my%20data/%C3%BC.bin")),
        changed(|d| d["buffers"][0]["uri"] = json!("my data\\ü.bin")),
    ] {
        let imported = imported.unwrap();
        assert_eq!(part(&imported).triangles, [[0, 1, 2], [0, 2, 3]]);
        assert_eq!(part(&imported).positions[2], Vec3::new(1.0, 1.0, 0.0));
        assert_eq!(imported.warnings, [""; 0]);
    }
}

#[test]
fn integers_may_be_written_as_decimals() {
    let imported = changed(|d| {
        d["accessors"][0]["count"] = json!(4.0);
        d["meshes"][0]["primitives"][0]["indices"] = json!(2.0);
    });
    assert_eq!(imported.unwrap().scene.meshes().next().unwrap().1.triangle_count(), 2);
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0.0}}});
    let copies = changed(|d| d["nodes"][0]["extensions"] = instancing).unwrap();
    assert_eq!(copies.scene.instances().len(), 4);
    let fraction = changed(|d| d["nodes"][0]["mesh"] = json!(0.5)).unwrap_err();
    assert!(fraction.to_string().contains("nodes[0].mesh"), "{fraction}");
}

#[test]
fn strips_fans_and_sparse_accessors() {
    let unindexed = |mode| {
        changed(|d| {
            d["meshes"][0]["primitives"][0] = json!({"attributes": {"POSITION": 0}, "mode": mode})
        })
    };
    assert_eq!(part(&unindexed(5).unwrap()).triangles, [[0, 1, 2], [1, 3, 2]]);
    assert_eq!(part(&unindexed(6).unwrap()).triangles, [[1, 2, 0], [2, 3, 0]]);
    let sparse = json!({"count": 1, "indices": {"bufferView": 0, "byteOffset": 85, "componentType": 5121}, "values": {"bufferView": 0, "byteOffset": 56}});
    assert_eq!(
        part(&changed(|d| d["accessors"][1]["sparse"] = sparse).unwrap()).uvs[0][3],
        Vec2::ONE
    );
}

#[test]
fn instances_are_depth_first_and_transforms_keep_f64() {
    let imported = changed(|d| {
        d["scenes"][0]["nodes"] = json!([2, 0]);
        d["nodes"] = json!([
            {"mesh": 0, "name": "third"},
            {"mesh": 0, "name": "second", "translation": [0.001, 0, 0]},
            {"mesh": 0, "name": "first", "children": [1], "translation": [1e7, 0, 0], "scale": [2, 2, 2]},
        ]);
    });
    let instances: Vec<_> =
        imported.unwrap().scene.instances().map(|(_, instance)| instance.clone()).collect();
    assert_eq!(instances.iter().map(|i| &i.name).collect::<Vec<_>>(), ["first", "second", "third"]);
    assert_eq!(instances[1].transform.translation, DVec3::new(1e7 + 0.002, 0.0, 0.0));
}

#[test]
fn material_extensions_and_variants() {
    let mut document = square();
    document["extensions"] =
        json!({"KHR_materials_variants": {"variants": [{"name": "Wax"}, {"name": "Old Gold"}]}});
    let mappings = json!([{"material": 1, "variants": [0]}, {"material": 2, "variants": [1]}]);
    document["meshes"][0]["primitives"][0]["extensions"] =
        json!({"KHR_materials_variants": {"mappings": mappings}});
    document["materials"].as_array_mut().unwrap().extend([
        json!({"emissiveFactor": [1, 0.5, 0], "extensions": {
            "KHR_materials_emissive_strength": {"emissiveStrength": 4},
            "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 0.1},
            "KHR_materials_volume_scatter": {"multiscatterColor": [1, 0.5, 0]},
        }}),
        json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": {"specularFactor": [1, 0.5, 0], "glossinessFactor": 0.75}}}),
    ]);
    let variant = |name: &str| {
        let mut options = Options::default();
        options.variant = Some(name.into());
        open("a.gltf", document.to_string().as_bytes(), &options)
    };
    let wax = variant("0").unwrap();
    assert_eq!(material(&wax).emission, Vec3::new(4.0, 2.0, 0.0));
    assert!(
        material(&wax)
            .volume
            .unwrap()
            .scattering_albedo
            .abs_diff_eq(Vec3::new(1.0, 0.912, 0.0), 1e-3)
    );
    let gold = variant("old gold").unwrap();
    assert_eq!((material(&gold).metallic, material(&gold).roughness), (0.0, 0.25));
    assert!((material(&gold).specular_colour * 0.04).abs_diff_eq(Vec3::new(1.0, 0.5, 0.0), 1e-6));
    assert!(variant("Teal").unwrap_err().to_string().contains("it has 'Wax', 'Old Gold'"));
}

#[test]
fn what_can_be_left_out_is_a_warning() {
    let imported = changed(|d| {
        d["extensionsUsed"] = json!(["ACME_sparkle"]);
        d["images"] = json!([{"uri": "gone.png"}]);
        d["textures"] = json!([{"source": 0}]);
        d["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
        d["meshes"][0]["primitives"]
            .as_array_mut()
            .unwrap()
            .push(json!({"attributes": {"POSITION": 0}, "mode": 1}));
    });
    let warnings = imported.unwrap().warnings.join("\n");
    assert!(
        ["ACME_sparkle", "gone.png", "lines"].iter().all(|word| warnings.contains(word)),
        "{warnings}"
    );
}

#[test]
fn broken_files_name_themselves_and_the_cause() {
    let glb = square_glb();
    let raw = |bytes: &[u8]| open("a.gltf", bytes, &Options::default());
    for (outcome, cause) in [
        (raw(b""), "empty"),
        (raw(&glb[..glb.len() - 9]), "cut off"),
        (raw(b"version https://git-lfs.github.com/spec/v1\n"), "Git LFS"),
        (raw(b"<html>"), "not glTF's JSON"),
        (changed(|d| d["asset"]["version"] = json!("1.0")), "only glTF 2"),
        (changed(|d| d["nodes"][0]["mesh"] = json!("x")), "nodes[0].mesh"),
        (changed(|d| d["nodes"][0]["mesh"] = json!(7)), "no mesh 7"),
        (changed(|d| d["nodes"][0]["children"] = json!([0])), "cycle"),
        (raw(br#"{"asset": {"version": "2.0"}, "nodes": [{"children": [0]}]}"#), "cycle"),
        (changed(|d| d["nodes"][0]["scale"] = json!([1e300, 1, 1])), "not finite"),
        (changed(|d| d["buffers"][0]["uri"] = json!("lost.bin")), "lost.bin"),
        (changed(|d| d["buffers"][0]["uri"] = json!("https://example.com/a.bin")), "is a URL"),
        (changed(|d| d["accessors"][0]["count"] = json!(4_000_000_000u64)), "do not fit"),
        (changed(|d| d["accessors"][2]["byteOffset"] = json!(0)), "past the 4 vertices"),
        (changed(|d| d["extensionsRequired"] = json!(["ACME_x"])), "ACME_x"),
        (changed(|d| d["materials"][0]["alphaMode"] = json!(3)), "materials[0]: alphaMode"),
        (changed(|d| d["scenes"][0]["nodes"] = json!([])), "no triangles"),
    ] {
        let message = outcome.unwrap_err().to_string();
        assert!(message.starts_with("a.gltf: ") && message.contains(cause), "{message}");
    }
}
