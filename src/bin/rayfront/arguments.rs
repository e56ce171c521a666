//! Parses the command line as people type it.

use std::ffi::OsString;

use clap::Parser;
use clap::error::{ContextKind, ContextValue};

use crate::output::printable;

/// `words` begins with the program's name.
pub fn parse<T: Parser>(
    words: impl IntoIterator<Item = impl Into<OsString>>,
) -> Result<T, clap::Error> {
    T::try_parse_from(attach_negative_values(words.into_iter().map(Into::into))).map_err(escaped)
}

/// Rewrites `--flag -1,0` as `--flag=-1,0`. No flag begins with a digit or a point, but clap would
/// take it for one. The same goes for the axis in `--clip -y`.
fn attach_negative_values(words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let (mut attached, mut has_flags_ended) = (Vec::<OsString>::new(), false);
    for word in words {
        has_flags_ended |= word == "--";
        let is_negative = matches!(word.as_encoded_bytes(), [b'-', b'0'..=b'9' | b'.', ..])
            || (attached.last().is_some_and(|flag| flag == "--clip")
                && matches!(word.as_encoded_bytes(), [b'-', b'x'..=b'z' | b'X'..=b'Z', ..]));
        let awaits_value = |flag: &&mut OsString| match flag.as_encoded_bytes() {
            [b'-', b'-', name @ ..] => !name.contains(&b'='),
            short => matches!(short, [b'-', _]),
        };
        match attached.last_mut().filter(awaits_value) {
            Some(flag) if is_negative && !has_flags_ended => flag.extend(["=".into(), word]),
            _ => attached.push(word),
        }
    }
    attached
}

/// An error quotes the word that is at fault.
fn escaped(mut error: clap::Error) -> clap::Error {
    for kind in [ContextKind::InvalidArg, ContextKind::InvalidValue, ContextKind::InvalidSubcommand]
    {
        if let Some(ContextValue::String(word)) = error.get(kind)
            && printable(word) != *word
        {
            error.insert(kind, ContextValue::String(printable(word)));
            error.remove(ContextKind::Suggested);
        }
    }
    error
}
