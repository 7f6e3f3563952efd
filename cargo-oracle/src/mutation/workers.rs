//! Processes that try mutants for one suite. One that dies costs one request, and is started again.

use oracle_core::__cli::mutants::MutantRequest;
use oracle_core::__cli::{Json, Request};

use super::trace::Traced;
use crate::error::{Error, Result};
use crate::runner::session::{Ended, Session, Unanswered};
use crate::system::process::parallel;

/// A backtrace for each of thousands of crashes would take most of the time.
const NO_BACKTRACES: [(&str, &str); 2] = [("RUST_BACKTRACE", "0"), ("RUST_LIB_BACKTRACE", "0")];

impl Traced<'_> {
    /// The replies that came, each in the place of its item, and why the others did not.
    pub fn ask_all<I: Sync, T: Json + Send + Sync>(
        &self,
        items: &[I],
        request: impl Fn(&I) -> MutantRequest + Sync,
        step: impl Fn() + Sync,
    ) -> (Vec<Option<Result<T, Ended>>>, Result<()>) {
        parallel::each(items.len(), self.jobs, |session, place| {
            self.ask(session, request(&items[place])).inspect(|_| step())
        })
    }

    /// Starts a process if `session` has none, and leaves it there if it is fit for more.
    pub(super) fn ask<T: Json>(
        &self,
        session: &mut Option<Session>,
        request: MutantRequest,
    ) -> Result<Result<T, Ended>> {
        let start = || Session::start(self.suite, &self.settings, &NO_BACKTRACES);
        let mut worker = session.take().map_or_else(start, Ok)?;
        match worker.ask(&Request::Mutants(request))? {
            Ok(reply) => {
                *session = Some(worker).filter(|it| !it.is_spent() && !self.keeps_state);
                Ok(Ok(reply))
            }
            Err(Unanswered::Ended(ended)) => Ok(Err(ended)),
            Err(why) => {
                Err(Error::Build(format!("the suite `{}` could not go on: {why}", self.suite.id)))
            }
        }
    }
}
