//! Iterator adapters that do nothing, or too much.

use syn::{Expr, ExprMethodCall, ReturnType};

use super::precedence::operand_text;
use super::{Side, inline};
use crate::rewrite::catalog::Operator;
use crate::rewrite::site::{Edit, Site, form};
use crate::rewrite::text::Source;

/// Those that take a test, and the answer with which the test does nothing.
const TESTING: [(&str, bool); 9] = [
    ("filter", true),
    ("retain", true),
    ("take_while", true),
    ("skip_while", false),
    ("find", true),
    ("rfind", true),
    ("position", true),
    ("rposition", true),
    ("is_some_and", true),
];

const COUNTING: [&str; 7] = ["skip", "take", "step_by", "nth", "chunks", "chunks_exact", "windows"];

/// What they return has a type that names the iterator before them.
const LAZY: [&str; 16] = [
    "chain",
    "cloned",
    "copied",
    "enumerate",
    "filter",
    "filter_map",
    "flat_map",
    "flatten",
    "map",
    "map_while",
    "rev",
    "scan",
    "skip",
    "skip_while",
    "take",
    "take_while",
];

const CONSUMING: [&str; 18] = [
    "all",
    "any",
    "collect",
    "count",
    "find",
    "find_map",
    "fold",
    "for_each",
    "last",
    "max",
    "min",
    "next",
    "nth",
    "position",
    "product",
    "sum",
    "try_fold",
    "try_for_each",
];

/// Whether no code can name the type of the call's receiver, given whether any can name the call's.
pub(in crate::rewrite) fn consumes(call: &ExprMethodCall, is_consumed: bool) -> bool {
    let name = call.method.to_string();
    CONSUMING.contains(&&*name) || (is_consumed && (LAZY.contains(&&*name) || name == "zip"))
}

/// Only an iterator that `is_consumed` can be given another type.
pub(in crate::rewrite) fn adapter(
    source: &Source,
    call: &ExprMethodCall,
    is_consumed: bool,
) -> Option<Site> {
    let name = call.method.to_string();
    let replacing = |node: &Expr, template: &str, replacement: String| {
        let change = Edit::new(source.range(node), replacement);
        Some(Site::new(
            Operator::Adapter,
            source,
            node,
            form(template, &[inline(source, node)]),
            vec![change],
        ))
    };
    match (&*name, &Vec::from_iter(&call.args)[..]) {
        ("rev", []) if is_consumed => {
            let change = Edit::new(source.range(&call.dot_token).start..source.range(call).end, "");
            let form = form("($rt::reversed($p, $0))", &[inline(source, call)]);
            Some(Site::new(Operator::Adapter, source, call, form, vec![change]))
        }
        ("chain", [rest]) if is_consumed => {
            let emptied = format!("IntoIterator::into_iter({}).take(0)", source.of(rest));
            replacing(rest, "$rt::chained($p, $0)", emptied)
        }
        (_, [Expr::Closure(test)]) if matches!(test.output, ReturnType::Default) => {
            let (_, answer) = TESTING.iter().find(|it| it.0 == name)?;
            let template = format!("(match $on {{ 0 => $0, _ => {answer} }})");
            replacing(&test.body, &template, answer.to_string())
        }
        (_, [Expr::Lit(_) | Expr::Reference(_)]) => None,
        (_, [count]) if COUNTING.contains(&&*name) => {
            let more = format!("{} + 1", operand_text(source, count, "+", Side::Left));
            replacing(count, "$rt::range_end($p, $0)", more)
        }
        _ => None,
    }
}
