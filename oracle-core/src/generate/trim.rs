//! Drops the bytes of a blob that its generator never read, which are often most of them,
//! and adds a few where it ran out.

use super::layout::Read;
use super::trace::Used;
use crate::text::{Kind, canonical, tokens};

/// Unread zeros left between the front and the back, so that reading too much shows.
const GAP: usize = 32;

/// With more bytes than this left, the length of a string takes two.
const NARROW: usize = 256;

/// Bytes for the same value with little unread, or failing that with only zeros unread.
pub(crate) fn trimmed(bytes: &[u8], read: Read) -> Option<Vec<u8>> {
    let base = read(bytes)?;
    let (front, rest) = bytes.split_at(base.used.front);
    let (gap, back) = rest.split_at(rest.len() - base.used.back);
    if gap.is_empty() {
        return None;
    }
    let mut endings = Vec::new();
    if !back.is_empty() {
        endings.push(spelt_out(front.len(), GAP, &string_lengths(&base.text)));
    }
    for length in [GAP, gap.len()] {
        // The first unread byte may be what ended a string.
        for first in [0, gap[0]] {
            let mut ending = vec![0; length];
            ending[0] = first;
            ending.extend_from_slice(back);
            endings.push(ending);
        }
    }
    let text = canonical(&base.text);
    let reads_alike = |used: Used| used.front == front.len() && (used.back == 0) == back.is_empty();
    for ending in endings {
        let new = [front, &ending].concat();
        if new == bytes {
            break;
        }
        if read(&new).is_some_and(|got| reads_alike(got.used) && canonical(&got.text) == text) {
            return Some(new);
        }
    }
    None
}

/// Bytes for the same value with some unread, if the generator ran out and took zeros for the rest.
pub(crate) fn padded(bytes: &[u8], read: Read) -> Option<Vec<u8>> {
    let text = read(bytes)?.text;
    let (lengths, text) = (string_lengths(&text), canonical(&text));
    // Once all are read, it does not show how many came from the back.
    for back in 0..=lengths.len().min(bytes.len()).min(16) {
        let front = &bytes[..bytes.len() - back];
        for gap in [2 * GAP, 32 * GAP] {
            let longer = [front, &spelt_out(front.len(), gap, &lengths)].concat();
            let Some(new) = read(&longer) else { continue };
            if new.used.front + new.used.back < longer.len() && canonical(&new.text) == text {
                return Some(longer);
            }
        }
    }
    None
}

fn string_lengths(text: &str) -> Vec<u16> {
    let mut lengths = Vec::new();
    for token in tokens(text).iter().filter(|token| token.kind == Kind::Str) {
        lengths.push(String::from_iter(token.chars()).len() as u16);
    }
    lengths
}

/// A gap and a back. A length wraps around what is left, so it must be exact if that changes.
fn spelt_out(front: usize, gap: usize, lengths: &[u16]) -> Vec<u8> {
    let is_narrow = lengths.is_empty() || front + gap + lengths.len() <= NARROW;
    let mut ending = vec![0; if is_narrow { gap } else { gap + NARROW }];
    for length in lengths.iter().rev() {
        ending.extend_from_slice(&length.to_be_bytes()[usize::from(is_narrow)..]);
    }
    ending
}

#[cfg(test)]
mod tests {
    use crate::__private::{Argument, Lengths};
    use crate::generate::tape::native::{any, vec_of};
    use crate::generate::tape::opaque::opaque;
    use crate::generate::tape::{Memo, Tape};
    use crate::generate::{Part, Recipe};

    type Items = Vec<((u16, String, Vec<u8>), i32)>;

    fn draw(recipe: &Recipe, traced: bool) -> (Items, Vec<Part>, String) {
        let argument = Argument { dependent: true, ..Argument::plain::<Items>("") };
        let mut tape = Tape::new(0, [Memo::new(&argument)].into());
        tape.start(recipe, traced);
        tape.generates();
        let item = |tape: &mut Tape| Ok((opaque(tape, &|u| u.arbitrary())?, any(tape)?));
        let items = vec_of(&mut tape, Lengths { least: 0, most: Some(20) }, item).unwrap();
        let (parts, trace) = tape.finish();
        (items, parts, format!("{trace:?}"))
    }

    #[test]
    fn a_trimmed_case_is_the_same_input_with_a_true_trace() {
        for number in 0..300 {
            let traced = draw(&Recipe::Fresh(number), true);
            assert_eq!(draw(&Recipe::Fresh(number), false).0, traced.0);
            assert_eq!(draw(&Recipe::Parts(traced.1.clone().into()), true), traced);
        }
    }
}
