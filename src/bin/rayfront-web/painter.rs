//! Draws egui on the worker's canvas.

use std::sync::Arc;

use egui_wgpu::{RenderState, ScreenDescriptor, WgpuConfiguration, WgpuSetupCreateNew};
use rayfront::{Gpu, wgpu};
use wasm_bindgen::prelude::*;

use crate::host;

/// Everything that lasts as long as a device.
#[wasm_bindgen]
pub struct Painter {
    pub(crate) context: egui::Context,
    pub(crate) state: RenderState,
    surface: wgpu::Surface<'static>,
    size: [u32; 2],
}

/// WebGPU's default limits, with the sizes of buffers and textures raised to the adapter's.
fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    let supported = adapter.limits();
    let required_limits = wgpu::Limits {
        max_buffer_size: supported.max_buffer_size,
        max_storage_buffer_binding_size: supported.max_storage_buffer_binding_size,
        ..wgpu::Limits::default().using_resolution(supported)
    };
    wgpu::DeviceDescriptor { required_limits, ..Gpu::device_descriptor(adapter) }
}

#[wasm_bindgen]
impl Painter {
    pub async fn open(canvas: web_sys::OffscreenCanvas) -> Result<Painter, JsError> {
        let instance = wgpu::Instance::new(Gpu::instance_descriptor());
        let surface = instance.create_surface(wgpu::SurfaceTarget::OffscreenCanvas(canvas))?;
        let setup = WgpuSetupCreateNew {
            device_descriptor: Arc::new(device_descriptor),
            ..WgpuSetupCreateNew::without_display_handle()
        };
        let configuration = WgpuConfiguration { wgpu_setup: setup.into(), ..Default::default() };
        // The picture is already dithered.
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let state = RenderState::create(&configuration, &instance, Some(&surface), options).await?;
        let context = egui::Context::default();
        // The browser zooms the page itself.
        context.options_mut(|options| options.zoom_with_keyboard = false);
        context.set_request_repaint_callback(|request| {
            host::request_frame(request.delay.as_secs_f64() * 1e3)
        });
        Ok(Self { context, state, surface, size: [0; 2] })
    }

    fn upload_textures(&self, output: &mut egui::FullOutput) {
        let RenderState { device, queue, renderer, .. } = &self.state;
        let mut renderer = renderer.write();
        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| renderer.update_texture(device, queue, id, change));
        }
    }

    /// Draws nothing, but keeps the textures up to date for later frames.
    pub(crate) fn skip(&mut self, mut output: egui::FullOutput) {
        self.upload_textures(&mut output);
        let mut renderer = self.state.renderer.write();
        output.textures_delta.free.drain().for_each(|id| renderer.free_texture(&id));
    }

    pub(crate) fn paint(&mut self, mut output: egui::FullOutput, size: [u32; 2]) {
        self.upload_textures(&mut output);
        let RenderState { adapter, device, queue, renderer, target_format, .. } = &self.state;
        let mut renderer = renderer.write();
        let size = size.map(|side| side.clamp(1, device.limits().max_texture_dimension_2d));
        if let Some(default) =
            self.surface.get_default_config(adapter, size[0], size[1]).filter(|_| size != self.size)
        {
            self.surface.configure(
                device,
                &wgpu::SurfaceConfiguration {
                    format: *target_format,
                    alpha_mode: wgpu::CompositeAlphaMode::PreMultiplied,
                    ..default
                },
            );
            self.size = size;
        }
        if let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() {
            let screen = ScreenDescriptor {
                size_in_pixels: size,
                pixels_per_point: output.pixels_per_point,
            };
            let shapes = self.context.tessellate(output.shapes, output.pixels_per_point);
            let mut encoder = device.create_command_encoder(&Default::default());
            let uploads = renderer.update_buffers(device, queue, &mut encoder, &shapes, &screen);
            let target = wgpu::RenderPassColorAttachment {
                view: &frame.texture.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            };
            let pass = wgpu::RenderPassDescriptor {
                color_attachments: &[Some(target)],
                ..Default::default()
            };
            renderer.render(
                &mut encoder.begin_render_pass(&pass).forget_lifetime(),
                &shapes,
                &screen,
            );
            queue.submit(uploads.into_iter().chain([encoder.finish()]));
            queue.present(frame);
        }
        queue.on_submitted_work_done(host::frame_done);
        output.textures_delta.free.drain().for_each(|id| renderer.free_texture(&id));
    }
}
