//! The generators and edits of single values, for the search of `cargo oracle diff`.

#![allow(missing_docs, reason = "public only for the CLI")]

use std::path::Path;
use std::sync::Arc;

use super::tree::{Form, Node, TextNode, Tree};
use super::{Context, Editor};
use crate::generate::lengths::Lengths;
use crate::generate::mix::chars::Class;
use crate::generate::mix::floats::Floats;
use crate::generate::mix::ints::Ints;
use crate::literals::Literals;

#[derive(Clone, Debug, PartialEq)]
pub enum Leaf {
    /// In 128-bit two's complement.
    Int {
        bytes: usize,
        is_signed: bool,
        value: u128,
    },
    Float {
        is_single: bool,
        value: f64,
    },
    Text {
        is_utf8: bool,
        value: Vec<u8>,
    },
}

impl Leaf {
    fn node(&self) -> Node {
        match self {
            Leaf::Int { bytes, is_signed, value } => {
                Node::Int(Ints::all(*bytes, *is_signed), *value)
            }
            Leaf::Float { is_single, value } => Node::Float(Floats::all(*is_single), *value),
            Leaf::Text { is_utf8, value } => {
                let form = if *is_utf8 { Form::Chars } else { Form::Bytes };
                Node::Text(TextNode { bytes: value.clone(), form, lengths: Lengths::ANY })
            }
        }
    }

    fn set(&mut self, node: Node) {
        match (self, node) {
            (Leaf::Int { value, .. }, Node::Int(ints, int)) => *value = ints.wrap(int),
            (Leaf::Float { value, .. }, Node::Float(floats, float)) => *value = floats.round(float),
            (Leaf::Text { is_utf8: true, value }, Node::Text(text)) => {
                *value = String::from_utf8_lossy(&text.bytes).into_owned().into();
            }
            (Leaf::Text { value, .. }, Node::Text(text)) => *value = text.bytes,
            _ => {}
        }
    }

    /// Truncates as a cast to its type does.
    pub fn set_int(&mut self, int: u128) {
        if let Node::Int(ints, _) = self.node() {
            self.set(Node::Int(ints, int));
        }
    }
}

pub struct Values(Editor);

impl Values {
    /// It learns from the source of the packages at `roots`, and most from `texts` and `ints`.
    pub fn new(seed: u64, roots: &[&Path], texts: Vec<Vec<u8>>, ints: Vec<u128>) -> Values {
        let mut literals = Literals::read(roots, &[]);
        let copies = 1 + literals.tokens.len() / (2 * texts.len() + 1);
        let tokens = texts.iter().filter(|text| text.len() <= 16);
        literals.tokens.extend(tokens.flat_map(|token| vec![token.clone(); copies]));
        let examples = Literals { texts, ints, ..Literals::default() };
        Values(Editor::new(seed, Arc::new(literals), Arc::new(examples)))
    }

    /// What it gives from now on owes nothing to what it has given.
    pub fn restart(&mut self, seed: u64) {
        self.0 = Editor::new(seed, self.0.literals.clone(), self.0.examples.clone());
    }

    /// The values of one case have a character in common, and may repeat one another.
    pub fn begin_case(&mut self) {
        self.0.edits += 1;
        self.0.mix.start(self.0.seed, self.0.edits);
    }

    /// A number in `0..bound`, or 0 if there is none.
    pub fn below(&mut self, bound: usize) -> usize {
        self.0.rng().below(bound)
    }

    pub fn length(&mut self) -> usize {
        self.0.mix.length(0, None)
    }

    /// Gives `leaf` a new value.
    pub fn draw(&mut self, leaf: &mut Leaf) {
        let (mut node, is_learned) = (leaf.node(), self.0.rng().one_in(4));
        match &mut node {
            Node::Int(ints, int) if !is_learned => *int = self.0.mix.int(ints),
            Node::Float(floats, float) if !is_learned => *float = self.0.mix.float(floats),
            Node::Text(text) if is_learned || (!text.is_utf8() && self.0.rng().one_in(2)) => {
                let (length, mix) = (self.length(), &mut self.0.mix);
                text.bytes = match text.is_utf8() {
                    true => String::from_iter((0..length).map(|_| mix.char(&Class::Any))).into(),
                    false => (0..length).map(|_| mix.int(&Ints::all(1, false)) as u8).collect(),
                };
            }
            node => {
                let context = Context { others: Vec::new(), relates: false, fresh: 8 };
                self.0.edit_one(std::slice::from_mut(node), &context);
            }
        }
        leaf.set(node);
    }

    /// It may take a piece of `other`. If it `relates` them, it is made a part of that or an index into it.
    pub fn edit(&mut self, leaf: &mut Leaf, other: Option<&Leaf>, relates: bool) {
        let (mut nodes, other) = ([leaf.node()], other.map(Leaf::node));
        self.0.edit_one(&mut nodes, &Context { others: other.iter().collect(), relates, fresh: 1 });
        let [node] = nodes;
        leaf.set(node);
    }

    /// Copies of `leaves` in which one has the second operand of a comparison for the first.
    pub fn replace(
        &mut self,
        leaves: &[Leaf],
        operands: [&[u8]; 2],
        are_numbers: bool,
    ) -> Vec<Vec<Leaf>> {
        let tree = Tree(vec![leaves.iter().map(Leaf::node).collect()]);
        let copy = |Tree(nodes)| {
            let mut leaves = leaves.to_vec();
            leaves.iter_mut().zip(nodes.into_iter().flatten()).for_each(|(it, node)| it.set(node));
            leaves
        };
        self.0.replace(&tree, operands, are_numbers).into_iter().map(copy).collect()
    }
}
