use oracle_core::prelude::*;

use crate::{Board, Cell, EMPTY, Resolution, run_starts, scan};

/// The rules of resolving a board.
#[suite(cases = 6_000)]
pub mod resolution {
    use super::*;

    #[differential(scan::resolve, run_starts::resolve)]
    fn resolve(board: &Board) -> Resolution;

    #[invariant]
    pub fn specials_come_from_long_runs(board: &Board, out: &Resolution) -> bool {
        out.specials <= streaks(board, 4).count()
    }

    #[invariant]
    pub fn cleared_cells_are_in_runs(board: &Board, out: &Resolution) -> bool {
        out.cleared.iter().all(|cell| streaks(board, 3).any(|streak| streak.contains(cell)))
    }

    #[invariant]
    pub fn counts_fit_the_board(board: &Board, out: &Resolution) -> bool {
        // No line is long enough for two runs of four.
        out.cleared.len() <= board.height() * board.width()
            && out.specials <= board.height() + board.width()
    }

    #[cfg(feature = "complete")]
    #[invariant]
    pub fn every_run_is_cleared(board: &Board, out: &Resolution) -> bool {
        streaks(board, 3).all(|Streak(first, last)| {
            let middle = (first.0.midpoint(last.0), first.1.midpoint(last.1));
            [first, middle, last].iter().all(|cell| out.cleared.contains(cell))
        })
    }

    #[cfg(feature = "complete")]
    #[invariant]
    pub fn each_long_run_gives_one_special(board: &Board, out: &Resolution) -> bool {
        // A long run has one more streak of four than of five.
        out.specials == streaks(board, 4).count() - streaks(board, 5).count()
    }

    #[relation]
    pub fn transposing_transposes_the_result(
        f: impl Fn(&Board) -> Resolution,
        board: &Board,
    ) -> bool {
        let flip = |(row, column): Cell| (column, row);
        let transposed =
            Board::from_fn(board.width(), board.height(), |cell| board.colour(flip(cell)));
        let Resolution { cleared, specials } = f(&transposed);
        f(board) == Resolution { cleared: cleared.into_iter().map(flip).collect(), specials }
    }

    #[relation]
    pub fn renaming_colours_changes_nothing(
        f: impl Fn(&Board) -> Resolution,
        board: &Board,
    ) -> bool {
        let rename = |cell| [EMPTY, 2, 3, 1][usize::from(board.colour(cell))];
        f(board) == f(&Board::from_fn(board.height(), board.width(), rename))
    }

    #[mutant(caught_by(differential, specials_come_from_long_runs))]
    fn special_for_a_run_of_three(board: &Board) -> Resolution {
        // A run has one more streak of three than of four, so this counts every run.
        let specials = streaks(board, 3).count() - streaks(board, 4).count();
        Resolution { specials, ..scan::resolve(board) }
    }

    #[mutant(caught_by(renaming_colours_changes_nothing))]
    fn one_colour_never_matches(board: &Board) -> Resolution {
        let colour = |cell| board.colour(cell) % 3;
        scan::resolve(&Board::from_fn(board.height(), board.width(), colour))
    }

    /// Cells in a straight line, from one end to the other.
    struct Streak(Cell, Cell);

    impl Streak {
        fn contains(&self, (row, column): &Cell) -> bool {
            let Streak(first, last) = self;
            (first.0..=last.0).contains(row) && (first.1..=last.1).contains(column)
        }
    }

    /// Every `length` cells in a line that are not empty and have one colour.
    fn streaks(board: &Board, length: usize) -> impl Iterator<Item = Streak> {
        let (height, width) = (board.height(), board.width());
        (0..2 * height * width).filter_map(move |n| {
            let (first, down) = ((n / 2 / width, n / 2 % width), n % 2);
            let cell = |step: usize| (first.0 + step * down, first.1 + step * (1 - down));
            let (last, colour) = (cell(length - 1), board.colour(first));
            let fits = last.0 < height && last.1 < width && colour != EMPTY;
            (fits && (1..length).all(|step| board.colour(cell(step)) == colour))
                .then_some(Streak(first, last))
        })
    }
}
