//! Suites, and items of them, that only some systems have.
//!
//! The lock has the `cfg` of each. On a system that does not meet it, the gate does not miss it, and
//! `approve` keeps it. The tree can't claim that for itself: a new `cfg` makes a suite go missing.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::declared::is_declared;
use super::lock::{APPROVE_OR_RESTORE, Differences, Kind, Lock, LockedSuite, Surveyed};
use crate::cargo::Toolchain;
use crate::error::Result;
use crate::report::DIFFERENTIAL;
use crate::source::cfg::excludes;

/// The key that stands for all of a suite.
pub const WHOLE: &str = "suite";

/// Once it is approved, a new `cfg` excuses every other system, so the approver must see it.
pub fn object(id: &str, old: &LockedSuite, now: &Surveyed, differences: &mut Differences) {
    for (key, condition) in &now.suite.systems {
        if old.systems.get(key) != Some(condition) && (key == WHOLE || old.items.contains_key(key))
        {
            let part = if key == WHOLE { "the suite".into() } else { format!("`{key}`") };
            let what = format!("{part} is now checked only on systems with `cfg({condition})`");
            differences.object(Some(id), now.place.clone(), what, APPROVE_OR_RESTORE);
        }
    }
}

/// What a lock has that this system lacks.
#[derive(Default)]
pub struct Elsewhere {
    /// Each whole suite's condition, by its id.
    pub suites: BTreeMap<String, String>,
    /// The suites that have such items, without them.
    pub trimmed: BTreeMap<String, LockedSuite>,
    /// The ids of the mutants that such a suite or item has caught.
    pub catches: HashSet<String>,
}

impl Elsewhere {
    pub fn of(lock: &Lock, root: &Path) -> Result<Self> {
        let mut elsewhere = Self::default();
        for (id, suite) in lock.suites.iter().filter(|it| !it.1.systems.is_empty()) {
            if !is_declared(id, &root.join(&suite.file)) {
                continue;
            }
            let (here, mut trimmed) = (Toolchain::find()?.cfg()?, suite.clone());
            let is_absent =
                |text: &String| syn::parse_str(text).is_ok_and(|it| excludes(&it, here));
            if let Some(condition) = suite.systems.get(WHOLE).filter(|it| is_absent(it)) {
                elsewhere.suites.insert(id.clone(), condition.clone());
                elsewhere
                    .catches
                    .extend(suite.witnesses.values().flat_map(|it| it.keys().cloned()));
                continue;
            }
            for (key, _) in suite.systems.iter().filter(|it| is_absent(it.1)) {
                trimmed.items.remove(key);
                let check = match Kind::of_key(key) {
                    Some(Kind::Implementation) => DIFFERENTIAL,
                    _ => key.split_once(' ').map_or("", |it| it.1),
                };
                for caught in trimmed.witnesses.values_mut() {
                    caught.values_mut().for_each(|catch| catch.0.retain(|it| it != check));
                    let lost = caught.iter().filter(|it| it.1.0.is_empty());
                    elsewhere.catches.extend(lost.map(|it| it.0.clone()));
                    caught.retain(|_, catch| !catch.0.is_empty());
                }
            }
            if trimmed != *suite {
                elsewhere.trimmed.insert(id.clone(), trimmed);
            }
        }
        Ok(elsewhere)
    }

    /// Gives `new` what `old` had for other systems.
    pub fn carry_over(&self, old: &Lock, new: &mut Lock) {
        for id in self.suites.keys() {
            new.suites.entry(id.clone()).or_insert_with(|| old.suites[id].clone());
        }
        for (id, trimmed) in &self.trimmed {
            let (old, Some(new)) = (&old.suites[id], new.suites.get_mut(id)) else { continue };
            for (key, item) in old.items.iter().filter(|it| !trimmed.items.contains_key(it.0)) {
                if !new.items.contains_key(key) {
                    new.items.insert(key.clone(), item.clone());
                    new.systems.insert(key.clone(), old.systems[key].clone());
                }
            }
            for (witness, caught) in &old.witnesses {
                for (mutant, catch) in
                    caught.iter().filter(|it| !trimmed.witnesses[witness].contains_key(it.0))
                {
                    let kept = new.witnesses.entry(witness.clone()).or_default();
                    kept.entry(mutant.clone()).or_insert_with(|| catch.clone());
                }
            }
        }
    }
}
