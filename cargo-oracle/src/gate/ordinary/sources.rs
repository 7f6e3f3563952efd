//! The tests and the test code that were read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::source::{Declaration, ItemKind};

#[derive(Default)]
pub struct Sources {
    pub units: Vec<Unit>,
    pub modules: Vec<Module>,
    /// As the lock has them.
    pub names: BTreeMap<String, Vec<String>>,
    /// For each free item of the code under test, the last names of the modules that define one.
    pub homes: BTreeMap<String, Vec<String>>,
    pub files: BTreeSet<PathBuf>,
    /// The macros outside `cfg(test)` that write nothing but tests.
    pub test_macros: BTreeSet<String>,
}

/// A test, or an item of test code.
pub struct Unit {
    pub role: Role,
    /// A macro's ends in `!`.
    pub name: String,
    /// Unique in its file.
    pub key: String,
    pub file: String,
    pub line: usize,
    pub module: usize,
    pub conditions: BTreeSet<String>,
    pub words: Vec<String>,
}

#[derive(PartialEq)]
pub enum Role {
    Test,
    Helper {
        is_private: bool,
    },
    /// Of an `impl` with this type and trait. A trait's are called with no mention.
    Member(String, Option<String>),
}

#[derive(Default)]
pub struct Module {
    /// It starts with a word for the target.
    pub path: Vec<String>,
    pub imports: Vec<Import>,
    pub package_root: PathBuf,
    /// It is in a package of helpers, which any test may use.
    pub is_support: bool,
}

pub struct Import {
    pub name: String,
    pub module: String,
    pub original: String,
}

pub fn imports(all: &[Declaration]) -> Vec<Import> {
    let import = |it: &Declaration| {
        let ItemKind::Import(path, original) = &it.kind else { return None };
        let module = path.last().cloned().unwrap_or_default();
        // That only lets others import a macro.
        let is_idle = path.is_empty() && it.name == *original;
        (!is_idle).then(|| Import { name: it.name.clone(), module, original: original.clone() })
    };
    all.iter().filter_map(import).collect()
}
