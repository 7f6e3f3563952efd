//! One mutant: a search of the fixed cases that reach it and of variations of those, the same for the
//! learned ones if it is still not caught, and then the shrinking of what they showed.

mod witness;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::effect::{Effect, Examiner, Sign};
use super::learned::MOST_FUEL;
use super::token::token;
use crate::call::activity::Activity;
use crate::call::case::Case;
use crate::engine::evaluate::harness::Harness;
use crate::engine::evaluate::input_maker::{InputMaker, watched};
use crate::engine::evaluate::screen::Hazard;
use crate::engine::search::visit::fold;
use crate::engine::watchdog::{Stopped, WorkerPool};
use crate::generate::{Part, Recipe, Variations};
use crate::protocol::mutants::{ShownMutant, ShownSplit, Trial};
use crate::suite::outline::{DIFFERENTIAL, Outline, Role};
use crate::sync::locked;

/// A crash costs many times what a case does, so a mutant is given up on after this many.
const MAX_CRASHES: u64 = 200;

/// A survivor gets three variations for every four cases of the suite, within these bounds, since a
/// suite of few cases is likely a slow one. They are of up to this many of the cases that reach it.
const VARIATIONS: (usize, usize) = (150, 2_000);
const VARIED_CASES: usize = 200;

/// A larger learned input is too dear to vary.
const VARIED_BYTES: usize = 1024;

struct MutantSearch {
    examiner: Examiner,
    /// It can be read even if the mutant kills its thread.
    observed: Mutex<Observed>,
}

#[derive(Default)]
struct Observed {
    /// All but the witnesses.
    trial: Trial,
    /// The first case to show each sign, and then that as a witness if one is wanted.
    signs: Vec<(Sign, Case, Option<ShownMutant>)>,
    crashes: u64,
}

/// What the next case is run with.
struct Remaining {
    /// Without the checks that have failed, unless they are needed to compare specs.
    full: Harness,
    narrow: Option<Harness>,
    /// The last case needed only the narrow look.
    was_settled: bool,
}

/// `reaching` has positions in the trace, and `known` once caught the mutant. What was seen before a stop still counts.
pub(super) fn run(
    pool: &mut WorkerPool,
    harness: &Arc<Harness>,
    examiner: Examiner,
    reaching: Vec<usize>,
    known: Option<Case>,
    wants_witness: bool,
) -> (Trial, Option<Stopped>) {
    let search = Arc::new(MutantSearch { examiner, observed: Mutex::default() });
    let searched = search.run(pool, harness, reaching, known);
    let stop = searched.and_then(|()| search.find_witnesses(pool, harness, wants_witness)).err();
    let observed = std::mem::take(&mut *locked(&search.observed));
    (observed.into_trial(&harness.outline), stop)
}

impl Observed {
    fn into_trial(mut self, outline: &Outline) -> Trial {
        for (sign, _, witness) in self.signs {
            match (sign, witness) {
                (_, None) => {}
                (Sign::Split(split), Some(witness)) => {
                    let [accepts, rejects] = split.names(outline).map(Into::into);
                    let check = outline.items[split.item].name.clone();
                    self.trial.splits.push(ShownSplit { accepts, rejects, check, witness });
                }
                (_, witness) => self.trial.witness = witness,
            }
        }
        self.trial
    }

    fn is_caught_by(&self, check: &str) -> bool {
        self.trial.caught_by.iter().any(|known| known == check)
    }

    fn lacks_a_change(&self) -> bool {
        !self.trial.is_missed && self.trial.caught_by.is_empty()
    }

    fn is_uncaught(&self) -> bool {
        self.trial.caught_by.is_empty() && self.crashes < MAX_CRASHES
    }

    fn has_a_gap(&self) -> bool {
        self.trial.is_missed || self.signs.iter().any(|known| matches!(known.0, Sign::Split(_)))
    }

    /// Whether more cases could change its outcome, or catch it without the comparison.
    fn survives(&self, harness: &Harness) -> bool {
        let caught_by = &self.trial.caught_by;
        let is_open = caught_by.is_empty()
            || (caught_by.iter().all(|check| check == DIFFERENTIAL) && !harness.checks.is_empty());
        is_open && self.crashes < MAX_CRASHES
    }
}

impl MutantSearch {
    /// What the fixed cases show does not depend on the others, so an edit elsewhere can't change it.
    fn run(
        self: &Arc<Self>,
        pool: &mut WorkerPool,
        harness: &Arc<Harness>,
        mut fixed: Vec<usize>,
        known: Option<Case>,
    ) -> Result<(), Stopped> {
        let Examiner { table, most_fuel, .. } = &self.examiner;
        let learned = fixed.split_off(fixed.partition_point(|&at| at < table.fixed()));
        let variations = (table.fixed() * 3 / 4).clamp(VARIATIONS.0, VARIATIONS.1);
        let of_learned = if fixed.is_empty() { variations } else { 0 };
        most_fuel.store(table.most_fuel, Relaxed);
        self.try_cases(pool, harness, fixed, variations)?;

        let is_open = || locked(&self.observed).is_uncaught();
        let had_a_gap = locked(&self.observed).has_a_gap();
        let mut result = Ok(());
        if is_open() {
            result = self.try_cases(pool, harness, learned, of_learned);
        }
        if let Some(known) = known.filter(|_| result.is_ok() && is_open()) {
            most_fuel.fetch_max(MOST_FUEL, Relaxed);
            result = self.try_untraced(pool, harness, (**harness).clone(), [known].into_iter());
        }
        let mut observed = locked(&self.observed);
        observed.trial.is_gap_learned = !had_a_gap && observed.has_a_gap();
        result
    }

    fn try_cases(
        self: &Arc<Self>,
        pool: &mut WorkerPool,
        harness: &Arc<Harness>,
        reaching: Vec<usize>,
        variations: usize,
    ) -> Result<(), Stopped> {
        if reaching.is_empty() {
            return Ok(());
        }
        let table = &self.examiner.table;
        let spread = reaching.iter().step_by(reaching.len().div_ceil(VARIED_CASES));
        let seeds: Vec<usize> = spread.copied().collect();

        let remaining = Remaining {
            full: (**harness).clone(),
            narrow: self.narrowed(harness),
            was_settled: true,
        };
        let search = self.clone();
        let Remaining { full, .. } =
            fold(pool, harness, table.cases_at(reaching), remaining, move |left, maker, case| {
                search.try_traced(left, maker, case)
            })?;
        if variations == 0 || !locked(&self.observed).survives(&full) {
            return Ok(());
        }

        let seeds: Vec<_> = table.cases_at(seeds).filter(|case| !case.is_example()).collect();
        let table = table.clone();
        let seeds: Vec<_> = watched(pool, harness, move |maker| {
            let traced = |case: &Case| maker.trace(case).map(|it| (case.clone(), it.1, it.2));
            let is_small = |parts: &[Part]| parts.iter().all(|it| it.bytes().len() <= VARIED_BYTES);
            let is_cheap = |seed: &(Case, Vec<_>, _)| table.is_fixed(&seed.0) || is_small(&seed.1);
            seeds.iter().filter_map(traced).filter(is_cheap).collect()
        })?;
        let turns = (0..seeds.len()).cycle().take(variations);
        let mut variations = Variations::new(harness.seed);
        let varied = turns.filter_map(move |turn| {
            let (seed, parts, trace) = &seeds[turn];
            Some(seed.with_recipe(Recipe::Parts(variations.of(parts, trace)?.into())))
        });
        self.try_untraced(pool, harness, full, varied)
    }

    fn try_untraced(
        self: &Arc<Self>,
        pool: &mut WorkerPool,
        harness: &Arc<Harness>,
        full: Harness,
        cases: impl Iterator<Item = Case> + Send + 'static,
    ) -> Result<(), Stopped> {
        let search = self.clone();
        fold(pool, harness, cases, full, move |full, maker, case| {
            let Some(input) = maker.open(case) else { return true };
            let effect = search.examiner.examine_untraced(maker, full, case, &*input);
            search.note(maker, full, case, effect) && locked(&search.observed).survives(full)
        })?;
        Ok(())
    }

    /// Only what the mutant could change: the sides that run it, and their relations. An output that
    /// is the same needs no invariant, and no other side to be compared with. In a sequence of calls
    /// the sides follow one another, so none can be left out.
    fn narrowed(&self, harness: &Harness) -> Option<Harness> {
        let mut narrow = harness.outline.interface.is_none().then(|| harness.clone())?;
        narrow.checks.retain(|&item| harness.outline.items[item].role == Role::Relation);
        narrow.pairs.clear();
        let others = (0..harness.real).filter(|side| !self.examiner.sides.contains(side));
        let others: Vec<Hazard> = others.map(|side| (Activity::Call(side), None)).collect();
        narrow.screen = Some(Arc::new(others));
        Some(narrow)
    }

    /// False when there is no more to learn.
    fn try_traced(&self, remaining: &mut Remaining, maker: &mut InputMaker, case: &Case) -> bool {
        let Remaining { full, narrow, was_settled } = remaining;
        let Some(input) = maker.open(case) else { return true };
        let glance = |harness| self.examiner.glance(maker, harness, case, &*input);
        // Where most outputs change, the narrow look would only be done twice.
        let first = narrow.as_ref().filter(|_| *was_settled).map(glance);
        // Where it crashes one call, another may still give a wrong answer.
        let is_one_call = self.examiner.sides.len() == 1
            && narrow.as_ref().is_some_and(|narrow| narrow.checks.is_empty());
        let is_settled = |effect: &Effect| {
            *effect == Effect::Same || (is_one_call && matches!(effect, Effect::Crashed(_)))
        };
        let mut effect = first.filter(is_settled).unwrap_or_else(|| glance(full));
        *was_settled = is_settled(&effect);
        if effect == Effect::Changed && locked(&self.observed).lacks_a_change() {
            effect = self.examiner.examine(maker, full, case, &*input).effect;
        }
        if matches!(effect, Effect::Caught(..)) && self.examiner.table.is_fixed(case) {
            let cases = if case.is_example() { 0 } else { case.index + 1 };
            locked(&self.observed).trial.caught_after.get_or_insert(cases);
        }
        let goes_on = self.note(maker, full, case, effect);
        narrow.iter_mut().for_each(|narrow| narrow.checks.retain(|it| full.checks.contains(it)));
        goes_on
    }

    /// False when there is no more to learn.
    fn note(
        &self,
        maker: &mut InputMaker,
        full: &mut Harness,
        case: &Case,
        effect: Effect,
    ) -> bool {
        if effect == Effect::OriginalFails {
            self.note_failure(maker, case);
        }
        let mut observed = locked(&self.observed);
        observed.trial.cases += 1;
        for sign in effect.signs() {
            if observed.signs.iter().all(|known| known.0 != *sign) {
                if let Sign::Check(check) = sign {
                    observed.trial.caught_by.push(check.clone());
                }
                observed.signs.push((sign.clone(), case.clone(), None));
            }
        }
        match effect {
            Effect::Same | Effect::OriginalFails => {}
            Effect::Changed => observed.trial.is_missed = true,
            Effect::Unsteady => observed.trial.is_unsteady = true,
            Effect::Crashed(how) => {
                observed.trial.crash.get_or_insert(how);
                observed.crashes += 1;
            }
            Effect::Caught(_) => {
                let outline = &full.outline;
                full.checks.retain(|&item| {
                    (outline.compares_specs() && outline.spec_of(item).is_some())
                        || !observed.is_caught_by(&outline.items[item].name)
                });
                let is_compared = outline.compares() && !observed.is_caught_by(DIFFERENTIAL);
                return case.is_example() || is_compared || !full.checks.is_empty();
            }
        }
        observed.crashes < MAX_CRASHES
    }

    fn note_failure(&self, maker: &mut InputMaker, case: &Case) {
        if locked(&self.observed).trial.failure.is_none() {
            let token = token(maker, case);
            locked(&self.observed).trial.failure = token;
        }
    }
}
