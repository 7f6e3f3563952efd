//! Builds a fuzz target with cargo-fuzz, on any toolchain.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;

use cargo_metadata::Package;

use super::features::unified;
use super::{Rustflags, Selection, Toolchain, Workspace, invoke};
use crate::error::{Error, Result};
use crate::system::platform::FOR_FUZZING;
use crate::system::process::tool;

/// Otherwise LLVM expands a short `memcmp` after it has placed the hooks, and libFuzzer never sees
/// the text that an input is compared with.
const KEEP_MEMCMP: &str = "-Cllvm-args=-max-loads-per-memcmp=0";

/// cargo-fuzz would take our flags for cargo's, so they go in variables.
fn cargo_fuzz(selection: &Selection) -> Command {
    let mut command = Command::new(invoke::program());
    command.arg("fuzz").env("CARGO_TERM_COLOR", "never");
    command.envs((selection.offline || selection.frozen).then_some(("CARGO_NET_OFFLINE", "true")));
    command.envs(selection.jobs.map(|jobs| ("CARGO_BUILD_JOBS", jobs.to_string())));
    command
}

pub fn has_cargo_fuzz(selection: &Selection) -> Result<bool> {
    Ok(tool::run_tool(cargo_fuzz(selection).arg("--version"))?.success)
}

/// Gives the path of the target `name` of the fuzz crate in `folder`, which tests `package`.
pub fn fuzz_target(
    workspace: &Workspace,
    package: &Package,
    folder: &Path,
    name: &str,
) -> Result<PathBuf> {
    let (toolchain, target_dir) = (Toolchain::find()?, workspace.oracle_dir().join("fuzz"));
    let mut command = cargo_fuzz(&workspace.selection);
    command.args(["build", "--sanitizer=none", "--target", &toolchain.target]);
    command.arg("--fuzz-dir").arg(folder).arg("--target-dir").arg(&target_dir);
    let features = [features(&workspace.selection, package), unified(workspace, package)].concat();
    command.args((!features.is_empty()).then(|| format!("--features={}", features.join(","))));
    // cargo-fuzz sets RUSTFLAGS, which hides the configured flags and is hidden by the encoded ones.
    let mut flags = Rustflags::of(workspace)?;
    flags.0.insert(0, KEEP_MEMCMP.into());
    flags.0.extend(FOR_FUZZING.iter().map(|&flag| flag.into()));
    flags.pass_plainly(&mut command, &target_dir)?;
    let output = tool::run_tool(command.arg(name).current_dir(&workspace.root))?;
    if !output.success {
        // What follows is cargo-fuzz's whole command line.
        let said = output.stderr.split("Error: failed to build fuzz script").next();
        return Err(Error::Build(said.unwrap_or_default().trim().to_owned()));
    }
    Ok(target_dir.join(&toolchain.target).join("release").join(format!("{name}{EXE_SUFFIX}")))
}

/// The selected features, as a crate that depends on `package` names them.
fn features(selection: &Selection, package: &Package) -> Vec<String> {
    let named = selection.named_features();
    let all = package.features.keys().map(String::as_str).filter(|_| selection.all_features);
    let qualified = |name: &str| {
        if name.contains('/') { name.to_owned() } else { format!("{}/{name}", package.name) }
    };
    named.chain(all).map(qualified).collect()
}
