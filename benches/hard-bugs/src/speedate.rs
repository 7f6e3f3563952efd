use oracle_core::prelude::*;
use speedate::Time;

#[invariant]
pub fn a_time_prints_as_what_parses_to_it(text: &str) -> bool {
    let Ok(time) = Time::parse_str(text) else { return true };
    Time::parse_str(&time.to_string())
        .is_ok_and(|again| format!("{again:?}") == format!("{time:?}"))
}
