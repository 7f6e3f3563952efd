//! A package to rewrite.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Fixed;
use crate::system::paths::normalize;

#[derive(Clone, Serialize, Deserialize)]
pub struct Subject {
    pub package: String,
    pub root: PathBuf,
    /// What reports show in the place of `root`.
    pub shown_root: PathBuf,
    /// The root files of its library and binaries.
    pub crate_roots: Vec<PathBuf>,
    /// Patterns for a `FileFilter`.
    pub files: Vec<String>,
    pub fixed: Fixed,
    /// It gets no mutants, and reports each step that is reached.
    pub traces_steps: bool,
    /// Whether the files that `files` leaves out still report that they are reached.
    pub traces_other_files: bool,
    /// Its binaries are rewritten as programs too, and not only as their own tests.
    pub has_programs: bool,
    /// For the rewritten crates, whatever the user's profiles say.
    pub opt_level: u8,
}

impl Subject {
    /// How reports name a file. One outside the package is named by the way there.
    pub fn show(&self, path: &Path) -> PathBuf {
        let mut shown = self.shown_root.clone();
        for folder in self.root.ancestors() {
            match path.strip_prefix(folder) {
                Ok(rest) => return normalize(&shown.join(rest)),
                Err(_) => shown.push(".."),
            }
        }
        path.to_owned()
    }
}
