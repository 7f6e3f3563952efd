//! A function that may have no body.

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Block, Error, ItemFn, Result, Token};

use crate::tokens::refuse;

pub struct Function {
    /// Its block is empty if it has no body.
    pub item: ItemFn,
    pub has_body: bool,
}

impl Function {
    /// `attribute` is the one that expects a function here.
    pub fn parse(item: TokenStream, attribute: &str) -> Result<Function> {
        let keywords = ["fn", "mod", "trait", "struct", "enum", "impl", "type", "static", "use"];
        let mut words = item.clone().into_iter().filter(|tree| matches!(tree, TokenTree::Ident(_)));
        match words.find(|word| keywords.contains(&&*word.to_string())) {
            Some(keyword) if keyword.to_string() == "fn" => Self::from_stream.parse2(item),
            Some(keyword) if keyword.to_string() == "mod" => refuse(
                keyword,
                format!("`#[{attribute}]` goes on a function; a module takes `#[suite]`"),
            ),
            other => {
                let span = other.map_or_else(Span::call_site, |keyword| keyword.span());
                let or_trait = if attribute == "differential" { " or a trait" } else { "" };
                Err(Error::new(span, format!("`#[{attribute}]` goes on a function{or_trait}")))
            }
        }
    }

    fn from_stream(input: ParseStream) -> Result<Function> {
        let mut attrs = input.call(Attribute::parse_outer)?;
        let (vis, sig) = (input.parse()?, input.parse()?);
        let mut block = Box::new(Block { brace_token: Default::default(), stmts: Vec::new() });
        let has_body = input.parse::<Option<Token![;]>>()?.is_none();
        if has_body {
            let content;
            block.brace_token = syn::braced!(content in input);
            attrs.extend(content.call(Attribute::parse_inner)?);
            // The body is passed on as it is, so that rustc and the IDE report on it, and not we.
            block.stmts.push(syn::Stmt::Expr(syn::Expr::Verbatim(content.parse()?), None));
        }
        let item = ItemFn { attrs, vis, modifiers: Default::default(), sig, block };
        Ok(Function { item, has_body })
    }
}
