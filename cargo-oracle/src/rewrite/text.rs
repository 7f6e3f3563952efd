//! A file's text, and where syntax lies in it.

use std::ops::Range;

use syn::spanned::Spanned;

use crate::source::without_byte_order_mark;

#[derive(Default)]
pub(super) struct Source {
    pub text: String,
    line_starts: Vec<usize>,
    /// The bytes of the byte order mark and shebang, which the parser does not count.
    unparsed: usize,
}

impl Source {
    pub fn new(text: String) -> Self {
        let first = text.len() - without_byte_order_mark(&text).len();
        let others = text.match_indices('\n').map(|(newline, _)| newline + 1);
        Self { line_starts: [first].into_iter().chain(others).collect(), unparsed: first, text }
    }

    pub fn parse(&mut self) -> syn::Result<syn::File> {
        let file = syn::parse_file(&self.text)?;
        self.unparsed += file.shebang.as_ref().map_or(0, String::len);
        Ok(file)
    }

    /// Takes time in proportion to the size of `node`.
    pub fn range(&self, node: &impl Spanned) -> Range<usize> {
        let Range { start, end } = node.span().byte_range();
        start + self.unparsed..end + self.unparsed
    }

    pub fn of(&self, node: &impl Spanned) -> &str {
        &self.text[self.range(node)]
    }

    /// Counts from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset).max(1)
    }

    /// Counts characters from 1.
    pub fn column(&self, offset: usize) -> usize {
        self.text[self.line_starts[self.line(offset) - 1]..offset].chars().count() + 1
    }
}

/// Without all that rustfmt may add or take away, so that a mutant's id outlasts it.
pub(super) fn without_layout(text: &str) -> String {
    text.replace(|c: char| c.is_whitespace() || ",;{}".contains(c), "")
}
