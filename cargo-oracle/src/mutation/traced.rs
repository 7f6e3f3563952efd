//! A suite that has passed, and the code that its inputs reach.

use std::collections::HashMap;
use std::path::PathBuf;

use oracle_core::__cli::mutants::{ActiveMutant, MutantRequest, TraceSummary};
use oracle_core::__cli::{Request, RunSettings, counted};

use crate::cargo::suites::Suite;
use crate::error::Result;
use crate::report::Report;
use crate::rewrite::catalog::Mutant;
use crate::runner::session::Session;

pub struct Traced<'a> {
    pub suite: &'a Suite,
    pub implementations: Vec<String>,
    pub checks: Vec<String>,
    /// Its code has a cache or a lazy initialiser, so each mutant needs a process of its own.
    pub keeps_state: bool,
    /// With the seed of the traced cases.
    pub(super) settings: RunSettings,
    file: String,
    /// Each probe's row in the trace, and the implementations that reach it.
    probes: HashMap<u64, (usize, Vec<usize>)>,
}

impl<'a> Traced<'a> {
    /// `None` if the suite can't be traced, which the report then says.
    pub fn new(
        suite: &'a Suite,
        run: &oracle_core::Report,
        file: PathBuf,
        keeps_state: bool,
        report: &mut Report,
    ) -> Result<Option<Self>> {
        let id = &suite.id;
        let settings = RunSettings { seed: Some(run.seed()), ..RunSettings::default() };
        let file = file.to_string_lossy().into_owned();
        let request = Request::Mutants(MutantRequest::Trace { file: file.clone(), keeps_state });
        let summary: TraceSummary = match Session::start(suite, &settings, &[])?.ask(&request)? {
            Ok(summary) => summary,
            Err(why) => {
                let cure = "if it is only slow with the mutants built in, raise its `timeout`";
                report.unknown(format!("the suite `{id}` could not be traced: {why}"), cure);
                return Ok(None);
            }
        };
        for (cases, why) in [
            (summary.cases_left_out, "beyond the first 100,000"),
            (summary.too_deep, "that need over 4 MiB of stack"),
        ] {
            if cases > 0 {
                report.warnings.push(format!(
                    "{id}: no mutant was tried on the {} {why}",
                    counted(cases, "case")
                ));
            }
        }
        let probes = summary
            .probes
            .into_iter()
            .enumerate()
            .map(|(row, (probe, sides))| (probe, (row, sides)));
        Ok(Some(Self {
            suite,
            implementations: run.implementations.clone(),
            checks: run.checks.iter().map(|check| check.name.clone()).collect(),
            keeps_state: summary.keeps_state,
            settings,
            file,
            probes: probes.collect(),
        }))
    }

    pub fn activate(&self, mutant: &Mutant) -> ActiveMutant {
        let sides = self.sides(mutant.probe).to_vec();
        ActiveMutant { trace: self.file.clone(), switch: mutant.switch, sides }
    }

    pub fn row(&self, probe: u64) -> Option<usize> {
        self.probes.get(&probe).map(|(row, _)| *row)
    }

    /// The implementations that run a probe's code.
    fn sides(&self, probe: u64) -> &[usize] {
        self.probes.get(&probe).map_or(&[], |(_, sides)| sides)
    }

    /// Their names, in the suite's order.
    pub fn reaching(&self, probe: u64) -> Vec<String> {
        let sides = self.sides(probe);
        let all = self.implementations.iter().enumerate();
        all.filter(|(side, _)| sides.contains(side)).map(|(_, name)| name.clone()).collect()
    }
}
