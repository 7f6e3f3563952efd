//! The divergences of a search in the order in which to sort them, and the cases to compare them with.

use crate::call::case::Case;
use crate::engine::search::Searched;
use crate::engine::search::plan::Plan;
use crate::engine::search::tally::Divergences;
use crate::vecs::CollectVec;

/// The failing cases that every symptom is learned from.
pub(super) const FAILING_SAMPLE: usize = 200;

/// The most to run in looking for some that pass.
const MOST_OTHERS: usize = 1000;

#[derive(Clone, Default)]
pub(crate) struct Cases {
    /// Some may not have been kept.
    pub count: u64,
    /// The budget may end before they do, so those that are likeliest to be news come first.
    pub failing: Vec<Case>,
    /// Any of these may pass.
    pub others: Vec<Case>,
    /// These passed, each by a path of its own.
    pub paths: Vec<Case>,
}

impl Cases {
    pub fn of(plan: &Plan, searched: &Searched) -> Cases {
        let (fixed, none) = (&searched.total.divergences, Divergences::default());
        let learned = searched.explored.as_ref().map_or(&none, |it| &it.tally.divergences);
        if fixed.count + learned.count == 0 {
            return Cases::default();
        }
        let (paths, new) =
            searched.explored.as_ref().map(|it| it.new_paths.clone()).unwrap_or_default();
        let (first, later) = fixed.cases.split_at(fixed.cases.len().min(FAILING_SAMPLE));
        let (news, rest): (Vec<_>, Vec<_>) =
            learned.cases.iter().partition(|it| new.contains(&it.index));
        let in_turn =
            (0..later.len().max(rest.len())).flat_map(|at| [later.get(at), rest.get(at).copied()]);
        let has_failed =
            |case: &Case| fixed.cases.binary_search_by_key(&case.index, |it| it.index).is_ok();
        let others =
            plan.cases().take(10 * MOST_OTHERS).filter(|it| !it.is_example() && !has_failed(it));
        Cases {
            count: fixed.count + learned.count,
            failing: first.iter().chain(news).chain(in_turn.flatten()).cloned().collect_vec(),
            others: others.take(MOST_OTHERS).collect_vec(),
            paths,
        }
    }
}
