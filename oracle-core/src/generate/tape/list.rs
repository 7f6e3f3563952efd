//! Collections on the tape: a count, then the items. Fresh ones may echo earlier ones.

use std::any::type_name;
use std::ops::Range;

use super::Tape;
use crate::generate::Drawn;
use crate::generate::lengths::Lengths;
use crate::generate::mix::ints::Ints;
use crate::generate::rng::Rng;
use crate::generate::trace::{COUNT_WIDTH, List, count_bytes};
use crate::vecs::CollectVec;

/// Where in `taken` this case's collections and opaque values are, for later ones to copy.
#[derive(Default)]
pub(crate) struct Echoes {
    lists: Vec<(&'static str, Vec<usize>)>,
    pub blobs: Vec<(&'static str, Range<usize>)>,
}

impl Echoes {
    pub fn clear(&mut self) {
        self.lists.clear();
        self.blobs.clear();
    }
}

/// For each item of an echo, the bytes that it copies, or `None` for a fresh item.
type Copies = Vec<Option<Range<usize>>>;

/// How the items of a collection come about.
enum Filling {
    /// Each on its own.
    Free,
    Echo(Copies),
    /// Half copy an earlier one.
    Repeats,
    /// In runs of equal ones, of about this length.
    Runs(usize),
    Slope,
}

impl Tape {
    pub(crate) fn read_count(&mut self) -> usize {
        Ints::all(COUNT_WIDTH, false).decode(self.next_bytes(COUNT_WIDTH)) as usize
    }

    pub(crate) fn record_count(&mut self, count: usize) {
        self.taken.extend_from_slice(&count_bytes(count));
    }

    /// Calls `item` once for each item of a collection.
    pub(crate) fn list(
        &mut self,
        lengths: Lengths,
        item_type: &'static str,
        item: &mut dyn FnMut(&mut Tape) -> Drawn<()>,
    ) -> Drawn<()> {
        let echoing = self.fresh && self.mix.echoes();
        self.recording |= echoing;
        let is_cheap = || item_type == type_name::<u8>() || item_type == type_name::<char>();
        let is_open = self.fresh && lengths.most.is_none();
        let stretch = if is_open && is_cheap() { self.mix.stretch(self.slot()) } else { None };
        let plan = if echoing && stretch.is_none() { self.plan_echo(item_type) } else { None };
        let count = match stretch.or(plan.as_ref().map(Vec::len)) {
            Some(count) => lengths.clamp(count),
            None if self.fresh => self.mix.length(lengths.least, lengths.most),
            // Every item takes a byte or more, so a few bytes can never ask for much work.
            None => lengths.clamp(self.read_count().min(self.ahead.len() - self.read)),
        };
        let pattern = match plan {
            Some(plan) => Filling::Echo(plan),
            None if self.fresh => self.choose_pattern(count, item_type),
            None => Filling::Free,
        };
        self.recording |= !matches!(pattern, Filling::Free);
        if !self.recording {
            for _ in 0..count {
                item(self)?;
            }
            self.recall_length(count);
            return Ok(());
        }

        self.record_count(count);
        let traced_at = self.trace.as_ref().map(|trace| trace.lists.len());
        let mood = self.mix.mood;
        let fences = self.items(count, &pattern, item);
        self.mix.mood = mood;
        let fences = fences?;
        self.recall_length(count);
        if let Some(position) = traced_at {
            let base = fences[0] - self.span_from(fences[0]).bytes.start;
            let fences = fences.iter().map(|fence| fence - base).collect_vec();
            let Lengths { least, most } = lengths;
            let list = List { argument: self.argument(), fences, least, most, item_type };
            self.trace.get_or_insert_default().lists.insert(position, list);
        }
        if echoing && count > 0 && stretch.is_none() {
            self.echoes.lists.push((item_type, fences));
        }
        Ok(())
    }

    /// The items would otherwise crowd the length out of what a later number may equal.
    fn recall_length(&mut self, count: usize) {
        self.mix.ints.push(count as u128);
    }

    /// A short collection has any pattern by chance. Long ones are rare, so most are given one.
    fn choose_pattern(&mut self, count: usize, item_type: &'static str) -> Filling {
        let is_text = item_type == type_name::<char>();
        let mix = &mut self.mix;
        let sixths = match count {
            _ if mix.is_opening() || mix.is_sloped() => 0,
            64.. => 4,
            16.. => 2,
            5.. if !is_text => 1,
            _ => 0,
        };
        if sixths == 0 || mix.rng.below(6) >= sixths {
            return if mix.echoes() && mix.rng.one_in(3) {
                Filling::Repeats
            } else {
                Filling::Free
            };
        }
        if mix.rng.one_in(2) {
            Filling::Slope
        } else {
            Filling::Runs(mix.rng.pick(&[4, count / 4 + 2, count, 8 * count]))
        }
    }

    /// Records the items. Gives where each starts in `taken`, and where the last one ends.
    fn items(
        &mut self,
        count: usize,
        pattern: &Filling,
        item: &mut dyn FnMut(&mut Tape) -> Drawn<()>,
    ) -> Drawn<Vec<usize>> {
        let (mut fences, was_stretched) = (vec![self.taken.len()], self.mix.is_stretched);
        for index in 0..count {
            let rng = &mut self.mix.rng;
            let earlier = |index: usize| Some(fences[index]..fences[index + 1]);
            let copy = match *pattern {
                Filling::Echo(ref plan) => plan.get(index).cloned().flatten(),
                Filling::Repeats if index > 0 && rng.one_in(2) => earlier(rng.below(index)),
                Filling::Runs(length) if index > 0 && !rng.one_in(length) => earlier(index - 1),
                Filling::Slope => {
                    if index == 0 {
                        self.mix.start_slope(count)
                    } else {
                        self.mix.climb()
                    }
                    None
                }
                _ => None,
            };
            // An item that holds a very long collection is not multiplied.
            match copy.filter(|_| self.mix.is_stretched == was_stretched) {
                Some(bytes) => self.replaying(self.taken[bytes].to_vec(), &mut *item)?,
                None => item(self)?,
            }
            fences.push(self.taken.len());
        }
        Ok(fences)
    }

    /// An earlier collection with the same type of item, as it is or slightly changed.
    fn plan_echo(&mut self, item_type: &'static str) -> Option<Copies> {
        let rng = &mut self.mix.rng;
        let recent = self.echoes.lists.iter().rev().take(16);
        let mut alike = recent.filter(|list| list.0 == item_type);
        let (_, fences) = alike.find(|_| !rng.one_in(5))?;
        if self.mix.room() == 0 {
            return None;
        }
        self.mix.held += fences.len() / 2;
        let mut plan: Copies = fences.windows(2).map(|pair| Some(pair[0]..pair[1])).collect_vec();
        let rng = &mut self.mix.rng;
        for _ in 0..rng.pick(&[0, 1, 1, 1, 2, 3]) {
            edit(&mut plan, rng);
        }
        Some(plan)
    }
}

fn edit(plan: &mut Copies, rng: &mut Rng) {
    let Some(last) = plan.len().checked_sub(1) else { return plan.push(None) };
    let anywhere = rng.below(plan.len());
    let at = rng.pick(&[0, last, anywhere, anywhere]);
    match rng.below(9) {
        0 | 1 => drop(plan.remove(at)),
        2 => plan[at] = None,
        3 => plan.insert(at + rng.below(2), None),
        4 => plan.insert(at, plan[at].clone()),
        5 => plan.swap(at, at.saturating_sub(1)),
        6 => plan.truncate(anywhere + 1),
        7 => drop(plan.drain(..anywhere)),
        _ => plan.reverse(),
    }
}
