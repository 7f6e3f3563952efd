//! The gate as a hook. `check` runs as a child, so that whatever becomes of it there is an answer.

pub mod claude;
pub mod pre_commit;
mod rejections;
mod setup;
mod staged;
mod workflow;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use oracle_core::__cli::{escaped, shortened};

use crate::cargo;
use crate::error::{Error, Result};
use crate::project::config::{Config, HookSettings};
use crate::project::git;
use crate::project::toml_file::TomlFile;
use crate::report::{Report, Row, Severity, Verdict};
use crate::system::process::limited::{self, Finished, Limits, Stopped};

pub use setup::Installer;

/// What `check` gets, beyond its own time, to write its report.
const GRACE: Duration = Duration::from_secs(20);

const SHOWN_ROWS: usize = 3;

struct HookCheck {
    root: PathBuf,
    settings: HookSettings,
    time: Option<Duration>,
}

impl HookCheck {
    fn new(root: PathBuf, time: Option<Duration>) -> Self {
        // If it can't be read, `check` says why.
        let settings = Config::load(&root).ok().flatten().unwrap_or_default().hooks;
        Self { root, settings, time }
    }

    /// `root` may be that of a copy, which needs a target folder of its own and to be given its flags.
    fn check(&self, root: &Path, copy: Option<(&Path, &cargo::Rustflags)>) -> Result<Report> {
        let program = cargo::this_program()?.0;
        let mut command = Command::new(&program);
        command.args(["check", "--format=json", &format!("--level={}", self.settings.level)]);
        command.args(self.time.map(|time| format!("--time={}ms", time.as_millis())));
        git::leave_the_hook(&mut command).current_dir(root).stdin(Stdio::null());
        if let Some((target, rustflags)) = copy {
            command.env("CARGO_TARGET_DIR", target).env("CARGO_BUILD_BUILD_DIR", target);
            rustflags.pass(&mut command);
        }
        let time = self.time.map_or(Duration::MAX, |it| it + GRACE);
        let finished =
            limited::watch(&mut command, &Limits { time, output: u64::MAX, sandbox: None });
        let Finished { status, stdout, stderr: log } =
            finished.map_err(Error::io("run", &program))?;
        let report = Report::from_json(&stdout).ok();
        let code = status.as_ref().ok().and_then(|status| status.code());
        report.filter(|it| Some(it.verdict().exit_code().into()) == code).ok_or_else(|| {
            let ending = match status {
                Ok(status) => status.to_string(),
                Err(Stopped::Time(_)) => "it did not stop in time".to_owned(),
                Err(stopped) => format!("it {stopped}"),
            };
            let log: Vec<_> = log.lines().filter(|line| !line.starts_with("oracle: ")).collect();
            Error::Build(format!(
                "`cargo oracle check` gave no report ({ending})\n{}",
                log.join("\n")
            ))
        })
    }
}

/// Why the gate is shut, in a few lines, or `None` if it is open.
fn reason(checked: &Result<Report>) -> Option<String> {
    let report = match checked {
        Ok(report) if report.verdict() == Verdict::Go => return None,
        Ok(report) => report,
        Err(error) => {
            return Some(format!("oracle: UNKNOWN: {}", block_quote(&error.to_string(), 1_500)));
        }
    };
    let mut rows = report.rows();
    rows.retain(|row| row.severity != Severity::Note);
    let mut text = format!("oracle: {}\n", report.verdict());
    for (number, Row { place, scenario, edit, .. }) in (1..).zip(rows.iter().take(SHOWN_ROWS)) {
        let place = place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
        text += &format!(
            "{number}. {}\n   to do: {}\n",
            block_quote(&(place + scenario), 1_000),
            block_quote(edit, 300)
        );
    }
    if rows.len() > SHOWN_ROWS {
        text += &format!("and {} more\n", rows.len() - SHOWN_ROWS);
    }
    if rows.iter().any(|row| row.rule == "unapproved") {
        text += "Only a person may approve a change to the tests or settings.\n";
    }
    let level = report.gate.as_ref().map(|gate| gate.level).unwrap_or_default();
    Some(text + &format!("`cargo oracle check --level {level}` shows it in full."))
}

/// Whether a hook's text has `call` in it, and not just that of another workspace.
fn has_call(text: &str, call: &str) -> bool {
    text.split(call).skip(1).any(|rest| !rest.starts_with(" --manifest-path"))
}

/// No line of it can pass for one of ours.
fn block_quote(text: &str, limit: usize) -> String {
    shortened(&escaped(text.trim_end()).replace('\n', "\n   | "), limit)
}

fn shell_word(text: &str) -> String {
    shlex::try_quote(text).expect("a path has no NUL").into_owned()
}
