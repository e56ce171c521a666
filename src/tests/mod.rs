//! Headless tests of the shipped WGSL, under WebGPU's default limits. Without an adapter they fail.

mod albedo_table;
mod harness;
mod shaders;
