//! A run from start to finish: search, work out each failure, and if there is none, ask whether
//! that means anything and try the mutants.

mod admission;
mod case;
mod crew;
mod evidence;
mod fault;
mod inquiry;
mod judge;
mod lineup;
mod minimize;
mod mutants;
pub(crate) mod panic;
mod pulse;
mod recheck;
mod search;
mod sequences;
mod sighting;
mod source;
mod summary;
mod tally;
mod trial;
mod vacuity;
mod wording;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

pub use panic::skip;

use crate::report::{Cause, Finding, Origin, Problem, Report};
use crate::store::saved::{self, Store};
use crate::store::token::Token;
use crate::store::{Kept, write_atomically};
use crate::suite::outline::Role;
use crate::suite::settings::Settings;
use crate::suite::{Allow, Suite};
use crew::{Crew, Stopped};
use fault::Key;
use inquiry::Inquiry;
use lineup::Lineup;
use search::{Goal, search};
use sighting::{Sighting, Sightings};
use source::Phase;
use tally::Tally;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Saving {
    Yes,
    No,
}

/// No lock is held while users' code runs, so a poisoned one still guards whole data.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn run(suite: &Suite, saving: Saving) -> Report {
    let began = Instant::now();
    let outline = &suite.outline;
    let (settings, mut problems) = Settings::resolve(outline);
    problems.extend(vacuity::of_suite(outline));
    let mut report = Report::new(outline, settings.seed, problems);
    let report_file =
        settings.report_folder.as_ref().map(|at| at.join(format!("{}.json", outline.id)));
    if let Some(path) = &report_file {
        // If this run is killed, an earlier pass must not stand for it.
        let _none_yet = std::fs::remove_file(path);
    }
    if report.problems.is_empty() {
        let saves = saving == Saving::Yes && settings.saved_cases;
        let mut run = Run {
            lineup: Arc::new(Lineup::new(suite, settings.seed)),
            crew: Crew::new(settings.threads, outline.options.timeout),
            store: saves.then(|| Arc::new(Store::new(outline))),
            phases: Vec::new(),
            report,
        };
        run.plan(&settings);
        run.execute();
        report = run.report;
    }
    report.duration = began.elapsed();
    if let Some(path) = report_file
        && let Err(error) = write_atomically(&path, &report.to_json())
    {
        let what = format!("the report could not be written to {}: {error}", path.display());
        report.problems.push(Problem::new(
            Cause::Configuration,
            what,
            "set ORACLE_REPORT to a writable folder",
        ));
    }
    report
}

struct Run {
    lineup: Arc<Lineup>,
    crew: Crew,
    store: Option<Arc<Store>>,
    /// Each with the index of its first case, once that is known.
    phases: Vec<(Phase, u64)>,
    report: Report,
}

impl Run {
    fn plan(&mut self, settings: &Settings) {
        let outline = &self.lineup.outline;
        if let Some(token) = &settings.replay {
            if token.parts.len() == outline.arguments.len() {
                return self.phases.push((Phase::Replay(token.clone()), 0));
            }
            let what = "the token in ORACLE_REPLAY is for a signature with other arguments";
            return self.report.problems.push(Problem::new(
                Cause::Replay,
                what,
                "replay it on the code that printed it",
            ));
        }
        let saved = if settings.saved_cases {
            saved::load_all(outline, &mut self.report.problems)
        } else {
            Vec::new()
        };
        let phases = [
            outline.with_role(Role::Example).next().map(|_| Phase::Examples),
            (!saved.is_empty()).then_some(Phase::Saved(saved)),
            outline.options.data.clone().map(Phase::Data),
            Some(Phase::Generated(settings.cases)),
        ];
        self.phases = phases.into_iter().flatten().map(|phase| (phase, 0)).collect();
    }

    fn execute(&mut self) {
        let sightings = Arc::new(Sightings::saving_to(self.store.clone()));
        let (tally, stopped) =
            self.search_phases(&self.lineup.clone(), &Goal::Findings(sightings.clone()));
        self.summarize(&tally);
        self.work_out(sightings.in_order(), stopped);
        self.note_failed_checks();
        let is_replay = matches!(self.phases[..], [] | [(Phase::Replay(_), _)]);
        if !self.report.findings.is_empty() {
            return;
        }
        if is_replay {
            if tally.skipped > 0 && self.report.problems.is_empty() {
                let why = vacuity::reason(&self.lineup.outline, &tally.skips.0[0].0);
                let what = format!("the replayed input was skipped, for: {why}");
                self.report.problems.push(Problem::new(
                    Cause::Replay,
                    what,
                    "unset ORACLE_REPLAY to run the suite",
                ));
            } else if self.report.problems.is_empty() {
                let warning = "only the input in ORACLE_REPLAY was run; unset it to run the rest";
                self.report.warnings.push(warning.to_owned());
            }
            return;
        }
        let vacuous = self.vacuity(&tally);
        self.report.problems.extend(vacuous);
        // What was left unchecked may be just what needs a waiver, or what catches a mutant.
        if !self.report.problems.is_empty() {
            return;
        }
        self.flag_idle_waivers();
        for (place, mutant) in self.lineup.outline.clone().mutants.iter().enumerate() {
            self.report.mutants[place] = self.try_mutant(mutant);
        }
        self.note_failed_checks();
    }

    /// Searches each phase in turn, until one is stopped.
    fn search_phases(&mut self, lineup: &Arc<Lineup>, goal: &Goal) -> (Tally, Option<Stopped>) {
        let is_main = matches!(goal, Goal::Findings(_));
        let mut total = Tally::default();
        for (phase, start) in &mut self.phases {
            if is_main {
                *start = total.cases;
            } else if let (Goal::Contrast(_), Phase::Examples) = (goal, &phase) {
                continue;
            }
            let source = phase.open(&lineup.outline, *start);
            let source = if is_main { source } else { source.unsampled() };
            let (mut tally, stopped) = search(&mut self.crew, lineup, source, goal.clone());
            if let Phase::Examples = phase {
                tally = Tally { unevaluated: tally.unevaluated, ..Tally::default() };
            }
            if is_main {
                summary::count_phase(
                    &mut self.report,
                    &lineup.outline,
                    phase,
                    *start,
                    &tally,
                    stopped.as_ref(),
                );
            }
            total.absorb(tally);
            if stopped.is_some() || (total.told_apart && matches!(goal, Goal::Contrast(_))) {
                return (total, stopped);
            }
        }
        (total, None)
    }

    /// Turns sightings into distinct findings.
    fn work_out(&mut self, mut sightings: Vec<Sighting>, stopped: Option<Stopped>) {
        // The run ends at a hang. What other threads saw beyond it stays saved for the next run.
        if let Some(Stopped::Stuck(stuck)) = &stopped {
            let is_beyond = |sighting: &mut Sighting| {
                !sighting.case.is_example() && sighting.case.index > stuck.case.index
            };
            for sighting in sightings.extract_if(.., is_beyond) {
                self.leave_draft(&sighting);
            }
        }
        // The hang is saved before anything else can go wrong, and listed last.
        let mut hangs = Vec::new();
        self.report_stops(stopped.into_iter().collect(), &mut hangs);
        let mut last = std::mem::take(&mut self.report.findings);

        let mut shown: Vec<Key> = Vec::new();
        let is_shown = |shown: &[Key], key: &Key| {
            shown.iter().any(|known| known == key || is_same_but_alone(key, known))
        };
        for sighting in &sightings {
            if is_shown(&shown, &sighting.key) {
                self.supersede(sighting);
                continue;
            }
            let mut inquiry =
                Inquiry { crew: &mut self.crew, lineup: self.lineup.clone(), stops: Vec::new() };
            let mut lead = inquiry.confirm(sighting);
            if !is_shown(&shown, &lead.key) {
                inquiry.shrink(&mut lead);
            }
            let is_new = !is_shown(&shown, &lead.key);
            if is_new {
                inquiry.keep(&mut lead);
            }
            let stops = inquiry.stops;
            if is_new {
                shown.extend(lead.evidence.faults.iter().map(|fault| fault.key.clone()));
                self.add_finding(wording::finding(&self.lineup, &lead), lead.kept.as_ref());
                if lead.kept.is_none() {
                    self.leave_draft(sighting);
                }
            } else {
                self.supersede(sighting);
            }
            let listed = self.report.findings.len();
            self.report_stops(stops, &mut hangs);
            last.extend(self.report.findings.drain(listed..));
        }
        self.report.findings.extend(last);
        if let Some(store) = &self.store {
            store.sweep();
        }
    }

    /// Keeps the unshrunk file of a failure that gets no finished one.
    fn leave_draft(&self, sighting: &Sighting) {
        self.store.iter().zip(&sighting.draft).for_each(|(store, draft)| store.leave(draft));
    }

    /// A killed run's unshrunk file goes if another finding shows the same failure.
    fn supersede(&self, sighting: &Sighting) {
        if let (Some(store), case::Origin::Saved(saved)) = (&self.store, &sighting.case.origin) {
            store.supersede(saved);
        }
    }

    /// Reports what stopped a job, and each piece of code that hung once only.
    fn report_stops(&mut self, stops: Vec<Stopped>, hangs: &mut Vec<pulse::Activity>) {
        for stop in stops {
            match stop {
                Stopped::Stuck(stuck) if hangs.contains(&stuck.activity) => {}
                Stopped::Stuck(stuck) => {
                    hangs.push(stuck.activity);
                    let mut inquiry = Inquiry {
                        crew: &mut self.crew,
                        lineup: self.lineup.clone(),
                        stops: Vec::new(),
                    };
                    let (finding, kept) = inquiry.hang(&stuck);
                    self.add_finding(finding, kept.as_ref());
                }
                Stopped::Failed(what) => {
                    let cure =
                        "if that is not in your own code, it is a bug in oracle: please report it";
                    self.report.problems.push(Problem::new(Cause::Interrupted, what, cure));
                }
            }
        }
    }

    /// Saves a finding if this run saves, and says how to replay it.
    fn add_finding(&mut self, mut finding: Finding, kept: Option<&Kept>) {
        let outline = &self.lineup.outline;
        finding.command.clone_from(&outline.command);
        finding.token = kept.map(|kept| Token::of(&outline.id, kept).to_string());
        let earlier = match &finding.exhibit.origin {
            Origin::Saved(path) => self.saved_case(path),
            _ => None,
        };
        match (&self.store, kept) {
            (_, Some(kept)) if earlier.as_ref().is_some_and(|earlier| earlier.holds(kept)) => {
                finding.saved = earlier.map(|earlier| earlier.shown_path.clone());
            }
            (Some(store), Some(kept)) => {
                match store.save(kept, finding.kind, &finding.check, earlier.as_deref()) {
                    Ok(path) => finding.saved = Some(path),
                    Err(why) => finding.exhibit.notes.push(why),
                }
            }
            (_, None)
                if !finding.exhibit.inputs.is_empty()
                    && finding.kind != crate::FindingKind::MissedMutant =>
            {
                let why = "it can't be saved or replayed: made again, the input prints differently";
                finding.exhibit.notes.push(why.to_owned());
            }
            _ => {}
        }
        self.report.findings.push(finding);
    }

    fn saved_case(&self, shown_path: &str) -> Option<Arc<saved::SavedCase>> {
        self.phases.iter().find_map(|(phase, _)| match phase {
            Phase::Saved(cases) => cases.iter().find(|case| case.shown_path == shown_path).cloned(),
            _ => None,
        })
    }

    /// The signs that the run checked nothing. Each hides the later ones, which would follow from it.
    fn vacuity(&mut self, tally: &Tally) -> Vec<Problem> {
        let outline = self.lineup.outline.clone();
        let has = |cause| self.report.problems.iter().any(|problem| problem.cause == cause);
        if has(Cause::Generator) || has(Cause::Interrupted) {
            return Vec::new();
        }
        if self.report.inputs.generated == 0 {
            if outline.options.data.is_none() {
                return vec![vacuity::no_cases()];
            } else if has(Cause::Data) || has(Cause::MostlySkipped) {
                return Vec::new();
            }
        }
        let mostly = vacuity::mostly_skipped(&outline, tally, "inputs", vacuity::MAKE_VALID_INPUTS)
            .or_else(|| vacuity::mostly_err(&outline, tally));
        if let Some(problem) = mostly {
            return vec![problem];
        }
        let of_calls = sequences::vacuity(&outline, tally);
        if !of_calls.is_empty() {
            return of_calls;
        }
        if outline.compares() && !outline.allows(Allow::ConstantOutput) && !self.tells_apart(tally)
        {
            let of_methods = outline.interface.as_ref().map(|_| sequences::constant_output());
            return vec![of_methods.unwrap_or_else(|| vacuity::constant_output(tally))];
        }
        vacuity::skipped_checks(&outline, tally)
    }

    /// Each batch compared its own outputs. If that showed nothing, they are compared across batches.
    fn tells_apart(&mut self, tally: &Tally) -> bool {
        let Some(anchor) = tally.first_compared.clone() else { return tally.waived > 0 };
        tally.told_apart
            || tally.panicked > 0
            || self.search_phases(&self.lineup.clone(), &Goal::Contrast(anchor)).0.told_apart
    }
}

/// A divergence beside a failed check is already shown by the same divergence on its own.
fn is_same_but_alone(key: &Key, known: &Key) -> bool {
    matches!((key, known), (Key::Divergence { pairs, .. }, Key::Divergence { pairs: known_pairs, .. }) if pairs == known_pairs)
        && key.admits(known)
}
