//! The report that a run starts from.

use std::time::Duration;

use crate::report::{
    CheckReport, Inputs, MutantOutcome, MutantReport, Problem, Report, SpecReport, WaiverReport,
};
use crate::suite::outline::Outline;
use crate::vecs::CollectVec;

impl Report {
    pub(crate) fn new(outline: &Outline, seed: u64, problems: Vec<Problem>) -> Report {
        let check = |(name, kind): (&str, &str)| CheckReport {
            name: name.to_owned(),
            kind: kind.to_owned(),
            failed: false,
            caught: Vec::new(),
        };
        let specs = outline.specs.iter().map(|spec| SpecReport {
            name: spec.name.clone(),
            invariants: spec
                .items
                .iter()
                .map(|&item| outline.items[item].name.clone())
                .collect_vec(),
            rejected: 0,
        });
        let waivers = outline.items.iter().filter(|item| item.role.is_waiver());
        let mutants = outline.mutants.iter().map(|mutant| MutantReport {
            name: mutant.name.clone(),
            outcome: MutantOutcome::NotRun,
            caught_by: Vec::new(),
            witnesses: Vec::new(),
        });
        Report {
            suite: outline.id.clone(),
            seed,
            implementations: outline
                .implementations
                .iter()
                .map(|side| side.name.clone())
                .collect_vec(),
            findings: Vec::new(),
            problems,
            warnings: Vec::new(),
            inputs: Inputs::default(),
            checks: outline.checks().into_iter().map(check).collect_vec(),
            specs: specs.collect_vec(),
            waivers: waivers
                .map(|item| WaiverReport {
                    name: item.name.clone(),
                    reason: item.reason.clone(),
                    hits: 0,
                })
                .collect_vec(),
            accepted: Vec::new(),
            mutants: mutants.collect_vec(),
            duration: Duration::ZERO,
            failed_at: None,
            share: None,
        }
    }
}
