//! Each test alone, with no mutant active: whether it passes, what it reaches, and what it costs.

use std::collections::{BTreeMap, HashMap};
use std::process::Stdio;
use std::sync::Mutex;
use std::time::Duration;

use oracle_core::__cli::{counted, locked, quoted, shortened};
use oracle_switch::INAPPLICABLE;
use oracle_switch::process::TRACE;

use super::inventory::{Inventory, Target};
use super::protocol::{Containment, Ending};
use super::worker::Workers;
use crate::cargo::{TestBinary, Workspace};
use crate::error::Result;
use crate::report::{Place, Report, Row, Severity};
use crate::rewrite::catalog::Catalog;
use crate::system::files::temporary_folder;
use crate::system::platform;
use crate::system::process::limited::{self, Limits};
use crate::system::process::parallel;
use crate::system::progress::{self, Progress};

/// What a trace is granted at first, and how long it may take.
const LIMITS: (u64, Duration) = (1 << 10, Duration::from_secs(120));
const RETRIES: usize = 2;
const CARGO_TEST: Limits =
    Limits { time: Duration::from_secs(30 * 60), output: 256, sandbox: None };

pub const FLAKY: &str = "with no mutant active, it passes only some of the time";

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub fuel: u64,
    pub time: Duration,
}

pub struct Baseline {
    /// By the test's place.
    pub costs: Vec<Cost>,
    /// For the probe of each mutant, the places of the tests that pass and reach it.
    pub reaching: HashMap<u64, Vec<u32>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Seen {
    Passes,
    Flaky,
    Slow,
    Fails,
}

impl Baseline {
    /// `None` if a test fails under `cargo test` too, which the report then has as a finding.
    pub fn take(
        inventory: &Inventory,
        workers: &Workers,
        (workspace, catalog): (&Workspace, &Catalog),
        report: &mut Report,
    ) -> Result<Option<Self>> {
        let probes = catalog.mutants.iter().flat_map(|it| [it.probe, it.probe | INAPPLICABLE]);
        let (baseline, seen) = Self::run_each(inventory, workers, probes)?;
        let those =
            |wanted| (0..seen.len()).filter(|&test| seen[test] == wanted).collect::<Vec<_>>();
        if !passes_under_cargo(inventory, &those(Seen::Fails), workspace, report)? {
            return Ok(None);
        }
        let alone = match workers.containment {
            Containment::None => {
                "it passes under `cargo test`, but not alone and with the mutants built in"
            }
            Containment::Sandbox => {
                "it passes under `cargo test`, but not alone in the sandbox, which has no loopback on this machine"
            }
            Containment::Namespaces => "it passes under `cargo test`, but not alone in the sandbox",
        };
        let slow = "it did not end in two minutes";
        for (seen, why) in [(Seen::Fails, alone), (Seen::Flaky, FLAKY), (Seen::Slow, slow)] {
            leave_out(inventory, &those(seen), why, report);
        }
        Ok(Some(baseline))
    }

    /// With the places of the tests that do not pass. It tells nothing of what they reach.
    pub(super) fn of_costs(inventory: &Inventory, workers: &Workers) -> Result<(Self, Vec<usize>)> {
        let (baseline, seen) = Self::run_each(inventory, workers, [].into_iter())?;
        Ok((baseline, (0..seen.len()).filter(|&test| seen[test] != Seen::Passes).collect()))
    }

    fn run_each(
        inventory: &Inventory,
        workers: &Workers,
        probes: impl Iterator<Item = u64>,
    ) -> Result<(Self, Vec<Seen>)> {
        let reaching: Mutex<HashMap<_, _>> =
            Mutex::new(probes.map(|it| (it, Vec::new())).collect());
        let (count, progress) = (inventory.tests.len(), Progress::new(inventory.tests.len()));
        progress.begin(&format!("running {} with no mutant active", counted(count as u64, "test")));
        let (seen, result) = parallel::each(count, workers.jobs, |slot, test| {
            let mut run = || inventory.run((workers, slot), &[test], TRACE, LIMITS);
            let reply = run()?;
            let mut seen = match reply.ending {
                Ending::Passed => Seen::Passes,
                Ending::OutOfTime => Seen::Slow,
                _ => Seen::Fails,
            };
            for _ in 0..RETRIES {
                if seen == Seen::Fails && run()?.ending == Ending::Passed {
                    seen = Seen::Flaky;
                }
            }
            let mut reaching = locked(&reaching);
            for probe in reply.probes.iter().filter(|_| seen == Seen::Passes) {
                reaching.get_mut(probe).into_iter().for_each(|tests| tests.push(test as u32));
            }
            progress.step();
            Ok((seen, Cost { fuel: reply.fuel.max(LIMITS.0), time: reply.time }))
        });
        drop(progress);
        result?;
        let (seen, costs): (Vec<_>, _) = seen.into_iter().flatten().unzip();
        Ok((Self { costs, reaching: reaching.into_inner().expect("nothing panics with it") }, seen))
    }
}

pub fn leave_out(inventory: &Inventory, tests: &[usize], why: &str, report: &mut Report) {
    let titles: Vec<_> = tests.iter().map(|&test| inventory.tests[test].title.clone()).collect();
    locked(&inventory.left_out).extend(titles.clone());
    let (count, names) = (counted(titles.len() as u64, "test"), titles.join("\n"));
    match &titles[..] {
        [] => {}
        [title] => report.warnings.push(format!("the test `{title}` was left out: {why}")),
        _ => report.warnings.push(format!("each of these {count} was left out: {why}\n{names}")),
    }
}

/// Only the user's own build, outside the sandbox, tells a broken test from one that we broke.
fn passes_under_cargo(
    inventory: &Inventory,
    failed: &[usize],
    workspace: &Workspace,
    report: &mut Report,
) -> Result<bool> {
    let (mut by_flags, mut passes) = (BTreeMap::<_, (&Target, Vec<_>)>::new(), true);
    for test in failed.iter().map(|&test| &inventory.tests[test]) {
        let target = &inventory.targets[test.target];
        let flag = flag_of(&target.binary);
        by_flags.entry(flag).or_insert((target, Vec::new())).1.push(test.title.clone());
    }
    for (flag, (target, titles)) in by_flags {
        let line = format!("cargo test{} {flag}", target.binary.flags);
        progress::say(&format!(
            "{} did not pass alone, so running `{line}`",
            counted(titles.len() as u64, "test")
        ));
        let (mut cargo, temporary) = (workspace.cargo_test(), temporary_folder()?);
        cargo
            .envs(platform::TEMPORARY.iter().map(|name| (name, temporary.path())))
            .stdin(Stdio::null());
        cargo.arg(&flag).arg("--target-dir").arg(&workspace.target_dir).env("ORACLE_REPORT", "");
        let alike = inventory.targets.iter().filter(|it| flag_of(&it.binary) == flag);
        let suites: Vec<_> =
            alike.flat_map(|it| &it.suites).map(|it| format!("--skip={it}")).collect();
        if !suites.is_empty() {
            cargo.args(["--", "--exact"]).args(suites);
        }
        let run = limited::run(&mut cargo, &CARGO_TEST)?;
        if !run.succeeded() {
            passes = false;
            let file = Place::new(workspace.shown(&target.binary.source), 1);
            report.salvaged.push(finding(&line, &run.stdout, titles).about(flag, file));
        }
    }
    Ok(passes)
}

fn flag_of(binary: &TestBinary) -> String {
    match binary.kind {
        "lib" | "doc" => format!("--{}", binary.kind),
        kind => format!("--{kind}={}", binary.target),
    }
}

/// `titles` are the suspects, in case the output names none.
fn finding(line: &str, output: &str, titles: Vec<String>) -> Row {
    let failed =
        output.lines().filter_map(|it| it.strip_prefix("test ")?.strip_suffix(" ... FAILED"));
    let mut failed: Vec<_> = failed.map(str::to_owned).collect();
    failed.sort();
    let names = shortened(&quoted(if failed.is_empty() { &titles } else { &failed }), 600);
    let edit = format!("run `{line}`, and mend or `#[ignore]` what fails");
    Row::new(
        Severity::Finding,
        "test",
        format!("with no mutant active, there is a failure in {names}"),
        edit,
    )
}
