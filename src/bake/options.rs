//! What is baked, and into what.

use crate::scene::InstanceId;
use crate::settings::choices;

choices! {
    /// What holds the baked light.
    BakeTarget {
        /// One map for all the objects.
        #[default]
        Texture = "texture",
        /// A colour for each vertex.
        Vertices = "vertices",
    }

    /// When objects get new texture coordinates for the map.
    Unwrap {
        /// If their last set is missing, overlaps or lies outside the map.
        #[default]
        Auto = "auto",
        /// Whatever they have.
        Always = "always",
        /// Never: coordinates that cannot be used are an error.
        Never = "never",
    }
}

/// What [`RenderJob::bake`](crate::RenderJob::bake) needs beside the job's own options.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BakeOptions {
    /// The instances to bake; if there are none, every mesh. The others still cast shadows and light.
    pub objects: Vec<InstanceId>,
    /// What holds the light.
    pub target: BakeTarget,
    /// When the objects are unwrapped.
    pub unwrap: Unwrap,
    /// The texels between the charts of a new unwrap, up to 64. There are never fewer than 2.
    pub margin: u32,
}

impl Default for BakeOptions {
    fn default() -> Self {
        let (objects, target, unwrap) = Default::default();
        Self { objects, target, unwrap, margin: 4 }
    }
}
