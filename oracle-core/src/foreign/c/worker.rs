//! A running driver, and the binary exchange with it: a batch of calls, and a record for each.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::build::Program;
use super::values::CReply;
use crate::foreign::incidents::Loss;
use crate::foreign::process::{Process, Silence};
use crate::sys::coverage::{Operands, Recording};
use crate::sys::worker;

/// As in the driver.
pub(super) const ROOM: usize = 64 << 20;
const STARTS_AFRESH: u64 = 1;
const WANTS_OPERANDS: u64 = 2;

/// What the driver gets beyond the time of its calls, which it keeps itself.
const MARGIN: Duration = Duration::from_secs(30);

/// The driver reports each death itself. Fresh memory is filled, so reading it gives the same each
/// time. A call's own blocks are all that the quarantine must hold, and a small one stays in cache.
const ASAN: &str = "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:handle_abort=0:use_sigaltstack=0:\
    detect_leaks=0:symbolize=0:malloc_context_size=0:verify_asan_link_order=0:detect_odr_violation=0:\
    allocator_may_return_null=1:max_malloc_fill_size=1048576:detect_stack_use_after_return=1:\
    max_uar_stack_size_log=16:quarantine_size_mb=1:thread_local_quarantine_size_kb=64:\
    allocator_release_to_os_interval_ms=-1:log_path=/dev/null";
const UBSAN: &str = "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:symbolize=0";

pub(super) struct Worker {
    process: Process,
    /// The next call is not to see what earlier ones have left in global variables.
    pub starts_afresh: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// For each call.
    pub wall: Duration,
    pub cpu: Option<Duration>,
    pub wants_operands: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Value,
    /// A length does not fit its parameter.
    TooLong,
    /// It was not made, since so many calls of its batch had died.
    Spared,
    Died,
}

/// What became of one call.
pub(super) struct Record {
    pub outcome: Outcome,
    /// At the value.
    pub reply: CReply,
    value_end: usize,
    pub end: usize,
}

impl Worker {
    #[inline]
    pub fn start(
        program: &Program,
        root: &Path,
        memory: Option<u64>,
        closed: Arc<AtomicBool>,
    ) -> Result<Worker, Loss> {
        // The driver watches the memory in use, since AddressSanitizer reserves far more.
        let mut command = worker::command(program.path.as_os_str(), None, false);
        command.arg(memory.unwrap_or(u64::MAX).max(1).to_string()).current_dir(root);
        // Those of the environment could turn checks off.
        command.env("ASAN_OPTIONS", ASAN).env("UBSAN_OPTIONS", UBSAN);
        let cure = "look for a library that is missing, or for what runs before `main`";
        let unstarted = |why| Loss::Unusable { what: format!("could not be started: {why}"), cure };
        let process =
            Process::start(command, closed).map_err(|error| unstarted(error.to_string()))?;
        let mut worker = Worker { process, starts_afresh: false };
        let limits = Limits { wall: Duration::ZERO, cpu: None, wants_operands: false };
        worker.exchange(&[], limits).map_err(unstarted)?;
        Ok(worker)
    }

    /// The records of the first of `calls`, and of as many more as there was time and room for.
    #[inline]
    pub fn call(&mut self, calls: &[u8], limits: Limits) -> Result<Rc<Vec<u8>>, Loss> {
        self.exchange(calls, limits).map(Rc::new).map_err(|why| Loss::Unusable {
            what: format!("lost its worker between two calls: {why}"),
            cure: "look for a thread that outlives its call, or for code that closes files which it did not open",
        })
    }

    #[inline]
    fn exchange(&mut self, calls: &[u8], limits: Limits) -> Result<Vec<u8>, String> {
        let flags = STARTS_AFRESH * u64::from(std::mem::take(&mut self.starts_afresh))
            + WANTS_OPERANDS * u64::from(limits.wants_operands);
        let [wall, cpu] =
            [limits.wall, limits.cpu.unwrap_or_default()].map(|it| it.as_millis() as u64);
        let header = [calls.len() as u64, flags, wall, cpu].map(u64::to_ne_bytes);
        // Each call takes four bytes at least.
        let limit =
            limits.wall.saturating_mul((calls.len() / 4).min(64) as u32).saturating_add(MARGIN);
        let request = [header.as_flattened(), calls].concat();
        self.process.exchange(&request, 2 * ROOM, limit).map_err(|silence| {
            let how = match silence {
                Silence::Ended(status) => format!("it ended ({status})"),
                Silence::TimedOut | Silence::Oversized => "it did not answer".into(),
            };
            format!("{how}\n{}", self.process.last_words())
        })
    }
}

impl Record {
    #[inline(always)]
    pub fn at(records: &Rc<Vec<u8>>, start: usize) -> Record {
        let mut reply = CReply { bytes: records.clone(), at: start };
        let [a, b, c, d, e, f, g, h, i, j, k, l] = reply.array();
        let outcome = match u32::from_ne_bytes([e, f, g, h]) {
            0 => Outcome::Value,
            1 => Outcome::TooLong,
            2 => Outcome::Spared,
            _ => Outcome::Died,
        };
        let (size, value) = (u32::from_ne_bytes([a, b, c, d]), u32::from_ne_bytes([i, j, k, l]));
        Record { outcome, reply, value_end: start + value as usize, end: start + size as usize }
    }

    #[inline]
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.reply.bytes[self.reply.at..self.value_end]).into_owned()
    }

    #[inline(always)]
    pub fn has_coverage(&self) -> bool {
        self.end > self.value_end
    }

    #[inline]
    pub fn add_coverage(&self, to: &mut Recording) {
        let mut rest = CReply { bytes: self.reply.bytes.clone(), at: self.value_end };
        to.steps += rest.integer() as u64;
        let count = rest.integer() as usize;
        let (mut features, mut at) = (rest.take(4 * count), to.features.len());
        to.features.resize(at + count, 0);
        let slots = &mut to.features[..];
        // Iterators are slow in a debug build.
        while let [a, b, c, d, later @ ..] = features {
            slots[at] = u32::from_ne_bytes([*a, *b, *c, *d]);
            (features, at) = (later, at + 1);
        }
        to.operands
            .extend(rest.take(self.end - rest.at).as_chunks().0.iter().map(Operands::from_bytes));
    }
}
