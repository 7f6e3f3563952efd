//! A suite's options, checked, with the `ORACLE_*` variables laid over them.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fmt};

use super::outline::Outline;
use crate::json::Json;
use crate::report::{Cause, Problem};
use crate::store::token::ReplayToken;
use crate::text::decode::decode_text;

const MAX_THREADS: u64 = 1024;

/// For an isolated run.
const DEFAULT_MEMORY: u64 = 2 << 30;

/// The one case of a replay.
#[derive(Clone, Debug, Json)]
pub enum Only {
    /// What a finding printed.
    Token(ReplayToken),
    /// The path of a saved case.
    File(String),
    /// The path of a fuzzer's input.
    Artifact(String),
    /// JSON, as in a line of data.
    Input(String),
}

/// The `index`th of `count` shares of the cases, counting from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Json)]
#[allow(missing_docs, reason = "public only for the CLI")]
pub struct Shard {
    pub index: u64,
    pub count: u64,
}

impl Shard {
    /// Items are dealt out in turn, since neighbours tend to cost alike.
    pub fn owns(self, place: u64) -> bool {
        place % self.count + 1 == self.index
    }

    pub(crate) fn stretch_of(self, cases: u64) -> Range<u64> {
        let end = |index| (u128::from(cases) * u128::from(index) / u128::from(self.count)) as u64;
        end(self.index - 1)..end(self.index)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub cases: u64,
    pub seed: u64,
    pub threads: usize,
    pub timeout: Duration,
    pub isolate: bool,
    /// The climb in size is budgeted by counts, so that a seed gives the same sizes on any machine.
    pub counts_work: bool,
    /// The most that a child process may allocate.
    pub memory: Option<u64>,
    pub only: Option<Only>,
    /// The paths of a fuzzer's inputs, to run beside the suite's own.
    pub fuzzed: Option<Arc<[String]>>,
    pub shard: Option<Shard>,
    pub saved_cases: bool,
    /// Another run has done what does not depend on the seed: examples, stored inputs and mutants.
    pub is_extra: bool,
    pub report_folder: Option<PathBuf>,
}

impl Settings {
    /// The settings, and everything that is wrong with them.
    pub fn resolve(outline: &Outline) -> (Settings, Vec<Problem>) {
        let options = &outline.options;
        let mut problems = Vec::new();
        let thread_count = |threads: &u64| (1..=MAX_THREADS).contains(threads);
        let cases =
            variable("ORACLE_CASES", "a whole number, such as 10000", &mut problems, number);
        let seed = variable("ORACLE_SEED", "a whole number, or `random`", &mut problems, |text| {
            if text == "random" { Some(random_seed()) } else { number(text) }
        });
        let threads =
            variable("ORACLE_THREADS", "a number from 1 to 1024", &mut problems, |text| {
                number(text).filter(thread_count)
            });
        let saved_cases = variable("ORACLE_SAVE", "`off` or `on`", &mut problems, |text| {
            matches!(text, "on" | "off").then_some(text == "on")
        });
        let memory =
            variable("ORACLE_MEMORY", "a size, such as 512M or 8G, or `off`", &mut problems, size);
        let whole_token = "the whole token that a finding printed, or `@` and a file that holds it";
        let replay = variable("ORACLE_REPLAY", whole_token, &mut problems, |text| {
            match text.strip_prefix('@') {
                Some(file) => ReplayToken::parse(
                    decode_text(&std::fs::read(outline.root.join(file)).ok()?).ok()?.trim(),
                ),
                None => ReplayToken::parse(text),
            }
        });

        let mut bad_option = |what: String, cure: &str| {
            problems.push(Problem::new(Cause::Configuration, what, cure));
        };
        if let Some(threads) = options.threads.filter(|threads| !thread_count(threads)) {
            bad_option(
                format!("the option `threads` is {threads}"),
                "set it to a number from 1 to 1024",
            );
        }
        for option in &outline.out_of_range {
            bad_option(
                format!("the option `{option}` is negative, or over 64 bits"),
                "set it to a whole number",
            );
        }
        if options.timeout.is_zero() {
            bad_option("the option `timeout` is zero".into(), "set it to a time, such as \"10s\"");
        }
        if let Some(tolerance) = options.tolerance.filter(|t| !(0.0..f64::INFINITY).contains(t)) {
            let what = format!("the option `tolerance` is {tolerance}");
            bad_option(what, "set it to a finite number of 0 or more, such as 1e-9");
        }
        // The macros refuse the rest, but the builder and `#[cfg]` can bring them about.
        let sides = [&outline.implementations[..], &outline.mutants].concat();
        for (at, side) in sides.iter().enumerate() {
            if sides[..at].iter().any(|earlier| earlier.name == side.name) {
                bad_option(format!("two implementations are named `{}`", side.name), "rename one");
            }
        }
        let checks = outline.checks();
        for (at, (name, _)) in checks.iter().enumerate() {
            if checks[..at].iter().any(|check| check.0 == *name) {
                bad_option(format!("two checks are named `{name}`"), "rename one");
            }
        }
        for mutant in &outline.mutants {
            for name in
                mutant.caught_by.iter().filter(|name| checks.iter().all(|check| check.0 != *name))
            {
                let what =
                    format!("the mutant `{}` names `{name}`, which is no check here", mutant.name);
                bad_option(what, "name one of the suite's checks in `caught_by`");
            }
        }

        let every_core = || std::thread::available_parallelism().map_or(1, usize::from);
        let settings = Settings {
            cases: cases.unwrap_or(options.cases),
            seed: seed.unwrap_or(options.seed),
            threads: threads
                .or(options.threads)
                .map_or_else(every_core, |threads| threads as usize),
            timeout: options.timeout,
            isolate: options.isolate,
            counts_work: false,
            memory: memory.unwrap_or(Some(DEFAULT_MEMORY)),
            only: replay.filter(|token| token.suite == outline.id).map(Only::Token),
            fuzzed: None,
            shard: None,
            is_extra: false,
            saved_cases: saved_cases.unwrap_or(true),
            report_folder: env::var_os("ORACLE_REPORT")
                .filter(|path| !path.is_empty())
                .map(PathBuf::from),
        };
        (settings, problems)
    }
}

/// An empty variable counts as unset, since that is what CI templates produce.
fn variable<T>(
    name: &str,
    expected: &str,
    problems: &mut Vec<Problem>,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Option<T> {
    let text = env::var_os(name)?;
    let text = text.to_string_lossy();
    if text.trim().is_empty() {
        return None;
    }
    let value = parse(text.trim());
    if value.is_none() {
        let what = format!("{name} is {text:?}, which is not valid");
        problems.push(Problem::new(Cause::Configuration, what, format!("set it to {expected}")));
    }
    value
}

fn number(text: &str) -> Option<u64> {
    text.replace('_', "").parse().ok()
}

fn size(text: &str) -> Option<Option<u64>> {
    if text == "off" {
        return Some(None);
    }
    let text = text.to_uppercase();
    let text = text.trim_end_matches(['I', 'B']);
    let (count, shift) = text
        .strip_suffix('M')
        .map(|count| (count, 20))
        .or(text.strip_suffix('G').map(|count| (count, 30)))?;
    number(count.trim())?.checked_mul(1 << shift).filter(|&bytes| bytes > 0).map(Some)
}

/// Short enough to retype, and exact in any reader of JSON.
fn random_seed() -> u64 {
    RandomState::new().hash_one(0) >> 32
}
