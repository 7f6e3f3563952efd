use csscolorparser::parse;
use oracle_core::prelude::*;

#[invariant]
pub fn a_colour_prints_as_what_parses_to_it(text: &str) -> bool {
    let Ok(colour) = parse(text) else { return true };
    parse(&colour.to_hex_string()).is_ok_and(|again| again.rgba_u8() == colour.rgba_u8())
}
