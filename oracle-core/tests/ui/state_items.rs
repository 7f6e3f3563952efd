use oracle_core::prelude::*;

#[suite]
mod assumes {
    #[differential(u8::default)]
    trait Set { fn len(&self, #[within(0..9)] of: u8) -> u8 { of } }
    impl Set for u8 {}

    #[assume] //~ call `oracle_core::skip` in the method whose
    fn small(_: &impl Set) -> bool { true }
}

#[suite]
mod waives {
    #[differential(u8::default)]
    trait Set { fn len(&self, #[within(0..9)] of: u8) -> u8 { of } }
    impl Set for u8 {}

    #[waive("known")] //~ has no waivers
    fn known(_: &impl Set) -> bool { true }
}

#[suite]
mod normalizes {
    #[differential(u8::default)]
    trait Set { fn len(&self, #[within(0..9)] of: u8) -> u8 { of } }
    impl Set for u8 {}

    #[normalize] //~ have each method return
    fn rounded(out: &u8) -> u8 { *out }
}

#[suite]
mod relates {
    #[differential(u8::default)]
    trait Set { fn len(&self, #[within(0..9)] of: u8) -> u8 { of } }
    impl Set for u8 {}

    #[relation] //~ write a default method
    fn twice(_: &mut impl Set, _: u8) {}
}

#[suite]
mod mutant_with_arguments {
    #[differential(u8::default)]
    trait Set { fn len(&self, #[within(0..9)] of: u8) -> u8 { of } }
    impl Set for u8 {}

    #[mutant]
    fn sized(size: u8) -> impl Set { size } //~ `() -> impl Set`
}

#[suite]
mod invariant_that_changes {
    #[differential(u8::default)]
    trait Set { fn len(&self, #[within(0..9)] of: u8) -> u8 { of } }
    impl Set for u8 {}

    #[invariant]
    fn drains(_: &mut impl Set) {} //~ `(state: &impl Set)`
}

#[suite]
mod invariant_of_one_type {
    #[differential(u8::default)]
    trait Set { fn len(&self, #[within(0..9)] of: u8) -> u8 { of } }
    impl Set for u8 {}

    #[invariant]
    fn small(_: &u8) {} //~ write `impl Set`
}

#[suite]
mod example_by_value {
    #[differential(u8::default)]
    trait Set { fn len(&self, #[within(0..9)] of: u8) -> u8 { of } }
    impl Set for u8 {}

    #[example]
    fn empty(_: impl Set) {} //~ `(state: &mut impl Set)`
}

fn main() {}
