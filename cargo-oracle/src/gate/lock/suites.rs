//! The comparison of two locks, against the rules in docs/gate-reference.md.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use oracle_core::prelude::*;

use super::{
    Differences, Frozen, Item, Kind, Lock, LockedSuite, Profile, Profiles, Shared, SharedUse,
    Surveyed, settings_of,
};
use crate::project::config::Level::{Quick, Standard, Thorough};
use crate::project::config::{self, Config};
use crate::report::Place;

/// A thing that the lock holds. Each is at a step from 0 to 2, where 0 is absent or least.
#[derive(Clone, Copy, Debug, PartialEq, Arbitrary)]
enum Facet {
    Level,
    Rejections,
    Features,
    Targets,
    Files,
    OtherTargets,
    Accepted,
    Command,
    CommandLevel,
    Rounds,
    ProtectedFile,
    OtherFile,
    Directive,
    Invariant,
    Waiver,
    Constant,
    Helper,
    Cases,
    Seed,
    Timeout,
    Tolerance,
    Allow,
    DataPath,
    Inputs,
    Outputs,
    Generated,
    Skipped,
    Waived,
    SkippedByLockedCheck,
    SkippedByNewCheck,
    Data,
    SavedCase,
    SavedCaseName,
    SharedBy,
}

use Facet::*;

const FACETS: usize = SharedBy as usize + 1;

type Steps = [u8; FACETS];

fn configuration(at: impl Fn(Facet) -> usize) -> Config {
    let level = |facet| [Quick, Standard, Thorough][at(facet)];
    let names = |facet| ["b", "a"][..at(facet)].iter().map(|name| name.to_string()).collect();
    let present = |facet| (at(facet) > 0).then(|| at(facet).to_string());
    let command = |run, level| config::CommandSettings { run, level, timeout: Duration::MAX };
    let mut config = Config::default();
    config.gate.level = level(Level);
    config.gate.protected = vec!["golden".into()];
    (config.gate.features, config.gate.files) = (names(Features), names(Files));
    (config.gate.lib, config.gate.bins) = (at(Targets) > 0, at(Targets) == 1);
    config.gate.other_targets = names(OtherTargets);
    config.hooks.max_rejections = 1 + at(Rejections) as u32;
    config.mutants.accepted.extend(present(Accepted).map(|reason| ("id".into(), reason)));
    config.commands.insert("a".into(), command("a".into(), level(CommandLevel)));
    config.commands.extend(present(Command).map(|run| ("b".into(), command(run, Standard))));
    config.critique.max_rounds += at(Rounds) as u64;
    config
}

fn verifier(steps: &Steps) -> (Lock, Surveyed) {
    let at = |facet: Facet| usize::from(steps[facet as usize]);
    let (text, count) = (|facet| at(facet).to_string(), |facet| at(facet) as u64);
    let present = |facet| (at(facet) > 0).then(|| text(facet));

    let mut lock = Lock::new(settings_of(&configuration(at)));
    lock.files.extend(present(ProtectedFile).map(|hash| ("golden/a".to_owned(), hash)));
    lock.files.extend(present(OtherFile).map(|hash| ("other".to_owned(), hash)));
    lock.directive = present(Directive).map(|digest| Frozen { digest, frozen: String::new() });

    let mut suite = LockedSuite::default();
    let item = |facet| present(facet).map(|tokens| Item::new(tokens, None, None));
    suite.items.extend(item(Invariant).map(|item| (Kind::Invariant.key("rule"), item)));
    suite.items.extend(item(Waiver).map(|item| (Kind::Waiver.key("known"), item)));
    suite.items.insert(
        Kind::Relation.key("locked"),
        Item::new("0".into(), present(Constant), present(Helper)),
    );
    let options = [
        ("cases", Some(format!("{}", 9 + at(Cases)))),
        ("seed", Some(text(Seed))),
        ("timeout", Some(format!("{}s", 9 + at(Timeout)))),
        ("tolerance", present(Tolerance).map(|step| format!("{step}e-9"))),
        ("allow(mostly_err)", present(Allow).map(|_| String::new())),
        ("data", present(DataPath)),
    ];
    suite.options.extend(options.into_iter().filter_map(|(name, it)| Some((name.to_owned(), it?))));
    suite.profiles.generated = Profile {
        cases: count(Generated),
        inputs: text(Inputs),
        outputs: present(Outputs),
        sides: Default::default(),
        skipped: count(Skipped),
        waived: count(Waived),
        skipped_by: [("locked", SkippedByLockedCheck), ("new", SkippedByNewCheck)]
            .into_iter()
            .filter_map(|(check, facet)| present(facet).map(|_| (check.to_owned(), count(facet))))
            .collect(),
    };
    let stored =
        |facet| present(facet).map(|inputs| Profile { cases: 1, inputs, ..Profile::default() });
    suite.profiles.data = stored(Data);
    suite.profiles.saved.extend(stored(SavedCase).map(|profile| (text(SavedCaseName), profile)));
    let sides = ["a", "b", "c"].map(String::from);
    let shared =
        present(SharedBy).map(|_| Shared { by: sides[..=at(SharedBy)].into(), body: "0".into() });
    suite.shared.extend(shared.map(|shared| ("src/lib.rs helper".to_owned(), shared)));

    let mut surveyed = Surveyed::default();
    let context = SharedUse { place: Place::default(), callers: [String::new()].into() };
    surveyed.contexts.insert("src/lib.rs helper".to_owned(), context);
    surveyed.suite = suite;
    (lock, surveyed)
}

fn edited(old: &Steps, facets: &[Facet], steps: &[u8]) -> Steps {
    let mut new = *old;
    facets.iter().zip(steps).for_each(|(&facet, &step)| new[facet as usize] = step);
    new
}

/// Whether it needs approval, and how many things are listed as added.
fn compared(old: &Steps, facets: &[Facet], steps: &[u8]) -> (bool, usize) {
    let ((old_lock, old_suite), (lock, now)) =
        (verifier(old), verifier(&edited(old, facets, steps)));
    let mut differences = Differences::default();
    differences.of_settings(&old_lock.configuration, &lock.configuration, "");
    differences.of_files(&old_lock, &lock);
    differences.of_suite("id", Some(&old_suite.suite), &now);
    differences.of_behaviour("id", &old_suite.suite, &now);
    (!differences.unapproved.is_empty(), differences.additions.len())
}

#[differential(compared, cases = 1_000)]
fn approval(
    #[within(0..=2)] old: &[u8; FACETS],
    #[len(1..=2)] facets: &[Facet],
    #[len(facets.len())]
    #[within(0..=2)]
    steps: &[u8],
) -> (bool, usize) {
    let new = edited(old, facets, steps);
    let step = |facet: Facet| (old[facet as usize], new[facet as usize]);
    let has_changed = |facet| step(facet).0 != step(facet).1;
    let checks_less = |&facet: &Facet| {
        let (old, new) = step(facet);
        match facet {
            Level | Cases | Generated => new < old,
            Rejections | CommandLevel | Timeout | Tolerance | SharedBy | OtherTargets => new > old,
            // Every target, then the library and the binaries, then the library.
            Targets => new > old,
            Skipped | Waived | SkippedByLockedCheck => new > old,
            Features | Rounds | ProtectedFile | Directive | Constant | Seed | Inputs => new != old,
            Command | OtherFile | Invariant | Data | SavedCase => new != old && old > 0,
            Waiver => new != old && new > 0,
            Accepted | Allow => old == 0 && new > 0,
            Files => new > 0 && (old == 0 || new < old),
            DataPath => old > 0 && new == 0,
            Outputs => old > 0 && new != old && has_changed(Helper),
            Helper | SkippedByNewCheck | SavedCaseName => false,
        }
    };
    let is_added = |facet| matches!(step(facet), (0, 1..));
    let has_another_case = has_changed(SavedCase) && step(SavedCase).1 > 0;
    let additions = [is_added(OtherFile), is_added(Invariant), has_another_case];
    (facets.iter().any(checks_less), additions.into_iter().filter(|added| *added).count())
}

/// Whether it needs approval, if these of three sides have other code, and these other answers. With
/// no `answers`, the lock has only one digest for all of them.
fn changed_together(code: &[bool; 3], answers: Option<[bool; 3]>, outputs: bool) -> bool {
    let digests = |differ: &[bool; 3]| -> BTreeMap<String, String> {
        ["a", "b", "c"]
            .iter()
            .zip(differ)
            .map(|(side, it)| (side.to_string(), it.to_string()))
            .collect()
    };
    let suite = |code, answers: Option<[bool; 3]>, outputs: bool| {
        let mut suite = LockedSuite { sides: digests(code), ..LockedSuite::default() };
        suite.profiles.generated.sides = answers.iter().flat_map(digests).collect();
        suite.profiles.generated.outputs = Some(outputs.to_string());
        suite
    };
    let (mut now, mut differences) = (Surveyed::default(), Differences::default());
    now.suite = suite(code, answers, outputs);
    differences.of_behaviour("id", &suite(&[false; 3], answers.map(|_| [false; 3]), false), &now);
    !differences.unapproved.is_empty()
}

#[differential(changed_together, cases = 500)]
fn same_bug(code: &[bool; 3], answers: Option<[bool; 3]>, outputs: bool) -> bool {
    code.iter().filter(|it| **it).count() >= 2 && answers.map_or(outputs, |it| it == [true; 3])
}

fn read_back(generator: u64) -> u64 {
    let text = toml::to_string(&Profiles { generator, ..Profiles::default() }).unwrap();
    toml::from_str::<Profiles>(&text).unwrap().generator
}

#[differential(read_back, cases = 100)]
fn stored_generator(#[within(0..=99)] generator: u64) -> u64 {
    generator
}

/// Four functions, each with a body of its own and the callers that `calls` gives it, of which 4 is an
/// implementation. `locked` has the name that each of the first two had, or 2 if it was not shared.
fn new_sharing(calls: &[[bool; 5]; 4], locked: &[u8; 2]) -> BTreeSet<String> {
    let shared = |body: usize| Shared { by: vec!["a".into(), "b".into()], body: body.to_string() };
    let (mut old, mut now) = (LockedSuite::default(), Surveyed::default());
    for (function, callers) in calls.iter().enumerate() {
        let callers = (0..5).filter(|&caller| callers[caller]).map(|caller| caller.to_string());
        now.suite.shared.insert(function.to_string(), shared(function));
        let context = SharedUse { place: Place::default(), callers: callers.collect() };
        now.contexts.insert(function.to_string(), context);
    }
    for (function, &name) in locked.iter().enumerate().filter(|(_, name)| **name < 2) {
        old.shared
            .insert(format!("{}{function}", ["", "old "][usize::from(name)]), shared(function));
    }
    super::sharing::newly_shared(&old, &now).into_iter().cloned().collect()
}

#[differential(new_sharing, cases = 1_000)]
fn sharing(calls: &[[bool; 5]; 4], #[within(0..=2)] locked: &[u8; 2]) -> BTreeSet<String> {
    fn is_known(function: usize, calls: &[[bool; 5]; 4], locked: &[u8; 2], depth: usize) -> bool {
        let callers = || (0..5).filter(|&caller| calls[function][caller]);
        locked.get(function).is_some_and(|name| *name < 2)
            || (function < 4 && depth < 4 && callers().count() > 0)
                && callers().all(|caller| is_known(caller, calls, locked, depth + 1))
    }
    (0..4).filter(|&it| !is_known(it, calls, locked, 0)).map(|it| it.to_string()).collect()
}
