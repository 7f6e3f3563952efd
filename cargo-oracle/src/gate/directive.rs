//! `oracle-directive.toml`: acceptance criteria, each with the check that proves it.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

use serde::Deserialize;
use toml::Spanned;

use super::lock::{Frozen, Lock};
use crate::cargo::suites::Suite;
use crate::error::BadFile;
use crate::project::git::Git;
use crate::project::toml_file::TomlFile;
use crate::report::gate::{Criterion, Directive, State};
use crate::report::{DIFFERENTIAL, Place, Report};
use crate::system::digest::seal;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DirectiveFile {
    #[allow(dead_code, reason = "`TomlFile` reads it")]
    version: Option<u64>,
    #[serde(default)]
    intent: String,
    criteria: Vec<WrittenCriterion>,
    #[serde(skip)]
    text: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenCriterion {
    text: String,
    check: Spanned<String>,
}

impl TomlFile for DirectiveFile {
    const NAME: &'static str = Frozen::FILE;

    fn validate(&mut self, text: &str) -> Result<(), BadFile> {
        text.clone_into(&mut self.text);
        let is_blank = |it: &WrittenCriterion| {
            it.text.trim().is_empty() || it.check.as_ref().trim().is_empty()
        };
        Err(BadFile::Invalid(match self.criteria.iter().position(is_blank) {
            Some(at) => format!("criterion {} needs both a `text` and a `check`", at + 1),
            None if self.criteria.is_empty() => "it has no `[[criteria]]`".into(),
            None => return Ok(()),
        }))
    }
}

impl DirectiveFile {
    /// It keeps the time in `old` if it is the one that was frozen then.
    pub fn freeze(&self, old: Option<&Frozen>) -> Frozen {
        let criteria = self.criteria.iter().flat_map(|it| [&it.text, it.check.as_ref()]);
        let words = |text: &String| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let digest = seal([&self.intent].into_iter().chain(criteria).map(words));
        let now = || humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let frozen =
            old.filter(|old| old.digest == digest).map_or_else(now, |old| old.frozen.clone());
        Frozen { digest, frozen }
    }

    pub fn report(&self, locked: Option<&Frozen>, suites: &[Suite]) -> Directive {
        let checks: BTreeMap<_, _> =
            suites.iter().map(|suite| (&suite.id, checks_of(suite))).collect();
        let criterion = |it: &WrittenCriterion| {
            let written = it.check.as_ref().trim();
            let (owner, check) = written.rsplit_once("::").unwrap_or(("", written));
            let is_owner = |suite: &&Suite| ["", suite.name(), &suite.id].contains(&owner);
            let named = suites.iter().filter(is_owner).filter(|it| checks[&it.id].contains(&check));
            let before = self.text.get(..it.check.span().start).unwrap_or_default();
            Criterion {
                text: it.text.trim().to_owned(),
                check: written.to_owned(),
                place: Place::new(Frozen::FILE, 1 + before.matches('\n').count()),
                names: named.map(|suite| (suite.id.clone(), check.to_owned())).collect(),
                state: State::Pending,
            }
        };
        let locked = locked.filter(|locked| self.freeze(Some(locked)) == **locked);
        Directive {
            intent: self.intent.clone(),
            frozen: locked.map(|locked| locked.frozen.clone()),
            commit: None,
            criteria: self.criteria.iter().map(criterion).collect(),
        }
    }
}

fn checks_of(suite: &Suite) -> Vec<&str> {
    let items = suite.declared.items.iter();
    let rules = items.filter(|(kind, _)| ["invariant", "relation", "example"].contains(&&**kind));
    let compares = suite.declared.implementations.len() > 1;
    rules.map(|(_, name)| &**name).chain(compares.then_some(DIFFERENTIAL)).collect()
}

/// The latest commit to have put the directive's digest in the lock.
pub fn find_commit(root: &Path, lock: Option<&Lock>, report: &mut Report) {
    let shown = report.gate.as_mut().and_then(|gate| gate.directive.as_mut());
    let locked = lock.and_then(|lock| lock.directive.as_ref());
    let Some((shown, locked)) = shown.filter(|it| it.frozen.is_some()).zip(locked) else { return };
    let find = |git: Git| {
        let lock = git.file_at("HEAD", Lock::NAME).ok()??;
        String::from_utf8_lossy(&lock).find(&locked.digest)?;
        let search = format!("-S{}", locked.digest);
        let log = git.run(&["log", "-1", "--format=%H %P", &search, "--", Lock::NAME]).ok()?;
        let mut commits = log.split_whitespace();
        let (commit, parent) = (commits.next()?.to_owned(), commits.next());
        // The oldest commit of a shallow clone seems to add every file.
        let is_shallow = git.run(&["rev-parse", "--is-shallow-repository"]).ok()?.trim() == "true";
        (parent.is_some() || !is_shallow).then_some(commit)
    };
    shown.commit = Git::new(root).ok().and_then(find);
}
