use oracle_core::prelude::*;

#[suite]
mod invariant_without_output {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[invariant]
    fn short(_: &str) {} //~ the inputs and then the output
}

#[suite]
mod invariant_without_inputs {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[invariant]
    fn short(_: &usize) {} //~ the inputs and then the output
}

#[suite]
mod output_first {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[invariant]
    fn short(_: &usize, _: &str) {} //~ the inputs and then the output
}

#[suite]
mod output_of_an_in_place_sort {
    #[differential(<[u8]>::sort, <[u8]>::sort_unstable)]
    fn sort(items: &mut [u8]);

    #[invariant]
    fn sorted(_: &[u8]) {} //~ `(items: &[u8], out: &Vec<u8>)`
}

#[suite]
mod relation_without_f {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[relation]
    fn stable(_: &str) {} //~ the implementation and then the inputs
}

#[suite]
mod f_last {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[relation]
    fn stable(_: &str, _: impl Fn(&str) -> usize) {} //~ the implementation and then
}

#[suite]
mod f_as_a_pointer {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[relation]
    fn stable(_: fn(&str) -> usize, _: &str) {} //~ write `impl Fn(&str) -> usize`
}

#[suite]
mod f_of_two {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[relation]
    fn stable(_: impl Fn(&str, &str) -> usize, _: &str) {} //~ write `impl Fn(&str)
}

#[suite]
mod f_without_output {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[example]
    fn empty(_: impl Fn(&str)) {} //~ write `impl Fn(&str) -> usize`
}

#[suite]
mod example_with_inputs {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[example]
    fn empty(_: impl Fn(&str) -> usize, _: &str) {} //~ only the implementation
}

#[suite]
mod assumption_with_output {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[assume]
    fn short(_: &str, _: &usize) -> bool { true } //~ the suite's inputs
}

#[suite]
mod assumption_that_asserts {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[assume]
    fn short(_: &str) {} //~ must return `bool`
}

#[suite]
mod waiver_with_one_output {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[waive("reason")]
    fn known(_: &str, _: &usize) -> bool { true } //~ may then take two outputs
}

#[suite]
mod waiver_of_another_type {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[waive("reason")]
    fn known(_: &str) -> Option<u8> { None } //~ must return `bool`
}

#[suite]
mod normalize_with_inputs {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[normalize]
    fn half(_: &str, out: &usize) -> usize { out / 2 } //~ only the output
}

#[suite]
mod normalize_in_place {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[normalize]
    fn half(out: &mut usize) { *out /= 2 } //~ what is to be compared
}

#[suite]
mod compare_with_one {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[compare]
    fn same(_: &usize) -> bool { true } //~ two outputs
}

#[suite]
mod invariant_with_names_swapped {
    #[differential(u8::max, |a, b| b.max(a))]
    fn larger(lo: u8, hi: u8) -> u8;

    #[invariant]
    fn is_hi(hi: u8, lo: u8, out: &u8) -> bool { *out == hi.max(lo) } //~ this gets `lo`, not `hi`
}

#[suite]
mod relation_with_one_name_misplaced {
    #[differential(u8::max, |a, b| b.max(a))]
    fn larger(lo: u8, hi: u8) -> u8;

    #[relation]
    fn grows(f: impl Fn(u8, u8) -> u8, _hi: u8, n: u8) -> bool { f(0, n) == n } //~ this gets `lo`, not `hi`
}

#[suite]
mod assumption_with_a_later_name_misplaced {
    #[differential(u8::max, |a, b| b.max(a))]
    fn larger(lo: u8, hi: u8) -> u8;

    #[assume]
    fn small(_: u8, r#lo: u8) -> bool { lo < 9 } //~ this gets `hi`, not `lo`
}

#[suite]
mod waiver_with_names_swapped {
    #[differential(u8::max, |a, b| b.max(a))]
    fn larger(lo: u8, hi: u8) -> u8;

    #[waive("reason")]
    fn known(hi: u8, lo: u8) -> bool { hi < lo } //~ this gets `lo`, not `hi`
}

#[suite]
mod mutant_with_names_swapped {
    #[differential(u8::max, |a, b| b.max(a))]
    fn larger(lo: u8, hi: u8) -> u8;

    #[mutant]
    fn halved(mut hi: u8, lo: u8) -> u8 { hi /= 2; hi.max(lo) } //~ this gets `lo`, not `hi`
}

#[differential(u8::max, |hi: u8, lo| hi.max(lo))] //~ this gets `lo`, not `hi`
fn closure_with_names_swapped(lo: u8, hi: u8) -> u8;

#[suite]
mod other_names_are_free {
    #[differential(u8::max, |a, b| b.max(a))]
    fn larger(lo: u8, hi: u8) -> u8;

    #[invariant]
    fn bounds(_lo: u8, top: u8, hi: &u8) -> bool { *hi >= top }
}

fn main() {}
