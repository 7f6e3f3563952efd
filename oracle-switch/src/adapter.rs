//! Iterators that the switch can turn round or empty, while their type stays the same.

use crate::bracket::on;

#[derive(Clone)]
pub struct Reversed<I> {
    items: I,
    is_undone: bool,
}

/// For what `rev` returns.
#[inline]
pub fn reversed<I: DoubleEndedIterator>(probe: u64, items: I) -> Reversed<I> {
    Reversed { items, is_undone: on(probe) != 0 }
}

/// For what `chain` is given.
#[inline]
pub fn chained<I: IntoIterator>(probe: u64, items: I) -> Chained<I::IntoIter> {
    Chained(Some(items.into_iter()).filter(|_| on(probe) == 0))
}

#[derive(Clone)]
pub struct Chained<I>(Option<I>);

impl<I: DoubleEndedIterator> Iterator for Reversed<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        if self.is_undone { self.items.next_back() } else { self.items.next() }
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        if self.is_undone { self.items.nth_back(n) } else { self.items.nth(n) }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.items.size_hint()
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Reversed<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        if self.is_undone { self.items.next() } else { self.items.next_back() }
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> ExactSizeIterator for Reversed<I> {}

impl<I: Iterator> Iterator for Chained<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        self.0.as_mut()?.next()
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        self.0.as_mut()?.nth(n)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.as_ref().map_or((0, Some(0)), I::size_hint)
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Chained<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        self.0.as_mut()?.next_back()
    }
}
