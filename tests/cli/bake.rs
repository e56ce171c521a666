//! `rayfront bake`: its files and its refusals. The library's tests check the light.

use rayfront::glam::Vec3;
use rayfront::import;

use crate::support::{Folder, with_square};

const ROOF: &str = "v 0 0 0\nv 0 0 1\nv 1 1 1\nv 1 1 0\nv 2 0 1\nv 2 0 0\nf 1 2 3 4\nf 4 3 5 6\n";
const QUICK: &str = "--spp 1 --denoise off --max-bounces 1 --env 4,4,4";

#[test]
fn an_unwrapped_model_is_written_with_uvs_that_the_next_bake_follows() {
    let folder = Folder::new();
    folder.write("roof.obj", ROOF);
    folder.succeeds(&format!("bake roof.obj -o roof.exr --size 32x16 {QUICK} --stats first.json"));
    let first = folder.radiance("roof.exr");
    assert!(
        first.len() == 32 * 16
            && first.iter().all(|light| light.abs_diff_eq(Vec3::splat(4.0), 0.01))
    );

    let again = format!("bake roof.baked.glb --size 32x16 {QUICK}");
    folder.succeeds(&format!("{again} -o roof.png --unwrap never --stats second.json"));
    let paths = |name| {
        serde_json::from_slice::<serde_json::Value>(&folder.read(name)).unwrap()["paths"].as_u64()
    };
    assert!(paths("first.json") > Some(100) && paths("first.json") == paths("second.json"));
    assert!(!folder.path("roof.rebaked.glb").exists());
    // The exposure fits the light into the PNG, and there is no tone curve.
    let png = image::load_from_memory(&folder.read("roof.png")).unwrap().into_rgb8();
    assert!(png.iter().all(|&value| value >= 254));

    folder.succeeds(&format!("bake roof.obj -o lit.glb --target vertices --exposure -3 {QUICK}"));
    let scene = import::load(folder.path("lit.glb"), &Default::default()).unwrap().scene;
    let part = &scene.meshes().next().unwrap().1.parts()[0];
    assert!(scene.material(part.material).unlit && part.colours.len() == part.positions.len());
    assert!(part.colours.iter().all(|colour| (colour.x - 0.5).abs() < 0.01));
}

#[test]
fn a_bake_that_cannot_be_done_says_why() {
    let folder = with_square();
    folder.write("roof.obj", ROOF);
    folder.fails("bake square.glb -o square.glb", 1, &["square.glb is one of the scene's files"]);
    folder.fails("bake square.glb -o a.png --target vertices", 1, &["a.png", ".glb"]);
    folder.fails("bake square.glb -o a.mp4", 2, &[".exr, .png, .jpg, .webp or .glb"]);
    folder.fails("bake square.glb -o a.png --fov 40", 2, &["--fov"]);
    folder.fails("bake roof.obj -o a.png --object wall", 1, &["roof.obj", "'wall'", "0 'roof'"]);
    folder.fails("bake roof.obj -o a.png --object RO* --unwrap never", 1, &["roof.obj", "no UVs"]);
    assert!(!folder.path("a.png").exists());
}
