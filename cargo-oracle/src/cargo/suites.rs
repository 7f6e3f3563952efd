//! A suite in a test binary.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use oracle_core::__cli::{Declared, listed};
use tempfile::TempDir;

use super::TestBinary;
use super::release::Release;
use crate::error::{Error, Result};
use crate::system::process::sandbox::Sandbox;

#[derive(Clone, Debug)]
pub struct Suite {
    pub id: String,
    pub binary: TestBinary,
    pub test: String,
    pub declared: Declared,
    pub release: Release,
    pub sandbox: Option<Sandbox>,
    /// The paths of a fuzzer's inputs, to run beside its own.
    pub fuzzed: Vec<String>,
    /// For a guided search: the folders of inputs to start from, the one for those that it keeps,
    /// and how long it is to go on.
    pub corpora: Vec<PathBuf>,
    pub kept: Option<PathBuf>,
    pub time: Option<Duration>,
}

impl Suite {
    /// That of its function, trait or module.
    pub fn name(&self) -> &str {
        Self::name_in(&self.id)
    }

    /// One that it may write in.
    pub fn temporary_folder(&self) -> Result<TempDir> {
        let inside = self.sandbox.as_ref().and_then(Sandbox::temporary);
        let parent = inside.map_or_else(env::temp_dir, Into::into);
        TempDir::new_in(&parent).map_err(Error::io("create a folder in", parent))
    }

    pub fn name_in(id: &str) -> &str {
        id.rsplit(['.', '-']).next().unwrap_or_default()
    }
}

/// The text with what an id can't hold replaced, as oracle-core does it.
pub fn in_id(text: &str) -> String {
    text.replace("r#", "").replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "-")
}

/// The second part of the id of a suite from the macros.
pub fn id_of_target(kind: &str, name: &str) -> String {
    if kind == "lib" { kind.to_owned() } else { format!("{kind}-{}", name.replace('-', "_")) }
}

/// The id that a test's suite has if a macro wrote the test. Only starting the test would tell for sure.
pub fn presumed_id(binary: &TestBinary, test: &str) -> String {
    let path = match test.strip_suffix("::oracle") {
        Some(module) => match module.rsplit_once("::") {
            Some((parent, name)) => format!("{parent}::mod-{name}"),
            None => format!("mod-{module}"),
        },
        None => test.strip_suffix("_oracle").unwrap_or(test).to_owned(),
    };
    let target = id_of_target(binary.kind, &binary.target);
    in_id(&format!("{}.{target}.{}", binary.package, path.replace("::", ".")))
}

/// The one suite that was found, or else the one whose whole name or id is `filter`.
pub fn only<'a>(suites: &'a [Suite], filter: Option<&str>) -> Result<&'a Suite> {
    let is_named = |suite: &&Suite| [Some(suite.name()), Some(&suite.id)].contains(&filter);
    match (suites, &suites.iter().filter(is_named).collect::<Vec<_>>()[..]) {
        ([suite], _) | (_, &[suite]) => Ok(suite),
        _ => Err(Error::Usage(format!(
            "give part of the name of one suite; there is {}",
            ids(suites)
        ))),
    }
}

pub fn ids(suites: &[Suite]) -> String {
    listed(&suites.iter().map(|suite| format!("`{}`", suite.id)).collect::<Vec<_>>())
}
