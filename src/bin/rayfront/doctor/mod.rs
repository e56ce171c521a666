//! `rayfront doctor`: what the adapter offers, and whether it computes what it should.

mod trials;

use std::fmt::{self, Display};
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;
use rayfront::Gpu;
use rayfront::wgpu::{self, Features};
use serde::Serialize;

use crate::stats::adapter_label;
use crate::{AdapterChoice, output};
use trials::TRIALS;

/// Those that rayfront can use.
const FEATURES: [(Features, &str); 3] = [
    (Features::TIMESTAMP_QUERY, "timestamps"),
    (Features::SHADER_F16, "f16"),
    (Features::EXPERIMENTAL_RAY_QUERY, "ray queries"),
];

#[derive(Args)]
#[command(after_help = "\
Examples:
  rayfront doctor
  rayfront doctor --adapter 1 --json")]
pub struct Doctor {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    adapter: AdapterChoice,
}

impl Doctor {
    pub async fn run(self) -> Result<()> {
        let machine =
            Machine::new(&Gpu::choose_adapter(self.adapter.adapter.as_deref()).await?).await;
        // Text comes line by line, so that it shows where a driver hangs or crashes.
        let say = |line: &dyn Display| if self.json { Ok(()) } else { output::show_text(line) };
        say(&machine)?;
        let (mut gpu, mut trials) = (self.adapter.open().await?, Vec::new());
        for (name, trial) in TRIALS {
            if gpu.check().is_err() {
                gpu = self.adapter.open().await?;
            }
            let start = Instant::now();
            let outcome = trial(&gpu);
            let verdict = Verdict {
                name,
                passed: outcome.is_ok(),
                detail: outcome.unwrap_or_else(|error| format!("{error:#}")),
                seconds: start.elapsed().as_secs_f64(),
            };
            say(&verdict)?;
            trials.push(verdict);
        }
        let failed: Vec<_> =
            trials.iter().filter(|trial| !trial.passed).map(|trial| trial.name).collect();
        if self.json {
            output::show_json(&Report { machine, trials })?;
        }
        ensure!(
            failed.is_empty(),
            "this adapter failed: {}. Try a newer driver or another --adapter, and paste these lines into any bug report",
            failed.join(", ")
        );
        Ok(())
    }
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    machine: Machine,
    trials: Vec<Verdict>,
}

#[derive(Serialize)]
struct Machine {
    version: &'static str,
    system: String,
    adapter: String,
    /// Its kind, PCI ids and driver.
    device: String,
    other_adapters: Vec<String>,
    features: Vec<&'static str>,
    max_storage_binding_bytes: u64,
    max_buffer_bytes: u64,
    max_storage_buffers: u32,
    max_texture_side: u32,
    max_texture_layers: u32,
}

impl Machine {
    async fn new(adapter: &wgpu::Adapter) -> Self {
        let (info, limits) = (adapter.get_info(), adapter.limits());
        let wgpu::AdapterInfo { device_type, vendor, device, driver, .. } = &info;
        let all = Gpu::adapters().await.into_iter().map(|other| other.get_info());
        let offered = FEATURES.iter().filter(|(feature, _)| adapter.features().contains(*feature));
        Self {
            version: env!("CARGO_PKG_VERSION"),
            system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            adapter: adapter_label(&info),
            device: format!("{device_type:?} {vendor:04x}:{device:04x} {driver}"),
            other_adapters: all
                .filter(|other| *other != info)
                .map(|other| adapter_label(&other))
                .collect(),
            features: offered.map(|(_, name)| *name).collect(),
            max_storage_binding_bytes: limits.max_storage_buffer_binding_size,
            max_buffer_bytes: limits.max_buffer_size,
            max_storage_buffers: limits.max_storage_buffers_per_shader_stage,
            max_texture_side: limits.max_texture_dimension_2d,
            max_texture_layers: limits.max_texture_array_layers,
        }
    }
}

impl Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "rayfront     {} on {}", self.version, self.system)?;
        writeln!(f, "adapter      {}", self.adapter)?;
        writeln!(f, "device       {}", self.device)?;
        self.other_adapters.iter().try_for_each(|other| writeln!(f, "also here    {other}"))?;
        let features =
            if self.features.is_empty() { "none".into() } else { self.features.join(", ") };
        writeln!(f, "features     {features}")?;
        let [binding, buffer] =
            [self.max_storage_binding_bytes, self.max_buffer_bytes].map(|bytes| bytes >> 20);
        let Self {
            max_storage_buffers: count,
            max_texture_side: side,
            max_texture_layers: layers,
            ..
        } = self;
        writeln!(f, "buffers      {buffer} MiB each; {count} storage bindings of {binding} MiB")?;
        writeln!(f, "textures     {side} texels a side, {layers} layers")
    }
}

#[derive(Serialize)]
struct Verdict {
    name: &'static str,
    passed: bool,
    detail: String,
    seconds: f64,
}

impl Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, passed, detail, seconds } = self;
        write!(f, "{name:13}{}: {detail} ({seconds:.1} s)", if *passed { "ok" } else { "FAILED" })
    }
}
