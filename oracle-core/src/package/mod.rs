//! A user's package on disk: its manifest and its files.

mod manifest;

use std::fs;
use std::path::{Path, PathBuf};

use crate::order::Arrange;
use crate::vecs::CollectVec;

pub(crate) use manifest::Manifest;

/// Those under `folder`, in an order that is the same on any machine. It leaves out hidden folders,
/// what tools put there, and any folder that `is_foreign`.
pub(crate) fn files(folder: &Path, is_foreign: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut entries = entries.map(|entry| (entry.path(), entry.file_type())).collect_vec();
    entries.arrange_by(|a, b| a.0.cmp(&b.0));
    let mut found = Vec::new();
    for (path, kind) in entries {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !kind.is_ok_and(|kind| kind.is_dir()) {
            found.push(path);
        } else if !(name.starts_with('.')
            || name == "node_modules"
            || path.join("CACHEDIR.TAG").exists()
            || is_foreign(&path))
        {
            found.extend(files(&path, is_foreign));
        }
    }
    found
}
