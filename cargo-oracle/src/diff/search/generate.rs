//! New programs: a call, and before it whatever makes its arguments, as a user would.

use oracle_core::__cli::{Leaf, Values};

use super::program::{Program, Statement, Value, Variable, fit};
use crate::diff::api::ty::UNIT;
use crate::diff::calls::shape::{Access, Extent, Shape};
use crate::diff::calls::{Call, Plan, Role};

/// How many calls deep an argument may be made, unless it needs more.
const DEPTH: usize = 3;
/// A program with this many statements gets only what it can't do without.
const LONG: usize = 48;
const MOST_RECIPES: usize = 256;
/// Fewer than one in this many are few.
const FEW: usize = 8;

pub struct Generator<'a> {
    pub plan: &'a Plan<'a>,
    pub values: Values,
    pub is_usable: Vec<bool>,
    depths: Vec<[Option<usize>; 3]>,
    /// For each call, how many calls deep its simplest arguments are.
    call_depths: Vec<usize>,
    /// For each type: the calls and parts that give it, the calls that take it, and those that change it.
    pub(super) makers: Vec<Vec<(usize, usize)>>,
    pub(super) users: Vec<Vec<usize>>,
    changers: Vec<Vec<usize>>,
    /// For each type, the users that share a field with changed code, if chance would seldom pick those.
    readers: Vec<Vec<usize>>,
    /// For each type, statements that were seen to make one.
    recipes: Vec<Vec<(Program, Variable)>>,
    /// Texts that the library gave, or that did something new.
    pub(super) texts: Vec<Leaf>,
    /// What the library's encoders gave.
    pub(super) encoded: Vec<Vec<u8>>,
    /// The lengths that the change may be about.
    pub(super) lengths: Vec<usize>,
    /// This program's numbers are small, so that keys and indices meet.
    is_small: bool,
    /// Its values are the simplest, which hardly any function rejects.
    is_plain: bool,
    labels: u32,
    /// The program so far, and the variables that the statements being made have taken.
    pub(super) made: Vec<Statement>,
    taken: Vec<Variable>,
    leaves: Vec<Leaf>,
}

pub fn is_same_kind(a: &Leaf, b: &Leaf) -> bool {
    match (a, b) {
        (
            Leaf::Int { bytes: a, is_signed: ours, .. },
            Leaf::Int { bytes: b, is_signed: theirs, .. },
        ) => (a, ours) == (b, theirs),
        (Leaf::Float { is_single: a, .. }, Leaf::Float { is_single: b, .. })
        | (Leaf::Text { is_utf8: a, .. }, Leaf::Text { is_utf8: b, .. }) => a == b,
        _ => false,
    }
}

impl<'a> Generator<'a> {
    pub fn new(plan: &'a Plan, is_usable: Vec<bool>, values: Values, lengths: Vec<usize>) -> Self {
        let (depths, count) = (plan.depths(&|at| is_usable[at]), plan.types.len());
        let (mut makers, mut users, mut changers) =
            (vec![Vec::new(); count], vec![Vec::new(); count], vec![Vec::new(); count]);
        for (at, call) in plan.calls.iter().enumerate().filter(|it| is_usable[it.0]) {
            call.parts.iter().enumerate().for_each(|(part, it)| makers[it.ty].push((at, part)));
            call.variables()
                .filter(|_| call.role != Role::Debug)
                .for_each(|(ty, _)| users[ty].push(at));
            if let Some((ty, access)) = call.variables().next() {
                // Through a shared reference, only a call that gives nothing back can be meant to.
                let changes = access == Access::Exclusive
                    || (access == Access::Shared && call.output == UNIT);
                changers[ty].extend(changes.then_some(at));
            }
        }
        let readers = users.iter().map(|all| {
            let sharing = all.iter().copied().filter(|&at| plan.shares_a_field(&plan.calls[at]));
            Some(Vec::from_iter(sharing))
                .filter(|it| FEW * it.len() < all.len())
                .unwrap_or_default()
        });
        let readers = readers.collect();
        let depth = |call: &Call| {
            call.parameters.iter().filter_map(|it| it.1.depth(&depths)).max().unwrap_or(0)
        };
        let (call_depths, recipes) =
            (plan.calls.iter().map(depth).collect(), vec![Vec::new(); count]);
        let (texts, encoded, is_small, is_plain, labels, made, taken, leaves) = Default::default();
        Self {
            plan,
            values,
            is_usable,
            depths,
            call_depths,
            makers,
            users,
            changers,
            readers,
            recipes,
            texts,
            encoded,
            lengths,
            is_small,
            is_plain,
            labels,
            made,
            taken,
            leaves,
        }
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.values.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.values.below(items.len())).cloned()
    }

    /// Goes on from these statements.
    pub(super) fn begin(&mut self, made: Vec<Statement>) {
        self.values.begin_case();
        self.is_small = self.one_in(2);
        self.leaves.clear();
        for (_, value) in made.iter().flat_map(|it| it.nodes(self.plan)).take(256) {
            self.leaves.extend(if let Value::Leaf(leaf) = value {
                Some(leaf.clone())
            } else {
                None
            });
        }
        self.made = made;
    }

    /// One that makes this call, and then perhaps others on what that gave or changed.
    pub fn program(&mut self, call: usize) -> Program {
        self.begin(Vec::new());
        self.add(call, None, DEPTH);
        for _ in 0..self.pick(&[0, 0, 0, 1, 1, 2, 4]).unwrap_or(0) {
            self.follow();
        }
        Program(std::mem::take(&mut self.made))
    }

    /// Those with which a call is tried first.
    pub fn first_programs(&mut self, call: usize) -> [Program; 3] {
        self.is_plain = true;
        let plain = self.program(call);
        self.is_plain = false;
        [self.program(call), self.program(call), plain]
    }

    /// Adds a call that takes one of the variables, most often one that the last statement has.
    pub(super) fn follow(&mut self) {
        let mut variables = self.alive();
        if let (Some(last), false) = (self.made.last().cloned(), self.one_in(4)) {
            let used = last.variables(self.plan);
            variables.retain(|it| it.0.0 == last.label || used.iter().any(|used| used.0 == it.0));
        }
        let Some((variable, ty, _)) = self.pick(&variables) else { return };
        let calls = if !self.readers[ty].is_empty() && self.one_in(3) {
            &self.readers[ty]
        } else if self.one_in(2) && !self.changers[ty].is_empty() {
            &self.changers[ty]
        } else {
            &self.users[ty]
        };
        if let Some(&call) =
            calls.get(self.values.below(calls.len())).filter(|&&it| self.is_usable[it])
        {
            self.add(call, Some((variable, ty)), 1);
        }
    }

    /// Each with its type, and the most that may be done with it.
    fn alive(&self) -> Vec<(Variable, usize, Access)> {
        let mut alive = Vec::new();
        for statement in &self.made {
            for (moved, _) in
                statement.variables(self.plan).into_iter().filter(|it| it.1 == Access::Owned)
            {
                alive.retain(|it: &(Variable, usize, Access)| it.0 != moved);
            }
            let parts = self.plan.calls[statement.call].parts.iter().enumerate();
            alive.extend(parts.map(|(at, part)| ((statement.label, at), part.ty, part.access)));
        }
        alive
    }

    /// Adds a call, whose first argument of that type is `receiver`. Gives its label.
    pub(super) fn add(
        &mut self,
        call: usize,
        mut receiver: Option<(Variable, usize)>,
        depth: usize,
    ) -> u32 {
        let (plan, count) = (self.plan, self.taken.len());
        self.taken.extend(receiver.map(|it| it.0));
        let mut argument = |shape: &Shape| match (
            shape,
            receiver.take_if(|it| matches!(shape, Shape::Variable { ty, .. } if *ty == it.1)),
        ) {
            (_, Some((variable, _))) => Value::Variable(variable),
            (shape, None) => self.value(shape, depth),
        };
        let arguments =
            plan.calls[call].parameters.iter().map(|(_, shape)| argument(shape)).collect();
        self.taken.truncate(count);
        self.push(call, arguments)
    }

    /// Gives its label.
    pub(super) fn push(&mut self, call: usize, arguments: Vec<Value>) -> u32 {
        self.labels += 1;
        let is_observed = self.one_in(8);
        self.made.push(Statement { label: self.labels, call, arguments, is_observed });
        self.labels
    }

    pub(super) fn value(&mut self, shape: &Shape, depth: usize) -> Value {
        let depth = if self.made.len() < LONG { depth } else { 0 };
        match shape {
            Shape::Leaf(simplest, extent) => {
                let mut leaf = self.leaf(simplest);
                if let (Leaf::Text { value, .. }, Extent::Exactly(length)) = (&mut leaf, extent) {
                    let is_random = self.one_in(2);
                    value.extend(
                        (value.len()..*length)
                            .map(|_| if is_random { self.values.below(256) as u8 } else { 0 }),
                    );
                }
                fit(&mut leaf, *extent);
                Value::Leaf(leaf)
            }
            Shape::List(item, length) => {
                let length = length.unwrap_or_else(|| match item.depth(&self.depths) {
                    Some(0) if item.variables().is_empty() => {
                        self.values.length().min(if self.one_in(8) { 300 } else { 12 })
                    }
                    Some(needed) if needed <= depth => self.values.below(4),
                    _ => 0,
                });
                Value::List((0..length).map(|_| self.value(item, depth)).collect())
            }
            Shape::Choice(forms) => {
                let mut at = self.values.below(forms.len());
                if forms.len() > 1
                    && forms[at].depth(&self.depths).is_none_or(|needed| needed > depth)
                {
                    at = (0..forms.len())
                        .min_by_key(|&at| forms[at].depth(&self.depths).unwrap_or(usize::MAX))
                        .unwrap_or(0);
                }
                Value::Form(
                    at,
                    forms[at].fields.iter().map(|field| self.value(field, depth)).collect(),
                )
            }
            &Shape::Variable { ty, access, .. } => {
                let variable = self.variable(ty, access, depth);
                self.taken.push(variable);
                Value::Variable(variable)
            }
        }
    }

    fn leaf(&mut self, simplest: &Leaf) -> Leaf {
        if let Some(leaf) = self.encoded(simplest, 6).filter(|_| !self.is_plain) {
            self.leaves.push(leaf.clone());
            return leaf;
        }
        let mut leaf = simplest.clone();
        let earlier = self.leaves.get(self.values.below(self.leaves.len())).cloned();
        let known = self
            .texts
            .get(self.values.below(self.texts.len()))
            .filter(|it| is_same_kind(it, &leaf))
            .cloned();
        match (self.values.below(12), earlier, known) {
            _ if self.is_plain => {}
            // A buffer to be written to.
            (11, ..) if matches!(leaf, Leaf::Text { is_utf8: false, .. }) => {
                leaf = Leaf::Text { is_utf8: false, value: vec![0; 8 << self.values.below(6)] };
            }
            (..3, Some(earlier), _) if is_same_kind(&earlier, &leaf) => leaf = earlier,
            (3 | 4, Some(earlier @ Leaf::Text { .. }), _) if is_same_kind(&earlier, &leaf) => {
                leaf = earlier;
                self.values.edit(&mut leaf, None, false);
            }
            (5, Some(earlier), _) => self.values.edit(&mut leaf, Some(&earlier), true),
            (6..9, _, Some(known)) => leaf = known,
            (..11, ..) if self.is_small && matches!(leaf, Leaf::Int { .. }) => {
                leaf.set_int(self.values.below(6) as u128)
            }
            _ => self.values.draw(&mut leaf),
        }
        self.leaves.push(leaf.clone());
        leaf
    }

    fn variable(&mut self, ty: usize, access: Access, depth: usize) -> Variable {
        let all: Vec<_> = self
            .alive()
            .into_iter()
            .filter(|it| it.1 == ty && it.2 >= access)
            .map(|it| it.0)
            .collect();
        let (taken, free): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|it| self.taken.contains(it));
        match (self.pick(&free), self.pick(&taken), self.values.below(16)) {
            (Some(free), _, ..11) => return free,
            (_, Some(taken), 11) if access == Access::Shared => return taken,
            // Two values that are nearly the same tell most about what compares or merges them.
            (_, Some(taken), 6..) if depth > 0 => {
                let mut twin =
                    Program(self.made.clone()).slice(self.plan, taken.0, self.made.len());
                if !self.one_in(4) {
                    self.edit_a_leaf(&mut twin);
                }
                return self.splice(twin, taken);
            }
            _ => {}
        }
        let recipe = self.recipes[ty].get(self.values.below(self.recipes[ty].len()));
        if let Some((recipe, variable)) = recipe.cloned().filter(|_| depth > 0 && !self.one_in(3)) {
            let call = recipe.0.iter().find(|it| it.label == variable.0).map_or(0, |it| it.call);
            if self.plan.calls[call].parts[variable.1].access >= access {
                return self.splice(recipe, variable);
            }
        }
        let least = self.depths[ty][access as usize].unwrap_or(0);
        let most = if self.one_in(2) { least } else { least.max(depth.saturating_sub(1)) };
        let fits = |&&(call, part): &&(usize, usize)| {
            self.call_depths[call] <= most && self.plan.calls[call].parts[part].access >= access
        };
        let makers: Vec<_> = self.makers[ty].iter().filter(fits).copied().collect();
        let Some((call, part)) = self.pick(&makers) else { return (0, 0) };
        let variable = (self.add(call, None, depth.saturating_sub(1)), part);
        let mut changer = None;
        for _ in 0..self.pick(&[0, 0, 1, 1, 2, 3, 4, 6, 12]).filter(|_| depth > 1).unwrap_or(0) {
            // Most states take one method again and again.
            if changer.is_none() || self.one_in(3) {
                changer =
                    self.changers[ty].get(self.values.below(self.changers[ty].len())).copied();
            }
            changer
                .filter(|&it| self.is_usable[it])
                .map(|call| self.add(call, Some((variable, ty)), 1));
        }
        variable
    }

    /// Adds the statements under new labels, and gives what `variable` then is.
    pub(super) fn splice(&mut self, Program(statements): Program, variable: Variable) -> Variable {
        let (labels, first): (Vec<_>, _) =
            (statements.iter().map(|it| it.label).collect(), self.labels + 1);
        let renamed = |label: u32| {
            labels.iter().position(|&it| it == label).map_or(label, |at| first + at as u32)
        };
        self.labels += labels.len() as u32;
        for mut statement in statements {
            (statement.label, statement.is_observed) = (renamed(statement.label), false);
            statement.each_node(self.plan, &mut |_, value| {
                match value {
                    Value::Variable(it) => it.0 = renamed(it.0),
                    Value::Leaf(leaf) if self.leaves.len() < 256 => self.leaves.push(leaf.clone()),
                    _ => {}
                }
                true
            });
            self.made.push(statement);
        }
        (renamed(variable.0), variable.1)
    }

    /// `kept` has, for each statement, a bit for each part that it gave.
    pub fn learn_recipes(&mut self, program: &Program, kept: &[u64]) {
        for (statement, kept) in program.0.iter().zip(kept).rev().take(8) {
            for (part, it) in self.plan.calls[statement.call]
                .parts
                .iter()
                .enumerate()
                .filter(|it| kept >> it.0 & 1 == 1)
            {
                let recipe = (
                    program.slice(self.plan, statement.label, program.0.len()),
                    (statement.label, part),
                );
                if recipe.0.0.len() < LONG / 2 {
                    remember(&mut self.recipes[it.ty], recipe, MOST_RECIPES, &mut self.values);
                }
            }
        }
    }
}

/// Once the list is full, a new item takes the place of any other.
pub fn remember<T>(list: &mut Vec<T>, item: T, most: usize, values: &mut Values) {
    if list.len() == most {
        list.swap_remove(values.below(most));
    }
    list.push(item);
}
