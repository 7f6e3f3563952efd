//! The environment of the gate. A variable may make it check more, and never less.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;

use crate::cargo;
use crate::error::Result;
pub use crate::system::variables::given;
use crate::system::variables::number;

/// Each is set to nothing for all that the gate starts, which a suite reads as unset.
pub const WITHHELD: [&str; 4] = ["ORACLE_CASES", "ORACLE_REPLAY", "ORACLE_SAVE", "ORACLE_SEED"];

/// The ones that oracle defines. Any other may hold a secret, even if its name starts as these do.
const OWN: [&str; 9] = [
    "ORACLE_CASES",
    "ORACLE_MEMORY",
    "ORACLE_NODE",
    "ORACLE_PYTHON",
    "ORACLE_REPLAY",
    "ORACLE_REPORT",
    "ORACLE_SAVE",
    "ORACLE_SEED",
    "ORACLE_THREADS",
];

/// A report names those that start so, since they change what is built or how it runs.
const NAMED: [&str; 6] =
    ["CARGO_PROFILE_", "CARGO_BUILD_", "RUST_MIN_", "RUSTC", "CFLAGS", "CXXFLAGS"];

/// They say only how the gate was started: from which shell or terminal, or by cargo, git or an agent.
const INCIDENTAL: [&str; 12] = [
    "_",
    "CARGO",
    "CARGO_HOME",
    "COLUMNS",
    "DYLD_FALLBACK_LIBRARY_PATH",
    "LD_LIBRARY_PATH",
    "LINES",
    "OLDPWD",
    "PATH",
    "PWD",
    "RUST_RECURSION_COUNT",
    "SHLVL",
];
const INCIDENTAL_STARTS: [&str; 6] = ["CLAUDE", "GIT_", "RUSTUP_", "SSH_", "TERM", "TMUX"];

/// What the withheld variables add to a run.
#[derive(Clone, Copy, Default)]
pub struct Extra {
    pub cases: u64,
    pub seed: Option<u64>,
}

impl Extra {
    pub fn read(warnings: &mut Vec<String>) -> Result<Self> {
        for name in ["ORACLE_REPLAY", "ORACLE_SAVE"]
            .into_iter()
            .filter(|name| given(name).is_some_and(|it| it != "on"))
        {
            warnings.push(format!("{name} is ignored, since it would check less"));
        }
        let (cases, seed) = (number("ORACLE_CASES")?, number("ORACLE_SEED")?);
        if cases.is_some() {
            warnings.push("ORACLE_CASES is ignored where it is below a suite's own `cases`".into());
        }
        Ok(Self { cases: cases.unwrap_or(0), seed })
    }
}

/// What a report may show.
pub fn environment() -> Result<BTreeMap<String, String>> {
    let mut environment = cargo::Toolchain::find()?.facts();
    environment.insert("cargo-oracle".into(), env!("CARGO_PKG_VERSION").into());
    environment.extend(OWN.iter().filter_map(|&name| Some((name.to_owned(), given(name)?))));
    let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let named = names.filter(|name| NAMED.iter().any(|start| name.starts_with(start)));
    environment.extend(named.map(|name| (name, "(set)".into())));
    Ok(environment)
}

/// All that a build or a test may depend on. It holds secrets, so not even a plain hash of it may be shown.
pub fn private() -> BTreeMap<OsString, OsString> {
    let is_incidental = |name: &str| {
        INCIDENTAL.contains(&name) || INCIDENTAL_STARTS.iter().any(|start| name.starts_with(start))
    };
    env::vars_os().filter(|(name, _)| !is_incidental(&name.to_string_lossy())).collect()
}

pub fn has_a_random_seed() -> bool {
    given("ORACLE_SEED").as_deref() == Some("random")
}
