//! Why a command could not go on.

use std::io;
use std::path::Path;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The command line or the project's configuration is wrong.
    #[error("{0}")]
    Usage(String),
    /// What the compiler said about the user's own source, or else what cargo said.
    #[error("{0}")]
    Build(String),
    #[error("cannot {action}: {source}")]
    Io { action: String, source: io::Error },
    /// The children were killed.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// For `map_err`: names what could not be done to which file.
    pub fn io(verb: &str, path: impl AsRef<Path>) -> impl FnOnce(io::Error) -> Self {
        move |source| match source.kind() {
            io::ErrorKind::Interrupted => Self::Interrupted,
            _ => Self::Io { action: format!("{verb} {}", path.as_ref().display()), source },
        }
    }
}
