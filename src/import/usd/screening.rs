//! Checks a binary layer before `openusd` reads it. That crate allocates whatever a count asks for and
//! recurses as deep as a file nests, and neither failure can be caught.

use std::collections::HashSet;
use std::io::Cursor;

use openusd::usdc::CrateFile;

use crate::error::{Error, Result, require};
use crate::import::{invalid, limits, text};

pub(super) const BINARY_SIGNATURE: &[u8] = b"PXR-USDC";
/// LZ4 packs at most 255 bytes into one, and an integer takes at least two bits before that.
const MOST_COMPRESSED: u64 = 1024;
const MOST_NESTED_VALUES: usize = 32;

/// `openusd` recurses through a path's ancestors, and finds no end of them after a stray brace.
pub(super) fn check_path(path: &[u8]) -> Result<()> {
    let braces = Vec::from_iter(path.iter().copied().filter(|byte| b"{}".contains(byte)));
    let quoted = || text::quoted(&text::escaped(path));
    require!(braces.chunks(2).all(|pair| pair == b"{}"), "{} is not a path", quoted());
    limits::NESTED_PRIMS.check(path.iter().filter(|byte| b"/{".contains(byte)).count())
}

/// Checks that each count in a binary layer is one that a file of its size can hold.
pub(super) fn check_binary(bytes: &[u8]) -> Result<()> {
    let version = bytes.get(8..10).ok_or_else(damaged)?;
    require!(
        version >= &[0, 4][..],
        "its binary format is from before 2017; convert it with `usdcat -o new.usdc`"
    );
    check_sections(bytes)?;
    let file = CrateFile::open(Cursor::new(bytes))
        .map_err(|error| invalid(format!("{}: {}", damaged(), error.root_cause())))?;
    file.paths.iter().try_for_each(|path| check_path(path.as_str().as_bytes()))?;
    let mut values = Values { bytes, minor_version: version[1], checked: HashSet::new() };
    file.fields.iter().try_for_each(|field| values.check(field.value_rep.0, 0))
}

fn damaged() -> Error {
    invalid("it is damaged or cut short")
}

/// A place in a binary layer.
struct Reader<'a> {
    bytes: &'a [u8],
    at: u64,
}

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let rest = usize::try_from(self.at).ok().and_then(|at| self.bytes.get(at..));
        let taken = *rest.and_then(<[u8]>::first_chunk).ok_or_else(damaged)?;
        self.at += N as u64;
        Ok(taken)
    }

    fn word(&mut self) -> Result<u64> {
        self.take().map(u64::from_le_bytes)
    }

    /// Fails unless the rest of the file can hold so many items of this size.
    fn fits(&self, count: u64, size: u64) -> Result<u64> {
        let end = count.saturating_mul(size).saturating_add(self.at);
        if end <= self.bytes.len() as u64 { Ok(count) } else { Err(damaged()) }
    }

    fn count(&mut self, size: u64) -> Result<u64> {
        self.word().and_then(|count| self.fits(count, size))
    }

    fn skip_list(&mut self, size: u64) -> Result<()> {
        self.count(size).map(|count| self.at += count * size)
    }

    /// Skips a compressed block that is said to hold so many items.
    fn skip_compressed(&mut self, count: u64) -> Result<()> {
        let size = self.count(1)?;
        // Only data of more than 2 GB has a count of chunks here.
        if count > size * MOST_COMPRESSED || self.take::<1>()? != [0] || size == 0 {
            return Err(damaged());
        }
        self.at += size - 1;
        limits::UNPACKED_BYTES.check(count * 4)
    }

    /// Goes where an offset from here leads.
    fn jump(&mut self) -> Result<()> {
        let from = self.at;
        self.word().map(|offset| self.at = from.wrapping_add(offset))
    }
}

fn check_sections(bytes: &[u8]) -> Result<()> {
    let mut contents = Reader { bytes, at: 16 };
    contents.at = contents.word()?;
    for _ in 0..contents.count(32)? {
        let (name, at, _size) = (contents.take::<16>()?, contents.word()?, contents.word()?);
        let mut section = Reader { bytes, at };
        let mut count = section.word()?;
        let blocks = match name.split(|&byte| byte == 0).next().unwrap_or_default() {
            b"TOKENS" => {
                count = section.word()?;
                1
            }
            b"STRINGS" => section.fits(count, 4).map(|_| 0)?,
            b"FIELDS" => 2,
            b"FIELDSETS" => 1,
            b"PATHS" => {
                // Only the empty path has no entry.
                let entries = section.word()?;
                if count > entries.saturating_mul(2).saturating_add(16) {
                    return Err(damaged());
                }
                count = entries;
                3
            }
            b"SPECS" => 3,
            _ => 0,
        };
        (0..blocks).try_for_each(|_| section.skip_compressed(count))?;
    }
    Ok(())
}

struct Values<'a> {
    bytes: &'a [u8],
    minor_version: u8,
    checked: HashSet<u64>,
}

impl Values<'_> {
    /// A value's representation has three flags, a type, and the data or its place.
    fn check(&mut self, representation: u64, depth: usize) -> Result<()> {
        let [is_array, is_inlined, is_compressed] =
            [63, 62, 61].map(|bit| representation >> bit & 1 == 1);
        let (kind, at) = ((representation >> 48) as u8, representation & ((1 << 48) - 1));
        if depth > MOST_NESTED_VALUES || (is_array && is_inlined) {
            return Err(damaged());
        }
        if is_inlined || at == 0 || self.checked.contains(&representation) {
            return Ok(());
        }
        let reader = &mut Reader { bytes: self.bytes, at };
        match kind {
            _ if is_array => self.check_array(reader, kind, is_compressed),
            DICTIONARY => self.check_dictionary(reader, depth),
            TIME_SAMPLES => {
                reader.jump()?;
                self.check(reader.word()?, depth + 1)?;
                reader.jump()?;
                (0..reader.count(8)?).try_for_each(|_| self.check(reader.word()?, depth + 1))
            }
            // List edits of tokens, strings, paths and integers.
            32..=34 | 36 | 38 | 54 => lists(reader)?.try_for_each(|_| reader.skip_list(4)),
            37 | 39 => lists(reader)?.try_for_each(|_| reader.skip_list(8)),
            PAYLOADS => lists(reader)?.try_for_each(|_| reader.skip_list(24)),
            REFERENCES => lists(reader)?.try_for_each(|_| {
                (0..reader.count(32)?).try_for_each(|_| {
                    reader.at += 24;
                    self.check_dictionary(reader, depth)
                })
            }),
            DOUBLES => self.check_array(reader, kind, is_compressed),
            // Plain lists of paths, tokens, variant choices, layer offsets, strings and relocations.
            40 | 41 | 45 | 49 | 50 | 58 => reader.skip_list(4),
            _ => Ok(()),
        }?;
        self.checked.insert(representation);
        Ok(())
    }

    fn check_dictionary(&mut self, reader: &mut Reader, depth: usize) -> Result<()> {
        (0..reader.count(20)?).try_for_each(|_| {
            reader.at += 4;
            reader.jump()?;
            self.check(reader.word()?, depth + 1)
        })
    }

    fn check_array(&self, reader: &mut Reader, kind: u8, is_compressed: bool) -> Result<()> {
        reader.at += if self.minor_version < 5 { 4 } else { 0 };
        let count = match self.minor_version {
            ..7 => u32::from_le_bytes(reader.take()?).into(),
            _ => reader.word()?,
        };
        match kind {
            _ if !is_compressed || count < 4 => reader.fits(count, 1).map(drop),
            // Integers.
            3..=6 => reader.skip_compressed(count),
            // Floats, as integers or as indices into a table.
            7..=9 | 56 => {
                if reader.take()? == *b"t" {
                    let (entries, size) =
                        (u32::from_le_bytes(reader.take()?), 1 << (kind.min(9) - 6));
                    reader.at += reader.fits(entries.into(), size)? * size;
                }
                reader.skip_compressed(count)
            }
            _ => Err(damaged()),
        }
    }
}

const DICTIONARY: u8 = 31;
const REFERENCES: u8 = 35;
const TIME_SAMPLES: u8 = 46;
const DOUBLES: u8 = 48;
const PAYLOADS: u8 = 55;

/// Counts the lists of a list edit, from the flags that it begins with.
fn lists(reader: &mut Reader) -> Result<std::ops::Range<u32>> {
    reader.take().map(|[flags]| 0..(flags & 0x7e).count_ones())
}
