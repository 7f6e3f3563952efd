//! Long strings and lists inside a value that `Arbitrary` makes.
//!
//! The trace does not show them. So the blob is read as a tree, which is edited and written back.

use super::passes::{ONE_END, PATIENT, THOROUGH};
use super::sweep::Effort;
use super::{LONG, Long, Untraced};
use crate::generate::Part;
use crate::generate::edit::tree::{Node, Tree};
use crate::generate::trace::{COUNT_WIDTH, Described, Span, Trace};
use crate::shrink::{Reducer, Target};
use crate::vecs::CollectVec;

/// With more blobs than this, they are the items of a list.
const FEW_BLOBS: usize = 16;
/// The most bytes in a blob of a usual case.
const USUAL_BLOB: usize = 4096;

fn length(node: &Node) -> usize {
    match node {
        Node::Text(text) => text.bytes.len(),
        Node::List(list) => list.items.len(),
        _ => 0,
    }
}

/// Changes the marked items of a node.
type ChangeItems = fn(&mut Node, &[bool]);

fn delete(node: &mut Node, gone: &[bool]) {
    let mut gone = gone.iter();
    match node {
        Node::Text(text) => text.bytes.retain(|_| gone.next() != Some(&true)),
        Node::List(list) => list.items.retain(|_| gone.next() != Some(&true)),
        _ => {}
    }
}

fn blank(node: &mut Node, marks: &[bool]) {
    for at in (0..marks.len()).filter(|&at| marks[at]) {
        match node {
            Node::Text(text) => text.bytes[at] = if text.is_utf8() { b'a' } else { 0 },
            Node::List(list) => list.items[at].iter_mut().for_each(empty),
            _ => {}
        }
    }
}

fn empty(node: &mut Node) {
    match node {
        Node::Int(_, int) => *int = 0,
        Node::Float(_, float) => *float = 0.0,
        Node::Text(text) => text.bytes.clear(),
        Node::List(list) => list.items.clear(),
        _ => {}
    }
}

impl<T: Untraced> Reducer<Long<T>> {
    pub(super) fn may_have_long_blob(&self) -> bool {
        let blobs = &self.best.trace.blobs;
        let over = |size: usize| blobs.iter().filter(|blob| blob.used.front > size).count();
        // Several may have to stay alike, and only the other passes edit them together.
        blobs.len() <= FEW_BLOBS && (over(LONG) == 1 || over(USUAL_BLOB) > 0)
    }

    /// Says whether any of them still holds something long.
    pub(super) fn edit_long_blobs(&mut self) -> bool {
        let mut is_long = false;
        for index in 0..if self.may_have_long_blob() { self.best.trace.blobs.len() } else { 0 } {
            let Some(mut nodes) = self.nodes(index) else { continue };
            if nodes.iter().any(|node| length(node) > LONG) {
                self.edit_nodes(index, &mut nodes);
                is_long |= nodes.iter().any(|node| length(node) > LONG);
            }
        }
        is_long
    }

    /// A blob with its count.
    fn whole_blob(&self, index: usize) -> Option<Span> {
        let span = &self.best.trace.blobs.get(index)?.span;
        Some(span.at(span.bytes.start - COUNT_WIDTH..span.bytes.end))
    }

    fn nodes(&mut self, index: usize) -> Option<Vec<Node>> {
        let used = Some(self.best.trace.blobs.get(index)?.used).filter(|used| used.front > LONG)?;
        let whole = self.whole_blob(index)?;
        self.target.decode(self.best.parts.clone())?;
        let described = Described::Opaque(used, self.target.texts().swap_remove(whole.argument));
        let alone = Span { argument: 0, bytes: 0..whole.bytes.len() };
        let trace = Trace { described: vec![(alone, described)], ..Trace::default() };
        match Tree::new(&[Part::Bytes(self.bytes(&whole).into())], &trace).0.pop()?.pop()? {
            Node::Opaque(nodes) => Some(nodes),
            _ => None,
        }
    }

    fn edit_nodes(&mut self, index: usize, nodes: &mut [Node]) {
        let passes: [(ChangeItems, bool, Effort); 4] = [
            (delete, false, ONE_END),
            (delete, true, ONE_END),
            (blank, false, PATIENT),
            (delete, false, THOROUGH),
        ];
        for at in 0..nodes.len() {
            if length(&nodes[at]) <= LONG {
                self.sweep_nodes(index, nodes, vec![0], PATIENT, &|nodes, made| {
                    if made == [true] {
                        empty(&mut nodes[at]);
                    }
                });
                continue;
            }
            for (change, is_from_front, effort) in passes {
                let mut items = (0..length(&nodes[at])).collect_vec();
                if is_from_front {
                    items.reverse();
                }
                let change = |nodes: &mut [Node], made: &[bool]| change(&mut nodes[at], made);
                self.sweep_nodes(index, nodes, items, effort, &change);
            }
        }
    }

    fn sweep_nodes(
        &mut self,
        index: usize,
        nodes: &mut [Node],
        open: Vec<usize>,
        effort: Effort,
        change: &dyn Fn(&mut [Node], &[bool]),
    ) {
        let made = self.sweep(open, effort, &|reducer, made| {
            let mut nodes = nodes.to_vec();
            change(&mut nodes, made);
            let part = Tree(vec![vec![Node::Opaque(nodes)]]).parts()?.pop()?;
            Some(vec![(reducer.whole_blob(index)?, part.bytes().to_vec())])
        });
        change(nodes, &made);
    }
}
