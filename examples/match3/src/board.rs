//! The types that both implementations take and give. No rule of the game is here.

use std::collections::BTreeSet;
use std::fmt;

use oracle_core::prelude::*;

/// The colour of a cell that holds nothing.
pub const EMPTY: u8 = 0;

/// A row and a column.
pub type Cell = (usize, usize);

/// A rectangle of 1 to 6 by 1 to 6 cells, each with a colour from 0 to 3.
#[derive(Clone, PartialEq)]
pub struct Board {
    width: usize,
    colours: Vec<u8>,
}

/// What one move clears.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resolution {
    /// The cells in horizontal or vertical runs of three or more.
    pub cleared: BTreeSet<Cell>,
    /// One for each maximal run of four or more.
    pub specials: usize,
}

impl Board {
    /// Asks for the colours row by row.
    pub fn from_fn(height: usize, width: usize, mut colour: impl FnMut(Cell) -> u8) -> Board {
        let mut colours = Vec::with_capacity(height * width);
        for row in 0..height {
            for column in 0..width {
                colours.push(colour((row, column)));
            }
        }
        Board { width, colours }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.colours.len() / self.width
    }

    pub fn colour(&self, (row, column): Cell) -> u8 {
        self.colours[row * self.width + column]
    }
}

impl Arbitrary<'_> for Board {
    fn arbitrary(u: &mut Unstructured) -> arbitrary::Result<Board> {
        let (height, width): (usize, usize) = (u.int_in_range(1..=6)?, u.int_in_range(1..=6)?);
        let mut bytes = [0; 36];
        u.fill_buffer(&mut bytes[..height * width])?;
        Ok(Board::from_fn(height, width, |(row, column)| bytes[row * width + column] % 4))
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.colours.chunks(self.width)).finish()
    }
}
