//! Adds a symptom to the cause that it belongs to, where an earlier one may come to stand for it.

use super::Sorting;
use super::likeness::is_of_cause;
use super::symptom::Learned;
use crate::cause::condition::Condition;
use crate::engine::explain::Known;
use crate::store::name_of;
use crate::vecs::CollectVec;

/// A cause gets so many symptoms at one place before one is made to stand for more. Text has many marks
/// that are each special, and numbers seldom do.
const MOST_OF_TEXT: usize = 16;
const MOST_OF_NUMBERS: usize = 3;

impl Sorting {
    pub(super) fn join(&mut self, mut own: Known, new: Learned) {
        let accepted = self.accepted_symptoms();
        let is_its = |cause: &usize| {
            let old =
                self.known[accepted..].iter().zip(&self.learned).filter(|it| it.0.cause == *cause);
            is_of_cause(&old.collect_vec(), (&own, &new), &self.passing_edges)
        };
        own.cause = (0..self.causes.len()).find(is_its).unwrap_or(self.causes.len());
        self.names.push((name_of(&new.seen.inputs), own.cause));
        self.causes.resize(self.causes.len().max(own.cause + 1), Vec::new());

        let is_beside = |at: &usize| {
            let Known { cause, symptom, .. } = &self.known[*at];
            *cause == own.cause
                && own.symptom.differs.iter().any(|it| symptom.at(&it.place).is_some())
        };
        let beside = (accepted..self.known.len()).filter(is_beside).collect_vec();
        let is_of_text = own.symptom.when.iter().any(Condition::is_of_text);
        let is_full = beside.len() >= if is_of_text { MOST_OF_TEXT } else { MOST_OF_NUMBERS };
        let misses = |at: &&usize| {
            self.known[**at].symptom.when.iter().filter(|it| !it.holds(&new.seen.facts)).count()
        };
        let is_unlike = |at: &&usize| {
            let differs = &self.known[**at].symptom.differs;
            !differs.iter().any(|old| own.symptom.differs.iter().any(|it| old.is_like(it)))
        };
        let stand_in = beside.iter().filter(|at| !is_unlike(at)).min_by_key(misses);
        let stand_in = stand_in.filter(|at| is_full || misses(at) == 0);
        match stand_in.filter(|_| new.finding.is_none()) {
            Some(&at) => self.loosen(at, &own, &new),
            None => {
                self.known.push(own);
                self.learned.push(new);
            }
        }
    }

    /// A cause that no case had is part of another, if what was learned of that one later explains it.
    pub(super) fn join_explained(&mut self) {
        let accepted = self.accepted_symptoms();
        for (at, Learned { seen, .. }) in (accepted..).zip(&self.learned) {
            let own = self.known[at].cause;
            let explains = |it: &&&Known| {
                !self.causes[it.cause].is_empty()
                    && !it.symptom.when.is_empty()
                    && seen.unexplained(&[it], false).is_none()
            };
            let other =
                seen.matching(&self.known[accepted..]).iter().find(explains).map(|it| it.cause);
            if let Some(other) = other.filter(|_| self.causes[own].is_empty()) {
                self.known[at].cause = other;
                self.names
                    .iter_mut()
                    .filter(|it| it.0 == name_of(&seen.inputs))
                    .for_each(|it| it.1 = other);
            }
        }
    }

    /// Makes the symptom at `place` stand for a new one, and for the later ones that it then includes.
    fn loosen(&mut self, place: usize, own: &Known, new: &Learned) {
        let accepted = self.accepted_symptoms();
        let (Known { symptom, edges, .. }, old) =
            (&mut self.known[place], &mut self.learned[place - accepted]);
        if !new.seen.takes(edges) {
            (*edges, old.has_own_path) = (Vec::new(), false);
        }
        own.symptom.differs.iter().for_each(|difference| symptom.widen(difference));
        if symptom.admits(&new.seen.facts) {
            return;
        }
        symptom.when =
            symptom.when.iter().filter_map(|it| it.loosened(&new.seen.facts)).collect_vec();
        (old.is_exact, old.is_firm) = (false, false);
        for at in (place + 1..self.known.len()).rev() {
            let (wide, narrow) = (&self.known[place], &self.known[at]);
            let is_implied =
                |wide: &Condition| narrow.symptom.when.iter().any(|it| it.implies(wide));
            if narrow.cause == wide.cause
                && self.learned[at - accepted].finding.is_none()
                && wide.symptom.when.iter().all(is_implied)
                && wide.edges.iter().all(|edge| narrow.edges.contains(edge))
                && narrow
                    .symptom
                    .differs
                    .iter()
                    .all(|it| wide.symptom.differs.iter().any(|own| own.is_like(it)))
            {
                self.learned.remove(at - accepted);
                let differs = self.known.remove(at).symptom.differs;
                differs.iter().for_each(|difference| self.known[place].symptom.widen(difference));
            }
        }
    }
}
