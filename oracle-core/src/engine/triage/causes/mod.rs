//! Sorts the divergences of a search by cause.
//!
//! A case that the symptoms so far do not explain is shrunk, but never into one that they do. Its
//! minimal input gives one more symptom, of a new cause or of an old one. If the case is still not
//! explained, it had two causes or slid into another, so it is shrunk again.

pub(crate) mod budget;
pub(crate) mod cases;
pub(crate) mod findings;
mod joining;
mod likeness;
mod symptom;

use std::collections::HashMap;
use std::sync::Mutex;

use super::minimize::Fails;
use crate::call::case::{Case, Origin};
use crate::cause::difference::Difference;
use crate::engine::evaluate::input_maker::InputMaker;
use crate::engine::explain::{Known, Outcome, Seen};
use crate::store::name_of;
use crate::sync::locked;
use crate::sys::coverage::Recorder;
use crate::text::stable_hash;
use crate::vecs::CollectVec;
use budget::Budget;
use cases::{Cases, FAILING_SAMPLE};
use symptom::Learned;

pub(crate) const MOST_CAUSES: usize = 40;
const MOST_SYMPTOMS: usize = 300;
/// How often one case is shrunk.
const MOST_TRIES: usize = 12;

/// The passing cases that symptoms are learned from.
const PASSING_SAMPLE: usize = 200;

/// How many cases have their causes taken out, to see what those hide, for the square of the number of symptoms.
const IN_DEPTH: usize = 50;

/// The causes so far.
#[derive(Clone, Default)]
pub(crate) struct Sorting {
    /// The accepted symptoms, and then one for each of `learned`.
    known: Vec<Known>,
    learned: Vec<Learned>,
    /// For each, the indices of its cases. The accepted ones come first.
    causes: Vec<Vec<u64>>,
    /// The indices of the failing cases that were explained.
    sorted: Vec<u64>,
    /// The names of the minimal inputs that have been met, each with its cause.
    names: Vec<(String, usize)>,
    /// The edges that passing cases take, in order.
    passing_edges: Vec<u32>,
}

struct Sorter<'a, 'm> {
    maker: &'m mut InputMaker<'a>,
    recorder: Option<&'static Recorder>,
    state: Sorting,
    failing: Vec<Seen>,
    passing: Vec<Seen>,
    /// The edges that a case has been shrunk for.
    followed: Vec<u32>,
    budget: Budget,
}

/// The `minimal` cases are findings already. `progress` has the result, which can be read even if this never returns.
fn sort(
    maker: &mut InputMaker,
    (minimal, cases): (&[Case], &Cases),
    recorder: Option<&'static Recorder>,
    progress: &Mutex<Sorting>,
) {
    let causes = vec![Vec::new(); maker.harness.accepted.len()];
    let state = Sorting { known: maker.accepted(), causes, ..Sorting::default() };
    let mut sorter = Sorter {
        maker,
        recorder,
        state,
        failing: Vec::new(),
        passing: Vec::new(),
        followed: Vec::new(),
        budget: Budget::new(),
    };
    sorter.take_samples(cases);
    for (place, case) in minimal.iter().enumerate() {
        if let Some(seen) = sorter.divergence(case) {
            sorter.add(Learned::new(seen, Some(place)));
        }
    }
    // The cases of one input are sorted once.
    let (mut causes_of, mut published) = (HashMap::new(), 0);
    let mut sample = sorter.failing.clone().into_iter().peekable();
    for case in &cases.failing {
        let symptoms = sorter.state.learned.len();
        if std::mem::replace(&mut published, symptoms) != symptoms {
            locked(progress).clone_from(&sorter.state);
        }
        let seen = sample.next_if(|seen| seen.case.index == case.index);
        let Some(seen) = seen.or_else(|| sorter.lasts().then(|| sorter.divergence(case))?) else {
            continue;
        };
        let is_deep = sorter.lasts()
            && (sorter.budget.is_thorough || causes_of.len() < IN_DEPTH * symptoms * symptoms);
        let name = matches!(case.origin, Origin::Saved(_)).then(|| name_of(&seen.inputs));
        let hash = stable_hash(seen.inputs.join(", ").as_bytes());
        let causes = causes_of.entry(hash).or_insert_with(|| sorter.place(seen, is_deep));
        let is_unnamed = |name: &String| sorter.state.names.iter().all(|it| it.0 != *name);
        let named = name.filter(is_unnamed).zip(causes.iter().flatten().last().copied());
        sorter.state.names.extend(named);
        sorter.state.sorted.extend(causes.is_some().then_some(case.index));
        for &cause in causes.iter().flatten() {
            sorter.state.causes[cause].push(case.index);
        }
    }
    sorter.state.join_explained();
    *locked(progress) = sorter.state;
}

impl Sorter<'_, '_> {
    fn causes(&self) -> usize {
        self.state.causes.len() - self.maker.harness.accepted.len()
    }

    fn lasts(&self) -> bool {
        self.budget.lasts(self.causes())
    }

    fn has_room(&self) -> bool {
        self.causes() < MOST_CAUSES && self.state.learned.len() < MOST_SYMPTOMS && self.lasts()
    }

    fn add(&mut self, mut new: Learned) {
        let known = self.learn(&mut new);
        self.state.join(known, new);
    }

    fn run(&mut self, case: &Case) -> Option<Seen> {
        let seen = self.maker.run(case, self.recorder)?;
        self.budget.spend(&seen.inputs);
        self.budget.note(&seen.outcome);
        Some(seen)
    }

    fn divergence(&mut self, case: &Case) -> Option<Seen> {
        self.run(case).filter(|seen| !seen.differences.is_empty())
    }

    fn take_samples(&mut self, cases: &Cases) {
        for case in cases.failing.iter().take(FAILING_SAMPLE) {
            let seen = self.budget.is_early().then(|| self.divergence(case));
            self.failing.extend(seen.flatten());
        }
        for (at, case) in cases.others.iter().chain(&cases.paths).enumerate() {
            let is_wanted = self.passing.len() < PASSING_SAMPLE || at >= cases.others.len();
            if is_wanted && self.budget.is_early() {
                self.run(case).into_iter().for_each(|seen| self.note_passing(seen));
            }
        }
        self.budget.begin_to_count();
    }

    fn note_passing(&mut self, seen: Seen) {
        if seen.outcome == Outcome::Agrees {
            let edges = &mut self.state.passing_edges;
            for edge in &seen.edges {
                _ = edges.binary_search(edge).map_err(|at| edges.insert(at, *edge));
            }
            self.passing.push(seen);
        }
    }

    /// The causes of a case, which it finds if they are new. `None` if there is no room for them.
    fn place(&mut self, seen: Seen, is_deep: bool) -> Option<Vec<usize>> {
        self.follow_own_edge(&seen);
        let matching = seen.matching(&self.state.known);
        if !is_deep && seen.unexplained(&matching, true).is_none() {
            return Some(seen.causes(&matching));
        }
        for _ in 0..MOST_TRIES {
            (0..2).for_each(|_| self.budget.spend(&seen.inputs));
            let mut rest =
                match self.maker.causes_of(seen.clone(), &self.state.known, self.recorder) {
                    Ok(causes) => return Some(causes),
                    Err(rest) => *rest,
                };
            // A panic or a failed check that a divergence was hiding is found once that is dealt with.
            if rest.differences.is_empty() {
                return Some(seen.causes(&seen.matching(&self.state.known)));
            }
            if self.widens(&mut rest) {
                continue;
            }
            if !self.has_room() {
                break;
            }
            let learned = self.shrink(rest)?;
            self.add(learned);
        }
        None
    }

    /// A vague symptom may match a case of another cause. An edge that no passing case takes gives that away.
    fn follow_own_edge(&mut self, seen: &Seen) {
        let state = &self.state;
        let is_new = |edge: &&u32| {
            state.passing_edges.binary_search(edge).is_err()
                && !self.followed.contains(edge)
                && state.learned.iter().all(|it| !it.seen.takes(&[**edge]))
        };
        let Some(&edge) = seen.edges.iter().find(is_new) else { return };
        let mut learned = state.known[state.accepted_symptoms()..].iter().zip(&state.learned);
        let has_own_path = learned.any(|(known, it)| it.has_own_path && seen.takes(&known.edges));
        if has_own_path || self.oddity(seen).is_some() || !self.has_room() {
            return;
        }
        self.followed.push(edge);
        let accepted = self.maker.accepted();
        let learned = self.shrink_while(seen.clone(), &|now| {
            now.takes(&[edge]) && now.unexplained(&now.matching(&accepted), true).is_some()
        });
        learned.into_iter().for_each(|learned| self.add(learned));
    }

    /// A case that has all that sets off a symptom, and passes without it, shows that its difference may
    /// vary. If it fails without it, `seen` becomes that failure.
    fn widens(&mut self, seen: &mut Seen) -> bool {
        for _ in 0..MOST_TRIES {
            let Some(odd) = self.oddity(seen) else { return false };
            let (known, accepted) = (&self.state.known, self.state.accepted_symptoms());
            let is_likely = |at: &usize| {
                let Known { symptom, edges, .. } = &known[*at];
                // Another kind of difference gets an example of its own, so that a change in it is seen.
                let is_narrow = self.state.learned[at - accepted].has_own_path
                    || !(odd.is_of_variants() || (symptom.when.is_empty() && edges.is_empty()));
                let is_likely = is_narrow && symptom.differs.iter().any(|own| own.is_like(&odd));
                is_likely && symptom.admits(&seen.facts) && seen.takes(edges)
            };
            let Some(at) = (accepted..known.len()).find(is_likely) else { return false };
            let rest = self.maker.without(&seen.case, &known[at].symptom);
            match rest
                .and_then(|rest| self.divergence(&rest))
                .filter(|it| self.oddity(it).is_some())
            {
                Some(rest) => *seen = rest,
                None => {
                    self.state.known[at].symptom.widen(&odd);
                    return true;
                }
            }
        }
        false
    }

    fn oddity(&self, seen: &Seen) -> Option<Difference> {
        let matching = seen.matching(&self.state.known);
        seen.unexplained(&matching, true).or(seen.unexplained(&matching, false)).cloned()
    }

    /// Shrinks a case for as long as it has an unexplained difference at the same place.
    fn shrink(&mut self, seen: Seen) -> Option<Learned> {
        let odd = self.oddity(&seen)?;
        let known = self.state.known.clone();
        self.shrink_while(seen, &|now| {
            let matching = now.matching(&known);
            now.differences.retain(|it| it.place == odd.place);
            now.unexplained(&matching, true).is_some()
        })
    }

    /// `None` if the budget ends first.
    fn shrink_while(
        &mut self,
        seen: Seen,
        is_wanted: &dyn Fn(&mut Seen) -> bool,
    ) -> Option<Learned> {
        if matches!(&seen.case.origin, Origin::Saved(saved) if saved.is_minimal) {
            return Some(Learned::new(seen, None));
        }
        // It may be on its way to one more cause.
        let (recorder, budget, causes) = (self.recorder, &self.budget, self.causes() + 1);
        let fails: Fails = &|maker, case, input| {
            if !budget.lasts(causes) {
                return false;
            }
            budget.spend(&maker.texts(input, 0));
            let mut evaluator = maker.evaluator(input);
            evaluator.evaluate(case, 0);
            let outcome = Outcome::of(&evaluator);
            budget.note(&outcome);
            matches!(outcome, Outcome::Diverges(_))
                && is_wanted(&mut maker.seen_with_edges(evaluator, case, input, recorder))
        };
        let start = self.maker.shrinkable(&seen.case);
        let (best, evaluations) = self.maker.smaller(&start, fails);
        let is_minimal = budget.lasts(causes);
        let minimal = best.and_then(|best| self.divergence(&best)).unwrap_or_else(|| seen.clone());
        is_minimal.then(|| Learned {
            evaluations,
            shrunk_from: seen.inputs,
            ..Learned::new(minimal, None)
        })
    }
}

impl Sorting {
    /// The symptoms that are unlikely to match the cases of another cause.
    fn sure(&self) -> Vec<Known> {
        let is_sure = |at: usize| {
            let learned = at.checked_sub(self.accepted_symptoms()).map(|at| &self.learned[at]);
            learned.is_none_or(|it| it.has_own_path || it.is_firm)
        };
        (0..self.known.len())
            .filter(|&at| is_sure(at))
            .map(|at| self.known[at].clone())
            .collect_vec()
    }

    fn accepted_symptoms(&self) -> usize {
        self.known.len() - self.learned.len()
    }
}
