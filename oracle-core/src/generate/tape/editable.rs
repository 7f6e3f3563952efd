//! A serialised value written as tape bytes, so that the one reducer can edit any serde type.

use serde_json::{Map, Value};

use super::Tape;
use super::native::{Native, vec_of};
use crate::generate::lengths::Lengths;
use crate::generate::mix::floats::Floats;
use crate::generate::trace::{COUNT_WIDTH, count_bytes};
use crate::generate::{Drawn, NoValue, Rejection};
use crate::value::MAX_DEPTH;

/// The byte before each node, from the simplest shape to the least simple.
mod shape {
    pub const NULL: u8 = 0;
    pub const BOOL: u8 = 1;
    pub const INT: u8 = 2;
    pub const FLOAT: u8 = 3;
    pub const TEXT: u8 = 4;
    pub const ARRAY: u8 = 5;
    pub const OBJECT: u8 = 6;
}

pub(crate) fn encode(value: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(value, &mut bytes);
    bytes
}

fn write(value: &Value, bytes: &mut Vec<u8>) {
    let text = |text: &str, bytes: &mut Vec<u8>| {
        bytes.extend(count_bytes(text.chars().count()));
        bytes.extend(text.bytes());
    };
    match value {
        Value::Null => bytes.push(shape::NULL),
        Value::Bool(flag) => bytes.extend([shape::BOOL, u8::from(*flag)]),
        Value::Number(number) => match number.as_i128() {
            Some(int) => {
                bytes.push(shape::INT);
                bytes.extend(int.to_le_bytes());
            }
            None => {
                bytes.push(shape::FLOAT);
                bytes.extend(number.as_f64().unwrap_or(0.0).to_le_bytes());
            }
        },
        Value::String(string) => {
            bytes.push(shape::TEXT);
            text(string, bytes);
        }
        Value::Array(items) => {
            bytes.push(shape::ARRAY);
            bytes.extend(count_bytes(items.len()));
            items.iter().for_each(|item| write(item, bytes));
        }
        Value::Object(entries) => {
            bytes.push(shape::OBJECT);
            bytes.extend(count_bytes(entries.len()));
            for (key, value) in entries {
                text(key, bytes);
                write(value, bytes);
            }
        }
    }
}

pub(crate) fn decode(tape: &mut Tape, depth: usize) -> Drawn<Value> {
    if depth > MAX_DEPTH {
        return Err(Rejection::Skipped(NoValue::TooDeep));
    }
    let start = tape.taken.len();
    let traced_at = tape.trace.as_ref().map(|trace| trace.nodes.len());
    let any = Lengths::ANY;
    let value = match tape.choice(usize::from(shape::OBJECT) + 1) as u8 {
        shape::NULL => Value::Null,
        shape::BOOL => bool::draw(tape, any)?.into(),
        shape::INT => crate::value::from_int(i128::draw(tape, any)?),
        shape::FLOAT => crate::value::from_float(tape.float(&Floats::all(false))),
        shape::TEXT => String::draw(tape, any)?.into(),
        shape::ARRAY => vec_of(tape, any, |tape| decode(tape, depth + 1))?.into(),
        _ => {
            let entry = |tape: &mut Tape| Ok((String::draw(tape, any)?, decode(tape, depth + 1)?));
            Map::from_iter(vec_of(tape, any, entry)?).into()
        }
    };
    if let Some(position) = traced_at {
        let span = tape.span_from(start);
        let trace = tape.trace.get_or_insert_default();
        let tag = match &value {
            Value::String(name) => Some((1, name)),
            Value::Object(entries) if entries.len() == 1 => {
                entries.keys().next().map(|name| (1 + COUNT_WIDTH, name))
            }
            _ => None,
        };
        if let Some((offset, name)) = tag {
            let start = span.bytes.start + offset;
            trace.tags.push((span.at(start..start + COUNT_WIDTH + name.len()), span.clone()));
        }
        trace.nodes.insert(position, span);
    }
    Ok(value)
}
