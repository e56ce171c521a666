//! A physically based path tracer whose light transport runs in WGSL compute shaders.
//!
//! ```no_run
//! use std::ops::ControlFlow;
//! use rayfront::{Goal, Gpu, Renderer, Scene, Settings, ToneCurve};
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let scene = Scene::demo();
//! let mut renderer = Renderer::new(&Gpu::open(None).await?)?;
//! let (camera, settings, goal) = (&scene.cameras()[0], Settings::default(), Goal::samples(64));
//! let still = renderer.render(&scene, camera, &settings, &goal, |_| ControlFlow::Continue(())).await?;
//! still.image.write_png(std::fs::File::create("demo.png")?, 0.0, ToneCurve::Neutral)?;
//! # Ok(()) }
//! ```

#![deny(unsafe_code)]
#![warn(missing_docs)]

// Data flows down this list: a module uses only those above it.
mod error;

mod math;

mod region;

mod settings;

mod scene;

#[cfg(feature = "import")]
pub mod import;

mod bvh;

mod layout;

mod pack;

mod gpu;

mod upload;

mod trace;

mod film;

mod image;

mod develop;

mod query;

mod renderer;

mod viewport;

#[cfg(test)]
mod tests;

pub use {glam, wgpu};

pub use crate::develop::Parts;
pub use crate::error::{Error, Result};
pub use crate::film::Weights;
pub use crate::gpu::Gpu;
pub use crate::image::{Image, Recipe};
pub use crate::math::Bounds;
pub use crate::pack::Prebuilt;
pub use crate::query::{Hit, Ray, RayCaster};
pub use crate::region::Region;
pub use crate::renderer::{Checkpoint, Goal, Next, Profile, RayProfile, Renderer, Still};
pub use crate::scene::{
    AlphaMode, Bitmap, BitmapId, Camera, Environment, EnvironmentMap, Geometry, Instance,
    InstanceId, Light, LightId, LightKind, Material, MaterialId, Mesh, MeshId, Part, Projection,
    Scene, Shape, Texture, TextureSlot, Volume, Wrap,
};
pub use crate::settings::{
    Choice, Denoise, Mode, PixelFilter, Primary, Settings, ToneCurve, Traversal,
};
pub use crate::upload::SceneStats;
pub use crate::viewport::{Activity, Channel, Look, Viewport};
