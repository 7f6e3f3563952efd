//! A sequence of calls, each of which may take the results of earlier ones.

use oracle_core::__cli::Leaf;
use oracle_driver::wire::{Instruction, PARTS, Writer};

use crate::diff::calls::Plan;
use crate::diff::calls::shape::{Access, Extent, Shape};

/// The label of a statement, and a part of its result.
pub type Variable = (u32, usize);

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Leaf(Leaf),
    List(Vec<Value>),
    /// Its place among its shape's forms, and its fields.
    Form(usize, Vec<Value>),
    Variable(Variable),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    /// No other statement of its program has it.
    pub label: u32,
    pub call: usize,
    pub arguments: Vec<Value>,
    /// The values that it gives or changes are shown to their types' observers.
    pub is_observed: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program(pub Vec<Statement>);

/// For each statement and then for the end, the variables that end before it, as the harness numbers them.
pub struct Drops(pub Vec<Vec<u64>>);

/// Calls `visit` on a value and on those inside it, unless that returns false.
fn walk<'a, 's>(
    shape: &'s Shape,
    value: &'a Value,
    visit: &mut dyn FnMut(&'s Shape, &'a Value) -> bool,
) {
    match (visit(shape, value), shape, value) {
        (true, Shape::List(item, _), Value::List(items)) => {
            items.iter().for_each(|it| walk(item, it, visit))
        }
        (true, Shape::Choice(forms), Value::Form(at, fields)) => {
            forms[*at].fields.iter().zip(fields).for_each(|(shape, it)| walk(shape, it, visit));
        }
        _ => {}
    }
}

fn walk_mut<'s>(
    shape: &'s Shape,
    value: &mut Value,
    visit: &mut dyn FnMut(&'s Shape, &mut Value) -> bool,
) {
    match (visit(shape, value), shape, value) {
        (true, Shape::List(item, _), Value::List(items)) => {
            items.iter_mut().for_each(|it| walk_mut(item, it, visit))
        }
        (true, Shape::Choice(forms), Value::Form(at, fields)) => {
            forms[*at].fields.iter().zip(fields).for_each(|(shape, it)| walk_mut(shape, it, visit));
        }
        _ => {}
    }
}

/// Whether there is anything to choose at this shape itself.
fn is_open(shape: &Shape) -> bool {
    !matches!(shape, Shape::Choice(forms) if forms.len() == 1)
}

/// With itself.
pub fn node_count(shape: &Shape, value: &Value) -> usize {
    let mut count = 0;
    walk(shape, value, &mut |shape, _| {
        count += usize::from(is_open(shape));
        true
    });
    count
}

impl Statement {
    /// Each value about which there is a choice, before those inside it.
    pub fn nodes<'a, 's>(&'a self, plan: &'s Plan) -> Vec<(&'s Shape, &'a Value)> {
        let mut nodes = Vec::new();
        for ((_, shape), value) in plan.calls[self.call].parameters.iter().zip(&self.arguments) {
            walk(shape, value, &mut |shape, value| {
                nodes.extend(is_open(shape).then_some((shape, value)));
                true
            });
        }
        nodes
    }

    pub fn each_node(&mut self, plan: &Plan, visit: &mut dyn FnMut(&Shape, &mut Value) -> bool) {
        for ((_, shape), value) in plan.calls[self.call].parameters.iter().zip(&mut self.arguments)
        {
            walk_mut(shape, value, &mut |shape, value| !is_open(shape) || visit(shape, value));
        }
    }

    /// Replaces the value at that place among its nodes.
    pub fn set(&mut self, plan: &Plan, place: usize, new: Value) {
        let (mut places, mut new) = (0.., Some(new));
        self.each_node(plan, &mut |_, value| {
            if let Some(new) = new.take_if(|_| places.next() == Some(place)) {
                *value = new;
            }
            new.is_some()
        });
    }

    pub fn variables(&self, plan: &Plan) -> Vec<(Variable, Access)> {
        self.typed_variables(plan).into_iter().map(|it| (it.0, it.1)).collect()
    }

    fn typed_variables(&self, plan: &Plan) -> Vec<(Variable, Access, usize)> {
        let variable = |node| match node {
            (&Shape::Variable { ty, access, .. }, &Value::Variable(variable)) => {
                Some((variable, access, ty))
            }
            _ => None,
        };
        match plan.calls[self.call].takes_variables {
            true => self.nodes(plan).into_iter().filter_map(variable).collect(),
            false => Vec::new(),
        }
    }
}

/// Makes a text as long as its type says.
pub fn fit(leaf: &mut Leaf, extent: Extent) {
    match (leaf, extent) {
        (Leaf::Text { value, .. }, Extent::Exactly(length)) => value.resize(length, 0),
        (Leaf::Text { value, .. }, Extent::Char) => {
            *value =
                String::from_utf8_lossy(value).chars().next().unwrap_or('a').to_string().into();
        }
        _ => {}
    }
}

/// Who borrows from whom, by the harness's numbers.
#[derive(Clone, Default)]
struct Borrows {
    /// The variables that are alive, each with those that it borrows from, and whether exclusively.
    alive: Vec<(u64, Vec<(u64, bool)>)>,
    ended: Vec<u64>,
}

impl Borrows {
    fn lenders(&self, variable: u64) -> Option<&Vec<(u64, bool)>> {
        self.alive.iter().find(|it| it.0 == variable).map(|it| &it.1)
    }

    /// Ends the borrowers that can't outlive this use of `variable`.
    fn touch(&mut self, variable: u64, access: Access) {
        let conflicts = |&(lender, is_exclusive): &(u64, bool)| {
            lender == variable && (is_exclusive || access > Access::Shared)
        };
        while let Some(at) =
            self.alive.iter().rposition(|it| it.0 != variable && it.1.iter().any(conflicts))
        {
            self.end(at);
        }
    }

    fn end(&mut self, at: usize) {
        let (variable, _) = self.alive.remove(at);
        self.touch(variable, Access::Owned);
        self.ended.push(variable);
    }
}

impl Program {
    fn number(&self, (label, part): Variable, before: usize) -> Option<u64> {
        Some((self.0[..before].iter().rposition(|it| it.label == label)? * PARTS + part) as u64)
    }

    /// Takes out each statement that the borrow checker would reject, or that lacks a variable of its type.
    /// The harness trusts this.
    pub fn repair(&mut self, plan: &Plan) -> Drops {
        let (mut borrows, mut drops, mut at) = (Borrows::default(), Vec::new(), 0);
        while let Some(statement) = self.0.get(at) {
            let uses = statement.typed_variables(plan).into_iter().map(|(variable, access, ty)| {
                let number = self.number(variable, at)?;
                let part =
                    plan.calls[self.0[number as usize / PARTS].call].parts.get(variable.1)?;
                (part.ty == ty && part.access >= access).then_some((
                    number,
                    access,
                    plan.types[part.ty].has_lifetime,
                ))
            });
            let uses = uses.collect::<Option<Vec<_>>>().filter(|uses| {
                let mut trial = borrows.clone();
                let is_alone = |it: &(u64, Access, bool)| {
                    it.1 == Access::Shared
                        || uses.iter().filter(|other| other.0 == it.0).count() == 1
                };
                uses.iter().for_each(|it| trial.touch(it.0, it.1));
                let is_legal = uses.iter().all(|it| is_alone(it) && trial.lenders(it.0).is_some());
                if is_legal {
                    borrows = trial;
                }
                is_legal
            });
            let Some(uses) = uses else {
                self.0.remove(at);
                continue;
            };
            let mut lenders = Vec::new();
            for &(variable, access, _) in &uses {
                match access {
                    Access::Owned => {
                        lenders.extend(borrows.lenders(variable).into_iter().flatten())
                    }
                    _ => lenders.push((variable, access == Access::Exclusive)),
                }
            }
            borrows
                .alive
                .retain(|it| !uses.iter().any(|used| (used.0, used.1) == (it.0, Access::Owned)));
            for (variable, own) in &mut borrows.alive {
                if uses.contains(&(*variable, Access::Exclusive, true)) {
                    own.extend(lenders.iter().filter(|it| it.0 != *variable));
                }
            }
            for (part, it) in plan.calls[statement.call].parts.iter().enumerate() {
                borrows.alive.push((
                    (at * PARTS + part) as u64,
                    if it.borrows { lenders.clone() } else { Vec::new() },
                ));
            }
            drops.push(std::mem::take(&mut borrows.ended));
            at += 1;
        }
        while let Some(last) = borrows.alive.len().checked_sub(1) {
            borrows.end(last);
        }
        drops.push(borrows.ended);
        Drops(drops)
    }

    /// For each statement, the variables that it takes.
    pub fn needed(&self, plan: &Plan) -> Vec<Vec<u64>> {
        let of = |(at, it): (usize, &Statement)| {
            it.variables(plan).iter().filter_map(|it| self.number(it.0, at)).collect()
        };
        self.0.iter().enumerate().map(of).collect()
    }

    /// Repairs it, and gives it as the harness reads it.
    pub fn encode(&mut self, plan: &Plan) -> Vec<u8> {
        let (Drops(drops), needed, mut out) =
            (self.repair(plan), self.needed(plan), Writer::default());
        let mut wanted = vec![0; drops.len()];
        needed
            .iter()
            .flatten()
            .for_each(|&it| wanted[it as usize / PARTS] |= 1 << (it as usize % PARTS));
        for (at, (dropped, needed)) in
            drops.into_iter().zip(needed.into_iter().chain([Vec::new()])).enumerate()
        {
            let (statement, mut arguments, mut numbers) =
                (self.0.get(at), Writer::default(), needed.iter());
            for (shape, value) in statement.iter().flat_map(|it| it.nodes(plan)) {
                match value {
                    Value::Leaf(Leaf::Int { value, .. }) => {
                        arguments.number(*value as u64).number((*value >> 64) as u64)
                    }
                    Value::Leaf(Leaf::Float { value, .. }) => arguments.number(value.to_bits()),
                    Value::Leaf(Leaf::Text { value, .. }) => arguments.bytes(value),
                    Value::List(items) => arguments.count(items.len()),
                    Value::Form(form, _) => arguments.count(*form),
                    Value::Variable(_) => arguments.number(
                        *numbers.next().unwrap_or_else(|| panic!("{shape:?} has a variable")),
                    ),
                };
            }
            let (call, is_observed) =
                (statement.map(|it| it.call), statement.is_some_and(|it| it.is_observed));
            let drains = at + 1 == self.0.len();
            Instruction {
                call,
                is_observed,
                drains,
                wanted: wanted[at],
                dropped,
                needed,
                arguments: &arguments.0,
            }
            .write(&mut out);
        }
        out.0
    }

    /// The statements up to `end` that make a variable what it is.
    pub fn slice(&self, plan: &Plan, label: u32, end: usize) -> Self {
        let (mut labels, mut kept) = (vec![label], Vec::new());
        for statement in self.0[..end].iter().rev() {
            let variables = statement.variables(plan);
            if labels.contains(&statement.label)
                || variables.iter().any(|it| it.1 == Access::Exclusive && labels.contains(&it.0.0))
            {
                labels.extend(variables.iter().map(|it| it.0.0));
                kept.push(statement.clone());
            }
        }
        kept.reverse();
        Self(kept)
    }

    /// Whether no number in it is beyond `limit`, and so none can be why it takes long.
    pub fn is_small(&self, plan: &Plan, limit: u128) -> bool {
        self.0
            .iter()
            .all(|statement| statement.nodes(plan).iter().all(|(_, value)| !is_large(value, limit)))
    }
}

pub fn magnitude(is_signed: bool, int: u128) -> u128 {
    if is_signed { (int as i128).unsigned_abs() } else { int }
}

pub fn is_large(value: &Value, limit: u128) -> bool {
    match value {
        &Value::Leaf(Leaf::Int { is_signed, value, .. }) => magnitude(is_signed, value) > limit,
        Value::Leaf(Leaf::Float { value, .. }) => value.abs() > limit as f64 || value.is_nan(),
        Value::Leaf(Leaf::Text { value, .. }) => {
            let is_long =
                |run: &[u8]| run[0].is_ascii_digit() && run.len() > limit.ilog10() as usize + 1;
            value.len() as u128 > 4 * limit
                || value.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).any(is_long)
        }
        Value::List(items) => items.len() as u128 > limit,
        _ => false,
    }
}
