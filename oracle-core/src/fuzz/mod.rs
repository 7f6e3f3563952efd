//! A suite under libFuzzer, which supplies the inputs. They are evaluated as any others are. Shrinking
//! and saving are left to the suite's own test, which `cargo oracle` runs on what is found here.

mod campaign;
pub mod parsers;
mod seeds;
mod transcribe;

use std::cell::RefCell;
use std::io::{self, Write};
use std::sync::Arc;
use std::{panic, process};

use crate::call::case::{Case, Origin};
use crate::call::panic::quieten_this_thread;
use crate::compare::DOUBT;
use crate::engine::conclude::vacuity;
use crate::engine::evaluate::evidence::Evidence;
use crate::engine::evaluate::harness::Harness;
use crate::engine::evaluate::input_maker::{Input, InputMaker};
use crate::engine::search::admission::hidden_field;
use crate::engine::triage::{Counterexample, wording};
use crate::engine::watchdog::{STACK_SIZE, Worker};
use crate::generate::Rejection;
use crate::render::terminal;
use crate::report::Problem;
use crate::store::corpus;
use crate::suite::Suite;
use crate::suite::settings::Settings;
use crate::sys;
use crate::text::layout::escaped;
use campaign::Campaign;

/// Makes a [cargo-fuzz](https://rust-fuzz.github.io/book/cargo-fuzz.html) target of a suite.
///
/// The crate must be `#![no_main]` and depend on `libfuzzer-sys`. `cargo oracle fuzz` writes all of
/// this for you.
///
/// ```text
/// #![no_main]
///
/// oracle_core::fuzz_target!(my_crate::distance_suite());
/// ```
///
/// Under `cargo fuzz run`, the first finding is printed and ends the run, and
/// `cargo oracle replay ARTIFACT` shrinks and saves it. Inputs that are skipped or waived stay out
/// of the corpus. A `#[strategy]` argument gets no guidance from coverage: its bytes are a seed.
#[macro_export]
macro_rules! fuzz_target {
    ($suite:expr $(,)?) => {
        ::libfuzzer_sys::fuzz_target!(
            init: $crate::__fuzz::start($suite),
            |bytes: &[u8]| -> ::libfuzzer_sys::Corpus {
                if $crate::__fuzz::check(bytes) {
                    ::libfuzzer_sys::Corpus::Keep
                } else {
                    ::libfuzzer_sys::Corpus::Reject
                }
            }
        );
    };
}

struct FuzzTarget {
    maker: InputMaker<'static>,
    inputs: Input<'static>,
    origin: Origin,
    /// Absent under plain `cargo fuzz run`.
    campaign: Option<Campaign>,
}

thread_local! {
    /// libFuzzer starts and calls a target on one thread.
    static TARGET: RefCell<Option<FuzzTarget>> = const { RefCell::new(None) };
}

/// Readies this thread to check inputs.
pub fn start(mut suite: Suite) {
    let orders = Campaign::orders();
    if let Some(orders) = &orders {
        (suite.outline.id, suite.outline.root) = (orders.suite.clone(), orders.root.clone().into());
    }
    let (settings, mut problems) = Settings::resolve(&suite.outline);
    problems.extend(vacuity::of_suite(&suite.outline));
    problems.first().inspect(|problem| give_up(problem));
    // libfuzzer-sys's hook aborts before a panic can be caught. One that escapes still aborts.
    drop(panic::take_hook());
    quieten_this_thread(&Arc::default());
    sys::fuzzing::ready_stack(STACK_SIZE);
    let harness: &Harness = Box::leak(Box::new(Harness::new(&suite, &settings)));
    if let Some(bridge) = &harness.bridge {
        bridge.connect();
        // Every call is single here, so a lost worker needs no second search.
        bridge.incidents().starts_over();
    }
    harness.halting_problem().inspect(|problem| give_up(problem));
    let mut maker = InputMaker::new(harness, Box::leak(Box::new(Worker::unwatched())));
    let campaign = orders.map(|orders| Campaign::join(&mut maker, &settings, orders));
    let origin = Origin::Fuzzed("the fuzzer's input".into());
    TARGET.set(Some(FuzzTarget { maker, inputs: harness.subject.inputs(), origin, campaign }));
}

/// Evaluates one input, and says whether it belongs in the corpus.
pub fn check(bytes: &[u8]) -> bool {
    TARGET.with_borrow_mut(|target| {
        let target = target.as_mut().expect("libFuzzer starts a target before it calls it");
        let was_checked = target.evaluate(bytes);
        target.inputs.clear();
        target.maker.harness.halting_problem().inspect(|problem| give_up(problem));
        if let Some(campaign) = &target.campaign {
            campaign.count(was_checked);
        }
        was_checked
    })
}

impl FuzzTarget {
    fn evaluate(&mut self, bytes: &[u8]) -> bool {
        let harness = self.maker.harness;
        let recipe = corpus::recipe(bytes, harness.outline.arguments.len());
        let case = Case { index: 0, origin: self.origin.clone(), recipe };
        match (self.maker.draw(&mut *self.inputs, &case.recipe, false), &mut self.campaign) {
            (Ok(_), _) => {}
            (Err(Rejection::Skipped(_)), _) => return false,
            (Err(Rejection::Broken(_)), Some(campaign)) => {
                campaign.note_unknown("generator", bytes);
                return false;
            }
            (Err(Rejection::Broken(why)), None) => {
                crash(&escaped(&format!("unknown: an input could not be made: {why}\n")))
            }
        }
        let mut evaluator = self.maker.evaluator(&*self.inputs);
        evaluator.evaluate_alone(&case, 0);
        if self.maker.is_excused(&evaluator, &case, &*self.inputs) {
            return false;
        }
        let doubt = DOUBT.take().filter(|_| harness.outline.compares());
        match (evaluator.last.faults.first(), &mut self.campaign) {
            (None, Some(campaign)) if doubt.is_some() => {
                campaign.note_unknown("hidden-field", bytes)
            }
            (None, _) => _ = doubt.inspect(|gap| give_up(&hidden_field(&harness.outline, gap))),
            (Some(_), Some(campaign)) => campaign.note(harness, &evaluator.last.faults, bytes),
            (Some(fault), None) => {
                let evidence = Evidence::gather(&self.maker, &evaluator, &case, (&*self.inputs, 0));
                let found = Counterexample::new(fault.key.clone(), case, evidence);
                crash(&terminal::unshrunk(&wording::finding(harness, &found)))
            }
        }
        evaluator.last.skipped.is_none() && !evaluator.last.waived
    }
}

/// Not as a report: libFuzzer scans the counters of all linked code after every input.
#[cold]
fn give_up(Problem { message, cure, .. }: &Problem) -> ! {
    say(&escaped(&format!("unknown: {message}\n  help     {cure}\n")));
    process::exit(3)
}

fn say(text: &str) {
    let _nowhere_else = io::stderr().write_all(text.as_bytes());
}

/// Has libFuzzer write the input to an artifact.
#[cold]
fn crash(what: &str) -> ! {
    say(&format!(
        "\n{what}  help     to shrink and save it, run `cargo oracle replay` on the artifact named below\n\n"
    ));
    process::abort()
}
