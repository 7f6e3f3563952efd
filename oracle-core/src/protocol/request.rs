//! What a parent sends: the settings, once, and then requests.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::case::PackedCase;
use super::claims::ClaimRequest;
#[cfg(any(feature = "cli", feature = "switch"))]
use super::mutants::MutantRequest;
use crate::call::activity::Activity;
use crate::json::{Json, JsonError};
use crate::store::token::ReplayToken;
use crate::suite::settings::{Only, Settings, Shard};

/// What is laid over a suite's own settings.
#[derive(Clone, Default, Json)]
pub struct RunSettings {
    pub saves: bool,
    pub shard: Option<Shard>,
    pub cases: Option<u64>,
    pub seed: Option<u64>,
    pub threads: Option<usize>,
    pub timeout: Option<Duration>,
    pub is_extra: bool,
    #[json(default)]
    pub counts_work: bool,
    pub only: Option<Only>,
    pub fuzzed: Option<Vec<String>>,
}

impl RunSettings {
    /// All that a copy of this process might not resolve to the same values.
    pub(crate) fn of(settings: &Settings, saves: bool) -> RunSettings {
        RunSettings {
            saves,
            shard: settings.shard,
            cases: Some(settings.cases),
            seed: Some(settings.seed),
            threads: Some(settings.threads),
            timeout: Some(settings.timeout),
            is_extra: settings.is_extra,
            counts_work: settings.counts_work,
            only: settings.only.clone(),
            fuzzed: settings.fuzzed.as_deref().map(<[_]>::to_vec),
        }
    }

    /// For a child that is sent each case, and so needs no list of them.
    pub(crate) fn for_single_cases(settings: &Settings) -> RunSettings {
        RunSettings { fuzzed: None, ..RunSettings::of(settings, false) }
    }

    pub(crate) fn over(self, own: Settings) -> Settings {
        Settings {
            shard: self.shard,
            cases: self.cases.unwrap_or(own.cases),
            seed: self.seed.unwrap_or(own.seed),
            threads: self.threads.unwrap_or(own.threads),
            timeout: self.timeout.unwrap_or(own.timeout),
            is_extra: self.is_extra,
            counts_work: self.counts_work,
            only: self.only.or(own.only),
            fuzzed: self.fuzzed.map(Arc::from),
            ..own
        }
    }
}

impl Json for ReplayToken {
    fn to_value(&self) -> Value {
        self.to_string().into()
    }

    fn from_value(json: &Value) -> Result<Self, JsonError> {
        json.as_str().and_then(ReplayToken::parse).ok_or(JsonError::expected("a token"))
    }
}

#[derive(Json)]
pub enum Request {
    /// An isolated run, for its report.
    Run,
    /// One of the attempts that such a run consists of. The second is told which saved cases there
    /// were before the first.
    Attempt {
        saved_earlier: Option<Vec<String>>,
    },
    /// The search again, for the panics of threads. If it `blames`, it finds their inputs.
    Threads {
        blames: bool,
    },
    /// Says whose code dies on a case, and how.
    Screen(Screened),
    Claim(ClaimRequest),
    #[cfg(any(feature = "cli", feature = "switch"))]
    Mutants(MutantRequest),
}

impl Request {
    /// Whether the report so far is sent after each finding.
    pub(crate) fn wants_progress(&self) -> bool {
        matches!(self, Request::Run | Request::Attempt { .. } | Request::Threads { blames: true })
    }
}

#[derive(Clone, PartialEq, Json)]
pub struct Screened {
    pub(crate) case: PackedCase,
    /// The key of the planted mutant that is being tried.
    pub(crate) mutant: Option<usize>,
    /// The code that is not to be called.
    pub(crate) without: Vec<Activity>,
    pub(crate) timeout: Duration,
    pub(crate) memory: Option<u64>,
}
