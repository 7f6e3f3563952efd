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

fn main() {}
