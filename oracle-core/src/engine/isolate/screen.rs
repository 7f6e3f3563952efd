//! Trying each case first in a process that may die of it.
//!
//! What dies there is not called here, and counts as one more way of failing. So the search and the
//! reducer treat a hang or an abort as they do a panic.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::call::Focus;
use crate::call::activity::Activity;
use crate::call::case::Case;
use crate::engine::evaluate::harness::Harness;
use crate::engine::evaluate::input_maker::retry;
use crate::engine::evaluate::screen::{Hazard, Screen};
use crate::engine::watchdog::{Stopped, WorkerPool, stack_memory};
use crate::protocol::ChannelError;
use crate::protocol::case::PackedCase;
use crate::protocol::child::{Launcher, Link, Prints};
use crate::protocol::request::{Request, RunSettings, Screened};
use crate::suite::Suite;
use crate::suite::outline::Side;
use crate::suite::settings::Settings;
use crate::sync::locked;
use crate::sys::{self, Death, Trail};
use crate::vecs::CollectVec;

/// The limits for code that is known to hang or to take all memory. Its first and its minimal input
/// are both held to the full ones.
const BRIEF_TIME: Duration = Duration::from_millis(100);
const BRIEF_MEMORY: u64 = 128 << 20;

/// Each death costs a process, and a hang its time too. After this many, the code is left out.
const MOST_HANGS: usize = 20;
const MOST_DEATHS: usize = 200;

pub(crate) struct ChildScreen(Mutex<Screening>);

struct Screening {
    launcher: Launcher,
    link: Option<Link>,
    settings: Settings,
    focus: Focus,
    /// Every death during the search.
    deaths: Vec<(Activity, Death)>,
    /// The requests that were fatal within the full limits. They are not made twice.
    fatal: Vec<(Screened, (Activity, Death))>,
    slowest: Duration,
    /// The place and the key of the planted mutant that is being tried.
    mutant: Option<(usize, usize)>,
}

impl ChildScreen {
    pub fn new(launcher: Launcher, settings: &Settings) -> ChildScreen {
        ChildScreen(Mutex::new(Screening {
            launcher,
            link: None,
            settings: settings.clone(),
            focus: Focus::Search,
            deaths: Vec::new(),
            fatal: Vec::new(),
            slowest: Duration::ZERO,
            mutant: None,
        }))
    }

    /// Ends the process, and gives a warning for each piece of code that was left out.
    pub fn finish(&self, harness: &Harness) -> Vec<String> {
        let mut screening = locked(&self.0);
        screening.link = None;
        let warning = |activity| {
            let culprit = harness.culprit(activity).1;
            format!("{culprit} died so often that it was not run on the rest of the inputs")
        };
        screening
            .left_out()
            .into_iter()
            .filter(|activity| !harness.is_mutant(*activity))
            .map(warning)
            .collect_vec()
    }
}

impl Screen for ChildScreen {
    fn hazards(&self, case: &Case, mutant: Option<(usize, &Side)>) -> Vec<Hazard> {
        locked(&self.0).hazards(case, mutant)
    }

    fn focus(&self, focus: Focus) {
        locked(&self.0).focus = focus;
    }
}

impl Screening {
    fn left_out(&self) -> Vec<Activity> {
        let mut costs: Vec<(Activity, usize)> = Vec::new();
        for &(activity, death) in &self.deaths {
            let is_slow = matches!(death, Death::Hang | Death::OutOfMemory);
            let cost = if is_slow { MOST_DEATHS / MOST_HANGS } else { 1 };
            match costs.iter_mut().find(|known| known.0 == activity) {
                Some(known) => known.1 += cost,
                None => costs.push((activity, cost)),
            }
        }
        costs.iter().filter(|known| known.1 >= MOST_DEATHS).map(|known| known.0).collect_vec()
    }

    fn hazards(&mut self, case: &Case, mutant: Option<(usize, &Side)>) -> Vec<Hazard> {
        let mutant = mutant.map(|(place, mutant)| (place, mutant.key));
        let last = std::mem::replace(&mut self.mutant, mutant);
        if let Some((place, _)) = last.filter(|_| last != mutant) {
            self.deaths.retain(|(activity, _)| *activity != Activity::Call(place));
        }
        let is_search = self.focus == Focus::Search;
        let left_out = if is_search { self.left_out() } else { Vec::new() };
        let mut hazards: Vec<Hazard> =
            left_out.into_iter().map(|activity| (activity, None)).collect_vec();
        // Once a side is left out, the next may die too.
        while hazards.iter().all(|hazard| matches!(hazard.0, Activity::Call(_))) {
            let request = Screened {
                case: PackedCase::of(case),
                mutant: mutant.map(|(_, key)| key),
                without: hazards.iter().map(|hazard| hazard.0).collect_vec(),
                timeout: self.settings.timeout,
                memory: self.settings.memory,
            };
            let Some((activity, death)) = self.fate(request) else { break };
            hazards.push((activity, Some(death)));
            if is_search {
                self.deaths.push((activity, death));
            }
        }
        hazards
    }

    fn fate(&mut self, request: Screened) -> Option<(Activity, Death)> {
        if let Some((_, fate)) = self.fatal.iter().find(|fatal| fatal.0 == request) {
            return Some(*fate);
        }
        let is_known = |death| self.deaths.iter().any(|known| known.1 == death);
        // Filling memory takes longer than the brief time.
        let brief_time =
            is_known(Death::Hang) && self.focus != Focus::Shrink(Some(Death::OutOfMemory));
        let brief_memory = is_known(Death::OutOfMemory);
        if self.focus != Focus::Confirm && (brief_time || brief_memory) {
            let mut brief = request.clone();
            if brief_time {
                brief.timeout = BRIEF_TIME.max(5 * self.slowest).min(brief.timeout);
            }
            if brief_memory {
                brief.memory = brief.memory.map(|full| full.min(BRIEF_MEMORY));
            }
            let fate = self.ask(brief)?;
            if self.focus != Focus::Search || self.deaths.contains(&fate) {
                return Some(fate);
            }
        }
        let fate = self.ask(request.clone())?;
        self.fatal.push((request, fate));
        Some(fate)
    }

    fn ask(&mut self, request: Screened) -> Option<(Activity, Death)> {
        let mut link = self.link.take().unwrap_or_else(|| {
            let settings = RunSettings::for_single_cases(&self.settings);
            let link = self.launcher.launch(&settings, Prints::Dropped);
            link.unwrap_or_else(|why| end_the_run(why.to_string()))
        });
        let began = Instant::now();
        let mut fate = fate_in(link.channel().ask(&Request::Screen(request), &mut drop));
        if fate == Some((Activity::Engine, Death::Silent)) {
            fate = link.last_step().map(|(step, death)| (Activity::of_beat(step), death)).or(fate);
        }
        if fate.is_none() {
            self.slowest = self.slowest.max(began.elapsed());
            self.link = Some(link);
        }
        fate
    }
}

/// `None` only if the screening process says that the case was survived.
fn fate_in(answer: Result<Option<(Activity, Death)>, ChannelError>) -> Option<(Activity, Death)> {
    match answer {
        Ok(fate) => fate,
        Err(ChannelError::Closed) => Some((Activity::Engine, Death::Silent)),
        Err(why) => end_the_run(format!("a case could not be tried in a child process: {why}")),
    }
}

/// The pool catches this, and reports why.
fn end_the_run(why: String) -> ! {
    std::panic::resume_unwind(Box::new(why))
}

/// The screening process's own side.
pub(crate) struct ScreenServer {
    harness: Harness,
    pool: WorkerPool,
}

impl ScreenServer {
    pub fn new(suite: &Suite, settings: &Settings) -> ScreenServer {
        let (harness, pool) = (Harness::new(suite, settings), WorkerPool::alone(settings.timeout));
        Trail::leave();
        ScreenServer { harness, pool }
    }

    pub fn screen(&mut self, request: Screened) -> Option<(Activity, Death)> {
        self.pool.timeout = request.timeout;
        sys::limit_memory(request.memory.map(|bytes| bytes.saturating_add(stack_memory(1))));
        let mutants = &self.harness.outline.mutants;
        let mutant = mutants.iter().find(|mutant| Some(mutant.key) == request.mutant);
        let mut harness =
            mutant.map_or_else(|| self.harness.clone(), |mutant| self.harness.with_mutant(mutant));
        let without: Vec<Hazard> = request.without.iter().map(|&code| (code, None)).collect_vec();
        harness.screen = Some(Arc::new(without));
        let (case, run) = (request.case.unpack(), retry(&Arc::new(harness)));
        let job = run.clone();
        match self.pool.run(1, Arc::new(move |worker| job(worker, &case)), &run) {
            Err(Stopped::Stuck(stuck)) => Some((stuck.activity, stuck.death)),
            // A panic outside any guard will happen in the parent too, which can report it.
            Ok(()) | Err(Stopped::Failed(_)) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_is_not_survival() {
        let refused = || fate_in(Err(ChannelError::Refused("too deep".into())));
        let why = std::panic::catch_unwind(refused).err().unwrap();
        assert!(why.downcast_ref::<String>().unwrap().ends_with("too deep"));
    }
}
