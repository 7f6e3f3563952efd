//! Listing the files in a folder.

use std::path::{Path, PathBuf};

use oracle_core::__cli::Arrange;
use walkdir::{DirEntry, WalkDir};

/// The files under a folder, but for those of git, npm and build tools.
pub fn walk(folder: &Path, is_wanted: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
    let is_passed_over = |entry: &DirEntry| {
        [".git", "node_modules", "__pycache__"].iter().any(|name| entry.file_name() == *name)
            || (entry.file_type().is_dir() && is_made_by_a_tool(entry.path()))
    };
    let entries =
        WalkDir::new(folder).min_depth(1).into_iter().filter_entry(|it| !is_passed_over(it));
    let files =
        entries.flatten().filter(|entry| !entry.file_type().is_dir()).map(DirEntry::into_path);
    let mut files: Vec<_> = files.filter(|path| is_wanted(path)).collect();
    files.arrange();
    files
}

fn is_made_by_a_tool(folder: &Path) -> bool {
    let is_cargos = folder.ends_with("target") && folder.with_file_name("Cargo.toml").exists();
    is_cargos || ["CACHEDIR.TAG", "pyvenv.cfg"].iter().any(|mark| folder.join(mark).exists())
}
