//! How cargo had a library compiled, so that rustdoc can be run on it in the same way.
//!
//! `cargo doc` would check every dependency again, and show `RUSTC_BOOTSTRAP` to build scripts.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use serde::{Deserialize, Serialize};

use super::invocation::RustcCommand;
use crate::error::{Error, Result};

const FLAGS: [&str; 5] = ["--crate-name", "--edition", "--target", "--extern", "-L"];

/// The starts of the variables that cargo sets. The others may hold secrets.
const VARIABLES: [&str; 4] = ["CARGO_PKG_", "CARGO_MANIFEST_", "CARGO_CRATE_NAME", "OUT_DIR"];

#[derive(Serialize, Deserialize)]
pub struct Noted {
    pub flags: Vec<String>,
    /// Its features, and what its build script has set.
    pub cfg: Vec<String>,
    pub variables: Vec<(String, String)>,
    pub folder: PathBuf,
}

impl Noted {
    pub(super) fn of(rustc: &RustcCommand) -> Self {
        let pairs = FLAGS.iter().flat_map(|flag| rustc.values(flag).flat_map(|it| [*flag, it]));
        let variables = env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .filter(|(name, _)| VARIABLES.iter().any(|start| name.starts_with(start)));
        Self {
            flags: pairs.map(str::to_owned).collect(),
            cfg: rustc.values("--cfg").map(str::to_owned).collect(),
            variables: variables.collect(),
            folder: env::current_dir().unwrap_or_default(),
        }
    }

    pub fn path(dep_info: &Path) -> PathBuf {
        dep_info.with_extension("command.json")
    }

    pub(super) fn write_beside(&self, dep_info: &Path) -> Result<()> {
        let (path, json) =
            (Self::path(dep_info), serde_json::to_vec(self).map_err(io::Error::from));
        json.and_then(|json| fs::write(&path, json)).map_err(Error::io("write", &path))
    }

    pub fn read_beside(dep_info: &Path) -> Result<Self> {
        let path = Self::path(dep_info);
        let noted = fs::read(&path).and_then(|json| Ok(serde_json::from_slice(&json)?));
        noted.map_err(Error::io("read", &path))
    }
}
