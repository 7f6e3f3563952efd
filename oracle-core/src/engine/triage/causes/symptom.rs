//! From a minimal input to a symptom, and to the cause that it belongs to.

use super::likeness::is_same_cause;
use super::{Members, PASSING_SAMPLE, Sorter};
use crate::cause::Symptom;
use crate::cause::condition::{Condition, Test};
use crate::cause::difference::Difference;
use crate::cause::learn::{Column, Rule, rule};
use crate::engine::explain::{Known, Seen};

/// A rule that this many failing cases bear out is no accident.
const LEAST_SUPPORT: usize = 4;

/// A cause gets so many symptoms at one place before one of them is made to stand for more.
const MOST_FIRM: usize = 24;
const MOST_EXACT: usize = 3;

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
    /// Nor is that by chance.
    pub is_firm: bool,
}

impl Learned {
    pub fn new(seen: Seen, finding: Option<usize>) -> Learned {
        let (shrunk_from, leads_to) = (Vec::new(), Vec::new());
        Learned {
            seen,
            finding,
            evaluations: 0,
            shrunk_from,
            leads_to,
            is_exact: false,
            is_firm: false,
        }
    }
}

/// `Ok`, `Some` or the like, if all the outputs start with that.
fn variant(seen: &Seen) -> Option<&str> {
    let mut words =
        seen.outputs.iter().filter_map(|it| it.split(|c: char| !c.is_alphabetic()).next());
    words
        .next()
        .filter(|first| first.starts_with(char::is_uppercase) && words.all(|word| word == *first))
}

fn learn<T>(
    all: &[T],
    has: &dyn Fn(&Seen, &T) -> bool,
    failing: &[&Seen],
    passing: &[&Seen],
) -> Rule {
    let column = |property: &T| Column {
        failing: failing.iter().map(|seen| has(seen, property)).collect(),
        passing: passing.iter().map(|seen| has(seen, property)).collect(),
    };
    rule(&all.iter().map(column).collect::<Vec<_>>(), failing.len(), passing.len())
}

impl Sorter<'_, '_> {
    pub(super) fn add(&mut self, mut new: Learned) {
        new.leads_to = self.survey(&new.seen);
        let mut own = self.learn(&mut new);
        let (state, accepted) = (&mut self.state, self.maker.accepted().len());
        let mut old = state.known[accepted..].iter().zip(&state.learned);
        let same = old.find(|&old| is_same_cause(old, (&own, &new), &state.passing_edges));
        own.cause = same.map_or(state.causes.len(), |(known, _)| known.cause);
        state.causes.resize(state.causes.len().max(own.cause + 1), Members::default());

        let is_beside = |at: &usize| {
            let Known { cause, symptom, edges } = &state.known[*at];
            let shares_a_place =
                own.symptom.differs.iter().any(|it| symptom.at(&it.place).is_some());
            *cause == own.cause && shares_a_place && new.seen.takes(edges)
        };
        let beside: Vec<_> = (accepted..state.known.len()).filter(is_beside).collect();
        let gives_way = |at: &&usize| {
            let Learned { is_exact, is_firm, .. } = state.learned[**at - accepted];
            let most = if is_firm {
                MOST_FIRM
            } else if is_exact {
                MOST_EXACT
            } else {
                1
            };
            beside.len() >= most || state.known[**at].symptom.admits(&new.seen.facts)
        };
        match beside.iter().find(gives_way).filter(|_| new.finding.is_none()) {
            Some(&at) => {
                let (symptom, old) =
                    (&mut state.known[at].symptom, &mut state.learned[at - accepted]);
                if !symptom.admits(&new.seen.facts) {
                    symptom.when.retain(|condition| condition.holds(&new.seen.facts));
                    (old.is_exact, old.is_firm) = (false, false);
                }
                own.symptom.differs.iter().for_each(|difference| symptom.widen(difference));
            }
            None => {
                state.known.push(own);
                state.learned.push(new);
            }
        }
    }

    fn learn(&self, new: &mut Learned) -> Known {
        let (seen, known) = (&new.seen, &self.state.known);
        // A minimal input may have a known cause too, which it can't do without.
        let matching = seen.matching(known);
        let is_new = |it: &&Difference| !matching.iter().any(|known| known.symptom.fits(it));
        let mut differs: Vec<_> = seen.differences.iter().filter(is_new).cloned().collect();
        if differs.is_empty() {
            differs.clone_from(&seen.differences);
        }
        let is_here = |it: &&Seen| {
            it.inputs != seen.inputs
                && it.differences.iter().any(|it| differs.iter().any(|own| own.place == it.place))
        };
        let mut failing: Vec<&Seen> = Vec::new();
        for other in self.failing.iter().filter(is_here) {
            failing.extend(failing.iter().all(|it| it.inputs != other.inputs).then_some(other));
        }
        let mut passing: Vec<_> = self.passing.iter().collect();
        let path = learn(&seen.edges, &|it, edge| it.takes(&[*edge]), &failing, &passing);
        let is_telling = path.is_exact && path.chosen.len() <= 2;
        let edges: Vec<_> =
            path.chosen.iter().filter(|_| is_telling).map(|&at| seen.edges[at]).collect();

        // An input that a parser refuses says nothing of what it makes of those that it takes.
        passing.retain(|it| variant(seen).is_none_or(|own| variant(it).is_none_or(|it| it == own)));
        if let Some(surplus) = passing.len().checked_sub(2 * PASSING_SAMPLE) {
            passing.drain(PASSING_SAMPLE..PASSING_SAMPLE + surplus);
        }
        failing.retain(|it| it.takes(&edges));
        let facts: Vec<_> = passing.iter().map(|it| &it.facts).collect();
        let all = Condition::all_of(&seen.facts, &facts);
        let Rule { chosen, support, is_exact } =
            learn(&all, &|it, condition| condition.holds(&it.facts), &failing, &passing);
        let when: Vec<_> = chosen.into_iter().map(|at| all[at].clone()).collect();
        let is_plain = matches!(&when[..], [only] if !matches!(only.test, Test::Equals(_) | Test::AtLeast(_) | Test::AtMost(_)));
        (new.is_exact, new.is_firm) =
            (is_exact, is_exact && (support >= LEAST_SUPPORT || is_plain));
        Known { cause: 0, symptom: Symptom { when, differs }, edges }
    }
}
