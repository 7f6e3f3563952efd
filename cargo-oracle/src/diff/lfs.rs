//! The files of a checkout that Git LFS holds. They are taken from the clone's own store, since its
//! filter would download every one, needed or not, and write outside `target/`.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::project::git::Git;
use crate::system::paths::relative;
use crate::system::walk::walk;

/// Git's flags for checking out the pointers as they are.
pub const NO_FILTER: [&str; 3] =
    ["filter.lfs.process=", "filter.lfs.smudge=", "filter.lfs.required=false"];

const LONGEST_POINTER: u64 = 1024;

#[derive(Serialize, Deserialize)]
pub struct Pointer {
    /// From the top of the checkout.
    pub path: PathBuf,
    hash: String,
}

pub fn pointers(folder: &Path) -> Vec<Pointer> {
    let pointer =
        |file: PathBuf| Some(Pointer { hash: hash(&file)?, path: relative(folder, &file) });
    walk(folder, &|path| !path.is_symlink()).into_iter().filter_map(pointer).collect()
}

/// That of the data, if the file is a pointer.
fn hash(file: &Path) -> Option<String> {
    fs::metadata(file).ok().filter(|it| it.len() < LONGEST_POINTER)?;
    let text = fs::read_to_string(file).ok()?;
    let mut lines = text.lines();
    lines.next().filter(|it| it.starts_with("version ") && it.contains("git-lfs"))?;
    let hash = lines.find_map(|it| it.strip_prefix("oid sha256:"))?;
    (hash.len() == 64 && hash.bytes().all(|it| it.is_ascii_hexdigit())).then(|| hash.to_owned())
}

/// Where a repository keeps the data.
pub fn store(git: Git) -> Result<PathBuf> {
    let configured = git.run(&["config", "lfs.storage"]).unwrap_or_else(|_| "lfs".into());
    Ok(git.path(&["--git-common-dir"])?.join(configured.trim()).join("objects"))
}

impl Pointer {
    /// Puts the data in the checkout, and says whether there was any. If not, the file is deleted: a
    /// build that read the pointer would differ for no reason.
    pub fn fill(&self, store: &Path, top: &Path, checkout: &Path) -> Result<bool> {
        let (now, file) = (top.join(&self.path), checkout.join(&self.path));
        let source = match hash(&now).as_ref() == Some(&self.hash) {
            // Today's build gets no more than that.
            true => now,
            false => store.join(&self.hash[..2]).join(&self.hash[2..4]).join(&self.hash),
        };
        let facts = |path: &Path| Some((fs::metadata(path).ok()?.len(), hash(path)));
        if facts(&source) != facts(&file) {
            let _ = fs::remove_file(&file);
            if source.exists() {
                fs::copy(&source, &file).map_err(Error::io("copy", &source))?;
            }
        }
        Ok(source.exists())
    }
}
