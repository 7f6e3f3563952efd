//! git's `pre-commit` hook.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use oracle_core::__cli::write_atomically;

use super::rejections::Rejections;
use super::staged::Staged;
use super::{Gatekeeper, reason};
use crate::build::{self, Error, Result};
use crate::git::Git;
use crate::platform;
use crate::report::Severity;

const MARK: &str = "cargo-oracle hook git";

/// Where a hook goes that can't have lines added to it.
const EARLIER: &str = "pre-commit.before-oracle";

pub fn run(gate: &Gatekeeper) -> ExitCode {
    let staged = Staged::read(&gate.root);
    let changes_no_code = staged.as_ref().is_ok_and(Staged::changes_no_code);
    let checked = staged.and_then(|staged| staged.check(gate));
    // The commit that freezes a directive comes before the work that meets it.
    let is_only_open = checked.as_ref().is_ok_and(|report| {
        report.rows().iter().all(|row| row.rule == "criterion" || row.severity == Severity::Note)
    });
    let rejections = Rejections::of("git", &gate.root);
    let Some(reason) = reason(&checked).filter(|_| !(changes_no_code && is_only_open)) else {
        rejections.clear();
        return ExitCode::SUCCESS;
    };
    eprintln!("{reason}");
    let most = gate.settings.max_rejections;
    if rejections.add() > most {
        eprintln!(
            "The gate has rejected this work over {most} times. Stop, and call for a person."
        );
    }
    ExitCode::FAILURE
}

/// Gives the hook's path, and whether it had to be written. `call` starts the hook.
pub fn install(top: &Path, call: &str) -> Result<(PathBuf, bool)> {
    let folder = top.join(Git::new(top)?.run(&["rev-parse", "--git-path", "hooks"])?.trim_end());
    let path = folder.join("pre-commit");
    let old = fs::read(&path).map(|bytes| String::from_utf8(bytes).ok());
    if old.as_ref().is_ok_and(|old| old.as_ref().is_some_and(|old| old.contains(MARK))) {
        return Ok((path, false));
    }
    // An editor that commits may not have the PATH of a shell.
    let program = build::this_program()?.0;
    let home = program.parent().unwrap_or(&program).to_string_lossy();
    let lines = format!("PATH=\"$PATH\":{} {call} || exit 1\n", super::init::quoted(&home));
    let is_runnable = !path.is_symlink() && platform::is_executable(&path);
    let script = old.ok().flatten().filter(|_| is_runnable);
    let text = match script
        .as_deref()
        .and_then(|old| old.split_once('\n'))
        .filter(|it| is_shell(it.0))
    {
        // First, since the rest may well end in `exit` or `exec`.
        Some((shebang, rest)) => format!("{shebang}\n{lines}{rest}"),
        None if path.symlink_metadata().is_ok() => {
            let earlier = folder.join(EARLIER);
            if earlier.symlink_metadata().is_ok() {
                let (path, earlier) = (path.display(), earlier.display());
                return Err(Error::Usage(format!(
                    "{path} can't be kept, since {earlier} is there too; remove one"
                )));
            }
            fs::rename(&path, &earlier).map_err(Error::io("rename", &path))?;
            let chain = format!(
                "earlier=\"$(dirname \"$0\")/{EARLIER}\"\n[ ! -x \"$earlier\" ] || exec \"$earlier\" \"$@\"\n"
            );
            format!("#!/bin/sh\n{lines}{chain}")
        }
        None => format!("#!/bin/sh\n{lines}"),
    };
    let written = write_atomically(&path, &text).and_then(|()| platform::make_executable(&path));
    written.map_err(Error::io("write", &path))?;
    Ok((path, true))
}

fn is_shell(first_line: &str) -> bool {
    let mut words = first_line.split([' ', '/']);
    first_line.starts_with("#!") && words.any(|word| ["sh", "bash", "dash", "zsh"].contains(&word))
}
