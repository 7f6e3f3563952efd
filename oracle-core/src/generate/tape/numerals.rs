//! Text that spells a telling number. Random digits never make "65536".

use super::Tape;
use crate::generate::lengths::Lengths;
use crate::generate::mix::Flavour;
use crate::generate::mix::chars::{Class, Script};
use crate::generate::mix::ints::Ints;
use crate::generate::trace::count_bytes;

/// The most digits that a `u128` always holds.
const MAX_DIGITS: usize = 38;

impl Tape {
    /// Now and then, the digits for a fresh run of `class`, after `leading` digits of its own.
    pub(crate) fn numeral(
        &mut self,
        class: &Class,
        lengths: Lengths,
        leading: usize,
    ) -> Option<String> {
        let mix = &mut self.mix;
        if !self.fresh || mix.is_opening() || !(class.contains('0') && class.contains('9')) {
            return None;
        }
        let is_numeric = matches!(mix.script(), Script::Digits | Script::Numbers);
        if (!is_numeric && class.contains('a')) || !mix.rng.one_in(3) {
            return None;
        }
        let least = lengths.least + leading;
        let usual = mix.rng.pick(&[10, 20, 20, MAX_DIGITS]);
        let most = lengths.most.map_or(usual, |most| MAX_DIGITS.min(most + leading));
        if most < least.max(1) {
            return None;
        }
        let ints = Ints { span: 10_u128.pow(most as u32) - 1, ..Ints::all(16, false) };
        let mood = mix.mood;
        if !mix.rng.one_in(4) {
            mix.mood = [Flavour::Round; 8];
        }
        let number = mix.int(&ints);
        mix.mood = mood;
        Some(format!("{number:0least$}"))
    }
}

/// ASCII text as a list on the tape.
pub(crate) fn counted(text: &str) -> Vec<u8> {
    [&count_bytes(text.len()), text.as_bytes()].concat()
}
