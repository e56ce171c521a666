//! Models in ZIP archives, and formats that are not read.

use std::io::{Cursor, Write};

use rayfront::TextureSlot;
use rayfront::import::Imported;
use serde_json::Value;
use zip::write::SimpleFileOptions;

use crate::damage::{opens, survives};
use crate::samples::*;
use crate::support::{Folder, square_glb};

const RED: [u8; 4] = [200, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 200, 255];
const OBJ: &[u8] =
    b"mtllib m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n";
const SQUARE: &[u8] = SQUARE_OBJ.as_bytes();

pub fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        zip.start_file(*path, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn open_zip(files: &[(&str, &[u8])]) -> rayfront::Result<Imported> {
    open("a.zip", zipped(files))
}

/// Overwrites the bytes at an offset from each place that begins with `mark`.
fn patched(mut bytes: Vec<u8>, mark: &[u8], offset: usize, new: &[u8]) -> Vec<u8> {
    for at in 0..bytes.len() {
        if bytes[at..].starts_with(mark) {
            bytes[at + offset..][..new.len()].copy_from_slice(new);
        }
    }
    bytes
}

/// Sets a field of each file's entry in the archive's directory.
fn with_field(archive: Vec<u8>, offset: usize, value: &[u8]) -> Vec<u8> {
    patched(archive, b"PK\x01\x02", offset, value)
}

fn library(texture: impl AsRef<[u8]>) -> Vec<u8> {
    [b"newmtl m\nmap_Kd ", texture.as_ref()].concat()
}

#[track_caller]
fn assert_is_red(imported: &Imported) {
    assert_warns(imported, &[]);
    assert_eq!(texels(imported, TextureSlot::BaseColour), [RED]);
}

#[test]
fn a_model_finds_its_textures_as_sites_pack_them() {
    let (red, blue) = (png(1, &[RED]), png(1, &[BLUE]));
    for (named, stored, decoy) in [
        ("maps/Wood.png", "Chair/maps/wood.PNG", "Chair/wood.png"),
        ("../wood.png", "wood.png", "Chair/wood.png"),
        (r"C:\work\oak\wood.png", "Textures/oak/wood.png", "Chair/pine/wood.png"),
        ("wood.png", "Chair/Textures/wood.png", "Other/wood.png"),
        ("old wood.tga", "textures/old_wood.tga.png", "textures/old_wood.txt"),
        ("wood.jpg", "textures/wood.jpeg", "__MACOSX/Chair/wood.jpg"),
    ] {
        let imported = open_zip(&[
            (decoy, &blue),
            ("__MACOSX/Chair/._chair.obj", b"\0\x05\x16\x07"),
            ("Chair/._chair.obj", b"\0\x05\x16\x07"),
            ("Chair/chair.obj", OBJ),
            ("Chair/m.mtl", &library(named)),
            (stored, &red),
        ]);
        let imported = imported.unwrap();
        assert_is_red(&imported);
        assert_eq!(imported.scene.instances().next().unwrap().1.name, "chair");
    }
}

#[test]
fn the_model_or_its_textures_may_be_in_an_inner_archive() {
    let (red, library) = (png(1, &[RED]), library("/home/author/wood.png"));
    let source = zipped(&[("chair.obj", OBJ), ("m.mtl", &library)]);
    let files = [("source/chair.zip", &source[..]), ("textures/wood.png", &red)];
    assert_is_red(&open_zip(&files).unwrap());

    let inner = zipped(&[("wood.png", &red), ("draft.obj", SQUARE)]);
    let files =
        [("chair.obj", OBJ), ("m.mtl", &library), ("maps.zip", &inner), ("broken.zip", b"PK")];
    assert_is_red(&open_zip(&files).unwrap());
}

#[test]
fn a_name_in_a_legacy_code_page_is_found_by_its_bytes_or_its_letters() {
    let shift_jis = b"\x96\xd8\x96\xda.png";
    for (stored, named) in [
        (shift_jis, &shift_jis[..]),
        (shift_jis, "木目.png".as_bytes()),
        (b"\xa4\xe3\xa1\x31.png", "дуб1.png".as_bytes()),
        (b"gr\x81n.png", "maps/grün.png".as_bytes()),
    ] {
        let red = png(1, &[RED]);
        let archive = zipped(&[("a.obj", OBJ), ("m.mtl", &library(named)), ("NAME.png", &red)]);
        assert_is_red(&open("a.zip", patched(archive, b"NAME.png", 0, stored)).unwrap());
    }
}

#[test]
fn no_name_leads_out_of_an_archive() {
    let folder = Folder::new();
    folder.write("wood.png", png(1, &[RED]));
    for named in ["wood.png", "../wood.png", &folder.path("wood.png").to_string_lossy()] {
        folder.write("a.zip", zipped(&[("../../a.obj", OBJ), ("/m.mtl", &library(named))]));
        let imported = rayfront::import::load(folder.path("a.zip"), &Default::default()).unwrap();
        assert_warns(&imported, &["it is not in the archive"]);
        assert_eq!(imported.files, [folder.path("a.zip")]);
    }
}

#[test]
fn a_scene_file_wins_and_then_the_format_that_keeps_most() {
    let scene = b"version = 1\nmodel = [{ file = 'b.obj' }, { file = 'b.obj' }]";
    let imported =
        open_zip(&[("a.obj", SQUARE), ("s/b.obj", SQUARE), ("s/s.toml", scene)]).unwrap();
    assert_eq!(imported.scene.instances().len(), 2);

    let imported = open_zip(&[("obj/a.obj", SQUARE), ("gltf/A.glb", &square_glb())]).unwrap();
    assert_warns(&imported, &["'gltf/A.glb' was opened, and not 'obj/a.obj'"]);
}

#[test]
fn files_that_a_scene_names_are_no_further_models() {
    let imported = open_zip(&[
        ("geometry/square.ply", SQUARE_PLY.as_bytes()),
        ("geometry/all.pbrt", br#"Shape "plymesh" "string filename" "geometry/square.ply""#),
        ("scene.pbrt", b"WorldBegin\nInclude \"geometry/all.pbrt\""),
    ]);
    assert_eq!(part(&imported.unwrap()).triangles.len(), 2);
}

#[cfg(feature = "usd")]
#[test]
fn usd_layers_that_others_name_are_no_further_models() {
    // A binary layer with only its table of names, in one LZ4 block.
    let names = b"Chair\0./parts/leg.usdc\0";
    let block = [&[0][..], &lz4_flex::block::compress(names)].concat();
    let numbers =
        |all: &[usize]| Vec::from_iter(all.iter().flat_map(|&n| (n as u64).to_le_bytes()));
    let binary = [
        &b"PXR-USDC\0\x08\0\0\0\0\0\0"[..],
        &numbers(&[24, 1]),
        b"TOKENS\0\0\0\0\0\0\0\0\0\0",
        &numbers(&[64, 24 + block.len(), 2, names.len(), block.len()]),
        &block,
    ]
    .concat();
    let room = b"#usda 1.0\ndef \"Chair\" (references = @chair/chair.usd@</Chair>) {}";
    let error = open_zip(&[
        ("chair/parts/leg.usdc", b"leg"),
        ("chair/chair.usd", &binary),
        ("room.usda", room),
        ("other/leg.usdc", b"leg"),
    ]);
    assert_refused([(error, "holds 2 models: 'room.usda', 'other/leg.usdc'.")]);
}

#[test]
fn an_archive_that_cannot_be_opened_says_why() {
    let one = || zipped(&[("m.obj", SQUARE)]);
    let nested = |depth| (1..depth).fold(one(), |inner, _| zipped(&[("in.zip", &inner)]));
    open("a.zip", nested(4)).unwrap();
    let large = with_field(one(), 24, &(1u32 << 30).to_le_bytes());
    assert_refused([
        (open_zip(&[("a.obj", SQUARE), ("b/b.stl", b"")]), "2 models: 'a.obj', 'b/b.stl'. Unpack"),
        (open_zip(&[("low/a.obj", SQUARE), ("high/a.obj", SQUARE)]), "holds 2 models"),
        (open_zip(&[("a.toml", b""), ("b.toml", b"")]), "several scene files: 'a.toml', 'b.toml'"),
        (open_zip(&[("notes.txt", b"")]), "no model or scene file; its files are 'notes.txt'"),
        (open_zip(&[]), "it is empty"),
        (open_zip(&[("m/m.obj", b"f 1 2 3")]), "a.zip: m/m.obj: line 1"),
        (open_zip(&[("in.zip", b"PK")]), "in.zip: this is not a whole ZIP archive"),
        (open_zip(&[("a.png", b""), ("m.blend", b"")]), "m.blend: rayfront does not read Blender"),
        (open_zip(&[("source/m.rar", b"")]), "source/m.rar: rayfront does not read RAR"),
        (open("a.zip", with_field(one(), 8, &[1])), "m.obj: it is encrypted"),
        (open("a.zip", with_field(one(), 10, &[14])), "m.obj: it is compressed with LZMA"),
        (open("a.zip", with_field(one(), 24, &[99])), "its size is not what the archive says"),
        (open("a.zip", nested(5)), "5 nested archives are past the limit of 4"),
        (open_zip(&[("1.zip", &large), ("2.zip", &large)]), "bytes of decompressed data are past"),
        (open("a.zip", with_field(one(), 24, &[0, 0, 0, 0xf0])), "bytes of decompressed data"),
    ]);
}

#[test]
fn a_zipped_model_goes_wherever_a_model_does() {
    let folder = Folder::new();
    folder.write("a.zip", zipped(&[("m/m.obj", SQUARE)]));
    folder.write("b.obj", SQUARE);
    let scene = b"version = 1\nmodel = [{ file = 'a.zip', up = 'z' }]";
    folder.write("scene.toml", scene);
    folder.write("packed.zip", zipped(&[("s.toml", scene), ("a.zip", &folder.read("a.zip"))]));
    for (files, names) in [("a.zip", 1), ("b.obj a.zip", 2), ("scene.toml", 1), ("packed.zip", 1)] {
        let info: Value =
            serde_json::from_str(&folder.succeeds(&format!("info --json {files}"))).unwrap();
        let found = info["object_names"].as_array().unwrap();
        assert!(found.len() == names && found[names - 1] == "m", "{files}: {info}");
    }
    folder.fails("info b.obj packed.zip", 1, &["packed.zip: this is a packed scene"]);
}

#[test]
fn a_format_that_is_not_read_is_named_with_a_way_to_convert_it() {
    let gltf_1 = r#"{"asset": {"version": "1.0"}, "meshes": {"box": {}}, "scene": "main"}"#;
    assert_refused([
        (open("a.STEP", "ISO-10303-21;"), "STEP files; open it in FreeCAD"),
        (open("a.ifc", "ISO-10303-21;"), "IFC files; convert it with IfcOpenShell"),
        (open("a.dae", "<COLLADA/>"), "(DAE) files; convert it with Assimp"),
        (open("a.blend", "BLENDER"), ".blend files; open it in Blender"),
        (open("a.spz", "0"), "Gaussian splats"),
        (open("a.gltf", gltf_1), "this is glTF 1"),
        (open("a.glb", b"glTF\x01\0\0\0\x14\0\0\0"), "gltf-pipeline"),
        (open("a.txt", "notes"), "rayfront reads .3mf, .fbx, .glb"),
    ]);
    let folder = Folder::new();
    folder.write("a.obj", SQUARE);
    folder.fails("info a.obj b.step", 1, &["b.step: rayfront does not read STEP"]);
}

#[test]
fn damaged_archives() {
    let source = zipped(&[("chair.obj", OBJ), ("m.mtl", &library("wood.png"))]);
    let sketch = zipped(&[("source/chair.zip", &source), ("maps/wood.png", &png(1, &[RED]))]);
    for whole in [zipped(&[("m.glb", &square_glb()), ("notes.txt", b"notes")]), sketch] {
        survives(&whole, |bytes| opens("a.zip", bytes, &[]));
    }
}
