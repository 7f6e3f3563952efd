//! Numbers and characters that are off by one, flipped booleans, and other text.

use std::ops::Range;

use proc_macro2::Literal;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Lit, LitFloat, LitInt, LitStr, Macro};

use super::{ExprRole, Side, arms, inline};
use crate::rewrite::catalog::Operator;
use crate::rewrite::shape;
use crate::rewrite::site::{Edit, Fragment, Site, TABLE_LIMIT, choice, form, spread};
use crate::rewrite::text::Source;

/// The widths at which some integer type ends.
const WIDTHS: [u32; 9] = [7, 8, 15, 16, 31, 32, 63, 64, 127];

/// Text of this many words is a message, whose wording no test need pin.
const PROSE: usize = 4;

/// The bytes that the copies of one table may add up to.
const COPIES_LIMIT: usize = 200_000;

/// `expr` is `written`, or its negation.
pub(super) fn literal(source: &Source, expr: &Expr, written: &Lit, role: ExprRole) -> Option<Site> {
    let sign = if matches!(expr, Expr::Lit(_)) { "" } else { "-" };
    let edit = |other| Edit::new(source.range(expr), other);
    if let Some(other) = other_text(written) {
        let form = choice(&[inline(source, expr)], vec![other.clone()]);
        return Some(Site::new(Operator::Text, source, expr, form, vec![edit(other)]));
    }
    let others = other_values(written, sign, is_divisor(role))?;
    let arms = arms(["$0".to_owned()].into_iter().chain(others.clone()));
    let form = form(&format!("(match $on {{ {arms} }})"), &[inline(source, expr)]);
    Some(Site::new(Operator::Literal, source, expr, form, others.into_iter().map(edit).collect()))
}

fn other_values(written: &Lit, sign: &str, is_divisor: bool) -> Option<Vec<String>> {
    match written {
        Lit::Bool(value) => Some(vec![(!value.value).to_string()]),
        Lit::Int(number) => neighbours(number, sign, is_divisor),
        Lit::Float(number) => Some(vec![next_float(number, sign)?]),
        _ => None,
    }
}

fn is_prose(text: &str) -> bool {
    let is_word = |word: &&str| word.contains(char::is_alphabetic) && !word.starts_with('{');
    text.split_whitespace().filter(is_word).count() >= PROSE
}

/// A byte string keeps its length, which is part of its type.
fn other_text(written: &Lit) -> Option<String> {
    let other = match written {
        Lit::Str(text) if is_prose(&text.value()) => return None,
        Lit::Str(text) => Literal::string(if text.value().is_empty() { "x" } else { "" }),
        Lit::CStr(text) if !text.value().is_empty() => Literal::c_string(c""),
        Lit::ByteStr(text) if !is_prose(&String::from_utf8_lossy(&text.value())) => {
            let mut bytes = text.value();
            *bytes.first_mut()? ^= 1;
            Literal::byte_string(&bytes)
        }
        Lit::Byte(_) | Lit::Char(_) => return moved(written, 1).or_else(|| moved(written, -1)),
        _ => return None,
    };
    Some(other.to_string())
}

/// The place of an integer, a byte or a character among its kind.
pub(super) fn ordinal(written: &Lit) -> Option<i128> {
    match written {
        Lit::Int(number) => number.base10_parse().ok(),
        Lit::Byte(byte) => Some(byte.value().into()),
        Lit::Char(character) => Some(u32::from(character.value()).into()),
        _ => None,
    }
}

pub(super) fn moved(written: &Lit, by: i128) -> Option<String> {
    let other = ordinal(written)?.checked_add(by)?;
    Some(match written {
        Lit::Byte(_) => Literal::byte_character(other.try_into().ok()?).to_string(),
        Lit::Char(_) => Literal::character(char::from_u32(other.try_into().ok()?)?).to_string(),
        Lit::Int(number) if number.to_string().starts_with("0x") => format!("{other:#x}"),
        _ => other.to_string(),
    })
}

/// Leaves only the placeholders of a format string. It must stay a literal, so the call is copied.
pub(in crate::rewrite) fn format(source: &Source, call: &Macro, written: &LitStr) -> Option<Site> {
    let text = written.value();
    let plain = text.replace("{{", "");
    let placeholders =
        plain.split('{').skip(1).map(|it| Some(format!("{{{}}}", it.split_once('}')?.0)));
    let kept: String = placeholders.collect::<Option<_>>()?;
    if kept == text || is_prose(&text) || matches!(call.delimiter, syn::MacroDelimiter::Brace(_)) {
        return None;
    }
    let change = Edit::new(source.range(written), Literal::string(&kept).to_string());
    let form = choice(&[inline(source, call)], vec![change.applied(source, call)]);
    Some(Site::new(Operator::Text, source, call, form, vec![change]))
}

/// For a constant expression that must stay one, so as to live for ever. Each mutant has a copy of
/// it, between `before` and `after`.
pub(in crate::rewrite) fn table(
    source: &Source,
    table: &Expr,
    [before, after]: [&str; 2],
) -> Option<Site> {
    let mut entries = Entries { source, changes: Vec::new() };
    entries.visit_expr(table);
    let most = (COPIES_LIMIT / source.of(table).len()).min(TABLE_LIMIT);
    let count = entries.changes.len();
    let chosen = entries.changes.into_iter().enumerate().filter(|it| spread(it.0, count, most));
    let changes: Vec<_> = chosen.map(|it| it.1).collect();
    let copies = changes.iter().map(|it| format!("{before}{}{after}", it.applied(source, table)));
    let [before, after] = [before, after].map(|it| Fragment::Text(it.into()));
    let form = choice(&[before, inline(source, table), after], copies.collect());
    let site = Site::new(Operator::Table, source, table, form, changes);
    (!site.changes.is_empty()).then_some(Site { is_sample: count > most, ..site })
}

struct Entries<'a> {
    source: &'a Source,
    changes: Vec<Edit>,
}

impl Entries<'_> {
    fn add(&mut self, span: Range<usize>, written: &Lit, sign: &str) {
        let other =
            other_text(written).or_else(|| other_values(written, sign, true)?.into_iter().next());
        self.changes.extend(other.map(|other| Edit::new(span, other)));
    }
}

impl Visit<'_> for Entries<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        match (expr, shape::negated_literal(expr)) {
            (_, Some(written)) => self.add(self.source.range(expr), written, "-"),
            (Expr::Lit(written), _) => self.add(self.source.range(expr), &written.lit, ""),
            (Expr::Repeat(repeat), _) => self.visit_expr(&repeat.expr),
            // Another value here is likely not to compile.
            (Expr::Index(_) | Expr::Binary(_) | Expr::Closure(_), _) => {}
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_attribute(&mut self, _: &syn::Attribute) {}
    fn visit_path(&mut self, _: &syn::Path) {}
    fn visit_type(&mut self, _: &syn::Type) {}
}

fn is_divisor(role: ExprRole) -> bool {
    use BinOp::{Div, DivAssign, Rem, RemAssign};
    matches!(role, ExprRole::Operand(Div(_) | Rem(_) | DivAssign(_) | RemAssign(_), Side::Right))
}

/// The magnitude plus and minus one, where that is sure to fit the literal's type.
fn neighbours(number: &LitInt, sign: &str, is_divisor: bool) -> Option<Vec<String>> {
    let value: u128 = number.base10_parse().ok()?;
    let largest = |width: &u32| (1u128 << width) - u128::from(sign.is_empty());
    let above =
        value.checked_add(1).filter(|_| !WIDTHS.iter().any(|width| value == largest(width)));
    let below = value.checked_sub(1).filter(|&below| below != 0 || !is_divisor);
    let (written, suffix) = (number.to_string(), number.suffix());
    let write = |other: u128| match written.get(..2) {
        _ if other == 0 => format!("0{suffix}"),
        Some("0x") => format!("{sign}{other:#x}{suffix}"),
        Some("0o") => format!("{sign}{other:#o}{suffix}"),
        Some("0b") => format!("{sign}{other:#b}{suffix}"),
        _ => format!("{sign}{other}{suffix}"),
    };
    Some(above.into_iter().chain(below).map(write).collect())
}

fn next_float(number: &LitFloat, sign: &str) -> Option<String> {
    let value: f64 = number.base10_parse().ok()?;
    // The sum is rounded to an `f32`'s digits, so that 0.1 becomes 1.1 and nothing longer.
    let next = (value + 1.0) as f32;
    (next.is_finite() && next != value as f32).then(|| format!("{sign}{next:?}{}", number.suffix()))
}
