//! Reads the files of a ZIP archive.

use std::collections::HashMap;
use std::io::{self, Cursor, Read};
use std::sync::Arc;

use encoding_rs::Encoding;
use zip::{CompressionMethod, ZipArchive};

use super::{At, limits, text};
use crate::error::Result;

/// What Windows writes names in, by language, besides the format's own code page 437. An archive
/// does not say which.
const CODE_PAGES: [&Encoding; 6] = [
    encoding_rs::SHIFT_JIS,
    encoding_rs::GBK,
    encoding_rs::BIG5,
    encoding_rs::EUC_KR,
    encoding_rs::IBM866,
    encoding_rs::WINDOWS_1252,
];

/// It is read in memory, so no name in it leads to a file outside.
pub(crate) struct Archive {
    zip: ZipArchive<Cursor<Arc<[u8]>>>,
    paths: Vec<String>,
    /// By the [`Archive::key`] of each way to read a file's name.
    indices: HashMap<String, usize>,
    unpacked_bytes: u64,
}

impl Archive {
    /// Fails if it holds too many files, or too much once they are unpacked.
    pub(super) fn open(bytes: &[u8]) -> Result<Self> {
        const DAMAGED: &str = "this is not a whole ZIP archive";
        let zip = ZipArchive::new(Cursor::new(Arc::from(bytes))).at(DAMAGED)?;
        limits::ARCHIVED_FILES.check(zip.len())?;
        let (mut paths, mut indices, mut unpacked) = (Vec::new(), HashMap::new(), 0);
        for index in 0..zip.len() {
            let file = zip.by_index_data(index).at(DAMAGED)?;
            Self::count_bytes(&mut unpacked, file.size())?;
            if file.is_dir() {
                continue;
            }
            let path = Self::path_for(&file.name().at(DAMAGED)?);
            indices.insert(Self::key(&path), index);
            paths.push(path);
            for name in legacy_readings(file.name_raw()) {
                indices.entry(Self::key(&name)).or_insert(index);
            }
        }
        Ok(Self { zip, paths, indices, unpacked_bytes: unpacked })
    }

    /// Adds a file's size to that of the others, and fails past the limit.
    pub fn count_bytes(total: &mut u64, size: u64) -> Result<()> {
        limits::UNPACKED_BYTES.spend(total, size)
    }

    /// Where a file that is asked for by this path lies in an archive, which has no root or drive and
    /// nothing above it.
    pub fn path_for(path: &str) -> String {
        let mut steps = Vec::new();
        for step in path.split(['/', '\\']) {
            match step {
                "" | "." => {}
                ".." => _ = steps.pop(),
                step => steps.push(step.trim_end_matches(':')),
            }
        }
        steps.join("/")
    }

    /// Files made on Windows or macOS name each other in any letter case.
    pub fn key(path: &str) -> String {
        text::composed(&Self::path_for(path)).to_lowercase()
    }

    /// Of the files, without the folders, in the archive's order.
    pub(super) fn paths(&self) -> &[String] {
        &self.paths
    }

    /// Every key that finds a file, in order.
    pub(super) fn keys(&self) -> Vec<&str> {
        let mut keys = Vec::from_iter(self.indices.keys().map(String::as_str));
        keys.sort_unstable();
        keys
    }

    /// The number of its files and folders, and their size once they are unpacked.
    pub(super) fn totals(&self) -> (u64, u64) {
        (self.zip.len() as u64, self.unpacked_bytes)
    }

    /// The path is from the archive's root, in any letter case.
    pub(super) fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.read_start(path, u64::MAX)
    }

    /// As [`Archive::read`], but unpacks at most `count` bytes.
    pub(super) fn read_start(&self, path: &str, count: u64) -> io::Result<Vec<u8>> {
        let absent = || io::Error::new(io::ErrorKind::NotFound, "it is not in the archive");
        let (mut zip, mut bytes) = (self.zip.clone(), Vec::new());
        let index = *self.indices.get(&Self::key(path)).ok_or_else(absent)?;
        let entry = zip.by_index_data(index)?;
        if entry.encrypted() {
            return Err(io::Error::other("it is encrypted; unpack the archive with its password"));
        }
        if !zip::SUPPORTED_COMPRESSION_METHODS.contains(&entry.compression()) {
            return Err(io::Error::other(format!(
                "it is compressed with {}, and rayfront reads only Deflate; unpack the archive",
                method_name(entry.compression())
            )));
        }
        let file = zip.by_index(index)?;
        // The limit was checked against this size, so no more is unpacked than shows that it is wrong.
        let size = file.size();
        match file.take(count.min(size + 1)).read_to_end(&mut bytes)? as u64 == count.min(size) {
            true => Ok(bytes),
            false => Err(io::Error::other("its size is not what the archive says")),
        }
    }
}

fn method_name(method: CompressionMethod) -> &'static str {
    let known = [
        (CompressionMethod::DEFLATE64, "Deflate64"),
        (CompressionMethod::BZIP2, "bzip2"),
        (CompressionMethod::LZMA, "LZMA"),
        (CompressionMethod::XZ, "xz"),
        (CompressionMethod::ZSTD, "Zstandard"),
        (CompressionMethod::PPMD, "PPMd"),
    ];
    known.into_iter().find(|known| known.0 == method).map_or("an unusual method", |known| known.1)
}

/// How a model may spell a name that is not UTF-8: in the same bytes, or in Unicode.
fn legacy_readings(name: &[u8]) -> Vec<String> {
    if str::from_utf8(name).is_ok() {
        return Vec::new();
    }
    let decoded = CODE_PAGES
        .iter()
        .filter_map(|page| page.decode_without_bom_handling_and_without_replacement(name));
    decoded.chain([text::escaped(name)]).map(Into::into).collect()
}
