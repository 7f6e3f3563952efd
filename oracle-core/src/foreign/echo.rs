//! The values that a worker must send back unchanged before it is trusted with a call.
//!
//! Each is what some common way of reading or writing JSON gets wrong. Requests are ASCII and a
//! reply is read as UTF-8, so a wrong encoding can't cancel itself out on the way back.

use super::wire::{Datum, parse};

const PROBES: [&str; 24] = [
    "null",
    "[true,false,0,[],{}]",
    "[-2147483649,9007199254740991]",
    r#"{"$int":"9007199254740993"}"#,
    r#"{"$int":"18446744073709551615"}"#,
    r#"{"$int":"-170141183460469231731687303715884105727"}"#,
    r#"{"$int":"340282366920938463463374607431768211455"}"#,
    "0.30000000000000004",
    "-0.0",
    "[5e-324,1.7976931348623157e308]",
    r#"{"$float":"NaN"}"#,
    r#"[{"$float":"Infinity"},{"$float":"-Infinity"}]"#,
    r#"[""," a ","1","NaN","null"]"#,
    r#""\u0000\u0009\u000d\u000a\"\\u0041\u007f""#,
    r#""\ufeff\u00e9e\u0301\u0085\u2028\uffff""#,
    r#""\ud83d\ude00\udbff\udfff""#,
    r#"{"$bytes":[0,10,128,255]}"#,
    r#"{"$tuple":[1,"a"]}"#,
    r#"{"$set":[{"$tuple":[1,2]}]}"#,
    r#"{"$map":[[{"$tuple":[1,2]},null]]}"#,
    r#"{"Some":null}"#,
    r#"{"$$set":[1]}"#,
    r#"{"__proto__":{"":1}}"#,
    r#"{"a":[{"b":{"$int":"-9007199254740993"}}]}"#,
];

#[inline]
pub(super) fn request() -> String {
    format!("{{\"echo\":[{}]}}\n", PROBES.join(","))
}

/// Says what changed, if anything did.
#[inline]
pub(super) fn change(echoed: &[Datum]) -> Option<String> {
    if echoed.len() != PROBES.len() {
        return Some(format!("{} values came back as {}", PROBES.len(), echoed.len()));
    }
    PROBES.iter().zip(echoed).find_map(|(probe, echoed)| {
        let sent = parse(probe).expect("a probe is JSON").to_string();
        (sent != echoed.to_string()).then(|| format!("{sent} came back as {echoed}"))
    })
}
