//! Finds what a Rust type drops from a value as it reads it, which would never be compared.
//!
//! serde says nothing when a set drops a repeat, or a tagged enum a field, and an output need not
//! have `Serialize`. So the value is read again with the doubtful part changed. If the result is the
//! same, that part was lost.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ptr;

use serde_core::de::Error as _;
use serde_core::de::value::Error;

use super::{Datum, SOME, parse};

/// How many repeats are tried in one collection. They all meet the same fate.
const REPEATS_TRIED: usize = 3;

/// After this many tries in one value, maps with the same keys are taken to be alike.
const TRIES_BY_TAG: usize = 256;

/// Why the reader can't vouch for a part of a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Doubt {
    /// It went into a type that is named as a set or a map.
    Keyed,
    /// It went into another collection that is no `Vec`.
    Collected,
    /// serde holds it without a type, as for `tag`, `untagged` and `flatten`.
    Buffered,
}

pub(super) type Doubts = HashMap<*const Datum, Doubt>;

/// A change to one part of a value.
#[derive(Clone, Copy)]
pub(super) enum Alteration<'a> {
    /// Of an item, or of an entry by its key.
    Omit(&'a Datum),
    Replace(&'a Datum, &'a Datum),
}

pub(super) struct LossSearch<'a> {
    pub doubts: Doubts,
    /// Whether the Rust value is the same after an edit.
    pub is_unseen: &'a dyn Fn(Alteration) -> bool,
    /// Each try reads the whole value, so one stands for all at its place in a list's items.
    pub tried: HashSet<u64>,
}

impl LossSearch<'_> {
    /// The first loss in `datum`. `place` is a hash of the way to it.
    #[inline]
    pub fn loss(&mut self, datum: &Datum, place: u64) -> Result<(), Error> {
        match datum {
            Datum::List(items) => {
                self.repeat(datum, items.iter().collect(), place)?;
                let may_be_tuple = self.doubt(datum) == Some(Doubt::Buffered) && items.len() <= 16;
                items.iter().enumerate().try_for_each(|(index, item)| {
                    self.loss(item, hash((place, may_be_tuple.then_some(index))))
                })
            }
            Datum::Map(entries) => {
                self.repeat(datum, entries.iter().map(|entry| &entry.0).collect(), place)?;
                // Any text may be the tag that tells variants with the same fields apart.
                let has_time = self.tried.len() < TRIES_BY_TAG;
                let text = |entry: &(Datum, Datum)| {
                    hash((entry.0.text(), entry.1.text().filter(|_| has_time)))
                };
                let shape = entries.iter().map(text).fold(0, u64::wrapping_add);
                entries.iter().try_for_each(|(key, value)| {
                    let place = hash((place, shape, key.text()));
                    self.field(key, value, place)?;
                    self.loss(key, hash((place, "key")))?;
                    self.loss(value, place)
                })
            }
            Datum::Unsigned(int) => self.rounding(datum, *int, place),
            Datum::Negative(int) => self.rounding(datum, int.unsigned_abs(), place),
            _ => Ok(()),
        }
    }

    #[inline]
    fn doubt(&self, datum: &Datum) -> Option<Doubt> {
        self.doubts.get(&ptr::from_ref(datum)).copied()
    }

    #[inline]
    fn is_due(&mut self, datum: &Datum, trial: impl Hash) -> bool {
        self.doubt(datum) == Some(Doubt::Buffered) && self.tried.insert(hash(trial))
    }

    /// `members` are a list's items or a map's keys.
    #[inline]
    fn repeat(&mut self, whole: &Datum, members: Vec<&Datum>, place: u64) -> Result<(), Error> {
        let Some(doubt) = self.doubt(whole) else { return Ok(()) };
        let (is_map, mut seen) = (matches!(whole, Datum::Map(_)), HashMap::new());
        let pairs = members.into_iter().filter_map(|member| {
            let spelled = member.text().filter(|_| is_map).and_then(|key| parse(key).ok());
            Some((seen.insert(likeness(spelled.as_ref().unwrap_or(member)), member)?, member))
        });
        for (first, second) in pairs.take(REPEATS_TRIED) {
            let is_exact = first.to_string() == second.to_string();
            if is_exact && doubt != Doubt::Keyed && !self.tried.insert(hash((place, "repeat"))) {
                continue;
            }
            // A hand-written `Debug` may show nothing of the collection.
            let is_shown = || {
                let empty = if is_map { Datum::Map(Vec::new()) } else { Datum::List(Vec::new()) };
                (is_exact && doubt == Doubt::Keyed)
                    || !(self.is_unseen)(Alteration::Replace(whole, &empty))
            };
            if [first, second].iter().any(|it| (self.is_unseen)(Alteration::Omit(it))) && is_shown()
            {
                let noun = if is_map { "key" } else { "item" };
                return Err(Error::custom(format_args!("it repeats the {noun} {second}")));
            }
        }
        Ok(())
    }

    /// A field that is read refuses a value of another kind, or shows it.
    #[inline]
    fn field(&mut self, key: &Datum, value: &Datum, place: u64) -> Result<(), Error> {
        let other = value.text().map_or(Datum::Text("\0".into()), |_| Datum::Bool(true));
        if self.is_due(value, (place, "field"))
            && (self.is_unseen)(Alteration::Replace(value, &other))
        {
            return Err(Error::custom(format_args!(
                "it has a field that the Rust type lacks, {key}"
            )));
        }
        Ok(())
    }

    #[inline]
    fn rounding(&mut self, int: &Datum, magnitude: u128, place: u64) -> Result<(), Error> {
        let rounded = magnitude as f64 as u128;
        if rounded == magnitude || !self.is_due(int, (place, "rounding")) {
            return Ok(());
        }
        let near = match int {
            Datum::Negative(int) => Datum::Negative(*int as f64 as i128),
            _ => Datum::Unsigned(rounded),
        };
        let is_unseen = |other| (self.is_unseen)(Alteration::Replace(int, other));
        if is_unseen(&near) && !is_unseen(&Datum::Unsigned(0)) {
            return Err(Error::custom(format_args!("no float is exactly {int}")));
        }
        Ok(())
    }
}

/// The same for values that some type reads alike: `1` and `1.0`, or lists in two orders.
#[inline]
fn likeness(datum: &Datum) -> u64 {
    match datum {
        Datum::List(items) => hash(items.iter().map(likeness).fold(1, u64::wrapping_add)),
        Datum::Map(entries) => match &entries[..] {
            [(key, value)] if key.text() == Some(SOME) => likeness(value),
            entries => {
                let given = entries.iter().filter(|entry| !matches!(entry.1, Datum::Null));
                let each = given.map(|(key, value)| hash((likeness(key), likeness(value))));
                each.fold(2, u64::wrapping_add)
            }
        },
        Datum::Float(float) if float.fract() == 0.0 => hash(format!("{:.0}", float + 0.0)),
        Datum::Float(float) => hash((*float as f32).to_bits()),
        other => hash(other.to_string()),
    }
}

#[inline]
fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
