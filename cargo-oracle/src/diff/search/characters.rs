//! A character of each kind that code can tell apart.

use std::collections::HashSet;
use std::sync::LazyLock;

/// What only segmentation tells apart: a prefix, a joiner, a variation selector, half of a flag,
/// a skin tone, the parts of a Hangul syllable, and a mark that takes up room.
const JOINING: &str = "\u{600}\u{200d}\u{fe0f}\u{1f1e6}\u{1f3fb}\u{1100}\u{1161}\u{903}";

/// The later planes have no letter with a case, and no digit.
const LAST: char = '\u{1ffff}';

pub(super) static CHARACTERS: LazyLock<Vec<char>> = LazyLock::new(|| {
    let mut kinds = HashSet::new();
    ('\u{80}'..=LAST).filter(|&it| kinds.insert(kind(it))).chain(JOINING.chars()).collect()
});

fn kind(it: char) -> impl Eq + std::hash::Hash {
    let mapped = |to: &mut dyn Iterator<Item = char>| {
        let (count, bytes) = to.fold((0, 0), |sum, to| (sum.0 + 1, sum.1 + to.len_utf8()));
        (count > 1, bytes.cmp(&it.len_utf8()))
    };
    let tests = [
        char::is_alphabetic,
        char::is_lowercase,
        char::is_uppercase,
        char::is_numeric,
        char::is_whitespace,
        char::is_control,
        // It combines with the one before, or can't be printed.
        |it: char| it.escape_debug().len() > 1,
    ];
    (tests.map(|test| test(it)), mapped(&mut it.to_uppercase()), mapped(&mut it.to_lowercase()))
}

#[test]
fn there_is_a_mark_with_a_case_and_a_letter_that_grows_and_there_are_few() {
    assert!(['\u{345}', 'ß', 'İ'].iter().all(|it| CHARACTERS.contains(it)), "{:?}", *CHARACTERS);
    assert!(CHARACTERS.len() < 64);
}
