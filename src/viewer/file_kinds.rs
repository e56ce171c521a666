//! Tells from a file's name what opening it does.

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

pub fn sort_files(paths: &[String]) -> SortedFiles {
    let with = |extensions: &[&str]| -> Vec<usize> {
        let of_kind = |extension| {
            (0..paths.len()).filter(move |&index| has_extension(&paths[index], extension))
        };
        extensions.iter().copied().flat_map(of_kind).collect()
    };
    // A scene file loads its own models and map.
    let mut scene = with(&["toml", "zip"]);
    if !scene.is_empty() {
        return SortedFiles { left_out: scene.split_off(1), scene, extras: Vec::new() };
    }
    let extras =
        Vec::from_iter(EXTENSIONS[1..].iter().filter_map(|kind| with(kind).first().copied()));
    // A pbrt scene names its meshes, and includes other pbrt files.
    if let Some(&first) = with(&["pbrt"]).first() {
        return SortedFiles {
            scene: vec![first],
            extras,
            left_out: with(&["glb", "gltf", "obj", "stl"]),
        };
    }
    let mut left_out = Vec::new();
    for index in with(crate::import::EXTENSIONS) {
        // Downloads often hold one model in several formats, side by side or in a folder for each.
        let (folder, stem) = folder_and_stem(&paths[index]);
        let mut chosen = scene.iter().map(|&other: &usize| folder_and_stem(&paths[other]));
        let is_another = chosen.all(|other| other.0 == folder && other.1 != stem);
        if is_another { &mut scene } else { &mut left_out }.push(index);
    }
    scene.sort_unstable();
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
            ("wall.jpg", &[], &[0], &[]),
            ("notes.txt", &[0], &[], &[]),
        ] {
            let sorted = sort_files(&Vec::from_iter(paths.split(' ').map(String::from)));
            let expected = SortedFiles {
                scene: scene.into(),
                extras: extras.into(),
                left_out: left_out.into(),
            };
            assert_eq!(sorted, expected, "{paths}");
        }
    }
}
