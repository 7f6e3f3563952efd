//! What a worker is doing, published cheaply enough to do so around every call of users' code.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::activity::{ACTIVITY_BITS, Activity};
use super::case::Case;
use crate::sync::locked;
use crate::sys::{self, Trail};

/// Written by one worker and read by the watchdog. The alignment gives it a cache line of its own.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Heartbeat {
    beat: AtomicU64,
    index: AtomicU64,
    cases: Mutex<Vec<Case>>,
}

impl Heartbeat {
    /// Gives the beat that says that the step is over.
    #[inline(always)]
    pub fn begin(&self, activity: Activity) -> u64 {
        #[cfg(feature = "switch")]
        super::bracket::turn_to(activity);
        let idle = (self.beat.load(Relaxed) | ((1 << ACTIVITY_BITS) - 1)).wrapping_add(1);
        self.beat.store(idle | activity.code(), Relaxed);
        if sys::ABORTS_UNSEEN {
            Trail::step(activity.code());
        }
        idle
    }

    /// `idle` is what `begin` gave.
    #[inline(always)]
    pub fn end(&self, idle: u64) {
        #[cfg(feature = "switch")]
        super::bracket::turn_to(Activity::Engine);
        self.beat.store(idle, Relaxed);
        if sys::ABORTS_UNSEEN {
            Trail::step(0);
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
