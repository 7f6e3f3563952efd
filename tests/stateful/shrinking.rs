//! What sequences reach, and that they shrink to the fewest calls and the simplest arguments.

use std::collections::BTreeSet;

use oracle_core::Suite;
use oracle_core::prelude::*;

use crate::findings;

#[track_caller]
fn on_every_seed(suite: &Suite, calls: &str) {
    for seed in 0..5 {
        assert_eq!(
            findings(&suite.clone().seed(seed)),
            [format!("divergence {calls}")],
            "seed {seed}"
        );
    }
}

/// A set of `$key`, beside one whose `contains` is wrong when `$is_wrong` holds of it and the key.
macro_rules! set {
    ($(#[$attribute:meta])* $key:ty, $is_wrong:expr) => {{
        #[differential(|| (BTreeSet::new(), false), || (BTreeSet::new(), true), cases = 200)]
        trait Set {
            fn insert(&mut self, $(#[$attribute])* key: $key);
            fn clear(&mut self);
            fn remove(&mut self, $(#[$attribute])* gone: $key) -> bool;
            fn contains(&self, $(#[$attribute])* wanted: $key) -> bool;
        }

        impl Set for (BTreeSet<$key>, bool) {
            fn insert(&mut self, key: $key) {
                self.0.insert(key);
            }
            fn clear(&mut self) {
                self.0.clear();
            }
            fn remove(&mut self, gone: $key) -> bool {
                self.0.remove(&gone)
            }
            fn contains(&self, wanted: $key) -> bool {
                let is_wrong: fn(&BTreeSet<$key>, &$key) -> bool = $is_wrong;
                self.0.contains(&wanted) != (self.1 && is_wrong(&self.0, &wanted))
            }
        }
        set_suite()
    }};
}

#[test]
fn one_call_is_reported_where_one_is_enough() {
    on_every_seed(&set!(u32, |_, key| *key > 1_000), "[contains(1001)]");
}

#[test]
fn arguments_of_other_methods_are_reused_and_neighboured() {
    let same = set!(
        #[matching("[a-z]{8}")]
        String,
        |set, key| set.contains(key)
    );
    on_every_seed(&same, r#"[insert("aaaaaaaa"), contains("aaaaaaaa")]"#);
    let next = set!(
        #[within(1 << 40..)]
        u64,
        |set, key| set.contains(&(key - 1))
    );
    on_every_seed(&next, "[insert(1099511627776), contains(1099511627777)]");
}

#[test]
fn some_mixes_of_methods_fill_what_an_even_one_would_clear() {
    let report = set!(u16, |set, _| set.len() >= 30).cases(2_000).run();
    let [finding] = report.findings() else { panic!("{report}") };
    let calls = finding.inputs()[0];
    assert_eq!((calls.matches("insert").count(), calls.matches('(').count()), (30, 31), "{calls}");
}

#[test]
fn strategies_and_derived_types_shrink_inside_a_sequence() {
    let by_strategy = set!(
        #[strategy(10..500)]
        u32,
        |set, key| *key > 99 && set.last() > Some(&299)
    );
    on_every_seed(&by_strategy, "[insert(300), contains(100)]");

    #[derive(Arbitrary, Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
    struct Key(u16, bool);
    let derived = set!(Key, |set, key| key.1 && set.iter().any(|known| known.0 > 9));
    on_every_seed(&derived, "[insert(Key(10, false)), contains(Key(0, true))]");
}

#[test]
fn the_findings_are_the_same_on_any_number_of_threads() {
    let suite = set!(u16, |set, key| set.len() > 5 && set.contains(key));
    let [one, many] = [1, 8].map(|threads| suite.clone().threads(threads).run().to_string());
    assert!(one == many && one.contains("divergence"), "{one}\n{many}");
}

#[test]
fn a_long_sequence_loses_the_calls_that_change_nothing_and_prints_as_a_loop() {
    #[differential(|| (BTreeSet::new(), 400), || (BTreeSet::new(), 9999), cases = 30, steps = 2000)]
    trait Bounded {
        fn insert(&mut self, key: u32, value: u8);
        fn contains(&self, key: u32) -> bool;
        fn is_full(&self) -> bool;
    }

    impl Bounded for (BTreeSet<u32>, usize) {
        fn insert(&mut self, key: u32, _: u8) {
            self.0.insert(key);
        }
        fn contains(&self, key: u32) -> bool {
            self.0.contains(&key)
        }
        fn is_full(&self) -> bool {
            self.0.len() >= self.1
        }
    }

    let report = bounded_suite().run();
    let ([finding], text) = (report.findings(), report.to_string()) else { panic!("{report}") };
    assert!(text.contains("for i in 0..=399 { state.insert(i, 0); }"), "{text}");
    assert_eq!(finding.inputs()[0].matches('(').count(), 401);
    assert!(finding.case() < Some(30) && finding.shrink_evaluations() < 500, "{text}");
    // The JSON has every call, in the input and in the script.
    assert!(report.to_json().matches("insert(200, 0)").count() >= 2);
}
