//! The program as users run it, and the importers on files written here. One binary, to link once.

mod commands;
mod gltf;
mod support;
