//! A package's release in its registry. Cargo gets it, so the user's sources and credentials hold.

use std::fs;
use std::path::Path;

use cargo_metadata::Package;
use cargo_metadata::semver::{Op, VersionReq};
use toml::{Table, Value, toml};

use super::checkout::Checkout;
use super::version::write_if_changed;
use crate::cargo::{self, Selection, Workspace, package_root};
use crate::error::{Error, Result};
use crate::report::Report;
use crate::system::digest::digest;
use crate::system::paths::relative;
use crate::system::progress;
use crate::system::walk::walk;

/// What `--published` means with no version.
pub const LATEST: &str = "latest";

/// The name of the release among our dependencies.
const KEY: &str = "released";

/// Without a lock file of its own, a release is built with today's.
const LEFT_OUT: [&str; 2] = ["Cargo.lock", "Cargo.toml.orig"];

/// How cargo says that a registry lacks the package, or that version.
const MISSING: [&str; 2] =
    ["no matching package", "failed to select a version for the requirement"];

/// The requirement that only this version meets.
pub fn requirement(version: &str) -> Result<String, String> {
    if version == LATEST {
        return Ok("*".into());
    }
    let exact = format!("={}", version.trim_start_matches('v'));
    match VersionReq::parse(&exact).as_ref().map(|it| &it.comparators[..]) {
        Ok([only]) if only.op == Op::Exact => Ok(exact),
        _ => Err("it takes a version, such as 1.2.0".into()),
    }
}

/// The release's version and its files, which are copied into `folder`. If there is none to compare
/// with, the report says why.
pub fn find(
    workspace: &Workspace,
    package: &Package,
    requirement: &str,
    folder: &Path,
    report: &mut Report,
) -> Result<Option<(String, Checkout)>> {
    let (name, selection) = (package.name.as_str(), &workspace.selection);
    // Whatever has its name in a registry is somebody else's.
    if package.publish.as_ref().is_some_and(Vec::is_empty) {
        let why = format!("`{name}` has `publish = false` or no version, so it was left out");
        report.warnings.push(why);
        return Ok(None);
    }
    let is_offline = selection.offline || selection.frozen;
    let asking = folder.join("asking");
    write_package(workspace, package, requirement, &asking)?;
    let asking = Workspace::load(&Selection {
        manifest_path: Some(asking.join("Cargo.toml")),
        target_dir: Some(workspace.target_dir.clone()),
        offline: is_offline,
        ..Selection::default()
    })?;
    let found = match cargo::traced::dependencies(&asking, KEY) {
        Ok(found) => found.into_iter().next().map(|it| it.package),
        Err(Error::Build(why) | Error::Usage(why)) => {
            let (what, cure) = refusal(name, requirement, &why, is_offline);
            report.unknown(what, cure);
            return Ok(None);
        }
        Err(other) => return Err(other),
    };
    let Some(release) = found else {
        // Cargo gives a dependent nothing else.
        let what = format!("the release of `{name}` has no library, so it was left out");
        match selection.lib {
            true => report.warnings.push(what),
            false => report.unknown(what, "for a verdict on the libraries alone, add `--lib`"),
        }
        return Ok(None);
    };
    if release.source.as_ref().is_none_or(|it| it.repr.starts_with("git+")) {
        let what =
            format!("a `[patch]` or `paths` in cargo's settings hides the release of `{name}`");
        report.unknown(what, "take that out for this run");
        return Ok(None);
    }

    let (version, source) = (release.version.to_string(), package_root(&release));
    let note =
        if is_offline && requirement == "*" { ", the latest that is at hand offline" } else { "" };
    progress::say(&format!("comparing with {name} {version}{note}"));
    // A build script may write beside itself, and the registry's files must stay as they are.
    let place = digest([source.as_os_str().as_encoded_bytes()]) as u32;
    let copy = folder.join(format!("{name}-{version}-{place:08x}"));
    copy_files(&source, &copy)?;
    let checkout = Checkout::of_release(package, &version, copy);
    Ok(Some((version, checkout)))
}

/// The cause and the cure, from what cargo `said`.
fn refusal(name: &str, requirement: &str, said: &str, is_offline: bool) -> (String, String) {
    let lines = said.lines().filter(|it| !it.starts_with("required by package `asking "));
    let said = lines.collect::<Vec<_>>().join("\n");
    let is_of_it = [format!("`{name}`"), format!("`{name} = ")].iter().any(|it| said.contains(it));
    if !(is_of_it && MISSING.iter().any(|it| said.contains(it))) {
        let cure = "see that cargo can reach the registry, or choose another release with `--published=VERSION`";
        return (format!("cargo could not get the release of `{name}`:\n{said}"), cure.into());
    }
    let (which, cure) = match requirement.strip_prefix('=') {
        Some(version) => (format!(" {version}"), "choose one that it has, and that is not yanked"),
        None => (
            String::new(),
            "name a pre-release with `--published=VERSION`, or leave the package out with `--exclude` or `publish = false`",
        ),
    };
    let online = if is_offline { "run it without `--offline`, " } else { "" };
    (format!("the registry has no release{which} of `{name}`:\n{said}"), format!("{online}{cure}"))
}

/// A package that depends on the release, from the registry that `cargo publish` would send it to.
fn write_package(
    workspace: &Workspace,
    package: &Package,
    requirement: &str,
    folder: &Path,
) -> Result<()> {
    let name = package.name.as_str();
    let default = cargo_config2::Config::load().ok().and_then(|it| it.registry.default);
    let registry = match &package.publish {
        Some(allowed) if !default.as_ref().is_some_and(|it| allowed.contains(it)) => {
            allowed.first().cloned()
        }
        _ => default,
    };
    let mut release = toml! { package = name version = requirement default-features = false };
    release
        .extend(registry.filter(|it| it != "crates-io").map(|it| ("registry".into(), it.into())));
    let mut manifest = toml! {
        [package]
        name = "asking"
        edition = "2021"
        [lib]
        path = "empty.rs"
        [workspace]
    };
    manifest.insert("dependencies".into(), Table::from_iter([(KEY.into(), release.into())]).into());

    // Today's versions of its dependencies are at hand, even if yanked. The lock file may also hold
    // an earlier release of the package itself, which cargo would take for the latest.
    let lock = fs::read_to_string(workspace.root.join("Cargo.lock")).unwrap_or_default();
    let mut lock: Table = lock.parse().unwrap_or_default();
    if let Some(Value::Array(packages)) = lock.get_mut("package") {
        packages.retain(|it| it.get("name").and_then(Value::as_str) != Some(name));
    }
    fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
    write_if_changed(&folder.join("Cargo.toml"), &manifest.to_string())?;
    write_if_changed(&folder.join("Cargo.lock"), &lock.to_string())?;
    write_if_changed(&folder.join("empty.rs"), "")
}

/// Those that are there already keep their times, so that cargo need not build them again.
fn copy_files(from: &Path, to: &Path) -> Result<()> {
    for file in walk(from, &|path| LEFT_OUT.iter().all(|it| from.join(it) != path)) {
        let copy = to.join(relative(from, &file));
        if fs::read(&copy).ok() != fs::read(&file).ok() {
            let made = fs::create_dir_all(copy.with_file_name(""));
            made.and_then(|()| fs::copy(&file, &copy)).map_err(Error::io("copy", &file))?;
        }
    }
    Ok(())
}
