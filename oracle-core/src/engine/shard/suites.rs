//! The merge of a suite's shares against a run of the whole.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fmt, thread};

use serde_json::{Value, json};

use super::merge::merge;
use crate::engine::search::plan::Saving;
use crate::engine::with_settings;
use crate::json::Json;
use crate::prelude::*;
use crate::suite::settings::{Settings, Shard};
use crate::sync::locked;
use crate::{Allow, Report, Suite, Verdict};

/// A suite on the numbers below 20. Each bound is the first number of its kind, so 20 means none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Plan {
    cases: u64,
    shards: u64,
    diverges: u8,
    breaks_a_rule: u8,
    is_skipped: u8,
    is_waived: u8,
    is_err: u8,
    mutant_is_wrong: u8,
    allows_all: bool,
    /// They are run with the learned cases.
    seeds: Option<[u8; 2]>,
}

impl Plan {
    fn suite(self) -> Suite {
        let answer = move |n: u8| if n >= self.is_err { Err(()) } else { Ok(n) };
        let wrong_from =
            move |bound: u8| move |&n: &u8| if n >= bound { Ok(99) } else { answer(n) };
        let builder = Suite::builder_with_strategy("inner", || 0..20_u8)
            .implementation("right", move |&n| answer(n))
            .implementation("other", wrong_from(self.diverges.min(self.is_waived)))
            .invariant("rule", move |&n, _| n != self.breaks_a_rule)
            .assume("usual", move |&n| n < self.is_skipped)
            .waive("known", "a reason", move |&n, _, _| n >= self.is_waived)
            .mutant("planted", &["differential"], wrong_from(self.mutant_is_wrong))
            .seeds(self.seeds.into_iter().flatten());
        let signs = [Allow::ConstantOutput, Allow::MostlyErr, Allow::MostlySkipped];
        let allowed = signs.into_iter().filter(|_| self.allows_all);
        allowed.fold(builder, |builder, sign| builder.allow(sign)).build()
    }

    fn run(self, shard: Option<Shard>) -> Report {
        let suite = self.suite();
        let settings = Settings {
            cases: self.cases,
            seed: 0,
            threads: 1,
            saved_cases: false,
            report_folder: None,
            shard,
            ..Settings::resolve(&suite.outline).0
        };
        // Under a mutant's limit on memory, the last run's threads must end before more can start.
        for _ in 0..1_000 {
            let report = with_settings(&suite, &settings, Vec::new(), Saving::No);
            if !report.to_json().contains("no thread could be started") {
                return report;
            }
            thread::sleep(Duration::from_millis(5));
        }
        panic!("no thread could be started");
    }
}

/// The generator makes the runs, so that no mutant is active in them.
struct Runs {
    plan: Plan,
    whole: Report,
    shares: Vec<Report>,
}

impl fmt::Debug for Runs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.plan.fmt(f)
    }
}

impl Runs {
    fn of(plan: Plan) -> Runs {
        let share = |index| plan.run(Some(Shard { index, count: plan.shards }));
        Runs { plan, whole: plan.run(None), shares: (1..=plan.shards).map(share).collect() }
    }
}

fn runs() -> impl Strategy<Value = Arc<Runs>> {
    // Every mutant gets the same inputs, and making them costs far more than merging them.
    static MADE: Mutex<BTreeMap<Plan, Arc<Runs>>> = Mutex::new(BTreeMap::new());
    let rarely = || prop_oneof![3 => Just(20), 1 => 0..20_u8];
    let bounds = [rarely(), rarely(), rarely(), rarely(), rarely()];
    let (cases, seeds) = (prop_oneof![1..6_u64, 1..30_u64], prop::option::of([0..20_u8, 0..20]));
    (cases, 1..4_u64, bounds, 0..=20_u8, any::<bool>(), seeds).prop_map(
        |(cases, shards, bounds, mutant_is_wrong, allows_all, seeds)| {
            let [diverges, breaks_a_rule, is_skipped, is_waived, is_err] = bounds;
            let plan = Plan {
                cases,
                shards,
                diverges,
                breaks_a_rule,
                is_skipped,
                is_waived,
                is_err,
                mutant_is_wrong,
                allows_all,
                seeds,
            };
            Arc::clone(locked(&MADE).entry(plan).or_insert_with(|| Runs::of(plan).into()))
        },
    )
}

/// All but the time. A run that fails stops early, so there the counts are left out too.
fn comparable(report: &Report) -> Value {
    let mut json = report.to_value();
    json["duration_ms"].take();
    if report.findings.iter().any(|finding| report.is_of_real_code(finding)) {
        json =
            json!([json["verdict"], json["findings"], json["checks"], json["inputs"]["learned"]]);
    }
    json
}

#[differential(|runs: &Arc<Runs>| merge(&runs.shares).as_ref().map(comparable), cases = 200)]
fn merged(#[strategy(runs())] runs: &Arc<Runs>) -> Option<Value> {
    Some(comparable(&runs.whole))
}

/// The verdict on some shares: none if they are repeated or out of order, and never a pass on a part.
#[differential(|runs: &Arc<Runs>, chosen: &[usize]| {
    let shares: Vec<_> = chosen.iter().map(|&place| runs.shares[place].clone()).collect();
    merge(&shares).map(|report| report.verdict())
}, cases = 100)]
fn partly_merged(
    #[strategy(runs())] runs: &Arc<Runs>,
    #[len(..=3)]
    #[within(0..runs.shares.len())]
    chosen: &[usize],
) -> Option<Verdict> {
    if chosen.is_empty() || !chosen.is_sorted_by(|a, b| a < b) {
        None
    } else if chosen.len() == runs.shares.len() {
        Some(runs.whole.verdict())
    } else if chosen.iter().any(|&place| !runs.shares[place].findings.is_empty()) {
        Some(Verdict::Fail)
    } else {
        Some(Verdict::Unknown)
    }
}
