//! Lines, words and numbers of the text formats.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use super::invalid;
use crate::error::Result;

/// Stands before the two hexadecimal digits of a byte that is not UTF-8.
const ESCAPE: char = char::REPLACEMENT_CHARACTER;

/// UTF-8, or what a byte-order mark says.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, _)) => encoding.decode(bytes).0,
        None => escaped(bytes),
    }
}

/// Spells out each byte that is not UTF-8, so that names in a legacy code page stay distinct.
pub(super) fn escaped(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map(Cow::Borrowed).unwrap_or_else(|_| {
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|byte| format!("{ESCAPE}{byte:02X}")));
        }
        text.into()
    })
}

pub(super) fn has_escapes(text: &str) -> bool {
    text.contains(ESCAPE)
}

pub(super) fn ends_in_escape(text: &str) -> bool {
    text.chars().nth_back(2) == Some(ESCAPE)
}

/// The lines that are not blank, trimmed, with their numbers.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.split(line_ending(text)).map(str::trim)).filter(|(_, line)| !line.is_empty())
}

pub(super) fn line_ending(text: &str) -> char {
    if text.contains('\n') { '\n' } else { '\r' }
}

/// A line's first word, and the rest.
pub(super) fn keyword(line: &str) -> (&str, &str) {
    line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim()))
}

/// Any number, finite or not, as C libraries print it in any locale.
pub(super) fn number(word: &str) -> Result<f64> {
    word.parse().or_else(|_| {
        // Microsoft's spellings: 1.#INF, -1.#IND and -nan(ind).
        if word.contains(".#") || word.contains("nan(") {
            return Ok(f64::NAN);
        }
        let with_point = word.replacen(',', ".", 1);
        with_point.parse().map_err(|_| invalid(format!("{} is not a number", quoted(word))))
    })
}

/// A name in Unicode NFC. macOS stores an accent apart from its letter, and most programs do not.
pub(crate) fn composed(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { name.into() } else { name.nfc().collect() }
}

/// A word from a file, short enough for a message.
pub(super) fn quoted(word: &str) -> String {
    match word.char_indices().nth(60) {
        Some((end, _)) => format!("'{}...'", &word[..end]),
        None => format!("'{word}'"),
    }
}
