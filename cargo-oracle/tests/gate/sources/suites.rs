const LARGEST_HALF: u8 = 127;

fn number(u: &mut Unstructured) -> arbitrary::Result<u32> { u.int_in_range(0..=999) }
fn is_legal(n: u32) -> bool { n != 5 }
fn is_known(n: u32) -> bool { n == 6 }
fn is_near(n: u8, half: u8) -> bool { half == n >> 1 }
fn twice(n: u8) -> u16 { u16::from(n) << 1 }
fn undoes(n: u8) -> bool { code::flip(n) == !n }

#[suite(cases = 300)]
mod digits {
    use super::*;

    #[differential(code::by_loop, code::by_text)]
    fn sum(#[with(number)] n: u32) -> u32;

    #[assume]
    fn legal(n: u32) -> bool { is_legal(n) }

    #[waive("known")]
    fn known(n: u32) -> bool { is_known(n) }

    #[invariant]
    fn is_small(_n: u32, out: &u32) -> bool { *out < 100 }
}

#[suite(cases = 300)]
mod halves {
    use super::*;

    #[implementation]
    fn half(#[within(0..=200)] n: u8) -> u8 { code::halve(n) }

    #[cfg(feature = "strict")]
    #[invariant]
    fn is_half(n: u8, out: &u8) -> bool { is_near(n, *out) }

    #[example]
    fn of_the_largest(f: impl Fn(u8) -> u8) { assert_eq!(f(255), LARGEST_HALF); assert_eq!(f(254), 127); }

    #[mutant]
    fn always_zero(_n: u8) -> u8 { 0 }
}

#[differential(code::double, |n| u16::from(n) + u16::from(n), cases = 300)]
fn doubled(n: u8) -> u16 { twice(n) }

#[differential(code::third, cases = 300, tolerance = 1e-9)]
fn third(n: u8) -> f64 { f64::from(n) * (1.0 / 3.0) }

#[invariant(cases = 300)]
fn flips(n: u8) -> bool { undoes(n) }

#[test]
fn parity_oracle() {
    oracle_core::Suite::builder::<u8, bool>("parity")
        .implementation("code", |n| code::is_odd(*n))
        .invariant("is_the_last_bit", |n, out| *out == (n & 1 == 1))
        .build()
        .cases(300)
        .test();
}
