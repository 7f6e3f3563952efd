//! Digests of code that outlast a rename. The lock has no source, so a rename is found by trial: a name
//! that is new is put back to one that is gone, until a locked digest comes out.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::system::digest::seal;

/// It stands between a module and a name. The module counts only if several define that name.
pub const IN_MODULE: &str = "::";

const MAX_TRIALS: usize = 2_000;

#[derive(Default)]
pub struct Renames {
    locked: HashSet<String>,
    ambiguous: HashSet<String>,
    gone: BTreeSet<String>,
    fresh: HashSet<String>,
    /// The old name of each new one. No two have the same.
    pub found: HashMap<String, String>,
}

/// The names that each file defines.
type Names = BTreeMap<String, String>;

impl Renames {
    /// For the digests of a new lock.
    pub fn none(names: &Names) -> Self {
        Self::between(names, names, [])
    }

    pub fn between<'a>(
        old: &Names,
        new: &Names,
        locked: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let (mut growth, mut seen) = (HashMap::<_, i64>::new(), HashSet::new());
        let mut renames = Self::default();
        for (names, step) in [(old, -1), (new, 1)] {
            for name in names.values().flat_map(|names| names.split_whitespace()) {
                *growth.entry(name.trim_start_matches('.')).or_default() += step;
                if step < 0 && !seen.insert(name) {
                    renames.ambiguous.insert(name.to_owned());
                }
            }
        }
        let with =
            |sign| growth.iter().filter(move |it| it.1.signum() == sign).map(|it| it.0.to_string());
        let locked = locked.into_iter().map(Into::into).collect();
        Self { locked, gone: with(-1).collect(), fresh: with(1).collect(), ..renames }
    }

    /// The one that the words had before any rename, if the lock has that.
    pub fn digest(&mut self, words: &[String]) -> String {
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let own = self.as_spelt(&words);
        if self.gone.is_empty() || self.locked.contains(&own) {
            return own;
        }
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for (at, word) in words.iter().enumerate().filter(|it| self.fresh.contains(*it.1)) {
            by_name.entry(word).or_default().push(at);
        }
        let by_name: Vec<_> = by_name.into_values().collect();
        // The new name may also be that of something else, such as a method of `Vec`.
        let singly: Vec<_> = by_name.iter().flatten().map(|&at| vec![at]).collect();
        self.search(&words, &by_name).or_else(|| self.search(&words, &singly)).unwrap_or(own)
    }

    /// The places in each of `groups` get one spelling.
    fn search(&mut self, words: &[&str], groups: &[Vec<usize>]) -> Option<String> {
        let is_free = |old: &&String| self.found.values().all(|taken| taken != *old);
        let spellings = |group: &Vec<usize>| {
            let new = words[group[0]];
            let old = match self.found.get(new) {
                Some(old) => vec![old],
                None => self.gone.iter().filter(is_free).collect(),
            };
            old.into_iter().cloned().chain([new.to_owned()]).collect::<Vec<_>>()
        };
        let spellings: Vec<_> = groups.iter().map(spellings).collect();
        let count = spellings.iter().fold(1, |count: usize, it| count.saturating_mul(it.len()));
        for mut trial in 0..count.min(MAX_TRIALS) {
            let mut earlier = words.to_vec();
            for (group, spellings) in groups.iter().zip(&spellings) {
                group.iter().for_each(|&at| earlier[at] = &spellings[trial % spellings.len()]);
                trial /= spellings.len();
            }
            let digest = self.as_spelt(&earlier);
            if self.locked.contains(&digest) {
                let pairs = words.iter().zip(earlier).filter(|(new, old)| *new != old);
                self.found.extend(pairs.map(|(new, old)| (new.to_string(), old.to_owned())));
                return Some(digest);
            }
        }
        None
    }

    fn as_spelt(&self, words: &[&str]) -> String {
        let is_idle = |at: usize| {
            words.get(at) == Some(&IN_MODULE) && !self.ambiguous.contains(words[at + 1])
        };
        let kept = (0..words.len()).filter(|&at| !is_idle(at) && !is_idle(at + 1));
        seal(kept.map(|at| words[at]))[..8].to_owned()
    }
}
