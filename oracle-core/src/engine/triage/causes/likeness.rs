//! Whether two symptoms are of one cause. In doubt they are: one bug must not become many findings.

use super::symptom::Learned;
use crate::cause::difference::Difference;
use crate::engine::evaluate::fault::Key;
use crate::engine::explain::Outcome::Diverges;
use crate::engine::explain::{Known, Seen};
use crate::text::{Kind, tokens};
use crate::vecs::CollectVec;

type Symptom<'a> = (&'a Known, &'a Learned);

/// Whether `new` is of the cause that has these symptoms. `passing` are the edges that passing cases take.
pub(super) fn is_of_cause(old: &[Symptom], new: Symptom, passing: &[u32]) -> bool {
    let paths = old.iter().map(|&old| by_path(old, new, passing)).collect_vec();
    // The later symptoms are of larger inputs, whose edges are more often there by the way.
    let mut open = old.iter().zip(&paths).filter(|(_, path)| path.is_none() && paths[0].is_none());
    paths.contains(&Some(true)) || open.any(|(&old, _)| by_shape(old, new))
}

/// `None` if the paths do not settle it.
fn by_path((old, then): Symptom, (new, now): Symptom, passing: &[u32]) -> Option<bool> {
    let is_own = |edge: &&u32| passing.binary_search(edge).is_err();
    let takes = |seen: &Seen, known: &Known| {
        known.edges.first().is_some_and(|&rarest| seen.takes(&[rarest]))
    };
    let (now_takes, then_takes) = (takes(&now.seen, old), takes(&then.seen, new));
    let is_alone =
        |known: &Known, learned: &Learned| learned.has_own_path && known.edges.len() == 1;
    // The new input has the old cause beside its own, so their paths are bound to meet.
    if shared_place(old, new).is_none()
        && old.symptom.admits(&now.seen.facts)
        && now.seen.differences.iter().any(|it| old.symptom.fits(it))
    {
        return Some(new.symptom.admits(&then.seen.facts) && !new.symptom.when.is_empty());
    }
    // Only inputs with the old cause get to the new one, but it has a line and a place of its own.
    if is_alone(new, now)
        && !then_takes
        && shared_place(old, new).is_none()
        && !new.symptom.differs[0].is_of_variants()
    {
        return Some(false);
    }
    let shares_its_own = now.seen.edges.iter().filter(is_own).any(|edge| then.seen.takes(&[*edge]));
    let is_mutual = now.seen.takes(&old.edges) && then.seen.takes(&new.edges);
    if shares_its_own || (is_mutual && then.has_own_path && now.has_own_path) {
        return Some(true);
    }
    let are_apart = !old.edges.is_empty() && !new.edges.is_empty() && !now_takes && !then_takes;
    (is_alone(old, then)
        || is_alone(new, now)
        || (are_apart && !has_the_trigger((old, then), (new, now))))
    .then_some(false)
}

/// Whether one of the two has all that it takes to set off the other, or needs the same text.
fn has_the_trigger(old: Symptom, new: Symptom) -> bool {
    [(old, new), (new, old)].into_iter().any(|((known, learned), (other, example))| {
        let blamed = known.symptom.when.first().filter(|_| learned.has_trigger);
        (learned.is_firm && learned.is_exact && known.symptom.admits(&example.seen.facts))
            || blamed.is_some_and(|blamed| other.symptom.when.iter().any(|it| it.implies(blamed)))
    })
}

fn shared_place<'a>(old: &'a Known, new: &'a Known) -> Option<(&'a Difference, &'a Difference)> {
    new.symptom.differs.iter().find_map(|it| Some((old.symptom.at(&it.place)?, it)))
}

fn by_shape((old, then): Symptom, (new, now): Symptom) -> bool {
    let (before, after) = (&then.seen.outcome, &now.seen.outcome);
    if !matches!((before, after), (Diverges(Key::Divergence { pairs: a, .. }), Diverges(Key::Divergence { pairs: b, .. })) if a == b)
    {
        return false;
    }
    if has_the_trigger((old, then), (new, now)) {
        return true;
    }
    // Another side gives `Err`.
    if before != after {
        return false;
    }
    let leads_back = now.leads_to.contains(&then.seen.inputs)
        || (!now.leads_to.is_empty() && now.leads_to.last() == then.leads_to.last());
    let Some((before, after)) = shared_place(old, new) else {
        let is_mutual = old.symptom.admits(&now.seen.facts) && new.symptom.admits(&then.seen.facts);
        return is_mutual || (!then.is_firm && !now.is_firm && leads_back);
    };
    let is_alike = match before.is_of_variants() {
        true => old.symptom.fits(after) || new.symptom.fits(before),
        false => before.is_like(after),
    };
    let looks_alike = outline(&then.seen) == outline(&now.seen);
    // Code that is wrong for a number is often as wrong for its negative.
    let size = |it: &Difference| {
        it.traits
            .iter()
            .find(|it| it.starts_with("left - right"))
            .map(|it| it.replace(" is -", " is "))
    };
    let unsigned = |it: &Learned| outline(&it.seen).replace('-', "+");
    let is_mirrored = !looks_alike
        && unsigned(then) == unsigned(now)
        && then.seen.differences.iter().any(|it| size(it).is_some() && size(it) == size(after));
    match (then.is_firm, now.is_firm) {
        _ if is_mirrored => true,
        // Code that is wrong beyond ASCII is wrong in many ways there.
        _ if looks_alike && outline(&now.seen).contains('é') => true,
        // A formula that is wrong nearly everywhere is too high here and too low there.
        _ if looks_alike
            && !before.is_of_variants()
            && [old, new].iter().any(|it| it.symptom.when.is_empty()) =>
        {
            true
        }
        (false, false) => is_alike || !before.is_of_variants(),
        // One implementation changes too much here, and too little there.
        (true, true) if matches!((keeper(then), keeper(now)), (Some(a), Some(b)) if a != b) => {
            false
        }
        (true, true) => is_alike && looks_alike,
        _ => is_alike && (looks_alike || (leads_back && !now.has_trigger)),
    }
}

/// The side whose output is the input, unchanged.
fn keeper(Learned { seen, .. }: &Learned) -> Option<usize> {
    seen.outputs.iter().position(|output| seen.inputs.contains(output))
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
