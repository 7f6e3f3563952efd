//! What the specs make of one output, once their invariants have been run on it.

use super::Evaluator;
use super::fault::{Fault, Key};
use crate::suite::outline::Spec;
use crate::vecs::{CollectVec, PushAll};

impl Evaluator<'_> {
    /// Asks the specs whether the first side's output would do for another input.
    pub fn appraise(&mut self, input: usize) {
        self.reset();
        self.input = input;
        let specs = &self.harness.outline.specs;
        specs.iter().flat_map(|spec| &spec.items).for_each(|&item| self.check(item, 0));
        self.compare_specs(0);
    }

    /// Marks each failure of a spec's invariant on an output that another spec accepts.
    pub(crate) fn compare_specs(&mut self, side: usize) {
        let specs = &self.harness.outline.specs;
        let answers = specs.iter().map(|spec| self.accepts(spec, side)).collect_vec();
        let accepting = answers.iter().position(|answer| *answer == Some(true));
        for fault in &mut self.last.faults {
            if let Key::Check { item, side: of, accepted_by, .. } = &mut fault.key
                && *of == side
                && self.harness.outline.spec_of(*item).is_some()
            {
                *accepted_by = accepting;
            }
        }
        if !answers.contains(&None) {
            self.last.rejecting.push_all((0..specs.len()).filter(|&at| answers[at] == Some(false)));
        }
    }

    /// `None` if no invariant of it failed, but one gave no answer.
    fn accepts(&self, spec: &Spec, side: usize) -> Option<bool> {
        let is_its = |item: usize, of: usize| of == side && spec.items.contains(&item);
        let rejects = |fault: &Fault| matches!(fault.key, Key::Check { item, side, .. } if is_its(item, side));
        let was_cut_short =
            |fault: &Fault| fault.caller.is_some_and(|item| spec.items.contains(&item));
        if self.last.faults.iter().any(rejects) {
            return Some(false);
        }
        let was_skipped = self.last.unevaluated.iter().any(|&(item, of)| is_its(item, of));
        (!was_skipped && !self.last.faults.iter().any(was_cut_short)).then_some(true)
    }
}
