//! Puts a failing case before the reducer.

use std::sync::{Arc, Mutex};

use crate::call::case::{Case, Origin};
use crate::engine::evaluate::fault::{self, Key};
use crate::engine::evaluate::input_maker::{Input, InputMaker};
use crate::generate::trace::Trace;
use crate::generate::{Part, Recipe};
use crate::shrink::{Reducer, Target, Untraced};
use crate::suite::definition::InputBatch;
use crate::sync::locked;
use crate::vecs::CollectVec;

/// How often a candidate is run to see whether a side disagrees with itself on it.
const UNSTEADY_REPEATS: usize = 6;

/// The state of a reduction, kept where it can be read even if the reduction never returns.
#[derive(Clone, Debug, Default)]
pub(crate) struct Progress {
    pub best: Option<Arc<[Part]>>,
    pub evaluations: u64,
    /// The budget ended it, so a smaller input may exist.
    pub cut_short: bool,
}

/// Whether a case, with its input at position 0, fails in the way that is being shrunk.
pub(crate) type Fails<'t> = &'t dyn Fn(&InputMaker, &Case, &dyn InputBatch) -> bool;

struct Failing<'a, 't> {
    maker: &'t mut InputMaker<'a>,
    case: Case,
    fails: Fails<'t>,
    /// What `case` decoded to.
    input: Option<Input<'a>>,
    progress: &'t Mutex<Progress>,
    /// Then it may be a few deletions away from a path in the source.
    is_learned: bool,
}

impl Target for Failing<'_, '_> {
    fn decode(&mut self, parts: Vec<Part>) -> Option<(Vec<Part>, Trace)> {
        self.case.recipe = Recipe::Parts(parts.into());
        let (input, parts, trace) = self.maker.trace(&self.case)?;
        self.input = Some(input);
        Some((parts, trace))
    }

    fn texts(&mut self) -> Vec<String> {
        self.input.as_ref().map(|input| self.maker.texts(&**input, 0)).unwrap_or_default()
    }

    fn fails(&mut self) -> bool {
        let Some(input) = &self.input else { return false };
        if self.is_learned && self.maker.names_a_file(&self.case, &**input) {
            return false;
        }
        locked(self.progress).evaluations += 1;
        (self.fails)(self.maker, &self.case, &**input)
    }

    fn improved(&mut self, parts: &[Part]) {
        locked(self.progress).best = Some(parts.into());
    }
}

impl Untraced for Failing<'_, '_> {
    fn fails_on(&mut self, parts: &[Part]) -> bool {
        self.case.recipe = Recipe::Parts(parts.into());
        self.input = self.maker.open(&self.case);
        self.fails()
    }
}

impl InputMaker<'_> {
    pub fn fails_with(&self, key: &Key, case: &Case, input: &dyn InputBatch) -> bool {
        match key {
            Key::Unsteady { side } => self.is_unsteady(case, input, *side, UNSTEADY_REPEATS),
            key => {
                let mut evaluator = self.evaluator(input);
                fault::find(&evaluator.evaluate(case, 0).faults, key).is_some()
                    && !self.looks_accepted(&evaluator, case, input)
            }
        }
    }

    /// Shrinks a failing case, first through its generators and then by value.
    pub fn minimize(&mut self, case: &Case, fails: Fails, progress: &Mutex<Progress>) {
        let Some((_, parts, _)) = self.trace(case) else { return };
        let arguments = &self.harness.outline.arguments;
        let by_value = (0..arguments.len()).filter(|&at| arguments[at].editable).collect_vec();
        let is_learned =
            matches!((&case.origin, &case.recipe), (Origin::Generated, Recipe::Parts(_)));
        let failing =
            Failing { maker: self, case: case.clone(), fails, input: None, progress, is_learned };
        let Some(mut reducer) = Reducer::of_any_size(failing, parts) else { return };
        by_value.into_iter().for_each(|position| reducer.walk_briefly(position));
        reducer.reduce_any_size();
        let best = reducer.best().to_vec();
        if let Some(parts) = reducer.target().inner.maker.made_editable(case, best) {
            reducer.restate(parts);
            reducer.reduce_any_size();
        }
        locked(progress).cut_short = reducer.was_cut_short();
    }

    /// A smaller failing case if there is one, and how many were run.
    pub fn smaller(&mut self, case: &Case, fails: Fails) -> (Option<Case>, u64) {
        let progress = Mutex::new(Progress::default());
        self.minimize(case, fails, &progress);
        let Progress { best, evaluations, .. } = locked(&progress).clone();
        (best.map(|best| case.with_recipe(Recipe::Parts(best))), evaluations)
    }
}
