//! Large inputs: a known input, with a text or a list that has no declared bound grown to a size.

use std::collections::VecDeque;

use super::tree::{self, Form, List, Node, Text, Tree};
use crate::generate::rng::Rng;

/// What a large text or list holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Content {
    Constant,
    Random,
    Repeating,
    Rising,
    /// Calls of one method and then of another, which may fill a structure and then drain it.
    Phases([usize; 2]),
}

/// What the methods of a trait do, as far as their signatures say.
#[derive(Clone, Copy)]
pub(crate) struct Method {
    pub mutates: bool,
    pub has_arguments: bool,
}

pub(crate) struct Growth<'a> {
    pub size: usize,
    pub content: Content,
    /// The same for each size of one climb, so that a larger input is like the smaller ones.
    pub rng: Rng,
    /// Inputs to take items from.
    pub models: &'a [Tree],
    pub methods: &'a [Method],
}

/// Whether a node may be made as large as we like.
pub(crate) fn is_open(node: &Node) -> bool {
    match node {
        Node::Text(text) => text.lengths.most.is_none(),
        Node::List(list) => list.lengths.most.is_none(),
        _ => false,
    }
}

impl Growth<'_> {
    /// Grows the open node that comes after `skipped` others, and says whether it is a text.
    pub fn grow(&mut self, nodes: &mut [Node], skipped: &mut usize) -> Option<bool> {
        nodes.iter_mut().find_map(|node| {
            let is_chosen = is_open(node) && *skipped == 0;
            *skipped -= usize::from(is_open(node) && !is_chosen);
            match node {
                Node::Text(text) if is_chosen => {
                    self.text(text);
                    Some(true)
                }
                Node::List(list) if is_chosen => self.list(list).map(|()| false),
                Node::List(list) => list.items.iter_mut().find_map(|it| self.grow(it, skipped)),
                Node::Opaque(inside) => self.grow(inside, skipped),
                _ => None,
            }
        })
    }

    fn text(&mut self, text: &mut Text) {
        let (rng, size, is_utf8) = (&mut self.rng, self.size, text.is_utf8());
        let ascii: Vec<u8> = text.bytes.iter().copied().filter(u8::is_ascii).collect();
        if let Form::Matching(_) = text.form {
            // Only more of what it has is likely to match still.
            let at = rng.below(ascii.len());
            let length = if self.content == Content::Constant { 1 } else { 1 + rng.below(4) };
            let more =
                ascii[at..].iter().take(length).cycle().take(size.saturating_sub(ascii.len()));
            text.bytes = ascii[..at].iter().chain(more).chain(&ascii[at..]).copied().collect();
            return;
        }
        let noise = |rng: &mut Rng, length: usize| {
            let mut bytes = Vec::with_capacity(length + 8);
            while bytes.len() < length {
                let word = rng.next() & if is_utf8 { 0x7f7f_7f7f_7f7f_7f7f } else { u64::MAX };
                bytes.extend_from_slice(&word.to_le_bytes());
            }
            bytes.truncate(length);
            bytes
        };
        let period = match self.content {
            Content::Constant if is_utf8 => vec![rng.pick(b"aaa0 \n")],
            Content::Constant => vec![rng.pick(&[0, 0, 0xff])],
            Content::Repeating if ascii.len() > 1 && rng.one_in(2) => ascii,
            Content::Repeating => {
                let length = rng.pick(&[2, 3, 7, 64, 257]);
                noise(rng, length)
            }
            Content::Rising => (0..=if is_utf8 { 0x7f } else { 0xff }).collect(),
            Content::Random | Content::Phases(_) => noise(rng, size),
        };
        text.bytes = period.repeat(size.div_ceil(period.len()));
        text.bytes.truncate(size);
    }

    fn list(&mut self, list: &mut List) -> Option<()> {
        let mut items = Vec::new();
        for nodes in self.models.iter().flat_map(|model| &model.0) {
            tree::each(nodes, &mut |node| match node {
                Node::List(other) if other.item_type == list.item_type => {
                    items
                        .extend(other.items.iter().take(16).filter(|item| is_small(item)).cloned());
                }
                _ => {}
            });
        }
        items.first()?;
        list.items = match self.content {
            Content::Phases(phases) => self.calls(items, phases),
            content => {
                let period = match content {
                    Content::Constant => 1,
                    Content::Repeating => self.rng.pick(&[2, 3, 7, 64, 257]),
                    _ => self.size,
                };
                let item = |at| {
                    let mut item = items[self.rng.below(items.len())].clone();
                    match content {
                        Content::Rising => set_key(&mut item, at as u128),
                        Content::Random => set_key(&mut item, self.rng.next().into()),
                        _ => {}
                    }
                    item
                };
                let period: Vec<_> = (0..period).map(item).collect();
                period.into_iter().cycle().take(self.size).collect()
            }
        };
        Some(())
    }

    /// Most calls are of the phase's method. The others look at what it has done.
    fn calls(&mut self, calls: Vec<Vec<Node>>, phases: [usize; 2]) -> Vec<Vec<Node>> {
        let mut by_method = vec![Vec::new(); self.methods.len()];
        for call in calls {
            if let Some(Node::Fixed(bytes)) = call.first() {
                by_method[usize::from(bytes[0])].push(call);
            }
        }
        let those = |wanted: &dyn Fn(Method) -> bool| -> Vec<usize> {
            (0..by_method.len()).filter(|&at| wanted(self.methods[at])).collect()
        };
        // One with no arguments may well look at the whole structure, so it is called seldom.
        let probes = those(&|method| !method.mutates && method.has_arguments);
        let surveys = those(&|method| !method.mutates && !method.has_arguments);
        let rng = &mut self.rng;
        let mut keys = Keys { live: VecDeque::new(), next: 0, size: self.size };
        let orders = [(); 2].map(|()| rng.pick(&[Order::Rising, Order::Falling, Order::Random]));
        let (turn, mixes) = (self.size * 11 / 20, rng.one_in(3));
        let mut sequence = Vec::with_capacity(self.size);
        for step in 0..self.size {
            let phase = usize::from(step >= turn);
            let (method, key) = match rng.below(16) {
                _ if !surveys.is_empty() && (step + 1) % (self.size / 4).max(1) == 0 => {
                    (rng.pick(&surveys), 0)
                }
                0 | 1 if !probes.is_empty() => (rng.pick(&probes), keys.any(rng)),
                2 if mixes => (phases[1 - phase], keys.any(rng)),
                3 | 4 => (phases[phase], keys.any(rng)),
                _ if phase == 0 => (phases[0], keys.add(orders[0], rng)),
                _ => (phases[1], keys.take(orders[1], rng)),
            };
            if let Some(call) = by_method[method].get(rng.below(by_method[method].len())) {
                let mut call = call.clone();
                set_key(&mut call, key as u128);
                sequence.push(call);
            }
        }
        sequence
    }
}

/// It holds nothing long, which a large list would multiply.
fn is_small(item: &[Node]) -> bool {
    let mut bytes = Vec::new();
    tree::write(item, &mut bytes).is_some() && bytes.len() <= 256
}

/// Makes the first number or text of an item stand for `key`.
fn set_key(item: &mut [Node], key: u128) {
    let mut is_set = false;
    tree::each_leaf(item, &mut |leaf| {
        match leaf {
            _ if is_set => {}
            Node::Int(ints, int) => *int = ints.simplest().wrapping_add(key),
            Node::Float(_, float) => *float = key as f64,
            Node::Text(Text { form: Form::Matching(_), .. }) => return,
            Node::Text(text) => text.bytes = format!("{key:05}").into(),
            _ => {}
        }
        is_set = true;
    });
}

#[derive(Clone, Copy)]
enum Order {
    Rising,
    Falling,
    Random,
}

/// The keys of a sequence. They are below its size, so they serve as indices too.
struct Keys {
    /// Those that were added and not yet taken, oldest first.
    live: VecDeque<usize>,
    next: usize,
    size: usize,
}

impl Keys {
    fn add(&mut self, order: Order, rng: &mut Rng) -> usize {
        let key = match order {
            Order::Rising => self.next,
            Order::Falling => self.size - self.next,
            Order::Random => rng.below(4 * self.size),
        };
        self.next += 1;
        self.live.push_back(key);
        key
    }

    fn take(&mut self, order: Order, rng: &mut Rng) -> usize {
        let key = match order {
            Order::Rising => self.live.pop_front(),
            Order::Falling => self.live.pop_back(),
            Order::Random => self.live.swap_remove_back(rng.below(self.live.len())),
        };
        key.unwrap_or(0)
    }

    /// One that has come up, or an index.
    fn any(&self, rng: &mut Rng) -> usize {
        let at = rng.below(self.live.len());
        self.live.get(at).copied().filter(|_| !rng.one_in(3)).unwrap_or(at)
    }
}
