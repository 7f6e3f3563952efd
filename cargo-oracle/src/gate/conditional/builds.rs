//! More builds of the tests, each with other features or another profile.

use std::collections::BTreeSet;

use cargo_metadata::Package;

use super::condition::{Choice, Condition, options_of, tested};
use crate::cargo::suites::Suite;
use crate::cargo::{self, Scope, Selection, Workspace};
use crate::error::{Error, Result};
use crate::gate::ordinary;
use crate::gate::runs::{Runs, suites_in};
use crate::mutation::Tracer;
use crate::report::gate::{Status, Unreached};
use crate::report::{Place, Report, SuiteReport};
use crate::rewrite::catalog::{Catalog, Compiled};
use crate::source::cfg::{CfgOptions, feature_in};
use crate::system::progress;

/// What is left after this many needs approval.
const MAX_BUILDS: usize = 8;

pub struct Builds<'a> {
    runs: &'a Runs<'a>,
    /// Those of the gate's own build.
    compiled: &'a [Compiled],
    has_suites: bool,
    /// Each with its flags.
    tried: Vec<(Vec<String>, Attempt<Tested>)>,
}

type Attempt<T> = std::result::Result<T, NoBuild>;

/// Why no build tests some code. `line` is the command that builds as we did.
#[derive(Clone, Debug, thiserror::Error)]
pub enum NoBuild {
    #[error("no choice of features and profile has it")]
    Impossible,
    #[error("a package that tests it turns on a feature that leaves it out")]
    FeatureForced,
    #[error("the change needs over {MAX_BUILDS} more builds")]
    TooMany,
    #[error(
        "even under `{line}`, `cfg(test)` or a dev-dependency's feature keeps it from the suites"
    )]
    HiddenFromSuites { line: String },
    #[error("`{line}` does not build: {said}")]
    Broken { line: String, said: String },
    #[error("`{line}` has none of the suites")]
    NoSuites { line: String },
}

#[derive(Default)]
pub struct Tested {
    compiled: Vec<Compiled>,
    pub has_finding: bool,
    /// The functions with a mutant in them that no suite ran.
    pub unreached: Vec<Unreached>,
}

impl<'a> Builds<'a> {
    pub fn new(runs: &'a Runs<'a>, compiled: &'a [Compiled], has_suites: bool) -> Self {
        Self { runs, compiled, has_suites, tried: Vec::new() }
    }

    /// The outcome of a build that has the code, or else why there is no such build.
    pub fn with(&mut self, condition: &Condition, report: &mut Report) -> Result<Attempt<&Tested>> {
        let has_it = |tested: &Tested| condition.is_compiled(&tested.compiled);
        if let Some(at) = self.tried.iter().position(|it| it.1.as_ref().is_ok_and(has_it)) {
            return Ok(self.tried[at].1.as_ref().map_err(NoBuild::clone));
        }
        let now = options_of(condition.package, self.compiled)?;
        let Some(choice) = condition.choice(&now) else { return Ok(Err(NoBuild::Impossible)) };
        let Some(selection) = self.selection(condition, choice, &now)? else {
            return Ok(Err(NoBuild::FeatureForced));
        };
        let (flags, workspace) =
            (selection.flags(), self.runs.baseline.workspace.select(selection)?);
        if self.tried.iter().all(|it| it.0 != flags) {
            if self.tried.len() == MAX_BUILDS {
                return Ok(Err(NoBuild::TooMany));
            }
            self.tried.push((flags.clone(), self.test(&workspace, condition, report)?));
        }
        Ok(match &self.tried.iter().find(|it| it.0 == flags).expect("it was tried").1 {
            Ok(tested) if has_it(tested) => Ok(tested),
            Ok(_) => Err(NoBuild::HiddenFromSuites { line: ordinary::command_line(&workspace) }),
            Err(why) => Err(why.clone()),
        })
    }

    /// `None` if it would take a build without any suite that runs the package.
    fn selection(
        &self,
        condition: &Condition,
        choice: Choice,
        now: &CfgOptions,
    ) -> Result<Option<Selection>> {
        let workspace = &self.runs.baseline.workspace;
        let (package, mut selection) = (condition.package, workspace.selection.clone());
        let is_among = |all: &[&Package]| all.iter().any(|it| it.id == package.id);
        let is_member = workspace.is_member(&package.id);
        for (kind, name) in
            condition.predicate.options().into_iter().filter_map(Compiled::target_of)
        {
            selection.tests |= selection.named_targets().is_empty();
            selection.lib |= kind == "lib";
            selection.bin.extend((kind == "bin").then(|| name.to_owned()));
        }
        if choice.is_release {
            (selection.release, selection.profile) = (true, None);
        }
        let now: Vec<_> = now.iter().filter_map(|it| feature_in(it)).collect();
        let mut wanted = choice.features.clone();
        if now.iter().all(|it| choice.features.contains(*it)) {
            wanted.retain(|it| !now.contains(&&**it));
            if !wanted.is_empty() && is_member && !is_among(&workspace.selected()) {
                selection.package.push(package.name.to_string());
            }
        } else {
            // Cargo can turn a feature off only by leaving out the packages that ask for it.
            let (holders, linked) = (workspace.suite_holders()?, workspace.linked_to_suites()?);
            if !is_member || (is_among(&linked) && !is_among(&holders)) {
                return Ok(None);
            }
            (selection.package, selection.workspace) = (vec![package.name.to_string()], false);
            (selection.no_default_features, selection.all_features) = (true, false);
            (selection.features, selection.exclude) = (Vec::new(), Vec::new());
        }
        // Under resolver 1, cargo takes the root package's name there for a dependency's.
        let is_root = package.manifest_path == workspace.root.join("Cargo.toml");
        let prefix = if is_root { String::new() } else { format!("{}/", package.name) };
        selection.features.extend(wanted.iter().map(|it| format!("{prefix}{it}")));
        Ok(Some(selection))
    }

    /// Builds the tests, and runs them if that has compiled the condition's code.
    fn test(
        &self,
        workspace: &Workspace,
        condition: &Condition,
        report: &mut Report,
    ) -> Result<Attempt<Tested>> {
        let (baseline, line) = (self.runs.baseline, ordinary::command_line(workspace));
        progress::say(&format!(
            "building the tests as `{line}` does, for code under `cfg({})`",
            condition.predicate
        ));
        // Cargo may refuse the features as early as this.
        let built = workspace.suite_holders().and_then(|holders| {
            // The build with mutants shows what is reached, but it always has debug assertions.
            let scope = Scope { builds_fast: true, mutate: Vec::new(), ..baseline.scope() };
            match workspace.selection.release || holders.is_empty() {
                true => cargo::plain_with_options(workspace),
                false => cargo::mutated(workspace, &scope),
            }
        });
        let (binaries, catalog) = match built {
            Ok(built) => built,
            Err(Error::Build(why) | Error::Usage(why)) => {
                let said = why.lines().take(2).map(str::trim).collect::<Vec<_>>().join(" ");
                return Ok(Err(NoBuild::Broken { line, said }));
            }
            Err(error) => return Err(error),
        };
        let suites = suites_in(binaries, baseline, false, &mut Report::default())?;
        let compiled = tested(workspace, &catalog.compiled, &suites);
        if !condition.is_compiled(&compiled) {
            return Ok(Ok(Tested::default()));
        } else if suites.is_empty() && self.has_suites && !workspace.linked_to_suites()?.is_empty()
        {
            return Ok(Err(NoBuild::NoSuites { line }));
        }

        let earlier = report.suites.len();
        let result = self.runs.on(&suites, report);
        // What a suite claims comes from the gate's own build, so a pass here is not kept.
        let passes: Vec<_> = report.suites.extract_if(earlier.., |run| run.is_clean()).collect();
        if report.suites.len() > earlier {
            report.warnings.push(format!("not every suite passes as `{line}` builds it"));
        }
        result?;
        let has_finding = !report.suites.iter().all(|run| run.is_clean());
        let unreached =
            if has_finding { Vec::new() } else { unreached(&suites, &passes, &catalog, report)? };
        if !baseline.config.gate.no_ordinary_tests {
            let run = ordinary::run_in_other_build(workspace, &suites)?;
            if run.verdict == Status::Fail {
                report.warnings.push(format!(
                    "if `{line}` failed before this change too, have a person approve the change"
                ));
            }
            report.gate.get_or_insert_default().commands.push(run);
        }
        Ok(Ok(Tested { compiled, has_finding, unreached }))
    }
}

fn unreached(
    suites: &[Suite],
    passes: &[SuiteReport],
    catalog: &Catalog,
    report: &mut Report,
) -> Result<Vec<Unreached>> {
    if suites.is_empty() {
        return Ok(Vec::new());
    }
    let mutated: BTreeSet<_> = catalog.mutants.iter().map(|it| (&it.file, &it.function)).collect();
    let mut functions: Vec<_> =
        catalog.functions.iter().filter(|it| mutated.contains(&(&it.file, &it.name))).collect();
    let tracer = Tracer::new(catalog, 1, false, report)?;
    for suite in suites {
        let run =
            passes.iter().find(|run| run.suite() == suite.id).filter(|_| !functions.is_empty());
        let Some(run) = run else { continue };
        if let Some(traced) = tracer.trace(suite, run, report)? {
            functions.retain(|function| traced.row(function.probe).is_none());
        }
    }
    let shown = functions.into_iter().map(|it| Unreached {
        function: it.name.clone(),
        place: Place { file: it.file.clone(), line: it.line },
    });
    Ok(shown.collect())
}
