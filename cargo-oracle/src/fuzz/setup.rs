//! Writes a fuzz target for a suite, and the crate around it if there is none.

use std::fs;
use std::path::Path;

use cargo_metadata::Package;
use oracle_core::__cli::write_atomically;

use super::manifest;
use super::target::{CLAIM, FOLDER, FuzzTarget, call};
use crate::cargo::Workspace;
use crate::cargo::suites::Suite;
use crate::error::{Error, Result};
use crate::system::paths::{relative, slashed};
use crate::system::platform::is_forbidden_on_windows;
use crate::system::progress;

const IGNORED: &str = "artifacts\ncorpus\ncoverage\ntarget\n";

/// Cargo has folders of these names beside the binaries.
const RESERVED: [&str; 4] = ["build", "deps", "examples", "incremental"];

pub fn add_target(workspace: &Workspace, suite: &Suite) -> Result<FuzzTarget> {
    let package = workspace.member(&suite.binary.package);
    let folder = suite.binary.package_root.join(FOLDER);
    let (sources, others) = (folder.join("fuzz_targets"), FuzzTarget::all(&folder)?);
    let source = |name: &str| sources.join(format!("{name}.rs"));
    let text = target_text(package, suite, &sources)?;
    let is_free = |name: &String| {
        let is_ours =
            fs::read_to_string(source(name)).map_or(!source(name).exists(), |it| it == text);
        let is_reserved = RESERVED.contains(&name.as_str()) || is_forbidden_on_windows(name);
        is_ours && !is_reserved && others.iter().all(|it| !it.name.eq_ignore_ascii_case(name))
    };
    let names = [suite.name().to_owned(), suite.id.replace(['.', '-'], "_")];
    let name = names.iter().find(|name| is_free(name)).ok_or_else(|| {
        let shown = workspace.shown(&folder);
        Error::Usage(format!("{shown} has a target `{}` for another suite; rename it", names[1]))
    })?;
    let target = FuzzTarget { source: source(name), name: name.clone(), folder };
    let manifest = manifest::with_target(workspace, package, &target)?;

    write(&target.source, text.as_bytes())?;
    // The same versions as the tests have, so that a finding here is one there.
    let lock = fs::read(workspace.root.join("Cargo.lock")).unwrap_or_default();
    if !target.folder.join("Cargo.toml").exists() {
        for (file, bytes) in [(".gitignore", IGNORED.as_bytes()), ("Cargo.lock", &lock)] {
            let path = target.folder.join(file);
            if !path.exists() && !bytes.is_empty() {
                write(&path, bytes)?;
            }
        }
    }
    // Last, so that a target that is listed is whole.
    write(&target.folder.join("Cargo.toml"), manifest.as_bytes())?;
    progress::say(&format!("wrote {}", workspace.shown(&target.source)));
    Ok(target)
}

fn target_text(package: &Package, suite: &Suite, sources: &Path) -> Result<String> {
    let engine = manifest::engine(package)?.replace('-', "_");
    let mut home = suite.binary.target.replace('-', "_");
    let mut module = String::new();
    // Only a library can be depended on, so any other crate is taken in as a module.
    if suite.binary.kind != "lib" {
        let path = slashed(&relative(sources, &suite.binary.source));
        home = "suites".into();
        module = format!(
            "#[allow(unused)]\n#[path = {path:?}]\nmod suites;\n\n\
             // For its paths that start with `crate`.\n#[allow(unused)]\nuse suites::*;\n\n"
        );
    }
    let (id, call) = (&suite.id, call(&suite.test));
    Ok(format!("{CLAIM}{id}\n#![no_main]\n\n{module}{engine}::fuzz_target!({home}::{call});\n"))
}

pub(super) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically(path, bytes).map_err(Error::io("write", path))
}
