//! What crosses to C and back, and the signatures that are refused.

use oracle_core::prelude::*;

use crate::{COMPILERS, line_of, run, run_each, with_subjects};

#[derive(Arbitrary, Clone, Copy, Debug, PartialEq)]
enum Colour {
    Red,
    Green = 5,
    Blue,
}

#[derive(Arbitrary, Clone, Copy, Debug, PartialEq)]
struct Point {
    x: i32,
    y: f64,
}

#[derive(Arbitrary, Clone, Debug, PartialEq)]
struct Id(u16);

type Corners = [Point; 2];

#[derive(Arbitrary, Clone, Debug, PartialEq)]
struct Figure {
    id: Id,
    name: Option<String>,
    corners: Corners,
    tint: Colour,
    is_open: bool,
    tag: [u8; 3],
    path: Vec<Point>,
}

#[test]
fn every_kind_of_value_crosses() {
    #[differential(
        c = "values.c:mirror",
        c_flags = "-std=c99 -Wall -Werror -pedantic-errors",
        cases = 300
    )]
    fn mirror(
        wide: i64,
        size: usize,
        small: i8,
        ratio: f32,
        flag: bool,
        at: &Point,
        figure: Figure,
        #[matching("[a-zé]{0,9}")] text: &str,
        #[len(0..100)] bytes: &[u8],
        #[len(0..100)] items: Vec<i16>,
        key: &[u8; 4],
        #[len(80..90)] printed: &mut [u8],
        moved: &mut Point,
        flipped: &mut bool,
    ) -> Figure {
        let bytes = bytes.iter().chain([&key[0], &key[3]]).map(|&it| i32::from(it));
        let sum: i32 = bytes.chain(items.into_iter().map(i32::from)).sum();
        let line = format!("{wide} {size} {small} {} {} {sum}", u8::from(flag), text.len());
        printed.fill(0);
        printed[..line.len()].copy_from_slice(line.as_bytes());
        (*moved, *flipped) = (Point { x: at.x ^ moved.x, y: ratio.into() }, !*flipped);
        figure
    }

    #[differential(c = "values.c:spread", cases = 99)]
    fn spread(count: u8) -> Option<Vec<Point>> {
        (count > 0).then(|| (0..count.into()).map(|x| Point { x, y: 0.5 }).collect())
    }

    #[differential(c = "values.c:narrow", cases = 99)]
    fn narrow(#[len(200..300)] bytes: &[u8]) -> u32 {
        bytes.len() as u32
    }

    let package = with_subjects([mirror_suite(), spread_suite(), narrow_suite()]);
    COMPILERS.iter().for_each(|compiler| _ = run(&package, 0, compiler).passes());
    run(&package, 1, "gcc").passes();
    run(&package, 2, "gcc").passes().says("skipped: a length does not fit C's parameter");
}

#[test]
fn a_value_that_rust_has_no_room_for_is_a_finding() {
    #[differential(c = "values.c:after_comma", cases = 99)]
    fn after_comma(#[matching("[a,]{0,3}")] text: &str) -> String {
        text[text.find(',').unwrap_or(0)..].to_owned()
    }

    #[differential(|_| Colour::Blue, c = "values.c:next", cases = 99)]
    fn next(tint: Colour) -> Colour;

    let [after_comma, next] = run_each([after_comma_suite(), next_suite()]);
    after_comma
        .finds(&["panic values.c:after_comma(\"\")"])
        .says("gave a null pointer, which is no `String`");
    next.finds(&["panic values.c:next(Red)"]).says("gave 1, which is no `Colour`");
}

#[test]
fn cpp_is_called_too() {
    #[derive(Arbitrary, Clone, Debug)]
    struct Range {
        low: i32,
        high: i32,
    }
    #[differential(c = "classes.cpp:nth", cases = 99)]
    fn nth(items: &[i32], within: Range, #[within(0..=1)] end: u32) -> i32 {
        let found = if end == 0 { items.iter().min() } else { items.iter().max() };
        found.filter(|_| end == 0 || !items.is_empty()).map_or(0, |it| it ^ within.low)
    }

    let package = with_subjects([nth_suite()]);
    for compiler in COMPILERS {
        let run = run(&package, 0, compiler);
        run.exits(101).never_says("divergence").says("items  = []");
        run.says(&format!("aborted at {}", line_of(&package, "classes.cpp", "empty")));
    }
}

#[test]
fn a_signature_that_does_not_match_is_shown_beside_the_prototype() {
    #[derive(Arbitrary, Clone, Debug)]
    struct Pair {
        a: i32,
        b: u8,
    }
    #[differential(|_, _, _| 0, c = "f.c:f", cases = 1, allow(constant_output))]
    fn f(items: &[u16], pair: Pair, out: &mut f32) -> u32;

    let package = with_subjects([f_suite()]);
    let right = "struct pair { int a; unsigned char b; };\n\
        unsigned f(const unsigned short *items, int count, struct pair pair, float *out) { return 0; }";
    let wrong = [
        ("unsigned f", "int f", "the result must be an unsigned integer of 32 bits"),
        ("unsigned f", "unsigned long f", "the result must be an unsigned integer of 32 bits"),
        ("unsigned f", "float f", "the result must be an unsigned integer of 32 bits"),
        (
            "unsigned short",
            "short",
            "what `items` points at must be an unsigned integer of 16 bits",
        ),
        ("int count, ", "", "C must take 4 parameters, with a length after each slice"),
        ("int count", "double count", "`items` must be followed by an integer"),
        ("pair pair", "pair *pair", "`pair` must be a struct"),
        ("char b", "char c", "`pair` must have a field `b`"),
        ("char b", "char b, c", "`pair` must have no field that `Pair` lacks"),
        ("int a", "long a", "the field `a` of `Pair` must be a signed integer of 32 bits"),
        ("float *", "double *", "what `out` points at must be a `float`"),
        ("float *", "long ", "`out` must be a pointer"),
    ];
    // With clang, one in four will do.
    for (compiler, step) in [("gcc", 1), ("clang", 4)] {
        for (from, to, why) in wrong.into_iter().step_by(step) {
            package.write("f.c", right.replace(from, to));
            let run = run(&package, 0, compiler);
            run.is_unknown("worker")
                .says(why)
                .says("Rust: fn f(items: &[u16], pair: Pair, out: &mut f32) -> u32");
            assert!(to != "int f" || run.log.contains("C:    int f(const "), "{}", run.log);
        }
    }
}
