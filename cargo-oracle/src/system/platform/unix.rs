//! What Linux and macOS have alike.

use std::ffi::OsString;
use std::fs::File;
pub use std::fs::{canonicalize as resolve_links, canonicalize as as_current_folder};
use std::os::unix::fs::PermissionsExt;
pub use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::SystemTime;
use std::{env, io};

use oracle_core::__cli::sys::{lead_own_session, session_of};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::kernel::{children_of, processes};

/// Whether any user may make symbolic links.
pub const HAS_LINKS: bool = true;

/// The statuses with which [`shell`] says that a program could not be run.
pub const NOT_RUN: &[i32] = &[126, 127];

/// What rustc needs besides to link a fuzz target.
pub const FOR_FUZZING: &[&str] = &[];

/// The variable that tells the loader where dynamic libraries are.
pub const LIBRARY_PATH: &str =
    if cfg!(target_os = "macos") { "DYLD_FALLBACK_LIBRARY_PATH" } else { "LD_LIBRARY_PATH" };

/// What the loader would search if we did not set [`LIBRARY_PATH`].
pub fn inherited_library_path() -> OsString {
    match env::var_os(LIBRARY_PATH).unwrap_or_default() {
        // There, setting the variable hides its defaults.
        path if path.is_empty() && cfg!(target_os = "macos") => {
            let mut path = env::var_os("HOME").unwrap_or_default();
            path.push("/lib:/usr/local/lib:/usr/lib");
            path
        }
        path => path,
    }
}

/// The folder of the user's own settings.
pub fn settings_folder() -> Option<PathBuf> {
    let given = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    given.or_else(|| Some(env::home_dir()?.join(".config")))
}

pub fn set_modified(path: &Path, time: SystemTime) -> io::Result<()> {
    File::open(path)?.set_modified(time)
}

pub fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]);
    command
}

/// Whether Claude Code has a POSIX shell for its hooks.
pub fn has_bash() -> bool {
    true
}

/// A folder as the shell of git's hooks has it in `PATH`.
pub fn as_in_sh(folder: &Path) -> String {
    folder.to_string_lossy().into_owned()
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.permissions().mode() & 0o100 != 0)
}

pub fn make_executable(path: &Path) -> io::Result<()> {
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755))
}

/// Starts a process that [`kill_tree`] can end. Unlike `spawn_leader`, it needs a slow `fork`.
pub fn spawn_apart(command: &mut Command) -> io::Result<Child> {
    lead_own_session(command);
    command.spawn()
}

/// `None` where the system itself ends the children of a process that is killed.
pub fn spawn_sentinel(command: &mut Command) -> io::Result<Option<Child>> {
    spawn_apart(command.arg0("sentinel")).map(Some)
}

/// Changes the name by which `pkill` and `killall` know this process. Only Linux lets it.
pub fn rename_this_process(_name: &std::ffi::CStr) {
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::set_name(_name);
}

/// Kills what is left of all that `leader` started. There may be nothing.
pub fn kill_tree(leader: u32) {
    let processes = offspring(leader);
    signal_group(leader, Signal::KILL);
    for process in processes {
        // A group also has whatever was started since the list was made.
        signal_group(process, Signal::KILL);
        kill(process);
    }
}

pub(super) fn kill(process: u32) {
    let _ = pid(process).map(|process| kill_process(process, Signal::KILL));
}

/// The processes of a session and their descendants. A program such as `timeout` leaves its group,
/// and a coding agent gives each command a session.
fn offspring(leader: u32) -> Vec<u32> {
    let sessions: Vec<_> = processes().into_iter().map(|it| (it, session_of(it))).collect();
    let members = |leader| sessions.iter().filter(move |it| it.1 == Some(leader)).map(|it| it.0);
    let (mut found, mut unread): (Vec<_>, Vec<_>) = (Vec::new(), members(leader).collect());
    while let Some(process) = unread.pop() {
        if !found.contains(&process) {
            found.push(process);
            unread.extend(members(process).chain(children_of(process)));
        }
    }
    found
}

/// Gives a group the chance to end the groups that it has started.
pub fn ask_to_stop(leader: u32) {
    signal_group(leader, Signal::TERM);
}

fn signal_group(leader: u32, signal: Signal) {
    let _ = pid(leader).map(|group| kill_process_group(group, signal));
}

fn pid(id: u32) -> Option<Pid> {
    i32::try_from(id).ok().and_then(Pid::from_raw)
}
