//! Catching what users' code throws, without noise, and knowing whose fault it was.

pub(crate) mod private_tasks;
pub(crate) mod strays;

use std::any::Any;
use std::backtrace::{Backtrace, BacktraceStatus};
use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::io::{self, Write};
use std::panic::{self, PanicHookInfo};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Once};
use std::thread::{self, ThreadId};

use super::Remote;
use super::activity::Activity;
use super::heartbeat::Heartbeat;
use crate::runtime;
use crate::sync::locked;
use crate::text::layout::escaped;
use crate::vecs::CollectVec;

/// Panics that users' code catches for itself are never claimed, so the oldest have to go.
const MAX_UNCLAIMED: usize = 256;

/// Gives up on the current case, which is counted under `reason` and not checked.
///
/// Call it from an implementation that can't answer, say because it ran out of a resource. From a
/// check it skips only that check, and from a method of a `#[differential]` trait only that call. A
/// run that skips nearly everything is [`Unknown`](crate::Verdict::Unknown).
///
/// ```
/// use oracle_core::prelude::*;
///
/// #[differential(|a: u8, b: u8| a.wrapping_add(b))]
/// fn add(a: u8, b: u8) -> u8 {
///     a.checked_add(b).unwrap_or_else(|| oracle_core::skip("overflow"))
/// }
/// # fn main() { add_suite().run().assert_pass(); }
/// ```
///
/// # Panics
///
/// It unwinds to the suite that made the call. Anywhere else it is an ordinary panic.
#[track_caller]
pub fn skip(reason: impl AsRef<str>) -> ! {
    let reason = reason.as_ref();
    let is_in_a_run = pool_panics().is_some();
    assert!(is_in_a_run, "oracle_core::skip was called outside a suite's own threads: {reason}");
    panic::resume_unwind(Box::new(SkipPayload(reason.to_owned().into())))
}

struct SkipPayload(Cow<'static, str>);

pub(crate) fn skip_payload(reason: &'static str) -> Box<dyn Any + Send> {
    Box::new(SkipPayload(reason.into()))
}

pub(crate) fn is_skip(payload: &(dyn Any + Send)) -> bool {
    payload.is::<SkipPayload>()
}

#[derive(Clone, Debug)]
pub(crate) enum Thrown {
    Skip(Cow<'static, str>),
    Panic(Arc<Panic>),
}

#[derive(Debug, Default)]
pub(crate) struct Panic {
    pub message: String,
    /// `file:line:column`, if the panic began on one of the run's threads.
    pub location: Option<Arc<str>>,
    /// It came out of an implementation that a relation or an example had called.
    pub from_call: bool,
    /// It was a thread's or a task's, and did not unwind to the call.
    pub is_stray: bool,
    pub remote: Option<Box<Remote>>,
    backtrace: Option<Backtrace>,
    /// The frames of the first panic at its location. They are read only if nothing claims it.
    trail: Option<Backtrace>,
}

/// The panics of one pool that have begun and not yet been caught by the engine. They are shared,
/// since rayon hands a panic from the thread that raised it to the one that waits for the job.
#[derive(Default)]
pub(crate) struct Unclaimed(Mutex<Vec<(ThreadId, Panic)>>);

impl Unclaimed {
    /// The latest panic with this message, from this thread if there is one.
    fn claim(&self, message: &str) -> Option<Panic> {
        let (mut panics, this_thread) = (locked(&self.0), thread::current().id());
        let alike = panics.iter().enumerate().filter(|(_, (_, panic))| panic.message == message);
        let (place, _) =
            alike.max_by_key(|(place, (thread, _))| (*thread == this_thread, *place))?;
        Some(panics.remove(place).1)
    }
}

thread_local! {
    /// Set on the threads of a run, whose panics are reported by the run.
    static POOL: OnceCell<Arc<Unclaimed>> = const { OnceCell::new() };
    static WANT_BACKTRACE: Cell<bool> = const { Cell::new(false) };
    static FROM_CALL: Cell<bool> = const { Cell::new(false) };
    /// The locations whose panics need no trail.
    static TRAILED: RefCell<Vec<Option<Arc<str>>>> = const { RefCell::new(Vec::new()) };
}

fn pool_panics() -> Option<Arc<Unclaimed>> {
    POOL.try_with(|pool| pool.get().cloned()).ok().flatten()
}

/// Records this thread's panics from now on, and prints none. Other threads' are counted, and go
/// on as before.
pub(crate) fn quieten_this_thread(unclaimed: &Arc<Unclaimed>) {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| match pool_panics() {
            Some(unclaimed) => record(info, &unclaimed),
            None => {
                strays::note(Panic::of(info));
                previous(info);
            }
        }));
    });
    POOL.with(|pool| _ = pool.set(unclaimed.clone()));
}

fn record(info: &PanicHookInfo, unclaimed: &Unclaimed) {
    let mut panic =
        Panic { backtrace: WANT_BACKTRACE.get().then(Backtrace::capture), ..Panic::of(info) };
    if runtime::is_in_another_task() {
        strays::note(Panic::of(info));
    } else {
        let _the_thread_is_ending = TRAILED.try_with(|trailed| {
            if !trailed.borrow().contains(&panic.location) {
                trailed.borrow_mut().push(panic.location.clone());
                panic.trail = Some(Backtrace::force_capture());
            }
        });
    }
    FROM_CALL.set(false);
    let (mut panics, this_thread) = (locked(&unclaimed.0), thread::current().id());
    if panics.len() >= MAX_UNCLAIMED {
        panics.extract_if(..MAX_UNCLAIMED / 2, |(_, panic)| panic.trail.is_none()).for_each(drop);
    }
    panics.push((this_thread, panic));
    // `can_unwind` has no stable getter.
    if cfg!(panic = "abort") || format!("{info:?}").contains("can_unwind: false") {
        // No report will follow, and libtest's capture ends with the process. A panic during
        // unwinding is the last of three: the first, the destructor's, and the one that aborts.
        let own = panics.iter().filter(|(thread, _)| *thread == this_thread).collect_vec();
        for (_, panic) in &own[own.len().saturating_sub(3)..] {
            let line = escaped(&panic.describe()).replace('\n', "\n  | ");
            let _nowhere_else = writeln!(io::stderr(), "oracle: about to abort: a suite {line}");
        }
    }
}

pub(crate) fn trail_afresh() {
    TRAILED.take();
}

fn message(payload: &dyn Any) -> &str {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("(a payload that is not text)")
}

/// Backtraces are slow, so they are taken only for the input that is shown.
pub(crate) fn with_backtraces<T>(run: impl FnOnce() -> T) -> T {
    WANT_BACKTRACE.set(true);
    let result = run();
    WANT_BACKTRACE.set(false);
    result
}

impl Thrown {
    #[cold]
    pub fn from_payload(payload: Box<dyn Any + Send>) -> Thrown {
        let from_call = FROM_CALL.take();
        if let Some(SkipPayload(reason)) = payload.downcast_ref() {
            return Thrown::Skip(reason.clone());
        }
        let payload = match payload.downcast::<Remote>() {
            Ok(remote) => {
                let (location, remote) = (Some(remote.identity.as_str().into()), Some(remote));
                let panic = Panic { location, from_call: true, remote, ..Panic::default() };
                return Thrown::Panic(Arc::new(panic));
            }
            Err(payload) => payload,
        };
        let message = message(&*payload);
        let recorded = pool_panics().and_then(|unclaimed| unclaimed.claim(message));
        let panic =
            Panic { message: message.to_owned(), from_call, ..recorded.unwrap_or_default() };
        Thrown::Panic(Arc::new(panic))
    }

    pub fn describe(&self) -> String {
        match self {
            Thrown::Skip(reason) => format!("skipped: {reason}"),
            Thrown::Panic(panic) => panic.describe(),
        }
    }
}

impl Panic {
    fn of(info: &PanicHookInfo) -> Panic {
        let location = info
            .location()
            .map(|location| crate::sys::slashed(location.to_string().as_ref()).into());
        Panic { message: message(info.payload()).to_owned(), location, ..Panic::default() }
    }

    pub fn describe(&self) -> String {
        if let Some(remote) = &self.remote {
            return remote.told.clone();
        }
        match &self.location {
            Some(location) => format!("panicked at {location}: {}", self.message),
            None => format!("panicked: {}", self.message),
        }
    }

    /// The frames between the panic and the engine, if `RUST_BACKTRACE` asks for them.
    pub fn frames(&self) -> Option<String> {
        if let Some(remote) = &self.remote {
            return remote.traceback.clone();
        }
        let backtrace = self.backtrace.as_ref()?;
        let text =
            (backtrace.status() == BacktraceStatus::Captured).then(|| backtrace.to_string())?;
        let mut frames: Vec<String> = Vec::new();
        for line in text.lines().map(str::trim) {
            match (line.strip_prefix("at "), frames.last_mut()) {
                (Some(place), Some(frame)) => *frame += &format!(" at {place}"),
                _ => frames.push(line.split_once(": ").map_or(line, |(_, name)| name).to_owned()),
            }
        }
        let raised = frames.iter().rposition(|frame| frame.contains("__rust_end_short_backtrace"));
        let frames = frames.drain(raised.map_or(0, |at| at + 1)..);
        let frames = frames
            .skip_while(|frame| {
                frame.contains("rust_begin_unwind") || frame.contains("::panicking::")
            })
            .take_while(|frame| !frame.contains("oracle_core::"))
            .collect_vec();
        (!frames.is_empty()).then(|| frames.join("\n"))
    }
}

/// Lets a relation or an example call the implementation that it is checking.
pub struct Caller<'a> {
    pub(crate) heartbeat: &'a Heartbeat,
    pub(crate) key: usize,
    pub(crate) side: usize,
    pub(crate) item: usize,
    /// Not a `Cell`, since a relation may ask for an `f` that is `Sync`.
    pub(crate) has_called: AtomicBool,
}

/// Lasts for one call.
pub struct Bracket<'a>(&'a Caller<'a>);

impl Caller<'_> {
    /// The key of the implementation to call.
    #[inline]
    pub fn key(&self) -> usize {
        self.key
    }

    /// Skips the relation unless the input that it derived meets the suite's assumptions.
    #[inline]
    pub fn assume(&self, holds: bool) {
        if !holds {
            panic::resume_unwind(Box::new(SkipPayload("outside the assumptions".into())));
        }
    }

    /// Marks the time until the result is dropped as the implementation's.
    #[inline]
    pub fn enter(&self) -> Bracket<'_> {
        self.has_called.store(true, Relaxed);
        self.heartbeat.begin(Activity::Call(self.side));
        Bracket(self)
    }
}

impl Drop for Bracket<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.heartbeat.begin(Activity::Item(self.0.item));
        if thread::panicking() {
            FROM_CALL.set(true);
        }
    }
}

impl Heartbeat {
    /// Runs users' code: watched for a hang, and with whatever it throws caught.
    #[inline(always)]
    pub fn guard<T>(&self, activity: Activity, run: impl FnOnce() -> T) -> Result<T, Thrown> {
        let idle = self.begin(activity);
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run));
        self.end(idle);
        match result {
            Ok(value) => Ok(value),
            Err(payload) => Err(Thrown::from_payload(payload)),
        }
    }
}
