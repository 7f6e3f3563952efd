//! `cargo oracle diff`.

use std::path::Path;
use std::time::Duration;

use cargo_metadata::Package;
use clap::Args;

use crate::cargo::{self, Selection, Workspace};
use crate::diff::{Base, Budget, Checkout, RevisionDiff, blame_submodules, release};
use crate::error::{Error, Result};
use crate::report::{OutputFlags, Report, Revisions};
use crate::system::process::sandbox::Sandbox;
use crate::system::trust;

const HELP: &str = "\
This builds the old and the new version of your library, calls their public functions with
generated arguments, and shows a call on which they differ. It needs no tests. If no call ran some
part of the change, the verdict is UNKNOWN.

Examples:
  cargo oracle diff                  Compare your branch with where it began
  cargo oracle diff HEAD             Check the changes that you have not committed
  cargo oracle diff --published      Compare with your latest release
  cargo oracle diff --accept pages   Say that `pages` is meant to behave differently";

#[derive(Args)]
#[command(after_help = HELP)]
pub struct Diff {
    /// The git revision to compare the working tree with [default: where this branch began, or HEAD on the main branch]
    #[arg(value_name = "REV")]
    pub revision: Option<String>,
    /// Compare only the functions with this in their path
    #[arg(conflicts_with = "published")]
    pub filter: Option<String>,
    /// Compare with a release in the registry, by default the latest, in place of REV
    #[arg(long, value_name = "VERSION", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = release::LATEST, value_parser = release::requirement)]
    pub published: Option<String>,
    /// The change to this function is intended. To accept no later change, copy NAME@FINGERPRINT from the report
    #[arg(long, value_name = "NAME")]
    pub accept: Vec<String>,
    /// Let floats differ in their last digits
    #[arg(long)]
    pub allow_rounding: bool,
    /// Compare every function, and not only those that can reach a change
    #[arg(long, conflicts_with = "filter")]
    pub all: bool,
    /// Search for at least this long, such as 90s or 10m
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    pub time: Option<Duration>,
    /// List what would be called, and call nothing
    #[arg(long)]
    pub list: bool,
    /// Call the functions with made-up arguments and nothing to keep them from doing harm
    #[arg(long)]
    pub no_sandbox: bool,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub selection: Selection,
}

impl Diff {
    /// `--published` takes the place of the revision, so the first word is then the filter.
    fn filter(&self) -> Result<Option<&str>> {
        if self.published.is_none() {
            return Ok(self.filter.as_deref());
        }
        match self.revision.as_deref() {
            Some(word) if word.contains('.') && release::requirement(word).is_ok() => {
                Err(Error::Usage(format!("to name a release, write `--published={word}`")))
            }
            Some(_) if self.all => Err(Error::Usage("`--all` can't be used with a filter".into())),
            filter => Ok(filter),
        }
    }
}

/// An old version, with the packages that are compared with it.
type Old<'a> = (Checkout, Vec<&'a Package>);

pub fn run(options: &Diff, report: &mut Report) -> Result<()> {
    let manifest = options.selection.manifest_path.as_deref();
    let here = Path::new(".").join(manifest.and_then(Path::parent).unwrap_or(Path::new("")));
    compare(options, report).map_err(|error| blame_submodules(error, &here))
}

fn compare(options: &Diff, report: &mut Report) -> Result<()> {
    let filter = options.filter()?;
    let workspace = Workspace::open(&options.selection)?;
    let folder = workspace.oracle_dir().join("diff");
    let _lock = cargo::lock(&folder)?;
    let (mut revisions, olds, trailers) = match &options.published {
        Some(requirement) => {
            let (revisions, olds) = releases(&workspace, requirement, &folder, report)?;
            (revisions, olds, Vec::new())
        }
        None => {
            let base = Base::find(options.revision.as_deref(), &workspace.root)?;
            let old = (Checkout::of(&base.commit, &workspace.root, &folder)?, workspace.selected());
            (Revisions::new(&base.name, &base.commit), vec![old], base.trailers(&workspace.root)?)
        }
    };
    revisions.allows_rounding = options.allow_rounding;
    report.revisions = Some(revisions);
    let obstacle = Sandbox::obstacle();
    let is_sandboxed =
        !(options.no_sandbox || obstacle.is_some() && trust::covers(&workspace.root));
    let obstacle = obstacle.filter(|_| is_sandboxed);
    if options.list {
        report.unknown("nothing was called", "run it without `--list`");
    }
    let budget = Budget {
        has_accepted: !(options.accept.is_empty() && trailers.is_empty()),
        ..Budget::from_variables(options.time)?
    };
    let result = olds.iter().try_for_each(|(checkout, packages)| {
        let diff = RevisionDiff {
            workspace: &workspace,
            checkout,
            filter,
            takes_all: options.all,
            budget,
            is_sandboxed,
            only_lists: options.list || obstacle.is_some(),
        };
        diff.run(packages, &folder, report)
    });
    let has_any = report.revisions.iter().any(|it| !it.functions.is_empty());
    if let Some(why) = obstacle {
        let cure = "if the functions listed can do no harm with made-up arguments, run `cargo oracle trust` once, or add `--no-sandbox`";
        report.unknown(format!("nothing was called, since there is no sandbox here: {why}"), cure);
    } else if let Some(filter) = filter.filter(|_| !has_any && !olds.is_empty() && result.is_ok()) {
        report.unknown(
            format!("no public function has `{filter}` in its path"),
            "see with `--list` what can be called",
        );
    }
    report.accept(&options.accept, &trailers);
    result
}

fn releases<'a>(
    workspace: &'a Workspace,
    requirement: &str,
    folder: &Path,
    report: &mut Report,
) -> Result<(Revisions, Vec<Old<'a>>)> {
    let (mut versions, mut olds, folder) = (Vec::new(), Vec::new(), folder.join("old.releases"));
    let (selected, warned) = (workspace.selected(), report.warnings.len());
    for &package in &selected {
        if let Some((version, it)) =
            release::find(workspace, package, requirement, &folder, report)?
        {
            versions.push((package.name.to_string(), version));
            olds.push((it, vec![package]));
        }
    }
    if report.warnings.len() - warned == selected.len() {
        let what = "no selected package has a release to compare with";
        report.unknown(what, "choose one that has with `-p`, or compare with a git revision");
    }
    Ok((Revisions::of_releases(versions.into_iter().collect()), olds))
}
