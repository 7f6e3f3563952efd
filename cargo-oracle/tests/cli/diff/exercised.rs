//! A change that no input came to is UNKNOWN.

use super::{briefly, committed, function, unrun};

/// Each is a function's body, and an edit to it that shows only where `is_rare` holds.
const RARE_EDITS: [(&str, &str, &str, &str); 15] = [
    ("arm", "match mix(n) {\nRARE => None,\n_ => Some(n),\n}", "RARE => None", "RARE => Some(n)"),
    ("tail", "if is_rare(n) { None } else { Some(n) }", "None", "n.checked_mul(n)"),
    (
        "closure",
        "Some(n).filter(|n| is_rare(*n)).map(|n| n.reverse_bits())",
        "reverse_bits",
        "swap_bytes",
    ),
    (
        "operand",
        "Some(n).filter(|_| is_rare(n) && n.is_power_of_two())",
        "n.is_power_of_two()",
        "is_rare(n)",
    ),
    (
        "repeated",
        "if n == 0 { return None; }\nSome(n)",
        "\nSome(n)",
        "\nif is_rare(n) { return None; }\nSome(n)",
    ),
    (
        "statement",
        "let mut m = n; if is_rare(n) { m = m.swap_bytes(); m = !m; } Some(m)",
        "m = !m;",
        "",
    ),
    (
        "removed",
        "if is_rare(!n) { return Some(!n); } Some(n)",
        "if is_rare(!n) { return Some(!n); }",
        "",
    ),
    ("one_way", "Some(u64::from(n == 3))", "n == 3", "n == 3 || is_rare(n)"),
    ("bound", "let mixed = mix(n); Some(u64::from(mixed > RARE))", "mixed >", "mixed >="),
    ("bound_of_a_call", "Some(u64::from(mix(n) > RARE))", "mix(n) >", "mix(n) >="),
    ("bound_of_an_option", "Some(u64::from(Some(mix(n)) > Some(RARE)))", "n)) >", "n)) >="),
    (
        "named_bound",
        "let last = RARE - 1; let limit = last + 1; Some(u64::from(limit < mix(n)))",
        "RARE - 1",
        "RARE - 2",
    ),
    ("constant", "if is_rare(n) { return Some(LIMIT); } Some(n)", "", ""),
    ("const_fn", "Some(in_const_fn(is_rare(n)))", "", ""),
    ("macro", "Some(in_macro!(is_rare(n)))", "", ""),
];

#[test]
fn a_change_of_any_kind_that_no_input_came_to_is_unknown() {
    let library = |edited: u8, mix: &str| {
        let function = |(name, body, old, new): (&str, &str, &str, &str)| {
            let body = if edited == 1 { body.replace(old, new) } else { body.to_owned() };
            format!("pub fn of_{name}(n: u64) -> Option<u64> {{\n{body}\n}}\n")
        };
        format!(
            "const RARE: u64 = 0x7234_5678_9abc_def1;\nconst LIMIT: u64 = {edited};\n\
             fn mix(n: u64) -> u64 {{ {mix} }}\nfn is_rare(n: u64) -> bool {{ mix(n) == RARE }}\n\
             const fn in_const_fn(is: bool) -> u64 {{ if is {{ {edited} }} else {{ 5 }} }}\n\
             macro_rules! in_macro {{ ($is:expr) => {{ if $is {{ mix({edited}) }} else {{ 5 }} }} }}\n{}",
            RARE_EDITS.map(function).concat()
        )
    };
    let hash = "let n = n.wrapping_mul(0x9e37_79b9_7f4a_7c15); (n ^ n >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)";
    let project = committed("rare", "", &[("src/lib.rs", &library(0, hash))]);
    project.write("src/lib.rs", &library(1, hash));
    let expected = RARE_EDITS[..13].iter().map(|it| format!("of_{}", it.0));
    let expected: Vec<_> =
        ["in_const_fn", "in_macro"].map(String::from).into_iter().chain(expected).collect();
    assert_eq!(unrun(briefly(&project, 100, &["HEAD", "--format=json"]).exits(3)), expected);

    // Once inputs come there, the same changes count as exercised.
    let easy = "RARE - 1 + n % 3";
    project.write("src/lib.rs", &library(0, easy));
    project.commit();
    project.write("src/lib.rs", &library(1, easy));
    let run = briefly(&project, 300, &["HEAD", "--format=json", "--accept=of_arm"]);
    assert_eq!(unrun(run.exits(1)), ["of_operand"]);
}

#[test]
fn agreement_counts_only_where_something_was_seen() {
    let library = "
        fn is_signed(text: &str) -> bool { text.len() == 99 && text.bytes().fold(7_u64, |h, b| (h ^ b as u64).wrapping_mul(0x100_0000_01b3)) == 1 }
        pub fn verify(text: &str) -> Result<usize, ()> { let n = text.len() + 1;\n if is_signed(text) { Ok(n) } else { Err(()) } }
        pub fn refuse(text: &str) -> Result<u8, usize> { Err(text.len() * 2) }
        pub fn hidden(n: u8) -> impl Sized { n / 2 }
        pub fn roll(n: u8) -> u64 { use std::hash::*; RandomState::new().hash_one(n / 2) }
        pub fn keys(n: u8) -> Vec<u8> { (0..n % 9).collect::<std::collections::HashSet<_>>().into_iter().collect() }
        pub unsafe fn raw(n: u8) -> u8 { n / 2 }";
    let project = committed(
        "unseen",
        "",
        &[("src/lib.rs", library), ("src/main.rs", "fn main() { print!(\"a\") }")],
    );
    for (old, new) in [
        ("+ 1;", "+ 2;"),
        ("text.len() * 2", "2 * text.len()"),
        ("n / 2", "n / 3"),
        ("0..n % 9", "0..(n % 9)"),
    ] {
        project.edit("src/lib.rs", old, new);
    }
    project.edit("src/main.rs", "\"a\"", "\"b\"");
    let run = briefly(&project, 100, &["HEAD", "--format=json"]);
    assert_eq!(unrun(run.exits(3)), ["verify", "hidden", "roll", "raw", "main"]);
    for (name, reason) in [
        ("verify", "rejected every input"),
        ("hidden", "can't be seen"),
        ("roll", "different results"),
        ("raw", "unsafe"),
    ] {
        assert!(function(&run, name)["reason"].as_str().unwrap().contains(reason), "{name}");
    }
    assert_eq!(
        [&function(&run, "refuse")["outcome"], &function(&run, "keys")["outcome"]],
        ["same"; 2]
    );
    let accepted =
        ["HEAD", "--lib", "--accept=verify", "--accept=hidden", "--accept=roll", "--accept=raw"];
    briefly(&project, 100, &accepted).exits(0).says(" cases, 0 `Ok`");
}

#[test]
fn a_decoder_gets_what_the_encoder_gives() {
    let library = "
        fn sum(body: &[u8]) -> u64 { body.iter().fold(7, |h, &b| (h ^ b as u64).wrapping_mul(0x100_0000_01b3)) }
        fn is_sound(frame: &[u8]) -> bool { frame.len() > 8 && (0..8).fold(0, |all, at| all | frame[at] ^ sum(&frame[8..]).to_le_bytes()[at]) == 0 }
        pub fn decode(frame: &[u8]) -> Option<u8> { is_sound(frame).then(|| frame[8] / 2) }
        fn encode(body: &[u8]) -> Vec<u8> { [&sum(body).to_le_bytes(), body].concat() }
        pub struct Reader(pub u8);
        impl Reader { fn next(&mut self) -> u8 { self.0 / 2 }
        pub fn is_behind(&mut self) -> bool { let is = self.0 < self.next(); is } }";
    let project = committed("frames", "", &[("src/lib.rs", library)]);
    project.edit("src/lib.rs", "frame[8] / 2", "frame[8] / 3");
    // The report of a tie borrows an operand. Where it can't, the rest of the function still reports.
    project.edit("src/lib.rs", "; is }", "; is & is }");
    assert_eq!(unrun(briefly(&project, 300, &["HEAD", "--format=json"]).exits(3)), ["decode"]);
    project.write("src/lib.rs", &library.replace("fn encode", "pub fn encode"));
    project.commit();
    project.edit("src/lib.rs", "frame[8] / 2", "frame[8] / 3");
    briefly(&project, 300, &["HEAD"]).exits(1).says("`frames::decode` behaves differently");
}

#[test]
fn a_suite_gives_the_inputs_that_no_search_would_find() {
    let library = "#[derive(Debug, Clone)] pub struct Signed { pub body: Option<u32>, pub tag: u64 }
        pub fn sign(n: u32) -> u64 { u64::from(n | 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) }
        pub fn open(it: &Signed) -> Option<u32> { it.body.filter(|&n| sign(n).to_string() == it.tag.to_string()).map(|n| n / 2) }";
    let suite = "fn signed() -> impl Strategy<Value = code::Signed> {
            any::<u32>().prop_map(|n| code::Signed { body: Some(n), tag: code::sign(n) })
        }
        #[invariant] fn opens(#[strategy(signed())] it: &code::Signed) -> bool { code::open(it).is_some() }";
    let project = test_support::Project::new("signing", library, "");
    project.commit();
    project.edit("src/lib.rs", "n / 2", "n / 3");
    briefly(&project, 30, &["HEAD"]).exits(3).says("rejected every input");
    project.append("tests/suites.rs", suite);
    briefly(&project, 30, &["HEAD"]).exits(1).says("code::Signed { body: Some(");
}
