//! The value of the option `background`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use glam::Vec3;

use super::parse::{self, Parsed};
use super::value::{Kind, Value};
use crate::scene::Background;

/// The value of [`RenderOptions::background`](crate::RenderOptions::background).
#[derive(Clone, Debug)]
pub struct BackgroundChoice {
    /// None for a colour.
    path: Option<PathBuf>,
    /// Copies share it, so a picture is read once.
    pub(crate) loaded: Arc<OnceLock<Background>>,
}

impl BackgroundChoice {
    /// A linear colour, from 0 to 1.
    pub fn colour(linear: Vec3) -> Self {
        Self { path: None, loaded: Arc::new(Background::Colour(linear).into()) }
    }

    /// The picture in an image file, which is read when it is first needed.
    pub fn picture(path: impl Into<PathBuf>) -> Self {
        Self { path: Some(path.into()), loaded: Arc::default() }
    }

    /// The picture's file. None for a colour.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub(super) fn parse(text: &str) -> Parsed<Self> {
        let extension = Path::new(text).extension().and_then(|extension| extension.to_str());
        match extension.is_some_and(|extension| extension.starts_with(char::is_alphabetic)) {
            true => Ok(Self::picture(text)),
            false => parse::colour(text).map(Self::colour),
        }
    }
}

impl PartialEq for BackgroundChoice {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

impl Value for BackgroundChoice {
    const KIND: Kind = Kind::Colour;

    fn text(&self) -> String {
        match self.loaded.get() {
            Some(Background::Colour(colour)) => colour.text(),
            _ => self.path().unwrap_or(Path::new("")).to_string_lossy().into(),
        }
    }
}
