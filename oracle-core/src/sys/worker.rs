//! Starting a program in another language, and seeing that it ends.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::{fs, io};

/// Python's place in a virtual environment, and its name on the path.
pub(crate) const PYTHON: (&str, &str) =
    if cfg!(windows) { ("Scripts/python", "python") } else { ("bin/python", "python3") };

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

/// Puts `command` in a process group whose leader waits on a pipe from this process. However this
/// process ends, the pipe does too, and the leader kills the group.
#[cfg(unix)]
#[inline]
pub(crate) fn post_sentinel(command: &mut Command) -> io::Result<Option<Child>> {
    use std::os::unix::process::CommandExt;
    use std::process::Stdio;
    let mut sentinel = Command::new("/bin/sh");
    sentinel.args(["-c", "read line; kill -s KILL 0"]).process_group(0);
    let sentinel =
        sentinel.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    command.process_group(sentinel.id().cast_signed());
    Ok(Some(sentinel))
}

#[cfg(not(unix))]
#[inline]
pub(crate) fn post_sentinel(_: &mut Command) -> io::Result<Option<Child>> {
    Ok(None)
}

#[cfg(unix)]
#[inline]
pub(crate) fn signal(status: ExitStatus) -> Option<i32> {
    std::os::unix::process::ExitStatusExt::signal(&status)
}

#[cfg(not(unix))]
#[inline]
pub(crate) fn signal(_: ExitStatus) -> Option<i32> {
    None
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
