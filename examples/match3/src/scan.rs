//! Walks along each row and each column, and settles a run when the colour changes.

use crate::{Board, Cell, EMPTY, Resolution};

pub fn resolve(board: &Board) -> Resolution {
    let mut resolution = Resolution::default();
    for row in 0..board.height() {
        scan_line(board, board.width(), |column| (row, column), &mut resolution);
    }
    for column in 0..board.width() {
        scan_line(board, board.height(), |row| (row, column), &mut resolution);
    }
    resolution
}

fn scan_line(
    board: &Board,
    length: usize,
    cell: impl Fn(usize) -> Cell,
    resolution: &mut Resolution,
) {
    let mut start = 0;
    for end in 1..=length {
        let colour = board.colour(cell(start));
        if end < length && board.colour(cell(end)) == colour {
            continue;
        }
        if colour != EMPTY && end - start >= 3 {
            resolution.cleared.extend((start..end).map(&cell));
            resolution.specials += usize::from(end - start >= 4);
        }
        start = end;
    }
}
