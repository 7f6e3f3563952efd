//! What the change tells the search, beyond what has to be reached.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use similar::{Algorithm, capture_diff_slices};

use super::pairs::differing;
use super::steps::Steps;
use super::{Changes, NEW, OLD};
use crate::system::walk::walk;

/// A change with more literals than this in its tests is not about any of them.
const MOST_FROM_TESTS: usize = 200;

impl Changes {
    /// In each version, the probes of the comparisons that changed functions make on their bounds.
    pub fn ties(&self, steps: &[Steps; 2]) -> [Vec<u64>; 2] {
        let of =
            |version: usize| self.changed.iter().filter_map(move |&pair| self.both(pair)[version]);
        [OLD, NEW].map(|version| of(version).flat_map(|it| steps[version].ties(it)).collect())
    }

    /// The probes of each outcome of a condition that a changed function has in both versions.
    /// Where only one is reached, the versions have parted, even if they then give the same.
    pub fn twins(&self, steps: &[Steps; 2]) -> Vec<[u64; 2]> {
        let mut twins = Vec::new();
        for &pair in &self.changed {
            let [Some(old), Some(new)] = self.both(pair) else { continue };
            let ((old, before), (new, after)) =
                (steps[OLD].outcomes(old), steps[NEW].outcomes(new));
            for step in capture_diff_slices(Algorithm::Myers, &before, &after) {
                let ranges = Some(step.old_range().zip(step.new_range()))
                    .filter(|_| step.old_range().len() == step.new_range().len());
                twins.extend(ranges.into_iter().flatten().map(|(was, is)| [old[was], new[is]]));
            }
        }
        twins
    }

    /// The literals in what changed, and next to it, as they are written.
    pub fn literals(&self) -> Vec<&str> {
        let mut literals = Vec::new();
        for &pair in &self.changed {
            let both = self.both(pair).map(|it| it.map_or(&[][..], |it| &it.tokens));
            for (tokens, places) in both.into_iter().zip(differing(both)) {
                let lines: HashSet<_> = places.iter().map(|&at| tokens[at].place.0).collect();
                // A changed one comes up more often than its neighbours on the line.
                let near = tokens.iter().filter(|it| lines.contains(&it.place.0));
                let all = places.iter().flat_map(|&at| [&tokens[at]; 3]).chain(near);
                let is_literal = |text: &&str| {
                    text.contains(['"', '\'']) || text.starts_with(|c: char| c.is_ascii_digit())
                };
                literals.extend(all.map(|it| &*it.text).filter(is_literal));
            }
        }
        literals
    }
}

/// The literals that a package's files have gained, its tests among them, each with its neighbours.
/// A test that comes with a change most often shows it.
pub fn added_literals([old, new]: [&Path; 2]) -> Vec<String> {
    fn collect(tokens: TokenStream, into: &mut Vec<String>) {
        for tree in tokens {
            match tree {
                TokenTree::Group(group)
                    if group
                        .stream()
                        .into_iter()
                        .next()
                        .is_some_and(|it| it.to_string() == "doc") => {}
                TokenTree::Group(group) => collect(group.stream(), into),
                TokenTree::Literal(literal) => into.push(literal.to_string()),
                _ => {}
            }
        }
    }
    let mut added = Vec::new();
    for file in walk(new, &|path| path.extension().is_some_and(|it| it == "rs")) {
        let texts = [old.join(file.strip_prefix(new).unwrap_or(&file)), file]
            .map(|it| fs::read_to_string(it).unwrap_or_default());
        let [mut before, mut after] = [Vec::new(), Vec::new()];
        for (text, literals) in
            texts.iter().zip([&mut before, &mut after]).filter(|_| texts[OLD] != texts[NEW])
        {
            collect(text.parse().unwrap_or_default(), literals);
        }
        let mut counts = HashMap::new();
        before.iter().for_each(|it| *counts.entry(it).or_insert(0) += 1);
        for (at, literal) in after.iter().enumerate() {
            let count = counts.entry(literal).or_insert(0);
            *count -= 1;
            added.extend(
                after[at.saturating_sub(1)..after.len().min(at + 2)]
                    .iter()
                    .filter(|_| *count < 0)
                    .cloned(),
            );
        }
    }
    if added.len() > 3 * MOST_FROM_TESTS { Vec::new() } else { added }
}
