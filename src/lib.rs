//! A physically based path tracer whose light transport runs in WGSL compute shaders.
//!
//! ```
//! use rayfront::{Gpu, Renderer, Scene, Settings, StoppingCriteria, ToneCurve};
//!
//! # pollster::block_on(async {
//! let (scene, mut settings) = (Scene::demo(), Settings::default());
//! settings.size = [64, 36];
//! let mut renderer = Renderer::new(&Gpu::open(None).await?)?;
//! let criteria = StoppingCriteria::samples(4);
//! let image = renderer.render(&scene, &scene.cameras()[0], &settings, &criteria).await?.image;
//! let pixels = image.to_srgb(image.auto_exposure(), ToneCurve::Neutral);
//! assert_eq!(pixels.len(), 64 * 36);
//! # rayfront::Result::<()>::Ok(()) }).unwrap();
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Render a file as the command line does | `RenderJob` and `RenderOptions`, with the `import` feature |
//! | Build or edit a scene | [`Scene`] |
//! | Load one | `import::load`, with the `import` feature |
//! | Open a device, or bring your own | [`Gpu::open`], [`Gpu::from_device`], [`Gpu::from_shared_device`] |
//! | Make a finished image | [`Renderer::render`] |
//! | Show a moving picture in a texture | [`Viewport`] |
//! | Trace rays from slices, buffers or your own shader, or find distances | [`RayCaster`] |
//! | Bake lightmaps | `RenderJob::bake`, with the `import` feature |
//! | Find closest points and signed distances | [`RayCaster`] |
//!
//! With `default-features = false` there is no window, egui or command line code. Units are metres,
//! axes are right-handed with +Y up, and colours are linear Rec.709. The futures need no runtime.

#![deny(unsafe_code)]
#![warn(missing_docs)]

// Data flows down this list: a module uses only those above it.
mod error;

mod memory;

mod math;

mod region;

mod source;

mod settings;

mod tuning;

mod scene;

#[cfg(feature = "import-core")]
mod animation;

#[cfg(feature = "import-core")]
mod options;

#[cfg(feature = "import-core")]
mod lighting;

#[cfg(feature = "import-core")]
mod scene_file;

#[cfg(feature = "import-core")]
pub mod import;

#[cfg(feature = "import-core")]
mod document;

#[cfg(feature = "import-core")]
mod unwrap;

#[cfg(feature = "import-core")]
mod export;

mod bvh;

mod layout;

mod pack;

mod gpu;
mod guiding;

mod upload;

mod trace;

mod film;

mod image;

mod postprocess;

mod query;

mod renderer;

mod viewport;

#[cfg(feature = "import-core")]
mod bake;

#[cfg(feature = "import-core")]
mod job;

#[cfg(feature = "viewer")]
#[doc(hidden)]
pub mod viewer;

#[cfg(test)]
mod tests;

pub use {glam, wgpu};

pub use crate::error::{Error, Result};
pub use crate::film::Weights;
pub use crate::gpu::Gpu;
pub use crate::image::{Image, Metadata};
pub use crate::math::Bounds;
pub use crate::pack::PreparedScene;
pub use crate::postprocess::PartialRenders;
pub use crate::query::{ClosestPoint, Hit, HitLists, Query, Ray, RayCaster, SurfaceHit};
pub use crate::region::Region;
pub use crate::renderer::{
    Checkpoint, ControlFlow, Profile, RayProfile, RenderResult, Renderer, StoppingCriteria,
};
pub use crate::scene::{
    AlphaMode, Background, Bitmap, BitmapId, Camera, CurveBasis, Environment, EnvironmentMap,
    Geometry, Grid, GridMedium, Hair, Instance, InstanceId, Light, LightId, LightKind,
    LightProfile, Material, MaterialId, Mesh, MeshId, Part, Projection, Scene, Shape, Studio,
    Texture, TextureSlot, Visibility, Volume, VolumeGrids, Wrap,
};
pub use crate::settings::{
    Caustics, Choice, Denoise, Edges, Guiding, Mode, PixelFilter, Primary, Settings, ToneCurve,
    Traversal, Up, WhiteBalance,
};
pub use crate::settings::{ProjectionKind, View};
pub use crate::tuning::Tuning;
pub use crate::upload::SceneStats;
pub use crate::viewport::{Activity, Channel, DisplaySettings, Viewport};

#[cfg(feature = "import-core")]
pub use crate::{
    animation::Animation,
    bake::{BakeOptions, BakeTarget, Unwrap},
    document::SceneDocument,
    job::{
        Baked, BakedObject, FileSet, ImageFormat, JobBuilder, JobObserver, OutputFile, RenderJob,
        VideoFormat,
    },
    lighting::{Sky, SkySource},
    options::{
        BackgroundChoice, EnvironmentChoice, FrameCount, OptionGroup, OptionInfo, Overrides,
        RenderOptions,
    },
    scene::{Section, SectionPlane},
};

// Earlier names, which stay.
pub use crate::{
    ControlFlow as Next, DisplaySettings as Look, Metadata as Recipe, PreparedScene as Prebuilt,
    RenderResult as Still, StoppingCriteria as Goal,
};
