//! Sorts the divergences of a search by cause.
//!
//! A case that the symptoms so far do not explain is shrunk, but never into one that they do. Its
//! minimal input gives one more symptom, of a new cause or of an old one. If the case is still not
//! explained, it had two causes or slid into another, so it is shrunk again.

pub(crate) mod findings;
mod likeness;
mod symptom;

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::minimize::Fails;
use crate::call::case::{Case, Origin};
use crate::cause::difference::Difference;
use crate::engine::evaluate::input_maker::InputMaker;
use crate::engine::explain::{Known, Outcome, Seen};
use crate::sync::locked;
use crate::sys::coverage::Recorder;
use crate::text::stable_hash;
use symptom::Learned;

pub(crate) const MOST_CAUSES: usize = 40;
const MOST_SYMPTOMS: usize = 300;
/// How often one case is shrunk.
const MOST_TRIES: usize = 12;

/// The failing and the passing cases that symptoms are learned from, and the most to run to get the second.
const FAILING_SAMPLE: usize = 200;
const PASSING_SAMPLE: usize = 200;
const MOST_RUN_FOR_PASSING: usize = 1000;
/// The passing inputs that are kept from the end of each reduction.
const NEIGHBOURS: usize = 48;

/// The budget grows with what is found, so that a single bug is quick to report. It is in cases, for
/// each symptom, and for the square of their number: those that have causes taken out of them.
const FOR_A_SYMPTOM: usize = 1000;
const IN_DEPTH: usize = 50;
/// In bytes of inputs.
const MOST_BYTES: usize = 4_000_000;
/// For slow implementations, as with the reducer.
const MAX_TIME: Duration = Duration::from_secs(60);

/// The cases to sort, and those to compare them with.
#[derive(Clone, Default)]
pub(crate) struct Cases {
    /// Those that have been shrunk already, each to a finding.
    pub minimal: Vec<Case>,
    pub failing: Vec<Case>,
    /// Any of these may pass.
    pub others: Vec<Case>,
    /// These passed, and took paths of their own.
    pub paths: Vec<Case>,
}

/// The causes so far.
#[derive(Clone, Default)]
pub(crate) struct Sorting {
    /// The accepted symptoms, and then one for each of `learned`.
    known: Vec<Known>,
    learned: Vec<Learned>,
    /// The accepted ones come first.
    causes: Vec<Members>,
    /// How many failing cases were explained.
    sorted: u64,
    /// The edges that passing cases take, in order.
    passing_edges: Vec<u32>,
}

/// The cases of one cause.
#[derive(Clone, Default)]
struct Members {
    count: u64,
    first: Option<Case>,
}

struct Sorter<'a, 'm> {
    maker: &'m mut InputMaker<'a>,
    recorder: Option<&'static Recorder>,
    state: Sorting,
    failing: Vec<Seen>,
    passing: Vec<Seen>,
    began: Instant,
}

/// `progress` has the result, which can be read even if this never returns.
fn sort(
    maker: &mut InputMaker,
    cases: &Cases,
    recorder: Option<&'static Recorder>,
    progress: &Mutex<Sorting>,
) {
    let causes = vec![Members::default(); maker.harness.accepted.len()];
    let state = Sorting { known: maker.accepted(), causes, ..Sorting::default() };
    let mut sorter = Sorter {
        maker,
        recorder,
        state,
        failing: Vec::new(),
        passing: Vec::new(),
        began: Instant::now(),
    };
    sorter.take_samples(cases);
    for (place, case) in cases.minimal.iter().enumerate() {
        if let Some(seen) = sorter.divergence(case) {
            sorter.add(Learned::new(seen, Some(place)));
        }
    }
    // The cases of one input are sorted once.
    let (mut causes_of, mut bytes, mut published) = (HashMap::new(), 0, 0);
    let sample = sorter.failing.clone();
    let mut sample = sample.into_iter().peekable();
    for case in &cases.failing {
        let symptoms = sorter.state.learned.len();
        if std::mem::replace(&mut published, symptoms) < symptoms {
            locked(progress).clone_from(&sorter.state);
        }
        // The search has kept a learned case for its path, so that is never passed over.
        let is_due = causes_of.len() < FOR_A_SYMPTOM * symptoms
            || (recorder.is_some() && !case.recipe.is_fresh());
        if bytes > MOST_BYTES || sorter.began.elapsed() > MAX_TIME {
            break;
        }
        let seen = sample.next_if(|seen| seen.case.index == case.index);
        let Some(seen) = seen.or_else(|| is_due.then(|| sorter.divergence(case))?) else {
            continue;
        };
        let (text, is_deep) =
            (seen.inputs.join(", "), causes_of.len() < IN_DEPTH * symptoms * symptoms);
        bytes += text.len();
        let causes = causes_of
            .entry(stable_hash(text.as_bytes()))
            .or_insert_with(|| sorter.place(seen, is_deep));
        sorter.state.sorted += u64::from(causes.is_some());
        for &cause in causes.iter().flatten() {
            let members = &mut sorter.state.causes[cause];
            members.count += 1;
            members.first.get_or_insert_with(|| case.clone());
        }
    }
    *locked(progress) = sorter.state;
}

impl Sorter<'_, '_> {
    fn divergence(&mut self, case: &Case) -> Option<Seen> {
        self.maker.run(case, self.recorder).filter(|seen| !seen.differences.is_empty())
    }

    fn take_samples(&mut self, cases: &Cases) {
        let has_time = |began: Instant| began.elapsed() < MAX_TIME / 4;
        for case in cases.failing.iter().take(FAILING_SAMPLE) {
            let seen = has_time(self.began).then(|| self.divergence(case));
            self.failing.extend(seen.flatten());
        }
        let began = Instant::now();
        for (at, case) in cases.others.iter().chain(&cases.paths).enumerate() {
            if has_time(began) && (self.passing.len() < PASSING_SAMPLE || at >= cases.others.len())
            {
                self.maker
                    .run(case, self.recorder)
                    .into_iter()
                    .for_each(|seen| self.note_passing(seen));
            }
        }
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
        let matching = seen.matching(&self.state.known);
        if !is_deep && seen.unexplained(&matching, true).is_none() {
            return Some(seen.causes(&matching));
        }
        for _ in 0..MOST_TRIES {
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
            let found = self.state.causes.len() - self.maker.harness.accepted.len();
            if found >= MOST_CAUSES || self.state.learned.len() >= MOST_SYMPTOMS {
                break;
            }
            let learned = self.shrink(rest);
            self.add(learned);
        }
        None
    }

    /// A case that has all that sets off a symptom, and passes without it, shows that its difference may
    /// vary. If it fails without it, `seen` becomes that failure.
    fn widens(&mut self, seen: &mut Seen) -> bool {
        for _ in 0..MOST_TRIES {
            let Some(odd) = self.oddity(seen) else { return false };
            let (known, accepted) = (&self.state.known, self.state.accepted_symptoms());
            let is_likely = |at: &usize| {
                let Known { symptom, edges, .. } = &known[*at];
                let is_narrow = !edges.is_empty()
                    || (self.state.learned[at - accepted].is_exact && !odd.is_of_variants());
                is_narrow
                    && symptom.at(&odd.place).is_some()
                    && symptom.admits(&seen.facts)
                    && seen.takes(edges)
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
    fn shrink(&mut self, seen: Seen) -> Learned {
        let Some(odd) = self.oddity(&seen) else { return Learned::new(seen, None) };
        if matches!(&seen.case.origin, Origin::Saved(saved) if saved.is_minimal) {
            return Learned::new(seen, None);
        }
        let (known, recorder) = (&self.state.known, self.recorder);
        let fails: Fails = &|maker, case, input| {
            let mut now = maker.see(case, input, recorder);
            let matching = now.matching(known);
            now.differences.retain(|it| it.place == odd.place);
            now.unexplained(&matching, true).is_some()
        };
        let start = self.maker.shrinkable(&seen.case);
        let (best, evaluations) = self.maker.smaller(&start, fails);
        let minimal = best.and_then(|best| self.divergence(&best)).unwrap_or_else(|| seen.clone());
        Learned { evaluations, shrunk_from: seen.inputs, ..Learned::new(minimal, None) }
    }

    /// Shrinks a minimal input with no restraint. That gives the passing inputs that are nearest to it,
    /// and the simplest of the failing ones that it leads to.
    fn survey(&mut self, seen: &Seen) -> Vec<Vec<String>> {
        let (near, reached) = (RefCell::new(Vec::new()), RefCell::new(Vec::new()));
        let fails: Fails = &|maker, case, input| {
            let now = maker.see(case, input, None);
            match now.outcome {
                Outcome::Agrees => near.borrow_mut().push(now.case),
                Outcome::Diverges(_) => reached.borrow_mut().push(now.inputs),
                _ => return false,
            }
            !now.differences.is_empty()
        };
        // The neighbours of a large input are too many, and too dear.
        if seen.inputs.iter().map(String::len).sum::<usize>() < 1000 {
            let start = self.maker.shrinkable(&seen.case);
            self.maker.smaller(&start, fails);
        }
        for case in near.into_inner().iter().take(NEIGHBOURS) {
            self.maker
                .run(case, self.recorder)
                .into_iter()
                .for_each(|seen| self.note_passing(seen));
        }
        reached.into_inner()
    }
}

impl Sorting {
    fn accepted_symptoms(&self) -> usize {
        self.known.len() - self.learned.len()
    }
}
