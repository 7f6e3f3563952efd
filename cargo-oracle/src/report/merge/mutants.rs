//! The shards' mutants, in the order of a whole run, and the matrix counted again.

use std::collections::{HashMap, HashSet};

use super::{RUN_ALIKE, Report, add_new};
use crate::report::{Matrix, Mutation};

impl Report {
    /// The suites must have been added.
    pub(super) fn add_mutants(&mut self, parts: Vec<Mutation>) {
        if parts.is_empty() {
            return;
        }
        // A shard whose build failed has no list.
        let lists: HashSet<_> = parts.iter().filter_map(|part| part.selected.as_ref()).collect();
        if lists.len() > 1 {
            self.unknown("the shards did not all build the same mutants", RUN_ALIKE);
        }
        let is_built = !lists.is_empty();
        let (mut whole, mut ids, mut outcomes) = (Mutation::default(), Vec::new(), HashMap::new());
        for part in parts {
            add_new(&mut ids, part.selected.unwrap_or_default(), String::clone);
            add_new(&mut ids, part.untested, String::clone);
            add_new(
                &mut ids,
                part.mutants.iter().map(|it| it.change.id.clone()).collect(),
                String::clone,
            );
            outcomes.extend(part.mutants.into_iter().map(|it| (it.change.id.clone(), it)));
            add_new(&mut whole.matrix, part.matrix, |matrix| matrix.suite.clone());
            add_new(&mut whole.shared, part.shared, |it| {
                (it.suite.clone(), it.file.clone(), it.line)
            });
            add_new(&mut whole.stale, part.stale, String::clone);
            whole.unmutated = whole.unmutated.or(part.unmutated);
            whole.is_in_diff |= part.is_in_diff;
            whole.is_narrowed |= part.is_narrowed;
        }
        // While the real code fails, nothing counts as caught.
        if self.has_findings() {
            outcomes.clear();
        }
        for id in ids {
            match outcomes.remove(&id) {
                Some(mutant) => whole.mutants.push(mutant),
                None => whole.untested.push(id),
            }
        }
        for matrix in &mut whole.matrix {
            let checks: Vec<_> = matrix.checks.iter().map(|check| check.name.clone()).collect();
            *matrix = Matrix::new(&matrix.suite, &checks);
            matrix.count(&whole.mutants);
        }
        self.mutation = Some(whole);
        if is_built {
            self.judge_mutants();
        }
    }
}
