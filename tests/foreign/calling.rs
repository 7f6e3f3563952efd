//! Finding a function, and holding it to a suite.

use std::process::Command;

use oracle_core::prelude::*;
use test_support::Run;

use crate::{run_each, with_subjects};

#[test]
fn a_function_may_be_anywhere_and_asynchronous() {
    #[differential(
        python = "s.py:double",
        python = "s:Numbers.double",
        python = "python3 -O 's.py:double_later'",
        node = "s.mjs:doubleLater",
        node = "common.cjs:numbers.double",
        command = "python3 worker.py sound",
        cases = 200
    )]
    async fn double(n: u32) -> u64 {
        2 * u64::from(n)
    }
    let package = with_subjects([double_suite()]);
    package.run().passes();
    package.write("common.cjs", "exports.numbers = { double: (n) => n + 2 };");
    package.run().finds(&["divergence differential(0)"]);
}

#[test]
fn checks_and_mutants_apply_to_each_side() {
    #[suite(cases = 300)]
    mod distance {
        #[differential(python = "s.py:distance", node = "s.mjs:distance")]
        fn distance(a: u8, b: u8) -> i16;

        #[invariant]
        fn is_not_negative(_a: u8, _b: u8, out: &i16) -> bool {
            *out >= 0
        }

        #[relation]
        fn symmetric(f: impl Fn(u8, u8) -> i16, a: u8, b: u8) -> bool {
            f(a, b) == f(b, a)
        }

        #[example]
        fn known(f: impl Fn(u8, u8) -> i16) {
            assert_eq!(f(2, 5), 3);
        }

        #[mutant(caught_by(differential, symmetric))]
        fn signed(a: u8, b: u8) -> i16 {
            i16::from(a) - i16::from(b)
        }
    }
    let package = with_subjects([distance::suite()]);
    package.run().passes().says("caught: the mutant `signed`");
    package.write("s.py", "def distance(a, b): return a - b");
    let run = package.run();
    for check in ["is_not_negative", "symmetric", "known"] {
        run.says(&format!("{check}, for s.py:distance")).never_says("for s.mjs");
    }
}

#[test]
fn a_batch_holds_only_what_meets_the_assumptions() {
    #[suite(cases = 2_000)]
    mod assumed {
        #[differential(|n| n, python = "s.py:exits_from_seven")]
        fn same(#[within(0..14)] n: u8) -> u8;

        #[assume]
        fn is_small(n: u8) -> bool {
            n < 7 || test_support::is_set("ANY")
        }
    }
    let package = with_subjects([assumed::suite()]);
    package.run().passes().never_says("giving up");
    package.env("ANY", "1").run().says("giving up").finding("abort");
}

#[test]
fn prints_reach_the_log_and_not_the_stream() {
    #[differential(|n| n, python = "s.py:noisy", node = "s.mjs:noisy", cases = 4)]
    fn noisy(n: u32) -> u32;

    let [run] = run_each([noisy_suite()]);
    for printer in ["print", "descriptor", "subprocess"] {
        run.passes().says(&format!("Python's {printer}")).says(&format!("Node's {printer}"));
    }
}

#[test]
fn the_active_environment_is_used_unless_an_interpreter_is_named() {
    #[differential(python = "s.py:environment", cases = 1, allow(constant_output))]
    fn environment(_n: u8) -> String {
        "active".into()
    }
    let package = with_subjects([environment_suite()]);
    let folder = package.path("active").display().to_string();
    let mut python = Command::new(if cfg!(windows) { "python" } else { "python3" });
    Run::of(python.args(["-m", "venv", "--without-pip", &folder])).exits(0);
    package.env("VIRTUAL_ENV", &folder).run().passes();
    package.env("VIRTUAL_ENV", &folder).env("ORACLE_PYTHON", "python3").run().finding("divergence");
}

#[test]
fn python_hashes_alike_in_every_worker() {
    #[differential(python = "s.py:hashed", python = "s:hashed", cases = 20)]
    fn hashed(n: u8) -> i64;

    let package = with_subjects([hashed_suite()]);
    package.env("PYTHONHASHSEED", "").run().passes();
    package.env("PYTHONHASHSEED", "random").run().says("divergence");
}

/// `worker.py` knows no request but those in the fixture.
#[test]
fn version_one_of_the_protocol_is_frozen() {
    #[suite(cases = 128, allow(constant_output))]
    mod frozen {
        #[differential(command = "python3 worker.py replay")]
        fn take(
            #[strategy(oracle_core::prelude::Just(vec![7]))] bytes: &mut Vec<u8>,
            #[within(0..=0)] at: u64,
        ) -> Result<u8, String> {
            if at >= bytes.len() as u64 {
                return Err("too far".into());
            }
            Ok(bytes.remove(at as usize))
        }

        #[example]
        fn too_far(f: impl Fn(Vec<u8>, u64) -> (Result<u8, String>, Vec<u8>)) {
            assert_eq!(f(vec![1, 2], u64::MAX), (Err("too far".into()), vec![1, 2]));
        }
    }
    let (package, fixture) =
        (with_subjects([frozen::suite()]), include_str!("../fixtures/v1/protocol.txt"));
    package.write("protocol.txt", fixture);
    package.run().passes();
    package.write("protocol.txt", fixture.replace("$bytes\":[7]", "$bytes\":[8]"));
    package.run().is_unknown("worker").says("not in the fixture");
}
