//! The build of an ordinary `cargo test --no-run`.

use super::{Built, TestBinary, Workspace, freshness};
use crate::error::Result;
use crate::rewrite::catalog::Catalog;

/// Gives the binaries that can hold a suite. If none can, nothing is built.
pub fn plain(workspace: &Workspace) -> Result<Vec<TestBinary>> {
    match &workspace.suite_holders()?[..] {
        [] => Ok(Vec::new()),
        holders => TestBinary::collect(workspace, &build(workspace)?, holders),
    }
}

/// It builds even if none can, and tells how the members were compiled.
pub fn plain_with_options(workspace: &Workspace) -> Result<(Vec<TestBinary>, Catalog)> {
    let (holders, built) = (workspace.suite_holders()?, build(workspace)?);
    let catalog =
        Catalog { compiled: built.compiled(&workspace.path_packages()?)?, ..Catalog::default() };
    Ok((TestBinary::collect(workspace, &built, &holders)?, catalog))
}

pub(super) fn build(workspace: &Workspace) -> Result<Built> {
    let mut command = workspace.cargo_build_tests();
    command.arg("--target-dir").arg(&workspace.target_dir);
    freshness::build(workspace, command.args(workspace.selection.profile_flags()))
}
