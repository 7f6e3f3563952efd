//! Edits that put one operand of a comparison where an input has the other.

use std::ops::Range;

use super::tree::{self, Node, Tree};
use super::{Editor, MAX_TEXT};
use crate::vecs::CollectVec;

/// How many places are tried for one pair of operands.
const PLACES: usize = 3;

/// What to do to a leaf.
enum LeafEdit {
    Number(u128),
    Splice(Range<usize>, Vec<u8>),
}

impl Editor {
    /// Inputs like `parent` that have `new` for `old`. Numbers are little-endian.
    pub fn replace(
        &mut self,
        parent: &Tree,
        [old, new]: [&[u8]; 2],
        are_numbers: bool,
    ) -> Vec<Tree> {
        // The comparison may be an inequality.
        let step = self.mix.rng.pick(&[1, -1]);
        let mut changes = Vec::new();
        let mut leaf = 0;
        for nodes in &parent.0 {
            tree::each(nodes, &mut |node| {
                let mut add = |change| changes.push((leaf, change));
                match node {
                    Node::List(_) => return,
                    Node::Int(ints, int) if are_numbers => {
                        let width = ints.width.min(old.len());
                        if int.to_le_bytes()[..width] == old[..width] {
                            add(LeafEdit::Number(widened(new, ints.signed)));
                        }
                    }
                    Node::Text(text) if are_numbers => as_number(&text.bytes, [old, new], &mut add),
                    Node::Text(text) => as_word(&text.bytes, [old, new], &mut add),
                    _ => {}
                }
                leaf += 1;
            });
        }
        let mut trees = Vec::new();
        while !changes.is_empty() && trees.len() < PLACES {
            let (leaf, change) = changes.swap_remove(self.mix.rng.below(changes.len()));
            if let LeafEdit::Number(int) = change {
                trees.extend(apply(parent, leaf, LeafEdit::Number(int.wrapping_add_signed(step))));
            }
            trees.extend(apply(parent, leaf, change));
        }
        trees
    }
}

fn widened(number: &[u8], is_signed: bool) -> u128 {
    let mut whole = [if is_signed && number.last() > Some(&0x7f) { 0xff } else { 0 }; 16];
    whole[..number.len()].copy_from_slice(number);
    u128::from_le_bytes(whole)
}

/// What followed the old word may be no good after the new one, where a number often is.
fn as_word(text: &[u8], [old, new]: [&[u8]; 2], add: &mut dyn FnMut(LeafEdit)) {
    splices(text, old, new, &mut |change| {
        if let LeafEdit::Splice(place, _) = &change {
            add(LeafEdit::Splice(place.start..text.len(), [new, b"1234567"].concat()));
        }
        add(change);
    });
}

/// A text may hold a number as bytes in either order, as digits, as a character or as its length.
fn as_number(text: &[u8], [old, new]: [&[u8]; 2], add: &mut dyn FnMut(LeafEdit)) {
    let [from, to] = [old, new].map(|number| widened(number, false));
    let needed = (from | to | 1).ilog2() as usize / 8 + 1;
    for width in [1, 2, 3, 4, 8].into_iter().filter(|width| (needed..=old.len()).contains(width)) {
        let [mut old, mut new] = [old[..width].to_vec(), new[..width].to_vec()];
        splices(text, &old, &new, add);
        if width > 1 {
            old.reverse();
            new.reverse();
            splices(text, &old, &new, add);
        }
    }
    // The code may have changed the case of a letter, or of any byte, before it compared it.
    if let (Ok(old), Ok(new @ (b'a'..=b'z' | b'A'..=b'Z'))) = (u8::try_from(from), u8::try_from(to))
    {
        splices(text, &[old ^ 0x20], &[new], add);
    }
    let [old_digits, new_digits] =
        [old, new].map(|it| (widened(it, it.len() > 1) as i128).to_string());
    splices(text, old_digits.as_bytes(), new_digits.as_bytes(), add);
    if let ([Some(old), Some(new)], 4, 0x80..) =
        ([from, to].map(|it| char::from_u32(it as u32)), old.len(), from | to)
    {
        splices(text, old.to_string().as_bytes(), new.to_string().as_bytes(), add);
    }
    if from == text.len() as u128 && to <= MAX_TEXT as u128 {
        let kept = text.len().min(to as usize);
        add(LeafEdit::Splice(
            kept..text.len(),
            (b'a'..=b'z').cycle().take(to as usize - kept).collect_vec(),
        ));
    }
}

/// Its loop indexes, since iterators are slow in debug builds.
fn splices(text: &[u8], old: &[u8], new: &[u8], add: &mut dyn FnMut(LeafEdit)) {
    let (mut at, mut found) = (0, 0);
    while !old.is_empty() && at + old.len() <= text.len() && found < 16 {
        if text[at] == old[0] && text[at..].starts_with(old) {
            add(LeafEdit::Splice(at..at + old.len(), new.to_vec()));
            found += 1;
        }
        at += 1;
    }
}

fn apply(parent: &Tree, leaf: usize, change: LeafEdit) -> Option<Tree> {
    let (mut tree, mut leaves) = (parent.clone(), Vec::new());
    tree.0.iter_mut().for_each(|nodes| tree::each_leaf(nodes, &mut |node| leaves.push(node)));
    match (leaves.swap_remove(leaf), change) {
        (Node::Int(ints, int), LeafEdit::Number(new)) => *int = ints.wrap(new),
        (Node::Text(text), LeafEdit::Splice(place, new)) => _ = text.bytes.splice(place, new),
        _ => return None,
    }
    Some(tree)
}
