//! A proptest `Strategy` on the tape: a seed, then the steps taken through its value tree.
//!
//! Bytes are never fed to the strategy itself: its rejection loops hang once they run out.

use std::any::Any;
use std::rc::Rc;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::Tape;
use crate::generate::mix::ints::Ints;
use crate::generate::rng::Rng;
use crate::generate::trace::Walk;
use crate::generate::{Drawn, NoValue, Rejection};

pub(crate) const SIMPLIFY: u8 = 0;
pub(crate) const COMPLICATE: u8 = 1;

const SEED_WIDTH: usize = 8;

/// One argument's strategy and the tree last walked, so that a longer walk goes on from there.
#[derive(Default)]
pub(crate) struct Walker {
    strategy: Option<Rc<dyn Any>>,
    tree: Option<Box<dyn Any>>,
    /// The earlier arguments' bytes and the seed that the tree grew from.
    root: Vec<u8>,
    steps: Vec<u8>,
    /// The tree has refused a step.
    ended: bool,
}

/// `#[strategy(make())]`.
pub fn strategy<S, T>(tape: &mut Tape, make: impl FnOnce() -> S) -> Drawn<T>
where
    S: Strategy<Value = T> + 'static,
{
    let argument = tape.slot();
    let kept = tape.walkers[argument].strategy.clone().and_then(|kept| kept.downcast().ok());
    let strategy: Rc<S> = kept.unwrap_or_else(|| Rc::new(make()));
    if !tape.memos[argument].dependent {
        tape.walkers[argument].strategy = Some(strategy.clone());
    }
    let tree = tape.walk(
        &|runner| Some(Box::new(strategy.new_tree(runner).ok()?)),
        |tree, step| match tree.downcast_mut::<S::Tree>() {
            Some(tree) if step == SIMPLIFY => tree.simplify(),
            Some(tree) => tree.complicate(),
            None => false,
        },
    );
    let tree = tree.and_then(|tree| tree.downcast_ref::<S::Tree>());
    tree.map(S::Tree::current).ok_or(Rejection::Skipped(NoValue::StrategyRejected))
}

type Grow<'a> = &'a dyn Fn(&mut TestRunner) -> Option<Box<dyn Any>>;

impl Tape {
    fn walk(&mut self, grow: Grow, step: fn(&mut dyn Any, u8) -> bool) -> Option<&dyn Any> {
        let is_counted = self.calls.is_inside;
        let (seed, steps) = if self.fresh {
            (self.mix.rng.next(), Vec::new())
        } else {
            let seed = Ints::all(SEED_WIDTH, false).decode(self.next_bytes(SEED_WIDTH));
            let count = if is_counted { self.read_count() } else { usize::MAX };
            (seed as u64, self.next_bytes(count.min(self.ahead.len())).to_vec())
        };
        if self.recording {
            self.taken.extend_from_slice(&seed.to_le_bytes());
        }
        let (slot, rooted) = (self.slot(), self.taken.len());
        if self.recording && is_counted {
            self.record_count(steps.len());
        }
        if self.recording {
            self.taken.extend_from_slice(&steps);
        }
        let span = self.trace.is_some().then(|| self.span_from(self.taken.len() - steps.len()));
        let walker = &mut self.walkers[slot];
        let resumes = self.trace.is_some() && walker.root == self.taken[..rooted];
        if !(resumes && !steps.is_empty() && steps.starts_with(&walker.steps)) {
            walker.root.clear();
            walker.steps.clear();
            walker.ended = false;
            walker.tree = grow(&mut runner(seed));
        }
        // If a step panics, the tree must not be resumed.
        let mut root = std::mem::take(&mut walker.root);
        let tree = walker.tree.as_deref_mut()?;
        for &next in &steps[walker.steps.len()..] {
            // Any bytes may come here, and a tree may panic if told to take back a step never made.
            let allowed = if walker.steps.is_empty() { SIMPLIFY } else { next };
            walker.ended = walker.ended || !step(tree, allowed);
            walker.steps.push(next);
        }
        if let (Some(trace), Some(steps)) = (&mut self.trace, span) {
            self.taken[..rooted].clone_into(&mut root);
            walker.root = root;
            trace.walks.push(Walk { steps, is_counted, ended: walker.ended });
        }
        Some(tree)
    }
}

fn runner(seed: u64) -> TestRunner {
    let mut rng = Rng::new(seed, 0);
    let key = (u128::from(rng.next()) << 64 | u128::from(rng.next()) | 1).to_le_bytes();
    let config = Config {
        failure_persistence: None,
        // Set here so that no `PROPTEST_*` variable changes the inputs. A case is cheap to skip,
        // so a filter gets fewer tries than proptest gives it.
        cases: 256,
        max_local_rejects: 1024,
        max_flat_map_regens: 10_000,
        ..Config::default()
    };
    // XorShift, because the default ChaCha is seven times slower in a debug build.
    TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::XorShift, &key))
}
