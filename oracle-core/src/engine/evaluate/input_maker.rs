//! Making a worker's inputs: decoding them from recipes, printing them, and writing them down.

use std::any::Any;
use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::Evaluator;
use super::harness::Harness;
use crate::call::activity::Activity;
use crate::call::case::Case;
use crate::call::panic::Thrown;
use crate::engine::watchdog::{Retry, Stopped, Worker, WorkerPool};
use crate::generate::tape::Tape;
use crate::generate::trace::Trace;
use crate::generate::{Drawn, NoValue, Part, Recipe, Rejection};
use crate::store::{Kept, KeptArgument};
use crate::suite::definition::InputBatch;
use crate::sync::locked;
use crate::text::{canonical, one_line, sort_unordered};
use crate::vecs::CollectVec;

/// How often an input is decoded to see whether it prints in one order.
pub(crate) const DECODES: usize = 16;

pub(crate) struct InputMaker<'a> {
    pub harness: &'a Harness,
    pub worker: &'a Worker,
    tape: Tape,
}

/// One decoded input, at position 0.
pub(crate) type Input<'a> = Box<dyn InputBatch + 'a>;

impl<'a> InputMaker<'a> {
    pub fn new(harness: &'a Harness, worker: &'a Worker) -> InputMaker<'a> {
        if let Some(bridge) = &harness.bridge {
            bridge.clone().attend(worker.is_waiting.clone());
        }
        InputMaker { harness, worker, tape: harness.tape() }
    }

    /// Adds an input to a batch.
    #[inline(always)]
    pub fn draw(
        &mut self,
        inputs: &mut dyn InputBatch,
        recipe: &Recipe,
        traced: bool,
    ) -> Drawn<usize> {
        let tape = &mut self.tape;
        tape.start(recipe, traced);
        match self.worker.heartbeat.guard(Activity::Generate, || inputs.draw(tape)) {
            Ok(Ok(input)) => Ok(input),
            Ok(Err(rejection)) => Err(self.explain(rejection)),
            Err(Thrown::Skip(_)) => Err(Rejection::Skipped(NoValue::GeneratorSkipped)),
            Err(panic) => {
                let why = format!("its generator {}", panic.describe());
                Err(self.explain(Rejection::Broken(why.into())))
            }
        }
    }

    /// Names the argument whose generator is broken.
    #[cold]
    fn explain(&self, rejection: Rejection) -> Rejection {
        let Rejection::Broken(why) = rejection else { return rejection };
        let name = self.harness.outline.arguments[self.tape.argument()].name;
        Rejection::Broken(format!("`{name}`: {why}").into())
    }

    /// What the sample just drawn had that its type does not.
    pub fn take_ignored(&mut self) -> Option<String> {
        self.tape.ignored.take()
    }

    /// Decodes a case on its own. An example gives no input.
    pub fn open(&mut self, case: &Case) -> Option<Input<'a>> {
        self.worker.heartbeat.take_up(std::slice::from_ref(case));
        let mut input = self.harness.subject.inputs();
        (case.is_example() || self.draw(&mut *input, &case.recipe, false).is_ok()).then_some(input)
    }

    /// Decodes a case, and gives the recipe that replays it and what the bytes of that mean.
    pub fn trace(&mut self, case: &Case) -> Option<(Input<'a>, Vec<Part>, Trace)> {
        self.worker.heartbeat.take_up(std::slice::from_ref(case));
        let mut input = self.harness.subject.inputs();
        self.draw(&mut *input, &case.recipe, true).ok()?;
        let (parts, trace) = self.tape.finish();
        Some((input, parts, trace))
    }

    /// The same, with a trace that has descriptions.
    pub fn describe(&mut self, case: &Case) -> Option<(Vec<Part>, Trace)> {
        self.tape.describes = true;
        let traced = self.trace(case);
        self.tape.describes = false;
        traced.map(|(_, parts, trace)| (parts, trace))
    }

    pub fn evaluator<'b>(&self, inputs: &'b dyn InputBatch) -> Evaluator<'b>
    where
        'a: 'b,
    {
        Evaluator::new(self.harness, &self.worker.heartbeat, inputs)
    }

    /// `{:?}` or `{:#?}`, or a note if that panics.
    pub fn show(&self, value: &dyn Debug, pretty: bool) -> String {
        let print = || if pretty { format!("{value:#?}") } else { format!("{value:?}") };
        let shown = self.worker.heartbeat.guard(Activity::Handle, print);
        shown.unwrap_or_else(|thrown| format!("(its `Debug` {})", thrown.describe()))
    }

    /// The `Debug` text of each argument.
    pub fn texts(&self, inputs: &dyn InputBatch, input: usize) -> Vec<String> {
        let positions = 0..self.harness.outline.arguments.len();
        positions
            .map(|position| self.show(inputs.argument(input, position, None), false))
            .collect_vec()
    }

    pub fn value(&self, input: &dyn InputBatch, position: usize) -> Option<Value> {
        let mut value = None;
        let store = || _ = input.argument(0, position, Some(&mut value));
        self.worker.heartbeat.guard(Activity::Handle, store).ok()?;
        value
    }

    /// Puts `texts` on one line each, and sorts the maps of an argument that has no fixed order.
    /// Also says whether there is such an argument.
    pub fn steady_texts(&mut self, case: &Case, texts: &[String]) -> (Vec<String>, bool) {
        let mut varies = vec![false; texts.len()];
        for _ in 0..if texts.iter().any(|text| text.contains('{')) { DECODES } else { 0 } {
            let again = self.open(case).map(|input| self.texts(&*input, 0)).unwrap_or_default();
            for ((varies, text), again) in varies.iter_mut().zip(texts).zip(again) {
                *varies |= *text != again;
            }
        }
        let steady = texts.iter().zip(&varies).map(|(text, &varies)| {
            if varies { one_line(&sort_unordered(text)) } else { one_line(text) }
        });
        (steady.collect_vec(), varies.contains(&true))
    }

    /// As [`InputMaker::keep`], for a case that has not been printed yet.
    pub fn kept(&mut self, case: &Case) -> Option<Kept> {
        let texts = self.open(case).map(|input| self.texts(&*input, 0))?;
        self.keep(case, &texts)
    }

    /// Every way of making this input again that is seen to work.
    pub fn keep(&mut self, case: &Case, texts: &[String]) -> Option<Kept> {
        let (input, parts, _) = self.trace(case)?;
        let canonical_texts = |texts: &[String]| -> Vec<String> {
            texts.iter().map(|text| canonical(text)).collect_vec()
        };
        let expected = canonical_texts(texts);
        let mut reads_back = |parts: &[Part]| {
            let input = self.open(&case.with_recipe(Recipe::Parts(parts.into())));
            input.is_some_and(|input| canonical_texts(&self.texts(&*input, 0)) == expected)
        };
        if !reads_back(&parts) {
            return None;
        }
        let mut arguments = Vec::new();
        for (position, part) in parts.iter().enumerate() {
            let mut value = self.value(&*input, position).map(Arc::new);
            if let (None, Part::Stored(given) | Part::Sample(given)) = (&value, part) {
                value = Some(given.clone());
            }
            let mut by_value = parts.clone();
            let value = value.filter(|value| {
                by_value[position] = Part::Stored(value.clone());
                let input = self.open(&case.with_recipe(Recipe::Parts(by_value.into())));
                input.is_some_and(|input| canonical_texts(&self.texts(&*input, 0)) == expected)
            });
            let bytes = matches!(part, Part::Bytes(_)).then(|| part.bytes().to_vec());
            if value.is_none() && bytes.is_none() {
                return None;
            }
            let name = self.harness.outline.arguments[position].name.to_owned();
            arguments.push(KeptArgument { name, text: one_line(&texts[position]), value, bytes });
        }
        Some(Kept { arguments })
    }
}

/// Runs `job` on one watched thread.
pub(crate) fn watched<T: Send + 'static>(
    pool: &mut WorkerPool,
    harness: &Arc<Harness>,
    job: impl Fn(&mut InputMaker) -> T + Send + Sync + 'static,
) -> Result<T, Stopped> {
    let result = watched_any(pool, harness, Box::new(move |maker| Box::new(job(maker))))?;
    Ok(*result.downcast().expect("the job gave this type"))
}

type AnyResult = Box<dyn Any + Send>;

/// Not generic, so that it is compiled once.
fn watched_any(
    pool: &mut WorkerPool,
    harness: &Arc<Harness>,
    job: Box<dyn Fn(&mut InputMaker) -> AnyResult + Send + Sync>,
) -> Result<AnyResult, Stopped> {
    let result = Arc::new(Mutex::new(None));
    let (own_harness, shared) = (harness.clone(), result.clone());
    let job = Arc::new(move |worker: &_| {
        let value = job(&mut InputMaker::new(&own_harness, worker));
        *locked(&shared) = Some(value);
    });
    pool.run(1, job, &retry(harness))?;
    locked(&result).take().ok_or(Stopped::Failed("a job gave no result".into()))
}

/// Evaluates one case and forgets the result: the watchdog only wants to see whether that ends.
pub(crate) fn retry(harness: &Arc<Harness>) -> Retry {
    let harness = harness.clone();
    Arc::new(move |worker, case| {
        let mut maker = InputMaker::new(&harness, worker);
        if let Some(input) = maker.open(case) {
            maker.evaluator(&*input).evaluate(case, 0);
            if !case.is_example() {
                maker.texts(&*input, 0);
            }
        }
    })
}
