//! What each operator offers, and what is left alone. `tests/` has what needs a compiler.

use std::fmt::Write;

use super::catalog::Mutant;
use super::catalog::Operator::{self, *};
use super::evaluated::{Calls, evaluated};
use super::{File, Fixed, NESTING_LIMIT};
use crate::source::{Cfg, ModuleFile};

fn planned(text: &str) -> File {
    let mut file = File::new("demo", "/lib.rs".into(), "lib.rs".into(), text.into());
    let cfg = Cfg::new(["unix", "feature=\"std\""], true);
    file.plan(ModuleFile::owning_its_folder("/lib.rs".into()), &cfg);
    let evaluated = Some(evaluated(&[(&Calls::read(text), true)]));
    super::link::link(std::slice::from_mut(&mut file), &Fixed { evaluated, ..Fixed::default() });
    file
}

fn mutants(text: &str) -> Vec<Mutant> {
    planned(text).catalog().mutants
}

/// `body` as each of one operator's mutants would have it.
#[track_caller]
fn assert_edits(operator: Operator, body: &str, expected: &[&str]) {
    let text = format!("fn f() {{{body}}}");
    let edit = |mutant: Mutant| {
        assert_eq!(text[mutant.span.clone()], mutant.original);
        let mut edited = text.clone();
        edited.replace_range(mutant.span, &mutant.replacement);
        edited["fn f() {".len()..edited.len() - 1].to_owned()
    };
    let chosen = mutants(&text).into_iter().filter(|mutant| mutant.operator == operator);
    assert_eq!(chosen.map(edit).collect::<Vec<_>>(), expected);
}

#[test]
fn comparisons() {
    assert_edits(Comparison, "a < b", &["a <= b", "a > b"]);
    assert_edits(Comparison, "a >= b", &["a > b", "a <= b"]);
    assert_edits(Comparison, "a != b", &["a == b"]);
    assert_edits(Comparison, "a as u8 > b", &["a as u8 >= b", "(a as u8) < b"]);
    assert_edits(Comparison, "a>-b", &["a>=-b", "a< -b"]);
}

#[test]
fn logic() {
    assert_edits(Logic, "a && b && c", &["a && b || c", "(a || b) && c"]);
    assert_edits(Logic, "a || b || c", &["(a || b) && c", "a && b || c"]);
    assert_edits(Logic, "if a && let Some(b) = c {}", &[]);
}

#[test]
fn conditions() {
    assert_edits(Condition, "if a {}", &["if false {}", "if true {}"]);
    assert_edits(Condition, "while a {}", &["while false {}"]);
    let guards = ["match a { _ if false => {} }", "match a { _ if true => {} }"];
    assert_edits(Condition, "match a { _ if b => {} }", &guards);
    assert_edits(Condition, "if let A = a {} else if cfg!(unix) {}", &[]);
}

#[test]
fn arithmetic_keeps_the_grouping() {
    assert_edits(Arithmetic, "a + b", &["a - b", "a * b"]);
    assert_edits(
        Arithmetic,
        "a - b * c",
        &["a + b * c", "a / (b * c)", "a - (b + c)", "a - b / c"],
    );
    assert_edits(Arithmetic, "a**b", &["a+*b", "a/ *b"]);
}

#[test]
fn bits_and_shifts() {
    assert_edits(Bitwise, "a & b << c", &["a | b << c", "a ^ b << c", "a & b >> c"]);
    assert_edits(Bitwise, "a as u8 >> b", &["(a as u8) << b"]);
}

#[test]
fn unary_operators() {
    assert_edits(Unary, "if!a {}", &["if a {}"]);
    assert_edits(Unary, "(!a, -b, *c, -1)", &["(a, -b, *c, -1)", "(!a, b, *c, -1)"]);
}

#[test]
fn compound_assignments() {
    assert_edits(Assignment, "a += b + c", &["a -= b + c", "a *= b + c"]);
    assert_edits(Assignment, "a[f()] <<= g()", &["a[f()] >>= g()"]);
}

#[test]
fn literals_stay_in_range() {
    assert_edits(Literal, "0x10u8", &["0x11u8", "0xfu8"]);
    assert_edits(Literal, "0", &["1"]);
    assert_edits(Literal, "255", &["254"]);
    assert_edits(Literal, "-128", &["-127"]);
    assert_edits(Literal, "a / 1", &["a / 2"]);
    assert_edits(Literal, "(0.1, true)", &["(1.1, true)", "(0.1, false)"]);
    assert_edits(Literal, "(&1, 1 as u64, [a; 2], f::<3>(), const { 4 }, a.0)", &[]);
}

#[test]
fn range_ends() {
    assert_edits(RangeEnd, "a..b", &["a..b + 1", "a..b - 1"]);
    assert_edits(RangeEnd, "..=a << b", &["..=(a << b) + 1", "..=(a << b) - 1"]);
    assert_edits(RangeEnd, "(a.., a..3)", &[]);
}

#[test]
fn statement_deletion() {
    assert_edits(DeleteStatement, "a = b; c.d();", &[" c.d();", "a = b; "]);
    assert_edits(DeleteStatement, "let a; a = b; drop(a); process::exit(c); return;", &[]);
}

#[test]
fn loop_control() {
    assert_edits(
        LoopControl,
        "'a: for _ in a { loop { continue 'a } }",
        &["'a: for _ in a { loop { break 'a } }"],
    );
    assert_edits(LoopControl, "for _ in a { loop { continue } }", &[]);
}

#[test]
fn method_swaps() {
    assert_edits(MethodSwap, "a.min(b).is_none()", &["a.min(b).is_some()", "a.max(b).is_none()"]);
    assert_edits(MethodSwap, "a.count_ones(..)", &[]);
}

#[test]
fn default_returns() {
    let bodies = |text: &str| {
        let returns = mutants(text).into_iter().filter(|mutant| mutant.operator == DefaultReturn);
        returns.map(|mutant| mutant.replacement).collect::<Vec<_>>()
    };
    assert_eq!(bodies("fn f() { g() }"), ["{}"]);
    assert_eq!(bodies("fn f() -> bool { g() }"), ["{ false }", "{ true }"]);
    assert_eq!(bodies("fn f() -> io::Result<u8> { g() }"), ["{ Ok(Default::default()) }"]);
    assert_eq!(bodies("fn f() -> &str { g() }"), ["{ Default::default() }"]);
    assert!(
        bodies("fn f() -> Option<impl Sized> { g() } fn g() -> ! { g() } fn h() {}").is_empty()
    );
}

#[test]
fn text_but_not_messages() {
    assert_edits(Text, r#"("a", "")"#, &[r#"("", "")"#, r#"("a", "x")"#]);
    assert_edits(
        Text,
        r#"f('a' as u8, b"ab")"#,
        &[r#"f('b' as u8, b"ab")"#, r#"f('a' as u8, b"`b")"#],
    );
    assert_edits(Text, r#"write!(f, "{{{a}: {}", b)"#, &[r#"write!(f, "{a}{}", b)"#]);
    assert_edits(Text, r#"f("a").expect("b")"#, &[r#"f("").expect("b")"#]);
    assert_edits(
        Text,
        r#"Err(format!("a")); panic!("a"); info!("a"); f("it is far too long")"#,
        &[],
    );
}

#[test]
fn tables_are_sampled() {
    assert_edits(Table, "&[1, -2]", &["&[2, -2]", "&[1, -3]"]);
    let catalog = planned(&format!("static A: [u8; 40] = [{}];", "1,\n".repeat(40))).catalog();
    assert_eq!((catalog.mutants.len(), catalog.items[0].unmutated), (16, 25));
}

#[test]
fn a_constant_is_mutated_where_every_use_would_see_it() {
    let places = |rest: &str| {
        let all = mutants(&format!("const A: u8 = 0; const B: u8 = A; fn f() {{ g(B) }} {rest}"));
        Vec::from_iter(all.into_iter().filter(|it| it.is_recent).map(|it| it.replacement))
    };
    assert_eq!(places("use std::u8::MAX; // B"), ["1"]);
    for rest in [
        "type T = [u8; B];",
        "#[test] fn t() { B }",
        "mod m { use other::B; }",
        "/** ```\ndemo::B\n``` */ struct S;",
        "/// ```\n/// B\n/// ```\nstruct S;",
    ] {
        assert_eq!(places(&format!("\n{rest}")), ["(B + 1)"], "{rest}");
    }
    let unrun = "const fn size() -> usize { 1 } const A: usize = size(); type T = [u8; A];";
    assert_eq!(planned("trait T { const A: u8 = 0; const B: u8; }").catalog().apart.len(), 1);
    let catalog = planned(unrun).catalog();
    assert!(catalog.mutants.is_empty() && catalog.items[0].is_apart);
    assert_eq!(Vec::from_iter(catalog.apart.iter().map(|it| &*it.replacement)), ["2", "0"]);
}

#[test]
fn arms_and_patterns() {
    assert_edits(
        MatchArm,
        "match a { A(1) => b, A(_) => c }",
        &["match a { A(1) if false => b, A(_) => c }"],
    );
    assert_edits(MatchArm, "match a { A => B, C => d }", &[]);
    assert_edits(MatchArm, "match a { A => b, _ => b }", &[]);
    assert_edits(
        Pattern,
        "matches!(a, 1 | 3..6)",
        &["matches!(a, 3..6)", "matches!(a, 1 | 4..6)", "matches!(a, 1 | 3..5)"],
    );
    assert_edits(Pattern, "match a { A | B => b, C => c }", &[]);
    assert_edits(LetCondition, "if let A = a { b } else { c }", &["{ c }"]);
    assert_edits(LetCondition, "while let A = a() {}", &["while let (A, true) = (a(), false) {}"]);
}

#[test]
fn failures_and_exits() {
    assert_edits(ErrorPath, "a(b?)?;", &["let _ = a(b?);", "a(b.unwrap())?;"]);
    assert_edits(EarlyExit, "if a { b(); return; }", &["if a { b();  }"]);
    assert_edits(EarlyExit, "if a { return; } if a { b(c); return; }", &[]);
    assert_edits(Variant, "a(Some(b), Some(&c()))", &["a(None, Some(&c()))"]);
}

#[test]
fn adapters_and_arguments() {
    assert_edits(
        Adapter,
        "a.rev().take(n).sum()",
        &["a.take(n).sum()", "a.rev().take(n + 1).sum()"],
    );
    assert_edits(Adapter, "a.rev().filter(|b| c)", &["a.rev().filter(|b| true)"]);
    let swaps = mutants("fn f(a: u8, b: u8, c: i8) { f(1, 2, 3); g(c, a, b); g(a, c); max(a, b) }");
    let swaps = swaps.iter().filter(|it| it.operator == ArgumentSwap).map(|it| &it.replacement);
    assert_eq!(Vec::from_iter(swaps), ["2, 1", "b, a"]);
}

#[test]
fn a_recent_mutant_takes_no_older_one_its_id() {
    let ids = |before: &str| {
        let all = mutants(&format!("fn f() {{ {before} g(a + b) }}"));
        Vec::from_iter(all.into_iter().filter(|it| !it.is_recent).map(|it| it.id))
    };
    assert_eq!(ids(""), ids(r#"println!("{}", a + b);"#));
}

#[test]
fn the_crates_own_macros_are_entered() {
    assert_edits(Unary, "macro_rules! m { ($a:expr) => { !$a } }", &[]);
    let entered = [
        "macro_rules! m { ($a:expr) => { $a } } m!(!b)",
        "macro_rules! m { ($a:expr) => { !$a } } m!(b)",
    ];
    assert_edits(Unary, "macro_rules! m { ($a:expr) => { !$a } } m!(!b)", &entered);
    assert_edits(Unary, "macro_rules! m { ($a:expr) => { log!($a) } } m!(!b)", &[]);
}

#[test]
fn well_known_macros_are_entered() {
    assert_edits(Unary, "vec![!a; b]", &["vec![a; b]"]);
    assert_edits(Unary, "matches!(!a, B if !c)", &["matches!(a, B if !c)", "matches!(!a, B if c)"]);
    assert_edits(Unary, "assert!(!a); mine!(!a)", &[]);
}

#[test]
fn tests_suites_and_unused_code_are_left_alone() {
    let file = planned(
        r#"#[test] fn a() { x() }
        #[cfg(all(test, unix))] mod tests { fn b() { x() } }
        #[oracle_core::suite] mod suite { fn c() { x() } }
        #[cfg_attr(unix, invariant)] fn d() { x() }
        #[cfg(any(windows, not(feature = "std")))] fn e() { x() }
        const fn f() { x() }
        fn main() { x() }
        impl fmt::Debug for T { fn fmt() { x() } }
        cfg_if! { if #[cfg(windows)] { fn g() { x() } } else { fn chosen() { x() } } }
        impl<A> From<u8> for T<A> { fn from() { fn inner() { x() } } }
        #[cfg(feature = "std")] mod inline { fn kept() { x() } }"#,
    );
    let names: Vec<_> =
        file.catalog().functions.into_iter().map(|function| function.name).collect();
    assert_eq!(
        names,
        ["chosen", "<T as From<u8>>::from", "<T as From<u8>>::from::inner", "inline::kept"]
    );
}

#[test]
fn positions_count_characters_after_a_byte_order_mark_and_shebang() {
    let text = "\u{feff}#!/bin/run\r\nfn f() {\r\n  \"é\" == a\r\n}";
    let mutant = mutants(text).into_iter().find(|it| it.operator == Comparison).unwrap();
    assert_eq!((&text[mutant.span], mutant.line, mutant.column), ("==", 3, 7));
}

#[test]
fn a_file_that_does_not_parse_is_named_and_unchanged() {
    let file = planned("\nfn f() { a + }");
    assert_eq!(file.catalog().left_out[0].line, 2);
    assert_eq!(file.render("2021").text, "\nfn f() { a + }");
}

#[test]
fn every_line_stays_where_it_was() {
    let text = "fn f() {\n a // one\n +\n here\n .min(\n b\n );\n x\n +=\n 1;\n there }\n";
    let rendered = planned(text).render("2021").text;
    let line_of = |text: &str, word| text.lines().position(|line| line.contains(word));
    for word in [" here", "there"] {
        let word = word.trim();
        assert_eq!(line_of(&rendered, word), line_of(text, word), "{rendered}");
    }
    assert_eq!(rendered.lines().count(), text.lines().count());
}

#[test]
fn ids_survive_unrelated_edits_only() {
    let ids = |text: &str| {
        let own = mutants(text).into_iter().filter(|mutant| mutant.function == "f");
        own.filter(|it| it.operator == Arithmetic).map(|mutant| mutant.id).collect::<Vec<_>>()
    };
    let before = ids("fn f() { g(a + b, a + b) }");
    assert_eq!(before, ids("fn e() { a + b }\nfn f() {\n h(); g(a /* why */ + b, a+b) }"));
    assert_ne!(before[..2], before[2..]);
    assert_ne!(before[..2], ids("fn f() { g(a + c, a + b) }")[..2]);
}

#[test]
fn the_rewritten_text_grows_in_step_with_the_mutants() {
    let bytes_per_mutant = |depth: usize| {
        let mut nested = "x".to_owned();
        for _ in 0..depth {
            nested = format!("v.any(|x| a < g({nested}) && b)");
        }
        let file = planned(&format!("fn f() {{ if {nested} {{}} }}"));
        file.render("2021").text.len() / file.catalog().mutants.len()
    };
    assert!(bytes_per_mutant(16) < 3 * bytes_per_mutant(2));
}

#[test]
fn a_chain_is_cut_short_at_the_nesting_limit() {
    let chain = |terms: usize| {
        let sum = (1..terms).fold("a".to_owned(), |mut sum, _| {
            write!(sum, " + a").unwrap();
            sum
        });
        let catalog = planned(&format!("fn f() -> impl Sized {{ {sum} }}")).catalog();
        (catalog.mutants.len(), catalog.left_out.len())
    };
    assert_eq!(chain(10), (18, 0));
    assert_eq!(chain(100), (2 * NESTING_LIMIT, 1));
}

#[test]
fn state_is_put_down_to_the_functions_that_name_it_or_else_to_all_code() {
    let users = |text: &str| {
        let file = planned(&format!("{text}\nfn other() {{ SEEN_TOO; }}"));
        let (state, functions) = (super::state(&[&file]), file.catalog().functions);
        let users = functions.into_iter().filter(|it| state.functions.contains(&it.probe));
        (!state.is_everywhere).then(|| users.map(|it| it.name).collect::<Vec<_>>().join(" "))
    };
    let (seen, user) = ("static SEEN: Mutex<u8> = new();\n", "fn user() { SEEN.lock(); }\n");
    for declared in [
        seen,
        "static mut SEEN: u8 = 0;\n",
        "thread_local!(static SEEN: Cell<u8> = new());\n",
        "thread_local! {\n static SEEN: Cell<u8> = const { new() };\n }\n",
        "lazy_static! {\n static ref SEEN: Own = new();\n }\n",
    ] {
        assert_eq!(users(&format!("{declared}{user}")).unwrap(), "user", "{declared}");
    }
    assert_eq!(users(&format!("fn user() {{ {seen} }}")).unwrap(), "user");
    assert_eq!(users(&format!("static SEEN: u8 = 0;\n{user}")).unwrap(), "");
    assert_eq!(users(&format!("#[cfg(test)] mod tests {{ pub {seen} }}\n{user}")).unwrap(), "");
    for unseen in [
        "use self::SEEN as ALIAS;",
        "static ALIAS: &Own = &SEEN;",
        "macro_rules! touch { () => { SEEN.lock() } }",
        "const fn get() -> &'static Own { &SEEN }",
        "impl Debug for Own { fn fmt(&self) { SEEN.lock(); } }",
        "macro_rules! declare { ($name:ident) => { static $name: Own = new(); } }",
    ] {
        assert_eq!(users(&format!("{seen}{user}{unseen}")).unwrap(), "user other", "{unseen}");
    }
    assert_eq!(users(&format!("pub {seen}{user}")), None);
}
