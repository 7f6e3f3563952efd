//! What a run of the gate shows, and how strongly. A pass is strong only if the same check was seen
//! to fail on a mutant.

use std::collections::BTreeMap;

use oracle_core::__cli::counted;
use oracle_core::{Finding, FindingKind};
use serde::{Deserialize, Serialize};

use super::{CommandRun, Criterion, State, Status};
use crate::project::config::Level;
use crate::report::{Outcome, Report, SuiteReport};

#[derive(Serialize, Deserialize)]
pub struct CheckClaim {
    /// None for a command.
    pub suite: Option<String>,
    pub check: String,
    pub command: String,
    /// The variables of each run, beside the gate's own environment.
    pub environment: Vec<BTreeMap<String, String>>,
    pub output: String,
    pub verdict: Status,
    pub strength: Strength,
    /// A mutant that the check failed on: its name if it was planted by hand, and else its id.
    pub control: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Strength {
    Strong,
    Weak,
    /// It did not pass.
    None,
}

impl Report {
    /// Works out the claims and the criteria, which needs the whole run.
    pub fn judge_gate(&mut self) {
        let Some(gate) = &mut self.gate else { return };
        // One run stops at a finding, and shards can't. This brings both to the same report.
        if self.suites.iter().any(|run| !run.findings().is_empty()) {
            (self.mutation, gate.controls) = (None, Vec::new());
            self.sources.clear();
            drop_repeats(&mut self.suites);
        }
        let gate = self.gate.as_ref().expect("it was there above");
        let mut runs = BTreeMap::<_, Vec<_>>::new();
        for suite in &self.suites {
            runs.entry(suite.suite()).or_default().push(suite);
        }
        let mut claims: Vec<_> =
            runs.iter().flat_map(|(suite, runs)| self.claims_of(suite, runs)).collect();
        let by_a_test = self.mutants().find(|it| it.tests > 0 && it.outcome == Outcome::Caught);
        let mut by_a_test = by_a_test.map(|mutant| mutant.change.id.clone());
        let is_idle_alone = runs.is_empty() && by_a_test.is_none() && gate.level > Level::Quick;
        // The first run of the ordinary tests is that of the gate's own build.
        let claim = |run: &CommandRun| {
            CheckClaim::of_command(run, by_a_test.take_if(|_| run.is_ordinary_tests))
        };
        claims.extend(gate.commands.iter().map(claim));

        // Anything else that went wrong may be why no mutant was tried.
        let is_all_tried = !self.has_findings()
            && self.problems.is_empty()
            && self.mutation.as_ref().is_some_and(|mutation| mutation.untested.is_empty());
        let is_idle = |suite: &str| {
            let mut own = claims.iter().filter(|claim| claim.suite.as_deref() == Some(suite));
            own.all(|claim| claim.strength == Strength::Weak)
        };
        let idle = runs.keys().filter(|suite| is_all_tried && is_idle(suite));
        for suite in idle.map(|suite| suite.to_string()).collect::<Vec<_>>() {
            self.unknown(
                format!("the suite `{suite}` caught no mutant, so it was never seen to work"),
                "make it stricter, or write it as a `#[suite]` with a `#[mutant]` that it catches; \
                 if it tests a dependency, name that in `gate.mutate`",
            );
        }
        if is_all_tried && is_idle_alone {
            self.unknown(
                "the tests caught no mutant, so they were never seen to work",
                "add a test that calls the code, and asserts what it gives",
            );
        }
        // A build that fails hides every suite.
        let knows_suites = self.problems.is_empty() || !self.suites.is_empty();
        let gate = self.gate.as_mut().expect("it was there above");
        for criterion in gate.directive.iter_mut().flat_map(|directive| &mut directive.criteria) {
            criterion.state = state(criterion, &claims, knows_suites);
        }
        gate.claims = claims;
    }

    fn claims_of(&self, suite: &str, runs: &[&SuiteReport]) -> Vec<CheckClaim> {
        let claim = |check: &str| {
            let verdict =
                runs.iter().map(|run| verdict(run, check)).max().unwrap_or(Status::Unknown);
            let control = self.control(suite, check, runs);
            let variables = |run: &&SuiteReport| {
                let all = [("ORACLE_SEED", run.seed()), ("ORACLE_CASES", run.inputs.generated)];
                all.map(|(name, value)| (name.to_owned(), value.to_string())).into()
            };
            CheckClaim {
                suite: Some(suite.to_owned()),
                check: check.to_owned(),
                command: format!("cargo oracle run {suite}{}", self.flags_for(suite)),
                environment: runs.iter().map(variables).collect(),
                output: runs.iter().map(|run| output(run)).collect::<Vec<_>>().join("\n"),
                verdict,
                strength: Strength::of(verdict, control.is_some()),
                control,
            }
        };
        runs[0].checks.iter().map(|check| claim(&check.name)).collect()
    }

    fn control(&self, suite: &str, check: &str, runs: &[&SuiteReport]) -> Option<String> {
        let names = |checks: &[String]| checks.iter().any(|name| name == check);
        let mut planted = runs.iter().flat_map(|run| &run.mutants);
        let planted = planted.find(|mutant| names(&mutant.caught_by));
        let mut automatic = self.mutation.iter().flat_map(|mutation| &mutation.mutants);
        let automatic = automatic.find(|mutant| {
            mutant.suites.iter().any(|trial| trial.suite == suite && names(&trial.caught_by))
        });
        let mut locked = self.gate.iter().flat_map(|gate| &gate.controls);
        let locked = locked.find(|control| control.suite == suite && names(&control.failed));
        let id = automatic.map(|mutant| &mutant.change.id).or(locked.map(|it| &it.mutant));
        planted.map(|mutant| &mutant.name).or(id).cloned()
    }
}

/// Takes out the later runs of a failed suite that show no other kind of failure.
fn drop_repeats(runs: &mut Vec<SuiteReport>) {
    let mut failed = BTreeMap::<String, Vec<_>>::new();
    runs.retain(|run| {
        let known = failed.entry(run.suite().to_owned()).or_default();
        let kinds: Vec<_> =
            run.findings().iter().map(|it| (it.kind(), it.check().to_owned())).collect();
        let is_news = known.is_empty() || kinds.iter().any(|kind| !known.contains(kind));
        known.extend(kinds);
        is_news
    });
}

fn verdict(run: &SuiteReport, check: &str) -> Status {
    let names = |finding: &Finding| {
        let mut failed =
            finding.exhibit.failures.iter().map(|it| &*it.check).chain([finding.check()]);
        finding.kind() != FindingKind::MissedMutant && failed.any(|it| it == check)
    };
    match run.findings.iter().any(names) {
        true => Status::Fail,
        false if run.has_passed() => Status::Pass,
        false => Status::Unknown,
    }
}

fn output(run: &SuiteReport) -> String {
    let found = run.findings.iter().map(|it| &*it.message);
    let said: Vec<_> = found.chain(run.problems.iter().map(|it| &*it.message)).collect();
    let said = if said.is_empty() { "nothing found".to_owned() } else { said.join("; ") };
    format!("seed {}, {}: {said}", run.seed(), counted(run.cases(), "case"))
}

fn state(criterion: &Criterion, claims: &[CheckClaim], knows_suites: bool) -> State {
    let (suite, check) = match &criterion.names[..] {
        [] if !knows_suites => return State::Unchecked,
        [] => return State::NoSuchCheck,
        [only] => only,
        _ => return State::Ambiguous,
    };
    let claim = claims.iter().find(|it| it.suite.as_ref() == Some(suite) && it.check == *check);
    match claim.map(|claim| (claim.verdict, claim.strength)) {
        Some((_, Strength::Strong)) => State::Met,
        Some((Status::Pass, _)) => State::Unproved,
        Some((Status::Fail, _)) => State::Failed,
        _ => State::Unchecked,
    }
}

impl CheckClaim {
    fn of_command(run: &CommandRun, control: Option<String>) -> Self {
        Self {
            suite: None,
            check: run.name.clone(),
            command: run.command.clone(),
            environment: vec![BTreeMap::new()],
            output: run.output.clone(),
            verdict: run.verdict,
            strength: Strength::of(run.verdict, control.is_some()),
            control,
        }
    }
}

impl Strength {
    fn of(verdict: Status, has_control: bool) -> Self {
        match (verdict, has_control) {
            (Status::Pass, true) => Self::Strong,
            (Status::Pass, false) => Self::Weak,
            _ => Self::None,
        }
    }
}
