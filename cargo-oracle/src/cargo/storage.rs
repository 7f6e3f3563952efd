//! Keeps `target/oracle/` from growing for ever. Cargo deletes nothing that it has built, so each
//! new compiler, dependency or set of features would add to it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use fs4::FileExt;
use walkdir::WalkDir;

use super::wrapper::coverage;
use crate::error::{Error, Result};
use crate::system::progress;

/// Each command shares it while it runs.
const IN_USE: &str = "in-use.lock";

/// It is made with the first of the builds.
const BUILT_SINCE: &str = "built-since";

const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// What no build can make again. The rounds of a critique are the files in its folder.
const RECORDS: [&str; 5] = ["corpus", "evidence", "found", "salt", "sources"];
const CRITIQUE: &str = "critique";

/// The folder for what a guided build needs beside cargo's.
pub(super) const COVERAGE: &str = "coverage";

/// Beside our folder. The library keeps it, also under `cargo test`.
const C_PROGRAMS: &str = "oracle-c";

/// Keeps the folder from being cleaned until this process ends. First it removes builds that are old.
/// A folder that cannot be written is for the build to report.
pub(super) fn enter(folder: &Path) {
    static LOCK: OnceLock<Option<File>> = OnceLock::new();
    LOCK.get_or_init(|| {
        let (lock, stamp) = (lock_file(folder).ok()?, folder.join(BUILT_SINCE));
        let age =
            fs::metadata(&stamp).and_then(|it| it.modified()).ok().and_then(|it| it.elapsed().ok());
        if age > Some(LIFETIME) && FileExt::try_lock(&lock).is_ok() {
            progress::say("removing the builds, which are over 30 days old");
            let _ = remove(&builds(folder));
            FileExt::unlock(&lock).ok()?;
        }
        FileExt::lock_shared(&lock).ok()?;
        let _ = File::create_new(stamp);
        Some(lock)
    });
}

/// Gives the bytes that it has freed.
pub fn clean(folder: &Path, with_records: bool) -> Result<u64> {
    if !folder.exists() {
        return remove(&builds(folder));
    }
    let lock = lock_file(folder)?;
    if FileExt::try_lock(&lock).is_err() {
        let folder = folder.display();
        return Err(Error::Usage(format!(
            "another `cargo oracle` is using {folder}; let it end first"
        )));
    }
    let freed = remove(&builds(folder))?;
    Ok(freed + if with_records { remove(&entries(folder, &[IN_USE]))? } else { 0 })
}

fn lock_file(folder: &Path) -> Result<File> {
    fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
    open_lock(&folder.join(IN_USE))
}

/// Windows may refuse to empty a file that another process has locked.
pub(super) fn open_lock(path: &Path) -> Result<File> {
    let opened = File::options().read(true).write(true).create(true).truncate(false).open(path);
    opened.map_err(Error::io("create", path))
}

fn entries(folder: &Path, except: &[&str]) -> Vec<PathBuf> {
    let all = fs::read_dir(folder).into_iter().flatten().flatten();
    all.filter(|it| except.iter().all(|name| it.file_name() != *name)).map(|it| it.path()).collect()
}

fn builds(folder: &Path) -> Vec<PathBuf> {
    let mut builds = coverage::outputs(&folder.join(COVERAGE));
    builds.extend(Some(folder.with_file_name(C_PROGRAMS)).filter(|it| it.exists()));
    builds.extend(entries(folder, &[&RECORDS[..], &[IN_USE, CRITIQUE]].concat()));
    builds.extend(entries(&folder.join(CRITIQUE), &[]).into_iter().filter(|it| it.is_dir()));
    builds
}

/// Follows no link.
fn remove(paths: &[PathBuf]) -> Result<u64> {
    let mut bytes = 0;
    for path in paths {
        let files = WalkDir::new(path).follow_root_links(false).into_iter().flatten();
        bytes += files
            .flat_map(|it| it.metadata())
            .filter(|it| it.is_file())
            .map(|it| it.len())
            .sum::<u64>();
        let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
        removed.map_err(Error::io("remove", path))?;
    }
    Ok(bytes)
}
