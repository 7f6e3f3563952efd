//! The directive, the claims and the record of `check`.

use std::collections::BTreeMap;

use oracle_core::__cli::{Arrange, shortened};

use super::evidence::MAX_TEXT;
use super::tables::{Table, TableEntry, Tone};
use crate::report::gate::{CheckClaim, Criterion, Directive, Gate, State, Status, Strength};

pub fn tables(gate: &Gate) -> impl Iterator<Item = Table> {
    gate.directive.iter().map(directive).chain([claims(gate)])
}

fn assignments(variables: &BTreeMap<String, String>) -> String {
    Vec::from_iter(variables.iter().map(|(name, value)| format!("`{name}={value}`"))).join(", ")
}

fn directive(directive: &Directive) -> Table {
    let entry = |criterion: &Criterion| TableEntry {
        outcome: criterion.state.to_string(),
        tone: match criterion.state {
            State::Met => Tone::Good,
            State::Failed => Tone::Bad,
            _ => Tone::Unsure,
        },
        title: criterion.text.clone(),
        remark: format!("`{}`", criterion.check),
        suite: criterion.names.first().map(|(suite, _)| suite.clone()),
        ..TableEntry::default()
    };
    Table {
        title: "Directive",
        about: "A criterion is met when its check passed, and was seen to fail on a mutant.".into(),
        facts: vec![("intent", directive.intent.clone()), ("state", directive.frozenness())],
        entries: directive.criteria.iter().map(entry).collect(),
    }
}

fn claim(claim: &CheckClaim) -> TableEntry {
    let (outcome, tone) = match (claim.verdict, claim.strength) {
        (Status::Pass, Strength::Strong) => (claim.strength.to_string(), Tone::Good),
        (Status::Pass, _) => (claim.strength.to_string(), Tone::Warn),
        (Status::Fail, _) => (claim.verdict.to_string(), Tone::Bad),
        (Status::Unknown, _) => (claim.verdict.to_string(), Tone::Unsure),
    };
    let mut facts = vec![("command", format!("`{}`", claim.command))];
    facts.extend(claim.environment.iter().map(|variables| ("with", assignments(variables))));
    facts.push(("output", shortened(&claim.output, MAX_TEXT)));
    facts.extend(
        claim.control.iter().map(|it| ("control", format!("it failed on the mutant `{it}`"))),
    );
    facts.retain(|fact| !fact.1.is_empty());
    TableEntry {
        outcome,
        tone,
        title: format!("`{}`", claim.check),
        remark: format!("`{}`", claim.suite.as_ref().unwrap_or(&claim.command)),
        suite: claim.suite.clone(),
        facts,
        ..TableEntry::default()
    }
}

fn claims(gate: &Gate) -> Table {
    let code = |text: &String| format!("`{text}`");
    let facts = [
        ("tree", Some(code(&gate.tree))),
        ("base", gate.base.as_ref().map(code)),
        ("lock", gate.lock.as_ref().map(code)),
        ("under", Some(assignments(&gate.environment)).filter(|it| !it.is_empty())),
        ("evidence", gate.evidence.as_ref().map(|file| code(file) + gate.reuse())),
    ];
    let facts = facts.into_iter().filter_map(|(label, fact)| Some((label, fact?)));
    let unlocked = gate.unlocked.iter().map(|what| TableEntry {
        outcome: "unlocked".into(),
        title: what.clone(),
        remark: "new since the last approval, and so not yet protected".into(),
        ..TableEntry::default()
    });
    let mut entries: Vec<_> = gate.claims.iter().map(claim).chain(unlocked).collect();
    entries.arrange_by_key(|entry| entry.tone);
    let about = "A pass is strong only if the same check was seen to fail on a mutant.".into();
    Table { title: "Checks", about, facts: facts.collect(), entries }
}
