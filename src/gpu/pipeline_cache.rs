//! Keeps compiled pipelines in a file from one run to the next.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};

use super::Gpu;

/// Each scene's variant adds to the file, so past this it starts again.
const MAX_BYTES: usize = 64 << 20;

#[derive(Debug)]
pub(super) struct PipelineCache {
    pub pipelines: wgpu::PipelineCache,
    /// A checksum, and then the driver's data.
    path: PathBuf,
}

impl Gpu {
    /// Keeps what [`Gpu::compile`] compiles in a file in this folder, and uses what is there
    /// already. Only Vulkan can; elsewhere this does nothing. The driver trusts the file, so
    /// choose a folder that only this user can write to.
    pub fn cache_pipelines_in(&self, folder: &Path) {
        let is_supported = self.device.features().contains(wgpu::Features::PIPELINE_CACHE);
        let name = wgpu::util::pipeline_cache_key(&self.adapter_info()).filter(|_| is_supported);
        let Some(path) = name.map(|name| folder.join(name)) else { return };
        let file = std::fs::read(&path).unwrap_or_default();
        let descriptor =
            wgpu::PipelineCacheDescriptor { label: None, data: verified(&file), fallback: true };
        // SAFETY: the checksum shows that the data is what `get_data` returned, and wgpu checks
        // that it is for this adapter and driver.
        #[expect(unsafe_code)]
        let pipelines =
            self.capture_errors(|| unsafe { self.device.create_pipeline_cache(&descriptor) });
        let _ = self.pipeline_cache.set(PipelineCache { pipelines, path });
    }
}

impl PipelineCache {
    /// It only saves time, so failing is no error. A torn file fails its checksum.
    pub fn save(&self) {
        if let Some(data) = self.pipelines.get_data() {
            let _ = self.path.parent().map(std::fs::create_dir_all);
            let _ = std::fs::write(&self.path, [&checksum(&data)[..], &data].concat());
        }
    }
}

fn checksum(data: &[u8]) -> [u8; 8] {
    let mut hasher = DefaultHasher::new();
    hasher.write(data);
    hasher.finish().to_le_bytes()
}

fn verified(file: &[u8]) -> Option<&[u8]> {
    let (sum, data) = file.split_first_chunk()?;
    (data.len() <= MAX_BYTES && *sum == checksum(data)).then_some(data)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_file_never_reaches_the_driver() {
        let file = [&checksum(b"pipelines")[..], b"pipelines"].concat();
        assert_eq!(verified(&file), Some(&b"pipelines"[..]));
        for at in 0..file.len() {
            let mut flipped = file.clone();
            flipped[at] ^= 1;
            assert_eq!([verified(&flipped), verified(&file[..at])], [None; 2]);
        }
    }
}
