//! The suite for one function, on one line, so that an error's line says whose it is.

use super::making::borrowed;
use super::seeds::{Destination, Seeds};
use super::showing::Showing;
use super::{in_version, joined};
use crate::diff::api::{Form, Function, Ty};

/// What is said of a run that checked little is for the command to judge.
const OPTIONS: &str = "panics = \"agree\", threads = 1, timeout = \"2s\", allow(constant_output, mostly_err, mostly_skipped, thread_panics)";

/// Its text, or why the function can't be called.
pub fn write(
    module: &str,
    both: [&Function; 2],
    seeds: &Seeds,
    showing: &Showing,
) -> Result<String, String> {
    if let Some(obstacle) = both.iter().find_map(|function| function.obstacle) {
        return Err(obstacle.to_owned());
    }
    let seed_types = |function: &Function| {
        function
            .parameters
            .iter()
            .map(|(_, ty)| seeds.ty(ty, Destination::Call))
            .collect::<Result<Vec<_>, _>>()
    };
    let mut types = seed_types(both[1])?;
    if seed_types(both[0]).as_ref() != Ok(&types) {
        return Err("its parameters have changed".into());
    }
    let cases = if types.is_empty() { ", cases = 2" } else { "" };
    types.extend(types.is_empty().then(|| "bool".to_owned()));
    let inputs = joined(types.iter().enumerate().map(|(at, ty)| format!("a{at}: &{ty}")));
    let names = joined((0..types.len()).map(|at| format!("a{at}")));
    let mutates = |version: usize, at: usize| {
        matches!(both[version].parameters[at].1, Ty::Reference { is_mutable: true, .. })
    };
    let [old, new] = [0, 1].map(|version| {
        body(both[version], version, &|at| mutates(0, at) && mutates(1, at), seeds, showing)
    });
    let (old, new) = (old?, new?);
    Ok(format!(
        "#[suite({OPTIONS}{cases})] mod {module} {{ use super::*; \
         #[implementation] fn old({inputs}) -> Content {{ revisions::old(|| {{ {old} }}) }} \
         #[implementation] fn new({inputs}) -> Content {{ revisions::new(|| {{ {new} }}) }} \
         #[assume] fn is_admitted({inputs}) -> bool {{ revisions::admits(&[{names}]) }} \
         #[waive(\"rounding\")] fn rounding({inputs} old: &Content, new: &Content) -> bool {{ revisions::is_rounding(old, new) }} }}"
    ))
}

/// Statements that give the text of the result, and of what is left in the `&mut` arguments.
fn body(
    function: &Function,
    version: usize,
    is_left: &dyn Fn(usize) -> bool,
    seeds: &Seeds,
    showing: &Showing,
) -> Result<String, String> {
    let (mut statements, mut arguments, mut left) = (String::new(), Vec::new(), Vec::new());
    for (at, (name, ty)) in function.parameters.iter().enumerate() {
        let seed = format!("a{at}");
        let Ty::Reference { to, is_mutable } = ty else {
            arguments.push(seeds.make(ty, &seed, version));
            continue;
        };
        let place = format!("v{at}");
        statements += &format!("let mut {place} = {}; ", seeds.make(to, &seed, version));
        arguments.push(borrowed(to, &place, *is_mutable));
        let is_sized = !matches!(**to, Ty::Unsized(_) | Ty::Slice(_));
        let shown = if is_sized {
            showing.show(to, &place, version, true)
        } else {
            showing.show(to, &borrowed(to, &place, false), version, false)
        };
        match shown {
            Ok(text) if is_left(at) => left.push(format!("+ \", leaving {name} = \" + &{text}")),
            Err(ty) if is_left(at) && function.output == Ty::Tuple(Vec::new()) => {
                return Err(unseen(&ty));
            }
            _ => {}
        }
    }
    let (path, arguments) = (in_version(&function.path, version), joined(arguments));
    let call = match function.form {
        Form::Call => format!("{path}({arguments})"),
        Form::Constant => path,
        Form::Format(kind) => {
            format!("format!(\"{{0:{kind}}}\\n{{0:#{kind}}}\\n{{0:>9.2{kind}}}\", {arguments})")
        }
    };
    let result =
        showing.show(&function.output, "result", version, true).map_err(|ty| unseen(&ty))?;
    Ok(format!(
        "{statements}let text: String = {{ let result = {call}; {result} }}; text {}",
        left.concat()
    ))
}

fn unseen(ty: &str) -> String {
    format!(
        "what it gives can't be compared: `{ty}` has no `Debug`, `Serialize`, public fields or accessors"
    )
}
