//! Filling a vector by a plain loop. Each use of `collect` or `extend` is some sixteen functions,
//! which every user would compile, and link again with each test.

pub(crate) trait CollectVec: Iterator + Sized {
    #[allow(clippy::while_let_on_iterator, reason = "`for` is one more function for each use")]
    fn collect_vec(mut self) -> Vec<Self::Item> {
        let mut items = Vec::new();
        while let Some(item) = self.next() {
            items.push(item);
        }
        items
    }
}

impl<I: Iterator> CollectVec for I {}

pub(crate) trait PushAll<T> {
    fn push_all(&mut self, items: impl Iterator<Item = T>);
}

impl<T> PushAll<T> for Vec<T> {
    #[allow(clippy::while_let_on_iterator, reason = "`for` is one more function for each use")]
    fn push_all(&mut self, mut items: impl Iterator<Item = T>) {
        while let Some(item) = items.next() {
            self.push(item);
        }
    }
}
