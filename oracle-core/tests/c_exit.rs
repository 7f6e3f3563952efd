//! C's `exit`, which the other test crates can't call, since they forbid unsafe code.

#![cfg(unix)]
#![allow(unsafe_code, reason = "it stands in for a C library under test")]

use std::process::Command;
use std::sync::Barrier;
use std::{env, thread};

use oracle_core::Suite;

#[test]
fn two_threads_that_exit_at_once_do_not_pass() {
    if env::var_os("IS_CHILD").is_some() {
        static BOTH: Barrier = Barrier::new(2);
        let exits = |_: &u8| {
            BOTH.wait();
            // SAFETY: it takes no pointer.
            unsafe { libc::exit(0) }
        };
        let suite = Suite::builder("c").implementation("lives", |n| *n);
        return suite.implementation("exits", exits).build().threads(2).run().assert_pass();
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--exact", thread::current().name().unwrap()]).env("IS_CHILD", "1");
    let output = child.env_remove("ORACLE_THREADS").output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && log.contains("`exits` called `exit`"), "{output:?}");
}
