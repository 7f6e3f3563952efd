//! The two match-3 implementations, compared and held to one invariant, on boards of 1 to 6 by
//! 1 to 6 cells.

use std::hint::black_box;
use std::sync::{LazyLock, mpsc};

use match3::{Board, Resolution, run_starts, scan};
use oracle_core::Suite;
use oracle_core::prelude::*;

use crate::{Runner, XorShift, run_bolero, run_proptest, run_quickcheck, run_suite};

pub const RUNNERS: [Runner; 5] = [oracle, hand_loop, quickcheck, bolero, proptest];

fn fits(board: &Board, out: &Resolution) -> bool {
    out.cleared.len() <= board.height() * board.width()
        && out.specials <= board.height() + board.width()
}

fn holds(board: &Board) -> bool {
    let (a, b) = (scan::resolve(board), run_starts::resolve(board));
    fits(board, &a) && fits(board, &b) && a == b
}

#[suite]
pub mod resolution {
    use super::*;

    #[differential(scan::resolve, run_starts::resolve)]
    fn resolve(board: &Board) -> Resolution;

    #[invariant]
    fn counts_fit_the_board(board: &Board, out: &Resolution) -> bool {
        fits(board, out)
    }
}

fn oracle(cases: u64) -> u64 {
    run_suite(resolution::suite(), cases)
}

fn uniform(rng: &mut XorShift) -> Board {
    let (height, width) = (1 + rng.next() as usize % 6, 1 + rng.next() as usize % 6);
    Board::from_fn(height, width, |_| rng.next() as u8 % 4)
}

fn hand_loop(cases: u64) -> u64 {
    let mut rng = XorShift::new();
    (0..cases).for_each(|_| assert!(holds(&uniform(&mut rng))));
    cases
}

/// So many that no branch predictor learns them.
pub(crate) const KEPT: u64 = 200_000;

/// They hold more runs than uniform ones, which is more work for the implementations.
static ORACLES_BOARDS: LazyLock<Vec<Board>> = LazyLock::new(|| {
    let (seen, boards) = mpsc::channel();
    let suite = Suite::builder("boards")
        .implementation("collect", move |board: &Board| seen.send(board.clone()))
        .invariant("collected", |_, sent| sent.is_ok());
    run_suite(suite.build(), KEPT);
    boards.try_iter().collect()
});

/// It makes a copy of each, as it would have to make a board.
pub fn hand_loop_on_oracles_boards(cases: u64) -> u64 {
    let boards = ORACLES_BOARDS.iter().cycle().take(cases as usize);
    boards.for_each(|board| assert!(holds(&board.clone())));
    cases
}

fn implementations(boards: &[Board], cases: u64) -> u64 {
    let mut at = 0;
    while at < cases as usize {
        let board = &boards[at % boards.len()];
        black_box((scan::resolve(board), run_starts::resolve(board)));
        at += 1;
    }
    cases
}

pub fn implementations_on_oracles_boards(cases: u64) -> u64 {
    implementations(&ORACLES_BOARDS, cases)
}

pub fn implementations_on_uniform_boards(cases: u64) -> u64 {
    static BOARDS: LazyLock<Vec<Board>> = LazyLock::new(|| {
        let mut rng = XorShift::new();
        (0..KEPT).map(|_| uniform(&mut rng)).collect()
    });
    implementations(&BOARDS, cases)
}

#[derive(Clone, Debug)]
struct AnyBoard(Board);

impl quickcheck::Arbitrary for AnyBoard {
    fn arbitrary(g: &mut quickcheck::Gen) -> AnyBoard {
        let mut below = |bound: u32| <u32 as quickcheck::Arbitrary>::arbitrary(g) % bound;
        let (height, width) = (1 + below(6) as usize, 1 + below(6) as usize);
        AnyBoard(Board::from_fn(height, width, |_| below(4) as u8))
    }
}

fn quickcheck(cases: u64) -> u64 {
    let property: fn(AnyBoard) -> bool = |board| holds(&board.0);
    run_quickcheck(property, cases)
}

impl bolero::TypeGenerator for AnyBoard {
    fn generate<D: bolero::Driver>(driver: &mut D) -> Option<AnyBoard> {
        use bolero::ValueGenerator;
        let (height, width) = ((1..=6).generate(driver)?, (1..=6).generate(driver)?);
        Some(AnyBoard(Board::from_fn(height, width, |_| (0..=3).generate(driver).unwrap_or(0))))
    }
}

fn bolero(cases: u64) -> u64 {
    run_bolero(|board: &AnyBoard| holds(&board.0), cases)
}

fn proptest(cases: u64) -> u64 {
    let boards = (1..=6_usize, 1..=6_usize).prop_flat_map(|(height, width)| {
        prop::collection::vec(0..=3_u8, height * width).prop_map(move |colours| {
            Board::from_fn(height, width, |(row, column)| colours[row * width + column])
        })
    });
    run_proptest(boards, holds, cases)
}
