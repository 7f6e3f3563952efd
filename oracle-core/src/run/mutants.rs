//! Planted mutants: each takes an implementation's place, and the checks must notice.

use std::sync::Arc;

use super::crew::Stopped;
use super::fault::Key;
use super::inquiry::Inquiry;
use super::search::Goal;
use super::sighting::{Sighting, Sightings};
use super::{Lineup, Run, wording};
use crate::platform::Death;
use crate::report::{Exhibit, Finding, FindingKind, MutantOutcome, MutantReport, Report};
use crate::suite::outline::{Outline, Side};
use crate::text::{counted, quoted};

/// What a search showed of one mutant. Those of several shards add up to that of the whole run.
#[derive(Default)]
pub(super) struct Attempt {
    /// The checks that failed, each with its first failing case if that may be shown.
    pub catches: Vec<(String, Option<Exhibit>)>,
    /// The nearest thing to the catch that was asked for: how near, and the case, whose first note
    /// says why it is not that.
    pub nearest_miss: Option<(u64, Exhibit)>,
    pub answered: u64,
    /// The cases that only the mutant skipped.
    pub dodged: u64,
}

impl Run {
    pub(super) fn try_mutant(&mut self, mutant: &Side) -> Attempt {
        let lineup = Arc::new(self.lineup.with_mutant(mutant));
        let sightings = Arc::new(Sightings::default());
        let (tally, stopped) = self.search_phases(&lineup, &Goal::Catches(sightings.clone()));
        let mut seen = sightings.in_order();
        if let Some(Stopped::Stuck(stuck)) = &stopped {
            seen.retain(|sighting| {
                sighting.case.is_example() || sighting.case.index < stuck.case.index
            });
        }
        self.count_rejections(&tally);
        self.compare_specs_on_mutant(&lineup, &seen);
        let catch =
            |check: &str| seen.iter().find(|sighting| sighting.check(&lineup) == Some(check));
        let checks = lineup.outline.checks().into_iter().map(|check| check.0);
        let caught_by: Vec<String> =
            checks.filter(|check| catch(check).is_some()).map(str::to_owned).collect();
        let mut attempt = Attempt {
            catches: caught_by.iter().map(|check| (check.clone(), None)).collect(),
            nearest_miss: None,
            answered: tally.cases - tally.skipped,
            dodged: tally.skipped.saturating_sub(self.report.inputs.skipped),
        };

        let mut inquiry =
            Inquiry { crew: &mut self.crew, lineup: lineup.clone(), stops: Vec::new() };
        let mut witness = |sighting: &Sighting| {
            let mut lead = inquiry.confirm(sighting);
            inquiry.shrink(&mut lead);
            wording::exhibit(&lineup, &lead)
        };
        for check in wanted(mutant, &caught_by) {
            let Some(at) = caught_by.iter().position(|known| known == check) else { continue };
            let mut witnesses = attempt.catches.iter().filter_map(|catch| catch.1.as_ref());
            // The witness that shows it here may give way to another shard's, which does not.
            if self.shard.is_some() || !witnesses.any(|witness| shows(witness, check)) {
                attempt.catches[at].1 = catch(check).map(&mut witness);
            }
        }
        if is_caught(mutant, &caught_by) {
            return attempt;
        }

        let distance = |sighting: &&Sighting| match sighting.key {
            Key::Waived { .. } => 1,
            Key::Divergence { .. } | Key::Check { .. } => 2,
            Key::Uncompared => 3,
            _ => 4,
        };
        let (distance, mut exhibit, why) = match (seen.iter().min_by_key(distance), stopped) {
            (_, Some(Stopped::Stuck(stuck))) => {
                let exhibit = Exhibit { notes: Vec::new(), ..inquiry.death(&stuck).0.exhibit };
                let how =
                    if stuck.death == Death::Hang { "hung".into() } else { stuck.death.describe() };
                (0, exhibit, format!("it {how} first, which no check gets credit for"))
            }
            (_, Some(Stopped::Failed(why))) => (0, Exhibit::default(), why),
            (Some(sighting), None) => {
                (distance(&sighting), witness(sighting), explain(&lineup, sighting))
            }
            (None, None) => return attempt,
        };
        exhibit.notes.insert(0, why);
        Attempt { nearest_miss: Some((distance, exhibit)), ..attempt }
    }
}

impl Attempt {
    /// Enters the outcome of the mutant at `place`, and a finding if it was missed.
    pub(super) fn conclude(self, outline: &Outline, place: usize, report: &mut Report) {
        let mutant = &outline.mutants[place];
        let catch = |check: &str| self.catches.iter().find(|catch| catch.0 == check);
        let checks = outline.checks().into_iter().map(|check| check.0);
        let caught_by: Vec<String> =
            checks.filter(|check| catch(check).is_some()).map(str::to_owned).collect();
        let mut witnesses: Vec<Exhibit> = Vec::new();
        for check in wanted(mutant, &caught_by) {
            if !witnesses.iter().any(|witness| shows(witness, check)) {
                witnesses.extend(catch(check).and_then(|catch| catch.1.clone()));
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
        let exhibit = self.nearest_miss.map_or_else(no_case, |miss| miss.1);
        let missed_by: Vec<_> =
            mutant.caught_by.iter().filter(|check| !caught_by.contains(check)).collect();
        let by = if missed_by.is_empty() { "any check".to_owned() } else { quoted(&missed_by) };
        let message = format!("the mutant `{}` was not caught by {by}", mutant.name);
        let check = missed_by.first().map_or(&mutant.name, |check| check).clone();
        Finding::new(FindingKind::MissedMutant, check, Some(mutant.name.clone()), message, exhibit)
    }
}

fn is_caught(mutant: &Side, caught_by: &[String]) -> bool {
    !caught_by.is_empty() && mutant.caught_by.iter().all(|check| caught_by.contains(check))
}

/// The checks to show a witness for.
fn wanted<'a>(mutant: &'a Side, caught_by: &'a [String]) -> &'a [String] {
    if mutant.caught_by.is_empty() {
        &caught_by[..caught_by.len().min(1)]
    } else {
        &mutant.caught_by
    }
}

fn shows(witness: &Exhibit, check: &str) -> bool {
    witness.failures.iter().any(|failure| failure.is_of(check))
}

/// Why the nearest thing to a catch was not the one asked for.
fn explain(lineup: &Lineup, sighting: &Sighting) -> String {
    match (&sighting.key, sighting.check(lineup)) {
        (Key::Waived { item }, _) => {
            let waiver = &lineup.outline.items[*item].name;
            format!("the waiver `{waiver}` hides the difference shown here; narrow it")
        }
        (_, Some(check)) => format!("`{check}` caught it here; strengthen the check that did not"),
        (Key::Died { death, .. }, _) => format!(
            "it {}, which no check gets credit for; make it return a wrong answer",
            death.describe()
        ),
        (Key::Uncompared, _) => {
            "its output is wrong here and every check holds; add a check that fails on it"
                .to_owned()
        }
        _ => {
            "it only caused a panic, which no check gets credit for; make it return a wrong answer"
                .to_owned()
        }
    }
}
