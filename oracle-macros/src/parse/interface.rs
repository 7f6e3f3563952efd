//! A `#[differential]` trait.

use syn::{FnArg, ItemTrait, Result, TraitItem, TraitItemFn};

use super::input;
use crate::model::{Interface, Method};
use crate::tokens::{refuse, text};

/// A method is one byte of a recipe.
const MAX_METHODS: usize = 256;

/// Reads a trait, and takes our attributes off its methods' arguments.
pub fn parse(mut declared: ItemTrait) -> Result<Interface> {
    if let Some(parameter) = declared.generics.params.first() {
        let message =
            "calls can't be generated for a generic trait; name concrete types in its methods";
        return refuse(parameter, message);
    }
    let mut methods = Vec::new();
    for item in &mut declared.items {
        match item {
            TraitItem::Fn(function) => methods.push(method(function)?),
            TraitItem::Macro(call) => {
                let message = "a suite can't see the methods that a macro makes; write them out";
                return refuse(call, message);
            }
            _ => {}
        }
    }
    if methods.iter().all(|method| !method.conditions.is_empty()) {
        let message = "this trait has no method to call; add one, with no `cfg`, that takes `&self` or `&mut self`";
        return refuse(&declared.ident, message);
    }
    if let Some(extra) = methods.get(MAX_METHODS) {
        let message = format!("a trait may have {MAX_METHODS} methods; split it in two");
        return refuse(&extra.name, message);
    }
    Ok(Interface { declared, methods })
}

fn method(function: &mut TraitItemFn) -> Result<Method> {
    let signature = &mut function.sig;
    let Some(FnArg::Receiver(receiver)) = signature.inputs.first() else {
        let message = "every method is called on the state, so it takes `&self` or `&mut self`; \
                       list constructors in `#[differential(…)]`, and move helpers to a supertrait";
        return refuse(&signature.ident, message);
    };
    let written = text(receiver);
    if !written.starts_with('&') && !written.starts_with("self: &") {
        let message =
            "more calls may follow this one, so it can't consume the state; take `&mut self`";
        return refuse(receiver, message);
    }
    let with = |name: &'static str| function.attrs.iter().filter(move |a| a.path().is_ident(name));
    Ok(Method {
        name: signature.ident.clone(),
        conditions: with("cfg").cloned().collect(),
        must_use: with("must_use").next().is_some(),
        mutates: written.contains("mut "),
        signature: input::read(signature, 1)?,
    })
}
