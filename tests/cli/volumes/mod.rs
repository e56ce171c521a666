//! Volumes from OpenVDB, NanoVDB and NumPy files, alone and in scene files.

mod files;

use std::io::{Cursor, Read};

use rayfront::glam::{DVec3, Vec3, dvec3, ivec3, vec3};
use rayfront::import::{self, Imported, Options};
use rayfront::{Grid, GridMedium, Hair, RenderOptions, VolumeGrids};
use serde_json::{Value, json};

use crate::animation::clip;
use crate::archives::zipped;
use crate::samples::*;
use crate::support::{Folder, square};

/// A file that `write.cpp` wrote with OpenVDB or NanoVDB.
pub fn written(name: &str) -> Vec<u8> {
    let mut zip = zip::ZipArchive::new(Cursor::new(include_bytes!("written.zip"))).unwrap();
    let mut bytes = Vec::new();
    zip.by_name(name).unwrap().read_to_end(&mut bytes).unwrap();
    bytes
}

fn npy_of(descr: &str, order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

/// Two voxels along each side, which all have this value.
pub fn cube(value: f32) -> Vec<u8> {
    npy_of("<f4", "False", "(2, 2, 2)", &value.to_le_bytes().repeat(8))
}

fn grids(imported: &Imported) -> &VolumeGrids {
    part(imported).grids().unwrap()
}

fn density(imported: &Imported) -> &Grid {
    grids(imported).density.as_ref().unwrap()
}

fn medium(imported: &Imported) -> GridMedium {
    material(imported).grid_medium.unwrap()
}

/// A scene file with one volume, of a file that was `written`.
fn placed(file: &str, keys: &str) -> rayfront::Result<Imported> {
    let text = format!("version = 1\n[[volume]]\nfile = '{file}'\n{keys}");
    open_with("a.toml", text, &[(file, written(file))])
}

fn with_options(name: &str, bytes: &[u8], options: Value) -> Imported {
    let options: RenderOptions = serde_json::from_value(options).unwrap();
    let options = Options::from(rayfront::Overrides::from(options));
    import::from_bytes(name, bytes, &|_| Err(std::io::ErrorKind::NotFound.into()), &options)
        .unwrap()
}

#[test]
fn arrays_are_indexed_by_x_y_z_and_span_a_metre() {
    let at = |index: i32| ivec3(index / 12, index / 4 % 3, index % 4);
    let fortran = |index: i32| index % 2 * 12 + index / 2 % 3 * 4 + index / 6;
    let array = |descr, order, item: &dyn Fn(i32) -> Vec<u8>| {
        npy_of(descr, order, "(2, 3, 4)", &Vec::from_iter((0..24).flat_map(item)))
    };
    for bytes in [
        array("<f2", "False", &|n| half::f16::from_f32(n as f32).to_le_bytes().into()),
        array("<f4", "True", &|n| (fortran(n) as f32).to_le_bytes().into()),
        array(">f8", "False", &|n| f64::from(n).to_be_bytes().into()),
        array("|u1", "False", &|n| vec![n as u8]),
        array(">i4", "False", &|n| if n == 0 { -9 } else { n }.to_be_bytes().into()),
    ] {
        let imported = open("a.npy", bytes).unwrap();
        let grid = density(&imported);
        assert!((0..24).all(|index| grid.voxel(at(index)) == index as f32));
        assert_eq!(grid.transform().transform_point3(at(23).into()), dvec3(0.125, 0.25, 0.375));
    }
}

#[test]
fn fire_has_a_radiance_of_four_at_a_flames_temperature() {
    let notes = npy_of("<U1", "False", "()", b"a\0\0\0");
    let fire = |name: &str, value| {
        let arrays = [("notes.npy", &notes[..]), ("density.npy", &cube(1.0)), (name, &cube(value))];
        medium(&open("a.npz", zipped(&arrays)).unwrap())
    };
    let (kelvins, normalised) = (fire("temperature.npy", 2000.0), fire("temperature.npy", 0.5));
    assert_eq!((kelvins.temperature, kelvins.emission), (1.0, Vec3::splat(4.0 / 16.0)));
    assert_eq!(normalised.temperature, 5200.0);
    assert!((normalised.emission.x * 2.6f32.powi(4) - 4.0).abs() < 1e-4);
    let flames = fire("flame.npy", 8.0).emission;
    assert_eq!([kelvins.albedo.x, fire("flame.npy", 0.0).albedo.x], [0.2, 0.8]);
    assert!(flames.x == 0.5 && flames.z < flames.y && flames.y < flames.x);
}

#[test]
fn blenders_caches_burn_only_where_they_have_flames() {
    let cache = |arrays: &[(&str, f32)]| {
        let arrays = Vec::from_iter(arrays.iter().map(|&(name, value)| (name, cube(value))));
        let files = Vec::from_iter(arrays.iter().map(|(name, bytes)| (*name, &bytes[..])));
        open("a.npz", zipped(&files)).unwrap()
    };
    let flames = |imported: &Imported| grids(imported).emission.as_ref().unwrap().max_value();
    let smoke = cache(&[
        ("density.npy", 1e-3),
        ("temperature.npy", 1.0),
        ("flame.npy", 0.0),
        ("emission.npy", 1.0),
    ]);
    assert_eq!(flames(&smoke), 0.0);
    assert_warns(&smoke, &["hardly be seen"]);
    let fine = cache(&[("fuel_noise.npy", 3.), ("density_noise.npy", 2.), ("flame_noise.npy", 1.)]);
    assert_eq!((density(&fine).max_value(), flames(&fine)), (2.0, 1.0));
    assert_warns(&fine, &[]);
}

#[test]
fn smoke_that_cannot_be_seen_well_gets_a_warning() {
    for (value, phrases) in [
        (1.0, &[][..]),
        (-1.0, &["no value above 0"]),
        (1e-3, &["hardly be seen; try `density = 1e4`"]),
        (1e4, &["looks solid; try `density = 1e-3`"]),
    ] {
        assert_warns(&open("a.npy", cube(value)).unwrap(), phrases);
    }
    let text = "version = 1\nvolume = [{ file = 'a.npy', density = 1e4 }]";
    assert_warns(&open_with("a.toml", text, &[("a.npy", cube(1e-3))]).unwrap(), &[]);
}

#[test]
fn flags_turn_and_colour_a_volume() {
    let options = json!({"up": "z", "material": "lamp", "colour": "#00ff00"});
    let imported = with_options("smoke.vdb", &written("dot.vdb"), options);
    assert_eq!(imported.scene.bounds().min, dvec3(0.0, 2.0, -3.0));
    assert_eq!((medium(&imported).albedo, material(&imported).emission), (Vec3::Y, Vec3::ZERO));
    assert_eq!(imported.scene.instances().next().unwrap().1.name, "smoke");
}

#[test]
fn a_volume_in_an_archive_gives_way_to_a_model() {
    let (dot, array, obj) = (written("dot.vdb"), cube(2.0), SQUARE_OBJ.as_bytes());
    let opened = |files: &[(&str, &[u8])]| open("a.zip", zipped(files)).unwrap();
    let inner = zipped(&[("square.obj", obj)]);
    for model in [("square.obj", obj), ("source.zip", &inner)] {
        assert_eq!(part(&opened(&[("rays.npy", &array), ("b.vdb", &dot), model])).grids(), None);
    }
    assert_eq!(density(&opened(&[("rays.npy", &array), ("b.vdb", &dot)])).max_value(), 1.0);
    assert_eq!(density(&opened(&[("smoke.npy", &array)])).max_value(), 2.0);
}

#[test]
fn a_scene_file_places_a_volume_and_sets_its_medium() {
    let keys = "position = [10, 0, 0]\nscale = 2\ndensity = [1, 2, 3]\nalbedo = 0\nanisotropy = 0.5\n\
                emission = [1, 0, 2]\nemission_strength = 3\ntemperature = 2\nvisible = false";
    let imported = placed("dot.vdb", keys).unwrap();
    let GridMedium { density, albedo, anisotropy, emission, temperature, .. } = medium(&imported);
    assert_eq!([density, albedo, emission], [vec3(1., 2., 3.), Vec3::ZERO, vec3(3., 0., 6.)]);
    assert_eq!((anisotropy, temperature), (0.5, 2.0));
    let (id, instance) = imported.scene.instances().next().unwrap();
    assert_eq!(instance.transform.transform_point3(DVec3::ONE), dvec3(12.0, 2.0, 2.0));
    assert!(imported.scene.is_instance_hidden(id));

    let [plain, brighter] =
        ["", "emission_strength = 2"].map(|keys| medium(&placed("fire.vdb", keys).unwrap()));
    assert_eq!(brighter.emission, 2.0 * plain.emission);
    assert_refused([
        (placed("dot.vdb", "densty = 2"), "line 4, column 1: unknown key `densty`; did you mean"),
        (placed("dot.vdb", "density = -1"), "not negative"),
        (placed("dot.vdb", "temperature = nan"), "must be finite"),
        (placed("dot.vdb", "material = 'glass'\nalbedo = 1"), "give either `material`"),
        (placed("fire.vdb", "emission_grid = 'x'"), "only 'heat', 'Density', 'temperature'"),
        (placed("dot.vdb", "density_grid = ''"), "none of its grids is chosen"),
        (open("a.toml", "version = 1\n[[volume]]"), "a volume needs a `file`"),
        (open("a.toml", "version = 1\nvolume = [{ file = 'b.obj' }]"), "must end in .vdb"),
        (open("a.toml", "version = 1\nvolume = [{ file = 'b.vdb' }]"), "cannot read b.vdb"),
    ]);
}

#[test]
fn grids_are_chosen_by_name_and_shared_by_equal_entries() {
    let largest = |grids: &VolumeGrids| {
        [&grids.density, &grids.emission, &grids.temperature]
            .map(|grid| grid.as_ref().map(|grid| grid.max_value()))
    };
    let text = "version = 1\nvolume = [{ file = 'a.vdb' }, { file = 'a.vdb', density = 2 },\n\
                { file = 'a.vdb', temperature_grid = '', emission_grid = '' },\n\
                { file = 'a.vdb', density_grid = 'heat', emission_grid = 'Density' }]";
    let Imported { scene, .. } =
        open_with("a.toml", text, &[("a.vdb", written("fire.vdb"))]).unwrap();
    let found = scene.meshes().map(|(_, mesh)| largest(mesh.parts()[0].grids().unwrap()));
    let hot = Some(1500.0);
    let expected =
        [[Some(1.0), Some(9.0), hot], [Some(1.0), None, None], [Some(9.0), Some(1.0), hot]];
    assert_eq!(Vec::from_iter(found), expected);
    assert_eq!(scene.instances().len(), 4);
}

#[test]
fn a_material_is_hair_by_any_of_hairs_keys() {
    let read = |keys: &str| {
        material(&open("a.toml", format!("version = 1\n[material.m]\n{keys}")).unwrap()).clone()
    };
    let plain = read("hair = true\nbase_colour = 0.5");
    assert_eq!((plain.hair, plain.ior, plain.base_colour.x), (Some(Hair::default()), 1.55, 0.5));
    let red = read("pheomelanin = 2\nradial_roughness = 0.6\ntilt = 3\nroughness = 0.1");
    let hair = red.hair.unwrap();
    assert_eq!((hair.radial_roughness, hair.tilt, red.roughness), (0.6, 3f32.to_radians(), 0.1));
    assert_eq!(red.base_colour, hair.colour_of_melanin(0.0, 2.0));
    assert_eq!(read("like = 'hair'"), read("eumelanin = 1.3"));
    assert_eq!(read("like = 'hair'\nhair = false").hair, None);
}

#[test]
fn a_scene_files_shutter_blurs_its_models_and_is_no_edit() {
    let mut model = square();
    let keys = [0., 0., 0., 4., 0., 0.];
    model["animations"] = json!([clip(&mut model, 0, "translation", "LINEAR", &keys)]);
    let text = "version = 1\nrender = { at = 2, shutter = 0.5 }\nmodel = [{ file = 'b.gltf' }]";
    let files = [("b.gltf", model.to_string().into_bytes())];
    let imported = open_with("a.toml", text, &files).unwrap();
    let saved =
        imported.scene_file("a.toml", &imported.edit(1.0).unwrap(), &str::to_owned).unwrap();
    assert!(!saved.contains("objects"), "{saved}");
    for imported in [imported, open_with("a.toml", saved, &files).unwrap()] {
        let (_, instance) = imported.scene.instances().next().unwrap();
        assert_eq!(instance.transform.translation.x, 2.0);
        assert!(instance.motion.last().unwrap().translation.abs_diff_eq(DVec3::X, 1e-6));
    }
}

#[test]
fn info_lists_the_grids() {
    let folder = Folder::new();
    folder.write("fire.vdb", written("fire.vdb"));
    let report: Value = serde_json::from_str(&folder.succeeds("info fire.vdb --json")).unwrap();
    let hot =
        json!({"kind": "temperature", "voxels": 1, "voxel_size": [1., 1., 1.], "max_value": 1500.});
    assert_eq!((&report["volumes"][0]["grids"][2], &report["segments"]), (&hot, &json!(0)));
    let text = folder.succeeds("info fire.vdb");
    assert!(text.contains("volume     object 0: density up to 1 in 1 voxels of size 1"), "{text}");
}
