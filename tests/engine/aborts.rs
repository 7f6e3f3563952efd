//! Calls that end the process, in a suite that is not isolated.

use std::hint::black_box;
use std::sync::Mutex;
use std::time::Duration;
use std::{fs, process, thread};

use oracle_core::Suite;
use test_support::{Package, is_child, run};

#[allow(unconditional_recursion)]
pub fn overflow(depth: u64) -> u8 {
    black_box([depth as u8; 512])[0].wrapping_add(overflow(depth + 1))
}

/// Dies in the given way on the input 7, and on no other.
fn dying(die: fn() -> u8) -> Suite {
    Suite::builder("dying")
        .implementation("lives", |n: &u8| *n)
        .implementation("dies", move |n| if *n == 7 { die() } else { *n })
        .save_by_value()
        .build()
        .cases(500)
}

#[test]
fn the_input_that_ends_the_process_is_named_and_saved() {
    let package = Package::new([
        dying(|| process::abort()),
        dying(|| process::exit(0)),
        dying(|| overflow(0)),
        dying(|| black_box(vec![1; 1 << 60])[0]),
        dying(|| thread::spawn(|| process::abort()).join().unwrap()),
        dying(|| thread::spawn(|| overflow(0)).join().unwrap()),
        dying(|| 7),
    ]);
    // On Windows every suite is isolated, and there a death is of the call, whatever its thread.
    let hows = [
        "`dies` aborted",
        "`dies` called `exit`",
        "`dies` overflowed its stack",
        "`dies` ran out of memory",
        if cfg!(windows) {
            "`dies` aborted"
        } else {
            "another thread aborted while `dies` was running"
        },
        if cfg!(windows) {
            "`dies` overflowed its stack"
        } else {
            "another thread overflowed its stack while `dies` was running"
        },
    ];
    for (place, how) in hows.into_iter().enumerate() {
        let run = package.suite(place).captured().run();
        run.finds(&["abort dies(7)"]).says(how).says("input = 7").says("ORACLE_REPLAY=");
        assert_eq!(package.only_saved()["inputs"][0]["value"], 7);
    }
    package.suite(6).run().passes();
}

/// Takes all the memory that there is, down to the last few bytes, and then asks for more.
#[cfg(target_os = "linux")]
fn exhaust() -> u8 {
    for size in (3..30).rev().map(|bits| 1 << bits) {
        let mut block = Vec::<u8>::new();
        while block.try_reserve_exact(size).is_ok() {
            black_box(std::mem::take(&mut block).leak());
        }
    }
    black_box(vec![1; 1 << 12])[0]
}

#[cfg(target_os = "linux")]
#[test]
fn the_input_that_uses_up_a_limit_on_memory_is_named_and_saved() {
    let package = Package::new([
        dying(|| black_box(vec![1; 1 << 32])[0]),
        dying(exhaust),
        dying(|| black_box(Vec::<u8>::with_capacity(1 << 24)).len() as u8 + 7),
    ]);
    for limit in ["-v 1000000", "-d 400000"] {
        let run = |place| {
            let _none_yet = fs::remove_dir_all(package.path("oracle-cases"));
            package.suite(place).env("ORACLE_THREADS", "2").captured().limited(limit).run()
        };
        for place in 0..2 {
            run(place).finds(&["abort dies(7)"]).says("`dies` ran out of memory");
            assert_eq!(package.only_saved()["inputs"][0]["value"], 7);
        }
        run(2).passes();
    }
}

#[test]
fn an_abort_does_not_lose_an_earlier_finding() {
    let suite = Suite::builder("both")
        .implementation("same", |n: &u8| *n)
        .implementation("other", |n| if *n == 77 { process::abort() } else { (*n).max(1) });
    run(suite.build()).finds(&["divergence differential(0)", "abort other(77)"]);
}

/// Two cases on two threads, of which the later one dies first.
fn dying_twice(die: fn(&dyn Fn()) -> u8) -> Suite {
    let dies = move |&n: &u8| {
        while n == 0 && fs::metadata("dying").is_err() {
            thread::sleep(Duration::from_millis(1));
        }
        die(&|| match n {
            0 => thread::sleep(Duration::from_millis(100)),
            _ => fs::write("dying", "").unwrap(),
        })
    };
    let suite = Suite::builder("twice").implementation("lives", |n| *n);
    suite.implementation("dies", dies).build().cases(2).threads(2)
}

#[test]
fn a_thread_that_waits_for_a_dying_one_is_not_a_hang() {
    static LOCK: Mutex<()> = Mutex::new(());
    let exits = dying_twice(|announce| {
        announce();
        process::exit(0)
    });
    let holds_a_lock = dying_twice(|announce| {
        let _held = LOCK.lock();
        announce();
        process::abort()
    });
    let package = Package::new([
        exits.clone(),
        exits.isolate(),
        holds_a_lock.clone().isolate(),
        holds_a_lock.timeout(Duration::from_secs(2)),
    ]);
    let run = |place| {
        let _none_yet = fs::remove_file(package.path("dying"));
        package.suite(place).env("ORACLE_SAVE", "off").run()
    };
    // Only Linux shows that the second thread has called `exit` too.
    for place in if cfg!(target_os = "linux") { 0..3 } else { 1..3 } {
        run(place).finds(&["abort dies(0)"]);
    }
    run(3).says("`dies` aborted").finding("abort");
}

#[test]
fn an_exit_after_a_suite_is_left_alone() {
    if is_child() {
        dying(|| 7).run().assert_pass();
        process::exit(42);
    }
    let status = Package::new([]).suite(0).command.output().unwrap().status;
    assert_eq!(status.code(), Some(42));
}
