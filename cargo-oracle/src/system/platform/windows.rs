//! Windows. `unix.rs` says what each name is for.

use std::ffi::OsString;
use std::fs::File;
use std::os::windows::fs::{OpenOptionsExt, symlink_dir, symlink_file};
use std::os::windows::process::CommandExt;
// It keeps its links, its short names and its capitals.
pub use std::path::absolute as as_current_folder;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::SystemTime;
use std::{env, io};

// The standard library's gives a form that git and cargo never do, and that many tools reject.
pub use dunce::canonicalize as resolve_links;
// A job holds the whole tree, and a process that has no window can't be asked to stop.
pub use oracle_core::__cli::sys::{
    kill_group as kill_tree, kill_group as ask_to_stop, spawn_leader as spawn_apart,
};

pub const HAS_LINKS: bool = false;

pub const NOT_RUN: &[i32] = &[9009];

/// Visual Studio's, which marks where the counters start and end when no sanitizer does.
pub const FOR_FUZZING: &[&str] = &["-Clink-arg=/DEFAULTLIB:sancov.lib"];

pub const LIBRARY_PATH: &str = "PATH";

pub fn inherited_library_path() -> OsString {
    env::var_os(LIBRARY_PATH).unwrap_or_default()
}

/// Not the one that roams to the user's other machines.
pub fn settings_folder() -> Option<PathBuf> {
    env::var_os("LOCALAPPDATA").map(PathBuf::from).filter(|it| it.is_absolute())
}

pub fn set_modified(path: &Path, time: SystemTime) -> io::Result<()> {
    // Unlike writing, it is allowed on a file that is read-only.
    const FILE_WRITE_ATTRIBUTES: u32 = 0x100;
    File::options().access_mode(FILE_WRITE_ATTRIBUTES).open(path)?.set_modified(time)
}

pub fn shell(line: &str) -> Command {
    // It would run only the first line, and pass on that.
    let lines: Vec<_> = line.lines().filter(|line| !line.trim().is_empty()).collect();
    let mut command = Command::new(env::var_os("ComSpec").unwrap_or("cmd.exe".into()));
    // With `/S`, only the outermost quotes are taken off.
    command.args(["/D", "/S", "/C"]).raw_arg(format!("\"{}\"", lines.join(" && ")));
    command
}

/// It looks for the one that comes with git.
pub fn has_bash() -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut gits = env::split_paths(&path).filter(|folder| folder.join("git.exe").is_file());
    env::var_os("CLAUDE_CODE_GIT_BASH_PATH").is_some()
        || gits.any(|git| git.ancestors().take(3).any(|it| it.join("bin/bash.exe").is_file()))
}

/// A drive's colon would end it.
pub fn as_in_sh(folder: &Path) -> String {
    let folder = dunce::simplified(folder).to_string_lossy().replace('\\', "/");
    match folder.split_once(':') {
        Some((drive, rest)) => format!("/{}{rest}", drive.to_lowercase()),
        None => folder,
    }
}

pub fn is_executable(path: &Path) -> bool {
    path.is_file()
}

pub fn make_executable(_: &Path) -> io::Result<()> {
    Ok(())
}

pub fn spawn_sentinel(_: &mut Command) -> io::Result<Option<Child>> {
    Ok(None)
}

pub fn rename_this_process(_: &std::ffi::CStr) {}

/// Without the privilege for a link, a file is copied.
pub fn symlink(original: &Path, link: &Path) -> io::Result<()> {
    let reached = link.with_file_name("").join(original);
    match reached.is_dir() {
        true => symlink_dir(original, link),
        false => symlink_file(original, link)
            .ok()
            .filter(|()| link.symlink_metadata().is_ok())
            .map_or_else(|| std::fs::copy(reached, link).map(drop), Ok),
    }
}

#[test]
fn each_line_of_a_command_must_pass() {
    let passes = |line| shell(line).output().unwrap().status.success();
    assert!(passes("echo \"a b\"\r\n\r\necho c") && !passes("echo a\ncmd /C exit 1"));
    assert_eq!(as_in_sh(r"C:\a b\c".as_ref()), "/c/a b/c");
}
