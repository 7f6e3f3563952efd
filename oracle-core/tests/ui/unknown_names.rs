// Apart from the other mistakes, since rustc hides these in a module where a macro has failed.

use oracle_core::prelude::*;

type Text = String;

#[differential(u8::reverse_bits, revers)] //~ cannot find function `revers`
fn implementation(a: u8) -> u8;

#[differential(|a| a.size(), |a| a.size() + 0)]
fn input(a: &Missing) -> usize; //~ cannot find type `Missing`

#[differential(|a| a.into(), |b| b.into())]
fn output(a: u8) -> Absent; //~ cannot find type `Absent`

#[invariant]
fn later_argument(#[within(0..limit)] a: u8, limit: u8) -> bool { //~ cannot find value `limit`
    a < limit
}

#[suite]
mod no_use_super {
    #[differential(|text| text.len(), |text| text.bytes().count())]
    fn length(text: &Text) -> usize; //~ cannot find type `Text`
}

fn main() {}
