//! Where the implementations of a failing suite are written. A report has only their names, so the
//! source is read to see what those mean.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::Package;
use oracle_core::{Finding, FindingKind};

use crate::cargo::Workspace;
use crate::cargo::suites::Suite;
use crate::report::{Place, Report, SuiteReport};
use crate::source::calls::Calls;
use crate::source::index::{CrateIndex, Piece};
use crate::system::paths::normalize;

/// What can't be found is left out, and its findings then point at the suite.
pub fn find_implementations(workspace: &Workspace, report: &mut Report) {
    let mut crates = BTreeMap::new();
    let is_of_code = |finding: &Finding| finding.kind() != FindingKind::MissedMutant;
    for run in report.suites.iter().filter(|run| run.findings().iter().any(is_of_code)) {
        let Some(place) = report.places.get_mut(run.suite()) else { continue };
        let Some(suite) = &place.suite else { continue };
        let source = crates.entry(suite.binary.source.clone()).or_insert_with(|| {
            let libraries = libraries(workspace, workspace.member(&suite.binary.package));
            CrateIndex::linked(&suite.binary.source, &libraries)
        });
        for name in &suite.declared.implementations {
            let found = in_another_language(name, &suite.binary.package_root)
                .or_else(|| in_rust(name, last_method(run, name), suite, source));
            if let Some((file, line)) = found {
                let file = workspace.shown(&normalize(&file));
                place.implementations.insert(name.to_owned(), Place { file, line });
            }
        }
    }
}

/// The workspace's, by the names that `user` knows them by.
fn libraries<'a>(workspace: &'a Workspace, user: &Package) -> Vec<(String, &'a Path)> {
    let mut libraries = Vec::new();
    for package in &workspace.packages {
        let needed = user.dependencies.iter().find(|it| it.name == *package.name);
        let renamed = needed.filter(|it| it.path.is_some()).and_then(|it| it.rename.as_ref());
        for target in package.targets.iter().filter(|it| it.is_lib() || it.is_rlib()) {
            let name = renamed.unwrap_or(&target.name).replace('-', "_");
            libraries.push((name, target.src_path.as_std_path()));
        }
    }
    libraries
}

/// In a suite of state, that of the last call in the first finding that bears on `implementation`.
fn last_method<'a>(run: &'a SuiteReport, implementation: &str) -> Option<&'a str> {
    let bears = |it: &&Finding| it.implementation.as_ref().is_none_or(|it| it == implementation);
    let script = run.findings.iter().filter(bears).find_map(|it| it.exhibit.script.as_ref())?;
    let names = run.inputs.methods.iter().map(|method| &*method.name);
    let calls = names.filter_map(|name| Some((script.rfind(&format!("state.{name}("))?, name)));
    calls.max().map(|(_, name)| name)
}

/// A closure stands for its last call. So does a function in the test's own file, if it calls one
/// elsewhere. A constructor stands for the `method` of what it makes.
fn in_rust(
    name: &str,
    method: Option<&str>,
    suite: &Suite,
    source: &CrateIndex,
) -> Option<(PathBuf, usize)> {
    let mut scope: Vec<_> = suite.test.split("::").map(str::to_owned).collect();
    scope.pop();
    // A trait names every type that its methods take, and none of those is the state.
    let types = if method.is_some() { "" } else { &suite.declared.source };
    let mut calls = Calls::of_expression(source, &scope, name, types);
    if let Some(method) = method.and_then(|method| calls.method_of_result(method)) {
        calls.made = vec![method];
    }
    let is_elsewhere =
        |piece: &&Piece| suite.binary.kind != "test" || !piece.file.ends_with(&suite.declared.file);
    let wrapped = |piece| Calls::of_function(source, &scope, piece).made.into_iter();
    let outside = calls.made.iter().rev().find_map(|&piece| {
        Some(piece).filter(is_elsewhere).or_else(|| wrapped(piece).rfind(is_elsewhere))
    });
    let piece = outside.or(calls.made.last().copied())?;
    Some((piece.file.clone(), piece.line))
}

/// For `file.py:function`, the first line with that word, or better, one that defines it.
fn in_another_language(name: &str, package: &Path) -> Option<(PathBuf, usize)> {
    let (file, function) = name.rsplit_once(':')?;
    let text = fs::read_to_string(package.join(file)).ok()?;
    let line_with = |words: String| text.lines().position(|line| line.contains(&words));
    let line =
        ["def ", "function ", ""].iter().find_map(|word| line_with(format!("{word}{function}(")));
    Some((package.join(file), line.unwrap_or(0) + 1))
}
