//! The same two implementations on boards of 6 by 6, whose cells are an array in a range.

use std::sync::{LazyLock, Mutex};

use match3::{Board, Resolution, run_starts, scan};
use oracle_core::prelude::*;

use crate::boards::KEPT;
use crate::{Runner, XorShift, run_bolero, run_proptest, run_quickcheck, run_suite};

pub const RUNNERS: [Runner; 5] = [oracle, hand_loop, quickcheck, bolero, proptest];

type Cells = [u8; 36];

fn board(cells: &Cells) -> Board {
    Board::from_fn(6, 6, |(row, column)| cells[6 * row + column])
}

fn by_scan(cells: &Cells) -> Resolution {
    scan::resolve(&board(cells))
}

fn by_starts(cells: &Cells) -> Resolution {
    run_starts::resolve(&board(cells))
}

fn holds(cells: &Cells) -> bool {
    by_scan(cells) == by_starts(cells)
}

#[differential(by_scan, by_starts)]
fn resolve(#[within(0..=3)] cells: &[u8; 36]) -> Resolution;

fn oracle(cases: u64) -> u64 {
    run_suite(resolve_suite(), cases)
}

fn hand_loop(cases: u64) -> u64 {
    let mut rng = XorShift::new();
    (0..cases).for_each(|_| assert!(holds(&std::array::from_fn(|_| rng.next() as u8 % 4))));
    cases
}

static SEEN: Mutex<Vec<Cells>> = Mutex::new(Vec::new());

#[invariant]
fn collect(#[within(0..=3)] cells: &[u8; 36]) {
    SEEN.lock().unwrap().push(*cells);
}

pub fn hand_loop_on_oracles_boards(cases: u64) -> u64 {
    static BOARDS: LazyLock<Vec<Cells>> = LazyLock::new(|| {
        run_suite(collect_suite(), KEPT);
        std::mem::take(&mut SEEN.lock().unwrap())
    });
    BOARDS.iter().cycle().take(cases as usize).for_each(|cells| assert!(holds(cells)));
    cases
}

fn quickcheck(cases: u64) -> u64 {
    let property: fn(Cells) -> bool = |bytes| holds(&bytes.map(|byte| byte % 4));
    run_quickcheck(property, cases)
}

fn bolero(cases: u64) -> u64 {
    run_bolero(|bytes: &Cells| holds(&bytes.map(|byte| byte % 4)), cases)
}

fn proptest(cases: u64) -> u64 {
    run_proptest(prop::array::uniform(0..=3_u8), holds, cases)
}
