//! From tokens to the model. Mistakes of syntax are caught here, and the rest in `validate`.

mod function;
mod input;
mod interface;
mod module;
mod options;

use proc_macro2::TokenStream;
use syn::{ItemTrait, Result};

use function::Function;
pub use module::{is_ours, our_name};
pub use options::crate_path;

use crate::model::{Form, Options, Suite};
use crate::tokens::{refuse, snake_case};

pub fn suite(form: Form, arguments: TokenStream, item: TokenStream) -> Result<Suite> {
    let mut options = Options::default();
    let listed = options::parse(arguments, &mut options)?;
    if let (Some(stray), false) = (listed.first(), form == Form::Differential) {
        return refuse(
            stray,
            "expected an option, such as `cases = 1_000`; implementations go in `#[differential(…)]`",
        );
    }
    if let (Some(stray), false) = (options.foreign.first(), form == Form::Differential) {
        let message = format!(
            "`{}` names an implementation, and those go in `#[differential(…)]`",
            stray.language
        );
        return refuse(&stray.language, message);
    }
    if form == Form::Module {
        return module::parse(item, options);
    }
    if let (Form::Differential, Ok(declared)) = (form, syn::parse2::<ItemTrait>(item.clone())) {
        let mut suite = Suite::new(form, snake_case(&declared.ident), options);
        (suite.visibility, suite.attributes) = (declared.vis.clone(), declared.attrs.clone());
        return Ok(Suite { interface: Some(interface::parse(declared)?), listed, ..suite });
    }
    let Function { mut item, has_body } = Function::parse(item, form.attribute())?;
    let signature = input::signature(&mut item.sig)?;
    if form == Form::Property && !has_body {
        return refuse(&item.sig, "an `#[invariant]` needs a body that checks its inputs");
    }
    let mut suite = Suite::new(form, item.sig.ident.clone(), options);
    (suite.visibility, suite.attributes) = (item.vis.clone(), item.attrs.clone());
    Ok(Suite { signature, listed, body: has_body.then_some(item), ..suite })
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
