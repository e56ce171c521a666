//! Several models as one scene, each in its own coordinates.

use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

use super::{Imported, Options, Resources, files, formats, invalid, load, scene_file, text};
use crate::error::{Error, Result, require};
use crate::scene_file::VERSION;
use crate::scene_file::entries::{ModelEntry, SceneFile};
use crate::scene_file::values::unspanned;

/// Reads several models into one scene, as a scene file that lists them would. The options apply to
/// each. One path is read as [`load`] reads it, and only then may it be a scene file.
pub fn load_assembly(paths: &[impl AsRef<Path>], options: &Options) -> Result<Imported> {
    require!(!paths.is_empty(), "an assembly needs at least one file");
    let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
    if let [only] = paths[..] {
        return load(only, options);
    }
    let names = paths.iter().map(|path| name_of(path)).collect::<Result<Vec<_>>>()?;

    // Each model counts by its place in the list, which decides the numbers of its objects.
    let (folder, digest) = (files::SceneFolder::new(Path::new("")), AtomicU32::new(0));
    let resources = |path: &str| {
        let index = names.iter().position(|name| name == path);
        let bytes = index.map_or_else(|| folder.read(path), |i| files::read(paths[i]))?;
        let factor = index.map_or(1, |index| 2 * index as u32 + 3);
        digest.fetch_add(crc32fast::hash(&bytes).wrapping_mul(factor), Ordering::Relaxed);
        Ok(bytes)
    };
    let mut imported = assembly_from(&names, &resources, options)?;
    imported.digest = imported.digest.wrapping_add(digest.into_inner());
    let given = paths.iter().map(|&path| path.into());
    Ok(Imported { files: given.chain(folder.into_found()).collect(), ..imported })
}

/// As [`load_assembly`], without a file system.
pub(crate) fn assembly_from(
    paths: &[String],
    resources: &Resources,
    options: &Options,
) -> Result<Imported> {
    let model = paths.iter().map(|path| unspanned(ModelEntry::of_file(path))).collect();
    let file = SceneFile { version: VERSION, model, ..SceneFile::default() };
    let built = scene_file::build(file, resources, options);
    let mut imported = built.map_err(|diagnostic| invalid(diagnostic.cause))?.with(options)?;
    imported.warn_of_hollow_glass();
    Ok(imported)
}

/// The path as a scene file would spell it.
fn name_of(path: &Path) -> Result<String> {
    let checked = match super::extension_of(&path.to_string_lossy()).as_str() {
        "toml" => Err(invalid("a scene file cannot be part of an assembly; list the models in it")),
        extension => formats::check(extension),
    };
    let named = checked
        .and_then(|()| files::local_path(&text::escaped(path.as_os_str().as_encoded_bytes())));
    named.map_err(|error| Error::in_file(path.display(), error))
}
