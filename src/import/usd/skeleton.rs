//! UsdSkel: a skeleton's joints as nodes, and the joint weights and blend shapes of its meshes.

use std::collections::HashMap;

use glam::{DAffine3, DQuat, DVec3, Vec3, Vec4};
use openusd::sdf::Path;

use super::prim::{Prim, Stage};
use super::transform::{animate, compose};
use super::values::{self, Samples};
use crate::animation::{Interpolation, Keyframes, LocalTransform};
use crate::error::{Result, require};
use crate::import::hierarchy::{Hierarchy, Node};
use crate::import::polygon_mesh::{Attribute, MorphTarget, PolygonMesh, Rate};
use crate::import::{Imported, invalid, limits, text};

pub(super) struct Skeleton {
    names: Vec<String>,
    /// Each joint's node, and its inverse bind matrix.
    joints: Vec<(usize, DAffine3)>,
    /// The animation's blend shapes, and their weights.
    shape_names: Vec<String>,
    shape_weights: Samples,
}

impl Skeleton {
    /// Adds its joints below its node.
    pub fn add(
        prim: &Prim,
        node: usize,
        animation: Option<&Path>,
        hierarchy: &mut Hierarchy,
    ) -> Result<Self> {
        let names = prim.texts("joints")?;
        let (parents, timeline) = (parents(&names)?, prim.stage.timeline);
        let binds = values::matrices(&prim.doubles("bindTransforms")?);
        require!(binds.len() == names.len(), "its joints and bind transforms differ in number");
        let mut rests = values::matrices(&prim.doubles("restTransforms")?);
        if rests.len() != names.len() {
            let local = |(bind, parent): (&DAffine3, &Option<usize>)| {
                parent.map_or(*bind, |parent| binds[parent].inverse() * *bind)
            };
            rests = binds.iter().zip(&parents).map(local).collect();
        }

        let animation = animation.map(|path| prim.stage.prim(path.clone())).transpose()?;
        let (times, mut poses) = animation.as_ref().map(poses).transpose()?.unwrap_or_default();
        let (seconds, mut joints) = (timeline.seconds(&times), Vec::<(usize, DAffine3)>::new());
        for (index, name) in names.iter().enumerate() {
            let parent = parents[index].map_or(node, |parent| joints[parent].0);
            let mut joint =
                Node::new(name.rsplit('/').next().unwrap_or(name), Some(parent), rests[index]);
            let poses = poses.remove(name).unwrap_or_default();
            joint.transform = poses.first().copied().unwrap_or(joint.transform);
            let joint = hierarchy.add(joint)?;
            if poses.len() > 1 {
                animate(hierarchy, joint, &seconds, &poses)?;
            }
            joints.push((joint, binds[index].inverse()));
        }
        let (shape_names, shape_weights) = match &animation {
            Some(animation) => {
                (animation.texts("blendShapes")?, animation.samples("blendShapeWeights")?)
            }
            None => Default::default(),
        };
        Ok(Self { names, joints, shape_names, shape_weights })
    }

    /// The joints that a mesh's indices count, each with the matrix from the mesh to the joint.
    pub fn joints_for(&self, skin: &Skin) -> Result<Vec<(usize, DAffine3)>> {
        let joint = |index: usize| (self.joints[index].0, self.joints[index].1 * skin.to_bind_pose);
        let named = |name: &String| {
            let unknown = || invalid(format!("its skeleton has no joint {}", text::quoted(name)));
            self.names.iter().position(|own| own == name).map(joint).ok_or_else(unknown)
        };
        match &skin.joint_names {
            _ if !skin.has_weights => Ok(Vec::new()),
            Some(names) => names.iter().map(named).collect(),
            None => Ok((0..self.joints.len()).map(joint).collect()),
        }
    }

    /// A blend shape's weight at the start, and its keys if it changes.
    pub fn weight_of(&self, name: &str, stage: &Stage) -> Result<(f32, Option<Keyframes>)> {
        let Some(index) = self.shape_names.iter().position(|own| own == name) else {
            return Ok((0.0, None));
        };
        let times = stage.timeline.key_times(self.shape_weights.times.iter().copied());
        let at = |&time: &f64| self.shape_weights.at(time).get(index).map_or(0.0, |&w| w as f32);
        let weights = Vec::from_iter(times.iter().map(at));
        let (first, seconds) = (weights[0], stage.timeline.seconds(&times));
        let changes = weights.iter().any(|&weight| weight != first);
        let keys =
            changes.then(|| Keyframes::new(Interpolation::Linear, seconds, weights, Some(1)));
        Ok((first, keys.transpose()?))
    }
}

/// A joint's parent is the nearest joint whose path begins its own.
fn parents(names: &[String]) -> Result<Vec<Option<usize>>> {
    let numbers: HashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
    let parent = |(index, name): (usize, &String)| {
        let found =
            name.rmatch_indices('/').find_map(|(end, _)| numbers.get(&name[..end]).copied());
        require!(found < Some(index), "the joint {} comes before its parent", text::quoted(name));
        Ok(found)
    };
    names.iter().enumerate().map(parent).collect()
}

/// The times of an animation's keys, and by joint its pose at each.
type Poses = (Vec<f64>, HashMap<String, Vec<LocalTransform>>);

fn poses(animation: &Prim) -> Result<Poses> {
    let names = animation.texts("joints")?;
    let [translations, rotations, scales] =
        ["translations", "rotations", "scales"].map(|name| animation.samples(name));
    let (translations, rotations, scales) = (translations?, rotations?, scales?);
    if translations.times.is_empty() && rotations.times.is_empty() {
        return Ok(Poses::default());
    }
    let animated = [&translations, &rotations, &scales].into_iter().filter(|s| s.is_animated());
    let times = animation.stage.timeline.key_times(animated.flat_map(|s| s.times.iter().copied()));
    limits::KEYFRAME_VALUES.check(10 * times.len() as u64 * names.len() as u64)?;
    let mut poses = vec![Vec::new(); names.len()];
    for &time in &times {
        let (moves, turns, sizes) =
            (translations.at(time), rotations.quaternions_at(time), scales.at(time));
        for (joint, poses) in poses.iter_mut().enumerate() {
            let vector =
                |numbers: &[f64]| numbers.as_chunks().0.get(joint).copied().map(DVec3::from);
            poses.push(compose(
                vector(&moves).unwrap_or(DVec3::ZERO),
                turns.get(joint).copied().unwrap_or(DQuat::IDENTITY),
                vector(&sizes).unwrap_or(DVec3::ONE),
            ));
        }
    }
    Ok((times, names.into_iter().zip(poses).collect()))
}

/// How a mesh is bound to a skeleton.
pub(super) struct Skin {
    has_weights: bool,
    /// The joints that its indices count, if those are not the skeleton's own.
    joint_names: Option<Vec<String>>,
    to_bind_pose: DAffine3,
    /// Of its first morph targets.
    pub shape_names: Vec<String>,
}

impl Skin {
    /// Gives the mesh its joint weights and blend shapes. None if it has neither. `holder` finds
    /// the prim or ancestor that has a property.
    pub fn read<'a>(
        prim: &Prim<'a>,
        holder: impl Fn(&str) -> Result<Option<Prim<'a>>>,
        mesh: &mut PolygonMesh,
        imported: &mut Imported,
    ) -> Result<Option<Self>> {
        const JOINTS: &str = "primvars:skel:jointIndices";
        const BIND: &str = "primvars:skel:geomBindTransform";
        if let Some(holder) = holder(JOINTS)? {
            let size = holder.field(JOINTS, "elementSize")?.as_ref().map(values::doubles);
            let size = size.and_then(|size| size.first().copied()).unwrap_or(1.0) as usize;
            let (joints, weights) =
                (holder.doubles(JOINTS)?, holder.doubles("primvars:skel:jointWeights")?);
            let stride = if holder.rate(JOINTS)? == Rate::Mesh { 0 } else { size };
            mesh.influences = influences([&joints, &weights], size, stride, mesh.positions.len())?;
        }
        if prim
            .text("primvars:skel:skinningMethod")?
            .is_some_and(|method| method != "classicLinear")
        {
            imported.warn("skins with dual quaternions are blended linearly".into());
        }
        let mut shape_names = prim.texts("skel:blendShapes")?;
        let shapes = prim.targets("skel:blendShapeTargets")?;
        shape_names.truncate(shapes.len());
        limits::VERTICES.check(shape_names.len() as u64 * mesh.positions.len() as u64)?;
        for path in shapes.into_iter().take(shape_names.len()) {
            let target = blend_shape(&prim.stage.prim(path)?, mesh, imported)?;
            mesh.targets.push(target);
        }
        let bind =
            holder(BIND)?.map(|holder| holder.doubles(BIND)).transpose()?.unwrap_or_default();
        let skin = Self {
            has_weights: !mesh.influences.is_empty(),
            joint_names: holder("skel:joints")?
                .map(|holder| holder.texts("skel:joints"))
                .transpose()?,
            to_bind_pose: values::matrices(&bind).first().copied().unwrap_or(DAffine3::IDENTITY),
            shape_names,
        };
        Ok((skin.has_weights || !skin.shape_names.is_empty()).then_some(skin))
    }
}

/// Each point has `size` joints and weights, which begin `stride` after those of the one before.
fn influences(
    lists: [&[f64]; 2],
    size: usize,
    stride: usize,
    points: usize,
) -> Result<Vec<[Vec<Vec4>; 2]>> {
    if lists[0].is_empty() {
        return Ok(Vec::new());
    }
    let needed = stride.saturating_mul(points).max(size);
    require!(
        lists.iter().all(|list| list.len() >= needed),
        "its joint weights do not match its points"
    );
    limits::VERTICES.check(size.div_ceil(4) as u64 * points as u64)?;
    let four = |list: &[f64], point: usize, first: usize| {
        let own = &list[point * stride..][..size];
        Vec4::from([0, 1, 2, 3].map(|index| own.get(first + index).map_or(0.0, |&n| n as f32)))
    };
    let set = |first| lists.map(|list| (0..points).map(|point| four(list, point, first)).collect());
    Ok((0..size).step_by(4).map(set).collect())
}

fn blend_shape(shape: &Prim, mesh: &PolygonMesh, imported: &mut Imported) -> Result<MorphTarget> {
    if shape.properties.iter().any(|name| name.starts_with("inbetweens:")) {
        imported.warn("the in-between shapes of blend shapes were left out".into());
    }
    let points = shape.indices("pointIndices")?;
    let spread = |name| -> Result<Vec<Vec3>> {
        let mut spread = vec![Vec3::ZERO; mesh.positions.len()];
        for (index, offset) in
            shape.value(name)?.map(values::points).into_iter().flatten().enumerate()
        {
            let point = points.get(index).map_or(index, |&point| point as usize);
            require!(point < spread.len(), "{} moves a point that the mesh lacks", shape.path());
            spread[point] = offset;
        }
        Ok(spread)
    };
    let normals = if shape.has("normalOffsets") { spread("normalOffsets")? } else { Vec::new() };
    Ok(MorphTarget { positions: spread("offsets")?, normals: Attribute::new(Rate::Point, normals) })
}
