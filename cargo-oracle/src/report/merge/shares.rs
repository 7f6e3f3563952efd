//! Each suite's shares, added up.

use std::time::Duration;

use oracle_core::__cli::merge_shares;

use super::{RUN_ALIKE, Report};
use crate::report::SuiteReport;

/// The same for two runs of a suite that went alike.
pub(super) fn timeless(suite: &SuiteReport) -> String {
    let mut suite = suite.clone();
    suite.duration = Duration::ZERO;
    suite.to_json()
}

impl Report {
    /// Takes each shard's suites, in the order of the shards.
    pub(super) fn add_suites(&mut self, shards: Vec<Vec<SuiteReport>>) {
        let mut runs: Vec<(_, Vec<_>)> = Vec::new();
        for suite in shards.into_iter().flatten() {
            // A suite that every shard ran in full counts once, unless it went differently.
            let whole = suite.share.is_none().then(|| timeless(&suite));
            let run = (suite.suite().to_owned(), suite.seed(), whole);
            match runs.iter_mut().find(|known| known.0 == run) {
                Some(known) => known.1.push(suite),
                None => runs.push((run, vec![suite])),
            }
        }
        for ((id, _, whole), mut parts) in runs {
            if whole.is_some() {
                parts.truncate(1);
            } else if let Some(merged) = merge_shares(&parts) {
                parts = vec![merged];
            } else {
                self.unknown(
                    format!("the shares of the suite `{id}` do not fit together"),
                    RUN_ALIKE,
                );
            }
            self.suites.extend(parts);
        }
    }
}
