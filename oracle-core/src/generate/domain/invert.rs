//! Finds the bytes from which an opaque generator makes a value that prints as a given text.
//!
//! A generator reads from the front, and a value prints from the front. So the search starts from
//! zeros, and keeps each edit that gets one more token right.

use super::Make;
use crate::generate::Part;
use crate::generate::trace::count_bytes;
use crate::generate::trace::{Blob, Trace};
use crate::text::{Kind, Token, tokens};
use crate::vecs::{CollectVec, PushAll};

/// The most times that the generator is run.
const BUDGET: usize = 100_000;
const SEEDS: u64 = 4096;

/// Bytes to write, each run at its place.
type Writes = Vec<(usize, Vec<u8>)>;

struct Guess {
    bytes: Vec<u8>,
    text: String,
    blobs: Vec<Blob>,
    /// How many tokens are right, and one more if all are.
    score: usize,
}

struct Inversion<'a> {
    wanted: Vec<Token<'a>>,
    make: Make<'a>,
    runs: usize,
}

/// `shape` is a trace of the generator. The error is the nearest value that was made, if any was.
pub(crate) fn invert<'a>(
    text: &'a str,
    shape: &Trace,
    make: Make<'a>,
) -> Result<Vec<u8>, Option<String>> {
    let mut search = Inversion { wanted: tokens(text), make, runs: 0 };
    let whole = search.wanted.len() + 1;
    let starts = if shape.walks.is_empty() {
        vec![Vec::new(), zeros(text, &search.wanted, shape)]
    } else {
        // A strategy takes only a seed, so nothing but chance leads to a value.
        (0..SEEDS).map(|seed| seed.to_le_bytes().to_vec()).collect_vec()
    };
    let attempts = starts.into_iter().filter_map(|bytes| search.attempt(bytes));
    let mut best = attempts.max_by_key(|attempt| attempt.score).ok_or(None)?;
    let mut cursor = 0;
    while best.score < whole {
        let better = search.improve(&best, cursor, false);
        match better.or_else(|| search.improve(&best, cursor, true)) {
            Some(better) => (best, cursor) = better,
            None => return Err(Some(best.text)),
        }
    }
    Ok(best.bytes)
}

/// A blob of zeros, or a `Some` or a list of them.
fn zeros(text: &str, wanted: &[Token], shape: &Trace) -> Vec<u8> {
    let count = |count: usize| count_bytes(count).to_vec();
    let blob = |size| [count(size), vec![0; size]].concat();
    let size = |items: usize| (2 * text.len() / items).max(240);
    if shape.lists.is_empty() {
        return [vec![1; shape.fields.len().min(1)], blob(size(1))].concat();
    }
    let (mut depth, mut items) = (0, 1);
    for token in wanted {
        depth += i32::from(token.kind == Kind::Open) - i32::from(token.kind == Kind::Close);
        items += usize::from(depth == 1 && token.text == ",");
    }
    [count(items), blob(size(items)).repeat(items)].concat()
}

impl Inversion<'_> {
    fn attempt(&mut self, bytes: Vec<u8>) -> Option<Guess> {
        self.runs += 1;
        let made = (self.make)(Part::Bytes(bytes.clone()));
        let (text, _) = made.argument.ok()??;
        let given = tokens(&text);
        let right = given.iter().zip(&self.wanted).take_while(|(a, b)| a.text == b.text).count();
        let score = right + usize::from(right == given.len() && right == self.wanted.len());
        Some(Guess { bytes, text, blobs: made.trace.blobs, score })
    }

    /// The first better attempt and where its edit was, looking from `cursor` on.
    fn improve(
        &mut self,
        best: &Guess,
        cursor: usize,
        tries_every_byte: bool,
    ) -> Option<(Guess, usize)> {
        let (wanted, given) = (self.wanted.get(best.score).copied(), tokens(&best.text));
        let spellings = wanted.map(|wanted| spellings(wanted, given.get(best.score)));
        let mut places = Vec::new();
        for Blob { span, used, .. } in &best.blobs {
            let (start, end) = (span.bytes.start, span.bytes.end);
            // `Unstructured` takes the lengths of strings from the back.
            let back = end.saturating_sub(used.back + 2).max(start)..end;
            let front = start..back.start.min(start + used.front + 1);
            places.push_all(front.chain(back.clone()).map(|place| (place, back.clone())));
        }
        let passed = places.iter().take_while(|(place, _)| *place < cursor).count();
        places.rotate_left(passed);
        for (place, back) in places {
            let is_tried = |byte: &u8| tries_every_byte || *byte < 9 || byte % 16 == 15;
            let mut edits: Vec<Writes> = Vec::new();
            for spelling in spellings.iter().flatten().filter(|_| !tries_every_byte) {
                // The first item of a collection follows a byte that says that there is one.
                for bytes in [spelling.clone(), [&[1], &spelling[..]].concat()] {
                    if wanted.is_some_and(|wanted| wanted.kind == Kind::Str) {
                        let length = |at| (at, vec![spelling.len() as u8]);
                        edits.push_all(
                            back.clone().map(|at| vec![(place, bytes.clone()), length(at)]),
                        );
                    }
                    edits.push(vec![(place, bytes)]);
                }
            }
            edits.push_all((0..=255).filter(is_tried).map(|byte| vec![(place, vec![byte])]));
            for edit in edits {
                if self.runs >= BUDGET {
                    return None;
                }
                let mut bytes = best.bytes.clone();
                for (place, new) in edit {
                    bytes[place..back.end].iter_mut().zip(new).for_each(|(old, new)| *old = new);
                }
                if let Some(better) = self.attempt(bytes).filter(|it| it.score > best.score) {
                    return Some((better, place));
                }
            }
        }
        None
    }
}

/// The ways in which `Unstructured` might read a token. `given` is what zeros gave in its place.
fn spellings(wanted: Token, given: Option<&Token>) -> Vec<Vec<u8>> {
    match (wanted.kind, wanted.int(), wanted.text.parse::<f64>()) {
        (Kind::Int, Some(int), _) => {
            // `int_in_range` reads an offset from the low end, with the high byte first.
            let offset = int.wrapping_sub(given.and_then(Token::int).unwrap_or(0));
            let offsets = (1..=8).map(|width| offset.to_be_bytes()[16 - width..].to_vec());
            let whole = [1, 2, 4, 8, 16].map(|width| int.to_le_bytes()[..width].to_vec());
            whole.into_iter().chain(offsets).collect_vec()
        }
        (_, _, Ok(float)) => vec![(float as f32).to_le_bytes().into(), float.to_le_bytes().into()],
        (Kind::Str, ..) => vec![String::from_iter(wanted.chars()).into()],
        (Kind::Char, ..) => {
            wanted.chars().iter().map(|&c| u32::from(c).to_le_bytes().into()).collect_vec()
        }
        _ => Vec::new(),
    }
}
