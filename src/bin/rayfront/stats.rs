//! The figures that `--stats` writes.

use std::time::Duration;

use rayfront::{OutputFile, RenderResult, Result};
use serde::Serialize;

/// What an error calls the file.
pub const ROLE: &str = "the file of statistics";

#[derive(Serialize)]
pub struct Stats {
    pub adapter: String,
    pub load_seconds: f64,
    pub build_seconds: f64,
    pub compile_seconds: f64,
    pub render_seconds: f64,
    pub rays: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub samples: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paths: Option<u64>,
}

impl Stats {
    /// `times` are those of loading, building, compiling and rendering.
    pub fn new(gpu: &rayfront::Gpu, times: [Duration; 4], rays: u64) -> Self {
        let [load_seconds, build_seconds, compile_seconds, render_seconds] =
            times.map(|time| time.as_secs_f64());
        let adapter = adapter_label(&gpu.adapter_info());
        Self {
            adapter,
            load_seconds,
            build_seconds,
            compile_seconds,
            render_seconds,
            rays,
            samples: None,
            paths: None,
        }
    }

    /// Adds a frame's figures, and keeps its samples.
    pub fn add(&mut self, result: &RenderResult, build_time: Duration) {
        self.build_seconds += build_time.as_secs_f64();
        self.compile_seconds += result.compile_time.as_secs_f64();
        self.render_seconds += result.render_time.as_secs_f64();
        self.rays += result.rays;
        self.samples = Some(result.samples);
    }

    pub fn write(&self, output: Option<&OutputFile>) -> Result<()> {
        output.map_or(Ok(()), |output| {
            output.write(|file| Ok(serde_json::to_writer_pretty(file, self)?))
        })
    }
}

pub fn adapter_label(info: &rayfront::wgpu::AdapterInfo) -> String {
    format!("{} ({}, {})", info.name, info.backend, info.driver_info)
}

/// Bytes of device memory.
#[derive(Serialize)]
pub struct Memory {
    nodes: u64,
    triangles: u64,
    tables: u64,
    textures: u64,
    grids: u64,
}

impl From<&rayfront::SceneStats> for Memory {
    fn from(stats: &rayfront::SceneStats) -> Self {
        Self {
            nodes: stats.node_bytes,
            triangles: stats.triangle_bytes,
            tables: stats.table_bytes,
            textures: stats.texture_bytes,
            grids: stats.grid_bytes,
        }
    }
}

impl std::fmt::Display for Memory {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let parts = [self.nodes, self.triangles, self.tables, self.textures, self.grids];
        let [nodes, triangles, tables, textures, grids] = parts.map(mebibytes);
        let grids = if self.grids > 0 { format!(", grids {grids}") } else { String::new() };
        let total = mebibytes(parts.iter().sum());
        write!(
            f,
            "{total} (nodes {nodes}, triangles {triangles}, tables {tables}, textures {textures}{grids})"
        )
    }
}

pub fn mebibytes(bytes: u64) -> String {
    format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))
}
