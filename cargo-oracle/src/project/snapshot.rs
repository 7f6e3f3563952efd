//! A version of the project's files, and copies of it on disk.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::tree::Tree;
use crate::cargo::Workspace;
use crate::error::{Error, Result};
use crate::system::paths::{normalize, slashed};
use crate::system::platform;

/// Where in a folder to lay a copy. Cargo looks no higher than `target/package` for a workspace,
/// and ours may lie inside another.
pub const COPY: &str = "copy/target/package/project";

/// The working tree, with some files changed or left out.
#[derive(Clone)]
pub struct Snapshot {
    top: PathBuf,
    /// The way from the top to the workspace root.
    inner: PathBuf,
    /// By their paths from the workspace root. `None` is the file as it is on disk.
    contents: BTreeMap<String, Option<Arc<[u8]>>>,
    /// Links that lead out of the tree are left out of a copy.
    pub is_sealed: bool,
}

impl Snapshot {
    pub fn of(workspace: &Workspace, tree: &Tree) -> Result<Self> {
        let [top, root] = [&tree.top, &workspace.root]
            .map(|folder| platform::resolve_links(folder).map_err(Error::io("find", folder)));
        let (top, root) = (top?, root?);
        let inner = root.strip_prefix(&top).unwrap_or(Path::new("")).to_owned();
        let mut files = Self { top, inner, contents: BTreeMap::new(), is_sealed: false };
        files.contents = tree.files.keys().map(|path| (files.name(path), None)).collect();
        // A library may ignore it, and a copy is built with no network.
        if root.join("Cargo.lock").is_file() {
            files.contents.insert("Cargo.lock".into(), None);
        }
        Ok(files)
    }

    /// A file's name here, given its path from the top.
    pub fn name(&self, from_top: &str) -> String {
        let mut ways = self.inner.ancestors().enumerate().filter_map(|(up, shared)| {
            Some("../".repeat(up) + &slashed(Path::new(from_top).strip_prefix(shared).ok()?))
        });
        ways.next().unwrap_or_else(|| from_top.to_owned())
    }

    fn on_disk(&self, name: &str) -> PathBuf {
        normalize(&self.top.join(&self.inner).join(name))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.contents.keys().map(String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.contents.contains_key(name)
    }

    pub fn is_link(&self, name: &str) -> bool {
        self.contents.get(name).is_some_and(Option::is_none) && self.on_disk(name).is_symlink()
    }

    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let path = self.on_disk(name);
        match self.contents.get(name) {
            None => Ok(None),
            Some(Some(bytes)) => Ok(Some(bytes.to_vec())),
            Some(None) => bytes_of(&path).map(Some).map_err(Error::io("read", &path)),
        }
    }

    /// `None` if there is no such file, or it is not UTF-8.
    pub fn text(&self, name: &str) -> Result<Option<String>> {
        Ok(self.read(name)?.and_then(|bytes| String::from_utf8(bytes).ok()))
    }

    /// With `None`, the file is left out.
    pub fn set(&mut self, name: &str, bytes: Option<Vec<u8>>) {
        match bytes {
            Some(bytes) => self.contents.insert(name.to_owned(), Some(bytes.into())),
            None => self.contents.remove(name),
        };
    }

    pub fn take_from(&mut self, other: &Self, name: &str) {
        self.contents.extend(other.contents.get(name).map(|it| (name.to_owned(), it.clone())));
    }

    pub fn leave_out(&mut self, path: &Path) {
        let path = platform::resolve_links(path).unwrap_or_default();
        if let Ok(from_top) = path.strip_prefix(&self.top) {
            self.contents.remove(&self.name(&slashed(from_top)));
        }
    }

    /// Makes `folder` hold these files and no others, and gives the workspace root in it.
    ///
    /// Cargo goes by times, so a file is written if it differs and only then, and gets the time of
    /// writing.
    pub fn lay(&self, folder: &Path) -> Result<PathBuf> {
        let root = folder.join(&self.inner);
        let plain = self.names().filter(|name| !self.is_link(name));
        sweep(folder, &plain.map(|name| normalize(&root.join(name))).collect())
            .map_err(Error::io("clear", folder))?;
        for name in self.names() {
            let (original, path) = (self.on_disk(name), normalize(&root.join(name)));
            let parent = path.parent().expect("it is in the folder");
            fs::create_dir_all(parent).map_err(Error::io("create", parent))?;
            if self.is_link(name) {
                let to = self.link_target(&original);
                to.map_or(Ok(()), |to| platform::symlink(&to, &path))
                    .map_err(Error::io("link", &path))?;
                continue;
            }
            let mut bytes = self.read(name)?.unwrap_or_default();
            if path.ends_with("Cargo.toml") {
                bytes = self.anchored(bytes, &original);
            }
            if fs::read(&path).ok().as_ref() != Some(&bytes) {
                // The old one may be read-only, or a hard link.
                let _ = fs::remove_file(&path);
                fs::write(&path, bytes).map_err(Error::io("write", &path))?;
            }
            if let Ok(metadata) = fs::metadata(&original) {
                fs::set_permissions(&path, metadata.permissions())
                    .map_err(Error::io("write", &path))?;
            }
        }
        Ok(root)
    }

    fn link_target(&self, link: &Path) -> Option<PathBuf> {
        let to = fs::read_link(link).ok()?;
        let reached = normalize(&link.parent()?.join(&to));
        match to.is_relative() && reached.starts_with(&self.top) {
            true => Some(to),
            false => Some(reached).filter(|_| !self.is_sealed),
        }
    }

    /// A manifest in which each relative `path` that leaves the tree is absolute.
    fn anchored(&self, manifest: Vec<u8>, original: &Path) -> Vec<u8> {
        let Ok(mut text) = String::from_utf8(manifest.clone()) else { return manifest };
        let mut unread: Vec<toml::Table> = text.parse().into_iter().collect();
        while let Some(table) = unread.pop() {
            if let Some(path) = table.get("path").and_then(toml::Value::as_str) {
                let reached = normalize(&original.with_file_name(path));
                let absolute = toml::Value::from(slashed(&reached)).to_string();
                for quote in ['"', '\''].iter().filter(|_| !reached.starts_with(&self.top)) {
                    text = text.replace(&format!("{quote}{path}{quote}"), &absolute);
                }
            }
            unread.extend(table.values().filter_map(toml::Value::as_table).cloned());
        }
        text.into()
    }
}

/// A link reads as its own text, as in git.
pub fn bytes_of(path: &Path) -> std::io::Result<Vec<u8>> {
    if path.is_symlink() {
        fs::read_link(path).map(|to| slashed(&to).into())
    } else {
        fs::read(path)
    }
}

/// Removes all but the `wanted` files. Code that ran here may have left links, and none is followed.
fn sweep(folder: &Path, wanted: &HashSet<PathBuf>) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    for entry in WalkDir::new(folder).min_depth(1).contents_first(true) {
        let (kind, path) = entry.map(|entry| (entry.file_type(), entry.into_path()))?;
        if kind.is_dir() {
            let _not_empty = fs::remove_dir(&path);
        } else if !kind.is_file() || !wanted.contains(&path) {
            fs::remove_file(&path)?;
        }
    }
    Ok(())
}

#[cfg(test)]
impl Snapshot {
    pub fn holding(files: &[(&str, &str)]) -> Self {
        let contents =
            files.iter().map(|(name, text)| (name.to_string(), Some(text.as_bytes().into())));
        Self {
            top: "/top/tree".into(),
            inner: "crate".into(),
            contents: contents.collect(),
            is_sealed: false,
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_copy_is_mended_and_nothing_is_written_through_a_link() {
        let manifest = "[dependencies]\nnear.path = '../near'\nfar = { path = \"../../far\" }\n";
        let files =
            Snapshot::holding(&[("Cargo.toml", manifest), ("src/a.rs", "a"), ("../b", "b")]);
        let [copy, outside] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let root = files.lay(copy.path()).unwrap();
        let laid = fs::read_to_string(root.join("Cargo.toml")).unwrap();
        assert_eq!(laid, manifest.replace("../../far", "/top/far"));

        let modified = || fs::metadata(copy.path().join("b")).unwrap().modified().unwrap();
        let before = modified();
        fs::remove_dir_all(root.join("src")).unwrap();
        platform::symlink(outside.path(), root.join("src").as_path()).unwrap();
        fs::write(root.join("build.rs"), "").unwrap();
        files.lay(copy.path()).unwrap();
        assert!(root.join("src/a.rs").exists() && !root.join("build.rs").exists());
        assert_eq!((fs::read_dir(outside.path()).unwrap().count(), modified()), (0, before));
    }
}
