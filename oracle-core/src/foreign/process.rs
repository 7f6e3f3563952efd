//! A process that answers each request, within a time, and does not outlive this one.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::call::panic::strays::POOL_NAME;
use crate::sync::locked;
use crate::sys::claim_this_thread;
use crate::sys::worker::Sentinel;

pub(super) const MAX_REPLY: usize = 16 << 20;

/// How much of what a process prints is passed on, and how much of the end of that is kept.
const MAX_RELAYED: usize = 1 << 20;
const LAST_WORDS: usize = 2000;

const TICK: Duration = Duration::from_millis(10);
/// How long a process has to leave by itself once its requests end.
const GRACE: Duration = Duration::from_millis(200);

/// Why there is no reply.
pub(super) enum Silence {
    TimedOut,
    Ended(ExitStatus),
    Oversized,
}

pub(super) struct Process {
    requests: Option<ChildStdin>,
    replies: BufReader<ChildStdout>,
    supervised: Arc<Mutex<Supervised>>,
    printed: Arc<Mutex<Vec<u8>>>,
    relay: JoinHandle<()>,
}

struct Supervised {
    child: Child,
    sentinel: Sentinel,
    deadline: Option<Instant>,
    timed_out: bool,
    status: Option<ExitStatus>,
}

impl Supervised {
    /// Ends the process if its time is up, and what it has left behind if it has ended.
    #[inline]
    fn is_over(&mut self) -> bool {
        if self.status.is_some() {
            return true;
        }
        if matches!(self.child.try_wait(), Ok(None)) {
            self.timed_out = self.deadline.is_some_and(|deadline| deadline <= Instant::now());
            if !self.timed_out {
                return false;
            }
        }
        self.sentinel.dismiss();
        let _already_ended = self.child.kill();
        self.status = Some(self.child.wait().unwrap_or_default());
        true
    }
}

impl Process {
    /// It is killed, whatever it is doing, once `closed` is set.
    #[inline]
    pub fn start(mut command: Command, closed: Arc<AtomicBool>) -> io::Result<Process> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut child, sentinel) = Sentinel::spawn(&mut command)?;
        let (requests, pipes) = (child.stdin.take(), child.stdout.take().zip(child.stderr.take()));
        let (replies, prints) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let supervised =
            Supervised { child, sentinel, deadline: None, timed_out: false, status: None };
        let (supervised, printed) =
            (Arc::new(Mutex::new(supervised)), Arc::<Mutex<Vec<u8>>>::default());
        let (watched, kept) = (supervised.clone(), printed.clone());
        // The caller blocks on the pipes, and killing the process is what wakes it. The name and the
        // claim keep a run from waiting for this thread as for one that a call has left.
        thread::Builder::new().name(format!("{POOL_NAME}timer")).spawn(move || {
            claim_this_thread();
            while !locked(&watched).is_over() {
                thread::sleep(TICK);
                if closed.load(Relaxed) {
                    locked(&watched).deadline = Some(Instant::now());
                }
            }
        })?;
        let relay = thread::Builder::new().spawn(move || relay(prints, &kept))?;
        Ok(Process { requests, replies: BufReader::new(replies), supervised, printed, relay })
    }

    /// `line` ends with a newline.
    #[inline]
    pub fn ask(&mut self, line: &str, limit: Duration) -> Result<Vec<u8>, Silence> {
        locked(&self.supervised).deadline = Instant::now().checked_add(limit);
        // A process that has stopped reading may still have said why.
        let _seen_below = self.requests.as_mut().map(|pipe| pipe.write_all(line.as_bytes()));
        let mut reply = Vec::new();
        let _as_if_ended =
            (&mut self.replies).take(MAX_REPLY as u64 + 1).read_until(b'\n', &mut reply);
        if reply.len() > MAX_REPLY {
            return Err(Silence::Oversized);
        } else if reply.last() != Some(&b'\n') {
            self.wait();
        }
        let mut supervised = locked(&self.supervised);
        supervised.deadline = None;
        match supervised.status {
            _ if supervised.timed_out => Err(Silence::TimedOut),
            Some(status) if reply.last() != Some(&b'\n') => Err(Silence::Ended(status)),
            _ => {
                // A second line spoils this reply, and is not taken for the next one.
                reply.extend_from_slice(self.replies.buffer());
                Ok(reply)
            }
        }
    }

    /// For a reply that follows its size, which may be up to `most`.
    #[inline]
    pub fn exchange(
        &mut self,
        request: &[u8],
        most: usize,
        limit: Duration,
    ) -> Result<Vec<u8>, Silence> {
        locked(&self.supervised).deadline = Instant::now().checked_add(limit);
        let _seen_below = self.requests.as_mut().map(|pipe| pipe.write_all(request));
        let mut size = [0; 8];
        if self.replies.read_exact(&mut size).is_ok() {
            let size = usize::try_from(u64::from_ne_bytes(size)).ok().filter(|&size| size <= most);
            let mut reply = vec![0; size.ok_or(Silence::Oversized)?];
            if self.replies.read_exact(&mut reply).is_ok() {
                locked(&self.supervised).deadline = None;
                return Ok(reply);
            }
        }
        self.wait();
        let supervised = locked(&self.supervised);
        Err(supervised
            .status
            .filter(|_| !supervised.timed_out)
            .map_or(Silence::TimedOut, Silence::Ended))
    }

    #[inline]
    fn wait(&self) {
        while !locked(&self.supervised).is_over() {
            thread::sleep(TICK / 10);
        }
        // Not joined outright: a process that has left the group may keep the pipe open.
        let began = Instant::now();
        while !self.relay.is_finished() && began.elapsed() < GRACE {
            thread::sleep(TICK / 10);
        }
    }

    /// The end of what it printed.
    #[inline]
    pub fn last_words(&self) -> String {
        String::from_utf8_lossy(&locked(&self.printed)).trim().to_owned()
    }

    /// So that what is printed next stands alone.
    #[inline]
    pub fn forget_prints(&self) {
        locked(&self.printed).clear();
    }
}

impl Drop for Process {
    #[inline]
    fn drop(&mut self) {
        self.requests = None;
        locked(&self.supervised).deadline = Some(Instant::now() + GRACE);
        self.wait();
    }
}

/// Prints what the process prints, so that libtest captures it.
#[inline]
fn relay(mut prints: ChildStderr, kept: &Mutex<Vec<u8>>) {
    claim_this_thread();
    let (mut buffer, mut total) = (vec![0; 1 << 16], 0_usize);
    while let Ok(count @ 1..) = prints.read(&mut buffer) {
        if total < MAX_RELAYED {
            eprint!("{}", String::from_utf8_lossy(&buffer[..count]));
        }
        total = total.saturating_add(count);
        let mut kept = locked(kept);
        kept.extend_from_slice(&buffer[..count]);
        let excess = kept.len().saturating_sub(LAST_WORDS);
        kept.drain(..excess);
    }
}
