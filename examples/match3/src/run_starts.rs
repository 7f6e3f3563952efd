//! Asks of every cell whether a run starts there, and if one does, measures it.

use crate::{Board, EMPTY, Resolution};

pub fn resolve(board: &Board) -> Resolution {
    let (height, width) = (board.height(), board.width());
    let mut resolution = Resolution::default();
    for row in 0..height {
        for column in 0..width {
            let colour = board.colour((row, column));
            if colour == EMPTY {
                continue;
            }
            let matches = |row, column| {
                row < height && column < width && board.colour((row, column)) == colour
            };
            for (down, right) in [(0, 1), (1, 0)] {
                if row >= down && column >= right && matches(row - down, column - right) {
                    continue;
                }
                let mut length = 1;
                while matches(row + length * down, column + length * right) {
                    length += 1;
                }
                if length > 2 {
                    for step in 0..length {
                        resolution.cleared.insert((row + step * down, column + step * right));
                    }
                }
                if length > 3 {
                    resolution.specials += 1;
                }
            }
        }
    }
    resolution
}
