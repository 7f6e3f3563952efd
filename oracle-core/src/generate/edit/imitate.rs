//! Makes a tree hold a given value, so that seeds and samples can be edited like other inputs.

use serde_json::Value;

use super::tree::Node;
use crate::text::parse_int;
use crate::vecs::PushAll;

/// Gives `nodes` the texts, numbers and lengths of `value`, in order, for as long as they fit.
/// Says whether all did. Where one did not, the nodes still give some input of the domain.
pub(crate) fn imitate(nodes: &mut [Node], value: &Value) -> bool {
    let mut pending = vec![value];
    fill(nodes, &mut pending).is_some() && pending.iter().all(|value| is_shape(value))
}

/// It is held by a choice of shape, if at all.
fn is_shape(value: &Value) -> bool {
    matches!(value, Value::Null | Value::Bool(_))
}

/// `pending` has the values still to be placed, from last to first.
fn fill(nodes: &mut [Node], pending: &mut Vec<&Value>) -> Option<()> {
    for node in nodes {
        match node {
            Node::Fixed(_) => {}
            Node::Opaque(inside) => fill(inside, pending)?,
            _ => {
                // A tuple or a struct stands for its fields.
                while let value = pending.pop()?
                    && set(node, value).is_none()
                {
                    match value {
                        Value::Array(fields) => pending.push_all(fields.iter().rev()),
                        Value::Object(fields) => pending.push_all(fields.values().rev()),
                        _ if is_shape(value) => {}
                        _ => return None,
                    }
                }
            }
        }
    }
    Some(())
}

fn set(node: &mut Node, value: &Value) -> Option<()> {
    // Numbers that JSON can't hold are written as strings.
    let spelt = || value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match (node, value) {
        (Node::Int(_, int), Value::Number(_) | Value::String(_)) => *int = parse_int(&spelt())?,
        (Node::Float(_, float), Value::Number(_) | Value::String(_)) => {
            *float = spelt().parse().ok()?;
        }
        (Node::Text(text), Value::String(string)) => text.bytes = string.clone().into(),
        (Node::Text(text), Value::Array(bytes)) => {
            let bytes = bytes.iter().map(|byte| byte.as_u64()?.try_into().ok());
            text.bytes = bytes.collect::<Option<_>>()?;
        }
        (Node::List(list), Value::Array(values)) => {
            let item = |value| {
                let mut models = list.items.iter().take(8).cloned();
                models.find_map(|mut item| imitate(&mut item, value).then_some(item))
            };
            list.items = values.iter().map(item).collect::<Option<_>>()?;
        }
        _ => return None,
    }
    Some(())
}
