//! The `rayfront` command line. The Python package compiles this file as a module, so whatever its
//! modules reach through `crate::` is `pub(crate)`.

pub(crate) mod adapter;
pub(crate) mod arguments;
mod bake;
pub(crate) mod bench;
mod completions;
pub(crate) mod config;
#[cfg(feature = "desktop")]
mod desktop;
mod doctor;

pub(crate) mod flags;
mod info;
pub(crate) mod load;
mod merge;
pub(crate) mod mesa;
pub(crate) mod npy;
#[cfg(unix)]
mod out_of_memory;
pub(crate) mod output;

pub(crate) mod render;

pub(crate) mod signals;
pub(crate) mod stats;
pub(crate) mod stored_tuning;
pub(crate) mod terminal;
#[cfg(all(test, feature = "desktop"))]
mod tests;
mod trace;
mod tune;
pub(crate) mod weights;

use std::ffi::OsString;
use std::process::ExitCode;

pub(crate) use adapter::AdapterChoice;
use clap::{Parser, Subcommand};

/// A physically based path tracer for any GPU.
#[derive(Parser)]
#[command(
    name = "rayfront",
    version,
    after_help = "\
Examples:
  rayfront render -o demo.png             # the built-in scene
  rayfront render model.glb -o out.png    # framed, lit and exposed for you
  rayfront render --help                  # each command has its own flags and examples
  rayfront doctor                         # if an image is black or wrong"
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Render a scene to an image or a video
    Render(Box<render::Render>),
    /// Join the parts of a frame that `render --sample-range` made
    Merge(merge::Merge),
    /// Bake light or ambient occlusion into a texture or vertex colours
    Bake(Box<bake::Bake>),
    /// Open a scene in a window
    #[cfg(feature = "desktop")]
    View(desktop::View),
    /// Answer ray queries from a NumPy file
    Trace(trace::Trace),
    /// Describe a scene, or list the adapters
    Info(info::Info),
    /// Measure ray rates, passes, build time and memory
    Bench(bench::Bench),
    /// Find the fastest settings for an adapter, and keep them for later runs
    Tune(tune::Tune),
    /// Test this machine's GPU, in a form to paste into a bug report
    Doctor(doctor::Doctor),
    /// Download the neural denoiser's weights from Intel, which makes it the default
    DownloadWeights(weights::Download),
    /// Print a script that makes a shell complete commands and flags
    Completions(completions::Completions),
}

/// The `openusd` crate panics on some damaged files, which the importer reports as an error.
pub(crate) fn silence_caught_panics() {
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|place| place.file().contains("openusd-")) {
            usual_hook(panic);
        }
    }));
}

fn main() -> ExitCode {
    run(std::env::args_os())
}

/// `words` begins with the program's name. No other thread may be running.
pub(crate) fn run(words: impl IntoIterator<Item = OsString>) -> ExitCode {
    mesa::provide_runtime_folder();
    silence_caught_panics();
    #[cfg(unix)]
    out_of_memory::explain_crashes();
    let Cli { command } = arguments::parse(words).unwrap_or_else(|error| error.exit());
    let outcome = pollster::block_on(async {
        match command {
            Command::Render(render) => render.run().await,
            Command::Merge(merge) => merge.run().await,
            Command::Bake(bake) => bake.run().await,
            #[cfg(feature = "desktop")]
            Command::View(view) => view.run(),
            Command::Trace(trace) => trace.run().await,
            Command::Info(info) => info.run().await,
            Command::Bench(bench) => bench.run().await,
            Command::Tune(tune) => tune.run().await,
            Command::Doctor(doctor) => doctor.run().await,
            Command::DownloadWeights(download) => download.run(),
            Command::Completions(completions) => completions.run(),
        }
    });
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    output::tell("error", &format!("{error:#}"));
    // A file that does not fit in memory fails with no more than these words.
    #[cfg(unix)]
    if format!("{error:#}").ends_with("out of memory") {
        out_of_memory::exit_if_short();
    }
    // Drivers report a lack of memory in many ways.
    #[cfg(unix)]
    if let Some(limit) = out_of_memory::limit() {
        use rayfront::Error::{Device, NoAdapter, OutOfMemory};
        if matches!(error.downcast_ref(), Some(OutOfMemory(_) | Device(_) | NoAdapter(_))) {
            output::tell("note", &limit);
        }
    }
    ExitCode::FAILURE
}
