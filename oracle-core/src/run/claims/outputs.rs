//! What the implementations give for a run's cases, so that two builds can be compared.

use serde_json::{Value, json};

use crate::call::case::Case;
use crate::run::evidence::Evidence;
use crate::run::source::Phase;
use crate::run::tally::Tally;
use crate::run::trial::Trial;
use crate::store::saved::Store;
use crate::store::token::Token;
use crate::suite::outline::Outline;
use crate::text::{canonical, stable_hash};

/// The most cases that are compared.
const MAX_CASES: usize = 100_000;
/// An output in hash order is the same twice with even odds.
const STEADY_REPEATS: usize = 32;

fn cases<'a>(outline: &'a Outline, phases: &'a [Phase]) -> impl Iterator<Item = Case> + 'a {
    let batches = phases.iter().flat_map(|phase| {
        let mut source = phase.open(outline, 0);
        std::iter::from_fn(move || {
            let mut batch = Vec::new();
            source.next_batch(&mut batch, &mut Tally::default()).then_some(batch)
        })
    });
    batches.flatten().take(MAX_CASES)
}

/// `None` for a case that is skipped.
fn observe(trial: &mut Trial, case: &Case) -> Option<Evidence> {
    let input = trial.open(case)?;
    let mut judge = trial.judge(&*input);
    let is_run = judge.judge(case, 0).skipped.is_none();
    is_run.then(|| Evidence::gather(trial, &judge, case, (&*input, 0)))
}

/// The size of the input, a digest of it, and a digest of the outputs.
fn digest(evidence: &Evidence) -> [u64; 3] {
    let hash = |texts: Vec<String>| stable_hash(texts.join("\n").as_bytes());
    let inputs = evidence.inputs.iter();
    [
        inputs.clone().map(String::len).sum::<usize>() as u64,
        hash(inputs.map(|text| canonical(text)).collect()),
        hash(evidence.outputs.iter().map(|output| canonical(&output.text)).collect()),
    ]
}

pub(super) fn digests(trial: &mut Trial, phases: &[Phase]) -> Value {
    let outline = trial.lineup.outline.clone();
    let digests = cases(&outline, phases).map(|case| observe(trial, &case).as_ref().map(digest));
    json!({ "digests": digests.collect::<Vec<_>>() })
}

/// One case in full, or `null` for its `outputs` if it is skipped.
pub(super) fn show(trial: &mut Trial, phases: &[Phase], position: usize) -> Value {
    let outline = trial.lineup.outline.clone();
    let case = cases(&outline, phases).nth(position);
    let Some((evidence, case)) = case.and_then(|case| observe(trial, &case).zip(Some(case))) else {
        return json!({ "outputs": null });
    };
    let mut again = (0..STEADY_REPEATS).map(|_| observe(trial, &case).as_ref().map(digest));
    let is_steady = again.all(|again| again == Some(digest(&evidence)));
    let kept = trial.keep(&case, &evidence.inputs);
    let outputs = evidence.outputs.iter();
    json!({
        "arguments": outline.arguments.iter().map(|argument| argument.name).collect::<Vec<_>>(),
        "inputs": evidence.inputs,
        "outputs": outputs.map(|it| [&it.implementation, &it.text]).collect::<Vec<_>>(),
        "digest": digest(&evidence),
        "fails": !evidence.faults.is_empty(),
        "steady": is_steady,
        "token": kept.as_ref().map(|kept| Token::of(&outline.id, kept).to_string()),
        "case": kept.map(|kept| Store::new(outline.owner()).render(&kept, "witness", "critique", true)),
    })
}
