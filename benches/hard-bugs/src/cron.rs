use cron::Schedule;
use oracle_core::prelude::*;

#[invariant]
pub fn a_schedule_prints_as_what_parses_to_it(text: &str) -> bool {
    let Ok(schedule) = text.parse::<Schedule>() else { return true };
    schedule.to_string().parse::<Schedule>().is_ok_and(|again| again.timeunitspec_eq(&schedule))
}
