//! Failures that no change to one value, or to one byte, keeps.

use std::time::Duration;

use oracle_core::prelude::*;

use crate::Problem;

pub fn problems() -> Vec<Problem> {
    let user = |id| format!(r#"User {{ id: {id}, name: "aaa" }}"#);
    let trees =
        ["Node(Leaf, 101, Node(Leaf, 101, Leaf))", "Node(Node(Leaf, 101, Leaf), 101, Leaf)"];
    vec![
        Problem::new("three close numbers", not_close_suite(), &["1001, 1001, 1002"]),
        Problem::new("a staircase", no_staircase_suite(), &["[1001, 1002, 1003]"]),
        Problem::new("equal neighbours in a tree", neighbours_differ_suite(), &trees),
        Problem::new("equal structs", users_differ_suite(), &[&[user(0), user(0)].join(", ")]),
        Problem::new("namesakes", no_namesakes_suite(), &[&[user(0), user(1)].join(", ")]),
        Problem::new("equal fields", renames_suite(), &[r#"Rename("aaa", "aaa")"#]),
        Problem::new("a number rounded down", block_is_small_suite(), &["1008"]),
        Problem::new("a number scaled up", price_is_low_suite(), &["70005"]),
        Problem::new("a duration", is_brief_suite(), &["1.5s"]),
        Problem::new("a tie", is_no_tie_suite(), &["2.5"]),
        Problem::new("adjacent floats", not_adjacent_suite(), &["3.0, 3.0000000000000004"]),
        Problem::new("floats that cancel", do_not_cancel_suite(), &["1001.0, -1001.0"]),
    ]
}

#[invariant]
fn not_close(a: i32, b: i32, c: i32) -> bool {
    a <= 1000 || a != b || a.checked_add(1) != Some(c)
}

#[invariant]
fn no_staircase(items: &[u32]) -> bool {
    let climbs = |run: &[u32]| run.windows(2).all(|two| two[0].checked_add(1) == Some(two[1]));
    !items.windows(3).any(|run| run[0] > 1000 && climbs(run))
}

#[derive(Arbitrary, Debug)]
enum Tree {
    Leaf,
    Node(Box<Tree>, i32, Box<Tree>),
}

impl Tree {
    fn values(&self) -> Vec<i32> {
        match self {
            Tree::Leaf => Vec::new(),
            Tree::Node(left, value, right) => {
                [left.values(), vec![*value], right.values()].concat()
            }
        }
    }
}

#[invariant]
fn neighbours_differ(tree: &Tree) -> bool {
    tree.values().windows(2).all(|two| two[0] != two[1] || two[0] <= 100)
}

#[derive(Arbitrary, Debug, PartialEq)]
struct User {
    id: u32,
    name: String,
}

fn is_short(name: &str) -> bool {
    name.chars().count() < 3
}

#[invariant]
fn users_differ(a: &User, b: &User) -> bool {
    a != b || is_short(&a.name)
}

#[invariant]
fn no_namesakes(a: &User, b: &User) -> bool {
    a.name != b.name || a.id == b.id || is_short(&a.name)
}

#[derive(Arbitrary, Debug)]
struct Rename(String, String);

#[invariant]
fn renames(rename: &Rename) -> bool {
    rename.0 != rename.1 || is_short(&rename.0)
}

#[invariant]
fn block_is_small(#[with(|u| Ok(u.arbitrary::<u32>()? & !7))] size: u32) -> bool {
    size <= 1000
}

#[invariant]
fn price_is_low(#[with(|u| Ok(5 * u64::from(u.arbitrary::<u32>()?)))] cents: u64) -> bool {
    cents <= 70_000
}

#[invariant]
fn is_brief(time: Duration) -> bool {
    time < Duration::from_millis(1500)
}

#[invariant]
fn is_no_tie(x: f64) -> bool {
    !(x > 2.0 && x.fract() == 0.5)
}

#[invariant]
fn not_adjacent(a: f64, b: f64) -> bool {
    !(a > 2.0 && a < 1e9 && a.next_up() == b)
}

#[invariant]
fn do_not_cancel(a: f64, b: f64) -> bool {
    !(a > 1000.0 && a + b == 0.0)
}
