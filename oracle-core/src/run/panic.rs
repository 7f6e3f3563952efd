//! Catching what users' code throws, without noise, and knowing whose fault it was.

use std::any::Any;
use std::backtrace::{Backtrace, BacktraceStatus};
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::panic::{self, PanicHookInfo};
use std::sync::{Arc, Once};
use std::thread;

use super::pulse::{Activity, Pulse};

/// Gives up on the current case, which is counted under `reason` and not checked.
///
/// Call it from an implementation that can't answer, say because it ran out of a resource. From a
/// check, it skips only that check. A run that skips nearly everything is
/// [`Unknown`](crate::Verdict::Unknown).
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
    assert!(QUIET.get(), "oracle_core::skip was called outside a suite's own threads: {reason}");
    panic::resume_unwind(Box::new(Skip(reason.to_owned().into())))
}

struct Skip(Cow<'static, str>);

#[derive(Clone, Debug)]
pub(crate) enum Thrown {
    Skip(Cow<'static, str>),
    Panic(Arc<Panic>),
}

#[derive(Debug, Default)]
pub(crate) struct Panic {
    pub message: String,
    /// `file:line:column`, if the panic began on this thread.
    pub location: Option<Arc<str>>,
    /// It came out of an implementation that a relation or an example had called.
    pub from_call: bool,
    backtrace: Option<Backtrace>,
}

thread_local! {
    /// Set on the threads of a run, whose panics are reported by the run.
    static QUIET: Cell<bool> = const { Cell::new(false) };
    static WANT_BACKTRACE: Cell<bool> = const { Cell::new(false) };
    static LATEST: RefCell<Option<Panic>> = const { RefCell::new(None) };
}

/// Records this thread's panics from now on, and prints none. Other threads' go on as before.
pub(crate) fn quieten_this_thread() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(
            move |info| if QUIET.get() { record(info) } else { previous(info) },
        ));
    });
    QUIET.set(true);
}

fn record(info: &PanicHookInfo) {
    let location = info.location().map(|location| location.to_string().into());
    let backtrace = WANT_BACKTRACE.get().then(Backtrace::capture);
    let panic = Panic { location, backtrace, ..Panic::default() };
    let _exiting = LATEST.try_with(|latest| latest.replace(Some(panic)));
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
        let mut panic = LATEST.take().unwrap_or_default();
        if let Some(Skip(reason)) = payload.downcast_ref() {
            return Thrown::Skip(reason.clone());
        }
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied());
        panic.message = text.unwrap_or("(a payload that is not text)").to_owned();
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
    pub fn describe(&self) -> String {
        match &self.location {
            Some(location) => format!("panicked at {location}: {}", self.message),
            None => format!("panicked: {}", self.message),
        }
    }

    /// The frames between the panic and the engine, if `RUST_BACKTRACE` asks for them.
    pub fn frames(&self) -> Option<String> {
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
        let frames: Vec<_> = frames
            .skip_while(|frame| {
                frame.contains("rust_begin_unwind") || frame.contains("::panicking::")
            })
            .take_while(|frame| !frame.contains("oracle_core::"))
            .collect();
        (!frames.is_empty()).then(|| frames.join("\n"))
    }
}

/// Lets a relation or an example call the implementation that it is checking.
pub struct Caller<'a> {
    pub(crate) pulse: &'a Pulse,
    pub(crate) key: usize,
    pub(crate) side: usize,
    pub(crate) item: usize,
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
            panic::resume_unwind(Box::new(Skip("outside the assumptions".into())));
        }
    }

    /// Marks the time until the result is dropped as the implementation's.
    #[inline]
    pub fn enter(&self) -> Bracket<'_> {
        self.pulse.begin(Activity::Call(self.side));
        Bracket(self)
    }
}

impl Drop for Bracket<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.pulse.begin(Activity::Item(self.0.item));
        if thread::panicking() {
            LATEST.with_borrow_mut(|latest| latest.get_or_insert_default().from_call = true);
        }
    }
}
