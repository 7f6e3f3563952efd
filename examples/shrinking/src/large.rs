//! Failures whose minimum is itself large, so that the reducer must spend its budget well.

use oracle_core::prelude::*;

use crate::Problem;

pub fn problems() -> Vec<Problem> {
    let list = |item: &str, count: usize| format!("[{}]", vec![item; count].join(", "));
    let falling = format!("{:?}", Vec::from_iter((0..12).map(|step| -step)));
    vec![
        Problem::new("more than a page", fits_a_page_suite(), &[&list("0", 4097)]),
        Problem::new("a long run", runs_are_short_suite(), &[&list("0", 128)]),
        Problem::new("a falling list", does_not_fall_suite(), &[&falling]),
        Problem::new("many commands", few_commands_suite(), &[&list("Flush", 129)]),
        Problem::new(
            "a long field",
            few_samples_suite(),
            &[&format!("Samples({})", list("0", 257))],
        ),
    ]
}

#[invariant]
fn fits_a_page(bytes: &[u8]) -> bool {
    bytes.len() <= 4096
}

#[invariant]
fn runs_are_short(bytes: &[u8]) -> bool {
    bytes.chunk_by(|a, b| a == b).all(|run| run.len() < 128)
}

#[invariant]
fn does_not_fall(items: &[i32]) -> bool {
    items.len() < 12 || !items.is_sorted_by(|a, b| a > b)
}

#[derive(Arbitrary, Debug)]
#[allow(dead_code, reason = "fields that do not matter must shrink too")]
enum Command {
    Flush,
    Put(u32, String),
    Seek(u64),
}

#[invariant]
fn few_commands(commands: &[Command]) -> bool {
    commands.len() <= 128
}

#[derive(Arbitrary, Debug)]
struct Samples(Vec<u32>);

#[invariant]
fn few_samples(samples: &Samples) -> bool {
    samples.0.len() <= 256
}
