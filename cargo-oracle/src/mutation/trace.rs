//! A suite that has passed, and the code that its inputs reach.

use std::cell::Cell;
use std::collections::HashMap;
use std::fs;

use oracle_core::__cli::mutants::{ActiveMutant, MutantRequest, Probe, TraceSummary};
use oracle_core::__cli::{Request, RunSettings, counted};
use tempfile::TempDir;

use crate::cargo::suites::Suite;
use crate::error::{Error, Result};
use crate::report::{Report, SuiteReport};
use crate::rewrite::catalog::{Catalog, Mutant, State};
use crate::runner::session::{Session, run_suite};
use crate::system::files::temporary_folder;
use crate::system::process::sandbox::Sandbox;

pub struct Tracer {
    /// It has the traces, and is all that mutants may write in, since one may delete the wrong file.
    folder: TempDir,
    pub sandbox: Option<Sandbox>,
    traces: Cell<usize>,
    state: State,
    /// Whether learned inputs are traced too, as they must be before a mutant is tried in full.
    pub learns: bool,
    jobs: usize,
}

pub struct Traced<'a> {
    pub suite: &'a Suite,
    pub implementations: Vec<String>,
    pub checks: Vec<String>,
    pub compares_specs: bool,
    /// Its code has a cache or a lazy initialiser, so each mutant needs a process of its own.
    pub(super) keeps_state: bool,
    /// With the seed of the traced cases.
    pub(super) settings: RunSettings,
    /// How many workers try its mutants at once.
    pub(super) jobs: usize,
    file: String,
    /// Each with its row in the trace.
    probes: HashMap<u64, (usize, Probe)>,
}

impl Tracer {
    pub fn new(
        catalog: &Catalog,
        jobs: usize,
        confines: bool,
        report: &mut Report,
    ) -> Result<Self> {
        let folder = temporary_folder()?;
        let temporary = folder.path().join("tmp");
        fs::create_dir(&temporary).map_err(Error::io("create", &temporary))?;
        let obstacle = confines.then(Sandbox::obstacle).flatten();
        let sandbox = (confines && obstacle.is_none())
            .then(|| Sandbox::new(vec![temporary, folder.path().to_owned()]));
        let warning = |why| format!("the mutants ran with no sandbox, since {why}");
        report.warnings.extend(obstacle.map(warning));
        Ok(Self {
            folder,
            sandbox,
            traces: Cell::new(0),
            state: catalog.state.clone(),
            learns: true,
            jobs,
        })
    }

    /// `None` if the suite can't be traced, which the report then says.
    pub fn trace<'a>(
        &self,
        suite: &'a Suite,
        run: &SuiteReport,
        report: &mut Report,
    ) -> Result<Option<Traced<'a>>> {
        let (id, number) = (&suite.id, self.traces.replace(self.traces.get() + 1));
        let settings =
            RunSettings { seed: Some(run.seed()), counts_work: true, ..RunSettings::default() };
        let file = self.folder.path().join(number.to_string()).to_string_lossy().into_owned();
        let learns = self.learns && run.is_clean();
        let learned = if learns { learn(suite, &settings, &file, report)? } else { None };
        let (keeps_state, stateful) =
            (self.state.is_everywhere, self.state.functions.iter().copied().collect());
        let request = MutantRequest::Trace { file: file.clone(), learned, keeps_state, stateful };
        let answer = Session::start(suite, &settings, &[])?.ask(&Request::Mutants(request))?;
        let TraceSummary { probes, keeps_state, too_deep, cases_left_out, failure } = match answer {
            Ok(summary) => summary,
            Err(why) => {
                let cure = "if it is only slow with the mutants built in, raise its `timeout`";
                report.unknown(format!("the suite `{id}` could not be traced: {why}"), cure);
                return Ok(None);
            }
        };
        failure.inspect(|token| add_real_failure(suite, token, report));
        let untried = [
            (cases_left_out, "beyond the first 100,000"),
            (too_deep, "that need over 4 MiB of stack"),
        ];
        for (cases, why) in untried.into_iter().filter(|(cases, _)| *cases > 0) {
            let cases = counted(cases, "case");
            report.warnings.push(format!("{id}: no mutant was tried on the {cases} {why}"));
        }
        let rows = probes.into_iter().enumerate();
        Ok(Some(Traced {
            suite,
            implementations: run.implementations.clone(),
            checks: run.checks.iter().map(|check| check.name.clone()).collect(),
            compares_specs: run.specs.len() > 1,
            keeps_state,
            settings,
            jobs: self.jobs,
            file,
            probes: rows.map(|(row, probe)| (probe.key, (row, probe))).collect(),
        }))
    }
}

/// Gives the file of the inputs, which lies beside that of the `trace`.
fn learn(
    suite: &Suite,
    settings: &RunSettings,
    trace: &str,
    report: &mut Report,
) -> Result<Option<String>> {
    let kept = suite.kept.iter().flat_map(fs::read_dir).flatten().flatten();
    let mut guided: Vec<_> = kept.map(|it| it.path().to_string_lossy().into_owned()).collect();
    guided.sort();
    let file = format!("{trace}.learned");
    let request = Request::Mutants(MutantRequest::Learn { file: file.clone(), guided });
    let answer = Session::start(suite, settings, &[])?.ask::<u64>(&request)?;
    let warning = |why| format!("{}: no mutant was tried on learned inputs: {why}", suite.id);
    report.warnings.extend(answer.as_ref().err().map(warning));
    Ok(answer.ok().map(|_| file))
}

/// Mutants get more than the suite's own inputs, and one of those may show a real bug. In a fresh
/// process that is told from what a mutant left behind.
pub(super) fn add_real_failure(suite: &Suite, token: &str, report: &mut Report) {
    match run_suite(suite, &RunSettings::default(), &[("ORACLE_REPLAY", token)], report) {
        Ok(replay) => report.suites.extend(replay.filter(|replay| !replay.findings().is_empty())),
        Err(_) => report.unknown(
            "the unmutated code failed on an input, which could not be run again",
            report.replay_command(token),
        ),
    }
}

impl Traced<'_> {
    pub fn activate(&self, mutant: &Mutant) -> ActiveMutant {
        let sides = self.probes.get(&mutant.probe).map(|it| it.1.sides.clone()).unwrap_or_default();
        ActiveMutant { trace: self.file.clone(), switch: mutant.switch, sides }
    }

    pub fn row(&self, probe: u64) -> Option<usize> {
        self.probes.get(&probe).map(|(row, _)| *row)
    }

    /// The implementations that run a probe's code on the fixed cases, in the suite's order. What
    /// learned inputs reach may change with any edit.
    pub fn reaching(&self, probe: u64) -> Vec<String> {
        self.names(self.probes.get(&probe).map_or(&[], |it| &it.1.fixed))
    }

    /// Those that run it on any case.
    pub fn ever_reaching(&self, probe: u64) -> Vec<String> {
        self.names(self.probes.get(&probe).map_or(&[], |it| &it.1.sides))
    }

    fn names(&self, sides: &[usize]) -> Vec<String> {
        let all = self.implementations.iter().enumerate();
        all.filter(|(side, _)| sides.contains(side)).map(|(_, name)| name.clone()).collect()
    }
}
