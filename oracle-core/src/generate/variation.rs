//! Inputs near a given one. Only its bytes are changed, so they stay inside the domain.

use super::Part;
use super::mix::{Mix, OPENING};
use super::trace::{COUNT_WIDTH, Field, Scalar, Span, Trace, Walk};
use crate::vecs::CollectVec;

pub(crate) struct Variations {
    seed: u64,
    mix: Mix,
    count: u64,
}

type Edit = (Span, Vec<u8>);

fn bytes<'a>(parts: &'a [Part], span: &Span) -> &'a [u8] {
    &parts[span.argument].bytes()[span.bytes.clone()]
}

impl Variations {
    pub fn new(seed: u64) -> Variations {
        Variations { seed: !seed, mix: Mix::new(), count: OPENING }
    }

    /// `None` if the input has no bytes to change.
    pub fn of(&mut self, parts: &[Part], trace: &Trace) -> Option<Vec<Part>> {
        self.mix.start(self.seed, self.count);
        self.count += 1;
        // What the mix knows of, it will repeat and come near to.
        for field in &trace.fields {
            match &field.scalar {
                Scalar::Int(ints) => self.mix.ints.push(ints.decode(bytes(parts, &field.span))),
                Scalar::Float(floats) => {
                    self.mix.floats.push(floats.decode(bytes(parts, &field.span)))
                }
                _ => {}
            }
        }
        let places = trace.fields.len() + trace.lists.len() + trace.blobs.len() + trace.walks.len();
        let mut edits = Vec::new();
        for _ in 0..self.mix.rng.pick(&[1, 1, 2, 3]).min(places) {
            let place = self.mix.rng.below(places);
            edits.extend(self.edits(parts, trace, place));
        }
        let mut varied = parts.to_vec();
        // From the back, so that each edit's place is still where it was.
        while let Some(last) =
            (0..edits.len()).max_by_key(|&at| (edits[at].0.argument, edits[at].0.bytes.start))
        {
            let (span, new) = edits.swap_remove(last);
            if let Part::Bytes(old) = &mut varied[span.argument] {
                old.splice(span.bytes.start.min(old.len())..span.bytes.end.min(old.len()), new);
            }
        }
        (varied != parts).then_some(varied)
    }

    fn edits(&mut self, parts: &[Part], trace: &Trace, place: usize) -> Vec<Edit> {
        if let Some(field) = trace.fields.get(place) {
            let other = &trace.fields[self.mix.rng.below(trace.fields.len())];
            let copies = other.scalar == field.scalar && self.mix.rng.one_in(2);
            let new = if copies {
                bytes(parts, &other.span).to_vec()
            } else {
                self.value(field, bytes(parts, &field.span))
            };
            return vec![(field.span.clone(), new)];
        }
        let (place, rng) = (place - trace.fields.len(), &mut self.mix.rng);
        if let Some(list) = trace.lists.get(place) {
            // A stretch of items goes, or is repeated.
            let start = rng.below(list.len());
            let length = (1 + rng.below(list.len() - start))
                .min(rng.pick(&[1, 1, usize::MAX]))
                .min(list.len());
            let (stretch, times) = (list.items(start..start + length), rng.pick(&[0, 0, 2, 2, 3]));
            let count = (list.len() - length + times * length) as u32;
            return vec![
                (list.count(), count.to_le_bytes().into()),
                (stretch.clone(), bytes(parts, &stretch).repeat(times)),
            ];
        }
        let place = place - trace.lists.len();
        if let Some(blob) = trace.blobs.get(place) {
            let (old, used) = (bytes(parts, &blob.span), blob.used.front + blob.used.back);
            if used == 0 {
                return Vec::new();
            }
            let mut any_used = || {
                Some(rng.below(used))
                    .map(|at| if at < blob.used.front { at } else { old.len() + at - used })
            };
            let (at, other) = (any_used().unwrap_or(0), any_used().unwrap_or(0));
            let random = rng.next() as u8;
            let new = rng.pick(&[
                old[at].wrapping_add(1),
                old[at].wrapping_sub(1),
                old[other],
                old[at.saturating_sub(1)],
                random,
            ]);
            let at = blob.span.bytes.start + at;
            return vec![(blob.span.at(at..at + 1), vec![new])];
        }
        // A strategy has no neighbours, so it gets another seed.
        let Walk { steps, is_counted, .. } = &trace.walks[place - trace.blobs.len()];
        let end = steps.bytes.start - if *is_counted { COUNT_WIDTH } else { 0 };
        let seed = rng.next().to_le_bytes();
        vec![(steps.at(end - seed.len()..end), seed.into())]
    }

    fn value(&mut self, field: &Field, old: &[u8]) -> Vec<u8> {
        let (nudges, upwards) = (self.mix.rng.one_in(2), self.mix.rng.one_in(2));
        match &field.scalar {
            Scalar::Int(ints) => {
                let step = if upwards { 1 } else { u128::MAX };
                let new =
                    if nudges { ints.decode(old).wrapping_add(step) } else { self.mix.int(ints) };
                new.to_le_bytes()[..ints.width].into()
            }
            Scalar::Float(floats) if nudges => {
                floats.encode(floats.neighbour(floats.decode(old), upwards))
            }
            Scalar::Float(floats) => floats.encode(self.mix.float(floats)),
            Scalar::Char(class) => self.mix.char(class).to_string().into(),
            _ => old.iter().map(|_| self.mix.rng.next() as u8).collect_vec(),
        }
    }
}
