//! Paths as they are compared and shown.

use std::path::{Component, Path, PathBuf};

pub use oracle_core::__cli::sys::slashed;

/// Removes `.` and `..` without asking the file system.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => drop(normal.pop()),
            _ => normal.push(component),
        }
    }
    normal
}

/// The way from `folder` to `path`, or `path` itself if they share nothing but the root.
pub fn relative(folder: &Path, path: &Path) -> PathBuf {
    let shared = folder.ancestors().filter(|shared| shared.parent().is_some());
    let mut ways = shared.enumerate().filter_map(|(up, shared)| {
        Some(
            std::iter::repeat_n("..", up)
                .collect::<PathBuf>()
                .join(path.strip_prefix(shared).ok()?),
        )
    });
    ways.next().unwrap_or_else(|| path.to_owned())
}
