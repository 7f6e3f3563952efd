//! One compiled sort for the whole crate. Each use of the standard one is thousands of lines of
//! machine code, which every user would wait for.

use std::cmp::Ordering;

use crate::vecs::CollectVec;

/// Stable sorts.
pub trait Arrange<T> {
    fn arrange_by(&mut self, order: impl Fn(&T, &T) -> Ordering);

    fn arrange_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.arrange_by(|a, b| key(a).cmp(&key(b)));
    }

    fn arrange(&mut self)
    where
        T: Ord,
    {
        self.arrange_by(T::cmp);
    }
}

impl<T> Arrange<T> for [T] {
    fn arrange_by(&mut self, order: impl Fn(&T, &T) -> Ordering) {
        for (a, b) in swaps(self.len(), &|a, b| order(&self[a], &self[b])) {
            self.swap(a, b);
        }
    }
}

/// The exchanges that put `count` items in order.
fn swaps(count: usize, order: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut sources = (0..count).collect_vec();
    sources.sort_by(|&a, &b| order(a, b));
    let mut swaps = Vec::new();
    for start in 0..count {
        let mut place = start;
        while sources[place] != start && sources[place] != place {
            let source = std::mem::replace(&mut sources[place], place);
            swaps.push((place, source));
            place = source;
        }
        sources[place] = place;
    }
    swaps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        let sorted = |sort: fn(&mut [(u8, u8)])| {
            move |items: &Vec<(u8, u8)>| {
                let mut items = items.clone();
                sort(&mut items);
                items
            }
        };
        crate::Suite::builder("sorts")
            .implementation("ours", sorted(|items| items.arrange_by_key(|item| item.0 % 4)))
            .implementation("std", sorted(|items| items.sort_by_key(|item| item.0 % 4)))
            .mutant("unstable", &[], sorted(|items| items.sort_by_key(|item| (item.0 % 4, item.1))))
            .build()
            .cases(2_000)
            .run()
            .assert_pass();
    }
}
