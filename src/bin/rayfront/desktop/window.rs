//! The event loop: one window, and a device that is replaced if it is lost.

use std::num::NonZeroU32;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use egui::ViewportId;
use egui_wgpu::winit::Painter;
use egui_wgpu::{WgpuConfiguration, WgpuSetupCreateNew};
use pollster::block_on;
use rayfront::viewer::Viewer;
use rayfront::{Gpu, wgpu};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Window, WindowId};

use super::platform::Desktop;
use crate::output::tell;

pub fn run(viewer: Viewer<Desktop>, adapter: Option<String>) -> Result<()> {
    let events = EventLoop::with_user_event().build().map_err(|error| {
        // winit's message starts with a location in its own source code, which is left out.
        let text = error.to_string();
        let cause = text.split_once(": ").map_or(&*text, |(_, cause)| cause);
        anyhow!("there is no display, though `rayfront render` needs none: {cause}")
    })?;
    let mut app = WindowApp {
        viewer,
        adapter,
        proxy: events.create_proxy(),
        open: None,
        repaint_at: None,
        outcome: Ok(()),
    };
    events.run_app(&mut app)?;
    app.outcome
}

struct WindowApp {
    viewer: Viewer<Desktop>,
    adapter: Option<String>,
    /// Carries the time at which egui wants a frame, from any thread.
    proxy: EventLoopProxy<Instant>,
    open: Option<OpenWindow>,
    repaint_at: Option<Instant>,
    outcome: Result<()>,
}

/// The window, and everything that lasts as long as its device.
struct OpenWindow {
    painter: Painter,
    input: egui_winit::State,
    window: Arc<Window>,
    title: String,
}

impl WindowApp {
    fn open_window(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let attributes = Window::default_attributes()
            .with_title("rayfront")
            .with_inner_size(LogicalSize::new(1280, 800));
        let window =
            events.create_window(attributes.with_min_inner_size(LogicalSize::new(360, 320)))?;
        self.open_device(Arc::new(window))
    }

    fn open_device(&mut self, window: Arc<Window>) -> Result<()> {
        let wanted = block_on(Gpu::choose_adapter(self.adapter.as_deref()))?.get_info();
        let is_required = self.adapter.is_some();
        let choose = move |adapters: &[wgpu::Adapter], surface: Option<&wgpu::Surface>| {
            let mut compatible = adapters.iter().filter(|adapter| {
                surface.is_none_or(|surface| adapter.is_surface_supported(surface))
            });
            let found = compatible.clone().find(|adapter| adapter.get_info() == wanted);
            found
                .or(compatible.next().filter(|_| !is_required))
                .cloned()
                .ok_or(format!("{} cannot draw to this display", wanted.name))
        };
        let setup = WgpuSetupCreateNew {
            instance_descriptor: Gpu::instance_descriptor(),
            native_adapter_selector: Some(Arc::new(choose)),
            device_descriptor: Arc::new(Gpu::device_descriptor),
            ..WgpuSetupCreateNew::without_display_handle()
        };
        let context = egui::Context::default();
        let proxy = self.proxy.clone();
        context.set_request_repaint_callback(move |request| {
            let _ = Instant::now().checked_add(request.delay).map(|when| proxy.send_event(when));
        });
        let configuration = WgpuConfiguration { wgpu_setup: setup.into(), ..Default::default() };
        // The picture is already dithered.
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let mut painter = block_on(Painter::new(context.clone(), configuration, false, options));
        block_on(painter.set_window(ViewportId::ROOT, Some(window.clone())))?;
        self.viewer.attach(&context, &painter.render_state().context("the window has no device")?);

        let scale = Some(window.scale_factor() as f32);
        let input = egui_winit::State::new(
            context,
            ViewportId::ROOT,
            &window,
            scale,
            window.theme(),
            painter.max_texture_side(),
        );
        window.request_redraw();
        self.open = Some(OpenWindow { painter, input, window, title: String::new() });
        Ok(())
    }

    fn redraw(&mut self) -> Result<()> {
        let Some(OpenWindow { painter, input, window, title }) = &mut self.open else {
            return Ok(());
        };
        let size = window.inner_size();
        if size.width == 0 || size.height == 0 || window.is_minimized() == Some(true) {
            return Ok(());
        }
        let context = input.egui_ctx().clone();
        // A lost device makes egui's renderer panic, and the loss can come at any moment.
        let drawn = catch_unwind(AssertUnwindSafe(|| {
            let mut output = context.run_ui(input.take_egui_input(window), |ui| self.viewer.ui(ui));
            input.handle_platform_output(window, output.platform_output);
            if self.viewer.device_fault().is_some() {
                return output.textures_delta.clear();
            }
            let (scale, black) = (output.pixels_per_point, [0.0, 0.0, 0.0, 1.0]);
            let shapes = context.tessellate(output.shapes, scale);
            painter.paint_and_update_textures(
                ViewportId::ROOT,
                scale,
                black,
                &shapes,
                &mut output.textures_delta,
                Vec::new(),
                window,
            );
        }));
        if *title != self.viewer.title() {
            *title = self.viewer.title();
            window.set_title(title);
        }
        match self.viewer.device_fault() {
            Some(fault) => self.recover(fault),
            None => drawn.map_err(|panic| resume_unwind(panic)),
        }
    }

    fn recover(&mut self, fault: rayfront::Error) -> Result<()> {
        tell("warning", &fault.to_string());
        self.viewer.lose_device(fault)?;
        let Some(window) = self.open.take().map(|open| open.window) else { return Ok(()) };
        self.open_device(window)
    }

    fn exit_if_done(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() || self.viewer.wants_to_quit() {
            self.outcome = std::mem::replace(&mut self.outcome, Ok(())).and(outcome);
            events.exit();
        }
    }
}

impl ApplicationHandler<Instant> for WindowApp {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.open.is_none() {
            let opened = self.open_window(events);
            self.exit_if_done(events, opened);
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, when: Instant) {
        self.repaint_at = Some(self.repaint_at.map_or(when, |planned| planned.min(when)));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::RedrawRequested => {
                let drawn = self.redraw();
                return self.exit_if_done(events, drawn);
            }
            WindowEvent::CloseRequested => self.viewer.request_quit(),
            WindowEvent::Resized(size) => {
                if let Some((width, height)) =
                    NonZeroU32::new(size.width).zip(NonZeroU32::new(size.height))
                {
                    open.painter.on_window_resized(ViewportId::ROOT, width, height);
                }
            }
            _ => {}
        }
        if open.input.on_window_event(&open.window, &event).repaint {
            open.window.request_redraw();
        }
        self.exit_if_done(events, Ok(()));
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if let Some((open, _)) =
            self.open.as_ref().zip(self.repaint_at.take_if(|when| *when <= Instant::now()))
        {
            open.window.request_redraw();
        }
        events.set_control_flow(self.repaint_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface and the clipboard must be dropped before the display is.
        self.viewer.detach();
        self.open = None;
    }
}
