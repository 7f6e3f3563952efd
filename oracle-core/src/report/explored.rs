//! What a run checked beyond its generated cases.

use crate::json::Json;

/// The seeds, and the inputs that were made from the source and from other inputs.
#[derive(Clone, Debug, Default, Json)]
#[doc(hidden)]
pub struct Learned {
    pub cases: u64,
    pub seeds: u64,
    /// In the source that was read.
    pub literals: u64,
    /// The inputs that it took from the corpus of earlier runs.
    #[json(default)]
    pub kept: u64,
    pub ok: u64,
    pub err: u64,
    pub skipped: u64,
    pub failed: u64,
    /// The waivers that covered a divergence.
    pub needed: Vec<String>,
}

/// How far the climb in size got.
#[derive(Clone, Debug, Json)]
#[doc(hidden)]
pub struct Largest {
    pub size: u64,
    pub unit: Unit,
    pub limit: Limit,
}

#[derive(Clone, Copy, Debug, Json)]
#[doc(hidden)]
pub enum Unit {
    Bytes,
    Items,
    Calls,
}

/// Why no larger input was tried.
#[derive(Clone, Copy, Debug, PartialEq, Json)]
#[doc(hidden)]
pub enum Limit {
    Top,
    Declared,
    Time,
    Stack,
    Memory,
    Hang,
    Failure,
}
