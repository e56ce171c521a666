//! Queries about points, with `wgsl/passes/find_closest.wgsl` and `test_containment.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2, Vec3};
use wgpu::BindGroup;

use super::coherence;
use super::list_pass::{Answers, ListPass, in_turn};
use crate::error::{Result, require};
use crate::layout::NONE;
use crate::math::Space;
use crate::scene::InstanceId;
use crate::tuning::Tuning;

/// In render space, where the scene has about unit size. Squared distances must stay far from overflow.
const FURTHEST: f64 = 1e14;

/// The point of the scene's surfaces that is closest to a given one.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct ClosestPoint {
    /// Relative to the same origin as the given point. In an empty scene it is that point.
    pub point: Vec3,
    /// Infinite in an empty scene.
    pub distance: f32,
    /// The primitive's geometric normal: of unit length, and on its front. Zero in an empty scene.
    pub normal: Vec3,
    /// On a triangle, the point is (1 - u - v) a + u b + v c. Both are 0 on a shape or a cloud.
    pub u: f32,
    /// See `u`.
    pub v: f32,
    /// As in a [`Hit`](crate::Hit); `u32::MAX` in an empty scene.
    pub primitive: u32,
    /// The instance's index in the scene; `u32::MAX` in an empty scene.
    pub instance: u32,
}

impl ClosestPoint {
    /// The instance that it lies on, unless the scene is empty.
    pub fn instance_id(&self) -> Option<InstanceId> {
        (self.instance != NONE).then_some(InstanceId(self.instance))
    }
}

/// As the shader writes it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Nearest {
    /// From the given point, in render space.
    offset: Vec3,
    instance: u32,
    normal: Vec3,
    primitive: u32,
    uv: Vec2,
    unused: Vec2,
}

/// Valid points, and the scene that they are asked about.
pub(super) struct Points<'a> {
    scene: &'a BindGroup,
    points: &'a [Vec3],
    /// From the points' own space to render space.
    space: Space,
    /// The points' indices, in the order in which they are answered.
    order: Vec<usize>,
}

impl<'a> Points<'a> {
    /// The points are relative to `origin`.
    pub fn new(
        scene: &'a BindGroup,
        render_space: Space,
        points: &'a [Vec3],
        origin: DVec3,
        tuning: &Tuning,
    ) -> Result<Self> {
        let space = Space { origin: render_space.origin - origin, ..render_space };
        for (index, point) in points.iter().enumerate() {
            require!(point.is_finite(), "point {index} is at {point}, which is not finite");
            require!(
                space.point(point.as_dvec3()).abs().max_element() <= FURTHEST,
                "point {index} is at {point}, which is over {FURTHEST:e} times the scene's size away"
            );
        }
        Ok(Self {
            scene,
            points,
            space,
            order: coherence::order(points, coherence::of_points, tuning),
        })
    }

    pub async fn closest(&self, search: &ListPass) -> Result<Vec<ClosestPoint>> {
        let mut found = vec![ClosestPoint::zeroed(); self.points.len()];
        let mut order = self.order.iter();
        let dispatches =
            self.chunks(search).map(|items| search.submit(self.scene, &items, items.len()));
        let take = |Answers { words, details }: Answers<Nearest>| {
            for ((word, nearest), &index) in words.into_iter().zip(details).zip(&mut order) {
                let Nearest { offset, instance, normal, primitive, uv, .. } = nearest;
                let point = self.points[index].as_dvec3() + offset.as_dvec3() / self.space.scale;
                let (point, distance, [u, v]) = (point.as_vec3(), self.distance(word), uv.into());
                found[index] = ClosestPoint { point, distance, normal, u, v, primitive, instance };
            }
        };
        in_turn(dispatches, take).await?;
        Ok(found)
    }

    pub async fn distances(&self, search: &ListPass) -> Result<Vec<f32>> {
        self.answer([search], |[word]| self.distance(word)).await
    }

    pub async fn contained(&self, vote: &ListPass) -> Result<Vec<bool>> {
        self.answer([vote], |[inside]| inside != 0).await
    }

    pub async fn signed_distances(&self, search: &ListPass, vote: &ListPass) -> Result<Vec<f32>> {
        let signed = |[word, inside]: [u32; 2]| match inside {
            0 => self.distance(word),
            _ => -self.distance(word),
        };
        self.answer([search, vote], signed).await
    }

    fn distance(&self, word: u32) -> f32 {
        (f64::from(f32::from_bits(word)) / self.space.scale) as f32
    }

    /// The points in order and in render space, a dispatch at a time.
    fn chunks(&self, pass: &ListPass) -> impl Iterator<Item = Vec<[f32; 4]>> {
        let item = |&index: &usize| {
            self.space.point(self.points[index].as_dvec3()).as_vec3().extend(0.0).to_array()
        };
        self.order.chunks(pass.chunk()).map(move |chunk| chunk.iter().map(item).collect())
    }

    /// Joins the words that the passes give each point. They are all started before any is waited for.
    async fn answer<T: Clone + Default, const N: usize>(
        &self,
        passes: [&ListPass; N],
        join: impl Fn([u32; N]) -> T,
    ) -> Result<Vec<T>> {
        let dispatches = self.chunks(passes[0]).map(|items| {
            let started = passes.map(|pass| pass.submit::<_, Nearest>(self.scene, &items, 0));
            Ok(async {
                let mut words = Vec::new();
                for dispatch in started {
                    words.push(dispatch?.await?.words);
                }
                Ok(words)
            })
        });
        let (mut joined, mut order) = (vec![T::default(); self.points.len()], self.order.iter());
        let take = |words: Vec<Vec<u32>>| {
            for (nth, &index) in (0..words[0].len()).zip(&mut order) {
                joined[index] = join(std::array::from_fn(|pass| words[pass][nth]));
            }
        };
        in_turn(dispatches, take).await?;
        Ok(joined)
    }
}
