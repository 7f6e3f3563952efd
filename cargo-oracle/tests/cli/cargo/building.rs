//! What is built, what is rebuilt, and what is left as it was.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::thread;

use test_support::Project;

use crate::rewrite::{check, library, manifest};

const ADD: &str = "pub fn add(a: u8) -> u8 { a + 1 }\n";

fn outside_our_folder(project: &Project) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = project.files("");
    files.retain(|path, _| !path.starts_with(project.path("target/oracle")));
    files
}

/// `app` has a build script, a feature, a macro, odd modules, and a dependency outside the workspace.
fn workspace() -> Project {
    let app = "[features]\nextra = []\n[[test]]\nname = 'custom'\nharness = false\n\
        [dependencies]\noutside = { path = '../outside' }\nmacros = { path = '../macros' }\n\
        [build-dependencies]\noutside = { path = '../outside' }";
    let library = r#"
        include!(concat!(env!("OUT_DIR"), "/generated.rs"));
        pub const NOTE: &str = include_str!("../../note.txt");
        pub mod nested;
        #[cfg_attr(scripted, path = "../../shared/odd.rs")] pub mod odd;
        #[cfg(feature = "extra")] pub mod extra;
        macro_rules! keep { ($($item:item)*) => { $($item)* } }
        macro_rules! discard { ($($item:item)*) => {} }
        keep! { pub mod kept; }
        discard! { pub mod discarded; }"#;
    let script = r#"fn main() {
        let path = std::env::var("OUT_DIR").unwrap() + "/generated.rs";
        std::fs::write(path, format!("pub const TWO: u8 = {};", outside::add(1))).unwrap();
        println!("cargo:rustc-cfg=scripted\ncargo:rustc-env=FROM_SCRIPT=yes\ncargo:rerun-if-changed=build.rs");
    }"#;
    let test = r#"fn expected() -> u8 { 1 + 1 }
        #[test] fn works() {
            assert_eq!([app::TWO, app::odd::add(1), outside::add(1)], [expected(); 3]);
            assert_eq!((app::NOTE, std::env::var("FROM_SCRIPT").unwrap().as_str()), ("note", "yes"));
            assert!(std::path::Path::new("build.rs").exists());
        }"#;
    Project::unshared(&[
        (
            "Cargo.toml",
            "[workspace]\nmembers = ['app', 'macros']\nexclude = ['outside']\nresolver = '2'",
        ),
        ("note.txt", "note"),
        ("shared/odd.rs", &format!("\u{feff}// é\r\n{ADD}\r\n")),
        ("app/Cargo.toml", &manifest("app", "2021", app)),
        ("app/build.rs", script),
        ("app/src/lib.rs", library),
        ("app/src/nested.rs", "pub mod inline { pub mod deep; }"),
        ("app/src/nested/inline/deep/mod.rs", ADD),
        ("app/src/extra.rs", ADD),
        ("app/src/kept.rs", ADD),
        ("app/src/discarded.rs", ADD),
        ("app/tests/works.rs", test),
        ("app/tests/custom.rs", "fn main() { panic!() }"),
        ("macros/Cargo.toml", &manifest("macros", "2021", "[lib]\nproc-macro = true")),
        ("macros/src/lib.rs", "fn _add(a: u8) -> u8 { a + 1 }"),
        ("outside/Cargo.toml", &manifest("outside", "2018", "")),
        ("outside/src/lib.rs", ADD),
    ])
}

#[test]
fn the_scope_decides_which_files_get_mutants_and_none_is_changed() {
    let project = workspace();
    project.cargo(&["check", "--offline", "--package=outside"]).exits(0);
    let before = outside_our_folder(&project);
    let app = |flags: &[&str]| check(&project, &[&["-p", "app"], flags].concat());

    let own = ["app/src/kept.rs", "app/src/nested/inline/deep/mod.rs", "shared/odd.rs"];
    assert_eq!(app(&[]).passed().files(), own);
    let wider = app(&["--mutate", "outside@0.1", "--features", "extra"]).passed();
    assert_eq!(
        wider.files(),
        ["app/src/extra.rs", own[0], own[1], "outside-0.1.0/src/lib.rs", own[2]]
    );
    assert_eq!(app(&["--file", "app/src/nested", "--file", "od*.rs"]).passed().files(), own[1..]);
    assert!(outside_our_folder(&project) == before);

    app(&["--mutate", "absent"]).exits(2).says("cannot mutate `absent`");
    app(&["--mutate", "macros"]).exits(2).says("procedural macro");
    app(&["--test", "absent"]).exits(2).says("no test target named `absent`");
    app(&["--features", "absent"]).exits(2).says("absent");
    app(&["-p", "absent"]).exits(2).says("no package `absent`; it has app, macros");
}

#[cfg(unix)]
#[test]
fn only_what_changed_is_rebuilt_and_through_the_users_wrapper() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::unshared(&[
        (
            "Cargo.toml",
            &manifest("demo", "2021", "[dependencies]\nbase = { path = 'base' }\n[workspace]"),
        ),
        ("src/lib.rs", ADD),
        ("base/Cargo.toml", &manifest("base", "2021", "")),
        ("base/src/lib.rs", ADD),
        (".cargo/config.toml", "build.rustc-wrapper = './wrapper'"),
        ("wrapper", "#!/bin/sh\necho $CARGO_CRATE_NAME >> \"$(dirname \"$0\")/log\"\nexec \"$@\""),
    ]);
    std::fs::set_permissions(project.path("wrapper"), std::fs::Permissions::from_mode(0o755))
        .unwrap();
    let compiled = |flags: &[&str]| {
        project.write("log", "");
        let mutants = check(&project, flags).passed().mutants.len();
        let log = project.read("log");
        (["base", "demo"].map(|name| log.contains(name)), mutants)
    };
    assert_eq!(compiled(&[]), ([true, true], 10));
    assert_eq!(compiled(&[]), ([false, false], 10));
    project.write("src/lib.rs", "pub fn not(a: bool) -> bool { !a }");
    assert_eq!(compiled(&[]), ([false, true], 8));
    assert_eq!(compiled(&["--file", "base"]), ([true, true], 5));

    // Its time is from before the last build.
    project.write("backup", "");
    assert_eq!(compiled(&["--file", "base"]), ([false, false], 5));
    std::fs::rename(project.path("backup"), project.path("base/src/lib.rs")).unwrap();
    assert_eq!(compiled(&["--file", "base"]), ([true, true], 0));
}

#[cfg(unix)]
#[test]
fn a_project_behind_a_link_is_mutated_all_the_same() {
    let (project, elsewhere) = (library("2021", ADD), Project::unshared(&[]));
    std::os::unix::fs::symlink(project.path(""), elsewhere.path("link")).unwrap();
    let run = check(&elsewhere, &["--manifest-path", "link/Cargo.toml"]).passed();
    assert_eq!(run.files(), ["src/lib.rs"]);
}

#[test]
fn a_binary_and_a_library_with_c_linkage_are_mutated() {
    let project = library("2021", ADD);
    project
        .write("Cargo.toml", &manifest("demo", "2021", "[lib]\ncrate-type = ['rlib', 'cdylib']"));
    project.write(
        "src/main.rs",
        &format!("{ADD} fn main() {{ print!(\"{{}}\", add(demo::add(1))) }}"),
    );
    let test = r#"#[test] fn runs() {
        let output = std::process::Command::new(env!("CARGO_BIN_EXE_demo")).output().unwrap();
        assert_eq!(output.stdout, b"3");
    }"#;
    project.write("tests/runs.rs", test);
    assert_eq!(check(&project, &[]).passed().files(), ["src/lib.rs", "src/main.rs"]);
    assert_eq!(check(&project, &["--test", "runs"]).passed().files(), ["src/lib.rs"]);

    let bench = "[[bench]]\nname = 'tested'\ntest = true";
    project.write("Cargo.toml", &manifest("demo", "2021", bench));
    project.write("benches/tested.rs", "#[test] fn fails() { panic!(\"in a bench\") }");
    check(&project, &[]).exits(1).says("in a bench");
}

#[test]
fn two_runs_at_once_each_get_their_own_mutants() {
    let project = library("2021", "pub mod a; pub mod b;");
    let files = ["src/a.rs", "src/b.rs"];
    files.iter().for_each(|file| project.write(file, ADD));
    project.cargo(&["generate-lockfile", "--offline"]).exits(0);
    thread::scope(|scope| {
        for file in files {
            let project = &project;
            scope.spawn(move || {
                assert_eq!(check(project, &["--file", file]).passed().files(), [file])
            });
        }
    });
}

#[test]
fn an_error_is_shown_in_the_original_source() {
    let run = check(&library("2021", "pub fn f(a: u8) -> u8 {\n    a + 1 + missing\n}"), &[]);
    run.exits(3).says("--> src/lib.rs:2:13");
    run.exits(3).says("2 |     a + 1 + missing");
    assert!(!run.log.contains("__oracle"), "{}", run.log);
}

#[test]
fn a_stale_lock_file_is_an_error_and_stays_as_it_is() {
    let project = library("2021", ADD);
    project.cargo(&["generate-lockfile", "--offline"]).exits(0);
    project.write("Cargo.toml", &manifest("renamed", "2021", ""));
    let before = outside_our_folder(&project);
    check(&project, &[]).exits(2).says("run `cargo update --workspace`");
    assert!(outside_our_folder(&project) == before);
}

#[test]
fn a_folder_without_a_manifest_is_bad_usage() {
    check(&Project::unshared(&[]), &[]).exits(2).says("could not find `Cargo.toml`");
}
