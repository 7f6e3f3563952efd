//! The part of a report that is about automatic mutants.

use oracle_core::__cli::Arrange;
use oracle_core::__cli::mutants::{ShownMutant, ShownSplit, Trial};
use serde::{Deserialize, Serialize};

use super::{Difference, Unmutated};
use crate::rewrite::catalog::{Operator, TracedFunction};

/// The name of the check that compares outputs. The others are rules.
pub const DIFFERENTIAL: &str = "differential";

#[derive(Default, Serialize, Deserialize)]
pub struct Mutation {
    pub mutants: Vec<MutantReport>,
    /// The ids of the mutants that have no outcome.
    pub untested: Vec<String>,
    pub matrix: Vec<Matrix>,
    pub shared: Vec<SharedCode>,
    /// The accepted ids that no longer need to be.
    pub stale: Vec<String>,
    pub saved: Vec<String>,
    /// Every mutant is in a changed line.
    #[serde(rename = "in_diff")]
    pub is_in_diff: bool,
    /// Only part of the code was mutated.
    #[serde(rename = "narrowed", default)]
    pub is_narrowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unmutated: Option<Unmutated>,
    /// For a shard, the ids of the mutants of all shards.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selected: Option<Vec<String>>,
}

/// Of several suites' outcomes, the first one here counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Caught,
    Missed,
    Crashed,
    SameOutput,
    Survived,
    Unreached,
    Unviable,
}

#[derive(Serialize, Deserialize)]
pub struct Change {
    pub id: String,
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    /// The bytes of the file that `replacement` stands in for.
    pub span: [usize; 2],
    pub function: String,
    pub operator: Operator,
    pub original: String,
    pub replacement: String,
    pub source_line: String,
    pub mutated_line: String,
}

#[derive(Serialize, Deserialize)]
pub struct MutantReport {
    #[serde(flatten)]
    pub change: Change,
    pub outcome: Outcome,
    pub caught_by: Vec<String>,
    pub witness: Option<Witness>,
    /// Where specs differ on its output.
    #[serde(default)]
    pub disagreements: Vec<Disagreement>,
    /// How it crashed, or why it is unviable.
    pub detail: Option<String>,
    /// The reason that `oracle.toml` gives.
    pub accepted: Option<String>,
    /// Under the gate, what the lock knows of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standing: Option<Standing>,
    /// Those that reach it.
    pub suites: Vec<SuiteOutcome>,
    /// How many ordinary tests reach it. They are not asked once a suite has caught it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tests: u64,
    /// It is unreached, in a run that wants all its code run. The gate's and older ones do not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub must_run: bool,
    /// It had a build of its own, so nothing tells which of the `tests` reach it.
    #[serde(rename = "apart", default, skip_serializing_if = "is_default")]
    pub is_apart: bool,
    /// A call of the public interface on which it differs from the original.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<Difference>,
    /// The test that this run wrote to catch it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub written_test: Option<String>,
}

/// What came of the search for a call that shows a mutant, if that exercised it.
pub enum Searched {
    Differs { call: Difference, test: Option<String> },
    Same { cases: u64 },
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Serialize, Deserialize)]
pub struct SuiteOutcome {
    pub suite: String,
    pub outcome: Outcome,
    pub caught_by: Vec<String>,
    pub cases: u64,
    /// How many of the suite's own cases it took to catch it. `None` if it took other inputs.
    pub caught_after: Option<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Witness {
    pub suite: String,
    pub arguments: Vec<String>,
    pub inputs: Vec<String>,
    /// Under the mutant.
    pub outputs: Vec<OutputText>,
    /// The text of each output with no mutant.
    pub original: Vec<String>,
    pub failed: Vec<Failure>,
    /// The waivers that cover the difference, if the mutant is missed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waived_by: Vec<String>,
    /// Absent for an example, which has no input.
    pub token: Option<String>,
    pub case: Option<u64>,
    pub shrink_evaluations: u64,
    pub notes: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct OutputText {
    pub implementation: String,
    pub text: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Failure {
    pub kind: String,
    pub check: String,
    pub implementation: Option<String>,
}

/// One suite's checks against the mutants.
#[derive(Default, Serialize, Deserialize)]
pub struct Matrix {
    pub suite: String,
    pub reached: u64,
    /// Caught or missed.
    pub changed: u64,
    pub caught: u64,
    pub caught_without_differential: u64,
    pub checks: Vec<CheckScore>,
}

#[derive(Serialize, Deserialize)]
pub struct CheckScore {
    pub name: String,
    pub caught: u64,
    /// Of those, how many no other rule of the suite caught.
    pub alone: u64,
}

/// A function that several implementations of a suite run.
#[derive(Serialize, Deserialize)]
pub struct SharedCode {
    pub suite: String,
    pub function: String,
    pub file: String,
    pub line: usize,
    pub end_line: usize,
    pub implementations: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// Its code has been written or changed since the approval.
    New,
    Known,
    KnownHole,
}

impl Outcome {
    pub const ALL: [Self; 7] = [
        Self::Caught,
        Self::Crashed,
        Self::Missed,
        Self::Survived,
        Self::SameOutput,
        Self::Unreached,
        Self::Unviable,
    ];

    pub fn of(trial: &Trial) -> Self {
        match trial {
            _ if !trial.caught_by.is_empty() => Self::Caught,
            Trial { is_missed: true, .. } => Self::Missed,
            Trial { crash: Some(_), .. } => Self::Crashed,
            _ => Self::SameOutput,
        }
    }
}

impl Mutation {
    /// Each distinct one, with the mutant that shows it on the smallest input.
    pub fn disagreements(&self) -> Vec<(&Change, &Disagreement)> {
        let mutants = self.mutants.iter().filter(|it| it.standing != Some(Standing::KnownHole));
        let mut all: Vec<_> = mutants
            .flat_map(|mutant| mutant.disagreements.iter().map(|found| (&mutant.change, found)))
            .collect();
        all.arrange_by_key(|(_, found)| (found.identity(), found.witness.inputs.concat().len()));
        all.dedup_by_key(|(_, found)| found.identity());
        all
    }

    pub fn count(&self, outcome: Outcome) -> u64 {
        self.mutants.iter().filter(|mutant| mutant.outcome == outcome).count() as u64
    }

    /// The mutants that show a gap in the checks, and have not been accepted.
    pub fn holes(&self) -> impl Iterator<Item = &MutantReport> {
        let is_hole = |mutant: &MutantReport| match mutant.outcome {
            Outcome::Missed => mutant.standing != Some(Standing::KnownHole),
            Outcome::Survived => matches!(mutant.standing, None | Some(Standing::New)),
            Outcome::Unreached => {
                mutant.must_run || self.is_in_diff || mutant.standing == Some(Standing::New)
            }
            _ => false,
        };
        self.mutants.iter().filter(move |mutant| is_hole(mutant) && mutant.accepted.is_none())
    }
}

impl Witness {
    pub fn new(suite: &str, shown: &ShownMutant) -> Self {
        let ShownMutant { exhibit, original, waived_by, token } = shown.clone();
        let (arguments, inputs) = exhibit.inputs.into_iter().unzip();
        let outputs = exhibit.outputs.into_iter();
        let failed = exhibit.failures.into_iter().map(|it| Failure {
            kind: it.kind.to_string(),
            check: it.check,
            implementation: it.implementation,
        });
        Self {
            suite: suite.to_owned(),
            arguments,
            inputs,
            outputs: outputs
                .map(|it| OutputText { implementation: it.implementation, text: it.text })
                .collect(),
            original,
            failed: failed.collect(),
            waived_by,
            token,
            case: exhibit.case,
            shrink_evaluations: exhibit.shrink_evaluations,
            notes: exhibit.notes,
        }
    }
}

impl Change {
    pub fn place(&self) -> String {
        format!("{}:{}:{}", self.file, self.line, self.column)
    }

    pub fn whereabouts(&self) -> String {
        format!("{} in `{}` ({})", self.place(), self.function, self.id)
    }

    pub fn on_one_line(&self) -> String {
        format!("{} {}: {}", self.id, self.place(), self.edit())
    }

    /// What it does to the source, in brief.
    pub fn edit(&self) -> String {
        let brief = |text: &str| {
            let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
            if text.chars().count() > 60 { format!("`{text:.57}…`") } else { format!("`{text}`") }
        };
        let original = brief(&self.original);
        match self.operator {
            Operator::DeleteStatement => format!("delete {original}"),
            operator if operator.is_recent() && self.replacement.is_empty() => {
                format!("delete {original}")
            }
            _ => format!("{original} -> {}", brief(&self.replacement)),
        }
    }
}

impl Matrix {
    pub fn new(suite: &str, checks: &[String]) -> Self {
        let checks =
            checks.iter().map(|name| CheckScore { name: name.clone(), caught: 0, alone: 0 });
        Self { suite: suite.to_owned(), checks: checks.collect(), ..Self::default() }
    }

    pub fn compares(&self) -> bool {
        self.checks.iter().any(|check| check.name == DIFFERENTIAL)
    }

    pub fn has_rules(&self) -> bool {
        self.checks.iter().any(|check| check.name != DIFFERENTIAL)
    }

    pub fn count(&mut self, mutants: &[MutantReport]) {
        for trial in mutants
            .iter()
            .flat_map(|mutant| &mutant.suites)
            .filter(|trial| trial.suite == self.suite)
        {
            let rules = trial.caught_by.iter().filter(|check| *check != DIFFERENTIAL).count();
            self.reached += 1;
            self.changed += u64::from(matches!(trial.outcome, Outcome::Caught | Outcome::Missed));
            self.caught += u64::from(trial.outcome == Outcome::Caught);
            self.caught_without_differential += u64::from(rules > 0);
            for check in
                self.checks.iter_mut().filter(|check| trial.caught_by.contains(&check.name))
            {
                check.caught += 1;
                check.alone += u64::from(rules == usize::from(check.name != DIFFERENTIAL));
            }
        }
    }
}

impl SharedCode {
    pub fn new(suite: &str, function: &TracedFunction, implementations: Vec<String>) -> Self {
        let TracedFunction { name, file, line, end_line, .. } = function.clone();
        Self { suite: suite.to_owned(), function: name, file, line, end_line, implementations }
    }

    pub fn holds(&self, change: &Change) -> bool {
        self.file == change.file && (self.line..=self.end_line).contains(&change.line)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Disagreement {
    pub accepts: String,
    pub rejects: String,
    /// The invariant that rejects the output.
    pub check: String,
    pub witness: Witness,
}

impl Disagreement {
    pub fn new(suite: &str, split: &ShownSplit) -> Self {
        let ShownSplit { accepts, rejects, check, witness } = split.clone();
        Self { accepts, rejects, check, witness: Witness::new(suite, &witness) }
    }

    fn identity(&self) -> [&str; 3] {
        [&self.witness.suite, &self.check, &self.accepts]
    }
}
