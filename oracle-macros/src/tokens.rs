//! Questions and rewrites that are simplest on plain tokens.

use proc_macro2::{Delimiter, Group, Ident, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Error, FnArg, ReturnType, Type};

/// An error that underlines `tokens`.
pub fn refuse<T>(tokens: impl ToTokens, message: impl AsRef<str>) -> syn::Result<T> {
    Err(Error::new_spanned(tokens, message.as_ref()))
}

/// Every token that is not a group, at any depth.
pub fn leaves(tokens: impl ToTokens) -> Vec<TokenTree> {
    let trees = tokens.into_token_stream().into_iter();
    trees
        .flat_map(|tree| {
            if let TokenTree::Group(group) = tree { leaves(group.stream()) } else { vec![tree] }
        })
        .collect()
}

/// The first `_`, other than in the lifetime `'_`.
pub fn find_hole(tokens: impl ToTokens) -> Option<TokenTree> {
    let mut after_tick = false;
    leaves(tokens).into_iter().find(|leaf| {
        !std::mem::replace(&mut after_tick, is_punct(leaf, '\'')) && leaf.to_string() == "_"
    })
}

/// The first `&` or lifetime that is not `'static`.
pub fn find_borrow(tokens: impl ToTokens) -> Option<TokenTree> {
    let leaves = leaves(tokens);
    let is_static =
        |at: usize| matches!(leaves.get(at), Some(TokenTree::Ident(ident)) if ident == "static");
    let borrows = |at: &usize| {
        (is_punct(&leaves[*at], '&') && !is_static(at + 2))
            || (is_punct(&leaves[*at], '\'') && !is_static(at + 1))
    };
    (0..leaves.len()).find(borrows).map(|at| leaves[at].clone())
}

fn is_punct(tree: &TokenTree, c: char) -> bool {
    matches!(tree, TokenTree::Punct(punct) if punct.as_char() == c)
}

/// Replaces each identifier for which `replace` gives something. It is told if a `'` precedes.
fn rewrite(
    tokens: TokenStream,
    replace: &dyn Fn(&Ident, bool) -> Option<TokenStream>,
) -> TokenStream {
    let mut after_tick = false;
    let trees = tokens.into_iter().map(|tree| {
        let is_lifetime = std::mem::replace(&mut after_tick, is_punct(&tree, '\''));
        match &tree {
            TokenTree::Group(group) => {
                let mut rewritten = Group::new(group.delimiter(), rewrite(group.stream(), replace));
                rewritten.set_span(group.span());
                rewritten.into_token_stream()
            }
            TokenTree::Ident(ident) => {
                replace(ident, is_lifetime).unwrap_or_else(|| tree.into_token_stream())
            }
            _ => tree.into_token_stream(),
        }
    });
    trees.collect()
}

/// Makes an error in `ours` underline `place`, as if the user had written it there. rustc takes an
/// expression's extent from its first and last token, so only those move.
pub fn at(ours: TokenStream, place: impl ToTokens) -> TokenStream {
    let mut trees: Vec<_> = ours.into_iter().collect();
    let spans: Vec<_> = place.into_token_stream().into_iter().map(|tree| tree.span()).collect();
    let (Some(&first), Some(&last)) = (spans.first(), spans.last()) else {
        return trees.into_iter().collect();
    };
    for (position, span) in [(trees.len() - 1, last), (0, first)] {
        let tree = &mut trees[position];
        // Our variables, and `$crate`, are found through their spans.
        let is_hygienic = matches!(tree, TokenTree::Ident(ident) if ident.to_string().starts_with("__") || ident == "$crate");
        tree.set_span(if is_hygienic { tree.span().located_at(span) } else { span });
    }
    trees.into_iter().collect()
}

/// The first use of this word.
pub fn find_word(tokens: impl ToTokens, word: &str) -> Option<TokenTree> {
    leaves(tokens).into_iter().find(|leaf| matches!(leaf, TokenTree::Ident(ident) if ident == word))
}

/// With every `_` that stands for a type replaced.
pub fn fill_holes(tokens: impl ToTokens, with: &TokenStream) -> TokenStream {
    rewrite(tokens.into_token_stream(), &|ident, is_lifetime| {
        (ident == "_" && !is_lifetime).then(|| with.clone())
    })
}

/// The same for the types of a function's parameters and output.
pub fn fill_signature(signature: &mut syn::Signature, with: &TokenStream) {
    let fill = |declared: &mut Type| *declared = Type::Verbatim(fill_holes(&*declared, with));
    for input in &mut signature.inputs {
        if let FnArg::Typed(typed) = input {
            fill(&mut typed.ty);
        }
    }
    if let ReturnType::Type(_, output) = &mut signature.output {
        fill(output);
    }
}

/// With the lifetimes that `generics` declares replaced by `'_`.
pub fn elide_lifetimes(tokens: impl ToTokens, generics: &syn::Generics) -> TokenStream {
    rewrite(tokens.into_token_stream(), &|ident, is_lifetime| {
        let is_declared =
            is_lifetime && generics.lifetimes().any(|declared| declared.lifetime.ident == *ident);
        is_declared.then(|| Ident::new("_", ident.span()).into_token_stream())
    })
}

/// Whether `expression` may read a name that `pattern` binds. Saying yes wrongly only costs speed.
pub fn mentions(expression: &syn::Expr, pattern: &syn::Pat) -> bool {
    let used = leaves(expression);
    leaves(pattern).iter().any(|bound| {
        let TokenTree::Ident(bound) = bound else { return false };
        bound != "mut"
            && bound != "_"
            && used.iter().any(|leaf| match leaf {
                TokenTree::Ident(ident) => ident == bound,
                // As `format!` captures it.
                TokenTree::Literal(literal) => literal.to_string().contains(&format!("{{{bound}")),
                _ => false,
            })
    })
}

/// `LruCache` and `LRUCache` as `lru_cache`.
pub fn snake_case(name: &Ident) -> Ident {
    let chars: Vec<char> = text(name).chars().collect();
    let mut snake = String::new();
    for (at, c) in chars.iter().enumerate() {
        let follows = |is: fn(char) -> bool| at > 0 && is(chars[at - 1]);
        let starts_word = follows(char::is_lowercase)
            || (follows(char::is_alphanumeric)
                && chars.get(at + 1).is_some_and(|next| next.is_lowercase()));
        if c.is_uppercase() && starts_word {
            snake.push('_');
        }
        snake.extend(c.to_lowercase());
    }
    Ident::new(&snake, name.span())
}

/// Tokens spaced as people write them, the same under every compiler: it names an implementation.
pub fn text(tokens: impl ToTokens) -> String {
    let mut text = String::new();
    let (mut after_word, mut operator) = (false, String::new());
    let mut in_parameters = false;
    for tree in tokens.into_token_stream() {
        match tree {
            TokenTree::Group(group) => {
                let inner = self::text(group.stream());
                text += &match group.delimiter() {
                    Delimiter::Parenthesis => format!("({inner})"),
                    Delimiter::Bracket => format!("[{inner}]"),
                    Delimiter::Brace => {
                        format!("{}{{ {inner} }}", if after_word { " " } else { "" })
                    }
                    Delimiter::None => inner,
                };
                after_word = true;
            }
            TokenTree::Punct(punct) => {
                operator.push(punct.as_char());
                if punct.spacing() == Spacing::Joint
                    && matches!(&*operator, ":" | "-" | "=" | "!" | "." | ".." | "+")
                {
                    continue;
                }
                let operator = std::mem::take(&mut operator);
                let opens_parameters = operator == "|" && !after_word && !in_parameters;
                text += &match &*operator {
                    "|" if opens_parameters => operator.clone(),
                    "|" if in_parameters => "| ".to_owned(),
                    "," | ";" | ":" => format!("{operator} "),
                    "+" | "-" | "*" | "/" | "%" | "^" | "|" | "=" | "==" | "!=" | "->" | "=>"
                        if after_word =>
                    {
                        format!(" {operator} ")
                    }
                    _ => operator.clone(),
                };
                in_parameters = opens_parameters || (in_parameters && operator != "|");
                after_word = operator == "?";
            }
            word => {
                text += if after_word { " " } else { "" };
                text += word.to_string().trim_start_matches("r#");
                after_word = true;
            }
        }
    }
    text + &operator
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_read_as_they_were_written() {
        for name in [
            "strsim::jaro",
            "<[i32]>::sort",
            "parse::<u8>",
            "|a, b: &str| a.len() + f(-b)",
            "Vec::<Vec<u8>>::new",
        ] {
            assert_eq!(super::text(name.parse::<proc_macro2::TokenStream>().unwrap()), name);
        }
    }
}
