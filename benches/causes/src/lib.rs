//! Each bit of `B` plants one bug. It is a constant, so it adds no branch that the bug itself has not.

pub mod first;
pub mod fresh;
pub mod urls;

/// The code with a bug, or else the code without it.
#[macro_export]
macro_rules! bug {
    ($bugs:ident, $bit:literal, $wrong:expr, $right:expr) => {
        if const { $bugs >> $bit & 1 == 1 } { $wrong } else { $right }
    };
}
