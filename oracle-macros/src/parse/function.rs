//! A function that may have no body.

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Block, Error, ItemFn, Result, Signature, Token, Visibility};

pub struct Function {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub signature: Signature,
    pub body: Option<Block>,
}

impl Function {
    /// `attribute` is the one that expects a function here.
    pub fn parse(item: TokenStream, attribute: &str) -> Result<Function> {
        let keywords = ["fn", "mod", "trait", "struct", "enum", "impl", "type", "static", "use"];
        let keyword = item.clone().into_iter().find_map(|tree| match tree {
            TokenTree::Ident(ident) if keywords.iter().any(|keyword| ident == keyword) => {
                Some(ident)
            }
            _ => None,
        });
        match keyword {
            Some(keyword) if keyword == "fn" => Self::from_stream.parse2(item),
            Some(keyword) if keyword == "mod" => Err(Error::new(
                keyword.span(),
                format!("`#[{attribute}]` goes on a function; a module takes `#[suite]`"),
            )),
            other => {
                let span = other.map_or_else(Span::call_site, |keyword| keyword.span());
                let or_trait = if attribute == "differential" { " or a trait" } else { "" };
                Err(Error::new(span, format!("`#[{attribute}]` goes on a function{or_trait}")))
            }
        }
    }

    fn from_stream(input: ParseStream) -> Result<Function> {
        let mut attributes = input.call(Attribute::parse_outer)?;
        let (visibility, signature) = (input.parse()?, input.parse()?);
        if input.parse::<Option<Token![;]>>()?.is_some() {
            return Ok(Function { attributes, visibility, signature, body: None });
        }
        let content;
        let brace_token = syn::braced!(content in input);
        attributes.extend(content.call(Attribute::parse_inner)?);
        // The body is passed on as it is, so that rustc and the IDE report on it, and not we.
        let stmts = vec![syn::Stmt::Expr(syn::Expr::Verbatim(content.parse()?), None)];
        Ok(Function { attributes, visibility, signature, body: Some(Block { brace_token, stmts }) })
    }

    /// An ordinary function, if it has a body.
    pub fn into_item(self) -> Option<ItemFn> {
        Some(ItemFn {
            attrs: self.attributes,
            vis: self.visibility,
            modifiers: Default::default(),
            sig: self.signature,
            block: Box::new(self.body?),
        })
    }
}
