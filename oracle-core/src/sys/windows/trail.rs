//! What a process was doing when it ended unseen. It says each step on standard error before it takes it.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use super::{Death, say, signal_of};

const MARK: &str = "\u{1}step ";
const MAX_LINE: u64 = 1 << 16;

/// For the pipe to end once the process has. One that it started may hold that open.
const GRACE: Duration = Duration::from_secs(5);

static IS_LEFT: AtomicBool = AtomicBool::new(false);

/// The last step, and whether an allocation failed after it.
pub(crate) struct Trail(Receiver<(u64, bool)>);

impl Trail {
    /// From now on this process says its steps.
    pub fn leave() {
        IS_LEFT.store(true, Relaxed);
    }

    #[inline(always)]
    pub fn step(step: u64) {
        if IS_LEFT.load(Relaxed) {
            say(&format!("\n{MARK}{step}\n"));
        }
    }

    /// The standard error of a child that is to be followed.
    pub fn stream() -> Stdio {
        Stdio::piped()
    }

    pub fn follow(child: &mut Child) -> Option<Trail> {
        let (mut said, (end, ended)) = (BufReader::new(child.stderr.take()?), mpsc::channel());
        thread::spawn(move || {
            crate::sys::claim_this_thread();
            let (mut line, mut last) = (Vec::new(), (0, false));
            while said.by_ref().take(MAX_LINE).read_until(b'\n', &mut line).is_ok_and(|n| n > 0) {
                let text = String::from_utf8_lossy(&line);
                last = match text.strip_prefix(MARK).and_then(|it| it.trim_end().parse().ok()) {
                    Some(step) => (step, false),
                    None => (last.0, last.1 || text.contains("memory allocation of ")),
                };
                line.clear();
            }
            end.send(last)
        });
        Some(Trail(ended))
    }

    /// The step in which the child ended, and how.
    pub fn end(self, status: ExitStatus) -> Option<(u64, Death)> {
        let (step, lacked_memory) = self.0.recv_timeout(GRACE).ok()?;
        let death = match signal_of(status) {
            Some(_) if lacked_memory => Death::OutOfMemory,
            signal => signal.map_or(Death::Exit, Death::Signal),
        };
        Some((step, death))
    }
}
