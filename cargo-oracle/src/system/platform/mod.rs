//! What differs between operating systems.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod unconfined;

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;
use std::{env, io};

pub use imp::{
    ask_to_stop, is_executable, kill_tree, make_executable, resolve_links, set_apart, shell,
    symlink,
};
#[cfg(target_os = "linux")]
pub use linux::{confine_this_thread, limit};
#[cfg(not(target_os = "linux"))]
pub use unconfined::{confine_this_thread, limit};

/// The variable that tells the loader where dynamic libraries are.
pub const LIBRARY_PATH: &str = if cfg!(windows) {
    "PATH"
} else if cfg!(target_os = "macos") {
    "DYLD_FALLBACK_LIBRARY_PATH"
} else {
    "LD_LIBRARY_PATH"
};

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

/// Windows wants the file open for writing. Elsewhere, one that is read-only will do.
pub fn set_modified(path: &Path, time: SystemTime) -> io::Result<()> {
    File::options().read(true).write(cfg!(windows)).open(path)?.set_modified(time)
}

/// Changes the name by which `pkill` and `killall` know this process. Only Linux lets it.
pub fn rename_this_process(_name: &std::ffi::CStr) {
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::set_name(_name);
}

/// Puts this process in the sandbox for ordinary tests. Only Linux has one.
pub fn confine_tests(
    _writable: &[PathBuf],
    _covers: Option<&[(PathBuf, PathBuf)]>,
) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    linux::confine_tests(_writable, _covers)?;
    cfg!(target_os = "linux").then_some(()).ok_or(io::ErrorKind::Unsupported.into())
}

/// Bounds the memory and the files of the tests that this process starts. Only Linux lets it.
pub fn limit_tests() {
    #[cfg(target_os = "linux")]
    linux::limit_tests();
}

/// Unlike [`set_apart`], it keeps the session, and so needs no slow `fork`.
pub fn lead_a_group(_command: &mut Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(_command, 0);
}

/// Much quicker than [`kill_tree`], but it misses a process that has left the group.
pub fn kill_group(leader: u32) {
    #[cfg(unix)]
    imp::signal_group(leader, rustix::process::Signal::KILL);
    if cfg!(windows) {
        kill_tree(leader);
    }
}

#[cfg(unix)]
mod imp {
    use std::fs;
    pub use std::fs::canonicalize as resolve_links;
    use std::os::unix::fs::PermissionsExt;
    use std::path::Path;
    use std::process::Command;

    pub use oracle_core::__cli::lead_own_session as set_apart;
    use oracle_core::__cli::session_of;
    use rustix::process::{Pid, Signal, kill_process, kill_process_group};

    pub fn shell(line: &str) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", line]);
        command
    }

    pub fn is_executable(path: &Path) -> bool {
        path.metadata().is_ok_and(|file| file.permissions().mode() & 0o100 != 0)
    }

    pub fn make_executable(path: &Path) -> std::io::Result<()> {
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o755))
    }

    /// Kills what is left of all that `leader` started. There may be nothing.
    pub fn kill_tree(leader: u32) {
        let processes = offspring(leader);
        signal_group(leader, Signal::KILL);
        for process in processes {
            // A group also has whatever was started since the list was made.
            signal_group(process, Signal::KILL);
            let _ = pid(process).map(|process| kill_process(process, Signal::KILL));
        }
    }

    /// The processes of a session and their descendants, where `/proc` lists them. A program such as
    /// `timeout` leaves its group, and a coding agent gives each command a session.
    fn offspring(leader: u32) -> Vec<u32> {
        let entries = |folder: &str| fs::read_dir(folder).into_iter().flatten().flatten();
        let all = entries("/proc").filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let sessions: Vec<(u32, _)> = all.map(|process| (process, session_of(process))).collect();
        let members =
            |leader| sessions.iter().filter(move |it| it.1 == Some(leader)).map(|it| it.0);
        let (mut found, mut unread): (Vec<_>, Vec<_>) = (Vec::new(), members(leader).collect());
        while let Some(process) = unread.pop() {
            if found.contains(&process) {
                continue;
            }
            found.push(process);
            unread.extend(members(process));
            for thread in entries(&format!("/proc/{process}/task")) {
                let children =
                    fs::read_to_string(thread.path().join("children")).unwrap_or_default();
                unread.extend(children.split_whitespace().flat_map(str::parse::<u32>));
            }
        }
        found
    }

    /// Gives a group the chance to end the groups that it has started.
    pub fn ask_to_stop(leader: u32) {
        signal_group(leader, Signal::TERM);
    }

    pub fn signal_group(leader: u32, signal: Signal) {
        let _ = pid(leader).map(|group| kill_process_group(group, signal));
    }

    fn pid(id: u32) -> Option<Pid> {
        i32::try_from(id).ok().and_then(Pid::from_raw)
    }

    pub fn symlink(original: &Path, link: &Path) -> std::io::Result<()> {
        std::os::unix::fs::symlink(original, link)
    }
}

#[cfg(windows)]
mod imp {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    use std::os::windows::process::CommandExt;
    use std::path::Path;
    // The current folder keeps its links here.
    pub use std::path::absolute as resolve_links;
    use std::process::Command;

    pub fn shell(line: &str) -> Command {
        let mut command = Command::new("cmd");
        command.arg("/C").raw_arg(line);
        command
    }

    pub fn is_executable(path: &Path) -> bool {
        path.is_file()
    }

    pub fn make_executable(_: &Path) -> std::io::Result<()> {
        Ok(())
    }

    pub fn set_apart(command: &mut Command) {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        command.creation_flags(CREATE_NEW_PROCESS_GROUP);
    }

    pub use crate::system::platform::kill_tree as ask_to_stop;

    /// Kills `leader` and its descendants. They may all have ended.
    pub fn kill_tree(leader: u32) {
        let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &leader.to_string()]).output();
    }

    pub fn symlink(original: &Path, link: &Path) -> std::io::Result<()> {
        if original.is_dir() { symlink_dir(original, link) } else { symlink_file(original, link) }
    }
}
