use oracle_core::prelude::*;

fn byte(u: &mut Unstructured) -> arbitrary::Result<u8> {
    u.arbitrary()
}

fn bare(_: &mut Unstructured) -> u8 {
    0
}

#[invariant]
fn misspelt(#[withn(0..9)] _a: u8) {} //~ did you mean `within`?

#[invariant]
fn unknown(#[range(0..9)] _a: u8) {} //~ expected `within`

#[invariant]
fn two_ends(#[within(0, 9)] _a: u8) {} //~ as in `#[within(0..=28)]`

#[invariant]
fn assigned(#[matching = "a"] _a: &str) {} //~ as in `#[matching(

#[invariant]
fn quoted_path(#[with("byte")] _a: u8) {} //~ as in `#[with(

#[invariant]
fn literal_strategy(#[strategy(1)] _a: u8) {} //~ as in `#[strategy(

#[invariant]
fn empty_length(#[len] _a: &str) {} //~ as in `#[len(

#[invariant]
fn editable_with_a_value(#[editable(true)] _a: u8) {} //~ as in `#[editable]`

#[invariant]
fn two_lengths(#[len(1)] #[len(2)] _a: &str) {} //~ a second `#[len]`

#[invariant]
fn two_sources(#[within(0..9)] #[with(byte)] _a: u8) {} //~ takes only one of

#[invariant]
fn unclosed_class(#[matching("[a-z")] _a: &str) {} //~ not a regular expression

#[invariant]
fn unknown_class(#[matching(r"\p{Nope}")] _a: &str) {} //~ not a regular expression

#[invariant]
fn bounded_strategy(#[len(1)] #[strategy(".*")] _a: String) {} //~ can't bound a strategy

#[invariant]
fn bounded_pattern(#[len(1)] #[matching("a*")] _a: &str) {} //~ can't bound text

#[invariant]
fn within_on_bool(#[within(false..=true)] _a: bool) {} //~ `#[within]` can't make a `bool`

#[invariant]
fn integers_for_a_float(#[within(0..9)] _a: f64) {} //~ expected a range of `f64`

#[invariant]
fn matching_on_a_number(#[matching("[0-9]")] _a: u8) {} //~ `#[matching]` can't make a `u8`

#[invariant]
fn length_of_a_number(#[len(1)] _a: u8) {} //~ does not apply to `u8`

#[invariant]
fn fractional_length(#[len(0.5..1.5)] _a: &str) {} //~ takes a `usize` or a range

#[invariant]
fn generator_of_another_type(#[with(byte)] _a: u16) {} //~ to return `Result<u16, Error>`

#[invariant]
fn generator_of_other_items(#[with(byte)] _a: &[u16]) {} //~ makes a `u8`

#[invariant]
fn generator_with_no_result(#[with(bare)] _a: u8) {} //~ to return `Result<u8, Error>`

#[invariant]
fn strategy_of_another_type(#[strategy(any::<u8>())] _a: u16) {} //~ is not a strategy that makes

#[invariant]
fn not_a_strategy(#[strategy(byte)] _a: u8) {} //~ is not a strategy that makes

fn main() {}
