//! Carries samples over from one film to the next, as the camera and instances move.

use std::sync::Arc;

use glam::{DAffine3, Vec2};

use super::{FilmPass, FilmStep, FilmView, PIXEL_BYTES};
use crate::error::Result;
use crate::gpu::{Binding, Gpu, GrowingBuffer};
use crate::layout::{FilmParameters, Motion, Reprojection};
use crate::region::Region;

/// Planes are bound as ranges of one buffer, which must start on multiples of 256 bytes.
const PLANE_ALIGNMENT: u32 = 256 / PIXEL_BYTES as u32;

/// Where everything was when a film was taken.
#[derive(Clone)]
pub(crate) struct Viewpoint {
    /// The size of the whole picture, and the part of it that the film covers.
    pub frame: [u32; 2],
    pub window: Region,
    /// As in `LaunchParameters`.
    pub centre: Vec2,
    pub column_angle: f32,
    pub pixel_size: f32,
    pub orthographic: u32,
    /// From the camera's axes, in the units of the film's depths, to the world.
    pub camera: DAffine3,
    pub instances: Arc<[DAffine3]>,
}

impl Viewpoint {
    fn plane_texels(&self) -> u32 {
        (self.window.area() as u32).next_multiple_of(PLANE_ALIGNMENT)
    }

    fn centre(&self) -> Vec2 {
        self.centre - self.window.origin.as_vec2()
    }

    fn has_projection_of(&self, other: &Self) -> bool {
        let kind = |view: &Self| (view.orthographic, view.column_angle == 0.0);
        kind(self) == kind(other)
    }

    /// How what it sees has moved since `previous`.
    fn motions(&self, previous: &Self) -> Vec<Motion> {
        let motion = |id, undo: DAffine3| {
            let back = previous.camera.inverse() * undo * self.camera;
            let [x_axis, y_axis, z_axis, position] =
                back.to_cols_array_2d().map(|column| column.map(|v| v as f32).into());
            Motion { x_axis, y_axis, z_axis, position, id, ..Motion::default() }
        };
        let mut motions = vec![motion(0, DAffine3::IDENTITY)];
        if !Arc::ptr_eq(&self.instances, &previous.instances) {
            let pairs = (1..).zip(self.instances.iter().zip(previous.instances.iter()));
            let moved = pairs
                .filter(|(_, (now, before))| now != before && now.matrix3.determinant() != 0.0);
            motions.extend(moved.map(|(id, (now, before))| motion(id, *before * now.inverse())));
        }
        motions
    }
}

/// Two films, each in one buffer: the last one's blend, and this one's with it.
pub(crate) struct History {
    gpu: Gpu,
    pass: FilmPass,
    views: wgpu::Buffer,
    motions: GrowingBuffer,
    previous: (GrowingBuffer, Option<Viewpoint>),
    blended: (GrowingBuffer, Option<Viewpoint>),
    /// Whether `blended` has been written whole.
    pub is_blended: bool,
}

impl History {
    /// The most pixels that it can hold on this device.
    pub fn capacity(gpu: &Gpu) -> u64 {
        gpu.storage_limit() / (4 * PIXEL_BYTES) - u64::from(PLANE_ALIGNMENT)
    }

    pub fn new(gpu: &Gpu) -> Result<Self> {
        use Binding::*;
        let film = || GrowingBuffer::new(gpu, "the image's history").map(|buffer| (buffer, None));
        Ok(Self {
            gpu: gpu.clone(),
            pass: FilmPass::new(gpu, "temporal", &[Uniform, Read, Read, Write]),
            views: gpu.uniform::<Reprojection>(),
            motions: GrowingBuffer::new(gpu, "the motions of instances")?,
            previous: film()?,
            blended: film()?,
            is_blended: false,
        })
    }

    pub fn bytes(&self) -> u64 {
        self.previous.0.buffer.size() + self.blended.0.buffer.size()
    }

    /// Starts on a new film. Unless `remembers`, nothing is carried over to it.
    pub fn begin(&mut self, now: Viewpoint, remembers: bool) -> Result<()> {
        if std::mem::take(&mut self.is_blended) {
            std::mem::swap(&mut self.previous, &mut self.blended);
        }
        self.previous.1.take_if(|before| !remembers || !before.has_projection_of(&now));
        let before = self.previous.1.as_ref().unwrap_or(&now);
        let motions = now.motions(before);
        self.motions.fill(&self.gpu, &motions)?;
        // The samples of a coarser film are each shared among several pixels.
        let fineness = (before.frame[1] as f32 / now.frame[1] as f32).min(1.0);
        // Those of a far coarser one would show as blocks.
        let fineness = if fineness < 0.25 { 0.0 } else { fineness };
        let views = Reprojection {
            previous_size: before.window.size.as_vec2(),
            centre: now.centre(),
            previous_centre: before.centre(),
            pixel_size: now.pixel_size,
            previous_pixel_size: before.pixel_size,
            orthographic: now.orthographic,
            column_angle: now.column_angle,
            previous_column_angle: before.column_angle,
            plane: now.plane_texels(),
            previous_plane: before.plane_texels(),
            motion_count: motions.len() as u32,
            trust: if self.previous.1.is_some() { fineness } else { 0.0 },
            ..Reprojection::default()
        };
        self.gpu.write(&self.views, 0, &[views]);
        self.blended.0.reserve(&self.gpu, 4 * views.plane as usize * PIXEL_BYTES as usize)?;
        self.blended.1 = Some(now);
        Ok(())
    }

    /// The step that blends the film with what came before, and the film that it makes.
    pub fn blend(&self, film: &FilmView) -> (FilmStep, FilmView) {
        let buffer = &self.blended.0.buffer;
        let own = [&self.views, &self.motions.buffer, &self.previous.0.buffer, buffer];
        let step = self.pass.over(
            film,
            own.map(wgpu::Buffer::as_entire_binding),
            FilmParameters::default(),
        );
        let bytes =
            self.blended.1.as_ref().map_or(0, |now| u64::from(now.plane_texels()) * PIXEL_BYTES);
        let plane = |index: u64| wgpu::BufferBinding {
            buffer,
            offset: index * bytes,
            size: bytes.try_into().ok(),
        };
        (step, FilmView::new(&self.gpu, film.size, [0, 1, 2, 3].map(plane)))
    }
}
