//! The line protocol: a greeting, an echo check, and then batches of calls.

use std::fmt::Display;
use std::io::ErrorKind;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::echo;
use super::incidents::Loss;
use super::launch::Launch;
use super::process::{Process, Silence};
use super::reply::{CallReply, Exception};
use super::wire::{Datum, Numbers, parse};
use crate::sys::worker::NOT_FOUND;
use crate::sys::{Death, signal_of};

const VERSION: u128 = 1;

/// The least time that a worker gets to load its code.
const TIME_TO_START: Duration = Duration::from_secs(30);

const MAX_QUOTED: usize = 200;

const KEEP_TO_THE_PROTOCOL: &str =
    "write one reply for each request to standard output, and print only to standard error";

pub(super) struct WorkerProcess {
    process: Process,
    /// How many arguments a call sends back.
    mutable: usize,
    numbers: Numbers,
}

impl WorkerProcess {
    #[inline]
    pub fn start(
        launch: &Launch,
        mutable: &[usize],
        timeout: Duration,
        closed: Arc<AtomicBool>,
    ) -> Result<WorkerProcess, Loss> {
        let unstarted = |why: String, is_missing| Loss::Unusable {
            what: format!("could not be started: {why}"),
            cure: launch.cure(&why, is_missing),
        };
        let missing = || unstarted(format!("`{}` was not found", launch.program()), true);
        let process =
            Process::start(launch.command(), closed).map_err(|error| match error.kind() {
                ErrorKind::NotFound => missing(),
                _ => unstarted(format!("`{}`: {error}", launch.program()), true),
            })?;
        let mut worker =
            WorkerProcess { process, mutable: mutable.len(), numbers: launch.numbers() };
        let limit = timeout.max(TIME_TO_START);
        let mut before_calls = |line: &str| match worker.process.ask(line, limit) {
            Ok(reply) => understand(&reply, |why| unstarted(why, false)),
            Err(Silence::Oversized) => Err(Loss::Oversized),
            Err(Silence::TimedOut) => Err(Loss::Unusable {
                what: format!("was not ready within {limit:?}"),
                cure: "flush standard output after each reply, or raise `timeout`",
            }),
            Err(Silence::Ended(status)) if status.code() == Some(NOT_FOUND) => Err(missing()),
            Err(Silence::Ended(status)) => {
                let why = format!("it ended ({status})\n{}", worker.process.last_words());
                Err(unstarted(why.trim_end().to_owned(), false))
            }
        };
        let greeting = format!("{{\"oracle\":{VERSION},\"mutable\":{mutable:?}}}\n");
        match before_calls(&greeting)?.take("oracle") {
            Some(Datum::Unsigned(VERSION)) => {}
            Some(other) => {
                let what = format!("speaks version {other} of the protocol, and not {VERSION}");
                return Err(Loss::Unusable { what, cure: "update the worker, or oracle" });
            }
            None => return Err(malformed("it has no `oracle`, for the version")),
        }
        let echoed = before_calls(&echo::request())?.take_list("echo");
        let echoed = echoed.ok_or_else(|| malformed("it has no list named `echo`"))?;
        if let Some(change) = echo::change(&echoed) {
            let cure =
                "mend how the worker reads and writes values, or it would be blamed for that";
            return Err(Loss::Unusable { what: format!("failed the echo check: {change}"), cure });
        }
        Ok(worker)
    }

    /// One reply for each of `requests`.
    #[inline]
    pub fn call(&mut self, requests: &[&str], limit: Duration) -> Result<Vec<CallReply>, Loss> {
        let line = format!("{{\"call\":[[{}]]}}\n", requests.join("],["));
        self.process.forget_prints();
        let reply = self.process.ask(&line, limit).map_err(|silence| match silence {
            Silence::Oversized => Loss::Oversized,
            Silence::TimedOut => Loss::hang(),
            Silence::Ended(status) => Loss::Died {
                death: signal_of(status).map_or(Death::Exit, Death::Signal),
                how: format!("lost its worker ({status})"),
                last_words: self.process.last_words(),
            },
        })?;
        let refused = |why| Loss::Unusable {
            what: format!("could not answer: {why}"),
            cure: "wrap the function in one that takes and returns plain data",
        };
        let results = understand(&reply, refused)?.take_list("results");
        let results = results.filter(|results| results.len() == requests.len());
        let results = results.ok_or_else(|| malformed("it has no `results`, one for each call"))?;
        results.into_iter().map(|result| self.reply(result)).collect()
    }

    #[inline]
    fn reply(&self, mut result: Datum) -> Result<CallReply, Loss> {
        // A worker may write both fields of its own record, and the exception must not be lost.
        let outcome = match result.take("raised").and_then(Exception::read) {
            Some(exception) => Err(exception),
            None => Ok(result.take("ok").ok_or_else(|| {
                malformed("a result has neither `ok`, nor `raised` with a `type`")
            })?),
        };
        let left = result.take_list("left").unwrap_or_default();
        if left.len() != self.mutable {
            return Err(malformed("a result has no `left`, with each mutable argument"));
        }
        Ok(CallReply { outcome, left, numbers: self.numbers })
    }
}

/// The reply, unless it is malformed or is the worker's own word that it can't answer.
fn understand(line: &[u8], refused: impl FnOnce(String) -> Loss) -> Result<Datum, Loss> {
    let quoting = |why: &dyn Display| {
        let start = String::from_utf8_lossy(&line[..line.len().min(MAX_QUOTED)]);
        malformed(&format!("{why} of `{}`", start.trim_end()))
    };
    let text = str::from_utf8(line).map_err(|error| quoting(&error))?;
    let mut reply = parse(text).map_err(|error| quoting(&error))?;
    reply.take_text("error").map_or(Ok(reply), |why| Err(refused(why)))
}

#[inline]
fn malformed(why: &str) -> Loss {
    Loss::Unusable { what: format!("sent a malformed reply: {why}"), cure: KEEP_TO_THE_PROTOCOL }
}
