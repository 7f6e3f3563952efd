use oracle_core::prelude::*;

#[invariant(spec = "alone")] //~ inside a `#[suite]`
fn outside_a_suite(n: u8) -> bool {
    n < 255
}

#[suite]
mod unquoted {
    #[differential(u8::reverse_bits)]
    fn reverse(n: u8) -> u8;

    #[invariant(spec = bits)] //~ names one spec
    fn keeps_ones(n: u8, out: &u8) -> bool {
        n.count_ones() == out.count_ones()
    }
}

#[suite]
mod blank {
    #[differential(u8::reverse_bits)]
    fn reverse(n: u8) -> u8;

    #[invariant(spec = "")] //~ names one spec
    fn keeps_ones(n: u8, out: &u8) -> bool {
        n.count_ones() == out.count_ones()
    }
}

#[suite]
mod twice {
    #[differential(u8::reverse_bits)]
    fn reverse(n: u8) -> u8;

    #[invariant(spec = "ones", spec = "bits")] //~ names one spec
    fn keeps_ones(n: u8, out: &u8) -> bool {
        n.count_ones() == out.count_ones()
    }
}

#[suite]
mod on_a_relation {
    #[differential(u8::reverse_bits)]
    fn reverse(n: u8) -> u8;

    #[relation(spec = "bits")] //~ only invariants
    fn undoes_itself(f: impl Fn(u8) -> u8, n: u8) -> bool {
        f(f(n)) == n
    }
}

fn main() {}
