//! What the trace says of each item of a list.

use std::collections::HashSet;

use crate::generate::trace::{COUNT_WIDTH, List, Scalar};
use crate::order::Arrange;
use crate::shrink::{Reducer, Splice, Target};
use crate::vecs::{CollectVec, PushAll};

#[derive(Clone, Copy, Default)]
pub(super) struct ListItem {
    /// The choice that it starts with, such as the method of a call.
    pub kind: u8,
    /// If its first value is an integer: how far that is above the lowest there is, and its field.
    pub key: Option<(u128, usize)>,
    /// An earlier item is the same.
    pub is_repeat: bool,
}

pub(super) fn is_text(list: &List) -> bool {
    matches!(list.item_type, "u8" | "char")
}

impl<T: Target> Reducer<T> {
    /// The first field that does not start before this place.
    pub(super) fn field_from(&self, list: &List, place: usize) -> usize {
        let fields = &self.best.trace.fields;
        fields
            .partition_point(|it| (it.span.argument, it.span.bytes.start) < (list.argument, place))
    }

    pub(super) fn items(&self, list: &List) -> Vec<ListItem> {
        let (fields, mut seen) = (&self.best.trace.fields, HashSet::new());
        let mut field = self.field_from(list, list.fences[0]);
        let item = |at: usize| {
            let (span, first) = (list.items(at..at + 1), field);
            field += fields[first..].iter().take_while(|it| span.contains(&it.span)).count();
            let is_choice = |index: &usize| fields[*index].scalar == Scalar::Choice;
            let choice = (first..field).next().filter(is_choice);
            let key = (first..field).find(|index| !is_choice(index)).filter(|&it| self.is_int(it));
            ListItem {
                kind: choice.map_or(0, |choice| self.bytes(&fields[choice].span)[0]),
                key: key.and_then(|key| {
                    self.point(key).map(|point| (point.value.wrapping_sub(point.range.low), key))
                }),
                is_repeat: !seen.insert(self.bytes(&span)),
            }
        };
        (0..list.len()).map(item).collect_vec()
    }

    /// The splices that make a value as simple as it can be, by column: the first value of each
    /// item of one kind is a column, and so is the second.
    pub(super) fn blanks(&self, list: &List) -> Vec<Vec<Splice>> {
        let (trace, all) = (&self.best.trace, list.items(0..list.len()));
        let lists = trace.lists.iter().filter(|inner| inner.least == 0).map(List::whole);
        let blobs = trace.blobs.iter().map(|blob| &blob.span);
        let blobs = blobs.map(|blob| blob.at(blob.bytes.start - COUNT_WIDTH..blob.bytes.end));
        let counted = lists.chain(blobs).filter(|span| all.contains(span));
        let mut blanks: Vec<Splice> =
            counted.map(|span| (span, vec![0; COUNT_WIDTH])).collect_vec();
        let fields = self.field_from(list, all.bytes.start)..self.field_from(list, all.bytes.end);
        blanks.push_all(fields.filter_map(|field| self.zeroing(field)));
        if list.item_type == "bool" {
            blanks.push_all((0..list.len()).map(|at| (list.items(at..at + 1), vec![0])));
        }
        if is_text(list) {
            blanks.retain(|(span, bytes)| self.bytes(span) != bytes);
            return vec![blanks];
        }
        blanks.arrange_by_key(|(span, _)| span.bytes.start);
        // What is inside a list goes with it.
        blanks.dedup_by(|inner, outer| outer.0.contains(&inner.0));

        let mut columns: Vec<((u8, usize), Vec<Splice>)> = Vec::new();
        let mut blanks = blanks.into_iter().peekable();
        for (item, end) in self.items(list).iter().zip(&list.fences[1..]) {
            let own = std::iter::from_fn(|| blanks.next_if(|(span, _)| span.bytes.start < *end));
            for (place, blank) in own.enumerate().filter(|(_, it)| self.bytes(&it.0) != it.1) {
                match columns.iter_mut().find(|column| column.0 == (item.kind, place)) {
                    Some(column) => column.1.push(blank),
                    None => columns.push(((item.kind, place), vec![blank])),
                }
            }
        }
        columns.into_iter().map(|column| column.1).collect_vec()
    }
}
