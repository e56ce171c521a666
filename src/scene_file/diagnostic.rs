//! Says where a scene file is wrong, and what was probably meant.

use std::ops::Range;

use toml::Spanned;

pub(crate) struct Diagnostic {
    span: Range<usize>,
    pub cause: String,
}

impl Diagnostic {
    pub fn new(span: Range<usize>, cause: impl ToString) -> Self {
        Self { span, cause: cause.to_string() }
    }

    /// A name that is none of the known ones.
    pub fn unknown<'a>(
        span: Range<usize>,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        const MOST_LISTED: usize = 40;
        const MOST_COMPARED: usize = 200;
        let known: Vec<_> = known.into_iter().filter(|name| !name.is_empty()).collect();
        // Comparing two names takes the product of their lengths.
        let start = |name: &str| name.chars().take(MOST_COMPARED).collect::<String>();
        let plain = |name: &str| start(name).to_lowercase().replace(['-', ' '], "_");
        let wanted = plain(name);
        let rated = known.iter().map(|other| (other, strsim::jaro_winkler(&wanted, &plain(other))));
        let advice = match rated.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((best, likeness)) if likeness > 0.8 => format!("did you mean `{best}`?"),
            Some(_) => format!("try one of {}", known[..known.len().min(MOST_LISTED)].join(", ")),
            None => "none is defined".into(),
        };
        Self::new(span, format!("unknown {what} `{name}`; {advice}"))
    }

    pub fn describe(&self, text: &str) -> String {
        let before = text.get(..self.span.start).unwrap_or(text);
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line = before.matches('\n').count() + 1;
        let column = before[line_start..].chars().count() + 1;
        let written = text[line_start..].lines().next().unwrap_or_default();
        let hint = TYPING_HINTS.iter().find(|(letters, _)| written.contains(*letters));
        let hint = hint.map(|(_, hint)| format!("; {hint}")).unwrap_or_default();
        let shown: String = written.trim().chars().take(100).collect();
        format!("line {line}, column {column}: {}{hint}\n    {shown}", self.cause)
    }
}

/// Characters that word processors, keyboards and Windows paths bring, which TOML refuses.
const TYPING_HINTS: [(&[char], &str); 5] = [
    (&['“', '”', '‘', '’', '„'], "use straight quotes (\")"),
    (&['\u{a0}', '\u{202f}', '\u{200b}'], "the line has a non-breaking or invisible space"),
    (&['−', '–'], "use a plain hyphen (-) for minus"),
    (&['\u{fffd}'], "save the file as UTF-8"),
    (&['\\'], "write paths with / or in 'single quotes'"),
];

impl From<toml::de::Error> for Diagnostic {
    fn from(error: toml::de::Error) -> Self {
        let (span, message) = (error.span().unwrap_or_default(), error.message());
        // serde puts the unknown name in backticks, and then those that it expected.
        let mut quoted = message.split('`').skip(1).step_by(2);
        let what = [("unknown field", "key"), ("unknown variant", "name")]
            .into_iter()
            .find(|(start, _)| message.starts_with(start));
        match what.zip(quoted.next()) {
            Some(((_, what), name)) => Self::unknown(span, what, name, quoted),
            None => Self::new(span, message),
        }
    }
}

/// Ties an error to the entry that caused it.
pub(crate) trait WithSpan<T> {
    fn span_of<E>(self, entry: &Spanned<E>) -> Result<T, Diagnostic>;
}

impl<T, E: ToString> WithSpan<T> for Result<T, E> {
    fn span_of<S>(self, entry: &Spanned<S>) -> Result<T, Diagnostic> {
        self.map_err(|error| Diagnostic::new(entry.span(), error))
    }
}
