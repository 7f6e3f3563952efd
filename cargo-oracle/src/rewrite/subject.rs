//! A package to rewrite.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Fixed;
use super::catalog::Mutant;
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
    pub rewrite: Rewrite,
    /// It is made before anything is rewritten.
    pub edit: Option<SourceEdit>,
    /// Whether the files that `files` leaves out still report that they are reached.
    pub traces_other_files: bool,
    /// Its binaries are rewritten as programs too, and not only as their own tests.
    pub has_programs: bool,
    /// For the rewritten crates, whatever the user's profiles say.
    pub opt_level: u8,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Rewrite {
    Mutants,
    /// It reports each step that is reached.
    Steps,
    /// It only reports its functions, and burns fuel.
    Fuel,
    Nothing,
}

/// A mutant that is written into the source.
#[derive(Clone, Serialize, Deserialize)]
pub struct SourceEdit {
    /// As reports show it.
    file: String,
    span: Range<usize>,
    original: String,
    replacement: String,
}

impl SourceEdit {
    pub fn of(mutant: &Mutant) -> Self {
        let Mutant { file, span, original, replacement, .. } = mutant.clone();
        Self { file, span, original, replacement }
    }

    /// Each line after it keeps its number.
    pub(super) fn apply(&self, file: &str, text: &mut String) {
        let lines = |text: &str| text.matches('\n').count();
        let lost = "\n".repeat(lines(&self.original).saturating_sub(lines(&self.replacement)));
        match text.get(self.span.clone()) == Some(&self.original) {
            _ if file != self.file => {}
            true => text.replace_range(self.span.clone(), &(self.replacement.clone() + &lost)),
            false => *text += "\ncompile_error!(\"the file has changed during the run\");",
        }
    }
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
