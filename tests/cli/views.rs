//! Several views in one run, and the camera's flags and keys.

use rayfront::{Metadata, Projection, RenderJob, RenderOptions};

use crate::support::*;

const SCENE: &str = "version = 1
render = { spp = 2, max_bounces = 1, denoise = 'off' }
shape = [{ kind = 'box', size = [2, 1, 0.5] }]
camera = [
    { name = '../Hall', position = [0, 1, 5], look_at = [0, 0, 0], shift = [0.1, -0.2], two_point = true },
    { name = 'hall', position = [4, 0, 0], look_at = [0, 0, 0], projection = 'equirectangular' },
]";

fn with_scene() -> Folder {
    let folder = Folder::new();
    folder.write("a.toml", SCENE);
    folder
}

#[test]
fn each_of_several_views_is_what_it_would_be_alone() {
    let folder = with_scene();
    for (several, file, single) in [
        ("--view front,back --env studio", "v_back.exr", "--view back --env studio"),
        ("--camera all", "v_hall-1.exr", "--camera 1"),
    ] {
        folder.succeeds(&format!("render a.toml --size 16x12 -o v.exr {several}"));
        folder.succeeds(&format!("render a.toml --size 16x12 -o single.exr {single}"));
        assert_eq!(folder.radiance(file), folder.radiance("single.exr"), "{several}");
    }
    assert!(folder.path("v_front.exr").exists() && folder.path("v_Hall.exr").exists());
    assert!(!folder.path("v.exr").exists());
}

#[test]
fn several_views_share_the_exposure_of_the_first() {
    let folder = Folder::new();
    let sun = "light = [{ kind = 'sun', direction = [0, -0.02, -1], intensity = 900 }]";
    folder.write("a.toml", SCENE.replace("camera =", &format!("{sun}\ncamera =")));
    let stops = |words: &str, file: &str| {
        folder.succeeds(&format!("render a.toml --size 16x12 -o #.png {words}"));
        Metadata::of_file(folder.path(file)).unwrap().get("stops").unwrap().parse::<f32>().unwrap()
    };
    let lit = stops("--view front,top", "front.png");
    assert_eq!(stops("--view front,top", "top.png"), lit);
    // A finished file with another list's exposure is not kept.
    assert!(stops("--view top,front", "front.png") > lit + 2.0);
}

#[test]
fn cameras_have_their_keys_and_a_panorama_is_twice_as_wide_as_high() {
    let folder = with_scene();
    for (index, two_point) in [(0, true), (1, false)] {
        let mut options = RenderOptions::default();
        options.camera = Some(index.to_string());
        let job = RenderJob::open(folder.path("a.toml"), options).unwrap();
        let camera = job.camera();
        assert_eq!(
            (camera.two_point, camera.shift.y),
            (two_point, if two_point { -0.2 } else { 0.0 })
        );
        assert_eq!(camera.projection == Projection::Equirectangular, !two_point);
        assert_eq!(job.options().size, (!two_point).then_some([2048, 1024]));
    }
}

#[test]
fn mistakes_and_flags_without_effect_are_named() {
    let folder = with_scene();
    folder.write("square.glb", square_glb());
    for (words, code, phrases) in [
        ("a.toml --view side", 2, &["--view", "`iso`"][..]),
        ("a.toml --view top,top", 2, &["--view", "listed twice"]),
        ("a.toml --view top --look-at 0,0,0", 2, &["--view", "--look-at"]),
        ("a.toml --elevation 91", 2, &["--elevation", "-90 to 90"]),
        ("a.toml --padding 10", 2, &["--padding", "45%"]),
        ("a.toml --shift 1e9,0", 2, &["--shift", "heights"]),
        ("a.toml --view top --two-point", 1, &["--two-point", "straight up or down"]),
        ("a.toml --view front,top --turntable", 1, &["--turntable", "one view"]),
        ("square.glb --camera all", 1, &["--camera all", "it has none"]),
        ("a.toml --padding 0.1", 0, &["--padding has no effect"]),
        ("a.toml --camera 1 --shift 0,1", 0, &["--shift has no effect"]),
        ("a.toml --projection orthographic --fov 9", 0, &["--fov has no effect"]),
    ] {
        folder.fails(&format!("render {words} -o out.png --dry-run"), code, phrases);
    }
}
