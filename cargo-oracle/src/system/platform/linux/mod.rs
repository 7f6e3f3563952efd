//! Landlock for files and signals, and a seccomp filter for what Landlock lets through.

mod namespaces;

use std::ops::Deref;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::{fs, io, thread};

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};
use rustix::process::{Pid, Resource, Rlimit, prlimit};
use rustix::thread::{CapabilitySet, capabilities, set_capabilities};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

/// Sockets of every kind, other ways to reach processes, and changes to a file's metadata.
const DENIED: &[libc::c_long] = &[
    libc::SYS_socket,
    libc::SYS_io_uring_setup,
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_semget,
    libc::SYS_semctl,
    libc::SYS_msgget,
    libc::SYS_msgctl,
    libc::SYS_mq_open,
    libc::SYS_mq_unlink,
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_truncate,
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    // fchmodat2, setxattrat, removexattrat and file_setattr, whose numbers are the same everywhere.
    452,
    463,
    466,
    469,
];

#[cfg(target_arch = "x86_64")]
const OLDER_FORMS: &[libc::c_long] = &[
    libc::SYS_chmod,
    libc::SYS_chown,
    libc::SYS_lchown,
    libc::SYS_utime,
    libc::SYS_utimes,
    libc::SYS_futimesat,
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER_FORMS: &[libc::c_long] = &[];

/// What a build takes the failure of for an error. Each has the place of its mode among its
/// arguments, if it has one.
const IGNORED_IN_A_BUILD: &[(libc::c_long, Option<u8>)] = &[
    (libc::SYS_fchmod, Some(1)),
    (libc::SYS_utimensat, None),
    (libc::SYS_fchmodat, Some(2)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chmod, Some(1)),
];

/// Far above what a compiler needs.
const MAX_BYTES: u64 = 16 << 30;

pub fn try_sandbox(builds: bool) -> io::Result<()> {
    inside(&[], builds, || Ok(()))
}

pub fn spawn_confined<T: Deref<Target = Child> + Send>(
    writable: &[PathBuf],
    builds: bool,
    command: &mut Command,
    spawn: fn(&mut Command) -> io::Result<T>,
) -> io::Result<T> {
    let child = inside(writable, builds, || spawn(command))?;
    if builds {
        limit(&child);
    }
    Ok(child)
}

/// The limits are a thread's, and pass to the processes that it starts.
fn inside<T: Send>(
    writable: &[PathBuf],
    builds: bool,
    run: impl FnOnce() -> io::Result<T> + Send,
) -> io::Result<T> {
    let confined = || confine_this_thread(writable, builds).and_then(|()| run());
    thread::scope(|scope| scope.spawn(confined).join())
        .unwrap_or_else(|thrown| std::panic::resume_unwind(thrown))
}

pub(super) fn processes() -> Vec<u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

pub(super) fn children_of(process: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let lists: String =
        threads.flat_map(|it| fs::read_to_string(it.path().join("children"))).collect();
    lists.split_whitespace().flat_map(str::parse).collect()
}

/// A limit that is lower already stays as it is.
fn limit(child: &Child) {
    for resource in [Resource::Data, Resource::Fsize] {
        let most = rustix::process::getrlimit(resource).current.unwrap_or(MAX_BYTES).min(MAX_BYTES);
        let limit = Rlimit { current: Some(most), maximum: Some(most) };
        let _has_ended = prlimit(Some(Pid::from_child(child)), resource, limit);
    }
}

fn confine_this_thread(writable: &[PathBuf], builds: bool) -> io::Result<()> {
    // The first version lets no file move to another folder, and rustc moves what it writes.
    let (needed, linux) = if builds { (ABI::V2, "5.19") } else { (ABI::V1, "5.13") };
    restrict_files(writable, needed).map_err(|error| {
        io::Error::other(format!("Landlock is not available as in Linux {linux}: {error}"))
    })?;
    deny_calls(builds)
        .map_err(|error| io::Error::other(format!("seccomp is not available: {error}")))?;
    drop_capabilities()
}

/// For a process that has one thread, and is to start tests. With `covers` it gets a network of its
/// own, and each first folder is seen in the place of the second. `writable` is read after that.
pub fn confine_tests(
    writable: &[PathBuf],
    covers: Option<&[(PathBuf, PathBuf)]>,
) -> io::Result<()> {
    covers.map(namespaces::enter).transpose()?;
    restrict_files(writable, ABI::V1).map_err(io::Error::other)?;
    deny_calls_of_tests(covers.is_some()).map_err(io::Error::other)?;
    drop_capabilities()
}

/// They pass to all that this process starts.
pub fn limit_tests() {
    let limits = [(Resource::Data, 2 << 30), (Resource::Fsize, 1 << 30), (Resource::Core, 0)];
    for (resource, most) in limits {
        let most = Some(rustix::process::getrlimit(resource).current.unwrap_or(most).min(most));
        let _ = rustix::process::setrlimit(resource, Rlimit { current: most, maximum: most });
    }
}

fn drop_capabilities() -> io::Result<()> {
    // Root keeps its way into other users' folders, which Landlock still guards, and no more.
    let mut sets = capabilities(None)?;
    sets.permitted &= CapabilitySet::DAC_OVERRIDE | CapabilitySet::DAC_READ_SEARCH;
    (sets.effective, sets.inheritable) = (sets.permitted, CapabilitySet::empty());
    Ok(set_capabilities(None, sets)?)
}

fn restrict_files(writable: &[PathBuf], needed: ABI) -> Result<(), RulesetError> {
    let writes = AccessFs::from_write(ABI::V5);
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_write(needed))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(writes)?
        .scope(Scope::from_all(ABI::V6))?
        .create()?
        .add_rules(path_beneath_rules(writable, writes))?
        .add_rules(path_beneath_rules(["/dev/null"], writes))?
        .restrict_self()?;
    Ok(())
}

fn deny_calls(builds: bool) -> Result<(), seccompiler::Error> {
    let ignored = if builds { IGNORED_IN_A_BUILD } else { &[] };
    let denied =
        DENIED.iter().chain(OLDER_FORMS).filter(|&&call| ignored.iter().all(|it| it.0 != call));
    answer(denied.map(|&call| (call, Vec::new())).collect(), libc::EACCES)?;
    let mut rules = Vec::new();
    for &(call, mode) in ignored {
        rules.push((call, mode.map_or(Ok(Vec::new()), unless_made_executable)?));
    }
    if builds { answer(rules, 0) } else { Ok(()) }
}

/// `fs::copy` sets a mode, so tests too are told that this worked. A Unix socket is a file, which
/// leads out of any network.
fn deny_calls_of_tests(has_own_network: bool) -> Result<(), seccompiler::Error> {
    let ignored: Vec<_> = IGNORED_IN_A_BUILD.iter().map(|it| it.0).collect();
    let is_not = |family: libc::c_int| {
        SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, family as u64)
    };
    let not_internet = SeccompRule::new(vec![is_not(libc::AF_INET)?, is_not(libc::AF_INET6)?])?;
    let rules = |call| match call {
        libc::SYS_socket if has_own_network => vec![not_internet.clone()],
        _ => Vec::new(),
    };
    let denied = DENIED.iter().chain(OLDER_FORMS).filter(|call| !ignored.contains(call));
    answer(denied.map(|&call| (call, rules(call))).collect(), libc::EACCES)?;
    answer(ignored.into_iter().map(|call| (call, Vec::new())).collect(), 0)
}

/// GNU ld and `fs::copy` make a program executable once it is written. The rules match every other mode.
fn unless_made_executable(argument: u8) -> Result<Vec<SeccompRule>, seccompiler::BackendError> {
    let rule = |(bit, value)| {
        let masked = SeccompCmpOp::MaskedEq(bit);
        SeccompRule::new(vec![SeccompCondition::new(
            argument,
            SeccompCmpArgLen::Dword,
            masked,
            value,
        )?])
    };
    [(0o100, 0), (0o2, 0o2), (0o2000, 0o2000), (0o4000, 0o4000)].into_iter().map(rule).collect()
}

/// The calls are not made, and give `errno`.
fn answer(
    calls: Vec<(libc::c_long, Vec<SeccompRule>)>,
    errno: i32,
) -> Result<(), seccompiler::Error> {
    let filter = SeccompFilter::new(
        calls.into_iter().map(|(call, rules)| (call as _, rules)).collect(),
        SeccompAction::Allow,
        SeccompAction::Errno(errno as u32),
        std::env::consts::ARCH.try_into()?,
    )?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
}
