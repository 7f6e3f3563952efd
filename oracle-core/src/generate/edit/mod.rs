//! New inputs from known ones, and from the literals in the source.

mod imitate;
pub(crate) mod large;
mod operands;
mod text;
pub(crate) mod tree;
#[cfg(feature = "cli")]
pub(crate) mod values;

use std::sync::Arc;

use super::mix::ints::Ints;
use super::mix::{Mix, OPENING};
use super::rng::Rng;
use crate::literals::Literals;
use crate::vecs::CollectVec;
pub(crate) use imitate::imitate;
use tree::{ListNode, Node, TextNode, Tree};

/// No edit makes a text or a list longer than this, unless it is already. Size is the climb's job.
const MAX_TEXT: usize = 1024;
const MAX_ITEMS: usize = 300;

/// Whether an argument or a field of this name is taken for a path, whatever its type.
pub(crate) fn is_path_name(name: &str) -> bool {
    let words = ["path", "file", "filepath", "filename", "dir", "directory", "folder"];
    let last = name.trim_end_matches("_name").rsplit('_').next().unwrap_or_default();
    words.contains(&last.trim_end_matches('s'))
}

/// Goes round a list, so that each of its entries comes up before any does again.
struct Turn(usize);

impl Turn {
    fn next<'a, T>(&mut self, list: &'a [T]) -> &'a T {
        self.0 += 1;
        // A prime, so that a short search is not spent on one file.
        &list[(self.0 as u64 * 1_000_003 % list.len() as u64) as usize]
    }
}

struct Turns {
    texts: Turn,
    messages: Turn,
    tokens: Turn,
    records: Turn,
    ints: Turn,
}

pub(crate) struct Editor {
    literals: Arc<Literals>,
    /// Texts and numbers that the user gave as examples.
    examples: Arc<Literals>,
    seed: u64,
    mix: Mix,
    edits: u64,
    turns: Turns,
    /// For each range, the constants that fit it, with their neighbours and negatives.
    fitting: Vec<(Ints, Vec<u128>, Turn)>,
}

impl Editor {
    pub fn new(seed: u64, literals: Arc<Literals>, examples: Arc<Literals>) -> Editor {
        let mut rng = Rng::new(seed, u64::MAX - 1);
        let mut turn = || Turn(rng.below(1 << 20));
        let turns = Turns {
            texts: turn(),
            messages: turn(),
            tokens: turn(),
            records: turn(),
            ints: turn(),
        };
        let (seed, mut mix) = (rng.next(), Mix::new());
        mix.start(seed, OPENING);
        Editor { literals, examples, seed, mix, edits: OPENING, turns, fitting: Vec::new() }
    }

    pub fn rng(&mut self) -> &mut Rng {
        &mut self.mix.rng
    }

    /// `parent` with a few changes, some of them taken from `donor`. Out of eight, `fresh` texts
    /// start from the source and not from the parent's.
    pub fn edit(&mut self, parent: &Tree, donor: &Tree, fresh: usize) -> Tree {
        self.edits += 1;
        self.mix.start(self.seed, self.edits);
        let mut tree = parent.clone();
        for _ in 0..self.mix.rng.pick(&[1, 1, 1, 2, 2, 3]) {
            let at = self.mix.rng.below(tree.0.len());
            // Another shape, such as `Some` for `None`, can only come whole.
            if tree.0.len() > 1 && self.mix.rng.one_in(12) {
                tree.0[at].clone_from(&donor.0[at]);
                continue;
            }
            let mut nodes = std::mem::take(&mut tree.0[at]);
            let relates = tree.0.len() > 1 && self.mix.rng.one_in(3);
            let other = (at + 1 + self.mix.rng.below(tree.0.len() - 1)) % tree.0.len();
            let mut others = Vec::new();
            tree::each(if relates { &tree.0[other] } else { &donor.0[at] }, &mut |it| {
                others.push(it)
            });
            self.edit_one(&mut nodes, &Context { others, relates, fresh });
            tree.0[at] = nodes;
        }
        tree
    }

    /// `parent` with one of its texts replaced by a literal, each in its turn.
    pub fn with_next_text(&mut self, parent: &Tree) -> Option<Tree> {
        let (mut tree, literal) = (parent.clone(), self.turns.texts.next(&self.literals.texts));
        let mut texts = Vec::new();
        for nodes in &mut tree.0 {
            tree::each_leaf(nodes, &mut |node| texts.extend(node.as_text()));
        }
        let at = self.mix.rng.below(texts.len());
        texts.get_mut(at)?.bytes.clone_from(literal);
        Some(tree)
    }

    /// The same for a constant, and a number of one argument that has this range.
    pub fn with_next_int(&mut self, parent: &Tree, argument: usize, range: &Ints) -> Option<Tree> {
        let (mut tree, mut numbers) = (parent.clone(), Vec::new());
        tree::each_leaf(&mut tree.0[argument], &mut |node| match node {
            Node::Int(ints, int) if ints == range => numbers.push(int),
            _ => {}
        });
        let at = self.mix.rng.below(numbers.len());
        **numbers.get_mut(at)? = self.fitting_constant(range)?;
        Some(tree)
    }

    fn edit_one(&mut self, nodes: &mut [Node], context: &Context) {
        let open = |node: &&mut Node| !matches!(node, Node::Fixed(_));
        let count = nodes.iter_mut().filter(open).count();
        let chosen = self.mix.rng.below(count);
        // The fields of a tuple or a struct are related as arguments are.
        let siblings =
            (count > 1 && !context.relates && self.mix.rng.one_in(3)).then(|| nodes.to_vec());
        let among_siblings = siblings.as_ref().map(|siblings| {
            let mut others =
                siblings.iter().filter(|it| !matches!(it, Node::Fixed(_))).collect_vec();
            others.remove(chosen);
            Context { others, relates: true, fresh: context.fresh }
        });
        let context = among_siblings.as_ref().unwrap_or(context);
        match nodes.iter_mut().filter(open).nth(chosen) {
            Some(Node::Int(ints, int)) => *int = self.edit_int(ints, *int, context),
            Some(Node::Float(floats, float)) => {
                let (constants, upwards) = (&self.literals.floats, self.mix.rng.one_in(2));
                let constant = match self.mix.rng.below(3) {
                    0 | 1 if !constants.is_empty() => self.mix.rng.pick(constants),
                    _ => self.constant() as f64,
                };
                let near = floats.neighbour(floats.round(constant), upwards);
                let (next, any) = (floats.neighbour(*float, upwards), self.mix.float(floats));
                *float = self.mix.rng.pick(&[constant, constant, -constant, near, next, any]);
            }
            Some(Node::Text(text)) => self.edit_whole_text(text, context),
            Some(Node::List(list)) if list.items.is_empty() || self.mix.rng.one_in(2) => {
                self.edit_list(list, context);
            }
            Some(Node::List(list)) => {
                let at = self.mix.rng.below(list.items.len());
                self.edit_one(&mut list.items[at], context);
            }
            Some(Node::Opaque(inside)) => self.edit_one(inside, context),
            Some(Node::Fixed(_)) | None => {}
        }
    }

    fn edit_int(&mut self, ints: &Ints, old: u128, context: &Context) -> u128 {
        let step = self.mix.rng.pick(&[0, 0, 1, -1]);
        // A list comes before its items, which would otherwise crowd it out.
        let any = self.mix.rng.below(context.others.len());
        let other = context.others.get(self.mix.rng.pick(&[0, any]));
        let length = match other.filter(|_| context.relates) {
            Some(Node::Int(_, other)) => return other.wrapping_add_signed(step),
            Some(Node::List(list)) => list.items.len(),
            Some(Node::Text(text)) => text.bytes.len(),
            _ => {
                let constant =
                    if self.mix.rng.one_in(4) { None } else { self.fitting_constant(ints) };
                return constant.unwrap_or_else(|| match step {
                    0 => self.mix.int(ints),
                    _ => old.wrapping_add_signed(step),
                });
            }
        };
        let index = self.mix.rng.below(length);
        self.mix.rng.pick(&[index, index, length.saturating_sub(1), length, length + 1]) as u128
    }

    /// How many of the constants fit a range, with their neighbours and negatives.
    pub fn fitting(&mut self, ints: &Ints) -> usize {
        let at = self.place_of(ints);
        self.fitting[at].1.len()
    }

    fn fitting_constant(&mut self, ints: &Ints) -> Option<u128> {
        if !self.examples.ints.is_empty() && self.mix.rng.one_in(4) {
            return Some(self.mix.rng.pick(&self.examples.ints));
        }
        let at = self.place_of(ints);
        let (_, constants, turn) = &mut self.fitting[at];
        (!constants.is_empty()).then(|| *turn.next(constants))
    }

    fn place_of(&mut self, ints: &Ints) -> usize {
        self.fitting.iter().position(|known| known.0 == *ints).unwrap_or_else(|| {
            // A constant must fit the type. Its negative may wrap, as in a hash function.
            let (unsigned, whole) =
                (Ints::all(ints.width, false), Ints::all(ints.width, ints.signed));
            let constants = self.literals.ints.iter().filter(|&&int| unsigned.contains(int));
            let signed = constants.flat_map(|&int| [int, int.wrapping_neg()]);
            let near = signed
                .flat_map(|int| [-1, 0, 1].map(|step| whole.wrap(int.wrapping_add_signed(step))));
            let fitting = near.filter(|&int| ints.contains(int)).collect_vec();
            self.fitting.push((*ints, fitting, Turn(self.turns.ints.0)));
            self.fitting.len() - 1
        })
    }

    /// A number in the source, or else a power of two.
    fn constant(&mut self) -> u128 {
        match &self.literals.ints[..] {
            [] => 1 << self.mix.rng.below(64),
            ints => *self.turns.ints.next(ints),
        }
    }

    /// A constant, its neighbour or its negative.
    fn int(&mut self) -> u128 {
        let int = self.constant().wrapping_add_signed(self.mix.rng.pick(&[0, 0, 0, 1, -1]));
        if self.mix.rng.one_in(6) { int.wrapping_neg() } else { int }
    }

    /// A length at or next to a constant.
    fn length(&mut self, most: usize) -> Option<usize> {
        let length = self.fitting_constant(&Ints { span: most as u128, ..Ints::all(8, false) })?;
        usize::try_from(length).ok().filter(|&length| length <= most)
    }

    fn literal(&mut self) -> Option<Vec<u8>> {
        let Literals { texts, messages, .. } = &*self.literals;
        let (examples, rng) = (&self.examples.texts, &mut self.mix.rng);
        Some(match rng.below(16) {
            ..8 if !examples.is_empty() => examples[rng.below(examples.len())].clone(),
            15 if !messages.is_empty() => self.turns.messages.next(messages).clone(),
            _ if !texts.is_empty() => self.turns.texts.next(texts).clone(),
            _ => return None,
        })
    }

    fn edit_whole_text(&mut self, text: &mut TextNode, context: &Context) {
        let texts = context.others.iter().filter_map(|node| match node {
            Node::Text(text) => Some(&text.bytes[..]),
            _ => None,
        });
        let other = texts.clone().nth(self.mix.rng.below(texts.count()));
        let (is_utf8, most) = (text.is_utf8(), MAX_TEXT.max(text.bytes.len()));
        let bytes = &mut text.bytes;
        let edits = match other {
            Some(other) if context.relates => {
                let part = self.stretch(other);
                let (whole, end) = (0..other.len(), other.len());
                let parts = [whole.clone(), whole, 0..part.end, part.start..end, part];
                let part = other[parts[self.mix.rng.below(parts.len())].clone()].to_vec();
                let at = self.stretch(bytes).start;
                // Either may be the one that holds the other.
                let place = if self.mix.rng.one_in(4) { at..at } else { 0..bytes.len() };
                bytes.splice(place, part);
                self.mix.rng.pick(&[0, 0, 1])
            }
            _ if self.mix.rng.below(8) >= context.fresh => 1,
            _ => match self.mix.rng.below(16) {
                0 => {
                    let length = self.length(MAX_TEXT).unwrap_or(bytes.len());
                    *bytes = bytes
                        .iter()
                        .copied()
                        .chain((b'a'..=b'z').cycle())
                        .take(length)
                        .collect_vec();
                    0
                }
                1..5 => {
                    *bytes = self.new_text();
                    0
                }
                5..9 if !self.literals.records.is_empty() => {
                    bytes.clone_from(self.turns.records.next(&self.literals.records));
                    self.edit_fields(bytes);
                    self.mix.rng.pick(&[0, 0, 1])
                }
                _ => {
                    *bytes = self.literal().unwrap_or_else(|| self.new_text());
                    self.mix.rng.pick(&[0, 1, 1, 1, 2])
                }
            },
        };
        for _ in 0..edits {
            let literal = if self.mix.rng.one_in(2) { self.literal() } else { None };
            self.edit_text(bytes, is_utf8, literal.as_deref().or(other).unwrap_or_default());
        }
        bytes.truncate(most);
    }

    fn edit_list(&mut self, list: &mut ListNode, context: &Context) {
        let others = context.others.iter().find_map(|node| match node {
            Node::List(other) if other.item_type == list.item_type => Some(&other.items[..]),
            _ => None,
        });
        let (items, others) = (&mut list.items, others.unwrap_or_default());
        let (own, theirs) = (self.slice(items.len()), self.slice(others.len()));
        let most = MAX_ITEMS.max(items.len());
        match self.mix.rng.below(8) {
            _ if context.relates && !others.is_empty() => *items = others[theirs].to_vec(),
            0 => drop(items.drain(own)),
            1 => items[own].reverse(),
            2 | 3 => {
                let (copies, at) = (items[own].to_vec(), self.mix.rng.below(items.len() + 1));
                items.splice(at..at, copies);
            }
            4 => {
                let length = self.length(MAX_ITEMS).unwrap_or(items.len());
                *items = items.iter().chain(others).cycle().take(length).cloned().collect_vec();
            }
            _ => drop(items.splice(own, others[theirs].iter().cloned())),
        }
        items.truncate(most);
    }

    /// All of a list, a prefix, a suffix, one item or any part.
    fn slice(&mut self, length: usize) -> std::ops::Range<usize> {
        let rng = &mut self.mix.rng;
        let (a, b) = (rng.below(length + 1), rng.below(length + 1));
        let ends = [(0, length), (0, a), (a, length), (a, length.min(a + 1)), (a.min(b), a.max(b))];
        let (start, end) = rng.pick(&ends);
        start..end
    }
}

/// What an edit may draw on.
struct Context<'a> {
    others: Vec<&'a Node>,
    /// They are in the same input, and the edit is to tie the two together.
    relates: bool,
    fresh: usize,
}
