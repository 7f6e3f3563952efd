//! Ranges of integers of any width, and the integers that find bugs in them.

use super::{Flavour, Mix};

/// A non-empty range. Values are held in 128-bit two's complement, whatever their type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ints {
    pub low: u128,
    /// The highest value less the lowest.
    pub span: u128,
    /// The bytes that a value takes on the tape.
    pub width: usize,
    pub signed: bool,
}

impl Ints {
    /// Every value of an integer type.
    pub const fn all(width: usize, signed: bool) -> Ints {
        let span = u128::MAX >> (128 - 8 * width);
        let low = if signed { !(span >> 1) } else { 0 };
        Ints { low, span, width, signed }
    }

    #[inline(always)]
    pub fn contains(&self, value: u128) -> bool {
        value.wrapping_sub(self.low) <= self.span
    }

    #[inline(always)]
    pub fn high(&self) -> u128 {
        self.low.wrapping_add(self.span)
    }

    #[inline(always)]
    pub fn is_negative(&self, value: u128) -> bool {
        self.signed && (value as i128) < 0
    }

    #[inline(always)]
    pub fn magnitude(&self, value: u128) -> u128 {
        if self.is_negative(value) { value.wrapping_neg() } else { value }
    }

    /// How many bits the largest magnitude has.
    #[inline(always)]
    fn bits(&self) -> usize {
        (self.magnitude(self.low) | self.magnitude(self.high()) | 1).ilog2() as usize + 1
    }

    /// The value nearest to zero.
    #[inline(always)]
    pub fn simplest(&self) -> u128 {
        if self.contains(0) {
            0
        } else if self.is_negative(self.low) {
            self.high()
        } else {
            self.low
        }
    }

    /// Reads little-endian bytes. A value inside the range stands for itself; others wrap into it.
    pub fn decode(&self, bytes: &[u8]) -> u128 {
        let mut wide = [0; 16];
        wide[..bytes.len()].copy_from_slice(bytes);
        self.wrap(u128::from_le_bytes(wide))
    }

    /// Truncates as a cast to the type does, and then wraps into the range.
    pub fn wrap(&self, value: u128) -> u128 {
        let unused = 128 - 8 * self.width;
        let value = if self.signed {
            ((value << unused) as i128 >> unused) as u128
        } else {
            value << unused >> unused
        };
        if self.contains(value) { value } else { self.low.wrapping_add(value % (self.span + 1)) }
    }
}

static POWERS_OF_TEN: [u128; 39] = {
    let mut powers = [1; 39];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

/// The bits at which a narrower integer, or a float's mantissa, ends.
static EDGES: [usize; 10] = [7, 8, 15, 16, 24, 31, 32, 53, 63, 64];

/// An `if` that compiles to no branch. The mix decides by coin tosses, which no processor predicts.
#[inline(always)]
fn either(condition: bool, then: u128, otherwise: u128) -> u128 {
    otherwise ^ (then ^ otherwise) & (condition as u128).wrapping_neg()
}

impl Mix {
    pub fn int(&mut self, ints: &Ints) -> u128 {
        self.int_in_a_loop(ints)
    }

    /// Inlined, so that what depends only on the range is worked out once.
    #[inline(always)]
    pub fn int_in_a_loop(&mut self, ints: &Ints) -> u128 {
        let value = match self.flavoured_int(ints) {
            Some(value) if ints.span <= u64::MAX as u128 => {
                let is_outside = !ints.contains(value);
                let uniform = self.rng.below_if(is_outside, ints.span as u64 as u128 + 1);
                either(is_outside, ints.low.wrapping_add(uniform as u128), value)
            }
            Some(value) if ints.contains(value) => value,
            _ => ints.low.wrapping_add(self.rng.up_to(ints.span)),
        };
        self.ints.push(value);
        value
    }

    #[inline(always)]
    fn flavoured_int(&mut self, ints: &Ints) -> Option<u128> {
        let flavour = self.flavour();
        let rng = &mut self.rng;
        let (from, step) = match flavour {
            Flavour::Plain => return None,
            Flavour::Corner(corner) => {
                let simplest = ints.simplest();
                let below = simplest.wrapping_add(if simplest == ints.low { 2 } else { u128::MAX });
                // In the order of `Corner`.
                let corners = [simplest, simplest.wrapping_add(1), ints.high(), ints.low, below];
                return Some(corners[corner as usize]);
            }
            Flavour::Same => return self.ints.recall(rng),
            Flavour::Near => {
                let earlier = self.ints.recall(rng)?;
                let way = rng.below(8);
                let near = earlier.wrapping_add([0_i8, 2, 1, 1, 1, 1, -1, -1][way] as u128);
                return Some(either(way == 0, earlier.wrapping_neg(), near));
            }
            Flavour::End => {
                let inwards = rng.pick(&[0_u8, 0, 0, 1, 1, 2]) as u128;
                let offset = either(rng.one_in(2), inwards, ints.span.wrapping_sub(inwards));
                return Some(ints.low.wrapping_add(offset));
            }
            Flavour::Small => {
                let bound = rng.pick(&[2, 4, 8, 17]);
                (ints.simplest(), rng.below(bound) as u128)
            }
            Flavour::Scaled => {
                let shift = rng.below(128 - ints.span.leading_zeros() as usize);
                (ints.simplest(), rng.up_to(ints.span >> shift))
            }
            Flavour::Sloped => return Some(self.sloped_int(ints)),
            Flavour::Round => {
                let (bits, dice) = (ints.bits(), rng.next() as usize);
                // Up to a billion they are the likeliest.
                let (tens, few_bits) = (bits * 3 / 10 + 1, if bits < 21 { bits } else { 21 });
                let (few_tens, edges) = (if tens < 10 { tens } else { 10 }, EDGES.len());
                let kind = dice % 8;
                let at = rng
                    .below([few_tens, few_tens, tens, tens, few_bits, edges, edges, edges][kind]);
                let power = power(at, bits, kind < 4, kind > 4);
                let value = power + [0_u8, 0, 1, 1, 1, 1, 1, 2][dice / 8 % 8] as u128 - 1;
                let is_negated = ints.signed & ((dice / 64 % 4 == 0) | !ints.contains(value));
                return Some(either(is_negated, value.wrapping_neg(), value));
            }
            Flavour::Power => {
                let (bits, kind) = (ints.bits(), rng.below(4));
                let at = rng.below([bits * 3 / 10 + 1, EDGES.len(), bits, bits][kind]);
                (0, power(at, bits, kind == 0, kind == 1) + rng.pick(&[0_u8, 1, 1, 2]) as u128 - 1)
            }
        };
        let downwards =
            ints.is_negative(ints.low) && (ints.simplest() == ints.high() || rng.one_in(2));
        Some(from.wrapping_add(either(downwards, step.wrapping_neg(), step)))
    }
}

/// Ten or two to the power `at`, or two to the edge at that place.
#[inline(always)]
fn power(at: usize, bits: usize, is_of_ten: bool, is_an_edge: bool) -> u128 {
    let edge = EDGES[at * is_an_edge as usize] as u8 % bits as u8;
    let of_two = 1 << [at as u8, edge][is_an_edge as usize];
    either(is_of_ten, POWERS_OF_TEN[at * is_of_ten as usize], of_two)
}
