//! Runs one function's suite in a sandbox of its own, and reads what it found.

use std::collections::HashSet;
use std::fs;

use oracle_core::__cli::variables::{FOLDER, FUEL, MEMORY, PROBES, ROUNDING, SMALL};
use oracle_core::__cli::{Ending, Inputs, RunSettings};
use oracle_core::FindingKind;

use super::api::Function;
use crate::cargo::suites::Suite;
use crate::error::{Error, Result};
use crate::report::{Comparison, Difference, SuiteReport};
use crate::runner::session::Session;
use crate::system::files::temporary_folder;
use crate::system::process::children;
use crate::system::process::sandbox::Sandbox;

/// The function calls and loop iterations that the old version gets for one input. The first is
/// soon spent on a huge number; the second is for a function that needs more even for small ones.
const FUELS: [&str; 2] = ["20000", "2000000"];
/// Likewise the bytes that it may allocate.
const MEMORIES: [&str; 2] = ["8000000", "256000000"];
const CAREFUL_CASES: u64 = 500;

/// How far apart two floats may be, as a share of the larger, for it to be their last digits.
const ROUNDING_F64: &str = "1e-12";
const ROUNDING_F32: &str = "1e-5";

const MAX_DIFFERENCES: usize = 3;

pub struct FunctionRun<'a> {
    pub suite: &'a Suite,
    pub function: &'a Function,
    pub has_f32: bool,
    pub is_sandboxed: bool,
}

#[derive(Default)]
pub struct Compared {
    pub outcome: Comparison,
    pub reason: Option<String>,
    pub cases: u64,
    pub tried: u64,
    pub differences: Vec<Difference>,
    /// What the new version reached, on inputs that were compared.
    pub probes: HashSet<u64>,
}

impl FunctionRun<'_> {
    pub fn run(&self) -> Result<Compared> {
        let mut compared = Compared::default();
        let tolerance = if self.has_f32 { ROUNDING_F32 } else { ROUNDING_F64 };
        let mut rounded = None;
        for is_careful in [false, true] {
            let Some(report) = self.attempt(is_careful, tolerance, &mut compared)? else { break };
            let Inputs { generated, skipped, panicked, failed, waived, .. } = report.inputs;
            compared.tried += generated;
            compared.cases += generated.saturating_sub(skipped + panicked + failed);
            compared.differences = self.differences(&report, is_careful);
            rounded = rounded.or((waived > 0).then_some(is_careful));
            if report.findings.iter().any(|it| it.kind() == FindingKind::Nondeterminism) {
                let reason =
                    Some("it gives different results for one input, in one version".to_owned());
                return Ok(Compared { reason, tried: compared.tried, ..Compared::default() });
            }
            let commonest = report.inputs.skips.iter().max_by_key(|skip| skip.count);
            compared.reason = Some(match (commonest, report.problems.first()) {
                _ if !report.findings.is_empty() => {
                    "both versions die on the inputs that were made".to_owned()
                }
                (Some(skip), _) if skipped > panicked => skip.reason.clone(),
                (_, Some(problem)) => problem.message.clone(),
                _ => "both versions panic on every input that was made".to_owned(),
            });
            let had_trouble = !report.findings.is_empty() || 2 * skipped > generated;
            if !compared.differences.is_empty() || !had_trouble {
                break;
            }
        }
        if let (Some(is_careful), true) = (rounded, compared.differences.is_empty()) {
            // That they differ is known by now, even if no input can be shown.
            let exact = match self.attempt(is_careful, "", &mut compared) {
                Err(Error::Interrupted) => None,
                exact => exact?,
            };
            compared.differences =
                exact.map(|report| self.differences(&report, is_careful)).unwrap_or_default();
            compared.outcome = Comparison::Rounding;
        } else if !compared.differences.is_empty() {
            compared.outcome = Comparison::Diverged;
        } else if children::interrupted() {
            return Err(Error::Interrupted);
        } else if compared.cases > 0 {
            compared.outcome = Comparison::Same;
        } else {
            let Compared { reason, tried, .. } = compared;
            return Ok(Compared { reason, tried, ..Compared::default() });
        }
        Ok(Compared { reason: None, ..compared })
    }

    /// The suite's report. A careful attempt has only small inputs, and more fuel and memory.
    fn attempt(
        &self,
        is_careful: bool,
        tolerance: &str,
        compared: &mut Compared,
    ) -> Result<Option<SuiteReport>> {
        let scratch = temporary_folder()?;
        let (folder, probes) = (scratch.path().join("work"), scratch.path().join("probes"));
        fs::create_dir(&folder)
            .and_then(|()| fs::write(&probes, ""))
            .map_err(Error::io("write in", scratch.path()))?;
        let sandbox = self.is_sandboxed.then(|| Sandbox::new(vec![folder.clone(), probes.clone()]));
        let (folder, file) = (folder.to_string_lossy(), probes.to_string_lossy());
        let variables = [
            (FOLDER, &*folder),
            (PROBES, &file),
            (FUEL, FUELS[usize::from(is_careful)]),
            (SMALL, if is_careful { "1" } else { "" }),
            (ROUNDING, tolerance),
            (MEMORY, MEMORIES[usize::from(is_careful)]),
            ("ORACLE_SAVE", "off"),
            ("ORACLE_REPORT", ""),
            ("RUST_BACKTRACE", "0"),
        ];
        let settings = RunSettings {
            expects_exhaustion: !is_careful,
            cases: is_careful.then_some(CAREFUL_CASES),
            ..RunSettings::default()
        };
        let reply =
            Session::start(&Suite { sandbox, ..self.suite.clone() }, &settings, &variables)?
                .run()?;
        let reached = fs::read(&probes).map_err(Error::io("read", &probes))?;
        compared
            .probes
            .extend(reached.as_chunks().0.iter().map(|&probe| u64::from_le_bytes(probe)));
        Ok(reply.map_err(|why| compared.reason = Some(why.to_string())).ok())
    }

    fn differences(&self, report: &SuiteReport, is_careful: bool) -> Vec<Difference> {
        let differences = report.findings.iter().filter_map(|finding| {
            let [old, new] = &finding.exhibit.outputs[..] else { return None };
            // On a huge input, one version may just be the first to reach a limit of ours.
            let is_at_a_limit = finding.kind() == FindingKind::Hang || finding.is_out_of_memory();
            let endings = [old.ending(), new.ending()];
            let is_one_sided =
                endings != [Ending::Died; 2] && !endings.contains(&Ending::NotCalled);
            (is_one_sided && (is_careful || !is_at_a_limit)).then(|| Difference {
                arguments: self.function.parameters.iter().map(|(name, _)| name.clone()).collect(),
                inputs: finding
                    .inputs()
                    .into_iter()
                    .map(str::to_owned)
                    .take(self.function.parameters.len())
                    .collect(),
                old: old.text.clone(),
                new: new.text.clone(),
            })
        });
        differences.take(MAX_DIFFERENCES).collect()
    }
}
