//! `cargo oracle accept`.

use std::{fs, io};

use clap::Args;
use oracle_core::__cli::{
    AcceptedCause, Page, RunSettings, SORT_ALL, decode_text, quoted, show_finding, write_atomically,
};
use oracle_core::Finding;

use crate::cargo::suites::{self, Suite};
use crate::cargo::{self, Selection, Workspace};
use crate::error::{Error, Result};
use crate::report::{Report, Row};
use crate::runner::discovery;
use crate::runner::session::run_suite;

const HELP: &str = "\
When two implementations disagree, the report has an `accept` line with this command filled in.
Later runs then count the inputs that differ for that cause, and pass. The record is a file in
oracle-cases/, which you should commit.

Examples:
  cargo oracle accept demo.test-slug.slug:d4fd3e170c80 --reason 'we keep ampersands'";

#[derive(Args)]
#[command(after_help = HELP)]
pub struct Accept {
    /// The difference to accept, copied from the report's `accept` line
    #[arg(value_name = "SUITE:CAUSE", required = true)]
    pub causes: Vec<String>,
    /// Why the implementations may differ in this way
    #[arg(long, value_name = "TEXT")]
    pub reason: String,
    /// Accept outputs that differ in this way on any input, if no pattern was found in the inputs
    #[arg(long)]
    pub any_input: bool,
    #[command(flatten)]
    pub selection: Selection,
}

pub fn run(options: &Accept) -> Result<bool> {
    if !options.reason.contains(char::is_alphanumeric) {
        return Err(Error::Usage("--reason must say why the implementations may differ".into()));
    }
    let named = options.causes.iter().map(|cause| {
        let usage =
            format!("`{cause:.200}` is not SUITE:CAUSE; copy it from a divergence's `accept` line");
        cause.split_once(':').ok_or(Error::Usage(usage))
    });
    let named = named.collect::<Result<Vec<_>>>()?;
    let (workspace, mut report) = (Workspace::open(&options.selection)?, Report::default());
    // Coverage tells causes apart best, and what is accepted should be no more than one.
    let binaries = cargo::guided(&workspace, &mut report.warnings)?;
    let suites = discovery::find_in(&workspace, &binaries, None, &mut report)?;
    if let Some((id, _)) = named.iter().find(|(id, _)| suites.iter().all(|it| it.id != *id)) {
        let here = suites::ids(&suites);
        return Err(Error::Usage(format!("there is no suite `{id}`; here there is {here}")));
    }
    let mut changes = Vec::new();
    for suite in &suites {
        let ids: Vec<_> = named.iter().filter(|it| it.0 == suite.id).map(|it| it.1).collect();
        if !ids.is_empty() {
            let mut findings = findings(suite, &ids)?;
            findings.iter_mut().try_for_each(|it| narrow(it, suite, &ids, options.any_input))?;
            changes.push((suite, findings));
        }
    }
    let mut page = Page::new(false);
    for (suite, findings) in changes {
        let path = write(suite, &findings, &options.reason)?;
        for mut finding in findings {
            finding.cause.iter_mut().for_each(|cause| cause.accept.clear());
            show_finding(&mut page, &finding);
        }
        page.heading("accepted:", 0, &format!("in {}; commit it", workspace.shown(&path)));
    }
    print!("{}", page.text);
    Ok(true)
}

/// Runs the suite, since a cause is learned from all its cases. Those accepted already are left out.
fn findings(suite: &Suite, ids: &[&str]) -> Result<Vec<Finding>> {
    let known = AcceptedCause::load(&suite.binary.package_root, &suite.id)
        .map_err(|problem| Error::Usage(format!("{}; {}", problem.message, problem.cure)))?;
    let mut report = Report::default();
    let Some(run) = run_suite(suite, &RunSettings::default(), &[(SORT_ALL, "1")], &mut report)?
    else {
        let why: Vec<_> = report.rows().iter().map(Row::headline).collect();
        return Err(Error::Build(why.join("; ")));
    };
    let causes = || run.findings.iter().filter_map(|it| Some((it, it.cause.as_ref()?)));
    let mut chosen = Vec::<Finding>::new();
    for id in ids {
        let own =
            causes().find(|(_, cause)| cause.id == *id || cause.aliases.iter().any(|it| it == id));
        let earlier =
            known.iter().find(|it| it.id == *id || own.is_some_and(|(_, cause)| cause.id == it.id));
        if let Some(earlier) = earlier {
            if own.is_none() {
                continue;
            }
            let path = AcceptedCause::path(&suite.id);
            return Err(Error::Usage(format!(
                "`{}` was accepted as it was before it changed; delete it from {path} first",
                earlier.id
            )));
        }
        match own {
            Some((_, cause)) if cause.entry.is_empty() => {
                return Err(Error::Usage(format!(
                    "the input of `{id}` can't be written down; use a `#[waive]`"
                )));
            }
            Some((finding, _)) => {
                let is_new = chosen.iter().all(|it| it.inputs() != finding.inputs());
                chosen.extend(is_new.then(|| finding.clone()));
            }
            None => {
                let found = quoted(causes().map(|(_, cause)| &cause.id));
                let found = if found.is_empty() { "no divergence".to_owned() } else { found };
                return Err(Error::Usage(format!(
                    "`{}` has no cause `{id}` now, and has {found}; `cargo oracle run` shows them. If it was found with ORACLE_SAVE=off, use the same ORACLE_SEED",
                    suite.id
                )));
            }
        }
    }
    Ok(chosen)
}

/// Leaves out of its cause the examples that were findings of their own, unless they are among `ids`.
fn narrow(finding: &mut Finding, suite: &Suite, ids: &[&str], any_input: bool) -> Result<()> {
    let Some(cause) = &mut finding.cause else { return Ok(()) };
    let file = suite.binary.package_root.join(AcceptedCause::path(&suite.id));
    let mut examples = AcceptedCause::examples(&cause.entry);
    if let Some((_, id, _)) = examples.iter().find(|it| ids.contains(&&*it.1)) {
        cause.id.clone_from(id);
        let (count, is_saved) =
            (examples.len(), |id: &str| file.with_file_name(format!("{id}.json")).exists());
        examples.retain(|it| ids.contains(&&*it.1) || !is_saved(&it.1));
        if examples.len() < count {
            (cause.also, cause.when) = Default::default();
        }
    }
    if !any_input && examples.iter().any(|it| !it.2) {
        return Err(Error::Usage(format!(
            "nothing in the input was found to set off `{}`, so it would excuse every case whose outputs differ in that way, \
             also for a new bug; say which inputs may differ in a `#[waive]`, or add `--any-input`",
            cause.id
        )));
    }
    cause.entry = examples.into_iter().map(|it| it.0).collect();
    Ok(())
}

/// Adds to the suite's file, which keeps its comments and its line ends.
fn write(suite: &Suite, findings: &[Finding], reason: &str) -> Result<std::path::PathBuf> {
    let path = suite.binary.package_root.join(AcceptedCause::path(&suite.id));
    let mut text = match fs::read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        bytes => decode_text(&bytes.map_err(Error::io("read", &path))?)
            .map_err(|why| Error::Usage(format!("{}: {why}", path.display())))?,
    };
    let mut more = String::from(if text.is_empty() || text.ends_with('\n') { "" } else { "\n" });
    if text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#')) {
        more += &AcceptedCause::header();
    }
    for cause in findings.iter().filter_map(|finding| finding.cause.as_ref()) {
        more += &AcceptedCause::entry(&cause.id, reason, &cause.entry);
    }
    text += &if text.contains("\r\n") { more.replace('\n', "\r\n") } else { more };
    write_atomically(&path, &text).map_err(Error::io("write", &path))?;
    Ok(path)
}
