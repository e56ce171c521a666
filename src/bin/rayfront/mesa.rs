//! Settings that Mesa's drivers take only from the environment.

use std::env;
use std::path::PathBuf;

/// Mesa looks for a Wayland display even where none is wanted, and without this variable, as in
/// most containers, prints an "error" that would pass for ours. Call it first.
pub fn quiet() {
    if cfg!(target_os = "linux") && env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has been started.
        unsafe { env::set_var("XDG_RUNTIME_DIR", "/nonexistent") };
    }
}

/// On a CPU with AVX-512, has lavapipe run sixteen lanes and not eight. That is a quarter faster and
/// gives the same bits, but lavapipe then crashes if it rasterises. Call it before any adapter is
/// looked for.
pub fn widen_lavapipe() {
    let is_able = cfg_select! {
        all(target_os = "linux", target_arch = "x86_64") => is_x86_feature_detected!("avx512vl"),
        _ => false,
    };
    // Tests run side by side in one process.
    if !is_able || cfg!(test) || env::var_os("LP_NATIVE_VECTOR_WIDTH").is_some() {
        return;
    }
    // Mesa's shader cache does not tell the widths apart, and code for the wrong one misreads
    // textures. So the wide code gets a cache of its own.
    let usual = env::var_os("MESA_SHADER_CACHE_DIR").map(PathBuf::from).or_else(dirs::cache_dir);
    let Some(cache) = usual.map(|folder| folder.join("rayfront").join("mesa-512")) else { return };
    let _ = std::fs::create_dir_all(&cache);
    // SAFETY: no driver has been loaded, and the only other threads are rayon's idle ones.
    unsafe {
        env::set_var("MESA_SHADER_CACHE_DIR", cache);
        env::set_var("LP_NATIVE_VECTOR_WIDTH", "512");
    }
}
