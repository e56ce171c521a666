//! Universal Scene Description, as `.usda`, `.usdc`, `.usd` and `.usdz`. The `openusd` crate reads
//! and composes the layers.

mod binding;
mod camera;
mod curves;
mod files;
mod hair;
mod inherited;
mod instancer;
mod lights;
mod material;
mod mesh;
mod network;
mod normals;
mod nurbs;
mod polygons;
mod prim;
mod primvars;
mod prototype;
mod screening;
mod shapes;
mod skeleton;
mod strands;
mod subdivision;
mod subset;
mod survey;
mod text;
mod transform;
mod values;
mod variants;
mod volume;
mod walk;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use glam::{DAffine3, DMat3};
use openusd::pcp;

use files::Files;
use inherited::Inherited;
use material::Materials;
use mesh::MeshKey;
use prim::Stage;
use prototype::Prototype;
use volume::Volumes;

use super::hierarchy::Hierarchy;
use super::polygons::Z_UP_TO_Y_UP;
use super::{Imported, Options, Resources, invalid};
use crate::error::{Error, Result, require};
use crate::scene::{MaterialId, MeshId};

/// USD's default unit is the centimetre.
const DEFAULT_METRES_PER_UNIT: f64 = 0.01;

struct Reader<'a> {
    stage: &'a Stage,
    resources: &'a Resources<'a>,
    imported: Imported,
    metres_per_unit: f64,
    is_z_up: bool,
    /// From the stage's coordinates to rayfront's.
    axes: DAffine3,
    /// Stand-ins are shown only if there is nothing else.
    shows_proxies: bool,
    has_proxies: bool,
    has_camera: bool,
    subdivided_faces: u64,
    materials: Materials<'a>,
    /// With the materials of the subsets that it was made for.
    meshes: HashMap<MeshKey, (MeshId, Vec<MaterialId>)>,
    volumes: Volumes,
    prototypes: HashMap<(Prototype, Inherited), Arc<Hierarchy>>,
    /// What has been spent of each limit.
    prims: u64,
    triangles: u64,
    curve_points: u64,
    frame_vertices: u64,
}

#[inline(never)]
pub(super) fn import(
    name: &str,
    bytes: &[u8],
    resources: &Resources,
    options: &Options,
) -> Result<Imported> {
    let files = Files::new(name, bytes, resources);
    // `openusd` indexes its tables by whatever numbers a binary layer holds.
    let imported = files.serve(|| catch_unwind(AssertUnwindSafe(|| read(&files, options))));
    let imported = imported.unwrap_or_else(|_| Err(invalid("it or one of its layers is damaged")));
    // What is wrong with the root layer is said best without the words that `openusd` adds.
    let is_root = |path: &str| path.split('/').next() == Some(files.root_name) && imported.is_err();
    match files.failures().into_iter().find(|(path, _)| path == files.root_name || is_root(path)) {
        Some((path, error)) if path == files.root_name => Err(error),
        Some((path, error)) => Err(Error::in_file(&path[files.root_name.len() + 1..], error)),
        None => imported,
    }
}

fn read(files: &Files, options: &Options) -> Result<Imported> {
    let opened = variants::open(files, options.variant.as_deref());
    let (stage, survey, variants) = opened.inspect_err(|_| files.find_syntax_errors())?;
    let subdivided_faces = survey.subdivided_faces;
    drop(survey);
    let resources = |path: &str| files.read(path);
    let reader =
        || Ok::<_, Error>(Reader { subdivided_faces, ..Reader::new(&stage, &resources, options)? });
    let mut first = reader()?;
    first.walk()?.place(Vec::new(), &mut first.imported)?;
    let mut imported = first.imported;
    if imported.scene.instances().len() == 0 && first.has_proxies {
        let mut second = Reader { shows_proxies: true, ..reader()? };
        second.walk()?.place(Vec::new(), &mut second.imported)?;
        imported = second.imported;
        imported.warn("it has only proxy geometry, so that is shown".into());
    }

    let problems = composition_problems(&stage, files);
    let unchosen = (!variants.is_empty() && options.variant.is_none())
        .then(|| format!("--variant chooses one of {}", super::files::listed(&variants)));
    let causes = problems.iter().chain(&imported.warnings).take(3).chain(&unchosen);
    require!(
        imported.scene.instances().len() > 0,
        "its stage has no meshes, shapes, points, curves or volumes to show{}",
        String::from_iter(causes.map(|cause| format!("; {cause}")))
    );
    problems.into_iter().for_each(|problem| imported.warn(problem));
    let held = Vec::from_iter(stage.held.take());
    if !held.is_empty() {
        imported.warn(format!("the animation of {} was left out", held.join(", ")));
    }
    Ok(Imported { variants, ..imported })
}

impl<'a> Reader<'a> {
    fn new(stage: &'a Stage, resources: &'a Resources, options: &Options) -> Result<Self> {
        let unit =
            stage.metadata("metersPerUnit")?.as_ref().map(values::doubles).unwrap_or_default();
        let metres_per_unit = unit.first().copied().unwrap_or(DEFAULT_METRES_PER_UNIT);
        require!(
            (1e-12..=1e18).contains(&metres_per_unit),
            "its metersPerUnit is {metres_per_unit}"
        );
        let text =
            |name| Ok::<_, Error>(stage.metadata(name)?.and_then(values::text).unwrap_or_default());
        let is_z_up = text("upAxis")? == "Z";
        let turn = if is_z_up { Z_UP_TO_Y_UP } else { DMat3::IDENTITY };
        let mut materials = Materials::new(resources);
        materials.has_occlusion = options.occlusion_maps;
        materials.is_from_blender = text("documentation")?.starts_with("Blender v");
        Ok(Self {
            stage,
            resources,
            imported: Imported::default(),
            metres_per_unit,
            is_z_up,
            axes: DAffine3::from_mat3(turn * metres_per_unit),
            shows_proxies: false,
            has_proxies: false,
            has_camera: false,
            subdivided_faces: 0,
            materials,
            meshes: HashMap::new(),
            volumes: Volumes::default(),
            prototypes: HashMap::new(),
            prims: 0,
            triangles: 0,
            curve_points: 0,
            frame_vertices: 0,
        })
    }
}

/// The layers and arcs that were left out. USD composes what it can without them.
fn composition_problems(stage: &Stage, files: &Files) -> Vec<String> {
    use pcp::Error::{MalformedLayer, MalformedSublayer, UnresolvedLayer, UnresolvedSublayer};
    let errors = stage.composed.composition_errors();
    let is_unparsed = |error: &pcp::Error| error.to_string().contains("parse USDA");
    if errors.iter().any(is_unparsed) {
        files.find_syntax_errors();
    }
    let failures = files.failures();
    let is_told = |error: &&pcp::Error| match error {
        UnresolvedLayer { .. } | UnresolvedSublayer { .. } => !failures.is_empty(),
        MalformedLayer { reason, .. } | MalformedSublayer { reason, .. } => {
            is_unparsed(error) || failures.iter().any(|(path, _)| reason.contains(path))
        }
        _ => false,
    };
    let arcs = errors.iter().filter(|error| !is_told(error));
    let arcs = arcs.map(|error| format!("part of the stage was left out: {error}"));
    // A library of materials has a document for each.
    let (documents, layers): (Vec<_>, Vec<_>) =
        failures.iter().partition(|(path, _)| files::is_materialx(path));
    let layers =
        layers.iter().map(|(path, error)| format!("the layer '{path}' was left out: {error}"));
    let documents = documents.first().map(|(path, error)| format!("{error}, such as '{path}'"));
    layers.chain(documents).chain(arcs).collect()
}
