//! One command line that cargo gave for rustc.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

const CATALOG_EXTENSION: &str = "mutants.json";

#[derive(Clone)]
pub(super) struct Invocation {
    /// Any further wrappers, then rustc, then its arguments.
    pub words: Vec<OsString>,
}

impl Invocation {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]);
        // An earlier revision is to know its version as it was.
        let version = std::env::var("CARGO_PKG_VERSION").unwrap_or_default();
        if let Some(marked) = version.strip_suffix(crate::diff::OLD_MARK) {
            command.env("CARGO_PKG_VERSION", marked.trim_end_matches(['+', '.']));
        }
        command
    }

    pub fn has(&self, flag: &str) -> bool {
        self.words.iter().any(|word| word == flag)
    }

    /// The values of `--flag value` and `--flag=value`.
    pub fn values(&self, flag: &str) -> impl Iterator<Item = &str> {
        self.words.windows(2).filter_map(move |pair| {
            let word = pair[1].to_str()?;
            if pair[0] == flag { Some(word) } else { word.strip_prefix(flag)?.strip_prefix('=') }
        })
    }

    pub fn value(&self, flag: &str) -> Option<&str> {
        self.values(flag).next()
    }

    pub fn push(&mut self, flag: &str, value: impl AsRef<OsStr>) {
        self.words.extend([flag.into(), value.as_ref().to_owned()]);
    }

    pub fn with(mut self, flag: &str, value: &str) -> Self {
        self.push(flag, value);
        self
    }

    /// Adds `flag key=path`.
    pub fn push_path(&mut self, flag: &str, key: impl AsRef<OsStr>, path: &Path) {
        self.push(flag, [key.as_ref(), path.as_os_str()].join(OsStr::new("=")));
    }

    /// Removes `--flag value` and `--flag=value`.
    pub fn remove(&mut self, flag: &str) {
        let mut is_value = false;
        self.words.retain(|word| {
            let is_joined =
                word.to_str().and_then(|word| word.split_once('=')).unzip().0 == Some(flag);
            let was_value = std::mem::replace(&mut is_value, word == flag);
            !(was_value || is_value || is_joined)
        });
    }

    pub fn dep_info(&self) -> Option<PathBuf> {
        let name = self.value("--crate-name")?;
        let suffix = self.values("-C").find_map(|option| option.strip_prefix("extra-filename="));
        let file = format!("{name}{}.d", suffix.unwrap_or_default());
        Some(Path::new(self.value("--out-dir")?).join(file))
    }
}

pub(super) fn catalog_beside(dep_info: &Path) -> PathBuf {
    dep_info.with_extension(CATALOG_EXTENSION)
}

/// Where the catalog may be that was written together with one of cargo's artifacts.
pub fn catalogs_near(artifact: &Path) -> Vec<PathBuf> {
    let (Some(folder), Some(stem)) = (artifact.parent(), artifact.file_stem()) else {
        return Vec::new();
    };
    let stem = stem.to_string_lossy();
    let is_library = artifact.extension().is_some_and(|it| it == "rlib" || it == "rmeta");
    let name = stem.strip_prefix("lib").filter(|_| is_library).unwrap_or(&stem);
    let file = format!("{name}.{CATALOG_EXTENSION}");
    vec![folder.join(&file), folder.join("deps").join(file)]
}
