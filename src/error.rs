//! The crate's one error type.

/// Why an operation failed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A scene, setting or ray has a value that cannot be used.
    #[error("{0}")]
    Invalid(String),
    /// A file could not be read or understood.
    #[error("{name}: {cause}")]
    #[non_exhaustive]
    File {
        /// The file, as the caller named it.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The input is past a limit of rayfront or of the device.
    #[error("{0}")]
    Limit(String),
    /// No usable GPU was found. The text says what to install or choose.
    #[error("{0}")]
    NoAdapter(String),
    /// The device failed, was lost or ran out of memory.
    #[error("GPU error: {0}")]
    Device(String),
    /// A file could not be written.
    #[error("cannot write {name}: {cause}")]
    #[non_exhaustive]
    Write {
        /// The file.
        name: String,
        /// Why not.
        cause: String,
    },
    /// The system refused memory. The text says what it was for.
    #[error("out of memory: {0}")]
    OutOfMemory(String),
}

impl Error {
    /// Says which scene it is about, and keeps its kind.
    #[cfg(feature = "import-core")]
    pub(crate) fn about(self, name: &str) -> Self {
        match self {
            Self::Invalid(cause) => Self::Invalid(format!("{name}: {cause}")),
            Self::Limit(cause) => Self::Limit(format!("{name}: {cause}")),
            Self::Device(cause) => Self::Device(format!("{name}: {cause}")),
            other => other,
        }
    }

    /// Adds a line to what is wrong with a file.
    #[cfg(feature = "import-core")]
    pub(crate) fn followed_by(self, line: impl std::fmt::Display) -> Self {
        match self {
            Self::File { name, cause } => Self::File { name, cause: format!("{cause}\n{line}") },
            other => other,
        }
    }

    pub(crate) fn in_file(name: impl ToString, cause: impl ToString) -> Self {
        Self::File { name: name.to_string(), cause: cause.to_string() }
    }
}

/// A result whose error is rayfront's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns [`Error::Invalid`] with the message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use require;
