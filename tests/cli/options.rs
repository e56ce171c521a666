//! Flags, scene-file keys and metadata say the same.

use rayfront::Metadata;

use crate::animation::skinned_square;
use crate::samples::SQUARE_OBJ;
use crate::support::*;

fn scene_file(keys: &str, model: &str) -> String {
    format!(
        "version = 1\n[render]\nsize = [16, 12]\nmax_bounces = 1\ndenoise = 'off'\n{keys}\n[[model]]\n{model}\n"
    )
}

fn with_models() -> Folder {
    let folder = Folder::new();
    folder.write("a.gltf", skinned_square().to_string());
    folder.write("a.obj", SQUARE_OBJ);
    folder
}

/// Every channel of the image that the command writes.
fn channels(folder: &Folder, words: &str) -> Vec<(String, Vec<f32>)> {
    folder.succeeds(&format!("render {words} -o out.exr"));
    let image = exr::prelude::read_first_flat_layer_from_file(folder.path("out.exr")).unwrap();
    let channels = image.layer_data.channel_data.list.into_iter();
    channels
        .map(|channel| (channel.name.to_string(), channel.sample_data.values_as_f32().collect()))
        .collect()
}

#[test]
fn a_key_does_what_its_flag_does_and_a_flag_undoes_it() {
    let (folder, keys) = (with_models(), "spp = 2\nenv = 'studio'\ncamera = 0");
    let camera = "\n[[camera]]\nposition = [2, 2, 6]\nlook_at = [0, 0, 0]";
    for (model, key, flags, undo) in [
        (
            "a.gltf",
            "transparent = true\nground = true",
            "--transparent --ground",
            "--transparent=no --ground=no",
        ),
        (
            "a.gltf",
            "layers = true\nregion = [2, 2, 9, 8]",
            "--layers --region 2,2,9,8",
            "--layers=no --region off",
        ),
        ("a.gltf", "at = 2.5\nanimation = 'weights'", "--at 2.5 --animation weights", ""),
        ("a.obj", "up = 'z'", "--up z", "--up y"),
        (
            "a.obj",
            "fov = 25\nenv_strength = 3",
            "--fov 25 --env-strength 3",
            "--fov 40 --env-strength 1",
        ),
    ] {
        folder.write("plain.toml", scene_file(keys, &format!("file = '{model}'{camera}")));
        folder.write(
            "keyed.toml",
            scene_file(&format!("{keys}\n{key}"), &format!("file = '{model}'{camera}")),
        );
        let (plain, keyed) = (channels(&folder, "plain.toml"), channels(&folder, "keyed.toml"));
        assert!(
            keyed != plain && keyed == channels(&folder, &format!("plain.toml {flags}")),
            "{key}"
        );
        assert!(
            undo.is_empty() || plain == channels(&folder, &format!("keyed.toml {undo}")),
            "{undo}"
        );
    }
}

#[test]
fn each_model_can_have_its_own_axis_and_time() {
    let models =
        "file = 'a.gltf'\nat = 3\n[[model]]\nfile = 'a.gltf'\n[[model]]\nfile = 'a.obj'\nup = 'z'";
    let folder = with_models();
    folder.write("a.toml", scene_file("at = 1", models));
    let scene = rayfront::import::load(folder.path("a.toml"), &Default::default()).unwrap().scene;
    let heights = scene.instances().map(|(_, instance)| scene.bounds_of(instance).unwrap().max.y);
    assert_eq!(heights.collect::<Vec<_>>(), [3.0, 1.0, 0.0]);
}

#[test]
fn a_scene_file_can_ask_for_a_sequence_and_for_layers_that_a_png_cannot_hold() {
    let folder = with_models();
    folder.write(
        "a.toml",
        scene_file("spp = 1\nturntable = true\nframes = 3\nlayers = true", "file = 'a.obj'"),
    );
    folder.fails(
        "render a.toml -o f.png --frame 2",
        0,
        &["wrote: f_0002.png", "only an .exr file can hold"],
    );
    folder.fails("render a.toml -o f.png --frames off --turntable=no", 0, &["wrote: f.png"]);
}

#[test]
fn time_ends_a_render_whatever_samples_the_file_asks_for() {
    let folder = with_models();
    folder.write("a.toml", scene_file("spp = 1", "file = 'a.obj'"));
    folder.succeeds("render a.toml --time 0.5s -o a.exr --stats stats.json");
    let stats: serde_json::Value = serde_json::from_slice(&folder.read("stats.json")).unwrap();
    assert!(stats["render_seconds"].as_f64().unwrap() >= 0.5, "it does not stop early: {stats}");
    assert!((1.0..1.6e7).contains(&stats["samples"].as_f64().unwrap()), "{stats}");
    let metadata = Metadata::of_file(folder.path("a.exr")).unwrap();
    assert_eq!([metadata.get("time"), metadata.get("spp")], [Some("0.5"), Some("16777216")]);
    folder.fails("render a.toml --time 0 -o a.exr", 2, &["above 0"]);
}

/// Stored checkpoints and parts are matched by these notes, so they must stay as the first release wrote them.
/// That release's shadows did not fade.
#[test]
fn the_metadata_of_every_flag_keeps_its_form() {
    let folder = with_models();
    let flags = "--size 8x6 --spp 4 --sample-range 0..1 --seed 3 --mode direct --ao-distance 2 --primary raster \
        --max-bounces 1 --filter box --clamp 9 --transparent --ground --layers --region 1,1,4,4 --up z --scene 0 \
        --occlusion-maps --animation weights --at 1.5 --look-from 0,0,5 --look-at 0,0,0 --fov 30 --env 1,2,3 \
        --env-strength 0.5 --env-rotation -10 --sun 20,30 --light-radius 0.25 --light-angle 2 --denoise off \
        --tone agx --exposure -1 --frames 2 --frame 2 --fps 12 --shadow-fade 0";
    folder.succeeds(&format!("render a.gltf -o a.exr {flags}"));
    let found = Metadata::of_file(folder.path("a_0002.exr")).unwrap();
    let mut want = Metadata::default();
    for (name, value) in [
        ("scene", found.get("scene").unwrap()),
        ("animation", "weights"),
        ("ao-distance", "2"),
        ("at", "1.5"),
        ("camera", "at 0,0,5 quaternion 0,0,0,1 fov 30 aperture 0 focus 5"),
        ("clamp", "9"),
        ("denoise", "off"),
        ("env", "[1, 2, 3]"),
        ("env-rotation", "-10"),
        ("env-strength", "0.5"),
        ("exposure", "-1"),
        ("filter", "box"),
        ("format", "1"),
        ("fps", "12"),
        ("frame", "2"),
        ("gltf-scene", "0"),
        ("ground", "yes"),
        ("layers", "yes"),
        ("light-angle", "2.000"),
        ("light-radius", "0.25"),
        ("max-bounces", "1"),
        ("mode", "direct"),
        ("occlusion-maps", "yes"),
        ("primary", "raster"),
        ("region", "1,1,4,4"),
        ("sample-range", "0..1"),
        ("seed", "3"),
        ("size", "8x6"),
        ("spp", "4"),
        ("sun", "20.000,30.000"),
        ("tone", "agx"),
        ("transparent", "yes"),
        ("up", "z"),
    ] {
        want.note(name, value);
    }
    assert_eq!(found.difference(&want), None);
}
