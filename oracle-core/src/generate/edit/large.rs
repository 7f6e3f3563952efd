//! Large inputs: a known input, with a text or a list that has no declared bound grown to a size.

use std::collections::VecDeque;

use super::tree::{self, Form, ListNode, Node, TextNode, Tree};
use crate::generate::rng::Rng;
use crate::generate::trace::{COUNT_WIDTH, count_bytes};
use crate::vecs::{CollectVec, PushAll};

const PERIODS: [usize; 5] = [2, 3, 7, 64, 257];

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
pub(crate) struct MethodRole {
    pub mutates: bool,
    pub has_arguments: bool,
    pub name: &'static str,
}

pub(crate) struct Growth<'a> {
    pub size: usize,
    pub content: Content,
    /// The same for each size of one climb, so that a larger input is like the smaller ones.
    pub rng: Rng,
    /// Inputs to take items from.
    pub models: &'a [Tree],
    pub methods: &'a [MethodRole],
}

/// Whether a node may be made as large as we like.
pub(crate) fn is_open(node: &Node) -> bool {
    match node {
        Node::Text(TextNode { form: Form::Matching(pattern), .. }) => pattern.is_open(),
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
                Node::Text(text) if is_chosen => self.text(text).map(|()| true),
                Node::List(list) if is_chosen => {
                    let items = self.items_like(list)?;
                    match self.content {
                        Content::Phases(phases) => *node = Node::Fixed(self.calls(items, phases)?),
                        _ => list.items = self.items(&items),
                    }
                    Some(false)
                }
                Node::List(list) => list.items.iter_mut().find_map(|it| self.grow(it, skipped)),
                Node::Opaque(inside) => self.grow(inside, skipped),
                _ => None,
            }
        })
    }

    fn text(&mut self, text: &mut TextNode) -> Option<()> {
        let (rng, size, is_utf8) = (&mut self.rng, self.size, text.is_utf8());
        let ascii = text.bytes.iter().copied().filter(u8::is_ascii).collect_vec();
        if let Form::Matching(pattern) = &text.form {
            // Only more of what it has is likely to match still.
            let length = if self.content == Content::Constant { 1 } else { 1 + rng.below(4) };
            let stretched = |at: usize, size: usize| -> Vec<u8> {
                let more =
                    ascii[at..].iter().take(length).cycle().take(size.saturating_sub(ascii.len()));
                ascii[..at].iter().chain(more).chain(&ascii[at..]).copied().collect_vec()
            };
            let first = rng.below(ascii.len());
            let mut places = (0..ascii.len().min(16)).map(|step| (first + step) % ascii.len());
            let matches = |text: Vec<u8>| pattern.choices(str::from_utf8(&text).ok()?);
            let at = places.find(|&at| matches(stretched(at, ascii.len() + 120)).is_some())?;
            text.bytes = stretched(at, size);
            return Some(());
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
                let length = rng.pick(&PERIODS);
                noise(rng, length)
            }
            Content::Rising => (0..=if is_utf8 { 0x7f } else { 0xff }).collect_vec(),
            Content::Random | Content::Phases(_) => noise(rng, size),
        };
        text.bytes = period.repeat(size.div_ceil(period.len()));
        text.bytes.truncate(size);
        Some(())
    }

    /// Items of the type that `list` holds, if the models have any.
    fn items_like(&self, list: &ListNode) -> Option<Vec<Vec<Node>>> {
        let mut items = Vec::new();
        for nodes in self.models.iter().flat_map(|model| &model.0) {
            tree::each(nodes, &mut |node| match node {
                Node::List(other) if other.item_type == list.item_type => {
                    items.push_all(other.items.iter().take(16).filter(|it| is_small(it)).cloned());
                }
                _ => {}
            });
        }
        (!items.is_empty()).then_some(items)
    }

    fn items(&mut self, models: &[Vec<Node>]) -> Vec<Vec<Node>> {
        let period = match self.content {
            Content::Constant => 1,
            Content::Repeating => self.rng.pick(&PERIODS),
            _ => self.size,
        };
        let item = |at| {
            let mut item = models[self.rng.below(models.len())].clone();
            match self.content {
                Content::Rising => set_key(&mut item, at as u128),
                Content::Random => set_key(&mut item, self.rng.next().into()),
                _ => {}
            }
            item
        };
        let mut items = (0..period).map(item).collect_vec();
        while items.len() < self.size {
            items.extend_from_within(..items.len().min(self.size - items.len()));
        }
        items.truncate(self.size);
        items
    }

    /// Most calls are of the phase's method. The others look at what it has done. It gives bytes,
    /// since a tree of every call would take longer to make than the calls take to run.
    fn calls(&mut self, calls: Vec<Vec<Node>>, phases: [usize; 2]) -> Option<Vec<u8>> {
        let mut by_method = vec![Vec::new(); self.methods.len()];
        for call in calls {
            if let Some(Node::Fixed(bytes)) = call.first() {
                by_method[usize::from(bytes[0])].push(call);
            }
        }
        let those = |wanted: &dyn Fn(MethodRole) -> bool| -> Vec<usize> {
            (0..by_method.len()).filter(|&at| wanted(self.methods[at])).collect_vec()
        };
        // One with no arguments may well look at the whole structure, so it is called seldom.
        let probes = those(&|method| !method.mutates && method.has_arguments);
        let surveys = those(&|method| !method.mutates && !method.has_arguments);
        let rng = &mut self.rng;
        let mut keys = Keys { live: VecDeque::new(), next: 0, size: self.size };
        let order = |_| rng.pick(&[Order::Rising, Order::Falling, Order::Random, Order::Random]);
        let [adding, taking] = [(); 2].map(order);
        // In eighths of the sequence: where it stops only growing, and where it starts to drain.
        // There may be time for one ladder only, so its sizes take these in turn.
        let turn = rng.below(4) + self.size.max(1).ilog2() as usize;
        let ends = [[4, 4], [3, 6], [2, 7], [2, 8]][turn % 4].map(|end| end * self.size / 8);
        let (mut bytes, mut count) = (vec![0; COUNT_WIDTH], 0);
        for step in 0..self.size {
            let (is_growing, is_draining) = (step < ends[0], step >= ends[1]);
            let (method, key) = match rng.below(16) {
                _ if !surveys.is_empty() && (step + 1) % (self.size / 4).max(1) == 0 => {
                    (rng.pick(&surveys), 0)
                }
                0 if !probes.is_empty() => (rng.pick(&probes), keys.any(rng)),
                1 | 2 => (phases[usize::from(is_draining)], keys.any(rng)),
                _ if is_draining => (phases[1], keys.take(taking, rng)),
                // In between it grows slowly, so that keys go from it in every state.
                3..8 if !is_growing => (phases[1], keys.take(Order::Random, rng)),
                _ => (phases[0], keys.add(adding, rng)),
            };
            let at = rng.below(by_method[method].len());
            if let Some(call) = by_method[method].get_mut(at) {
                set_key(call, key as u128);
                tree::write(call, &mut bytes)?;
                count += 1;
            }
        }
        bytes[..COUNT_WIDTH].copy_from_slice(&count_bytes(count));
        Some(bytes)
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
            Node::Text(TextNode { form: Form::Matching(_), .. }) => return,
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
