//! The numbers, strings and lists inside a value that `Arbitrary` makes.
//!
//! Its reads can't be seen, so each thing in its `Debug` text is looked for in its bytes, in the form
//! in which the `arbitrary` crate reads it. A wrong guess only gives another value of the domain.

use super::{Form, ListNode, Node, TextNode};
use crate::generate::edit::is_path_name;
use crate::generate::lengths::Lengths;
use crate::generate::mix::floats::Floats;
use crate::generate::mix::ints::Ints;
use crate::generate::trace::Used;
use crate::text::{Kind, Token, tokens};
use crate::vecs::CollectVec;

const WIDTHS: [usize; 4] = [8, 4, 2, 1];

/// How many bytes that choose shapes may lie before the next thing.
const MAX_GAP: usize = 32;

/// `None` if a length was read that belongs to no string, since every length has to be written anew.
pub(super) fn read(blob: &[u8], used: Used, shown: &str) -> Option<Vec<Node>> {
    let mut front = blob[..used.front].to_vec();
    if used.front + used.back == blob.len() {
        // Past its end, an `Unstructured` gives zeros.
        front.extend([0; 16]);
    }
    let tokens = tokens(shown);
    let (mut nodes, mut read, mut at, mut strings) = (Vec::new(), 0, 0, 0);
    while at < tokens.len() {
        let mut places = read..front.len().min(read + MAX_GAP) + 1;
        let found = Shown::first_of(&tokens[at..]).and_then(|(shown, passed)| {
            places.find_map(|place| {
                let (node, bytes) = shown.find(&front[place..])?;
                Some((place, node, bytes, passed))
            })
        });
        let Some((place, mut node, bytes, passed)) = found else {
            at += 1;
            continue;
        };
        strings += usize::from(tokens[at].kind == Kind::Str);
        nodes.push(Node::Fixed(front[read..place].into()));
        if let Some(text) = node.as_text().filter(|_| at >= 2 && is_path_name(tokens[at - 2].text))
        {
            text.keep_empty();
        }
        nodes.push(node);
        (read, at) = (place + bytes, at + passed);
    }
    nodes.push(Node::Fixed(front[read..].into()));
    (used.back <= 2 * strings).then_some(nodes)
}

/// One thing in a `Debug` text.
enum Shown {
    String(Vec<u8>),
    Int(Int),
    Float(f64),
    List(Vec<Int>),
}

/// With whether it is negative.
type Int = (u128, bool);

impl Shown {
    /// What `tokens` start with, and how many of them it takes.
    fn first_of(tokens: &[Token]) -> Option<(Shown, usize)> {
        let int = |token: &Token| Some((token.int()?, token.text.starts_with('-')));
        let first = tokens.first()?;
        Some(match first.kind {
            Kind::Str => (Shown::String(String::from_iter(first.chars()).into_bytes()), 1),
            Kind::Int => (Shown::Int(int(first)?), 1),
            Kind::Float => (Shown::Float(first.text.parse().ok()?), 1),
            Kind::Open if first.text == "[" => {
                let is_end = |it: &Token| !matches!(it.kind, Kind::Int | Kind::Punct);
                let end = 1 + tokens[1..].iter().position(is_end).filter(|&count| count > 0)?;
                let items = tokens[1..end].iter().step_by(2).map(int).collect::<Option<_>>()?;
                (Shown::List(items), end)
            }
            _ => return None,
        })
    }

    /// If `bytes` start with it: its node, and how many it takes.
    fn find(&self, bytes: &[u8]) -> Option<(Node, usize)> {
        let text = |bytes, form| Node::Text(TextNode { bytes, form, lengths: Lengths::ANY });
        match (self, bytes) {
            (Shown::String(string), _) => {
                bytes.starts_with(string).then(|| (text(string.clone(), Form::Chars), string.len()))
            }
            (Shown::Int(shown), [low, ..]) if *low == shown.0 as u8 => {
                WIDTHS.into_iter().find_map(|width| Some((int(*shown, bytes, width)?, width)))
            }
            (Shown::Float(float), _) => [false, true].into_iter().find_map(|single| {
                let floats = Floats::all(single);
                let float = floats.round(*float);
                let is_there = bytes.starts_with(&floats.encode(float));
                is_there.then(|| (Node::Float(floats, float), floats.width()))
            }),
            // An odd byte comes before each item, and an even one after the last.
            (Shown::List(shown), [_, low, ..]) if *low == shown[0].0 as u8 => {
                WIDTHS.into_iter().find_map(|width| {
                    let length = shown.len() * (1 + width);
                    let (read, _) = bytes
                        .split_at_checked(length)
                        .filter(|it| it.1.first().is_some_and(|end| end % 2 == 0))?;
                    let item = |(shown, item): (&Int, &[u8])| {
                        int(*shown, &item[1..], width)
                            .filter(|_| item[0] % 2 == 1)
                            .map(|it| vec![it])
                    };
                    let items = shown.iter().zip(read.chunks(1 + width)).map(item);
                    let items = items.collect::<Option<_>>()?;
                    let node = match width {
                        1 => text(shown.iter().map(|it| it.0 as u8).collect_vec(), Form::Bytes),
                        _ => Node::List(ListNode {
                            items,
                            lengths: Lengths::ANY,
                            item_type: "integer",
                        }),
                    };
                    Some((node, length + 1))
                })
            }
            _ => None,
        }
    }
}

fn int((value, is_negative): Int, bytes: &[u8], width: usize) -> Option<Node> {
    let ints = Ints::all(width, is_negative);
    (ints.decode(bytes.get(..width)?) == value).then_some(Node::Int(ints, value))
}

pub(super) fn write(nodes: &[Node]) -> Option<Vec<u8>> {
    // Each string's start and length.
    let (mut blob, mut strings) = (Vec::new(), Vec::new());
    for node in nodes {
        match node {
            Node::Text(text) if text.is_utf8() => {
                let length = text.lengths.clamp(text.bytes.len());
                let string = String::from_utf8_lossy(&text.bytes[..length]);
                strings.push((blob.len(), string.len()));
                blob.extend_from_slice(string.as_bytes());
            }
            Node::Text(text) => {
                text.bytes.iter().for_each(|&byte| blob.extend_from_slice(&[1, byte]));
                blob.push(0);
            }
            Node::List(list) => {
                for item in &list.items {
                    blob.push(1);
                    super::write(item, &mut blob)?;
                }
                blob.push(0);
            }
            _ => super::write(std::slice::from_ref(node), &mut blob)?,
        }
    }
    // Lengths come from the back, in as many bytes as it takes to count all that is left.
    for (start, length) in strings.into_iter().rev() {
        let left = blob.len() - start;
        let (width, counted) = match left {
            ..0x100 => (1, 1),
            0x100..0x1_0000 => (2, 2),
            0x1_0000..0x100_0000 => (4, 3),
            _ => (4, 4),
        };
        let end = blob.len() + width;
        blob.extend_from_slice(&(length as u32).to_be_bytes()[4 - counted..]);
        blob.resize(end, 0);
    }
    Some(blob)
}
