//! Why a command could not go on.

use std::io;
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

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

/// Why a file that holds one of our formats can't be used, as the rest of a sentence that names it.
#[derive(Debug, thiserror::Error)]
pub enum BadFile {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Text(#[from] oracle_core::__cli::NotText),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("{}{help}", source.to_string().trim_end())]
    Toml { source: Box<toml::de::Error>, help: String },
    #[error("it is over {0}")]
    TooLarge(String),
    #[error("its format is version {0}, which needs a newer cargo-oracle")]
    Newer(String),
    #[error("it does not have `\"version\": {0}`")]
    NoVersion(u64),
    #[error("{0}")]
    Invalid(String),
}

impl BadFile {
    pub fn at(self, path: &Path) -> Error {
        Error::Usage(format!("{}: {self}", path.display()))
    }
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

/// The line of a failed build's output that says most.
pub fn headline(output: &str) -> &str {
    output.lines().find(|it| it.starts_with("error")).or(output.lines().next()).unwrap_or_default()
}
