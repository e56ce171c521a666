//! The ways into the decoders that a browser downloads only when a file needs them.
//!
//! `web/build/split.js` finds these functions by name, and moves the code that is reached only through
//! one of them into a WebAssembly module of that name.

use std::sync::OnceLock;

use super::invalid;
use crate::error::Result;

/// Makes the decoder with this name ready to be called, or says why it cannot.
type DecoderLoader = fn(&str) -> Result<(), String>;

static LOADER: OnceLock<DecoderLoader> = OnceLock::new();

/// For a program whose decoders are not all in it from the start. Only the first call counts.
#[cfg(feature = "viewer")]
pub fn set_decoder_loader(loader: DecoderLoader) {
    _ = LOADER.set(loader);
}

macro_rules! decoders {
    ($($(#[$condition:meta])* $name:ident,)*) => {$(
        $(#[$condition])*
        pub(super) fn $name<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
            #[inline(never)]
            fn entry<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
                decode()
            }
            LOADER.get().map_or(Ok(()), |load| load(stringify!($name))).map_err(invalid)?;
            entry(decode)
        }
    )*};
}

decoders! {
    #[cfg(feature = "basis")]
    basis,
    #[cfg(feature = "draco")]
    draco,
    #[cfg(feature = "las")]
    las,
    pbrt,
    #[cfg(feature = "3mf")]
    three_mf,
    tiff,
    #[cfg(feature = "usd")]
    usd,
    volume,
}
