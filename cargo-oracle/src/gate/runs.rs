//! The runs of the suites with no mutant active: on their own seeds, and on one that the sources give.

use oracle_core::__cli::{RunSettings, Shard};

use super::baseline::Baseline;
use super::recall;
use super::variables::{Extra, WITHHELD};
use crate::cargo::suites::Suite;
use crate::cargo::{self, TestBinary};
use crate::error::Result;
use crate::mutation::guided;
use crate::project::config::Level;
use crate::project::tree::Tree;
use crate::report::{Report, SuiteReport};
use crate::runner::discovery;
use crate::runner::session::run_suite;
use crate::system::progress::{self, Progress};

/// How many times its cases a suite gets under the derived seed, at the thorough level.
const THOROUGH: u64 = 10;

pub fn suites_in(
    mut binaries: Vec<TestBinary>,
    baseline: &Baseline,
    has_tests: bool,
    report: &mut Report,
) -> Result<Vec<Suite>> {
    let (workspace, filter) = (&baseline.workspace, baseline.filter.as_deref());
    let holders = workspace.suite_holders()?;
    binaries.retain(|binary| holders.iter().any(|it| *it.name == binary.package));
    binaries.iter_mut().for_each(|binary| binary.withhold(&WITHHELD));
    discovery::find_beside_tests(workspace, &binaries, filter, has_tests, report)
}

pub struct Runs<'a> {
    pub baseline: &'a Baseline,
    pub tree: &'a Tree,
    pub level: Level,
    pub shard: Option<Shard>,
    pub extra: Extra,
}

impl Runs<'_> {
    /// `rewritten` are the suites of the build that has the mutants in it.
    pub fn all(&self, rewritten: &[Suite], report: &mut Report) -> Result<()> {
        let Baseline { workspace, config, .. } = self.baseline;
        if rewritten.is_empty() {
            return Ok(());
        } else if self.level == Level::Quick {
            self.on(rewritten, report)?;
            let has_failed =
                |run: &SuiteReport| !run.findings().is_empty() && !guided::is_starved(run);
            if config.gate.no_guidance
                || report.suites.iter().any(has_failed)
                || !rewritten.iter().any(|suite| guided::is_wanted(suite, report))
            {
                return Ok(());
            }
            report.suites.clear();
        }
        progress::say("building the tests");
        let binaries = match config.gate.no_guidance {
            true => cargo::plain(workspace)?,
            false => cargo::guided(workspace, &mut report.warnings)?,
        };
        let plain = suites_in(binaries, self.baseline, false, &mut Report::default())?;
        let plain = guided::like(plain, rewritten);
        let is_plain = |suite: &&Suite| plain.iter().any(|it| it.id == suite.id);
        let only_rewritten = rewritten.iter().filter(|suite| !is_plain(suite));
        self.on(&[plain.clone(), only_rewritten.cloned().collect()].concat(), report)?;
        // Only the last shard has made the guided search, and the mutants of each need its inputs.
        // So do those of a run that had more cases than they get.
        if self.shard.is_some_and(|shard| shard.index < shard.count) || self.extra.cases > 0 {
            plain.iter().try_for_each(|suite| guided::learn(suite).map(drop))?;
        }
        // No mutant counts as caught unless this build passes too, and its profile is another.
        for suite in
            rewritten.iter().filter(is_plain).filter(|_| !report.has_findings()).collect::<Vec<_>>()
        {
            let run = self.run(suite, self.on_own_seed(suite), report)?;
            let own = report.suites.iter_mut().find(|it| it.suite() == suite.id && it.is_clean());
            // It is not guided, so it may not get as far.
            let run = run.filter(|run| !run.is_clean() && !guided::is_starved(run));
            if let Some((own, run)) = own.zip(run) {
                *own = run;
            }
        }
        Ok(())
    }

    /// On their own seeds, and on the others.
    pub fn on(&self, suites: &[Suite], report: &mut Report) -> Result<()> {
        // An edit that would fit the code to these inputs gives other ones.
        let derived =
            u64::from_str_radix(&self.tree.hash_of_sources()[..8], 16).expect("it is hexadecimal");
        let factor = if self.level == Level::Thorough { THOROUGH } else { 1 };
        let progress = Progress::new(suites.len());
        for suite in suites {
            progress.begin(&format!("running {}", suite.id));
            let cases = suite.declared.cases.saturating_mul(factor).max(self.extra.cases);
            let mut seeds = vec![derived];
            seeds.extend(self.extra.seed.filter(|&seed| seed != derived));
            seeds.retain(|&seed| seed != suite.declared.seed && cases > 0);
            let others = seeds.iter().map(|&seed| RunSettings {
                seed: Some(seed),
                cases: Some(cases),
                is_extra: true,
                ..RunSettings::default()
            });
            let has_failed = |report: &Report| {
                report
                    .suites
                    .iter()
                    .any(|run| run.suite() == suite.id && !run.findings().is_empty())
            };
            for settings in [self.on_own_seed(suite)].into_iter().chain(others) {
                // The merge needs every share of every run.
                if self.shard.is_some() || !has_failed(report) {
                    let run = self.run(suite, settings, report)?;
                    report.suites.extend(run);
                }
            }
            if has_failed(report) {
                recall::remember(self.baseline, suite);
            }
            progress.step();
        }
        Ok(())
    }

    fn on_own_seed(&self, suite: &Suite) -> RunSettings {
        let cases = Some(suite.declared.cases.max(self.extra.cases));
        RunSettings { cases, ..RunSettings::default() }
    }

    fn run(
        &self,
        suite: &Suite,
        settings: RunSettings,
        report: &mut Report,
    ) -> Result<Option<SuiteReport>> {
        // A saved case would change the cases of a shard that starts later.
        let settings = RunSettings { saves: self.shard.is_none(), shard: self.shard, ..settings };
        // A suite has one file there, in which a later pass must not stand for an earlier failure.
        run_suite(suite, &settings, &[("ORACLE_REPORT", "")], report)
    }
}
