//! Seatbelt, the system's sandbox, and a watch on memory.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::OnceLock;
use std::time::Duration;
use std::{env, io, process, thread};

pub(super) use oracle_core::__cli::sys::{children_of, processes};
use oracle_core::__cli::sys::{enter_sandbox, footprint, lead_own_session, run_instead};
use rustix::process::{Resource, Rlimit};

/// As on Linux: it may read, and start programs. It has no network, and reaches no other process. Of
/// the system's services it has only those that name users and their temporary folders.
const PROFILE: &str = r#"(version 1)
(deny default)
(allow file-read* process-exec process-fork process-info* sysctl-read ipc-posix-sem)
(allow signal (target same-sandbox))
(allow file-write-data (literal "/dev/null"))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.bsd.dirhelper"))
"#;

/// For each process of a build, and of a test.
const MEMORY: (u64, u64) = (16 << 30, 2 << 30);

fn profile(writable: &[PathBuf]) -> io::Result<String> {
    let mut profile = PROFILE.to_owned();
    // The rules are matched without links, and `/tmp` and `/var` are links.
    for path in writable.iter().flat_map(fs::canonicalize) {
        let path = path.to_str().ok_or_else(|| io::Error::other("a folder's name is not UTF-8"))?;
        let path = path.replace('\\', r"\\").replace('"', r#"\""#);
        profile += &format!("(allow file-write* (subpath \"{path}\"))\n");
    }
    Ok(profile)
}

/// Apple calls the sandbox deprecated, and none starts inside another. So it must be seen to allow one
/// write and to refuse another.
pub fn try_sandbox(_builds: bool) -> io::Result<()> {
    static FAILURE: OnceLock<Option<String>> = OnceLock::new();
    let tried = || {
        let (inside, outside) = (tempfile::tempdir()?, tempfile::tempdir()?);
        let files = [&inside, &outside].map(|folder| folder.path().join("written"));
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", r#"echo > "$2"; echo > "$1""#, "sh"]).args(&files);
        confine(&mut shell, &[inside.path().into()])?;
        let said = shell.output()?.stderr;
        match files.map(|file| file.exists()) {
            [true, false] => Ok(()),
            [_, true] => Err(io::Error::other("it let a write through")),
            _ => Err(io::Error::other(String::from_utf8_lossy(&said).trim())),
        }
    };
    let failure = FAILURE.get_or_init(|| tried().err().map(|why: io::Error| why.to_string()));
    let failed = |why| Err(io::Error::other(format!("`sandbox-exec` failed its test: {why}")));
    failure.as_ref().map_or(Ok(()), failed)
}

pub fn spawn_confined<T: Deref<Target = Child>>(
    writable: &[PathBuf],
    builds: bool,
    command: &mut Command,
    spawn: fn(&mut Command) -> io::Result<T>,
) -> io::Result<T> {
    try_sandbox(builds)?;
    confine(command, writable)?;
    let child = spawn(command)?;
    if builds {
        watch_memory(child.id(), MEMORY.0);
    }
    Ok(child)
}

fn confine(command: &mut Command, writable: &[PathBuf]) -> io::Result<()> {
    let mut variables: BTreeMap<_, _> = env::vars_os().collect();
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => variables.insert(name.into(), value.into()),
            None => variables.remove(name),
        };
    }
    let joined = |(name, value)| [name, value].join(std::ffi::OsStr::new("="));
    let variables: Vec<OsString> = variables.into_iter().map(joined).collect();
    let mut words: Vec<OsString> =
        ["/usr/bin/sandbox-exec", "-p", &profile(writable)?, "--"].map(Into::into).into();
    // The system's own programs start without the loader's variables, so `env` sets those again.
    let lost = variables.iter().filter(|it| it.as_encoded_bytes().starts_with(b"DYLD_"));
    let is_nameable = !command.get_program().as_encoded_bytes().contains(&b'=');
    if is_nameable && lost.clone().count() > 0 {
        words.extend(["/usr/bin/env".into()].into_iter().chain(lost.cloned()));
    }
    words.extend([command.get_program()].into_iter().chain(command.get_args()).map(Into::into));
    // Nothing that is asked for later would be done.
    lead_own_session(command);
    run_instead(command, words, variables)
}

/// A process has no network or folders of its own here, so there can be no `covers`.
pub fn confine_tests(
    writable: &[PathBuf],
    covers: Option<&[(PathBuf, PathBuf)]>,
) -> io::Result<()> {
    if covers.is_some() {
        return Err(io::ErrorKind::Unsupported.into());
    }
    enter_sandbox(&profile(writable)?)?;
    let outside = writable.first().and_then(|it| it.parent()).unwrap_or(Path::new("/tmp"));
    match File::create(outside.join("written")) {
        Ok(_) => Err(io::Error::other("the sandbox let a write through")),
        Err(_) => Ok(()),
    }
}

/// They hold for all that this process starts.
pub fn limit_tests() {
    for (resource, most) in [(Resource::Fsize, 1 << 30), (Resource::Core, 0)] {
        let most = Some(rustix::process::getrlimit(resource).current.unwrap_or(most).min(most));
        let _ = rustix::process::setrlimit(resource, Rlimit { current: most, maximum: most });
    }
    watch_memory(process::id(), MEMORY.1);
}

/// Kills any descendant that has over `bytes`, for as long as `root` lives.
fn watch_memory(root: u32, bytes: u64) {
    thread::spawn(move || {
        while footprint(root) > 0 {
            let mut unread = children_of(root);
            while let Some(process) = unread.pop() {
                unread.extend(children_of(process));
                if footprint(process) > bytes {
                    super::family::kill(process);
                }
            }
            thread::sleep(Duration::from_millis(50));
        }
    });
}
