//! The character of a fresh case: which kinds of value it favours, and how large it is.
//!
//! Choosing that once per case, not once per value, is what produces a list of only small
//! numbers, or two strings over the same two letters.

pub(crate) mod chars;
pub(crate) mod floats;
pub(crate) mod ints;
mod slope;

use super::rng::Rng;
use chars::Script;
use ints::Ints;
use slope::Slope;

/// A kind of value that bugs are made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Flavour {
    /// Uniform over the domain.
    Plain,
    /// Uniform over the orders of magnitude.
    Scaled,
    /// Near zero.
    Small,
    /// At or next to an end of the domain.
    End,
    /// A power of two or ten, or its neighbour.
    Power,
    /// One of the few that programs name as limits, such as 1,000 or 65,536, or its neighbour.
    Round,
    /// On the slope of the collection in hand.
    Sloped,
    /// A value that this case already holds.
    Same,
    /// Next to, or opposite, a value that this case already holds.
    Near,
    /// Exactly this corner.
    Corner(Corner),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Corner {
    Zero,
    One,
    Most,
    Least,
    MinusOne,
}

use Corner::{Least, MinusOne, Most, One, Zero};
use Flavour::{End, Near, Plain, Power, Round, Same, Scaled, Small};

type Mood = [Flavour; 8];

const CORNERS: [Corner; 5] = [Zero, One, Most, Least, MinusOne];

const MIXED_CORNERS: Mood = {
    use Flavour::Corner as At;
    [At(Zero), At(Zero), At(One), At(One), At(Most), At(Most), At(Least), At(MinusOne)]
};

/// The first cases hold one corner each.
pub(crate) const OPENING: u64 = CORNERS.len() as u64;

const MOOD_COUNT: u64 = 12;

/// After the opening each gets one case, in this order, and from then on they come at random.
static MOODS: [Mood; MOOD_COUNT as usize] = [
    [Plain; 8],
    MIXED_CORNERS,
    [Power, Power, Power, Power, Power, Power, Small, Near],
    [Small; 8],
    [Plain, Scaled, Same, Same, Same, Near, Near, Near],
    [End, End, End, End, Small, Small, Power, Power],
    [Scaled; 8],
    [Plain, Scaled, Scaled, Small, End, Power, Same, Near],
    [Plain, Plain, Plain, Plain, Plain, Plain, Same, Near],
    [Small, Small, Small, Small, Small, Scaled, Same, Near],
    [Plain, Scaled, Small, Small, End, Power, Power, Near],
    [Round; 8],
];

/// The last few values of one type that a case has drawn.
#[derive(Debug, Default)]
pub(crate) struct Recent<T> {
    items: [T; 8],
    count: usize,
}

impl<T: Copy> Recent<T> {
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        self.items[self.count % 8] = item;
        self.count += 1;
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub fn any(&self, rng: &mut Rng) -> Option<T> {
        match self.count {
            0 => None,
            count @ ..8 => Some(self.items[rng.below(count)]),
            _ => Some(self.items[rng.below(8)]),
        }
    }

    #[inline(always)]
    pub fn last(&self) -> Option<T> {
        if self.count == 0 { None } else { Some(self.items[(self.count - 1) % 8]) }
    }

    /// The latest value half of the time, so that runs and staircases form.
    #[inline(always)]
    pub fn recall(&self, rng: &mut Rng) -> Option<T> {
        if self.count == 0 {
            return None;
        }
        let is_latest = rng.one_in(2);
        let any = rng.below_if(!is_latest, if self.count < 8 { self.count as u128 } else { 8 });
        Some(self.items[[any as usize, self.count - 1][is_latest as usize] % 8])
    }
}

#[derive(Debug)]
pub(crate) struct Mix {
    pub rng: Rng,
    /// The number of the case.
    pub number: u64,
    pub(crate) mood: Mood,
    pub(crate) slope: Slope,
    /// Random bits, from which the rest of the character is read only by the cases that need it.
    dice: u64,
    /// The items in the case's collections so far.
    pub held: usize,
    /// One of them is already very long.
    pub(crate) is_stretched: bool,
    pub ints: Recent<u128>,
    pub floats: Recent<f64>,
    pub chars: Recent<char>,
}

impl Mix {
    pub fn new() -> Mix {
        Mix {
            rng: Rng::new(0, 0),
            number: 0,
            mood: MIXED_CORNERS,
            slope: Slope::default(),
            dice: 0,
            is_stretched: false,
            held: 0,
            ints: Recent::default(),
            floats: Recent::default(),
            chars: Recent::default(),
        }
    }

    #[inline(always)]
    pub fn start(&mut self, seed: u64, number: u64) {
        self.rng = Rng::new(seed, number);
        self.number = number;
        self.dice = self.rng.next();
        self.mood = MOODS[(((self.dice >> 32) * MOOD_COUNT) >> 32) as usize];
        if number < OPENING + MOOD_COUNT {
            self.open(number);
        }
        self.held = 0;
        self.is_stretched = false;
        self.ints.count = 0;
        self.floats.count = 0;
        self.chars.count = 0;
    }

    #[cold]
    fn open(&mut self, number: u64) {
        if number < OPENING {
            self.mood = [Flavour::Corner(CORNERS[number as usize]); 8];
            // Neither echoes nor a small alphabet.
            self.dice = self.dice & !(7 << 6) | 1 << 4;
        } else {
            self.mood = MOODS[(number - OPENING) as usize];
        }
    }

    pub fn is_opening(&self) -> bool {
        self.number < OPENING
    }

    /// The longest that an unbounded collection usually gets.
    #[inline(always)]
    pub fn size(&self) -> usize {
        static SIZES: [usize; 16] = [1, 2, 2, 3, 3, 4, 4, 6, 6, 8, 8, 12, 16, 16, 24, 40];
        match (self.dice >> 16) % 512 {
            0 => 1100,
            1..4 => 300,
            4..16 => 100,
            _ => SIZES[self.dice as usize % 16],
        }
    }

    /// How many more items the case may hold, which keeps nested collections in bounds.
    pub fn room(&self) -> usize {
        (100 + 2 * self.size()).saturating_sub(self.held)
    }

    /// Whether collections and opaque values may copy earlier ones.
    #[inline(always)]
    pub fn echoes(&self) -> bool {
        self.dice & 3 << 4 == 0
    }

    #[inline(always)]
    pub fn script(&self) -> Script {
        Script::MIX[(self.dice >> 9) as usize % 16]
    }

    /// How many letters text is limited to, if not 0.
    #[inline(always)]
    pub fn alphabet(&self) -> usize {
        [0, 0, 0, 0, 1, 2, 2, 3][(self.dice >> 6) as usize % 8]
    }

    /// If set, that limit is for each part of a class, whose letters start this far in.
    #[inline(always)]
    pub fn alphabet_start(&self) -> Option<usize> {
        if self.dice & 1 << 13 == 0 { Some((self.dice >> 25) as usize & 0x7f) } else { None }
    }

    #[inline(always)]
    pub fn flavour(&mut self) -> Flavour {
        self.mood[self.rng.next() as usize % 8]
    }

    /// In a few cases, a length at the size of a buffer, for one run of bytes or text.
    ///
    /// Work is often quadratic in a length, so the longer it is the rarer, each argument has its
    /// own turns, and a run of the default size stops at 4 KiB.
    pub fn stretch(&mut self, slot: usize) -> Option<usize> {
        let count = self.number.wrapping_add(1 + slot as u64);
        if !count.is_multiple_of(4096) || std::mem::replace(&mut self.is_stretched, true) {
            return None;
        }
        let (size, period) =
            if count.is_multiple_of(1 << 18) { (1 << 16, 1 << 18) } else { (4096, 4096) };
        Some([size - 1, size + 1, size][(count / period % 3) as usize])
    }

    /// A length in `least..=most`; with no `most`, one that suits the size of the case.
    pub fn length(&mut self, least: usize, most: Option<usize>) -> usize {
        let spread = most.map_or(usize::MAX, |most| most - least);
        let room = self.room();
        let usual = spread.min(self.size()).min(room);
        // A declared bound is reached whatever the size of the case, while there is room.
        let widest = if most.is_some() && room > 0 { spread } else { usual };
        let extra = match self.flavour() {
            Flavour::Corner(Zero | Least) => 0,
            Flavour::Corner(One) => 1,
            Flavour::Corner(MinusOne) => 2,
            Flavour::Corner(Most) => widest,
            End => self.rng.pick(&[0, 1, widest, widest, widest.saturating_sub(1)]),
            Round if widest > 64 => {
                let ints = Ints { low: least as u128, span: widest as u128, ..Ints::all(8, false) };
                self.int(&ints) as usize - least
            }
            Plain | Round => self.rng.below(widest + 1),
            Power if widest > 0 => {
                let power = 1_usize
                    << self
                        .rng
                        .below(widest.ilog2() as usize + 1)
                        .max(usual.max(1).ilog2() as usize);
                (power + self.rng.below(3)).saturating_sub(1 + least)
            }
            Same | Near => match self.ints.recall(&mut self.rng) {
                Some(earlier) if earlier <= (least + widest.max(spread.min(room))) as u128 => {
                    (earlier as usize).saturating_sub(least)
                }
                _ => usual,
            },
            // The larger of two draws, since few bugs need an empty collection.
            _ => self.rng.below(usual + 1).max(self.rng.below(usual + 1)),
        };
        let length = least + extra.min(spread);
        self.held = self.held.saturating_add(length);
        self.ints.push(length as u128);
        length
    }
}
