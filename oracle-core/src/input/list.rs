//! Collections on the tape: a count, then the items. Fresh ones may echo earlier ones.

use std::ops::Range;

use super::ints::Ints;
use super::rng::Rng;
use super::trace::{COUNT_WIDTH, List};
use super::{Drawn, Tape};

/// The most items in one generated collection.
pub(crate) const MAX_LENGTH: usize = 1 << 24;

/// The lengths that a collection may have.
#[derive(Clone, Copy, Debug)]
pub struct Lengths {
    pub(crate) least: usize,
    pub(crate) most: Option<usize>,
}

impl Lengths {
    /// No bound: the size of the case decides.
    pub const ANY: Lengths = Lengths { least: 0, most: None };

    pub(crate) fn exactly(length: usize) -> Lengths {
        Lengths { least: length, most: Some(length) }
    }

    fn clamp(&self, length: usize) -> usize {
        length.clamp(self.least, self.most.unwrap_or(MAX_LENGTH))
    }
}

/// Where in `taken` this case's collections and opaque values are, for later ones to copy.
#[derive(Default)]
pub(super) struct Echoes {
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
type Plan = Vec<Option<Range<usize>>>;

impl Tape {
    pub(super) fn read_count(&mut self) -> usize {
        Ints::all(COUNT_WIDTH, false).decode(self.next_bytes(COUNT_WIDTH)) as usize
    }

    pub(super) fn record_count(&mut self, count: usize) {
        self.taken.extend_from_slice(&(count as u32).to_le_bytes());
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
        let plan = if echoing { self.plan_echo(item_type) } else { None };
        let count = match &plan {
            Some(plan) => lengths.clamp(plan.len()),
            None if self.fresh => self.mix.length(lengths.least, lengths.most),
            // Every item takes a byte or more, so a few bytes can never ask for much work.
            None => lengths.clamp(self.read_count().min(self.ahead.len() - self.read)),
        };
        if !self.recording {
            for _ in 0..count {
                item(self)?;
            }
            return Ok(());
        }

        self.record_count(count);
        let traced_at = self.trace.as_ref().map(|trace| trace.lists.len());
        let repeats = echoing && plan.is_none() && self.mix.rng.one_in(3);
        let mut fences = vec![self.taken.len()];
        for index in 0..count {
            let copy = match &plan {
                Some(plan) => plan.get(index).cloned().flatten(),
                None if repeats && index > 0 && self.mix.rng.one_in(2) => {
                    let earlier = self.mix.rng.below(index);
                    Some(fences[earlier]..fences[earlier + 1])
                }
                None => None,
            };
            match copy {
                Some(bytes) => self.replay_item(bytes, item)?,
                None => item(self)?,
            }
            fences.push(self.taken.len());
        }
        if let Some(position) = traced_at {
            let base = fences[0] - self.span_from(fences[0]).bytes.start;
            let fences = fences.iter().map(|fence| fence - base).collect();
            let list = List { argument: self.argument(), fences, least: lengths.least, item_type };
            self.trace.get_or_insert_default().lists.insert(position, list);
        }
        if echoing && count > 0 {
            self.echoes.lists.push((item_type, fences));
        }
        Ok(())
    }

    fn replay_item(
        &mut self,
        bytes: Range<usize>,
        item: &mut dyn FnMut(&mut Tape) -> Drawn<()>,
    ) -> Drawn<()> {
        self.ahead.clear();
        self.ahead.extend_from_slice(&self.taken[bytes]);
        self.read = 0;
        self.fresh = false;
        let drawn = item(self);
        self.fresh = true;
        drawn
    }

    /// An earlier collection with the same type of item, as it is or slightly changed.
    fn plan_echo(&mut self, item_type: &'static str) -> Option<Plan> {
        let rng = &mut self.mix.rng;
        let recent = self.echoes.lists.iter().rev().take(16);
        let mut alike = recent.filter(|list| list.0 == item_type);
        let (_, fences) = alike.find(|_| !rng.one_in(5))?;
        if self.mix.room() == 0 {
            return None;
        }
        self.mix.held += fences.len() / 2;
        let mut plan: Plan = fences.windows(2).map(|pair| Some(pair[0]..pair[1])).collect();
        let rng = &mut self.mix.rng;
        for _ in 0..rng.pick(&[0, 1, 1, 1, 2, 3]) {
            edit(&mut plan, rng);
        }
        Some(plan)
    }
}

fn edit(plan: &mut Plan, rng: &mut Rng) {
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
