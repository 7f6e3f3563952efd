use oracle_core::prelude::*;

const NAME: &str = "name";

#[differential(u8::min, Ord::min, case = 10)] //~ did you mean `cases`?
fn misspelt(a: u8, b: u8) -> u8;

#[differential(u8::min, Ord::min, iterations = 10)] //~ the options are
fn unknown(a: u8, b: u8) -> u8;

#[differential(u8::min, Ord::min, cases = 1, cases = 2)] //~ is given twice
fn twice(a: u8, b: u8) -> u8;

#[differential(u8::min, Ord::min, cases(10))] //~ write this as `cases = …`
fn as_a_call(a: u8, b: u8) -> u8;

#[differential(u8::min, Ord::min, cases: 10)] //~ expected `,`
fn with_a_colon(a: u8, b: u8) -> u8;

#[differential(u8::min, Ord::min, cases = "many")] //~ a whole number of 0 or more
fn text_for_a_number(a: u8, b: u8) -> u8;

#[differential(u8::min, Ord::min, seed = -1)] //~ a whole number of 0 or more
fn negative(a: u8, b: u8) -> u8;

#[differential(u8::min, Ord::min, threads = 0)] //~ a whole number of 1 or more
fn no_threads(a: u8, b: u8) -> u8;

#[differential(u8::min, Ord::min, cases = NAME)] //~ takes a whole number
fn constant_of_another_type(a: u8, b: u8) -> u8;

#[differential(u8::min, Ord::min, timeout = 10)] //~ a time above zero
fn no_unit(a: u8, b: u8) -> u8;

#[differential(u8::min, Ord::min, timeout = "0s")] //~ a time above zero
fn no_time(a: u8, b: u8) -> u8;

#[differential(u8::min, Ord::min, tolerance = -0.1)] //~ a number of 0 or more
fn negative_tolerance(a: u8, b: u8) -> u8;

#[differential(u8::min, Ord::min, tolerance = NAME)] //~ takes a float
fn tolerance_of_another_type(a: u8, b: u8) -> u8;

#[differential(u8::min, Ord::min, errors = "all")] //~ takes only "any"
fn errors(a: u8, b: u8) -> u8;

#[differential(u8::min, Ord::min, panics = true)] //~ takes only "agree"
fn panics(a: u8, b: u8) -> u8;

#[differential(u8::min, Ord::min, data = 1)] //~ takes a path
fn data(a: u8, b: u8) -> u8;

#[differential(u8::min, Ord::min, allow = mostly_err)] //~ as in `allow(mostly_err)`
fn allow_assigned(a: u8, b: u8) -> u8;

#[differential(u8::min, Ord::min, allow("mostly_err"))] //~ expected `constant_output`
fn allow_quoted(a: u8, b: u8) -> u8;

#[differential(u8::min, Ord::min, allow(mostly_errors))] //~ can't be allowed
fn allow_unknown(a: u8, b: u8) -> u8;

#[differential(u8::min, Ord::min, crate = "oracle_core")] //~ a path with no quotes
fn quoted_crate(a: u8, b: u8) -> u8;

#[invariant(tolerance = 0.1)] //~ is about comparing outputs
fn nothing_to_compare(a: f64) -> bool {
    a >= 0.0
}

#[invariant(u8::min)] //~ expected an option
fn implementation_for_an_option(a: u8) -> bool {
    a > 0
}

#[differential(drop, |_| (), errors = "any")] //~ needs a signature that returns a `Result`
fn nothing_returned(a: u8);

#[suite(tolerance = 0.1)] //~ `tolerance` would do nothing
mod tolerance_and_compare {
    #[differential(f64::abs, |x| x.max(-x))]
    fn abs(x: f64) -> f64;

    #[compare]
    fn same(a: &f64, b: &f64) -> bool {
        a == b
    }
}

fn main() {}
