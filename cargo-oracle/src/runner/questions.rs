//! Requests that only a test binary can answer.

use oracle_core::__cli::{Request, RunSettings};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::session::Session;
use crate::cargo::suites::Suite;
use crate::error::{Error, Result};
use crate::report::Report;

/// With only a suite, it asks for the digests of all its cases.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Question {
    pub suite: String,
    /// An input as JSON, to be let in if it is inside the domain.
    pub given: Option<String>,
    /// The case to show in full: among the suite's own, or with `token` that one.
    pub position: Option<usize>,
    pub token: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Admission {
    Inside { case: String, token: String },
    Outside { outside: String },
    Unproven { unproven: String },
}

impl Question {
    pub fn put(&self, suite: &Suite) -> Result<Value> {
        let replay = [("ORACLE_REPLAY", self.token.as_deref().unwrap_or_default())];
        let request = Request::Claim { given: self.given.clone(), position: self.position };
        let reply = Session::start(suite, &RunSettings::default(), &replay)?.ask(&request)?;
        reply.map_err(|why| Error::Build(format!("the suite `{}` gave no answer: {why}", suite.id)))
    }
}

/// For `replay --in-domain`: the text of a saved case that holds the input.
pub fn admit(suite: &Suite, json: &str, report: &mut Report) -> Result<Option<String>> {
    let reply = Question { given: Some(json.into()), ..Question::default() }.put(suite)?;
    let unreadable = |why| Error::Build(suite.release.explain(why));
    match Admission::deserialize(reply).map_err(unreadable)?.case() {
        Ok((case, _)) => return Ok(Some(case)),
        Err(why) => {
            report.unknown(why, "give another, or leave out `--in-domain` to run it anyway")
        }
    }
    Ok(None)
}

impl Admission {
    /// The saved case and the token, or else why there is none.
    pub fn case(self) -> std::result::Result<(String, String), String> {
        match self {
            Self::Inside { case, token } => Ok((case, token)),
            Self::Outside { outside } => Err(format!("the input is outside the domain: {outside}")),
            Self::Unproven { unproven } => {
                Err(format!("the input is not known to be inside the domain: {unproven}"))
            }
        }
    }
}
