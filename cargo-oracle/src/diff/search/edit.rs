//! Programs from those that did something new.

use oracle_core::__cli::Leaf;

use super::characters::CHARACTERS;
use super::generate::{Generator, is_same_kind};
use super::program::{Program, Value, fit};
use crate::diff::calls::Call;
use crate::diff::calls::shape::Shape;

pub const MOST_STATEMENTS: usize = 300;

/// A statement, and a place among its nodes.
type Node = (usize, usize);

pub fn length(value: &Value) -> Option<usize> {
    match value {
        Value::Leaf(Leaf::Text { value, .. }) => Some(value.len()),
        Value::List(items) => Some(items.len()),
        _ => None,
    }
}

impl<'a> Generator<'a> {
    /// `donor` may give it values, and `target` is a call to add.
    pub fn edit(&mut self, parent: &Program, donor: &Program, target: usize) -> Program {
        // Most statements of a program have no part in what it did.
        let at = self.values.below(parent.0.len());
        let mut program = if self.one_in(3) {
            parent.slice(self.plan, parent.0[at].label, at + 1)
        } else {
            parent.clone()
        };
        self.begin(Vec::new());
        for _ in 0..self.pick(&[1, 1, 1, 2, 2, 3]).unwrap_or(1) {
            let (count, at) = (program.0.len(), self.values.below(program.0.len()));
            let has_variables = program
                .0
                .iter()
                .map(|it| it.call)
                .chain([target])
                .any(|it| self.plan.calls[it].takes_variables);
            match self.values.below(if has_variables { 32 } else { 20 }) {
                _ if count == 0 => break,
                ..12 => self.edit_a_leaf(&mut program),
                12..16 => self.cross(&mut program, donor),
                16..20 => self.redraw(&mut program),
                20..24 => self.insert(&mut program, at + 1, Self::follow),
                24 | 25 => self.insert(&mut program, count, Self::follow),
                26..29 => self.insert(&mut program, count, |it| _ = it.add(target, None, 2)),
                29 if self.one_in(2) => {
                    let others = self.alike(program.0[at].call);
                    program.0[at].call = self.pick(&others).unwrap_or(program.0[at].call);
                }
                29 => drop(program.0.remove(at)),
                _ => {
                    let mut copy = Program(vec![program.0[at].clone()]);
                    self.edit_a_leaf(&mut copy);
                    let place = at + 1 + self.values.below(count - at);
                    self.insert(&mut program, place, |it| _ = it.splice(copy, (0, 0)));
                }
            }
        }
        program.0.truncate(MOST_STATEMENTS);
        program
    }

    /// The other calls that can take the same arguments, and that are targets or give the same types.
    pub fn alike(&self, call: usize) -> Vec<usize> {
        let calls = &self.plan.calls;
        let fits = |a: &Shape, b: &Shape| {
            a == b
                || matches!((a, b), (Shape::Variable { ty: a, .. }, Shape::Variable { ty: b, .. }) if a == b)
        };
        let is_alike = |&at: &usize| {
            let (ours, theirs) = (&calls[call], &calls[at]);
            let types = |it: &Call| it.parts.iter().map(|it| it.ty).collect::<Vec<_>>();
            ours.parameters.len() == theirs.parameters.len()
                && ours.parameters.iter().zip(&theirs.parameters).all(|(a, b)| fits(&a.1, &b.1))
                && (theirs.is_target || types(ours) == types(theirs))
        };
        (0..calls.len()).filter(|&at| at != call && self.is_usable[at]).filter(is_alike).collect()
    }

    pub(super) fn insert(&mut self, program: &mut Program, at: usize, add: impl FnOnce(&mut Self)) {
        let rest = program.0.split_off(at);
        self.begin(std::mem::take(&mut program.0));
        add(self);
        program.0 = std::mem::take(&mut self.made);
        program.0.extend(rest);
    }

    pub(super) fn nodes<'p>(
        &self,
        program: &'p Program,
        is_wanted: &dyn Fn(&Shape, &Value) -> bool,
    ) -> Vec<(Node, &'a Shape, &'p Value)> {
        let mut found = Vec::new();
        for (at, statement) in program.0.iter().enumerate() {
            let nodes = statement.nodes(self.plan).into_iter().enumerate();
            found.extend(
                nodes
                    .filter(|(_, it)| is_wanted(it.0, it.1))
                    .map(|(place, it)| ((at, place), it.0, it.1)),
            );
        }
        found
    }

    pub(super) fn set_leaf(
        &self,
        program: &mut Program,
        (at, place): Node,
        shape: &Shape,
        mut leaf: Leaf,
    ) {
        if let Shape::Leaf(_, extent) = shape {
            fit(&mut leaf, *extent);
        }
        program.0[at].set(self.plan, place, Value::Leaf(leaf));
    }

    pub(super) fn edit_a_leaf(&mut self, program: &mut Program) {
        let leaves = self.nodes(program, &|shape, _| matches!(shape, Shape::Leaf(..)));
        // There is more to a text than to a number.
        let [first, second, other] = [(); 3].map(|()| self.pick(&leaves));
        let chosen = first.filter(|it| length(it.2).is_some()).or(second);
        let Some((node, shape, Value::Leaf(leaf))) = chosen else { return self.redraw(program) };
        if let Some(encoded) = self.encoded(leaf, 12) {
            return self.set_leaf(program, node, shape, encoded);
        }
        let other = other.and_then(|it| {
            if let (true, Value::Leaf(leaf)) = (it.0 != node, it.2) { Some(leaf) } else { None }
        });
        let (mut leaf, relates) = (leaf.clone(), other.is_some() && self.one_in(4));
        match (other, self.values.below(8)) {
            (Some(other), 0) if is_same_kind(other, &leaf) => leaf = other.clone(),
            (other, 3) if matches!(leaf, Leaf::Text { .. }) => {
                leaf = other
                    .filter(|it| is_same_kind(it, &leaf) && self.one_in(2))
                    .cloned()
                    .unwrap_or(leaf);
                if let Leaf::Text { value, .. } = &mut leaf {
                    self.cut_or_extend(value);
                }
            }
            (_, 1 | 2) if matches!(leaf, Leaf::Int { .. }) => {
                leaf.set_int(self.values.below(6) as u128)
            }
            (_, 1) if self.one_in(2) => {
                if let Leaf::Text { value, .. } = &mut leaf {
                    self.maximise(value);
                }
            }
            (_, 2) if matches!(leaf, Leaf::Text { is_utf8: true, .. }) && self.one_in(3) => {
                if let Leaf::Text { value, .. } = &mut leaf {
                    let mut text = Vec::from_iter(String::from_utf8_lossy(value).chars());
                    let at = self.values.below(text.len() + 1);
                    text.splice(at..at, self.pick(&CHARACTERS));
                    *value = String::from_iter(text).into();
                }
            }
            _ => self.values.edit(&mut leaf, other, relates),
        }
        self.set_leaf(program, node, shape, leaf);
    }

    /// One that the library took or gave.
    fn short_text(&mut self, like: &Leaf) -> Option<Vec<u8>> {
        let drawn = [(); 8].map(|()| self.values.below(self.texts.len()));
        let known = drawn
            .into_iter()
            .filter_map(|at| self.texts.get(at))
            .filter(|it| is_same_kind(it, like));
        known
            .filter_map(
                |it| if let Leaf::Text { value, .. } = it { Some(value.clone()) } else { None },
            )
            .min_by_key(Vec::len)
    }

    /// Makes a number in a text the largest of some type, so that whatever is added to it overflows.
    fn maximise(&mut self, text: &mut Vec<u8>) {
        // A test's input may be made by `format!`.
        if let Some(at) = text.windows(2).position(|it| it == b"{}") {
            text.splice(at..at + 2, *b"0");
        }
        let starts = (0..text.len())
            .filter(|&at| text[at].is_ascii_digit() && (at == 0 || !text[at - 1].is_ascii_digit()));
        let Some(start) = self.pick(&Vec::from_iter(starts)) else { return };
        let end = start + text[start..].iter().take_while(|it| it.is_ascii_digit()).count();
        let bits = self.pick(&[8, 16, 31, 32, 63, 64, 64, 64]).unwrap_or(64);
        text.splice(start..end, (u64::MAX >> (64 - bits)).to_string().bytes());
    }

    /// Gives one of its leaves all or part of one of the donor's.
    fn cross(&mut self, program: &mut Program, donor: &Program) {
        let leaves = self.nodes(program, &|shape, _| matches!(shape, Shape::Leaf(..)));
        let Some((node, shape, Value::Leaf(leaf))) = self.pick(&leaves) else { return };
        let others = self.nodes(
            donor,
            &|_, value| matches!(value, Value::Leaf(other) if is_same_kind(other, leaf)),
        );
        let Some((_, _, Value::Leaf(other))) = self.pick(&others) else { return };
        let mut leaf = leaf.clone();
        match (&mut leaf, other, self.values.below(4)) {
            (Leaf::Text { value, .. }, Leaf::Text { value: more, .. }, 0 | 1)
                if value.len() + more.len() < 256 =>
            {
                let (at, mut more) = (if self.one_in(2) { 0 } else { value.len() }, more.clone());
                if let Some(short) = self.short_text(other).filter(|_| self.one_in(2)) {
                    more = short;
                }
                if self.one_in(2) {
                    self.maximise(&mut more);
                }
                value.splice(at..at, more);
            }
            (Leaf::Text { .. }, _, 2) => self.values.edit(&mut leaf, Some(other), false),
            _ => leaf = other.clone(),
        }
        self.set_leaf(program, node, shape, leaf);
    }

    /// Makes one value anew, or changes the items of a list.
    fn redraw(&mut self, program: &mut Program) {
        let nodes = self.nodes(program, &|_, _| true);
        let [first, second] = [(); 2].map(|()| self.pick(&nodes));
        let Some(((at, place), shape, old)) =
            first.filter(|it| !matches!(it.1, Shape::Leaf(..))).or(second)
        else {
            return;
        };
        let (old, label, mut new) = (old.clone(), program.0[at].label, None);
        self.insert(program, at, |it| {
            new = Some(match (shape, old) {
                (Shape::List(item, None), Value::List(mut items)) if !it.one_in(8) => {
                    let [from, to] =
                        [items.len(), items.len() + 1].map(|count| it.values.below(count));
                    match it.values.below(if items.is_empty() { 1 } else { 5 }) {
                        0 | 1 => items.insert(to, it.value(item, 2)),
                        2 => items.insert(to, items[from].clone()),
                        3 => drop(items.remove(from)),
                        _ => items[from..].reverse(),
                    }
                    Value::List(items)
                }
                _ => it.value(shape, 2),
            });
        });
        if let (Some(statement), Some(new)) =
            (program.0.iter_mut().find(|it| it.label == label), new)
        {
            statement.set(self.plan, place, new);
        }
    }
}
