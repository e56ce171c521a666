//! Opens a folder of files, poses the scene and builds its tables.
//!
//! An input is what `tail -v -n +1 SCENE OTHERS...` prints, so one target reaches every parser.

#![no_main]

use std::io::ErrorKind;

use rayfront::Prebuilt;
use rayfront::import::{self, Options};

const HEADING: &[u8] = b"\n==> ";
/// Larger scenes are lawful, and would only slow the search.
const MOST_BUILT: usize = 2000;

fn files(mut rest: &[u8]) -> Vec<(&str, &[u8])> {
    let mut files = Vec::new();
    while let Some(line_end) = rest.iter().position(|&byte| byte == b'\n') {
        let heading = str::from_utf8(&rest[..line_end]).unwrap_or_default();
        let body = &rest[line_end + 1..];
        let end = body.windows(HEADING.len()).position(|run| run == HEADING).unwrap_or(body.len());
        files.push((heading.trim_matches(['=', '<', '>', ' ']), &body[..end]));
        rest = body.get(end + 1..).unwrap_or_default();
    }
    files
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let files = files(input);
    let Some(&(name, bytes)) = files.first() else { return };
    let beside = |path: &str| {
        let found = files.iter().find(|file| file.0 == path);
        found.map(|file| file.1.to_vec()).ok_or(ErrorKind::NotFound.into())
    };
    let mut imported = match import::from_bytes(name, bytes, &beside, &Options::default()) {
        Ok(imported) => imported,
        Err(error) => return assert!(error.to_string().starts_with(name), "{error}"),
    };
    let scene = &mut imported.scene;
    if let Some(animation) = &imported.animation {
        _ = animation.pose(scene, animation.duration() / 2.0);
    }
    let triangles: usize = scene.meshes().map(|(_, mesh)| mesh.triangle_count()).sum();
    if triangles + scene.instances().len() <= MOST_BUILT {
        _ = Prebuilt::new(scene, 64);
    }
});
