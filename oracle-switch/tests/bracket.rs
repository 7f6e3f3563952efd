//! The control side, against calls such as rewritten code makes.

use std::hint::black_box;
use std::panic::{self, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use oracle_switch::site::{self, Op, tried};
use oracle_switch::{INAPPLICABLE, Mode, Spent, arm, disarm, take_reached};

const PROBE: u64 = 0x1238;

/// The switch is process-wide.
fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn traced(call: impl FnOnce()) -> Vec<u64> {
    arm(Mode::Trace, u64::MAX);
    call();
    disarm();
    let mut reached = Vec::new();
    take_reached(&mut reached);
    reached
}

#[test]
fn a_mutant_is_active_at_its_site_on_every_thread_until_disarmed() {
    let _alone = alone();
    arm(Mode::Mutant(PROBE + 2), 0);
    assert_eq!(thread::spawn(|| site::on(PROBE)).join().unwrap(), 2);
    assert_eq!([site::on(PROBE + 8), site::on(PROBE + (1 << 40))], [0, 0]);
    disarm();
    assert_eq!(site::on(PROBE), 0);
}

#[test]
fn an_unwrap_in_the_place_of_a_question_mark_panics_in_the_users_file() {
    static FILE: Mutex<String> = Mutex::new(String::new());
    let (_alone, usual) = (alone(), panic::take_hook());
    panic::set_hook(Box::new(|it| *FILE.lock().unwrap() = it.location().unwrap().file().into()));
    arm(Mode::Mutant(PROBE + 1), 0);
    let result = catch_unwind(|| tried(PROBE, None::<u8>));
    disarm();
    panic::set_hook(usual);
    assert!(result.is_err());
    assert_eq!(*FILE.lock().unwrap(), file!());
}

#[test]
fn each_probe_is_reported_once_even_when_two_share_a_slot() {
    let _alone = alone();
    let rival = PROBE + (1 << 40);
    let reached = traced(|| [PROBE, rival, PROBE, rival].into_iter().for_each(site::enter));
    assert_eq!(reached, [PROBE, rival]);
    site::enter(PROBE);
    assert_eq!(traced(|| site::enter(rival)), [rival]);
}

#[test]
fn a_mutant_does_not_apply_to_other_types() {
    let _alone = alone();
    let reached = traced(|| {
        site::on_binary(PROBE, &String::new(), &"");
        site::on_binary(PROBE, &&1u8, &1u8);
        site::returns::<std::fs::File>().wants_default(PROBE + 8);
    });
    assert_eq!(reached, [PROBE | INAPPLICABLE, PROBE, (PROBE + 8) | INAPPLICABLE]);

    arm(Mode::Mutant(PROBE + 1), 0);
    assert_eq!((site::range_end(PROBE, 'a'), site::range_end(PROBE, 7u8)), ('a', 8));
    disarm();
}

#[test]
fn operators_overflow_as_in_a_debug_build() {
    let apply =
        |op, right: u8| catch_unwind(|| site::binary::<_, _, u8>(1, op, op, 4u8, right)).ok();
    assert_eq!([apply(Op::Sub, 4), apply(Op::Shl, 7)], [Some(0), Some(0)]);
    assert_eq!([apply(Op::Div, 0)], [None]);
    if cfg!(debug_assertions) {
        assert_eq!([apply(Op::Sub, 5), apply(Op::Shl, 8)], [None, None]);
    }
}

#[test]
fn fuel_ends_a_call_only_when_it_runs_out() {
    let _alone = alone();
    let spend = |iterations| {
        arm(Mode::Original, 10);
        let finished = catch_unwind(|| (0..iterations).for_each(|_| site::burn())).is_ok();
        (finished, disarm())
    };
    assert_eq!(spend(11), (false, Spent { fuel: 10, ran_dry: true }));
    assert_eq!(spend(10), (true, Spent { fuel: 10, ran_dry: false }));
    site::burn();
    assert!(!disarm().ran_dry);
}

#[test]
fn endless_recursion_unwinds_through_destructors_that_burn_fuel() {
    struct Burns;
    impl Drop for Burns {
        fn drop(&mut self) {
            site::enter(PROBE);
        }
    }
    fn descend(levels: u64) {
        site::enter(PROBE);
        let _guard = (Burns, black_box([0u8; 1024]));
        if levels > 0 {
            descend(levels - 1);
        }
    }
    let _alone = alone();
    let ran_dry = |levels| {
        let call = move || {
            arm(Mode::Original, u64::MAX);
            let finished = catch_unwind(|| descend(levels)).is_ok();
            (finished, disarm().ran_dry)
        };
        thread::Builder::new().stack_size(32 << 20).spawn(call).unwrap().join().unwrap()
    };
    assert_eq!(ran_dry(100), (true, false));
    assert_eq!(ran_dry(u64::MAX), (false, true));
}

#[test]
fn state_is_marked_only_by_a_function_of_it_that_runs_under_a_mutant() {
    let _alone = alone();
    let (stateful, other) = (0x7770, 0x7770 + (1 << 40));
    oracle_switch::watch_state(vec![stateful]);
    let marks = |mode, probe| {
        arm(mode, u64::MAX);
        site::enter(probe);
        disarm();
        site::enter(stateful);
        oracle_switch::is_state_marked()
    };
    assert!(!marks(Mode::Original, stateful) && !marks(Mode::Mutant(PROBE + 1), other));
    assert!(marks(Mode::Mutant(PROBE + 1), stateful));
}
