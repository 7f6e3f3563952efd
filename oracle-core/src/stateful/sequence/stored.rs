//! A sequence as JSON, by the names of its methods and arguments: `[{"insert": {"x": 5}}]`.
//!
//! A call with an argument that lacks serde holds its bytes instead, and its text to check them by.
//! Either way it outlives changes to the other methods.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::{Call, Sequence};
use crate::generate::tape::Tape;
use crate::generate::{Drawn, Part, Rejection};
use crate::stateful::interface::{Interface, Method, Parameter};
use crate::store::packed::{pack, unpack};
use crate::text::canonical;
use crate::vecs::CollectVec;

const BYTES: &str = "$bytes";
const DEBUG: &str = "$debug";

pub(crate) fn store(sequence: &Sequence) -> Option<Value> {
    let mut calls = Vec::new();
    for call in &sequence.calls {
        let method = &sequence.interface.methods[call.method];
        let mut arguments = Map::new();
        for (position, parameter) in method.parameters.iter().enumerate() {
            let mut value = None;
            (method.argument)(&*call.arguments, position, Some(&mut value));
            let Some(value) = value else {
                arguments.clear();
                arguments.insert(BYTES.into(), pack(call.bytes.as_ref()?).into());
                arguments.insert(DEBUG.into(), call.text(method).into());
                break;
            };
            arguments.insert(parameter.argument.name.into(), value);
        }
        let mut named = Map::new();
        named.insert(method.name.into(), arguments.into());
        calls.push(Value::Object(named));
    }
    Some(Value::Array(calls))
}

/// A call with the given `seeds`, whose other arguments are made from `bytes`.
pub(crate) fn seeded_call(method: &Method, seeds: &[Option<&Value>], bytes: &[u8]) -> Value {
    let mut arguments = Map::from_iter([(BYTES.into(), pack(bytes).into())]);
    for (parameter, seed) in method.parameters.iter().zip(seeds) {
        arguments.extend(seed.map(|seed| (parameter.argument.name.into(), seed.clone())));
    }
    Map::from_iter([(method.name.into(), arguments.into())]).into()
}

fn broken(why: impl Into<Box<str>>) -> Rejection {
    Rejection::Broken(why.into())
}

pub(crate) fn load(interface: &Interface, part: &Part, tape: &mut Tape) -> Drawn<Vec<Call>> {
    const EXPECTED: &str =
        r#"expected a list of calls, as in `[{"insert": {"x": 5}}, {"len": {}}]`"#;
    let (Part::Stored(value) | Part::Sample(value)) = part else { return Err(broken(EXPECTED)) };
    let mut calls = Vec::new();
    for call in value.as_array().ok_or_else(|| broken(EXPECTED))? {
        let call =
            call.as_object().filter(|call| call.len() == 1).and_then(|call| call.iter().next());
        let Some((name, Value::Object(arguments))) = call else { return Err(broken(EXPECTED)) };
        let Some(place) = interface.methods.iter().position(|method| method.name == name) else {
            return Err(broken(format!("`{}` has no method `{name}`", interface.name)));
        };
        let method = &interface.methods[place];
        let bytes = arguments.get(BYTES).and_then(Value::as_str).and_then(unpack);
        let seed = |parameter: &Parameter| match arguments.get(parameter.argument.name) {
            Some(seed) => Part::Sample(Arc::new(seed.clone())),
            None => Part::Bytes(Vec::new()),
        };
        let values = match bytes {
            Some(_) => method.parameters.iter().map(seed).collect_vec(),
            None => values(method, arguments, part)?,
        };
        let has_seed = bytes.is_some() && values.iter().any(|it| matches!(it, Part::Sample(_)));
        tape.stored_call(&interface.shapes[place], values, bytes.as_deref().unwrap_or_default());
        let call = match (method.draw)(tape) {
            Ok(drawn) => Call::new(place, drawn, bytes.filter(|_| !has_seed)),
            // A seed may leave no value for an argument that depends on it.
            Err(Rejection::Skipped(_)) if has_seed => continue,
            Err(Rejection::Skipped(why)) => {
                return Err(broken(format!("in `{name}`, {}", why.reason())));
            }
            Err(Rejection::Broken(why)) => return Err(broken(format!("in `{name}`, {why}"))),
        };
        if let Some(Value::String(then)) = arguments.get(DEBUG)
            && let now = call.text(method)
            && canonical(then) != canonical(&now)
        {
            return Err(broken(format!(
                "a generator or `Debug` has changed, and {then} is now {now}"
            )));
        }
        calls.push(call);
    }
    Ok(calls)
}

/// The value of each argument, by name. If just one name is gone, that argument was renamed.
fn values(method: &Method, given: &Map<String, Value>, part: &Part) -> Drawn<Vec<Part>> {
    let names = method.parameters.iter().map(|each| each.argument.name).collect_vec();
    let mut strays = given.iter().filter(|(name, _)| !names.contains(&name.as_str()));
    let renamed = strays.next().map(|(_, value)| value).filter(|_| strays.next().is_none());
    let mut values = Vec::new();
    for name in &names {
        let Some(value) = given.get(*name).or(renamed) else { break };
        let value = Arc::new(value.clone());
        values.push(if let Part::Stored(_) = part {
            Part::Stored(value)
        } else {
            Part::Sample(value)
        });
    }
    if values.len() == names.len() && given.len() == names.len() {
        Ok(values)
    } else {
        Err(broken(format!("`{}` takes other arguments: ({})", method.name, names.join(", "))))
    }
}
