//! The decoders that a build can leave out, each behind a Cargo feature.

use serde_json::Value;

use super::invalid;
use crate::error::Error;

pub(super) struct OptionalDecoder {
    feature: &'static str,
    pub is_enabled: bool,
    /// The glTF extensions that it reads.
    extensions: &'static [&'static str],
}

pub(super) const BASIS: OptionalDecoder = OptionalDecoder {
    feature: "basis",
    is_enabled: cfg!(feature = "basis"),
    extensions: &["KHR_texture_basisu"],
};
pub(super) const DRACO: OptionalDecoder = OptionalDecoder {
    feature: "draco",
    is_enabled: cfg!(feature = "draco"),
    extensions: &["KHR_draco_mesh_compression"],
};
pub(super) const MESHOPT: OptionalDecoder = OptionalDecoder {
    feature: "meshopt",
    is_enabled: cfg!(feature = "meshopt"),
    extensions: &["EXT_meshopt_compression", "KHR_meshopt_compression"],
};

impl OptionalDecoder {
    /// This decoder's entry in the `extensions` of a glTF object.
    pub fn find_in<'a>(&self, extensions: &'a Value) -> Option<&'a Value> {
        self.extensions.iter().find_map(|name| extensions.get(name))
    }

    /// The error for data that only this decoder could have read.
    pub fn missing(&self) -> Error {
        invalid(format!("it requires {}", self.describe(&self.extensions.join(" or "))))
    }

    fn describe(&self, extension: &str) -> String {
        format!(
            "the extension {extension}, which needs rayfront to be built with the Cargo feature '{}'",
            self.feature
        )
    }
}

/// If this build lacks an extension's decoder, a phrase that names the extension and the feature.
pub(super) fn describe_missing(extension: &str) -> Option<String> {
    let reads = |decoder: &OptionalDecoder| decoder.extensions.contains(&extension);
    let decoder = [BASIS, DRACO, MESHOPT].into_iter().find(reads)?;
    (!decoder.is_enabled).then(|| decoder.describe(extension))
}
