//! A default run reaches inputs that chance alone never would, and stays inside the domain.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::net::IpAddr;
use std::num::{NonZeroI8, Wrapping};
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use oracle_core::FindingKind;
use oracle_core::prelude::*;

/// For each line, a test that some input of each of a few runs meets the condition.
macro_rules! reaches {
    ($($name:ident($($arguments:tt)*) $condition:expr;)*) => {$(
        mod $name {
            use super::*;

            #[invariant]
            #[ignore = "fails by design"]
            fn never($($arguments)*) -> bool {
                let is_met = $condition;
                !is_met
            }

            #[test]
            fn is_reached() {
                for seed in 0..3 {
                    let report = never_suite().seed(seed).run();
                    let kinds = Vec::from_iter(report.findings().iter().map(|found| found.kind()));
                    assert_eq!(kinds, [FindingKind::Invariant], "seed {seed}: {report}");
                    // A later case would be a learned one, which has this file's literals.
                    assert!(report.findings()[0].case() < Some(report.cases()), "{report}");
                }
            }
        }
    )*};
}

#[derive(Arbitrary, Debug)]
#[allow(dead_code, reason = "the other variants are there to be passed over")]
enum Request {
    Ping,
    Get(String),
    Put(String, u16),
    Scale { by: f32 },
    Seek(u64),
}

#[derive(Arbitrary, Debug)]
struct Samples(Vec<u16>);

fn rises<T: PartialOrd>(items: &[T], least: usize) -> bool {
    items.len() >= least && items.is_sorted_by(|a, b| a < b)
}

reaches! {
    rising_integers(items: &[u32]) rises(items, 12);
    rising_floats(items: &[f64]) rises(items, 12);
    rising_in_a_range(#[within(-50..50)] items: &[i8]) rises(items, 12);
    rising_in_a_struct(samples: &Samples) rises(&samples.0, 10);
    falling_pairs(items: &[(i64, bool)]) items.len() > 10 && items.is_sorted_by(|a, b| a.0 > b.0);
    a_long_run_of_text(text: &str) text.as_bytes().chunk_by(u8::eq).any(|run| run.len() > 255);
    a_page_in_a_later_argument(key: &[u8], data: &[u8]) key.len() < 4096 && data.len() == 4096;
    a_round_length(#[len(..=5000)] bytes: &[u8]) bytes.len() == 1000;
    a_number_equal_to_a_length(bytes: &[u8], n: usize) bytes.len() > 20 && n == bytes.len();
    a_power_of_ten_in_a_variant(request: &Request) matches!(request, Request::Seek(1_000_000));
    a_power_of_two_in_a_variant(request: &Request) matches!(request, Request::Seek(0x1_0000_0000));
    a_round_number_after_another(
        #[within(1..5)] least: u32,
        #[with(|u| u.int_in_range(least..=2_000_000))] n: u32
    ) n == 1000 && least > 0;
    a_spelt_number(#[matching("[0-9]{1,12}")] text: &str) text == "4294967296";
    a_spelt_number_with_no_zero_first(#[matching("0|[1-9][0-9]*")] text: &str) text == "65536";
    just_under_a_half(x: f64) x == 0.5_f64.next_down();
    round_seconds(time: Duration) time.as_secs() == 1000;
    a_millisecond(time: Duration) time == Duration::from_millis(1);
    nearly_a_second(time: Duration) time.subsec_nanos() == 999_999_999;
    a_loopback_address(address: IpAddr) address.is_ipv4() && address.is_loopback();
    a_round_range(range: Range<u32>) range.end == 1000 && range.start < 10;
    a_round_wrapped_number(n: Wrapping<u64>) n.0 == 1000;
    equal_texts_behind_pointers(a: Cow<'static, str>, b: Rc<str>) a.len() > 3 && *a == *b;
}

#[invariant]
fn maps_and_sets_keep_their_lengths(
    #[len(3..6)] map: &HashMap<u8, bool>,
    #[len(8)]
    #[within(1..10)]
    set: &BTreeSet<u8>,
) -> bool {
    (3..6).contains(&map.len()) && set.len() == 8 && set.iter().all(|n| (1..10).contains(n))
}

#[invariant]
fn items_keep_their_range(
    #[within(-3..3)] queue: &VecDeque<i32>,
    #[within('x'..='z')] set: &HashSet<char>,
) -> bool {
    queue.iter().all(|n| (-3..3).contains(n)) && set.iter().all(|c| ('x'..='z').contains(c))
}

#[invariant]
fn bytes_and_numerals_keep_their_pattern(
    #[matching("[a-c]{2,}")] bytes: &[u8],
    #[matching("[2-9][0-9]{2,3}")] numeral: &str,
) -> bool {
    bytes.len() >= 2
        && bytes.iter().all(|byte| b"abc".contains(byte))
        && (3..=4).contains(&numeral.len())
        && numeral.parse().is_ok_and(|n: u32| n >= 200 && !numeral.starts_with(['0', '1']))
}

#[invariant]
fn a_range_is_in_order(range: Range<NonZeroI8>) -> bool {
    range.start <= range.end
}
