//! The ways in which one case can fail, and when two failures count as the same.

use std::sync::Arc;

use super::harness::Harness;
use crate::call::activity::Activity;
use crate::call::panic::{Panic, Thrown};
use crate::report::FindingKind;
use crate::suite::outline::{DIFFERENTIAL, Outline, Role};
use crate::sys::Death;

/// What tells one bug from another. A run reports each key once, and shrinking keeps to it.
///
/// Of the keys of one case, the first in this order gives the headline.
///
/// Sides are places in the harness: the implementations, and then the mutant if there is one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Key {
    /// It hung, or ended the process that it was tried in.
    Died {
        activity: Activity,
        death: Death,
        /// `file:line`, if it was in C.
        location: Option<Arc<str>>,
    },
    /// An assumption, a waiver or the comparison panicked.
    Broken {
        activity: Activity,
        location: Option<Arc<str>>,
    },
    Panic {
        side: usize,
        location: Option<Arc<str>>,
    },
    Divergence {
        /// The sides that disagree, with no waiver.
        pairs: Vec<(usize, usize)>,
        /// The sides that returned `Err`.
        errs: Vec<usize>,
        /// Nothing else failed, so this is not a bug that a check has already shown.
        alone: bool,
    },
    /// With the location of the assertion, if it failed by panicking.
    Check {
        item: usize,
        side: usize,
        location: Option<Arc<str>>,
        /// If it is an invariant of a spec, another spec that accepts the output.
        accepted_by: Option<usize>,
    },
    /// A side disagrees with itself.
    Unsteady {
        side: usize,
    },
    /// A mutant diverged, and this waiver covered it.
    Waived {
        item: usize,
    },
    /// A mutant's output differed in a suite that compares nothing.
    Uncompared,
}

/// What tells one difference between specs from another, whoever's output showed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Split {
    /// The invariant that rejects the output.
    pub item: usize,
    pub accepted_by: usize,
}

impl Split {
    /// Of the spec that accepts, and the one that rejects.
    pub fn names(self, outline: &Outline) -> [String; 2] {
        let rejects = outline.spec_of(self.item).map(|spec| spec.name.clone());
        [outline.specs[self.accepted_by].name.clone(), rejects.unwrap_or_default()]
    }
}

impl Key {
    pub fn split(&self) -> Option<Split> {
        match *self {
            Key::Check { item, accepted_by: Some(accepted_by), .. } => {
                Some(Split { item, accepted_by })
            }
            _ => None,
        }
    }

    pub fn death(&self) -> Option<Death> {
        if let Key::Died { death, .. } = self { Some(*death) } else { None }
    }

    /// Whether `other` is this failure, or a simpler form of it.
    pub fn admits(&self, other: &Key) -> bool {
        match (self, other) {
            (
                Key::Divergence { pairs, errs, alone },
                Key::Divergence { pairs: other_pairs, errs: other_errs, alone: other_alone },
            ) => {
                // Where two bugs overlap, more sides disagree than either bug accounts for.
                let fewer = other_pairs.len() < pairs.len()
                    && other_pairs.iter().all(|pair| pairs.contains(pair));
                (fewer || (pairs == other_pairs && errs == other_errs)) && (*other_alone || !alone)
            }
            _ => self == other,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub key: Key,
    /// What the check returned, if it said more than `false`.
    pub message: String,
    pub panic: Option<Arc<Panic>>,
    /// The relation whose call panicked.
    pub caller: Option<usize>,
    /// Rust that shows it, if the input is a sequence of calls.
    pub script: Option<String>,
}

impl Fault {
    pub fn new(key: Key) -> Fault {
        Fault { key, message: String::new(), panic: None, caller: None, script: None }
    }

    /// Whether it is the panic of a thread or a task.
    pub fn is_stray(&self) -> bool {
        self.panic.as_ref().is_some_and(|panic| panic.is_stray)
    }

    pub fn panicked(panic: Arc<Panic>, key: impl FnOnce(Option<Arc<str>>) -> Key) -> Fault {
        let key = key(panic.location.clone());
        Fault { panic: Some(panic), ..Fault::new(key) }
    }
}

/// The first of `faults` that counts as `key`.
pub(crate) fn find<'a>(faults: &'a [Fault], key: &Key) -> Option<&'a Fault> {
    faults.iter().find(|fault| key.admits(&fault.key))
}

/// The fault, if this is how a side's worker died.
pub(crate) fn of_dead_worker(side: usize, thrown: &Thrown) -> Option<Fault> {
    let Thrown::Panic(panic) = thrown else { return None };
    let death = panic.remote.as_ref()?.death?;
    Some(Fault::panicked(panic.clone(), |location| Key::Died {
        activity: Activity::Call(side),
        death,
        location: location.filter(|location| !location.is_empty()),
    }))
}

/// The check that `key` is a failure of, if it is one.
pub(crate) fn check_name<'a>(harness: &'a Harness, key: &Key) -> Option<&'a str> {
    match key {
        Key::Divergence { .. } => Some(DIFFERENTIAL),
        Key::Check { item, .. } => Some(&harness.outline.items[*item].name),
        _ => None,
    }
}

/// The kind of a fault, the name of what failed, and the side that it failed for.
pub(crate) fn identify(harness: &Harness, fault: &Fault) -> (FindingKind, String, Option<String>) {
    let outline = &harness.outline;
    let name = |side: &usize| harness.sides[*side].name.clone();
    // A property's one side is the check itself.
    let blamed = |side| outline.property.is_none().then(|| name(side));
    match &fault.key {
        Key::Died { activity, death, .. } => {
            let side = if let Activity::Call(side) = activity { blamed(side) } else { None };
            (kind_of(*death), harness.culprit(*activity).0, side)
        }
        Key::Panic { side, location } => {
            let is_own = location
                .as_ref()
                .is_some_and(|at| at.starts_with(&crate::sys::slashed(outline.file.as_ref())));
            let asserted = outline.property.is_some_and(|property| property.asserts && is_own)
                && !fault.is_stray();
            (
                if asserted { FindingKind::Invariant } else { FindingKind::Panic },
                name(side),
                blamed(side),
            )
        }
        Key::Check { item, side, .. } => {
            let kind = match outline.items[*item].role {
                _ if fault.key.split().is_some() => FindingKind::SpecDisagreement,
                Role::Relation => FindingKind::Relation,
                Role::Example => FindingKind::Example,
                _ => FindingKind::Invariant,
            };
            (kind, outline.items[*item].name.clone(), blamed(side))
        }
        Key::Broken { activity, .. } => (FindingKind::Panic, harness.culprit(*activity).0, None),
        Key::Unsteady { side } => (FindingKind::Nondeterminism, name(side), blamed(side)),
        Key::Divergence { .. } | Key::Waived { .. } | Key::Uncompared => {
            (FindingKind::Divergence, DIFFERENTIAL.to_owned(), None)
        }
    }
}

fn kind_of(death: Death) -> FindingKind {
    if death == Death::Hang { FindingKind::Hang } else { FindingKind::Abort }
}

/// Shards' reports store this, and fuzzing names files by it, so it must not follow a renaming.
impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Key::Died { activity, death, location } => {
                let at = location.as_ref().map(|at| format!(", location: {at:?}"));
                let (activity, death, at) = (activity.id(), death.id(), at.unwrap_or_default());
                write!(f, "Died {{ activity: {activity}, death: {death}{at} }}")
            }
            Key::Broken { activity, location } => {
                write!(f, "Broken {{ activity: {}, location: {location:?} }}", activity.id())
            }
            Key::Panic { side, location } => {
                write!(f, "Panic {{ side: {side}, location: {location:?} }}")
            }
            Key::Divergence { pairs, errs, alone } => {
                write!(f, "Divergence {{ pairs: {pairs:?}, errs: {errs:?}, alone: {alone} }}")
            }
            Key::Check { item, side, location, accepted_by } => write!(
                f,
                "Check {{ item: {item}, side: {side}, location: {location:?}, \
                 accepted_by: {accepted_by:?} }}"
            ),
            Key::Unsteady { side } => write!(f, "Unsteady {{ side: {side} }}"),
            Key::Waived { item } => write!(f, "Waived {{ item: {item} }}"),
            Key::Uncompared => f.write_str("Uncompared"),
        }
    }
}
