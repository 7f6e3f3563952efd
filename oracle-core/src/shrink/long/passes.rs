//! The edits in bulk. Each takes the index of a list, which is traced anew after each that helps.

use std::collections::HashSet;

use super::items::{ListItem, is_text};
use super::sweep::{Effort, joined};
use super::{Long, Untraced};
use crate::generate::trace::List;
use crate::order::Arrange;
use crate::shrink::lists::recount;
use crate::shrink::{Reducer, Splice};
use crate::vecs::{CollectVec, PushAll};

/// A search by halves, from one end.
pub(super) const ONE_END: Effort = Effort { places: 1, patience: usize::MAX };
/// For changes that are likely to work all at once or not at all.
const BRIEF: Effort = Effort { places: 2, patience: 3 };
/// For changes of which a few may have to be left out.
pub(super) const PATIENT: Effort = Effort { places: 8, patience: 10 };
pub(super) const THOROUGH: Effort = Effort { places: 8, patience: usize::MAX };

/// A list this short is left to the passes that find an exact minimum.
const SHORT: usize = 32;
const FEW_VALUES: usize = 4;

/// Picks some of the items of one kind.
type Choose<'a> = &'a dyn Fn(&[ListItem], u8) -> Vec<usize>;

/// The splices that delete the marked items.
fn deleting(list: &List, gone: &[bool]) -> Option<Vec<Splice>> {
    let (mut splices, mut left, mut at) = (Vec::new(), list.len(), 0);
    // It indexes, since iterators are slow in debug builds.
    let end = gone.len();
    while at < end {
        let start = at;
        while at < end && gone[at] {
            at += 1;
        }
        if at > start {
            splices.push((list.items(start..at), Vec::new()));
            left -= at - start;
        }
        at += 1;
    }
    splices.push(recount(list, left));
    (left >= list.least).then_some(splices)
}

fn all(list: &List) -> Vec<usize> {
    (0..list.len()).collect_vec()
}

/// The items that are `wanted`, without the last, which in a sequence is the call that fails.
fn those(items: &[ListItem], wanted: &dyn Fn(&ListItem) -> bool) -> Vec<usize> {
    (0..items.len() - 1).filter(|&at| wanted(&items[at])).collect_vec()
}

impl<T: Untraced> Reducer<Long<T>> {
    pub(super) fn edit_in_bulk(&mut self, index: usize) {
        let passes = [
            Self::delete_tail,
            Self::delete_head,
            Self::delete_tied,
            Self::delete_kinds,
            Self::delete_repeats,
            Self::delete_unmatched,
            Self::blank_columns,
            // Calls that differed only in a value are now the same.
            Self::delete_repeats,
            Self::delete_keys,
            Self::delete_anywhere,
            Self::renumber_keys,
            Self::sort_stretches,
            Self::lower_few_values,
        ];
        while let Some(before) = self.list(index).map(|list| list.len()) {
            for pass in passes {
                let Some(list) = self.list(index).filter(|list| list.len() > SHORT) else { return };
                pass(self, index, &list);
            }
            if self.list(index).is_none_or(|list| list.len() > before - before / 16) {
                return;
            }
        }
    }

    fn delete(&mut self, list: &List, items: Vec<usize>, effort: Effort) {
        self.sweep(items, effort, &|_, gone| deleting(list, gone));
    }

    fn change(&mut self, changes: &[Splice], effort: Effort) {
        self.sweep((0..changes.len()).collect_vec(), effort, &|_, made| {
            Some(joined(changes, made))
        });
    }

    /// Nothing after the call that fails is needed, nor any byte after the one that fills a table.
    fn delete_tail(&mut self, _: usize, list: &List) {
        self.delete(list, all(list), ONE_END);
    }

    fn delete_head(&mut self, _: usize, list: &List) {
        self.delete(list, (0..list.len()).rev().collect_vec(), ONE_END);
    }

    /// Deletes the same items from every list of this length, and lowers each number that gives it.
    fn delete_tied(&mut self, _: usize, list: &List) {
        let lists = self.best.trace.lists.iter().filter(|other| other.len() == list.len());
        let lists: Vec<List> = lists.cloned().collect_vec();
        let [start, end] = [0, list.len()].map(|at| self.field_from(list, list.fences[at]));
        let outside = (0..start).chain(end..self.field_count()).filter(|&field| {
            let span = &self.best.trace.fields[field].span;
            self.is_int(field) && !lists.iter().any(|list| list.whole().contains(span))
        });
        let counts = outside.filter_map(|field| Some((field, self.point(field)?.value)));
        let counts = counts.filter(|it| it.1.abs_diff(list.len() as u128) <= 1).collect_vec();
        if lists.len() + counts.len() > 1 {
            self.sweep(all(list), THOROUGH, &|reducer, gone| {
                let (lost, mut splices) = (gone.iter().filter(|gone| **gone).count(), Vec::new());
                for list in &lists {
                    splices.extend(deleting(list, gone)?);
                }
                for &(field, count) in &counts {
                    splices.push(reducer.setting(field, count.checked_sub(lost as u128)?)?);
                }
                Some(splices)
            });
        }
    }

    /// All the calls of one method, such as one that only looks.
    fn delete_kinds(&mut self, index: usize, list: &List) {
        self.delete_by_kind(index, list, BRIEF, &|items, kind| those(items, &|it| it.kind == kind));
    }

    /// Calls whose key no other method is given: an insertion that stays, or a removal of nothing.
    fn delete_unmatched(&mut self, index: usize, list: &List) {
        self.delete_by_kind(index, list, ONE_END, &|items, kind| {
            let key = |item: &ListItem| item.key.map(|key| key.0);
            let others: HashSet<_> = items.iter().filter(|it| it.kind != kind).map(key).collect();
            those(items, &|it| it.kind == kind && !others.contains(&key(it)))
        });
    }

    fn delete_by_kind(&mut self, index: usize, list: &List, effort: Effort, choose: Choose) {
        let items = if is_text(list) { Vec::new() } else { self.items(list) };
        let mut kinds = items.iter().map(|item| item.kind).collect_vec();
        kinds.arrange();
        kinds.dedup();
        for &kind in kinds.iter().filter(|_| kinds.len() > 1) {
            let Some(list) = self.list(index).filter(|list| list.len() > 0) else { return };
            self.delete(&list, choose(&self.items(&list), kind), effort);
        }
    }

    fn blank_columns(&mut self, index: usize, list: &List) {
        let mut columns = self.blanks(list);
        // From the back, since a column that is all blank is no longer counted.
        for at in (0..columns.len()).rev() {
            let before = self.best.parts.clone();
            self.change(columns.get(at).map_or(&[], Vec::as_slice), PATIENT);
            if at > 0 && self.best.parts != before {
                columns = self.list(index).map(|list| self.blanks(&list)).unwrap_or_default();
            }
        }
    }

    /// A call that is made a second time seldom changes anything.
    fn delete_repeats(&mut self, _: usize, list: &List) {
        if !is_text(list) {
            self.delete(list, those(&self.items(list), &|item| item.is_repeat), PATIENT);
        }
    }

    fn delete_anywhere(&mut self, _: usize, list: &List) {
        self.delete(list, all(list), THOROUGH);
    }

    /// All the calls with some keys, so that a removal goes with its insertion.
    fn delete_keys(&mut self, _: usize, list: &List) {
        if list.item_type == "call" {
            let items = self.items(list);
            let mut keyed = those(&items, &|item| item.key.is_some());
            keyed.arrange_by_key(|&at| items[at].key);
            self.delete(list, keyed, PATIENT);
        }
    }

    /// Gives each key its rank among those of its type, which keeps their order.
    fn renumber_keys(&mut self, _: usize, list: &List) {
        let items = if is_text(list) { Vec::new() } else { self.items(list) };
        let mut keys = items.iter().filter_map(|item| item.key).collect_vec();
        let range_of = |key: &(u128, usize)| self.point(key.1).map(|point| point.range);
        let Some(range) = keys.get(keys.len() / 2).and_then(range_of) else { return };
        keys.retain(|key| range_of(key) == Some(range));
        keys.arrange();
        let mut splices = Vec::new();
        for (rank, equal) in keys.chunk_by(|a, b| a.0 == b.0).enumerate() {
            let value = range.simplest().wrapping_add(rank as u128);
            splices.push_all(equal.iter().filter_map(|key| self.setting(key.1, value)));
        }
        // The last call may take an index, of the same type.
        let last = list.items(list.len() - 1..list.len());
        if !self.try_in_bulk(splices.clone()) {
            splices.retain(|(span, _)| !last.contains(span));
            self.try_in_bulk(splices);
        }
        self.adopt_latest();
    }

    /// Sorts each stretch of items of one kind by key, with the repeats last, so that it is a loop.
    fn sort_stretches(&mut self, _: usize, list: &List) {
        let items = if is_text(list) { Vec::new() } else { self.items(list) };
        let bytes = |at: usize| self.bytes(&list.items(at..at + 1));
        let mut order = (0..items.len()).collect_vec();
        let mut changes = Vec::new();
        for stretch in order.chunk_by_mut(|&a, &b| items[a].kind == items[b].kind) {
            let span = list.items(stretch[0]..stretch[0] + stretch.len());
            let key = |at: usize| items[at].key.map(|key| key.0);
            stretch.arrange_by_key(|&at| (items[at].is_repeat, key(at), bytes(at)));
            if !stretch.is_sorted() {
                changes
                    .push((span, stretch.iter().flat_map(|&at| bytes(at)).copied().collect_vec()));
            }
        }
        self.change(&changes, BRIEF);
    }

    /// Lowers equal values together, if only a few are not blank. If many are, the last item's.
    fn lower_few_values(&mut self, _: usize, list: &List) {
        let [first, last, end] =
            [0, list.len() - 1, list.len()].map(|at| self.field_from(list, list.fences[at]));
        let mut groups: Vec<(u128, Vec<usize>)> = Vec::new();
        for field in first..end {
            let Some(distance) = self.distance(field) else { continue };
            match groups.iter_mut().find(|group| group.0 == distance) {
                Some(group) => group.1.push(field),
                None => groups.push((distance, vec![field])),
            }
            if groups.len() > FEW_VALUES {
                let alone = |field| Some((self.distance(field)?, vec![field]));
                groups = (last..end).filter_map(alone).take(FEW_VALUES).collect_vec();
                break;
            }
        }
        for (distance, fields) in groups {
            self.descend(distance, |reducer, distance| {
                let lowered =
                    |&at: &usize| reducer.setting(at, reducer.point(at)?.at_distance(distance));
                reducer.try_in_bulk(fields.iter().filter_map(lowered).collect_vec())
            });
            self.adopt_latest();
        }
    }

    /// How far an integer or a character is from the simplest, unless it is that.
    fn distance(&self, field: usize) -> Option<u128> {
        let point = self.point(field).filter(|point| point.is_char || self.is_int(field))?;
        Some(point.distance()).filter(|&distance| distance > 0)
    }
}
