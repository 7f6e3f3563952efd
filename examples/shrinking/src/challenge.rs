//! The nine problems of the challenge, written the shortest way.

use oracle_core::prelude::*;

use crate::Problem;
use crate::rules::*;

pub const REVERSE: &[&str] = &["[0, 1]"];
pub const UNION: &[&str] = &["[[0, 1, -1, 2, -2]]"];
pub const CALCULATOR: &[&str] = &["Div(Int(0), Add(Int(0), Int(0)))"];
pub const DISTINCT: &[&str] = &["[0, 1, -1]", "[0, 1, 2]"];
pub const NESTED: &[&str] = &["[[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]]"];

/// `[-1]` and `[-32768]` in any two of five lists.
pub fn bound5_problem(suite: oracle_core::Suite) -> Problem {
    let places = (0..5).flat_map(|a| (0..5).map(move |b| (a, b))).filter(|(a, b)| a != b);
    let minima = places.map(|(a, b)| {
        let mut lists: [Vec<i16>; 5] = Default::default();
        (lists[a], lists[b]) = (vec![-1], vec![i16::MIN]);
        format!("{lists:?}")
    });
    Problem { name: "bound5", suite, minima: minima.collect() }
}

pub fn problems() -> Vec<Problem> {
    vec![
        Problem::new("reverse", reverse_suite(), REVERSE),
        Problem::new("lengthlist", lengthlist_suite(), &["1, [900]"]),
        bound5_problem(bound5_suite()),
        Problem::new("large union", large_union_suite(), UNION),
        Problem::new("calculator", calculator_suite(), CALCULATOR),
        Problem::new("deletion", deletion_suite(), &["[0, 0], 0"]),
        Problem::new("distinct", distinct_suite(), DISTINCT),
        Problem::new("nested lists", nested_lists_suite(), NESTED),
        Problem::new("coupling", coupling_suite(), &["[1, 0]"]),
    ]
}

#[invariant]
fn reverse(items: &[i32]) -> bool {
    is_palindrome(items)
}

#[invariant]
fn lengthlist(
    #[within(1..=100)] length: usize,
    #[len(length)]
    #[within(0..=1000)]
    items: &[u32],
) -> bool {
    items.len() == length && all_under_900(items)
}

#[invariant]
fn bound5(lists: &[Vec<i16>; 5]) -> bool {
    five_sums_stay_bounded(lists)
}

#[invariant]
fn large_union(lists: &[Vec<i32>]) -> bool {
    count_distinct(lists.iter().flatten()) < 5
}

#[invariant]
fn calculator(expr: &Expr) -> bool {
    expr.evaluates()
}

#[invariant]
fn deletion(#[within(-100..=100)] items: &[i32], #[within(0..items.len())] index: usize) -> bool {
    occurs_once(items, index)
}

#[invariant]
fn distinct(items: &[i32]) -> bool {
    count_distinct(items) < 3
}

#[invariant]
fn nested_lists(lists: &[Vec<i32>]) -> bool {
    at_most_ten_items(lists)
}

#[invariant]
fn coupling(#[within(0..=10)] items: &[usize]) -> bool {
    no_two_point_at_each_other(items)
}
