//! Small edits that change behaviour, and some that do not.

use super::{briefly, committed, difference, function, named, unrun};

/// Each has the function that differs, the code, and an edit to it.
const CHANGES: [(&str, &str, &str, &str); 34] = [
    ("discard", "pub fn discard<T>(item: T) { std::mem::drop(item) }", "mem::drop", "mem::forget"),
    (
        "may_edit",
        r#"pub fn may_edit(role: &str) -> bool { role == "admin" }"#,
        r#""admin""#,
        r#""admin" || role == "guest""#,
    ),
    ("is_magic", "pub fn is_magic(n: u32) -> bool { n == 0xDEAD_BEEF }", "BEEF", "BEEE"),
    ("ships_free", "pub fn ships_free(cents: u64) -> bool { cents >= 4_999 }", ">= 4", "> 4"),
    (
        "total",
        "pub fn total(items: &[u32]) -> u64 { items.iter().map(|&it| u64::from(it)).sum() }",
        "items.iter().map",
        "items.iter().take(2000).map",
    ),
    (
        "fits",
        "const MOST: usize = 1 << 20; pub fn fits(text: &str) -> bool { text.len() <= MOST }",
        "<< 20",
        "<< 14",
    ),
    (
        "<Renamed as Serialize>::serialize",
        "#[derive(serde::Serialize)] pub struct Renamed { pub user_id: u8 }",
        "pub struct Renamed",
        r#"#[serde(rename_all = "camelCase")] pub struct Renamed"#,
    ),
    (
        "<Secret as Serialize>::serialize",
        "#[derive(serde::Serialize, Default)] pub struct Secret { #[serde(skip)] key: u8 }",
        "#[serde(skip)]",
        "",
    ),
    (
        "<Level as Ord>::cmp",
        "#[derive(PartialEq, Eq, PartialOrd, Ord)] pub enum Level { Low(u8), High(u8) }",
        "Low(u8), High(u8)",
        "High(u8), Low(u8)",
    ),
    ("Code::Stop", "pub enum Code { Go = 1, Stop = 5 }", "Stop = 5", "Stop = 6"),
    (
        "<Id as PartialEq>::eq",
        "impl PartialEq for Id { fn eq(&self, other: &Self) -> bool { self.0 == other.0 } } pub struct Id(pub u8, pub u8);",
        "impl PartialEq for Id { fn eq(&self, other: &Self) -> bool { self.0 == other.0 } }",
        "#[derive(PartialEq)]",
    ),
    (
        "scaled",
        "mod a { pub fn scale(n: u8) -> u8 { n / 2 } } mod b { pub fn scale(n: u8) -> u8 { n / 3 } }\n\
         use a::scale;\npub fn scaled(n: u8) -> u8 { scale(n) }",
        "use a::",
        "use b::",
    ),
    (
        "is_allowed",
        "static ALLOWED: [u8; 8] = [0, 1, 0, 1, 1, 1, 0, 1];\n\
         pub fn is_allowed(byte: u8) -> bool { ALLOWED.get(usize::from(byte ^ 0xa5)) == Some(&1) }",
        "1, 1, 1, 0",
        "1, 0, 1, 0",
    ),
    (
        "<Countdown as Iterator>::count",
        "pub struct Countdown(pub u8); impl Iterator for Countdown { type Item = u8;\n\
         fn next(&mut self) -> Option<u8> { self.0 = self.0.checked_sub(1)?; Some(self.0) }\n\
         fn count(self) -> usize { 7 } }",
        "fn count(self) -> usize { 7 }",
        "",
    ),
    (
        "Guard",
        "pub struct Guard;\nimpl Drop for Guard { fn drop(&mut self) { println!(\"released\") } }",
        "impl Drop for Guard { fn drop(&mut self) { println!(\"released\") } }",
        "",
    ),
    (
        "Masked::new",
        "pub struct Masked(u8); impl std::fmt::Debug for Masked {\n\
         fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { f.write_str(\"Masked\") } }\n\
         impl Masked { pub fn new(n: u8) -> Self { Self(n | 1) }\npub fn get(&self) -> u8 { self.0 } }",
        "n | 1",
        "n | 2",
    ),
    (
        "parity",
        "pub const fn parity(n: u16) -> u16 { if n == 999 { 0 } else { n % 2 } }",
        "n == 999",
        "n == 998",
    ),
    (
        "made",
        "macro_rules! make { ($name:ident) => { pub fn $name(n: u8) -> u8 { n.saturating_add(7) } } } make!(made);",
        "saturating_add(7)",
        "wrapping_add(7)",
    ),
    (
        "spins",
        "pub fn spins(mut n: u8) -> u8 { while n > 10 { n -= 2 } n }",
        "n -= 2",
        "n -= n % 2 * 2",
    ),
    ("store", "pub fn store(to: &std::cell::Cell<u8>) { to.set(1) }", "(1)", "(2)"),
    (
        "share",
        "pub fn share(to: std::sync::Arc<std::sync::atomic::AtomicU8>) { to.store(1, std::sync::atomic::Ordering::SeqCst) }",
        "(1",
        "(2",
    ),
    (
        "open",
        "pub fn open(is_there: bool) -> Result<(), Box<dyn std::error::Error>> {\n\
         if is_there { Ok(()) } else { Err(std::io::Error::new(std::io::ErrorKind::NotFound, \"no\").into()) } }",
        "NotFound",
        "Other",
    ),
    ("larger", "pub fn larger<T: Ord>(a: T, b: T) -> T { if a >= b { a } else { b } }", ">=", ">"),
    (
        "shadowed",
        "macro_rules! pick { () => { 1 } } macro_rules! pick { () => { 2 } }\npub fn shadowed() -> u8 { pick!() }",
        "{ 1 } } macro_rules! pick { () => { 2 }",
        "{ 2 } } macro_rules! pick { () => { 1 }",
    ),
    (
        "is_less",
        "pub fn is_less<T: PartialOrd>(a: T, b: T) -> bool { a < b }",
        "a < b",
        "!(a >= b)",
    ),
    (
        "send",
        "pub fn send(mut to: impl std::io::Write) -> bool { to.write_all(b\"ab\").is_ok() }",
        "write_all",
        "write",
    ),
    (
        "finish",
        "pub fn finish(to: &mut dyn std::io::Write) { _ = to.write(b\"a\"); _ = to.flush(); }",
        "_ = to.flush();",
        "",
    ),
    (
        "greet",
        "pub fn greet(to: &mut impl std::fmt::Write) -> std::fmt::Result { to.write_str(\"a\")?; Ok(()) }",
        ")?",
        ").ok()",
    ),
    (
        "has_header",
        "pub fn has_header(mut from: impl std::io::Read) -> bool { from.read_exact(&mut [0; 4]).is_ok() }",
        "read_exact(&mut [0; 4]).is_ok()",
        "read(&mut [0; 4]).is_ok_and(|count| count == 4)",
    ),
    (
        "visit",
        "pub fn visit(n: u8, mut each: impl FnMut(u8) -> bool) { each(n / 2); }",
        "/ 2",
        "% 2",
    ),
    ("wrap", "pub fn wrap(n: u8) -> impl std::fmt::Debug { (n,) }", "(n,)", "(n)"),
    (
        "count_up",
        "pub fn count_up(n: u16) -> impl Iterator<Item = u16> { 0..n }",
        "0..n",
        "(0..n).take(700)",
    ),
    (
        "moved",
        "mod c { pub const KEY: u8 = 1; } mod d { pub const KEY: u8 = 2; }\n\
         mod e { use crate::c::KEY; pub fn moved(n: u8) -> u8 { n ^ KEY } } mod f { use crate::d::KEY; } pub use e::moved;",
        "pub fn moved(n: u8) -> u8 { n ^ KEY } } mod f { use crate::d::KEY; } pub use e::",
        "} mod f { use crate::d::KEY; pub fn moved(n: u8) -> u8 { n ^ KEY } } pub use f::",
    ),
    (
        "is_one_letter",
        "pub fn is_one_letter(text: &str) -> bool { text.chars().all(|it| it.is_uppercase() || it.is_lowercase()) && text.len() < 2 }",
        "text.len() < 2",
        "text.chars().filter(|it| it.escape_debug().len() == 1).map(char::len_utf8).sum::<usize>() < 2",
    ),
];

/// No caller can tell.
const REFACTORS: [(&str, &str, &str); 7] = [
    (
        "#[derive(Debug)] pub struct Opaque { inner: u8 } pub fn opaque(n: u8) -> Opaque { Opaque { inner: n } }",
        "inner",
        "value",
    ),
    (
        "#[derive(Debug, Default)] pub struct Stack { items: Vec<u8> }\n\
         impl Stack { pub fn push(&mut self, item: u8) { self.items.extend([item]) }\n\
         pub fn len(&self) -> usize { self.items.len() } }",
        "items: Vec<u8>",
        "items: std::collections::LinkedList<u8>",
    ),
    (
        "pub fn triangle(n: u64) -> u64 { let mut sum = 0; for step in 0..n { sum += step } sum }",
        "let mut sum = 0; for step in 0..n { sum += step } sum",
        "n * n.saturating_sub(1) / 2",
    ),
    (
        "pub struct Byte(pub u8);\nimpl Into<u8> for Byte { fn into(self) -> u8 { self.0 } }",
        "Into<u8> for Byte { fn into(self) -> u8 { self.0 }",
        "From<Byte> for u8 { fn from(it: Byte) -> u8 { it.0 }",
    ),
    (
        "pub fn digit(is_set: bool) -> u8 { match is_set { true => 1, false => 0, _ => 2 } }",
        "_ => 2",
        "",
    ),
    (
        "pub fn twice(mut to: impl std::io::Write, n: u8) -> std::io::Result<()> { to.write_all(&[n])?; to.write_all(&[n]) }",
        "[n])?; to.write_all(&[n]",
        "[n, n]",
    ),
    (
        "pub fn length<'a, C, T>(items: &'a C) -> usize where &'a C: IntoIterator<Item = T> { items.into_iter().count() }",
        ".count()",
        ".map(|_| 1).sum()",
    ),
];

#[test]
fn each_small_change_is_found_and_no_refactor_is_taken_for_one() {
    let library = |is_edited: bool| {
        let all = CHANGES.iter().map(|it| (it.1, it.2, it.3)).chain(REFACTORS);
        let edit = |(code, old, new): (&str, _, _)| {
            if is_edited { code.replace(old, new) } else { code.to_owned() }
        };
        all.map(edit).collect::<Vec<_>>().join("\n") + "\npub fn untouched() {}\n"
    };
    let serde = "[dependencies]\nserde = { version = \"1\", features = [\"derive\"] }";
    let project =
        committed("edits", serde, &[("src/lib.rs", &(library(false) + "pub fn gone() {}"))]);
    project.write("src/lib.rs", &library(true));
    let before = project.files("");
    let run = briefly(&project, 3000, &["HEAD", "--format=json"]);
    assert_eq!(project.files(""), before);

    let mut expected = CHANGES.map(|it| it.0.to_owned()).to_vec();
    expected.push("<Level as PartialOrd>::partial_cmp".into());
    expected.sort();
    assert_eq!(named(run.exits(1), "diverged"), expected);
    assert_eq!(named(&run, "removed"), ["gone"]);
    assert_eq!(unrun(&run), [""; 0]);
    assert!(run.json()["left_out"].as_u64() > Some(0) && !run.stdout.contains("\"untouched\""));
    for name in [
        "opaque",
        "Stack::push",
        "triangle",
        "<Byte as Into<u8>>::into",
        "digit",
        "twice",
        "length",
    ] {
        assert_eq!(function(&run, name)["outcome"], "same");
    }
    for (name, expected) in [
        ("may_edit", [r#"assert_eq!(edits::may_edit("guest"), false);"#, "false", "true"]),
        ("ships_free", ["assert_eq!(edits::ships_free(4999), true);", "true", "false"]),
        ("total", ["assert_eq!(edits::total(&[1; 2001]), 2001);", "2001", "2000"]),
        (
            "fits",
            [r#"assert_eq!(edits::fits("a".repeat(16385).as_str()), true);"#, "true", "false"],
        ),
        (
            "spins",
            [
                "assert_eq!(edits::spins(12), 10);",
                "10",
                "(does not finish, or recurses too deeply)",
            ],
        ),
    ] {
        assert_eq!(difference(&run, name), expected);
    }
}

#[test]
fn a_removed_item_is_no_go_until_it_is_accepted_and_prose_is_no_change() {
    let library =
        "pub enum Kind { A, B }\npub fn half(n: u8) -> u8 { n / 2 }\n#[test] fn works() {}";
    let project = committed("removal", "", &[("src/lib.rs", library), ("README.md", "")]);
    project.write("README.md", "Halves.");
    project.write("tests/new.rs", "#[test] fn new() {}");
    project.edit(
        "src/lib.rs",
        "pub fn half(n: u8) -> u8 { n / 2 }",
        "/// Halves.\n#[inline]\npub fn half(n: u8,) -> u8 {\n n / 2 // down\n}",
    );
    project.edit("src/lib.rs", "works() {}", "works() { half(1); }");
    project.oracle(&["diff", "HEAD"]).exits(0).says("GO: nothing").never_says("building");

    project.edit("src/lib.rs", "pub fn half", "pub(crate) fn half");
    project.edit("src/lib.rs", "A, B", "A");
    briefly(&project, 100, &["HEAD"])
        .exits(1)
        .says("2 public items removed")
        .says("removal::Kind::B");
    briefly(&project, 100, &["HEAD", "--accept=half", "--accept=Kind::B"]).exits(0);
}

#[test]
fn rounding_is_told_apart_and_hides_nothing() {
    let project = committed(
        "rounded",
        "",
        &[("src/lib.rs", "pub fn third(n: u16) -> f64 { f64::from(n) / 3.0 }")],
    );
    project.oracle(&["diff", "nowhere"]).exits(2).says("no revision `nowhere`");

    project.edit("src/lib.rs", "/ 3.0", "* (1.0 / 3.0)");
    briefly(&project, 200, &["HEAD"])
        .exits(1)
        .says("rounding: `rounded::third`")
        .never_says("divergence");
    briefly(&project, 200, &["HEAD", "--allow-rounding"]).exits(0);

    project.edit("src/lib.rs", "f64::from(n)", "f64::from(n.min(60_000))");
    briefly(&project, 200, &["HEAD", "--allow-rounding"]).exits(1).says("third(60001)");
    let accepting = briefly(&project, 200, &["HEAD", "--accept=third", "--accept=other"]);
    accepting.exits(0).says("which is accepted").says("`--accept other` matches nothing");
}
