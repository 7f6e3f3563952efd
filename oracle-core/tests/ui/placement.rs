use oracle_core::prelude::*;

#[differential(u8::min, Ord::min)]
struct OnAStruct; //~ goes on a function

#[invariant]
trait OnATrait { //~ goes on a function
    fn push(&mut self, #[within(0..9)] item: u8);
}

#[invariant]
mod on_a_module { //~ a module takes `#[suite]`
    pub fn helper() {}
}

#[suite] //~ goes on a module
fn on_a_function(#[within(0..9)] a: u8) -> bool {
    a < 9
}

#[invariant]
fn without_a_body(a: u8) -> bool; //~ needs a body

#[invariant]
#[test] //~ remove `#[test]`
fn also_a_test(a: u8) -> bool {
    a > 0
}

impl OnAStruct {
    #[invariant]
    fn method(&self, a: u8) -> bool { //~ is not a method
        a > 0
    }
}

#[implementation] //~ only works in a suite
fn stray_implementation(#[within(0..9)] a: u8) -> u8 {
    a
}

#[relation] //~ only works in a suite
fn stray_relation() {}

#[example] //~ only works in a suite
fn stray_example() {}

#[assume] //~ only works in a suite
fn stray_assumption() {}

#[normalize] //~ only works in a suite
fn stray_normalize() {}

#[compare] //~ only works in a suite
fn stray_compare() {}

#[waive("reason")] //~ only works in a suite
fn stray_waiver() {}

#[mutant(caught_by(differential))] //~ only works in a suite
fn stray_mutant() {}

/// What a mistaken item would have declared is still there.
pub fn no_further_errors(_: OnAStruct, _: &dyn OnATrait) {
    on_a_module::helper();
    let _ = (on_a_module::suite(), without_a_body_suite(), on_a_function(0), stray_mutant());
}

fn main() {}
