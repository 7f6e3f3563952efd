//! Workers that say nothing about their function.

use oracle_core::prelude::*;

use crate::{EXIT, with_subjects};

fn named(variable: &str, otherwise: &str) -> String {
    std::env::var(variable).unwrap_or(otherwise.into())
}

#[test]
fn what_is_missing_is_named() {
    #[differential(python = named("PY", "s.py:double"), node = named("JS", "s.mjs:doubleLater"))]
    fn double(n: u8) -> u16;

    let package = with_subjects([double_suite()]);
    package.write("broken.py", "import absent");
    package.write("broken.mjs", "export {");
    for (variable, value, cause) in [
        ("ORACLE_PYTHON", "absent-python", "`absent-python` was not found"),
        ("ORACLE_NODE", "absent-node", "name an interpreter in ORACLE_NODE"),
        ("PY", "absent.py:double", "there is no file"),
        ("PY", "s.py:absent", "s.py has no function `absent`"),
        ("PY", "broken.py:double", "No module named 'absent'"),
        ("PY", "absent:double", "activate its virtual environment"),
        ("JS", "absent:double", "install the package with npm"),
        ("PY", "s.py", "it does not end in `file:function`"),
        ("JS", "absent.mjs:double", "there is no file"),
        ("JS", "s.mjs:absent", "s.mjs exports no function `absent`"),
        ("JS", "broken.mjs:double", "SyntaxError"),
    ] {
        package.env(variable, value).run().is_unknown("worker").says(cause).never_says("importlib");
    }
    package.env("ORACLE_CASES", "100").run().passes();
}

#[test]
fn a_bad_reply_is_unknown() {
    #[differential(|n| 2 * u16::from(n), command = format!("python3 worker.py {}", named("FLAW", "sound")), cases = 200)]
    fn double(n: u8) -> u16;

    let package = with_subjects([double_suite()]);
    package.run().passes();
    for (flaw, cause) in [
        ("prints", "malformed reply: expected a JSON value at byte 0 of `hello`"),
        ("short", "malformed reply: it has no `results`, one for each call"),
        ("twice", "malformed reply: expected the end of the line"),
        ("huge", "a reply of more than 16 MiB"),
        ("future", "speaks version 2 of the protocol"),
        ("quits", &format!("could not be started: it ended ({EXIT}: 1)")),
    ] {
        package.env("FLAW", flaw).run().is_unknown("worker").says(cause);
    }
}

#[test]
fn a_bridge_that_corrupts_values_is_blamed_before_any_call() {
    #[differential(|n| 2 * u16::from(n), command = format!("python3 worker.py {}", named("FLAW", "")))]
    fn double(n: u8) -> u16;

    let package = with_subjects([double_suite()]);
    for (flaw, cause) in [
        ("doubles", "echo check: 9007199254740993 came back as 9007199254740992.0"),
        ("rounds", "echo check: 0.30000000000000004 came back as 0.3"),
        ("unsigned-zero", "echo check: -0.0 came back as 0.0"),
        ("latin-1", "failed the echo check"),
    ] {
        package.env("FLAW", flaw).run().is_unknown("worker").says(cause);
    }
}
