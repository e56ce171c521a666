//! Finds a glTF file's JSON and the bytes of its buffers and images.

use std::borrow::Cow;
use std::sync::OnceLock;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use serde_json::Value;

use super::document::{Document, Fields, Image, item};
use super::meshopt;
use crate::error::{Result, require};
use crate::import::{At, Resources, decoders, files, invalid, text};

pub(super) struct Container<'a> {
    pub document: Document,
    /// A buffer that cannot be read is an error only when something needs it.
    buffers: Vec<OnceLock<Result<Cow<'a, [u8]>>>>,
    /// Each compressed view's contents.
    unpacked: Vec<OnceLock<Result<Vec<u8>>>>,
    binary: Option<&'a [u8]>,
    resources: &'a Resources<'a>,
}

impl<'a> Container<'a> {
    pub fn open(bytes: &'a [u8], resources: &'a Resources) -> Result<Self> {
        let (json, binary) =
            if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
        let document = Document::parse(&text::decode(json))?;
        let version = &document.asset.version;
        require!(
            version.starts_with('2'),
            "asset.version is '{version}', and only glTF 2 is supported"
        );

        meshopt::check_unpacked_size(&document)?;
        let buffers = document.buffers.iter().map(|_| OnceLock::new()).collect();
        let unpacked = document.buffer_views.iter().map(|_| OnceLock::new()).collect();
        Ok(Self { document, buffers, unpacked, binary, resources })
    }

    pub fn view(&self, index: usize) -> Result<&[u8]> {
        let view = item(&self.document.buffer_views, "bufferView", index)?;
        // The view's own buffer is the uncompressed fallback, which files often leave empty.
        let uses_fallback = !decoders::MESHOPT.is_enabled && self.has_contents(view.buffer);
        let bytes = match meshopt::stream_of(view).filter(|_| !uses_fallback) {
            Some(stream) => {
                let unpacked = self.unpacked[index].get_or_init(|| self.unpack(stream));
                unpacked.as_deref().map_err(Clone::clone)
            }
            None => self.slice(view.buffer, view.byte_offset, view.byte_length),
        };
        bytes.at(format_args!("bufferViews[{index}]"))
    }

    /// Only the first buffer can be a GLB's binary chunk.
    fn has_contents(&self, buffer: usize) -> bool {
        let has_uri = self.document.buffers.get(buffer).is_some_and(|buffer| buffer.uri.is_some());
        has_uri || (buffer == 0 && self.binary.is_some())
    }

    fn unpack(&self, stream: &Value) -> Result<Vec<u8>> {
        let number = |name| stream.field_or(name, 0usize);
        let packed = self.slice(number("buffer")?, number("byteOffset")?, number("byteLength")?)?;
        meshopt::decode(stream, packed)
    }

    fn slice(&self, index: usize, offset: usize, length: usize) -> Result<&[u8]> {
        let read = || match &self.document.buffers[index].uri {
            Some(uri) => fetch(uri, self.resources).map(Cow::Owned),
            None => (self.binary.map(Cow::Borrowed))
                .ok_or_else(|| invalid("it has no URI, and the file has no binary chunk")),
        };
        let buffer = item(&self.buffers, "buffer", index)?.get_or_init(read);
        let buffer = buffer.as_ref().at(format_args!("buffers[{index}]"))?;
        let bytes = buffer.get(offset..).and_then(|rest| rest.get(..length));
        bytes.ok_or_else(|| {
            invalid(format!("it runs past the {} bytes of its buffer", buffer.len()))
        })
    }

    pub fn missing_files(&self) -> Vec<String> {
        let Document { buffers, images, .. } = &self.document;
        let uris =
            buffers.iter().map(|buffer| &buffer.uri).chain(images.iter().map(|image| &image.uri));
        let files = uris.flatten().filter(|uri| !uri.starts_with("data:"));
        let missing = files.filter(|uri| fetch(uri, self.resources).is_err());
        missing
            .map(|uri| percent_encoding::percent_decode_str(uri).decode_utf8_lossy().into())
            .collect()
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
    let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    // Some exporters do not escape a percent sign.
    files::fetch(resources, &path).or_else(|error| files::fetch(resources, uri).map_err(|_| error))
}
