use oracle_core::prelude::*;

async fn half(n: u8) -> u8 {
    n / 2
}

#[differential(half, u8::isqrt)] //~ but this implementation returns `u8`
async fn not_adapted(n: u8) -> u8;

#[differential(u8::reverse_bits, sync(u8::isqrt))] //~ list this one as it is
fn adapted_for_nothing(n: u8) -> u8;

#[differential(half, sync(u8::count_ones))] //~ returns `u32`, but the signature returns `u8`
async fn other_output(n: u8) -> u8;

#[differential(u8::reverse_bits, u8::isqrt, runtime = "tokio")] //~ nothing in this suite is `async`
fn idle_runtime(n: u8) -> u8;

#[invariant(runtime = "smol")] //~ an expression whose value has `block_on`
async fn unknown_runtime(_: u8) {}

#[invariant(runtime = String::new())] //~ no method named `block_on`
async fn not_a_runtime(_: u8) {}

#[invariant]
#[tokio::test] //~ name the runtime in an option
async fn second_test(_: u8) {}

#[suite]
mod blocks_inside {
    #[differential(super::half)]
    async fn half(n: u8) -> u8;

    #[relation]
    async fn shrinks(f: impl Fn(u8) -> u8, n: u8) -> bool { //~ write `impl AsyncFn
        f(n) <= n
    }
}

#[suite]
mod waits_to_assume {
    #[differential(super::half)]
    async fn half(n: u8) -> u8;

    #[assume]
    async fn is_even(n: u8) -> bool { //~ only implementations, mutants and checks
        n % 2 == 0
    }
}

#[differential(u8::default, u16::default)] //~ `u16: Unimplemented` is not satisfied
trait Unimplemented {
    async fn wait(&self) {}
}

impl Unimplemented for u8 {}

fn main() {}
