//! What a worker is doing, published cheaply enough to do so around every call of users' code.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::case::Case;
use super::panic::Thrown;
use crate::sync::locked;

/// Whose code is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Activity {
    Engine,
    Generate,
    /// `Debug`, `Serialize` or `Drop`.
    Handle,
    Compare,
    /// An implementation, by its place in the line-up.
    Call(usize),
    /// A check, assumption or waiver, by its place in the outline.
    Item(usize),
}

/// A beat is a count of steps above an activity, so that no two steps look the same.
const ACTIVITY_BITS: u32 = 24;

impl Activity {
    #[inline(always)]
    pub fn code(self) -> u64 {
        match self {
            Activity::Engine => 0,
            Activity::Generate => 1,
            Activity::Handle => 2,
            Activity::Compare => 3,
            Activity::Call(side) => 4 + 2 * side as u64,
            Activity::Item(item) => 5 + 2 * item as u64,
        }
    }

    pub fn of_beat(beat: u64) -> Activity {
        match (beat % (1 << ACTIVITY_BITS)) as usize {
            0 => Activity::Engine,
            1 => Activity::Generate,
            2 => Activity::Handle,
            3 => Activity::Compare,
            code if code % 2 == 0 => Activity::Call((code - 4) / 2),
            code => Activity::Item((code - 5) / 2),
        }
    }
}

/// Written by one worker and read by the watchdog. The alignment gives it a cache line of its own.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Pulse {
    beat: AtomicU64,
    index: AtomicU64,
    cases: Mutex<Vec<Case>>,
}

impl Pulse {
    /// Gives the beat that says that the step is over.
    #[inline(always)]
    pub fn begin(&self, activity: Activity) -> u64 {
        #[cfg(feature = "switch")]
        super::bracket::turn_to(activity);
        let idle = (self.beat.load(Relaxed) | ((1 << ACTIVITY_BITS) - 1)).wrapping_add(1);
        self.beat.store(idle | activity.code(), Relaxed);
        idle
    }

    /// Runs users' code: watched for a hang, and with whatever it throws caught.
    #[inline(always)]
    pub fn guard<T>(&self, activity: Activity, run: impl FnOnce() -> T) -> Result<T, Thrown> {
        let idle = self.begin(activity);
        let result = catch_unwind(AssertUnwindSafe(run));
        #[cfg(feature = "switch")]
        super::bracket::turn_to(Activity::Engine);
        self.beat.store(idle, Relaxed);
        match result {
            Ok(value) => Ok(value),
            Err(payload) => Err(Thrown::from_payload(payload)),
        }
    }

    /// Says which cases are in hand, starting with the first.
    pub fn take_up(&self, cases: &[Case]) {
        // Of a stretch of generated cases, the first gives the others.
        let is_stretch = matches!(cases, [first, .., last] if first.recipe.is_fresh() && last.index.wrapping_sub(first.index) == cases.len() as u64 - 1);
        cases[..if is_stretch { 1 } else { cases.len() }].clone_into(&mut locked(&self.cases));
        self.turn_to(cases.first().map_or(0, |case| case.index));
    }

    #[inline(always)]
    pub fn turn_to(&self, index: u64) {
        self.index.store(index, Relaxed);
    }

    pub fn beat(&self) -> u64 {
        self.beat.load(Relaxed)
    }

    pub fn index(&self) -> u64 {
        self.index.load(Relaxed)
    }

    pub fn cases(&self) -> Vec<Case> {
        locked(&self.cases).clone()
    }

    pub fn case(&self) -> Option<Case> {
        let (cases, index) = (locked(&self.cases), self.index());
        match &cases[..] {
            [first] if first.index < index => first.later(index - first.index),
            all => all.iter().find(|case| case.index == index).cloned(),
        }
    }
}
