//! The one error type of the library.

use std::path::PathBuf;

/// The result of anything in lampyr that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something could not be read, drawn or written. Each message names the cause and, where it can, the remedy.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read, understood or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file at fault.
        path: PathBuf,
        /// The line or field, where one is known, and what is wrong with it.
        cause: String,
    },
    /// A setting of the scene, or data handed over in memory, makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// No adapter can be used, or the one in use lacks what was asked for.
    #[error("{0}")]
    Unsupported(String),
    /// The driver failed.
    #[error("the GPU driver failed: {0}")]
    Driver(String),
    /// The caller asked for the work to stop, as [`Film::write`](crate::export::Film::write) lets it.
    #[error("the work was cancelled")]
    Cancelled,
}

impl Error {
    /// Blames `cause` on the file at `path`.
    pub(crate) fn file(path: impl Into<PathBuf>, cause: impl ToString) -> Self {
        Self::File { path: path.into(), cause: cause.to_string() }
    }
}
