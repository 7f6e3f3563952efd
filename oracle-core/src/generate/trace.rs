//! What the bytes of a recipe mean, as learned by decoding them. The reducer edits by it.

use std::ops::Range;
use std::sync::Arc;

use super::mix::chars::Class;
use super::mix::floats::Floats;
use super::mix::ints::Ints;
use super::pattern::Pattern;

#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    pub fields: Vec<Field>,
    /// Outer lists come before those inside them.
    pub lists: Vec<List>,
    pub blobs: Vec<Blob>,
    pub walks: Vec<Walk>,
    /// The nodes of an editable value, each before its descendants.
    pub nodes: Vec<Span>,
    /// Text in an editable value that may name a variant, and the node that it would be the tag of.
    pub tags: Vec<(Span, Span)>,
    /// The first argument that is drawn from a pattern, and the pattern.
    pub pattern: Option<(usize, String)>,
    /// Only if the tape was asked to describe.
    pub described: Vec<(Span, Described)>,
}

/// What some bytes gave, where that can't be read off them.
#[derive(Clone, Debug)]
pub(crate) enum Described {
    Matching(Arc<Pattern>, String),
    /// A blob with its count, and the `Debug` text of its value.
    Opaque(Used, String),
}

impl Trace {
    /// How far it has got.
    pub fn mark(&self) -> [usize; 4] {
        [self.fields.len(), self.lists.len(), self.blobs.len(), self.walks.len()]
    }

    /// Gives an argument's bytes with its blobs trimmed, and moves its spans to match.
    pub fn trim(&mut self, argument: usize, bytes: &[u8]) -> Vec<u8> {
        let (mut new, mut copied) = (Vec::new(), 0);
        // Where each trimmed blob ended, and where it ends now.
        let mut ends = vec![(0, 0)];
        for blob in self.blobs.iter_mut().filter(|blob| blob.span.argument == argument) {
            let Some((trimmed, used)) = blob.trimmed.take() else { continue };
            new.extend_from_slice(&bytes[copied..blob.span.bytes.start - COUNT_WIDTH]);
            new.extend_from_slice(&count_bytes(trimmed.len()));
            new.extend_from_slice(&trimmed);
            (copied, blob.used) = (blob.span.bytes.end, used);
            ends.push((copied, new.len()));
        }
        new.extend_from_slice(&bytes[copied..]);
        if ends.len() > 1 {
            self.relocate(argument, &|place| {
                let (old, new) = ends[ends.partition_point(|end| end.0 <= *place) - 1];
                *place = *place - old + new;
            });
        }
        new
    }

    fn relocate(&mut self, argument: usize, shift: &dyn Fn(&mut usize)) {
        let shift_span = |span: &mut Span| {
            if span.argument == argument {
                shift(&mut span.bytes.start);
                shift(&mut span.bytes.end);
            }
        };
        self.fields.iter_mut().for_each(|field| shift_span(&mut field.span));
        self.blobs.iter_mut().for_each(|blob| shift_span(&mut blob.span));
        self.walks.iter_mut().for_each(|walk| shift_span(&mut walk.steps));
        for list in self.lists.iter_mut().filter(|list| list.argument == argument) {
            list.fences.iter_mut().for_each(shift);
        }
    }

    /// Forgets what was generated since the mark.
    pub fn undo(&mut self, [fields, lists, blobs, walks]: [usize; 4]) {
        self.fields.truncate(fields);
        self.lists.truncate(lists);
        self.blobs.truncate(blobs);
        self.walks.truncate(walks);
    }
}

/// Some of the bytes of one argument.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Span {
    pub argument: usize,
    pub bytes: Range<usize>,
}

impl Span {
    pub fn contains(&self, other: &Span) -> bool {
        self.argument == other.argument
            && self.bytes.start <= other.bytes.start
            && other.bytes.end <= self.bytes.end
    }

    /// Other bytes of the same argument.
    pub fn at(&self, bytes: Range<usize>) -> Span {
        Span { argument: self.argument, bytes }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub span: Span,
    pub scalar: Scalar,
}

/// What a field holds, and how it is written.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Scalar {
    /// Little-endian.
    Int(Ints),
    /// A big-endian offset from the low end, as `Unstructured::int_in_range` reads it.
    Offset(Ints),
    Float(Floats),
    /// UTF-8.
    Char(Class),
    /// A little-endian code point, as `Arbitrary` for `char` reads it.
    CodePoint,
    /// One byte that chooses between shapes.
    Choice,
}

/// The bytes of a list's length, which stand just before its first item.
pub(crate) const COUNT_WIDTH: usize = 4;

#[inline(always)]
pub(crate) fn count_bytes(count: usize) -> [u8; COUNT_WIDTH] {
    (count as u32).to_le_bytes()
}

#[derive(Clone, Debug)]
pub(crate) struct List {
    pub argument: usize,
    /// Where each item starts, and where the last one ends.
    pub fences: Vec<usize>,
    pub least: usize,
    pub most: Option<usize>,
    /// Equal for lists whose items can be exchanged.
    pub item_type: &'static str,
}

impl List {
    pub fn len(&self) -> usize {
        self.fences.len() - 1
    }

    pub fn count(&self) -> Span {
        Span { argument: self.argument, bytes: self.fences[0] - COUNT_WIDTH..self.fences[0] }
    }

    pub fn items(&self, items: Range<usize>) -> Span {
        Span { argument: self.argument, bytes: self.fences[items.start]..self.fences[items.end] }
    }

    /// The count and the items.
    pub fn whole(&self) -> Span {
        self.count().at(self.fences[0] - COUNT_WIDTH..self.fences[self.len()])
    }
}

/// The bytes given to an `Unstructured`. Their count stands just before them.
#[derive(Clone, Debug)]
pub(crate) struct Blob {
    pub span: Span,
    pub used: Used,
    /// In a fresh input, fewer bytes for the same value. Echoes copy all of them, traced or not.
    pub trimmed: Option<(Vec<u8>, Used)>,
}

/// How many bytes an `Unstructured` gave out. Lengths of strings come from its back.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Used {
    pub front: usize,
    pub back: usize,
}

/// A value that is a walk through a proptest value tree.
#[derive(Clone, Debug)]
pub(crate) struct Walk {
    pub steps: Span,
    /// More bytes may follow, so the number of steps stands just before them.
    pub is_counted: bool,
    /// The tree refused the last step.
    pub ended: bool,
}
