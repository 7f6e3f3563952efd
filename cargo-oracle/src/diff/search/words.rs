//! Edits that leave a text well formed more often than not: it loses or gains a word.

use std::ops::Range;

use oracle_core::__cli::Leaf;

use super::generate::Generator;
use super::program::{Program, Value};
use crate::diff::calls::shape::{Extent, Shape};

/// A longer text is not gone through.
const LONGEST: usize = 40;

fn is_mark(byte: &u8) -> bool {
    byte.is_ascii() && !byte.is_ascii_alphanumeric()
}

fn words(text: &[u8]) -> Vec<Range<usize>> {
    let mut at = 0;
    let places = text.split(is_mark).map(|word| {
        at += word.len() + 1;
        at - word.len() - 1..at - 1
    });
    places.filter(|it| !it.is_empty()).collect()
}

/// Its words, and what stands between two marks that are the same.
fn fields(text: &[u8]) -> Vec<Range<usize>> {
    let mut fields = words(text);
    for (at, mark) in text.iter().enumerate().filter(|it| is_mark(it.1)) {
        let length = text[at + 1..].iter().position(|it| it == mark);
        let field = length.map(|length| at + 1..at + 1 + length);
        fields.extend(field.filter(|it| !it.is_empty() && !fields.contains(it)));
    }
    fields
}

impl Generator<'_> {
    /// For each field in a text of its last call, the program with that field empty.
    pub fn with_each_field_empty(&self, parent: &Program) -> Vec<Program> {
        let (at, mut programs) = (parent.0.len() - 1, Vec::new());
        for (place, node) in parent.0[at].nodes(self.plan).into_iter().enumerate().take(4) {
            let (Shape::Leaf(_, Extent::Any), &Value::Leaf(Leaf::Text { is_utf8, ref value })) =
                node
            else {
                continue;
            };
            for field in Some(value)
                .filter(|it| it.len() <= LONGEST)
                .map(|it| fields(it))
                .unwrap_or_default()
            {
                let (mut program, value) =
                    (parent.clone(), [&value[..field.start], &value[field.end..]].concat());
                program.0[at].set(self.plan, place, Value::Leaf(Leaf::Text { is_utf8, value }));
                programs.push(program);
            }
        }
        programs
    }

    /// Cuts it off after a word, or adds a mark and a word. Either way, one text starts with the other.
    pub(super) fn cut_or_extend(&mut self, text: &mut Vec<u8>) {
        let (words, marks) = (words(text), Vec::from_iter(text.iter().copied().filter(is_mark)));
        match self.pick(&words) {
            Some(word) if word.end < text.len() && self.one_in(2) => text.truncate(word.end),
            word => {
                let mark = self.pick(&marks).filter(|_| !self.one_in(4)).or(self.pick(b".,/ -:"));
                let word = word.map_or(b"1".to_vec(), |it| text[it].to_vec());
                text.extend(mark.into_iter().chain(word));
            }
        }
    }
}
