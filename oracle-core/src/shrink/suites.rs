//! The reducer against minima that are worked out by hand.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use super::{Reducer, Target};
use crate::generate::argument::Argument;
use crate::generate::lengths::Lengths;
use crate::generate::tape::native::Native;
use crate::generate::tape::opaque::opaque;
use crate::generate::tape::strategy::strategy;
use crate::generate::tape::{Memo, Tape};
use crate::generate::trace::Trace;
use crate::generate::{Drawn, Part, Recipe};
use crate::prelude::*;

/// A way of failing, with the bounds that go with it.
#[derive(Clone, Copy, Debug, Arbitrary)]
enum Failure {
    LargeItem(u16),
    LowNumber(i32),
    LargeFloat(u16),
    Fraction,
    LargeSum(u8),
    LongNested(u8),
    Unsorted,
    EqualPair(u8),
    Gap(u8),
    Letters(u8),
    LargeValue(u8),
    LargeField(u16),
    LargeLeaf(u8),
    LongName(u8),
    EqualTags(u8),
    InRange(u8),
    LongPayload(u8),
}

#[derive(Debug, Arbitrary)]
struct Order {
    is_urgent: bool,
    amounts: Vec<u16>,
    note: Option<u8>,
}

#[derive(Debug, PartialEq, Arbitrary)]
struct Tag {
    id: u8,
    name: String,
}

#[derive(Debug, Arbitrary)]
enum Tree {
    Leaf(u8),
    Pair(Box<Tree>, Box<Tree>),
}

impl Tree {
    fn largest(&self) -> u8 {
        match self {
            Tree::Leaf(leaf) => *leaf,
            Tree::Pair(left, right) => left.largest().max(right.largest()),
        }
    }
}

struct Failing<'a, T> {
    tape: Tape,
    draw: fn(&mut Tape) -> Drawn<T>,
    fails: &'a dyn Fn(&T) -> bool,
    held: Option<T>,
    /// The text of each input that was run, and of the last that was called an improvement.
    run: BTreeSet<String>,
    improved: String,
}

impl<T: Debug> Failing<'_, T> {
    fn open(&mut self, recipe: Recipe) -> Option<(Vec<Part>, Trace)> {
        self.tape.start(&recipe, true);
        self.tape.generates();
        self.held = Some((self.draw)(&mut self.tape).ok()?);
        Some(self.tape.finish())
    }

    fn text(&self) -> String {
        self.held.iter().map(|held| format!("{held:?}")).collect()
    }

    fn is_failing(&self) -> bool {
        self.held.as_ref().is_some_and(self.fails)
    }
}

impl<T: Debug> Target for Failing<'_, T> {
    fn decode(&mut self, parts: Vec<Part>) -> Option<(Vec<Part>, Trace)> {
        self.open(Recipe::Parts(parts.into()))
    }

    fn texts(&mut self) -> Vec<String> {
        vec![self.text()]
    }

    fn fails(&mut self) -> bool {
        self.run.insert(self.text()).then_some(()).expect("no input is run twice");
        self.is_failing()
    }

    fn improved(&mut self, _: &[Part]) {
        self.improved = self.text();
    }
}

/// What the first failing case of a seed shrinks to, by the reducer's account and by its target's.
fn shrunk<T: Debug + 'static>(
    seed: u8,
    draw: fn(&mut Tape) -> Drawn<T>,
    fails: impl Fn(&T) -> bool,
) -> [String; 2] {
    let tape = Tape::new(seed.into(), [Memo::new(&Argument::plain::<T>("input"))].into());
    let (run, improved) = Default::default();
    let mut target = Failing { tape, draw, fails: &fails, held: None, run, improved };
    let start = (100..400).find_map(|case| {
        let (parts, _) = target.open(Recipe::Fresh(case))?;
        (target.is_failing() && target.text().len() < 300).then_some(parts)
    });
    let start = start.unwrap_or_else(|| crate::skip("no case fails"));
    target.improved = target.text();
    let mut reducer = Reducer::new(target, start).expect("it has been decoded");
    reducer.reduce();
    let best = reducer.best().to_vec();
    let target = reducer.target();
    target.decode(best);
    [target.text(), target.improved.clone()]
}

fn native<T: Native>(tape: &mut Tape) -> Drawn<T> {
    T::draw(tape, Lengths::ANY)
}

fn derived<T: Debug + for<'a> Arbitrary<'a>>(tape: &mut Tape) -> Drawn<T> {
    opaque(tape, &|data| data.arbitrary())
}

fn reducer(failure: Failure, seed: u8) -> [String; 2] {
    match failure {
        Failure::LargeItem(at) => {
            shrunk(seed, native::<Vec<u16>>, |xs| xs.iter().any(|x| *x >= at))
        }
        Failure::LowNumber(at) => shrunk(seed, native::<i32>, |x| *x <= at),
        Failure::LargeFloat(at) => shrunk(seed, native::<f64>, |x| *x >= at.into()),
        Failure::Fraction => shrunk(seed, native::<f64>, |x| x.is_finite() && x.fract() != 0.0),
        Failure::LargeSum(at) => shrunk(seed, native::<Vec<u8>>, |xs| {
            xs.iter().map(|x| u32::from(*x)).sum::<u32>() > 255 + u32::from(at / 2)
        }),
        Failure::LongNested(at) => {
            shrunk(seed, native::<Vec<Vec<i8>>>, |lists| lists.concat().len() > usize::from(at % 6))
        }
        Failure::Unsorted => shrunk(seed, native::<Vec<u32>>, |xs| !xs.is_sorted()),
        Failure::EqualPair(at) => {
            shrunk(seed, native::<(u32, u32)>, |(a, b)| a == b && *a >= at.into())
        }
        Failure::Gap(at) => shrunk(seed, native::<(u16, u16)>, |(a, b)| {
            a.checked_sub(*b) == Some(1) && *b >= at.into()
        }),
        Failure::Letters(at) => shrunk(seed, native::<String>, |text| {
            text.chars().collect::<BTreeSet<_>>().len() > usize::from(at % 4)
        }),
        Failure::LargeValue(at) => shrunk(seed, native::<BTreeMap<u8, Option<u8>>>, |map| {
            map.values().any(|value| *value >= Some(at))
        }),
        Failure::LargeField(at) => shrunk(seed, derived::<Order>, |order| {
            order.is_urgent && order.note.is_some() && order.amounts.iter().any(|x| *x >= at)
        }),
        Failure::LargeLeaf(at) => shrunk(seed, derived::<Tree>, |tree| tree.largest() >= at),
        Failure::LongName(at) => {
            shrunk(seed, derived::<Tag>, |tag| tag.name.chars().count() > usize::from(at % 3))
        }
        Failure::EqualTags(at) => shrunk(
            seed,
            |tape| Ok([derived::<Tag>(tape)?, derived(tape)?]),
            |[a, b]| a == b && a.id >= at,
        ),
        Failure::InRange(at) => shrunk(
            seed,
            |tape| strategy(tape, || prop::collection::vec(5..300_u16, 1..9)),
            |xs| xs.iter().any(|x| *x >= at.into()),
        ),
        Failure::LongPayload(at) => shrunk(seed, native::<(u8, Vec<u8>)>, |(length, payload)| {
            usize::from(*length) == payload.len() && *length > at % 3
        }),
    }
}

#[differential(reducer, cases = 150)]
fn minimum(failure: Failure, _seed: u8) -> [String; 2] {
    let text = match failure {
        Failure::LargeItem(at) => format!("[{at}]"),
        Failure::LowNumber(at) => at.min(0).to_string(),
        Failure::LargeFloat(at) => format!("{at}.0"),
        Failure::Fraction => "0.1".to_owned(),
        Failure::LargeSum(at) => format!("[{}, 255]", at / 2 + 1),
        Failure::LongNested(at) => format!("{:?}", [vec![0; usize::from(at % 6) + 1]]),
        Failure::Unsorted => "[1, 0]".to_owned(),
        Failure::EqualPair(at) => format!("({at}, {at})"),
        Failure::Gap(at) => format!("({}, {at})", u16::from(at) + 1),
        Failure::Letters(at) => format!("{:?}", &"abcd"[..=usize::from(at % 4)]),
        Failure::LargeValue(at) => format!("{{0: Some({at})}}"),
        Failure::LargeField(at) => {
            format!("{:?}", Order { is_urgent: true, amounts: vec![at], note: Some(0) })
        }
        Failure::LargeLeaf(at) => format!("Leaf({at})"),
        Failure::LongName(at) => {
            format!("{:?}", Tag { id: 0, name: "a".repeat(usize::from(at % 3) + 1) })
        }
        Failure::EqualTags(id) => format!("{:?}", [&Tag { id, name: String::new() }; 2]),
        Failure::InRange(at) => format!("[{}]", at.max(5)),
        Failure::LongPayload(at) => format!("{:?}", (at % 3 + 1, vec![0; usize::from(at % 3) + 1])),
    };
    [text.clone(), text]
}
