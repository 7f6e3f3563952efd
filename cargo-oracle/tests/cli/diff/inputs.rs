//! Changes to what a library is built from, other than its own compiled code.

use super::{briefly, committed, difference, function, named, unrun};

#[test]
fn an_included_file_and_a_build_script_count() {
    let library = r#"pub fn banner() -> &'static str { include_str!("../data/banner.md") }
        pub fn flavour() -> &'static str { env!("FLAVOUR") }
        pub fn has_words() -> bool { !include_str!("words.txt").is_empty() }"#;
    let script = r#"fn main() { let name = "plain"; println!("cargo:rustc-env=FLAVOUR={name}") }"#;
    let files = [
        ("src/lib.rs", library),
        ("data/banner.md", "a"),
        ("src/words.txt", "a"),
        ("build.rs", script),
    ];
    let project = committed("built", "", &files);
    project.write("src/words.txt", "b");
    project.edit("build.rs", "name", "flavour");
    assert_eq!(
        unrun(briefly(&project, 100, &["HEAD", "--format=json"]).exits(3)),
        ["src/words.txt"]
    );

    project.write("data/banner.md", "b");
    project.edit("build.rs", "plain", "spicy");
    assert_eq!(
        named(briefly(&project, 100, &["HEAD", "--format=json"]).exits(1), "diverged"),
        ["banner", "flavour"]
    );
}

#[test]
fn a_feature_is_turned_on_to_reach_a_change() {
    let library = r#"pub fn rate(n: u8) -> u8 { #[cfg(feature = "extra")] let n = n / 2; n }
        #[cfg(feature = "broken")] pub fn broken() -> u8 { missing(1) }
        #[cfg(target_os = "haiku")] pub fn elsewhere() -> u8 { 1 }"#;
    let project =
        committed("featured", "[features]\nextra = []\nbroken = []", &[("src/lib.rs", library)]);
    for (old, new) in [("n / 2", "n / 3"), ("(1)", "(2)"), ("{ 1 }", "{ 2 }")] {
        project.edit("src/lib.rs", old, new);
    }
    let run = briefly(&project, 100, &["HEAD", "--format=json"]);
    assert_eq!(difference(run.exits(1), "rate")[0], "assert_eq!(featured::rate(2), 1);");
    assert!(function(&run, "rate")["replay"].as_str().unwrap().contains("extra"));
    assert_eq!(unrun(&run), ["broken", "elsewhere"]);
    run.says("that does not build: error[E0425]");
}

#[test]
fn an_edit_is_compared_in_the_builds_in_which_it_matters() {
    let library = r#"pub fn sum(a: u8, b: u8) -> u8 { a.checked_add(b).unwrap() }
        const PARTS: u8 = 2;
        #[cfg(feature = "extra")] pub fn part(n: u8) -> u8 { n / PARTS }
        pub fn speed() -> u8 { if cfg!(feature = "fast") { 2 } else { 1 } }
        pub fn is_set() -> bool { std::env::var("ONE").is_ok() }
        #[cfg(doc)] use nowhere::Nothing;"#;
    let features = "[features]\ndefault = [\"fast\"]\nfast = []\nextra = []";
    let checked = "[profile.dev.package.'*']\ndebug-assertions = true\noverflow-checks = true";
    let files = [("src/lib.rs", library), (".cargo/config.toml", checked)];
    let project = committed("builds", features, &files);
    project.edit("Cargo.toml", "[\"fast\"]", "[]");
    for (old, new) in [("a.checked_add(b).unwrap()", "a + b"), ("u8 = 2", "u8 = 3"), ("ONE", "TWO")]
    {
        project.edit("src/lib.rs", old, new);
    }
    let run = briefly(&project, 200, &["HEAD", "--format=json"]);
    assert_eq!(named(run.exits(1), "diverged"), ["part", "speed", "sum"]);
    assert!(difference(&run, "sum")[0].starts_with("// In a release build.\n"));
    assert_eq!(unrun(&run), ["is_set"]);
}

#[test]
fn a_change_in_another_member_of_the_workspace_is_found() {
    let workspace = "[workspace]\npackage.version = \"1.2.0\"\n[dependencies]\ninner = { path = \"inner\", version = \"1.2\" }";
    let files = [
        (
            "src/lib.rs",
            "pub use inner::Step; pub fn twice(step: Step) -> u32 { inner::wide(step.0) * 2 }",
        ),
        ("inner/Cargo.toml", "[package]\nname = \"inner\"\nversion.workspace = true\n"),
        (
            "inner/src/lib.rs",
            "pub fn wide(n: u8) -> u32 { n as u32 }\npub fn spare() -> u8 { 1 }\npub struct Step(pub u8);",
        ),
    ];
    let project = committed("outer", workspace, &files);
    project.edit("inner/src/lib.rs", "{ 1 }", "{ 2 }");
    briefly(&project, 100, &["HEAD"]).exits(3).says("inner/src/lib.rs:2 in `spare`");
    project.edit("inner/src/lib.rs", "n as u32", "n.max(1) as u32");
    let run = briefly(&project, 100, &["HEAD", "--format=json"]);
    assert_eq!(
        difference(run.exits(1), "twice")[0],
        "let step = outer::Step(0);\nassert_eq!(outer::twice(step), 0);"
    );
}

#[test]
fn no_member_keeps_another_from_being_compared() {
    // Every build runs it again, and so replaces what the other members were built from.
    let script = r#"fn main() {
        println!("cargo:rerun-if-changed=missing\ncargo:rustc-env=AT={:?}", std::time::Instant::now());
    }"#;
    let manifest =
        |name: &str, more: &str| format!("[package]\nname = '{name}'\nedition = '2021'\n{more}");
    let uses = |name: &str| format!("[dependencies]\n{name}.path = '../{name}'");
    let files = [
        ("src/lib.rs", "pub fn zero() -> u8 { 0 }"),
        ("src/main.rs", "fn main() {}"),
        ("base/Cargo.toml", &manifest("base", "")),
        ("base/build.rs", script),
        ("base/src/lib.rs", "const _: &str = env!(\"AT\"); pub fn f(n: u8) -> u8 { n / 2 }"),
        ("middle/Cargo.toml", &manifest("middle", &uses("base"))),
        ("middle/src/lib.rs", "pub fn f(n: u8) -> u8 { base::f(n) }"),
        ("top/Cargo.toml", &manifest("top", &uses("middle"))),
        ("top/src/lib.rs", "pub fn f(n: u8) -> u8 { middle::f(n) }"),
    ];
    let project = committed("aside", "[workspace]\nmembers = ['top']", &files);
    project.edit("base/src/lib.rs", "/ 2", "/ 3");
    project.edit("src/lib.rs", "0", "missing()");
    project.edit("src/main.rs", "{}", "{ println!() }");
    let run = briefly(&project, 50, &["HEAD", "--workspace", "-j4", "--format=json"]);
    assert_eq!(named(run.exits(1).says("cannot find function `missing`"), "diverged"), ["f"; 3]);
    assert_eq!(unrun(&run), ["main"]);
}

#[test]
fn a_revision_that_does_not_build_is_named() {
    let project = committed("unbuilt", "", &[("src/lib.rs", "pub fn one() -> u8 { missing() }")]);
    project.edit("src/lib.rs", "missing()", "1");
    project
        .oracle(&["diff", "HEAD"])
        .exits(3)
        .says("does not build as it was at")
        .says("cannot find function `missing`");
}
