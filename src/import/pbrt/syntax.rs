//! Splits a file into directives, each with its arguments and typed parameters.

use std::cell::Cell;

use glam::DVec3;

use crate::error::{Result, require};
use crate::import::text::{self, quoted};
use crate::import::{At, invalid};

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Bare(&'a str),
    Quoted(&'a str),
    Open,
    Close,
}

pub(super) struct Parser<'a> {
    rest: &'a str,
    pub line: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    /// Moves to the next token, and returns its first letter.
    pub fn peek(&mut self) -> Option<char> {
        loop {
            let first = self.rest.chars().next()?;
            let skipped = match first {
                '#' => self.rest.find(['\n', '\r']).unwrap_or(self.rest.len()),
                _ if first.is_whitespace() => first.len_utf8(),
                _ => return Some(first),
            };
            self.line += usize::from(first == '\n');
            self.rest = &self.rest[skipped..];
        }
    }

    fn token(&mut self) -> Result<Token<'a>> {
        let first = self.peek().ok_or_else(|| invalid("the file is cut off"))?;
        let (token, length) = match first {
            '[' => (Token::Open, 1),
            ']' => (Token::Close, 1),
            '"' => {
                let end = self.rest[1..].find(['"', '\n']).map(|end| end + 1);
                let end = end.filter(|&end| self.rest[end..].starts_with('"'));
                let end = end.ok_or_else(|| invalid("a string has no closing quote"))?;
                (Token::Quoted(&self.rest[1..end]), end + 1)
            }
            _ => {
                let ends = |letter: char| letter.is_whitespace() || "[]\"#".contains(letter);
                let end = self.rest.find(ends).unwrap_or(self.rest.len());
                (Token::Bare(&self.rest[..end]), end)
            }
        };
        self.rest = &self.rest[length..];
        Ok(token)
    }

    pub fn word(&mut self) -> Result<&'a str> {
        let Token::Bare(word) = self.token()? else {
            return Err(invalid("a bracket or a string is out of place"));
        };
        Ok(word)
    }

    pub fn string(&mut self) -> Result<&'a str> {
        let Token::Quoted(string) = self.token()? else {
            return Err(invalid("a name in quotes is needed"));
        };
        Ok(string)
    }

    /// With or without brackets.
    pub fn numbers<const N: usize>(&mut self) -> Result<[f64; N]> {
        let is_bracketed = self.peek() == Some('[') && self.token()? == Token::Open;
        let mut values = [0.0; N];
        for value in &mut values {
            *value = self.word().and_then(finite).at(format_args!("{N} numbers are needed"))?;
        }
        require!(!is_bracketed || self.token()? == Token::Close, "it has more than {N} numbers");
        Ok(values)
    }

    pub fn parameters(&mut self) -> Result<Parameters<'a>> {
        let mut list = Vec::new();
        while self.peek() == Some('"') {
            let declaration = self.string()?;
            let (kind, name) = text::keyword(declaration.trim());
            require!(!name.is_empty(), "{} is not a type and a name", quoted(declaration));
            let (numbers, words, used) = Default::default();
            let mut parameter = Parameter { kind, name, numbers, words, used };
            self.read_values(&mut parameter).at(quoted(declaration))?;
            list.push(parameter);
        }
        Ok(Parameters(list))
    }

    fn read_values(&mut self, parameter: &mut Parameter<'a>) -> Result<()> {
        let is_list = self.peek() == Some('[') && self.token()? == Token::Open;
        loop {
            match self.token()? {
                Token::Close if is_list => return Ok(()),
                Token::Quoted(word) | Token::Bare(word @ ("true" | "false")) => {
                    parameter.words.push(word)
                }
                Token::Bare(word) => parameter.numbers.push(finite(word)?),
                _ => return Err(invalid("a bracket is out of place")),
            }
            if !is_list {
                return Ok(());
            }
        }
    }
}

fn finite(word: &str) -> Result<f64> {
    let value = text::number(word)?;
    require!((value as f32).is_finite(), "{} is not finite", quoted(word));
    Ok(value)
}

pub(super) struct Parameter<'a> {
    pub kind: &'a str,
    pub name: &'a str,
    pub numbers: Vec<f64>,
    pub words: Vec<&'a str>,
    used: Cell<bool>,
}

/// A directive's parameters. It records which were read, so that the rest can be reported.
pub(super) struct Parameters<'a>(Vec<Parameter<'a>>);

impl<'a> Parameters<'a> {
    /// `names` holds a parameter's alternative names, separated by `|`.
    pub fn get(&self, names: &str) -> Option<&Parameter<'a>> {
        let found = names.split('|').find_map(|name| self.0.iter().find(|p| p.name == name))?;
        found.used.set(true);
        Some(found)
    }

    pub fn numbers(&self, names: &str) -> &[f64] {
        self.get(names).map_or(&[], |parameter| &parameter.numbers)
    }

    pub fn number(&self, names: &str) -> Option<f32> {
        self.numbers(names).first().map(|&value| value as f32)
    }

    pub fn number_or(&self, names: &str, default: f32) -> f32 {
        self.number(names).unwrap_or(default)
    }

    pub fn point_or(&self, name: &str, default: DVec3) -> DVec3 {
        self.numbers(name).first_chunk().map_or(default, |&point| point.into())
    }

    pub fn word(&self, names: &str) -> Option<&'a str> {
        self.get(names)?.words.first().copied()
    }

    pub fn flag_or(&self, name: &str, default: bool) -> bool {
        self.word(name).map_or(default, |word| word == "true")
    }

    /// Marks parameters as read, so that ignoring them gives no warning.
    pub fn mark_used(&self, names: &str) {
        names.split('|').for_each(|name| _ = self.get(name));
    }

    pub fn unused(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(|parameter| !parameter.used.get()).map(|parameter| parameter.name)
    }
}
