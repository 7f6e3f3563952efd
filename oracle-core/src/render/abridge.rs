//! A long value in a few words: `[0; 65537]`, or its two ends and its length.

use crate::text::layout::shortened;
use crate::text::{Kind, counted, tokens};
use crate::vecs::CollectVec;

/// A list or string of up to this many bytes is left as it is.
const GLANCE: usize = 200;
/// The fewest items that are written as a repetition, and the most that repeat in one.
const FEWEST_REPEATED: usize = 24;
const LONGEST_PERIOD: usize = 300;

/// `Debug` text, or a message that has some, with what repeats in its long lists and strings
/// written once. Only if that leaves more than `limit` characters is anything left out.
pub fn abridged(text: &str, limit: usize) -> String {
    if text.len() <= GLANCE {
        return shortened(text, limit);
    }
    let (mut brief, mut copied) = (String::new(), 0);
    // For each open bracket, where it and its commas stand in `brief`.
    let mut open: Vec<Vec<usize>> = Vec::new();
    for token in tokens(text) {
        if !matches!(token.kind, Kind::Open | Kind::Close | Kind::Str) && token.text != "," {
            continue;
        }
        brief += &text[copied..token.end()];
        copied = token.end();
        let at = brief.len() - token.text.len();
        let (start, folded) = match (token.kind, open.last_mut()) {
            (Kind::Open, _) => {
                open.push(vec![at]);
                continue;
            }
            (Kind::Str, _) => (at, string(token.text, limit)),
            (_, None) => continue,
            (kind, Some(fences)) => {
                fences.push(at);
                let Some(fences) = open.pop_if(|_| kind == Kind::Close) else { continue };
                (fences[0], list(&brief, &fences, limit))
            }
        };
        if let Some(folded) = folded {
            brief.replace_range(start.., &folded);
        }
    }
    shortened(&(brief + &text[copied..]), limit)
}

/// How the pieces of one kind of value are written.
struct Spelling {
    ends: [&'static str; 2],
    separator: &'static str,
    noun: &'static str,
}

fn string(quoted: &str, limit: usize) -> Option<String> {
    let mut rest = quoted.get(1..quoted.len() - 1).filter(|_| quoted.len() > GLANCE)?;
    let mut letters = Vec::new();
    while let Some(first) = rest.chars().next() {
        let width = match rest.as_bytes() {
            [b'\\', b'u', b'{', ..] => rest.find('}').map_or(2, |end| end + 1),
            [b'\\', 0..0x80, ..] => 2,
            _ => first.len_utf8(),
        };
        letters.push(&rest[..width]);
        rest = &rest[width..];
    }
    Spelling { ends: ["\"", "\""], separator: "", noun: "character" }.fold(&letters, limit)
}

/// `text` ends with the list, whose brackets and commas are at `fences`.
fn list(text: &str, fences: &[usize], limit: usize) -> Option<String> {
    let whole = &text[fences[0]..];
    if whole.len() <= GLANCE || fences.len() <= FEWEST_REPEATED {
        return None;
    }
    let encloses = |[open, close]: &[&str; 2]| whole.starts_with(open) && whole.ends_with(close);
    let ends = [["[", "]"], ["{", "}"]].into_iter().find(encloses)?;
    let items = fences.windows(2).map(|pair| text[pair[0] + 1..pair[1]].trim_ascii());
    let items = items.filter(|item| !item.is_empty()).collect_vec();
    Spelling { ends, separator: ", ", noun: "item" }.fold(&items, limit)
}

/// If `items` start with a few that repeat: how many those are, and how often they come.
pub(super) fn repetition(items: &[&str], longest: usize) -> Option<(usize, usize)> {
    (1..=longest.min(items.len() / 3)).find_map(|period| {
        let again = items.iter().zip(&items[period..]).take_while(|(a, b)| a == b).count();
        let times = 1 + again / period;
        (times >= 3 && period * times >= FEWEST_REPEATED).then_some((period, times))
    })
}

impl Spelling {
    fn plain(&self, items: &[&str]) -> String {
        [self.ends[0], &items.join(self.separator), self.ends[1]].concat()
    }

    /// `None` if it is best left as it is.
    fn fold(&self, items: &[&str], limit: usize) -> Option<String> {
        let (mut pieces, mut written, mut at, mut length) = (Vec::new(), 0, 0, 0);
        while at < items.len() && length <= limit {
            let Some((period, times)) = repetition(&items[at..], LONGEST_PERIOD) else {
                length += items[at].chars().count() + self.separator.len();
                at += 1;
                continue;
            };
            pieces.extend((written < at).then(|| self.plain(&items[written..at])));
            let piece = match &items[at..at + period] {
                [item] if self.ends[0] == "[" => format!("[{item}; {times}]"),
                unit => format!("{}.repeat({times})", self.plain(unit)),
            };
            length += piece.chars().count();
            pieces.push(piece);
            at += period * times;
            written = at;
        }
        if length > limit {
            return Some(self.two_ends(items, (limit / 4).min(GLANCE / 2)));
        }
        pieces.extend((0 < written && written < at).then(|| self.plain(&items[written..])));
        (written > 0).then(|| pieces.join(" + "))
    }

    /// With about `room` bytes at each end.
    fn two_ends(&self, items: &[&str], room: usize) -> String {
        let fitting = |item: &dyn Fn(usize) -> usize| {
            let (mut count, mut length) = (0, 0);
            while length < room && 2 * count + 2 < items.len() {
                length += items[item(count)].len() + self.separator.len();
                count += 1;
            }
            count
        };
        let (head, tail) = (fitting(&|at| at), fitting(&|at| items.len() - 1 - at));
        let gap = if self.separator.is_empty() { "\" … \"" } else { "…" };
        let ends = [&items[..head], &[gap], &items[items.len() - tail..]].concat();
        format!("{} ({})", self.plain(&ends), counted(items.len() as u64, self.noun))
    }
}

#[cfg(test)]
mod tests {
    use super::abridged;

    fn shown(value: impl std::fmt::Debug) -> String {
        abridged(&format!("{value:?}"), 100)
    }

    #[test]
    fn what_repeats_is_written_once() {
        assert_eq!(shown(vec![0; 65_537]), "[0; 65537]");
        assert_eq!(shown(Some(("a".repeat(999), 1))), r#"Some(("a".repeat(999), 1))"#);
        assert_eq!(shown("\u{7}\"é".repeat(99) + "\n"), r#""\u{7}\"é".repeat(99) + "\n""#);
        assert_eq!(shown([&[7][..], &[1, 2].repeat(99)].concat()), "[7] + [1, 2].repeat(99)");
        assert_eq!(shown(vec![vec![(0, ','); 99]; 50]), "[[(0, ','); 99]; 50]");
    }

    #[test]
    fn anything_else_has_its_two_ends_and_its_length() {
        let ends = "[0, 1, 2, 3, 4, 5, 6, 7, 8, …, 1995, 1996, 1997, 1998, 1999] (2,000 items)";
        assert_eq!(shown(Vec::from_iter(0..2000)), ends);
        let digits: String = (0..1000).map(|n| n.to_string()).collect();
        let ends =
            r#""0123456789101112131415161" … "1992993994995996997998999" (2,890 characters)"#;
        assert_eq!(shown(&digits), ends);
        assert_eq!(abridged(&format!("{digits:?}"), usize::MAX), format!("{digits:?}"));
    }

    #[test]
    fn any_text_is_taken() {
        for piece in ["[", "]", "\"", "\"\\é", "\"\\u{", ",", "[,", "[é,)", "{,}"] {
            for text in [piece.repeat(300), format!("[{}]", piece.repeat(300))] {
                assert!(abridged(&text, 100).chars().count() < 150, "{piece}");
            }
        }
    }
}
