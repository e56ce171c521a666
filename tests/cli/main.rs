//! The program as users run it, and the importers on files written here. One binary, to link once.

mod animation;
mod archives;
mod backgrounds;
mod bake;
mod commands;
mod damage;
#[cfg(feature = "fbx")]
mod fbx;
mod gltf;
mod gltf_extensions;
mod gltf_mirrors;
mod gltf_pointers;
mod image_files;
mod jobs;
mod messages;
mod models;
mod options;
mod parts;
mod pbrt;
mod points;
mod safety;
mod samples;
mod sections;
mod shutter;
mod support;
mod three_mf;
#[cfg(target_os = "linux")]
mod tuning;
mod usd;
mod views;
mod volumes;
