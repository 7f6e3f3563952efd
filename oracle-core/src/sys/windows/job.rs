//! Job Objects, which end a tree of processes and bound their memory.

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{self, Child, Command};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::{io, ptr};

use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOB_OBJECT_LIMIT_PROCESS_MEMORY,
    JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, GetCurrentProcess,
};

use crate::sync::locked;

#[link(name = "ntdll")]
unsafe extern "system" {
    /// The standard library keeps no handle of a child's first thread.
    fn NtResumeProcess(process: HANDLE) -> i32;
}

/// Each with the id of the process that it was made for.
static JOBS: Mutex<Vec<(u32, Job)>> = Mutex::new(Vec::new());

struct Job(OwnedHandle);

fn checked(succeeded: bool) -> io::Result<()> {
    if succeeded { Ok(()) } else { Err(io::Error::last_os_error()) }
}

impl Job {
    fn around(process: HANDLE, flags: u32) -> io::Result<Job> {
        // SAFETY: both pointers may be null, the job's handle is new, and the process's is open.
        unsafe {
            let handle = CreateJobObjectW(ptr::null(), ptr::null());
            checked(!handle.is_null())?;
            let job = Job(OwnedHandle::from_raw_handle(handle));
            job.limit(flags, None)?;
            checked(AssignProcessToJobObject(handle, process) != 0).map(|()| job)
        }
    }

    /// `bytes` is for each of its processes. A crash opens no dialogue.
    fn limit(&self, flags: u32, bytes: Option<u64>) -> io::Result<()> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = flags
            | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
            | bytes.map_or(0, |_| JOB_OBJECT_LIMIT_PROCESS_MEMORY);
        limits.ProcessMemoryLimit = bytes.unwrap_or(0).try_into().unwrap_or(usize::MAX);
        let (place, size) = (ptr::from_ref(&limits).cast(), size_of_val(&limits) as u32);
        let (job, class) = (self.0.as_raw_handle(), JobObjectExtendedLimitInformation);
        // SAFETY: the place has the type and the size that this class asks for.
        checked(unsafe { SetInformationJobObject(job, class, place, size) } != 0)
    }
}

/// Starts a process that [`kill_group`] can end with all that it starts. They also end when this one
/// does, however that happens. Ctrl-C does not reach them.
pub fn spawn_leader(command: &mut Command) -> io::Result<Child> {
    static STARTED: AtomicU64 = AtomicU64::new(0);
    // Linkers share a server, which must not be killed under another build.
    let server = format!("oracle-{}-{}", process::id(), STARTED.fetch_add(1, Relaxed));
    command.env("_MSPDBSRV_ENDPOINT_", server);
    // Suspended, so that it starts nothing before it is in the job.
    let mut child = command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP).spawn()?;
    let job = Job::around(child.as_raw_handle(), JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE);
    // SAFETY: the handle is open.
    let job = job.and_then(|job| match unsafe { NtResumeProcess(child.as_raw_handle()) } {
        0.. => Ok(job),
        status => Err(io::Error::other(format!("it could not be resumed ({status:#x})"))),
    });
    let job = job.inspect_err(|_| drop(child.kill()))?;
    locked(&JOBS).push((child.id(), job));
    Ok(child)
}

/// Kills what is left of all that a process from [`spawn_leader`] has started.
pub fn kill_group(leader: u32) {
    for (_, job) in locked(&JOBS).extract_if(.., |job| job.0 == leader) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(job.0.as_raw_handle(), 1) };
    }
}

/// Caps the memory that this process commits. `None` lifts the cap.
pub(crate) fn limit_memory(bytes: Option<u64>) {
    // An interpreter that it starts is not held to so little.
    limit_own_job(JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK, bytes);
}

/// Caps the memory of this process, and of each that it starts.
#[cfg(feature = "cli")]
pub fn limit_each_process(bytes: u64) {
    limit_own_job(0, Some(bytes));
}

fn limit_own_job(flags: u32, bytes: Option<u64>) {
    static OWN: OnceLock<io::Result<Job>> = OnceLock::new();
    // SAFETY: it takes no pointer.
    let job = OWN.get_or_init(|| Job::around(unsafe { GetCurrentProcess() }, flags));
    let _as_on_unix = job.as_ref().map(|job| job.limit(flags, bytes));
}

/// The most memory that the process has committed, in bytes.
#[cfg(feature = "switch")]
pub(crate) fn peak_memory() -> u64 {
    use windows_sys::Win32::System::ProcessStatus::{
        K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS,
    };
    let (mut counters, size) =
        (PROCESS_MEMORY_COUNTERS::default(), size_of::<PROCESS_MEMORY_COUNTERS>());
    // SAFETY: the pointer is to counters of that size.
    unsafe { K32GetProcessMemoryInfo(GetCurrentProcess(), &mut counters, size as u32) };
    counters.PeakPagefileUsage as u64
}
