//! Draws a moving picture into a texture of your own, on your own device, and saves the last frame
//! as `texture.png`. In a program with a window, the texture is the surface's.

use pollster::block_on;
use rayfront::{Activity, DisplaySettings, Gpu, Scene, Settings, Viewport, wgpu};

const SIZE: [u32; 2] = [320, 180];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let adapter = block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = block_on(adapter.request_device(&Default::default()))?;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });

    let gpu = Gpu::from_device(device.clone(), queue.clone());
    let (mut viewport, scene) = (Viewport::new(&gpu)?, Scene::demo());
    let mut camera = scene.cameras()[0].clone();
    let (mut settings, mut look) = (Settings::default(), DisplaySettings::default());
    (settings.size, look.samples) = (SIZE, 8);
    for frame in 0.. {
        if frame < 10 {
            camera.position.z -= 0.05;
        }
        match viewport.update(&scene, &camera, &settings, &look)? {
            Activity::Compiling => block_on(gpu.compile())?,
            Activity::Converged => break,
            _ => {}
        }
        let mut encoder = device.create_command_encoder(&Default::default());
        viewport.draw(&mut encoder, &texture)?;
        queue.submit([encoder.finish()]);
        // Stands in for a window's wait for the screen.
        device.poll(wgpu::PollType::wait_indefinitely())?;
    }
    save(&gpu, &texture)
}

fn save(gpu: &Gpu, texture: &wgpu::Texture) -> Result<(), Box<dyn std::error::Error>> {
    let buffer = &gpu.device().create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: u64::from(4 * SIZE[0] * SIZE[1]),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIZE[0]), ..Default::default() };
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        texture.size(),
    );
    encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
    gpu.queue().submit([encoder.finish()]);
    gpu.device().poll(wgpu::PollType::wait_indefinitely())?;

    let mut file = png::Encoder::new(std::fs::File::create("texture.png")?, SIZE[0], SIZE[1]);
    file.set_color(png::ColorType::Rgba);
    Ok(file.write_header()?.write_image_data(&buffer.get_mapped_range(..)?)?)
}
