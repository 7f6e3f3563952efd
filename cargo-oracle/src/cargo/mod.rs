//! Builds test binaries with cargo: as they are, or with every mutant in them.

mod binary;
mod dependencies;
pub mod doctests;
pub mod edges;
pub mod features;
mod freshness;
mod fuzz_target;
mod graph;
mod guided;
mod included;
mod inputs;
mod invoke;
mod lints;
mod manifest;
mod mutated;
mod plain;
mod profile;
pub mod release;
mod rustflags;
mod scope;
mod selection;
pub mod storage;
pub mod suites;
mod toolchain;
pub mod traced;
mod undocumented;
mod workspace;
pub mod wrapper;

use std::sync::OnceLock;

use crate::error::Result;
use graph::Graph;
use invoke::Built;

pub use binary::{TestBinary, featureless};
pub use dependencies::Dependencies;
pub use fuzz_target::{fuzz_target, has_cargo_fuzz};
pub use graph::{Dependency, ENGINE};
pub use guided::{guided, instrumented};
pub use included::includes;
pub use inputs::inputs;
pub use invoke::program;
pub use lints::lints;
pub use manifest::{package_root, patches, read_manifest, targets_without_harness};
pub use mutated::{MutatedBuild, lock, mutated, this_program};
pub use plain::{plain, plain_with_options};
pub use rustflags::Rustflags;
pub use scope::{Apart, Scope, is_large, is_part_of_oracle};
pub use selection::Selection;
pub use toolchain::Toolchain;
pub use workspace::{Workspace, spec_matches};

/// What `cell` holds, or else what `make` gives.
fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
