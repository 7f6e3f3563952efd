//! What a shard's report says of the run that it is part of.

use std::borrow::Cow;

use oracle_core::__cli::Shard;
use serde::{Deserialize, Serialize};

use super::{Obstacle, Report, Row, Severity, SuiteReport};

#[derive(Clone, Serialize, Deserialize)]
pub struct ShardInfo {
    #[serde(flatten, with = "IndexFirst")]
    pub shard: Shard,
    pub command: String,
    /// The release, and each flag and variable that bears on the result.
    pub settings: Vec<String>,
    /// A hash of the sources.
    pub tree: String,
}

/// The library would write the two in the order of the alphabet.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Shard")]
struct IndexFirst {
    index: u64,
    count: u64,
}

impl ShardInfo {
    /// The same for the shards of one run.
    pub fn run(&self) -> impl Ord {
        (self.shard.count, &self.command, &self.settings, &self.tree)
    }

    /// Why it is not of the same run, as the rest of a sentence.
    pub fn difference_from(&self, others: &Self) -> Option<String> {
        let only_in =
            |a: &Self, b: &Self| a.settings.iter().find(|it| !b.settings.contains(it)).cloned();
        Some(match (only_in(self, others), only_in(others, self)) {
            _ if self.command != others.command => {
                format!("is of `{}`, and the others of `{}`", self.command, others.command)
            }
            _ if self.shard.count != others.shard.count => {
                format!("is not one of {}, as the others are", others.shard.count)
            }
            (Some(own), _) => format!("had `{own}`, unlike the others"),
            (_, Some(theirs)) => format!("lacked `{theirs}`, unlike the others"),
            _ if self.tree != others.tree => "is from another tree than the others".to_owned(),
            _ => return None,
        })
    }

    pub fn row(&self) -> Row {
        let what = format!("this is only shard {}, so it is not a pass", self.shard);
        Row::new(Severity::Note, "shard", what, Self::NEXT_STEP)
    }

    pub const NEXT_STEP: &str =
        "run each shard with `--format json`, and give the files to `cargo oracle report`";
}

/// Stored reports have only these words to mark that problem.
pub(super) const RUN_MISSING: &str = "run what is missing, and merge all the reports";

impl Report {
    pub fn note_missing_shards(&mut self, message: String) {
        self.problems.push(Obstacle { message, cure: RUN_MISSING.into(), is_lack_of_shards: true });
    }

    pub fn lacks_shards(&self) -> bool {
        self.problems.iter().any(|problem| problem.is_lack_of_shards)
    }

    /// A suite without the problem that only echoes a missing shard. Its verdict means nothing.
    pub fn without_echo<'a>(&self, suite: &'a SuiteReport) -> Cow<'a, SuiteReport> {
        let mut suite = Cow::Borrowed(suite);
        if self.lacks_shards() {
            suite.to_mut().problems.retain(|problem| !problem.is_lack_of_shares());
        }
        suite
    }
}
