//! What a build with automatic mutants in it is asked, and what it replies.

use std::collections::BTreeMap;
use std::fmt;

use super::case::PackedCase;
use crate::json::Json;
use crate::report::Exhibit;

#[derive(Clone, Json)]
pub enum MutantRequest {
    /// Writes to `file` the inputs in the `guided` files, and those of a search with no guide.
    Learn { file: String, guided: Vec<String> },
    /// Records in `file` which code each case reaches, and then each input that was `learned`. The
    /// reply is a [`TraceSummary`]. Code that reaches one of the `stateful` probes keeps state.
    Trace { file: String, learned: Option<String>, keeps_state: bool, stateful: Vec<u64> },
    /// Tries a mutant on the cases in `row` of the trace, if it has one, and last of all on the token
    /// that once caught it. The reply is a [`Trial`].
    Try { mutant: ActiveMutant, row: Option<usize>, token: Option<String>, wants_witness: bool },
    /// The reply has the places of the tokens whose inputs catch the mutant.
    Catches { mutant: ActiveMutant, tokens: Vec<String> },
    /// Tries a mutant on the example of that name, or else on the token. The reply is a [`Replayed`].
    Replay { mutant: ActiveMutant, example: Option<String>, token: String },
    /// Saves the inputs of these tokens. The reply has the paths of their files.
    Save(Vec<String>),
    /// The reply is a [`SuiteProfile`].
    Profile(ProfileRequest),
    /// From another worker, which needs to know what a case gives with no mutant active.
    Original { case: PackedCase, fuel: u64 },
}

#[derive(Clone, Json)]
pub struct ActiveMutant {
    /// The file of the trace.
    pub trace: String,
    pub switch: u64,
    /// The implementations that run its code.
    pub sides: Vec<usize>,
}

#[derive(Json)]
pub struct TraceSummary {
    /// In the order of their rows.
    pub probes: Vec<Probe>,
    /// The code has a cache or a lazy initialiser.
    pub keeps_state: bool,
    /// How many cases need more stack than a mutant gets.
    pub too_deep: u64,
    pub cases_left_out: u64,
    /// The token of a learned input on which the unmutated code fails.
    pub failure: Option<String>,
}

#[derive(Default, Json)]
pub struct Probe {
    pub key: u64,
    /// The sides that reach it on the suite's fixed cases, which are all that the gate locks.
    pub fixed: Vec<usize>,
    /// Those that reach it on any case.
    pub sides: Vec<usize>,
}

/// What one suite made of one mutant.
#[derive(Default, Json)]
pub struct Trial {
    pub cases: u64,
    pub caught_by: Vec<String>,
    /// How many of the suite's own cases it took to catch it, if they did.
    pub caught_after: Option<u64>,
    /// On some case an output changed, and no check failed.
    pub is_missed: bool,
    /// It took a learned input to show that, or that specs differ.
    pub is_gap_learned: bool,
    /// An output differed that also does with no mutant.
    pub is_unsteady: bool,
    pub crash: Option<String>,
    pub witness: Option<ShownMutant>,
    pub splits: Vec<ShownSplit>,
    /// The token of an input on which the unmutated code fails.
    pub failure: Option<String>,
}

/// An input, and what a mutant does on it.
#[derive(Clone, Json)]
pub struct ShownMutant {
    pub exhibit: Exhibit,
    /// The text of each output with no mutant.
    pub original: Vec<String>,
    /// The waivers that cover the difference, if the mutant is missed.
    pub waived_by: Vec<String>,
    /// Absent for an example, which has no input.
    pub token: Option<String>,
}

/// A mutant's output that one spec accepts and another rejects.
#[derive(Clone, Json)]
pub struct ShownSplit {
    pub accepts: String,
    pub rejects: String,
    /// The invariant that rejects it.
    pub check: String,
    pub witness: ShownMutant,
}

/// The default stands for a case that can no longer be made, or that does not return.
#[derive(Default, Json)]
pub struct Replayed {
    pub failed: Vec<String>,
    pub is_missed: bool,
    pub inputs: Vec<String>,
    /// A [`TextDigest`].
    pub outputs: String,
}

#[derive(Clone, Json)]
pub struct ProfileRequest {
    /// How many of the samples count, if not all do.
    pub samples: Option<u64>,
    /// The files of data whose line ends stay as they are. All others get `ending`.
    pub exact: Vec<String>,
    pub ending: String,
}

#[derive(Default, Json)]
pub struct SuiteProfile {
    /// It rises with each release in which a seed gives other inputs.
    pub generator: u64,
    pub generated: CasesProfile,
    pub data: CasesProfile,
    /// By the file's path in its package.
    pub saved: BTreeMap<String, CasesProfile>,
    /// The samples that are text with CRLF in it.
    pub with_crlf: Vec<String>,
}

/// What a suite does on some of its fixed inputs.
#[derive(Default, Json)]
pub struct CasesProfile {
    pub cases: u64,
    pub inputs: TextDigest,
    pub outputs: TextDigest,
    /// Each implementation's own outputs by its name, if there are several.
    pub sides: BTreeMap<String, TextDigest>,
    pub skipped: u64,
    pub waived: u64,
    /// The checks that called `skip`, and on how many cases.
    pub skipped_by: BTreeMap<String, u64>,
}

/// Of `Debug` texts. The lock stores it, so it must never change.
#[derive(Default, Json)]
pub struct TextDigest(pub(crate) u64);

impl fmt::Display for TextDigest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}
