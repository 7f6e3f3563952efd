//! Which definition of the old version each of the new one was, and which of their tokens differ.

use std::collections::HashMap;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::source::{Definition, Kind};
use super::tokens::Token;

/// Places in the old definitions and in the new.
pub type Pair = [Option<usize>; 2];

/// Every definition is in one pair. One may have moved to another module.
pub fn pairs([old, new]: [&[Definition]; 2]) -> Vec<Pair> {
    let (mut partners, mut is_taken) = (vec![None; new.len()], vec![false; old.len()]);
    for (has_moved, is_edited) in [(false, false), (false, true), (true, false), (true, true)] {
        let key = |it: &Definition| {
            let module = if has_moved && it.kind != Kind::Import { "" } else { &it.module };
            (it.kind, [&it.package, module, &it.owner, &it.of_trait, &it.name].map(str::to_owned))
        };
        let mut left: HashMap<_, Vec<usize>> = HashMap::new();
        for at in (0..old.len()).filter(|&at| !is_taken[at]) {
            left.entry(key(&old[at])).or_default().push(at);
        }
        for (definition, partner) in new.iter().zip(&mut partners).filter(|it| it.1.is_none()) {
            let mut namesakes = left.get(&key(definition)).into_iter().flatten().copied();
            // Of two macros with one name, the later hides the earlier.
            let is_next = is_edited || definition.kind == Kind::Macro;
            *partner =
                namesakes.find(|&at| !is_taken[at] && (is_next || old[at].is_like(definition)));
            partner.iter().for_each(|&at| is_taken[at] = true);
        }
    }
    let removed = (0..old.len()).filter(|&at| !is_taken[at]).map(|at| [Some(at), None]);
    partners.into_iter().enumerate().map(|(at, old)| [old, Some(at)]).chain(removed).collect()
}

/// The places of the tokens that only one version has. A token that is now inside other brackets
/// counts, and so a closing bracket need not.
pub fn differing(tokens: [&[Token]; 2]) -> [Vec<usize>; 2] {
    let [old, new] = tokens.map(|tokens| {
        let mut depth = 0_isize;
        let nested = tokens.iter().map(|token| {
            depth += isize::from(token.opens()) - isize::from(token.closes());
            (&token.text, depth)
        });
        nested.collect::<Vec<_>>()
    });
    let mut places = [Vec::new(), Vec::new()];
    for step in capture_diff_slices(Algorithm::Myers, &old, &new) {
        if step.tag() != DiffTag::Equal {
            places[0].extend(step.old_range());
            places[1].extend(step.new_range());
        }
    }
    for (places, tokens) in places.iter_mut().zip(tokens) {
        places.retain(|&at| !tokens[at].closes() && tokens[at].text != ",");
    }
    places
}
