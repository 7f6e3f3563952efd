//! Folders of libFuzzer's inputs, and the label that says what a corpus's bytes mean.

use std::path::Path;
use std::{fs, io};

use oracle_core::__cli::{Arrange, decode_text};
use serde::{Deserialize, Serialize};

use super::{FuzzTarget, setup};
use crate::cargo::suites::Suite;
use crate::error::{Error, Result};

/// Of the layout of an input's bytes.
const VERSION: u64 = 1;

/// libFuzzer takes every file for an input, but for those in a hidden folder.
const LABEL: &str = ".oracle/corpus.json";

#[derive(Deserialize, Serialize)]
struct CorpusLabel {
    version: u64,
    suite: Option<String>,
}

/// The paths of the inputs in a folder, in order. There may be no such folder.
pub fn inputs(folder: &Path) -> Result<Vec<String>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(Error::io("list", folder))?,
    };
    let mut paths = Vec::new();
    for entry in entries {
        let entry = entry.map_err(Error::io("list", folder))?;
        match entry.path() {
            _ if entry.file_name().as_encoded_bytes().starts_with(b".") => {}
            path if path.is_dir() && !path.is_symlink() => paths.extend(inputs(&path)?),
            path => paths.extend(path.is_file().then(|| path.to_string_lossy().into_owned())),
        }
    }
    paths.arrange();
    Ok(paths)
}

/// The suite that a corpus was made for, if it says. One with no label is of version 1.
pub fn suite_of(folder: &Path) -> Result<Option<String>> {
    let path = folder.join(LABEL);
    let bad = |why: String| Error::Usage(format!("{}: {why}", path.display()));
    let text = match fs::read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        bytes => decode_text(&bytes.map_err(Error::io("read", &path))?)
            .map_err(|why| bad(why.to_string()))?,
    };
    match serde_json::from_str(&text).map_err(|error| bad(format!("{error}; delete the file")))? {
        CorpusLabel { version: ..=VERSION, suite } => Ok(suite),
        CorpusLabel { version, .. } => {
            Err(bad(format!("its layout is version {version}, which needs a newer cargo-oracle")))
        }
    }
}

/// Makes a target's folders, and labels its corpus.
pub fn prepare(target: &FuzzTarget, suite: &Suite) -> Result<()> {
    let path = target.corpus().join(LABEL);
    for folder in [path.with_file_name(""), target.artifacts()] {
        fs::create_dir_all(&folder).map_err(Error::io("create", &folder))?;
    }
    if suite_of(&target.corpus())?.as_ref() == Some(&suite.id) {
        return Ok(());
    }
    let label = CorpusLabel { version: VERSION, suite: Some(suite.id.clone()) };
    setup::write(&path, format!("{:#}\n", serde_json::json!(label)).as_bytes())
}

/// Refuses to merge a folder that can't be a corpus of this suite.
pub fn check_offer(folder: &Path, suite: &Suite) -> Result<()> {
    let refuse = |why: &str| Err(Error::Usage(format!("--merge: {} {why}", folder.display())));
    if !folder.is_dir() {
        return refuse("is not a folder");
    }
    match suite_of(folder)? {
        Some(other) if other != suite.id => refuse(&format!(
            "is a corpus of `{other}`, not of `{}`; if it was renamed, delete {LABEL} there",
            suite.id
        )),
        _ if inputs(folder)?.is_empty() => refuse("has no input in it"),
        _ => Ok(()),
    }
}

/// Takes an input out of a folder, whatever its name there.
pub fn remove(folder: &Path, bytes: &[u8]) -> Result<()> {
    for path in inputs(folder)? {
        let has_size = fs::metadata(&path).is_ok_and(|file| file.len() == bytes.len() as u64);
        if has_size && fs::read(&path).is_ok_and(|other| other == bytes) {
            let _another_worker_did = fs::remove_file(path);
        }
    }
    Ok(())
}

/// libFuzzer makes a file, named by a digest, and then fills it. A worker may be ended in between.
pub fn remove_unfinished(folder: &Path) -> Result<()> {
    let is_digest = |name: &[u8]| name.len() == 40 && name.iter().all(u8::is_ascii_hexdigit);
    for path in inputs(folder)? {
        let name = Path::new(&path).file_name().unwrap_or_default().as_encoded_bytes();
        if is_digest(name) && fs::metadata(&path).is_ok_and(|file| file.len() == 0) {
            let _another_run_did = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_corpus_of_version_1_is_read_and_a_later_one_refused() {
        let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/v1/corpus");
        assert_eq!(suite_of(&frozen).unwrap().unwrap(), "frozen.test-suites.layout");
        assert_eq!(inputs(&frozen).unwrap().len(), 1);

        let later = tempfile::tempdir().unwrap();
        fs::create_dir(later.path().join(".oracle")).unwrap();
        fs::write(later.path().join(LABEL), r#"{"version": 2}"#).unwrap();
        assert!(suite_of(later.path()).unwrap_err().to_string().contains("needs a newer"));
    }
}
