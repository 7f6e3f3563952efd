//! A view of the whole file system in which a few files are rewritten.
//!
//! The folders above a rewritten file are real, and all else in them is a link to the original. So
//! any relative path in `include_str!` or `#[path]` still finds its file. Where a user may make no
//! links, it has copies of just the files that the compiler reads.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;

use crate::error::{Error, Result};
use crate::system::paths::normalize;
use crate::system::platform;

pub struct Mirror(TempDir);

impl Mirror {
    /// Makes room for `files`, which are absolute and may hold `..`. The compiler reuses its earlier work
    /// only if the folder has the same name each time. `sources` lists all the files of the crate.
    pub fn new(
        folder: &Path,
        files: &[&Path],
        sources: impl FnOnce(&Path) -> Result<Vec<PathBuf>>,
    ) -> Result<Self> {
        let (parent, name) = folder.parent().zip(folder.file_name()).expect("it lies in ours");
        // Only a killed run leaves one.
        let _ = fs::remove_dir_all(folder);
        let root = fs::create_dir_all(parent)
            .and_then(|()| tempfile::Builder::new().prefix(name).rand_bytes(0).tempdir_in(parent));
        let mirror = Self(root.map_err(Error::io("create", parent))?);
        let above = files.iter().flat_map(|file| file.ancestors().skip(1));
        let folders: BTreeSet<_> = above.map(normalize).collect();
        let files: HashSet<_> = files.iter().map(|file| normalize(file)).collect();
        for folder in &folders {
            let copy = mirror.locate(folder);
            fs::create_dir_all(&copy).map_err(Error::io("create", &copy))?;
            if !platform::HAS_LINKS {
                continue;
            }
            // A folder far above the package may well be one that we cannot list.
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let (original, link) = (entry.path(), copy.join(entry.file_name()));
                if !folders.contains(&original) && !files.contains(&original) {
                    platform::symlink(&original, &link).map_err(Error::io("create", &link))?;
                }
            }
        }
        let sources = if platform::HAS_LINKS { Vec::new() } else { sources(mirror.0.path())? };
        for source in sources.iter().map(|source| normalize(source)).filter(|it| it.is_file()) {
            let (bytes, copy) = (fs::read(&source), mirror.locate(&source));
            let copied = bytes.and_then(|bytes| {
                fs::create_dir_all(copy.with_file_name("")).and_then(|()| fs::write(&copy, bytes))
            });
            copied.map_err(Error::io("copy", &source))?;
        }
        Ok(mirror)
    }

    /// Where an absolute path is in the mirror.
    pub fn locate(&self, original: &Path) -> PathBuf {
        let names = original
            .components()
            .filter(|it| !matches!(it, Component::Prefix(_) | Component::RootDir));
        self.0.path().components().chain(names).collect()
    }

    /// Refuses to write through a link, whatever it is asked: that would change the user's file.
    pub fn write(&self, original: &Path, text: &str) -> Result<()> {
        let path = self.locate(&normalize(original));
        let mut inside = path.ancestors().take_while(|&above| above != self.0.path());
        let written = match inside.any(Path::is_symlink) {
            true => Err(std::io::Error::other("it is a link to the original")),
            false => fs::write(&path, text),
        };
        written.map_err(Error::io("write", &path))
    }
}
