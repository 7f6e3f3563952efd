//! Which implementations run, and against which checks.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::screen::Screen;
use crate::call::Focus;
use crate::call::activity::Activity;
use crate::cause::Symptom;
use crate::foreign::{Bridge, Setup};
use crate::generate::tape::{Memo, Tape};
use crate::report::Problem;
use crate::store::accepted::AcceptedCause;
use crate::suite::Suite;
use crate::suite::definition::Subject;
use crate::suite::outline::{Outline, Role, Side};
use crate::suite::settings::Settings;
use crate::vecs::CollectVec;

/// A suite laid out for the hot loop, alone or with one mutant.
#[derive(Clone)]
pub(crate) struct Harness {
    pub outline: Arc<Outline>,
    pub subject: Arc<dyn Subject>,
    /// The implementations, and then the mutant if there is one.
    pub sides: Vec<Side>,
    /// How many of the sides are implementations.
    pub real: usize,
    pub pairs: Vec<(usize, usize)>,
    // Places in the outline's items.
    pub assumptions: Vec<usize>,
    /// Invariants, and then relations.
    pub checks: Vec<usize>,
    pub waivers: Vec<usize>,
    pub input_waivers: Vec<usize>,
    pub seed: u64,
    /// Each call is waited for, and fails only if a thread or a task panics meanwhile.
    pub blames_threads: bool,
    /// Says which calls would not return, if they are tried elsewhere first.
    pub screen: Option<Arc<dyn Screen>>,
    /// The workers, if there are sides in other languages.
    pub bridge: Option<Arc<dyn Bridge>>,
    pub accepted: Arc<[AcceptedCause]>,
    /// Their symptoms that excuse a case, each with the place of its cause.
    pub in_force: Arc<OnceLock<Vec<(usize, Symptom)>>>,
    /// What is wrong with their file. Then there are none.
    pub unreadable: Option<Problem>,
    memos: Arc<[Memo]>,
}

impl Harness {
    pub fn new(suite: &Suite, settings: &Settings) -> Harness {
        let mut outline = suite.outline.clone();
        outline.options.timeout = settings.timeout;
        let outline = Arc::new(outline);
        let real = outline.implementations.len();
        let with_roles = |roles: &[Role]| -> Vec<usize> {
            roles
                .iter()
                .flat_map(|&role| outline.with_role(role))
                .map(|(place, _)| place)
                .collect_vec()
        };
        let of_methods = outline.interface.iter().flat_map(|interface| interface.arguments());
        let setup = Setup {
            sides: &outline.foreign,
            arguments: &outline.arguments,
            root: &outline.root,
            timeout: settings.timeout,
            memory: settings.memory,
        };
        let accepted = AcceptedCause::load(&outline.root, &outline.id);
        Harness {
            outline: outline.clone(),
            subject: suite.subject.clone(),
            sides: outline.implementations.clone(),
            real,
            pairs: (0..real).flat_map(|a| (a + 1..real).map(move |b| (a, b))).collect_vec(),
            assumptions: with_roles(&[Role::Assumption]),
            checks: with_roles(&[Role::Invariant, Role::Relation]),
            waivers: with_roles(&[Role::InputWaiver, Role::OutputWaiver]),
            input_waivers: with_roles(&[Role::InputWaiver]),
            seed: settings.seed,
            blames_threads: false,
            screen: None,
            bridge: setup.open(),
            unreadable: accepted.as_ref().err().cloned(),
            accepted: accepted.unwrap_or_default().into(),
            in_force: Arc::default(),
            memos: outline.arguments.iter().chain(of_methods).map(Memo::new).collect(),
        }
    }

    pub fn with_mutant(&self, mutant: &Side) -> Harness {
        let mut harness = self.clone();
        harness.sides.push(mutant.clone());
        harness
    }

    #[inline(always)]
    pub fn has_mutant(&self) -> bool {
        self.sides.len() > self.real
    }

    /// With its place among the sides.
    pub fn mutant(&self) -> Option<(usize, &Side)> {
        Some((self.real, self.sides.get(self.real)?))
    }

    /// The sides that the checks apply to. Beside a mutant, the implementations have passed them.
    #[inline(always)]
    pub fn checked(&self) -> Range<usize> {
        if self.has_mutant() { self.real..self.sides.len() } else { 0..self.real }
    }

    pub fn is_mutant(&self, activity: Activity) -> bool {
        matches!(activity, Activity::Call(side) if side >= self.real)
    }

    pub fn focus(&self, focus: Focus) {
        self.screen.iter().for_each(|screen| screen.focus(focus));
        self.bridge.iter().for_each(|bridge| bridge.incidents().focus = focus);
    }

    pub fn tape(&self) -> Tape {
        Tape::new(self.seed, self.memos.clone())
    }

    /// The name of the code behind an activity, and how a sentence refers to it.
    pub fn culprit(&self, activity: Activity) -> (String, String) {
        let unnamed = |name: &str, phrase: &str| (name.to_owned(), phrase.to_owned());
        match activity {
            Activity::Call(side) => {
                (self.sides[side].name.clone(), format!("`{}`", self.sides[side].name))
            }
            Activity::Item(item) => {
                let item = &self.outline.items[item];
                (item.name.clone(), format!("the {} `{}`", item.role.noun(), item.name))
            }
            Activity::Compare => unnamed(crate::suite::outline::DIFFERENTIAL, "the comparison"),
            Activity::Generate => unnamed("generator", "a generator"),
            Activity::Handle => unnamed("value", "printing or dropping a value"),
            Activity::Engine => unnamed("suite", "the suite's code"),
        }
    }
}

#[cfg(any(feature = "switch", feature = "fuzz"))]
impl Harness {
    /// Why the workers answer no more, for the loops that have no report to say it in.
    #[inline]
    pub(crate) fn halting_problem(&self) -> Option<Problem> {
        use crate::report::Cause;
        let (problems, warnings) = self
            .bridge
            .as_ref()
            .filter(|bridge| bridge.incidents().is_halted)?
            .incidents()
            .take_troubles();
        let deaths = || Problem::new(Cause::Worker, warnings.concat(), "mend what it died of");
        Some(problems.into_iter().next().unwrap_or_else(deaths))
    }
}
