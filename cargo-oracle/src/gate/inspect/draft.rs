//! The lock that the tree would get, and how that differs from the one that it is held to.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::gate::baseline::Baseline;
use crate::gate::lock::{Build, Differences, Lock, settings_of};
use crate::gate::{cargo_settings, survey};
use crate::project::toml_file::TomlFile;
use crate::project::tree::Tree;
use crate::report::Place;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Check,
    Approve,
}

#[derive(Default)]
pub struct Draft {
    /// What `approve` would write.
    pub lock: Lock,
    pub differences: Differences,
    /// Every mutant is to be tried, whatever the old lock knows of it.
    pub is_fresh: bool,
    /// Whether every suite could be surveyed in full.
    pub is_whole: bool,
    /// Whether there is an ordinary test that the gate runs.
    pub has_tests: bool,
    /// The files with code that the gate's own build newly leaves out.
    pub uncompiled: BTreeSet<String>,
}

impl Draft {
    /// With all that can be compared before anything is built.
    pub fn new(baseline: &Baseline, tree: &Tree) -> Result<Self> {
        let (old, root) = (baseline.lock.as_ref(), &baseline.workspace.root);
        let mut lock = Lock::new(settings_of(&baseline.own_config));
        lock.files = survey::protected_files(baseline, tree)?;
        let frozen = old.and_then(|old| old.directive.as_ref());
        lock.directive = baseline.directive.as_ref().map(|directive| directive.freeze(frozen));
        let settings = cargo_settings::read(baseline, tree)?;
        let mut differences = Differences::default();
        if let Some(old) = old.and_then(|old| old.build.as_ref()) {
            cargo_settings::compare(&old.settings, &settings, root, &mut differences);
        }
        lock.build = Some(Build { settings, ..Build::default() });
        if let Some(old) = old {
            // The base may have been made stricter since its lock was written.
            for settings in [&old.configuration, &settings_of(&baseline.config)] {
                differences.of_settings(settings, &lock.configuration, &baseline.own_config.text);
            }
            differences.of_files(old, &lock);
            if baseline.own_lock != Some(old.hash()) {
                let what = match &baseline.own_lock {
                    Some(hash) => format!(
                        "oracle.lock is not the base's, and its hash {hash} is not in `--approved`"
                    ),
                    None => "oracle.lock is gone".to_owned(),
                };
                let place = Place::new(Lock::NAME, 1);
                let edit = "take the base's lock, or have a person approve this one";
                differences.object(None, place, what, edit);
            }
        }
        Ok(Self { lock, differences, ..Self::default() })
    }
}
