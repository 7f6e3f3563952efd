//! The file of written tests. It is always a new one, so no edit of the user's is lost.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use cargo_metadata::Package;
use heck::ToSnakeCase;

use super::assertions::Check;
use crate::cargo::{self, Workspace, package_root, read_manifest};
use crate::diff::api::ty::last_segment;
use crate::diff::calls::{Call, Role};
use crate::error::{Error, Result};
use crate::source::tokens::words;
use crate::system::process::tool::run_tool;

const HEADER: &str = "\
//! Written by `cargo oracle mutants --write-tests`, to catch mutants that the other tests let through.
//!
//! These tests record what the code does now, which may not be what it should do. Confirm each one.
";

/// Assertions that need no set-up share a test, up to this many.
const MOST_ASSERTIONS: usize = 6;

/// What tells a build with these features from one with the default ones, for `#[cfg]`.
pub fn condition(package: &Package, features: &BTreeSet<String>) -> Option<String> {
    let usual = cargo::features::implied(&package.features, ["default"]);
    let more = features.difference(&usual).map(|it| format!("feature = {it:?}"));
    let lacking = usual.difference(features).filter(|it| *it != "default");
    match &Vec::from_iter(more.chain(lacking.map(|it| format!("not(feature = {it:?})"))))[..] {
        [] => None,
        [only] => Some(only.clone()),
        all => Some(format!("all({})", all.join(", "))),
    }
}

/// Gives each mutant's id with the name of the test that catches it.
pub fn write(
    workspace: &Workspace,
    package: &Package,
    condition: &str,
    checks: Vec<Check>,
    warnings: &mut Vec<String>,
) -> Result<Vec<(String, String)>> {
    let tests = tests(checks);
    if tests.is_empty() {
        return Ok(Vec::new());
    }
    let test = |(name, checks): (&String, &Vec<Check>)| {
        let lines: String =
            checks.iter().flat_map(|it| &it.statements).map(|it| format!("    {it}\n")).collect();
        let cfg = if checks[0].needs_features { &format!("#[cfg({condition})]\n") } else { "" };
        format!("\n{cfg}#[test]\nfn {name}() {{\n{lines}}}\n")
    };
    let body: String = tests.iter().map(test).collect();
    let (target, path) = create(package)?;
    let save = |attributes: &str| {
        let gap = if attributes.is_empty() { "" } else { "\n" };
        fs::write(&path, format!("{HEADER}{gap}{attributes}{body}"))
            .map_err(Error::io("write", &path))
    };
    save("")?;
    match cargo::lints(workspace, package, &target) {
        Ok(lints) if lints.is_empty() => {}
        Ok(lints) => save(&format!("#![allow({})]\n", Vec::from_iter(lints).join(", ")))?,
        Err(Error::Interrupted) => return Err(Error::Interrupted),
        Err(why) => {
            warnings.push(format!("clippy could not check {}: {why}", workspace.shown(&path)))
        }
    }
    let formatted =
        run_tool(Command::new("rustfmt").args(["--edition", package.edition.as_str()]).arg(&path));
    if !formatted.is_ok_and(|it| it.success) {
        warnings.push(format!("rustfmt could not format {}", workspace.shown(&path)));
    }
    let (file, mut caught) = (workspace.shown(&path), Vec::new());
    for (name, checks) in tests {
        caught.extend(
            checks.into_iter().flat_map(|it| it.catches).map(|id| (id, format!("{file} - {name}"))),
        );
    }
    Ok(caught)
}

/// An empty file, with the name of its target.
fn create(package: &Package) -> Result<(String, PathBuf)> {
    let folder = package_root(package).join("tests");
    fs::create_dir_all(&folder).map_err(Error::io("create", &folder))?;
    for name in
        numbered("recorded").filter(|name| package.targets.iter().all(|it| it.name != *name))
    {
        let path = folder.join(format!("{name}.rs"));
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
            created => created.map_err(Error::io("create", &path))?,
        };
        declare(package.manifest_path.as_ref(), &name, package.edition.as_str())?;
        return Ok((name, path));
    }
    unreachable!("there is no last name")
}

/// Adds the target to a manifest that lists its tests, where cargo would not find it.
fn declare(path: &Path, name: &str, edition: &str) -> Result<()> {
    let manifest = read_manifest(path)?;
    let finds_them = manifest.get("package").and_then(|it| it.get("autotests")?.as_bool());
    if finds_them.unwrap_or(edition != "2015" || !manifest.contains_key("test")) {
        return Ok(());
    }
    let text = fs::read_to_string(path).map_err(Error::io("read", path))?;
    let mut table = format!("\n[[test]]\nname = \"{name}\"\npath = \"tests/{name}.rs\"\n");
    if text.contains("\r\n") {
        table = table.replace('\n', "\r\n");
    }
    if (text + &table).trim_start_matches('\u{feff}').parse::<toml::Table>().is_err() {
        return Err(Error::Usage(format!(
            "add the test `{name}` to the list in {}",
            path.display()
        )));
    }
    let file = File::options().append(true).open(path);
    file.and_then(|mut it| it.write_all(table.as_bytes())).map_err(Error::io("write", path))
}

fn numbered(name: &str) -> impl Iterator<Item = String> {
    (1..).map(move |count| if count == 1 { name.to_owned() } else { format!("{name}_{count}") })
}

fn tests(mut checks: Vec<Check>) -> BTreeMap<String, Vec<Check>> {
    checks.sort_by_cached_key(|it| (it.statements.concat().len(), it.statements.clone()));
    let mut tests = BTreeMap::<_, Vec<Check>>::new();
    for check in checks {
        let has_room = |name: &String| {
            let is_alone = |it: &Check| it.statements.len() == 1;
            tests.get(name).is_none_or(|all| {
                all.len() < MOST_ASSERTIONS
                    && is_alone(&all[0])
                    && is_alone(&check)
                    && all[0].needs_features == check.needs_features
            })
        };
        let name = numbered(&name(&check)).find(has_room).expect("there is no last name");
        tests.entry(name).or_default().push(check);
    }
    tests
}

/// Such as `parse_rejects_bad_input`, or `stack_len_after_push`.
fn name(check: &Check) -> String {
    let (last, earlier) = check.calls.split_last().expect("a program has a call");
    let method = |call: &Call| match last_segment(&call.name) {
        "fmt" => words(call.name.split(" as ").last().unwrap_or_default())
            .next()
            .unwrap_or_default()
            .to_owned(),
        name => name.to_owned(),
    };
    let owner = last.self_type().map(|it| it.label("")).unwrap_or_default();
    let owner = last_segment(owner.split('<').next().unwrap_or_default());
    let assertion = &check.statements[check.statements.len() - 1];
    let what = match earlier.last().filter(|it| it.role != Role::Literal) {
        _ if check.value.starts_with("Err(") || assertion.contains("_err()") => {
            "rejects_bad_input".into()
        }
        Some(before) => format!("after_{}", method(before)),
        None if check.value == "None" || assertion.contains(".is_none()") => "gives_none".into(),
        None if last.output.standard().0 == "Result" => "accepts_good_input".into(),
        None => "is_as_recorded".into(),
    };
    let name = format!("{owner} {} {what}", method(last)).to_snake_case();
    if name.starts_with(char::is_alphabetic) { name } else { format!("of_{name}") }
}
