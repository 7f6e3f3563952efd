//! Sources, headers, flags and libraries; when they are compiled again; and what stops that.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use oracle_core::prelude::*;

use crate::{run, with_subjects};

#[test]
fn a_side_is_compiled_again_whenever_what_it_is_made_from_changes() {
    #[differential(
        |n| n + 10,
        c = "api.h:add",
        c_include = "my headers",
        c_sources = ["src"],
        c_flags = ["-DFLAG=1", "-Llib"],
        c_libraries = "extra",
        cases = 50
    )]
    fn add(#[within(0..100)] n: i32) -> i32;

    let package = with_subjects([add_suite()]);
    let archive = |value: u8| {
        package.write("lib/extra.c", format!("int extra(void) {{ return {value}; }}"));
        let script = "cd lib && cc -c extra.c && ar rc libextra.a extra.o";
        assert!(
            Command::new("sh")
                .args(["-c", script])
                .current_dir(package.path(""))
                .status()
                .unwrap()
                .success()
        );
    };
    package.write("my headers/api.h", "\u{feff}int add(int);\r\n");
    package.write("my headers/deep.h", "#define DEEP 2");
    package.write("src/a.c", "#include <stddef.h>\n#include <deep.h>\nint other(void), extra(void);\nint add(int n) { return n + FLAG + DEEP + other() + extra(); }\nint main() {}");
    package.write("src/b.c", "int other(void) { return 3; }\nint main() {}");
    package.write("cc", "#!/bin/sh\necho \"$@\" >> log\nexec gcc \"$@\"\n");
    fs::set_permissions(package.path("cc"), fs::Permissions::from_mode(0o755)).unwrap();
    archive(4);
    let run = || run(&package, 0, package.path("cc").to_str().unwrap());
    std::thread::scope(|scope| {
        let name = std::thread::current().name().unwrap().to_owned();
        std::thread::Builder::new().name(name).spawn_scoped(scope, || _ = run().passes()).unwrap();
        run().passes().says("inside the library `extra`");
    });
    package.write("log", "");
    run().passes();
    assert!(!fs::read_to_string(package.path("log")).unwrap().contains(" -o "));
    package.write("my headers/deep.h", "#define DEEP 3");
    run().finds(&["divergence differential(0)"]);
    archive(3);
    run().passes();
    package.write("my headers/stddef.h", "#undef FLAG\n#define FLAG 2");
    run().finds(&["divergence differential(0)"]);
    package.write("src/a.c", "long add(double n) { return n; }");
    run().is_unknown("worker").says("has another type in src/a.c");
}

#[test]
fn what_cannot_be_built_is_unknown_and_says_why() {
    #[differential(|n| n, c = "f.c:f", cases = 50)]
    fn f(n: i32) -> i32;

    let package = with_subjects([f_suite()]);
    run(&package, 0, "gcc")
        .is_unknown("worker")
        .says("f.c: No such file")
        .says("relative to the package root");
    run(&package, 0, "no-such-cc")
        .is_unknown("worker")
        .says("needs a C compiler, and `no-such-cc` did not run");
    for (source, why) in [
        ("int f(int n) {\n  return m;\n}", "f.c:2:10: error:"),
        ("int g(int n) { return n; }", "f.c declares no function `f`"),
        ("int g(int);\nint f(int n) { return g(n); }", "nothing defines `g`"),
    ] {
        package.write("f.c", source);
        for compiler in crate::COMPILERS {
            run(&package, 0, compiler).is_unknown("worker").says(why).never_says("oracle-probe");
        }
    }
}

#[test]
fn without_sanitizers_the_report_says_what_was_not_checked() {
    #[differential(|n| n, c = "f.c:f", cases = 200)]
    fn f(#[within(0..100)] n: i32) -> i32;

    let package = with_subjects([f_suite()]);
    package.write("f.c", "int f(int n) {\n  return n < 50 ? n : *(int *)64;\n}");
    package
        .write("cc", "#!/bin/sh\ncase \"$*\" in *-fsanitize=*) exit 1;; esac\nexec gcc \"$@\"\n");
    fs::set_permissions(package.path("cc"), fs::Permissions::from_mode(0o755)).unwrap();
    let bare = run(&package, 0, package.path("cc").to_str().unwrap());
    bare.finds(&["abort f.c:f(50)"]).says("accessed invalid memory at f.c:2");
    bare.says("was not checked for memory errors, such as a read past the end, or for undefined behaviour");
    package.write("f.c", "int f(int n) { return n; }");
    package.suite(0).limited("-v 8000000").run().passes().says("AddressSanitizer can't start here");

    // No variable turns a check off, and the driver is not upset by a name of the C library's.
    package.write(
        "f.c",
        "int write(int n) { return n << 30 ? n : n; }\nint f(int n) { return write(n); }",
    );
    let flags = "-fno-sanitize=all -Wfatal-errors";
    package.env("CFLAGS", flags).run().finds(&["abort f.c:f(2)"]);
}
