//! Finding one's way in code that is a flat list of words.

use std::ops::Range;

pub fn word(words: &[String], at: usize) -> &str {
    words.get(at).map_or("", String::as_str)
}

pub fn has(words: &[String], wanted: &[&str]) -> bool {
    words.iter().any(|it| wanted.contains(&&**it))
}

pub fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_alphabetic() || c == '_') && !word.ends_with(['"', '\'', '#'])
}

/// The place after the word at `at`, or after the group that it opens.
pub fn after(words: &[String], at: usize) -> usize {
    let mut depth = 0;
    for (place, word) in words.iter().enumerate().skip(at) {
        match &**word {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        if depth <= 0 {
            return place + 1;
        }
    }
    words.len()
}

/// The places that are inside no group.
pub fn outermost(words: &[String]) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(0), |&at| Some(after(words, at))).take_while(|&at| at < words.len())
}

pub fn find(words: &[String], wanted: &str) -> Option<usize> {
    outermost(words).find(|&at| words[at] == wanted)
}

/// What the group at `at` holds.
pub fn inside(words: &[String], at: usize) -> Range<usize> {
    at + 1..(after(words, at) - 1).max(at + 1)
}

/// Whether its blocks are the bodies of closures.
pub fn is_closure(words: &[String]) -> bool {
    let opens = |pair: &[String]| pair[1] == "|" && ["(", ",", "=", "move"].contains(&&*pair[0]);
    words.windows(2).any(opens)
        && words[0] != "return"
        && !has(words, &["if", "else", "match", "while", "for"])
}

/// The parts between commas, but for those of generic arguments.
pub fn arguments(words: &[String]) -> Vec<&[String]> {
    let (mut parts, mut start, mut angles) = (Vec::new(), 0, 0);
    for at in outermost(words) {
        let before = word(words, at.wrapping_sub(1));
        match &*words[at] {
            "<" if at == start || before == ":" || before.starts_with(char::is_uppercase) => {
                angles += 1
            }
            ">" if angles > 0 => angles -= 1,
            "," if angles == 0 => parts.push(&words[std::mem::replace(&mut start, at + 1)..at]),
            _ => {}
        }
    }
    parts.extend(words.get(start..).filter(|rest| !rest.is_empty()));
    parts
}

/// Each with its `;`, if it has one. An arm of a `match` is one too.
pub fn statements(words: &[String]) -> Vec<&[String]> {
    let (mut all, mut start, mut is_arm) = (Vec::new(), 0, false);
    for at in outermost(words) {
        let end = after(words, at);
        is_arm |= words[at] == "=" && word(words, end) == ">";
        let goes_on = ["else", ".", "?", ";", ",", "=", "in"].contains(&word(words, end))
            || ["let", "return"].contains(&&*words[start])
            || !(is_name(word(words, end))
                || ["#", "{", "$", "(", "*", "'"].contains(&word(words, end)));
        let is_last =
            words[at] == ";" || (words[at] == "{" && !goes_on) || (words[at] == "," && is_arm);
        if is_last || end == words.len() {
            all.push(&words[std::mem::replace(&mut start, end)..end]);
            is_arm = false;
        }
    }
    all
}

/// Much as it was written.
pub fn shown(words: &[String]) -> String {
    let mut text = String::new();
    for (at, it) in words.iter().enumerate() {
        let before = word(words, at.wrapping_sub(1));
        let is_spelt =
            |word: &str| word.starts_with(|c: char| c.is_alphanumeric() || "_\"".contains(c));
        let is_sign = |word: &str| ["=", "+", "<", ">", "{", "}"].contains(&word);
        let is_apart = (is_spelt(before) && is_spelt(it))
            || [",", ";", "in"].contains(&before)
            || (is_sign(before) != is_sign(it) && before != "!");
        text += if is_apart { " " } else { "" };
        text += it;
    }
    text.trim().to_owned()
}
