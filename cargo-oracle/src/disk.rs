//! Listing and hashing the files in a folder.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::digest::seal;
use crate::error::{Error, Result};
use crate::paths::slashed;

/// The files under a folder, but for those of git, npm and build tools.
pub fn walk(folder: &Path, is_wanted: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
    let (mut files, mut unread) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = unread.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let (path, name) = (entry.path(), entry.file_name());
            if name == ".git" || name == "node_modules" || name == "__pycache__" {
                continue;
            } else if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                files.extend(Some(path).filter(|path| is_wanted(path)));
            } else if !is_made_by_a_tool(&path) {
                unread.push(path);
            }
        }
    }
    files.sort();
    files
}

fn is_made_by_a_tool(folder: &Path) -> bool {
    let is_cargos = folder.ends_with("target") && folder.with_file_name("Cargo.toml").exists();
    is_cargos || ["CACHEDIR.TAG", "pyvenv.cfg"].iter().any(|mark| folder.join(mark).exists())
}

/// `None` if it is gone. A link counts as the file that it leads to, or else as its own text.
pub fn hash_file(path: &Path) -> Result<Option<String>> {
    if !path.is_file() {
        return Ok(fs::read_link(path).ok().map(|link| seal([slashed(&link)])));
    }
    let mut hasher = blake3::Hasher::new();
    let read = File::open(path).and_then(|file| hasher.update_reader(file).map(drop));
    read.map_err(Error::io("read", path))?;
    Ok(Some(hasher.finalize().to_hex()[..32].to_owned()))
}
