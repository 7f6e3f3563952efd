use oracle_core::prelude::*;

#[suite]
mod misspelt {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[invarient] //~ did you mean `invariant`?
    fn short(_: &str, _: &usize) {}

    #[mutant(caught_by(short))]
    fn zero(_: &str) -> usize { 0 }
}

#[suite]
mod two_signatures {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[differential(str::len, str::len)] //~ has one `#[differential]`
    fn again(text: &str) -> usize;
}

#[suite]
mod two_roles {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[invariant]
    #[assume] //~ is already `#[invariant]`
    fn short(_: &str, _: &usize) {}
}

#[suite]
mod no_body {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[invariant]
    fn short(_: &str, _: &usize); //~ needs a body
}

#[suite]
mod not_a_function {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[invariant]
    struct Short; //~ goes on a function
}

#[suite]
mod option_on_an_item {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[invariant(cases = 10)] //~ options go in `#[suite(…)]`
    fn short(_: &str, _: &usize) {}
}

#[suite]
mod input_attribute_on_a_check {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[invariant]
    fn short(#[len(1)] _: &str, _: &usize) {} //~ input attributes go on
}

#[suite]
mod hidden_attribute {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[cfg_attr(all(), invariant)] //~ see through `cfg_attr`
    fn short(_: &str, _: &usize) {}
}

#[suite]
mod conditional_signature {
    #[differential(str::len, |text| text.bytes().count())]
    #[cfg(all())] //~ put this `cfg` on the module
    fn length(text: &str) -> usize;
}

#[suite]
mod ignored_check {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[invariant]
    #[ignore] //~ put this on the module
    fn short(_: &str, _: &usize) {}
}

#[suite]
mod check_as_a_test {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[test] //~ remove this
    #[invariant]
    fn short(_: &str, _: &usize) {}
}

#[suite]
mod not_safe {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[invariant]
    unsafe fn short(_: &str, _: &usize) {} //~ can't be `unsafe`
}

#[suite]
mod reserved_name {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[invariant]
    fn oracle(_: &str, _: &usize) {} //~ the suite itself uses
}

#[suite]
mod no_reason {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[waive] //~ needs its reason
    fn empty(_: &str) -> bool { true }
}

#[suite]
mod two_normal_forms {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[normalize]
    fn half(out: &usize) -> usize { out / 2 }

    #[normalize] //~ merge the two
    fn third(out: &usize) -> usize { out / 3 }
}

#[suite]
mod conditional_comparison {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[compare]
    #[cfg(all())] //~ can't be conditional
    fn same(a: &usize, b: &usize) -> bool { a == b }
}

fn main() {}
