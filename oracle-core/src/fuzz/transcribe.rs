//! Bytes from which a generator makes a given value, since a case is mostly saved as its value.
//!
//! A generator can't be run backwards, so it is asked what it reads next and given the next piece
//! of the value. That works for the standard types. For others the bytes make some other value,
//! which does a seed no harm.

use serde_json::Value;

use crate::call::case::Case;
use crate::engine::evaluate::input_maker::InputMaker;
use crate::generate::trace::{Scalar, count_bytes};
use crate::generate::{Part, Recipe};
use crate::text::parse_int;

/// Each piece costs a decoding of all that came before it.
const MAX_STEPS: usize = 1024;

enum NextRead {
    Count,
    Scalar(Scalar),
}

struct Transcriber<'a, 't> {
    maker: &'t mut InputMaker<'a>,
    case: &'t Case,
    parts: Vec<Part>,
    argument: usize,
    bytes: Vec<u8>,
    steps: usize,
}

pub(super) fn transcribe(
    maker: &mut InputMaker,
    case: &Case,
    parts: &[Part],
    argument: usize,
    value: &Value,
) -> Vec<u8> {
    let (parts, bytes) = (parts.to_vec(), Vec::new());
    let mut transcriber = Transcriber { maker, case, parts, argument, bytes, steps: 0 };
    let _as_far_as_it_goes = transcriber.write(value);
    transcriber.bytes
}

impl Transcriber<'_, '_> {
    /// What the generator reads after the bytes so far.
    fn next(&mut self) -> Option<NextRead> {
        self.steps = Some(self.steps + 1).filter(|&steps| steps <= MAX_STEPS)?;
        // Padded, since a count is cut to the bytes that follow it.
        self.parts[self.argument] = Part::Bytes([&self.bytes[..], &[0; MAX_STEPS]].concat());
        let case = self.case.with_recipe(Recipe::Parts(self.parts.as_slice().into()));
        let (_, _, trace) = self.maker.trace(&case)?;
        let here = (self.argument, self.bytes.len());
        if trace.lists.iter().any(|list| (list.argument, list.count().bytes.start) == here) {
            return Some(NextRead::Count);
        }
        let mut fields = trace.fields.into_iter();
        let field = fields.find(|field| (field.span.argument, field.span.bytes.start) == here)?;
        Some(NextRead::Scalar(field.scalar))
    }

    fn count(&mut self, count: usize) {
        self.bytes.extend(count_bytes(count));
    }

    fn write(&mut self, value: &Value) -> Option<()> {
        match (self.next()?, value) {
            (NextRead::Count, Value::String(text)) => {
                self.count(text.chars().count());
                self.bytes.extend(text.bytes());
            }
            (next, Value::Array(items)) => {
                match next {
                    NextRead::Count => self.count(items.len()),
                    NextRead::Scalar(Scalar::Choice) if !items.first()?.is_boolean() => {
                        self.bytes.push(1);
                        return self.write(value);
                    }
                    // A tuple.
                    NextRead::Scalar(_) => {}
                }
                items.iter().try_for_each(|item| self.write(item))?;
            }
            (NextRead::Count, Value::Object(entries)) => {
                self.count(entries.len());
                for (key, value) in entries {
                    self.write(&key.as_str().into())?;
                    self.write(value)?;
                }
            }
            (NextRead::Scalar(Scalar::Choice), Value::Null | Value::Bool(_)) => {
                self.bytes.push((value == true).into());
            }
            // `Some`.
            (NextRead::Scalar(Scalar::Choice), _) => {
                self.bytes.push(1);
                self.write(value)?;
            }
            (NextRead::Scalar(scalar), _) => {
                let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                match scalar {
                    Scalar::Int(ints) => {
                        self.bytes.extend(&parse_int(&text)?.to_le_bytes()[..ints.width]);
                    }
                    Scalar::Float(floats) => self.bytes.extend(floats.encode(text.parse().ok()?)),
                    _ => self.bytes.extend(text.bytes()),
                }
            }
            (NextRead::Count, _) => return None,
        }
        Some(())
    }
}
