//! Mistakes in a suite whose signature is a trait.

use syn::{Error, Expr, Result, Type};

use super::input;
use crate::model::returned::{Returned, is_result, parameter};
use crate::model::{Interface, Member, Method, Passing, Role, Suite, as_closure};
use crate::tokens::{find_hole, find_word, refuse, text};

pub fn interface(suite: &Suite, interface: &Interface) -> Result<()> {
    interface.methods.iter().try_for_each(|method| self::method(suite, method))?;
    for listed in &suite.listed {
        match (listed, as_closure(listed)) {
            (_, Some(closure)) if !closure.inputs.is_empty() => {
                return refuse(&closure.inputs, "a constructor takes no arguments; write `||`");
            }
            (Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_) | Expr::Struct(_), _) => {
                let message = format!(
                    "each sequence needs a new value, so list a constructor: `|| {}`",
                    text(listed)
                );
                return refuse(listed, message);
            }
            _ => {}
        }
    }
    let mut outputs = interface.methods.iter().flat_map(|method| &method.signature.output);
    match suite.options.find("errors") {
        Some(option) if !outputs.any(is_result) => refuse(
            option,
            "`errors` needs a method that returns a `Result`; return one, or remove the option",
        ),
        _ => Ok(()),
    }
}

fn method(suite: &Suite, method: &Method) -> Result<()> {
    for argument in &method.signature.inputs {
        input(argument)?;
        if let Some(own) = find_word(&argument.declared, "Self") {
            let message = "every implementation gets the same arguments, so their types can't depend on `Self`; take what it is made from";
            return refuse(own, message);
        }
        if argument.editable {
            return refuse(
                &argument.pattern,
                "a call shrinks only through its generators; remove `#[editable]`",
            );
        }
    }
    let Some(output) = &method.signature.output else { return Ok(()) };
    if let Some(hole) = find_hole(output) {
        return refuse(
            hole,
            "a trait can't have `_`; for an error of any type, declare `type Error: Debug`, write `Self::Error`, and add `errors = \"any\"`",
        );
    }
    let is_erased = suite.options.any_error_agrees() && is_result(output);
    let Some(compared) = (if is_erased { parameter(output, 0) } else { Some(output) }) else {
        return Ok(());
    };
    if let Some(own) = find_word(compared, "Self") {
        return refuse(
            own,
            "results are compared across types, so they can't depend on `Self`; return a common type or, for an error, add `errors = \"any\"`",
        );
    }
    match Returned::of(compared) {
        Returned::Opaque(opaque @ Type::ImplTrait(_)) if find_word(opaque, "Debug").is_none() => {
            refuse(
                opaque,
                "results of `impl Trait` can't be compared; return a concrete type, or an `impl Iterator`",
            )
        }
        _ => Ok(()),
    }
}

pub fn member(interface: &Interface, member: &Member) -> Result<()> {
    let (name, parameters) = (&interface.declared.ident, member.parameters());
    let instead = |what: &str, fix: &str| {
        Err(Error::new(member.span, format!("a suite of a trait has no {what}; {fix}")))
    };
    let passing = parameters.first().map(|first| Passing::of(first).0);
    let (fits, shape) = match member.role {
        Role::Assume => {
            return instead(
                "`#[assume]`",
                "call `oracle_core::skip` in the method whose precondition fails",
            );
        }
        Role::Waive(_) => {
            return instead(
                "waivers",
                "call `oracle_core::skip` in the method, where the types are known to differ",
            );
        }
        Role::Normalize | Role::Compare => {
            return instead(
                "comparison of its own",
                "have each method return what is to be compared",
            );
        }
        Role::Relation => {
            return instead("relations", "write a default method that makes the calls and asserts");
        }
        Role::Implementation | Role::Mutant(_) => (
            parameters.is_empty() && member.output().is_some(),
            format!("nothing, and return the state: `() -> impl {name}`"),
        ),
        Role::Invariant(_) => (
            parameters.len() == 1 && passing == Some(Passing::Shared),
            format!("only the state: `(state: &impl {name})`"),
        ),
        Role::Example => (
            parameters.len() == 1 && passing != Some(Passing::Value),
            format!("only a new state: `(state: &mut impl {name})`"),
        ),
    };
    let signature = &member.function.sig;
    if !fits {
        return Err(Error::new(
            signature.paren_token.span.join(),
            format!("`{}` must take {shape}", member.name()),
        ));
    }
    match parameters.first().map(|first| Passing::of(first).1) {
        Some(state @ Type::Path(_)) if signature.generics.type_params().next().is_none() => refuse(
            state,
            format!("this is checked on every implementation, so write `impl {name}`"),
        ),
        _ => Ok(()),
    }
}
