//! The build of `cargo test` with the code under test instrumented, so that it can guide a search.
//!
//! It is made in the same folder. A setting of the profile marks each package that is to be
//! instrumented, so cargo keeps those apart from their plain builds, and shares all the others.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cargo_metadata::{Package, PackageId};

use super::edges::{Edges, File};
use super::manifest::package_root;
use super::mutated::this_program;
use super::plain::plain;
use super::profile::Profiles;
use super::scope::{is_large, is_part_of_oracle};
use super::storage::COVERAGE;
use super::wrapper::coverage::{self, MARK, UNOPTIMISED_MARK};
use super::{TestBinary, Toolchain, Workspace, freshness};
use crate::error::{Error, Result};
use crate::source::checks::Checks;
use crate::system::digest::digest;
use crate::system::platform::resolve_links;

const CALLBACKS: &str = include_str!("callbacks.rs");

/// Like [`plain`]. If it has to fall back on that, it adds why to `warnings`.
pub fn guided(workspace: &Workspace, warnings: &mut Vec<String>) -> Result<Vec<TestBinary>> {
    let mut why = Vec::new();
    let binaries = instrumented(workspace, &mut why)?.map_or_else(|| plain(workspace), Ok)?;
    warnings.extend(why);
    Ok(binaries)
}

/// `None` if there is nothing to instrument, or if that can't be done, which `warnings` then say.
pub fn instrumented(
    workspace: &Workspace,
    warnings: &mut Vec<String>,
) -> Result<Option<Vec<TestBinary>>> {
    let (holders, target) = (workspace.suite_holders()?, &Toolchain::find()?.target);
    let packages = to_instrument(workspace, &holders)?;
    if packages.is_empty() {
        return Ok(None);
    }
    let why = match Toolchain::find()?
        .can_instrument()
        .then(|| build_all(workspace, &holders, &packages))
    {
        None => format!("that is not supported on {target}"),
        Some(Err(Error::Build(message))) => {
            format!("the build for it failed: {}", message.lines().next().unwrap_or_default())
        }
        Some(built) => return built.map(Some),
    };
    warnings.push(format!("the search was not guided by coverage, since {why}"));
    Ok(None)
}

/// Those from a path, and any other that is quick to build again and that only those depend on.
fn to_instrument<'a>(workspace: &'a Workspace, holders: &[&Package]) -> Result<Vec<&'a Package>> {
    let graph = workspace.graph(false)?;
    let is_users = |it: &Package| it.source.is_none() && !is_part_of_oracle(&it.name);
    let is_cheap = |it: &Package| {
        it.links.is_none() && graph.dependents(it).all(is_users) && !is_large(&package_root(it))
    };
    let is_code = |it: &&Package| {
        !is_part_of_oracle(&it.name) && !it.targets.iter().any(|target| target.is_proc_macro())
    };
    let holders: Vec<_> = holders.iter().copied().filter(is_code).collect();
    Ok(graph
        .linked_by(&holders)
        .filter(is_code)
        .filter(|it| is_users(it) || is_cheap(it))
        .collect())
}

/// An optimiser runs a check early and then drops its result, so it can't be told whether an input got
/// that far. Where that matters, there is a second build.
fn build_all(
    workspace: &Workspace,
    holders: &[&Package],
    packages: &[&Package],
) -> Result<Vec<TestBinary>> {
    let mut binaries = build(workspace, holders, packages, MARK)?;
    let excuses = |file: &PathBuf| {
        fs::read_to_string(workspace.root.join(file)).is_ok_and(|it| Checks::any_excuses(&it))
    };
    let needs_it = |binary: &TestBinary| {
        binary.edges.as_ref().is_some_and(|edges| edges.is_optimised)
            && binary.sources().is_ok_and(|files| files.iter().any(excuses))
    };
    if binaries.iter().any(needs_it) {
        let twins = build(workspace, holders, packages, UNOPTIMISED_MARK)?;
        for (binary, twin) in binaries.iter_mut().zip(twins) {
            if let Some(edges) = binary.edges.as_mut().and_then(Arc::get_mut) {
                edges.unoptimised = twin.edges.map(|edges| (twin.path, edges));
            }
        }
    }
    Ok(binaries)
}

fn build(
    workspace: &Workspace,
    holders: &[&Package],
    packages: &[&Package],
    mark: &str,
) -> Result<Vec<TestBinary>> {
    let (toolchain, selection) = (Toolchain::find()?, &workspace.selection);
    let mut command = workspace.cargo_build_tests();
    command.arg("--target-dir").arg(&workspace.target_dir).args(selection.profile_flags());
    let profile = selection.profile.as_deref();
    let profile = profile.unwrap_or(if selection.release { "release" } else { "test" });
    let profiles = Profiles::read(workspace)?;
    command.args(packages.iter().map(|it| format!("{}.{mark}", profiles.flag(profile, it))));
    let callbacks = build_callbacks(toolchain, &workspace.oracle_dir().join(COVERAGE))?;
    let is_cross = !toolchain.version.contains(&format!("host: {}\n", toolchain.target));
    let setup = coverage::Setup { callbacks, is_cross, wrapper: toolchain.wrapper.clone() };
    coverage::order(command.env("RUSTC_WRAPPER", this_program()?.0), &setup);
    let built = freshness::build(workspace, &mut command)?;

    let is_instrumented = |id: &PackageId| packages.iter().any(|it| it.id == *id);
    let mut ours = built.artifacts.iter().filter(|it| is_instrumented(&it.package_id));
    let is_asked =
        |flag: &String| flag == "-O" || flag.contains("opt-level") && !flag.ends_with('0');
    let is_optimised = mark == MARK
        && (ours.any(|it| it.profile.opt_level != "0") || toolchain.rustflags.iter().any(is_asked));
    let roots = roots(workspace)?;
    let name = |path: &Path| {
        let text = path.to_str().filter(|text| text.ends_with(".rs"))?;
        let (rest, package) =
            roots.iter().find_map(|it| Some((text.strip_prefix(&it.0)?, it.1)))?;
        let is_local = package.source.is_none();
        let shown = match is_local {
            true => workspace.shown(&package_root(package).join(rest)),
            false => format!("{}-{}/{rest}", package.name, package.version),
        };
        is_instrumented(&package.id).then(|| File { path: path.into(), shown, is_local })
    };
    let mut binaries = TestBinary::collect(workspace, &built, holders)?;
    for binary in &mut binaries {
        let program = fs::read(&binary.path).map_err(Error::io("read", &binary.path))?;
        binary.edges =
            Edges::read(&program, &name).map(|edges| Arc::new(Edges { is_optimised, ..edges }));
    }
    if !binaries.is_empty() && binaries.iter().all(|binary| binary.edges.is_none()) {
        return Err(Error::Build("the tests' line tables do not name their sources".into()));
    }
    Ok(binaries)
}

/// How the paths of each package's files start, with or without links resolved. Since one package
/// may lie inside another, the longest is first.
fn roots(workspace: &Workspace) -> Result<Vec<(String, &Package)>> {
    let mut roots = Vec::new();
    for package in &workspace.graph(false)?.packages {
        let root = package_root(package);
        for root in resolve_links(&root).into_iter().chain([root]) {
            roots.push((root.join("").to_string_lossy().into_owned(), package));
        }
    }
    roots.sort_by_key(|root| Reverse(root.0.len()));
    Ok(roots)
}

/// Gives the object, which is made in `folder` unless it is there already.
pub(super) fn build_callbacks(toolchain: &Toolchain, folder: &Path) -> Result<PathBuf> {
    let key = digest([CALLBACKS, env!("CARGO_PKG_VERSION"), &toolchain.version, &toolchain.target]);
    let object = folder.join(format!("{key:016x}.o"));
    if !object.exists() {
        fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
        let scratch = tempfile::tempdir_in(folder).map_err(Error::io("write in", folder))?;
        let (source, made) = (scratch.path().join("callbacks.rs"), scratch.path().join("made.o"));
        fs::write(&source, CALLBACKS).map_err(Error::io("write", &source))?;
        let flags = ["--emit=obj", "-Cpanic=abort", "-Ccodegen-units=1", "--cap-lints=allow"];
        toolchain.compile(&source, &made, &flags)?;
        fs::rename(made, &object).map_err(Error::io("write", &object))?;
    }
    Ok(object)
}
