//! The text of a call's result, and of what observers say about the values in it.

use std::fmt::{Debug, Display, Write};
use std::hash::{DefaultHasher, Hasher};

use crate::wire::{ADDRESS, NO_OBSERVER};

/// Of a longer text, only the ends and a hash are kept.
const LONGEST: usize = 8192;

/// An address is at least the first, and less than the second from one that is known.
const ADDRESSES: [u64; 2] = [1 << 40, 1 << 30];

pub struct Text {
    texts: Vec<(usize, String)>,
    /// The one that is being written.
    pub(crate) current: usize,
    /// For each open list, where its items start.
    lists: Vec<Vec<usize>>,
    /// How many of those have no order.
    pub(crate) unordered: usize,
}

impl Text {
    pub(crate) fn new() -> Self {
        Self {
            texts: vec![(NO_OBSERVER, String::new())],
            current: 0,
            lists: Vec::new(),
            unordered: 0,
        }
    }

    pub fn put(&mut self, text: &str) {
        self.texts[self.current].1 += text;
    }

    pub fn debug(&mut self, value: &dyn Debug) {
        if write!(self.texts[self.current].1, "{value:?}").is_err() {
            self.put("(fails)");
        }
    }

    /// As a string literal.
    pub fn display(&mut self, value: &dyn Display) {
        let mut text = String::new();
        match write!(text, "{value}") {
            Ok(()) => self.debug(&text),
            Err(_) => self.put("(fails)"),
        }
    }

    pub fn open(&mut self, is_ordered: bool) {
        self.put(if is_ordered { "[" } else { "{" });
        self.unordered += usize::from(!is_ordered);
        self.lists.push(Vec::new());
    }

    /// Starts an item, and gives how many there then are.
    pub fn item(&mut self) -> usize {
        let (text, starts) = (&mut self.texts[self.current].1, self.lists.last_mut());
        let starts = starts.expect("a list is open");
        *text += if starts.is_empty() { "" } else { ", " };
        starts.push(text.len());
        starts.len()
    }

    pub fn close(&mut self, is_ordered: bool) {
        let (text, starts) =
            (&mut self.texts[self.current].1, self.lists.pop().unwrap_or_default());
        if let (false, Some(&first)) = (is_ordered, starts.first()) {
            let ends = starts.iter().skip(1).map(|next| next - ", ".len()).chain([text.len()]);
            let mut items: Vec<_> =
                starts.iter().zip(ends).map(|(&at, end)| &text[at..end]).collect();
            items.sort_unstable();
            let sorted = items.join(", ");
            text.replace_range(first.., &sorted);
        }
        self.unordered -= usize::from(!is_ordered);
        self.put(if is_ordered { "]" } else { "}" });
    }

    /// What follows is that observer's, until `current` is set back.
    pub(crate) fn begin(&mut self, observer: usize) {
        self.current = self.texts.len();
        self.texts.push((observer, String::new()));
    }

    pub(crate) fn depth(&self) -> (usize, usize) {
        (self.lists.len(), self.unordered)
    }

    /// After a panic, forgets the lists that were opened since that depth.
    pub(crate) fn unwind_to(&mut self, (lists, unordered): (usize, usize)) {
        self.lists.truncate(lists);
        self.unordered = unordered;
    }

    /// `input` is where the arguments were read from.
    pub(crate) fn finish(mut self, input: &[u8]) -> Vec<(usize, String)> {
        let (heap, stack) = (self.texts.as_ptr().addr(), (&raw const input).addr());
        let known = [heap, stack, input.as_ptr().addr(), "a constant".as_ptr().addr()];
        self.texts.iter_mut().for_each(|it| hide_addresses(&mut it.1, &known));
        for (_, text) in self.texts.iter_mut().filter(|it| it.1.len() > LONGEST) {
            let mut hasher = DefaultHasher::new();
            hasher.write(text.as_bytes());
            let boundary = |at| (0..=at).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
            let middle = boundary(200)..boundary(text.len() - 200);
            let stand_in =
                format!(" … ({} bytes, #{:08x}) … ", middle.len(), hasher.finish() as u32);
            text.replace_range(middle, &stand_in);
        }
        self.texts
    }
}

/// A result may hold an address as a number, which is another in each process.
fn hide_addresses(text: &mut String, known: &[usize]) {
    let is_address = |digits: &[u8]| {
        let digits = Some(digits).filter(|it| it.len() > 12);
        let number = digits.and_then(|it| str::from_utf8(it).ok()?.parse::<u64>().ok());
        let is_near = |it: u64| known.iter().any(|&known| it.abs_diff(known as u64) < ADDRESSES[1]);
        number.is_some_and(|it| it >= ADDRESSES[0] && is_near(it))
    };
    let runs = || text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    if runs().any(is_address) {
        let kept = runs().flat_map(|run| if is_address(run) { ADDRESS.as_bytes() } else { run });
        *text = String::from_utf8_lossy(&Vec::from_iter(kept.copied())).into_owned();
    }
}
