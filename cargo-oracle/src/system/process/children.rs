//! Child processes that can be killed together with all that they started.
//!
//! Killing cargo alone leaves its compilers running, so on Unix each child leads a session. It then
//! has no terminal, so a prompt fails at once, and a handler of Ctrl-C must call [`kill_all`].
//!
//! Nothing can handle `kill -9`. So a second process, the sentinel, is told of each child through a
//! pipe. However this process ends, the pipe does too, and the sentinel kills those that are left.
//! On Windows each child is in a job, which does both.

use std::collections::HashSet;
use std::io::{self, Write};
use std::ops::{Deref, DerefMut};
use std::process::{self, ChildStdin, Command, ExitCode, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::deadline::poll;
use crate::system::{log, platform};

/// The argument with which this program is the sentinel.
const SENTINEL: &str = "__sentinel";

struct Registry {
    leaders: Vec<u32>,
    closed: bool,
    sentinel: Option<ChildStdin>,
}

static REGISTRY: Mutex<Registry> =
    Mutex::new(Registry { leaders: Vec::new(), closed: false, sentinel: None });

impl Registry {
    /// `sign` is `+` for a child that has started, and `-` for one that has ended.
    fn tell_sentinel(&mut self, sign: char, leader: u32) {
        let line = format!("{sign}{leader}\n");
        let _ = self.sentinel.as_mut().map(|pipe| pipe.write_all(line.as_bytes()));
    }
}

fn registry() -> MutexGuard<'static, Registry> {
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Must come before the first child.
pub fn post_sentinel() {
    let sentinel = std::env::current_exe().and_then(|program| {
        let mut command = Command::new(program);
        command.arg(SENTINEL).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        platform::spawn_sentinel(&mut command)
    });
    match sentinel {
        Ok(sentinel) => registry().sentinel = sentinel.and_then(|it| it.stdin),
        Err(error) => eprintln!("warning: if this is killed, what it started will go on: {error}"),
    }
}

/// Does the sentinel's job, if that is what this process was started for.
pub fn intercept() -> Option<ExitCode> {
    std::env::args_os().nth(1).filter(|argument| argument == SENTINEL)?;
    // So that it outlasts a kill of every `cargo-oracle`.
    platform::rename_this_process(c"sentinel");
    let mut leaders = HashSet::new();
    for line in io::stdin().lines().map_while(io::Result::ok) {
        match line.parse::<i64>() {
            Ok(started @ 1..) => leaders.insert(started),
            ended => ended.is_ok_and(|ended| leaders.remove(&-ended)),
        };
    }
    leaders.into_iter().flat_map(u32::try_from).for_each(platform::kill_tree);
    Some(ExitCode::SUCCESS)
}

/// A running process. Dropping it kills its whole tree.
#[derive(Debug)]
pub struct Child(process::Child);

/// Starts a child. After [`kill_all`] this fails with [`io::ErrorKind::Interrupted`].
pub fn spawn(command: &mut Command) -> io::Result<Child> {
    log::command(command);
    // Held while spawning, so that `kill_all` cannot miss a child that is just starting.
    let mut registry = registry();
    if registry.closed {
        return Err(io::ErrorKind::Interrupted.into());
    }
    let child = platform::spawn_apart(command)?;
    registry.leaders.push(child.id());
    registry.tell_sentinel('+', child.id());
    Ok(Child(child))
}

/// `None` if it is still running after `limit`.
pub fn wait_for(child: &mut Child, limit: Duration) -> io::Result<Option<ExitStatus>> {
    poll(limit, || child.try_wait())
}

/// Kills every child's tree, and lets no more start.
pub fn kill_all() {
    let mut registry = registry();
    registry.closed = true;
    registry.leaders.iter().copied().for_each(platform::kill_tree);
}

/// Lets children start again.
pub fn reopen() {
    registry().closed = false;
}

/// Whether [`kill_all`] was called.
pub fn interrupted() -> bool {
    registry().closed
}

impl Drop for Child {
    fn drop(&mut self) {
        let leader = self.0.id();
        platform::kill_tree(leader);
        let mut registry = registry();
        registry.leaders.retain(|&other| other != leader);
        registry.tell_sentinel('-', leader);
        drop(registry);
        let _ = self.0.wait();
    }
}

impl Deref for Child {
    type Target = process::Child;

    fn deref(&self) -> &process::Child {
        &self.0
    }
}

impl DerefMut for Child {
    fn deref_mut(&mut self) -> &mut process::Child {
        &mut self.0
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::{BufRead, BufReader, Read};
    use std::process::{Command, Stdio};
    use std::time::{Duration, Instant};

    #[test]
    fn dropping_a_child_kills_its_descendants() {
        let mut shell = Command::new("sh");
        shell.args(["-c", "sleep 30 & echo started; wait"]).stdout(Stdio::piped());
        let mut child = super::spawn(&mut shell).unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        output.read_line(&mut String::new()).unwrap();

        let start = Instant::now();
        drop(child);
        // The pipe stays open for as long as `sleep` lives.
        output.read_to_end(&mut Vec::new()).unwrap();
        assert!(start.elapsed() < Duration::from_secs(20));
    }
}
