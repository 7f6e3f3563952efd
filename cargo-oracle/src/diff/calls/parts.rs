//! The values in a call's result that later calls can take.

use oracle_driver::wire::PARTS;

use super::making::Shaper;
use super::shape::Access;
use crate::diff::api::Api;
use crate::diff::api::ty::Ty;

#[derive(Clone, PartialEq)]
pub struct Part {
    pub ty: usize,
    /// The most that may be done with it.
    pub access: Access,
    /// It may hold references to the call's arguments.
    pub borrows: bool,
    /// What a person would write after the call to get it.
    pub path: Vec<String>,
}

pub fn has_lifetime(api: &Api, ty: &Ty) -> bool {
    let has_one = |it: &Ty| match it {
        Ty::Reference { is_static, .. } => !is_static,
        Ty::Named(..) => api.definition(it).is_some_and(|it| it.has_lifetime),
        _ => false,
    };
    ty.all().iter().any(has_one)
}

/// With the statements that keep them, from a result called `x`.
pub fn parts(shaper: &mut Shaper, output: &Ty) -> (Vec<Part>, String) {
    let mut parts = Vec::new();
    let code = add(shaper, output, Access::Owned, &[], &mut parts);
    (parts, code)
}

/// `x` is a value of `ty`, or a reference to one.
fn add(
    shaper: &mut Shaper,
    ty: &Ty,
    access: Access,
    path: &[&str],
    parts: &mut Vec<Part>,
) -> String {
    if let Some(number) = shaper.variable(ty).filter(|_| parts.len() < PARTS) {
        let borrows = access != Access::Owned || has_lifetime(shaper.api, ty);
        let path = path.iter().map(|it| (*it).to_owned()).collect();
        parts.push(Part { ty: number, access, borrows, path });
        return format!(
            "c.{}({}, x);",
            if access == Access::Owned { "keep" } else { "keep_borrowed" },
            parts.len() - 1
        );
    }
    let is_unsized =
        matches!(ty.standard().1, [Ty::Named(path, _)] if shaper.api.unsized_types.contains(path));
    let mut inner =
        |ty: &Ty, access, step: &str| add(shaper, ty, access, &[path, &[step]].concat(), parts);
    let within = |head: &str, code: String| {
        if code.is_empty() { code } else { format!("{head} {{ {code} }}") }
    };
    let is_owned = access == Access::Owned;
    match (ty, ty.standard()) {
        (Ty::Reference { to, is_mutable, .. }, _) if is_owned => {
            inner(to, if *is_mutable { Access::Exclusive } else { Access::Shared }, "")
        }
        (Ty::Tuple(items), _) if is_owned => {
            let each: Vec<_> = items
                .iter()
                .enumerate()
                .map(|(at, it)| inner(it, access, &format!(".{at}")))
                .collect();
            each.iter()
                .enumerate()
                .filter(|it| !it.1.is_empty())
                .map(|(at, code)| format!("{{ let x = x.{at}; {code} }}"))
                .collect()
        }
        (_, ("Option", [item])) if is_owned => {
            within("if let Some(x) = x", inner(item, access, ".unwrap()"))
        }
        (_, ("Result", [ok, error])) if is_owned => {
            match [inner(ok, access, ".unwrap()"), inner(error, access, ".err().unwrap()")] {
                [ok, error] if ok.is_empty() && error.is_empty() => ok,
                [ok, error] => format!("match x {{ Ok(x) => {{ {ok} }} Err(x) => {{ {error} }} }}"),
            }
        }
        (_, ("Box", [item])) if is_owned && is_unsized => {
            within("for x in [Box::leak(x)]", inner(item, Access::Exclusive, ""))
        }
        (_, ("Box", [item])) if is_owned => within("for x in [*x]", inner(item, access, "")),
        (_, ("Rc" | "Arc", [item])) if is_owned => {
            within("for x in [&**lend(x)]", inner(item, Access::Shared, ""))
        }
        (Ty::Slice(item) | Ty::Array(item, _), _) => within(
            "if let Some(x) = x.into_iter().next()",
            inner(item, access, ".into_iter().next().unwrap()"),
        ),
        (_, ("Vec", [item])) => within(
            "if let Some(x) = x.into_iter().next()",
            inner(item, access, ".into_iter().next().unwrap()"),
        ),
        _ => String::new(),
    }
}
