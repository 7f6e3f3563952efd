//! What a fuzzing campaign did. Its findings are in the suite's own report.

use oracle_core::__cli::{Page, counted, grouped};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct Campaign {
    pub suite: String,
    pub target: String,
    /// The corpus's folder.
    pub corpus: String,
    pub corpus_inputs: u64,
    /// How many inputs of other corpora reached something new.
    pub merged: Option<u64>,
    pub seeds: u64,
    pub jobs: u64,
    pub duration_ms: u64,
    pub executions: u64,
    /// The executions that were neither skipped nor waived.
    pub checked: u64,
}

impl Campaign {
    /// `1,234 executions (617 a second)`.
    pub fn pace(&self) -> String {
        let rate = self.executions.saturating_mul(1000) / self.duration_ms.max(1);
        format!("{} ({} a second)", counted(self.executions, "execution"), grouped(rate))
    }

    pub(super) fn show(&self, page: &mut Page) {
        if self.jobs > 0 {
            let (seconds, jobs) = (self.duration_ms as f64 / 1000.0, counted(self.jobs, "job"));
            page.label("fuzzed").row(&format!("{} in {seconds:.1} s, by {jobs}", self.pace()));
        }
        if self.checked < self.executions {
            page.row(&format!("{} skipped or waived", grouped(self.executions - self.checked)));
        }
        let inputs = counted(self.corpus_inputs, "input");
        page.label("corpus").row(&format!("{inputs} in {}", self.corpus));
        if let Some(merged) = self.merged {
            page.row(&format!("{} added by the merge", grouped(merged)));
        }
    }
}
