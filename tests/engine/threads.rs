//! Many threads give the same result as one, also when implementations use threads themselves.

use std::backtrace::Backtrace;
use std::panic::catch_unwind;
use std::sync::Barrier;
use std::thread;
use std::time::Duration;

use oracle_core::prelude::*;
use oracle_core::{Allow, Suite};
use rayon::prelude::*;
use test_support::{Package, is_set, run, run_each};

use crate::snapshot::Snapshot;

#[track_caller]
fn assert_same_on_any_threads(suite: Suite, verdict: &str) {
    let package = Package::new([suite]);
    let [one, two, eight] = ["1", "2", "8"].map(|threads| {
        let run = package.env("ORACLE_THREADS", threads).run();
        let mut json = run.report().clone();
        json["duration_ms"].take();
        let saved = package.saved();
        saved.iter().for_each(|path| std::fs::remove_file(path).unwrap());
        (run.printed().to_owned(), json, saved)
    });
    assert_eq!(one.1["verdict"], verdict, "{}", one.0);
    assert_eq!(one, two);
    assert_eq!(one, eight);
}

fn total(items: &[u8]) -> u32 {
    items.iter().map(|&item| u32::from(item)).sum()
}

fn sums() -> oracle_core::Builder<Vec<u8>, u32> {
    Suite::builder("sums")
        .implementation("forwards", |items: &Vec<u8>| total(items))
        .implementation("skips", |items| match items.first() {
            Some(first @ 200..) => oracle_core::skip(format!("starts with {first}")),
            _ => total(items),
        })
        .assume("is_not_a_pair", |items| items.len() != 2)
        .invariant("is_bounded", |items, sum| *sum as usize <= items.len() * 255)
}

#[test]
fn a_passing_report_is_the_same_on_any_number_of_threads() {
    let suite = sums().mutant("wraps", &[], |items| total(items) % 256).mutant(
        "doubles",
        &["is_bounded"],
        |items| total(items) * 2,
    );
    assert_same_on_any_threads(suite.build().cases(3000), "pass");
}

#[test]
fn a_failing_report_is_the_same_on_any_number_of_threads() {
    let suite = sums()
        .implementation("wraps", |items| total(items) % 512)
        .implementation(
            "panics",
            |items| if items.len() == 5 { panic!("five") } else { total(items) },
        )
        .invariant("is_not_round", |_, sum| *sum != 255);
    assert_same_on_any_threads(suite.build().cases(3000), "fail");
}

#[test]
fn a_hang_is_the_same_on_any_number_of_threads() {
    let hangs = |items: &Vec<u8>| if items.len() > 2 { crate::hangs::hang() } else { total(items) };
    let suite = sums().implementation("hangs", hangs).build();
    assert_same_on_any_threads(suite.timeout(Duration::from_millis(300)), "fail");
}

#[test]
fn slow_cases_run_side_by_side() {
    // No call returns until four are under way.
    #[invariant(cases = 4, threads = 4)]
    fn meets(n: u8) -> bool {
        static ALL: Barrier = Barrier::new(4);
        ALL.wait();
        n.count_ones() <= 8
    }
    run(meets_suite()).passes();
}

#[test]
fn an_implementation_may_use_rayon_or_threads() {
    fn by_rayon(items: &[u8]) -> u32 {
        items.par_iter().map(|&item| u32::from(item)).sum()
    }
    fn by_threads(items: &[u8]) -> u32 {
        let items = if is_set("BROKEN") { &items[..items.len().min(1)] } else { items };
        thread::scope(|scope| scope.spawn(|| total(items)).join().unwrap())
    }
    fn by_spawning(items: &[u8]) -> u32 {
        let (items, (send, receive)) = (items.to_vec(), std::sync::mpsc::channel());
        rayon::spawn(move || send.send(total(&items)).unwrap());
        receive.recv().unwrap()
    }
    #[differential(total, by_rayon, by_threads, by_spawning, cases = 300)]
    fn sum(items: &[u8]) -> u32;
    let package = Package::new([sum_suite()]);
    package.run().passes();
    package.env("ORACLE_THREADS", "1").run().passes();
    package.env("BROKEN", "1").run().finds(&["divergence differential([0, 1])"]);
}

/// Runs `job` on another thread of the current rayon pool.
fn elsewhere(job: impl FnOnce() + Send) {
    let (send, receive) = std::sync::mpsc::channel();
    rayon::in_place_scope(|scope| {
        scope.spawn(move |_| {
            send.send(()).unwrap();
            job();
        });
        receive.recv().unwrap();
    });
}

#[test]
fn a_panic_or_a_skip_inside_rayon_belongs_to_its_call() {
    fn check(n: u8) {
        assert!(n < 9, "too large");
    }
    #[invariant(cases = 300)]
    fn panics(n: u8) -> bool {
        if n.is_multiple_of(2) {
            check(n)
        } else {
            elsewhere(|| check(n))
        }
        true
    }
    #[invariant(cases = 300)]
    fn skips(n: u8) -> bool {
        elsewhere(|| assert!(n < 100 || oracle_core::skip("too large")));
        n < 100
    }
    let [panics, skips] = run_each([panics_suite(), skips_suite()]);
    panics.finds(&["panic panics(9)"]).says("threads.rs:");
    assert_eq!(panics.log.matches("too large").count(), 1, "{}", panics.log);
    skips.passes().says("skipped: too large");
}

fn small(n: u8) {
    assert!(n < 200, "too large");
}

#[test]
fn a_threads_panic_is_a_finding_though_its_result_is_dropped() {
    fn joins(n: u8) -> u8 {
        _ = thread::scope(|scope| scope.spawn(|| small(n)).join());
        n
    }
    fn leaves(n: u8) -> u8 {
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(if n == 255 { 30 } else { 0 }));
            small(if n == 255 { n } else { 0 });
        });
        n
    }
    fn by_rayon(n: u8) -> u8 {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).panic_handler(drop).build();
        pool.unwrap().spawn(move || small(n));
        n
    }
    #[differential(joins, |n| n)]
    fn joined(n: u8) -> u8;
    #[differential(leaves, |n| n)]
    fn left(n: u8) -> u8;
    #[differential(by_rayon, |n| n, isolate)]
    fn pooled(n: u8) -> u8;

    let package =
        Package::new([joined_suite(), left_suite(), pooled_suite()].map(|it| it.cases(40)));
    let run = package.run();
    run.finds(&["panic joins(200)"]).snapshot("thread_panic");
    assert_eq!(package.only_saved()["kind"], "panic");
    let token = run.finding("panic")["replay"].as_str().unwrap().split(['=', ' ']).nth(1).unwrap();
    package.env("ORACLE_REPLAY", token).run().finds(&["panic joins(200)"]);
    package.suite(1).run().finds(&["panic leaves(255)"]);
    package.suite(2).run().finds(&["panic by_rayon(200)"]);
}

#[test]
fn a_tasks_panic_is_a_finding_though_it_is_never_awaited() {
    async fn spawns(n: u8) -> u8 {
        tokio::spawn(async move {
            tokio::time::sleep(Duration::from_millis(if n < 200 { 0 } else { 5 })).await;
            small(n);
        });
        n
    }
    #[differential(spawns, sync(|n| n), runtime = "tokio")]
    async fn spawned(n: u8) -> u8;
    #[differential(|| true, || false, runtime = "tokio", steps = 4)]
    trait Calls {
        async fn call(&self, n: u8) -> u8;
    }
    impl Calls for bool {
        async fn call(&self, n: u8) -> u8 {
            if *self { n } else { spawns(n).await }
        }
    }
    let suites = [spawned_suite(), calls_suite()];
    let [spawned, calls] = run_each(suites.map(|suite| suite.cases(40)));
    spawned.finds(&["panic spawns(200)"]).says("too large");
    calls.finds(&["panic || false([call(200)])"]);
}

#[test]
fn a_private_runtime_is_told_from_catch_unwind_or_else_is_unknown() {
    fn has_a_runtime(n: u8) -> u8 {
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        _ = runtime.block_on(runtime.spawn(async move { small(n) }));
        n
    }
    #[differential(has_a_runtime, |n| n)]
    fn private(n: u8) -> u8;
    #[differential(|n| catch_unwind(|| small(n)).is_ok(), |n| n < 200)]
    fn caught(n: u8) -> bool;
    #[differential(has_a_runtime, |n| n, allow(thread_panics))]
    fn meant(n: u8) -> u8;
    let suites = [private_suite(), caught_suite(), meant_suite()];
    let [private, caught, meant] = run_each(suites.map(|suite| suite.cases(40)));
    meant.passes();

    let lacks_lines = || !Backtrace::force_capture().to_string().contains("threads.rs");
    if is_set("STRIPPED") || (cfg!(target_env = "msvc") && lacks_lines()) {
        for run in [private, caught] {
            run.is_unknown("thread-panic").says("threads.rs:").says("lacks the symbols");
        }
    } else {
        private.finds(&["panic has_a_runtime(200)"]);
        caught.passes();
        #[cfg(all(target_os = "linux", target_pointer_width = "64"))]
        run_again_stripped();
    }
}

/// Runs this test in a copy of the program whose header names no sections, and so no symbols.
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
fn run_again_stripped() {
    use std::os::unix::fs::FileExt;
    let folder = tempfile::TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let copy = folder.path().join("stripped");
    std::fs::copy(std::env::current_exe().unwrap(), &copy).unwrap();
    let file = std::fs::File::options().write(true).open(&copy).unwrap();
    file.write_all_at(&[0; 8], 0x28).unwrap();
    drop(file);
    let mut command = std::process::Command::new(copy);
    command.args(["--exact", thread::current().name().unwrap()]).env("STRIPPED", "1");
    // Another test's child may have the file open for a moment.
    let is_busy = |error: &std::io::Error| error.kind() == std::io::ErrorKind::ExecutableFileBusy;
    let output =
        std::iter::repeat_with(|| command.output()).find(|it| !it.as_ref().is_err_and(is_busy));
    test_support::Run::from(output.unwrap().unwrap()).exits(0).says("1 passed");
}

#[test]
fn a_late_panic_is_waited_for_on_any_thread_or_runtime() {
    use std::sync::LazyLock;
    use tokio::runtime::Runtime;
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
    const DELAY: Duration = Duration::from_millis(60);
    fn late(n: u8) {
        thread::sleep(DELAY);
        small(if is_set("HONEST") { 0 } else { n });
    }
    fn named(n: u8) -> u8 {
        if n == 255 {
            thread::Builder::new().name("flush".into()).spawn(move || late(n)).unwrap();
        }
        n
    }
    async fn blocking(n: u8) -> u8 {
        if n == 255 {
            tokio::task::spawn_blocking(move || late(n));
        }
        n
    }
    fn on_a_static(n: u8) -> u8 {
        if n == 255 {
            RUNTIME.spawn(async move {
                tokio::time::sleep(DELAY).await;
                late(n);
            });
        }
        n
    }
    #[differential(named, |n| n)]
    fn by_name(n: u8) -> u8;
    #[differential(blocking, sync(|n| n), runtime = "tokio")]
    async fn blocked(n: u8) -> u8;
    #[differential(on_a_static, |n| n)]
    fn global(n: u8) -> u8;

    if is_set("STARTED") {
        RUNTIME.block_on(async { tokio::time::sleep(DELAY).await });
        thread::sleep(DELAY);
    }
    let suites = [by_name_suite(), blocked_suite(), global_suite()];
    let package = Package::new(suites.map(|suite| suite.cases(40)));
    let run = |place| package.suite(place).env("ORACLE_SAVE", "off");
    for (place, side) in ["named", "blocking", "on_a_static"].into_iter().enumerate() {
        // Only Linux says when a thread that lives on has done its work, and so whose work that was.
        if place == 0 || cfg!(target_os = "linux") {
            run(place).run().finds(&[&format!("panic {side}(255)")]);
        } else {
            run(place).run().exits(101).says("too large");
        }
        run(place).env("HONEST", "1").run().passes();
    }
    if cfg!(target_os = "linux") {
        run(2).env("STARTED", "1").run().finds(&["panic on_a_static(255)"]);
    }
}

#[test]
fn a_threads_panic_is_confirmed_before_a_long_search_ends() {
    /// The search goes on until the case is saved, and then meets another failure.
    fn joins(n: u8) -> u8 {
        _ = thread::spawn(move || small(n)).join();
        if !is_set("ORACLE_SERVE") && !std::path::Path::new("oracle-cases").exists() {
            thread::sleep(Duration::from_millis(20));
            return n;
        }
        n.max(1)
    }
    #[differential(joins, |n| n, cases = 1000, threads = 1)]
    fn long(n: u8) -> u8;
    let run = run(long_suite());
    run.finds(&["divergence differential(0)", "panic joins(200)"]);
}

#[test]
fn a_panic_that_is_allowed_or_no_implementations_passes() {
    let fails_elsewhere = |&n: &u8| thread::spawn(move || small(n)).join().is_ok();
    let suite = |name| Suite::builder(name).implementation("plain", |&n: &u8| n < 200);
    #[differential(|n| thread::spawn(move || small(n)).join().is_ok(), |n| n < 200, allow(thread_panics))]
    fn allowed(n: u8) -> bool;
    let suites = [
        allowed_suite(),
        suite("built").implementation("thread", fails_elsewhere).allow(Allow::ThreadPanics).build(),
        suite("check").invariant("thread", move |n, out| fails_elsewhere(n) == *out).build(),
    ];
    for run in run_each(suites.map(|suite| suite.cases(40))) {
        run.passes();
    }
}

/// The two tests below run side by side, and meet here if they are in one process.
fn meet() {
    static BOTH: Barrier = Barrier::new(2);
    if is_set("SIDE_BY_SIDE") && !is_set("ORACLE_SERVE") {
        BOTH.wait();
    }
}

#[test]
#[ignore = "another test runs it"]
fn beside_an_honest_suite() {
    meet();
    _ = thread::spawn(|| small(200)).join();
    meet();
}

#[test]
#[ignore = "another test runs it"]
fn beside_a_thread_that_panics() {
    #[invariant(cases = 20, threads = 1)]
    fn waits(n: u8) -> bool {
        static FIRST: std::sync::Once = std::sync::Once::new();
        FIRST.call_once(|| {
            meet();
            meet();
        });
        // Long enough for the panic to be looked into during the search.
        thread::sleep(Duration::from_millis(if is_set("ORACLE_SERVE") { 0 } else { 50 }));
        n.count_ones() <= 8
    }
    let report = waits_suite().run();
    report.assert_pass();
    assert_eq!(report.cases(), 20);
}

#[test]
fn a_parallel_tests_thread_is_not_blamed() {
    let package = Package::new([]);
    let both = package.libtest(&["--ignored", "--test-threads=2", "threads::beside_"]);
    both.env("SIDE_BY_SIDE", "1").run().says("too large").says("2 passed");
}
