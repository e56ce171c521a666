//! `render`, `trace`, `info` and `bench`.

use rayfront::glam::Vec3;
use serde_json::{Value, json};

use crate::support::*;

const HEAD_ON: &str =
    "render square.glb --size 8x6 --spp 4 --look-from 0,0,1 --look-at 0,0,0 --denoise off";

fn png(folder: &Folder, name: &str) -> image::RgbImage {
    image::load_from_memory(&folder.read(name)).unwrap().into_rgb8()
}

#[test]
fn the_demo_and_a_bare_model_are_framed_and_well_exposed() {
    let folder = with_square();
    for scene in ["", "square.glb"] {
        folder.succeeds(&format!("render {scene} -o out.png --size 64x36 --spp 2"));
        let picture = png(&folder, "out.png");
        let red: Vec<_> = picture.pixels().map(|pixel| pixel[0]).collect();
        assert_eq!(picture.dimensions(), (64, 36));
        assert!(red.iter().filter(|&&level| level > 170).count() > 60, "{scene}");
        assert!(red.iter().filter(|&&level| level < 150).count() > 600, "{scene}");
    }
}

#[test]
fn photometric_lights_do_not_burn_the_picture_out() {
    let (folder, mut document) = (Folder::new(), square());
    // Blender's default lamp of 1000 W, in candela.
    let lights = json!({"lights": [{"type": "point", "intensity": 54351}]});
    document["extensions"] = json!({"KHR_lights_punctual": lights});
    let lamp =
        json!({"translation": [0, 0, 4], "extensions": {"KHR_lights_punctual": {"light": 0}}});
    document["nodes"] = json!([{"mesh": 0, "children": [1]}, lamp]);
    folder.write("a.gltf", document.to_string());
    folder.succeeds("render a.gltf -o out.png --size 16x16 --spp 2");
    let [red, green, blue] = png(&folder, "out.png").get_pixel(8, 8).0;
    assert!(red > 200 && (140..200).contains(&green) && blue < 140, "{red} {green} {blue}");
}

#[test]
fn exr_holds_radiance_and_png_is_exposed_and_encoded() {
    let folder = with_square();
    folder.succeeds(&format!("{HEAD_ON} --env 2,2,2 --exposure 3 -o out.EXR --stats stats.json"));
    assert!(
        folder
            .radiance("out.EXR")
            .iter()
            .all(|pixel| pixel.abs_diff_eq(Vec3::new(1.6, 0.8, 0.4), 1e-3))
    );
    let stats: Value = serde_json::from_slice(&folder.read("stats.json")).unwrap();
    assert_eq!(stats["rays"], 8 * 6 * 4 * 3);
    assert!(
        ["load", "build", "compile", "render"]
            .iter()
            .all(|time| stats[format!("{time}_seconds")].as_f64().unwrap() > 0.0)
    );

    folder.succeeds(&format!(
        "{HEAD_ON} --env out.EXR --env-strength 0.25 --exposure -1 --tone linear -o out.png"
    ));
    let pixel = png(&folder, "out.png").get_pixel(4, 3).0;
    assert!(
        pixel.iter().zip([111, 56, 25]).all(|(&got, want)| got.abs_diff(want) <= 6),
        "{pixel:?}"
    );
}

#[test]
fn failures_leave_earlier_work_alone() {
    let folder = with_square();
    folder.write("out.png", "earlier work");
    folder.write("cut.glb", &square_glb()[..100]);
    folder.write("sky.hdr", "not a picture");
    folder.fails("render cut.glb -o out.png", 1, &["cut.glb", "cut off"]);
    folder.fails("render gone.glb -o out.png", 1, &["gone.glb"]);
    folder.fails("render square.glb -o out.png --env sky.hdr", 1, &["sky.hdr", "Radiance"]);
    folder.fails(
        "render square.glb -o out.png --camera Top",
        1,
        &["square.glb", "no camera 'Top'"],
    );
    folder.fails(
        "render square.glb -o out.png --adapter abacus",
        1,
        &["no adapter matches 'abacus'"],
    );
    folder.fails("render square.glb -o out.png --size 99999x10", 1, &["limit"]);
    folder.fails("render square.glb -o nowhere/out.png --spp 16000000", 1, &["nowhere/out.png"]);
    for usage in [
        "-o out.tif",
        "-o out.png --size 10",
        "-o out.png --spp 0",
        "-o out.png --env 1,2",
        "-o out.png --fov 180",
    ] {
        folder.fails(&format!("render {usage}"), 2, &["invalid value"]);
    }
    assert_eq!(folder.read("out.png"), b"earlier work");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 4);
}

#[test]
fn without_an_adapter_it_says_what_to_install() {
    for words in ["render -o out.png", "doctor"] {
        let output = Folder::new().command(words).env("WGPU_BACKEND", "none").output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains("Install"));
    }
}

pub fn npy(dtype: &str, fortran_order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!(
        "{:117}\n",
        format!("{{'descr': '{dtype}', 'fortran_order': {fortran_order}, 'shape': {shape}}}")
    );
    [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), data].concat()
}

#[test]
fn trace_reads_rays_as_numpy_saves_them() {
    let folder = with_square();
    let rays = [
        [0.5, -0.5, 4.0, 0.0, 0.0, 0.0, -2.0, f32::INFINITY],
        [3.0, 0.0, 4.0, 0.0, 0.0, 0.0, -1.0, 9.0],
    ];
    let by_column: Vec<f32> = (0..16).map(|i| rays[i % 2][i / 2]).collect();
    let big_doubles: Vec<u8> =
        rays.as_flattened().iter().flat_map(|&value| f64::from(value).to_be_bytes()).collect();
    let want = [
        2f32.to_bits(),
        0.5f32.to_bits(),
        0.25f32.to_bits(),
        0,
        0,
        f32::INFINITY.to_bits(),
        0,
        0,
        u32::MAX,
        u32::MAX,
    ];
    for file in [
        npy("<f4", "True", "(2, 8)", bytemuck::cast_slice(&by_column)),
        npy(">f8", "False", "(2, 8)", &big_doubles),
        npy("<f4", "False", "(2, 8)", bytemuck::cast_slice(&rays)),
    ] {
        folder.write("rays.npy", file);
        folder.succeeds("trace square.glb --rays rays.npy -o hits.npy");
        assert!(folder.read("hits.npy").ends_with(bytemuck::cast_slice(&want)));
    }
    folder.succeeds("trace square.glb --rays rays.npy -o hits.npy --any");
    assert!(folder.read("hits.npy").ends_with(b"\n\x01\x00"));

    for (file, cause) in [
        (npy("<f4", "False", "(2, 6)", &[0; 48]), "(N, 8)"),
        (npy("<i4", "False", "(1, 8)", &[0; 32]), "float32"),
        (npy("<f4", "False", "(4000000000, 8)", &[0; 32]), "cut off"),
        (npy("<f4", "False", "(1, 8)", &[0; 32]), "ray 0 has the direction"),
    ] {
        folder.write("bad.npy", file);
        folder.fails("trace square.glb --rays bad.npy -o hits.npy", 1, &["bad.npy", cause]);
    }
}

#[test]
fn info_and_bench_report_as_json() {
    let folder = with_square();
    let json = |words| serde_json::from_str::<Value>(&folder.succeeds(words)).unwrap();
    assert_eq!(json("info --json")["adapters"][0]["index"], 0);
    let info = json("info square.glb --json");
    assert_eq!((&info["triangles"], &info["bounds"][1][0]), (&2.into(), &1.0.into()));
    assert!(folder.succeeds("info square.glb").contains("1 with 2 triangles"));

    let bench =
        json("bench square.glb --json --size 32x32 --spp 2 --look-from 0,0,1 --look-at 0,0,0");
    assert_eq!(
        (&bench["primary"]["count"], &bench["primary"]["nodes_per_ray"]),
        (&2048.into(), &1.0.into())
    );
    assert!(bench["shadow"]["mrays_per_second"].as_f64().unwrap() > 0.0);
    assert!(bench["pass_seconds"]["shade"].as_f64().unwrap() > 0.0);
}

#[test]
fn the_doctor_passes_this_adapter() {
    let output = Folder::new().command("doctor --json").output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(report["max_storage_binding_bytes"].as_u64().unwrap() >= 128 << 20);
    let trials = report["trials"].as_array().unwrap();
    let failed: Vec<_> = trials.iter().filter(|trial| trial["passed"] != true).collect();
    assert_eq!((trials.len(), output.status.success()), (5, failed.is_empty()));
    // Mesa 22's lavapipe really has this fault.
    assert!(
        failed.iter().all(|trial| trial["detail"].to_string().contains("65,535")),
        "{failed:?}"
    );
}

#[test]
fn each_shell_gets_completions_for_commands_flags_and_values() {
    for shell in ["bash", "zsh", "fish", "PowerShell", "elvish"] {
        let script = Folder::new().succeeds(&format!("completions {shell}"));
        assert!(script.contains("download-weights") && script.contains("max-bounces"), "{shell}");
    }
    assert!(Folder::new().succeeds("completions bash").contains("neutral agx linear"));
}

#[cfg(all(target_os = "linux", feature = "desktop"))]
#[test]
fn with_no_desktop_only_the_viewer_complains() {
    let said = |words| {
        let mut command = Folder::new().command(words);
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR"] {
            command.env_remove(name);
        }
        String::from_utf8(command.current_dir("/").output().unwrap().stderr).unwrap()
    };
    assert!(!said("info").contains("XDG_RUNTIME_DIR"));
    let refusal = said("view");
    assert!(refusal.contains("no display") && !refusal.contains(".rs:"), "{refusal}");
}

/// As in a cluster's job, which inherits the variable from a login on another machine.
#[cfg(target_os = "linux")]
#[test]
fn it_renders_without_a_runtime_folder() {
    let folder = with_square();
    let mut command = folder.command("render square.glb -o a.png --size 8x8 --spp 1");
    command.env("XDG_RUNTIME_DIR", folder.path("gone")).env("TMPDIR", folder.path(""));
    let output = command.output().unwrap();
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !messages.contains("error"), "{messages}");
}
