//! Whether two symptoms are of one cause. In doubt they are: one bug must not become many findings.

use super::symptom::Learned;
use crate::engine::explain::{Known, Seen};
use crate::text::{Kind, tokens};

type Symptom<'a> = (&'a Known, &'a Learned);

/// `passing` are the edges that passing cases take.
pub(super) fn is_same_cause(old: Symptom, new: Symptom, passing: &[u32]) -> bool {
    by_path(old, new, passing).unwrap_or_else(|| by_shape(old, new))
}

/// `None` if neither takes a path that passing cases do not.
fn by_path((old, then): Symptom, (new, now): Symptom, passing: &[u32]) -> Option<bool> {
    let is_own = |edge: &&u32| passing.binary_search(edge).is_err();
    let takes = |seen: &Seen, known: &Known| !known.edges.is_empty() && seen.takes(&known.edges);
    if takes(&now.seen, old)
        || takes(&then.seen, new)
        || now.seen.edges.iter().filter(is_own).any(|edge| then.seen.takes(&[*edge]))
    {
        return Some(true);
    }
    let [a, b] = [old, new].map(|known| known.edges.len());
    (a == 1 || b == 1 || (a > 0 && b > 0)).then_some(false)
}

fn by_shape((old, then): Symptom, (new, now): Symptom) -> bool {
    // Other sides disagree, or another gives `Err`.
    if then.seen.outcome != now.seen.outcome {
        return false;
    }
    let (old, new) = (&old.symptom, &new.symptom);
    let leads_back = now.leads_to.contains(&then.seen.inputs)
        || (!now.leads_to.is_empty() && now.leads_to.last() == then.leads_to.last());
    let shared = new.differs.iter().find_map(|it| Some((old.at(&it.place)?, it)));
    let Some((before, after)) = shared else {
        let is_vague = !then.is_firm && !now.is_firm;
        return (old.admits(&now.seen.facts) && new.admits(&then.seen.facts))
            || (is_vague && leads_back);
    };
    let is_alike = before.traits.first().is_none_or(|broadest| after.traits.contains(broadest));
    if before.is_of_variants() && !is_alike {
        return false;
    }
    match (then.is_firm, now.is_firm) {
        _ if then.is_exact && old.admits(&now.seen.facts) => true,
        (true, true) => is_alike && outline(&then.seen) == outline(&now.seen),
        (false, false) => true,
        _ => leads_back || (is_alike && outline(&then.seen) == outline(&now.seen)),
    }
}

/// An input with each number and character reduced to its kind.
fn outline(seen: &Seen) -> String {
    let kind = |letter: char| match letter {
        _ if letter.is_whitespace() || letter.is_control() => ' ',
        _ if !letter.is_ascii() => 'é',
        '0'..='9' => '0',
        _ if letter.is_alphabetic() => 'a',
        _ => '.',
    };
    let mut outline = String::new();
    for token in tokens(&seen.inputs.join(",")) {
        match token.kind {
            Kind::Str | Kind::Char => outline.extend(token.chars().into_iter().map(kind)),
            Kind::Int | Kind::Float if token.text.starts_with('-') => outline.push('-'),
            Kind::Int | Kind::Float => outline.push('+'),
            _ => outline += token.text,
        }
    }
    outline
}
