//! From tokens to the model. Mistakes of syntax are caught here, and the rest in `validate`.

mod function;
mod input;
mod interface;
mod module;
mod options;

use proc_macro2::TokenStream;
use syn::{Error, Result};

use function::Function;
pub use module::{is_ours, our_name};
pub use options::crate_path;

use crate::model::{Form, Options, Signature, Suite};

pub fn suite(form: Form, arguments: TokenStream, item: TokenStream) -> Result<Suite> {
    let mut options = Options::default();
    let listed = options::parse(arguments, &mut options)?;
    if let (Some(stray), false) = (listed.first(), form == Form::Differential) {
        return Err(Error::new_spanned(
            stray,
            "expected an option, such as `cases = 1_000`; implementations go in `#[differential(…)]`",
        ));
    }
    if let (Some(stray), false) = (options.foreign.first(), form == Form::Differential) {
        let message = format!(
            "`{}` names an implementation, and those go in `#[differential(…)]`",
            stray.language
        );
        return Err(Error::new(stray.language.span(), message));
    }
    if form == Form::Module {
        return module::parse(item, options);
    }
    if let Some(declared) = interface::as_trait(&item).filter(|_| form == Form::Differential) {
        return Ok(Suite {
            form,
            name: crate::tokens::snake_case(&declared.ident),
            visibility: declared.vis.clone(),
            attributes: declared.attrs.clone(),
            options,
            signature: Signature::default(),
            interface: Some(interface::parse(declared)?),
            listed,
            body: None,
            members: Vec::new(),
            others: Vec::new(),
        });
    }
    let mut function =
        Function::parse(item, if form == Form::Property { "invariant" } else { "differential" })?;
    let signature = input::signature(&mut function.signature)?;
    if form == Form::Property && function.body.is_none() {
        return Err(Error::new_spanned(
            &function.signature,
            "an `#[invariant]` needs a body that checks its inputs",
        ));
    }
    Ok(Suite {
        form,
        name: function.signature.ident.clone(),
        visibility: function.visibility.clone(),
        attributes: function.attributes.clone(),
        options,
        signature,
        interface: None,
        listed,
        body: function.into_item(),
        members: Vec::new(),
        others: Vec::new(),
    })
}

/// The one of `known` that `name` is probably a misspelling of.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let distance = |other: &str| {
        let mut row: Vec<usize> = (0..=other.len()).collect();
        for a in name.bytes() {
            let mut diagonal = row[0];
            row[0] += 1;
            for (at, b) in other.bytes().enumerate() {
                let cost = (diagonal + usize::from(a != b)).min(row[at] + 1).min(row[at + 1] + 1);
                diagonal = std::mem::replace(&mut row[at + 1], cost);
            }
        }
        row[other.len()]
    };
    known
        .into_iter()
        .min_by_key(|known| distance(known))
        .filter(|known| distance(known) <= 1 + name.len() / 4)
}
