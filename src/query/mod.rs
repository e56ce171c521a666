//! Queries about rays and points: from slices, from buffers, and within users' shaders.

mod coherence;
mod crossings;
pub(crate) mod library;
mod list_pass;
mod pass;
mod points;
mod ray;
mod surfaces;

use std::sync::OnceLock;
use std::time::Duration;

use glam::{DVec3, Vec3};
use web_time::Instant;

use crossings::Crossings;
pub use crossings::HitLists;
use list_pass::ListPass;
pub(crate) use pass::QueryPass;
pub use points::ClosestPoint;
use points::Points;
pub use ray::{Hit, Query, Ray};
pub use surfaces::SurfaceHit;
use surfaces::SurfaceTable;

use crate::error::{Error, Result, require};
use crate::gpu::Gpu;
use crate::math::Space;
use crate::pack::{Detail, Effort};
use crate::scene::Scene;
use crate::upload::{GpuScene, SceneStats};

/// Answers queries about a scene's geometry, for rays and for points: from both sides, with no alpha or culling.
///
/// ```
/// use rayfront::{Gpu, Ray, RayCaster, Scene, glam::Vec3};
///
/// # pollster::block_on(async {
/// let scene = Scene::demo();
/// let caster = RayCaster::new(&Gpu::open(None).await?, &scene)?;
/// let hits = caster.closest_hits(&[Ray::new(Vec3::new(5.0, 2.0, 5.0), Vec3::NEG_Y)]).await?;
/// assert_eq!(hits[0].t, 2.0);
/// assert_eq!(scene.instance(hits[0].instance_id().unwrap()).name, "Floor");
/// # rayfront::Result::<()>::Ok(()) }).unwrap();
/// ```
pub struct RayCaster {
    gpu: Gpu,
    pub(crate) gpu_scene: GpuScene,
    /// None after a `sync` that failed.
    group: Option<wgpu::BindGroup>,
    passes: Passes,
    surfaces: SurfaceTable,
    /// What points and rays' origins are relative to.
    origin: DVec3,
}

/// Each is made when it is first needed.
#[derive(Default)]
struct Passes {
    /// By [`Query`].
    hits: [OnceLock<QueryPass>; 2],
    crossings: OnceLock<ListPass>,
    closest: OnceLock<ListPass>,
    containment: OnceLock<ListPass>,
}

impl RayCaster {
    /// Builds and uploads the scene's geometry.
    pub fn new(gpu: &Gpu, scene: &Scene) -> Result<Self> {
        Self::with_effort(gpu, scene, Effort::for_session(scene))
    }

    pub(crate) fn with_effort(gpu: &Gpu, scene: &Scene, effort: Effort) -> Result<Self> {
        let gpu_scene = GpuScene::new(gpu, Detail::Geometry)?;
        let (passes, surfaces, origin) = Default::default();
        let mut caster =
            Self { gpu: gpu.clone(), gpu_scene, group: None, passes, surfaces, origin };
        caster.upload(scene, effort).map(|()| caster)
    }

    /// Follows edits to the scene. Moving instances redoes only the top level of the BVH.
    pub fn sync(&mut self, scene: &Scene) -> Result<()> {
        self.upload(scene, self.gpu_scene.effort_for_session(scene))
    }

    fn upload(&mut self, scene: &Scene, effort: Effort) -> Result<()> {
        let (group, variant) = (self.group.take(), self.gpu_scene.variant);
        let synced = self.gpu_scene.sync(scene, effort, false);
        if self.gpu_scene.variant != variant {
            self.passes = Default::default();
        }
        let has_changed = synced?;
        self.group = if has_changed { Some(self.gpu_scene.query_bind_group()) } else { group };
        if let Some(built) = self.gpu_scene.built.as_ref().filter(|_| has_changed) {
            self.surfaces = SurfaceTable::new(scene, &built.meshes);
        }
        self.gpu_scene.set_query_origin(self.origin);
        Ok(())
    }

    /// Returns a point near the scene, and from now on takes every ray's origin and every point as
    /// relative to it.
    ///
    /// At map coordinates, f32 can be half a metre out. So subtract this point from each origin in
    /// f64, and round only then. It is zero for a scene that is near the world's origin, and stays
    /// the same through [`RayCaster::sync`].
    ///
    /// ```
    /// use rayfront::{Gpu, Ray, RayCaster, Scene, glam::{DVec3, Vec3}};
    ///
    /// # pollster::block_on(async {
    /// let mut caster = RayCaster::new(&Gpu::open(None).await?, &Scene::demo())?;
    /// let centre = caster.recentre();
    /// let ray = Ray::new((DVec3::new(5.0, 2.0, 5.0) - centre).as_vec3(), Vec3::NEG_Y);
    /// assert_eq!(caster.closest_hits(&[ray]).await?[0].t, 2.0);
    /// # rayfront::Result::<()>::Ok(()) }).unwrap();
    /// ```
    pub fn recentre(&mut self) -> DVec3 {
        self.origin = self.gpu_scene.render_origin();
        self.gpu_scene.set_query_origin(self.origin);
        self.origin
    }

    /// What the geometry takes on the device.
    pub fn scene_stats(&self) -> &SceneStats {
        &self.gpu_scene.stats
    }

    /// Compiles a query's shader now, and not when it is first asked. Returns the time that it took.
    pub async fn warm_up(&self, query: Query) -> Result<Duration> {
        let start = Instant::now();
        // Some drivers compile only when a pipeline first runs.
        self.answer(query, &[Ray::new(Vec3::ZERO, Vec3::X).within(0.0, 0.0)]).await?;
        Ok(start.elapsed())
    }

    /// The nearest hit of each ray. A ray with no direction, or with a NaN, is refused by its index.
    pub async fn closest_hits(&self, rays: &[Ray]) -> Result<Vec<Hit>> {
        self.answer(Query::Closest, rays).await
    }

    /// Whether each ray hits anything.
    pub async fn any_hits(&self, rays: &[Ray]) -> Result<Vec<bool>> {
        Ok(self.answer(Query::Any, rays).await?.iter().map(|hit| !hit.is_miss()).collect())
    }

    /// As [`RayCaster::closest_hits`], with the normals, texture coordinates and material at each hit.
    pub async fn surfaces(&self, rays: &[Ray]) -> Result<Vec<SurfaceHit>> {
        Ok(self.surfaces.at(&self.closest_hits(rays).await?, rays, self.origin))
    }

    /// How many times each ray crosses a surface. A ray through an edge or a vertex that triangles of
    /// one mesh share crosses once. One through a sphere, a box or a point of a cloud crosses twice.
    pub async fn count_hits(&self, rays: &[Ray]) -> Result<Vec<u32>> {
        self.crossings(rays)?.counts().await
    }

    /// Every hit that [`RayCaster::count_hits`] counts, however many a ray has.
    pub async fn all_hits(&self, rays: &[Ray]) -> Result<HitLists> {
        self.crossings(rays)?.lists().await
    }

    /// The closest point of any surface to each point. At equal distances the lowest (instance,
    /// primitive) wins. A point that is not finite is refused by its index.
    pub async fn closest_points(&self, points: &[Vec3]) -> Result<Vec<ClosestPoint>> {
        self.points(points)?.closest(self.closest_pass()).await
    }

    /// Each point's distance from the closest surface; infinite in an empty scene.
    pub async fn distances(&self, points: &[Vec3]) -> Result<Vec<f32>> {
        self.points(points)?.distances(self.closest_pass()).await
    }

    /// As [`RayCaster::distances`], but negative for the points that [`RayCaster::contains`].
    ///
    /// ```
    /// use rayfront::glam::{DAffine3, Vec3};
    /// use rayfront::{Geometry, Gpu, Instance, Material, RayCaster, Scene, Shape};
    ///
    /// # pollster::block_on(async {
    /// let mut scene = Scene::new();
    /// let material = scene.add_material(Material::default())?;
    /// let ball = Geometry::Shape(Shape::Sphere { radius: 2.0 }, material);
    /// scene.add_instance(Instance::new(ball, DAffine3::IDENTITY))?;
    /// let caster = RayCaster::new(&Gpu::open(None).await?, &scene)?;
    /// let distances = caster.signed_distances(&[Vec3::X, 5.0 * Vec3::X]).await?;
    /// assert!((distances[0] + 1.0).abs() < 1e-5 && (distances[1] - 3.0).abs() < 1e-5);
    /// # rayfront::Result::<()>::Ok(()) }).unwrap();
    /// ```
    pub async fn signed_distances(&self, points: &[Vec3]) -> Result<Vec<f32>> {
        self.points(points)?.signed_distances(self.closest_pass(), self.containment_pass()).await
    }

    /// Whether each point is inside a solid: a mesh that encloses it, a sphere, a box, a point of a
    /// cloud, or the space behind a plane. Solids may overlap or be inside out. Several lines through
    /// the point vote, so a mesh may also have small holes.
    pub async fn contains(&self, points: &[Vec3]) -> Result<Vec<bool>> {
        self.points(points)?.contained(self.containment_pass()).await
    }

    /// Records a compute pass that writes a [`Hit`] for each [`Ray`] in a buffer. Nothing crosses to
    /// the CPU, so a ray that [`RayCaster::closest_hits`] would refuse is a miss. Submit the encoder
    /// before the next [`RayCaster::sync`].
    ///
    /// The slices are of two buffers with `STORAGE` usage, and start on multiples of the device's
    /// `min_storage_buffer_offset_alignment`. They may be larger than one binding.
    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        query: Query,
        rays: wgpu::BufferSlice,
        hits: wgpu::BufferSlice,
    ) -> Result<()> {
        let alignment = u64::from(self.gpu.device.limits().min_storage_buffer_offset_alignment);
        for (what, slice) in [("rays", &rays), ("hits", &hits)] {
            let is_storage = slice.buffer().usage().contains(wgpu::BufferUsages::STORAGE);
            require!(is_storage, "the buffer of {what} lacks the STORAGE usage");
            let offset = slice.offset();
            require!(
                offset.is_multiple_of(alignment),
                "the {what} start at byte {offset}, which is no multiple of {alignment}"
            );
        }
        require!(rays.buffer() != hits.buffer(), "rays and hits need a buffer each");
        let (bytes, room) = (rays.size(), hits.size() / pass::HIT_BYTES);
        let count = bytes / pass::RAY_BYTES;
        require!(count * pass::RAY_BYTES == bytes, "{bytes} bytes are no whole number of rays");
        require!(count <= room, "there are {count} rays, but room for only {room} hits");
        let scene = self.group()?;
        self.pass(query).record(
            &mut encoder.begin_compute_pass(&Default::default()),
            scene,
            rays,
            hits,
        );
        self.gpu.check()
    }

    /// WGSL to put beside your own compute shader's, which expects [`RayCaster::bind_group`] as this
    /// group. It is the same for every scene. All its names begin with `rayfront`, in some letter
    /// case, and these are for you to use:
    ///
    /// ```wgsl
    /// struct RayfrontRay { origin: vec3f, t_min: f32, direction: vec3f, t_max: f32 }
    /// struct RayfrontHit { t: f32, u: f32, v: f32, primitive: u32, instance: u32 }
    /// const RAYFRONT_MISS: u32;
    /// fn rayfront_closest_hit(ray: RayfrontRay) -> RayfrontHit
    /// fn rayfront_any_hit(ray: RayfrontRay) -> bool
    /// ```
    ///
    /// The structs are [`Ray`] and [`Hit`], but WGSL has no infinity: give `3e38` for a ray without
    /// end. A miss keeps the ray's `t_max`, and has `RAYFRONT_MISS` for both ids.
    pub fn wgsl(group: u32) -> String {
        library::wgsl(group)
    }

    /// The layout of every caster's [`RayCaster::bind_group`]. Of a shader stage's limits it takes
    /// three storage buffers, one uniform buffer and three sampled textures.
    pub fn bind_group_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        GpuScene::query_layout(gpu)
    }

    /// The scene as [`RayCaster::wgsl`] reads it. Ask again after each [`RayCaster::sync`]. It fails
    /// if the scene's trees are deeper than that shader's stack, which takes contrived geometry.
    pub fn bind_group(&self) -> Result<&wgpu::BindGroup> {
        let (needed, room) = (self.gpu_scene.variant.stack_size, library::STACK_SIZE);
        if needed > room {
            return Err(Error::Limit(format!(
                "this scene's BVH needs a stack of {needed}, and the shader library has one of {room}"
            )));
        }
        self.group()
    }

    fn group(&self) -> Result<&wgpu::BindGroup> {
        let lost = || Error::Invalid("the last `sync` failed, so there is no scene".into());
        self.group.as_ref().ok_or_else(lost)
    }

    fn pass(&self, query: Query) -> &QueryPass {
        let pass = || QueryPass::new(&self.gpu, self.gpu_scene.variant, query);
        self.passes.hits[query as usize].get_or_init(pass)
    }

    fn list_pass<'a>(&self, pass: &'a OnceLock<ListPass>, name: &str) -> &'a ListPass {
        pass.get_or_init(|| ListPass::new(&self.gpu, self.gpu_scene.variant, name))
    }

    fn closest_pass(&self) -> &ListPass {
        self.list_pass(&self.passes.closest, "find_closest")
    }

    fn containment_pass(&self) -> &ListPass {
        self.list_pass(&self.passes.containment, "test_containment")
    }

    fn crossings<'a>(&'a self, rays: &'a [Ray]) -> Result<Crossings<'a>> {
        let scene = self.group()?;
        rays.iter().enumerate().try_for_each(|(index, ray)| ray.validate(index))?;
        let order = coherence::order(rays, coherence::of_rays, self.gpu.tuning());
        let pass = self.list_pass(&self.passes.crossings, "find_crossings");
        Ok(Crossings { pass, scene, rays, order })
    }

    fn points<'a>(&'a self, points: &'a [Vec3]) -> Result<Points<'a>> {
        let space = self.gpu_scene.built.as_ref().map_or(Space::IDENTITY, |built| built.top.space);
        Points::new(self.group()?, space, points, self.origin, self.gpu.tuning())
    }

    async fn answer(&self, query: Query, rays: &[Ray]) -> Result<Vec<Hit>> {
        self.pass(query).answer(self.group()?, rays).await
    }
}
