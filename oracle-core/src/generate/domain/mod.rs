//! Whether a given value is one that an argument's generator can make.
//!
//! A range, a length or a pattern is read off a traced run of the generator. An opaque generator
//! can't be read, so its bytes are searched for.

mod invert;

use serde_json::Value;

use super::argument::Argument;
use super::mix::chars::Class;
use super::mix::ints::Ints;
use super::pattern::Pattern;
use super::rng::Rng;
use super::trace::{Scalar, Trace};
use super::{Drawn, NoValue, Part, Rejection};
use crate::json::Json;
use crate::order::Arrange;
use crate::text::parse_int;
use crate::vecs::CollectVec;
use invert::invert;

/// Why a value may not be used.
#[derive(Json)]
#[allow(missing_docs, reason = "public only for the CLI")]
pub enum Exclusion {
    Outside(String),
    /// It may be inside, but that could not be shown.
    Unproven(String),
}

/// What came of one part, with the earlier arguments as they were given.
pub(crate) struct Made {
    /// The `Debug` text, and the value if the type has serde. `None` if a later argument failed.
    pub argument: Drawn<Option<(String, Option<Value>)>>,
    /// Of this argument alone.
    pub trace: Trace,
}

pub(crate) type Make<'a> = &'a mut dyn FnMut(Part) -> Made;

/// A part that gives `given` and is known to be inside the domain. A type with no serde is given as
/// it prints.
pub(crate) fn admit(argument: &Argument, given: &Value, make: Make) -> Result<Part, Exclusion> {
    let by_value = Part::Sample(given.clone().into());
    let loaded = make(by_value.clone()).argument;
    if loaded.is_ok() && (argument.unconstrained || argument.editable) {
        return Ok(by_value);
    }
    let Made { argument: observed, trace } = make(Part::Bytes(filler()));
    let is_plain = observed.is_ok() && trace.blobs.is_empty() && trace.walks.is_empty();
    let text = match loaded {
        Err(Rejection::Broken(why)) if is_plain => return Err(Exclusion::Unproven(why.into())),
        Ok(loaded) if is_plain => {
            // A set has lost its repeats by now.
            let value = loaded.and_then(|(_, value)| value).unwrap_or_else(|| given.clone());
            return obeys(&value, &trace).map(|()| by_value);
        }
        Ok(Some((text, _))) => text,
        _ => given.as_str().map_or_else(|| given.to_string(), str::to_owned),
    };
    invert(&text, &trace, make).map(Part::Bytes).map_err(|nearest| match (nearest, observed) {
        (None, Err(Rejection::Skipped(NoValue::EmptyRange))) => {
            Exclusion::Outside("its range is empty".into())
        }
        (nearest, _) => Exclusion::Unproven(format!(
            "its generator could not be made to give that{}; if every value of the type is legal, add `#[editable]`",
            nearest.map(|text| format!(" (the nearest is {text:.200})")).unwrap_or_default()
        )),
    })
}

/// Bytes that give a `Some`, and collections with many different items.
fn filler() -> Vec<u8> {
    let mut rng = Rng::new(0, 0);
    (0..4096).map(|at| if at < 8 { 1 } else { rng.next() as u8 }).collect_vec()
}

fn obeys(value: &Value, trace: &Trace) -> Result<(), Exclusion> {
    let outside = |why| Err(Exclusion::Outside(why));
    let mut collections = trace.lists.iter().collect_vec();
    if trace.pattern.is_some() {
        collections.retain(|list| !["char", "pattern"].contains(&list.item_type));
    }
    let length = match value {
        Value::String(text) => Some(text.chars().count()),
        Value::Array(items) => Some(items.len()),
        Value::Object(entries) => Some(entries.len()),
        _ => None,
    };
    if let (Some(list), Some(length)) = (collections.first(), length)
        && (length < list.least || list.most.is_some_and(|most| length > most))
    {
        return outside(format!("its length, {length}, is outside its `#[len]`"));
    }
    if let Some((_, source)) = &trace.pattern {
        let mut levels = collections.iter().map(|list| list.item_type).collect_vec();
        levels.arrange();
        levels.dedup();
        let pattern = Pattern::parse(source)
            .map_err(|_| Exclusion::Outside("its pattern is not valid".into()))?;
        let mut texts = leaves(value, levels.len()).into_iter();
        let stray = texts.find(|leaf| !text_of(leaf).is_some_and(|text| pattern.matches(&text)));
        return stray.map_or(Ok(()), |leaf| outside(format!("{leaf} does not match `{source}`")));
    }
    // `#[within]` gives every number or char of the argument the same range.
    let Some(field) = trace.fields.iter().find(|field| is_narrowed(&field.scalar)) else {
        return Ok(());
    };
    let stray = leaves(value, usize::MAX).into_iter().find(|leaf| !holds(&field.scalar, leaf));
    stray.map_or(Ok(()), |leaf| outside(format!("{leaf} is outside its `#[within]`")))
}

/// What lies inside options and up to `depth` levels of collections.
fn leaves(value: &Value, depth: usize) -> Vec<&Value> {
    match value {
        Value::Null => Vec::new(),
        Value::Object(entries) => {
            entries.values().flat_map(|inner| leaves(inner, depth)).collect_vec()
        }
        Value::Array(items) if depth > 0 => {
            items.iter().flat_map(|item| leaves(item, depth - 1)).collect_vec()
        }
        leaf => vec![leaf],
    }
}

fn text_of(leaf: &Value) -> Option<String> {
    let bytes = || -> Option<Vec<u8>> {
        leaf.as_array()?.iter().map(|byte| byte.as_u64()?.try_into().ok()).collect()
    };
    leaf.as_str().map(str::to_owned).or_else(|| String::from_utf8(bytes()?).ok())
}

fn is_narrowed(scalar: &Scalar) -> bool {
    match scalar {
        Scalar::Int(ints) => ints.span != Ints::all(ints.width, ints.signed).span,
        Scalar::Float(floats) => !floats.nan,
        Scalar::Char(class) => *class != Class::Any,
        _ => false,
    }
}

fn holds(scalar: &Scalar, leaf: &Value) -> bool {
    let text = leaf.as_str().map_or_else(|| leaf.to_string(), str::to_owned);
    match scalar {
        Scalar::Int(ints) => parse_int(&text).is_some_and(|int| ints.contains(int)),
        Scalar::Float(floats) => text.parse().is_ok_and(|x| floats.contains(floats.round(x))),
        Scalar::Char(class) => text.chars().all(|c| class.contains(c)),
        _ => false,
    }
}
