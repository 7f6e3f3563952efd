//! What variations give with no mutant active. Mutants that the same cases reach get the same
//! variations, so a worker need run the original on each only once.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use crate::call::case::Case;
use crate::generate::{Part, Recipe};
use crate::sync::locked;

/// Then it starts again, so that memory does not grow with the mutants.
const MOST: usize = 50_000;

/// A case's fuel, and the digest of each side's output.
type Baseline = (u64, Arc<[u64]>);

#[derive(Default)]
pub(super) struct Originals(Mutex<HashMap<u64, Baseline>>);

impl Originals {
    pub fn get(&self, case: &Case) -> Option<Baseline> {
        locked(&self.0).get(&key(case)?).cloned()
    }

    pub fn keep(&self, case: &Case, baseline: Baseline) {
        let mut all = locked(&self.0);
        if all.len() == MOST {
            all.clear();
        }
        key(case).map(|key| all.insert(key, baseline));
    }
}

fn key(case: &Case) -> Option<u64> {
    let (Recipe::Parts(parts), mut hasher) = (&case.recipe, DefaultHasher::new()) else {
        return None;
    };
    for part in parts.iter() {
        let Part::Bytes(bytes) = part else { return None };
        bytes.hash(&mut hasher);
    }
    Some(hasher.finish())
}
