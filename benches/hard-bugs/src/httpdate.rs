use std::time::SystemTime;

use httpdate::{HttpDate, fmt_http_date};
use oracle_core::prelude::*;

#[invariant]
pub fn a_date_prints_as_its_time_does(text: &str) -> bool {
    let Ok(date) = text.parse::<HttpDate>() else { return true };
    date.to_string() == fmt_http_date(SystemTime::from(date))
}
