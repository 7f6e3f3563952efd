//! Automatic mutants, in a test binary that `cargo oracle mutants` has built.
//!
//! One process traces which cases reach which code. Others then try one mutant at a time, since the
//! switch is process-wide.

mod digest;
mod exam;
mod line_ends;
mod profile;
mod reach;
mod search;

use std::path::Path;
use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::call::case::{Case, Origin};
use crate::engine::evaluate::harness::Harness;
use crate::engine::evaluate::runner::{Runner, watched};
use crate::engine::search::phase::{self, Phase};
use crate::engine::watchdog::{Stopped, WorkerPool, stack_memory};
use crate::generate::Recipe;
use crate::protocol::child::Launcher;
use crate::protocol::reply::Reply;
use crate::protocol::request::{ActiveMutant, MutantRequest, RunSettings};
use crate::store::saved::Store;
use crate::store::token::ReplayToken;
use crate::suite::Suite;
use crate::suite::settings::Settings;
use crate::sync::locked;
use crate::sys;
use exam::{Effect, Examiner, Unmutated};
use line_ends::LineEnds;
use reach::Table;
use search::{MutantSearch, Observed};

/// The most cases that are traced. Each costs a bit for every site.
const MAX_CASES: usize = 100_000;

/// What a mutant may allocate, beside four times what the original needed.
const SPARE_MEMORY: u64 = 256 << 20;

/// A run's cases, by position.
struct Cases {
    listed: Vec<Case>,
    /// The index of the first generated one.
    start: u64,
    fresh: u64,
    count: usize,
    left_out: u64,
}

impl Cases {
    fn of(harness: &Harness, settings: &Settings) -> Cases {
        let (mut listed, mut start) = (Vec::new(), 0);
        let mut total = settings.cases;
        let phases = phase::phases(&harness.outline, settings, &mut Vec::new());
        for phase in phases.iter().filter(|phase| !matches!(phase, Phase::Generated(_))) {
            for case in phase.cases(&harness.outline, start) {
                total = total.saturating_add(1);
                start += u64::from(!case.is_example());
                if listed.len() < MAX_CASES {
                    listed.push(case);
                }
            }
        }
        let count = total.min(MAX_CASES as u64);
        Cases {
            listed,
            start,
            fresh: settings.cases,
            count: count as usize,
            left_out: total - count,
        }
    }

    /// As many as were asked for, up to the most, however many others come first.
    fn generated(&self) -> impl Iterator<Item = Case> {
        (0..self.fresh.min(MAX_CASES as u64) as usize).map(|at| self.get(self.listed.len() + at))
    }

    fn get(&self, position: usize) -> Case {
        self.listed.get(position).cloned().unwrap_or_else(|| {
            let number = (position - self.listed.len()) as u64;
            Case {
                index: self.start + number,
                origin: Origin::Generated,
                recipe: Recipe::Fresh(number),
            }
        })
    }
}

pub(super) struct MutantServer {
    harness: Arc<Harness>,
    pool: WorkerPool,
    cases: Arc<Cases>,
    table: Option<Arc<Table>>,
    unmutated: Arc<Unmutated>,
}

impl MutantServer {
    pub fn new(suite: &Suite, settings: Settings, launcher: Launcher) -> MutantServer {
        let harness = Arc::new(Harness::new(suite, &settings));
        MutantServer {
            cases: Arc::new(Cases::of(&harness, &settings)),
            harness,
            pool: WorkerPool::alone(settings.timeout),
            table: None,
            unmutated: Arc::new(Unmutated::new(launcher, RunSettings::for_single_cases(&settings))),
        }
    }

    pub fn answer(&mut self, request: MutantRequest) -> Reply {
        let answer = match request {
            MutantRequest::Trace { file, keeps_state } => self.trace(file, keeps_state),
            MutantRequest::Search { mutant, row, wants_witness } => {
                self.search(mutant, row.unwrap_or(0), wants_witness)
            }
            MutantRequest::Catches { mutant, tokens } => self.catches(mutant, &tokens),
            MutantRequest::Original { case, fuel } => self.original(case.unpack(), fuel),
            MutantRequest::Profile { samples, exact, ending } => {
                self.profile(samples, LineEnds { exact, ending })
            }
            MutantRequest::Witness { mutant, example, token } => {
                self.witness(mutant, example, &token)
            }
            MutantRequest::Save { tokens } => self.save(&tokens),
        };
        // What a lost worker left unanswered must not be put down to the mutant.
        let answer = self.harness.halting_problem().map_or(answer, |problem| Err(problem.message));
        answer.unwrap_or_else(Reply::Error)
    }

    fn watched<T: Send + 'static>(
        &mut self,
        job: impl Fn(&mut Runner) -> T + Send + Sync + 'static,
    ) -> Result<T, Stopped> {
        watched(&mut self.pool, &self.harness, job)
    }

    fn describe(&self, stop: Stopped) -> String {
        match stop {
            Stopped::Stuck(stuck) => {
                format!("{} {}", self.harness.culprit(stuck.activity).1, stuck.death.describe())
            }
            Stopped::Failed(why) => why,
        }
    }

    fn trace(&mut self, path: String, keeps_state: bool) -> Result<Reply, String> {
        let cases = self.cases.clone();
        let mut trace = self
            .watched(move |runner| reach::trace(runner, &cases))
            .map_err(|stop| self.describe(stop))?;
        trace.keeps_state |= keeps_state;
        trace.write(Path::new(&path)).map_err(|error| format!("cannot write {path}: {error}"))?;
        let mut summary = trace.summary();
        summary["cases_left_out"] = self.cases.left_out.into();
        Ok(Reply::Answer(summary))
    }

    fn examiner(&mut self, mutant: ActiveMutant) -> Result<Examiner, String> {
        let table = match &self.table {
            Some(table) => table.clone(),
            None => {
                let path = &mutant.trace;
                let table = Table::read(Path::new(path))
                    .map_err(|error| format!("cannot read {path}: {error}"))?;
                sys::limit_memory(Some(SPARE_MEMORY + stack_memory(1) + 4 * table.peak_memory));
                self.table.insert(Arc::new(table)).clone()
            }
        };
        let unmutated = table.keeps_state.then(|| self.unmutated.clone());
        Ok(Examiner {
            switch: mutant.switch,
            sides: mutant.sides,
            table,
            unmutated,
            least_fuel: Default::default(),
        })
    }

    fn search(
        &mut self,
        mutant: ActiveMutant,
        row: usize,
        wants_witness: bool,
    ) -> Result<Reply, String> {
        let examiner = self.examiner(mutant)?;
        let reaching =
            examiner.table.row(row).map_err(|error| format!("cannot read the trace: {error}"))?;
        let observed = Arc::new(Mutex::new(Observed::default()));
        let search = MutantSearch {
            examiner,
            cases: self.cases.clone(),
            reaching,
            wants_witness,
            observed: observed.clone(),
        };
        let stop =
            self.watched(move |runner| search.run(runner)).err().map(|stop| self.describe(stop));
        let observed = std::mem::take(&mut *locked(&observed));
        Ok(observed.into_reply(stop))
    }

    /// Which of the tokens' inputs catch the mutant.
    fn catches(&mut self, mutant: ActiveMutant, tokens: &[String]) -> Result<Reply, String> {
        let examiner = self.examiner(mutant)?;
        let cases = cases_of(tokens).unwrap_or_default();
        let catches = Arc::new(Mutex::new(Vec::new()));
        let shared = catches.clone();
        let stop = self.watched(move |runner| {
            for (place, case) in cases.iter().enumerate() {
                let Some(input) = runner.open(case) else { continue };
                if let Effect::Caught(..) =
                    examiner.examine(runner, runner.harness, case, &*input).effect
                {
                    locked(&shared).push(place);
                }
            }
        });
        Ok(Reply::new(&json!({ "catches": *locked(&catches) }), stop.is_err()))
    }

    fn profile(&mut self, samples: Option<u64>, line_ends: LineEnds) -> Result<Reply, String> {
        let cases = self.cases.clone();
        let job = move |runner: &mut Runner| profile::of(runner, &cases, samples, Some(&line_ends));
        self.watched(job).map(Reply::Answer).map_err(|stop| self.describe(stop))
    }

    /// What the mutant does on a token's input, or to the example of that name.
    fn witness(
        &mut self,
        mutant: ActiveMutant,
        example: Option<String>,
        text: &str,
    ) -> Result<Reply, String> {
        let examiner = self.examiner(mutant)?;
        let is_named = |case: &&Case| matches!(case.origin, Origin::Example(item) if example.as_ref() == Some(&self.harness.outline.items[item].name));
        let example = self.cases.listed.iter().find(is_named).cloned();
        let Some(case) = example.or_else(|| token(text)) else {
            return Ok(Reply::Answer(json!({})));
        };
        let job = move |runner: &mut Runner| profile::of_witness(runner, &examiner, &case);
        Ok(self.watched(job).map_or_else(|_| Reply::LastAnswer(json!({})), Reply::Answer))
    }

    fn original(&mut self, case: Case, fuel: u64) -> Result<Reply, String> {
        let job = move |runner: &mut Runner| {
            let input = runner.open(&case)?;
            Some(exam::original(runner, &case, &*input, fuel))
        };
        self.watched(job)
            .map(|original| Reply::new(&original, false))
            .map_err(|stop| self.describe(stop))
    }

    fn save(&mut self, tokens: &[String]) -> Result<Reply, String> {
        let cases = cases_of(tokens).ok_or("a token is not whole")?;
        let job = move |runner: &mut Runner| {
            let store = Store::new(runner.harness.outline.owner());
            let save = |case: &Case| {
                let texts = runner.open(case).map(|input| runner.texts(&*input, 0));
                let kept = texts.and_then(|texts| runner.keep(case, &texts));
                store
                    .save(
                        &kept.ok_or("a witness could not be made again")?,
                        "witness",
                        "mutants",
                        None,
                    )
                    .map_err(|why| why.to_string())
            };
            cases.iter().map(save).collect::<Result<Vec<_>, _>>()
        };
        let saved = self.watched(job).map_err(|stop| self.describe(stop))??;
        Ok(Reply::Answer(json!({ "saved": saved })))
    }
}

fn cases_of(tokens: &[String]) -> Option<Vec<Case>> {
    tokens.iter().map(|text| token(text)).collect()
}

fn token(text: &str) -> Option<Case> {
    let token = ReplayToken::parse(text)?;
    Some(Case {
        index: 0,
        origin: Origin::Replay(token.fingerprint),
        recipe: Recipe::Parts(token.parts),
    })
}
