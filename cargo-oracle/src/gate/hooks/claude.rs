//! Claude Code's `Stop` hook. It lets the agent stop on anything but a decision to block, or exit 2.

use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;
use std::process::ExitCode;

use serde_json::{Value, json};

use super::rejections::Rejections;
use super::{Gatekeeper, reason};
use crate::gate::lock::Lock;
use crate::git::Git;
use crate::toml_file::TomlFile;

pub const SETTINGS: &str = ".claude/settings.json";

const BLOCK: u8 = 2;

/// Claude Code's own limit is longer than ours, since it lets the agent go when that runs out.
const TIME: &str = "9m";
const THEIR_SECONDS: u64 = 600;

const MAX_INPUT: u64 = 64 << 20;

pub fn run(gate: &Gatekeeper) -> ExitCode {
    let mut input = Vec::new();
    if !io::stdin().is_terminal() {
        let _as_far_as_it_got = io::stdin().take(MAX_INPUT).read_to_end(&mut input);
    }
    // `stop_hook_active` is not read: passing on it would wave the second try through.
    let input: Value = serde_json::from_slice(&input).unwrap_or_default();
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
        Some(reason) if rejections.add() <= most => {
            json!({ "decision": "block", "reason": reason })
        }
        Some(reason) => {
            rejections.clear();
            let call =
                format!("The gate has rejected this work {most} times, so it needs a person.");
            json!({ "continue": false, "stopReason": format!("{call}\n{reason}") })
        }
    };
    match writeln!(io::stdout(), "{answer}") {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::from(BLOCK),
    }
}

fn has_another_lock(root: &Path) -> bool {
    let status =
        Git::new(root).and_then(|git| git.run(&["status", "--porcelain", "--", Lock::NAME]));
    status.is_ok_and(|status| !status.is_empty())
}

/// `old` with the hook in it, or `None` if it has it already. `call` starts the hook.
pub fn installed(old: &str, call: &str) -> Result<Option<String>, String> {
    if old.contains("cargo-oracle hook claude") {
        return Ok(None);
    }
    let old = if old.trim().is_empty() { "{}" } else { old };
    let mut settings: Ordered = serde_json::from_str(old).map_err(|error| error.to_string())?;
    // With no program to count the tries, the second one calls for a person.
    let why =
        "oracle: the gate could not run, so this work is not checked; is cargo-oracle installed?";
    let halt = json!({ "decision": "block", "reason": why, "continue": false, "stopReason": why });
    let command = format!(
        "cd \"${{CLAUDE_PROJECT_DIR:-.}}\" && {call} --time {TIME} || \
         {{ grep -q '\"stop_hook_active\": *true' && echo '{halt}' || {{ echo '{why}' >&2; exit {BLOCK}; }}; }}"
    );
    let group = format!(
        r#"{{"hooks": [{{"type": "command", "command": {}, "timeout": {THEIR_SECONDS}}}]}}"#,
        json!(command)
    );
    let hooks = settings.entry("hooks", Ordered::Object(Default::default()));
    match hooks.and_then(|hooks| hooks.entry("Stop", Ordered::List(Vec::new()))) {
        Some(Ordered::List(groups)) => {
            groups.push(serde_json::from_str(&group).expect("it is JSON"))
        }
        _ => return Err("`hooks.Stop` is not a list in an object".into()),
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
