//! Headless tests of the shipped WGSL, under WebGPU's default limits. Without an adapter they fail.

mod albedo_table;
mod architecture;
mod backgrounds;
#[cfg(feature = "import-core")]
mod baking;
mod cameras;
mod caustics;
mod chi_square;
mod coincidence;
mod crossings;
#[cfg(feature = "import-core")]
mod curves;
mod default_lighting;
mod devices;
mod distances;
mod edges;
mod edits;
mod finals;
mod framing;
mod guiding;
mod hardware;
mod harness;
#[cfg(feature = "import-core")]
mod job;
mod large_scenes;
mod library;
mod lights;
mod materials;
mod media;
mod modes;
mod motion;
mod neural;
mod oracle;
mod panes;
mod panoramas;
mod points;
mod queries;
mod registers;
mod rendering;
#[cfg(feature = "import-core")]
mod resident;
#[cfg(feature = "import-core")]
mod sections;
mod shaders;
mod shading_normals;
mod shared_device;
mod studio_lights;
mod studios;
mod surfaces;
mod textures;
mod trees;
mod viewport;
#[cfg(feature = "import-core")]
mod views;
mod volumes;
