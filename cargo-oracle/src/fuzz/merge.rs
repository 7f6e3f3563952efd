//! Adds to the corpus those inputs of other corpora that reach something new.

use std::path::{self, Path, PathBuf};
use std::time::Duration;

use super::corpus;
use super::fuzzer::Fuzzer;
use crate::error::{Error, Result};
use crate::system::platform::{HAS_LINKS, symlink};
use crate::system::progress;

/// Says how many were added.
pub fn merge(fuzzer: &Fuzzer, folders: &[PathBuf]) -> Result<u64> {
    progress::say("merging");
    // libFuzzer starts itself again through a shell, unquoted, so it is given only plain links.
    let scratch = fuzzer.scratch.path();
    let is_plain = |path: &Path| {
        path.to_string_lossy().chars().all(|c| c.is_alphanumeric() || "/\\:._-~".contains(c))
    };
    if !is_plain(scratch) {
        return Err(Error::Build(format!(
            "libFuzzer can't merge in {}; set TMPDIR, or TMP on Windows, to a path with no spaces or symbols",
            scratch.display()
        )));
    }
    let link = |original: &Path, name: &str| {
        let link = scratch.join(name);
        let linked = path::absolute(original).and_then(|original| match is_plain(&original) {
            true if !HAS_LINKS => Ok(original),
            _ => symlink(&original, &link).map(|()| link),
        });
        linked.map_err(Error::io("link to", original))
    };
    let (ours, mut binary) = (fuzzer.target.corpus(), fuzzer.binary.clone());
    binary.path = link(&binary.path, "target")?;
    let mut command = fuzzer.command(&binary, &link(&fuzzer.target.artifacts(), "artifacts")?);
    command.arg("-merge=1").arg(format!("-merge_control_file={}", scratch.join("merge").display()));
    command.arg(link(&ours, "corpus")?);
    for (number, folder) in folders.iter().enumerate() {
        command.arg(link(folder, &format!("other-{number}"))?);
    }

    let before = corpus::inputs(&ours)?.len();
    let mut process = fuzzer.start(&mut command, "merge", &fuzzer.orders)?;
    if !process.wait(Duration::MAX)?.is_some_and(|status| status.success()) {
        return Err(Error::Build(format!("the merge failed:\n{}", process.last_words())));
    }
    Ok(corpus::inputs(&ours)?.len().saturating_sub(before) as u64)
}
