//! Swaps two arguments that are known to have one type.

use syn::Expr;

use super::inline;
use crate::rewrite::catalog::Operator;
use crate::rewrite::shape;
use crate::rewrite::site::{COPY_LIMIT, Edit, Site, choice};
use crate::rewrite::text::Source;
use crate::source::squeezed;
use crate::source::tokens::identifiers;

/// Words in the names of functions to which the order is nothing.
const COMMUTING: [&str; 10] = ["min", "max", "swap", "eq", "ne", "gcd", "lcm", "add", "mul", "xor"];

/// Takes the first pair of neighbours that `are_alike`, which is given the place of the left one.
pub(in crate::rewrite) fn swap(
    source: &Source,
    call: &Expr,
    ends_temporaries: bool,
    are_alike: impl Fn(usize, [&Expr; 2]) -> bool,
) -> Option<Site> {
    let (name, arguments, has_plain_callee) = match call {
        Expr::Call(it) => (shape::last_name(&it.func)?, &it.args, true),
        Expr::MethodCall(it) => {
            (it.method.to_string(), &it.args, shape::is_plain_place(&it.receiver))
        }
        _ => return None,
    };
    let arguments = Vec::from_iter(arguments);
    // In `f(a.clone(), a)` the order matters to the compiler too.
    let differ = |pair: &[&Expr]| match pair
        .iter()
        .all(|it| shape::is_place(it) || matches!(it, Expr::Lit(_)))
    {
        true => squeezed(pair[0]) != squeezed(pair[1]),
        false => !identifiers(pair[0]).iter().any(|it| identifiers(pair[1]).contains(it)),
    };
    let (_, pair) = arguments
        .windows(2)
        .enumerate()
        .find(|(at, it)| are_alike(*at, [it[0], it[1]]) && differ(it))?;
    let has_no_temporaries = has_plain_callee && arguments.iter().all(|it| shape::is_inert(it));
    let text = source.of(call);
    // The copy of a closure or a future has a type of its own.
    if !(ends_temporaries || has_no_temporaries)
        || text.len() > COPY_LIMIT
        || text.contains('|')
        || text.contains("async")
        || name.split('_').any(|word| COMMUTING.contains(&word))
    {
        return None;
    }
    let (left, right) = (source.range(pair[0]), source.range(pair[1]));
    let swapped = |[left, right]: [&str; 2]| {
        Edit::new(
            source.range(pair[0]).start..source.range(pair[1]).end,
            format!("{right}, {left}"),
        )
    };
    let copies = [pair[0], pair[1]].map(|it| source.on_one_line(it, None));
    let copy = swapped([&copies[0], &copies[1]]).applied(source, call);
    let change = swapped([&source.text[left], &source.text[right]]);
    let form = choice(&[inline(source, call)], vec![copy]);
    Some(Site::new(Operator::ArgumentSwap, source, call, form, vec![change]))
}
