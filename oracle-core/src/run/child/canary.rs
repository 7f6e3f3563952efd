//! Trying each case first in a process that may die of it.
//!
//! What dies there is not called here, and counts as one more way of failing. So the search and the
//! reducer treat a hang or an abort as they do a panic.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{Launcher, Link, Prints, wire};
use crate::call::case::Case;
use crate::call::pulse::Activity;
use crate::platform::{self, Death};
use crate::protocol::{items, place};
use crate::run::Lineup;
use crate::run::crew::{Crew, Stopped, stack_memory};
use crate::run::search::retry;
use crate::suite::Suite;
use crate::suite::settings::Settings;
use crate::sync::locked;

/// The limits for code that is known to hang or to take all memory. Its first and its minimal input
/// are both held to the full ones.
const BRIEF_TIME: Duration = Duration::from_millis(100);
const BRIEF_MEMORY: u64 = 128 << 20;

/// Each death costs a process, and a hang its time too. After this many, the code is left out.
const MOST_HANGS: usize = 20;
const MOST_DEATHS: usize = 200;

/// Code that must not be run on a case, and how it would die. `None` if it is just left out.
pub(crate) type Hazard = (Activity, Option<Death>);

pub(crate) enum Screen {
    Canary(Canary),
    /// The same for every case. In a canary, it is what earlier ones have died of.
    Known(Vec<Hazard>),
}

/// What cases are being run for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Focus {
    Search,
    Confirm,
    /// With the death that is being shrunk, if it is one.
    Shrink(Option<Death>),
}

impl Screen {
    pub fn hazards(&self, lineup: &Lineup, case: &Case) -> Vec<Hazard> {
        match self {
            Screen::Canary(canary) => locked(&canary.0).hazards(lineup, case),
            Screen::Known(hazards) => hazards.clone(),
        }
    }

    pub fn focus(&self, focus: Focus) {
        if let Screen::Canary(canary) = self {
            locked(&canary.0).focus = focus;
        }
    }
}

pub(crate) struct Canary(Box<Mutex<Keeper>>);

struct Keeper {
    launcher: Launcher,
    link: Option<Link>,
    settings: Settings,
    focus: Focus,
    /// Every death during the search.
    deaths: Vec<(Activity, Death)>,
    /// The requests that were fatal within the full limits. They are not made twice.
    fatal: Vec<(Value, (Activity, Death))>,
    slowest: Duration,
    /// The key of the planted mutant that is being tried.
    mutant: Option<usize>,
}

impl Canary {
    pub fn new(launcher: Launcher, settings: &Settings) -> Canary {
        Canary(Box::new(Mutex::new(Keeper {
            launcher,
            link: None,
            settings: settings.clone(),
            focus: Focus::Search,
            deaths: Vec::new(),
            fatal: Vec::new(),
            slowest: Duration::ZERO,
            mutant: None,
        })))
    }

    /// Ends the process, and gives a warning for each piece of code that was left out.
    pub fn finish(&self, lineup: &Lineup) -> Vec<String> {
        let mut keeper = locked(&self.0);
        keeper.link = None;
        let warning = |activity| {
            let culprit = lineup.culprit(activity).1;
            format!("{culprit} died so often that it was not run on the rest of the inputs")
        };
        keeper
            .left_out()
            .into_iter()
            .filter(|activity| !lineup.is_mutant(*activity))
            .map(warning)
            .collect()
    }
}

impl Keeper {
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
        costs.iter().filter(|known| known.1 >= MOST_DEATHS).map(|known| known.0).collect()
    }

    fn hazards(&mut self, lineup: &Lineup, case: &Case) -> Vec<Hazard> {
        let mutant = lineup.sides.get(lineup.real).map(|mutant| mutant.key);
        if std::mem::replace(&mut self.mutant, mutant) != mutant {
            self.deaths.retain(|(activity, _)| !lineup.is_mutant(*activity));
        }
        let is_search = self.focus == Focus::Search;
        let left_out = if is_search { self.left_out() } else { Vec::new() };
        let mut hazards: Vec<Hazard> =
            left_out.into_iter().map(|activity| (activity, None)).collect();
        // Once a side is left out, the next may die too.
        while hazards.iter().all(|hazard| matches!(hazard.0, Activity::Call(_))) {
            let mut request = wire::request("screen", &self.settings);
            request["case"] = wire::from_case(case);
            request["mutant"] = json!(mutant);
            request["without"] = hazards.iter().map(|hazard| hazard.0.code()).collect();
            let Some((activity, death)) = self.fate(request) else { break };
            hazards.push((activity, Some(death)));
            if is_search {
                self.deaths.push((activity, death));
            }
        }
        hazards
    }

    fn fate(&mut self, request: Value) -> Option<(Activity, Death)> {
        if let Some((_, fate)) = self.fatal.iter().find(|fatal| fatal.0 == request) {
            return Some(*fate);
        }
        let is_known = |death| self.deaths.iter().any(|known| known.1 == death);
        // Filling memory takes longer than the brief time.
        let brief_time =
            is_known(Death::Hang) && self.focus != Focus::Shrink(Some(Death::OutOfMemory));
        let brief_memory = is_known(Death::OutOfMemory);
        if self.focus != Focus::Confirm && (brief_time || brief_memory) {
            let fate = self.ask(request.clone(), brief_time, brief_memory)?;
            if self.focus != Focus::Search || self.deaths.contains(&fate) {
                return Some(fate);
            }
        }
        let fate = self.ask(request.clone(), false, false)?;
        self.fatal.push((request, fate));
        Some(fate)
    }

    fn ask(
        &mut self,
        mut request: Value,
        brief_time: bool,
        brief_memory: bool,
    ) -> Option<(Activity, Death)> {
        if brief_time {
            let time = BRIEF_TIME.max(5 * self.slowest).min(self.settings.timeout);
            request["timeout"] = time.as_secs_f64().into();
        }
        let memory = self.settings.memory;
        request["memory"] =
            json!(memory.map(|full| if brief_memory { full.min(BRIEF_MEMORY) } else { full }));
        let mut link =
            match self.link.take().map_or_else(|| self.launcher.launch(Prints::Dropped), Ok) {
                Ok(link) => link,
                // The crew reports it as the end of the run.
                Err(why) => std::panic::resume_unwind(Box::new(why)),
            };
        let began = Instant::now();
        let Some(reply) = link.ask(&request) else {
            return Some((Activity::Engine, Death::Silent));
        };
        let Some(death) = reply["death"].as_i64().and_then(|code| Death::from_code(code as i32))
        else {
            self.slowest = self.slowest.max(began.elapsed());
            self.link = Some(link);
            return None;
        };
        Some((Activity::of_beat(reply["activity"].as_u64().unwrap_or(0)), death))
    }
}

/// The canary's own side.
pub(super) struct Bird {
    lineup: Lineup,
    crew: Crew,
    settings: Settings,
}

impl Bird {
    pub fn new(suite: &Suite, settings: &Settings) -> Bird {
        let (lineup, crew) = (Lineup::new(suite, settings), Crew::alone(settings.timeout));
        Bird { lineup, crew, settings: settings.clone() }
    }

    pub fn screen(&mut self, request: &Value) -> Option<Value> {
        wire::apply(request, &mut self.settings);
        self.crew.timeout = self.settings.timeout;
        platform::limit_memory(
            request["memory"].as_u64().map(|bytes| bytes.saturating_add(stack_memory(1))),
        );
        let mutants = &self.lineup.outline.mutants;
        let mutant = mutants.iter().find(|mutant| Some(mutant.key) == place(&request["mutant"]));
        let mut lineup =
            mutant.map_or_else(|| self.lineup.clone(), |mutant| self.lineup.with_mutant(mutant));
        let without =
            items(&request["without"], |code| Some((Activity::of_beat(code.as_u64()?), None)))?;
        lineup.screen = Some(Arc::new(Screen::Known(without)));
        let (case, run) = (wire::to_case(&request["case"])?, retry(&Arc::new(lineup)));
        let job = run.clone();
        Some(match self.crew.run(1, Arc::new(move |worker| job(worker, &case)), &run) {
            Err(Stopped::Stuck(stuck)) => {
                json!({ "activity": stuck.activity.code(), "death": stuck.death.code(), "is_last": true })
            }
            // A panic outside any guard will happen in the parent too, which can report it.
            Ok(()) | Err(Stopped::Failed(_)) => json!({}),
        })
    }
}
