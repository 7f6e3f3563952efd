//! Searches that evaluate each case in a way of their own, such as under an automatic mutant.

use std::sync::{Arc, Mutex};

use super::source::Chosen;
use super::tally::Tally;
use super::{Goal, search_source};
use crate::call::case::Case;
use crate::engine::evaluate::harness::Harness;
use crate::engine::evaluate::input_maker::{InputMaker, retry};
use crate::engine::watchdog::{Retry, Stopped, WorkerPool};
use crate::sync::locked;

pub(crate) trait Visitor: Send + Sync {
    /// False if this worker is to go no further.
    fn visit(&self, maker: &mut InputMaker, case: &Case, tally: &mut Tally) -> bool;

    /// How to make the same calls for a case again, and forget the result.
    fn retry(&self, harness: &Arc<Harness>) -> Retry {
        retry(harness)
    }
}

struct Fold<S, F> {
    state: Mutex<Option<S>>,
    step: F,
}

impl<S: Send, F: Fn(&mut S, &mut InputMaker, &Case) -> bool + Send + Sync> Visitor for Fold<S, F> {
    fn visit(&self, maker: &mut InputMaker, case: &Case, _: &mut Tally) -> bool {
        locked(&self.state).as_mut().is_some_and(|state| (self.step)(state, maker, case))
    }
}

/// Searches `cases` in order, for as long as `step` says true. If a call does not return, the state
/// is lost with its thread.
pub(crate) fn fold<S: Send + 'static>(
    pool: &mut WorkerPool,
    harness: &Arc<Harness>,
    cases: impl Iterator<Item = Case> + Send + 'static,
    state: S,
    step: impl Fn(&mut S, &mut InputMaker, &Case) -> bool + Send + Sync + 'static,
) -> Result<S, Stopped> {
    let fold = Arc::new(Fold { state: Mutex::new(Some(state)), step });
    let source = Box::new(Chosen(Box::new(cases)));
    match search_source(pool, harness, source, 0, Goal::Visit(fold.clone())) {
        (_, Some(stopped)) => Err(stopped),
        (_, None) => Ok(locked(&fold.state).take().expect("nothing else takes it")),
    }
}
