//! Finding the fields inside blobs, so that the passes over single values reach them.

use crate::generate::layout::ByteRole;
use crate::generate::mix::chars::Class;
use crate::generate::mix::ints::Ints;
use crate::generate::trace::{Field, Scalar, Span};
use crate::shrink::{Reducer, Target};
use crate::vecs::{CollectVec, PushAll};

/// The characters of each length in UTF-8.
const BY_WIDTH: [(char, char); 4] =
    [('\0', '\x7f'), ('\u{80}', '\u{7ff}'), ('\u{800}', '\u{ffff}'), ('\u{10000}', char::MAX)];

impl<T: Target> Reducer<T> {
    pub(in crate::shrink) fn learn_blobs(&mut self) {
        self.learned.clear();
        for index in 0..self.best.trace.blobs.len() {
            let blob = self.best.trace.blobs[index].span.clone();
            let span = |start, end| blob.at(blob.bytes.start + start..blob.bytes.start + end);
            let layout = self.layout(index);
            for run in layout.chunk_by(|a, b| matches!(a.1, ByteRole::PartOf(_)) && a.1 == b.1) {
                if run.len() > 1 {
                    self.learn_computed(span(run[0].0.start, run[run.len() - 1].0.end));
                }
                for (place, role) in run {
                    let span = span(place.start, place.end);
                    let scalar = match role {
                        ByteRole::Scalar(scalar) => scalar.clone(),
                        ByteRole::Unknown | ByteRole::PartOf(_) => Scalar::Int(Ints::all(1, false)),
                        ByteRole::Text => {
                            self.learn_text(&span);
                            continue;
                        }
                        ByteRole::Shape => continue,
                    };
                    self.learned.push(Field { span, scalar });
                }
            }
        }
        self.reduce_offsets();
    }

    /// Bytes that one integer is computed from are likely to be a number, in one order or the other.
    fn learn_computed(&mut self, span: Span) {
        if span.bytes.len() <= 8 {
            let ints = Ints::all(span.bytes.len(), false);
            self.learned.push(Field { span: span.clone(), scalar: Scalar::Int(ints) });
            self.learned.push(Field { span, scalar: Scalar::Offset(ints) });
        }
    }

    /// A character may only become one of the same width here.
    fn learn_text(&mut self, span: &Span) {
        let text = String::from_utf8_lossy(self.bytes(span)).into_owned();
        self.learned.push_all(text.char_indices().map(|(at, c)| {
            let (start, (low, high)) = (span.bytes.start + at, BY_WIDTH[c.len_utf8() - 1]);
            let scalar = Scalar::Char(Class::Range(low, high));
            Field { span: span.at(start..start + c.len_utf8()), scalar }
        }));
    }

    /// An offset that wraps around its range would change when an earlier value narrows the range.
    fn reduce_offsets(&mut self) {
        let learned = self.best.trace.fields.len()..self.field_count();
        let offsets = learned.filter(|&field| {
            self.field(field).is_some_and(|field| matches!(field.scalar, Scalar::Offset(_)))
        });
        let splices = offsets.filter_map(|field| self.setting(field, self.point(field)?.value));
        let changes = splices.filter(|(span, bytes)| self.bytes(span) != bytes).collect_vec();
        if !changes.is_empty() {
            self.restate(self.spliced(changes));
        }
    }
}
