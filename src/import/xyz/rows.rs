//! Where the rows of points begin, and how their numbers are written.

use crate::error::{Result, require};
use crate::import::text::{self, quoted};
use crate::import::{At, invalid};

/// The lines that may come before the first point.
const MOST_HEADER_LINES: usize = 1000;
/// The rows that are searched for a decimal point.
const SAMPLED_ROWS: usize = 100;
/// A row that begins with one of these is no comment.
const SPREADSHEET_ERRORS: [&str; 6] = ["#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Separator {
    Blanks,
    Mark(char),
}

impl Separator {
    /// A comma is tried last, since it may be a decimal one.
    const ALL: [Self; 4] = [Self::Mark(';'), Self::Mark('|'), Self::Blanks, Self::Mark(',')];

    /// The fields before any comment, without quotes and without empty ones at the end.
    pub fn split<'a>(self, line: &'a str, fields: &mut Vec<&'a str>) {
        let mut marks = line.bytes().enumerate().filter(|(_, byte)| matches!(byte, b'#' | b'/'));
        // Microsoft spells infinity 1.#INF.
        let is_error = |rest: &str| SPREADSHEET_ERRORS.iter().any(|error| rest.starts_with(error));
        let comment = marks.find(|&(at, byte)| match byte {
            b'#' => !line[..at].ends_with('.') && !is_error(&line[at..]),
            _ => line[at..].starts_with("//"),
        });
        let line = &line[..comment.map_or(line.len(), |(at, _)| at)];
        let bare = |field: &'a str| field.trim().trim_matches(['"', '\u{1a}', '\u{feff}']);
        fields.clear();
        match self {
            Self::Blanks => fields.extend(line.split_whitespace().map(bare)),
            Self::Mark(mark) => fields.extend(line.split(mark).map(bare)),
        }
        while fields.pop_if(|last| last.is_empty()).is_some() {}
    }

    fn fields(self, line: &str) -> Vec<&str> {
        let mut fields = Vec::new();
        self.split(line, &mut fields);
        fields
    }

    /// The one that finds the most numbers, unless the line is mostly words.
    fn of_row(line: &str) -> Option<Self> {
        let score = |separator: Self| {
            let fields = separator.fields(line);
            let numbers = fields.iter().filter(|field| is_number(field)).count();
            let has_position = fields.len() >= 3 && fields[..3].iter().all(|own| is_number(own));
            let is_row = fields.len() >= 3 && numbers >= 2 && 2 * numbers >= fields.len();
            (has_position || is_row).then_some((has_position, numbers == fields.len(), numbers))
        };
        let scored = Self::ALL.into_iter().rev().filter_map(|own| Some((score(own)?, own)));
        scored.max_by_key(|&(score, _)| score).map(|(_, separator)| separator)
    }
}

fn is_number(field: &str) -> bool {
    !field.ends_with(',') && text::number(field).is_ok()
}

/// The number on a line that counts the points after it.
pub(super) fn count_in(fields: &[&str]) -> Option<u64> {
    if let [only] = fields { only.parse().ok() } else { None }
}

pub(super) struct Dialect {
    pub separator: Separator,
    /// The number of the line with the first point.
    pub first_line: usize,
    /// The fields of that line, and how many of them come before the first that is no number.
    pub width: usize,
    pub leading_numbers: usize,
    /// The words of each line before it, in lower case. One of those lines may name the columns.
    pub headers: Vec<Vec<String>>,
    pub count: Option<u64>,
    has_decimal_points: bool,
}

impl Dialect {
    pub fn of(text: &str) -> Result<Self> {
        let (mut lines, mut headers, mut count) = (text::lines(text), Vec::new(), None);
        let mut unread = None;
        let (first_line, line, separator) = loop {
            let Some((number, line)) = lines.next().filter(|_| headers.len() < MOST_HEADER_LINES)
            else {
                return Err(no_rows(unread));
            };
            if let Some(separator) = Separator::of_row(line) {
                break (number, line, separator);
            }
            let bare = line.trim_end_matches([',', ';']);
            match count_in(&Separator::Blanks.fields(bare)) {
                Some(counted) => count = Some(counted),
                None if line.starts_with(|first: char| first.is_ascii_digit() || first == '-') => {
                    unread = unread.or(Some((number, line)))
                }
                None => {}
            }
            headers.push(words_of(line));
        };
        let fields = separator.fields(line);
        let is_atom = fields[0].len() <= 2 && fields[0].bytes().all(|b| b.is_ascii_alphabetic());
        require!(
            !(is_atom && count.is_some()),
            "it is a molecule in chemistry's XYZ format, not a point cloud; Blender's Atomic \
             Blender add-on reads it, and can export glTF"
        );
        let sampled = lines.map(|(_, line)| line).take(SAMPLED_ROWS).chain([line]);
        let mut numbers =
            sampled.flat_map(|row| separator.fields(row)).filter(|own| is_number(own));
        let dialect = Self {
            separator,
            first_line,
            width: fields.len(),
            leading_numbers: fields.iter().take_while(|field| is_number(field)).count(),
            headers,
            count,
            has_decimal_points: numbers.any(|number| number.contains('.')),
        };
        let is_cut_apart = separator == Separator::Mark(',') && line.contains('"');
        let has_odd_quotes = |field: &str| field.matches('"').count() % 2 == 1;
        if is_cut_apart && line.split(',').take(dialect.leading_numbers).any(has_odd_quotes) {
            return Err("a comma is both in numbers and between them; save it with decimal points")
                .at(format_args!("line {first_line}"));
        }
        Ok(dialect)
    }

    pub fn number(&self, field: &str) -> Result<f64> {
        field.parse().or_else(|_| {
            let number = text::number(field)?;
            require!(
                !(self.has_decimal_points && field.contains(',')),
                "{} has a comma, but other numbers have decimal points; save it without separators \
                 between thousands",
                quoted(field)
            );
            Ok(number)
        })
    }
}

/// `unread` is the first line that begins as a number does.
fn no_rows(unread: Option<(usize, &str)>) -> crate::Error {
    invalid(match unread {
        Some((number, line)) => format!("line {number}: {} is not x, y and z", quoted(line)),
        None => "it has no line with the x, y and z of a point".into(),
    })
}

/// Without the marks of a comment, and without units in brackets.
fn words_of(line: &str) -> Vec<String> {
    let line = line.trim_start_matches(['#', '/', ' ']).to_lowercase();
    let marks = [',', ';', '|', '\t'];
    let separators: &[char] = if line.contains(marks) { &marks } else { &[' '] };
    let name = |word: &str| {
        let before_unit = word.split(['(', '[']).next().unwrap_or_default();
        before_unit.trim().trim_matches('"').trim().to_owned()
    };
    let mut names: Vec<_> = line.split(separators).map(name).collect();
    if separators == [' '] {
        names.retain(|name| !name.is_empty());
    }
    while names.pop_if(|last| last.is_empty()).is_some() {}
    names
}
