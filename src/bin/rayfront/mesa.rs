//! Settings that Mesa's drivers take only from the environment.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

/// Containers and cluster jobs often have no `XDG_RUNTIME_DIR`, or one that is gone. Mesa then prints
/// an "error" that would pass for ours, and a lavapipe that keeps its memory in files there crashes.
/// Call it first.
pub fn provide_runtime_folder() {
    #[cfg(target_os = "linux")]
    if !env::var_os("XDG_RUNTIME_DIR").is_some_and(|folder| PathBuf::from(folder).is_dir()) {
        // SAFETY: no other thread has been started.
        unsafe { env::set_var("XDG_RUNTIME_DIR", private_folder().unwrap_or_default()) };
    }
}

/// Libraries trust the sockets that they find in it, so it must be this user's own.
#[cfg(target_os = "linux")]
fn private_folder() -> Option<PathBuf> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};
    let user = std::fs::metadata("/proc/self").ok()?.uid();
    let folder = env::temp_dir().join(format!("rayfront-runtime-{user}"));
    let _ = std::fs::DirBuilder::new().mode(0o700).create(&folder);
    let found = folder.symlink_metadata().ok()?;
    (found.is_dir() && found.uid() == user).then_some(folder)
}

/// On a CPU with AVX-512, has lavapipe run sixteen lanes and not eight. That is a quarter faster and
/// gives the same bits, but lavapipe then crashes if it rasterises. Call it before any adapter is
/// looked for.
pub fn widen_lavapipe() {
    for (name, value) in wide_settings().into_iter().flatten() {
        // SAFETY: no driver has been loaded, and the only other threads are rayon's idle ones.
        unsafe { env::set_var(name, value) };
    }
}

/// The variables that [`widen_lavapipe`] sets, if any.
pub fn wide_settings() -> Option<[(&'static str, OsString); 2]> {
    let is_able = cfg_select! {
        all(target_os = "linux", target_arch = "x86_64") => is_x86_feature_detected!("avx512vl"),
        _ => false,
    };
    // Tests run side by side in one process.
    if !is_able || cfg!(test) || env::var_os("LP_NATIVE_VECTOR_WIDTH").is_some() {
        return None;
    }
    // Mesa's shader cache does not tell the widths apart, and code for the wrong one misreads
    // textures. So the wide code gets a cache of its own.
    let usual = env::var_os("MESA_SHADER_CACHE_DIR").map(PathBuf::from).or_else(dirs::cache_dir);
    let cache = usual?.join("rayfront").join("mesa-512");
    let _ = std::fs::create_dir_all(&cache);
    Some([("MESA_SHADER_CACHE_DIR", cache.into()), ("LP_NATIVE_VECTOR_WIDTH", "512".into())])
}
