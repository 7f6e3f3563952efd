//! An input as a tree of the numbers, texts and lists that its generators read.
//!
//! A tree is written back as bytes for those generators, so no edit can leave the domain.

mod opaque;

use std::any::type_name;
use std::sync::Arc;

use crate::generate::Part;
use crate::generate::lengths::Lengths;
use crate::generate::mix::chars;
use crate::generate::mix::floats::Floats;
use crate::generate::mix::ints::Ints;
use crate::generate::pattern::Pattern;
use crate::generate::trace::{self, COUNT_WIDTH, Described, Scalar, Trace, count_bytes};
use crate::literals::names_a_file;
use crate::vecs::{CollectVec, PushAll};

/// The nodes of each argument.
#[derive(Clone)]
pub(crate) struct Tree(pub Vec<Vec<Node>>);

#[derive(Clone)]
pub(crate) enum Node {
    /// Bytes that choose a shape, or whose meaning is not known.
    Fixed(Vec<u8>),
    Int(Ints, u128),
    Float(Floats, f64),
    Text(TextNode),
    List(ListNode),
    /// What an `Unstructured` holds.
    Opaque(Vec<Node>),
}

/// A string or bytes.
#[derive(Clone)]
pub(crate) struct TextNode {
    pub bytes: Vec<u8>,
    pub form: Form,
    pub lengths: Lengths,
}

/// How a text is written for its generator.
#[derive(Clone)]
pub(crate) enum Form {
    Char,
    Chars,
    Bytes,
    Matching(Arc<Pattern>),
}

#[derive(Clone)]
pub(crate) struct ListNode {
    pub items: Vec<Vec<Node>>,
    pub lengths: Lengths,
    pub item_type: &'static str,
}

impl Tree {
    /// `trace` must have its descriptions.
    pub fn new(parts: &[Part], trace: &Trace) -> Tree {
        let argument = |(argument, part): (usize, &Part)| {
            let mut starts = Vec::new();
            starts.resize_with(part.bytes().len(), || None);
            let mut mark = |span: &trace::Span, start| {
                if span.argument == argument && !span.bytes.is_empty() {
                    starts[span.bytes.start] = Some((span.bytes.end, start));
                }
            };
            // Of two that start together, the later one here holds the other.
            trace.fields.iter().for_each(|field| mark(&field.span, Start::Field(&field.scalar)));
            trace.lists.iter().for_each(|list| mark(&list.whole(), Start::List(list)));
            trace.described.iter().for_each(|(span, what)| mark(span, Start::Described(what)));
            TreeBuilder { bytes: part.bytes(), starts }.nodes(0, part.bytes().len())
        };
        Tree(parts.iter().enumerate().map(argument).collect_vec())
    }

    /// Whether one of its texts, cut to its bounds, names something that exists.
    pub fn names_a_file(&self) -> bool {
        let mut is_named = false;
        for nodes in &self.0 {
            each(nodes, &mut |node| {
                let Node::Text(text) = node else { return };
                let is_start = |at: &usize| !text.is_utf8() || text.bytes[*at] & 0xc0 != 0x80;
                let end = text
                    .lengths
                    .most
                    .and_then(|most| (0..text.bytes.len()).filter(is_start).nth(most));
                is_named |= names_a_file(&text.bytes[..end.unwrap_or(text.bytes.len())]);
            });
        }
        is_named
    }

    /// `None` if a text does not match its pattern.
    pub fn parts(&self) -> Option<Vec<Part>> {
        let mut parts = Vec::with_capacity(self.0.len());
        for nodes in &self.0 {
            let mut bytes = Vec::with_capacity(64);
            write(nodes, &mut bytes)?;
            parts.push(Part::Bytes(bytes));
        }
        Some(parts)
    }
}

enum Start<'a> {
    Field(&'a Scalar),
    List(&'a trace::List),
    Described(&'a Described),
}

struct TreeBuilder<'a> {
    bytes: &'a [u8],
    /// By place, what starts there and where it ends.
    starts: Vec<Option<(usize, Start<'a>)>>,
}

impl TreeBuilder<'_> {
    fn nodes(&self, mut at: usize, end: usize) -> Vec<Node> {
        let mut nodes = Vec::new();
        while at < end {
            let (next, node) = match &self.starts[at] {
                Some((next, start)) => (*next, self.node(start, &self.bytes[at..*next])),
                None => (at + 1, Node::Fixed(vec![self.bytes[at]])),
            };
            match (nodes.last_mut(), node) {
                (Some(Node::Fixed(before)), Node::Fixed(more)) => before.extend(more),
                (_, node) => nodes.push(node),
            }
            at = next;
        }
        nodes
    }

    fn node(&self, start: &Start, bytes: &[u8]) -> Node {
        let text = |bytes: &[u8], form, lengths| {
            Node::Text(TextNode { bytes: bytes.into(), form, lengths })
        };
        match start {
            Start::Field(Scalar::Int(ints)) if ints.span > 0 => {
                Node::Int(*ints, ints.decode(bytes))
            }
            Start::Field(Scalar::Float(floats)) => Node::Float(*floats, floats.decode(bytes)),
            Start::Field(Scalar::Char(_)) => text(bytes, Form::Char, Lengths::exactly(1)),
            Start::Field(_) => Node::Fixed(bytes.into()),
            Start::Described(Described::Matching(pattern, matched)) => {
                text(matched.as_bytes(), Form::Matching(pattern.clone()), Lengths::ANY)
            }
            Start::Described(Described::Opaque(used, shown)) => {
                opaque::read(&bytes[COUNT_WIDTH..], *used, shown)
                    .map_or_else(|| Node::Fixed(bytes.into()), Node::Opaque)
            }
            Start::List(list) => {
                let lengths = Lengths { least: list.least, most: list.most };
                let first = self.starts.get(list.fences[0]).filter(|_| list.len() > 0);
                let is_narrow = matches!(first, Some(Some((_, Start::Field(Scalar::Int(ints))))) if ints.span < 0x7f);
                // `#[with]` may make each item from several bytes.
                let is_plain = matches!(first, None | Some(Some((_, Start::Field(_)))));
                if is_plain && list.item_type == type_name::<char>() {
                    text(&bytes[COUNT_WIDTH..], Form::Chars, lengths)
                } else if is_plain && list.item_type == type_name::<u8>() && !is_narrow {
                    text(&bytes[COUNT_WIDTH..], Form::Bytes, lengths)
                } else {
                    let items = list.fences.windows(2).map(|ends| self.nodes(ends[0], ends[1]));
                    Node::List(ListNode {
                        items: items.collect_vec(),
                        lengths,
                        item_type: list.item_type,
                    })
                }
            }
        }
    }
}

pub(crate) fn write(nodes: &[Node], out: &mut Vec<u8>) -> Option<()> {
    for node in nodes {
        match node {
            Node::Fixed(bytes) => out.extend_from_slice(bytes),
            Node::Int(ints, int) => out.extend_from_slice(&int.to_le_bytes()[..ints.width]),
            Node::Float(floats, float) => out.extend(floats.encode(*float)),
            Node::Text(text) => text.write(out)?,
            Node::List(list) => {
                // The generator reads as many items as its bounds say, whatever the count.
                let count = list.lengths.clamp(list.items.len());
                out.extend_from_slice(&count_bytes(count));
                for item in list.items.iter().cycle().take(count) {
                    write(item, out)?;
                }
            }
            Node::Opaque(inside) => {
                let blob = opaque::write(inside)?;
                out.extend_from_slice(&count_bytes(blob.len()));
                out.extend_from_slice(&blob);
            }
        }
    }
    Some(())
}

impl Node {
    pub(super) fn as_text(&mut self) -> Option<&mut TextNode> {
        if let Node::Text(text) = self { Some(text) } else { None }
    }

    /// Makes `nodes` one that no edit changes.
    pub fn fix(nodes: &mut Vec<Node>) {
        let mut bytes = Vec::new();
        write(nodes, &mut bytes);
        *nodes = vec![Node::Fixed(bytes)];
    }

    /// Empties for good the strings in values that `Arbitrary` makes. It asks only if there are any.
    pub fn empty_opaque_strings_if(nodes: &mut [Node], is_wanted: &dyn Fn() -> bool) {
        for node in nodes {
            match node {
                Node::Opaque(inside) => {
                    let texts = inside.iter_mut().filter_map(Node::as_text);
                    texts.filter(|it| it.is_utf8() && is_wanted()).for_each(TextNode::keep_empty);
                }
                Node::List(list) => {
                    list.items
                        .iter_mut()
                        .for_each(|it| Node::empty_opaque_strings_if(it, is_wanted));
                }
                _ => {}
            }
        }
    }
}

impl TextNode {
    pub fn is_utf8(&self) -> bool {
        !matches!(self.form, Form::Bytes)
    }

    fn keep_empty(&mut self) {
        (self.bytes, self.lengths) = (Vec::new(), Lengths::exactly(0));
    }

    fn write(&self, out: &mut Vec<u8>) -> Option<()> {
        match &self.form {
            Form::Matching(pattern) => {
                out.extend(pattern.choices(str::from_utf8(&self.bytes).ok()?)?)
            }
            Form::Char => out.extend(chars::decode(&self.bytes).0.to_string().bytes()),
            Form::Bytes => {
                let count = self.lengths.clamp(self.bytes.len());
                out.extend_from_slice(&count_bytes(count));
                let end = out.len() + count;
                out.extend_from_slice(&self.bytes);
                out.resize(end, 0);
            }
            Form::Chars => {
                let text = String::from_utf8_lossy(&self.bytes);
                let length = text.chars().count();
                let count = self.lengths.clamp(length);
                out.extend_from_slice(&count_bytes(count));
                match count == length {
                    true => out.extend_from_slice(text.as_bytes()),
                    false => {
                        let padded = text.chars().chain(std::iter::repeat('a'));
                        out.push_all(padded.take(count).collect::<String>().bytes());
                    }
                }
            }
        }
        Some(())
    }
}

/// Calls `visit` on each node that is neither fixed nor opaque, a list before its items.
pub(crate) fn each<'a>(nodes: &'a [Node], visit: &mut dyn FnMut(&'a Node)) {
    for node in nodes {
        match node {
            Node::Fixed(_) => {}
            Node::Opaque(inside) => each(inside, visit),
            Node::List(list) => {
                visit(node);
                list.items.iter().for_each(|item| each(item, visit));
            }
            _ => visit(node),
        }
    }
}

/// The same without the lists, in order to change them.
pub(super) fn each_leaf<'a>(nodes: &'a mut [Node], visit: &mut dyn FnMut(&'a mut Node)) {
    for node in nodes {
        match node {
            Node::Fixed(_) => {}
            Node::Opaque(inside) => each_leaf(inside, visit),
            Node::List(list) => list.items.iter_mut().for_each(|item| each_leaf(item, visit)),
            _ => visit(node),
        }
    }
}
