//! From sorted divergences to one counterexample for each cause, and what a report says of it.

use std::sync::{Arc, Mutex};

use super::symptom::Learned;
use super::{Cases, MOST_CAUSES, Sorting, sort};
use crate::call::Focus;
use crate::engine::explain::{Known, Outcome};
use crate::engine::explore::guide::Guide;
use crate::engine::search::failures::Failure;
use crate::engine::triage::{Counterexample, Triage};
use crate::report::{CauseEdges, FindingCause};
use crate::store::accepted::Example;
use crate::store::token::ReplayToken;
use crate::store::{Kept, name_of};
use crate::sync::locked;
use crate::text::layout::shortened;
use crate::text::{counted, one_line};
use crate::vecs::CollectVec;

pub(crate) struct Sorted {
    pub cause: FindingCause,
    /// The places of the findings that turn out to have it. If there are none, it is `new`.
    pub findings: Vec<usize>,
    pub new: Option<Counterexample>,
    /// The first case to have it.
    pub first: Option<u64>,
    /// The case that it was shrunk from had only other causes.
    pub has_slid: bool,
}

impl Triage<'_> {
    /// The causes of `divergences`, of which some have been shrunk to `found`, and what was left out.
    pub fn sort(
        &mut self,
        found: &[&Counterexample],
        divergences: &Cases,
    ) -> (Vec<Sorted>, Option<String>) {
        let minimal = found.iter().map(|found| found.case.clone()).collect_vec();
        let cases = divergences.clone();
        let progress = Arc::new(Mutex::new(Sorting::default()));
        let (shared, recorder) = (progress.clone(), Guide::get().map(|guide| &guide.recorder));
        self.harness.focus(Focus::Shrink(None));
        self.watched(move |maker| sort(maker, (&minimal, &cases), recorder, &shared));
        let sorting = locked(&progress).clone();
        let causes = self.harness.accepted.len()..sorting.causes.len();
        let sorted = sorting.sorted.len() as u64;
        let cut = (causes.len() >= MOST_CAUSES && sorted < divergences.count).then(|| {
            let rest = counted(divergences.count - sorted, "other failing case");
            format!("the list stops at {MOST_CAUSES} causes, and {rest} may have more; mend or accept these to see them")
        });
        (
            causes
                .filter_map(|cause| self.sorted(&sorting, cause, divergences.count))
                .collect_vec(),
            cut,
        )
    }

    fn sorted(&mut self, sorting: &Sorting, cause: usize, diverged: u64) -> Option<Sorted> {
        let all = sorting.known[sorting.accepted_symptoms()..].iter().zip(&sorting.learned);
        let (own, others): (Vec<_>, Vec<_>) = all.partition(|(known, _)| known.cause == cause);
        let (members, main) = (&sorting.causes[cause], own.first()?.1);
        let findings = own.iter().filter_map(|(_, learned)| learned.finding).collect_vec();
        let new = if findings.is_empty() { Some(self.counterexample(main)?) } else { None };

        let seen = own.iter().map(|(_, learned)| learned.seen.clone()).collect_vec();
        let kept = self.watched(move |maker| {
            seen.iter().map(|it| maker.keep(&it.case, &it.inputs)).collect_vec()
        })?;
        let examples = own
            .iter()
            .zip(&kept)
            .filter_map(|(it, kept)| Some(self.example(*it, kept.as_ref()?).render()));
        let entry: String = examples.collect();
        let id = name_of(&main.seen.inputs);
        let accept = match entry.is_empty() {
            true => String::new(),
            false => format!("cargo oracle accept {}:{id} --reason \"…\"", self.harness.outline.id),
        };
        let when = |known: &Known| {
            known.symptom.when.iter().map(ToString::to_string).collect_vec().join(" and ")
        };
        let is_shared = |edge: &&u32| own.iter().all(|(_, it)| it.seen.takes(&[**edge]));
        let of_others =
            others.iter().flat_map(|(_, it)| &it.seen.edges).chain(&sorting.passing_edges);
        let edges = (!main.seen.edges.is_empty()).then(|| CauseEdges {
            own: main.seen.edges.iter().filter(is_shared).map(|&edge| edge.into()).collect_vec(),
            others: of_others.map(|&edge| edge.into()).collect_vec(),
        });
        let mut clear = Vec::<&Known>::new();
        for (known, learned) in own.iter().filter(|it| it.1.is_firm) {
            let is_new = clear.iter().all(|it| !it.symptom.admits(&learned.seen.facts));
            clear.extend(is_new.then_some(known));
        }
        let source = main.seen.case.index;
        let is_uncounted = members.is_empty() && !sorting.sorted.contains(&source);
        let has_slid = sorting.sorted.contains(&source) && !members.contains(&source);
        let cause = FindingCause {
            id,
            aliases: sorting
                .names
                .iter()
                .filter(|it| it.1 == cause)
                .skip(1)
                .map(|it| it.0.clone())
                .collect_vec(),
            cases: members.len() as u64 + u64::from(is_uncounted),
            sorted: sorting.sorted.len() as u64 + u64::from(is_uncounted),
            diverged,
            when: clear.into_iter().map(when).filter(|it| !it.is_empty()).collect_vec(),
            also: own[1..]
                .iter()
                .map(|(_, it)| shortened(&one_line(&it.seen.inputs.join(", ")), 200))
                .collect_vec(),
            lines: Vec::new(),
            entry,
            accept,
            edges,
        };
        let first = members.iter().copied().min();
        Some(Sorted { cause, findings, new, first, has_slid })
    }

    fn counterexample(&mut self, learned: &Learned) -> Option<Counterexample> {
        let Outcome::Diverges(key) = learned.seen.outcome.clone() else { return None };
        let case = learned.seen.case.clone();
        let failure = self.watched(move |maker| Failure::of(maker, &case, &key))??;
        let mut found = self.confirm(&failure);
        (found.evaluations, found.is_minimal) = (learned.evaluations, true);
        found.first_inputs.clone_from(&learned.shrunk_from);
        // An answer that changes is reported as that, if it is the first to fail.
        (found.key == failure.key && !found.is_flaky).then(|| {
            self.keep(&mut found);
            found
        })
    }

    fn example(&self, (known, learned): (&Known, &Learned), kept: &Kept) -> Example {
        let sides = self.harness.sides.iter().map(|side| side.name.clone());
        Example {
            token: ReplayToken::of(&self.harness.outline.id, kept),
            inputs: kept
                .arguments
                .iter()
                .map(|it| (it.name.clone(), it.text.clone()))
                .collect_vec(),
            outputs: sides
                .zip(learned.seen.outputs.iter().map(|it| crate::text::canonical(it)))
                .collect_vec(),
            symptom: known.symptom.clone(),
        }
    }
}
