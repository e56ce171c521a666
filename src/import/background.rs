//! Pictures for backgrounds.

use std::path::Path;

use super::{files, images};
use crate::error::{Error, Result};
use crate::options::{BackgroundChoice, RenderOptions};
use crate::scene::Background;

impl BackgroundChoice {
    /// As [`BackgroundChoice::picture`], without a file system. `name` is its path.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        let choice = Self::picture(name);
        choice.decode(bytes)?;
        Ok(choice)
    }

    /// The colour or the picture. It reads the file if that has not been done yet.
    pub fn load(&self) -> Result<Background> {
        match self.loaded.get() {
            Some(background) => Ok(background.clone()),
            None => self.decode(&files::read(self.name()).map_err(|error| self.failure(error))?),
        }
    }

    fn decode(&self, bytes: &[u8]) -> Result<Background> {
        let bitmap = files::check_is_content(bytes).and_then(|()| images::upright(bytes));
        let picture = Background::Picture(bitmap.map_err(|error| self.failure(error))?.into());
        Ok(self.loaded.get_or_init(|| picture).clone())
    }

    fn name(&self) -> &Path {
        self.path().unwrap_or(Path::new(""))
    }

    fn failure(&self, cause: impl std::fmt::Display) -> Error {
        Error::in_file(
            self.name().display(),
            format_args!("it cannot be the --background: {cause}"),
        )
    }
}

impl RenderOptions {
    pub(crate) fn load_background(&self) -> Result<Option<Background>> {
        self.background.as_ref().map(BackgroundChoice::load).transpose()
    }
}
