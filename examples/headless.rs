//! Renders a file with no window: `cargo run --example headless -- model.glb out.png`.

use std::fs::File;

use rayfront::{Goal, Gpu, Renderer, Settings, ToneCurve, import};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, model, output] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give a model and a PNG file to write".into());
    };
    let imported = import::load(model, &import::Options::default())?;
    // A bare model gets a view that frames it, and studio lighting.
    let import::Edited { scene, camera, .. } = imported.edit(16.0 / 9.0)?;
    let mut settings = Settings::default();
    settings.size = [320, 180];

    let gpu = pollster::block_on(Gpu::open(None))?;
    let (mut renderer, goal) = (Renderer::new(&gpu)?, Goal::suiting(&gpu));
    let image = pollster::block_on(renderer.render(&scene, &camera, &settings, &goal))?.image;
    Ok(image.write_png(File::create(output)?, image.auto_exposure(), ToneCurve::Neutral)?)
}
