//! A failing sequence as the body of a test.
//!
//! The calls go in a generic function. So each is written once, and reaches the trait's method even
//! where the type has one of its own by that name.

use super::interface::Method;
use super::literal::argument;
use super::sequence::{Call, Sequence};
use crate::vecs::CollectVec;

/// What a script is to show. Sides and invariants are given by key.
pub(crate) enum Ending {
    Divergence(usize, usize),
    Panic(usize),
    Invariant { invariant: usize, side: usize },
}

impl Sequence {
    pub(crate) fn script(&self, ending: &Ending) -> Option<String> {
        let interface = &self.interface;
        let (asynchronous, wait) = if interface.is_async { ("async ", ".await") } else { ("", "") };
        let run =
            |side: usize| format!("calls(&mut {}){wait}", interface.constructors[side].concat());
        let (count, last, returns, test) = match *ending {
            Ending::Divergence(a, b) => {
                let call = self.calls.get(self.differs_at.get())?;
                let (last, returns) = compared(call, &interface.methods[call.method]);
                let test = format!("assert_eq!({}, {})", run(a), run(b));
                (self.differs_at.get(), last, format!(" -> {returns}"), test)
            }
            Ending::Panic(side) => (self.end.get(), String::new(), String::new(), run(side)),
            Ending::Invariant { invariant, side } => {
                let broken = self.broken.borrow();
                let made = broken.iter().find(|each| (each.0, each.1) == (invariant, side))?.2;
                (
                    made,
                    format!("    {}\n", interface.assertions[invariant]),
                    String::new(),
                    run(side),
                )
            }
        };
        let mut body = String::new();
        for call in self.calls[..count].iter().filter(|call| !call.is_skipped()) {
            let method = &interface.methods[call.method];
            let ignore = if method.spelling.must_use { "let _ = " } else { "" };
            body += &format!("    {ignore}{};\n", expression(method, &arguments(call, method)));
        }
        let name = interface.name;
        Some(format!(
            "{asynchronous}fn calls(state: &mut impl {name}){returns} {{\n{body}{last}}}\n{test};"
        ))
    }
}

fn arguments(call: &Call, method: &Method) -> Vec<String> {
    let texts = call.texts(method);
    let each = texts.iter().zip(&method.parameters);
    each.map(|(text, parameter)| argument(text, parameter.passing, parameter.type_name))
        .collect_vec()
}

fn expression(method: &Method, arguments: &[String]) -> String {
    let wait = if method.spelling.is_async { ".await" } else { "" };
    format!("state.{}({}){wait}", method.spelling.name, arguments.join(", "))
}

/// The lines that make a call and give all that is compared of it, and the type of that.
fn compared(call: &Call, method: &Method) -> (String, &'static str) {
    let (mut arguments, mut lines, mut left) =
        (arguments(call, method), String::new(), String::new());
    for (position, argument) in arguments.iter_mut().enumerate() {
        if let Some(value) = argument.strip_prefix("&mut ") {
            lines += &format!("    let mut argument{position} = {value};\n");
            left += &format!(", argument{position}");
            *argument = format!("&mut argument{position}");
        }
    }
    let [before, after] = method.spelling.around;
    let value = format!("{before}{}{after}", expression(method, &arguments));
    let value = if left.is_empty() { value } else { format!("({value}{left})") };
    match method.spelling.returns.filter(|_| left.is_empty()) {
        Some(returns) => (format!("    {value}\n"), returns),
        None => (format!("{lines}    format!(\"{{:?}}\", {value})\n"), "String"),
    }
}
