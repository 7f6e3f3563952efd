//! The bounds of a collection.

/// The most items in one generated collection.
pub(crate) const MAX_LENGTH: usize = 1 << 24;

/// The lengths that a collection may have.
#[derive(Clone, Copy, Debug)]
pub struct Lengths {
    pub(crate) least: usize,
    pub(crate) most: Option<usize>,
}

impl Lengths {
    /// No bound: the size of the case decides.
    pub const ANY: Lengths = Lengths { least: 0, most: None };

    pub(crate) fn exactly(length: usize) -> Lengths {
        Lengths { least: length, most: Some(length) }
    }

    pub(crate) fn clamp(&self, length: usize) -> usize {
        length.clamp(self.least, self.most.unwrap_or(MAX_LENGTH))
    }
}
