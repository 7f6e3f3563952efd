//! The configuration as the lock holds it, and which changes to it check less.

use std::collections::BTreeMap;

use oracle_core::__cli::quoted;
use serde::Deserialize;
use toml::{Table, Value};

use crate::project::config::{Config, Level};

/// By dotted key. What is off or empty is left out.
pub type Settings = BTreeMap<String, Value>;

/// With one of these the gate checks less than without.
const NARROWING: [&str; 7] = [
    "mutants.accepted.",
    "gate.no-sandbox",
    "gate.no-guidance",
    "gate.no-ordinary-tests",
    "gate.other-targets",
    "gate.files",
    "gate.packages",
];

/// A feature can compile code out as well as in.
const FEATURES: [&str; 3] = ["gate.features", "gate.all-features", "gate.no-default-features"];

/// With none of these the gate builds every target, and else only those that are set.
const TARGETS: [&str; 2] = ["gate.lib", "gate.bins"];

pub fn settings_of(config: &Config) -> Settings {
    let mut settings = Settings::new();
    let mut set = |key: String, value: Value| {
        if value != Value::Boolean(false) && value != Value::Array(Vec::new()) {
            settings.insert(key, value);
        }
    };
    for (name, table) in
        [("gate", Table::try_from(&config.gate)), ("hooks", Table::try_from(&config.hooks))]
    {
        for (key, mut value) in table.expect("it was read from TOML") {
            if let Value::Array(names) = &mut value {
                names.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
                names.dedup();
            }
            set(format!("{name}.{key}"), value);
        }
    }
    for (name, value) in config.critique.locked() {
        set(format!("critique.{name}"), value);
    }
    for (name, command) in &config.commands {
        set(format!("commands.{name}.run"), command.run.as_str().into());
        set(format!("commands.{name}.level"), command.level.to_string().into());
    }
    for (id, reason) in &config.mutants.accepted {
        set(format!("mutants.accepted.{id}"), reason.as_str().into());
    }
    settings
}

/// How a setting checks less than it did, if it does. A change that may go either way counts.
pub fn laxer(key: &str, old: &Settings, new: &Settings) -> Option<String> {
    if TARGETS.contains(&key) {
        // They are judged together, and told of once.
        let first = TARGETS.into_iter().find(|&key| old.get(key) != new.get(key));
        return fewer_targets(old, new).filter(|_| first == Some(key));
    }
    let (old, new) = (old.get(key), new.get(key));
    if FEATURES.contains(&key) {
        let [was, is] = [old, new].map(|it| it.map_or("not set".to_owned(), Value::to_string));
        return (old != new)
            .then(|| format!("`{key}` was {was}, and is {is}, which may compile code out"));
    }
    let narrows = NARROWING.iter().any(|start| key.starts_with(start));
    let (old, new) = match (old, new) {
        (None, Some(new)) if key.starts_with("critique.") => {
            return Some(format!("`{key}` is new: {new}"));
        }
        (None, Some(new)) => return narrows.then(|| format!("`{key} = {new}` is new")),
        // It goes with the command itself.
        (Some(_), None) if key.starts_with("commands.") && key.ends_with(".level") => return None,
        (Some(old), None) => return (!narrows).then(|| format!("`{key} = {old}` is gone")),
        (old, new) => old.zip(new).filter(|(old, new)| old != new)?,
    };
    let level = |value: &Value| Level::deserialize(value.clone()).ok();
    let is_laxer = match (old, new) {
        _ if key.starts_with("mutants.accepted.") => false,
        _ if key == "gate.level" || key == "hooks.level" => level(new) < level(old),
        _ if key.starts_with("commands.") && key.ends_with(".level") => level(new) > level(old),
        (Value::Array(old), Value::Array(new)) if key == "gate.other-targets" => {
            !new.iter().all(|item| old.contains(item))
        }
        (Value::Array(old), Value::Array(new)) => !old.iter().all(|item| new.contains(item)),
        (Value::Integer(old), Value::Integer(new)) if key == "hooks.max-rejections" => new > old,
        _ => true,
    };
    is_laxer.then(|| format!("`{key}` was {old}, and is {new}"))
}

fn fewer_targets(old: &Settings, new: &Settings) -> Option<String> {
    let [old, new] = [old, new].map(|settings| {
        TARGETS.into_iter().filter(|&key| settings.contains_key(key)).collect::<Vec<_>>()
    });
    let is_fewer = !new.is_empty() && (old.is_empty() || old.iter().any(|key| !new.contains(key)));
    let was = if old.is_empty() { "all".to_owned() } else { format!("those of {}", quoted(&old)) };
    is_fewer.then(|| format!("the targets were {was}, and are only those of {}", quoted(&new)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::toml_file::TomlFile;

    fn is_laxer(old: &str, new: &str) -> bool {
        let [old, new] =
            [old, new].map(|text| settings_of(&Config::from_bytes(text.into()).unwrap()));
        old.keys().chain(new.keys()).any(|key| laxer(key, &old, &new).is_some())
    }

    #[test]
    fn one_way_needs_approval_and_the_other_does_not() {
        for (strict, lax) in [
            ("", "gate.level = 'quick'"),
            ("hooks.level = 'standard'", ""),
            ("", "hooks.max-rejections = 50"),
            ("", "gate.files = ['a']"),
            ("gate.files = ['a', 'b']", "gate.files = ['b']"),
            ("", "gate.packages = ['a']"),
            ("", "gate.lib = true"),
            ("", "gate = { lib = true, bins = true }"),
            ("gate = { lib = true, bins = true }", "gate.lib = true"),
            ("gate = { lib = true, bins = true }", "gate.bins = true"),
            ("gate.protected = ['a']", ""),
            ("", "gate.no-sandbox = true"),
            ("", "gate.no-guidance = true"),
            ("", "gate.no-ordinary-tests = true"),
            ("", "gate.other-targets = ['a']"),
            ("gate.other-targets = ['a']", "gate.other-targets = ['a', 'b']"),
            ("", "mutants.accepted.abc = 'why'"),
            ("commands.a.run = 'x'", ""),
            ("commands.a.run = 'x'", "commands.a = { run = 'x', level = 'thorough' }"),
        ] {
            assert!(is_laxer(strict, lax), "{strict} to {lax}");
            assert!(!is_laxer(lax, strict), "{lax} to {strict}");
        }
        assert!(is_laxer("commands.a.run = 'x'", "commands.a.run = 'x || true'"));
    }

    #[test]
    fn other_features_or_targets_need_approval_either_way() {
        for (one, other) in [
            ("", "gate.features = ['a']"),
            ("gate.features = ['a']", "gate.features = ['a', 'b']"),
            ("", "gate.all-features = true"),
            ("", "gate.no-default-features = true"),
            ("gate.lib = true", "gate.bins = true"),
        ] {
            assert!(is_laxer(one, other) && is_laxer(other, one), "{one} and {other}");
            assert!(!is_laxer(other, other), "{other}");
        }
        assert!(!is_laxer("gate.features = ['a', 'b']", "gate.features = ['b', 'a']"));
    }
}
