//! Makes the text of a `HashMap` or `HashSet` independent of its iteration order.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::{Kind, Token, tokens};
use crate::order::Arrange;
use crate::vecs::CollectVec;

/// Sorts the entries of every `{…}` that no type name precedes: that is how maps and sets print.
pub fn sort_unordered(text: &str) -> Cow<'_, str> {
    if !text.match_indices('{').any(|(at, _)| is_nameless(text, at)) {
        return Cow::Borrowed(text);
    }
    let mut sorted = text.to_owned();
    // For each open bracket of a map or set, where it and its commas stand.
    let mut open: Vec<Option<Vec<usize>>> = Vec::new();
    for token in tokens(text) {
        match token.kind {
            Kind::Open => {
                let unordered = token.text == "{" && is_nameless(text, token.start);
                open.push(unordered.then(|| vec![token.start]));
            }
            Kind::Punct if token.text == "," => {
                if let Some(Some(fences)) = open.last_mut() {
                    fences.push(token.start);
                }
            }
            Kind::Close => {
                if let Some(Some(mut fences)) = open.pop() {
                    fences.push(token.start);
                    sort_entries(&mut sorted, &fences);
                }
            }
            _ => {}
        }
    }
    Cow::Owned(sorted)
}

fn is_nameless(text: &str, brace: usize) -> bool {
    let before = text[..brace].trim_end_matches(' ');
    !before.ends_with(|c: char| c.is_alphanumeric() || c == '_' || c == '>')
}

/// Reorders entries and leaves the white space where it is, so that no offset moves.
fn sort_entries(text: &mut String, fences: &[usize]) {
    if fences.len() < 3 {
        return;
    }
    let slots = || fences.windows(2).map(|pair| &text[pair[0] + 1..pair[1]]);
    let entries = slots().map(str::trim).filter(|entry| !entry.is_empty());
    let mut entries = entries.map(|entry| (tokens(entry), entry)).collect_vec();
    entries.arrange_by(|a, b| natural_order(&a.0, &b.0));
    let mut entries = entries.into_iter();
    let refilled: Vec<String> = slots()
        .map(|slot| match slot.trim() {
            "" => slot.to_owned(),
            old => slot.replacen(old, entries.next().map_or(old, |entry| entry.1), 1),
        })
        .collect_vec();
    text.replace_range(fences[0] + 1..fences[fences.len() - 1], &refilled.join(","));
}

fn natural_order(a: &[Token], b: &[Token]) -> Ordering {
    for (a, b) in a.iter().zip(b) {
        if a.text != b.text {
            let number = |token: &Token| token.text.parse::<i128>().ok();
            return (number(a), a.text).cmp(&(number(b), b.text));
        }
    }
    a.len().cmp(&b.len())
}

#[cfg(test)]
mod tests {
    use super::sort_unordered;

    #[test]
    fn maps_and_sets_are_sorted_at_any_depth() {
        assert_eq!(
            sort_unordered(r#"[{10: {"b,", "a"}, -1: {}, 9: {"}"}}]"#),
            r#"[{-1: {}, 9: {"}"}, 10: {"a", "b,"}}]"#
        );
        assert_eq!(sort_unordered("{\n    2,\n    1,\n}"), "{\n    1,\n    2,\n}");
    }

    #[test]
    fn structs_and_lists_keep_their_order() {
        let text = "P { z: [2, 1], a: {(2, 1)} }";
        assert_eq!(sort_unordered(text), text);
    }
}
