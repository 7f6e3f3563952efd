//! The last resort for a small input that no one edit makes smaller: several edits at random.

use super::numbers::FEW_FIELDS;
use super::{Reducer, Splice, Target};
use crate::generate::rng::Rng;
use crate::generate::trace::List;
use crate::order::Arrange;
use crate::vecs::CollectVec;

const TRIES: u64 = 1000;
/// With fewer items than this, the other passes have tried most of what there is.
const FEWEST_ITEMS: usize = 6;
const FEWEST_CHARS: usize = 3;

/// Which list an item is in, and its bytes.
type ItemBytes = (usize, Vec<u8>);

impl<T: Target> Reducer<T> {
    /// Deletes some items, and overwrites or moves others. The tries are the same on every run.
    pub(super) fn shake(&mut self) {
        let all = &self.best.trace.lists;
        let is_innermost = |list: &&List| {
            !all.iter().any(|other| list.items(0..list.len()).contains(&other.whole()))
        };
        if self.field_count() > FEW_FIELDS || all.len() > FEW_FIELDS {
            return;
        }
        let lists: Vec<List> = all.iter().filter(is_innermost).cloned().collect_vec();
        let mut items = Vec::new();
        for (owner, list) in lists.iter().enumerate() {
            for at in 0..list.len() {
                items.push((owner, self.bytes(&list.items(at..at + 1)).to_vec()));
            }
        }
        let is_text = lists.iter().any(|list| list.item_type == std::any::type_name::<char>());
        let fewest = if is_text { FEWEST_CHARS } else { FEWEST_ITEMS };
        // Where every item is the same, only their number matters.
        let is_varied = is_text || items.iter().any(|item| item.1 != items[0].1);
        if is_varied && (fewest..=FEW_FIELDS).contains(&items.len()) {
            let stock = stock(&items);
            let edits = |number| shaken(&lists, &items, &stock, Rng::new(0, number));
            (0..TRIES).any(|number| self.attempt(edits(number)));
        }
    }
}

/// The distinct items, and one more: fewer items may need more values.
fn stock(items: &[ItemBytes]) -> Vec<ItemBytes> {
    let mut stock = items.to_vec();
    stock.arrange_by(|a, b| a.1.cmp(&b.1));
    stock.dedup_by(|a, b| a.1 == b.1);
    let mut next = stock[stock.len() - 1].clone();
    next.1.iter_mut().take(1).for_each(|byte| *byte = byte.wrapping_add(1));
    stock.push(next);
    stock
}

fn shaken(lists: &[List], items: &[ItemBytes], stock: &[ItemBytes], mut rng: Rng) -> Vec<Splice> {
    let mut kept: Vec<(usize, &[u8])> =
        items.iter().map(|item| (item.0, &item.1[..])).collect_vec();
    for _ in 0..rng.pick(&[1, 1, 1, 2, 3]).min(items.len() - 1) {
        kept.remove(rng.below(kept.len()));
    }
    for _ in 0..rng.pick(&[1, 2, 3, 4, items.len(), items.len()]) {
        let moves = rng.one_in(8);
        let from = if moves { items } else { stock };
        let (at, (owner, bytes)) = (rng.below(kept.len()), &from[rng.below(from.len())]);
        if lists[*owner].item_type == lists[kept[at].0].item_type {
            if moves { kept[at].0 = *owner } else { kept[at].1 = bytes }
        }
    }
    let mut splices = Vec::new();
    for (owner, list) in lists.iter().enumerate() {
        let (mut count, mut bytes) = (0_u32, Vec::new());
        for item in kept.iter().filter(|item| item.0 == owner) {
            count += 1;
            bytes.extend_from_slice(item.1);
        }
        splices.push((list.whole(), [&count.to_le_bytes()[..], &bytes].concat()));
    }
    splices
}
