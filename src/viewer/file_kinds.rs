//! Tells from a file's name what opening it does.

pub const ENVIRONMENT_EXTENSIONS: &[&str] = &["hdr", "exr"];
/// These are opened only by themselves: beside a model they are its textures.
pub const BACKGROUND_EXTENSIONS: &[&str] = &["bmp", "jpeg", "jpg", "png", "tif", "tiff", "webp"];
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

/// Given files that were dropped or chosen together, the indices of the scene, map and weights to
/// open. The others are assumed to be files that those refer to, such as textures.
pub fn openable(names: &[String]) -> Vec<usize> {
    let of_kind = |extension: &&str| names.iter().position(|name| has_extension(name, extension));
    // A scene file loads its own models and map.
    if let Some(scene_file) = of_kind(&"toml") {
        return vec![scene_file];
    }
    let found: Vec<_> =
        EXTENSIONS.iter().filter_map(|kind| kind.iter().find_map(of_kind)).collect();
    // If none is known, open the first anyway: it is a background, or its error lists the supported formats.
    if found.is_empty() { (0..names.len()).take(1).collect() } else { found }
}
