//! Match-3 in Rust, Python, JavaScript and Java, held to each other and to the same rules.

use std::collections::BTreeSet;

use match3::{Board, Cell, EMPTY};
use oracle_core::prelude::*;
use serde::{Deserialize, Serialize, Serializer};

/// A board, which the ports take as a list of rows.
#[derive(Arbitrary, Debug)]
pub struct Rows(pub Board);

impl Serialize for Rows {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Rows(board) = self;
        // A row of `u8` would arrive as bytes.
        let row =
            |row| (0..board.width()).map(move |column| u32::from(board.colour((row, column))));
        serializer.collect_seq((0..board.height()).map(row).map(Vec::from_iter))
    }
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Resolution {
    pub cleared: BTreeSet<Cell>,
    pub specials: usize,
}

pub fn rust(Rows(board): &Rows) -> Resolution {
    let match3::Resolution { cleared, specials } = match3::scan::resolve(board);
    Resolution { cleared, specials }
}

#[suite(cases = 2_000)]
pub mod ports {
    use super::*;

    #[differential(
        rust,
        python = "ports/match3.py:resolve",
        node = "ports/match3.mjs:resolve",
        command = "java ports/Match3.java"
    )]
    fn resolve(rows: &Rows) -> Resolution;

    #[invariant]
    fn nothing_empty_is_cleared(rows: &Rows, out: &Resolution) -> bool {
        out.cleared.iter().all(|&cell| rows.0.colour(cell) != EMPTY)
    }

    #[relation]
    fn transposing_keeps_the_specials(f: impl Fn(&Rows) -> Resolution, rows: &Rows) -> bool {
        let Rows(board) = rows;
        let flipped = |(row, column)| board.colour((column, row));
        f(rows).specials
            == f(&Rows(Board::from_fn(board.width(), board.height(), flipped))).specials
    }

    #[example]
    fn a_run_of_four_gives_a_special(f: impl Fn(&Rows) -> Resolution) {
        assert_eq!(f(&Rows(Board::from_fn(1, 4, |_| 1))).specials, 1);
    }

    /// The bug that is planted in Rust. `tests/planted.rs` plants one in each of the others.
    #[mutant(caught_by(differential))]
    fn at_most_one_special(rows: &Rows) -> Resolution {
        let resolution = rust(rows);
        Resolution { specials: resolution.specials.min(1), ..resolution }
    }
}
