//! The suites' ranges and patterns, as types that all three peers can generate.

use bolero::{Driver, TypeGenerator, ValueGenerator};
use proptest::prelude::*;
use quickcheck::Gen;

#[derive(Clone, Copy, Debug)]
pub struct Below<const END: u16>(pub u16);

impl<const END: u16> Below<END> {
    pub fn byte(self) -> u8 {
        self.0 as u8
    }
}

impl<const END: u16> Arbitrary for Below<END> {
    type Parameters = ();
    type Strategy = prop::strategy::Map<std::ops::Range<u16>, fn(u16) -> Self>;

    fn arbitrary_with((): ()) -> Self::Strategy {
        (0..END).prop_map(Below)
    }
}

impl<const END: u16> quickcheck::Arbitrary for Below<END> {
    fn arbitrary(g: &mut Gen) -> Self {
        Below(<u16 as quickcheck::Arbitrary>::arbitrary(g) % END)
    }
}

impl<const END: u16> TypeGenerator for Below<END> {
    fn generate<D: Driver>(driver: &mut D) -> Option<Self> {
        (0..END).generate(driver).map(Below)
    }
}

/// Up to `MOST` of the first `KINDS` of [`CHARACTERS`].
#[derive(Clone, Debug)]
pub struct Word<const MOST: usize, const KINDS: usize = 26>(pub String);

const CHARACTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyz*?";

impl<const MOST: usize, const KINDS: usize> Word<MOST, KINDS> {
    fn choose(mut below: impl FnMut(usize) -> Option<usize>) -> Option<Self> {
        let letters = (0..below(MOST + 1)?).map(|_| Some(char::from(CHARACTERS[below(KINDS)?])));
        letters.collect::<Option<_>>().map(Word)
    }
}

impl<const MOST: usize, const KINDS: usize> Arbitrary for Word<MOST, KINDS> {
    type Parameters = ();
    type Strategy = BoxedStrategy<Self>;

    fn arbitrary_with((): ()) -> Self::Strategy {
        let class = str::from_utf8(&CHARACTERS[..KINDS]).unwrap();
        let words = prop::string::string_regex(&format!("[{class}]{{0,{MOST}}}")).unwrap();
        words.prop_map(Word).boxed()
    }
}

impl<const MOST: usize, const KINDS: usize> quickcheck::Arbitrary for Word<MOST, KINDS> {
    fn arbitrary(g: &mut Gen) -> Self {
        Word::choose(|end| Some(<usize as quickcheck::Arbitrary>::arbitrary(g) % end)).unwrap()
    }
}

impl<const MOST: usize, const KINDS: usize> TypeGenerator for Word<MOST, KINDS> {
    fn generate<D: Driver>(driver: &mut D) -> Option<Self> {
        Word::choose(|end| (0..end).generate(driver))
    }
}
