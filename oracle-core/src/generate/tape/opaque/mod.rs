//! Values made by `Arbitrary` or a `#[with]` function, whose reads we can't see.
//!
//! On the tape such a value is a blob: a count, then the bytes that its `Unstructured` holds.

pub(crate) mod survey;
mod template;

use std::any::type_name;
use std::fmt::Debug;

use arbitrary::Unstructured;

use super::Tape;
use crate::generate::layout::Reading;
use crate::generate::trace::{Blob, COUNT_WIDTH, Described, Used};
use crate::generate::trim::trimmed;
use crate::generate::{Drawn, NoValue, Rejection};
use survey::Survey;

/// A generator with its type erased. It keeps the value that it made last.
pub(crate) trait Decoder {
    fn decode(&mut self, data: &mut Unstructured) -> arbitrary::Result<()>;
    fn text(&self) -> String;
}

/// Decodes `bytes`, and says how many were read.
#[inline(always)]
pub(crate) fn decode(decoder: &mut dyn Decoder, bytes: &[u8]) -> arbitrary::Result<Used> {
    let mut data = Unstructured::new(bytes);
    decoder.decode(&mut data)?;
    Ok(match data.take_rest() {
        [] => Used { front: bytes.len(), back: 0 },
        rest => {
            let offset = rest.as_ptr().addr().wrapping_sub(bytes.as_ptr().addr());
            let front = offset.min(bytes.len().saturating_sub(rest.len()));
            Used { front, back: bytes.len().saturating_sub(front + rest.len()) }
        }
    })
}

pub(crate) fn read(decoder: &mut dyn Decoder, bytes: &[u8]) -> Option<Reading> {
    let used = decode(decoder, bytes).ok()?;
    Some(Reading { text: decoder.text(), used })
}

struct Typed<'a, T> {
    generator: &'a dyn Fn(&mut Unstructured) -> arbitrary::Result<T>,
    value: Option<T>,
}

impl<T: Debug> Decoder for Typed<'_, T> {
    fn decode(&mut self, data: &mut Unstructured) -> arbitrary::Result<()> {
        self.value = Some((self.generator)(data)?);
        Ok(())
    }

    fn text(&self) -> String {
        format!("{:?}", self.value)
    }
}

const REJECTED: Rejection = Rejection::Skipped(NoValue::GeneratorFailed);

/// How often fresh bytes are tried before a case is skipped.
const ATTEMPTS: usize = 8;

pub(crate) fn opaque<T: Debug>(
    tape: &mut Tape,
    generator: &dyn Fn(&mut Unstructured) -> arbitrary::Result<T>,
) -> Drawn<T> {
    let mut decoder = Typed { generator, value: None };
    tape.blob(type_name::<T>(), &mut decoder)?;
    decoder.value.ok_or(REJECTED)
}

impl Tape {
    fn blob(&mut self, value_type: &'static str, decoder: &mut dyn Decoder) -> Drawn<()> {
        let used = if self.fresh {
            self.recording |= self.mix.echoes() && self.may_be_echoed();
            self.fresh_blob(value_type, decoder)?
        } else {
            let count = self.read_count().min(self.ahead.len() - self.read);
            self.scratch.clear();
            self.scratch.extend_from_slice(&self.ahead[self.read..self.read + count]);
            self.read += count;
            decode(decoder, &self.scratch).map_err(|_| REJECTED)?
        };
        if self.recording {
            self.record_count(self.scratch.len());
            let start = self.taken.len();
            self.taken.extend_from_slice(&self.scratch);
            self.echoes.blobs.push((value_type, start..self.taken.len()));
            if self.trace.is_some() {
                self.trace_blob(start, used, decoder)?;
                self.describe(start - COUNT_WIDTH, || Described::Opaque(used, decoder.text()));
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn trace_blob(&mut self, start: usize, used: Used, decoder: &mut dyn Decoder) -> Drawn<()> {
        let mut blob = Blob { span: self.span_from(start), used, trimmed: None };
        if self.is_generated() {
            if let Some(bytes) = trimmed(&self.scratch, &mut |bytes| read(decoder, bytes)) {
                blob.trimmed = decode(decoder, &bytes).ok().map(|used| (bytes, used));
            }
            // The decoder must be left with the value of the case itself.
            decode(decoder, &self.scratch).map_err(|_| REJECTED)?;
        }
        self.trace.get_or_insert_default().blobs.push(blob);
        Ok(())
    }

    /// A suite's only argument has nothing after it, unless it is a collection.
    fn may_be_echoed(&self) -> bool {
        self.memos.len() > 1 || self.mix.held > 0
    }

    /// Leaves in `scratch` bytes that decode.
    fn fresh_blob(&mut self, value_type: &'static str, decoder: &mut dyn Decoder) -> Drawn<Used> {
        if self.recording
            && self.mix.echoes()
            && let Some(used) = self.echo_blob(value_type, decoder)
        {
            return Ok(used);
        }
        let memo = &self.memos[self.slot()];
        static UNSURVEYED: Survey = Survey::NONE;
        let survey = match memo.dependent {
            true => &UNSURVEYED,
            false => memo.survey.get_or_init(|| Survey::of(decoder, self.seed)),
        };
        let mut attempt = 0;
        while attempt < ATTEMPTS {
            survey.fill(&mut self.scratch, &mut self.mix, decoder, attempt);
            if memo.dependent {
                template::improvise(&mut self.scratch, &mut self.mix, decoder);
            }
            if let Ok(used) = decode(decoder, &self.scratch) {
                return Ok(used);
            }
            attempt += 1;
        }
        Err(REJECTED)
    }

    /// An earlier value of the type, as it is or with one byte nudged.
    fn echo_blob(&mut self, value_type: &'static str, decoder: &mut dyn Decoder) -> Option<Used> {
        let rng = &mut self.mix.rng;
        let mut recent = self.echoes.blobs.iter().rev().take(3);
        let (_, earlier) = recent.find(|blob| blob.0 == value_type && rng.one_in(2))?;
        self.scratch.clear();
        self.scratch.extend_from_slice(&self.taken[earlier.clone()]);
        let used = decode(decoder, &self.scratch).ok()?;
        if used.front == 0 || rng.one_in(3) {
            return Some(used);
        }
        let byte = &mut self.scratch[rng.below(used.front)];
        *byte = byte.wrapping_add(rng.pick(&[1, u8::MAX]));
        decode(decoder, &self.scratch).ok()
    }
}
