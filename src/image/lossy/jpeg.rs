//! Images as JPEG files, with colour at full resolution.

use std::io::{self, Read, Seek, SeekFrom, Write};

use ::image::codecs::jpeg::JpegEncoder;
use ::image::{ExtendedColorType, ImageEncoder};

use super::{icc, quality, xmp};
use crate::image::{Metadata, Pixmap};

/// The markers of segments.
const APP1: [u8; 2] = [0xff, 0xe1];
const START_OF_SCAN: [u8; 2] = [0xff, 0xda];
const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
/// Begins the APP1 segment that holds XMP.
const XMP_SIGNATURE: &[u8] = b"http://ns.adobe.com/xap/1.0/\0";

/// A transparent image is laid over white.
pub(crate) fn write(
    mut writer: impl Write,
    pixmap: Pixmap,
    quality: Option<u32>,
    metadata: &Metadata,
) -> io::Result<()> {
    let pixmap = pixmap.over_white();
    let file = quality::encode_at(quality, &pixmap, |quality| {
        let (mut file, [width, height]) = (Vec::new(), pixmap.size);
        let mut encoder = JpegEncoder::new_with_quality(&mut file, quality as u8);
        encoder.set_icc_profile(icc::srgb_profile()).map_err(io::Error::other)?;
        let encoded = encoder.encode(&pixmap.bytes, width, height, ExtendedColorType::Rgb8);
        encoded.map(|()| file).map_err(io::Error::other)
    })?;
    // The JFIF segment must stay the first.
    let (start, rest) = file.split_at(4 + usize::from(u16::from_be_bytes([file[4], file[5]])));
    writer.write_all(start)?;
    let notes = [XMP_SIGNATURE, &xmp::packet(metadata)].concat();
    // Notes that are too long for a segment are not worth losing the picture for.
    if let Ok(length) = u16::try_from(notes.len() + 2) {
        writer.write_all(&[&APP1[..], &length.to_be_bytes(), &notes].concat())?;
    }
    writer.write_all(rest)
}

pub(in crate::image) fn read_metadata(mut reader: impl Read) -> io::Result<Metadata> {
    let _start_of_image = read_pair(&mut reader)?;
    loop {
        let marker = read_pair(&mut reader)?;
        if marker == START_OF_SCAN {
            return Ok(Metadata::default());
        }
        let length = u16::from_be_bytes(read_pair(&mut reader)?);
        let mut segment = vec![0; length.saturating_sub(2).into()];
        reader.read_exact(&mut segment)?;
        if let Some(packet) = segment.strip_prefix(XMP_SIGNATURE).filter(|_| marker == APP1) {
            return Ok(xmp::notes_in(packet));
        }
    }
}

/// The format has no checksum, but its last marker cannot occur within the pixels.
pub(in crate::image) fn verify(mut reader: impl Read + Seek) -> io::Result<()> {
    reader.seek(SeekFrom::End(-2))?;
    let is_whole = read_pair(&mut reader)? == END_OF_IMAGE;
    if is_whole { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

fn read_pair(reader: &mut impl Read) -> io::Result<[u8; 2]> {
    let mut pair = [0; 2];
    reader.read_exact(&mut pair).map(|()| pair)
}
