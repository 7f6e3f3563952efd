//! Finding the fields inside blobs, so that the passes over single values reach them.

use crate::input::chars::Class;
use crate::input::ints::Ints;
use crate::input::layout::Role;
use crate::input::trace::{Field, Scalar, Span};
use crate::shrink::{Reducer, Target};

/// The characters of each length in UTF-8.
const BY_WIDTH: [(char, char); 4] =
    [('\0', '\x7f'), ('\u{80}', '\u{7ff}'), ('\u{800}', '\u{ffff}'), ('\u{10000}', char::MAX)];

impl<T: Target> Reducer<T> {
    pub(in crate::shrink) fn learn_blobs(&mut self) {
        self.learned.clear();
        self.each_blob(|reducer, index| {
            let blob = reducer.best.trace.blobs[index].span.clone();
            for (place, role) in reducer.layout(index) {
                let span = blob.at(blob.bytes.start + place.start..blob.bytes.start + place.end);
                let scalar = match role {
                    Role::Scalar(scalar) => scalar,
                    Role::Unknown => Scalar::Int(Ints::all(1, false)),
                    Role::Text => {
                        reducer.learn_text(&span);
                        continue;
                    }
                    Role::Shape => continue,
                };
                reducer.learned.push(Field { span, scalar });
            }
        });
        self.reduce_offsets();
    }

    /// A character may only become one of the same width here.
    fn learn_text(&mut self, span: &Span) {
        let text = String::from_utf8_lossy(self.bytes(span)).into_owned();
        self.learned.extend(text.char_indices().map(|(at, c)| {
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
        let changes: Vec<_> = splices.filter(|(span, bytes)| self.bytes(span) != bytes).collect();
        if !changes.is_empty() {
            self.restate(self.spliced(changes));
        }
    }
}
