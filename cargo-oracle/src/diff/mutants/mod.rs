//! A mutant as the other version of a library: the search for a call that tells the two apart, and
//! the tests that make those calls.

mod apart;
mod assertions;
mod file;

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::fs;
use std::time::Instant;

use cargo_metadata::Package;
use oracle_core::__cli::{Values, counted};
use oracle_driver::wire::Orders;

use super::api::{Api, nameable};
use super::calls::harness::Target;
use super::calls::{AT_FIRST, Plan};
use super::change::inputs::{Library, is_library};
use super::change::{Changes, NEW, OLD};
use super::search::mutant::{Signs, Told};
use super::search::print::Scenario;
use super::search::runner::Side;
use super::search::{Budget, Search};
use super::version::{Origin, Version};
use crate::cargo::traced::{Build, Traced};
use crate::cargo::{self, Selection, Workspace, package_root};
use crate::error::{Error, Result, headline};
use crate::mutation::Trials;
use crate::report::{Report, Searched};
use crate::rewrite::ConstantNames;
use crate::rewrite::catalog::{Catalog, Mutant};
use crate::system::process::sandbox::Sandbox;
use crate::system::progress::{self, Progress};
use crate::system::trust;

/// The share of `diff`'s cases that goes on reaching the mutants.
const SHARE: u64 = 5;

/// What these give is the same all through a run, but not on another day or machine.
const AMBIENT: [&str; 13] = [
    "now",
    "elapsed",
    "env",
    "option_env",
    "var",
    "var_os",
    "vars",
    "args",
    "current_dir",
    "current_exe",
    "home_dir",
    "temp_dir",
    "available_parallelism",
];

pub struct MutantSearch<'a> {
    workspace: &'a Workspace,
    /// Those of every shard, so that each starts from the same programs.
    selected: &'a Catalog,
    /// No mutant is begun after it.
    deadline: Option<Instant>,
    writes_tests: bool,
    is_sandboxed: bool,
    /// By the mutant's id.
    results: HashMap<String, Searched>,
    warnings: Vec<String>,
}

impl<'a> MutantSearch<'a> {
    pub fn new(
        workspace: &'a Workspace,
        selected: &'a Catalog,
        deadline: Option<Instant>,
        writes_tests: bool,
    ) -> Self {
        let (results, warnings) = Default::default();
        Self { workspace, selected, deadline, writes_tests, is_sandboxed: true, results, warnings }
    }

    /// What it has found is kept, however it ends.
    pub fn run(
        mut self,
        mutants: &[&Mutant],
        trials: &mut Trials,
        report: &mut Report,
    ) -> Result<()> {
        // `--no-sandbox` speaks of the user's own tests, and not of made-up arguments.
        if let Some(why) = Sandbox::obstacle() {
            if !trust::covers(&self.workspace.root) {
                report.warnings.push(format!(
                    "no input was searched for, since there is no sandbox here: {why}; if your functions \
                     can do no harm with made-up arguments, run `cargo oracle trust` once"
                ));
                return Ok(());
            }
            self.is_sandboxed = false;
        }
        let result = self.each_package(mutants);
        trials.note_search(self.results);
        report.warnings.extend(self.warnings);
        result
    }

    fn each_package(&mut self, mutants: &[&Mutant]) -> Result<()> {
        let _lock = cargo::lock(&self.workspace.oracle_dir().join("diff"))?;
        let names = ConstantNames::read(self.workspace.packages.iter().map(package_root));
        for package in &self.workspace.packages {
            let own: Vec<_> =
                mutants.iter().copied().filter(|it| it.package == *package.name).collect();
            if own.is_empty() || !package.targets.iter().any(is_library) {
                continue;
            }
            let version =
                self.version(package, "mutated", &super::selection(self.workspace, package));
            match version.and_then(|version| self.package(package, &version, &names, &own)) {
                Err(Error::Build(why) | Error::Usage(why)) => {
                    let (name, why) = (&package.name, headline(&why));
                    self.warnings
                        .push(format!("the search for inputs could not go on in `{name}`: {why}"));
                }
                result => result?,
            }
        }
        Ok(())
    }

    fn version(&self, package: &Package, folder: &str, selection: &Selection) -> Result<Version> {
        let (name, root, top) =
            (package.name.to_string(), package_root(package), self.workspace.root.clone());
        let lock = fs::read_to_string(top.join("Cargo.lock")).unwrap_or_default();
        let folder = self.workspace.oracle_dir().join("diff").join(&name).join(folder);
        Version::resolve(&Origin { name, root, top }, &folder, &lock, selection)
    }

    /// Each gets a brief search before any gets a whole one, since there may not be time for all. One that
    /// needs a build gets only the whole one.
    fn tell_apart<'m>(
        &mut self,
        (search, target): (&mut Search, &Target),
        mutants: Vec<&'m Mutant>,
        signs: &HashMap<String, Signs>,
        seed: u64,
    ) -> Result<Vec<(&'m Mutant, Scenario)>> {
        let (progress, mut scenarios) = (Progress::new(mutants.len()), Vec::new());
        let count = counted(mutants.len() as u64, "mutant");
        progress.begin(&format!("searching for inputs that show {count}"));
        let mut waiting = VecDeque::from_iter(mutants.into_iter().map(|it| (it, !it.is_apart)));
        waiting.make_contiguous().sort_by_key(|it| !it.1);
        while self.deadline.is_none_or(|it| Instant::now() < it)
            && let Some((mutant, is_brief)) = waiting.pop_front()
        {
            let told = apart::with_mutant(
                mutant,
                (target, &self.workspace.root),
                (search, |it| &mut it.sides),
                |search| search.tell_apart(mutant, &signs[&mutant.id], seed, is_brief),
            )?;
            let searched = match told.unwrap_or(Told::Unexercised) {
                Told::Apart(call, scenario) if scenario.is_some() || !is_brief => {
                    scenarios.extend(scenario.map(|it| (mutant, it)));
                    Some(Searched::Differs { call: *call, test: None })
                }
                _ if is_brief => {
                    waiting.push_back((mutant, false));
                    continue;
                }
                // With no probe, nothing shows that the edit itself was ever run.
                Told::Alike(cases) if !mutant.is_apart => Some(Searched::Same { cases }),
                _ => None,
            };
            self.results.extend(searched.map(|it| (mutant.id.clone(), it)));
            progress.step();
        }
        if !waiting.is_empty() {
            let left = counted(waiting.len() as u64, "mutant");
            self.warnings.push(format!(
                "there was no time to finish the search for {left}; `--time` allows more"
            ));
        }
        Ok(scenarios)
    }

    fn package(
        &mut self,
        package: &Package,
        version: &Version,
        names: &ConstantNames,
        mutants: &[&Mutant],
    ) -> Result<()> {
        progress::say(&format!("building {} for the search for inputs", package.name));
        let (root, library, dependencies) =
            (package_root(package), &version.library().package, &version.dependencies[..]);
        let shown_root = root.strip_prefix(&self.workspace.root).unwrap_or(&root).to_owned();
        let fixed = names.fixed(&root);
        let build =
            Traced::build(&version.workspace, vec![library], Build::Mutated { shown_root, fixed })?;
        let apis = Api::of_both([&build; 2], [dependencies; 2])?;
        let options = build.crate_of(&library.id).expect("it was documented").options(false)?;
        let source = Library::read([library; 2])?.sources[NEW].compiled(&|it| options.contains(it));
        let changes =
            Changes::new([source.definitions.clone(), source.definitions], &[&library.name], false);

        let ids: HashSet<_> = self.selected.all_mutants().map(|it| &it.id).collect();
        let built =
            build.catalog.all_mutants().filter(|it| it.rejected.is_none() && ids.contains(&it.id));
        let built: BTreeMap<_, _> = built.map(|it| (&it.id, it)).collect();
        let mutated = built.values().flat_map(|it| changes.at(NEW, &it.path, it.line));
        let starts = Vec::from_iter(mutated);
        let users = changes.users(NEW, starts.iter().copied());
        let is_wanted = |_: &str, definitions: &[Vec<usize>; 2]| {
            definitions[NEW].is_empty() || definitions[NEW].iter().any(|it| users.contains(it))
        };
        let has_json = version.has_json() && build.crates.iter().any(|it| it.name == "serde_json");
        let mut plan = Plan::new(&apis, &changes, has_json, &is_wanted);
        plan.drop_private_debug(&changes);
        if plan.keep_nearest(AT_FIRST, &changes, [&starts; 2]) {
            let name = &package.name;
            self.warnings.push(format!(
                "`{name}` is large, so the search for inputs called only the functions nearest to the mutants"
            ));
        }
        if built.is_empty() || !plan.calls.iter().any(|it| it.is_target) {
            return Ok(());
        }
        let target = || (&build, nameable(&build, dependencies), version.workspace.root.clone());
        let ([harness, _], rejected) =
            plan.build(&[target(), target()], changes.mentions("global_allocator"))?;
        let is_usable = plan.settle(&rejected.calls);

        let all = Vec::from_iter(built.values().copied());
        let signs = apart::signs(&all, &build.catalog, (&changes, &plan), &self.workspace.root);
        let mut watched: Vec<_> = signs.values().flat_map(|it| it.probes.clone()).collect();
        watched.sort_unstable();
        watched.dedup();
        let map = build.edges(&harness)?.map(|it| it.map).unwrap_or_default();
        let orders = Orders { map, watched: watched.clone(), ..Orders::default() };
        let side =
            || Side::new(harness.clone(), &self.workspace.root, orders.clone(), self.is_sandboxed);
        let budget = Budget::from_variables(None)?;
        let values = Values::new(budget.seed, &[&root], Vec::new(), Vec::new());
        let mut search = Search::new(&plan, is_usable, [side()?, side()?], values, Vec::new(), &[]);
        search.run(Budget { cases: budget.cases.div_ceil(SHARE), ..budget }, &|tallies, _| {
            let reached: HashSet<_> = tallies.iter().flat_map(|it| &it.reached[OLD]).collect();
            (reached.len() < watched.len()).then(Vec::new)
        })?;

        let wanted = mutants.iter().filter_map(|it| built.get(&it.id).copied());
        let mut scenarios =
            self.tell_apart((&mut search, &target()), wanted.collect(), &signs, budget.seed)?;
        let ambient = changes.users(NEW, changes.callers(NEW, &AMBIENT));
        let is_ambient =
            |&call: &usize| plan.calls[call].definitions[NEW].iter().any(|it| ambient.contains(it));
        scenarios.retain(|it| !it.1.calls.iter().any(is_ambient));
        if !self.writes_tests || scenarios.is_empty() {
            return Ok(());
        }

        progress::say("writing tests");
        version.set_edition(package.edition.as_str())?;
        let differing = built
            .values()
            .copied()
            .filter(|it| matches!(self.results.get(&it.id), Some(Searched::Differs { .. })));
        let trial = assertions::Trial {
            plan: &plan,
            target: target(),
            top: &self.workspace.root,
            is_sandboxed: self.is_sandboxed,
            watched,
            is_old_edition: package.edition.as_str() < "2021",
        };
        let mut checks = trial.checks(&scenarios, &Vec::from_iter(differing))?;
        let condition = file::condition(package, &version.library().features);
        if condition.is_some() {
            let Selection { target_dir, offline, frozen, jobs, .. } =
                super::selection(self.workspace, package);
            let selection = Selection { target_dir, offline, frozen, jobs, ..Selection::default() };
            let usual = self.version(package, "default", &selection)?;
            usual.set_edition(package.edition.as_str())?;
            let build =
                Traced::build(&usual.workspace, vec![&usual.library().package], Build::Debug)?;
            let target =
                (&build, nameable(&build, &usual.dependencies), usual.workspace.root.clone());
            assertions::Trial { target, ..trial }.mark_failing(&mut checks)?;
        }
        for (id, name) in file::write(
            self.workspace,
            package,
            &condition.unwrap_or_default(),
            checks,
            &mut self.warnings,
        )? {
            if let Some(Searched::Differs { test, .. }) = self.results.get_mut(&id) {
                *test = Some(name);
            }
        }
        Ok(())
    }
}
