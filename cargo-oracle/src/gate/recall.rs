//! Saved cases that were deleted before any approval had locked them. Each is run once more, so
//! deleting a finding does not get rid of it.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use oracle_core::__cli::{Only, RunSettings, write_atomically};

use super::baseline::Baseline;
use super::lock::Lock;
use crate::cargo::suites::Suite;
use crate::error::{Error, Result};
use crate::project::git::Git;
use crate::project::tree::CASES;
use crate::report::Report;
use crate::runner::session::run_suite;
use crate::system::files::temporary_folder;
use crate::system::walk::walk;

const COPIES: &str = "found";

fn copies(baseline: &Baseline, suite: &Suite) -> PathBuf {
    baseline.workspace.oracle_dir().join(COPIES).join(&suite.id)
}

/// An approval covers what was deleted before it.
pub fn forget(baseline: &Baseline, lock: &Lock) {
    let folders =
        fs::read_dir(baseline.workspace.oracle_dir().join(COPIES)).into_iter().flatten().flatten();
    for folder in folders.filter(|it| lock.suites.contains_key(&*it.file_name().to_string_lossy()))
    {
        let _stays_remembered = fs::remove_dir_all(folder.path());
    }
}

fn own_folder(suite: &Suite) -> PathBuf {
    suite.binary.package_root.join(CASES).join(&suite.id)
}

fn cases_in(folder: &std::path::Path) -> BTreeMap<String, Vec<u8>> {
    let files = walk(folder, &|path| path.extension().is_some_and(|it| it == "json"));
    let read =
        |path: &PathBuf| Some((path.file_name()?.to_str()?.to_owned(), fs::read(path).ok()?));
    files.iter().filter_map(read).collect()
}

/// Keeps a copy of each of a failing suite's saved cases.
pub fn remember(baseline: &Baseline, suite: &Suite) {
    for (name, bytes) in cases_in(&own_folder(suite)) {
        // The finding is in the tree and in the report as well.
        let _ = write_atomically(&copies(baseline, suite).join(name), &bytes);
    }
}

/// Those of the base, if there is one, and else those that failed here before.
pub fn replay_deleted(
    baseline: &Baseline,
    suite: &Suite,
    saves: bool,
    report: &mut Report,
) -> Result<()> {
    let mut earlier = BTreeMap::new();
    if baseline.is_approved {
        return Ok(());
    } else if let Some(base) = &baseline.base {
        let (git, folder) =
            (Git::new(&suite.binary.package_root)?, format!("{CASES}/{}/", suite.id));
        for path in git.run(&["ls-tree", "-z", "--name-only", base, "--", &folder])?.split('\0') {
            let name = path.strip_prefix(&folder).filter(|name| name.ends_with(".json"));
            if let Some(name) = name {
                earlier.extend(git.file_at(base, path)?.map(|bytes| (name.to_owned(), bytes)));
            }
        }
    } else {
        earlier = cases_in(&copies(baseline, suite));
    }
    let now = cases_in(&own_folder(suite));
    for (name, bytes) in earlier.iter().filter(|(name, bytes)| now.get(*name) != Some(bytes)) {
        let scratch = temporary_folder()?;
        let path = scratch.path().join(name);
        fs::write(&path, bytes).map_err(Error::io("write", &path))?;
        // One that no longer loads has nothing to say.
        let only = Some(Only::File(path.to_string_lossy().into()));
        let settings = RunSettings { saves, only, ..RunSettings::default() };
        let run = run_suite(suite, &settings, &[("ORACLE_REPORT", "")], &mut Report::default())?;
        if let Some(run) = run.filter(|run| !run.findings().is_empty()) {
            report.suites.push(run);
            let warning = format!(
                "the saved case {CASES}/{}/{name} was deleted or edited, and still fails",
                suite.id
            );
            report.warnings.push(warning);
            return Ok(());
        }
    }
    Ok(())
}
