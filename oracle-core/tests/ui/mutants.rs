use oracle_core::prelude::*;

#[suite]
mod no_keyword {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[mutant(differential)] //~ `#[mutant(caught_by(check, …))]`
    fn zero(_: &str) -> usize { 0 }
}

#[suite]
mod misspelt_check {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[mutant(caught_by(diferential))] //~ did you mean `differential`?
    fn zero(_: &str) -> usize { 0 }
}

#[suite]
mod unknown_check {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[mutant(caught_by(short))] //~ its checks are `differential`
    fn zero(_: &str) -> usize { 0 }
}

#[suite]
mod no_checks {
    #[implementation]
    fn length(text: &str) -> usize { text.len() }

    #[mutant(caught_by(short))] //~ add it as an `#[invariant]`
    fn zero(_: &str) -> usize { 0 }
}

#[suite]
mod nothing_compared {
    #[implementation]
    fn length(text: &str) -> usize { text.len() }

    #[mutant(caught_by(differential))] //~ nothing is compared
    fn zero(_: &str) -> usize { 0 }
}

#[suite]
mod also_listed {
    #[differential(str::len, zero)]
    fn length(text: &str) -> usize;

    #[mutant]
    fn zero(_: &str) -> usize { 0 } //~ two implementations are named `zero`
}

#[suite]
mod no_parameters {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[mutant]
    fn zero() -> usize { 0 } //~ must take the suite's inputs
}

#[suite]
mod no_output {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[mutant]
    fn zero(_: &str) {} //~ must return `usize`
}

#[suite]
mod other_parameter {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[mutant]
    fn zero(_: &[u8]) -> usize { 0 } //~ this parameter is for a `str`
}

#[suite]
mod owned_parameter {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[mutant]
    fn zero(_: String) -> usize { 0 } //~ the signature has a `&str`
}

#[suite]
mod other_output {
    #[differential(str::len, |text| text.bytes().count())]
    fn length(text: &str) -> usize;

    #[mutant]
    fn zero(_: &str) -> u32 { 0 } //~ but the signature returns `usize`
}

fn main() {}
