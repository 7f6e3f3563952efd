//! Keeping what was learned: saved cases, lasting mutants and lessons.

use std::path::{Component, Path};

use oracle_core::__cli::{escaped, write_atomically};

use super::catalogue::Catalogue;
use super::record::Record;
use crate::cargo::Workspace;
use crate::error::{Error, Result};
use crate::mutation::lasting;
use crate::project::toml_file::TomlFile;
use crate::report::critique::{Claim, Role};

/// `own` is a class and a lesson of the user's. With neither it nor `ids`, every finding is kept.
pub fn keep(
    workspace: &Workspace,
    record: Option<&Path>,
    ids: &[u64],
    own: Option<(&str, &str)>,
) -> Result<()> {
    let mut claims = Vec::new();
    if !ids.is_empty() || own.is_none() {
        let mut record = Record::open(workspace, record)?;
        for &id in ids {
            claims.push(record.claim(id)?.clone());
        }
        let is_retracted = |it: &Claim| it.settled.as_ref().is_some_and(|it| it.declared);
        let findings =
            record.critique.claims.iter().filter(|it| it.is_finding() && !is_retracted(it));
        if ids.is_empty() {
            claims.extend(findings.filter(|claim| has_something_to_keep(claim)).cloned());
        }
    }
    if let Some(claim) = claims.iter().find(|claim| !has_something_to_keep(claim)) {
        return Err(Error::Usage(format!(
            "claim {} has no verified input or planted bug, and no lesson; add one with `--lesson` and `--class`",
            claim.id
        )));
    }
    if own.is_some_and(|(class, lesson)| class.trim().is_empty() || lesson.trim().is_empty()) {
        return Err(Error::Usage("a lesson needs a class and a text that are not empty".into()));
    }
    if claims.is_empty() && own.is_none() {
        return Err(Error::Usage("no claim is verified, so there is nothing to keep".into()));
    }
    for claim in claims.iter().filter(|claim| claim.is_finding()) {
        let case = claim
            .measurement
            .case
            .iter()
            .map(|case| ("a saved case", case.path.clone(), case.text.clone()));
        let patch = claim.measurement.patch.as_deref().map(lasting::file);
        for (what, path, text) in
            case.chain(patch.map(|(path, text)| ("a lasting mutant", path, text)))
        {
            write_new(&workspace.root, &path, &text)?;
            println!("claim {} is {what}: {}", claim.id, escaped(&path));
        }
    }
    // The catalogue goes to the quality critic, and a conformance critic's words may tell the intent.
    let is_wanted = |claim: &&Claim| claim.role == Role::Quality || !ids.is_empty();
    for claim in claims.iter().filter(|claim| !is_wanted(claim) && lesson(claim).is_some()) {
        println!(
            "the lesson of claim {0} may tell the directive; `keep {0}` keeps it anyway",
            claim.id
        );
    }
    for (class, lesson) in claims.iter().filter(is_wanted).filter_map(lesson).chain(own) {
        Catalogue::learn(&workspace.root, class.trim(), lesson.trim())?;
        println!(
            "{}",
            escaped(&format!("the class `{class}` of {} says: {lesson}", Catalogue::NAME))
        );
    }
    println!("`cargo oracle approve` locks these, and then they can be committed");
    Ok(())
}

fn lesson(claim: &Claim) -> Option<(&str, &str)> {
    Some((
        claim.statement.class.as_deref().unwrap_or("lessons"),
        claim.statement.lesson.as_deref()?,
    ))
}

fn has_something_to_keep(claim: &Claim) -> bool {
    let has_file = claim.measurement.case.is_some() || claim.measurement.patch.is_some();
    (claim.is_finding() && has_file) || lesson(claim).is_some()
}

/// A file is named for what it holds, so one that is there already is the same.
fn write_new(root: &Path, path: &str, text: &str) -> Result<()> {
    if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
        return Err(Error::Usage(format!(
            "`{path}` is outside the workspace, so it is not written"
        )));
    }
    let path = root.join(path);
    if path.exists() {
        Ok(())
    } else {
        write_atomically(&path, text).map_err(Error::io("write", &path))
    }
}
