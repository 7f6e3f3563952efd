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

struct Plan {
    count: usize,
    filling: Filling,
    may_be_echoed: bool,
}

enum Item {
    Fresh,
    /// A copy of these bytes of an earlier collection.
    Echo(Range<usize>),
    /// A copy of the item at this place in its own.
    Repeat(usize),
}

#[inline(always)]
fn sixteen(bytes: &mut [u8], at: usize) -> &mut [u8; 16] {
    bytes[at..].first_chunk_mut().expect("there is room for one more of any width")
}

impl Tape {
    pub(crate) fn read_count(&mut self) -> usize {
        match *self.next_bytes(COUNT_WIDTH) {
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]) as usize,
            ref cut_short => Ints::all(COUNT_WIDTH, false).decode(cut_short) as usize,
        }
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
        let Plan { count, filling, may_be_echoed } = self.plan(lengths, item_type);
        self.recording |= !matches!(filling, Filling::Free);
        if !self.recording {
            let mut left = count;
            while left > 0 {
                item(self)?;
                left -= 1;
            }
            self.recall_length(count);
            return Ok(());
        }

        self.record_count(count);
        let traced_at = self.trace.as_ref().map(|trace| trace.lists.len());
        let mood = self.mix.mood;
        let fences = self.items(count, &filling, item);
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
        if may_be_echoed {
            self.echoes.lists.push((item_type, fences));
        }
        Ok(())
    }

    /// The same collection as [`list`](Self::list) makes of integers, as their bytes on the tape. These
    /// are the commonest items, and in bulk they take a fraction of the time.
    pub(crate) fn int_list(
        &mut self,
        lengths: Lengths,
        item_type: &'static str,
        ints: &Ints,
    ) -> Drawn<&[u8]> {
        if self.trace.is_some() {
            let start = self.taken.len() + COUNT_WIDTH;
            self.list(lengths, item_type, &mut |tape| Ok(_ = tape.int(ints)))?;
            return Ok(&self.taken[start..]);
        }
        let Plan { count, filling, may_be_echoed } = self.plan(lengths, item_type);
        let (mut bytes, width) = (std::mem::take(&mut self.scratch), ints.width);
        bytes.clear();
        if !self.fresh {
            bytes.extend_from_slice(self.next_bytes(count * width));
        }
        // Each value is written whole, and the next then overwrites what is beyond its width.
        bytes.resize(count * width + 16, 0);
        let mood = self.mix.mood;
        if self.fresh {
            self.fill_ints(&mut bytes, count, &filling, ints);
        } else if ints.span != Ints::all(width, false).span {
            for item in bytes[..count * width].chunks_exact_mut(width) {
                item.copy_from_slice(&ints.decode(item).to_le_bytes()[..width]);
            }
        }
        self.mix.mood = mood;
        bytes.truncate(count * width);
        self.recall_length(count);
        if self.recording {
            self.record_count(count);
            let start = self.taken.len();
            self.taken.extend_from_slice(&bytes);
            if may_be_echoed {
                let fences = (0..count + 1).map(|index| start + index * width).collect();
                self.echoes.lists.push((item_type, fences));
            }
        }
        self.scratch = bytes;
        Ok(&self.scratch)
    }

    fn fill_ints(&mut self, bytes: &mut [u8], count: usize, filling: &Filling, ints: &Ints) {
        let (mut index, width) = (0, ints.width);
        while index < count {
            let value = match self.choose_item(filling, index, count) {
                Item::Fresh => self.mix.int_in_a_loop(ints),
                Item::Echo(earlier) => ints.decode(&self.taken[earlier]),
                Item::Repeat(earlier) => u128::from_le_bytes(*sixteen(bytes, earlier * width)),
            };
            *sixteen(bytes, index * width) = value.to_le_bytes();
            index += 1;
        }
    }

    fn plan(&mut self, lengths: Lengths, item_type: &'static str) -> Plan {
        if !self.fresh {
            // Every item takes a byte or more, so a few bytes can never ask for much work.
            let count = lengths.clamp(self.read_count().min(self.ahead.len() - self.read));
            return Plan { count, filling: Filling::Free, may_be_echoed: false };
        }
        let echoing = self.mix.echoes();
        self.recording |= echoing;
        let is_cheap = || item_type == type_name::<u8>() || item_type == type_name::<char>();
        let is_open = lengths.most.is_none();
        let stretch = if is_open && is_cheap() { self.mix.stretch(self.slot()) } else { None };
        let echoing = echoing && stretch.is_none();
        let echo = if echoing { self.plan_echo(item_type) } else { None };
        let count = match (stretch, &echo) {
            (Some(count), _) => lengths.clamp(count),
            (_, Some(copies)) => lengths.clamp(copies.len()),
            _ => self.mix.length(lengths.least, lengths.most),
        };
        let filling = match echo {
            Some(copies) => Filling::Echo(copies),
            None => self.choose_pattern(count, item_type),
        };
        Plan { count, filling, may_be_echoed: echoing && count > 0 }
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

    #[inline(always)]
    fn choose_item(&mut self, filling: &Filling, index: usize, count: usize) -> Item {
        let rng = &mut self.mix.rng;
        match *filling {
            Filling::Echo(ref copies) => match copies.get(index) {
                Some(Some(bytes)) => Item::Echo(bytes.start..bytes.end),
                _ => Item::Fresh,
            },
            Filling::Repeats if index > 0 && rng.one_in(2) => Item::Repeat(rng.below(index)),
            Filling::Runs(length) if index > 0 && !rng.one_in(length) => Item::Repeat(index - 1),
            Filling::Slope => {
                if index == 0 {
                    self.mix.start_slope(count)
                } else {
                    self.mix.climb()
                }
                Item::Fresh
            }
            _ => Item::Fresh,
        }
    }

    /// Records the items. Gives where each starts in `taken`, and where the last one ends.
    fn items(
        &mut self,
        count: usize,
        filling: &Filling,
        item: &mut dyn FnMut(&mut Tape) -> Drawn<()>,
    ) -> Drawn<Vec<usize>> {
        let (mut fences, was_stretched) = (Vec::with_capacity(count + 1), self.mix.is_stretched);
        fences.push(self.taken.len());
        while fences.len() <= count {
            let copy = match self.choose_item(filling, fences.len() - 1, count) {
                Item::Fresh => None,
                Item::Echo(bytes) => Some(bytes),
                Item::Repeat(index) => Some(fences[index]..fences[index + 1]),
            };
            match copy {
                // An item that holds a very long collection is not multiplied.
                Some(bytes) if self.mix.is_stretched == was_stretched => {
                    let mut copy = std::mem::take(&mut self.ahead);
                    self.taken[bytes].clone_into(&mut copy);
                    self.replaying(copy, &mut *item)?;
                }
                _ => item(self)?,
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
