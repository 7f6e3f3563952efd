//! One batch of a search: its inputs are drawn, and then each is evaluated and counted.

use super::admission::{hidden_field, is_as_meant, note_change, reject};
use super::tally::Tally;
use super::{Goal, Search};
use crate::call::activity::Activity;
use crate::call::case::{Case, Origin};
use crate::compare::DOUBT;
use crate::engine::evaluate::fault::Key;
use crate::engine::evaluate::input_maker::{DECODES, InputMaker};
use crate::engine::evaluate::{Answer, Evaluator};
use crate::engine::explain::Outcome;
use crate::engine::explain::accepted::Excuse;
use crate::foreign::{Batch, Bridge};
use crate::generate::{Recipe, Rejection};
use crate::suite::definition::InputBatch;
use crate::text::{canonical, stable_hash};
use crate::vecs::CollectVec;

/// How many of the sampled inputs are printed again after they have been evaluated.
const WATCHED: u64 = 100;

impl Search {
    /// False if the worker was told to stop. The loops index, since iterators are slow in debug.
    pub(super) fn run_batch(
        &self,
        maker: &mut InputMaker,
        inputs: &mut dyn InputBatch,
        cases: &[Case],
        tally: &mut Tally,
        seen: &mut Vec<Key>,
    ) -> bool {
        let worker = maker.worker;
        let (mut drawn, mut rejected) = (0, Vec::new());
        while drawn < cases.len() && worker.proceed(cases[drawn].index) {
            if !cases[drawn].is_example()
                && let Err(rejection) = maker.draw(inputs, &cases[drawn].recipe, false)
            {
                rejected.push((drawn, rejection));
                maker.take_ignored();
            } else if let Origin::Sample(place) = &cases[drawn].origin
                && let Some(surplus) = maker.take_ignored()
            {
                tally.ignored.get_or_insert_with(|| format!("{place}: part of the sample was ignored, as it may be of later ones: {surplus}"));
            }
            drawn += 1;
        }
        if let Some(bridge) = &maker.harness.bridge {
            prefetch(&**bridge, maker, inputs, &cases[..drawn], &rejected);
        }
        let mut evaluator = maker.evaluator(inputs);
        let next_rejected =
            |rejected: &[(usize, _)]| rejected.first().map_or(usize::MAX, |first| first.0);
        let (mut at, mut input, mut gap) = (0, 0, next_rejected(&rejected));
        let mut next_sampled = if self.stride == 0 { u64::MAX } else { 0 };
        while at < drawn && worker.proceed(cases[at].index) {
            let case = &cases[at];
            at += 1;
            if at - 1 == gap {
                reject(case, rejected.remove(0).1, tally);
                gap = next_rejected(&rejected);
                continue;
            }
            match case.recipe {
                Recipe::Fresh(number) if number < next_sampled => {
                    self.run_case(maker, &mut evaluator, (inputs, input), case, tally, seen);
                }
                Recipe::Fresh(number) => {
                    next_sampled = (number / self.stride + 1).saturating_mul(self.stride);
                    let watched = self.sample(maker, (inputs, input), number, tally);
                    self.run_case(maker, &mut evaluator, (inputs, input), case, tally, seen);
                    watched.inspect(|before| note_change(maker, (inputs, input), before, tally));
                }
                Recipe::Parts(_) if is_as_meant(maker, (inputs, input), case, tally) => {
                    self.run_case(maker, &mut evaluator, (inputs, input), case, tally, seen);
                    if evaluator.last.faults.is_empty()
                        && matches!(case.origin, Origin::Saved(_) | Origin::Replay(_))
                    {
                        self.try_other_orders(
                            maker,
                            case,
                            &maker.texts(inputs, input),
                            tally,
                            seen,
                        );
                    }
                }
                Recipe::Parts(_) => {}
            }
            input += 1;
        }
        if let Some(gap) = DOUBT.take().filter(|_| self.harness.outline.compares()) {
            tally.problem(hidden_field(&self.harness.outline, gap));
        }
        at == cases.len()
    }

    #[inline(always)]
    fn run_case(
        &self,
        maker: &mut InputMaker,
        evaluator: &mut Evaluator,
        input: (&dyn InputBatch, usize),
        case: &Case,
        tally: &mut Tally,
        seen: &mut Vec<Key>,
    ) {
        match &self.watch {
            None => _ = evaluator.evaluate(case, input.1),
            Some(watch)
                if watch.evaluate(
                    evaluator,
                    (case, input.1),
                    &|| maker.texts(input.0, input.1),
                    &mut tally.watched,
                ) => {}
            Some(_) => return evaluator.clear(),
        }
        if let Some(sequence) = evaluator.sequence() {
            tally.calls.count(sequence);
        }
        if evaluator.last.is_eventful
            && !evaluator.last.faults.is_empty()
            && !self.fails(maker, evaluator, input, case, tally, seen)
        {
            return evaluator.clear();
        }
        tally.count(&evaluator.last);
        if tally.told_apart || !contrast(evaluator, case, tally) {
            evaluator.clear();
        }
    }

    /// Notes the failure of the case just evaluated. False if it is excused, and has been counted as that.
    fn fails(
        &self,
        maker: &mut InputMaker,
        evaluator: &Evaluator,
        input: (&dyn InputBatch, usize),
        case: &Case,
        tally: &mut Tally,
        seen: &mut Vec<Key>,
    ) -> bool {
        let mut note = |maker: &mut InputMaker, evaluator: &Evaluator, input, case: &Case| {
            if matches!(Outcome::of(evaluator), Outcome::Diverges(_)) {
                tally.divergences.count += 1;
                tally.divergences.cases.push(case.clone());
            }
            self.note_failure(maker, evaluator, input, case, seen);
        };
        match maker.excuse(evaluator, case, input) {
            Excuse::Known(causes) => {
                tally.excuse(&causes);
                return false;
            }
            Excuse::None => note(maker, evaluator, input, case),
            Excuse::Hides(hidden) => {
                let in_hand = maker.worker.heartbeat.cases();
                let own = maker.open(&hidden);
                let mut again = own.as_ref().map(|own| maker.evaluator(&**own));
                again.as_mut().map(|again| again.evaluate(&hidden, 0));
                match own.as_ref().zip(again.filter(|again| !again.last.faults.is_empty())) {
                    Some((own, again)) => note(maker, &again, (&**own, 0), &hidden),
                    // It failed a moment ago, so this must not pass.
                    None => note(maker, evaluator, input, case),
                }
                maker.worker.heartbeat.take_up(&in_hand);
            }
        }
        if let Some(feedback) = tally.watched.feedback.last_mut() {
            feedback.has_failed = true;
        }
        true
    }

    /// A stored failure may need one order of a `HashMap`, and each decode gives another.
    fn try_other_orders(
        &self,
        maker: &mut InputMaker,
        case: &Case,
        texts: &[String],
        tally: &mut Tally,
        seen: &mut Vec<Key>,
    ) {
        let in_hand = maker.worker.heartbeat.cases();
        for _ in 0..if maker.steady_texts(case, texts).1 { 4 * DECODES } else { 0 } {
            let Some(input) = maker.open(case) else { break };
            let mut evaluator = maker.evaluator(&*input);
            if !evaluator.evaluate(case, 0).faults.is_empty()
                && !matches!(maker.excuse(&evaluator, case, (&*input, 0)), Excuse::Known(_))
            {
                tally.failed += 1;
                self.note_failure(maker, &evaluator, (&*input, 0), case, seen);
                break;
            }
        }
        maker.worker.heartbeat.take_up(&in_hand);
    }

    /// Adds the case to the sample if it belongs there. Gives its text if it is one of the first few,
    /// which are watched for changes.
    fn sample(
        &self,
        maker: &InputMaker,
        (inputs, input): (&dyn InputBatch, usize),
        number: u64,
        tally: &mut Tally,
    ) -> Option<String> {
        let texts = number.is_multiple_of(self.stride).then(|| maker.texts(inputs, input))?;
        for (at, argument) in self.harness.outline.arguments.iter().enumerate() {
            tally.spread.measure(at, argument.name, &texts[at]);
        }
        if (number / self.stride + 1).is_power_of_two() {
            tally.spread.keep(number, texts.iter().map(|text| canonical(text)));
        }
        let text = texts.join(", ");
        tally.sample.push(stable_hash(canonical(&text).as_bytes()));
        // A sequence shows which of its calls were made.
        Some(text)
            .filter(|_| number / self.stride < WATCHED && self.harness.outline.interface.is_none())
    }

    fn note_failure(
        &self,
        maker: &mut InputMaker,
        evaluator: &Evaluator,
        input: (&dyn InputBatch, usize),
        case: &Case,
        seen: &mut Vec<Key>,
    ) {
        let (Goal::Findings(failures) | Goal::Catches(failures)) = &self.goal else { return };
        // A worker's cases only go up, so only its first sight of a key can be the lowest.
        let faults = evaluator.last.faults.iter().map(|fault| &fault.key);
        let new: Vec<Key> = faults.filter(|key| !seen.contains(key)).cloned().collect_vec();
        if !new.is_empty() {
            failures.note(maker, evaluator, input, case, &new);
            seen.extend(new);
            // Each further call would be waited for.
            if self.harness.blames_threads {
                maker.worker.end_the_job();
            }
        }
    }
}

/// Sees whether an output differs from the batch's first compared one. True if this is that one,
/// whose outputs are kept.
fn contrast(evaluator: &mut Evaluator, case: &Case, tally: &mut Tally) -> bool {
    let last = &evaluator.last;
    let was_compared = evaluator.harness.real > 1
        && last.skipped.is_none()
        && !last.waived
        && last.answers.first().is_some_and(Answer::is_value);
    if was_compared && tally.first_compared.is_none() {
        tally.first_compared = Some(case.clone());
        evaluator.keep_outputs();
        return true;
    }
    tally.told_apart = was_compared && evaluator.agree(0, evaluator.bank) == Some(false);
    false
}

/// Has the workers answer at once every case of a batch that meets the assumptions.
#[cold]
fn prefetch(
    bridge: &dyn Bridge,
    maker: &InputMaker,
    inputs: &dyn InputBatch,
    cases: &[Case],
    rejected: &[(usize, Rejection)],
) {
    // An input that is not yet screened may be one that an assumption dies of.
    if cases.len() < 2 || maker.harness.screen.is_some() || bridge.incidents().is_serial {
        return;
    }
    let (mut evaluator, mut batch) = (maker.evaluator(inputs), Batch::default());
    let has_assumptions = !maker.harness.assumptions.is_empty();
    let (mut at, mut input) = (0, 0);
    while at < cases.len() {
        // Each case so far has an input, or else is among the rejected.
        if at - input >= rejected.len() || rejected[at - input].0 != at {
            if maker.worker.proceed(cases[at].index)
                && (!has_assumptions || evaluator.admits(input))
            {
                let _its_own_call_shows_it =
                    evaluator.heartbeat.guard(Activity::Handle, || inputs.send(input, &mut batch));
            }
            input += 1;
        }
        at += 1;
    }
    maker.worker.heartbeat.turn_to(cases[0].index);
    bridge.prefetch(batch);
}
