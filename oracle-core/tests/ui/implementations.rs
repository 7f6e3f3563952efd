use oracle_core::prelude::*;

fn wide(a: u16) -> u8 {
    a.to_le_bytes()[0]
}

fn long(a: u8) -> u32 {
    a.into()
}

fn pair(a: u8, b: u8) -> u8 {
    a ^ b
}

fn model(a: u8) -> u8 {
    a
}

#[differential(u8::reverse_bits)]
fn alone(a: u8) -> u8; //~ needs two implementations

#[differential]
fn only_a_body(a: u8) -> u8 { //~ needs two implementations
    a
}

#[differential(u8::reverse_bits, u8::reverse_bits)] //~ compared with itself
fn twice(a: u8) -> u8;

#[differential(model)] //~ the body has that name
fn named_like_the_body(a: u8) -> u8 {
    a
}

#[differential(model, "u8::reverse_bits")] //~ with no quotes
fn quoted(a: u8) -> u8;

#[differential(model, wide())] //~ remove the `()`
fn called(a: u8) -> u8;

#[differential(model, |a, b| a + b)] //~ must take the suite's inputs
fn closure_of_two(a: u8) -> u8;

#[differential(model, wide)] //~ mismatched types
fn other_parameter(a: u8) -> u8;

#[differential(model, long)] //~ returns `u32`, but the signature returns `u8`
fn other_output(a: u8) -> u8;

#[differential(model, pair)] //~ takes 2 arguments
fn more_parameters(a: u8) -> u8;

#[differential(model, |a| a > 0)] //~ returns `bool`, but the signature returns `u8`
fn closure_of_other_output(a: u8) -> u8;

#[differential(model, |a: u16| wide(a))] //~ type mismatch in closure arguments
fn closure_of_other_parameter(a: u8) -> u8;

#[differential(u8::try_from, wide, errors = "any")] //~ returns `u8`, but the signature returns
fn never_fails(a: u16) -> Result<u8, _>;

#[suite]
mod empty {} //~ nothing to test

#[suite]
mod only_a_signature { //~ has no implementation
    #[differential]
    fn same(a: u8) -> u8;
}

fn main() {}
