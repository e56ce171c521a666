//! Tells from a file's name what opening it does.

use crate::import::{is_unsupported, may_name_models, model_rank, root_models};

pub const ENVIRONMENT_EXTENSIONS: &[&str] = &["hdr", "exr"];
/// These are opened only by themselves: beside a model they are its textures.
pub const BACKGROUND_EXTENSIONS: &[&str] = &["bmp", "jpeg", "jpg", "png", "tif", "tiff", "webp"];
pub const TEXTURE_EXTENSIONS: &[&str] =
    &["bmp", "exr", "hdr", "jpeg", "jpg", "ktx2", "png", "tga", "tif", "tiff", "webp"];
pub const PROFILE_EXTENSIONS: &[&str] = &["ies"];
const WEIGHTS_EXTENSIONS: &[&str] = &["tza"];
/// The extensions of each kind of file.
pub const EXTENSIONS: [&[&str]; 4] =
    [crate::import::EXTENSIONS, ENVIRONMENT_EXTENSIONS, PROFILE_EXTENSIONS, WEIGHTS_EXTENSIONS];

#[derive(Clone, Copy, PartialEq)]
pub enum FileKind {
    /// A model or scene file, which replaces the open scene.
    Scene,
    /// An environment map, which relights the open scene.
    Environment,
    /// A picture to show behind the open scene.
    Background,
    /// The neural denoiser's weights.
    Weights,
    /// An IES profile, which goes on the selected light or on a new one.
    LightProfile,
}

impl FileKind {
    /// An unknown extension counts as a scene, so that the importer reports it.
    pub fn of(name: &str) -> Self {
        let is_among = |known: &[&str]| known.iter().any(|known| has_extension(name, known));
        if is_among(ENVIRONMENT_EXTENSIONS) {
            Self::Environment
        } else if is_among(BACKGROUND_EXTENSIONS) {
            Self::Background
        } else if is_among(PROFILE_EXTENSIONS) {
            Self::LightProfile
        } else if is_among(WEIGHTS_EXTENSIONS) {
            Self::Weights
        } else {
            Self::Scene
        }
    }
}

pub fn has_extension(path: &str, extension: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, found)| found.eq_ignore_ascii_case(extension))
}

/// Files that were dropped or chosen together, by their indices. The rest are assumed to be files that
/// these refer to, such as textures.
#[derive(Debug, Default, PartialEq)]
pub struct SortedFiles {
    /// One scene file, or models that open together.
    pub scene: Vec<usize>,
    /// A map, a profile, weights or a background.
    pub extras: Vec<usize>,
    /// Scenes and models that are not opened, which the user must be told of.
    pub left_out: Vec<usize>,
}

/// `read` gives the file with an index. It is called only to tell which of several USD layers or pbrt
/// files names the others.
pub fn sort_files(paths: &[String], read: &dyn Fn(usize) -> Option<Vec<u8>>) -> SortedFiles {
    let with = |extensions: &[&str]| -> Vec<usize> {
        let of_kind = |extension| {
            (0..paths.len()).filter(move |&index| has_extension(&paths[index], extension))
        };
        extensions.iter().copied().flat_map(of_kind).collect()
    };
    // A scene file loads its own models and map.
    let (mut scene, archives) = (with(&["toml"]), with(&["zip"]));
    if !scene.is_empty() {
        scene.extend(archives);
        return SortedFiles { left_out: scene.split_off(1), scene, extras: Vec::new() };
    }
    let extras =
        Vec::from_iter(EXTENSIONS[1..].iter().filter_map(|kind| with(kind).first().copied()));
    let models =
        Vec::from_iter((0..paths.len()).filter(|&index| model_rank(&paths[index]).is_some()));
    let names = Vec::from_iter(models.iter().map(|&index| &*paths[index]));
    let roots = root_models(&names, &|model| read(models[model]));
    let mut roots = Vec::from_iter(roots.into_iter().map(|model| models[model]));
    roots.sort_by_key(|&index| model_rank(&paths[index]));

    // What is made of other files is a whole scene, and so is any pbrt file.
    let is_whole = |&index: &usize| {
        has_extension(&paths[index], "pbrt")
            || (roots.len() < models.len() && may_name_models(&paths[index]))
    };
    if let Some(place) = roots.iter().position(is_whole) {
        scene.push(roots.remove(place));
        return SortedFiles { scene, extras, left_out: [roots, archives].concat() };
    }
    // An archive beside a model is more likely its source than another model.
    let mut left_out = archives;
    if roots.is_empty() && !left_out.is_empty() {
        scene.push(left_out.remove(0));
    }
    for index in roots {
        // Downloads often hold one model in several formats, side by side or in a folder for each.
        let (folder, stem) = folder_and_stem(&paths[index]);
        let mut chosen = scene.iter().map(|&other: &usize| folder_and_stem(&paths[other]));
        let is_another = chosen.all(|other| other.0 == folder && other.1 != stem);
        if is_another { &mut scene } else { &mut left_out }.push(index);
    }
    scene.sort_unstable();
    if scene.is_empty() {
        // Its error says how to convert it.
        scene.extend(paths.iter().position(|path| is_unsupported(path)));
    }
    match paths.first().map(|path| FileKind::of(path)) {
        _ if !scene.is_empty() || !extras.is_empty() => SortedFiles { scene, extras, left_out },
        // It is the demo, or its error lists the formats.
        Some(FileKind::Scene) => SortedFiles { scene: vec![0], ..SortedFiles::default() },
        Some(_) => SortedFiles { extras: vec![0], ..SortedFiles::default() },
        None => SortedFiles::default(),
    }
}

fn folder_and_stem(path: &str) -> (&str, &str) {
    let (folder, name) = path.rsplit_once(['/', '\\']).unwrap_or(("", path));
    (folder, name.rsplit_once('.').map_or(name, |(stem, _)| stem))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_scene_or_model_is_dropped_in_silence() {
        for (paths, scene, extras, left_out) in [
            ("b.stl a.glb sky.HDR wood.png", &[0, 1][..], &[2][..], &[][..]),
            ("a.obj a.glb", &[1], &[], &[0]),
            ("gltf/a.gltf obj/b.obj", &[0], &[], &[1]),
            ("a.glb one.toml two.zip sky.hdr", &[1], &[], &[2]),
            ("main.pbrt mesh.ply part.pbrt a.obj", &[0], &[], &[3]),
            ("source.zip a.glb", &[1], &[], &[0]),
            ("model.zip sky.hdr", &[0], &[1], &[]),
            ("one.zip two.zip", &[0], &[], &[1]),
            ("a.fbx a.glb a.3mf", &[1], &[], &[0, 2]),
            ("a.usdz b.usdc c.laz", &[0, 1, 2], &[], &[]),
            ("look.usda geo/mesh.usdc shot.usda", &[2], &[], &[]),
            ("shot.usda look.usda other.usda", &[0], &[], &[2]),
            ("part.pbrt main.pbrt", &[1], &[], &[]),
            ("wood.png chair.blend", &[1], &[], &[]),
            ("chair.blend chair.obj", &[1], &[], &[]),
            ("wall.jpg", &[], &[0], &[]),
            ("notes.txt", &[0], &[], &[]),
        ] {
            let names = Vec::from_iter(paths.split(' ').map(String::from));
            let sorted = sort_files(&names, &|index| match &*names[index] {
                "main.pbrt" => Some(
                    br#"Include "part.pbrt" Shape "plymesh" "string filename" "mesh.ply""#.into(),
                ),
                "shot.usda" => Some(b"(subLayers = [@./look.usda@])".into()),
                "look.usda" => Some(b"def (payload = @geo/Mesh.usdc@</Mesh>) {}".into()),
                _ => None,
            });
            let expected = SortedFiles {
                scene: scene.into(),
                extras: extras.into(),
                left_out: left_out.into(),
            };
            assert_eq!(sorted, expected, "{paths}");
        }
    }
}
