//! A suite whose arguments take the readers of stored values down every path.

use std::collections::BTreeMap;

use oracle_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Arbitrary, Debug, Deserialize, Serialize)]
pub enum Tree {
    Leaf,
    Wide(i128, u128),
    Real(f32),
    Maybe(Option<Option<char>>),
    Map(BTreeMap<(u8, bool), String>),
    Node { children: Vec<Tree> },
}

#[invariant]
pub fn stored(_tree: &Tree, #[matching("[a-z]{1,3}")] _word: &str) -> bool {
    true
}
