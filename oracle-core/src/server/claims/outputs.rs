//! What the implementations give for a case, so that two builds can be compared.

use crate::call::case::Case;
use crate::engine::evaluate::evidence::Evidence;
use crate::engine::evaluate::input_maker::InputMaker;
use crate::protocol::claims::{CaseDigest, ShownCase};
use crate::store::saved::Store;
use crate::text::{canonical, stable_hash};
use crate::vecs::CollectVec;

/// An output in hash order is the same twice with even odds.
const STEADY_REPEATS: usize = 32;

/// `None` for a case that is skipped.
fn observe(maker: &mut InputMaker, case: &Case) -> Option<Evidence> {
    let input = maker.open(case)?;
    let mut evaluator = maker.evaluator(&*input);
    let is_run = evaluator.evaluate(case, 0).skipped.is_none();
    is_run.then(|| Evidence::gather(maker, &evaluator, case, (&*input, 0)))
}

fn digest(Evidence { inputs, outputs, .. }: &Evidence) -> CaseDigest {
    let hash = |texts: Vec<String>| stable_hash(texts.join("\n").as_bytes());
    CaseDigest {
        size: inputs.iter().map(String::len).sum(),
        input: hash(inputs.iter().map(|text| canonical(text)).collect_vec()),
        outputs: hash(outputs.iter().map(|output| canonical(&output.text)).collect_vec()),
    }
}

pub(super) fn digest_of(maker: &mut InputMaker, case: &Case) -> Option<CaseDigest> {
    observe(maker, case).as_ref().map(digest)
}

pub(super) fn show(maker: &mut InputMaker, case: &Case) -> Option<ShownCase> {
    let (evidence, outline) = (observe(maker, case)?, &maker.harness.outline);
    let digest = digest(&evidence);
    let is_steady = (0..STEADY_REPEATS).all(|_| digest_of(maker, case) == Some(digest));
    let kept = maker.keep(case, &evidence.inputs);
    let names = outline.arguments.iter().map(|argument| argument.name.to_owned());
    Some(ShownCase {
        inputs: names.zip(evidence.inputs).collect_vec(),
        outputs: evidence.outputs.into_iter().map(|it| (it.implementation, it.text)).collect_vec(),
        digest,
        fails: !evidence.faults.is_empty(),
        is_steady,
        saved: kept.map(|it| Store::new(outline.owner()).render(&it, "witness", "critique", true)),
    })
}
