//! Turns the prims of a stage into a hierarchy.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DAffine3;
use openusd::sdf::Path;

use super::inherited::{Inherited, Purpose};
use super::mesh::{Deforming, Geometry};
use super::prim::Prim;
use super::prototype::Prototype;
use super::skeleton::Skeleton;
use super::transform::{self, Operations};
use super::{Reader, camera, instancer, values};
use crate::animation::{Interpolation, Keyframes, LocalTransform, Property};
use crate::error::{Error, Result, require};
use crate::import::hierarchy::{Content, Deformable, Hierarchy, Node};
use crate::import::{limits, text};

/// The stage's own hierarchy, or a prototype's.
#[derive(Default)]
struct Scope {
    hierarchy: Hierarchy,
    /// The stage's roots are turned upright and scaled to metres. A prototype's get that from their copies.
    is_prototype: bool,
    skeletons: HashMap<Path, Skeleton>,
    /// With their nodes. They wait for their skeletons, which may come later.
    deforming: Vec<(usize, Path, Deforming)>,
}

/// Where a prim is entered.
#[derive(Clone, Copy)]
struct Place {
    parent: Option<usize>,
    depth: usize,
    is_only_child: bool,
}

/// Names the prim in which an error arose, unless one below it is named already.
fn in_prim(error: Error, path: &Path) -> Error {
    match error {
        Error::Invalid(cause) if !cause.starts_with('/') => {
            Error::Invalid(format!("{path}: {cause}"))
        }
        other => other,
    }
}

impl Reader<'_> {
    pub fn walk(&mut self) -> Result<Hierarchy> {
        let roots = self.stage.children(&Path::abs_root())?;
        self.scope(&roots, &Inherited::default(), 0)
    }

    fn scope(&mut self, roots: &[Path], inherited: &Inherited, depth: usize) -> Result<Hierarchy> {
        let mut scope = Scope { is_prototype: depth > 0, ..Scope::default() };
        for path in roots {
            self.enter(
                path,
                Place { parent: None, depth, is_only_child: false },
                inherited,
                &mut scope,
            )?;
        }
        for (node, path, mesh) in std::mem::take(&mut scope.deforming) {
            self.attach_deforming(node, mesh, &mut scope).map_err(|error| in_prim(error, &path))?;
        }
        Ok(scope.hierarchy)
    }

    /// `roots` lists its prims.
    fn prototype(
        &mut self,
        source: Prototype,
        roots: impl FnOnce() -> Result<Vec<Path>>,
        inherited: Inherited,
        depth: usize,
    ) -> Result<Arc<Hierarchy>> {
        let key = (source, inherited);
        if !self.prototypes.contains_key(&key) {
            let hierarchy = self.scope(&roots()?, &key.1, depth + 1)?;
            self.prototypes.insert(key.clone(), hierarchy.into());
        }
        Ok(self.prototypes[&key].clone())
    }

    fn enter(
        &mut self,
        path: &Path,
        place: Place,
        inherited: &Inherited,
        scope: &mut Scope,
    ) -> Result<()> {
        limits::NESTED_PRIMS.check(place.depth)?;
        limits::PRIMS.spend(&mut self.prims, 1)?;
        let prim = self.stage.prim(path.clone());
        let added = prim.and_then(|prim| self.add_prim(&prim, place, inherited, scope));
        added.map_err(|error| in_prim(error, path))
    }

    fn add_prim(
        &mut self,
        prim: &Prim,
        place: Place,
        inherited: &Inherited,
        scope: &mut Scope,
    ) -> Result<()> {
        if matches!(
            &*prim.kind,
            "Material" | "Shader" | "NodeGraph" | "GeomSubset" | "BlendShape" | "SkelAnimation"
        ) {
            return Ok(());
        }
        let mut inherited = inherited.at(prim)?;
        let node = self.add_node(prim, place, &mut inherited, scope)?;
        let has_purpose = match inherited.purpose {
            Purpose::Render => true,
            Purpose::Proxy => self.shows_proxies,
            Purpose::Guide => false,
        };
        let is_shown = has_purpose && !inherited.is_invisible;
        self.has_proxies |= inherited.purpose == Purpose::Proxy;
        // A skeleton moves its meshes, and a camera works, whether or not they are shown.
        if is_shown || matches!(&*prim.kind, "Skeleton" | "Camera") {
            let added = self.add_content(prim, node, &inherited, scope);
            self.excuse(added, prim)?;
        }

        let (stage, path, mut inherited) = (self.stage, prim.path(), inherited.below(prim));
        if prim.kind == "PointInstancer" {
            // Its prototypes are shown only where it places them.
            let mut prototypes = Vec::new();
            for root in prim.targets("prototypes")?.into_iter().filter(|_| is_shown) {
                require!(!path.has_prefix(&root), "it is one of its own prototypes");
                prototypes.push(self.prototype(
                    Prototype::Prim(root.clone()),
                    || Ok(vec![root]),
                    inherited.clone(),
                    place.depth,
                )?);
            }
            if !prototypes.is_empty() {
                let added = instancer::add(
                    prim,
                    &prototypes,
                    node,
                    &mut scope.hierarchy,
                    &mut self.imported,
                );
                self.excuse(added, prim)?;
            }
            return Ok(());
        }
        // Meshes in an instance that follow a skeleton outside it need that skeleton's nodes.
        let prototype = Prototype::of(stage, path)?;
        if let Some(source) = prototype.filter(|_| !inherited.has_skeleton()) {
            inherited.bindings = inherited.bindings.within(path);
            let prototype =
                self.prototype(source, || stage.children(path), inherited, place.depth)?;
            return scope
                .hierarchy
                .attach(node, Content::Prototype(prototype, [DAffine3::IDENTITY].into()));
        }
        let children = stage.children(path)?;
        let is_only_child = children.len() == 1 && prim.kind == "Xform";
        let place = Place { parent: Some(node), depth: place.depth + 1, is_only_child };
        children.iter().try_for_each(|child| self.enter(child, place, &inherited, scope))
    }

    /// One invalid prim does not spoil a stage, in USD's own tools either.
    fn excuse(&mut self, outcome: Result<()>, prim: &Prim) -> Result<()> {
        let Err(Error::Invalid(cause)) = outcome else { return outcome };
        self.imported.warn(format!("{} was left out: {cause}", prim.path()));
        Ok(())
    }

    /// A mesh, light or camera that is all that a transform holds shares its node, and so its name.
    fn add_node(
        &mut self,
        prim: &Prim,
        place: Place,
        inherited: &mut Inherited,
        scope: &mut Scope,
    ) -> Result<usize> {
        let hierarchy = &mut scope.hierarchy;
        let (operations, timeline) = (Operations::of(prim)?, self.stage.timeline);
        let (visibility_times, shown): (Vec<_>, Vec<_>) = (prim
            .timed_values("visibility")?
            .into_iter())
        .map(|(time, value)| (time, values::text(value).is_none_or(|word| word != "invisible")))
        .unzip();
        inherited.is_invisible |= shown == [false];
        let is_group = matches!(&*prim.kind, "" | "Xform" | "Scope" | "SkelRoot");
        if let Some(parent) = place.parent
            && place.is_only_child
            && !is_group
            && operations.is_empty()
            && shown.len() <= 1
        {
            return Ok(parent);
        }

        let parent = place.parent.filter(|_| !operations.is_absolute);
        let axes =
            if parent.is_none() && !scope.is_prototype { self.axes } else { DAffine3::IDENTITY };
        let times = operations.key_times(timeline)?;
        let mut node = Node::new(prim.name(), parent, axes * operations.at(timeline.start));
        let mut poses = Vec::new();
        for &time in times.iter().filter(|_| times.len() > 1) {
            let matrix = axes * operations.at(time);
            let pose = transform::decompose(
                matrix,
                poses.last().copied().unwrap_or(LocalTransform::IDENTITY),
            );
            if !pose
                .to_affine()
                .matrix3
                .abs_diff_eq(matrix.matrix3, 1e-3 * pose.scale.abs().max_element())
            {
                self.imported.warn("the shear of animated transforms was left out".into());
            }
            poses.push(pose);
        }
        node.transform = poses.first().copied().unwrap_or(node.transform);
        let is_shown_at = |time: f64| {
            let sample = visibility_times.partition_point(|&other| other <= time).saturating_sub(1);
            shown.len() <= 1 || shown[sample]
        };
        node.is_hidden = !is_shown_at(timeline.start);
        let node = hierarchy.add(node)?;
        if !poses.is_empty() {
            transform::animate(hierarchy, node, &timeline.seconds(&times), &poses)?;
        }
        if shown.len() > 1 {
            let times = timeline.key_times(visibility_times.iter().copied());
            let values = times.iter().map(|&time| f32::from(is_shown_at(time))).collect();
            let keys =
                Keyframes::new(Interpolation::Step, timeline.seconds(&times), values, Some(1))?;
            hierarchy.animate(node, Property::Visibility, keys)?;
        }
        Ok(node)
    }

    fn add_content(
        &mut self,
        prim: &Prim,
        node: usize,
        inherited: &Inherited,
        scope: &mut Scope,
    ) -> Result<()> {
        let axes = if scope.is_prototype { self.axes } else { DAffine3::IDENTITY };
        let global = axes * scope.hierarchy.global(node);
        let content = match prim.kind.trim_end_matches("_1") {
            "Mesh" | "Points" | "Cube" | "Sphere" | "Capsule" | "Cylinder" | "Cone" | "Plane"
            | "BasisCurves" | "NurbsCurves" => match self.geometry(prim, inherited)? {
                Some(Geometry::Rigid(content)) => Some(content),
                Some(Geometry::Deforming(mesh)) => {
                    scope.deforming.push((node, prim.path().clone(), mesh));
                    None
                }
                None => None,
            },
            "Volume" => Some(self.volume(prim, inherited)?),
            "Camera" => {
                if !std::mem::replace(&mut self.has_camera, true) {
                    self.imported.render.size = camera::wide_size(prim)?;
                }
                Some(camera::read(prim, global)?)
            }
            "SphereLight" | "DiskLight" | "RectLight" | "DistantLight" => {
                self.light(prim, global)?
            }
            "CylinderLight" => Some(self.cylinder_light(prim, global)?),
            "DomeLight" => self.dome_light(prim, global).map(|()| None)?,
            "Skeleton" => {
                let animation = inherited.target(prim, "skel:animationSource")?;
                let skeleton = Skeleton::add(prim, node, animation.as_ref(), &mut scope.hierarchy)?;
                scope.skeletons.insert(prim.path().clone(), skeleton);
                None
            }
            "HermiteCurves"
            | "NurbsPatch"
            | "TetMesh"
            | "GeometryLight"
            | "PluginLight"
            | "LightFilter"
            | "GenerativeProcedural" => {
                self.imported.warn(format!("prims of the type {} were left out", prim.kind));
                None
            }
            kind if kind.starts_with("ParticleField") => {
                self.imported.warn("Gaussian splats were left out".into());
                None
            }
            _ => None,
        };
        content.map_or(Ok(()), |content| scope.hierarchy.attach(node, content))
    }

    fn attach_deforming(&mut self, node: usize, mesh: Deforming, scope: &mut Scope) -> Result<()> {
        let Deforming { mut parts, skin, frames: mut tracks } = mesh;
        let (mut joints, mut weights) = (Vec::new(), Vec::new());
        if let Some((path, skin)) = skin {
            match scope.skeletons.get(&path) {
                Some(skeleton) => {
                    joints = skeleton.joints_for(&skin)?;
                    for (target, name) in skin.shape_names.iter().enumerate() {
                        let (weight, keys) = skeleton.weight_of(name, self.stage)?;
                        weights.push(weight);
                        tracks.extend(keys.map(|keys| (target, keys)));
                    }
                }
                None => {
                    let path = text::quoted(path.as_str());
                    self.imported.warn(format!("the skeleton {path} is missing, and was left out"));
                    parts.iter_mut().for_each(|part| part.influences.clear());
                }
            }
        }
        for (target, keys) in tracks {
            scope.hierarchy.animate(node, Property::Weight(target), keys)?;
        }
        scope
            .hierarchy
            .attach(node, Content::Deformable(Deformable { parts: parts.into(), joints, weights }))
    }
}
