//! Inputs are passed by position, so a parameter with another input's name would mislead.

use syn::ext::IdentExt;
use syn::{Ident, Pat, Result};

use crate::model::Input;
use crate::tokens::refuse;

/// `parameters` start at the one that gets the first input.
pub fn in_order<'a>(inputs: &[Input], parameters: impl Iterator<Item = &'a Pat>) -> Result<()> {
    let bare = |name: &Ident| name.unraw().to_string().trim_start_matches('_').to_owned();
    for (input, name) in inputs.iter().zip(parameters.map(binding)) {
        let Some(name) = name else { continue };
        let is_named = |input: &Input| binding(&input.pattern).map(bare) == Some(bare(name));
        if let Some(other) = inputs.iter().find(|it| is_named(it)).filter(|_| !is_named(input)) {
            let order: Vec<_> = inputs.iter().map(Input::name).collect();
            let message = format!(
                "inputs are passed by position, so this gets `{}`, not `{}`; take them in the order `{}`, or choose another name",
                input.name(),
                other.name(),
                order.join(", ")
            );
            return refuse(name, message);
        }
    }
    Ok(())
}

/// The name that a pattern gives to the whole value.
fn binding(pattern: &Pat) -> Option<&Ident> {
    match pattern {
        Pat::Ident(it) => Some(&it.ident),
        Pat::Paren(it) => binding(&it.pat),
        Pat::Reference(it) => binding(&it.pat),
        Pat::Type(it) => binding(&it.pat),
        _ => None,
    }
}
