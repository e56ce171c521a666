//! Messages on standard error, and reports on standard output.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;

/// Names from files may hold control characters, which a terminal would act on.
fn printable(text: &str) -> String {
    let escape = |letter: char| {
        if letter.is_control() && letter != '\n' {
            letter.escape_default().to_string()
        } else {
            letter.into()
        }
    };
    text.chars().map(escape).collect()
}

/// A line on standard error. If that is closed, the work still goes on.
pub fn tell(kind: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{kind}: {}", printable(message));
}

pub fn show(facts: &(impl Serialize + Display), json: bool) -> Result<()> {
    if json { show_json(facts) } else { show_text(facts) }
}

pub fn show_json(facts: &impl Serialize) -> Result<()> {
    report(&serde_json::to_string_pretty(facts)?)
}

pub fn show_text(facts: &dyn Display) -> Result<()> {
    report(&printable(facts.to_string().trim_end()))
}

/// A report on standard output. A reader that has left, as `head` does, is no failure.
pub fn report(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
