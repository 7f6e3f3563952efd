//! Whether two transcripts of a program say the same.

use std::collections::HashSet;

use oracle_core::__cli::sort_unordered;
use oracle_driver::wire::{NO_OBSERVER, Status, Step};

use super::program::Program;
use super::runner::{Side, Transcript};
use crate::diff::calls::{Plan, Role};

/// How far apart two floats may be, as a share of the larger, for it to be their last digits.
const ROUNDING_F64: f64 = 1e-12;
const ROUNDING_F32: f64 = 1e-5;

/// With no number above this, a program that the old version does not finish is taken never to end.
const SMALL: u128 = 20;

/// The search goes on for a graver difference than the one that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gravity {
    /// In the last digits of floats.
    Rounding,
    /// In how both versions reject an input.
    Error,
    Result,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mismatch {
    /// The statement, or after the last, the end of the program.
    pub at: usize,
    /// The call whose text differs, if it is not the statement's own.
    pub observer: Option<usize>,
    pub gravity: Gravity,
    /// The version that reached a limit, which is a difference only if it reaches a far higher one too.
    pub exhausted: Option<usize>,
    /// So there is a result to assert.
    pub has_old_returned: bool,
}

pub struct Judge<'a> {
    pub plan: &'a Plan<'a>,
    /// The calls whose texts come in another order each time, as a hash table's do.
    pub unordered: HashSet<usize>,
}

pub fn is_exhaustion(status: Status) -> bool {
    matches!(status, Status::OutOfFuel | Status::OutOfTime | Status::OutOfMemory)
}

/// What a version's own folders are called is no difference.
pub fn without_paths(text: &str, side: &Side) -> String {
    let text = side
        .paths
        .iter()
        .fold(text.to_owned(), |text, (path, stand_in)| text.replace(path, stand_in));
    // A dependency's file is named from its package on.
    let rest = text
        .strip_prefix("panicked at ")
        .and_then(|it| it.split_once("/registry/src/")?.1.split_once('/'));
    let in_std = || text.strip_prefix("panicked at /rustc/")?.split_once('/');
    rest.or_else(in_std).map(|(_, rest)| format!("panicked at {rest}")).unwrap_or(text)
}

impl Judge<'_> {
    /// How many steps were compared, and how the next differs, if it does.
    pub fn judge(
        &self,
        program: &Program,
        [old, new]: &[Transcript; 2],
        sides: &[Side; 2],
    ) -> (usize, Option<Mismatch>) {
        let mut rounding = None;
        for (at, ((a, printed_a), (b, printed_b))) in old.steps.iter().zip(&new.steps).enumerate() {
            let is_error =
                |it: &Step| it.status == Status::Returned && it.texts[0].1.starts_with("Err(");
            let gravity = if is_error(a) && is_error(b) { Gravity::Error } else { Gravity::Result };
            let has_old_returned = a.status == Status::Returned;
            let mismatch =
                Mismatch { at, observer: None, gravity, exhausted: None, has_old_returned };
            let differs = |observer| (at, Some(Mismatch { observer, ..mismatch }));
            match (is_exhaustion(a.status), is_exhaustion(b.status)) {
                (true, is_too) if is_too || !program.is_small(self.plan, SMALL) => {
                    return (at, None);
                }
                (false, false) => {}
                (is_old, _) => {
                    return (
                        at,
                        Some(Mismatch { exhausted: Some(usize::from(!is_old)), ..mismatch }),
                    );
                }
            }
            let is_same = |a: &str, b: &str| {
                a == b || without_paths(a, &sides[0]) == without_paths(b, &sides[1])
            };
            match (a.status, b.status) {
                (Status::Died, Status::Died) => return (at, None),
                (Status::Panicked, Status::Panicked) | (Status::PassedOver, Status::PassedOver) => {
                    continue;
                }
                (Status::Returned, Status::Returned) if is_same(printed_a, printed_b) => {}
                _ => return differs(None),
            }
            if a.texts == b.texts {
                continue;
            }
            for ((observer, a), (other, b)) in
                a.texts.iter().zip(&b.texts).filter(|(a, b)| !is_same(&a.1, &b.1) || a.0 != b.0)
            {
                let observer = Some(*observer).filter(|&it| it != NO_OBSERVER);
                let Some(call) = observer.or(program.0.get(at).map(|it| it.call)) else {
                    return differs(None);
                };
                let is_debug = self.plan.calls[call].role == Role::Debug;
                let [a, b] =
                    [a, b].map(|text| comparable(text, is_debug, self.unordered.contains(&call)));
                let bound = if self.plan.calls[call].has_f32 { ROUNDING_F32 } else { ROUNDING_F64 };
                if observer.is_some_and(|it| it != *other)
                    || (a != b && !is_rounding(&a, &b, bound))
                {
                    return differs(observer);
                }
                rounding = rounding.or((a != b).then_some(Mismatch {
                    observer,
                    gravity: Gravity::Rounding,
                    ..mismatch
                }));
            }
            // What follows starts from other values.
            if rounding.is_some() {
                return (at + 1, rounding);
            }
        }
        (old.steps.len().min(new.steps.len()), None)
    }
}

/// The text of that observer, or else the step's own.
pub fn text_of<'a>(step: &'a Step, other: &Step, observer: Option<usize>) -> &'a str {
    let is_it = |&(at, it): &(usize, &(usize, String))| {
        Some(it.0) == observer && other.texts.get(at) != Some(it)
    };
    step.texts
        .iter()
        .enumerate()
        .find(is_it)
        .map(|it| it.1)
        .or(step.texts.first())
        .map_or("", |it| &it.1)
}

/// Without addresses, and the order of maps. In `Debug` text, without the names of fields too.
pub fn comparable(text: &str, is_debug: bool, is_unordered: bool) -> String {
    let (mut kept, mut is_quoted, mut is_escaped) = (String::new(), false, false);
    let mut words = text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').peekable();
    while let Some(word) = words.next() {
        let is_name = word.ends_with(':')
            && word.starts_with(char::is_lowercase)
            && words.peek() == Some(&" ");
        let digits = word
            .strip_prefix("0x")
            .map_or(0, |it| it.bytes().take_while(u8::is_ascii_hexdigit).count());
        match (is_quoted, digits) {
            (false, 12) => kept += &word[14..],
            (false, _) if is_debug && is_name => {}
            _ => kept += word,
        }
        is_quoted ^= word.ends_with('"') && !(is_escaped && word.len() == 1);
        is_escaped = word.ends_with('\\') && !(is_escaped && word.len() == 1);
    }
    let mut letters: Vec<_> = sort_unordered(&kept).chars().collect();
    if is_unordered {
        letters.sort_unstable();
    }
    letters.into_iter().collect()
}

/// The bound is relative, so that a tiny value that has doubled is a real difference.
fn is_rounding(old: &str, new: &str, bound: f64) -> bool {
    let is_in_number = |c: &u8| c.is_ascii_digit() || b".e-".contains(c);
    let [old, new] = [old, new].map(|it| {
        it.as_bytes().chunk_by(|a, b| is_in_number(a) == is_in_number(b)).collect::<Vec<_>>()
    });
    let float = |text: &[u8]| {
        str::from_utf8(text).ok().filter(|it| it.contains(['.', 'e']))?.parse::<f64>().ok()
    };
    let is_near = |(a, b): (f64, f64)| {
        a != b && (a - b).is_finite() && (a - b).abs() <= bound * a.abs().max(b.abs())
    };
    old.len() == new.len()
        && old.iter().zip(&new).all(|(a, b)| a == b || float(a).zip(float(b)).is_some_and(is_near))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_private_name_or_an_address_is_no_difference_and_a_string_that_looks_like_one_is() {
        let is_same = |a, b| comparable(a, true, false) == comparable(b, true, false);
        assert!(is_same(
            r#"S { a: "\\", p: 0x7f0000000001 }"#,
            r#"S { b: "\\", q: 0x7f0000000002 }"#
        ));
        assert!(
            !is_same(r#"S { a: "\" x: 1" }"#, r#"S { a: "\" y: 1" }"#)
                && !is_same("S { a: 1 }", "S { a: 2 }")
        );
    }

    #[test]
    fn only_the_last_digits_of_floats_are_rounding() {
        assert!(is_rounding("Some(0.30000000000000004)", "Some(0.3)", ROUNDING_F64));
        for (old, new) in
            [("1e-300", "2e-300"), ("1000000000000001", "1000000000000000"), ("0.0", "-0.0")]
        {
            assert!(!is_rounding(old, new, ROUNDING_F64), "{old}");
        }
    }
}
