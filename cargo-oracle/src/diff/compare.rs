//! Compares the two versions of a library under one choice of features.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Mutex;

use oracle_core::__cli::{Values, counted, locked};
use oracle_driver::wire::Orders;

use super::api::ty::last_segment;
use super::api::{Api, nameable};
use super::calls::{AT_FIRST, Plan, Role};
use super::change::fingerprint::{fingerprint, of_inputs};
use super::change::guidance::added_literals;
use super::change::inputs::{Input, Libraries};
use super::change::needs::{Need, Proof};
use super::change::steps::Steps;
use super::change::{Changes, NEW, OLD};
use super::outcome::{Evidence, Key, VARIES, only_in};
use super::search::runner::Side;
use super::search::{Finding, Gravity, Search};
use super::version::Version;
use super::{RevisionDiff, suite_inputs};
use crate::cargo::package_root;
use crate::cargo::traced::{Build, Traced};
use crate::error::{Error, Result};
use crate::report::{Comparison, FunctionReport, Place, Unrun};
use crate::source::cfg::CfgOptions;
use crate::system::progress;

/// The longest that a length in the change is taken for one.
const LONGEST: u128 = 1 << 22;

/// Libraries are compared at once, but take turns to build, since they share one folder.
static BUILDING: Mutex<()> = Mutex::new(());

pub struct Demand {
    pub key: Key,
    pub is_met: bool,
    /// It is met by what ran, so no other build need meet it.
    pub is_seen: bool,
    /// What the report says if it is not.
    pub unrun: Unrun,
}

#[derive(Default)]
pub struct Compared {
    pub functions: Vec<FunctionReport>,
    /// The functions that can reach no change.
    pub left_out: BTreeSet<String>,
    /// Those of a large library that may reach one, but were not among the nearest.
    pub far: BTreeSet<String>,
    /// All that had to be exercised.
    pub changes: Vec<Demand>,
    /// The options of `cfg` that each traced package was compiled with, in either version.
    pub options: Vec<(String, CfgOptions)>,
    pub warnings: Vec<String>,
    /// The versions may differ where debug builds of them agree.
    pub needs_release: bool,
}

pub struct Comparing<'a> {
    pub diff: &'a RevisionDiff<'a>,
    pub versions: &'a [Version; 2],
    pub libraries: &'a Libraries<'a>,
    /// Every function is compared, whether or not it can reach a change.
    pub takes_all: bool,
    /// Overflow checks and debug assertions are off.
    pub is_release: bool,
}

/// What is known once both libraries are built.
struct Built<'a> {
    builds: [Traced<'a>; 2],
    changes: Changes,
    inputs: Vec<Input>,
    /// The fingerprint of those.
    of_inputs: String,
}

impl<'a> Comparing<'a> {
    /// Adds what is known by the end to `compared`, whatever that end is.
    pub fn run(&self, compared: &mut Compared) -> Result<()> {
        let turn = locked(&BUILDING);
        let built = &self.build(compared)?;
        let Built { builds, changes, .. } = built;
        // Rustdoc reads what was built.
        let turn = Some(turn).filter(|_| builds.iter().any(|it| it.may_be_rebuilt));
        let dependencies = self.versions.each_ref().map(|it| &it.dependencies[..]);
        let counts_drops = changes.may_run_any(&["unsafe", "forget", "ManuallyDrop"]);
        let apis =
            Api::of_both(builds.each_ref(), dependencies)?.map(|api| Api { counts_drops, ..api });
        drop(turn);
        let filter = self.diff.filter;
        for (version, outcome) in [(OLD, Comparison::Removed), (NEW, Comparison::Added)] {
            let names = only_in(&apis[version], &apis[1 - version])
                .into_iter()
                .filter(|it| it.contains(filter.unwrap_or_default()));
            compared.functions.extend(names.map(|name| self.item(&name, outcome, changes)));
        }

        // A large library gets four times the calls, for as long as that exercises more of the change.
        let (mut most, mut unmet) = (AT_FIRST, usize::MAX);
        while self.compare(built, &apis, most, compared)? {
            let left = compared.changes.iter().filter(|it| !it.is_met).count();
            let is_settled = !self.diff.budget.has_accepted
                && compared.functions.iter().any(|it| it.outcome == Comparison::Diverged);
            if left == 0 || left >= unmet || is_settled {
                break;
            }
            (most, unmet) = (4 * most, left);
            compared.changes.clear();
        }
        Ok(())
    }

    /// Gives whether the library is large, so that only about `most` calls were made.
    fn compare(
        &self,
        built: &Built,
        apis: &[Api; 2],
        most: usize,
        compared: &mut Compared,
    ) -> Result<bool> {
        let (Built { builds, changes, inputs, .. }, filter) = (built, self.diff.filter);
        let dependencies = self.versions.each_ref().map(|it| &it.dependencies[..]);
        let takes_all = self.takes_all
            || !inputs.is_empty()
            || self.libraries.traced.iter().any(|it| it.has_other_edition());
        let wanted = |name: &str, definitions: &[Vec<usize>; 2]| {
            filter.map_or(takes_all || changes.affects(definitions), |it| name.contains(it))
        };
        let has_json = |build: &Traced| build.crates.iter().any(|it| it.name == "serde_json");
        let has_json = self.versions.iter().all(Version::has_json) && builds.iter().all(has_json);
        let mut plan = Plan::new(apis, changes, has_json, &wanted);
        let starts = [OLD, NEW].map(|version| match filter {
            Some(_) => {
                let asked = plan.calls.iter().filter(|it| it.is_target);
                asked.flat_map(|it| &it.definitions[version]).copied().collect()
            }
            None => changes.starts(version),
        });
        let is_part = (!takes_all || filter.is_some())
            && plan.keep_nearest(most, changes, [&starts[OLD], &starts[NEW]]);
        let (mut is_usable, mut harnesses) = (Vec::new(), None);
        if plan.calls.iter().any(|it| it.is_target) {
            let target = |it: usize| {
                (
                    &builds[it],
                    nameable(&builds[it], dependencies[it]),
                    self.versions[it].workspace.root.clone(),
                )
            };
            let _turn = locked(&BUILDING);
            let (programs, rejected) =
                plan.build(&[OLD, NEW].map(target), changes.mentions("global_allocator"))?;
            (is_usable, harnesses) = (plan.settle(&rejected.calls), Some(programs));
        }
        let edges = match &harnesses {
            Some([old, new]) if !self.diff.only_lists => {
                [builds[OLD].edges(old)?, builds[NEW].edges(new)?]
            }
            _ => [None, None],
        };
        let steps = [OLD, NEW].map(|it| Steps::new(&builds[it].catalog, edges[it].as_ref()));
        let (mut needs, ties, twins) =
            (changes.needs(&steps), changes.ties(&steps), changes.twins(&steps));
        needs.extend(inputs.iter().map(|Input { name, file }| Need {
            name: name.clone(),
            package: self.versions[NEW].library().package.name.to_string(),
            file: file.clone(),
            line: 1,
            proof: Proof::Shown,
            definition: None,
        }));
        // That nothing here runs some new code says nothing of the functions that were left out.
        let of_far = [OLD, NEW].map(|version| {
            let far = plan.functions.values().filter(|it| it.is_far);
            changes.used(version, far.flat_map(|it| &it.definitions[version]).copied())
        });
        for Need { proof, definition, .. } in &mut needs {
            if let (Proof::Reached { if_entered, .. }, Some((version, at))) = (proof, definition) {
                if_entered.take_if(|_| of_far[*version].contains(at));
            }
        }
        let users: Vec<_> = needs.iter().map(|need| need.users(changes)).collect();

        let (mut tallies, mut findings, mut result) = (Vec::new(), BTreeMap::new(), Ok(()));
        if let Some(harnesses) = harnesses.filter(|_| !self.diff.only_lists) {
            let count =
                plan.functions.values().filter(|it| it.is_target && it.obstacle.is_none()).count();
            let name = &self.versions[NEW].library().package.name;
            progress::say(&format!("comparing {} of {name}", counted(count as u64, "function")));
            let orders = [OLD, NEW].map(|it| Orders {
                map: edges[it].as_ref().map(|it| it.map.clone()).unwrap_or_default(),
                watched: ties[it].clone(),
                traced: BTreeSet::from_iter(twins.iter().map(|twin| twin[it]))
                    .into_iter()
                    .collect(),
                ..Orders::default()
            });
            let sides = self.sides(harnesses, orders, &needs)?;
            let (values, lengths) = self.values(changes);
            let mut search = Search::new(&plan, is_usable, sides, values, lengths, &twins);
            self.give_inputs(&plan, &mut search, compared)?;
            result = search.run(self.diff.budget, &|tallies, findings| {
                let evidence = Evidence::new(&plan, tallies, findings, &needs);
                evidence.left(&needs, &users).filter(|_| filter.is_none())
            });
            (tallies, findings) = (search.tallies, search.findings);
        }
        compared.needs_release |=
            tallies.iter().any(|it| it.one_overflowed) || changes.has_debug_code();
        for code in
            findings.values_mut().flat_map(|it| &mut it.difference.code).filter(|_| self.is_release)
        {
            code.insert_str(0, "// In a release build.\n");
        }
        let evidence = Evidence::new(&plan, &tallies, &findings, &needs);
        self.report_functions(&plan, &evidence, &findings, built, compared);
        if filter.is_none() && !self.diff.only_lists && result.is_ok() {
            compared.changes.extend(needs.iter().zip(&users).map(|(need, users)| Demand {
                key: need.key(),
                is_met: evidence.meets(need, users),
                is_seen: evidence.has_seen(need, users),
                unrun: self.unrun(need, &evidence, built),
            }));
        }
        result.map(|()| is_part)
    }

    fn build(&self, compared: &mut Compared) -> Result<Built<'a>> {
        let traced = &self.libraries.traced;
        let (name, how) =
            (&traced[0].packages[NEW].name, if self.is_release { " as for a release" } else { "" });
        progress::say(&format!("building both versions of {name}{how}"));
        let build = |version: usize| {
            Traced::build(
                &self.versions[version].workspace,
                traced.iter().map(|it| it.packages[version]).collect(),
                if self.is_release { Build::Release } else { Build::Debug },
            )
        };
        let new = build(NEW)?;
        let builds = [build(OLD).map_err(|error| self.diff.of_the_old_version(error))?, new];

        let (mut definitions, mut inputs) =
            ([Vec::new(), Vec::new()], self.libraries.inputs.clone());
        for library in traced {
            for version in [OLD, NEW] {
                let Some(compiled) = builds[version].crate_of(&library.packages[version].id) else {
                    continue;
                };
                let options = compiled.options(self.is_release)?;
                definitions[version].extend(
                    library.sources[version]
                        .compiled(&|option| options.contains(option))
                        .definitions,
                );
                compared.options.push((library.packages[NEW].name.to_string(), options));
            }
            inputs.extend(library.built_inputs(builds.each_ref())?);
        }
        let local: Vec<_> = traced
            .iter()
            .filter(|it| it.is_local())
            .map(|it| it.packages[NEW].name.as_str())
            .collect();
        let changes =
            Changes::new(definitions, &local, traced.iter().any(|it| it.has_other_variables()));
        let of_inputs = of_inputs(&inputs, self.libraries, &self.versions[NEW].dependencies);
        Ok(Built { builds, changes, inputs, of_inputs })
    }

    fn sides(
        &self,
        harnesses: [PathBuf; 2],
        mut orders: [Orders; 2],
        needs: &[Need],
    ) -> Result<[Side; 2]> {
        for need in needs {
            if let Proof::Reached { version, goal, if_entered } = &need.proof {
                orders[*version]
                    .watched
                    .extend(goal.watched.iter().chain(if_entered.iter().flatten()));
            }
        }
        let tops = [&self.diff.checkout.folder, &self.diff.checkout.top];
        let sides =
            harnesses.into_iter().zip(tops).zip(orders).map(|((harness, top), mut orders)| {
                orders.watched.sort_unstable();
                orders.watched.dedup();
                Side::new(harness, top, orders, self.diff.is_sandboxed)
            });
        let sides = sides.collect::<Result<Vec<_>>>()?.try_into();
        sides.map_err(|_| Error::Build("there are two versions".into()))
    }

    fn give_inputs(&self, plan: &Plan, search: &mut Search, compared: &mut Compared) -> Result<()> {
        let targets = || {
            plan.calls.iter().enumerate().filter(|it| it.1.is_target && it.1.role != Role::Literal)
        };
        let (names, diff) = (targets().map(|it| last_segment(&it.1.name)).collect(), self.diff);
        let package = diff.workspace.member(&self.versions[NEW].library().package.name);
        match suite_inputs::of(diff.workspace, package, &names, diff.is_sandboxed) {
            Ok(all) => {
                for suite in all {
                    let named =
                        targets().filter(|it| suite.functions.contains(last_segment(&it.1.name)));
                    named.for_each(|(call, _)| search.give(call, &suite.inputs));
                }
            }
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(why) => compared.warnings.push(format!(
                "the suites' inputs were not used: {}",
                why.to_string().lines().next().unwrap_or_default()
            )),
        }
        Ok(())
    }

    /// With the lengths that the change may be about.
    fn values(&self, changes: &Changes) -> (Values, Vec<usize>) {
        let (mut texts, mut ints) = (Vec::new(), Vec::new());
        let roots = self.versions.each_ref().map(|it| package_root(&it.library().package));
        let (roots, added) =
            (roots.each_ref().map(PathBuf::as_path), added_literals([&roots[OLD], &roots[NEW]]));
        for literal in changes
            .literals()
            .into_iter()
            .chain(added.iter().map(String::as_str))
            .filter_map(|it| syn::parse_str(it).ok())
        {
            match literal {
                syn::Lit::Str(it) => texts.push(it.value().into()),
                syn::Lit::ByteStr(it) => texts.push(it.value()),
                syn::Lit::Char(it) => texts.push(it.value().to_string().into()),
                syn::Lit::Byte(it) => texts.push(vec![it.value()]),
                syn::Lit::Int(it) => ints.extend(it.base10_parse::<u128>()),
                _ => {}
            }
        }
        let lengths =
            ints.iter().filter(|it| (8..=LONGEST).contains(it)).map(|&it| it as usize).collect();
        let ints = ints
            .iter()
            .flat_map(|&it| [it, it, it.wrapping_add(1), it.wrapping_sub(1), it.wrapping_neg()])
            .collect();
        (Values::new(self.diff.budget.seed, &roots, texts, ints), lengths)
    }

    fn function(&self, name: &str, outcome: Comparison) -> FunctionReport {
        let package = self.versions[NEW].library().package.name.replace('-', "_");
        FunctionReport { package, name: name.to_owned(), outcome, ..FunctionReport::default() }
    }

    /// An item that only one version has.
    fn item(&self, name: &str, outcome: Comparison, changes: &Changes) -> FunctionReport {
        let mut item = self.function(name, outcome);
        if outcome == Comparison::Removed {
            let definition =
                changes.definition_of(&self.versions[NEW].library().package.name, name);
            let place =
                definition.map(|it| Place::new(self.diff.shown(&it.file), *it.lines.start()));
            item.change = place.filter(|it| self.diff.workspace.root.join(&it.file).exists());
            item.fingerprint = Some(fingerprint(["removed", &item.path()]));
        }
        item
    }

    /// A changed line that may be why a function with these definitions differs.
    fn change(&self, definitions: [&[usize]; 2], built: &Built) -> Option<Place> {
        let local = || self.libraries.traced.iter().filter(|it| it.is_local());
        let line = built.changes.changed_line(definitions, |definition| {
            local().any(|it| *it.packages[NEW].name == definition.package)
        });
        let (file, line) = line.or(built.inputs.first().map(|it| (&*it.file, 1)))?;
        Some(Place::new(self.diff.workspace.shown(file), line))
    }

    fn report_functions(
        &self,
        plan: &Plan,
        evidence: &Evidence,
        findings: &BTreeMap<String, Finding>,
        built: &Built,
        compared: &mut Compared,
    ) {
        for name in BTreeSet::from_iter(plan.functions.keys().chain(findings.keys())) {
            let (shared, finding, counted) =
                (plan.functions.get(name), findings.get(name), evidence.functions.get(&**name));
            if finding.is_none() && shared.is_some_and(|it| !it.is_target) {
                let is_far = shared.is_some_and(|it| it.is_far);
                if is_far { &mut compared.far } else { &mut compared.left_out }
                    .insert(name.clone());
                continue;
            }
            let reason = shared
                .and_then(|it| it.obstacle.clone())
                .or(counted.and_then(|it| Some(it.doubt?.to_owned())));
            let outcome = match finding {
                Some(finding) => {
                    if finding.gravity == Gravity::Rounding {
                        Comparison::Rounding
                    } else {
                        Comparison::Diverged
                    }
                }
                None if reason.is_some() => Comparison::NotCompared,
                None => {
                    if counted.is_some() {
                        Comparison::Same
                    } else {
                        Comparison::Callable
                    }
                }
            };
            let call =
                finding.map(|it| it.call).or(counted.map(|it| it.call)).map(|at| &plan.calls[at]);
            let place = call.and_then(|it| it.place()).or(shared.and_then(|it| it.place.as_ref()));
            let tally = counted.map(|it| it.tally.clone()).unwrap_or_default();
            let succeeded = |kind: &str| {
                call.filter(|it| it.output.standard().0 == kind)
                    .map(|_| tally.agreed - tally.refused)
            };
            let definitions = call.map(|it| it.definitions.each_ref().map(Vec::as_slice));
            let fingerprint =
                || definitions.map(|it| built.changes.fingerprint(it, &built.of_inputs));
            let function = FunctionReport {
                place: place.map(|(file, line)| Place::new(self.diff.workspace.shown(file), *line)),
                reason: reason.filter(|_| finding.is_none()),
                cases: tally.agreed + tally.panicked,
                tried: Some(tally.tried()),
                ok: succeeded("Result"),
                some: succeeded("Option"),
                panicked: tally.panicked,
                differences: finding.map(|it| it.difference.clone()).into_iter().collect(),
                fingerprint: finding.and_then(|_| fingerprint()),
                change: finding.and(definitions).and_then(|it| self.change(it, built)),
                ..self.function(name, outcome)
            };
            if let (Some(VARIES), true, Some(place)) =
                (function.reason.as_deref(), tally.ran_changed_code(), &function.place)
            {
                let (name, file, reason) = (name.clone(), place.file.clone(), Some(VARIES.into()));
                let (line, fingerprint) = (place.line, fingerprint());
                let key = (PathBuf::from(&file), line, name.clone(), VARIES);
                let unrun = Unrun { name, file, line, reason, fingerprint, accepted: false };
                compared.changes.push(Demand { key, is_met: false, is_seen: false, unrun });
            }
            compared.functions.push(function);
        }
    }

    fn unrun(&self, need: &Need, evidence: &Evidence, built: &Built) -> Unrun {
        let mut definitions = [&[][..]; 2];
        if let Some((version, at)) = &need.definition {
            definitions[*version] = std::slice::from_ref(at);
        }
        let is_local = |it: &&super::change::inputs::Library| {
            it.is_local() && *it.packages[NEW].name == need.package
        };
        let (name, file, line, reason) = match self.libraries.traced.iter().find(is_local) {
            Some(_) => {
                (need.name.clone(), self.diff.shown(&need.file), need.line, evidence.reason(need))
            }
            None => (
                need.package.clone(),
                "Cargo.lock".into(),
                1,
                "not all that changed in this dependency was exercised",
            ),
        };
        let fingerprint = Some(match need.definition {
            Some(_) => built.changes.fingerprint(definitions, &built.of_inputs),
            None => built.of_inputs.clone(),
        });
        Unrun { name, file, line, reason: Some(reason.into()), fingerprint, accepted: false }
    }
}
