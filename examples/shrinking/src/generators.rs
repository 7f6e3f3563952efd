//! The challenge again, with generators whose structure oracle is not told.

pub use bytes::problems as from_bytes;
pub use strategies::problems as from_strategies;

mod bytes {
    use oracle_core::prelude::*;

    use crate::Problem;
    use crate::challenge::{DISTINCT, NESTED, REVERSE, UNION, bound5_problem};
    use crate::rules::*;

    pub fn problems() -> Vec<Problem> {
        vec![
            Problem::new("reverse", reverse_suite(), REVERSE),
            Problem::new("lengthlist", lengthlist_suite(), &["[900]"]),
            bound5_problem(bound5_suite()),
            Problem::new("large union", large_union_suite(), UNION),
            Problem::new("deletion", deletion_suite(), &["([0, 0], 0)"]),
            Problem::new("distinct", distinct_suite(), DISTINCT),
            Problem::new("nested lists", nested_lists_suite(), NESTED),
            Problem::new("coupling", coupling_suite(), &["[1, 0]"]),
        ]
    }

    fn counted(u: &mut Unstructured) -> arbitrary::Result<Vec<u32>> {
        (0..u.int_in_range(1..=100)?).map(|_| u.int_in_range(0..=1000)).collect()
    }

    fn indexed(u: &mut Unstructured) -> arbitrary::Result<(Vec<i32>, usize)> {
        let length = u.int_in_range(1..=20)?;
        let items = (0..length).map(|_| u.int_in_range(-100..=100)).collect::<Result<_, _>>()?;
        Ok((items, u.choose_index(length)?))
    }

    fn indices(u: &mut Unstructured) -> arbitrary::Result<Vec<usize>> {
        let length = u.int_in_range(1..=11)?;
        (0..length).map(|_| u.choose_index(length)).collect()
    }

    #[invariant]
    fn reverse(#[with(|u| u.arbitrary::<Vec<i32>>())] items: &[i32]) -> bool {
        is_palindrome(items)
    }

    #[invariant]
    fn lengthlist(#[with(counted)] items: &[u32]) -> bool {
        all_under_900(items)
    }

    #[invariant]
    fn bound5(#[with(|u| u.arbitrary::<[Vec<i16>; 5]>())] lists: &[Vec<i16>; 5]) -> bool {
        five_sums_stay_bounded(lists)
    }

    #[invariant]
    fn large_union(#[with(|u| u.arbitrary::<Vec<Vec<i32>>>())] lists: &[Vec<i32>]) -> bool {
        count_distinct(lists.iter().flatten()) < 5
    }

    #[invariant]
    fn deletion(#[with(indexed)] input: &(Vec<i32>, usize)) -> bool {
        occurs_once(&input.0, input.1)
    }

    #[invariant]
    fn distinct(#[with(|u| u.arbitrary::<Vec<i32>>())] items: &[i32]) -> bool {
        count_distinct(items) < 3
    }

    #[invariant]
    fn nested_lists(#[with(|u| u.arbitrary::<Vec<Vec<i32>>>())] lists: &[Vec<i32>]) -> bool {
        at_most_ten_items(lists)
    }

    #[invariant]
    fn coupling(#[with(indices)] items: &[usize]) -> bool {
        no_two_point_at_each_other(items)
    }
}

mod strategies {
    use oracle_core::prelude::prop::collection::vec;
    use oracle_core::prelude::*;

    use crate::Problem;
    use crate::challenge::{CALCULATOR, DISTINCT, NESTED, REVERSE, UNION, bound5_problem};
    use crate::rules::*;

    pub fn problems() -> Vec<Problem> {
        vec![
            Problem::new("reverse", reverse_suite(), REVERSE),
            Problem::new("lengthlist", lengthlist_suite(), &["[900]"]),
            bound5_problem(bound5_suite()),
            Problem::new("large union", large_union_suite(), UNION),
            Problem::new("calculator", calculator_suite(), CALCULATOR),
            Problem::new("deletion", deletion_suite(), &["([0, 0], 0)"]),
            Problem::new("distinct", distinct_suite(), DISTINCT),
            Problem::new("nested lists", nested_lists_suite(), NESTED),
            Problem::new("coupling", coupling_suite(), &["[1, 0]"]),
        ]
    }

    fn ints() -> impl Strategy<Value = Vec<i32>> {
        vec(any::<i32>(), 0..20)
    }

    fn counted() -> impl Strategy<Value = Vec<u32>> {
        (1..=100_usize).prop_flat_map(|length| vec(0..=1000_u32, length))
    }

    fn five() -> impl Strategy<Value = [Vec<i16>; 5]> {
        prop::array::uniform5(vec(any::<i16>(), 0..10))
    }

    fn exprs() -> impl Strategy<Value = Expr> {
        (-10..=10).prop_map(Expr::Int).prop_recursive(5, 32, 2, |inner| {
            let pair = (inner.clone().prop_map(Box::new), inner.prop_map(Box::new));
            prop_oneof![
                pair.clone().prop_map(|(a, b)| Expr::Add(a, b)),
                pair.prop_map(|(a, b)| Expr::Div(a, b)),
            ]
        })
    }

    fn indexed() -> impl Strategy<Value = (Vec<i32>, usize)> {
        (1..=20_usize).prop_flat_map(|length| (vec(-100..=100, length), 0..length))
    }

    fn indices() -> impl Strategy<Value = Vec<usize>> {
        (1..=11_usize).prop_flat_map(|length| vec(0..length, length))
    }

    #[invariant]
    fn reverse(
        #[strategy(ints())]
        #[editable]
        items: &[i32],
    ) -> bool {
        is_palindrome(items)
    }

    #[invariant]
    fn lengthlist(
        #[strategy(counted())]
        #[editable]
        items: &[u32],
    ) -> bool {
        all_under_900(items)
    }

    #[invariant]
    fn bound5(
        #[strategy(five())]
        #[editable]
        lists: &[Vec<i16>; 5],
    ) -> bool {
        five_sums_stay_bounded(lists)
    }

    #[invariant]
    fn large_union(
        #[strategy(vec(ints(), 0..10))]
        #[editable]
        lists: &[Vec<i32>],
    ) -> bool {
        count_distinct(lists.iter().flatten()) < 5
    }

    #[invariant]
    fn calculator(
        #[strategy(exprs())]
        #[editable]
        expr: &Expr,
    ) -> bool {
        expr.evaluates()
    }

    #[invariant]
    fn deletion(
        #[strategy(indexed())]
        #[editable]
        input: &(Vec<i32>, usize),
    ) -> bool {
        occurs_once(&input.0, input.1)
    }

    #[invariant]
    fn distinct(
        #[strategy(ints())]
        #[editable]
        items: &[i32],
    ) -> bool {
        count_distinct(items) < 3
    }

    #[invariant]
    fn nested_lists(
        #[strategy(vec(ints(), 0..10))]
        #[editable]
        lists: &[Vec<i32>],
    ) -> bool {
        at_most_ten_items(lists)
    }

    #[invariant]
    fn coupling(
        #[strategy(indices())]
        #[editable]
        items: &[usize],
    ) -> bool {
        no_two_point_at_each_other(items)
    }
}
