//! What one mutant does to one case.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use oracle_switch::Mode;

use super::digest::{digest, digest_of_text};
use super::originals::Originals;
use super::trace::Table;
use crate::call::bracket::under;
use crate::call::case::Case;
use crate::engine::evaluate::evidence::describe;
use crate::engine::evaluate::fault::{self, Key, Split};
use crate::engine::evaluate::harness::Harness;
use crate::engine::evaluate::input_maker::InputMaker;
use crate::engine::evaluate::{Answer, Evaluator};
use crate::json::Json;
use crate::protocol::case::PackedCase;
use crate::protocol::child::{Launcher, Link, Prints};
use crate::protocol::mutants::MutantRequest;
use crate::protocol::request::{Request, RunSettings};
use crate::report::FindingKind;
use crate::suite::definition::InputBatch;
use crate::suite::outline::DIFFERENTIAL;
use crate::sync::locked;
use crate::text::canonical;

/// Counted in function entries and loop iterations, so it does not depend on the machine.
fn fuel_for(original: u64) -> u64 {
    original.saturating_mul(20).saturating_add(1_000)
}

/// What a mutant gets the first time that it runs out, and from then on if that was enough. One that
/// only takes a fast path away is slow, and not endless.
const SECOND_FUEL: u64 = 200_000;

/// An output in hash order is the same twice with even odds.
const STEADY_REPEATS: usize = 32;

#[derive(PartialEq)]
pub(super) enum Effect {
    Same,
    /// An output changed, and no check failed.
    Changed,
    /// An output differed, as it does with no mutant too.
    Unsteady,
    Crashed(String),
    /// At least one of these is a check.
    Caught(Vec<Sign>),
    /// The case is a finding with no mutant active.
    OriginalFails,
}

/// What a witness can show.
#[derive(Clone, PartialEq)]
pub(super) enum Sign {
    /// The check of this name fails.
    Check(String),
    Split(Split),
    Change,
}

impl Effect {
    pub fn signs(&self) -> &[Sign] {
        match self {
            Effect::Caught(signs) => signs,
            Effect::Changed => &[Sign::Change],
            _ => &[],
        }
    }
}

pub(super) struct Exam<'a> {
    pub effect: Effect,
    /// Holds the outputs under the mutant.
    pub evaluator: Evaluator<'a>,
    pub original: Vec<String>,
    /// What the original burned, if it passed.
    fuel: Option<u64>,
}

/// A case with no mutant active.
#[derive(Default, Json)]
pub(super) struct Original {
    texts: Vec<String>,
    /// `None` if it was too costly to finish, or is an accepted divergence.
    fuel: Option<u64>,
    fails: bool,
}

/// Another process, in which no mutant is ever active. Code that keeps state needs one, since what
/// a mutant put in a cache would outlast it here.
pub(super) struct Unmutated {
    launcher: Launcher,
    settings: RunSettings,
    link: Mutex<Option<Link>>,
}

impl Unmutated {
    pub fn new(launcher: Launcher, settings: RunSettings) -> Unmutated {
        Unmutated { launcher, settings, link: Mutex::new(None) }
    }

    fn original(&self, case: &Case, fuel: u64) -> Option<Original> {
        let request = MutantRequest::Original { case: PackedCase::of(case), fuel };
        let launch = || self.launcher.launch(&self.settings, Prints::Dropped).ok();
        let mut link = locked(&self.link).take().or_else(launch)?;
        let original = link.channel().ask(&Request::Mutants(request), &mut drop).ok()?;
        *locked(&self.link) = Some(link);
        original
    }
}

pub(super) struct Examiner {
    pub switch: u64,
    /// The implementations that run its code.
    pub sides: Vec<usize>,
    /// Set once the second amount has been tried.
    pub least_fuel: OnceLock<u64>,
    /// The most that a case of interest is known to burn with no mutant.
    pub most_fuel: AtomicU64,
    pub table: Arc<Table>,
    pub originals: Arc<Originals>,
    pub unmutated: Option<Arc<Unmutated>>,
}

impl Examiner {
    /// Runs a traced case under the mutant alone. `Changed` is only a suspicion, since a hash map
    /// prints in another order each time.
    pub fn glance(
        &self,
        maker: &InputMaker,
        harness: &Harness,
        case: &Case,
        input: &dyn InputBatch,
    ) -> Effect {
        let (fuel, digests) = self.table.baseline(case);
        self.most_fuel.fetch_max(fuel, Relaxed);
        self.compare(maker, harness, case, input, (fuel, digests))
    }

    /// As `examine`, but an original that is known is run again only if the mutant has an effect.
    pub fn examine_untraced(
        &self,
        maker: &InputMaker,
        harness: &Harness,
        case: &Case,
        input: &dyn InputBatch,
    ) -> Effect {
        let ample = fuel_for(self.most_fuel.load(Relaxed));
        if let Some((fuel, digests)) = self.originals.get(case).filter(|it| it.0 <= ample)
            && self.compare(maker, harness, case, input, (fuel, &digests)) == Effect::Same
        {
            return Effect::Same;
        }
        let Exam { effect, original, fuel, .. } = self.examine(maker, harness, case, input);
        if let Some(fuel) = fuel {
            self.originals
                .keep(case, (fuel, original.iter().map(|it| digest_of_text(it)).collect()));
        }
        effect
    }

    fn compare(
        &self,
        maker: &InputMaker,
        harness: &Harness,
        case: &Case,
        input: &dyn InputBatch,
        (fuel, digests): (u64, &[u64]),
    ) -> Effect {
        let mut evaluator = Evaluator::new(harness, &maker.worker.heartbeat, input);
        self.run(&mut evaluator, case, fuel).unwrap_or_else(|| {
            let is_withheld =
                |side| matches!(evaluator.last.answers.get(side), Some(Answer::Withheld(_)));
            let is_same =
                |side: usize| is_withheld(side) || digest(maker, &evaluator, side) == digests[side];
            if (0..digests.len()).all(is_same) { Effect::Same } else { Effect::Changed }
        })
    }

    /// Runs any case, first with no mutant.
    pub fn examine<'a>(
        &self,
        maker: &InputMaker<'a>,
        harness: &'a Harness,
        case: &Case,
        input: &'a dyn InputBatch,
    ) -> Exam<'a> {
        let ample = fuel_for(self.most_fuel.load(Relaxed));
        let run_original = || match &self.unmutated {
            Some(unmutated) => unmutated.original(case, ample).unwrap_or_default(),
            None => original(maker, case, input, ample),
        };
        let (first, mut evaluator) =
            (run_original(), Evaluator::new(harness, &maker.worker.heartbeat, input));
        let is_same = |texts: &[String]| {
            texts == first.texts
                || texts
                    .iter()
                    .map(|text| canonical(text))
                    .eq(first.texts.iter().map(|text| canonical(text)))
        };
        let effect = match first.fuel {
            None => Effect::Same,
            Some(_) if first.fails => Effect::OriginalFails,
            Some(fuel) => self.run(&mut evaluator, case, fuel).unwrap_or_else(|| {
                if is_same(&texts(maker, &evaluator)) {
                    Effect::Same
                } else if (0..STEADY_REPEATS).all(|_| is_same(&run_original().texts)) {
                    Effect::Changed
                } else {
                    Effect::Unsteady
                }
            }),
        };
        Exam { effect, evaluator, original: first.texts, fuel: first.fuel.filter(|_| !first.fails) }
    }

    /// The effect, if a check failed or a call crashed.
    fn run(&self, evaluator: &mut Evaluator, case: &Case, fuel: u64) -> Option<Effect> {
        // Whichever case comes first pays for filling a cache.
        let fuel =
            fuel_for(if self.unmutated.is_some() { fuel.max(self.table.most_fuel) } else { fuel });
        let mut runs_dry = |fuel| {
            under(Mode::Mutant(self.switch), fuel, || evaluator.evaluate_alone(case, 0)).ran_dry
        };
        let mut ran_dry = runs_dry(fuel.max(self.least_fuel.get().copied().unwrap_or(0)));
        if ran_dry {
            self.least_fuel.get_or_init(|| {
                ran_dry = fuel >= SECOND_FUEL || runs_dry(SECOND_FUEL);
                if ran_dry { 0 } else { SECOND_FUEL }
            });
        }
        if ran_dry {
            return Some(Effect::Crashed("looped or recursed far more than the original".into()));
        }
        let (mut checks, mut crash) = (Vec::new(), None);
        for fault in &evaluator.last.faults {
            let (mut kind, mut check, _) = fault::identify(evaluator.harness, fault);
            // Where panics agree, another side's panic is one that the mutant fails to match.
            if evaluator.harness.outline.options.panics_agree
                && matches!(fault.key, Key::Panic { side, .. } if !self.sides.contains(&side))
            {
                (kind, check) = (FindingKind::Divergence, DIFFERENTIAL.to_owned());
            }
            match &fault.panic {
                Some(panic) if panic.from_call || kind == FindingKind::Panic => {
                    crash = crash.or(Some(panic))
                }
                _ if checks.contains(&check) => {}
                _ => checks.push(check),
            }
        }
        if checks.is_empty() {
            crash.map(|panic| Effect::Crashed(format!("panicked: {}", panic.message)))
        } else {
            let splits = evaluator.last.faults.iter().filter_map(|fault| fault.key.split());
            let checks = checks.into_iter().map(Sign::Check);
            Some(Effect::Caught(checks.chain(splits.map(Sign::Split)).collect()))
        }
    }
}

pub(super) fn original(
    maker: &InputMaker,
    case: &Case,
    input: &dyn InputBatch,
    fuel: u64,
) -> Original {
    let mut evaluator = maker.evaluator(input);
    let usage = under(Mode::Original, fuel, || _ = evaluator.evaluate(case, 0));
    let is_of_use = !usage.ran_dry && !maker.is_excused(&evaluator, case, input);
    Original {
        texts: texts(maker, &evaluator),
        fuel: is_of_use.then_some(usage.fuel),
        fails: !evaluator.last.faults.is_empty(),
    }
}

pub(super) fn texts(maker: &InputMaker, evaluator: &Evaluator) -> Vec<String> {
    let text = |(side, answer): (usize, &Answer)| match answer {
        Answer::Value(_) => maker.show(evaluator.outputs.output(side), false),
        other => describe(maker, evaluator, side, 0, other).text,
    };
    evaluator.last.answers.iter().enumerate().map(text).collect()
}
