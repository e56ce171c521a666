//! A mesh's points, faces and normals, and how they change from frame to frame.

use glam::Vec3;

use super::prim::Prim;
use super::{Reader, shapes, values};
use crate::animation::{Interpolation, Keyframes};
use crate::error::Result;
use crate::import::limits;
use crate::import::polygon_mesh::{Attribute, MorphTarget, PolygonMesh};

/// A mesh's points and normals at each time that is played. Empty if they never change.
#[derive(Default)]
pub(super) struct Frames {
    points: Vec<(f64, Vec<Vec3>)>,
    normals: Vec<(f64, Vec<Vec3>)>,
}

impl Reader<'_> {
    /// Reads the shape that it has at the start. Returns its points and normals at each time.
    pub fn read_polygons(&mut self, prim: &Prim, mesh: &mut PolygonMesh) -> Result<Frames> {
        if let Some(shape) = shapes::read(prim)? {
            *mesh = PolygonMesh { colours: std::mem::take(&mut mesh.colours), ..shape };
            return Ok(Frames::default());
        }
        let timeline = self.stage.timeline;
        let read = |name| -> Result<Vec<(f64, Vec<Vec3>)>> {
            let mut samples = prim.timed_values(name)?;
            let begun = samples.partition_point(|(time, _)| *time <= timeline.start);
            let end = samples.partition_point(|(time, _)| *time < timeline.end) + 1;
            samples.truncate(end.max(begun));
            let played = samples.drain(begun.saturating_sub(1)..);
            Ok(played.map(|(time, value)| (time, values::points(value))).collect())
        };
        let normals_name =
            if prim.has("primvars:normals") { "primvars:normals" } else { "normals" };
        let mut frames = Frames { points: read("points")?, normals: read(normals_name)? };
        let first = |samples: &mut Vec<(f64, Vec<Vec3>)>| match samples.len() {
            0 | 1 => samples.pop().unwrap_or_default().1,
            _ => samples[0].1.clone(),
        };
        mesh.positions = first(&mut frames.points);
        let values = first(&mut frames.normals);
        if !values.is_empty() {
            let indices = prim.indices(&format!("{normals_name}:indices"))?;
            mesh.normals = Attribute { rate: prim.rate(normals_name)?, values, indices };
        }
        mesh.face_sizes = prim.indices("faceVertexCounts")?;
        mesh.corners = prim.indices("faceVertexIndices")?;
        mesh.is_clockwise = prim.text("orientation")?.is_some_and(|hand| hand == "leftHanded");
        if !mesh.positions.is_empty() {
            mesh.check_faces()?;
        }
        Ok(frames)
    }

    /// Makes each later frame a morph target, whose weight is 1 at its time and 0 at its neighbours'.
    pub fn add_frames(
        &mut self,
        frames: &mut Frames,
        mesh: &mut PolygonMesh,
    ) -> Result<Vec<(usize, Keyframes)>> {
        if frames.points.iter().any(|(_, points)| points.len() != mesh.positions.len()) {
            self.imported.warn(
                "meshes and curves whose number of points changes keep their first shape".into(),
            );
            return Ok(Vec::new());
        }
        limits::VERTICES
            .spend(&mut self.frame_vertices, frames.points.len() * mesh.positions.len())?;
        let times = Vec::from_iter(frames.points.iter().map(|frame| frame.0));
        let (seconds, mut keys) = (self.stage.timeline.seconds(&times), Vec::new());
        for (index, (time, mut positions)) in frames.points.drain(..).enumerate().skip(1) {
            positions.iter_mut().zip(&mesh.positions).for_each(|(point, rest)| *point -= rest);
            let mut normals = Attribute::default();
            if let Ok(found) = frames.normals.binary_search_by(|frame| frame.0.total_cmp(&time))
                && frames.normals[found].1.len() == mesh.normals.values.len()
            {
                let pairs = frames.normals[found].1.iter().zip(&mesh.normals.values);
                let (values, indices) =
                    (pairs.map(|(a, b)| a - b).collect(), mesh.normals.indices.clone());
                normals = Attribute { rate: mesh.normals.rate, values, indices };
            }
            let near = &seconds[index - 1..seconds.len().min(index + 2)];
            let weights = [0.0, 1.0, 0.0][..near.len()].into();
            keys.push((
                mesh.targets.len(),
                Keyframes::new(Interpolation::Linear, near.into(), weights, Some(1))?,
            ));
            mesh.targets.push(MorphTarget { positions, normals });
        }
        Ok(keys)
    }
}
