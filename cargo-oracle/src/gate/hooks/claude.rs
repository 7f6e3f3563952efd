//! Claude Code's `Stop` hook. It lets the agent stop on anything but a decision to block, or exit 2.

use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use serde_json::{Value, json};

use super::rejections::Rejections;
use super::{HookCheck, has_call, reason};
use crate::error::BadFile;
use crate::gate::lock::Lock;
use crate::project::git::{Git, is_checked_out};
use crate::project::toml_file::TomlFile;
use crate::system::platform::resolve_links;

/// A hook for PowerShell goes in the user's own file, since those who share the other have bash.
pub fn settings(has_bash: bool) -> &'static str {
    if has_bash { ".claude/settings.json" } else { ".claude/settings.local.json" }
}

const BLOCK: u8 = 2;

/// Claude Code's own limit is longer than ours, since it lets the agent go when that runs out.
const TIME: &str = "9m";
const THEIR_SECONDS: u64 = 600;

/// After this many blocks in a row, Claude Code may let the agent stop all the same.
const THEIR_BLOCKS: u32 = 8;

const MAX_INPUT: u64 = 64 << 20;

pub fn run(root: PathBuf, time: Option<Duration>) -> ExitCode {
    let mut input = Vec::new();
    if !io::stdin().is_terminal() {
        let _as_far_as_it_got = io::stdin().take(MAX_INPUT).read_to_end(&mut input);
    }
    // `stop_hook_active` is not read: passing on it would wave the second try through.
    let input: Value = serde_json::from_slice(&input).unwrap_or_default();
    let theirs = input["cwd"].as_str().and_then(|cwd| root_in_work_tree(&root, cwd.as_ref()));
    let gate = HookCheck::new(theirs.unwrap_or(root), time);
    let rejections = Rejections::of(&format!("claude {}", input["session_id"]), &gate.root);
    let most = gate.settings.max_rejections;
    let answer = match reason(&gate.check(&gate.root, None)) {
        None => {
            rejections.clear();
            let notice = "oracle: GO, under an oracle.lock that is not the committed one. \
                If you did not approve that, read `git diff oracle.lock`.";
            if has_another_lock(&gate.root) {
                json!({ "systemMessage": notice })
            } else {
                json!({})
            }
        }
        Some(reason) => {
            let count = rejections.add();
            if count > most {
                rejections.clear();
            }
            refusal(&reason, count, most)
        }
    };
    match writeln!(io::stdout(), "{answer}") {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::from(BLOCK),
    }
}

fn refusal(reason: &str, count: u32, most: u32) -> Value {
    if count > most {
        let call = format!("The gate has rejected this work {most} times, so it needs a person.");
        json!({ "continue": false, "stopReason": format!("{call}\n{reason}") })
    } else if count > THEIR_BLOCKS {
        json!({ "decision": "block", "reason": reason, "systemMessage": reason })
    } else {
        json!({ "decision": "block", "reason": reason })
    }
}

/// The workspace's root in the work tree that the agent is in, if that is of the same repository.
/// `CLAUDE_PROJECT_DIR` stays behind when an agent moves to another.
fn root_in_work_tree(root: &Path, cwd: &Path) -> Option<PathBuf> {
    let repository = |git: Git| resolve_links(&git.path(&["--git-common-dir"]).ok()?).ok();
    let ours = Git::new(root).ok()?;
    let (wanted, inner) = (repository(ours)?, ours.prefix().ok()?);
    // The agent may be in a submodule.
    let mut around = cwd.ancestors().filter(|folder| is_checked_out(folder));
    let top =
        around.find(|top| Git::new(top).ok().and_then(repository).as_ref() == Some(&wanted))?;
    Some(top.join(inner).components().collect())
}

/// Not by `git status`, which the user's settings can silence.
fn has_another_lock(root: &Path) -> bool {
    let Ok(git) = Git::new(root) else { return false };
    let committed = git.file_at("HEAD", Lock::NAME).ok().flatten();
    let locks =
        [committed.and_then(|it| Lock::from_bytes(it).ok()), Lock::load(root).ok().flatten()];
    let [committed, own] = locks.map(|lock| lock.as_ref().map(Lock::hash));
    committed != own
}

/// `old` with the hook in it, or `None` if it has it already. `call` starts the hook.
pub fn installed(old: &str, call: &str, has_bash: bool) -> Result<Option<String>, BadFile> {
    let read: Value = serde_json::from_str(old).unwrap_or_default();
    if read["disableAllHooks"] == true {
        return Err(BadFile::Invalid("with `disableAllHooks` the hook would never run".into()));
    }
    let groups = read["hooks"]["Stop"].as_array().into_iter().flatten();
    let mut hooks = groups.filter_map(|group| group["hooks"].as_array()).flatten();
    if hooks.any(|hook| hook["command"].as_str().is_some_and(|line| has_call(line, call))) {
        return Ok(None);
    }
    let old = if old.trim().is_empty() { "{}" } else { old };
    let mut settings: Ordered = serde_json::from_str(old)?;
    // With no program to count the tries, the second one calls for a person.
    let why =
        "oracle: the gate could not run, so this work is not checked; is cargo-oracle installed?";
    let halt = json!({ "decision": "block", "reason": why, "continue": false, "stopReason": why });
    let command = format!(
        "cd \"${{CLAUDE_PROJECT_DIR:-.}}\" && {call} --time {TIME} || \
         {{ grep -q '\"stop_hook_active\": *true' && echo '{halt}' || {{ echo '{why}' >&2; exit {BLOCK}; }}; }}"
    );
    // It has no double quote, which Windows PowerShell would lose from an argument.
    let in_powershell = format!(
        "if ($env:CLAUDE_PROJECT_DIR) {{ Set-Location -LiteralPath $env:CLAUDE_PROJECT_DIR }}; {call} --time {TIME}; \
         if ($LASTEXITCODE -ne 0) {{ $why = '{why}'; \
         if ([Console]::In.ReadToEnd() -notmatch '\\x22stop_hook_active\\x22: *true') {{ [Console]::Error.WriteLine($why); exit {BLOCK} }}; \
         @{{ decision = 'block'; reason = $why; continue = $false; stopReason = $why }} | ConvertTo-Json -Compress; exit 0 }}"
    );
    let (shell, command) =
        if has_bash { ("", command) } else { (r#""shell": "powershell", "#, in_powershell) };
    let group = format!(
        r#"{{"hooks": [{{"type": "command", {shell}"command": {}, "timeout": {THEIR_SECONDS}}}]}}"#,
        json!(command)
    );
    let hooks = settings.entry("hooks", Ordered::Object(Default::default()));
    match hooks.and_then(|hooks| hooks.entry("Stop", Ordered::List(Vec::new()))) {
        Some(Ordered::List(groups)) => {
            groups.push(serde_json::from_str(&group).expect("it is JSON"))
        }
        _ => return Err(BadFile::Invalid("`hooks.Stop` is not a list in an object".into())),
    }
    Ok(Some(serde_json::to_string_pretty(&settings).expect("it was JSON") + "\n"))
}

/// JSON whose keys stay in their order. serde_json's own feature for that would reach every crate
/// that is built with this one.
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(untagged)]
enum Ordered {
    Object(indexmap::IndexMap<String, Ordered>),
    List(Vec<Ordered>),
    Plain(Value),
}

impl Ordered {
    fn entry(&mut self, key: &str, default: Self) -> Option<&mut Self> {
        let Self::Object(object) = self else { return None };
        Some(object.entry(key.to_owned()).or_insert(default))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_stop_hook_of_the_same_workspace_counts_as_installed() {
        let call = "cargo-oracle hook claude";
        let for_windows = installed("", call, false).unwrap().unwrap();
        for part in [r#""shell": "powershell""#, "stop_hook_active", "continue = $false"] {
            assert!(for_windows.contains(part), "{for_windows}");
        }
        let installed = |old: &str, call: &str| installed(old, call, true);
        let other =
            installed("", &format!("{call} --manifest-path b/Cargo.toml")).unwrap().unwrap();
        let both = installed(&other, call).unwrap().unwrap();
        assert_eq!(installed(&both, call).unwrap(), None);
        let allowed = json!({ "permissions": { "allow": [format!("Bash({call})")] } });
        assert!(installed(&allowed.to_string(), call).unwrap().is_some());
        assert!(installed(r#"{"disableAllHooks": true}"#, call).is_err());
    }

    #[test]
    fn a_block_that_may_be_overridden_is_shown_to_the_user() {
        assert!(refusal("why", 8, 20)["systemMessage"].is_null());
        assert_eq!(refusal("why", 9, 20)["systemMessage"], "why");
    }
}
