use oracle_core::prelude::*;

#[derive(Clone, Debug)]
struct NoArbitrary;

#[derive(Arbitrary, Clone, PartialEq)]
struct NoDebug;

#[derive(Arbitrary, Debug, PartialEq)]
struct NoClone;

#[derive(Arbitrary, Clone, Debug)]
struct NoPartialEq;

#[invariant]
fn no_arbitrary(_: &NoArbitrary, _: NoArbitrary) {} //~ does not know how to generate

#[invariant]
fn items_with_no_arbitrary(_: &[NoArbitrary]) {} //~ does not know how to generate

#[invariant]
fn no_debug(_: &NoDebug, _: &NoDebug) {} //~ has no `Debug`

#[invariant]
fn generator_with_no_debug(#[with(|u| u.arbitrary::<NoDebug>())] _: NoDebug) {} //~ has no `Debug`

#[invariant]
fn no_clone(_: NoClone) {} //~ has no `Clone`

#[differential(|_| (), |_other| ())]
fn changed_with_no_clone(a: &mut NoClone); //~ has no `Clone`

#[differential(|_| NoDebug, |_other| NoDebug)]
fn output_with_no_debug(a: u8) -> NoDebug; //~ doesn't implement `Debug`

#[differential(|a| a, |b| b)]
fn both_with_no_debug(a: NoDebug) -> NoDebug; //~ doesn't implement `Debug`

#[differential(|_| NoPartialEq, |_other| NoPartialEq)]
fn output_with_no_partial_eq(a: u8) -> NoPartialEq; //~ has no `PartialEq`

#[differential(|_| (), |_other| ())]
fn changed_with_no_partial_eq(a: &mut NoPartialEq); //~ has no `PartialEq`

#[differential(|a| Ok(a), |b| Ok(b))]
fn error_with_no_partial_eq(a: u8) -> std::io::Result<u8>; //~ has no `PartialEq`

#[invariant]
fn editable_with_no_serde(#[editable] _: &NoClone) {} //~ edits a value through serde

#[invariant(data = "samples.jsonl")]
fn data_with_no_serde(_: &NoClone) {} //~ reads inputs through serde

#[invariant]
fn returns_a_number(a: u8) -> u8 { //~ a check can't return `u8`
    a
}

#[suite]
mod no_clone_and_many_checks {
    use super::*;

    #[implementation]
    fn size(_: NoClone) -> u8 { //~ has no `Clone`
        0
    }

    #[invariant]
    fn small(_: NoClone, _: &u8) {}

    #[relation]
    fn stable(_: impl Fn(NoClone) -> u8, _: NoClone) {}
}

#[suite]
mod only_a_check_needs_clone {
    use super::*;

    #[implementation]
    fn size(_: &NoClone) -> u8 {
        0
    }

    #[invariant]
    fn small(_: NoClone, _: &u8) {} //~ has no `Clone`
}

#[suite]
mod normal_form_with_no_partial_eq {
    use super::*;

    #[differential(|a| a, |b| b)]
    fn same(a: u8) -> u8;

    #[normalize]
    fn normal(_: &u8) -> NoPartialEq { //~ can't be compared
        NoPartialEq
    }
}

fn main() {}
