//! What tells one cause of divergence from another: what its inputs have, and how its outputs differ.
//!
//! Both are read off `Debug` text, so they need no coverage, and name nothing in the code.

pub(crate) mod condition;
pub(crate) mod difference;
pub(crate) mod facts;
pub(crate) mod learn;

use condition::Condition;
use difference::Difference;
use facts::Facts;

use crate::vecs::CollectVec;

/// One way in which a cause shows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Symptom {
    /// All hold of the input. The one that is most to blame comes first.
    pub when: Vec<Condition>,
    /// Each place where the outputs may differ, with what is always true of the difference there.
    pub differs: Vec<Difference>,
}

impl Symptom {
    pub fn at(&self, place: &str) -> Option<&Difference> {
        self.differs.iter().find(|own| own.place == place)
    }

    pub fn admits(&self, facts: &Facts) -> bool {
        self.when.iter().all(|condition| condition.holds(facts))
    }

    /// Whether it may have a part in this divergence.
    pub fn matches(&self, facts: &Facts, differences: &[Difference]) -> bool {
        differences.iter().any(|seen| self.at(&seen.place).is_some()) && self.admits(facts)
    }

    pub fn fits(&self, seen: &Difference) -> bool {
        let is_so = |own: &Difference| own.traits.iter().all(|it| seen.traits.contains(it));
        self.at(&seen.place).is_some_and(is_so)
    }

    /// Makes it fit one more difference.
    pub fn widen(&mut self, seen: &Difference) {
        match self.differs.iter_mut().find(|own| own.place == seen.place) {
            Some(own) => own.traits.retain(|it| seen.traits.contains(it)),
            None => self.differs.push(seen.clone()),
        }
    }
}

/// The first difference that none of the `matching` symptoms fits.
///
/// Two causes at one place give a difference that is like neither's. If they `may_blend`, that is let
/// through, to be looked at again with one of them taken out.
pub(crate) fn unexplained<'a>(
    matching: &[&Symptom],
    differences: &'a [Difference],
    may_blend: bool,
) -> Option<&'a Difference> {
    differences.iter().find(|seen| {
        let here = matching.iter().filter(|it| !it.when.is_empty() && it.at(&seen.place).is_some());
        let broadest = here.map(|it| it.at(&seen.place)?.traits.first()).collect_vec();
        // Two causes that each make a side shorter can't make it longer.
        let is_shared = |own: &&String| broadest.iter().all(|it| *it == Some(*own));
        let shared = broadest.first().copied().flatten().filter(is_shared);
        let is_blend = may_blend
            && !seen.is_of_variants()
            && broadest.len() > 1
            && shared.is_none_or(|it| seen.traits.contains(it));
        !is_blend && !matching.iter().any(|symptom| symptom.fits(seen))
    })
}
