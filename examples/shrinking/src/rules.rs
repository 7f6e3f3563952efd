//! The properties of the public shrinking challenge, github.com/jlink/shrinking-challenge, apart
//! from how their inputs are made. Each is false of some input.

use std::collections::BTreeSet;

use oracle_core::prelude::*;
use oracle_core::skip;
use serde::{Deserialize, Serialize};

pub fn is_palindrome(items: &[i32]) -> bool {
    items.iter().eq(items.iter().rev())
}

pub fn all_under_900(items: &[u32]) -> bool {
    items.iter().all(|&item| item < 900)
}

pub fn five_sums_stay_bounded(lists: &[Vec<i16>; 5]) -> bool {
    let sum = |items: &[i16]| items.iter().fold(0, |sum: i16, &item| sum.wrapping_add(item));
    let sums = lists.each_ref().map(|list| sum(list));
    sums.iter().any(|&sum| sum >= 256) || sum(&sums) < 5 * 256
}

pub fn count_distinct<'a>(items: impl IntoIterator<Item = &'a i32>) -> usize {
    BTreeSet::from_iter(items).len()
}

pub fn at_most_ten_items(lists: &[Vec<i32>]) -> bool {
    lists.iter().flatten().count() <= 10
}

pub fn occurs_once(items: &[i32], index: usize) -> bool {
    let Some(chosen) = items.get(index) else { skip("not an index") };
    items.iter().filter(|item| *item == chosen).count() == 1
}

pub fn no_two_point_at_each_other(items: &[usize]) -> bool {
    if items.iter().any(|&item| item >= items.len()) {
        skip("not an index");
    }
    items.iter().enumerate().all(|(i, &j)| i == j || items[j] != i)
}

#[derive(Arbitrary, Clone, Debug, Deserialize, PartialEq, Serialize)]
pub enum Expr {
    Int(i32),
    Add(Box<Expr>, Box<Expr>),
    Div(Box<Expr>, Box<Expr>),
}

impl Expr {
    fn divides_by_literal_zero(&self) -> bool {
        match self {
            Expr::Int(_) => false,
            Expr::Div(_, by) if **by == Expr::Int(0) => true,
            Expr::Add(a, b) | Expr::Div(a, b) => {
                a.divides_by_literal_zero() || b.divides_by_literal_zero()
            }
        }
    }

    fn value(&self) -> Option<i32> {
        match self {
            Expr::Int(value) => Some(*value),
            Expr::Add(a, b) => Some(a.value()?.wrapping_add(b.value()?)),
            Expr::Div(a, b) => Some(a.value()?.wrapping_div(b.value().filter(|&by| by != 0)?)),
        }
    }

    pub fn evaluates(&self) -> bool {
        self.divides_by_literal_zero() || self.value().is_some()
    }
}
