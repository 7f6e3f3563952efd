//! git's `pre-commit` hook.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use oracle_core::__cli::write_atomically;

use super::rejections::Rejections;
use super::staged::Staged;
use super::{HookCheck, has_call, reason, shell_word};
use crate::cargo;
use crate::error::{Error, Result};
use crate::project::git::Git;
use crate::report::Severity;
use crate::system::paths::normalize;
use crate::system::{platform, progress};

/// Where a hook goes that can't have lines added to it.
const EARLIER: &str = "pre-commit.before-oracle";

pub fn run(root: PathBuf, time: Option<Duration>) -> ExitCode {
    let gate = &HookCheck::new(root, time);
    progress::say("checking what is staged");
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
    let mut folder = own_hooks(top, call)?;
    // husky writes `_` anew at every install, and runs the scripts beside it with `sh`.
    let is_huskys = folder.ends_with("_") && folder.join("h").is_file() && folder.pop();
    let path = folder.join("pre-commit");
    let old = fs::read_to_string(&path).ok();
    if old.as_ref().is_some_and(|old| has_call(old, call)) {
        // Git passes over a hook that is not executable.
        let is_off = !is_huskys && !platform::is_executable(&path);
        if is_off {
            platform::make_executable(&path).map_err(Error::io("write", &path))?;
        }
        return Ok((path, is_off));
    }
    // An editor that commits may not have the PATH of a shell.
    let program = cargo::this_program()?.0;
    let home = platform::as_in_sh(program.parent().unwrap_or(&program));
    let lines = format!("PATH=\"$PATH\":{} {call} || exit 1\n", shell_word(&home));
    let is_runnable = !path.is_symlink() && platform::is_executable(&path);
    let script = old.as_deref().filter(|_| is_runnable).and_then(|old| old.split_once('\n'));
    let text = match script.filter(|it| is_shell(it.0)) {
        // First, since the rest may well end in `exit` or `exec`.
        Some((shebang, rest)) => format!("{shebang}\n{lines}{rest}"),
        None if is_huskys && !path.is_symlink() => lines + &old.unwrap_or_default(),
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

/// Where git looks for hooks. One that other repositories share would reject their commits too.
fn own_hooks(top: &Path, call: &str) -> Result<PathBuf> {
    let git = Git::new(top)?;
    let real = |path: &Path| platform::resolve_links(path).unwrap_or_else(|_| normalize(path));
    let folder = git.path(&["--git-path", "hooks"])?;
    let own = git.path(&["--git-common-dir"])?;
    if [top, &own].iter().any(|home| real(&folder).starts_with(real(home))) {
        return Ok(folder);
    }
    Err(Error::Usage(format!(
        "git takes its hooks from {}, outside this repository; run `git config core.hooksPath {}` \
         and try again, or have the `pre-commit` there run `{call}` for this repository",
        folder.display(),
        shell_word(&real(&own).join("hooks").to_string_lossy())
    )))
}

fn is_shell(first_line: &str) -> bool {
    let mut words = first_line.split([' ', '/']);
    first_line.starts_with("#!") && words.any(|word| ["sh", "bash", "dash", "zsh"].contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::git::script;

    const CALL: &str = "cargo-oracle hook git";

    #[test]
    fn the_hook_goes_where_it_lasts_and_only_this_repository_runs_it() {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path();
        script(top, &["init", "config core.hooksPath ../shared"]);
        assert!(install(top, CALL).unwrap_err().to_string().contains("outside this repository"));

        script(top, &["config core.hooksPath .git/hooks"]);
        let path = install(top, &format!("{CALL} --manifest-path b/Cargo.toml")).unwrap().0;
        assert!(install(top, CALL).unwrap().1 && !install(top, CALL).unwrap().1);
        write_atomically(&path, &fs::read(&path).unwrap()).unwrap();
        install(top, CALL).unwrap();
        assert!(platform::is_executable(&path));

        script(top, &["config core.hooksPath .husky/_"]);
        write_atomically(&top.join(".husky/_/h"), "").unwrap();
        write_atomically(&top.join(".husky/pre-commit"), "npm test\n").unwrap();
        install(top, CALL).unwrap();
        let text = fs::read_to_string(top.join(".husky/pre-commit")).unwrap();
        assert!(text.ends_with(&format!("{CALL} || exit 1\nnpm test\n")), "{text}");
    }
}
