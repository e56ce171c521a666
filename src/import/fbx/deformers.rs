//! A mesh's skin and blend shapes, as joint weights and morph targets.

use foldhash::HashMap;
use glam::{DAffine3, Vec3, Vec4};
use ufbx::{BlendChannel, BlendShape, Mesh, SkinDeformer, SkinningMethod};

use super::convert;
use super::nodes::Tree;
use super::takes::{self, Curve, Takes};
use crate::animation::{Interpolation, Keyframes};
use crate::error::Result;
use crate::import::polygon_mesh::{Attribute, MorphTarget, PolygonMesh, Rate};
use crate::import::{Imported, limits};

/// Of a vertex. ufbx lists the heaviest first.
const MOST_JOINTS: usize = 32;
const WEIGHT: &str = "DeformPercent";

/// What poses a mesh.
#[derive(Default)]
pub(super) struct Rig<'a> {
    skin: Option<&'a SkinDeformer>,
    /// The shapes that have a weight at some time.
    shapes: Vec<&'a BlendShape>,
    /// Of each shape, in the rest pose.
    pub weights: Vec<f32>,
    /// Each with the number of its shape.
    pub tracks: Vec<(usize, Keyframes)>,
}

impl<'a> Rig<'a> {
    pub fn of(mesh: &'a Mesh, takes: &Takes, imported: &mut Imported) -> Result<Self> {
        let mut skins = (&mesh.skin_deformers).into_iter().filter(|skin| !skin.clusters.is_empty());
        let mut rig = Self { skin: skins.next(), ..Self::default() };
        if skins.next().is_some() {
            imported.warn("a mesh with several skins follows only the first".into());
        }
        let is_dual = |skin: &SkinDeformer| {
            skin.skinning_method == SkinningMethod::DualQuaternion
                || skin.dq_weights.iter().any(|&weight| weight > 0.0)
        };
        if rig.skin.is_some_and(is_dual) {
            imported.warn("dual quaternion skins are blended linearly".into());
        }
        if !mesh.cache_deformers.is_empty() {
            imported.warn("point caches were left out".into());
        }
        let mut values = 0;
        for channel in mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels) {
            let curve = takes.curve(&channel.element, WEIGHT);
            let count = channel.keyframes.len().saturating_pow(2);
            limits::KEYFRAME_VALUES
                .spend(&mut values, count.saturating_mul(curve.map_or(0, Vec::len)))?;
            rig.add_channel(channel, curve)?;
        }
        Ok(rig)
    }

    /// A channel passes through its in-between shapes, each of which is whole at its own weight.
    fn add_channel(&mut self, channel: &'a BlendChannel, curve: Option<&Curve<3>>) -> Result<()> {
        let mut stops: Vec<_> = channel.keyframes.iter().map(|key| key.target_weight).collect();
        stops.push(0.0);
        stops.sort_by(f64::total_cmp);
        stops.dedup();
        let weights = curve.map(|curve| with_crossings(curve, &stops));
        for key in &channel.keyframes {
            if let Some(weights) = &weights {
                let share = |&(time, weight)| (time, [share(&stops, key.target_weight, weight)]);
                let keys = takes::keyframes(Interpolation::Linear, weights.iter().map(share))?;
                self.tracks.push((self.shapes.len(), keys));
            } else if key.effective_weight == 0.0 {
                continue;
            }
            self.shapes.push(&key.shape);
            self.weights.push(key.effective_weight as f32);
        }
        Ok(())
    }

    pub fn deforms(&self) -> bool {
        self.skin.is_some() || !self.shapes.is_empty()
    }

    /// How many sets of values it adds to each vertex.
    pub fn size(&self) -> usize {
        self.shapes.len() + self.influence_sets()
    }

    fn influence_sets(&self) -> usize {
        self.skin.map_or(0, |skin| skin.max_weights_per_vertex.min(MOST_JOINTS).div_ceil(4))
    }

    /// Each joint's node and inverse bind matrix.
    pub fn joints(&self, tree: &Tree) -> Vec<(usize, DAffine3)> {
        let joint = |cluster: &ufbx::SkinCluster| {
            let node = cluster.bone_node.as_ref().map_or(0, |bone| tree.number(bone));
            (node, convert::matrix(&cluster.geometry_to_bone))
        };
        self.skin.iter().flat_map(|skin| &skin.clusters).map(joint).collect()
    }

    pub fn add_to(&self, mesh: &mut PolygonMesh) {
        let count = mesh.positions.len();
        mesh.influences =
            vec![[vec![Vec4::ZERO; count], vec![Vec4::ZERO; count]]; self.influence_sets()];
        if let Some(skin) = self.skin {
            for (point, vertex) in skin.vertices.iter().take(count).enumerate() {
                let own = skin.weights.iter().skip(vertex.weight_begin as usize);
                for (i, each) in own.take(MOST_JOINTS.min(vertex.num_weights as usize)).enumerate()
                {
                    let [joints, weights] = &mut mesh.influences[i / 4];
                    joints[point][i % 4] = each.cluster_index as f32;
                    weights[point][i % 4] = each.weight as f32;
                }
            }
        }
        let fans =
            (!self.shapes.is_empty() && !mesh.normals.values.is_empty()).then(|| Fans::new(mesh));
        let target = |shape: &&BlendShape| {
            let mut positions = vec![Vec3::ZERO; count];
            let offsets = shape.offset_vertices.iter().zip(&shape.position_offsets);
            for (index, (&point, &offset)) in offsets.enumerate() {
                let weight = shape.offset_weights.get(index).copied().unwrap_or(1.0);
                if let Some(position) = positions.get_mut(point as usize) {
                    *position += (convert::vector(offset) * weight).as_vec3();
                }
            }
            let normals = fans.as_ref().map(|fans| fans.change(mesh, &positions));
            MorphTarget { positions, normals: normals.unwrap_or_default() }
        };
        mesh.targets = self.shapes.iter().map(target).collect();
    }
}

/// The channel's weight, with a key wherever it passes a stop, so that each shape's share is linear.
fn with_crossings(percentages: &Curve<3>, stops: &[f64]) -> Vec<(f64, f64)> {
    let mut keys = Vec::<(f64, f64)>::new();
    for &(time, [percentage, ..]) in percentages {
        let weight = percentage / 100.0;
        if let Some(&(start, from)) = keys.last() {
            let passed = stops.iter().filter(|&&stop| (stop - from) * (weight - stop) > 0.0);
            let when = |stop: f64| start + (time - start) * (stop - from) / (weight - from);
            keys.extend(passed.map(|&stop| (when(stop), stop)));
        }
        keys.push((time, weight));
    }
    keys.sort_by(|one, other| one.0.total_cmp(&other.0));
    keys
}

/// How much there is of the shape at the stop `own`. Beyond the outer stops it is extrapolated.
fn share(stops: &[f64], own: f64, weight: f64) -> f64 {
    if stops.len() < 2 {
        return 0.0;
    }
    let after = stops.partition_point(|&stop| stop <= weight).clamp(1, stops.len() - 1);
    let (low, high) = (stops[after - 1], stops[after]);
    let along = (weight - low) / (high - low);
    f64::from(own == low) * (1.0 - along) + f64::from(own == high) * along
}

/// The corners that share a point and a normal. Exporters seldom write a shape's normals, so the
/// change in each fan's is found from its faces.
struct Fans {
    /// By corner.
    numbers: Vec<u32>,
    at_rest: Vec<Vec3>,
}

impl Fans {
    fn new(mesh: &PolygonMesh) -> Self {
        let mut known = HashMap::default();
        let numbers = mesh.faces().flatten().map(|corner| {
            let normal = mesh.normals.at(corner).copied().unwrap_or_default();
            let next = known.len() as u32;
            *known.entry((corner.point, (normal * 1024.0).round().as_ivec3())).or_insert(next)
        });
        let mut fans = Self { numbers: numbers.collect(), at_rest: vec![Vec3::ZERO; known.len()] };
        fans.at_rest = fans.normals(mesh, |point| mesh.positions[point]);
        fans
    }

    fn normals(&self, mesh: &PolygonMesh, position: impl Fn(usize) -> Vec3) -> Vec<Vec3> {
        let mut sums = vec![Vec3::ZERO; self.at_rest.len()];
        for corners in mesh.faces() {
            let points = corners.clone().map(|corner| position(corner.point as usize));
            let first = points.clone().next().unwrap_or_default();
            let spokes = points.map(|point| point - first);
            let area: Vec3 = spokes.clone().zip(spokes.skip(1)).map(|(a, b)| a.cross(b)).sum();
            corners.for_each(|corner| sums[self.numbers[corner.index as usize] as usize] += area);
        }
        sums.into_iter().map(Vec3::normalize_or_zero).collect()
    }

    fn change(&self, mesh: &PolygonMesh, offsets: &[Vec3]) -> Attribute<Vec3> {
        let moved = self.normals(mesh, |point| mesh.positions[point] + offsets[point]);
        let values = moved.iter().zip(&self.at_rest).map(|(moved, rest)| moved - rest).collect();
        Attribute { rate: Rate::Corner, values, indices: self.numbers.clone() }
    }
}
