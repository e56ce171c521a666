//! Images as OpenEXR files, a block of rows at a time, so that none is held twice.

use std::io::{self, Read, Seek, Write};

use exr::block::UncompressedBlock;
use exr::block::lines::LineRefMut;
use exr::block::reader::ChunksReader;
use exr::block::writer::ChunksWriter;
use exr::meta::attribute::{ChannelDescription, IntegerBounds, LineOrder, SampleType};
use exr::meta::header::Header;
use exr::meta::{BlockDescription, MetaData};
use exr::prelude::{AttributeValue, Compression, Text};

use super::{Image, Metadata, zeroed_plane};
use crate::region::Region;
use crate::settings::Settings;

const COLOURS: [&str; 3] = ["R", "G", "B"];
/// More than any file of ours has.
const MAX_CHANNELS: usize = 64;

impl Image {
    /// Writes an OpenEXR file of 32-bit channels: `R`, `G`, `B` and every [`Image::channel`]. A
    /// region is its data window, and the metadata is in its header.
    pub fn write_exr(&self, writer: impl Write + Seek) -> io::Result<()> {
        write(writer, &self.recipe, &[(None, self)])
    }

    fn header(&self, name: Option<&str>, metadata: &Metadata) -> Header {
        let text = |text: &str| Text::from_slice_unchecked(text.as_bytes());
        let mut names: Vec<_> = self.channels.keys().map(String::as_str).chain(COLOURS).collect();
        names.sort_unstable();
        let channels = names.iter().map(|name| ChannelDescription::named(*name, SampleType::F32));
        let pair = |[x, y]: [u32; 2]| (x as usize, y as usize);
        let [left, top] = self.window.origin();
        let mut header = Header::new(text(""), pair(self.size()), channels.collect())
            .with_display_window(IntegerBounds::from_dimensions(pair(self.frame)))
            .with_position((left as i32, top as i32).into())
            .with_encoding(Compression::ZIP16, BlockDescription::ScanLines, LineOrder::Increasing);
        let own = &mut header.own_attributes;
        own.layer_name = name.map(text);
        own.software_name = Some(text(concat!("rayfront ", env!("CARGO_PKG_VERSION"))));
        for (name, value) in metadata.attributes() {
            own.other.insert(text(&name), AttributeValue::Text(text(value)));
        }
        header
    }

    /// With the header's windows, metadata and channels, and all of it zero.
    fn described_by(header: &Header) -> exr::error::Result<Self> {
        let sides = |pair: exr::math::Vec2<usize>| [pair.x() as u32, pair.y() as u32];
        let origin = header.own_attributes.layer_position;
        let window = Region::new([origin.x() as u32, origin.y() as u32], sides(header.layer_size));
        let frame = sides(header.shared_attributes.display_window.size);
        let invalid = |cause: String| exr::error::Error::Invalid(cause.into());
        let mut limits = Settings { size: frame, region: Some(window), ..Settings::default() };
        limits.pass.wraps = metadata_in(header).get(super::PANORAMA).is_some();
        limits.validate().map_err(|error| invalid(error.to_string()))?;
        let channels = &header.channels.list;
        if channels.len() > MAX_CHANNELS
            || channels.iter().any(|channel| channel.sample_type != SampleType::F32)
            || header.blocks.has_tiles()
        {
            return Err(invalid("layout: another program has rewritten it".into()));
        }
        let black = Self::black(frame, window).map_err(io::Error::other)?;
        let mut image = Self { recipe: metadata_in(header), ..black };
        for name in channels.iter().map(|channel| channel.name.to_string()) {
            if !COLOURS.contains(&name.as_str()) {
                image.channels.insert(name, zeroed_plane(window).map_err(io::Error::other)?);
            }
        }
        Ok(image)
    }
}

/// Several images need names, and one frame.
pub(crate) fn write(
    writer: impl Write + Seek,
    metadata: &Metadata,
    parts: &[(Option<&str>, &Image)],
) -> io::Result<()> {
    let headers = parts.iter().map(|(name, image)| image.header(*name, metadata)).collect();
    let written = exr::block::write(writer, headers, true, |meta, chunks| {
        let blocks = meta.collect_ordered_blocks(|block| {
            let (image, channels) = (parts[block.layer].1, &meta.headers[block.layer].channels);
            UncompressedBlock::from_lines(channels, block, |line: LineRefMut| {
                let name = channels.list[line.location.channel].name.to_string();
                let start = line.location.position.y() * image.size()[0] as usize;
                let (values, stride) = match COLOURS.iter().position(|colour| *colour == name) {
                    Some(nth) => (&bytemuck::cast_slice(&image.pixels)[nth..], 3),
                    None => (&image.channels[&name][..], 1),
                };
                for (x, bytes) in line.value.as_chunks_mut().0.iter_mut().enumerate() {
                    *bytes = f32::to_ne_bytes(values[(start + x) * stride]);
                }
            })
        });
        chunks.on_progress(drop).compress_all_blocks_parallel(&meta, blocks)
    });
    written.map_err(as_io)
}

/// Reads what [`write`] wrote.
pub(crate) fn read(reader: impl Read + Seek) -> io::Result<Vec<(String, Image)>> {
    let read = || {
        let reader = exr::block::read(reader, true)?;
        let images = reader.headers().iter().map(Image::described_by);
        let mut images = images.collect::<exr::error::Result<Vec<_>>>()?;
        let name_of =
            |header: &Header| header.own_attributes.layer_name.as_ref().map(Text::to_string);
        let names: Vec<_> = reader.headers().iter().map(name_of).collect();
        reader.all_chunks(true)?.decompress_parallel(true, |meta, block| {
            let image = &mut images[block.index.layer];
            let channels = &meta.headers[block.index.layer].channels;
            for line in block.lines(channels) {
                let name = channels.list[line.location.channel].name.to_string();
                let start = line.location.position.y() * image.size()[0] as usize;
                let (values, stride) = match COLOURS.iter().position(|colour| *colour == name) {
                    Some(nth) => (&mut bytemuck::cast_slice_mut(&mut image.pixels)[nth..], 3),
                    None => (&mut image.channels.entry(name).or_default()[..], 1),
                };
                for (x, bytes) in line.value.as_chunks().0.iter().enumerate() {
                    values[(start + x) * stride] = f32::from_ne_bytes(*bytes);
                }
            }
            Ok(())
        })?;
        Ok(names.into_iter().map(Option::unwrap_or_default).zip(images).collect())
    };
    read().map_err(as_io)
}

/// Unpacks every block, and keeps none.
#[cfg(feature = "import-core")]
pub(super) fn verify(reader: impl Read + Seek) -> io::Result<()> {
    let blocks = exr::block::read(reader, true).and_then(|reader| reader.all_chunks(true));
    blocks.and_then(|blocks| blocks.decompress_parallel(true, |_, _| Ok(()))).map_err(as_io)
}

pub(super) fn read_metadata(reader: impl Read) -> io::Result<Metadata> {
    let meta = MetaData::read_from_buffered(reader, false).map_err(as_io)?;
    Ok(meta.headers.first().map(metadata_in).unwrap_or_default())
}

fn metadata_in(header: &Header) -> Metadata {
    let string = |text: &Text| String::from_utf8_lossy(text.as_slice()).into_owned();
    let attributes = header.own_attributes.other.iter();
    Metadata::from_attributes(attributes.filter_map(|(name, value)| match value {
        AttributeValue::Text(text) => Some((string(name), string(text))),
        _ => None,
    }))
}

fn as_io(error: exr::error::Error) -> io::Error {
    match error {
        exr::error::Error::Io(error) if error.kind() != io::ErrorKind::UnexpectedEof => error,
        other => io::Error::other(format!("it is cut off, damaged or not OpenEXR ({other})")),
    }
}
