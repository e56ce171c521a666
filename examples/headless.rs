//! Renders a file with no window: `cargo run --example headless -- model.glb out.png`.

use rayfront::{ControlFlow, Gpu, RenderJob, RenderOptions, Renderer};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, model, output] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give a model, and an image file to write".into());
    };
    // Any option that is set here overrides a scene file's `[render]` table. A bare model gets a view
    // that frames it, and studio lighting.
    let mut job = RenderJob::open(model, RenderOptions::default())?;
    job.warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));

    let mut renderer = Renderer::new(&pollster::block_on(Gpu::open(None))?)?;
    let mut show_progress = |done: f64| {
        eprint!("\r{:3.0}%", 100.0 * done);
        ControlFlow::Continue
    };
    pollster::block_on(job.run(&mut renderer, output, &mut show_progress))?;
    eprintln!("\rwrote {output}");
    Ok(())
}
