//! Draws strings that match a pattern.

use std::sync::{Arc, OnceLock};

use super::Tape;
use super::native::chars_of;
use super::numerals::counted;
use crate::generate::pattern::Pattern;
use crate::generate::trace::Described;
use crate::generate::{Drawn, Rejection};

impl Tape {
    pub(crate) fn matching(&mut self, source: &str) -> Drawn<String> {
        let memos = Arc::clone(&self.memos);
        let memo = &memos[self.slot()];
        let mut text = String::new();
        if let Some(trace) = &self.trace
            && trace.pattern.is_none()
        {
            self.trace.get_or_insert_default().pattern = Some((self.argument(), source.to_owned()));
        }
        let (parse, start, own) =
            (|| Pattern::parse(source).map(Arc::new), self.taken.len(), OnceLock::new());
        let pattern = if memo.dependent { &own } else { &memo.pattern }.get_or_init(parse);
        let pattern = pattern.as_ref().map_err(Rejection::clone)?;
        pattern.draw(self, &mut text)?;
        self.describe(start, || Described::Matching(pattern.clone(), text.clone()));
        Ok(text)
    }
}

impl Pattern {
    /// Now and then, the bytes of a number for two steps such as `[1-9][0-9]*`.
    fn numeral(steps: &[Pattern], tape: &mut Tape) -> Option<Vec<u8>> {
        let [Pattern::Class(first), Pattern::Repeat(lengths, rest), ..] = steps else {
            return None;
        };
        let (true, Pattern::Class(rest)) = (first.contains('1'), &**rest) else { return None };
        let digits = tape.numeral(rest, *lengths, 1)?;
        Some([&digits.as_bytes()[..1], &counted(&digits[1..])].concat())
    }

    fn draw(&self, tape: &mut Tape, text: &mut String) -> Drawn<()> {
        match self {
            Pattern::Literal(literal) => text.push_str(literal),
            Pattern::Class(class) => text.push(tape.char(class)),
            Pattern::Sequence(steps) => {
                let mut steps = &steps[..];
                while let Some(step) = steps.first() {
                    let count = match Pattern::numeral(steps, tape) {
                        Some(bytes) => tape.replaying(bytes, |tape| {
                            step.draw(tape, text)?;
                            steps[1].draw(tape, text).map(|()| 2)
                        }),
                        None => step.draw(tape, text).map(|()| 1),
                    };
                    steps = &steps[count?..];
                }
            }
            Pattern::Either(arms) => {
                // A choice is one byte, so a longer list of arms is narrowed down in steps.
                let mut arms = &arms[..];
                while arms.len() > 1 {
                    let mut groups = arms.chunks(arms.len().div_ceil(256));
                    arms = groups.nth(tape.choice(groups.len())).unwrap_or(&arms[..1]);
                }
                return arms[0].draw(tape, text);
            }
            Pattern::Repeat(lengths, item) => {
                return match &**item {
                    Pattern::Class(class) => chars_of(tape, *lengths, class, text),
                    item => tape.list(*lengths, "pattern", &mut |tape| {
                        // An item must take a byte, and a literal takes none.
                        tape.choice(1);
                        item.draw(tape, text)
                    }),
                };
            }
        }
        Ok(())
    }
}
