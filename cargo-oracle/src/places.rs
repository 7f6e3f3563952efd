//! Where the implementations of a failing suite are written. A report has only their names, so the
//! source is read to see what those mean.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use oracle_core::{Finding, FindingKind};
use proc_macro2::{TokenStream, TokenTree};

use crate::build::Workspace;
use crate::diff::{Piece, Source};
use crate::paths::normalize;
use crate::report::{Place, Report};
use crate::suites::Suite;

/// What can't be found is left out, and its findings then point at the suite.
pub fn find_implementations(workspace: &Workspace, report: &mut Report) {
    let targets = workspace.packages.iter().flat_map(|package| &package.targets);
    let libraries: Vec<_> = targets
        .filter(|target| target.is_lib() || target.is_rlib())
        .map(|target| (target.name.replace('-', "_"), target.src_path.as_std_path()))
        .collect();
    let mut crates = BTreeMap::new();
    let is_of_code = |finding: &Finding| finding.kind() != FindingKind::MissedMutant;
    for run in report.suites.iter().filter(|run| run.findings().iter().any(is_of_code)) {
        let Some(place) = report.places.get_mut(run.suite()) else { continue };
        let Some(suite) = &place.suite else { continue };
        let source = crates
            .entry(suite.binary.source.clone())
            .or_insert_with(|| Source::linked(&suite.binary.source, &libraries));
        for name in &suite.declared.implementations {
            let found = in_another_language(name, &suite.binary.package_root).or_else(|| {
                let piece = in_rust(name, suite, source)?;
                Some((piece.file.clone(), *piece.lines.start()))
            });
            if let Some((file, line)) = found {
                let file = workspace.shown(&normalize(&file));
                place.implementations.insert(name.to_owned(), Place { file, line });
            }
        }
    }
}

/// A closure stands for the first function that it names. So does a function in the test's own
/// file, if it names one elsewhere.
fn in_rust<'a>(name: &str, suite: &Suite, source: &'a Source) -> Option<&'a Piece> {
    let scope: Vec<_> = suite.test.split("::").map(str::to_owned).collect();
    let named = |code: &str| {
        let paths = paths_in(code.parse().unwrap_or_default());
        paths
            .iter()
            .filter_map(|path| source.function(&scope[..scope.len() - 1], path))
            .collect::<Vec<_>>()
    };
    let first = *named(name).first()?;
    let is_in_test =
        |piece: &Piece| suite.binary.kind == "test" && piece.file.ends_with(&suite.declared.file);
    let wrapped =
        is_in_test(first).then(|| named(&first.tokens).into_iter().find(|it| !is_in_test(it)));
    Some(wrapped.flatten().unwrap_or(first))
}

fn paths_in(code: TokenStream) -> Vec<Vec<String>> {
    let (mut paths, mut colons) = (Vec::<Vec<String>>::new(), 0);
    for token in code {
        match (&token, paths.last_mut()) {
            (TokenTree::Ident(name), Some(path)) if colons == 2 => path.push(name.to_string()),
            (TokenTree::Ident(name), _) => paths.push(vec![name.to_string()]),
            (TokenTree::Group(group), _) => paths.extend(paths_in(group.stream())),
            _ => {}
        }
        colons = if matches!(token, TokenTree::Punct(mark) if mark.as_char() == ':') {
            colons + 1
        } else {
            0
        };
    }
    paths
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
