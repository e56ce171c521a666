//! Finds, among files that came together, the models that are no part of another.
//!
//! USD layers and pbrt files name other models. They are only searched for those names, which is
//! far quicker than reading them.

use std::collections::HashMap;

use super::{Archive, extension_of, files, formats, text};

/// The search gives up after this much, and takes what it has not seen named for a model of its own.
const MAX_SEARCHED_BYTES: usize = 256 << 20;
const MAX_PATH_BYTES: usize = 1024;

/// The indices of the models that no other one names. `read` gives the file with an index.
pub(crate) fn root_models(paths: &[&str], read: &dyn Fn(usize) -> Option<Vec<u8>>) -> Vec<usize> {
    let keys = Vec::from_iter(paths.iter().map(|path| Archive::key(path)));
    let by_path: HashMap<&str, usize> = keys.iter().map(String::as_str).zip(0..).collect();
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, key) in keys.iter().enumerate() {
        by_name.entry(files::file_name(key)).or_default().push(index);
    }

    // The files that name others are mostly small and near the top, so large ones are seldom read.
    let mut order = Vec::from_iter((0..paths.len()).filter(|&index| may_name_models(paths[index])));
    order.sort_by_key(|&index| keys[index].matches('/').count());
    let (mut is_named, mut unnamed, mut searched) = (vec![false; paths.len()], paths.len(), 0);
    for index in order {
        if unnamed <= 1 || searched > MAX_SEARCHED_BYTES {
            break;
        }
        let bytes = read(index).unwrap_or_default();
        let tokens = usdc_tokens(&bytes);
        searched += bytes.len() + tokens.as_ref().map_or(0, Vec::len);
        for name in model_paths_in(tokens.as_deref().unwrap_or(&bytes)) {
            let key = Archive::key(&files::beside(paths[index], &name));
            // A path may start from another folder, and a file dialog loses folders.
            let named = match by_path.get(&*key) {
                Some(&exact) if exact != index => vec![exact],
                _ => by_name.remove(files::file_name(&key)).unwrap_or_default(),
            };
            for other in named.into_iter().filter(|&other| other != index) {
                unnamed -= usize::from(!std::mem::replace(&mut is_named[other], true));
            }
        }
    }
    (0..paths.len()).filter(|&index| unnamed == 0 || !is_named[index]).collect()
}

pub(crate) fn may_name_models(path: &str) -> bool {
    matches!(&*extension_of(path), "pbrt" | "usd" | "usda" | "usdc")
}

/// pbrt puts a path between quotes, USD's text between at signs, and its binary form between zeros.
fn model_paths_in(bytes: &[u8]) -> impl Iterator<Item = String> {
    // A path in square brackets is of a file in the package before it.
    let pieces = bytes.split(|byte| b"\"@[\0".contains(byte));
    let short = pieces.filter(|piece| piece.len() <= MAX_PATH_BYTES).map(text::escaped);
    short.filter(|piece| formats::model_rank(piece).is_some()).map(Into::into)
}

/// The table that holds every name and path of a binary USD layer. None for any other file.
#[cfg(feature = "usd")]
fn usdc_tokens(bytes: &[u8]) -> Option<Vec<u8>> {
    fn number(bytes: &[u8], index: usize) -> Option<usize> {
        u64::from_le_bytes(*bytes.as_chunks().0.get(index)?).try_into().ok()
    }
    let contents = bytes.get(number(bytes.strip_prefix(b"PXR-USDC")?, 1)?..)?;
    let mut sections = contents.get(8..)?.chunks_exact(32).take(number(contents, 0)?);
    let section = sections.find(|section| section.starts_with(b"TOKENS\0"))?;
    let table = bytes.get(number(section, 2)?..)?;
    let size = number(table, 1).filter(|&size| size <= MAX_SEARCHED_BYTES)?;
    // The zero says that one LZ4 block follows.
    let block = table.get(24..)?.get(..number(table, 2)?)?.strip_prefix(&[0])?;
    // No block grows by more than this, so a false size costs no memory.
    lz4_flex::block::decompress(block, size.min(block.len().saturating_mul(255))).ok()
}

#[cfg(not(feature = "usd"))]
fn usdc_tokens(_: &[u8]) -> Option<Vec<u8>> {
    None
}
