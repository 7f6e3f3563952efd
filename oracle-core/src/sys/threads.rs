//! The other threads of this process: where each comes from, and whether it has more to do.

#![allow(unsafe_code, reason = "the standard library has none of these calls")]

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::Duration;

use libc::{c_long, timespec};

/// Linux does not record who started a thread, but a thread inherits which signals are blocked,
/// and any other can read that. So a mark is a pattern of eight real-time signals, from this one.
const FIRST_SIGNAL: i32 = 53;

pub(crate) const THREADS_ARE_OPAQUE: bool = false;

/// Here its name says that a thread is oracle's own.
pub(crate) fn claim_this_thread() {}

/// Marks this thread, and all that descend from it. 0 is no mark, and 255 can't be read back.
pub(crate) fn mark_this_thread(mark: u8) {
    // SAFETY: the set is plain data that outlives the calls, and only this thread's mask changes.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::pthread_sigmask(libc::SIG_BLOCK, std::ptr::null(), &mut set);
        for bit in 0..8 {
            let change = if (mark >> bit) & 1 == 1 { libc::sigaddset } else { libc::sigdelset };
            change(&mut set, FIRST_SIGNAL + bit);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &set, std::ptr::null_mut());
    }
}

pub(crate) struct OtherThread {
    pub id: u32,
    pub name: String,
    /// `None` while it blocks every signal, as it does when it is being started or starts another.
    pub mark: Option<u8>,
    is_running: bool,
    path: PathBuf,
}

pub(crate) fn threads() -> Option<Vec<OtherThread>> {
    let own = fs::read_link("/proc/thread-self").ok()?;
    let look = |path: PathBuf| {
        let id =
            path.file_name().filter(|id| Some(*id) != own.file_name())?.to_str()?.parse().ok()?;
        // A long name may be cut in the middle of a character.
        let status = String::from_utf8_lossy(&fs::read(path.join("status")).ok()?).into_owned();
        let field = |name| status.lines().find_map(|line| line.strip_prefix(name));
        let blocked = u128::from_str_radix(field("SigBlk:\t")?, 16).ok()?;
        let mark = Some((blocked >> (FIRST_SIGNAL - 1)) as u8).filter(|mark| *mark != u8::MAX);
        let is_running = field("State:\t")?.starts_with(['R', 'D']);
        Some(OtherThread { id, name: field("Name:\t")?.into(), mark, is_running, path })
    };
    let entries = fs::read_dir("/proc/self/task").ok()?;
    Some(entries.filter_map(|entry| look(entry.ok()?.path())).collect())
}

impl OtherThread {
    /// Whether it will go on with no help: it is running, in `sleep`, or has a timer.
    pub fn goes_on_within(&self, time: Duration) -> bool {
        if self.is_running {
            return true;
        }
        let call = self.call();
        let number = call.split(' ').next().and_then(|number| number.parse().ok());
        call.starts_with("running")
            || matches!(number, Some(libc::SYS_nanosleep | libc::SYS_clock_nanosleep))
            || timeout(&call).is_some_and(|left| left <= time)
            // If it has woken meanwhile, what was read as its timeout may be anything.
            || self.call() != call
    }

    /// Whether it is in a wait that times out that soon, as a runtime is whose tasks sleep.
    pub fn has_a_timer_within(&self, time: Duration) -> bool {
        timeout(&self.call()).is_some_and(|left| left <= time)
    }

    fn call(&self) -> String {
        fs::read_to_string(self.path.join("syscall")).unwrap_or_default()
    }
}

/// `call` is the number of a system call, and then its arguments.
fn timeout(call: &str) -> Option<Duration> {
    let mut words = call.split(' ');
    let number: c_long = words.next()?.parse().ok()?;
    let hex = |word: &str| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok();
    let arguments: Vec<u64> = words.take(4).map_while(hex).collect();
    let [_, second, third, fourth] = arguments[..] else { return None };
    let millis = |argument| u64::try_from(argument as i32).ok().map(Duration::from_millis);
    match number {
        #[cfg(target_arch = "x86_64")]
        libc::SYS_epoll_wait => millis(fourth),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_poll => millis(third),
        libc::SYS_epoll_pwait => millis(fourth),
        libc::SYS_ppoll => time_at(third),
        // This one takes a deadline.
        libc::SYS_futex if second as i32 & 0x7f == libc::FUTEX_WAIT_BITSET => {
            let is_real = second as i32 & libc::FUTEX_CLOCK_REALTIME != 0;
            let clock = if is_real { libc::CLOCK_REALTIME } else { libc::CLOCK_MONOTONIC };
            // SAFETY: a `timespec` is plain data, and the call writes only to it.
            let now = unsafe {
                let mut now = std::mem::zeroed();
                libc::clock_gettime(clock, &mut now);
                now
            };
            Some(time_at(fourth)?.saturating_sub(duration(now)?))
        }
        libc::SYS_futex => time_at(fourth),
        _ => None,
    }
}

/// Read through the system, since the memory may be gone by now.
fn time_at(address: u64) -> Option<Duration> {
    let (address, mut bytes) = (Some(address).filter(|it| *it != 0)?, [0; size_of::<timespec>()]);
    File::open("/proc/self/mem").ok()?.read_exact_at(&mut bytes, address).ok()?;
    // SAFETY: any bytes are a `timespec`.
    duration(unsafe { bytes.as_ptr().cast::<timespec>().read_unaligned() })
}

fn duration(time: timespec) -> Option<Duration> {
    let seconds = Duration::from_secs(time.tv_sec.try_into().ok()?);
    seconds.checked_add(Duration::from_nanos(time.tv_nsec.try_into().ok()?))
}
