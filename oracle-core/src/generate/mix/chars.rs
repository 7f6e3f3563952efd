//! Classes of characters, their order of simplicity, and the text that finds bugs.

use std::sync::Arc;

use super::{Corner, Flavour, Mix};

/// A non-empty set of characters.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Class {
    Any,
    Range(char, char),
    /// Sorted, disjoint ranges.
    Parts(Arc<[(char, char)]>),
}

impl Class {
    fn with_parts<R>(&self, read: impl FnOnce(&[(char, char)]) -> R) -> R {
        match self {
            Class::Any => read(&[('\0', char::MAX)]),
            Class::Range(low, high) => read(&[(*low, *high)]),
            Class::Parts(parts) => read(parts),
        }
    }

    /// It holds much of ASCII or of Unicode, so it is text and not a handful of symbols.
    fn is_broad(&self) -> bool {
        self.with_parts(|parts| {
            let (low, high) = parts[parts.len() - 1];
            parts.len() > 16 || high as u32 - low as u32 > 64
        })
    }

    #[inline(always)]
    pub fn contains(&self, c: char) -> bool {
        match self {
            Class::Any => true,
            Class::Range(low, high) => *low <= c && c <= *high,
            Class::Parts(parts) => is_in(parts, c),
        }
    }

    /// The simplest member that is no simpler than `rank`.
    pub fn first_from(&self, rank: u32) -> Option<char> {
        let mut ascii = (rank..128).map(|rank| ASCII_BY_RANK[rank as usize] as char);
        ascii.find(|&c| self.contains(c)).or_else(|| {
            let from = char::from_u32(rank.max(128)).unwrap_or('\u{e000}');
            self.with_parts(|parts| Some(parts.iter().find(|part| part.1 >= from)?.0.max(from)))
        })
    }

    /// A member stands for itself; any other character picks one.
    pub fn wrap(&self, c: char) -> char {
        if self.contains(c) {
            return c;
        }
        self.with_parts(|parts| nth(parts[c as usize % parts.len()], c as usize / parts.len()))
    }
}

/// A binary search by hand, since the library's is slow in debug builds.
fn is_in(parts: &[(char, char)], c: char) -> bool {
    let (mut start, mut end) = (0, parts.len());
    while start < end {
        let middle = (start + end) / 2;
        match parts[middle] {
            (low, _) if c < low => end = middle,
            (_, high) if c > high => start = middle + 1,
            _ => return true,
        }
    }
    false
}

fn nth((low, high): (char, char), n: usize) -> char {
    let size = high as usize - low as usize + 1;
    char::from_u32(low as u32 + (n % size) as u32).unwrap_or(low)
}

/// ASCII from simplest to least simple, so that minimal text is easy to read.
const ASCII_BY_RANK: &[u8; 128] =
    b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 \
    !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~\n\t\r\
    \0\x01\x02\x03\x04\x05\x06\x07\x08\x0b\x0c\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\
    \x1b\x1c\x1d\x1e\x1f\x7f";

/// Where `c` stands in the order of simplicity: beyond ASCII, at its code point.
pub(crate) fn rank(c: char) -> u32 {
    const RANKS: [u8; 128] = {
        let mut ranks = [0; 128];
        let mut rank = 0;
        while rank < 128 {
            ranks[ASCII_BY_RANK[rank] as usize] = rank as u8;
            rank += 1;
        }
        ranks
    };
    if c.is_ascii() { u32::from(RANKS[c as usize]) } else { c as u32 }
}

/// Reads one UTF-8 character and says how many bytes it took. A stray byte stands for itself.
pub(crate) fn decode(bytes: &[u8]) -> (char, usize) {
    if let [ascii @ ..0x80, ..] = bytes {
        return (*ascii as char, 1);
    }
    let head = bytes[..bytes.len().min(4)].utf8_chunks().next();
    match (head.and_then(|chunk| chunk.valid().chars().next()), bytes.first()) {
        (Some(c), _) => (c, c.len_utf8()),
        (None, Some(&byte)) => (byte as char, 1),
        (None, None) => ('a', 0),
    }
}

/// What the unconstrained text of one case is written in.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Script {
    Letters,
    Digits,
    Numbers,
    Words,
    Punctuation,
    Ascii,
    Awkward,
    Unicode,
    Mixed,
}

impl Script {
    pub const MIX: [Script; 16] = {
        use Script::*;
        [
            Letters,
            Letters,
            Letters,
            Digits,
            Numbers,
            Words,
            Words,
            Punctuation,
            Ascii,
            Ascii,
            Awkward,
            Awkward,
            Unicode,
            Mixed,
            Mixed,
            Mixed,
        ]
    };
}

/// Every UTF-8 length and its ends; case mappings that change length; marks; odd spaces and digits.
const AWKWARD: &[char] = &[
    'é',
    'É',
    'ß',
    'İ',
    'ı',
    'ǅ',
    'Σ',
    'ς',
    'ﬁ',
    'я',
    'א',
    '中',
    '한',
    '€',
    '😀',
    '𝒜',
    '٣',
    '²',
    '\u{80}',
    '\u{85}',
    '\u{a0}',
    '\u{ff}',
    '\u{100}',
    '\u{301}',
    '\u{7ff}',
    '\u{800}',
    '\u{200b}',
    '\u{200d}',
    '\u{2028}',
    '\u{212a}',
    '\u{3000}',
    '\u{d7ff}',
    '\u{e000}',
    '\u{feff}',
    '\u{fffd}',
    '\u{ffff}',
    '\u{10000}',
    '\u{10ffff}',
];

impl Mix {
    pub fn char(&mut self, class: &Class) -> char {
        // A few letters of each part, so that `[a-z*]` and `[a-z]` share theirs.
        if self.alphabet() > 0
            && let Some(start) = self.alphabet_start()
            && !class.is_broad()
        {
            let part = class.with_parts(|parts| self.rng.pick(parts));
            return nth(part, start + self.rng.below(self.alphabet()));
        }
        let alphabet_is_full = self.alphabet() > 0 && self.chars.count() >= self.alphabet();
        if alphabet_is_full
            && let Some(letter) = self.chars.any(&mut self.rng)
            && class.contains(letter)
        {
            return letter;
        }
        let c = match self.flavoured_char(class) {
            Some(c) if class.contains(c) => c,
            _ => self.member(class),
        };
        // A letter that some argument's class refuses would otherwise grow the alphabet each time.
        if !alphabet_is_full || self.chars.count() < 2 * self.alphabet() {
            self.chars.push(c);
        }
        c
    }

    fn flavoured_char(&mut self, class: &Class) -> Option<char> {
        match self.flavour() {
            Flavour::Corner(Corner::Zero | Corner::One) => class.first_from(0),
            Flavour::Corner(Corner::MinusOne) => Some(self.scripted(Script::Awkward)),
            Flavour::Corner(Corner::Least) => Some(class.with_parts(|parts| parts[0].0)),
            Flavour::Corner(Corner::Most) => {
                Some(class.with_parts(|parts| parts[parts.len() - 1].1))
            }
            Flavour::End if !matches!(class, Class::Any) => {
                let (low, high) = class.with_parts(|parts| self.rng.pick(parts));
                Some(self.rng.pick(&[low, high]))
            }
            Flavour::Sloped if class.is_broad() => self.sloped_char(('a', 'z')),
            Flavour::Sloped => self.sloped_char(class.with_parts(|parts| parts[parts.len() - 1])),
            Flavour::Same if self.alphabet() == 0 => self.chars.recall(&mut self.rng),
            Flavour::Near => {
                let earlier = self.chars.recall(&mut self.rng)? as u32;
                let other_case = earlier ^ 0x20;
                char::from_u32(self.rng.pick(&[earlier + 1, earlier.wrapping_sub(1), other_case]))
            }
            _ => None,
        }
    }

    /// Each part of a class weighs the same, so `[a-z*]` gives as many stars as letters.
    fn member(&mut self, class: &Class) -> char {
        if matches!(class, Class::Any) || (class.is_broad() && !self.rng.one_in(4)) {
            let ends_line = matches!(self.chars.last(), Some('\r')) && self.rng.one_in(2);
            let c = if ends_line { '\n' } else { self.scripted(self.script()) };
            if class.contains(c) {
                return c;
            }
        }
        class.with_parts(|parts| nth(self.rng.pick(parts), self.rng.next() as usize))
    }

    fn scripted(&mut self, script: Script) -> char {
        let rng = &mut self.rng;
        let n = rng.next() as usize;
        match script {
            Script::Letters => nth(('a', 'z'), n),
            Script::Digits => nth(('0', '9'), n),
            Script::Numbers => rng.pick(b"0001123456789..--+e_") as char,
            Script::Words => match rng.below(8) {
                ..2 => rng.pick(b"    \n\n\t\r_-,.") as char,
                2 => nth(('A', 'Z'), n),
                _ => nth(('a', 'z'), n),
            },
            Script::Punctuation if rng.one_in(3) => rng.pick(b"a1") as char,
            Script::Punctuation => rng.pick(&ASCII_BY_RANK[62..99]) as char,
            Script::Ascii => nth(('\0', '\x7f'), n),
            Script::Awkward if rng.one_in(3) => nth(('a', 'c'), n),
            Script::Awkward => rng.pick(AWKWARD),
            Script::Unicode => nth(('\u{80}', rng.pick(&['\u{7ff}', '\u{ffff}', char::MAX])), n),
            Script::Mixed => {
                let script = rng.pick(&Script::MIX);
                self.scripted(script)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_are_a_permutation_of_ascii() {
        for code in 0..128_u8 {
            assert_eq!(Class::Any.first_from(rank(code as char)), Some(code as char));
        }
    }

    #[test]
    fn the_simplest_member_may_lie_beyond_ascii() {
        assert_eq!(Class::Range('α', 'ω').first_from(0), Some('α'));
        assert_eq!(Class::Range('0', '9').first_from(rank(' ')), None);
    }
}
