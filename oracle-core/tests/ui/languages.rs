use oracle_core::prelude::*;

#[derive(Arbitrary, Clone, Debug, PartialEq)]
struct Bare(u8);

#[derive(Arbitrary, Clone, Debug, PartialEq, serde::Serialize)]
struct OneWay(u8);

#[differential(u8::min, python = "min.py")] //~ write this as `python = "file.py:function"`
fn no_function(a: u8, b: u8) -> u8;

#[differential(u8::min, command = "")] //~ write this as `command = "program args"`
fn no_program(a: u8, b: u8) -> u8;

#[differential(u8::min, pyton = "a.py:f")] //~ did you mean `python`?
fn misspelt(a: u8, b: u8) -> u8;

#[differential(node = "a.mjs:f", node = "a.mjs:f")] //~ listed twice
fn twice(a: u8) -> u8;

#[invariant(python = "a.py:f")] //~ those go in `#[differential(…)]`
fn property(a: u8) -> bool {
    a > 0
}

#[differential(u8::default, python = "a.py:Counter")] //~ not a trait
trait Counter {
    fn get(&self) -> u8;
}

#[differential(str::trim, python = "builtins:str.strip")]
fn borrows(text: &str) -> &str; //~ can't borrow

#[differential(|bare: &Bare| bare.0, python = "a.py:f")]
fn unsent(bare: &Bare) -> u8; //~ can't be sent to another language

#[differential(Bare, python = "a.py:f")]
fn unreceived(a: u8) -> Bare; //~ can't come from another language

#[differential(str::parse, python = "builtins:int")]
fn no_error(text: &str) -> Result<u8, std::num::ParseIntError>; //~ can't come from another language

#[differential(|_| (), python = "a.py:f")]
fn not_back(value: &mut OneWay); //~ sends back what it leaves

#[differential(u8::min, u8::max, c_flags = "-O2")] //~ is for an implementation in C
fn no_c(a: u8, b: u8) -> u8;

#[differential(u8::min, c = "a.c:f", c_include = 1.0)] //~ takes strings
fn no_strings(a: u8, b: u8) -> u8;

#[differential(u8::checked_add, c = "a.c:f")]
fn no_such_type(a: u8, b: u8) -> Option<u8>; //~ can't cross to C

#[differential(|_| 0, c = "a.c:f")]
fn no_such_argument(letter: char) -> u8; //~ can't cross to C

fn main() {}
