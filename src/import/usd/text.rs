//! Prepares a text layer for `openusd`, which recurses as deep as a file nests, and refuses a few
//! spellings that USD allows.

use std::ops::Range;

use openusd::usda::parser::Parser;

use super::screening::check_path;
use crate::error::{Error, Result, require};
use crate::import::{invalid, limits, text};

/// It reads these as a plain list, but not as an edit of one.
const INACTIVE_IDS: [&str; 3] = ["add inactiveIds", "append inactiveIds", "prepend inactiveIds"];

/// Returns UTF-8 with the same lines.
pub(super) fn prepare(bytes: &[u8]) -> Result<Vec<u8>> {
    let decoded = text::decode(bytes);
    let text = decoded.as_bytes();
    require!(text.trim_ascii_start().starts_with(b"#usda"), "this is not a USD file");
    let (mut prepared, mut copied) = (Vec::with_capacity(text.len()), 0);
    let mut replace = |range: Range<usize>, spelling: &str| {
        prepared.extend(&text[copied..range.start]);
        prepared.extend(spelling.as_bytes());
        copied = range.end;
    };
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_:.]".contains(byte);
    let (mut depth, mut at, mut follows_colon) = (0u64, 0, false);
    while let Some(&byte) = text.get(at) {
        let (rest, begins_word) = (&text[at..], at == 0 || !is_in_word(&text[at - 1]));
        let past = |start: usize, end: &[u8]| {
            let found = rest[start..].windows(end.len()).position(|window| window == end);
            found.map_or(rest.len(), |length| start + length + end.len())
        };
        let mut length = 1;
        match byte {
            b'(' | b'[' | b'{' => limits::NESTED_BRACKETS.spend(&mut depth, 1)?,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b'#' => {
                length = past(1, b"\n");
                // Anything after the version would make a comment of the first line.
                if rest.starts_with(b"#usda") {
                    replace(at..at + length, "#usda 1.0\n");
                }
            }
            b'/' if rest.starts_with(b"/*") => length = past(2, b"*/"),
            b'/' if rest.starts_with(b"//") => {
                replace(at..at + 2, "# ");
                length = past(2, b"\n");
            }
            b'<' => {
                length = past(1, b">");
                check_path(&rest[..length])?;
            }
            b'@' if rest.starts_with(b"@@@") => length = past(3, b"@@@"),
            b'@' => {
                length = past(1, b"@");
                // It reads a time sample of a file's path only as a string.
                if follows_colon {
                    let path = decoded[at..at + length].trim_matches('@').replace('\\', "/");
                    replace(at..at + length, &format!("\"{}\" ", path.replace('"', "'")));
                }
            }
            b'"' | b'\'' => {
                let quote = &rest[..if rest.starts_with(&[byte; 3]) { 3 } else { 1 }];
                length = quote.len();
                while length < rest.len() && !rest[length..].starts_with(quote) {
                    if quote.len() == 3 && rest[length..].starts_with(&[b'\\', byte]) {
                        replace(at + length..at + length + 2, "`");
                    }
                    length += if rest[length] == b'\\' { 2 } else { 1 };
                }
                length += quote.len();
            }
            b'.' if begins_word && rest.get(1).is_some_and(u8::is_ascii_digit) => {
                replace(at..at, "0")
            }
            b'a' | b'p' if begins_word => {
                if let Some(edit) =
                    INACTIVE_IDS.iter().find(|edit| rest.starts_with(edit.as_bytes()))
                {
                    length = edit.len();
                    replace(at..at + length, "inactiveIds");
                }
            }
            _ => {}
        }
        at += length;
        follows_colon = byte == b':' || (follows_colon && byte.is_ascii_whitespace());
    }
    replace(text.len()..text.len(), "");
    Ok(prepared)
}

/// What is wrong with a prepared layer, and on which line. A stage's errors leave out the line.
pub(super) fn syntax_error(prepared: &[u8]) -> Option<Error> {
    let text =
        str::from_utf8(prepared).ok().filter(|text| text.trim_start().starts_with("#usda"))?;
    let mut parser = Parser::new(text);
    let error = parser.parse().err()?;
    let place = parser.last_error_highlight()?;
    let near = text::quoted(place.line_text.trim());
    let cause = String::from_iter(error.root_cause().to_string().chars().take(200));
    Some(invalid(format!("line {}: cannot read {near}: {cause}", place.line)))
}
