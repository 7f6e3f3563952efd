//! Edits that aim at a size or at a comparison.

use std::collections::BTreeSet;

use oracle_core::__cli::Leaf;
use oracle_driver::wire::Operands;

use super::characters::CHARACTERS;
use super::edit::{MOST_STATEMENTS, length};
use super::generate::{Generator, is_same_kind};
use super::program::{Program, Statement, Value, is_large};
use crate::diff::calls::shape::{Extent, Shape};

const LONGEST_TEXT: usize = 1 << 22;
const LONGEST_LIST: usize = 1 << 16;

fn can_grow(shape: &Shape) -> bool {
    match shape {
        Shape::Leaf(leaf, extent) => matches!(leaf, Leaf::Text { .. }) && *extent == Extent::Any,
        Shape::List(item, length) => length.is_none() && item.variables().is_empty(),
        _ => false,
    }
}

impl Generator<'_> {
    /// With one text or list far longer, or one call made many times. `turn` counts the times that it is asked.
    pub fn enlarge(&mut self, parent: &Program, turn: usize) -> Program {
        let mut program = parent.clone();
        self.begin(Vec::new());
        let known = self
            .lengths
            .get(self.values.below(self.lengths.len()))
            .copied()
            .filter(|_| turn.is_multiple_of(2));
        let size = known.unwrap_or(1 << (4 + turn / 2 % 17))
            + self.pick(&[1, 1, 1, 0, 2, 100]).unwrap_or(1);
        let (nodes, at) =
            (self.nodes(parent, &|shape, _| can_grow(shape)), self.values.below(parent.0.len()));
        let repeats = parent.0.get(at).filter(|it| {
            self.plan.calls[it.call].takes_variables && (nodes.is_empty() || size < MOST_STATEMENTS)
        });
        match (repeats, self.pick(&nodes)) {
            (Some(statement), _) => {
                let (size, is_rising) =
                    (if size < MOST_STATEMENTS { size } else { size % 70 }, self.one_in(2));
                self.insert(&mut program, at, |it| {
                    for step in 0..size {
                        let mut copy = Program(vec![statement.clone()]);
                        match is_rising {
                            true => copy.0[0].each_node(it.plan, &mut |_, value| {
                                if let Value::Leaf(leaf) = value {
                                    leaf.set_int(step as u128);
                                }
                                true
                            }),
                            false => it.edit_a_leaf(&mut copy),
                        }
                        it.splice(copy, (0, 0));
                    }
                });
            }
            (_, Some(((at, place), shape, value))) => {
                let resized = self.resized(shape, value, size);
                program.0[at].set(self.plan, place, resized);
            }
            _ => {}
        }
        program
    }

    /// What chance is slow to come to: each value of a byte, each kind of character, the odd floats,
    /// and each of the lengths that the change may be about. Of a text, it takes the first `bytes` in turn.
    pub fn sweep(&mut self, parent: &Program, bytes: usize) -> Vec<Program> {
        let (at, mut programs) = (parent.0.len() - 1, Vec::new());
        let mut with = |place: usize, value: Value| {
            let mut program = parent.clone();
            program.0[at].set(self.plan, place, value);
            programs.push(program);
        };
        let (plan, mut sized) = (self.plan, Vec::new());
        for (place, (shape, value)) in parent.0[at].nodes(plan).into_iter().enumerate().take(4) {
            match (shape, value) {
                (_, Value::Leaf(leaf @ Leaf::Int { bytes: 1, .. })) => (0..256).for_each(|int| {
                    let mut leaf = leaf.clone();
                    leaf.set_int(int);
                    with(place, Value::Leaf(leaf));
                }),
                (_, &Value::Leaf(Leaf::Float { is_single, .. })) => {
                    for value in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0] {
                        with(place, Value::Leaf(Leaf::Float { is_single, value }));
                    }
                }
                (
                    Shape::Leaf(_, Extent::Char | Extent::Any),
                    &Value::Leaf(Leaf::Text { is_utf8, ref value }),
                ) if value.is_ascii() || !is_utf8 => {
                    let rest = value.get(1..).unwrap_or_default();
                    for at in 0..value.len().clamp(1, bytes) {
                        let (before, after) =
                            (&value[..at], value.get(at + 1..).unwrap_or_default());
                        for byte in 0..=if is_utf8 { 0x7f } else { 0xff } {
                            let value = [before, &[byte], after].concat();
                            with(place, Value::Leaf(Leaf::Text { is_utf8, value }));
                        }
                    }
                    for it in CHARACTERS.iter().filter(|_| is_utf8) {
                        for text in [format!("{it}a"), format!("a{it}")] {
                            let value = [text.as_bytes(), rest].concat();
                            with(place, Value::Leaf(Leaf::Text { is_utf8, value }));
                        }
                    }
                }
                _ => {}
            }
            sized.extend(can_grow(shape).then_some((place, shape, value)));
        }
        let lengths =
            BTreeSet::from_iter(self.lengths.iter().copied().filter(|&it| it > MOST_STATEMENTS));
        for ((place, shape, value), length) in
            sized.into_iter().flat_map(|it| lengths.iter().take(4).map(move |length| (it, length)))
        {
            for more in [1, 1, 8] {
                let mut program = parent.clone();
                program.0[at].set(plan, place, self.resized(shape, value, length + more));
                programs.push(program);
            }
        }
        programs
    }

    fn resized(&mut self, shape: &Shape, value: &Value, size: usize) -> Value {
        match (shape, value) {
            (_, &Value::Leaf(Leaf::Text { is_utf8, ref value })) => {
                let (size, mut unit) = (
                    size.min(LONGEST_TEXT),
                    Vec::from_iter(value.iter().copied().filter(|it| !is_utf8 || it.is_ascii())),
                );
                let (start, mut value) = (self.values.below(unit.len()), Vec::new());
                match self.values.below(3) {
                    _ if unit.is_empty() => unit.push(b'a'),
                    0 if !is_utf8 => {
                        unit = (0..size.min(8191)).map(|_| self.values.below(256) as u8).collect()
                    }
                    // One byte grows, so that the text keeps its form.
                    1 if size > unit.len() => {
                        value =
                            [&unit[..start], &vec![unit[start]; size - unit.len()], &unit[start..]]
                                .concat();
                    }
                    _ => {}
                }
                value.extend(unit.repeat((size - value.len()).div_ceil(unit.len())));
                value.truncate(size);
                Value::Leaf(Leaf::Text { is_utf8, value })
            }
            (Shape::List(item, _), Value::List(items)) => {
                let mut unit = if self.one_in(2) { items.clone() } else { Vec::new() };
                unit.extend((0..1 + self.values.below(4)).map(|_| self.value(item, 0)));
                Value::List(unit.into_iter().cycle().take(size.min(LONGEST_LIST)).collect())
            }
            _ => value.clone(),
        }
    }

    /// Copies of `parent` in which a comparison that it made may go the other way.
    pub fn satisfy(&mut self, parent: &Program, pair: &Operands) -> Vec<Program> {
        let nodes = self.nodes(parent, &|_, value| matches!(value, Value::Leaf(_)));
        let leaves: Vec<_> = nodes
            .iter()
            .filter_map(|it| if let Value::Leaf(leaf) = it.2 { Some(leaf.clone()) } else { None })
            .collect();
        let ([first, second], mut programs) = (&pair.both, Vec::new());
        for both in [[&second[..], first], [first, second]]
            .into_iter()
            .take(if pair.is_first_constant { 1 } else { 2 })
        {
            for edited in self.values.replace(&leaves, both, pair.are_numbers) {
                let mut program = parent.clone();
                for ((node, old), new) in
                    nodes.iter().zip(&leaves).zip(edited).filter(|it| *it.0.1 != it.1)
                {
                    debug_assert!(is_same_kind(old, &new));
                    self.set_leaf(&mut program, node.0, node.1, new);
                }
                programs.push(program);
            }
            // The number may be a length.
            let [from, to] = both.map(|it| it.try_into().map_or(0, u64::from_le_bytes) as usize);
            let sized =
                self.nodes(parent, &|shape, value| can_grow(shape) && length(value) == Some(from));
            if let Some(((at, place), shape, value)) =
                self.pick(&sized).filter(|_| pair.are_numbers && (8..LONGEST_TEXT).contains(&to))
            {
                for size in [to, to + 1] {
                    let mut program = parent.clone();
                    program.0[at].set(self.plan, place, self.resized(shape, value, size));
                    programs.push(program);
                }
            }
        }
        programs
    }

    /// Makes the large numbers of a statement small.
    pub fn tame(&mut self, statement: &mut Statement, limit: u128) {
        statement.each_node(self.plan, &mut |_, value| {
            match (is_large(value, limit), value) {
                (true, Value::Leaf(Leaf::Float { value, .. })) => {
                    *value = self.values.below(64) as f64 / 4.0
                }
                (true, Value::Leaf(leaf @ Leaf::Int { .. })) => {
                    leaf.set_int(self.values.below(64) as u128)
                }
                _ => {}
            }
            true
        });
    }
}
