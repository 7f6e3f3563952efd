//! The wire against serde_json, and against its description in the manual.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{CallRequest, Datum, Numbers, parse, read};
use crate::prelude::*;

#[derive(Debug, Arbitrary, Serialize, Deserialize)]
enum Sample {
    Unit,
    Flag(bool),
    Signed(i128),
    Unsigned(u64),
    Float(f64),
    Text(String),
    Bytes(Vec<u8>),
    Array([u8; 1], [i8; 2]),
    Options(Option<Option<Option<i8>>>),
    Set(BTreeSet<i8>),
    Named(BTreeMap<String, i8>),
    Keyed(BTreeMap<i8, bool>),
    List(Vec<Sample>),
    Record { first: Box<Sample>, second: (i8, char) },
}

/// As docs/ports-reference.md has it.
fn described(sample: &Sample) -> Value {
    let integer = |int: i128| match int.unsigned_abs() >> 53 {
        0 => json!(int as i64),
        _ => json!({ "$int": int.to_string() }),
    };
    match sample {
        Sample::Unit => json!("Unit"),
        Sample::Flag(flag) => json!({ "Flag": flag }),
        Sample::Signed(int) => json!({ "Signed": integer(*int) }),
        Sample::Unsigned(int) => json!({ "Unsigned": integer((*int).into()) }),
        Sample::Float(x) if x.is_finite() => json!({ "Float": x }),
        Sample::Float(x) => {
            json!({ "Float": { "$float": x.to_string().replace("inf", "Infinity") } })
        }
        Sample::Text(text) => json!({ "Text": text }),
        Sample::Bytes(bytes) => json!({ "Bytes": { "$bytes": bytes } }),
        Sample::Array(bytes, more) => json!({ "Array": { "$tuple": [{ "$bytes": bytes }, more] } }),
        Sample::Options(Some(None)) => json!({ "Options": { "Some": null } }),
        Sample::Options(Some(Some(None))) => json!({ "Options": { "Some": { "Some": null } } }),
        Sample::Options(plain) => json!({ "Options": plain }),
        Sample::Set(set) => json!({ "Set": { "$set": set } }),
        Sample::Named(map) => {
            let doubled =
                |key: &String| if key.starts_with('$') { format!("${key}") } else { key.clone() };
            json!({ "Named": Map::from_iter(map.iter().map(|(key, n)| (doubled(key), json!(n)))) })
        }
        Sample::Keyed(map) => json!({ "Keyed": { "$map": Vec::from_iter(map) } }),
        Sample::List(items) => json!({ "List": Vec::from_iter(items.iter().map(described)) }),
        Sample::Record { first, second } => {
            json!({ "Record": { "first": described(first), "second": { "$tuple": second } } })
        }
    }
}

#[suite(cases = 500)]
mod round_trip {
    use super::*;

    /// The text that is sent, and what comes back if a worker returns it.
    #[implementation]
    fn sent(first: &Sample, #[matching("[$a]{0,3}")] key: &str) -> (String, String) {
        let mut request = CallRequest::default();
        request.push(first);
        request.push(&Sample::Named([(key.to_owned(), 0)].into()));
        let line = format!("[{}]", request.text);
        let back =
            parse(&line).ok().and_then(|datum| read::<Vec<Sample>>(&datum, Numbers::Apart).ok());
        (line, format!("{back:?}"))
    }

    /// serde_json reads no deeper.
    #[assume]
    fn is_shallow(first: &Sample, _: &str) -> bool {
        serde_json::from_str::<Value>(&json!([described(first)]).to_string()).is_ok()
    }

    #[invariant]
    fn is_as_described(first: &Sample, key: &str, (line, _): &(String, String)) -> bool {
        let second = Sample::Named([(key.to_owned(), 0)].into());
        let expected = json!([described(first), described(&second)]);
        serde_json::from_str(line).is_ok_and(|sent: Value| sent == expected)
    }

    #[invariant]
    fn is_printable_ascii(_: &Sample, _: &str, (line, _): &(String, String)) -> bool {
        line.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic())
    }

    #[invariant]
    fn comes_back(first: &Sample, key: &str, (_, back): &(String, String)) -> bool {
        *back == format!("Some([{first:?}, Named({{{key:?}: 0}})])")
    }
}

/// Pieces of JSON, and some that are nearly so.
const PIECES: [&str; 24] = [
    "0",
    "[",
    "]",
    ",",
    "{",
    "}",
    ":",
    " ",
    "null",
    "true",
    "false",
    "-7",
    "2.5",
    "1e3",
    "1e999",
    r#""a""#,
    r#""b":"#,
    r#""\n\"\\\/é""#,
    r#""\u00e9\ud83d\ude00""#,
    r#""\x""#,
    r#""\u00g0""#,
    "\"",
    r#"{"a":1"#,
    "[1",
];

fn as_json(datum: Datum) -> Option<Value> {
    Some(match datum {
        Datum::Null => Value::Null,
        Datum::Bool(flag) => flag.into(),
        Datum::Unsigned(int) => u64::try_from(int).ok()?.into(),
        Datum::Negative(int) => i64::try_from(int).ok()?.into(),
        Datum::Float(float) => float.into(),
        Datum::Text(text) => text.into(),
        Datum::List(items) => items.into_iter().map(as_json).collect::<Option<_>>()?,
        Datum::Map(entries) => {
            let entry = |(key, value): (Datum, _)| Some((key.text()?.to_owned(), as_json(value)?));
            Value::Object(entries.into_iter().map(entry).collect::<Option<_>>()?)
        }
        Datum::Unfit(_) => return None,
    })
}

fn line_of(pieces: &[usize]) -> String {
    pieces.iter().map(|&piece| PIECES[piece]).collect::<Vec<_>>().join(" ")
}

#[differential(|pieces: &[usize]| parse(&line_of(pieces)).ok().map(as_json), cases = 10_000)]
fn parsed(
    #[len(1..=6)]
    #[within(0..PIECES.len())]
    pieces: &[usize],
) -> Option<Option<Value>> {
    serde_json::from_str(&line_of(pieces)).ok().map(Some)
}

/// An integer and a float stand for each other only where nothing is lost.
#[differential(|int: i64| {
    let datum = parse(&int.to_string()).ok()?;
    let float = parse(&format!("{:?}", int as f64)).ok()?;
    Some((read(&datum, Numbers::Apart).ok(), read(&float, Numbers::Apart).ok()))
}, cases = 500)]
fn converted(int: i64) -> Option<(Option<f64>, Option<i128>)> {
    let float = int as f64;
    Some(((float as i128 == int.into()).then_some(float), Some(float as i128)))
}
