//! Requests that only a test binary can answer.

use oracle_core::__cli::claims::{Admission, ClaimRequest};
use oracle_core::__cli::{Json, Request, RunSettings};
use serde::{Deserialize, Serialize};

use super::session::Session;
use crate::cargo::suites::Suite;
use crate::error::{Error, Result};
use crate::report::Report;

#[derive(Serialize, Deserialize)]
pub struct Question {
    pub suite: String,
    pub request: ClaimRequest,
    /// If there is one, its input is the suite's only case.
    pub token: Option<String>,
}

impl Question {
    pub fn new(suite: &str, request: ClaimRequest) -> Self {
        Self { suite: suite.to_owned(), request, token: None }
    }

    pub fn put<Reply: Json>(&self, suite: &Suite) -> Result<Reply> {
        let replay = [("ORACLE_REPLAY", self.token.as_deref().unwrap_or_default())];
        let request = Request::Claim(self.request.clone());
        let reply = Session::start(suite, &RunSettings::default(), &replay)?.ask(&request)?;
        reply.map_err(|why| Error::Build(format!("the suite `{}` gave no answer: {why}", suite.id)))
    }
}

/// For `replay --in-domain`: the text of a saved case that holds the input.
pub fn admit(suite: &Suite, json: &str, report: &mut Report) -> Result<Option<String>> {
    match Question::new(&suite.id, ClaimRequest::Admit(json.into())).put(suite)? {
        Admission::Inside { case, .. } => return Ok(Some(case)),
        Admission::Excluded(why) => report
            .unknown(why.to_string(), "give another, or leave out `--in-domain` to run it anyway"),
    }
    Ok(None)
}
