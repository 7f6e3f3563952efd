//! How much of the code under test was run, in the functions that were called.

use crate::json::Json;

#[derive(Clone, Debug, Default, Json)]
#[doc(hidden)]
pub struct Coverage {
    pub lines: u64,
    pub reached: u64,
    /// The first few branches that were not.
    pub unreached: Vec<Unreached>,
    /// For a shard, what the merge needs.
    #[json(omit_null)]
    pub share: Option<Vec<Line>>,
    /// For a shard, the lines that an input of some shard has to get to.
    #[json(omit_null)]
    pub goals: Option<Vec<Line>>,
}

#[derive(Clone, Debug, Json)]
#[doc(hidden)]
pub struct Unreached {
    pub file: String,
    pub line: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Json)]
#[doc(hidden)]
pub struct Line {
    /// Only the lines of the lowest rank count.
    pub rank: u64,
    pub file: String,
    pub line: u64,
    pub missed: bool,
}

#[cfg(any(test, feature = "cli"))]
impl Coverage {
    /// A line may be there several times, and was reached if any of them was.
    pub fn of(mut lines: Vec<Line>, is_share: bool) -> Option<Coverage> {
        const MAX_UNREACHED: usize = 50;

        lines.sort();
        let (rank, mut coverage) = (lines.first()?.rank, Coverage::default());
        lines.retain(|it| it.rank == rank);
        lines.dedup_by(|a, b| a.line == b.line && a.file == b.file);
        for (at, Line { file, line, missed, .. }) in lines.iter().enumerate() {
            coverage.lines += 1;
            coverage.reached += u64::from(!missed);
            let goes_on = lines[..at].last().is_some_and(|it| it.missed && it.file == *file);
            if *missed && !goes_on && coverage.unreached.len() < MAX_UNREACHED {
                coverage.unreached.push(Unreached { file: file.clone(), line: *line });
            }
        }
        Some(Coverage { share: is_share.then_some(lines), ..coverage })
    }
}
