//! Poses a scene that was imported: what hangs on each node, and the tracks that move the nodes.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3, DVec4};

use super::deform::Deformer;
use super::nodes::{Pose, Tree};
use super::props::shining;
use super::tracks::{Path, Track};
use crate::error::Result;
use crate::import::At;
use crate::import::animation::Berth;
use crate::scene::{Camera, InstanceId, LightId, MeshId, Scene};

#[derive(Debug)]
pub(super) enum Prop {
    Mesh { mesh: MeshId, deformer: Option<Deformer>, copies: Vec<(InstanceId, DAffine3)> },
    Light(LightId),
    Camera(usize),
}

#[derive(Debug)]
pub(in crate::import) struct Rig {
    /// Each node after its parent.
    order: Vec<(usize, Option<usize>)>,
    rest: Vec<Pose>,
    tracks: Vec<Track>,
    props: Vec<(usize, Prop)>,
}

impl Rig {
    pub(super) fn new(tree: &Tree, tracks: Vec<Track>, mut props: Vec<(usize, Prop)>) -> Self {
        let mut rest = vec![Pose::IDENTITY; tree.transforms.len()];
        let mut moves = vec![false; rest.len()];
        tracks.iter().for_each(|track| moves[track.node] = true);
        for placed in &tree.placed {
            rest[placed.index] = Pose::of(placed.node);
            moves[placed.index] |= placed.parent.is_some_and(|parent| moves[parent]);
        }
        props.retain(|(node, prop)| {
            moves[*node]
                || matches!(prop, Prop::Mesh { deformer: Some(Deformer { skin: Some(_), .. }), .. })
        });
        let order = tree.placed.iter().map(|placed| (placed.index, placed.parent)).collect();
        Self { order, rest, tracks, props }
    }

    pub fn duration(&self) -> f64 {
        self.tracks.iter().map(Track::end).fold(0.0, f64::max)
    }

    pub fn pose(&self, scene: &mut Scene, berth: &Berth, seconds: f64) -> Result<()> {
        let (mut poses, mut weights) = (self.rest.clone(), BTreeMap::new());
        for track in &self.tracks {
            let (value, pose) = (track.at(seconds), &mut poses[track.node]);
            match track.path {
                Path::Translation => pose.translation = DVec3::from_slice(&value),
                Path::Rotation => pose.rotation = DVec4::from_slice(&value),
                Path::Scale => pose.scale = DVec3::from_slice(&value),
                Path::Weights => _ = weights.insert(track.node, value),
            }
            pose.matrix = pose.matrix.filter(|_| track.path == Path::Weights);
        }
        let mut transforms = vec![DAffine3::IDENTITY; poses.len()];
        for &(node, parent) in &self.order {
            transforms[node] = poses[node].under(parent, &transforms);
        }
        self.props.iter().try_for_each(|(node, prop)| {
            let weights = weights.get(node).map(Vec::as_slice);
            prop.follow(*node, &transforms, weights, berth, scene)
                .at(format_args!("nodes[{node}] at {seconds} s"))
        })
    }
}

impl Prop {
    fn follow(
        &self,
        node: usize,
        transforms: &[DAffine3],
        weights: Option<&[f64]>,
        berth: &Berth,
        scene: &mut Scene,
    ) -> Result<()> {
        let mut transform = berth.transform * transforms[node];
        match self {
            Self::Mesh { mesh, deformer, copies } => {
                if let Some(deformer) =
                    deformer.as_ref().filter(|d| d.skin.is_some() || weights.is_some())
                {
                    let (shape, placing) = deformer.shape(transforms, weights)?;
                    scene.reshape_mesh(berth.meshes + mesh.index(), shape)?;
                    transform = berth.transform * placing;
                }
                copies.iter().try_for_each(|&(id, copy)| {
                    scene.move_instance(berth.instances + id.index(), transform * copy)
                })
            }
            Self::Light(id) => scene.move_light(
                berth.lights + id.index(),
                transform.translation,
                shining(&transform),
            ),
            Self::Camera(index) => Camera::posed(&transform).map_or(Ok(()), |posed| {
                scene.move_camera(berth.cameras + index, posed.position, posed.orientation)
            }),
        }
    }
}
