//! Renders the demo scene to a PNG: `cargo run --release --example headless -- demo.png`.

use std::ops::ControlFlow;

use rayfront::{Goal, Gpu, Renderer, Scene, Settings, ToneCurve};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).unwrap_or("demo.png".into());
    let scene = Scene::demo();
    let mut settings = Settings::default();
    settings.size = [480, 270];

    let mut renderer = Renderer::new(&pollster::block_on(Gpu::open(None))?)?;
    let (camera, goal) = (&scene.cameras()[0], Goal::samples(16));
    let rendering =
        renderer.render(&scene, camera, &settings, &goal, |_| ControlFlow::Continue(()));
    let image = pollster::block_on(rendering)?.image;
    image.write_png(std::fs::File::create(path)?, image.auto_exposure(), ToneCurve::Neutral)?;
    Ok(())
}
