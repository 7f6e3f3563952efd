//! What a suite is asked in order to test a critic's claim, and what it replies.

use std::fmt;

pub use crate::generate::domain::Exclusion;
use crate::json::Json;

#[derive(Clone, Json)]
pub enum ClaimRequest {
    /// An input as JSON. The reply is an [`Admission`].
    Admit(String),
    /// The reply has an `Option<CaseDigest>` for each case, which is `None` if that is skipped.
    Digests,
    /// The position of a case among those. The reply is an `Option<ShownCase>`.
    Show(usize),
    /// For `diff`. The reply has the `Debug` text of each argument, for some inputs of every source.
    Inputs,
}

/// Whether an input is one that the suite's generators can make.
#[derive(Json)]
pub enum Admission {
    /// As a saved case that is still to be shrunk, and as a token.
    Inside {
        case: String,
        token: String,
    },
    Excluded(Exclusion),
}

impl fmt::Display for Exclusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Outside(why) => write!(f, "the input is outside the domain: {why}"),
            Self::Unproven(why) => {
                write!(f, "the input is not known to be inside the domain: {why}")
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Json)]
pub struct CaseDigest {
    /// Of the input's text.
    pub size: usize,
    pub input: u64,
    pub outputs: u64,
}

#[derive(Json)]
pub struct ShownCase {
    /// Each argument's name and text.
    pub inputs: Vec<(String, String)>,
    /// Each implementation's name and output.
    pub outputs: Vec<(String, String)>,
    pub digest: CaseDigest,
    pub fails: bool,
    /// It gives the same outputs each time.
    pub is_steady: bool,
    /// The text of a saved case that holds it.
    pub saved: Option<String>,
}
