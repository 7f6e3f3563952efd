//! A package's code under one `cfg` condition, and the builds that would have it.

use std::collections::{BTreeMap, BTreeSet};

use cargo_metadata::{DependencyKind, Package, Target};

use crate::cargo::features::implied;
use crate::cargo::suites::Suite;
use crate::cargo::{Toolchain, Workspace};
use crate::error::Result;
use crate::gate::survey::short;
use crate::report::Place;
use crate::rewrite::catalog::Compiled;
use crate::source::cfg::{
    CfgOptions, DEBUG, excludes, feature_in, feature_option, is_of_platform, with_features,
};
use crate::source::tokens::normalized;
use crate::source::{Predicate, Region, Regions};

/// Tools set these. Code that needs one does not ship.
const TOOLS: [&str; 13] = [
    "test",
    "doc",
    "docsrs",
    "doc_cfg",
    "doctest",
    "clippy",
    "rustfmt",
    "miri",
    "fuzzing",
    "kani",
    "loom",
    "coverage",
    "coverage_nightly",
];

/// The most features of one condition whose combinations are tried.
const MAX_FEATURES: usize = 10;

pub struct Condition<'a> {
    pub package: &'a Package,
    pub predicate: Predicate,
    /// Sorted by digest.
    pub stretches: Vec<Stretch>,
}

pub struct Stretch {
    pub digest: String,
    pub place: Place,
    /// It is a statement that the builds which meet the condition lack.
    pub is_absence: bool,
}

/// How to compile a package.
pub struct Choice {
    pub is_release: bool,
    pub features: BTreeSet<String>,
}

/// Those of `packages`, by their keys in the lock. `compiled` is the gate's own build.
pub fn conditions<'a>(
    workspace: &Workspace,
    packages: &[&'a Package],
    compiled: &[Compiled],
) -> Result<BTreeMap<String, Condition<'a>>> {
    let mut all = BTreeMap::new();
    for &package in packages {
        let options = options_of(package, compiled)?;
        let (shipped, mut seen) = (shipped(workspace, package, &options), BTreeSet::new());
        for region in regions(package, workspace.is_member(&package.id), &options) {
            let Region { predicate, path, line, tokens, is_absence } = region;
            let can_ship =
                predicate.decide(&|it| TOOLS.contains(&it).then_some(false)) != Some(false);
            // Nearly every statement is absent from some build. It matters if that is the one that ships.
            if !can_ship || (is_absence && !predicate.holds(&|it| shipped.contains(it))) {
                continue;
            }
            let (key, digest) =
                (format!("{} {predicate}", package.name), short(normalized(tokens)));
            // Two targets may have one module.
            if seen.insert((key.clone(), digest.clone(), path.clone(), line)) {
                let condition = all.entry(key).or_insert(Condition {
                    package,
                    predicate,
                    stretches: Vec::new(),
                });
                condition.stretches.push(Stretch {
                    digest,
                    place: Place { file: workspace.shown(&path), line },
                    is_absence,
                });
            }
        }
    }
    all.values_mut()
        .for_each(|condition| condition.stretches.sort_by(|a, b| a.digest.cmp(&b.digest)));
    Ok(all)
}

fn regions(package: &Package, is_member: bool, options: &CfgOptions) -> Vec<Region> {
    let mut regions = Vec::new();
    let is_wanted = |it: &&Target| {
        !it.is_example() && !it.is_bench() && (is_member || it.is_lib() || it.is_rlib())
    };
    for target in package.targets.iter().filter(is_wanted) {
        // That of a dependency can't be told from here.
        let required = target.required_features.iter().filter(|it| !it.contains('/'));
        // With `test = false`, it is built only if some test needs it.
        let option = Compiled::option_of(target).filter(|it| !target.test && !options.contains(it));
        let required = required.map(|it| feature_option(it)).chain(option);
        let required: Vec<_> = required.map(Predicate::Option).collect();
        let own = Predicate::all(&required);
        let mut found = Regions::of(target.src_path.as_ref(), required).regions;
        // A test does not ship. But cargo leaves out a whole file of them without a word.
        found.retain(|region| !target.is_test() || region.predicate == own);
        regions.extend(found);
    }
    regions
}

/// Without a library's ordinary form, if only unit tests have suites that could run it.
pub fn tested(workspace: &Workspace, compiled: &[Compiled], suites: &[Suite]) -> Vec<Compiled> {
    let is_tested = |it: &&Compiled| {
        let links = |suite: &&Suite| {
            let mut uses = workspace.member(&suite.binary.package).dependencies.iter();
            suite.binary.package == it.package || uses.any(|used| used.name == it.package)
        };
        let is_unit =
            |suite: &Suite| suite.binary.package == it.package && suite.binary.kind == "lib";
        let suites: Vec<_> = suites.iter().filter(links).collect();
        it.options.contains("test") || suites.is_empty() || !suites.into_iter().all(is_unit)
    };
    compiled.iter().filter(is_tested).cloned().collect()
}

/// The options of a release build, without the features that only dev-dependencies turn on.
fn shipped(workspace: &Workspace, package: &Package, options: &CfgOptions) -> CfgOptions {
    let uses = workspace.packages.iter().flat_map(|it| &it.dependencies);
    let uses = uses.filter(|it| it.name == *package.name);
    let asked = |is_for_tests: bool| {
        let uses =
            uses.clone().filter(|it| (it.kind == DependencyKind::Development) == is_for_tests);
        let named = uses.flat_map(|it| &it.features).map(String::as_str);
        implied(&package.features, named.chain((!is_for_tests).then_some("default")))
    };
    let only_for_tests = &asked(true) - &asked(false);
    let ships =
        |it: &&String| *it != DEBUG && feature_in(it).is_none_or(|it| !only_for_tests.contains(it));
    options.iter().filter(ships).cloned().collect()
}

/// All that some compilation of the package had, or would have had, but `test`.
pub fn options_of(package: &Package, compiled: &[Compiled]) -> Result<CfgOptions> {
    let own = compiled.iter().filter(|it| it.package == *package.name);
    let options: CfgOptions =
        own.flat_map(|it| &it.options).filter(|it| *it != "test").cloned().collect();
    if !options.is_empty() {
        return Ok(options);
    }
    Ok(with_features(Toolchain::find()?.cfg()?, &implied(&package.features, ["default"])))
}

impl Condition<'_> {
    pub fn digests(&self) -> String {
        self.stretches.iter().map(|stretch| &*stretch.digest).collect::<Vec<_>>().join(" ")
    }

    pub fn is_compiled(&self, compiled: &[Compiled]) -> bool {
        let mut own = compiled.iter().filter(|it| it.package == *self.package.name);
        own.any(|it| self.predicate.holds(&|option| it.options.contains(option)))
    }

    /// Whether it is `other` with more added, as for code inside the other's.
    pub fn is_within(&self, other: &Self) -> bool {
        self.predicate != other.predicate
            && Predicate::all(&[other.predicate.clone(), self.predicate.clone()]) == self.predicate
    }

    pub fn names_a_platform(&self) -> bool {
        self.predicate.options().into_iter().any(is_of_platform)
    }

    /// Whether some build for the target with these options may have it.
    pub fn suits(&self, target: &CfgOptions) -> bool {
        !excludes(&self.predicate, target)
    }

    /// The choice that has it, and is nearest to the build with the options `now`.
    pub fn choice(&self, now: &CfgOptions) -> Option<Choice> {
        let declared = &self.package.features;
        let current: BTreeSet<_> = now.iter().filter_map(|it| feature_in(it)).collect();
        let named = self.predicate.options().into_iter().filter_map(feature_in);
        let named: Vec<_> =
            named.filter(|it| declared.contains_key(*it)).take(MAX_FEATURES).collect();
        let choice = |flips: u32| {
            let flipped =
                (1..).zip(&named).filter(|(bit, _)| flips >> bit & 1 == 1).map(|it| *it.1);
            let (off, on): (Vec<_>, Vec<_>) = flipped.partition(|it| current.contains(it));
            let stays =
                |name: &&str| implied(declared, [name]).iter().all(|it| !off.contains(&&**it));
            let features = implied(declared, current.iter().copied().filter(stays).chain(on));
            Choice { is_release: flips & 1 == 1, features }
        };
        let has_it = |choice: &Choice| {
            self.predicate.holds(&|option| match feature_in(option) {
                Some(name) => choice.features.contains(name),
                None if option == DEBUG => !choice.is_release,
                None => now.contains(option) || Compiled::target_of(option).is_some(),
            })
        };
        let mut flips: Vec<u32> = (0..2 << named.len()).collect();
        flips.sort_by_key(|it| (it & 1, it.count_ones()));
        flips.into_iter().map(choice).find(has_it)
    }
}
