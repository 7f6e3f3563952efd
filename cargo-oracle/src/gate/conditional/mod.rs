//! Changed code that the gate's own build leaves out. It gets a build that has it, or else needs
//! approval.

mod builds;
mod condition;

use std::collections::{BTreeMap, BTreeSet};

use cargo_metadata::Package;

use super::lock::{Build, Differences};
use super::runs::Runs;
use crate::cargo::suites::Suite;
use crate::cargo::{self, Toolchain, Workspace};
use crate::error::{Error, Result};
use crate::report::{Place, Report};
use crate::rewrite::catalog::Compiled;
use crate::source::cfg::CfgOptions;
use crate::system::platform::resolve_links;
use builds::Builds;
use condition::{Condition, Stretch, conditions, tested};

pub struct Conditional<'a> {
    runs: &'a Runs<'a>,
    /// The gate's own build.
    compiled: Vec<Compiled>,
    has_suites: bool,
    packages: Vec<&'a Package>,
    conditions: BTreeMap<String, Condition<'a>>,
}

impl<'a> Conditional<'a> {
    pub fn read(runs: &'a Runs<'a>, compiled: &[Compiled], suites: &[Suite]) -> Result<Self> {
        let workspace = &runs.baseline.workspace;
        let top = resolve_links(&runs.tree.top).map_err(Error::io("find", &runs.tree.top))?;
        let is_whole = workspace.selection.named_targets().is_empty() && !compiled.is_empty();
        let mut packages = workspace.path_packages()?;
        packages.retain(|package| {
            let is_member = workspace.is_member(&package.id);
            let is_inside =
                resolve_links(&package.manifest_path).is_ok_and(|it| it.starts_with(&top));
            let is_ours = is_member || (is_inside && !cargo::is_part_of_oracle(&package.name));
            (is_ours && compiled.iter().any(|it| it.package == *package.name))
                || (is_whole && workspace.selected().iter().any(|it| it.id == package.id))
        });
        let conditions = conditions(workspace, &packages, compiled)?;
        let compiled = tested(workspace, compiled, suites);
        Ok(Self { runs, compiled, has_suites: !suites.is_empty(), packages, conditions })
    }

    fn left_out(&self) -> impl Iterator<Item = (&String, &Condition<'a>)> {
        self.conditions.iter().filter(|(_, condition)| !condition.is_compiled(&self.compiled))
    }

    pub fn record(&self, lock: &mut Build) {
        for (key, condition) in &self.conditions {
            if !condition.is_compiled(&self.compiled) {
                lock.uncompiled.insert(key.clone(), condition.digests());
            } else if condition.names_a_platform() {
                lock.platform.insert(key.clone(), condition.digests());
            }
        }
    }

    /// The files with code under a condition that is not met, and that `old` does not know of.
    pub fn newly_left_out(&self, old: Option<&Build>) -> BTreeSet<String> {
        let is_new = |key: &String| old.is_none_or(|old| !old.uncompiled.contains_key(key));
        let stretches = self.left_out().filter(|it| is_new(it.0)).flat_map(|it| &it.1.stretches);
        stretches.map(|stretch| stretch.place.file.clone()).collect()
    }

    /// Code on which a suite fails stays out of `new`, so that approval does not hide the failure.
    pub fn check(
        mut self,
        old: &Build,
        new: &mut Build,
        differences: &mut Differences,
        report: &mut Report,
    ) -> Result<()> {
        let (host, others) = (Toolchain::find()?.cfg()?, self.other_targets()?);
        self.add_removed(old, host);
        let mut builds = Builds::new(self.runs, &self.compiled, self.has_suites);
        let mut objections = Vec::new();
        for (key, condition) in self.left_out() {
            let is_foreign = !condition.suits(host);
            let locked = old.uncompiled.get(key).or(old.platform.get(key).filter(|_| is_foreign));
            if locked == Some(&condition.digests()) {
                continue;
            }
            let is_new = |stretch: &&Stretch| locked.is_none_or(|it| !it.contains(&stretch.digest));
            let stretches: Vec<_> = condition.stretches.iter().filter(is_new).collect();
            let (place, what) = describe(&self.runs.baseline.workspace, condition, &stretches);
            let (why, edit) = if is_foreign {
                if let Some((name, _)) = others.iter().find(|it| condition.suits(&it.1)) {
                    report.warnings.push(format!("{what}, and is left to the CI for {name}"));
                    continue;
                }
                (
                    "it is for another target".to_owned(),
                    "have a person approve it; if your CI checks such a target, name that in `gate.other-targets`",
                )
            } else {
                match builds.with(condition, report)? {
                    Ok(tested) => {
                        tested.has_finding.then(|| new.uncompiled.remove(key));
                        let changed = tested
                            .unreached
                            .iter()
                            .filter(|it| stretches.iter().any(|stretch| stretch.place == it.place));
                        report.gate.get_or_insert_default().unreached.extend(changed.cloned());
                        continue;
                    }
                    // As when a feature goes, together with its code.
                    Err(_) if condition.stretches.is_empty() => continue,
                    Err(why) => (
                        why.to_string(),
                        "let the suites run that build, or have a person approve it",
                    ),
                }
            };
            objections.push((
                condition,
                place,
                format!("{what}, and the gate could not test it: {why}"),
                edit,
            ));
        }
        for (condition, place, what, edit) in &objections {
            if !objections.iter().any(|it| it.1.file == place.file && condition.is_within(it.0)) {
                differences.object(None, place.clone(), what.clone(), edit);
            }
        }
        Ok(())
    }

    fn other_targets(&self) -> Result<Vec<(&'a String, CfgOptions)>> {
        let read = |name: &'a String| match Toolchain::find()?.cfg_of(name) {
            Err(Error::Build(_)) => Err(Error::Usage(format!(
                "rustc knows no `{name}` of `gate.other-targets`; `rustc --print target-list` has the names"
            ))),
            options => Ok((name, options?)),
        };
        self.runs.baseline.config.gate.other_targets.iter().map(read).collect()
    }

    /// Taking code away changes a build too.
    fn add_removed(&mut self, old: &Build, host: &CfgOptions) {
        for key in old.uncompiled.keys().chain(old.platform.keys()) {
            let (name, predicate) = key.split_once(' ').unwrap_or_default();
            let package = self.packages.iter().find(|it| *it.name == name);
            if let (Some(package), Ok(predicate)) = (package, syn::parse_str(predicate)) {
                let removed = Condition { package, predicate, stretches: Vec::new() };
                if old.uncompiled.contains_key(key) || !removed.suits(host) {
                    self.conditions.entry(key.clone()).or_insert(removed);
                }
            }
        }
    }
}

/// Where the change to a condition's code is, and what it is. `stretches` are the new ones.
fn describe(
    workspace: &Workspace,
    condition: &Condition,
    stretches: &[&Stretch],
) -> (Place, String) {
    let Condition { package, predicate, .. } = condition;
    // A stretch comes after those that it is in.
    let first_file = stretches.iter().map(|stretch| &stretch.place.file).min();
    let innermost = stretches
        .iter()
        .filter(|it| Some(&it.place.file) == first_file)
        .max_by_key(|it| it.place.line);
    let code = format!("code of `{}` under `cfg({predicate})`", package.name);
    match innermost {
        Some(stretch) if stretches.iter().all(|it| it.is_absence) => (
            stretch.place.clone(),
            format!(
                "the build that ships, under `cfg({predicate})`, newly lacks a statement that the tests have"
            ),
        ),
        Some(stretch) => {
            (stretch.place.clone(), format!("{code} is new, changed or newly left out"))
        }
        None => (
            Place { file: workspace.shown(package.manifest_path.as_ref()), line: 1 },
            format!("{code} is gone"),
        ),
    }
}
