//! What the gate has seen, as a critic is told of it.

use std::collections::{BTreeMap, BTreeSet};

use oracle_core::__cli::{Arrange, counted, shortened};

use super::change::Blinded;
use crate::project::config::Level;
use crate::report::{MutantReport, Outcome, Report, SuiteReport};
use crate::source::comments::stripped;

pub const MAX_VALUE: usize = 300;

pub struct PacketPart {
    pub name: String,
    pub text: String,
    pub is_diff: bool,
}

impl PacketPart {
    pub fn new(name: String, text: &str) -> Self {
        Self { text: format!("\n## T{}\n\n{}", &name[1..], fenced(text)), name, is_diff: false }
    }
}

/// In a fence that nothing inside can close.
pub fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}\n", text.trim_end_matches('\n'))
}

pub fn suites(gate: &Report) -> String {
    let mut ids = BTreeSet::new();
    let lines = gate.suites.iter().filter(|it| ids.insert(it.suite())).map(suite);
    let is_quick = gate.gate.as_ref().is_some_and(|gate| gate.level == Level::Quick);
    lines
        .chain(is_quick.then(|| "\nMutants were tried in full only in new code.\n".into()))
        .collect()
}

/// A waiver's reason is the author's, so only its name is given.
fn suite(suite: &SuiteReport) -> String {
    let mut line = format!("- `{}`: {}", suite.suite(), counted(suite.cases(), "case"));
    for (what, count) in [("skipped", suite.inputs.skipped), ("waived", suite.inputs.waived)] {
        line.extend((count > 0).then(|| format!(", {count} {what}")));
    }
    for (what, names) in [
        ("implementations", suite.implementations.clone()),
        ("checks", suite.checks.iter().map(|it| it.name.clone()).collect()),
        ("waivers", suite.waivers.iter().map(|it| it.name.clone()).collect()),
    ] {
        line.extend((!names.is_empty()).then(|| format!("; {what}: {}", names.join(", "))));
    }
    line + "\n"
}

/// One part for each file, with the changed files first.
pub fn survivors(gate: &Report, blinded: &Blinded) -> Vec<PacketPart> {
    let mut files = BTreeMap::<_, Vec<&MutantReport>>::new();
    for mutant in gate.mutants() {
        let survived = [Outcome::Missed, Outcome::SameOutput, Outcome::Unreached];
        if survived.contains(&mutant.outcome) && blinded.change.new.has(&mutant.change.file) {
            files.entry(&mutant.change.file).or_default().push(mutant);
        }
    }
    let mut files: Vec<_> = files.into_iter().collect();
    files.arrange_by_key(|(file, _)| !blinded.change.names.contains(file));
    let brief = |code: &str| {
        let code =
            if blinded.is_stripped { stripped(code).unwrap_or_default() } else { code.into() };
        shortened(&code.split_whitespace().collect::<Vec<_>>().join(" "), MAX_VALUE)
    };
    let line = |mutant: &&MutantReport| {
        let (change, outcome) = (&mutant.change, mutant.outcome);
        let (old, new) = (brief(&change.original), brief(&change.replacement));
        let input = mutant.witness.iter().map(|it| shortened(&it.inputs.join(", "), MAX_VALUE));
        let input: String = input.map(|input| format!(" on {input}")).collect();
        format!("line {}: `{old}` to `{new}`: {outcome}{input}\n", change.line)
    };
    let part = |(file, mutants): (&String, Vec<&MutantReport>)| {
        let lines: String = mutants.iter().map(line).collect();
        PacketPart::new(format!("the mutants that survived in {file}"), &lines)
    };
    files.into_iter().map(part).collect()
}

/// The lock's known holes that this run of the gate did not try again. Each starts with its file.
pub fn untried(
    holes: &BTreeMap<String, String>,
    gate: &Report,
    blinded: &Blinded,
) -> Option<PacketPart> {
    let tried: BTreeSet<_> = gate.mutants().map(|mutant| &mutant.change.id).collect();
    let mut lines = String::new();
    for (_, hole) in holes.iter().filter(|(id, _)| !tried.contains(id)) {
        let comment = ["//", "/*"].iter().filter_map(|start| hole.find(start)).min();
        let end = comment.filter(|_| blinded.is_stripped).unwrap_or(hole.len());
        if blinded.change.new.has(hole.split(' ').next().unwrap_or_default()) {
            lines.extend([&hole[..end], "\n"]);
        }
    }
    (!lines.is_empty())
        .then(|| PacketPart::new("the mutants that were missed before".into(), &lines))
}
