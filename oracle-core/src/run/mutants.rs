//! Planted mutants: each takes an implementation's place, and the checks must notice.

use std::sync::Arc;

use super::crew::Stopped;
use super::fault::Key;
use super::inquiry::{Inquiry, Lead};
use super::search::Goal;
use super::sighting::{Sighting, Sightings};
use super::{Lineup, Run, wording};
use crate::platform::Death;
use crate::report::{Exhibit, Finding, FindingKind, MutantOutcome, MutantReport};
use crate::suite::outline::Side;
use crate::text::{counted, listed};

impl Run {
    pub(super) fn try_mutant(&mut self, mutant: &Side) -> MutantReport {
        let lineup = Arc::new(self.lineup.with_mutant(mutant));
        let sightings = Arc::new(Sightings::default());
        let (tally, stopped) = self.search_phases(&lineup, &Goal::Catches(sightings.clone()));
        let mut seen = sightings.in_order();
        if let Some(Stopped::Stuck(stuck)) = &stopped {
            seen.retain(|sighting| {
                sighting.case.is_example() || sighting.case.index < stuck.case.index
            });
        }
        let catch =
            |check: &str| seen.iter().find(|sighting| sighting.check(&lineup) == Some(check));
        let checks = lineup.outline.checks().into_iter().map(|check| check.0);
        let caught_by: Vec<String> =
            checks.filter(|check| catch(check).is_some()).map(str::to_owned).collect();
        let missed_by: Vec<_> =
            mutant.caught_by.iter().filter(|check| !caught_by.contains(check)).collect();

        let mut inquiry =
            Inquiry { crew: &mut self.crew, lineup: lineup.clone(), stops: Vec::new() };
        let mut witness = |sighting: &Sighting| {
            let mut lead = inquiry.confirm(sighting);
            inquiry.shrink(&mut lead);
            lead
        };
        let mut leads: Vec<Lead> = Vec::new();
        let wanted = if mutant.caught_by.is_empty() {
            &caught_by[..caught_by.len().min(1)]
        } else {
            &mutant.caught_by
        };
        for sighting in wanted.iter().filter_map(|check| catch(check)) {
            let mut faults = leads.iter().flat_map(|lead| &lead.evidence.faults);
            if !faults
                .any(|fault| wording::check_name(&lineup, &fault.key) == sighting.check(&lineup))
            {
                leads.push(witness(sighting));
            }
        }
        let witnesses = leads.iter().map(|lead| wording::exhibit(&lineup, lead)).collect();
        let mut report = MutantReport {
            name: mutant.name.clone(),
            outcome: MutantOutcome::Caught,
            caught_by,
            witnesses,
        };
        if missed_by.is_empty() && !report.caught_by.is_empty() {
            return report;
        }

        report.outcome = MutantOutcome::Missed;
        let nearest_miss = seen.iter().min_by_key(|sighting| match sighting.key {
            Key::Waived { .. } => 0,
            Key::Divergence { .. } | Key::Check { .. } => 1,
            Key::Uncompared => 2,
            _ => 3,
        });
        let (mut exhibit, why) = match (nearest_miss, &stopped) {
            (_, Some(Stopped::Stuck(stuck))) => {
                let exhibit = inquiry.death(stuck).0.exhibit;
                (
                    Exhibit { notes: Vec::new(), ..exhibit },
                    format!(
                        "it {} first, which no check gets credit for",
                        if stuck.death == Death::Hang {
                            "hung".into()
                        } else {
                            stuck.death.describe()
                        }
                    ),
                )
            }
            (_, Some(Stopped::Failed(why))) => (Exhibit::default(), why.clone()),
            (Some(sighting), None) => {
                (wording::exhibit(&lineup, &witness(sighting)), explain(&lineup, sighting))
            }
            (None, None) if tally.skipped > self.report.inputs.skipped => {
                let cases = counted(tally.skipped - self.report.inputs.skipped, "input");
                let why = format!("it skipped {cases}, and was right on the rest; make it answer");
                (Exhibit::default(), why)
            }
            (None, None) => {
                let cases = counted(tally.cases - tally.skipped, "input");
                let why = format!(
                    "no check failed and no output differed on {cases}: the mutant is no bug, \
                     or the inputs are too tame, or the comparison is too loose"
                );
                (Exhibit::default(), why)
            }
        };
        exhibit.notes.insert(0, why);
        let names: Vec<_> = missed_by.iter().map(|check| format!("`{check}`")).collect();
        let by = if names.is_empty() { "any check".to_owned() } else { listed(&names) };
        let message = format!("the mutant `{}` was not caught by {by}", mutant.name);
        let check = missed_by.first().map_or(&mutant.name, |check| check).clone();
        let finding = Finding::new(
            FindingKind::MissedMutant,
            check,
            Some(mutant.name.clone()),
            message,
            exhibit,
        );
        self.add_finding(finding, None);
        report
    }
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
