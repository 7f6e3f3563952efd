//! The fuzz crate's Cargo.toml. One that is there is only added to.

use std::fs;
use std::path::Path;

use cargo_metadata::{Dependency, DependencyKind, Package};
use toml::{Table, Value};

use super::FuzzTarget;
use crate::cargo::{ENGINE, Toolchain, Workspace, read_manifest};
use crate::error::{Error, Result};
use crate::system::paths::{relative, slashed};

fn key(dependency: &Dependency) -> &str {
    dependency.rename.as_ref().unwrap_or(&dependency.name)
}

/// The name by which `package` knows oracle-core.
pub fn engine(package: &Package) -> Result<&str> {
    let engine = package.dependencies.iter().find(|dependency| dependency.name == ENGINE);
    engine.map(key).ok_or_else(|| {
        Error::Usage(format!("to fuzz it, add {ENGINE} to the dependencies of `{}`", package.name))
    })
}

fn table<const N: usize>(entries: [(&str, Value); N]) -> Table {
    entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

/// The text of the manifest with `target` in it, and all that the package's tests may use.
pub fn with_target(
    workspace: &Workspace,
    package: &Package,
    target: &FuzzTarget,
) -> Result<String> {
    let path = target.folder.join("Cargo.toml");
    let mut dependencies = dependencies(workspace, package, &target.folder)?;
    let mut text = if path.exists() {
        let manifest = read_manifest(&path)?;
        let known = manifest.get("dependencies");
        dependencies.retain(|name, _| known.and_then(|known| known.get(name)).is_none());
        fs::read_to_string(&path).map_err(Error::io("read", &path))?
    } else {
        opening(workspace, package, &target.folder)?
    };
    if !dependencies.is_empty() {
        text += &format!("\n{}", table([("dependencies", dependencies.into())]));
    }
    let (name, source) = (Value::from(&*target.name), relative(&target.folder, &target.source));
    let source = Value::from(slashed(&source));
    text += &format!("\n[[bin]]\nname = {name}\npath = {source}\ntest = false\nbench = false\n");
    match text.parse::<Table>() {
        Ok(_) => Ok(text),
        Err(error) => Err(Error::Usage(format!(
            "a target can't be added to {}, so add it yourself: {}",
            path.display(),
            error.message()
        ))),
    }
}

fn opening(workspace: &Workspace, package: &Package, folder: &Path) -> Result<String> {
    let mut text = format!(
        "[package]\nname = \"{}-fuzz\"\nedition = \"{}\"\npublish = false\n\n\
         [package.metadata]\ncargo-fuzz = true\n\n[workspace]\n",
        package.name, package.edition
    );
    // A workspace of its own would otherwise build other code than the tests do.
    if let Some(patch) =
        crate::cargo::patches(&workspace.root, |path| slashed(&relative(folder, path)))?
    {
        text += &format!("\n{}", table([("patch", patch)]));
    }
    Ok(text)
}

fn dependencies(workspace: &Workspace, package: &Package, folder: &Path) -> Result<Table> {
    // One for another platform may not build on this one.
    let toolchain = Toolchain::find()?;
    let cfg: Vec<_> = toolchain.cfg()?.iter().flat_map(|option| option.parse()).collect();
    let mut all = table([("libfuzzer-sys", table([("version", "0.4".into())]).into())]);
    if package.targets.iter().any(|target| target.is_lib() || target.is_rlib()) {
        let mut own = table([("path", "..".into())]);
        if workspace.selection.no_default_features {
            own.insert("default-features".into(), false.into());
        }
        all.insert(package.name.to_string(), own.into());
    }
    let is_used = |dependency: &&Dependency| {
        dependency.kind != DependencyKind::Build
            && (!dependency.optional || dependency.name == ENGINE)
    };
    let is_for_here = |dependency: &&Dependency| {
        dependency.target.as_ref().is_none_or(|platform| platform.matches(&toolchain.target, &cfg))
    };
    let used: Vec<_> = package.dependencies.iter().filter(is_used).filter(is_for_here).collect();
    for dependency in &used {
        // It may be both a dependency and a dev-dependency.
        let alike = || used.iter().filter(|other| key(other) == key(dependency));
        let mut entry = source(dependency, folder);
        let mut features: Vec<_> = alike().flat_map(|other| other.features.clone()).collect();
        features.extend((dependency.name == ENGINE).then(|| "fuzz".to_owned()));
        if !features.is_empty() {
            entry.insert("features".into(), features.into());
        }
        if !alike().any(|other| other.uses_default_features) {
            entry.insert("default-features".into(), false.into());
        }
        if dependency.rename.is_some() {
            entry.insert("package".into(), dependency.name.clone().into());
        }
        all.insert(key(dependency).to_owned(), entry.into());
    }
    Ok(all)
}

/// The keys that say where a dependency comes from.
fn source(dependency: &Dependency, folder: &Path) -> Table {
    let source = dependency.source.as_ref().map(ToString::to_string).unwrap_or_default();
    if let Some(path) = &dependency.path {
        table([("path", slashed(&relative(folder, path.as_ref())).into())])
    } else if let Some(git) = source.strip_prefix("git+") {
        let (url, reference) = git.split_once('?').unwrap_or((git, ""));
        let mut entry = table([("git", url.into())]);
        entry.extend(reference.split_once('=').map(|(kind, name)| (kind.into(), name.into())));
        entry
    } else {
        let mut entry = table([("version", dependency.req.to_string().into())]);
        entry.extend(dependency.registry.clone().map(|url| ("registry-index".into(), url.into())));
        entry
    }
}
