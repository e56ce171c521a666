//! The library's viewport on egui's device, as a texture that egui can draw.

use egui_wgpu::RenderState;

use super::platform::Platform;
use super::task::Task;
use crate::{
    Activity, Camera, DisplaySettings, Gpu, PreparedScene, Scene, Settings, Viewport, wgpu,
};

pub struct Screen {
    pub gpu: Gpu,
    /// None before a scene is shown, and while a still is being made with it.
    pub viewport: Option<Viewport>,
    pub activity: Activity,
    state: RenderState,
    compiling: Option<Task<crate::Result<()>>>,
    preparing: Option<Task<crate::Result<PreparedScene>>>,
    texture: Option<(egui::TextureId, wgpu::TextureView)>,
}

impl Screen {
    pub fn new<P: Platform>(state: &RenderState) -> Self {
        Self {
            gpu: P::tuned(Gpu::from_device(state.device.clone(), state.queue.clone())),
            viewport: None,
            activity: Activity::Converged,
            state: state.clone(),
            compiling: None,
            preparing: None,
            texture: None,
        }
    }

    pub fn texture_limit(&self) -> u32 {
        self.state.device.limits().max_texture_dimension_2d
    }

    /// Loses the device on purpose, so that the program opens a new one.
    pub fn reset(&self) {
        self.state.device.destroy();
    }

    /// Fails if the scene does not fit the device.
    pub fn viewport_for(&self, scene: &Scene, built: PreparedScene) -> crate::Result<Viewport> {
        let mut viewport = Viewport::new(&self.gpu)?;
        viewport.set_prepared_scene(built);
        let settings = Settings { size: [1, 1], ..Settings::default() };
        viewport.renderer().sync(scene, &Default::default(), &settings)?;
        Ok(viewport)
    }

    pub fn show(&mut self, viewport: Viewport) {
        (self.viewport, self.preparing) = (Some(viewport), None);
        if let Some((id, _)) = self.texture.take() {
            self.state.renderer.write().free_texture(&id);
        }
    }

    /// Builds the trees of a scene that has grown in the background. The picture waits for that.
    pub fn prepare<P: Platform>(&mut self, scene: &Scene) {
        let (scene, limit) = (scene.clone(), self.texture_limit());
        self.preparing =
            Some(Task::new(P::in_background(move || PreparedScene::new(&scene, limit))));
        self.activity = Activity::Refining;
    }

    pub fn is_preparing(&self) -> bool {
        self.preparing.is_some()
    }

    /// Renders one frame's samples, and requests another frame unless the picture is finished.
    pub fn update<P: Platform>(
        &mut self,
        context: &egui::Context,
        scene: &Scene,
        camera: &Camera,
        settings: &Settings,
        display: &DisplaySettings,
    ) -> crate::Result<()> {
        if let Some(compiling) = &mut self.compiling {
            let Some(compiled) = compiling.poll(context) else { return Ok(()) };
            self.compiling = None;
            compiled?;
        }
        let Some(viewport) = &mut self.viewport else { return Ok(()) };
        if let Some(preparing) = &mut self.preparing {
            let Some(prepared) = preparing.poll(context) else { return Ok(()) };
            self.preparing = None;
            viewport.set_prepared_scene(prepared?);
        }

        let activity = viewport.update(scene, camera, settings, display)?;
        let before = std::mem::replace(&mut self.activity, activity);
        if self.activity == Activity::Compiling {
            self.compiling = Some(Task::new(P::compile(self.gpu.clone())));
        }
        // The panels were drawn before this update, so they need one more frame.
        if [before, activity] != [Activity::Converged; 2] {
            context.request_repaint();
        }

        let is_new = |view: &&wgpu::TextureView| {
            self.texture.as_ref().is_none_or(|(_, shown)| shown != *view)
        };
        if let Some(view) = viewport.output_view().filter(is_new) {
            let mut renderer = self.state.renderer.write();
            let id = renderer.register_native_texture(
                &self.state.device,
                view,
                wgpu::FilterMode::Linear,
            );
            if let Some((old, _)) = self.texture.replace((id, view.clone())) {
                renderer.free_texture(&old);
            }
        }
        Ok(())
    }

    pub fn texture(&self) -> Option<egui::TextureId> {
        self.texture.as_ref().map(|(id, _)| *id)
    }
}
