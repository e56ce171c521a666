//! The library's errors as Python's exceptions.

use std::cmp::Reverse;

use pyo3::exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::{PyErr, create_exception};
use rayfront::{Error, RenderOptions};

create_exception!(
    rayfront,
    FileError,
    PyOSError,
    "A file could not be read, understood or written."
);
create_exception!(
    rayfront,
    LimitError,
    PyValueError,
    "The input is past a limit of rayfront or the device."
);
create_exception!(
    rayfront,
    DeviceError,
    PyRuntimeError,
    "The device failed, or cannot be used here."
);
create_exception!(
    rayfront,
    NoAdapterError,
    DeviceError,
    "There is no usable GPU or software driver."
);

/// Lets `?` take the library's errors, which this crate cannot convert directly.
pub struct Failure(Error);

pub type Result<T> = std::result::Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<Failure> for Error {
    fn from(Failure(error): Failure) -> Self {
        error
    }
}

pub fn invalid(message: impl ToString) -> Failure {
    Failure(Error::Invalid(message.to_string()))
}

impl From<Failure> for PyErr {
    fn from(Failure(error): Failure) -> Self {
        let message = with_keywords(&error.to_string());
        match error {
            Error::Invalid(_) => PyValueError::new_err(message),
            Error::File { .. } | Error::Write { .. } => FileError::new_err(message),
            Error::Limit(_) => LimitError::new_err(message),
            Error::NoAdapter(_) => NoAdapterError::new_err(message),
            Error::OutOfMemory(_) => PyMemoryError::new_err(message),
            _ => DeviceError::new_err(message),
        }
    }
}

/// The library's messages name an option by its flag.
pub fn with_keywords(message: &str) -> String {
    if !message.contains("--") {
        return message.into();
    }
    let options = RenderOptions::ALL.iter().map(|option| option.name());
    let mut names: Vec<_> = options.chain(["adapter", "weights"]).collect();
    names.sort_by_key(|name| Reverse(name.len()));
    names.iter().fold(message.into(), |text: String, name| {
        text.replace(&format!("--{}", name.replace('_', "-")), &format!("`{name}`"))
    })
}
