//! What the steps of a climb cost, by the clock or by counting, and what that foretells.

use std::time::Duration;

use crate::report::Unit;

/// About what each takes in a debug build. A step is an edge of instrumented code, or a unit of fuel.
const CASE: Duration = Duration::from_micros(20);
const CALL: Duration = Duration::from_micros(3);
const ITEM: Duration = Duration::from_nanos(100);
const STEP: Duration = Duration::from_nanos(20);

fn times(price: Duration, count: u64) -> Duration {
    Duration::from_nanos((price.as_nanos() as u64).saturating_mul(count))
}

/// The time that is charged, on any machine, for so many small cases of so many steps each.
pub(super) fn of_cases(cases: u64, steps: u64) -> Duration {
    times(CASE + times(STEP, steps), cases)
}

/// The same for one large case.
pub(super) fn of_size(size: u64, unit: Unit, steps: u64) -> Duration {
    times(if matches!(unit, Unit::Calls) { CALL } else { ITEM }, size) + times(STEP, steps)
}

/// Of one ladder.
#[derive(Default)]
pub(super) struct Pace {
    /// What the last two doublings took, the earlier first, and the size of the later.
    before: [Duration; 2],
    doubled_to: u64,
}

impl Pace {
    /// Notes a step, and says whether the next may take too long. A `brief` step shows no growth.
    pub fn is_too_much(
        &mut self,
        (size, took): (u64, Duration),
        brief: Duration,
        patience: Duration,
    ) -> bool {
        let [earlier, last] = self.before;
        let has_doubled = 2 * size > 3 * self.doubled_to;
        if has_doubled {
            (self.before, self.doubled_to) = ([last, took], size);
        }
        // Two steps are asked, since a busy machine can make any one look slow or steep.
        let is_steep = has_doubled
            && took / 3 > last
            && last / 3 > earlier
            && !earlier.is_zero()
            && last > brief;
        is_steep || took > patience / 2 || (took > patience / 8 && last > patience / 64)
    }
}
