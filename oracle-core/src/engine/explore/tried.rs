//! Which inputs a search has made, in a memory of fixed size.

use crate::generate::Part;
use crate::text::stable_hash;

const WORDS: usize = 1 << 15;

/// Then it starts afresh, before it takes many new inputs for old ones.
const MOST_HELD: usize = 1 << 17;

/// With this many accepted inputs, a parser has been tested, whether or not later ones recur.
const MOST_ACCEPTED: usize = 1 << 12;

pub(super) struct Tried {
    /// One for the hash of each input.
    bits: Vec<u64>,
    held: usize,
    accepted: Vec<u64>,
}

impl Tried {
    pub fn new() -> Tried {
        Tried { bits: vec![0; WORDS], held: 0, accepted: Vec::new() }
    }

    /// Gives its hash, if it is new.
    pub fn add(&mut self, parts: &[Part]) -> Option<u64> {
        if self.held == MOST_HELD {
            self.bits.fill(0);
            self.held = 0;
            self.accepted.clone().into_iter().for_each(|hash| _ = self.mark(hash));
        }
        let hash =
            parts.iter().fold(0_u64, |hash, it| hash.rotate_left(7) ^ stable_hash(it.bytes()));
        self.mark(hash).then_some(hash)
    }

    /// One accepted input, run again and again, must not pass for many.
    pub fn never_again(&mut self, hash: u64) {
        if self.accepted.len() < MOST_ACCEPTED {
            self.accepted.push(hash);
        }
    }

    fn mark(&mut self, hash: u64) -> bool {
        let bit = (hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize % (64 * WORDS);
        let (word, mask) = (&mut self.bits[bit / 64], 1 << (bit % 64));
        let is_new = *word & mask == 0;
        *word |= mask;
        self.held += usize::from(is_new);
        is_new
    }
}

#[test]
fn only_an_accepted_input_is_remembered_for_good() {
    let (mut tried, input) = (Tried::new(), |n: usize| [Part::Bytes(n.to_le_bytes().into())]);
    let [accepted, _] = [0, 1].map(|n| tried.add(&input(n)).unwrap());
    tried.never_again(accepted);
    assert_eq!(tried.add(&input(1)), None);
    let new = (2..MOST_HELD * 11 / 10).filter_map(|n| tried.add(&input(n))).count();
    assert!(new > MOST_HELD, "{new}");
    assert_eq!([0, 1].map(|n| tried.add(&input(n)).is_some()), [false, true]);
}
