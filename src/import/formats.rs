//! Which formats are read, and what a user can do about those that are not.

use super::{EXTENSIONS, extension_of, invalid};
use crate::error::{Error, Result};

/// The formats of models. Where one model comes in several, the earliest keeps the most of it.
/// NumPy's files are not among them: beside other files, they are more likely rays or hits.
const MODEL_EXTENSIONS: &[&str] = &[
    "glb", "gltf", "usdz", "usd", "usdc", "usda", "fbx", "pbrt", "3mf", "obj", "ply", "stl", "laz",
    "las", "pts", "xyz", "vdb", "nvdb",
];

/// The formats that a build can leave out: the name, the Cargo feature, whether that is on, and the
/// extensions.
const OPTIONAL: [(&str, &str, bool, &[&str]); 4] = [
    ("3MF", "3mf", cfg!(feature = "3mf"), &["3mf"]),
    ("FBX", "fbx", cfg!(feature = "fbx"), &["fbx"]),
    ("LAS", "las", cfg!(feature = "las"), &["las", "laz"]),
    ("USD", "usd", cfg!(feature = "usd"), &["usd", "usda", "usdc", "usdz"]),
];

const ASSIMP: &str = "convert it with Assimp, which is free: `assimp export FILE model.glb`";
const BLENDER: &str = "open it in Blender, which is free, and export it as glTF or USD";
const CLOUD_COMPARE: &str = "open it in CloudCompare, which is free, and save it as PLY or LAZ";
const FREECAD: &str = "open it in FreeCAD, which is free, and export it as glTF or STL";
const MESHLAB: &str = "open it in MeshLab, which is free, and export it as PLY or OBJ";
const ONSHAPE: &str = "export it as STL from that program, or from Onshape's free plan";
const OWN_PROGRAM: &str = "export it as FBX, USD or glTF from that program or its free trial";
const SEVEN_ZIP: &str = "unpack it with 7-Zip, which is free, and open the model";

/// Usual formats that are not read: the extensions, the name, and a free way to convert them.
/// `web/src/file-kinds.ts` repeats the extensions.
const UNSUPPORTED: &[(&[&str], &str, &str)] = &[
    (&["step", "stp"], "STEP files", FREECAD),
    (&["iges", "igs"], "IGES files", FREECAD),
    (&["fcstd", "brep"], "FreeCAD's own files", FREECAD),
    (&["dxf"], "DXF files", FREECAD),
    (
        &["dwg"],
        "DWG files",
        "open it in FreeCAD with LibreDWG, which are free, and export it as glTF or STL",
    ),
    (
        &["ifc", "ifczip"],
        "IFC files",
        "convert it with IfcOpenShell, which is free: `IfcConvert model.ifc model.glb`",
    ),
    (
        &["3dm"],
        "Rhino files",
        "open it in Blender with the import_3dm add-on, which are free, and export it as glTF",
    ),
    (&["skp"], "SketchUp files", "download it as STL from SketchUp's free web version"),
    (&["sldprt", "sldasm"], "SolidWorks files", ONSHAPE),
    (&["ipt", "iam"], "Inventor files", ONSHAPE),
    (
        &["f3d"],
        "Fusion files",
        "export it as 3MF or OBJ from Fusion, which is free for personal use",
    ),
    (&["blend"], "Blender's .blend files", BLENDER),
    (&["abc"], "Alembic files", BLENDER),
    (&["max"], "3ds Max files", OWN_PROGRAM),
    (&["ma", "mb"], "Maya files", OWN_PROGRAM),
    (&["c4d"], "Cinema 4D files", OWN_PROGRAM),
    (&["dae"], "COLLADA (DAE) files", ASSIMP),
    (&["3ds"], "3DS files", ASSIMP),
    (&["lwo"], "LightWave files", ASSIMP),
    (&["amf"], "AMF files", ASSIMP),
    (&["wrl", "x3d"], "VRML or X3D files", MESHLAB),
    (&["off"], "OFF files", MESHLAB),
    (&["e57"], "E57 files", CLOUD_COMPARE),
    (&["pcd"], "PCD files", CLOUD_COMPARE),
    (&["ptx"], "PTX files", CLOUD_COMPARE),
    (
        &["splat", "ksplat", "spz", "sog"],
        "Gaussian splats",
        "make a coloured point cloud of them with 3dgsconverter, which is free",
    ),
    (&["rar"], "RAR archives", SEVEN_ZIP),
    (&["7z"], "7z archives", SEVEN_ZIP),
    (&["tar", "tgz"], "tar archives", SEVEN_ZIP),
];

/// Fails unless this build reads files with this extension.
pub(super) fn check(extension: &str) -> Result<()> {
    match EXTENSIONS.contains(&extension) && left_out(extension).is_none() {
        true => Ok(()),
        false => Err(refusal(extension)),
    }
}

/// Why files with this extension are not read.
pub(super) fn refusal(extension: &str) -> Error {
    invalid(match (left_out(extension), unsupported(extension)) {
        (Some(("FBX", _)), _) if cfg!(target_family = "wasm") => format!(
            "FBX files cannot be read in a browser; use the rayfront desktop program, or {BLENDER}"
        ),
        (Some((name, feature)), _) => {
            format!("{name} files need rayfront to be built with the Cargo feature '{feature}'")
        }
        (_, Some((name, advice))) => format!("rayfront does not read {name}; {advice}"),
        _ => format!(
            "this is not a known kind of scene file; rayfront reads .{}",
            EXTENSIONS.join(", .")
        ),
    })
}

/// The format's name and its Cargo feature, if this build lacks that.
fn left_out(extension: &str) -> Option<(&'static str, &'static str)> {
    let (name, feature, is_enabled, _) = OPTIONAL.iter().find(|row| row.3.contains(&extension))?;
    (!is_enabled).then_some((name, feature))
}

fn unsupported(extension: &str) -> Option<(&'static str, &'static str)> {
    let (_, name, advice) = UNSUPPORTED.iter().find(|row| row.0.contains(&extension))?;
    Some((name, advice))
}

/// Whether it names a model or an archive of a format that no build reads.
pub(crate) fn is_unsupported(path: &str) -> bool {
    unsupported(&extension_of(path)).is_some()
}

/// None unless it names a model. The least is the format to open, if there is a choice.
pub(crate) fn model_rank(path: &str) -> Option<(bool, usize)> {
    let extension = extension_of(path);
    let place = MODEL_EXTENSIONS.iter().position(|&known| known == extension)?;
    Some((left_out(&extension).is_some(), place))
}

/// glTF 1 has the extensions of glTF 2, and a structure that fails to parse before its version is seen.
pub(super) fn explain_gltf_1(bytes: &[u8], error: Error) -> Error {
    #[derive(serde::Deserialize)]
    struct Document {
        asset: serde_json::Value,
    }
    let has_version_1 = |Document { asset }| match &asset["version"] {
        serde_json::Value::String(version) => version.starts_with('1'),
        number => number.as_f64() == Some(1.0),
    };
    match bytes.starts_with(b"glTF\x01\0\0\0")
        || serde_json::from_slice(bytes).is_ok_and(has_version_1)
    {
        true => invalid(
            "this is glTF 1, and only glTF 2 is supported; convert it with glTF Pipeline, which is \
             free: `npx gltf-pipeline -i FILE -o model.glb`",
        ),
        false => error,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_but_arrays_scene_files_and_archives_has_a_rank() {
        let unranked = EXTENSIONS.iter().filter(|&known| !MODEL_EXTENSIONS.contains(known));
        assert_eq!(Vec::from_iter(unranked), [&"npy", &"npz", &"toml", &"zip"]);
        assert_eq!(MODEL_EXTENSIONS.len() + 4, EXTENSIONS.len());
    }

    #[test]
    fn the_web_page_knows_the_same_extensions() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/web/src/file-kinds.ts");
        let script = std::fs::read_to_string(path).unwrap();
        let list = |name: &str| {
            let rest = script.split_once(&format!("const {name} =")).unwrap().1;
            Vec::from_iter(rest.split('`').nth(1).unwrap().split_whitespace())
        };
        assert_eq!(list("SCENES"), EXTENSIONS);
        let unsupported = UNSUPPORTED.iter().flat_map(|row| row.0).copied();
        assert_eq!(list("UNSUPPORTED"), Vec::from_iter(unsupported));
    }
}
