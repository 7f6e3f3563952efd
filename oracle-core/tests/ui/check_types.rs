use oracle_core::prelude::*;

#[suite]
mod other_input {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[invariant]
    fn short(_: &[u8], _: &usize) {} //~ this parameter is for a `String`
}

#[suite]
mod other_output {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[invariant]
    fn short(_: &str, _: &u32) {} //~ this parameter is for a `usize`
}

#[suite]
mod other_output_by_value {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[invariant]
    fn short(_: &str, _: u32) {} //~ this parameter is for a `usize`
}

#[suite]
mod invariant_of_another_type {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[invariant]
    fn short(_: &str, _: &usize) -> Option<()> { None } //~ a check can't return
}

#[suite]
mod relation_of_another_input {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[relation]
    fn stable(_: impl Fn(&str) -> usize, _: u8) {} //~ this parameter is for a `String`
}

#[suite]
mod f_of_another_input {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[relation]
    fn stable(_: impl Fn(u8) -> usize, _: &str) {} //~ mismatched types
}

#[suite]
mod f_of_another_output {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[example]
    fn empty(_: impl Fn(&str) -> u32) {} //~ the signature has a `usize`
}

#[suite]
mod assumption_of_another_input {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[assume]
    fn short(_: u8) -> bool { true } //~ this parameter is for a `String`

    #[relation]
    fn stable(_: impl Fn(&str) -> usize, _: &str) {}
}

#[suite]
mod waiver_of_another_output {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[waive("reason")]
    fn known(_: &str, _: &usize, _: &u32) -> bool { true } //~ is for a `usize`
}

#[suite]
mod normalize_of_another_output {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[normalize]
    fn half(out: &u32) -> u32 { out / 2 } //~ this parameter is for a `usize`
}

#[suite]
mod compare_of_another_output {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[compare]
    fn same(_: &usize, _: &u32) -> bool { true } //~ this parameter is for a `usize`
}

fn main() {}
