//! Processes that try mutants for one suite. One that dies costs one request, and is started again.

use oracle_core::__cli::Request;
use oracle_core::__cli::mutants::MutantRequest;
use serde::de::DeserializeOwned;

use super::traced::Traced;
use crate::error::{Error, Result};
use crate::runner::session::{Ended, Session, Unanswered};
use crate::system::process::parallel;

pub type Reply<T> = std::result::Result<T, Ended>;

#[derive(Clone, Copy)]
pub struct Workers<'a> {
    pub traced: &'a Traced<'a>,
    pub jobs: usize,
}

impl Workers<'_> {
    /// The replies that came, each in the place of its request, and why the others did not.
    pub fn ask_all<T: DeserializeOwned + Send + Sync>(
        self,
        count: usize,
        request: &(dyn Fn(usize) -> MutantRequest + Sync),
        step: &(dyn Fn() + Sync),
    ) -> (Vec<Option<Reply<T>>>, Result<()>) {
        parallel::each(count, self.jobs, |session, place| {
            self.ask(session, request(place)).inspect(|_| step())
        })
    }

    /// Starts a process if `session` has none, and leaves it there if it is fit for more.
    pub fn ask<T: DeserializeOwned>(
        self,
        session: &mut Option<Session>,
        request: MutantRequest,
    ) -> Result<Reply<T>> {
        let traced = self.traced;
        // A backtrace for each of thousands of crashes would take most of the time.
        let start = || {
            Session::start(
                traced.suite,
                &traced.settings,
                &[("RUST_BACKTRACE", "0"), ("RUST_LIB_BACKTRACE", "0")],
            )
        };
        let mut worker = session.take().map_or_else(start, Ok)?;
        match worker.ask(&Request::Mutants(request))? {
            Ok(reply) => {
                *session = Some(worker).filter(|it| !it.is_spent() && !traced.keeps_state);
                Ok(Ok(reply))
            }
            Err(Unanswered::Ended(ended)) => Ok(Err(ended)),
            Err(why) => {
                Err(Error::Build(format!("the suite `{}` could not go on: {why}", traced.suite.id)))
            }
        }
    }
}
