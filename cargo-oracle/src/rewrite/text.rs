//! A file's text, and where syntax lies in it.

use std::ops::Range;

use proc_macro2::{Delimiter, Literal, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Lit;
use syn::spanned::Spanned;

use crate::source::without_byte_order_mark;

/// In the body of a macro, this stands for the `$` in front of a name.
pub(super) const METAVARIABLE: &str = "__oracle_dollar_";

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

    /// The tokens of `node`, with those in the range replaced.
    pub fn on_one_line(&self, node: &impl ToTokens, edit: Option<(&Range<usize>, &str)>) -> String {
        let mut line = String::new();
        self.write(node.to_token_stream(), edit, &mut line);
        line
    }

    fn write(&self, tokens: TokenStream, edit: Option<(&Range<usize>, &str)>, line: &mut String) {
        let mut is_replaced = false;
        for tree in tokens {
            let range = self.range(&tree.span());
            match (&tree, edit.filter(|it| it.0.start <= range.start && range.end <= it.0.end)) {
                (_, Some(_)) if is_replaced => {}
                (_, Some((_, replacement))) => {
                    (is_replaced, *line) = (true, std::mem::take(line) + replacement)
                }
                (TokenTree::Group(group), _) => {
                    let [open, close] = match group.delimiter() {
                        Delimiter::Brace => ['{', '}'],
                        Delimiter::Bracket => ['[', ']'],
                        _ => ['(', ')'],
                    };
                    line.push(open);
                    self.write(group.stream(), edit, line);
                    line.push(close);
                }
                (TokenTree::Punct(mark), _) if mark.spacing() == Spacing::Joint => {
                    line.push(mark.as_char());
                    continue;
                }
                (TokenTree::Literal(written), _) if written.to_string().contains('\n') => {
                    *line += &match Lit::new(written.clone()) {
                        Lit::Str(text) => Literal::string(&text.value()),
                        Lit::ByteStr(text) => Literal::byte_string(&text.value()),
                        Lit::CStr(text) => Literal::c_string(&text.value()),
                        _ => written.clone(),
                    }
                    .to_string();
                }
                _ => *line += &tree.to_string(),
            }
            line.push(' ');
        }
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
