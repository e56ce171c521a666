//! The scene's bind groups: all of it for rendering, and its geometry alone for ray queries.

use glam::DVec3;
use wgpu::{BindingResource, TextureViewDimension};

use super::GpuScene;
use crate::gpu::{Binding, Gpu};
use crate::layout::SceneHeader;

/// In the order of their numbers in `wgsl/scene`, `wgsl/lights` and `wgsl/bsdf/albedo.wgsl`.
const BINDINGS: [Binding; 16] = {
    use Binding::*;
    let (array, volume) =
        (Filtered(TextureViewDimension::D2Array), Filtered(TextureViewDimension::D3));
    [
        Uniform, Read, Read, Read, Read, Sampler, array, array, Unfiltered, Unfiltered, volume,
        Integers, Integers, Integers, Integers, array,
    ]
};

/// Those of `wgsl/scene/tables.wgsl`: the header, three tables, and their overflow textures.
const QUERY_BINDINGS: [u32; 7] = [0, 1, 2, 4, 11, 12, 14];

impl GpuScene {
    pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout(&BINDINGS)
    }

    pub fn query_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.numbered_layout(QUERY_BINDINGS.map(|number| (number, BINDINGS[number as usize])))
    }

    /// That of `wgsl/volumes/grid.wgsl`.
    pub fn voxel_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout(&[Binding::Read, Binding::Integers])
    }

    /// As [`GpuScene::bind_group`], for the passes that read grids.
    pub fn voxel_group(&self) -> wgpu::BindGroup {
        let view =
            self.gpu.capture_errors(|| self.voxels.overflow.create_view(&Default::default()));
        let resources =
            [self.voxels.buffer.as_entire_binding(), BindingResource::TextureView(&view)];
        self.gpu.bind(&Self::voxel_layout(&self.gpu), resources)
    }

    /// Group 0 of the renderer's passes. It is stale after a `sync` that changed anything.
    pub fn bind_group(&self) -> wgpu::BindGroup {
        self.group(&Self::layout(&self.gpu), |_| true)
    }

    /// As [`GpuScene::bind_group`], for ray queries.
    pub fn query_bind_group(&self) -> wgpu::BindGroup {
        self.group(&Self::query_layout(&self.gpu), |number| QUERY_BINDINGS.contains(&number))
    }

    /// Where render space's origin is in the world.
    pub fn render_origin(&self) -> DVec3 {
        self.built.as_ref().map_or(DVec3::ZERO, |built| built.top.space.origin)
    }

    /// Makes the origins of queries relative to this point, until the next `sync`.
    pub fn set_query_origin(&self, origin: DVec3) {
        let place = std::mem::offset_of!(SceneHeader, origin);
        let value = (self.render_origin() - origin).as_vec3();
        self.gpu.write(&self.header, place, bytemuck::bytes_of(&value));
    }

    fn group(&self, layout: &wgpu::BindGroupLayout, has: fn(u32) -> bool) -> wgpu::BindGroup {
        let tables = [&self.nodes, &self.triangles, &self.attributes, &self.tables];
        let views: Vec<_> = self.gpu.capture_errors(|| {
            let dimension = Some(TextureViewDimension::D2Array);
            let as_array = wgpu::TextureViewDescriptor { dimension, ..Default::default() };
            let [srgb, linear, float] = self.atlases.each_ref().map(|a| a.create_view(&as_array));
            let others = self.sky.iter().chain([&self.albedo]);
            let others = others.chain(tables.map(|table| &table.overflow));
            let others = others.map(|texture| texture.create_view(&Default::default()));
            [srgb, linear].into_iter().chain(others).chain([float]).collect()
        });
        let buffers = [&self.header].into_iter().chain(tables.map(|table| &table.buffer));
        let resources = buffers
            .map(wgpu::Buffer::as_entire_binding)
            .chain([BindingResource::Sampler(&self.sampler)])
            .chain(views.iter().map(BindingResource::TextureView));
        self.gpu.bind_numbered(layout, (0..).zip(resources).filter(|&(number, _)| has(number)))
    }
}
