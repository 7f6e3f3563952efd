//! Goes up each ladder of sizes for as long as the sides can take it.
//!
//! What a step cost, in time and in stack, foretells the next. So a ladder can end before a slow or
//! recursive side is harmed. Where work is counted, a step is charged a time that follows from its
//! counts, and the clock only guards against a side that takes far longer than that.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::guide::Guide;
use super::ladders::{Ladder, Ladders, Priority};
use super::pace::{self, Pace};
use crate::call::case::{Case, Origin};
use crate::engine::search::feedback::Watch;
use crate::engine::search::source::Source;
use crate::engine::search::tally::Tally;
use crate::engine::watchdog::STACK_SIZE;
use crate::generate::Recipe;
use crate::report::{Largest, Limit, Unit};
use crate::sys::{Death, StackMark};

/// The least time to wait for a call.
const PATIENCE: Duration = Duration::from_secs(2);

/// The clock ends a ladder only at a step that took this many times what it was charged. It ends the
/// climb only when that has too, and the grace besides.
const FAR_OFF: u32 = 8;
const GRACE: Duration = Duration::from_secs(4);

/// Every ladder starts below this, so some step is always taken.
const LEAST_CEILING: usize = 256;

const PASSES_IN_VAIN: usize = 3;

struct Ascent {
    ladder: Ladder,
    stack: StackMark,
    /// The step under way: its size, and when it began.
    step: Option<(u64, Unit, Instant)>,
    charged: Pace,
    timed: Pace,
}

pub(super) struct Climb {
    ladders: Ladders,
    ascent: Option<Ascent>,
    /// Those that are left, since a suite of few cases wants few more.
    indices: Range<u64>,
    began: Instant,
    /// What the steps since then were charged, if work is counted.
    charged: Option<Duration>,
    /// The largest size to try, once the clock has ended a ladder although work is counted.
    ceiling: usize,
    /// On the generated cases, or else the time for going further.
    spent: Duration,
    has_failed: bool,
    /// Every input so far was cut down by its generator.
    is_bounded: bool,
    /// Its limit is `Failure` until its ladder has ended otherwise.
    largest: Option<Largest>,
}

impl Climb {
    pub fn new(ladders: Ladders, indices: Range<u64>, spent: Duration, counts: bool) -> Climb {
        Climb {
            ladders,
            ascent: None,
            indices,
            began: Instant::now(),
            charged: counts.then_some(Duration::ZERO),
            ceiling: usize::MAX,
            spent,
            has_failed: false,
            is_bounded: true,
            largest: None,
        }
    }

    /// Goes on for this much more time, on higher ladders. False if there is no point in that.
    pub fn go_further(&mut self, time: Duration, counts: bool) -> bool {
        self.ladders.go_further();
        (self.began, self.spent, self.indices.end) = (Instant::now(), time, u64::MAX);
        self.charged = counts.then_some(Duration::ZERO);
        let has_harmed = |it: &Largest| matches!(it.limit, Limit::Hang | Limit::Memory);
        !self.has_failed && !time.is_zero() && !self.largest.as_ref().is_some_and(has_harmed)
    }

    /// How long to wait for a call. A ladder ends well before its steps take that long.
    pub fn patience(&self) -> Duration {
        PATIENCE.max(self.spent) * if self.charged.is_some() { 2 } else { 1 }
    }

    pub fn largest(&self) -> Option<Largest> {
        self.largest.clone()
    }

    /// Ends the ladder, whose last step was too much for a side.
    pub fn give_up(&mut self, death: Death) {
        self.end_ladder(match death {
            Death::StackOverflow => Limit::Stack,
            Death::OutOfMemory => Limit::Memory,
            _ => Limit::Hang,
        });
    }

    /// The limit to report is the one met at the largest size. But a hang may be a bug.
    fn end_ladder(&mut self, limit: Limit) {
        self.ascent = None;
        let is_news =
            |largest: &&mut Largest| largest.limit == Limit::Failure || limit == Limit::Hang;
        self.largest.iter_mut().filter(is_news).for_each(|largest| largest.limit = limit);
    }

    /// Whether what looked like a collection inside a generator's value was none, or has a bound.
    fn has_no_room(&self) -> bool {
        self.is_bounded && self.ladders.has_opaque && self.ladders.passes_done() >= PASSES_IN_VAIN
    }

    fn next_input(&mut self) -> Option<Recipe> {
        while !self.has_failed && !self.has_no_room() {
            let began = Instant::now();
            let Some(Ascent { ladder, step, .. }) = &mut self.ascent else {
                let (ladder, stack) = (self.ladders.next()?, StackMark::at(STACK_SIZE / 6));
                let (charged, timed) = Default::default();
                self.ascent = Some(Ascent { ladder, stack, step: None, charged, timed });
                continue;
            };
            let Some(size) = ladder.sizes.pop() else {
                self.end_ladder(self.ladders.steps.map_or(Limit::Top, |_| Limit::Declared));
                continue;
            };
            let allowed = allowance(ladder.priority, self.spent);
            let elapsed = began - self.began;
            let used = self.charged.unwrap_or(elapsed);
            if used > allowed || elapsed > GRACE + used * FAR_OFF || self.indices.is_empty() {
                self.end_ladder(Limit::Time);
                break;
            }
            if size > self.ceiling {
                self.end_ladder(Limit::Time);
                continue;
            }
            if let Some((parts, unit)) = self.ladders.input(ladder, size) {
                *step = Some((size as u64, unit, began));
                return Some(Recipe::Parts(parts.into()));
            }
            self.end_ladder(Limit::Declared);
        }
        None
    }
}

/// Until when a ladder may go on, given what the generated cases took.
fn allowance(priority: Priority, spent: Duration) -> Duration {
    match priority {
        Priority::First => PATIENCE.max(spent),
        Priority::FirstPass => Duration::from_millis(250).max(spent / 2),
        Priority::Later => Duration::from_millis(100).max(spent / 3),
        Priority::Further => spent,
    }
}

impl Source for Climb {
    fn next_batch(&mut self, cases: &mut Vec<Case>, _: &mut Tally) -> bool {
        let Some(recipe) = self.next_input() else { return false };
        *cases = vec![Case { index: self.indices.start, origin: Origin::Generated, recipe }];
        self.indices.start += 1;
        true
    }

    fn hear(&mut self, tally: &Tally) {
        let (patience, brief) = (self.patience(), allowance(Priority::Later, self.spent) / 64);
        let Some(ascent) = &mut self.ascent else { return };
        let Some((size, unit, began)) = ascent.step.take() else { return };
        if let Some(death) = tally.watched.exhausted {
            return self.give_up(death);
        }
        // A generator of the user's may have cut the input down.
        let is_cut = tally.watched.printed.is_some_and(|printed| printed < size);
        let is_refused = is_cut || tally.refused() > 0;
        self.is_bounded &= is_cut;
        if !is_refused && self.largest.as_ref().is_none_or(|largest| largest.size < size) {
            self.largest = Some(Largest { size, unit, limit: Limit::Failure });
        }
        let took = began.elapsed();
        let is_too_much = match &mut self.charged {
            None => ascent.timed.is_too_much((size, took), brief, patience),
            Some(charged) => {
                let cost = pace::of_size(size, unit, tally.watched.steps);
                *charged += cost;
                let is_dear = ascent.charged.is_too_much((size, cost), brief, patience / 2);
                let is_late = ascent.timed.is_too_much((size, took), PATIENCE / 128, patience)
                    && took > cost * FAR_OFF;
                if is_late {
                    self.ceiling = LEAST_CEILING.max(size as usize / 4);
                }
                is_dear || is_late
            }
        };
        self.has_failed = tally.failed > 0;
        if self.has_failed || ascent.ladder.sizes.is_empty() {
        } else if is_refused {
            self.end_ladder(Limit::Declared);
        } else if ascent.stack.is_passed() {
            self.end_ladder(Limit::Stack);
        } else if is_too_much {
            self.end_ladder(Limit::Time);
        }
    }

    fn next_index(&self) -> u64 {
        self.indices.start
    }

    fn workers(&self) -> usize {
        1
    }

    fn watch(&self) -> Option<Watch> {
        let recorder = Guide::get().map(|guide| &guide.recorder);
        let (measures, counts) = (self.ladders.has_opaque, self.charged.is_some());
        Some(Watch::Size { measures, counts, recorder })
    }
}
