//! Long lists whose length the input states, so that the two have to shrink together.

use super::{Long, Untraced, is_long};
use crate::shrink::Reducer;
use crate::shrink::lists::recount;

impl<T: Untraced> Reducer<Long<T>> {
    /// Cuts ever smaller pieces off the end.
    pub(super) fn cut_with_stated_length(&mut self, index: usize) {
        let mut size = usize::MAX;
        while let Some(list) = self.list(index).filter(|list| is_long(list) && size > 0) {
            size = size.min(list.len() / 2);
            let (run, left) = (list.len() - size..list.len(), list.len() - size);
            let is_count = |field: &usize| {
                self.field(*field).is_some_and(|field| !list.whole().contains(&field.span))
                    && self.point(*field).is_some_and(|point| point.value == list.len() as u128)
            };
            let count = (0..self.field_count()).find(is_count);
            let restated = count.and_then(|field| self.setting(field, left as u128));
            let cut = (list.items(run.clone()), Vec::new());
            let is_cut = restated
                .is_some_and(|it| self.attempt(vec![it, recount(&list, left), cut]))
                || self.cut_and_restate(&list, &run);
            size /= if is_cut { 1 } else { 2 };
        }
    }
}
