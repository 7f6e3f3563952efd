//! From a value's `Debug` text, and the name of its type, to an expression that makes it.
//!
//! The types of a struct's fields are not known, so there `into` lets the compiler choose.

use crate::text::{Kind, tokens};
use crate::vecs::CollectVec;

/// An argument, with the `&` or `&mut ` that it is passed by.
pub(super) fn argument(text: &str, passing: &str, type_name: &str) -> String {
    match (passing, type_name.rsplit("::").next().unwrap_or_default()) {
        ("&", "str") => text.to_owned(),
        ("&", "Path" | "OsStr") => format!("{text}.as_ref()"),
        (_, "str") => format!("{passing}{text}.to_owned()"),
        ("&" | "&mut ", _) if type_name.starts_with("core::ops::range") => {
            format!("{passing}({text})")
        }
        _ => format!("{passing}{}", literal(text, type_name)),
    }
}

/// `type_name` is empty if it is not known.
fn literal(text: &str, type_name: &str) -> String {
    let (path, parameters) = bracketed(type_name, &['<', '(', '[']);
    let name = path.rsplit("::").next().unwrap_or_default();
    let parameters = split(parameters, &[",", ";"]);
    let parameter = |at: usize| parameters.get(at).copied().unwrap_or_default();
    let is_std = ["core::", "alloc::", "std::"].iter().any(|root| path.starts_with(root));
    if is_std && matches!(name, "Box" | "Rc" | "Arc") {
        let inner = literal(text, parameter(0));
        return match name {
            _ if parameter(0) == "str" || parameter(0).starts_with('[') => {
                format!("{inner}.into()")
            }
            "Box" => format!("Box::new({inner})"),
            _ => format!("std::{}::{name}::new({inner})", if name == "Rc" { "rc" } else { "sync" }),
        };
    }
    let (word, inside) = bracketed(text, &['(', '[', '{']);
    let items = |each: &dyn Fn(usize, &str) -> String| {
        let items = split(inside, &[","]).into_iter().enumerate();
        items.map(|(at, item)| each(at, item)).collect_vec().join(", ")
    };
    let is_variant = word != name && !["", "Option", "Result"].contains(&name);
    let owner = if is_variant { format!("{name}::") } else { String::new() };
    match (text.chars().next().unwrap_or(' '), text) {
        ('"', _) if type_name.ends_with("str") => text.to_owned(),
        ('"', _) => format!("{text}.into()"),
        ('[', _) => match items(&|_, item| literal(item, parameter(0))) {
            items if name == "Vec" => format!("vec![{items}]"),
            items if type_name.starts_with('[') => format!("[{items}]"),
            items => format!("[{items}].into()"),
        },
        ('{', _) => {
            let entries = items(&|_, entry| match split(entry, &[":"])[..] {
                [key, value] => {
                    format!("({}, {})", literal(key, parameter(0)), literal(value, parameter(1)))
                }
                _ => literal(entry, parameter(0)),
            });
            format!("[{entries}].into()")
        }
        ('(', _) => {
            let comma = if inside.ends_with(',') { "," } else { "" };
            format!("({}{comma})", items(&|at, item| literal(item, parameter(at))))
        }
        (_, "NaN" | "inf" | "-inf") => {
            let constant =
                text.replace("-inf", "NEG_inf").replace("inf", "INFINITY").to_uppercase();
            if name.is_empty() {
                format!("f64::{constant} as _")
            } else {
                format!("{name}::{constant}")
            }
        }
        ('0'..='9', _) if text.ends_with('s') => duration(text).unwrap_or_else(|| text.to_owned()),
        ('0'..='9' | '-', _) if name == "NonZero" => {
            format!("std::num::NonZero::new({text}).unwrap()")
        }
        (first, _) if !first.is_uppercase() => text.to_owned(),
        _ if text.ends_with(')') => {
            let field = if is_std { parameter(usize::from(word == "Err")) } else { "" };
            format!("{owner}{word}({})", items(&|_, item| literal(item, field)))
        }
        _ if text.ends_with('}') => {
            let fields = items(&|_, field| match field.split_once(": ") {
                Some((name, value)) => format!("{name}: {}", literal(value, "")),
                None => field.to_owned(),
            });
            format!("{owner}{word} {{ {fields} }}")
        }
        _ => format!("{owner}{text}"),
    }
}

/// From text such as `1.5ms`.
fn duration(text: &str) -> Option<String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let places = 3 * ["ns", "µs", "ms", "s"].iter().position(|known| *known == unit)?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let nanos: u128 = format!("{whole}{fraction:0<places$}").parse().ok()?;
    Some(format!("std::time::Duration::new({}, {})", nanos / 1_000_000_000, nanos % 1_000_000_000))
}

/// What stands before the first of some brackets, and between that and the last character.
fn bracketed<'a>(text: &'a str, brackets: &[char]) -> (&'a str, &'a str) {
    let Some((before, rest)) = text.split_once(brackets) else { return (text, "") };
    (before.trim_end(), rest.strip_suffix(['>', ')', ']', '}']).unwrap_or(rest).trim())
}

/// The pieces between those separators that are in no bracket and no string.
fn split<'a>(text: &'a str, separators: &[&str]) -> Vec<&'a str> {
    let (mut pieces, mut start, mut depth) = (Vec::new(), 0, 0);
    for token in tokens(text) {
        match (token.kind, token.text) {
            (Kind::Open, _) | (Kind::Punct, "<") => depth += 1,
            (Kind::Close, _) | (Kind::Punct, ">") => depth -= 1,
            (Kind::Punct, mark) if depth == 0 && separators.contains(&mark) => {
                pieces.push(text[start..token.start].trim());
                start = token.end();
            }
            _ => {}
        }
    }
    pieces.push(text[start..].trim());
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

#[cfg(test)]
mod tests {
    use std::any::type_name_of_val;
    use std::collections::BTreeMap;

    use super::*;

    #[derive(Debug)]
    #[expect(dead_code, reason = "read through `Debug`")]
    enum Shape {
        Dot,
        Path(Vec<f32>),
        Label { text: String, at: (u8,) },
    }

    /// Each expression is compiled here, so what is printed is known to be Rust.
    macro_rules! prints_as_written {
        ($($type:ty = $value:expr;)*) => {$(
            let value: $type = $value;
            let printed = literal(&format!("{value:?}"), type_name_of_val(&value));
            let unspaced = |text: &str| text.split_whitespace().collect::<String>();
            assert_eq!(unspaced(&printed), unspaced(stringify!($value)));
        )*};
    }

    #[test]
    fn values_print_as_the_code_that_makes_them() {
        prints_as_written! {
            (i8, char, bool, &str) = (-1, ',', true, "a, [b");
            Vec<Option<String>> = vec![None, Some("}\"".into())];
            [f32; 3] = [f32::NAN, f32::NEG_INFINITY, 1e-7];
            BTreeMap<String, Vec<u8>> = [("a: b".into(), vec![]), ("c".into(), vec![1, 2])].into();
            Result<u8, Box<Shape>> = Err(Box::new(Shape::Dot));
            Shape = Shape::Path([f64::INFINITY as _, 0.5].into());
            Shape = Shape::Label { text: "".into(), at: (1,) };
            Option<std::ops::Range<u8>> = Some(1..3);
            std::time::Duration = std::time::Duration::new(0, 1500000);
            std::num::NonZeroU8 = std::num::NonZero::new(7).unwrap();
            std::rc::Rc<str> = "a".into();
        }
    }

    #[test]
    fn text_that_is_not_rust_is_left_as_it_is() {
        for text in ["", "<opaque>", "127.0.0.1", "é(", "2 items"] {
            assert_eq!(literal(text, "other::Type"), text);
        }
    }
}
