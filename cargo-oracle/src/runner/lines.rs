//! The lines that only the cases of one cause run.

use std::collections::{BTreeSet, HashMap};
use std::fs;

use oracle_core::__cli::CauseEdges;

use crate::cargo::edges::Edges;

const MOST_FILES: usize = 2;

/// The first of each file that has such code on it, the user's own files first, as `file:line`.
pub(super) fn of_cause(edges: &Edges, taken: &CauseEdges) -> Vec<String> {
    let spots = |taken: &[u64]| -> BTreeSet<_> {
        let taken = taken.iter().filter_map(|&edge| edges.own.get(edge as usize));
        let spots = taken.flat_map(|edge| &edge.spots);
        spots
            .map(|spot| (!edges.files[spot.file].is_local, spot.file, spot.line, spot.column))
            .collect()
    };
    let mut own: Vec<_> = spots(&taken.own).difference(&spots(&taken.others)).copied().collect();
    // A line of braces has only what drops values, and a function's first line says less than its body.
    let mut texts = HashMap::new();
    own.retain(|&(_, file, line, _)| {
        let read = || fs::read_to_string(&edges.files[file].path).unwrap_or_default();
        let text = texts.entry(file).or_insert_with(read);
        let text = text.lines().nth(line - 1).unwrap_or_default().replace("else", "");
        text.contains(char::is_alphanumeric) && !(text.contains("fn ") && text.ends_with('{'))
    });
    own.dedup_by_key(|it| it.1);
    own.iter().take(MOST_FILES).map(|it| format!("{}:{}", edges.files[it.1].shown, it.2)).collect()
}
