//! Walks an XML document's elements without building a tree.
//!
//! Names are matched without their prefixes, since even the 3MF Consortium's samples misuse them.

use std::borrow::Cow;
use std::str::FromStr;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::error::{Error, Result};
use crate::import::{At, invalid, limits, text};

pub(super) struct Xml<'a> {
    reader: Reader<&'a [u8]>,
    /// How many elements are open.
    depth: usize,
}

pub(super) struct Element<'a> {
    tag: BytesStart<'a>,
    /// None if it is written as `<name/>`.
    depth: Option<usize>,
}

/// Calls `read` with the root element. An error gains the number of its line.
pub(super) fn parse<T>(
    bytes: &[u8],
    read: impl for<'a> FnOnce(&mut Xml<'a>, &Element<'a>) -> Result<T>,
) -> Result<T> {
    let text = text::decode(bytes);
    let mut xml = Xml { reader: Reader::from_str(&text), depth: 0 };
    let root = xml.next_at(0).and_then(|root| root.ok_or_else(|| invalid("it has no elements")));
    root.and_then(|root| read(&mut xml, &root)).or_else(|error| {
        let before = text.bytes().take(xml.reader.buffer_position() as usize);
        Err(error).at(format_args!("line {}", before.filter(|&byte| byte == b'\n').count() + 1))
    })
}

impl<'a> Xml<'a> {
    /// The next child. What is left of the one before it is skipped.
    pub fn child(&mut self, parent: &Element) -> Result<Option<Element<'a>>> {
        parent.depth.map_or(Ok(None), |depth| self.next_at(depth))
    }

    /// Reads each child that has this name.
    pub fn list<T>(
        &mut self,
        parent: &Element,
        name: &str,
        mut read: impl FnMut(&Element<'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut list = Vec::new();
        while let Some(child) = self.child(parent)? {
            if child.name() == name {
                list.push(read(&child)?);
            }
        }
        Ok(list)
    }

    /// The content of the element that was just returned, trimmed.
    pub fn text(&mut self, element: &Element) -> Result<String> {
        if element.depth.is_none() {
            return Ok(String::new());
        }
        self.depth -= 1;
        Ok(self.reader.read_text(element.tag.name()).map_err(invalid)?.trim().into())
    }

    fn next_at(&mut self, depth: usize) -> Result<Option<Element<'a>>> {
        while self.depth >= depth {
            match self.reader.read_event().map_err(invalid)? {
                Event::Start(tag) => {
                    self.depth += 1;
                    limits::NESTED_NODES.check(self.depth)?;
                    if self.depth == depth + 1 {
                        return Ok(Some(Element { tag, depth: Some(self.depth) }));
                    }
                }
                Event::Empty(tag) if self.depth == depth => {
                    return Ok(Some(Element { tag, depth: None }));
                }
                Event::End(_) => self.depth = self.depth.saturating_sub(1),
                Event::Eof if depth == 0 => break,
                Event::Eof => return Err(invalid("the XML is cut off")),
                _ => {}
            }
        }
        Ok(None)
    }
}

impl Element<'_> {
    pub fn name(&self) -> &str {
        self.tag.local_name().into_inner()
    }

    /// Finds them all in one pass, since a mesh has millions of elements.
    pub fn attributes<const N: usize>(&self, names: [&'static str; N]) -> Result<[Value<'_>; N]> {
        let mut values = names.map(|name| Value { name, raw: None });
        for attribute in self.tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(invalid)?;
            let name = attribute.key.local_name().into_inner();
            if let Some(value) = values.iter_mut().find(|value| value.name == name) {
                value.raw = Some(match attribute.value.contains('&') {
                    true => attribute.normalized_value(XmlVersion::default()).map_err(invalid)?,
                    false => attribute.value,
                });
            }
        }
        Ok(values)
    }

    /// The URI that this element declares for a prefix.
    pub fn namespace(&self, prefix: &str) -> Option<String> {
        let mut attributes = self.tag.attributes();
        let mut attributes = attributes.with_checks(false).map_while(Result::ok);
        let found = attributes.find(|found| found.key.0.strip_prefix("xmlns:") == Some(prefix));
        found.map(|attribute| attribute.value.into())
    }
}

/// A name is copied to each of what may be millions of instances, so a long one is cut.
pub(super) fn short(name: &str) -> String {
    name[..name.floor_char_boundary(256)].into()
}

/// An attribute, which may be absent.
pub(super) struct Value<'a> {
    name: &'static str,
    raw: Option<Cow<'a, str>>,
}

impl Value<'_> {
    /// Empty if it is absent.
    pub fn text(&self) -> &str {
        self.raw.as_deref().unwrap_or_default().trim()
    }

    pub fn optional<T: FromStr>(&self) -> Result<Option<T>> {
        (!self.text().is_empty()).then(|| self.required()).transpose()
    }

    pub fn required<T: FromStr>(&self) -> Result<T> {
        self.text().parse().map_err(|_| self.fault())
    }

    pub fn number(&self) -> Result<f64> {
        self.finite(self.text())
    }

    pub fn number_or(&self, default: f32) -> Result<f32> {
        Ok(if self.text().is_empty() { default } else { self.number()? as f32 })
    }

    pub fn numbers(&self) -> Result<Vec<f64>> {
        self.text().split_whitespace().map(|word| self.finite(word)).collect()
    }

    pub fn indices(&self) -> Result<Vec<u32>> {
        self.text().split_whitespace().map(|word| word.parse().map_err(|_| self.fault())).collect()
    }

    fn finite(&self, word: &str) -> Result<f64> {
        let number = text::number(word).ok().filter(|&number| (number as f32).is_finite());
        number.ok_or_else(|| self.fault())
    }

    pub fn fault(&self) -> Error {
        invalid(match self.raw {
            None => format!("the attribute '{}' is missing", self.name),
            Some(_) => format!("{} is not valid for '{}'", text::quoted(self.text()), self.name),
        })
    }
}
