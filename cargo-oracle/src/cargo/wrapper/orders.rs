//! What `cargo oracle` tells the copies of itself that cargo starts in place of rustc.
//!
//! Each package's orders travel in a variable of their own, which the wrapper lists among the
//! crate's dependencies. So cargo itself rebuilds just the packages whose orders changed.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::rewrite::Subject;
use crate::system::digest::digest;

/// It holds the [`Setup`], and is set only for the wrapper.
pub const SETUP: &str = "ORACLE_WRAPPER";

/// What holds for the whole build.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    /// The compiled `oracle-switch`.
    pub switch: PathBuf,
    /// Where rewritten sources stay while they are compiled.
    pub mirrors: PathBuf,
    /// It is a build for `diff`, which then reads the libraries' interfaces.
    pub notes_commands: bool,
    /// More options of `-C`, for the rewritten crates.
    pub options: Vec<String>,
    /// The user's own wrapper.
    pub wrapper: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct PackageSetup {
    /// From our folder, so that a copy of the build is still fresh elsewhere.
    pub switch: PathBuf,
    /// It is `oracle-core`, which works the switch.
    pub is_engine: bool,
    pub subject: Option<Subject>,
    /// Only there to change when this program does.
    pub rewriter: Option<String>,
}

/// The variable that holds a package's [`PackageSetup`].
pub fn variable(package_root: &Path) -> String {
    format!("ORACLE_ORDERS_{:016X}", digest([package_root.as_os_str().as_encoded_bytes()]))
}

pub fn pass(cargo: &mut Command, variable: &str, value: &impl Serialize) {
    cargo.env(variable, serde_json::to_string(value).expect("cargo's paths are UTF-8"));
}

pub(super) fn receive<T: DeserializeOwned>(variable: &str) -> Option<T> {
    serde_json::from_str(&env::var(variable).ok()?).ok()
}
