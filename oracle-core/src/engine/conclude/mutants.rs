//! The outcome of a planted mutant, which takes an implementation's place for the checks to notice.

use crate::json::Json;
use crate::report::{Exhibit, Finding, FindingKind, MutantOutcome, MutantReport, Report};
use crate::suite::outline::{Outline, Side};
use crate::text::{counted, quoted};
use crate::vecs::CollectVec;

/// What a search showed of one mutant. Those of several shards add up to that of the whole run.
#[derive(Default, Json)]
pub(crate) struct Attempt {
    pub catches: Vec<Catch>,
    pub nearest_miss: Option<Miss>,
    pub answered: u64,
    /// The cases that only the mutant skipped.
    pub dodged: u64,
    /// No other case caught it, so learned ones were tried.
    #[json(default)]
    pub has_learned: bool,
}

/// A check that failed, with its first failing case if that may be shown.
#[derive(Clone, Json)]
pub(crate) struct Catch {
    pub check: String,
    pub witness: Option<Exhibit>,
}

/// The nearest thing to the catch that was asked for. Its first note says why it is not that.
#[derive(Clone, Json)]
pub(crate) struct Miss {
    pub distance: u64,
    pub witness: Exhibit,
}

impl Attempt {
    /// Enters the outcome of the mutant at `place`, and a finding if it was missed.
    pub(crate) fn conclude(self, outline: &Outline, place: usize, report: &mut Report) {
        let mutant = &outline.mutants[place];
        let catch = |check: &str| self.catches.iter().find(|catch| catch.check == check);
        let checks = outline.checks().into_iter().map(|check| check.0);
        let caught_by: Vec<String> =
            checks.filter(|check| catch(check).is_some()).map(str::to_owned).collect_vec();
        let mut witnesses: Vec<Exhibit> = Vec::new();
        for check in wanted(mutant, &caught_by) {
            if !witnesses.iter().any(|witness| shows(witness, check)) {
                witnesses.extend(catch(check).and_then(|catch| catch.witness.clone()));
            }
        }
        let mut outcome = MutantOutcome::Caught;
        if !is_caught(mutant, &caught_by) {
            outcome = MutantOutcome::Missed;
            let finding = self.missed(mutant, &caught_by);
            report.findings.push(Finding { command: outline.command.clone(), ..finding });
        }
        report.mutants[place] =
            MutantReport { name: mutant.name.clone(), outcome, caught_by, witnesses };
    }

    fn missed(self, mutant: &Side, caught_by: &[String]) -> Finding {
        let why = if self.dodged > 0 {
            let cases = counted(self.dodged, "input");
            format!("it skipped {cases}, and was right on the rest; make it answer")
        } else {
            let cases = counted(self.answered, "input");
            format!(
                "no check failed and no output differed on {cases}: the mutant is no bug, \
                 or the inputs are too tame, or the comparison is too loose"
            )
        };
        let no_case = || Exhibit { notes: vec![why], ..Exhibit::default() };
        let exhibit = self.nearest_miss.map_or_else(no_case, |miss| miss.witness);
        let missed_by =
            mutant.caught_by.iter().filter(|check| !caught_by.contains(check)).collect_vec();
        let by = if missed_by.is_empty() { "any check".to_owned() } else { quoted(&missed_by) };
        let message = format!("the mutant `{}` was not caught by {by}", mutant.name);
        let check = missed_by.first().map_or(&mutant.name, |check| check).clone();
        Finding::new(FindingKind::MissedMutant, check, Some(mutant.name.clone()), message, exhibit)
    }
}

pub(crate) fn is_caught(mutant: &Side, caught_by: &[String]) -> bool {
    !caught_by.is_empty() && mutant.caught_by.iter().all(|check| caught_by.contains(check))
}

/// The checks to show a witness for.
pub(crate) fn wanted<'a>(mutant: &'a Side, caught_by: &'a [String]) -> &'a [String] {
    if mutant.caught_by.is_empty() {
        &caught_by[..caught_by.len().min(1)]
    } else {
        &mutant.caught_by
    }
}

pub(crate) fn shows(witness: &Exhibit, check: &str) -> bool {
    witness.failures.iter().any(|failure| failure.is_of(check))
}
