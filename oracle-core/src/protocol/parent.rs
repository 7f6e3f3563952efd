//! The process that this one serves, if there is one.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;
use std::{env, thread};

use super::Channel;
use super::reply::Reply;
use crate::json::Json;
use crate::report::Report;
use crate::sync::locked;
use crate::sys;

/// What this process was started for, as far as one suite is concerned.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Duty {
    /// Nobody is being served.
    None,
    Announce,
    Serve,
    /// It serves a suite that the test comes to later, or this one has been run already.
    Pass,
}

pub(crate) fn duty(suite: &str) -> Duty {
    let orders = env::var(super::VARIABLE).unwrap_or_default();
    let Some((parent, wanted)) = orders.split_once(':') else { return Duty::None };
    match wanted {
        _ if parent == super::DONE => {
            let ids = std::fs::read_to_string(wanted).unwrap_or_default();
            // Another test may build a suite of the same name.
            let own = format!("{suite} {}", thread::current().name().unwrap_or_default());
            if ids.lines().any(|line| line == own) { Duty::Pass } else { Duty::None }
        }
        // The variable is inherited by whatever users' code starts.
        _ if sys::parent_id().is_some_and(|id| id.to_string() != parent) => Duty::None,
        "" => Duty::Announce,
        _ if wanted == suite => Duty::Serve,
        _ => Duty::Pass,
    }
}

static PARENT: OnceLock<Mutex<Channel>> = OnceLock::new();

pub(crate) fn is_serving() -> bool {
    PARENT.get().is_some()
}

static IS_HEARD: AtomicBool = AtomicBool::new(false);

/// Whether the parent wants to know of findings before the reply.
pub(crate) fn is_heard() -> bool {
    IS_HEARD.load(Relaxed)
}

pub(crate) fn set_heard(is_heard: bool) {
    IS_HEARD.store(is_heard, Relaxed);
}

/// Gives the parent the report that stands if this process is killed.
pub(crate) fn tell(report: &Report) {
    if is_heard() {
        locked(channel()).send(&Reply::SoFar(report.to_value()).to_value());
    }
}

pub(crate) fn channel() -> &'static Mutex<Channel> {
    PARENT.get_or_init(|| {
        let (reader, writer) = sys::take_stdio().expect("a child has standard input and output");
        let parent = sys::parent_id();
        // A parent that is killed can't end its children, and they may be busy for ever.
        thread::spawn(move || {
            while sys::parent_id() == parent {
                thread::sleep(Duration::from_millis(100));
            }
            sys::kill_group(std::process::id());
            sys::exit(1);
        });
        Mutex::new(Channel::new(reader, writer))
    })
}
