//! Which tests the gate builds: the command line's choice, laid over the configuration's.

use std::collections::BTreeSet;

use oracle_core::__cli::listed;
use toml::Value;

use crate::cargo::{Selection, Workspace, spec_matches};
use crate::project::config::GateSettings;

pub fn laid_over(asked: &Selection, gate: &GateSettings) -> Selection {
    let mut selection = asked.clone();
    if asked.package.is_empty() && !asked.workspace {
        // Cargo's default members would leave other members' suites out, unseen.
        (selection.package, selection.workspace) =
            (gate.packages.clone(), gate.packages.is_empty());
    }
    if !names_targets(asked) && !asked.tests {
        (selection.lib, selection.bins) = (gate.lib, gate.bins);
    }
    selection.features.extend(gate.features.iter().cloned());
    selection.all_features |= gate.all_features;
    selection.no_default_features |= gate.no_default_features;
    selection
}

pub fn names_targets(selection: &Selection) -> bool {
    selection.lib || selection.bins || !selection.test.is_empty() || !selection.bin.is_empty()
}

/// A warning for `approve`, if the workspace was loaded with a choice that `gate` does not make.
pub fn unkept(workspace: &Workspace, gate: &GateSettings) -> Option<String> {
    let selected: Vec<_> = workspace.selected().iter().map(|it| it.name.as_str()).collect();
    let is_usual = |package: &&_| {
        gate.packages.is_empty() || gate.packages.iter().any(|spec| spec_matches(spec, package))
    };
    let usual = workspace.packages.iter().filter(is_usual).map(|it| it.name.as_str());
    let mut keys = Vec::new();
    if !usual.eq(selected.iter().copied()) {
        let names = if selected.len() == workspace.packages.len() { Vec::new() } else { selected };
        keys.push(format!("`gate.packages = {}`", Value::from(names)));
    }
    let selection = &workspace.selection;
    keys.extend(other_keys(selection, gate));
    let mut cures = Vec::new();
    if !keys.is_empty() {
        cures.push(format!("to keep it, set {} in oracle.toml, and approve again", listed(&keys)));
    }
    if names_single_targets(selection) {
        cures.push("no setting stands for `--test` or `--bin`".to_owned());
    }
    let what = "a plain `cargo oracle check` will not use this command line's choice of tests";
    (!cures.is_empty()).then(|| format!("{what}; {}", cures.join("; ")))
}

fn names_single_targets(selection: &Selection) -> bool {
    !(selection.tests || selection.test.is_empty() && selection.bin.is_empty())
}

/// The settings of targets and features in which `selection` differs.
fn other_keys(selection: &Selection, gate: &GateSettings) -> Vec<String> {
    let mut switches = vec![
        ("all-features", selection.all_features, gate.all_features),
        ("no-default-features", selection.no_default_features, gate.no_default_features),
    ];
    if !names_single_targets(selection) {
        switches.push(("lib", selection.lib && !selection.tests, gate.lib));
        switches.push(("bins", selection.bins && !selection.tests, gate.bins));
    }
    let differing = switches.into_iter().filter(|(_, chosen, set)| chosen != set);
    let mut keys: Vec<_> = differing.map(|(key, to, _)| format!("`gate.{key} = {to}`")).collect();
    let chosen = features(&selection.features);
    if chosen != features(&gate.features) && !gate.all_features {
        keys.push(format!("`gate.features = {}`", Value::from(Vec::from_iter(chosen))));
    }
    keys
}

fn features(lists: &[String]) -> BTreeSet<&str> {
    lists.iter().flat_map(|list| list.split([',', ' '])).filter(|it| !it.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_flags_that_differ_from_the_configuration_need_a_key() {
        let gate = GateSettings {
            lib: true,
            features: vec!["a".into(), "b".into()],
            ..GateSettings::default()
        };
        let keys = |asked: Selection| other_keys(&laid_over(&asked, &gate), &gate).join(" ");
        let with = |list: &str| Selection { features: vec![list.into()], ..Selection::default() };
        assert_eq!(keys(Selection::default()), "");
        assert_eq!(keys(Selection { lib: true, ..with("b,a") }), "");
        assert_eq!(keys(with("c")), r#"`gate.features = ["a", "b", "c"]`"#);
        assert_eq!(keys(Selection { tests: true, ..with("") }), "`gate.lib = false`");
        assert_eq!(
            keys(Selection { bins: true, all_features: true, ..with("") }),
            "`gate.all-features = true` `gate.lib = false` `gate.bins = true`"
        );
    }
}
