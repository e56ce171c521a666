//! Finds a glTF file's JSON and the bytes of its buffers and images.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::document::{Document, Image, item};
use crate::error::{Result, require};
use crate::import::{At, Resources, check_is_content, invalid};

pub(super) struct Container<'a> {
    pub document: Document,
    /// A buffer that cannot be read is an error only when something needs it.
    buffers: Vec<Result<Cow<'a, [u8]>>>,
    resources: &'a Resources<'a>,
}

impl<'a> Container<'a> {
    pub fn open(bytes: &'a [u8], resources: &'a Resources) -> Result<Self> {
        let (json, binary) =
            if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
        let text = String::from_utf8_lossy(json);
        let mut parser = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
        let document: Document =
            serde_path_to_error::deserialize(&mut parser).map_err(|error| {
                let place = if error.inner().is_data() {
                    error.path().to_string()
                } else {
                    "this is not glTF's JSON".into()
                };
                invalid(format!("{place}: {}", error.inner()))
            })?;
        let version = &document.asset.version;
        require!(
            version.starts_with('2'),
            "asset.version is '{version}', and only glTF 2 is supported"
        );

        let buffers = document.buffers.iter().map(|buffer| match &buffer.uri {
            Some(uri) => fetch(uri, resources).map(Cow::Owned),
            None => binary
                .map(Cow::Borrowed)
                .ok_or_else(|| invalid("it has no URI, and the file has no binary chunk")),
        });
        Ok(Self { buffers: buffers.collect(), document, resources })
    }

    pub fn view(&self, index: usize) -> Result<&[u8]> {
        let view = item(&self.document.buffer_views, "bufferView", index)?;
        let buffer = item(&self.buffers, "buffer", view.buffer)?
            .as_ref()
            .at(format_args!("buffers[{}]", view.buffer))?;
        let bytes = buffer.get(view.byte_offset..).and_then(|rest| rest.get(..view.byte_length));
        bytes.ok_or_else(|| {
            invalid(format!(
                "bufferViews[{index}] runs past the {} bytes of its buffer",
                buffer.len()
            ))
        })
    }

    pub fn image(&self, image: &Image) -> Result<Cow<'_, [u8]>> {
        match (&image.uri, image.buffer_view) {
            (_, Some(view)) => self.view(view).map(Cow::Borrowed),
            (Some(uri), _) => fetch(uri, self.resources).map(Cow::Owned),
            _ => Err(invalid("it has neither a URI nor a bufferView")),
        }
    }
}

/// A GLB's JSON chunk and its binary chunk.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let word = |at: usize| {
        bytes.get(at..).and_then(|rest| rest.first_chunk()).map(|w| u32::from_le_bytes(*w) as usize)
    };
    let cut_off = || invalid(format!("the file is cut off after {} bytes", bytes.len()));
    let version = word(4).ok_or_else(cut_off)?;
    require!(version == 2, "this is a GLB of version {version}, and only 2 is supported");
    let end = word(8).filter(|&length| length <= bytes.len()).ok_or_else(cut_off)?;

    let (mut json, mut binary, mut at) = (None, None, 12);
    while at + 8 <= end {
        let data = word(at).and_then(|length| bytes[at + 8..].get(..length)).ok_or_else(cut_off)?;
        match &bytes[at + 4..at + 8] {
            b"JSON" => json = json.or(Some(data)),
            b"BIN\0" => binary = binary.or(Some(data)),
            _ => {}
        }
        at += 8 + data.len();
    }
    Ok((json.ok_or_else(|| invalid("the GLB has no JSON chunk"))?, binary))
}

fn fetch(uri: &str, resources: &Resources) -> Result<Vec<u8>> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, encoded) =
            data.split_once(";base64,").ok_or_else(|| invalid("its data URI is not base64"))?;
        let lenient =
            GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
        return GeneralPurpose::new(&base64::alphabet::STANDARD, lenient)
            .decode(encoded)
            .at("its data URI");
    }
    require!(
        !uri.contains("://"),
        "'{uri}' is a URL, and rayfront reads only files beside the scene"
    );
    let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    let bytes = resources(&path).at(format_args!("cannot read '{path}'"))?;
    check_is_content(&bytes).at(format_args!("'{path}'"))?;
    Ok(bytes)
}
