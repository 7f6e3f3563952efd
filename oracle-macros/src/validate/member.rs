//! Mistakes in the functions of a suite's module.

use syn::ext::IdentExt;
use syn::{Error, Result, Type};

use crate::model::{Member, Passing, Role, Suite, fn_bound, typed};
use crate::parse::nearest;
use crate::tokens::{refuse, text};

pub fn member(suite: &Suite, member: &Member) -> Result<()> {
    let signature = &member.function.sig;
    if let syn::Safety::Unsafe(keyword) = &signature.safety {
        return refuse(
            keyword,
            "a suite's functions can't be `unsafe`; use an `unsafe` block inside",
        );
    }
    if ["suite", "oracle", "differential"].iter().any(|name| member.name() == name) {
        return refuse(
            member.name(),
            format!("`{}` is a name that the suite itself uses; choose another", member.name()),
        );
    }
    match &suite.interface {
        Some(interface) => super::interface::member(interface, member)?,
        None => shape(suite, member)?,
    }
    let must_return = match (&member.role, member.output()) {
        (Role::Assume | Role::Compare | Role::Waive(_), output)
            if !text(output).ends_with("bool") =>
        {
            Some("`bool`".to_owned())
        }
        (Role::Normalize, None) => Some("what is to be compared".to_owned()),
        (Role::Implementation | Role::Mutant(_), None) => {
            suite.signature.output.as_ref().map(|output| format!("`{}`", text(output)))
        }
        _ => None,
    };
    if let Some(what) = must_return {
        let message = format!("`{}` must return {what}", member.name());
        return match member.output() {
            Some(output) => refuse(output, message),
            None => refuse(member.name(), message),
        };
    }
    match &member.role {
        Role::Mutant(caught_by) => caught_by.iter().try_for_each(|check| self::check(suite, check)),
        Role::Normalize | Role::Compare => {
            let same = suite.members_that(|role| {
                std::mem::discriminant(role) == std::mem::discriminant(&member.role)
            });
            let mut earlier = same.take_while(|other| !std::ptr::eq(*other, member));
            match (earlier.next(), member.conditions().first()) {
                (Some(first), _) => Err(Error::new(
                    member.span,
                    format!("`{}` already does this for the suite; merge the two", first.name()),
                )),
                (_, Some(condition)) => refuse(
                    condition,
                    "what agreeing means can't be conditional; use `cfg!` inside the function",
                ),
                _ => Ok(()),
            }
        }
        _ => Ok(()),
    }
}

/// `Out`, as the user would write it.
fn out(suite: &Suite) -> String {
    let left = suite.signature.inputs.iter().filter(|input| input.passing() == Passing::Mutable);
    let left = left.map(|input| match Passing::of(&input.declared).1 {
        Type::Slice(slice) => format!("Vec<{}>", text(&slice.elem)),
        other => text(other),
    });
    let parts: Vec<_> = suite.signature.output.iter().map(text).chain(left).collect();
    if let [only] = &parts[..] { only.clone() } else { format!("({})", parts.join(", ")) }
}

/// The number and order of the parameters. Their types are for rustc to judge.
fn shape(suite: &Suite, member: &Member) -> Result<()> {
    let (inputs, parameters, out) = (&suite.signature.inputs, member.parameters(), out(suite));
    let count = inputs.len();
    // A check only reads what an implementation may change.
    let types = inputs.iter().map(|input| match Passing::of(&input.declared) {
        (Passing::Mutable, borrowed) if !member.role.is_side() => format!("&{}", text(borrowed)),
        _ => text(&input.declared),
    });
    let types: Vec<_> = types.collect();
    let named =
        inputs.iter().zip(&types).map(|(input, taken)| format!("{}: {taken}", input.name()));
    let named = named.collect::<Vec<_>>().join(", ");
    let f = format!("impl Fn({}) -> {out}", types.join(", "));
    let (counts, shape) = match &member.role {
        Role::Implementation | Role::Mutant(_) | Role::Assume => {
            ([count; 2], format!("the suite's inputs: `({named})`"))
        }
        Role::Invariant(_) => {
            ([count + 1; 2], format!("the inputs and then the output: `({named}, out: &{out})`"))
        }
        Role::Relation => {
            ([count + 1; 2], format!("the implementation and then the inputs: `(f: {f}, {named})`"))
        }
        Role::Example => ([1; 2], format!("only the implementation: `(f: {f})`")),
        Role::Normalize => ([1; 2], format!("only the output: `(out: &{out})`")),
        Role::Compare => {
            let compared = suite.normalize().and_then(Member::output).map_or(out.clone(), text);
            ([2; 2], format!("two outputs: `(a: &{compared}, b: &{compared})`"))
        }
        Role::Waive(_) => (
            [count, count + 2],
            format!("the inputs, `({named})`, and may then take two outputs, each a `&{out}`"),
        ),
    };
    let written: Vec<_> = parameters.iter().map(text).collect();
    let is_out_of_order = match member.role {
        Role::Invariant(_) => {
            !written.starts_with(&types)
                && written.ends_with(&types)
                && written[0] == format!("&{out}")
        }
        Role::Relation => parameters.iter().position(|p| fn_bound(p).is_some()) > Some(0),
        _ => false,
    };
    if !counts.contains(&parameters.len()) || is_out_of_order {
        let span = member.function.sig.paren_token.span.join();
        return Err(Error::new(span, format!("`{}` must take {shape}", member.name())));
    }
    if !matches!(member.role, Role::Example | Role::Normalize | Role::Compare) {
        let patterns = typed(&member.function.sig).map(|parameter| &*parameter.pat);
        let before = usize::from(matches!(member.role, Role::Relation));
        super::names::in_order(inputs, patterns.skip(before))?;
    }
    if !matches!(member.role, Role::Relation | Role::Example) {
        return Ok(());
    }
    let is_generic = member.function.sig.generics.type_params().next().is_some();
    let (passing, first) = Passing::of(parameters[0]);
    let fits = match fn_bound(parameters[0]) {
        Some(bound) => {
            let changes = inputs.iter().any(|input| input.passing() == Passing::Mutable);
            let returns = matches!(bound.output, syn::ReturnType::Type(..));
            bound.inputs.len() == count && (returns || changes || suite.signature.output.is_none())
        }
        // Behind a reference, a name may be an alias for `dyn Fn`.
        None => is_generic || passing != Passing::Value || matches!(first, Type::ImplTrait(_)),
    };
    if fits {
        Ok(())
    } else {
        refuse(parameters[0], format!("this is the implementation, so write `{f}`"))
    }
}

/// A name in `caught_by`.
fn check(suite: &Suite, check: &syn::Ident) -> Result<()> {
    let name = check.unraw().to_string();
    let mut known: Vec<_> = suite
        .members_that(Role::is_check)
        .map(|member| member.name().unraw().to_string())
        .collect();
    if suite.implementation_count() > 1 {
        known.insert(0, "differential".to_owned());
    } else if name == "differential" {
        return refuse(
            check,
            "with one implementation nothing is compared; add another, or name an invariant, relation or example",
        );
    }
    if known.contains(&name) {
        return Ok(());
    }
    let hint = match nearest(&name, known.iter().map(String::as_str)) {
        Some(near) => format!("did you mean `{near}`?"),
        None if known.is_empty() => "add it as an `#[invariant]`".to_owned(),
        None => format!("its checks are `{}`", known.join("`, `")),
    };
    refuse(check, format!("the suite has no check named `{name}`; {hint}"))
}
