//! From a minimal input to a symptom: the conditions and the edges that it can't do without.

use std::cell::RefCell;

use super::{PASSING_SAMPLE, Sorter};
use crate::cause::Symptom;
use crate::cause::condition::{Condition, Test};
use crate::cause::difference::Difference;
use crate::cause::learn::{Column, Rule, rule};
use crate::engine::explain::{Known, Outcome, Seen};
use crate::engine::triage::minimize::Fails;
use crate::vecs::{CollectVec, PushAll};

/// A rule that this many failing inputs bear out is no accident.
const LEAST_SUPPORT: usize = 4;

/// In bytes of text. To shrink a larger input again would be too dear.
const LARGEST_RESHRUNK: usize = 200;

/// A symptom's minimal input, and how well the symptom is borne out.
#[derive(Clone)]
pub(super) struct Learned {
    pub seen: Seen,
    /// Its place among those that were findings already.
    pub finding: Option<usize>,
    pub evaluations: u64,
    pub shrunk_from: Vec<String>,
    /// The simpler inputs that it shrinks to, if it is let.
    pub leads_to: Vec<Vec<String>>,
    /// No passing input meets its conditions.
    pub is_exact: bool,
    /// Its conditions are no accident.
    pub is_firm: bool,
    /// The first of them is about some text that few passing inputs have.
    pub has_trigger: bool,
    /// No passing input takes its edges.
    pub has_own_path: bool,
}

impl Learned {
    pub fn new(seen: Seen, finding: Option<usize>) -> Learned {
        Learned {
            seen,
            finding,
            evaluations: 0,
            shrunk_from: Vec::new(),
            leads_to: Vec::new(),
            is_exact: false,
            is_firm: false,
            has_trigger: false,
            has_own_path: false,
        }
    }
}

/// Inputs that fail as a minimal one does, and inputs that pass.
#[derive(Default)]
struct Sample<'a> {
    failing: Vec<&'a Seen>,
    passing: Vec<&'a Seen>,
}

type Has<'a, T> = &'a dyn Fn(&Seen, &T) -> bool;

impl Sample<'_> {
    /// How many of the inputs that lack a property fail, and how many pass.
    fn lacking<T>(&self, property: &T, has: Has<T>) -> [usize; 2] {
        [&self.failing, &self.passing].map(|all| all.iter().filter(|it| !has(it, property)).count())
    }

    /// Whether most of the inputs that lack it pass. Some may fail for another cause.
    fn needs<T>(&self, property: &T, has: Has<T>) -> bool {
        let [failing, passing] = self.lacking(property, has);
        failing <= passing
    }

    /// Any minimal input has some length, start and end, so it takes more to believe that those matter.
    fn bears_out(&self, condition: &Condition, minimal: &Seen) -> bool {
        let [failing, passing] = self.lacking(condition, &holds);
        let length = |seen: &Seen| seen.facts.subject(&condition.subject).and_then(|it| it.length);
        match condition.test {
            Test::Remainder(..) if self.failing.iter().all(|it| length(it) == length(minimal)) => {
                false
            }
            Test::Remainder(..)
            | Test::Length(1)
            | Test::Starts(_)
            | Test::Ends(_)
            | Test::Repeats => passing > 0 && failing == 0,
            _ => failing <= passing && condition.letters().iter().all(|it| self.needs(it, &holds)),
        }
    }

    /// Of the edges that are far likelier in a failing case, the one that most of those take.
    fn most_suspect(&self, edges: &[u32]) -> Option<u32> {
        let taking = |all: &[&Seen], edge| all.iter().filter(|it| it.takes(&[edge])).count();
        let counts = edges
            .iter()
            .map(|&edge| (edge, taking(&self.failing, edge) + 1, taking(&self.passing, edge)));
        // An edge that most passing inputs take says little.
        let counts = counts.filter(|it| 2 * it.2 < self.passing.len()).collect_vec();
        let odds = |it: &(u32, usize, usize)| it.1 as f64 / (it.2 + 1) as f64;
        let best = counts.iter().map(odds).fold(0.0, f64::max);
        counts.iter().filter(|it| odds(it) >= 0.75 * best).max_by_key(|it| it.1).map(|it| it.0)
    }

    fn rule<T>(&self, all: &[T], has: Has<T>) -> Rule {
        let column = |property: &T| Column {
            failing: self.failing.iter().map(|seen| has(seen, property)).collect_vec(),
            passing: self.passing.iter().map(|seen| has(seen, property)).collect_vec(),
        };
        rule(&all.iter().map(column).collect_vec(), self.failing.len(), self.passing.len())
    }
}

fn holds(seen: &Seen, condition: &Condition) -> bool {
    condition.holds(&seen.facts)
}

fn is_range(when: &[Condition]) -> bool {
    matches!(when, [a, b] if a.subject == b.subject)
}

/// `Ok`, `Some` or the like, if all the outputs start with that.
fn variant(seen: &Seen) -> Option<&str> {
    let mut words =
        seen.outputs.iter().filter_map(|it| it.split(|c: char| !c.is_alphabetic()).next());
    words
        .next()
        .filter(|first| first.starts_with(char::is_uppercase) && words.all(|word| word == *first))
}

impl Sorter<'_, '_> {
    pub(super) fn learn(&mut self, new: &mut Learned) -> Known {
        new.leads_to = self.leads_to(&new.seen);
        let (seen, start) = (&new.seen, self.maker.shrinkable(&new.seen.case));
        let (mut variants, earlier) = (Vec::<Seen>::new(), self.passing.len());
        for case in self.maker.variants(&start) {
            let variant = self.budget.has_time().then(|| self.run(&case)).flatten();
            variants
                .extend(variant.filter(|new| variants.iter().all(|it| it.inputs != new.inputs)));
        }
        variants.iter().for_each(|variant| self.note_passing(variant.clone()));

        // A minimal input may have a known cause too, which it can't do without.
        let news = |seen: &Seen, known: &[Known]| -> Vec<Difference> {
            let matching = seen.matching(known);
            let is_new = |it: &&Difference| !matching.iter().any(|known| known.symptom.fits(it));
            seen.differences.iter().filter(is_new).cloned().collect_vec()
        };
        let differs = Some(news(seen, &self.state.known)).filter(|it| !it.is_empty());
        let mut symptom =
            Symptom { when: Vec::new(), differs: differs.unwrap_or(seen.differences.clone()) };
        let sure = self.state.sure();
        let places = symptom.clone();
        let is_alike = |it: &&Seen| {
            it.inputs != seen.inputs
                && news(it, &sure).iter().any(|it| places.at(&it.place).is_some())
        };
        let mut near = Sample {
            failing: variants.iter().filter(is_alike).collect_vec(),
            passing: self.passing[earlier..].iter().collect_vec(),
        };
        let mut all =
            Sample { failing: near.failing.clone(), passing: self.passing.iter().collect_vec() };
        all.failing.push_all(self.failing.iter().filter(is_alike));

        let takes: Has<u32> = &|seen, edge| seen.takes(&[*edge]);
        let is_own = |edge: &u32| self.state.passing_edges.binary_search(edge).is_err();
        let mut needed = seen
            .edges
            .iter()
            .copied()
            .filter(|it| is_own(it) || near.needs(it, takes))
            .collect_vec();
        if symptom.differs.len() < seen.differences.len() {
            let others =
                self.state.learned.iter().filter(|it| {
                    it.seen.differences.iter().all(|it| symptom.at(&it.place).is_none())
                });
            others.for_each(|other| needed.retain(|&edge| !other.seen.takes(&[edge])));
        }
        let path = all.rule(&needed, takes);
        new.has_own_path = path.is_exact && matches!(path.chosen.len(), 1 | 2);
        let mut edges = path.chosen.iter().map(|&at| needed[at]).collect_vec();
        if !new.has_own_path {
            edges = Vec::from_iter(all.most_suspect(&needed));
        }
        [&mut near, &mut all]
            .into_iter()
            .for_each(|it| it.failing.retain(|it| it.takes(&edges[..edges.len().min(1)])));

        // The later words of an error may quote the input.
        for own in symptom.differs.iter_mut().filter(|it| it.is_of_variants()) {
            let others = near.failing.iter().flat_map(|it| &it.differences);
            let others = others
                .filter(|it| it.place == own.place && it.traits.first() == own.traits.first())
                .collect_vec();
            own.traits.retain(|said| others.iter().all(|it| it.traits.contains(said)));
        }

        // An input that a parser refuses says nothing of what it makes of those that it takes.
        all.passing
            .retain(|it| variant(seen).is_none_or(|own| variant(it).is_none_or(|it| it == own)));
        if let Some(surplus) = all.passing.len().checked_sub(3 * PASSING_SAMPLE) {
            all.passing.drain(PASSING_SAMPLE..PASSING_SAMPLE + surplus);
        }
        let facts = all.passing.iter().map(|it| &it.facts).collect_vec();
        let mut needed = Condition::all_of(&seen.facts, &facts);
        needed.retain(|condition| near.bears_out(condition, seen));
        let Rule { chosen, is_exact } = all.rule(&needed, &holds);
        symptom.when = chosen.into_iter().map(|at| needed[at].clone()).collect_vec();
        // Its variants would bear out any accident, so only the search's own cases count.
        let support =
            self.failing.iter().filter(is_alike).filter(|it| symptom.admits(&it.facts)).count();
        // Text that most inputs have is there for their grammar.
        let is_rare =
            |condition: &Condition| 2 * all.lacking(condition, &holds)[1] > all.passing.len();
        new.has_trigger = matches!(&symptom.when[..], [first] | [first, _] if first.is_of_text() && is_rare(first));
        let is_firm = match &symptom.when[..] {
            _ if new.has_trigger => true,
            [only] if !only.is_of_numbers() => is_exact,
            // Many conditions, or bounds on several numbers, are one corner of something larger.
            [_, _, _, ..] => false,
            all if all.iter().filter(|it| it.is_of_numbers()).count() > 1 && !is_range(all) => {
                false
            }
            _ => is_exact && support >= LEAST_SUPPORT,
        };
        (new.is_exact, new.is_firm) = (is_exact, is_firm);
        Known { cause: 0, symptom, edges }
    }

    fn leads_to(&mut self, seen: &Seen) -> Vec<Vec<String>> {
        let reached = RefCell::new(Vec::new());
        let fails: Fails = &|maker, case, input| {
            if !self.budget.has_time() {
                return false;
            }
            self.budget.spend(&seen.inputs);
            let mut evaluator = maker.evaluator(input);
            evaluator.evaluate(case, 0);
            self.budget.note(&Outcome::of(&evaluator));
            let diverges = matches!(Outcome::of(&evaluator), Outcome::Diverges(_));
            reached.borrow_mut().extend(diverges.then(|| maker.texts(input, 0)));
            diverges
        };
        // The first was shrunk in just that way.
        if !self.state.learned.is_empty() && seen.inputs.concat().len() <= LARGEST_RESHRUNK {
            let start = self.maker.shrinkable(&seen.case);
            self.maker.smaller(&start, fails);
        }
        reached.into_inner()
    }
}
