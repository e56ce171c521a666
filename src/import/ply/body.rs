//! Reads records, in any of the three encodings, as rows of numbers.

use super::header::{Element, Encoding, Scalar};
use crate::error::{Result, require};
use crate::import::{At, invalid, text};

/// One vertex, face or other record.
#[derive(Default)]
pub(super) struct Record {
    values: Vec<f64>,
    /// Where each property's values end.
    ends: Vec<usize>,
}

impl Record {
    pub fn list(&self, property: usize) -> &[f64] {
        &self.values
            [property.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[property]]
    }

    pub fn value(&self, property: usize) -> f64 {
        self.list(property).first().copied().unwrap_or(0.0)
    }

    fn fill(
        &mut self,
        element: &Element,
        mut next: impl FnMut(Scalar) -> Result<f64>,
    ) -> Result<()> {
        self.values.clear();
        self.ends.clear();
        for property in &element.properties {
            let length = property.length.map_or(Ok(1.0), &mut next)?;
            require!(length >= 0.0 && length.fract() == 0.0, "{length} is not a list's length");
            for _ in 0..length as u64 {
                self.values.push(next(property.scalar)?);
            }
            self.ends.push(self.values.len());
        }
        Ok(())
    }
}

pub(super) struct Body<'a> {
    pub encoding: Encoding,
    pub rest: &'a [u8],
}

impl Body<'_> {
    /// The element's count, if the rest of the file could hold that many.
    pub fn count_of(&self, element: &Element) -> Result<usize> {
        let Element { name, count, properties } = element;
        let least_bytes: usize = match self.encoding {
            Encoding::Text => properties.len(),
            _ => properties.iter().map(|p| p.length.unwrap_or(p.scalar).size()).sum(),
        };
        let Some(most) = self.rest.len().checked_div(least_bytes) else { return Ok(0) };
        require!(
            *count <= most as u64,
            "the header counts {count} of '{name}', but the file is cut off after {most} at most"
        );
        Ok(*count as usize)
    }

    pub fn each(
        &mut self,
        element: &Element,
        mut take: impl FnMut(&Record) -> Result<()>,
    ) -> Result<()> {
        let mut record = Record::default();
        for index in 0..self.count_of(element)? {
            let read = match self.encoding {
                Encoding::Text => self.read_line(element, &mut record),
                _ => record.fill(element, |scalar| self.binary(scalar)),
            };
            read.and_then(|()| take(&record)).at(format_args!("{} {index}", element.name))?;
        }
        Ok(())
    }

    fn read_line(&mut self, element: &Element, record: &mut Record) -> Result<()> {
        let rest = self.rest.trim_ascii_start();
        let end = rest.iter().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(rest.len());
        self.rest = &rest[end..];
        let line = String::from_utf8_lossy(&rest[..end]);
        let mut words = line.split_whitespace();
        let lacking = if self.rest.is_empty() {
            "the file is cut off"
        } else {
            "its line has too few values"
        };
        record.fill(element, |_| text::number(words.next().ok_or_else(|| invalid(lacking))?))
    }

    fn binary(&mut self, scalar: Scalar) -> Result<f64> {
        macro_rules! read {
            ($kind:ty) => {
                self.rest.split_first_chunk().map(|(bytes, rest)| {
                    self.rest = rest;
                    match self.encoding {
                        Encoding::BigEndian => <$kind>::from_be_bytes(*bytes) as f64,
                        _ => <$kind>::from_le_bytes(*bytes) as f64,
                    }
                })
            };
        }
        let value = match scalar {
            Scalar::I8 => read!(i8),
            Scalar::U8 => read!(u8),
            Scalar::I16 => read!(i16),
            Scalar::U16 => read!(u16),
            Scalar::I32 => read!(i32),
            Scalar::U32 => read!(u32),
            Scalar::I64 => read!(i64),
            Scalar::U64 => read!(u64),
            Scalar::F32 => read!(f32),
            Scalar::F64 => read!(f64),
        };
        value.ok_or_else(|| invalid("the file is cut off"))
    }
}
