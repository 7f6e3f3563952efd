//! Lasting mutants: patches that the project keeps, and that the gate plants one at a time.

use oracle_core::__cli::Shard;

use crate::cargo::Workspace;
use crate::error::{BadFile, Result};
use crate::project::config::Config;
use crate::project::patch::{self, BadPatch};
use crate::project::snapshot::Snapshot;
use crate::project::tree::Tree;
use crate::report::critique::LastingMutant;
use crate::report::shard::share_of;
use crate::report::{Report, Verdict};
use crate::runner::scratch_copy::ScratchCopy;
use crate::system::digest::seal;
use crate::system::process::sandbox::Sandbox;
use crate::system::progress::say;

/// In the workspace root.
pub const FOLDER: &str = "oracle-mutants";

/// The classes of finding that critics look for.
pub const CATALOGUE: &str = "oracle-catalogue.toml";

const HEADER: &str = "oracle mutant, version ";
const VERSION: u64 = 1;

#[derive(Debug, thiserror::Error)]
enum Untried {
    #[error(transparent)]
    File(#[from] BadFile),
    #[error(transparent)]
    Patch(#[from] BadPatch),
    #[error("it changes nothing")]
    NoChange,
    /// Why the run in the copy has no verdict.
    #[error("{0}")]
    Unknown(String),
}

/// Whether the lock protects this path from the workspace root, whatever `gate.protected` says.
pub fn is_locked(path: &str) -> bool {
    path == CATALOGUE || path.split('/').next() == Some(FOLDER)
}

/// The path and the text of the file for a patch. It has none of the critic's words.
pub fn file(patch: &str) -> (String, String) {
    (format!("{FOLDER}/{}.patch", &seal([patch])[..12]), format!("{HEADER}{VERSION}\n{patch}"))
}

/// Runs the suites with each one planted.
pub fn try_all(
    workspace: &Workspace,
    config: &Config,
    tree: &Tree,
    shard: Option<Shard>,
    report: &mut Report,
) -> Result<()> {
    let files = Snapshot::of(workspace, tree)?;
    let is_mutant =
        |name: &&str| name.starts_with(&format!("{FOLDER}/")) && name.ends_with(".patch");
    let names: Vec<_> = share_of(shard, files.names().filter(is_mutant)).collect();
    if names.is_empty() {
        return Ok(());
    }
    let (confines, timeout) = (!config.gate.no_sandbox, config.critique.probe_timeout);
    let obstacle = Sandbox::obstacle_to_building().filter(|_| confines);
    let warning = |why| format!("the lasting mutants ran with no sandbox, since {why}");
    report.warnings.extend(obstacle.as_ref().map(warning));
    let mut copy =
        ScratchCopy::open(workspace, "mutants", confines && obstacle.is_none(), timeout)?;
    // A suite that fails in the copy for some other reason would seem to catch them all.
    copy.lay(&files)?;
    if let Err(why) | Ok(Some(why)) = run(&copy)?.map_err(|why| why.to_string()) {
        let what =
            format!("no lasting mutant was tried, since an unchanged copy does not pass: {why}");
        report.unknown(what, "let the suites do without ignored files, or set `gate.no-sandbox`");
        return Ok(());
    }
    for name in names {
        say(&format!("trying {name}"));
        let outcome = match patched(files.read(name)?.unwrap_or_default(), &files) {
            Ok(files) => copy.lay(&files).and_then(|()| run(&copy))?,
            Err(why) => Err(why),
        };
        match outcome {
            Ok(finding) => {
                let (file, caught) = (name.into(), finding.is_some());
                report.lasting_mutants.push(LastingMutant { file, caught, finding });
            }
            Err(why) => report.unknown(
                format!("the lasting mutant {name} could not be tried: {why}"),
                "bring the patch up to date or delete it, and run `cargo oracle approve`",
            ),
        }
    }
    Ok(())
}

fn patched(mutant: Vec<u8>, files: &Snapshot) -> Result<Snapshot, Untried> {
    let patched = patch::apply(&parse(mutant)?, files)?;
    if patched.changed.is_empty() { Err(Untried::NoChange) } else { Ok(patched.files) }
}

/// The first finding, if there is one.
fn run(copy: &ScratchCopy) -> Result<Result<Option<String>, Untried>> {
    let report = copy.report(&["run"], &copy.selection)?.map_err(|it| Untried::Unknown(it.why));
    Ok(report.and_then(|report| {
        let first = report.rows().into_iter().next().map(|row| row.scenario);
        match report.verdict() {
            Verdict::Unknown => Err(Untried::Unknown(first.unwrap_or_default())),
            _ => Ok(first),
        }
    }))
}

/// A patch with no header is of version 1.
fn parse(bytes: Vec<u8>) -> Result<String, BadFile> {
    let text = oracle_core::__cli::decode_text(&bytes)?;
    let version = text.trim_start().lines().next().and_then(|line| line.strip_prefix(HEADER));
    if let Some(version) = version.filter(|it| it.trim().parse() != Ok(VERSION)) {
        return Err(BadFile::Newer(version.into()));
    }
    match text.lines().position(|line| line.starts_with("<<<<<<<")) {
        Some(line) => {
            Err(BadFile::Invalid(format!("line {} has a merge conflict marker", line + 1)))
        }
        None => Ok(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_are_locked_only_where_they_are_read() {
        for path in ["oracle-catalogue.toml", "oracle-mutants/a.patch"] {
            assert!(is_locked(path));
            assert!(!is_locked(&format!("docs/{path}")) && !is_locked(&format!("../{path}")));
        }
    }

    #[test]
    fn a_mutant_of_version_1_applies() {
        let text = parse(include_bytes!("../../../tests/fixtures/v1/mutant.patch").into()).unwrap();
        let files = Snapshot::holding(&[("src/lib.rs", "fn half(n: u8) -> u8 {\n    n / 2\n}\n")]);
        let patched = patch::apply(&text, &files).unwrap();
        assert_eq!(file(&patched.text).1, text);
        assert!(
            parse(text.replace("version 1", "version 2").into())
                .unwrap_err()
                .to_string()
                .contains("newer")
        );
    }
}
