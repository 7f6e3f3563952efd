//! Finds the suites in test binaries, among the tests whose names end in `oracle`.

use std::fmt::Display;
use std::path::Path;
use std::process::Stdio;

use oracle_core::__cli::{Arrange, Channel, ChannelError, Hello, Json, Versions, listed, prepare};
use serde_json::Value;

use super::harnessless;
use super::orphaned::{self, Known};
use crate::cargo::release::Release;
use crate::cargo::suites::{Suite, presumed_id};
use crate::cargo::{TestBinary, Workspace};
use crate::error::{Error, Result};
use crate::report::Report;
use crate::system::paths::normalize;
use crate::system::process::children;

/// Those whose id or test has `filter` in it. If there is none, the report says so.
pub fn find(
    binaries: &[TestBinary],
    filter: Option<&str>,
    report: &mut Report,
) -> Result<Vec<Suite>> {
    let (suites, others) = search(binaries, filter, &mut Known::default(), report)?;
    note_if_none(&suites, &others, filter, report);
    Ok(suites)
}

/// The same, for a command that can do without. It also gives the ids that the filter left out.
pub fn find_any(
    binaries: &[TestBinary],
    filter: Option<&str>,
    report: &mut Report,
) -> Result<(Vec<Suite>, Vec<String>)> {
    search(binaries, filter, &mut Known::default(), report)
}

/// The same, and the report also says which saved cases belong to no suite, and which suites can't be found.
pub fn find_in(
    workspace: &Workspace,
    binaries: &[TestBinary],
    filter: Option<&str>,
    report: &mut Report,
) -> Result<Vec<Suite>> {
    find_beside_tests(workspace, binaries, filter, false, report)
}

/// The same. With `has_tests`, a project need have no suite.
pub fn find_beside_tests(
    workspace: &Workspace,
    binaries: &[TestBinary],
    filter: Option<&str>,
    has_tests: bool,
    report: &mut Report,
) -> Result<Vec<Suite>> {
    let mut known = Known::default();
    let (suites, others) = search(binaries, filter, &mut known, report)?;
    if !has_tests || filter.is_some() {
        note_if_none(&suites, &others, filter, report);
    }
    orphaned::notice(workspace, binaries, &known, report);
    let has_suite = |file: &Path| {
        suites.iter().any(|it| normalize(&workspace.root.join(&it.declared.file)) == file)
    };
    harnessless::notice(workspace, has_suite, report)?;
    Ok(suites)
}

fn search(
    binaries: &[TestBinary],
    filter: Option<&str>,
    known: &mut Known,
    report: &mut Report,
) -> Result<(Vec<Suite>, Vec<String>)> {
    let filter = filter.unwrap_or_default();
    let is_wanted = |id: &str, test: &str| id.contains(filter) || test.contains(filter);
    let (mut suites, mut others) = (Vec::new(), Vec::new());
    for binary in binaries {
        let ignored = tests(binary, &["--ignored"])?;
        let mut tests = tests(binary, &[])?;
        tests.retain(|test| !ignored.contains(test));
        for test in &ignored {
            let id = presumed_id(binary, test);
            if is_wanted(&id, test) {
                report.skip(&id, format!("the test `{test}` is ignored, so it was not run"));
            }
            known.presumed.insert(id);
        }
        let (hellos, _) = announce(binary, &tests)?;
        known.ids.extend(hellos.iter().map(|it| it.hello.suite.clone()));
        tests.retain(|test| is_wanted("", test) && hellos.iter().all(|it| it.test != *test));
        for test in &tests {
            match announce(binary, std::slice::from_ref(test))? {
                (hellos, true) if hellos.is_empty() => report.warnings.push(format!("the test `{test}` calls no `Suite::test`, so it was left out")),
                _ => report.unknown(
                    format!("the test `{test}` came to no suite, since it or another test failed first"),
                    "run it with `cargo test`; if it is no suite, give it a name that does not end in `oracle`",
                ),
            }
        }
        for Announced { hello, test, release } in hellos {
            let Hello { suite, should_panic, declared, .. } = hello;
            if !is_wanted(&suite, &test) {
                others.push(format!("`{suite}`"));
            } else if should_panic {
                report
                    .skip(&suite, format!("the test `{test}` is meant to fail, so it was not run"));
            } else if suites.iter().any(|found: &Suite| found.id == suite) {
                report.unknown(
                    format!("two suites have the id `{suite}`, and only the first was run"),
                    "rename one",
                );
            } else {
                suites.push(Suite {
                    id: suite,
                    binary: binary.clone(),
                    test,
                    declared,
                    release,
                    fuzzed: Vec::new(),
                    corpora: Vec::new(),
                    kept: None,
                    time: None,
                    sandbox: None,
                });
            }
        }
    }
    suites.iter_mut().for_each(super::guidance::choose_build);
    Ok((suites, others))
}

pub fn note_if_none(
    suites: &[Suite],
    others: &[String],
    filter: Option<&str>,
    report: &mut Report,
) {
    let filter = filter.unwrap_or_default();
    match (suites.is_empty(), others.is_empty()) {
        (false, _) => {}
        (true, true) => report.unknown(
            "no suite was found",
            "add a `#[differential]`, `#[invariant]` or `#[suite]` to a test, or select another package; with `autotests = false`, list its file under `[[test]]`",
        ),
        (true, false) => report.unknown(format!("no suite has `{filter}` in its name"), format!("there is {}", listed(others))),
    }
}

pub fn is_named_as_a_suite(test: &str) -> bool {
    test.strip_suffix("oracle").is_some_and(|rest| rest.is_empty() || rest.ends_with(['_', ':']))
}

fn tests(binary: &TestBinary, flags: &[&str]) -> Result<Vec<String>> {
    Ok(all_tests(binary, flags)?.into_iter().filter(|test| is_named_as_a_suite(test)).collect())
}

pub fn all_tests(binary: &TestBinary, flags: &[&str]) -> Result<Vec<String>> {
    let mut command = binary.command();
    command.args(["--list", "--format=terse"]).args(flags);
    let output = crate::system::process::tool::run_tool(&mut command)?;
    if !output.success {
        let (path, why) = (binary.path.display(), output.stderr.trim());
        return Err(Error::Build(format!("{path} could not list its tests: {why}")));
    }
    let listing = String::from_utf8_lossy(&output.stdout);
    let tests = listing.lines().filter_map(|line| line.strip_suffix(": test"));
    Ok(tests.map(str::to_owned).collect())
}

struct Announced {
    hello: Hello,
    test: String,
    release: Release,
}

impl Announced {
    fn read(message: std::result::Result<Value, ChannelError>, package: &str) -> Result<Self> {
        let unreadable = |why: &dyn Display| {
            Error::Build(format!("cannot read what a suite of `{package}` says of itself: {why}"))
        };
        let json = message.map_err(|why| unreadable(&why))?;
        let Versions { protocol, release } =
            Versions::from_value(&json).map_err(|why| unreadable(&why))?;
        let release = Release { protocol, version: release.and_then(|it| it.parse().ok()) };
        release.check(&format!("`{package}`"))?;
        let hello = Hello::from_value(&json).map_err(|why| unreadable(&release.explain(why)))?;
        let test = hello.test.clone().ok_or_else(|| {
            Error::Build(format!(
                "the suite `{}` is not on its test's own thread; call `Suite::test` there",
                hello.suite
            ))
        })?;
        Ok(Self { hello, test, release })
    }
}

/// Has each of the tests name its suites, and says whether all of them then passed.
fn announce(binary: &TestBinary, tests: &[String]) -> Result<(Vec<Announced>, bool)> {
    if tests.is_empty() {
        return Ok((Vec::new(), true));
    }
    let mut command = binary.command();
    prepare(&mut command, None, "");
    command.args(["--exact", "--quiet"]).args(tests).stderr(Stdio::null());
    let mut child = children::spawn(&mut command).map_err(Error::io("run", &binary.path))?;
    let mut channel = Channel::to(&mut child).expect("the command was prepared");
    let mut hellos = Vec::new();
    loop {
        match channel.receive() {
            Err(ChannelError::Closed) => break,
            message => hellos.push(Announced::read(message, &binary.package)?),
        }
    }
    let succeeded = child.wait().is_ok_and(|status| status.success());
    if children::interrupted() {
        return Err(Error::Interrupted);
    }
    hellos.arrange_by(|a, b| a.test.cmp(&b.test));
    Ok((hellos, succeeded))
}
