//! Starting a program in another language, and seeing that it ends.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Child, Command};
use std::{fs, io};

/// Python's place in a virtual environment.
pub(crate) const VIRTUAL_PYTHON: &str = if cfg!(windows) { "Scripts/python" } else { "bin/python" };

/// The status with which a shell, or a stand-in from Windows' store, says that there is no such program.
pub(crate) const NOT_FOUND: i32 = if cfg!(windows) { 9009 } else { 127 };

/// What a shell would start for this name in `folder`.
#[cfg(not(windows))]
#[inline]
pub(crate) fn locate(program: &OsStr, _folder: &Path) -> OsString {
    program.into()
}

/// The standard library would look in this process's folder, and for no `.cmd`. Python has other names.
#[cfg(windows)]
pub(crate) fn locate(program: &OsStr, folder: &Path) -> OsString {
    let names = if program == "python3" {
        &["python", "python3", "py"].map(OsStr::new)[..]
    } else {
        &[program]
    };
    let folders: Vec<_> = match Path::new(program).components().count() {
        1 => std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect(),
        _ => vec![folder.to_owned()],
    };
    // There, Python's names may only open the store.
    let (store, others): (Vec<_>, _) = folders.iter().partition(|it| it.ends_with("WindowsApps"));
    // The launcher `py` goes by the registry, so any Python on the path comes before it.
    let places = names.iter().flat_map(|name| others.iter().map(move |folder| folder.join(name)));
    let places = places.chain(store.iter().map(|folder| folder.join(program)));
    let mut files = places.flat_map(|place| {
        [".exe", ".cmd", ".bat", ""]
            .map(|ending| [place.as_os_str(), ending.as_ref()].join(OsStr::new("")))
    });
    let is_there = |file: &OsString| fs::symlink_metadata(file).is_ok_and(|it| !it.is_dir());
    files.find(is_there).unwrap_or(program.into())
}

/// Node can't move a descriptor, so the shell gives it the protocol on two that nothing prints to.
const APART: &str = "3<&0 4>&1 1>&2 </dev/null";

#[inline]
pub(crate) fn command(program: &OsStr, memory: Option<u64>, is_apart: bool) -> Command {
    if !cfg!(unix) {
        return Command::new(program);
    }
    // A child of ours may be under a limit far too tight for an interpreter to inherit.
    let memory = memory.map_or("unlimited".into(), |bytes| (bytes >> 10).to_string());
    let limit = format!("[ \"$(ulimit -Sd)\" = unlimited ] || ulimit -Sd {memory} 2>&-");
    let apart = if is_apart { APART } else { "" };
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &format!("{limit}; exec \"$@\" {apart}"), "sh"]).arg(program);
    command
}

/// Ends a worker and all that it has started, when it is dismissed or however this process ends.
#[cfg(unix)]
pub(crate) struct Sentinel(Child);

#[cfg(unix)]
impl Sentinel {
    /// Starts `command` in a process group whose leader waits on a pipe from this process.
    #[inline]
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Sentinel)> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "read line; kill -s KILL 0"]).process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut sentinel = Sentinel(shell.spawn()?);
        let child = command.process_group(sentinel.0.id().cast_signed()).spawn();
        Ok((child.inspect_err(|_| sentinel.dismiss())?, sentinel))
    }

    #[inline]
    pub fn dismiss(&mut self) {
        // Closing is not enough if users' code has forked, and so holds the pipe too.
        let _already_ended =
            self.0.stdin.take().map(|mut pipe| io::Write::write_all(&mut pipe, b"\n"));
        let _reaped = self.0.wait();
    }
}

#[cfg(not(unix))]
pub(crate) struct Sentinel(u32);

#[cfg(not(unix))]
impl Sentinel {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Sentinel)> {
        let child = super::spawn_leader(command)?;
        let sentinel = Sentinel(child.id());
        Ok((child, sentinel))
    }

    pub fn dismiss(&mut self) {
        super::kill_group(self.0);
    }
}

/// An empty file that may be run once a linker has filled it. A sandbox lets no mode be changed.
#[inline]
pub(crate) fn create_program(path: &Path) -> io::Result<()> {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o755);
    options.write(true).create_new(true).open(path).map(drop)
}

/// Whether any user could put a program there.
#[cfg(unix)]
#[inline]
pub(crate) fn is_public(folder: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    folder.metadata().map_or(true, |it| it.mode() & 0o002 != 0)
}

#[cfg(not(unix))]
#[inline]
pub(crate) fn is_public(_: &Path) -> bool {
    true
}
