//! Memory errors, undefined behaviour, hangs, and state.

use oracle_core::prelude::*;

use crate::{COMPILERS, line_of, run, run_each, with_subjects};

#[test]
fn each_way_to_die_is_a_shrunk_finding_with_its_line() {
    #[differential(|_, _| 0, c = "failing.c:mishap", cases = 99, allow(constant_output))]
    fn mishap(#[within(0..=12)] which: u8, #[len(0..=8)] bytes: &[u8]) -> i32;

    #[differential(c = "failing.c:sum", cases = 300)]
    fn sum(bytes: &[u8]) -> u32 {
        bytes.iter().map(|&byte| u32::from(byte)).sum()
    }

    let package = with_subjects([mishap_suite(), sum_suite()]);
    for compiler in COMPILERS {
        let deaths = [
            ("1, []", "read past the end of `bytes` (heap-buffer-overflow)", "past the end"),
            ("2, [0, 0, 0]", "wrote where it may not (stack-buffer-overflow)", "stack"),
            ("3, []", "read where it may not (heap-use-after-free)", "freed"),
            ("4, [0, 0, 0, 0]", "cannot be represented in type 'int')", "overflow"),
            ("5, []", "accessed invalid memory", "wild"),
            ("6, []", "called `exit(3)`", "exit"),
            ("7, [0, 0]", "failed the assertion `length < 2`", "assertion"),
            ("8, []", "overflowed its stack", "recursion"),
            ("9, []", "(stack-use-after-return)", "dangling"),
        ];
        let (mishap, found) = (
            run(&package, 0, compiler),
            deaths.map(|it| format!("abort failing.c:mishap({})", it.0)),
        );
        mishap.finds(&found.each_ref().map(String::as_str)).never_says("warning");
        mishap.says("failed UBSan's check `signed-integer-overflow`");
        for (_, what, comment) in deaths {
            mishap.says(&format!("{what} at {}\n", line_of(&package, "failing.c", comment)));
        }
        // Wherever this runs, `char` is then signed.
        let launch = package.suite(1).env("CC", compiler).env("CFLAGS", "-fsigned-char");
        launch.env("ORACLE_SAVE", "off").run().finds(&["divergence differential([128])"]);
    }
    package.suite(1).env("CFLAGS", "-funsigned-char").run().passes();
}

#[test]
fn a_crash_does_not_end_the_search_for_what_is_learned() {
    #[differential(|_| 0, c = "f.c:f", cases = 300, allow(constant_output))]
    fn f(n: u32) -> u32;

    let package = with_subjects([f_suite()]);
    package.write("f.c", "unsigned f(unsigned n) { return n == 738291045 ? 1 : 0 / n; }");
    run(&package, 0, "gcc").finds(&["abort f.c:f(0)", "divergence differential(738291045)"]);
}

#[test]
fn a_hang_is_shrunk_and_the_run_goes_on() {
    #[differential(|n| n, c = "failing.c:spin", cases = 100, timeout = "300ms")]
    fn spin(#[within(0..=1100)] n: u32) -> u32;

    let package = with_subjects([spin_suite()]);
    let run = run(&package, 0, "gcc");
    run.finds(&["hang failing.c:spin(1000)", "divergence differential(7)"]);
    run.says(&format!("was still running at {}", line_of(&package, "failing.c", "loop")));
}

#[test]
fn a_worker_that_is_held_up_before_its_first_call_has_not_hung() {
    #[differential(|n| n, c = "slow.c:same", cases = 10)]
    fn same(n: u32) -> u32;

    // The worker flushes after each batch, so this holds it up as a busy machine would.
    let source = "#include <stdio.h>\n#include <unistd.h>\n\
        int fflush(FILE *file) { for (int at = 0; at < 20; at++) usleep(1000); return 0; }\n\
        unsigned same(unsigned n) { usleep(5000); return n; }\n";
    let package = with_subjects([same_suite()]);
    package.write("slow.c", source);
    run(&package, 0, "gcc").passes();
}

#[test]
fn what_dies_on_every_input_or_takes_all_memory_does_not_take_long() {
    #[differential(|_, _| 0, c = "failing.c:mishap", cases = 640)]
    fn always(#[within(1..=1)] which: u8, bytes: &[u8]) -> i32;

    #[differential(|n| n, c = "failing.c:greedy", cases = 10)]
    fn greedy(#[within(0..=3)] n: u32) -> u32;

    let package = with_subjects([always_suite(), greedy_suite()]);
    run(&package, 0, "gcc")
        .finds(&["abort failing.c:mishap(1, [])"])
        .says("skipped: C had just died");
    let greedy = package.suite(1).env("ORACLE_MEMORY", "64M").env("ORACLE_SAVE", "off").run();
    greedy.finds(&["abort failing.c:greedy(3)"]).says("ran out of memory");
}

#[test]
fn state_leaks_and_prints_change_no_result() {
    #[differential(|n| (n & 255).pow(2), c = "failing.c:untidy", cases = 500, threads = 4)]
    fn untidy(n: u32) -> u32;

    #[differential(|n| n, c = "failing.c:remembers", cases = 600)]
    fn remembers(#[within(199..=201)] n: u32) -> u32;

    let package = with_subjects([untidy_suite(), remembers_suite()]);
    run(&package, 0, "gcc").passes().says("zero\n");
    let [one, four] = ["1", "4"].map(|threads| {
        package.suite(1).env("ORACLE_THREADS", threads).env("ORACLE_SAVE", "off").captured().run()
    });
    one.says("nondeterminism: `failing.c:remembers` gives two different answers")
        .never_says("divergence:");
    assert_eq!(one.printed(), four.printed());
}

#[test]
fn what_was_never_set_reads_the_same_each_time_and_literals_are_tried() {
    #[differential(u32::from, c = "failing.c:unset", cases = 200)]
    fn unset(#[within(0..100)] n: u8) -> u32;

    #[differential(|text: &str| text.len() as u32, c = "failing.c:magic", cases = 1000)]
    fn magic(text: &str) -> u32;

    let [unset, magic] = run_each([unset_suite(), magic_suite()]);
    unset.finds(&["divergence differential(10)"]);
    magic
        .finds(&["divergence differential(\"open-sesame\")"])
        .says("skipped: a C string can't hold a NUL");
}
