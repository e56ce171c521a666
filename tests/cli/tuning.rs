//! `tune`, what it stores, and the other things that make a device quicker.

use serde_json::{Value, json};

use crate::support::*;

const STORED: &str = "config/rayfront/tuning.json";

#[test]
fn what_tune_stores_is_used_until_it_is_forgotten() {
    let folder = with_square();
    let json = |words| serde_json::from_str::<Value>(&folder.succeeds(words)).unwrap();
    let report = json("tune --size 16x9 --time 0.001 --json");
    assert!(report["trials"][0]["outcome"]["mpaths_per_second"].as_f64().unwrap() > 0.0);
    let adapter = report["adapter"].as_str().unwrap();
    let stored: Value = serde_json::from_slice(&folder.read(STORED)).unwrap();
    assert_eq!(stored, json!({"version": 1, "adapters": {adapter: report["chosen"]}}));

    // Version 1 as it is written, which every later release must read.
    let small_pool = json!({
        "shared_stack": 4, "rays_per_lane": 2, "workgroup_size": 32, "pool_paths": 256,
        "traversal": "software",
    });
    let file = json!({"version": 1, "adapters": {adapter: small_pool, "another": small_pool}});
    folder.write(STORED, format!("\u{feff}{file:#}").replace('\n', "\r\n"));
    let bytes = || json("bench square.glb --json --size 32x32 --spp 8")["working_bytes"].as_u64();
    let tuned = bytes().unwrap();
    folder.succeeds("tune --forget");
    assert!(bytes().unwrap() > tuned + 100_000);
    let stored: Value = serde_json::from_slice(&folder.read(STORED)).unwrap();
    assert_eq!(stored["adapters"], json!({"another": small_pool}));

    let impossible = file.to_string().replace(":32", ":33");
    for (text, cause) in
        [("{", "EOF"), (r#"{"version": 2}"#, "version 2"), (&impossible, "workgroup_size")]
    {
        folder.write(STORED, text);
        let words = "render square.glb --size 8x8 --spp 1 -o out.exr";
        folder.fails(words, 0, &["warning", "tuning.json", cause, "wrote"]);
    }
}

/// On a CPU with AVX-512 the second render has lavapipe run wider, just after the first has filled
/// Mesa's cache. The studio's map is a texture, which code of the wrong width misreads.
#[test]
fn the_bits_do_not_depend_on_lavapipes_width() {
    let folder = with_square();
    let words = |name| format!("render square.glb --env studio --size 16x16 --spp 2 -o {name}");
    let mut narrow = folder.command(&words("narrow.exr"));
    assert!(narrow.env("LP_NATIVE_VECTOR_WIDTH", "256").output().unwrap().status.success());
    folder.succeeds(&words("usual.exr"));
    assert_eq!(folder.radiance("narrow.exr"), folder.radiance("usual.exr"));
    folder.succeeds(&(words("rasterised.exr") + " --primary raster"));
}

#[test]
fn compiled_pipelines_are_kept_and_a_damaged_file_is_replaced() {
    let folder = with_square();
    let render = || {
        let mut command = folder.command("render square.glb --size 8x8 --spp 1 -o out.exr");
        assert!(
            command.env("XDG_CACHE_HOME", folder.path("kept")).output().unwrap().status.success()
        );
    };
    render();
    let mut files = std::fs::read_dir(folder.path("kept/rayfront/pipelines")).unwrap();
    let path = files.next().unwrap().unwrap().path();
    std::fs::write(&path, "half a file").unwrap();
    render();
    assert!(std::fs::read(path).unwrap().len() > 40);
}
