//! A program as the Rust that a person would write.

use std::collections::HashMap;

use heck::ToSnakeCase;
use oracle_core::__cli::Leaf;
use oracle_driver::wire::PARTS;

use super::program::{Program, Value, Variable};
use crate::diff::api::ty::{Ty, UNIT, last_segment};
use crate::diff::calls::Plan;
use crate::diff::calls::shape::{Access, Extent, Shape, fill};

/// A run of more equal items than this is written with its length.
const LONGEST_RUN: usize = 12;

pub struct Printed {
    pub code: String,
    /// Those of the last call, each with its name.
    pub arguments: Vec<(String, String)>,
}

/// A program in the parts that a test is made of.
pub struct Scenario {
    /// The statements before the last call.
    pub setup: Vec<String>,
    pub call: String,
    /// The variables that the last call may change.
    pub changed: Vec<String>,
    /// The place of each of its calls in the plan.
    pub calls: Vec<usize>,
}

struct Printer {
    /// Each with how it is held.
    names: HashMap<Variable, (String, Access)>,
}

/// If it is given, the last call's result is asserted to have this `Debug` text.
pub fn print(program: &Program, plan: &Plan, expected: Option<&str>) -> Printed {
    let (mut lines, arguments) = statements(program, plan);
    if let Some(call) = program.0.last().map(|it| &plan.calls[it.call]) {
        lines.push(unused(&filled(&call.shown, &arguments), &call.output, expected, true));
    }
    Printed { code: lines.join("\n"), arguments }
}

pub fn scenario(program: &Program, plan: &Plan) -> Scenario {
    let (mut setup, mut arguments) = statements(program, plan);
    let (calls, mut changed) = (Vec::from_iter(program.0.iter().map(|it| it.call)), Vec::new());
    for (at, (name, text)) in arguments.iter_mut().enumerate() {
        let Some(value) = text.strip_prefix("&mut ") else { continue };
        let is_name = |text: &str| syn::parse_str::<syn::Ident>(text).is_ok();
        if !is_name(value) {
            let is_free =
                is_name(name) && setup.iter().all(|it| !it.contains(&format!(" {name} =")));
            let name = if is_free { name.clone() } else { format!("argument{at}") };
            setup.push(format!("let mut {name} = {value};"));
            *text = format!("&mut {name}");
        }
        changed.push(text["&mut ".len()..].to_owned());
    }
    let call = filled(&plan.calls[calls[calls.len() - 1]].shown, &arguments);
    Scenario { setup, call, changed, calls }
}

/// Those before the last call, and the arguments of that.
fn statements(program: &Program, plan: &Plan) -> (Vec<String>, Vec<(String, String)>) {
    let mut program = program.clone();
    let (drops, mut printer) = (program.repair(plan).0, Printer { names: HashMap::new() });
    let uses: Vec<_> = program.0.iter().flat_map(|it| it.variables(plan)).collect();
    let (mut lines, mut last) = (Vec::new(), Vec::new());
    for (at, statement) in program.0.iter().enumerate() {
        let variable =
            |number: &u64| (program.0[*number as usize / PARTS].label, *number as usize % PARTS);
        let ended = drops[at]
            .iter()
            .filter_map(|it| printer.names.get(&variable(it)).filter(|it| it.1 == Access::Owned));
        lines.extend(ended.map(|(name, _)| format!("drop({name});")));

        let call = &plan.calls[statement.call];
        let arguments = call.parameters.iter().zip(&statement.arguments);
        last = arguments
            .map(|((name, shape), value)| (name.clone(), printer.value(shape, value)))
            .collect();
        if at + 1 == program.0.len() {
            break;
        }
        let mut code = filled(&call.shown, &last);
        let parts = call
            .parts
            .iter()
            .enumerate()
            .filter(|(part, _)| uses.iter().any(|it| it.0 == (statement.label, *part)));
        let (parts, mut shared): (Vec<_>, _) = (parts.collect(), 0);
        if parts.is_empty() {
            lines.push(unused(&code, &call.output, None, false));
        } else if let [(_, first), .., (_, other)] = parts[..] {
            shared = first.path.iter().zip(&other.path).take_while(|(a, b)| a == b).count();
            lines.push(format!("let parts = {code}{};", first.path[..shared].concat()));
            code = "parts".into();
        }
        for (place, part) in parts {
            let variable = (statement.label, place);
            let (name, is_changed) = (
                printer.fresh_name(&plan.types[part.ty].ty),
                uses.contains(&(variable, Access::Exclusive)),
            );
            let binding = if is_changed && part.access == Access::Owned { "mut " } else { "" };
            lines.push(format!("let {binding}{name} = {code}{};", part.path[shared..].concat()));
            printer.names.insert(variable, (name, part.access));
        }
    }
    (lines, last)
}

/// Its `Debug` text shows nothing private.
pub fn has_plain_debug(ty: &Ty) -> bool {
    ty.all().iter().all(|ty| {
        matches!(
            ty,
            Ty::Plain(_) | Ty::Reference { .. } | Ty::Slice(_) | Ty::Array(..) | Ty::Tuple(_)
        ) || matches!(
            ty.standard().0,
            "String" | "Vec" | "Option" | "Result" | "Cow" | "Duration" | "Ordering"
        )
    })
}

fn unused(code: &str, output: &Ty, expected: Option<&str>, is_last: bool) -> String {
    let is_literal = |ty: &Ty| match ty {
        Ty::Plain(name) => !name.starts_with('f'),
        Ty::Reference { to, .. } => to.standard().0 == "str",
        _ => match ty.standard() {
            ("Cow", [to]) => to.standard().0 == "str",
            (name, _) => name == "String",
        },
    };
    match expected.filter(|it| it.len() < 200 && !it.contains(", leaving ")) {
        _ if *output == UNIT => format!("{code};"),
        Some(text) if is_literal(output) => format!("assert_eq!({code}, {text});"),
        Some(text) if has_plain_debug(output) => {
            format!("assert_eq!(format!(\"{{:?}}\", {code}), {text:?});")
        }
        _ => format!("let {} = {code};", if is_last { "result" } else { "_" }),
    }
}

impl Printer {
    fn fresh_name(&self, ty: &Ty) -> String {
        let name = if let Ty::Named(path, _) = ty { last_segment(path) } else { "value" };
        let start = name
            .char_indices()
            .rfind(|&(at, c)| c.is_uppercase() && name[at..].contains(char::is_lowercase))
            .map_or(0, |it| it.0);
        let word = name[start..].to_lowercase();
        let word =
            if syn::parse_str::<syn::Ident>(&word).is_ok() { word } else { name.to_snake_case() };
        let names =
            (1..).map(|count| if count == 1 { word.clone() } else { format!("{word}{count}") });
        let is_free = |name: &String| {
            syn::parse_str::<syn::Ident>(name).is_ok()
                && self.names.values().all(|it| it.0 != *name)
        };
        names.take(10_000).find(is_free).unwrap_or(word)
    }

    fn value(&self, shape: &Shape, value: &Value) -> String {
        match (shape, value) {
            (Shape::Leaf(_, extent), Value::Leaf(it)) => leaf(it, *extent),
            (Shape::List(item, _), Value::List(items)) => {
                list(items.iter().map(|it| self.value(item, it)).collect())
            }
            (Shape::Choice(forms), Value::Form(at, fields)) => {
                let form = &forms[*at];
                let fields: Vec<_> = form
                    .fields
                    .iter()
                    .zip(fields)
                    .map(|(shape, it)| self.value(shape, it))
                    .collect();
                match (&*form.shown, &fields[..]) {
                    ("&@", [bytes]) if bytes.starts_with("*b\"") => bytes[1..].to_owned(),
                    _ => fill(&form.shown, fields),
                }
            }
            (&Shape::Variable { access, is_copied, .. }, Value::Variable(variable)) => {
                let (name, held) = &self.names[variable];
                let prefix = match (access, *held == Access::Owned, is_copied) {
                    (_, false, true) => "*",
                    (Access::Shared, true, false) => "&",
                    (Access::Exclusive, true, _) => "&mut ",
                    _ => "",
                };
                format!("{prefix}{name}")
            }
            _ => unreachable!("a value has its shape"),
        }
    }
}

fn filled(template: &str, arguments: &[(String, String)]) -> String {
    let mut pieces = template.split('@');
    let mut code = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        code += match piece[..piece.len() - rest.len()].parse::<usize>() {
            Ok(at) => &arguments[at].1,
            Err(_) => arguments[0].1.trim_start_matches("&mut ").trim_start_matches(['&', '*']),
        };
        code += rest;
    }
    code
}

fn list(items: Vec<String>) -> String {
    match items.len() > LONGEST_RUN && items.iter().all(|it| *it == items[0]) {
        true => format!("[{}; {}]", items[0], items.len()),
        false => format!("[{}]", items.join(", ")),
    }
}

fn leaf(leaf: &Leaf, extent: Extent) -> String {
    match *leaf {
        Leaf::Int { is_signed: true, value, .. } => (value as i128).to_string(),
        Leaf::Int { value, .. } => match extent {
            Extent::Below(bound) => (value % u128::from(bound)).to_string(),
            _ => value.to_string(),
        },
        Leaf::Float { is_single, value } => {
            let (ty, text) = if is_single {
                ("f32", format!("{:?}", value as f32))
            } else {
                ("f64", format!("{value:?}"))
            };
            text.replace("NaN", &format!("{ty}::NAN")).replace("inf", &format!("{ty}::INFINITY"))
        }
        Leaf::Text { is_utf8: true, ref value } => {
            let text = String::from_utf8_lossy(value);
            let (first, count) = (text.chars().next().unwrap_or_default(), text.chars().count());
            match extent {
                Extent::Char => format!("{first:?}"),
                _ if count > 4 * LONGEST_RUN && text.chars().all(|it| it == first) => {
                    format!("{:?}.repeat({count}).as_str()", first.to_string())
                }
                _ => format!("{text:?}"),
            }
        }
        Leaf::Text { ref value, .. } => {
            let is_text = value.len() > 1
                && value.iter().filter(|it| it.is_ascii_graphic()).count() * 2 > value.len();
            match is_text && (value.len() <= LONGEST_RUN || value.iter().any(|it| *it != value[0]))
            {
                true => format!("*b\"{}\"", value.escape_ascii()),
                false => list(value.iter().map(u8::to_string).collect()),
            }
        }
    }
}
