//! A regular expression, as the choices that make a string of it.

use std::fmt;
use std::sync::Arc;

use regex_syntax::hir::{self, Hir, HirKind, Look};

use super::lengths::{Lengths, MAX_LENGTH};
use super::mix::chars::Class;
use super::{Drawn, Rejection};
use crate::order::Arrange;
use crate::vecs::CollectVec;

/// How many steps a search for the choices may take, since some patterns have very many ways to fail.
const MAX_STEPS: usize = 2000;

#[derive(Debug)]
pub(crate) enum Pattern {
    Literal(String),
    Class(Class),
    Sequence(Vec<Pattern>),
    Either(Vec<Pattern>),
    Repeat(Lengths, Box<Pattern>),
}

enum BadPattern {
    Syntax(Box<regex_syntax::Error>),
    TooLong,
    InnerAnchor,
    EmptyClass,
}

impl fmt::Display for BadPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Syntax(error) => return error.fmt(f),
            Self::TooLong => "its shortest match is over 16,777,216 bytes",
            Self::InnerAnchor => {
                "word boundaries and inner anchors can't be generated; remove them"
            }
            Self::EmptyClass => "one of its classes matches nothing",
        })
    }
}

impl Pattern {
    pub(crate) fn parse(source: &str) -> Drawn<Pattern> {
        let pattern = match regex_syntax::parse(source) {
            Ok(hir) if hir.properties().minimum_len() > Some(MAX_LENGTH) => {
                Err(BadPattern::TooLong)
            }
            Ok(hir) => Pattern::of(&hir, true, true),
            Err(error) => Err(BadPattern::Syntax(Box::new(error))),
        };
        pattern.map_err(|why| Rejection::Broken(format!("bad pattern {source:?}: {why}").into()))
    }

    /// `first` and `last` say that nothing can come before or after `hir`, so an anchor holds.
    fn of(hir: &Hir, first: bool, last: bool) -> Result<Pattern, BadPattern> {
        Ok(match hir.kind() {
            HirKind::Empty => Pattern::Sequence(Vec::new()),
            HirKind::Look(Look::Start | Look::StartLF) if first => Pattern::Sequence(Vec::new()),
            HirKind::Look(Look::End | Look::EndLF) if last => Pattern::Sequence(Vec::new()),
            HirKind::Look(_) => return Err(BadPattern::InnerAnchor),
            HirKind::Literal(literal) => {
                Pattern::Literal(String::from_utf8_lossy(&literal.0).into())
            }
            HirKind::Class(class) => {
                let parts: Arc<[_]> = match class {
                    hir::Class::Unicode(class) => {
                        class.iter().map(|r| (r.start(), r.end())).collect()
                    }
                    hir::Class::Bytes(class) => {
                        class.iter().map(|r| (r.start() as char, r.end() as char)).collect()
                    }
                };
                if parts.is_empty() {
                    return Err(BadPattern::EmptyClass);
                }
                Pattern::Class(Class::Parts(parts))
            }
            HirKind::Capture(capture) => Pattern::of(&capture.sub, first, last)?,
            HirKind::Repetition(repeat) => {
                let most = repeat.max.map(|most| most as usize).filter(|&most| most <= MAX_LENGTH);
                let lengths = Lengths { least: MAX_LENGTH.min(repeat.min as usize), most };
                Pattern::Repeat(lengths, Box::new(Pattern::of(&repeat.sub, false, false)?))
            }
            HirKind::Concat(steps) => {
                let mut sequence = Vec::new();
                for (at, step) in steps.iter().enumerate() {
                    sequence.push(Pattern::of(
                        step,
                        first && at == 0,
                        last && at + 1 == steps.len(),
                    )?);
                }
                Pattern::Sequence(sequence)
            }
            HirKind::Alternation(arms) => {
                let mut either = Vec::new();
                for arm in arms {
                    either.push(Pattern::of(arm, first, last)?);
                }
                Pattern::Either(either)
            }
        })
    }

    /// Whether its strings may have any length.
    pub(crate) fn is_open(&self) -> bool {
        match self {
            Pattern::Literal(_) | Pattern::Class(_) => false,
            Pattern::Sequence(parts) | Pattern::Either(parts) => parts.iter().any(Pattern::is_open),
            Pattern::Repeat(lengths, item) => lengths.most.is_none() || item.is_open(),
        }
    }

    pub(crate) fn matches(&self, text: &str) -> bool {
        self.ends(text, vec![0]).contains(&text.len())
    }

    /// Where in `text` a match can end, if it starts at one of `places`. Both are in order.
    fn ends(&self, text: &str, mut places: Vec<usize>) -> Vec<usize> {
        let step = |width: &dyn Fn(&str) -> Option<usize>| {
            places.iter().filter_map(|&at| Some(at + width(&text[at..])?)).collect_vec()
        };
        match self {
            Pattern::Literal(it) => step(&|rest| rest.starts_with(it).then_some(it.len())),
            Pattern::Class(class) => {
                step(&|rest| rest.chars().next().filter(|&c| class.contains(c)).map(char::len_utf8))
            }
            Pattern::Sequence(steps) => steps.iter().fold(places, |at, step| step.ends(text, at)),
            Pattern::Either(arms) => {
                let mut ends = Vec::new();
                for arm in arms {
                    ends.append(&mut arm.ends(text, places.clone()));
                }
                ends.arrange();
                ends.dedup();
                ends
            }
            Pattern::Repeat(lengths, item) => {
                let mut ends = Vec::new();
                for count in 0..=lengths.most.unwrap_or(usize::MAX) {
                    if count >= lengths.least {
                        places.retain(|&at| {
                            ends.binary_search(&at).map_err(|rank| ends.insert(rank, at)).is_err()
                        });
                    }
                    if places.is_empty() {
                        break;
                    }
                    places = item.ends(text, places);
                }
                ends
            }
        }
    }

    /// The bytes from which a tape draws `text`, if it is seen to match.
    pub(crate) fn choices(&self, text: &str) -> Option<Vec<u8>> {
        let mut choices = Choices { bytes: Vec::new(), steps: 0 };
        choices.of(self, text, &|_, rest| rest.is_empty()).then_some(choices.bytes)
    }
}

struct Choices {
    bytes: Vec<u8>,
    steps: usize,
}

/// Matches the rest of a text.
type Then<'a> = &'a dyn Fn(&mut Choices, &str) -> bool;

impl Choices {
    /// Tries each way in which `pattern` matches the start of `text`, until `then` takes the rest.
    fn of(&mut self, pattern: &Pattern, text: &str, then: Then) -> bool {
        self.steps += 1;
        match pattern {
            _ if self.steps > MAX_STEPS => false,
            Pattern::Literal(it) => text.strip_prefix(it).is_some_and(|rest| then(self, rest)),
            Pattern::Class(class) => text.chars().next().is_some_and(|c| {
                let (c_bytes, rest) = text.split_at(c.len_utf8());
                class.contains(c) && self.after(c_bytes.as_bytes(), &|this| then(this, rest))
            }),
            Pattern::Sequence(steps) => self.sequence(steps, text, then),
            Pattern::Either(arms) if arms.len() > 256 => false,
            Pattern::Either(arms) => (0..=u8::MAX).zip(arms).any(|(choice, arm)| {
                self.after(&[choice][..usize::from(arms.len() > 1)], &|this| {
                    this.of(arm, text, then)
                })
            }),
            Pattern::Repeat(lengths, item) => {
                let at = self.bytes.len();
                self.after(&[0; 4], &|this| this.repeat((*lengths, item), at, 0, text, then))
            }
        }
    }

    /// Adds `bytes`, and takes them back unless `then` succeeds.
    fn after(&mut self, bytes: &[u8], then: &dyn Fn(&mut Choices) -> bool) -> bool {
        let length = self.bytes.len();
        self.bytes.extend_from_slice(bytes);
        then(self) || {
            self.bytes.truncate(length);
            false
        }
    }

    fn sequence(&mut self, steps: &[Pattern], text: &str, then: Then) -> bool {
        let Some((first, later)) = steps.split_first() else { return then(self, text) };
        self.of(first, text, &|this, rest| this.sequence(later, rest, then))
    }

    /// `count` items are matched so far, and their count is to stand `at` this place.
    fn repeat(
        &mut self,
        (lengths, item): (Lengths, &Pattern),
        at: usize,
        count: usize,
        text: &str,
        then: Then,
    ) -> bool {
        let end = |this: &mut Choices, count: usize, rest: &str| {
            this.bytes[at..at + 4].copy_from_slice(&(count as u32).to_le_bytes());
            count >= lengths.least && then(this, rest)
        };
        let most = lengths.most.unwrap_or(MAX_LENGTH);
        if let Pattern::Class(class) = item {
            let run = text.char_indices().take(most).take_while(|(_, c)| class.contains(*c));
            let ends = [0].into_iter().chain(run.map(|(at, c)| at + c.len_utf8())).collect_vec();
            return ends.iter().enumerate().rev().take(64).any(|(count, &length)| {
                self.after(&text.as_bytes()[..length], &|this| end(this, count, &text[length..]))
            });
        }
        let again: Then = &|this, rest| {
            (rest.len() < text.len() || count < lengths.least)
                && this.repeat((lengths, item), at, count + 1, rest, then)
        };
        (count < most && self.after(&[0], &|this| this.of(item, text, again)))
            || end(self, count, text)
    }
}
